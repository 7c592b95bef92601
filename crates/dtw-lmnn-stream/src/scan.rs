//! The search in one run of ticks: something proposes stretches, and the judge gives its opinion of each.

use std::{collections::VecDeque, ops::Range};

use dtw_lmnn_core::Series;
use dtw_lmnn_repetitions::{Counter, Repetition};

use crate::model::Finder;
use crate::verdict::{self, Found, Set};
use crate::windows::{WindowScan, decide::Candidate};
use crate::{StreamModel, event::Mark, feed, feed::Levels};

/// An event, and its movement if there is a judge to show that to.
pub(crate) type Judged = (Found, Option<Series>);

#[derive(Debug, Clone)]
enum Proposer {
    Windows(WindowScan),
    Templates(Counter),
}

#[derive(Debug, Clone)]
pub(crate) struct Scan {
    pub(crate) model: StreamModel,
    proposer: Proposer,
    levels: Levels,
    /// The latest ticks, if there is a judge to show them to, and how many earlier ones are forgotten.
    latest: VecDeque<Vec<f64>>,
    forgotten: usize,
    set: Set,
}

impl Scan {
    pub(crate) fn new(model: StreamModel) -> Self {
        let proposer = match &model.finder {
            Finder::Windows(parts, None) => Proposer::Windows(WindowScan::new(parts, model.least_strength())),
            Finder::Windows(parts, Some(_)) => {
                Proposer::Windows(WindowScan::new(parts, verdict::PROPOSED * model.least_strength()))
            }
            Finder::Templates(templates) => Proposer::Templates(templates.patterns.counter()),
        };
        Self {
            levels: Levels::new(model.preparer()),
            model,
            proposer,
            latest: VecDeque::new(),
            forgotten: 0,
            set: Set::default(),
        }
    }

    /// The most ticks from an event's start until it is decided.
    pub(crate) fn memory(&self) -> usize {
        match &self.proposer {
            Proposer::Windows(windows) => windows.memory(),
            Proposer::Templates(counter) => counter.memory(),
        }
    }

    pub(crate) fn push(&mut self, tick: &[f64]) -> Vec<Judged> {
        let levels = self.levels.push(tick);
        if self.model.templates().is_some() {
            self.latest.push_back(levels.clone());
            if self.latest.len() > self.memory() {
                self.latest.pop_front();
                self.forgotten += 1;
            }
        }
        self.decide(|windows| windows.push(tick), |counter| counter.push(&levels))
    }

    /// Decides what is still open, and starts on a new run.
    pub(crate) fn finish(&mut self) -> Vec<Judged> {
        let found = self.decide(WindowScan::finish, Counter::finish);
        self.latest.clear();
        (self.forgotten, self.set) = Default::default();
        found
    }

    /// The class of the movement that is under way, and how far it has come.
    pub(crate) fn phase(&self) -> Option<(usize, f64)> {
        if let Proposer::Templates(counter) = &self.proposer { counter.phase() } else { None }
    }

    fn decide(
        &mut self,
        by_windows: impl FnOnce(&mut WindowScan) -> Vec<Candidate>,
        by_templates: impl FnOnce(&mut Counter) -> Vec<Repetition>,
    ) -> Vec<Judged> {
        let mut found = Vec::new();
        match &mut self.proposer {
            Proposer::Windows(windows) => {
                let all = Vec::from_iter(by_windows(windows).into_iter().map(|one| (windows.strength(&one), one.mark)));
                for (strength, Mark { class, frames: ticks }) in all {
                    let (movement, scores) = self.judged(&ticks);
                    found.push((verdict::of_window(Found { class, ticks, strength }, scores.as_deref()), movement));
                }
            }
            Proposer::Templates(counter) => {
                for one in by_templates(counter) {
                    let (movement, scores) = self.judged(&one.frames);
                    found.push((self.set.judge(&one, scores.as_deref()), movement));
                }
            }
        }
        found.retain(|(one, _)| one.strength >= self.model.least_strength());
        found
    }

    /// The movement in these ticks, and the judge's scores.
    fn judged(&self, ticks: &Range<usize>) -> (Option<Series>, Option<Vec<f64>>) {
        let held = self.latest.iter().skip(ticks.start.saturating_sub(self.forgotten)).take(ticks.len());
        let movement = feed::movement(self.model.preparer(), held.map(Vec::as_slice));
        let scores = self.model.templates().zip(movement.as_ref()).and_then(|(own, movement)| own.scores(movement));
        (movement, scores)
    }
}
