//! Measures, on your data, what an application meets: untaught classes, classes taught later, and badly cut queries.
//!
//!     cargo run --release --example open_set TRAIN TEST ['{group}_*']

use dtw_lmnn::{BoxError, DtwLmnn, Error, Labels, Model, Recording, io::Reader};

const REJECT: f64 = 0.05;

/// The percentages of `queries` that are rejected, and that get their own label.
fn rates(model: &Model, queries: &[Recording]) -> Result<[f64; 2], Error> {
    let answers = model.predict(queries)?;
    let rejected = answers.iter().filter(|answer| answer.label.is_none()).count();
    let right = answers.iter().zip(queries).filter(|(answer, query)| answer.label.as_deref() == query.label()).count();
    Ok([rejected, right].map(|count| 100.0 * count as f64 / queries.len() as f64))
}

/// The recordings of these classes, and the others.
fn split(all: &[Recording], classes: &[String]) -> (Vec<Recording>, Vec<Recording>) {
    all.iter().cloned().partition(|one| classes.iter().any(|class| one.label() == Some(class)))
}

fn leave_each_class_out(train: &[Recording], test: &[Recording], classes: &[String]) -> Result<(), Error> {
    let mut means = [0.0; 2];
    for class in classes.chunks(1) {
        let model = DtwLmnn::default().fit(&split(train, class).1)?.with_rejection(REJECT)?;
        let (untaught, known) = split(test, class);
        for (mean, queries) in means.iter_mut().zip([known, untaught]) {
            *mean += rates(&model, &queries)?[0] / classes.len() as f64;
        }
    }
    println!("Each class left out in turn: {:.1}% of known and {:.1}% of untaught are rejected", means[0], means[1]);
    Ok(())
}

/// Holds back each fifth of the classes in turn, and adds it to a model of the others.
fn teach_later(train: &[Recording], test: &[Recording], classes: &[String]) -> Result<(), Error> {
    let fifths: Vec<_> = classes.chunks(classes.len().div_ceil(5)).collect();
    let mut means = [1, 2, 3, usize::MAX].map(|count| (count, [0.0; 2]));
    for &later in &fifths {
        let (model, (new, old)) = (DtwLmnn::default().fit(&split(train, later).1)?, split(test, later));
        for (count, means) in &mut means {
            let examples = later.chunks(1).flat_map(|class| split(train, class).0.into_iter().take(*count));
            let taught = model.add(&examples.collect::<Vec<_>>())?;
            for (mean, queries) in means.iter_mut().zip([&new, &old]) {
                *mean += rates(&taught, queries)?[1] / fifths.len() as f64;
            }
        }
    }
    for (count, [new, old]) in means {
        let count = if count == usize::MAX { "all".into() } else { count.to_string() };
        println!("Classes added with {count} examples: {new:.1}% of new and {old:.1}% of old are right");
    }
    Ok(())
}

/// A window on the recording, in shares of its length. Past its ends the pose is held.
fn window(whole: &Recording, [start, end]: [f64; 2]) -> Result<Recording, Error> {
    let frames = whole.frames();
    let span = (start * frames as f64).round() as i64..(end * frames as f64).round() as i64;
    let cut = |channel: &[f64]| span.clone().map(|at| channel[at.clamp(0, frames as i64 - 1) as usize]).collect();
    let values: Vec<Vec<f64>> = whole.values().chunks(frames).map(cut).collect();
    let part = Recording::from_channels(whole.name(), whole.channels().iter().cloned(), &values)?;
    Ok(part.with_label(whole.label().unwrap_or_default()))
}

fn cut_badly(train: &[Recording], test: &[Recording]) -> Result<(), Error> {
    let model = DtwLmnn::default().fit(train)?;
    let rejecting = model.clone().with_rejection(REJECT)?;
    for (name, shares) in [
        ("as in training", [0.0, 1.0]),
        ("10% late", [0.1, 1.1]),
        ("20% late", [0.2, 1.2]),
        ("20% loose at each end", [-0.2, 1.2]),
    ] {
        let queries = test.iter().map(|whole| window(whole, shares)).collect::<Result<Vec<_>, _>>()?;
        let (rejected, right) = (rates(&rejecting, &queries)?[0], rates(&model, &queries)?[1]);
        println!("Cut {name}: {rejected:.1}% are rejected; by default, {right:.1}% are right");
    }
    Ok(())
}

fn main() -> Result<(), BoxError> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [train, test, pattern @ ..] = &arguments[..] else { return Err("give a training set and a test set".into()) };
    let reader = pattern.iter().try_fold(Reader::default(), |reader, pattern| reader.with_name_pattern(pattern))?;
    let (train, test) = (reader.read(train)?, reader.read(test)?);
    let classes = Labels::new(test.iter().filter_map(Recording::label));
    if classes.names().len() < 3 {
        return Err("the test set needs at least three classes".into());
    }
    leave_each_class_out(&train, &test, classes.names())?;
    teach_later(&train, &test, classes.names())?;
    Ok(cut_badly(&train, &test)?)
}
