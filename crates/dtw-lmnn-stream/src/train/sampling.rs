//! The windows that the ridge is taught on.

use std::ops::Range;

use dtw_lmnn_ridge::by_turns;
use rand::{RngExt, seq::SliceRandom};

use super::{Random, runs::Run, validation::HeldOutScores};
use crate::{event::overlap, windows::basis::Basis, windows::kernel::Landmarks, windows::window::Windows};

const LANDMARKS: usize = 768;
/// About this many windows are drawn close to events, and as many that are cut badly.
const AROUND_EVENTS: f64 = 1500.0;
/// The fewest and the most windows that are drawn from anywhere.
const ANYWHERE: [f64; 2] = [3000.0, 12_000.0];
/// The most mistakes that become training windows, and the least by which one is overrated.
const MISTAKES: usize = 2000;
const LEAST_EXCESS: f32 = 0.15;
/// A mistake is the same as one of so many before it, if they overlap by so much.
const RECENT: usize = 16;
const SAME_WINDOW: f64 = 0.7;
/// The most by which each component of a training window's pose is moved, in deviations of the first component.
const POSE_SHIFT: f64 = 0.75;
/// The variance that each of a description's blocks is scaled to, as a share: pose, shape, travel, speed and length.
const BLOCK_SHARES: [f32; 5] = [1.0, 1.0, 1.0, 1.0, 0.1];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    Main,
    /// Runs that repeat the main ones' events. They give a quarter as many training windows.
    Extra,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// An event of this class, as it is marked.
    Exact(usize),
    /// An event whose ends are moved a little.
    Close,
    /// A badly cut event, or any window.
    Other,
    /// A window that a ridge scored far too high.
    Mistake,
}

pub(super) struct TrainingWindow {
    pub(super) description: Vec<f32>,
    /// What each of the ridge's outputs should be.
    pub(super) targets: Vec<f32>,
    pub(super) fold: usize,
    kind: Kind,
}

pub(super) struct TrainingWindows<'a> {
    basis: &'a Basis,
    windows: &'a Windows,
    pub(super) classes: usize,
    pub(super) all: Vec<TrainingWindow>,
}

impl<'a> TrainingWindows<'a> {
    pub(super) fn new(basis: &'a Basis, windows: &'a Windows, classes: usize) -> Self {
        Self { basis, windows, classes, all: Vec::new() }
    }

    /// Draws windows from the runs: each event, copies of it whose ends are moved, and windows from anywhere.
    pub(super) fn draw(&mut self, runs: &[Run], source: Source, random: &mut Random) {
        let share = if source == Source::Main { 1.0 } else { 0.25 };
        let events: usize = runs.iter().map(|run| run.marks.len()).sum();
        let ticks = runs.iter().map(|run| run.sums.ticks()).sum::<usize>() as f64;
        let copies = (share * AROUND_EVENTS / events as f64).ceil() as usize;
        let anywhere = share * (4.0 * ticks / self.windows.median as f64).clamp(ANYWHERE[0], ANYWHERE[1]);
        for run in runs {
            for mark in &run.marks {
                let kind = if source == Source::Main { Kind::Exact(mark.class) } else { Kind::Close };
                self.add(run, mark.frames.clone(), kind, random);
                for (kind, spread) in [(Kind::Close, 0.25), (Kind::Other, 0.85)].repeat(copies) {
                    let [start, end] = [mark.frames.start, mark.frames.end]
                        .map(|tick| (tick as f64 + shift(spread * mark.frames.len() as f64, random)).round() as usize);
                    self.add(run, start..end.min(run.sums.ticks()), kind, random);
                }
            }
            for _ in 0..(anywhere * run.sums.ticks() as f64 / ticks).ceil() as usize {
                let end = random.random_range(1..=run.sums.ticks());
                let length = self.windows.lengths[random.random_range(0..self.windows.lengths.len())];
                self.add(run, end.saturating_sub(length)..end, Kind::Other, random);
            }
        }
    }

