//! Measures what the default model makes of test files that were recorded otherwise, and of few teachers.
//!
//!     cargo bench --bench real_use -- DATA        DATA holds people/

use std::collections::HashSet;

use dtw_lmnn::{BoxError, DtwLmnn, Error, Labels, Model, Recording};

/// The channels of a recording, by name. In these sets, each three are x, y and z.
type Columns = Vec<(String, Vec<f64>)>;
type Change = (&'static str, fn(&mut Columns));

const ANY: [Change; 5] = [
    ("unchanged", |_| {}),
    ("idle for 30% at each end", idle),
    ("tilted 15° round x", |all| turn(all, 0, 15.0)),
    ("tilted 15° round y", |all| turn(all, 1, 15.0)),
    ("tilted 15° round z", |all| turn(all, 2, 15.0)),
];
const SENSOR: [Change; 5] = [
    ("÷ 9.81", |all| all.iter_mut().flat_map(|(_, values)| values).for_each(|value| *value /= 9.81)),
    ("turned 180° round x", |all| turn(all, 0, 180.0)),
    ("turned 180° round y", |all| turn(all, 1, 180.0)),
    ("turned 180° round z", |all| turn(all, 2, 180.0)),
    ("gyroscope zero", |all| all[3..].iter_mut().for_each(|(_, values)| values.fill(0.0))),
];
const BODY: [Change; 1] = [("mirrored", mirror)];

fn idle(all: &mut Columns) {
    for (_, values) in all {
        let hold = |at: usize| vec![values[at]; values.len() * 3 / 10];
        *values = [hold(0), values.clone(), hold(values.len() - 1)].concat();
    }
}

fn turn(all: &mut Columns, axis: usize, degrees: f64) {
    let (sin, cos) = degrees.to_radians().sin_cos();
    for point in all.chunks_mut(3) {
        let Ok([(_, first), (_, second)]) = point.get_disjoint_mut([(axis + 1) % 3, (axis + 2) % 3]) else { continue };
        first.iter_mut().zip(second).for_each(|(a, b)| (*a, *b) = (cos * *a - sin * *b, sin * *a + cos * *b));
    }
}

fn mirror(all: &mut Columns) {
    all.iter_mut().step_by(3).flat_map(|(_, values)| values).for_each(|x| *x = -*x);
    for (name, _) in all {
        *name = if name.contains("left") { name.replace("left", "right") } else { name.replace("right", "left") };
    }
}

fn changed(all: &[Recording], change: fn(&mut Columns)) -> Result<Vec<Recording>, Error> {
    let one = |old: &Recording| {
        let channels = old.channels().iter().zip(old.values().chunks(old.frames()));
        let mut columns = channels.map(|(channel, values)| (channel.name().into(), values.to_vec())).collect();
        change(&mut columns);
        let (names, values): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
        Ok(Recording::from_channels(old.name(), names, &values)?.with_label(old.label().unwrap_or_default()))
    };
    all.iter().map(one).collect()
}

/// The percentages whose best class is right, that are unknown, and that get a wrong class.
fn rates(model: &Model, queries: &[Recording]) -> Result<[f64; 3], Error> {
    let mut rates = [0.0; 3];
    for (answer, query) in model.predict(queries)?.iter().zip(queries) {
        let (is_right, is_unknown) = (query.label() == Some(&answer.best), answer.label.is_none());
        let counts = [is_right, is_unknown, !is_right && !is_unknown];
        rates
            .iter_mut()
            .zip(counts)
            .for_each(|(rate, counts)| *rate += 100.0 * f64::from(counts) / queries.len() as f64);
    }
    Ok(rates)
}

fn those(all: &[Recording], mut keep: impl FnMut(&Recording) -> bool) -> Vec<Recording> {
    all.iter().filter(|one| keep(one)).cloned().collect()
}

/// Each training subject teaches each of five sets of five classes. Gives the mean percentages that are turned away.
fn one_teacher(train: &[Recording], test: &[Recording]) -> Result<[f64; 2], Error> {
    let [classes, teachers] = [Recording::label, Recording::group].map(|of| Labels::new(train.iter().filter_map(of)));
    let (mut means, trials) = ([0.0; 2], 5.0 * teachers.names().len() as f64);
    for (teacher, first) in teachers.names().iter().flat_map(|teacher| (0..5).map(move |first| (teacher, first))) {
        let is_taught = |one: &Recording| {
            classes.names().iter().skip(first).step_by(5).take(5).any(|class| one.label() == Some(class))
        };
        let model = DtwLmnn::default()
            .fit(&those(train, |one| is_taught(one) && one.group() == Some(teacher)))?
            .with_rejection(0.05)?;
        for (mean, taught) in means.iter_mut().zip([true, false]) {
            *mean += rates(&model, &those(test, |one| is_taught(one) == taught))?[1] / trials;
        }
    }
    Ok(means)
}

fn main() -> Result<(), BoxError> {
    let Some(data) = std::env::args().skip(1).find(|word| word != "--bench") else {
        println!("give the folder that holds people/");
        return Ok(());
    };
    for (set, own) in [("utd-inertial", &SENSOR[..]), ("utd-skeleton", &BODY), ("msr-action3d", &BODY)] {
        let [train, test] = ["train", "test"].map(|part| dtw_lmnn::read(format!("{data}/people/{set}/{part}.csv")));
        let (train, test) = (train?, test?);
        let model = DtwLmnn::default().fit(&train)?;
        println!("\n{set}, in {} kB: best class right, unknown, wrong class", model.to_bytes()?.len() / 1000);
        for (name, change) in ANY.iter().chain(own) {
            println!("{name}: {:.1?}", rates(&model, &changed(&test, *change)?)?);
        }
        if let Ok(either) = DtwLmnn::default().with_either_side(true).fit(&train) {
            let [plain, mirrored] = [rates(&either, &test)?, rates(&either, &changed(&test, mirror)?)?];
            println!("either side: {plain:.1?}, and mirrored {mirrored:.1?}");
        }
        let mut seen = HashSet::new();
        let firsts = those(&train, |one| seen.insert(one.label().map(String::from)));
        println!("one example of each class: {:.1?}", rates(&DtwLmnn::default().fit(&firsts)?, &test)?);
        println!("one teacher: {:.1?} of taught and untaught are turned away", one_teacher(&train, &test)?);
    }
    Ok(())
}
