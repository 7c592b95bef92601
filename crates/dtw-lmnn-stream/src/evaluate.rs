//! Measures spotting on takes that training has not seen.

use std::{collections::HashSet, sync::Arc};

use dtw_lmnn_core::parallel::*;
use dtw_lmnn_core::{Silent, Span, Step, Take, Warning, WarningKind};
use dtw_lmnn_prepare::copies;

use crate::{Error, SpottingResults, StreamModel, TakeResult, Trainer, train::units_of};

impl Trainer {
    /// Learns from `training`, and scores what is spotted in `test`.
    ///
    /// # Errors
    /// If a test take is a copy of a training take, or as [`fit`](Self::fit) and [`score`](Self::score).
    pub fn evaluate_on(&self, training: &[Take], test: &[Take]) -> Result<SpottingResults, Error> {
        let copies = copies(training.iter().chain(test).map(Take::recording));
        let (trained, tested) = copies.ids().split_at(training.len());
        if let Some(at) = tested.iter().position(|take| trained.contains(take)) {
            let name = test[at].recording().name();
            return Err(Error::Data(format!("the test take {name} is also in training, so it cannot test the model")));
        }
        self.score(&self.fit(training)?, test)
    }

    /// Scores what a model spots in `test`. Of these settings, only the background's labels and the monitor are used.
    ///
    /// # Errors
    /// If no event is marked in `test`, or as [`StreamModel::spot`].
    pub fn score(&self, model: &StreamModel, test: &[Take]) -> Result<SpottingResults, Error> {
        let evaluation = SpottingResults::new("separate test takes".into(), self.results(model, test)?);
        if evaluation.score.marked == 0 {
            return Err(Error::Data("no event is marked in the test takes".into()));
        }
        Ok(evaluation)
    }

    /// Cross-validates in up to `folds` folds, which keep groups whole if there are several, and else takes. A single
    /// take is cut between events into consecutive parts. Each fold is trained, and calibrated, on the others alone.
    ///
    /// # Errors
    /// If there are fewer than two folds or events, or as [`fit`](Self::fit).
    pub fn evaluate(&self, takes: &[Take], folds: usize) -> Result<SpottingResults, Error> {
        let parts = if let [only] = takes { self.parts(only, folds)? } else { Vec::new() };
        let takes = if parts.is_empty() { takes } else { &parts };
        let units = units_of(takes);
        let by_group = units.iter().any(|&[group, _]| group > 0);
        let unit = |at: usize| units[at][usize::from(!by_group)];
        let folds = folds.min((0..takes.len()).map(|at| unit(at) + 1).max().unwrap_or(0));
        if folds < 2 {
            return Err(Error::Data("cross-validation needs at least two folds, and two takes or events".into()));
        }
        let (quiet, mut results) = (self.clone().with_monitor(Arc::new(Silent)), Vec::new());
        for fold in 0..folds {
            if self.monitor.progress(Step::Validating, fold as u64, folds as u64).is_break() {
                return Err(Error::Cancelled);
            }
            let (test, training): (Vec<usize>, Vec<usize>) = (0..takes.len()).partition(|&at| unit(at) % folds == fold);
            let pick = |places: &[usize]| Vec::from_iter(places.iter().map(|&at| takes[at].clone()));
            // Every fold would repeat the first one's warnings.
            let model = if fold == 0 { self } else { &quiet }.fit(&pick(&training))?;
            results.extend(test.iter().copied().zip(self.results(&model, &pick(&test))?));
        }
        results.sort_by_key(|&(at, _)| at);
        let has_shared_group = (0..takes.len()).any(|at| unit(at) != units[at][1]);
        let whole = if !parts.is_empty() {
            "consecutive parts of the take"
        } else if has_shared_group {
            "whole groups"
        } else {
            "whole takes"
        };
        Ok(SpottingResults::new(
            format!("{folds} folds of {whole}"),
            results.into_iter().map(|(_, result)| result).collect(),
        ))
    }

    fn results(&self, model: &StreamModel, test: &[Take]) -> Result<Vec<TakeResult>, Error> {
        let result = |take: &Take| {
            Ok(TakeResult::new(take.recording(), &self.events(take)?, &model.spot(take.recording(), &*self.monitor)?))
        };
        let results = test.par_iter().map(result).collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>, Error>>()?;
        let mut known: HashSet<&String> = model.classes().iter().collect();
        let unseen: Vec<&str> = results
            .iter()
            .flat_map(|take| &take.marked)
            .filter(|one| known.insert(&one.label))
            .map(|one| &*one.label)
            .collect();
        if !unseen.is_empty() {
            let message = format!("events of {} are tested, but are not in training", unseen.join(", "));
            self.monitor.warn(Warning::new(WarningKind::UnseenClass, message));
        }
        Ok(results)
    }

    /// Cuts a take halfway between events, into up to `count` parts with about as many events each.
    fn parts(&self, take: &Take, count: usize) -> Result<Vec<Take>, Error> {
        let (whole, events) = (take.recording(), self.events(take)?);
        let (count, mut parts) = (count.min(events.len()), Vec::new());
        let (mut start, mut first, mut reached) = (0, 0, 0);
        for (at, event) in events.iter().enumerate() {
            reached = event.frames.end.max(reached);
            let end = match events.get(at + 1).map(|next| next.frames.start) {
                Some(next) if next >= reached && (at + 1) * count >= (parts.len() + 1) * events.len() => {
                    reached.midpoint(next)
                }
                Some(_) => continue,
                None => whole.frames(),
            };
            let moved = |event: &Span| {
                let span = Span::new(&event.name, event.frames.start - start..event.frames.end - start);
                event.label.iter().fold(span, Span::with_label)
            };
            let part = Take::new(whole.cut(start..end)?.with_name(format!("{}:{}-{end}", whole.name(), start + 1)));
            parts.push(events[first..=at].iter().map(moved).try_fold(part, Take::with_span)?);
            (start, first) = (end, at + 1);
        }
        Ok(parts)
    }
}
