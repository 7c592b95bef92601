//! What the library answers, laid out for C.

use std::any::Any;
use std::ffi::{c_char, c_void};

use dtw_lmnn::{Answer, Assessment, stream};

use crate::{pointers::free, status::c_text};

/// The class of a movement, or its number. What a model does not give is null or NaN.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Prediction {
    /// The class; null if the movement is unlike anything taught.
    pub label: *const c_char,
    /// Why there is no label or no value; otherwise null.
    pub reason: *const c_char,
    /// The class that fits best, even then.
    pub best: *const c_char,
    /// One for each of the model's classes. Higher is likelier. They are no probabilities.
    pub scores: *const f64,
    /// The length of `scores`.
    pub score_count: usize,
    /// The number; NaN if the movement is unlike anything taught.
    pub value: f64,
    /// Where the true number lies for 90% of new people.
    pub interval: [f64; 2],
}

/// Some frames of a recording or a stream. They count from 1, and `last` is included.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Span {
    /// The first.
    pub first: usize,
    /// The last.
    pub last: usize,
}

/// One way in which a movement deviates from the good ones.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Finding {
    /// The prepared channel, or "tempo".
    pub channel: *const c_char,
    /// "shape", "level" or "tempo".
    pub kind: *const c_char,
    /// When.
    pub frames: Span,
    /// The movement less the norm.
    pub difference: f64,
    /// The unit of that; null if it is not known.
    pub unit: *const c_char,
    /// NaN if the norm is a single recording. The finding is then merely one of the largest differences.
    pub p_value: f64,
}

/// How a movement compares with the good ones of a class.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Comparison {
    /// The class.
    pub label: *const c_char,
    /// A typical good movement has 1.
    pub distance: f64,
    /// From 0 to 1. A typical good movement has over 0.9.
    pub quality: f64,
    /// The chance that a new person's good movement lies as far; NaN if the norm is a single recording.
    pub p_value: f64,
    /// The clearest first.
    pub findings: *const Finding,
    /// The length of `findings`.
    pub finding_count: usize,
}

/// The repetitions in a take.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Repetitions {
    /// The class that was counted; null if the take holds none.
    pub label: *const c_char,
    /// In order.
    pub spans: *const Span,
    /// The length of `spans`.
    pub count: usize,
}

/// A movement that was found in a stream.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Event {
    /// Its class.
    pub label: *const c_char,
    /// When.
    pub frames: Span,
    /// From 0 to 1. It is no probability.
    pub score: f64,
    /// How many events of its class the stream has had, with this one.
    pub count: usize,
    /// From 0 to 1; NaN if the model has no templates.
    pub quality: f64,
    /// The clearest first.
    pub findings: *const Finding,
    /// The length of `findings`.
    pub finding_count: usize,
}

/// What a spotter knows after some frames.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Spotted {
    /// The events that these frames decided.
    pub events: *const Event,
    /// The length of `events`.
    pub event_count: usize,
    /// The class of the movement that seems to be under way; null at rest.
    pub under_way: *const c_char,
    /// How far that has come, from 0 to 1.
    pub phase: f64,
}

/// Frees a prediction, a comparison, repetitions or what was spotted, with all that it points to. Null is allowed.
///
/// # Safety
/// The answer is from this library, and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dtw_lmnn_answer_free(answer: *mut c_void) {
    // SAFETY: every answer is the first field of a boxed `Owned`, and so has its address.
    unsafe { free(answer.cast::<Owned>()) }
}

/// An answer, and behind it what it points to. So one function frees any of them.
#[repr(C)]
struct Owned {
    answer: AnyAnswer,
    store: Store,
}

#[repr(C)]
union AnyAnswer {
    prediction: Prediction,
    comparison: Comparison,
    repetitions: Repetitions,
    spotted: Spotted,
}

/// Keeps the lists and texts that C is given pointers to.
#[derive(Default)]
pub(crate) struct Store(Vec<Box<dyn Any>>);

impl Store {
    pub(crate) fn list<T: 'static>(&mut self, items: Vec<T>) -> *const T {
        let start = if items.is_empty() { std::ptr::null() } else { items.as_ptr() };
        self.0.push(Box::new(items));
        start
    }

    pub(crate) fn text<'a>(&mut self, text: impl Into<Option<&'a str>>) -> *const c_char {
        text.into().map_or(std::ptr::null(), |text| self.list(c_text(text).into_bytes_with_nul()).cast())
    }

    fn findings(&mut self, all: &[dtw_lmnn::Finding]) -> *const Finding {
        let finding = |one: &dtw_lmnn::Finding| Finding {
            channel: self.text(&*one.channel),
            kind: self.text(one.kind),
            frames: Span { first: one.first, last: one.last },
            difference: one.difference,
            unit: self.text(one.unit.as_deref()),
            p_value: one.p_value.unwrap_or(f64::NAN),
        };
        let all = all.iter().map(finding).collect();
        self.list(all)
    }

    fn give_up<T>(self, answer: AnyAnswer) -> *mut T {
        Box::into_raw(Box::new(Owned { answer, store: self })).cast()
    }
}

fn span(frames: &std::ops::Range<usize>) -> Span {
    Span { first: frames.start + 1, last: frames.end }
}

pub(crate) fn prediction(answer: Answer) -> *mut Prediction {
    let (mut store, none) = (Store::default(), std::ptr::null());
    let (value, interval) = (f64::NAN, [f64::NAN; 2]);
    let prediction = match answer {
        Answer::Class(one) => Prediction {
            label: store.text(one.label.as_deref()),
            reason: store.text(one.reason.as_deref()),
            best: store.text(&*one.best),
            score_count: one.scores.len(),
            scores: store.list(one.scores),
            value,
            interval,
        },
        Answer::Number(one) => Prediction {
            label: none,
            reason: store.text(one.reason.as_deref()),
            best: none,
            score_count: 0,
            scores: none.cast(),
            value: one.value.unwrap_or(value),
            interval: one.interval.unwrap_or(interval),
        },
    };
    store.give_up(AnyAnswer { prediction })
}

pub(crate) fn comparison(one: &Assessment) -> *mut Comparison {
    let mut store = Store::default();
    let comparison = Comparison {
        label: store.text(&*one.class),
        distance: one.distance,
        quality: one.quality,
        p_value: one.p_value.unwrap_or(f64::NAN),
        findings: store.findings(&one.findings),
        finding_count: one.findings.len(),
    };
    store.give_up(AnyAnswer { comparison })
}

pub(crate) fn repetitions(cut: &stream::Cut) -> *mut Repetitions {
    let mut store = Store::default();
    let (label, spans) = (store.text(cut.label.as_deref()), store.list(cut.repetitions.iter().map(span).collect()));
    store.give_up(AnyAnswer { repetitions: Repetitions { label, spans, count: cut.count } })
}

pub(crate) fn spotted(found: &[stream::Event], phase: Option<stream::Phase>) -> *mut Spotted {
    let mut store = Store::default();
    let event = |one: &stream::Event| Event {
        label: store.text(&*one.label),
        frames: span(&one.frames),
        score: one.score,
        count: one.count,
        quality: one.quality.unwrap_or(f64::NAN),
        findings: store.findings(&one.findings),
        finding_count: one.findings.len(),
    };
    let events = found.iter().map(event).collect();
    let spotted = Spotted {
        events: store.list(events),
        event_count: found.len(),
        under_way: store.text(phase.as_ref().map(|one| &*one.label)),
        phase: phase.map_or(0.0, |one| one.phase),
    };
    store.give_up(AnyAnswer { spotted })
}
