//! Quaternions. Since q and −q are one rotation, preparation chooses the sign; it changes nothing else.

use std::collections::BTreeMap;

use dtw_lmnn_core::nalgebra::Vector4;
use dtw_lmnn_core::{ChannelKind, Recording, Setting, hint};

use crate::base::{angles::LENGTH_ERROR, names};
use crate::state::{Input, Role};
use crate::{Error, apply::matching};

/// How many recordings are looked at, and about how many frames of each.
const SAMPLE: (usize, usize) = (48, 8);

/// Gives their kind and role to the `declared` plain columns and, if asked to `search`, to any four whose names and
/// length are a quaternion's.
pub(crate) fn declare(
    inputs: &mut [Input],
    declared: &[bool],
    search: bool,
    training: &[Recording],
) -> Result<(), Error> {
    let is_plain = |inputs: &[Input], at: usize| inputs[at].channel.kind() == ChannelKind::Other;
    for parts in named_fours(inputs) {
        if parts.iter().all(|&at| is_plain(inputs, at)) {
            let sample = sample(inputs, parts, training)?;
            let units = sample.iter().filter(|q| (q.norm() - 1.0).abs() < LENGTH_ERROR / 4.0).count();
            if parts.iter().all(|&at| declared[at]) || search && 5 * units > 4 * sample.len() {
                mark(inputs, parts, &sample);
            }
        }
    }
    let others: Vec<usize> = (0..inputs.len()).filter(|&at| declared[at] && is_plain(inputs, at)).collect();
    let (fours, rest) = others.as_chunks();
    if !rest.is_empty() {
        let names: Vec<&str> = others.iter().map(|&at| inputs[at].name()).collect();
        let cause = format!("each needs four columns, but it matches {}: {}", names.len(), names::list(&names));
        return Err(Error::setting(Setting::Quaternions, hint![cause]));
    }
    for &parts in fours {
        let sample = sample(inputs, parts, training)?;
        mark(inputs, parts, &sample);
    }
    Ok(())
}

/// Whether any channels are named as a quaternion's parts are.
pub(crate) fn are_named(inputs: &[Input]) -> bool {
    !named_fours(inputs).is_empty()
}

/// The sets of four names that differ in one character: w, x, y and z, or else any four, in names like `q0` or `quat_a`.
fn named_fours(inputs: &[Input]) -> Vec<[usize; 4]> {
    let mut families: BTreeMap<(bool, &str, &str), BTreeMap<char, usize>> = BTreeMap::new();
    for (at, name) in inputs.iter().map(Input::name).enumerate() {
        let has_q = names::has_word_starting(name, &["q"]);
        for (place, letter) in name.char_indices().filter(|(_, letter)| letter.is_ascii_alphanumeric()) {
            let (before, letter, after) = (&name[..place], letter.to_ascii_lowercase(), &name[place + 1..]);
            // The names with w, x, y and z sort first, so that `q1_w` does not join `q2_w`.
            for (is_loose, holds) in [(false, "wxyz".contains(letter)), (true, has_q)] {
                if holds {
                    families.entry((is_loose, before, after)).or_default().insert(letter, at);
                }
            }
        }
    }
    families.into_values().filter_map(|family| Vec::from_iter(family.into_values()).try_into().ok()).collect()
}

/// Some of the training values, without gaps and rows of zeros.
fn sample(inputs: &[Input], parts: [usize; 4], training: &[Recording]) -> Result<Vec<Vector4<f64>>, Error> {
    let mut sample = Vec::new();
    for recording in training.iter().step_by(training.len().div_ceil(SAMPLE.0).max(1)) {
        let columns = matching::locate(inputs, recording)?;
        let parts = parts.map(|at| recording.channel_values(columns[at]?));
        let frames = (0..recording.frames()).step_by(recording.frames().div_ceil(SAMPLE.1));
        sample.extend(frames.map(|frame| Vector4::from(parts.map(|part| part.map_or(f64::NAN, |part| part[frame])))));
    }
    sample.retain(|q| q.norm().is_normal());
    Ok(sample)
}

fn mark(inputs: &mut [Input], parts: [usize; 4], sample: &[Vector4<f64>]) {
    // The part that is usually furthest from zero gives the steadiest sign.
    let pivot = sample.iter().map(|q| q.normalize().abs()).sum::<Vector4<f64>>().imax() as u8;
    for at in parts {
        inputs[at].channel = inputs[at].channel.clone().with_kind(ChannelKind::Quaternion);
        inputs[at].role = Role::Quaternion { parts, pivot };
    }
}
