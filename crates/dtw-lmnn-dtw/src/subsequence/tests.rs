//! Subsequence DTW against a naive twin, which tries plain DTW on every stretch.

use proptest::{prelude::*, test_runner::RngSeed};

use super::*;
use crate::engine::tests::levels;

/// Dependent DTW between a template and these frames of a series.
fn naive(template: Signal<'_>, series: Signal<'_>, frames: Range<usize>, cost: Cost) -> f64 {
    let mut sums = vec![vec![f64::INFINITY; frames.len() + 1]; template.frames() + 1];
    sums[0][0] = 0.0;
    for i in 0..template.frames() {
        for (j, time) in frames.clone().enumerate() {
            let apart = (0..series.channels()).map(|c| (template.channel(c)[i] - series.channel(c)[time]).abs());
            let here: f64 = apart.map(|apart| if cost == Cost::Absolute { apart } else { apart * apart }).sum();
            sums[i + 1][j + 1] = here + sums[i][j].min(sums[i][j + 1]).min(sums[i + 1][j]);
        }
    }
    let sum = sums[template.frames()][frames.len()];
    if cost == Cost::Euclidean { sum.sqrt() } else { sum }
}

/// Small whole numbers make every sum exact, and many of them tie.
fn values(channels: usize, frames: Range<usize>) -> impl Strategy<Value = Vec<f64>> {
    frames.prop_flat_map(move |frames| prop::collection::vec((-4..5).prop_map(f64::from), frames * channels))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn every_match_is_the_best_that_ends_there_at_every_instruction_set(
        (channels, templates, series) in (1..4_usize).prop_flat_map(|channels| {
            (Just(channels), prop::collection::vec(values(channels, 1..9), 1..2 * LANES + 2), values(channels, 1..20))
        }),
        cost in prop::sample::select(&[Cost::Euclidean, Cost::Squared, Cost::Absolute]),
    ) {
        let templates: Vec<Signal> = templates.iter().map(|one| Signal::new(one, channels).unwrap()).collect();
        let series = Signal::new(&series, channels).unwrap();
        let least = |template, end| {
            (0..end).map(|start| naive(templates[template], series, start..end, cost)).fold(f64::INFINITY, f64::min)
        };
        for level in levels() {
            let mut search = Subsequence { level, ..Subsequence::new(&templates, cost).unwrap() };
            search.push(&vec![1.0; channels]).unwrap();
            search.reset();
            let mut pushed = Vec::new();
            for time in 0..series.frames() {
                let frame: Vec<f64> = (0..channels).map(|channel| series.channel(channel)[time]).collect();
                for (template, one) in search.push(&frame).unwrap().iter().enumerate() {
                    prop_assert_eq!((one.template, one.frames.end), (template, time + 1));
                    prop_assert_eq!(one.distance, least(template, time + 1));
                    prop_assert_eq!(one.distance, naive(templates[template], series, one.frames.clone(), cost));
                    pushed.push(one.clone());
                }
            }
            let found = search.find(series, 3).unwrap();
            prop_assert_eq!(found.chunk_by(|a, b| a.template == b.template).count(), templates.len());
            for best in found.chunk_by(|a, b| a.template == b.template) {
                prop_assert!(best.len() <= 3 && best.is_sorted_by_key(|one| one.distance));
                prop_assert!(pushed.iter().all(|one| one.template != best[0].template || one.distance >= best[0].distance));
                prop_assert!(best.iter().all(|one| pushed.contains(one)));
                let covering = |time| best.iter().filter(|one| one.frames.contains(&time)).count();
                prop_assert!((0..series.frames()).all(|time| covering(time) <= 1));
            }
        }
    }
}

#[test]
fn bad_input_is_refused_and_the_search_goes_on() {
    let [narrow, wide] = [1, 2].map(|channels| Signal::new(&[1.0, 2.0], channels).unwrap());
    assert!(matches!(Subsequence::new(&[], Cost::Squared), Err(Error::Empty)));
    assert!(matches!(Subsequence::new(&[narrow, wide], Cost::Squared), Err(Error::Channels { .. })));

    let mut search = Subsequence::new(&[narrow], Cost::Squared).unwrap();
    assert!(matches!(search.find(wide, 1), Err(Error::Channels { expected: 1, found: 2 })));
    assert!(matches!(search.find(Signal::new(&[1e200], 1).unwrap(), 1), Err(Error::Overflow)));
    assert_eq!(search.push(&[1e200]).unwrap()[0].distance, f64::INFINITY);
    search.push(&[1.0]).unwrap();
    assert!(matches!(search.push(&[]), Err(Error::Channels { expected: 1, found: 0 })));
    assert!(matches!(search.push(&[f64::NAN]), Err(Error::NotFinite { channel: 0, frame: 2, .. })));
    assert_eq!(search.push(&[2.0]).unwrap(), [Match { template: 0, frames: 1..3, distance: 0.0 }]);
}
