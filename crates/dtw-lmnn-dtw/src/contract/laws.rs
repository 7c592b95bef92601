use std::{ops::ControlFlow, sync::Mutex};

use super::{COUPLINGS, UNWATCHED, noise, pair, pairs, signal, signals, triangle};
use crate::{Coupling, Distance, Error, Signal};

const CHANNELS: usize = 3;

/// Checks what [`Distance`] promises, on seeded series with these `lengths` (four or more): equal bits from every
/// method, argument order and thread count; progress and cancelling; and typed errors for wrong shapes.
pub fn check_laws(distance: &dyn Distance, lengths: &[usize]) {
    for coupling in COUPLINGS {
        if !distance.supports(coupling) {
            let one = [signal(&[1.0], 1)];
            let result = distance.block(coupling, &one, &one, &mut [0.0], UNWATCHED);
            assert!(matches!(result, Err(Error::Unsupported)), "{coupling:?} is not supported, but gave {result:?}");
            continue;
        }
        for coarse in [true, false] {
            methods_agree(distance, coupling, &signals(&noise(lengths, CHANNELS, coarse), CHANNELS));
        }
        progress_is_heard(distance, coupling, &signals(&noise(lengths, CHANNELS, false), CHANNELS));
        shapes_are_checked(distance, coupling);
    }
}

fn methods_agree(distance: &dyn Distance, coupling: Coupling, set: &[Signal<'_>]) {
    let all = triangle(distance, coupling, set);
    assert!(all.iter().all(|value| value.is_finite() && *value >= 0.0), "{coupling:?}: {all:?}");
    let both_ways = |(a, b)| {
        let outputs = pair(distance, coupling, a, b);
        assert_eq!(outputs, pair(distance, coupling, b, a), "{coupling:?}: the order of a pair matters");
        outputs
    };
    assert_eq!(all, pairs(set).flat_map(both_ways).collect::<Vec<_>>(), "{coupling:?}: triangle and pair differ");
    for threads in [1, 2, 7] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("a thread pool");
        assert_eq!(all, pool.install(|| triangle(distance, coupling, set)), "{coupling:?} on {threads} threads");
    }

    let (few, many) = set.split_at(2);
    for (rows, columns) in [(few, many), (many, few)] {
        let expected: Vec<_> =
            rows.iter().flat_map(|&a| columns.iter().flat_map(move |&b| pair(distance, coupling, a, b))).collect();
        let mut out = vec![f64::NAN; expected.len()];
        distance.block(coupling, rows, columns, &mut out, UNWATCHED).expect("a valid block");
        assert_eq!(out, expected, "{coupling:?}: block and pair differ");
        if let Some(bound) = distance.bind(coupling, columns).expect("valid columns") {
            out.fill(f64::NAN);
            for (row, out) in rows.chunks(1).zip(out.chunks_mut(expected.len() / rows.len())) {
                bound.block(row, out, UNWATCHED).expect("a valid query");
            }
            assert_eq!(out, expected, "{coupling:?}: bound columns and pair differ");
        }
    }
}

fn progress_is_heard(distance: &dyn Distance, coupling: Coupling, set: &[Signal<'_>]) {
    let (mut out, heard) = (vec![0.0; set.len() * set.len() * coupling.outputs(CHANNELS)], Mutex::new(Vec::new()));
    let listen = |done, total| {
        heard.lock().expect("no panic so far").push((done, total));
        ControlFlow::Continue(())
    };
    distance.block(coupling, set, set, &mut out, &listen).expect("a valid block");
    let heard = heard.into_inner().expect("no panic so far");
    let (most, _) = *heard.iter().max().expect("some progress");
    assert!(heard.iter().all(|&(_, total)| total == most), "{coupling:?}: progress must end at its total: {heard:?}");

    let result = distance.block(coupling, set, set, &mut out, &|_, _| ControlFlow::Break(()));
    assert!(matches!(result, Err(Error::Cancelled)), "{coupling:?} was cancelled, but gave {result:?}");
}

fn shapes_are_checked(distance: &dyn Distance, coupling: Coupling) {
    let (one, two) = (signal(&[1.0, 2.0], 1), signal(&[1.0, 2.0], 2));
    let result = distance.block(coupling, &[one], &[two], &mut [0.0], UNWATCHED);
    assert!(matches!(result, Err(Error::Channels { .. })), "{result:?}");
    let result = distance.triangle(coupling, &[one, one, two], &mut [0.0; 3], UNWATCHED);
    assert!(matches!(result, Err(Error::Channels { .. })), "{result:?}");
    let result = distance.block(coupling, &[one], &[one], &mut [0.0; 2], UNWATCHED);
    assert!(matches!(result, Err(Error::Output { expected: 1, found: 2 })), "{result:?}");
    let result = distance.triangle(coupling, &[one; 3], &mut [0.0; 2], UNWATCHED);
    assert!(matches!(result, Err(Error::Output { expected: 3, found: 2 })), "{result:?}");

    distance.block(coupling, &[], &[one], &mut [], UNWATCHED).expect("no rows");
    distance.block(coupling, &[one], &[], &mut [], UNWATCHED).expect("no columns");
    distance.triangle(coupling, &[one], &mut [], UNWATCHED).expect("no pairs");
    distance.triangle(coupling, &[], &mut [], UNWATCHED).expect("no series");
}
