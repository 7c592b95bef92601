//! Simulated sets, whose repetitions are known.

use std::{f64::consts::PI, ops::Range};

use dtw_lmnn_core::Labels;
use dtw_lmnn_repetitions::{Frames, Pattern, Patterns, Repetition, cut_alike, discover};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus as Random};

fn pose(letter: char, t: f64) -> [f64; 3] {
    let bump = (PI * t).sin().powi(2);
    match letter {
        'r' | 'p' => [2.0 * bump, (2.0 * PI * t).sin() * bump, -0.6 * bump * t],
        'o' => [-0.4 * bump, 1.5 * (5.0 * PI * t).sin() * bump, 1.5 * bump],
        _ => [0.0; 3],
    }
}

/// Each letter is a repetition `r`, one with a pause in it `p`, another movement `o`, or a rest. The pace halves.
fn take(script: &str, seed: u64) -> (Frames, Vec<Range<usize>>) {
    let (mut random, mut values, mut marks) = (Random::seed_from_u64(seed), Vec::new(), Vec::new());
    for (at, letter) in script.chars().enumerate() {
        let length = (30.0 * (1.0 + at as f64 / script.len() as f64) * random.random_range(0.9..1.1)) as usize;
        let (size, start) = (random.random_range(0.8..1.2), values.len() / 3);
        for frame in 0..length {
            for _ in 0..if letter == 'p' && frame == length / 2 { 2 * length } else { 1 } {
                let pose = pose(letter, frame as f64 / length as f64);
                values.extend(pose.map(|value| 50.0 + size * value + random.random_range(-0.04..0.04)));
            }
        }
        marks.extend("rp".contains(letter).then_some(start..values.len() / 3));
    }
    (Frames::from_vec(3, values.len() / 3, values), marks)
}

fn units(channels: usize) -> Labels {
    Labels::new(vec![""; channels])
}

fn patterns() -> Patterns {
    let example = Frames::from_fn(3, 40, |channel, frame| 1.2 * pose('r', frame as f64 / 40.0)[channel]);
    Patterns::new(vec![Pattern::new(0, example)], &units(3)).unwrap()
}

#[track_caller]
fn assert_hits(found: &[Repetition], marks: &[Range<usize>]) {
    let frames = Vec::from_iter(found.iter().map(|one| one.frames.clone()));
    let is_hit = |(a, b): (&Range<usize>, &Range<usize>)| {
        2 * a.end.min(b.end).saturating_sub(a.start.max(b.start)) > a.end.max(b.end) - a.start.min(b.start)
    };
    assert!(frames.len() == marks.len() && frames.iter().zip(marks).all(is_hit), "{frames:?}, not {marks:?}");
}

const SCRIPTS: [&str; 5] = ["rrrrrrrr", "..rrr...rrpr.o.rr..", ".r.r..r.r...r.r.", "o.rrrr.o..rrrr....", ".rrr."];

#[test]
fn one_example_finds_each_repetition_in_a_take_and_live() {
    for (seed, script) in (0..20).zip(SCRIPTS.iter().cycle()) {
        let (take, marks) = take(script, seed);
        assert_hits(&patterns().cut(&take, 0), &marks);
        assert_hits(&patterns().count(&take), &marks);
    }
}

#[test]
fn no_example_finds_them_too() {
    for (seed, script) in (0..40).zip(SCRIPTS.iter().cycle()) {
        let (take, marks) = take(script, seed);
        assert_hits(&discover(&take, &units(3)), &marks);
    }
}

