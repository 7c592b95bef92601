//! Finds repetitions as the frames arrive.

use std::{ops::Range, sync::Arc};

use nalgebra::DVector;

use crate::Patterns;
use crate::alignment::{Match, Paths, States, UnderWay};
use crate::curve::{Frames, correlation, scaled, smoothed, stretched};

/// The median pattern lasts about so many ticks. A tick is the mean of some frames, which also quiets their noise.
const TICKS: f64 = 24.0;
/// A match waits for at least this share of its length, live and otherwise.
const WAIT: (f64, f64) = (0.13, 0.5);
/// It waits on for a rival that leads by this share of its template's distance, and by this share of what is left of the
/// rival's.
const LEAD: (f64, f64) = (0.03, 0.08);
/// The most ticks of a pattern.
const MOST_TICKS: usize = 64;

/// One repetition that was found.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Repetition {
    /// The class of the pattern that it follows.
    pub class: usize,
    /// Its frames, counted from 0, with the pattern's [idle ends](crate::Pattern::with_idle).
    pub frames: Range<usize>,
    /// The frames of the movement itself.
    pub movement: Range<usize>,
    /// Up to 1, for a movement that differs from the pattern only in size.
    pub likeness: f64,
    /// How far it travels, as a multiple of how far the pattern does.
    pub size: f64,
    /// How long it lasts, as a multiple of how long the pattern does.
    pub duration: f64,
    /// Its correlation with the repetition before it, if that came shortly before.
    pub echo: Option<f64>,
    /// How much better it is than rest.
    pub(crate) profit: f64,
}

/// Why a stream is searched. That sets the price of a template's distance, and so how small and unlike a match may be.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Pass {
    /// To report each repetition at once.
    Live,
    /// To cut a take, with time to see what follows.
    Whole,
    /// To try whether a pattern suits a take.
    Trial,
}

/// What does not change as a stream goes on.
#[derive(Debug)]
struct Plan {
    states: States,
    /// The class and the idle ends of each template.
    patterns: Vec<(usize, [f64; 2])>,
    scales: DVector<f64>,
    /// The frames in a tick.
    step: usize,
    is_live: bool,
}

/// Takes a stream's frames, and gives each repetition soon after its end. Its memory does not grow.
#[derive(Debug, Clone)]
pub struct Counter {
    plan: Arc<Plan>,
    paths: Paths,
    pushed: usize,
    /// The sum of the frames of the tick that is being gathered, and the two ticks before it.
    sum: Vec<f64>,
    before: Option<[Vec<f64>; 2]>,
    /// The frame at which the latest repetition ended.
    end: usize,
    /// Its shape, and the tick up to which another is compared with it.
    latest: Option<(Frames, usize)>,
}

impl Counter {
    pub(crate) fn new(patterns: &Patterns, pass: Pass) -> Self {
        // In few channels, chance movements are more often like a pattern.
        let [price, for_one_channel] = match pass {
            Pass::Live => [0.22, 0.3],
            Pass::Whole => [0.22, 0.15],
            Pass::Trial => [0.28, 0.15],
        };
        let (price, is_live) = (price + for_one_channel / patterns.scales.len() as f64, pass == Pass::Live);
        let step = (patterns.median_frames() / TICKS).round().max(1.0) as usize;
        let templates = Vec::from_iter(patterns.all.iter().map(|one| {
            let frames = one.frames.ncols();
            let ticks = frames.div_ceil(step).clamp(frames.min(8), MOST_TICKS);
            smoothed(&scaled(&stretched(&one.frames, &(0..frames), ticks), &patterns.scales))
        }));
        let (states, scales) = (States::new(&templates, price), patterns.scales.clone());
        let patterns = patterns.all.iter().map(|one| (one.class, one.idle)).collect();
        Self::start(Arc::new(Plan { states, patterns, scales, step, is_live }))
    }

    fn start(plan: Arc<Plan>) -> Self {
        Self {
            sum: vec![0.0; plan.scales.len()],
            plan,
            paths: Paths::new(0),
            pushed: 0,
            before: None,
            end: 0,
            latest: None,
        }
    }

    /// The most frames from the start of a repetition's movement until it is given.
    pub fn memory(&self) -> usize {
        2 * (self.plan.states.memory() + 2) * self.plan.step
    }

    /// Takes the next frame, and gives the repetitions that are now decided. Channels that it lacks count as 0.
    pub fn push(&mut self, frame: &[f64]) -> Vec<Repetition> {
        let step = self.plan.step;
        for ((sum, value), scale) in self.sum.iter_mut().zip(frame).zip(&self.plan.scales) {
            *sum += (value * scale / step as f64).clamp(-1e100, 1e100);
        }
        self.pushed += 1;
        if !self.pushed.is_multiple_of(step) {
            return Vec::new();
        }
        let tick = std::mem::replace(&mut self.sum, vec![0.0; self.plan.scales.len()]);
        self.smooth(tick)
    }

