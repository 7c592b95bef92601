//! Pose estimators give each point a confidence. It is no channel, but a low one makes the point a gap.

use std::collections::HashMap;

use dtw_lmnn_core::{Aside, Axis, Channel, ChannelKind, Recording, Setting, hint};

use crate::{error::Parsed, source::Source};

const WORDS: [&str; 9] =
    ["likelihood", "confidence", "visibility", "presence", "probability", "score", "conf", "prob", "vis"];
/// Names that are a confidence only when many points have one, as in `x1,y1,z1,v1`.
const LETTERS: [&str; 3] = ["c", "v", "p"];
const MANY_POINTS: usize = 4;
/// Some estimators' scores pass 1 by a little.
const HIGHEST: f64 = 1.5;
const DEFAULT_MINIMUM: f64 = 0.5;

/// The channel of a confidence, and those of its point.
struct Confidence {
    column: usize,
    point: String,
    coordinates: Vec<usize>,
}

/// Masks the points of one file's recordings, which all have the same channels.
pub(crate) fn mask(source: Source, recordings: Vec<Recording>) -> Parsed<Vec<Recording>> {
    let mut found = recordings.first().map(|first| find(first.channels())).unwrap_or_default();
    found.retain(|confidence| {
        let mut values = recordings.iter().filter_map(|one| one.channel_values(confidence.column)).flatten();
        values.all(|value| value.is_nan() || (-1.0..=HIGHEST).contains(value))
    });
    if found.is_empty() {
        return Ok(recordings);
    }
    source.uses(&[Setting::MinConfidence]);
    recordings.into_iter().map(|recording| mask_one(source, recording, &found)).collect()
}

/// A confidence is named as its point's `x` and `y` are, with another word in the place of the axis.
fn find(channels: &[Channel]) -> Vec<Confidence> {
    let names: Vec<String> = channels.iter().map(|channel| channel.name().to_lowercase()).collect();
    let index: HashMap<&str, usize> = names.iter().map(String::as_str).zip(0..).collect();
    let named = |column: usize, word: &str| {
        let (before, after) = names[column].rsplit_once(word)?;
        let axis = |axis: &str| index.get([before, axis, after].concat().as_str()).copied();
        // Lower case may have changed the name's length.
        let (own, trim) = (channels[column].name(), |part| str::trim_matches(part, ['.', '_', ' ', ':', '-']));
        let point = [own.get(..before.len()).unwrap_or(before), after].map(trim).concat();
        let point = if point.is_empty() { "position".into() } else { point };
        Some(Confidence { column, point, coordinates: [axis("x")?, axis("y")?].into_iter().chain(axis("z")).collect() })
    };
    let all = |words: &[&str]| -> Vec<Confidence> {
        (0..names.len()).filter_map(|column| words.iter().find_map(|word| named(column, word))).collect()
    };
    match all(&WORDS) {
        found if found.is_empty() => Some(all(&LETTERS)).filter(|found| found.len() >= MANY_POINTS).unwrap_or_default(),
        found => found,
    }
}

fn mask_one(source: Source, recording: Recording, found: &[Confidence]) -> Parsed<Recording> {
    let minimum = source.reader.min_confidence.unwrap_or(DEFAULT_MINIMUM);
    let (channels, raw) = (recording.channels(), recording.values().chunks(recording.frames()).collect::<Vec<_>>());
    let mut columns: Vec<Option<Vec<f64>>> = raw.iter().map(|values| Some(values.to_vec())).collect();
    let mut described = channels.to_vec();
    let (mut asides, mut doubted) = (Vec::new(), 0);
    for &Confidence { column, ref point, ref coordinates } in found {
        let low: Vec<usize> = (0..recording.frames()).filter(|&frame| raw[column][frame] < minimum).collect();
        let mut aside = Aside::new(channels[column].name(), raw[column]);
        for &at in coordinates.iter().filter(|_| !low.is_empty()) {
            aside = aside.with_masked(channels[at].name(), raw[at]);
            columns[at].iter_mut().for_each(|values| low.iter().for_each(|&frame| values[frame] = f64::NAN));
        }
        if !source.expects(aside.name()) {
            doubted += low.len();
            // Preparation fills the short gaps of positions.
            for (&at, axis) in coordinates.iter().zip(Axis::ALL) {
                described[at] = channels[at].clone().with_joint(point, axis).with_kind(ChannelKind::Position);
            }
        }
        columns[column] = None;
        asides.push(aside);
    }
    if doubted > 0 {
        let oddity = format_args!("points with a confidence below {minimum} are read as gaps: {doubted} of them");
        source.advise(oddity, hint![Setting::MinConfidence.to(0), " keeps them"]);
    }
    let kept =
        described.iter().zip(&columns).filter(|(_, values)| values.is_some()).map(|(channel, _)| channel.clone());
    let masked = recording.clone().with_channels(kept.collect(), columns.into_iter().flatten().flatten().collect())?;
    Ok(asides.into_iter().try_fold(masked, Recording::with_aside)?)
}
