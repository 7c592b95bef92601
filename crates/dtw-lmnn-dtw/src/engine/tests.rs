//! The kernel against the naive DTW, at every instruction set that this processor has.

use fearless_simd::{Level, dispatch};
use proptest::{prelude::*, test_runner::RngSeed};

use super::{
    Engine,
    aligner::{self, Aligner, Batch},
    tile::{Tile, Track},
    trace::{Paths, Trace},
};
use crate::{
    Band, Bound, Cost, Coupling, Distance, Dtw, Error, Precision, Progress, Signal,
    contract::{self, COUPLINGS, UNWATCHED, noise, reference, signals},
};

#[derive(Debug)]
struct AtLevel(Dtw, Level);

impl Distance for AtLevel {
    fn pair(&self, coupling: Coupling, a: Signal<'_>, b: Signal<'_>, out: &mut [f64]) -> Result<(), Error> {
        Engine { level: self.1, ..Engine::new(self.0, coupling, &[b])? }.bind(&[b]).block(&[a], out, UNWATCHED)
    }

    fn supports(&self, _: Coupling) -> bool {
        true
    }

    fn triangle(&self, coupling: Coupling, set: &[Signal<'_>], out: &mut [f64], on: Progress<'_>) -> Result<(), Error> {
        Engine { level: self.1, ..Engine::new(self.0, coupling, set)? }.triangle(set, out, on)
    }
}

pub(crate) fn levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let lower = [best.as_sse4_2().map(Level::Sse4_2), best.as_avx512().and(best.as_avx2()).map(Level::Avx2)];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let lower = [None];
    lower.into_iter().flatten().chain([Level::baseline(), best]).collect()
}

fn settings() -> impl Strategy<Value = Dtw> {
    let costs = prop::sample::select(&[Cost::Euclidean, Cost::Squared, Cost::Absolute]);
    let bands =
        prop_oneof![Just(Band::None), (0..12_usize).prop_map(Band::Radius), (0.0..1.0).prop_map(Band::Fraction)];
    (costs, bands, prop::sample::select(&[Precision::F64, Precision::F32])).prop_map(|(cost, band, precision)| {
        Dtw::default().with_cost(cost).with_precision(precision).with_band(band).unwrap()
    })
}

/// Sets on both sides of one and two groups, whose lengths are equal, alike or far apart.
fn lengths() -> impl Strategy<Value = Vec<usize>> {
    (1..20_usize, prop::sample::select(&[1, 6, 30]))
        .prop_flat_map(|(shortest, spread)| prop::collection::vec(shortest..shortest + spread, 4..36))
}

fn tolerance(dtw: &Dtw) -> f64 {
    if dtw.precision() == Precision::F64 { 1e-13 } else { 1e-4 }
}

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn equals_the_naive_dtw_at_every_level(dtw in settings(), lengths in lengths(), channels in 1..7_usize) {
        for level in levels() {
            contract::check_dtw(&AtLevel(dtw, level), &dtw, channels, &lengths, tolerance(&dtw));
        }
    }

    #[test]
    fn paths_equal_the_naive_ones(dtw in settings(), p in 1..40_usize, q in 1..40_usize, channels in 1..4_usize) {
        let series = noise(&[p, q], channels, true);
        let set = signals(&series, channels);
        prop_assert_eq!(dtw.path(set[0], set[1])?, reference::path(&dtw, set[0], set[1]));
        prop_assert_eq!(dtw.path(set[1], set[0])?, reference::path(&dtw, set[1], set[0]));
    }

    #[test]
    fn guided_costs_lie_along_the_naive_path_of_the_guides(
        dtw in settings(), lengths in lengths(), guides in 1..4_usize, measured in 1..19_usize
    ) {
        for level in levels() {
            let guided = AtLevel(dtw.with_guides(guides.try_into()?), level);
            contract::check_guided(&guided, &dtw, (guides, measured), &lengths, tolerance(&dtw));
        }
    }

    /// Only AVX-512 uses strips of eight, so they are run here on whatever the processor has.
    #[test]
    fn tall_strips_give_the_same_bits_and_paths(dtw in settings(), lengths in prop::collection::vec(1..40_usize, 16)) {
        for coupling in COUPLINGS {
            let engine = Engine { dtw, coupling, channels: 2, level: Level::new() };
            let series = noise(&lengths, engine.width(), false);
            let tracks: Vec<_> = series.iter().map(|values| Track::new(&engine, values, engine.width())).collect();
            let (mut x, mut y) = (Tile::default(), Tile::default());
            x.gather(engine.lanes(), tracks[..8].iter());
            y.gather(engine.lanes(), tracks[8..].iter());
            let run = |mut aligner: Box<dyn Aligner>| {
                let trace = &mut Trace::default();
                let distances = aligner.align(Batch { x: &x, y: &y, folded: false, trace, tick: &mut |_| Ok(()) });
                let (traced, mut cells) = (if coupling == Coupling::SharedPath { 0..8 } else { 0..0 }, Paths::default());
                trace.walk(traced.map(|lane| (lengths[lane], lengths[8 + lane])), &mut cells);
                (distances.unwrap()[..8].to_vec(), cells)
            };
            let [short, tall] = dispatch!(engine.level, simd => {
                [aligner::with_height::<_, 4>(simd, &engine), aligner::with_height::<_, 8>(simd, &engine)]
            });
            prop_assert_eq!(run(short), run(tall));
        }
    }
}

proptest! {
    #![proptest_config(config(20))]

    #[test]
    fn keeps_the_contract(dtw in settings(), lengths in lengths()) {
        contract::check_laws(&dtw, &lengths);
    }

    #[test]
    fn extreme_values_keep_their_digits(dtw in settings()) {
        for level in levels() {
            contract::check_extremes(&AtLevel(dtw, level), &dtw, tolerance(&dtw));
        }
    }
}

#[test]
fn a_folded_pair_has_the_bits_of_a_batched_one() {
    for (precision, foldable) in [(Precision::F64, 64), (Precision::F32, 256)] {
        for cost in [Cost::Euclidean, Cost::Absolute] {
            let dtw = Dtw::default().with_precision(precision).with_cost(cost);
            let lengths: Vec<_> = (foldable - 1..foldable + 17).chain([9, 30]).collect();
            let series = noise(&lengths, 2, false);
            let set = signals(&series, 2);
            for coupling in [Coupling::PerChannel, Coupling::Dependent] {
                let alone: Vec<_> =
                    contract::pairs(&set).flat_map(|(a, b)| contract::pair(&dtw, coupling, a, b)).collect();
                assert_eq!(alone, contract::triangle(&dtw, coupling, &set));
            }
            for level in levels() {
                contract::check_dtw(&AtLevel(dtw, level), &dtw, 1, &[foldable + 45, foldable + 50], tolerance(&dtw));
            }
        }
    }
}

#[test]
fn a_call_large_enough_for_threads_keeps_the_contract() {
    let lengths: Vec<_> = (0..40).map(|k| 40 + k * 7 % 31).collect();
    contract::check_laws(&Dtw::default().with_precision(Precision::F32), &lengths);
}