    /// Adds the windows that validation overrated most. Of neighbours, only the worst is taken.
    pub(super) fn add_mistakes(&mut self, runs: &[Run], validation: &HeldOutScores, random: &mut Random) {
        let mut mistakes: Vec<(f32, &Run, Range<usize>)> = Vec::new();
        for (run, by_tick) in runs.iter().zip(&validation.by_tick) {
            let first = mistakes.len();
            for one in by_tick.iter().flat_map(|scores| &scores.candidates) {
                let (window, excess) = (&one.mark.frames, one.output - run.target(&one.mark.frames, one.mark.class));
                match mistakes[first..]
                    .iter_mut()
                    .rev()
                    .take(RECENT)
                    .find(|other| overlap(&other.2, window) > SAME_WINDOW)
                {
                    _ if excess < LEAST_EXCESS => {}
                    Some(other) if other.0 < excess => *other = (excess, run, window.clone()),
                    Some(_) => {}
                    None => mistakes.push((excess, run, window.clone())),
                }
            }
        }
        mistakes.sort_by(|a, b| b.0.total_cmp(&a.0));
        mistakes.into_iter().take(MISTAKES).for_each(|(_, run, window)| self.add(run, window, Kind::Mistake, random));
    }

    fn add(&mut self, run: &Run, window: Range<usize>, kind: Kind, random: &mut Random) {
        if window.is_empty() {
            return;
        }
        let mut targets = vec![0.0; self.classes + 1];
        for mark in run.near(&window) {
            targets[mark.class] = run.target(&window, mark.class);
            // An event is going on once it has lasted 0.3 of the median, so the next does not hold up a decision.
            if mark.frames.contains(&window.end) && 10 * (window.end - mark.frames.start) > 3 * self.windows.median {
                targets[self.classes] = 1.0;
            }
        }
        let mut description = self.windows.describe(self.basis, &run.sums, &window);
        if !matches!(kind, Kind::Exact(_)) {
            // A new subject holds themselves differently, or wears the sensor at another angle.
            description[..self.basis.levels].iter_mut().for_each(|pose| *pose += shift(POSE_SHIFT, random) as f32);
        }
        self.all.push(TrainingWindow { description, targets, fold: run.folds.of(&window), kind });
    }

    /// Up to half are events, shared evenly among the classes. Up to a sixth are mistakes, and the rest are any training windows.
    /// Each one's fold comes with them.
    pub(super) fn landmarks(&self, random: &mut Random) -> (Landmarks, Vec<usize>) {
        let mut shuffled: Vec<&TrainingWindow> = self.all.iter().collect();
        shuffled.shuffle(random);
        let (mut events, mut mistakes, mut others) = (Vec::new(), Vec::new(), Vec::new());
        for one in shuffled {
            match one.kind {
                Kind::Exact(class) => events.push((class, one)),
                Kind::Mistake => mistakes.push(one),
                Kind::Close | Kind::Other => others.push(one),
            }
        }
        let events = by_turns(events).take(LANDMARKS / 2);
        let chosen = events.chain(mistakes.into_iter().take(LANDMARKS / 6)).chain(others).take(LANDMARKS);
        let (descriptions, folds): (Vec<&[f32]>, _) = chosen.map(|one| (&one.description[..], one.fold)).unzip();
        (Landmarks::new(self.scaling(), &descriptions), folds)
    }

    /// Centres descriptions, and scales each block so that two events are at a root-mean-square distance of about 1.
    fn scaling(&self) -> Vec<(f32, f32)> {
        let events: Vec<&TrainingWindow> =
            self.all.iter().filter(|one| matches!(one.kind, Kind::Exact(_) | Kind::Close)).collect();
        let mean = |of: &dyn Fn(&[f32]) -> f32| {
            events.iter().map(|one| of(&one.description)).sum::<f32>() / events.len() as f32
        };
        let blocks = Windows::blocks(self.basis);
        let total: f32 = blocks.iter().zip(BLOCK_SHARES).filter(|&(&size, _)| size > 0).map(|(_, share)| share).sum();
        let mut scaling = Vec::new();
        for (size, share) in blocks.into_iter().zip(BLOCK_SHARES) {
            let block = scaling.len()..scaling.len() + size;
            let centres: Vec<f32> = block.clone().map(|at| mean(&|all| all[at])).collect();
            let variance =
                mean(&|all| all[block.clone()].iter().zip(&centres).map(|(x, centre)| (x - centre).powi(2)).sum());
            let scale = if variance > 1e-9 { (share / (2.0 * total * variance)).sqrt() } else { 0.0 };
            scaling.extend(centres.into_iter().map(|centre| (centre, scale)));
        }
        scaling
    }
}

/// A random amount of up to `most` either way. Small ones are the likeliest.
fn shift(most: f64, random: &mut Random) -> f64 {
    (random.random::<f64>() - random.random::<f64>()) * most
}