#[test]
fn stillness_noise_and_a_single_movement_hold_no_repetitions() {
    for (seed, script) in (0..).zip(["......", "..r...", "r", "..o..", ".r..o."]) {
        assert_eq!(discover(&take(script, seed).0, &units(3)), [], "{script}");
    }
    assert_eq!(patterns().cut(&take("..o...o..", 0).0, 0), []);
    assert_eq!(discover(&Frames::repeat(2, 500, 3.0), &units(2)), []);
    let mut random = Random::seed_from_u64(0);
    for (channels, frames, memory) in (0..48).map(|at| ([1, 2, 6][at % 3], 30 << (at % 7), (at % 2) as f64)) {
        let mut noise = Frames::from_fn(channels, frames, |_, _| random.random_range(-1.0..1.0));
        (channels..noise.len()).for_each(|at| noise[at] += memory * noise[at - channels]);
        assert_eq!(discover(&noise, &units(channels)).len(), 0, "{channels} × {frames}, {memory}");
    }
}

#[test]
fn the_phase_rises_through_a_repetition_which_is_given_soon_after_its_end() {
    let ((take, marks), mut counter) = (take("..r..r..", 1), patterns().counter());
    let (mut phases, mut decided) = (Vec::new(), Vec::new());
    for (at, frame) in take.column_iter().enumerate() {
        decided.extend(counter.push(frame.as_slice()).iter().map(|_| at));
        phases.push(counter.phase().map(|(_, phase)| phase));
    }
    assert_eq!(decided.len(), 2);
    for (mark, decided) in marks.iter().zip(decided) {
        assert!(decided <= mark.end + mark.len() / 4, "{decided}, {mark:?}");
        for share in [0.3, 0.5, 0.7] {
            let phase = phases[mark.start + (share * mark.len() as f64) as usize].unwrap();
            assert!((phase - share).abs() < 0.15, "{phase} at {share}");
        }
        assert_eq!([phases[mark.start - 5], phases[mark.end + mark.len()]], [None; 2]);
    }
}

#[test]
fn walks_that_start_anywhere_are_cut_at_one_phase() {
    let angle = |walk: usize, frame: usize| 2.0 * PI * (frame as f64 / (28 + 2 * walk) as f64 + 0.37 * walk as f64);
    let value = |channel: usize, angle: f64| (angle + channel as f64).sin() + 0.3 * (2.0 * angle).cos();
    let walks =
        Vec::from_iter((0..6).map(|walk| Frames::from_fn(2, 300, |channel, at| value(channel, angle(walk, at)))));
    let found = Vec::from_iter(walks.iter().map(|walk| discover(walk, &units(2))));
    let cuts = cut_alike(&Vec::from_iter(walks.iter().zip(found.iter().map(Vec::as_slice))), &units(2));
    let cuts = Vec::from_iter(cuts.into_iter().map(|(cut, _)| cut));
    let first = angle(0, cuts[0][1].frames.start);
    for (walk, cut) in cuts.iter().enumerate() {
        assert!(
            cut.len() >= 6 && cut[1..].iter().all(|one| (angle(walk, one.frames.start) - first).cos() > 0.8),
            "{cut:?}"
        );
    }
}

#[test]
fn odd_input_finds_nothing() {
    for value in [f64::NAN, f64::INFINITY, f64::MAX, 0.0] {
        for (channels, frames) in [(3, 0), (3, 1), (3, 90), (0, 9), (2, 90)] {
            let take = Frames::from_fn(channels, frames, |_, frame| if frame == 7 { value } else { 0.0 });
            assert!(discover(&take, &units(3)).is_empty() && patterns().cut(&take, 0).is_empty());
            assert!(patterns().count(&take).is_empty());
            Patterns::new(vec![Pattern::new(0, take.clone())], &units(3)).inspect(|own| drop(own.cut(&take, 0)));
        }
    }
}

#[test]
fn a_straight_movement_is_found_though_the_stream_starts_with_it() {
    let line = |size: f64| Frames::from_fn(2, 25, |channel, frame| size * (frame * (channel + 1)) as f64);
    let patterns = Patterns::new(vec![Pattern::new(0, line(1.0))], &units(2)).unwrap();
    for size in [0.8, 1.0, 1.2] {
        assert_hits(&patterns.count(&line(size)), std::slice::from_ref(&(0..25)));
    }
}
