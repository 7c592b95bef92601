//! A point that rests or draws a figure, and a model of it.

use std::f64::consts::{PI, TAU};
use std::sync::{LazyLock, Mutex};

use dtw_lmnn_core::{Monitor, Recording, Span, Take, Warning};
use dtw_lmnn_stream::{Event, StreamModel, Trainer};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

pub(crate) const CHANNELS: [&str; 2] = ["a", "b"];

/// Each letter is a movement of about 24 frames: a circle `o`, a wave `w`, a rest `.`, or a fidget `f` that is not marked.
pub(crate) fn take(script: &str, seed: u64) -> Take {
    let (mut random, mut frames, mut spans) = (Xoshiro256PlusPlus::seed_from_u64(seed), Vec::new(), Vec::new());
    for letter in script.chars() {
        let (start, length, size) = (frames.len(), random.random_range(20..28), random.random_range(0.8..1.2));
        for t in (0..length).map(|frame| f64::from(frame) / f64::from(length)) {
            let place = match letter {
                'o' => [(TAU * t).sin(), 1.0 - (TAU * t).cos()],
                'w' => [-(TAU * t).sin(), -(PI * t).sin()],
                'f' => [0.3 * (TAU * t).sin(), 1.0 - (TAU * t).cos()],
                _ => [0.0, 0.0],
            };
            frames.push(place.map(|value| size * value + random.random_range(-0.03..0.03)));
        }
        spans.extend("ow".contains(letter).then(|| Span::new(letter, start..frames.len()).with_label(letter)));
    }
    let whole = Recording::from_frames(format!("take {seed}"), CHANNELS, &frames).unwrap();
    spans.into_iter().try_fold(Take::new(whole), Take::with_span).unwrap()
}

/// Its events always have a rest between them.
pub(crate) fn lesson(seed: u64) -> Take {
    take(".o.w.f.o..w.f.w.o.", seed)
}

pub(crate) static MODEL: LazyLock<StreamModel> =
    LazyLock::new(|| Trainer::default().fit(&[1, 2, 3].map(lesson)).unwrap());

pub(crate) fn frames(take: &Take) -> Vec<Vec<f64>> {
    let whole = take.recording();
    (0..whole.frames()).map(|at| whole.values()[at..].iter().step_by(whole.frames()).copied().collect()).collect()
}

pub(crate) fn spot(frames: &[Vec<f64>]) -> Vec<Event> {
    let mut spotter = MODEL.spotter(CHANNELS).unwrap();
    [spotter.push_chunk(frames).unwrap(), spotter.finish()].concat()
}

pub(crate) fn letters(events: &[Event]) -> String {
    events.iter().map(|event| &*event.label).collect()
}

#[derive(Default)]
pub(crate) struct Heard(pub(crate) Mutex<String>);

impl Monitor for Heard {
    fn warn(&self, warning: Warning) {
        *self.0.lock().unwrap() += &warning.message;
    }
}
