//! Five gestures are taught by one person, in three tries each, and spotted among all gestures of other people.
//!
//! `cargo bench --bench gestures -- SET...` takes the absolute paths of folders with the manifests `train.csv` and
//! `test.csv`. Each test person's gestures are joined into one take, in a random order. An event belongs to the gesture
//! in which its middle lies.

use std::{env, path::Path};

use dtw_lmnn::{BoxError, DtwLmnn, Labels, Recording, Silent};
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus, seq::SliceRandom};

const ROUNDS: usize = 40;

fn people(all: &[Recording]) -> Vec<Vec<&Recording>> {
    let members = Labels::new(all.iter().filter_map(Recording::group)).members();
    members.iter().map(|own| own.iter().map(|&at| &all[at]).collect()).collect()
}

fn tries<'a>(person: &[&'a Recording], class: &'a str) -> impl Iterator<Item = &'a Recording> {
    person.iter().copied().filter(move |one| one.label() == Some(class))
}

fn main() -> Result<(), BoxError> {
    println!("| Set | Found | False events for each untaught gesture |\n|---|---|---|");
    for set in env::args().skip(1).filter(|word| word != "--bench") {
        let [train, test] = ["train.csv", "test.csv"].map(|name| dtw_lmnn::read(Path::new(&set).join(name)));
        let (train, test, mut random) = (train?, test?, Xoshiro256PlusPlus::seed_from_u64(1));
        let mut classes = Labels::new(train.iter().filter_map(Recording::label)).names().to_vec();
        let [mut found, mut asked, mut false_events, mut untaught] = [0.0; 4];
        for (round, teacher) in people(&train).iter().cycle().take(ROUNDS).enumerate() {
            classes.shuffle(&mut random);
            let examples = Vec::from_iter(classes[..5].iter().flat_map(|class| tries(teacher, class).take(3).cloned()));
            let model = DtwLmnn::default().fit(&examples)?.for_streams()?;
            for person in people(&test) {
                classes.shuffle(&mut random);
                let parts = Vec::from_iter(classes.iter().filter_map(|class| tries(&person, class).nth(round % 3)));
                let channel = |at| parts.iter().filter_map(move |part| part.channel_values(at)).flatten().copied();
                let values = (0..parts[0].channels().len()).flat_map(channel).collect();
                let (events, mut start) = (model.spot(&parts[0].clone().with_values(values)?, &Silent)?, 0);
                for part in &parts {
                    let frames = start..start + part.frames();
                    let mut own =
                        events.iter().filter(|one| frames.contains(&one.frames.start.midpoint(one.frames.end)));
                    if model.classes().iter().any(|class| Some(&**class) == part.label()) {
                        (found, asked) =
                            (found + f64::from(own.any(|one| Some(&*one.label) == part.label())), asked + 1.0);
                    } else {
                        (false_events, untaught) = (false_events + own.count() as f64, untaught + 1.0);
                    }
                    start += part.frames();
                }
            }
        }
        println!("| {set} | {:.1}% | {:.3} |", 100.0 * found / asked, false_events / untaught);
    }
    Ok(())
}
