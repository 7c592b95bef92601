//! Teaches three gestures in three tries each, and spots them in a simulated live feed.
//!
//!     cargo run --release --example spot

use std::f64::consts::{PI, TAU};

use dtw_lmnn::{DtwLmnn, Error, Recording, stream::Event};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus as Random};

const CHANNELS: [&str; 2] = ["acc_x", "acc_y"];
const GESTURES: [&str; 3] = ["circle", "shake", "flick"];

/// What a sensor on the wrist might give. No two performances have the same speed or size.
fn perform(movement: &str, random: &mut Random) -> Vec<[f64; 2]> {
    let (frames, size) = (random.random_range(35..50), random.random_range(0.8..1.2));
    let frame = |frame: u32| {
        let t = f64::from(frame) / f64::from(frames);
        let acceleration = match movement {
            "circle" => [(TAU * t).sin(), 1.0 - (TAU * t).cos()],
            "shake" => [(2.0 * TAU * t).sin(), 0.0],
            "flick" => [0.0, -2.0 * (PI * t).sin() * (TAU * t).sin()],
            _ => [0.0, 0.0],
        };
        acceleration.map(|value| size * value + random.random_range(-0.05..0.05))
    };
    (0..frames).map(frame).collect()
}

fn main() -> Result<(), Error> {
    let mut random = Random::seed_from_u64(1);

    // An ordinary model, from cut examples. It spots by its templates.
    let mut examples = Vec::new();
    for (at, gesture) in GESTURES.repeat(3).into_iter().enumerate() {
        let frames = perform(gesture, &mut random);
        examples.push(Recording::from_frames(format!("try {at}"), CHANNELS, &frames)?.with_label(gesture));
    }
    let model = DtwLmnn::default().fit(&examples)?.for_streams()?;

    // An application would call `push` from its sensor's callback.
    let script = ["rest", "shake", "rest", "circle", "circle", "circle", "rest", "rest", "flick", "shake"];
    let (mut spotter, mut found) = (model.spotter(CHANNELS)?, Vec::new());
    let mut show = |Event { label, frames, score, decided_at, .. }| {
        println!(
            "frame {decided_at:>3}: {label:<6} from {:>3} to {:>3}, score {score:.2}",
            frames.start + 1,
            frames.end
        );
        found.push(label);
    };
    for movement in script {
        for frame in perform(movement, &mut random) {
            spotter.push(&frame)?.into_iter().for_each(&mut show);
        }
    }
    spotter.finish().into_iter().for_each(&mut show);

    assert_eq!(found, Vec::from_iter(script.into_iter().filter(|&movement| movement != "rest")));
    Ok(())
}
