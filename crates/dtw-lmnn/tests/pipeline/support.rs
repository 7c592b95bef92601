use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use dtw_lmnn::{DtwLmnn, Model, Monitor, Preset, Recording, Step, Warning, WarningKind};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

pub(crate) const CHANNELS: [&str; 6] = ["noise a", "level", "noise b", "pace", "noise c", "noise d"];

/// `count` recordings of each class, in turn. The classes differ in `level` and `pace` alone.
pub(crate) fn gestures(classes: std::ops::Range<u32>, count: usize, seed: u64) -> Vec<Recording> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let all = (0..count).flat_map(|at| classes.clone().map(move |class| (at, class)));
    all.map(|(at, class)| {
        let frames = rng.random_range(18..26);
        let channels = CHANNELS.map(|name| {
            let (level, pace) = match name {
                "level" => (f64::from(class % 2) * 1.5 - 0.75, 4.0),
                "pace" => (0.0, 3.0 + 5.0 * f64::from(class / 2)),
                _ => (rng.random_range(-1.0..1.0), rng.random_range(2.0..14.0)),
            };
            let value = |t| level + (pace * f64::from(t) / f64::from(frames)).sin() + rng.random_range(-0.2..0.2);
            (name.to_owned(), (0..frames).map(value).collect())
        });
        recording(&format!("{seed}/{class}/{at}"), channels.into()).with_label(format!("class {class}"))
    })
    .collect()
}

pub(crate) type Columns = Vec<(String, Vec<f64>)>;

pub(crate) fn recording(name: &str, columns: Columns) -> Recording {
    let (names, values): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
    Recording::from_channels(name, names, &values).unwrap()
}

/// The same recordings, each with its channels changed.
pub(crate) fn edited(all: &[Recording], edit: impl Fn(&mut Columns)) -> Vec<Recording> {
    let one = |old: &Recording| {
        let channels = old.channels().iter().zip(old.values().chunks(old.frames()));
        let mut columns = channels.map(|(channel, values)| (channel.name().into(), values.to_vec())).collect();
        edit(&mut columns);
        recording(old.name(), columns).with_label(old.label().unwrap())
    };
    all.iter().map(one).collect()
}

pub(crate) fn relabelled(all: &[Recording], label: impl Fn(usize, &str) -> String) -> Vec<Recording> {
    all.iter().enumerate().map(|(at, one)| one.clone().with_label(label(at, one.label().unwrap()))).collect()
}

pub(crate) fn paper() -> DtwLmnn {
    DtwLmnn::default().with_preset(Preset::Paper).with_calibration(false)
}

pub(crate) fn full() -> DtwLmnn {
    DtwLmnn::default().with_preset(Preset::Full).with_calibration(false)
}

/// The default, but with pairs of recordings in place of templates.
pub(crate) fn by_examples() -> DtwLmnn {
    DtwLmnn::default().with_classifier_kind(dtw_lmnn::ClassifierKind::KernelRidge)
}

pub(crate) fn answers(model: &Model, queries: &[Recording]) -> Vec<Option<String>> {
    model.predict(queries).unwrap().into_iter().map(|prediction| prediction.label).collect()
}

/// The share of `queries` that get their own label.
pub(crate) fn accuracy(model: &Model, queries: &[Recording]) -> f64 {
    let right = answers(model, queries).iter().zip(queries).filter(|(a, one)| a.as_deref() == one.label()).count();
    right as f64 / queries.len() as f64
}

/// Keeps warnings, and cancels at one step.
#[derive(Default)]
pub(crate) struct Listener {
    warnings: Mutex<Vec<Warning>>,
    cancel_at: Option<Step>,
}

impl Listener {
    pub(crate) fn new(cancel_at: Option<Step>) -> Arc<Self> {
        Arc::new(Self { cancel_at, ..Self::default() })
    }

    pub(crate) fn heard(&self, kind: WarningKind) -> Vec<String> {
        let warnings = self.warnings.lock().unwrap();
        warnings.iter().filter(|warning| warning.kind == kind).map(|warning| warning.message.clone()).collect()
    }
}

impl Monitor for Listener {
    fn progress(&self, step: Step, _: u64, _: u64) -> ControlFlow<()> {
        if self.cancel_at == Some(step) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn warn(&self, warning: Warning) {
        self.warnings.lock().unwrap().push(warning);
    }
}
