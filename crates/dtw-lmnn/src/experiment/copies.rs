//! Finds channels that nearly copy each other.

use dtw_lmnn_core::PairSource;
use nalgebra::DMatrix;

use crate::{Error, order::evenly, pairs::TrainingSet};

/// Channels are near-copies when their features correlate at least this well over pairs.
const CORRELATION: f64 = 0.98;
/// The correlations are over this many samples, each paired with [`PARTNERS`] others.
const SAMPLES: usize = 200;
const PARTNERS: usize = 20;
/// The most channels whose correlations are held at once.
const BLOCK: usize = 256;

/// Sets of channels that are linked by near-copies. Each channel is judged by its first feature.
pub(super) fn near_copies(whole: &TrainingSet) -> Result<Vec<Vec<String>>, Error> {
    let (layout, pairs) = (whole.pool.layout(), whole.member_pairs()?);
    let mut firsts = vec![None; layout.channels.len()];
    for (feature, channel) in layout.owners.iter().enumerate().filter_map(|(feature, owner)| Some((feature, (*owner)?)))
    {
        firsts[channel].get_or_insert(feature);
    }
    let (mut values, mut vector) = (Vec::new(), vec![0.0; pairs.features()]);
    for i in evenly(pairs.samples(), SAMPLES) {
        let partners = pairs.partners(i);
        for at in evenly(partners.len(), PARTNERS) {
            pairs.pair(i, partners[at], &mut vector);
            values.extend(firsts.iter().map(|first| first.map_or(0.0, |feature| vector[feature])));
        }
    }
    let n = firsts.len();
    let mut features = DMatrix::from_row_slice(values.len() / n, n, &values);
    for mut column in features.column_iter_mut() {
        column.add_scalar_mut(-column.mean());
        column.try_normalize_mut(0.0);
    }
    let mut sets: Vec<usize> = (0..n).collect();
    for start in (0..n).step_by(BLOCK) {
        let end = n.min(start + BLOCK);
        let correlations = features.columns(start, end - start).transpose() * features.columns(0, end);
        for (a, b) in (start..end).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let (kept, merged) = (sets[b], sets[a]);
            if kept != merged && correlations[(a - start, b)].abs() >= CORRELATION {
                sets.iter_mut().filter(|set| **set == merged).for_each(|set| *set = kept);
            }
        }
    }
    let names = |members: Vec<usize>| members.into_iter().map(|at| layout.channels[at].name().into()).collect();
    Ok(dtw_lmnn_core::Labels::new(sets).members().into_iter().filter(|members| members.len() > 1).map(names).collect())
}