    /// Decides what is still open, and starts on a new stream.
    pub fn finish(&mut self) -> Vec<Repetition> {
        let mut found = self.before.clone().map(|[_, last]| self.smooth(last)).unwrap_or_default();
        while let Some(first) = self.paths.first() {
            let again = self.accept(first, &mut found);
            self.align(again, &mut found);
        }
        *self = Self::start(self.plan.clone());
        found
    }

    /// The class of the repetition that seems to be under way, and how far it has come, from 0 to 1.
    pub fn phase(&self) -> Option<(usize, f64)> {
        let UnderWay { template, phase, .. } =
            self.paths.under_way(&self.plan.states, 0..usize::MAX, 0.0, LEAD.1 / 4.0)?;
        Some((self.plan.patterns[template].0, phase))
    }

    /// Aligns the tick before this one, mixed with its neighbours.
    fn smooth(&mut self, next: Vec<f64>) -> Vec<Repetition> {
        let mut found = Vec::new();
        let Some([before, tick]) = self.before.take() else {
            self.before = Some([next.clone(), next]);
            return found;
        };
        let mixed = before.iter().zip(&tick).zip(&next).map(|((a, b), c)| 0.25 * (a + c) + 0.5 * b).collect();
        self.before = Some([tick, next]);
        self.align(vec![mixed], &mut found);
        found
    }

    /// Takes ticks from the end of `waiting`.
    fn align(&mut self, mut waiting: Vec<Vec<f64>>, found: &mut Vec<Repetition>) {
        while let Some(tick) = waiting.pop() {
            self.paths.push(&self.plan.states, tick);
            if let Some(first) = self.paths.first().filter(|first| self.is_ripe(first)) {
                waiting.extend(self.accept(first, found));
            }
        }
    }

    /// Whether a match has waited long enough for a better one, such as a longer movement of which it is the start.
    fn is_ripe(&self, &Match { template, ticks: [start, end], toll, .. }: &Match) -> bool {
        let waited = (self.paths.next() - 1 - end) as f64 / (end - start) as f64;
        let (states, least) = (&self.plan.states, if self.plan.is_live { WAIT.0 } else { WAIT.1 });
        let toll = toll + LEAD.0 * states.length(template);
        waited >= 1.0 || waited >= least && self.paths.under_way(states, 0..start.midpoint(end), toll, LEAD.1).is_none()
    }

    /// Adds the match to `found`, and starts again from its end. It gives the ticks since, with the latest first.
    fn accept(&mut self, one: Match, found: &mut Vec<Repetition>) -> Vec<Vec<f64>> {
        let (Plan { states, patterns, step, .. }, [first, last]) = (&*self.plan, one.ticks);
        let (class, [before, after]) = patterns[one.template];
        let end = (last * step + step / 2 + 1).clamp(self.end, self.pushed);
        let movement = (first * step + step / 2).clamp(self.end, end)..end;
        let idle = |share: f64| (share * movement.len() as f64).round() as usize;
        // An idle end reaches no further than the next movement seems to start.
        let next = self.paths.under_way(states, last..usize::MAX, 0.0, 0.0).filter(|_| self.plan.is_live);
        let room = next.map_or(self.pushed, |next| next.start * step).max(movement.end);
        let end = if self.plan.is_live { movement.end.saturating_add(idle(after)).min(room) } else { movement.end };
        let frames = movement.start.saturating_sub(idle(before)).max(self.end)..end;
        let size = one.length / states.length(one.template);
        self.end = frames.end;
        let ticks = Vec::from_iter(self.paths.since(first).take(last + 1 - first).flatten());
        let ticks = Frames::from_vec(self.sum.len(), ticks.len() / self.sum.len(), ticks);
        let shape = stretched(&ticks, &(0..ticks.ncols()), TICKS as usize);
        let echo = self.latest.take().filter(|latest| first <= latest.1).map(|latest| correlation(&latest.0, &shape));
        let duration = ticks.ncols() as f64 / states.ticks(one.template) as f64;
        self.latest = Some((shape, last + 3 * (last - first)));
        let (likeness, profit) = (one.likeness, one.profit);
        found.extend((!movement.is_empty()).then_some(Repetition {
            class,
            frames,
            movement,
            likeness,
            size,
            duration,
            echo,
            profit,
        }));
        let again = self.paths.since(last).rev().collect();
        self.paths = Paths::new(last);
        again
    }
}
