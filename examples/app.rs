//! An application's whole life: teach from memory, save, load, predict, say "unknown", and add a class.
//!
//!     cargo run --release --example app

use std::f64::consts::TAU;

use dtw_lmnn::{DtwLmnn, Error, Model, Recording};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

/// Stands in for a sensor: the path of a hand, a little different each time.
fn capture(gesture: &str, rng: &mut Xoshiro256PlusPlus) -> Result<Recording, Error> {
    let (count, size) = (rng.random_range(35..50), rng.random_range(0.8..1.2));
    let frame = |frame: u32| {
        let t = f64::from(frame) / f64::from(count);
        let place = match gesture {
            "circle" => [(TAU * t).cos(), (TAU * t).sin()],
            "swipe" => [2.0 * t - 1.0, 0.2 * t],
            "nod" => [0.0, (2.0 * TAU * t).sin()],
            _ => [(3.0 * TAU * t).sin(), 1.0 - 2.0 * t],
        };
        place.map(|value| size * value + rng.random_range(-0.1..0.1))
    };
    let frames: Vec<[f64; 2]> = (0..count).map(frame).collect();
    Ok(Recording::from_frames(format!("a {gesture}"), ["x", "y"], &frames)?)
}

fn teach(gesture: &str, times: usize, rng: &mut Xoshiro256PlusPlus) -> Result<Vec<Recording>, Error> {
    (0..times).map(|_| Ok(capture(gesture, rng)?.with_label(gesture))).collect()
}

fn answer(model: &Model, query: &Recording) -> Result<(), Error> {
    for prediction in model.predict(query)? {
        println!("{:>9} is taken for: {}", prediction.sample, prediction.label.as_deref().unwrap_or("unknown"));
    }
    Ok(())
}

fn main() -> Result<(), Error> {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
    let examples = [teach("circle", 15, rng)?, teach("swipe", 15, rng)?, teach("nod", 15, rng)?].concat();
    let saved: Vec<u8> = DtwLmnn::default().fit(&examples)?.to_bytes()?;

    // At the next start. One known gesture in twenty may be turned away.
    let model = Model::from_bytes(&saved)?.with_rejection(0.05)?;
    answer(&model, &capture("circle", rng)?)?;
    answer(&model, &capture("zigzag", rng)?)?;

    println!("The user shows the zigzag twice.");
    let model = model.add(&teach("zigzag", 2, rng)?)?;
    answer(&model, &capture("zigzag", rng)?)
}
