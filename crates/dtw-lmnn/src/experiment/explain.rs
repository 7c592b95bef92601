//! Finds which channels matter.

use std::collections::{BTreeSet, HashMap};

use dtw_lmnn_core::{Labels, Monitor, Recording, Setting, Silent, Take, Warning, WarningKind, hint};
use dtw_lmnn_prepare::{Caption, body, captions};
use dtw_lmnn_ridge::choose_landmarks;
use dtw_lmnn_stream::Cutter;
use dtw_lmnn_validation::Split;

use super::covariates::Covariates;
use super::splits::{SplitData, Testing};
use super::study::{FoldStudy, Sizes};
use super::summary::{Summary, joints};
use super::{ChannelRelevance, Experiment, Explanation, copies::near_copies, permutations::p_values, run::TestSet};
use super::{evaluate::resolve_cold, evidence::EVIDENCE, evidence::evidence, movement::Movement, score::Outcome};
use crate::data::{Data, FittedPreparation, cycles};
use crate::order::{curve_sizes, ranking};
use crate::params::{DtwLmnn, Selection};
use crate::train::{Fitted, landmarks_of, with_pair_features};
use crate::{Error, pairs::TrainingSet, progress::WarnOnce, progress::WholeJob};

/// Features are of unequal scale when the largest is this many times the smallest.
const UNEQUAL: f64 = 10.0;
/// Past so many recordings, templates are made again for fewer channels only in the first splits that test so many.
const LARGE: usize = 1_000;
const CURVE_TESTS: usize = 200;
/// Those splits also test a third of the people, or so many: one person's recordings are right or wrong together.
const CURVE_PEOPLE: usize = 50;
/// The most recordings whose labels are shuffled, under templates.
const SHUFFLED: usize = 300;
const MAX_PERMUTATIONS: usize = 100_000;

impl Experiment {
    /// Cross-validates one method that learns a metric, and finds which channels it relies on, and when and how
    /// the classes differ in them.
    ///
    /// Each pair is aligned once, unless a feature map depends on the training set or pairs are sparse. Selected
    /// channels are aligned again if they share a path. Curves are measured at every size up to 6, and then each at 1.5 times the last.
    ///
    /// # Errors
    /// If the method learns no metric, or as [`evaluate`](Self::evaluate).
    pub fn explain<'a>(&self, settings: &DtwLmnn, data: impl Into<Data<'a>>) -> Result<Explanation, Error> {
        self.explain_adjusted(settings, data, &[])
    }

    /// Like [`explain`](Self::explain), where the tests of the curves allow for these `covariates`. Each names an
    /// [attribute](crate::Recording::attributes), which may be a number or not. People who lack one are left out of those tests.
    ///
    /// # Errors
    /// If no recording has such an attribute, the covariates tell the classes apart in full, or as `explain`.
    pub fn explain_adjusted<'a>(
        &self,
        settings: &DtwLmnn,
        data: impl Into<Data<'a>>,
        covariates: &[String],
    ) -> Result<Explanation, Error> {
        let data = data.into();
        let cycles = self.cycles_of(settings, data)?;
        let mut found =
            self.explain_by(settings, cycles.as_ref().map_or(data, Data::from), Testing::Drawn, covariates)?;
        found.movement.iter_mut().for_each(|movement| movement.is_of_cycles = cycles.is_some());
        Ok(found)
    }

    /// Each cycle as a recording, if those are asked for.
    pub(super) fn cycles_of(&self, settings: &DtwLmnn, data: Data<'_>) -> Result<Option<Vec<Recording>>, Error> {
        let cutter = Cutter::default().with_preparation(settings.params().preparation.clone());
        match data {
            _ if !self.cycles => Ok(None),
            _ if !self.groups => Err(Error::setting(hint![
                Setting::Cycles,
                " keeps people apart, and so rules out ",
                Setting::MixGroups
            ])),
            Data::Recordings(takes) => {
                Ok(Some(cycles(cutter, takes, &settings.monitor)?.into_iter().flat_map(Take::into_trials).collect()))
            }
            _ => Err(Error::setting("a feature table has no cycles")),
        }
    }

    /// Like [`explain`](Self::explain), on your own splits.
    ///
    /// # Errors
    /// As `explain` and [`evaluate_splits`](Self::evaluate_splits).
    pub fn explain_splits<'a>(
        &self,
        settings: &DtwLmnn,
        data: impl Into<Data<'a>>,
        splits: &[Split],
    ) -> Result<Explanation, Error> {
        if self.cycles {
            return Err(Error::setting("splits of your own count recordings, so cut those into cycles first"));
        }
        self.explain_by(settings, data.into(), Testing::Given(splits), &[])
    }

    fn explain_by(
        &self,
        settings: &DtwLmnn,
        data: Data<'_>,
        testing: Testing<'_>,
        covariates: &[String],
    ) -> Result<Explanation, Error> {
        let monitor = WarnOnce::new(&settings.monitor);
        let settings = resolve_cold(&settings.clone().with_selection(Selection::All), data)?;
        if !settings.method.learns() {
            return Err(Error::setting(format!(
                "{} learns no weights, so there is nothing to explain",
                settings.method
            )));
        }
        if self.permutations > MAX_PERMUTATIONS {
            return Err(Error::setting(format!("there can be at most {MAX_PERMUTATIONS} permutations")));
        }
        let all: SplitData = SplitData::new(self, std::slice::from_ref(&settings), data, testing, &monitor)?;
        let settings = all.settle(&settings, &monitor)?;
        // A sample that is only ever tested, as under a holdout, must not help to pick channels.
        let trained = Vec::from_iter(BTreeSet::from_iter(all.splits.iter().flat_map(|split| &split.train).copied()));
        let adjust = || {
            let mut found = Covariates::new(
                covariates,
                all.data.select(&trained).raw.recordings(),
                &all.target.select(&trained),
                &all.units.select(&trained),
            )?;
            found.order_by(all.target.select(&trained).names(), all.target.names());
            Ok::<_, Error>(found)
        };
        let covariates = (!covariates.is_empty()).then(adjust).transpose()?;
        let whole = TrainingSet::new(
            &settings,
            FittedPreparation::new(&settings.preparation, &all.data.raw, &Silent)?,
            &all.data,
        )?;
        let layout = whole.pool.layout();
        let tests_in = |count: usize| all.splits[..count].iter().map(|split| split.test.len()).sum::<usize>();
        let is_large = settings.uses_templates() && all.target.len() > LARGE;
        let is_enough = |&count: &usize| {
            let people = all.splits[..count].iter().flat_map(|split| &split.test).map(|&at| all.units.ids()[at]);
            tests_in(count) >= CURVE_TESTS
                && BTreeSet::from_iter(people).len() >= CURVE_PEOPLE.min(all.units.names().len() / 3)
        };
        let splits = (1..all.splits.len()).filter(|_| is_large).find(is_enough).unwrap_or(all.splits.len());
        let sizes =
            Sizes { dims: curve_sizes(whole.pool.features()), channels: curve_sizes(layout.channels.len()), splits };
        let monitor = WholeJob::new(&monitor, settings.uses_templates());
        let (evidence_share, shuffle_share) =
            (if self.evidence { EVIDENCE } else { 0.0 }, if self.permutations > 0 { 0.3 } else { 0.03 });
        monitor.begin(0.95 - evidence_share - shuffle_share);

        // Two things are measured on all samples together: the near-copies, and the p-value of each channel by name.
        let measure = |whole: &TrainingSet, units: &Labels| {
            let shuffle = || p_values(&settings, whole, units, self.permutations, self.seed, &monitor);
            let p_values = (self.permutations > 0).then(shuffle).transpose()?.unwrap_or_default();
            let by_name: HashMap<_, _> = whole.pool.layout().channel_names().into_iter().zip(p_values).collect();
            Ok::<_, Error>((near_copies(whole)?, by_name))
        };
        let job = |fitted: &Fitted, test: &TestSet<'_>, monitor: &dyn Monitor| {
            let outcome = Outcome::new(fitted, test, self.maps, monitor)?;
            let mut unlearned = outcome.clone();
            unlearned.decisions = fitted.decide_unlearned(&test.queries(&fitted.set)?, monitor)?;
            Ok(((outcome, unlearned), FoldStudy::new(fitted, test, &sizes, self.joint_tests, monitor)?))
        };
        let mut measured = None;
        let sharing = all.sharing_preparation(&settings, &monitor)?;
        let results = all.run(&settings, all.splits.len(), &sharing, &monitor, job, |pool| {
            measured = Some(measured.take().map_or_else(|| measure(pool, &all.units), Ok)?);
            Ok(())
        })?;
        let afresh = || {
            monitor.begin(shuffle_share);
            // Under shuffled labels, templates put all weight on some one channel, and no true one would stand out. So
            // this compares recordings with each other.
            let count = if self.permutations > 0 { SHUFFLED } else { SHUFFLED / 3 };
            let some = match settings.uses_templates() {
                true => Some(choose_landmarks(&whole.labels, whole.groups.as_ref(), count)?),
                false => landmarks_of(&settings, &whole)?,
            };
            let set = whole.select_or_all(some.as_deref());
            let settings = if settings.uses_templates() { &settings.with_knn() } else { &settings };
            measure(&with_pair_features(settings, &set, &monitor)?, &all.units.select(&set.members))
        };
        let (near_copies, p_values) = measured.map_or_else(afresh, Ok)?;

        let ((outcomes, unlearned), studies): ((_, _), Vec<FoldStudy>) = results.into_iter().unzip();
        let mut evaluation = all.score(vec![outcomes, unlearned])?;
        let unlearned = evaluation.methods.remove(1);
        let trusted = evaluation.methods[0].beats_chance;
        let (score, tested) = (&evaluation.methods[0], tests_in(splits));
        let right = score.predictions[..tested].iter().filter(|one| one.label == one.truth).count();
        let offset = if splits < all.splits.len() { score.accuracy - right as f64 / tested as f64 } else { 0.0 };
        let summary = Summary { studies, layout, sizes, tested: tested as f64, offset };
        monitor.begin(0.05);
        let preparer = whole.pool.preparation.preparer();
        let plain = || summary.layout.channels.iter().map(Caption::new).collect();
        let mut channels = summary.channels(preparer.map_or_else(plain, |one| captions(one, &whole.pool.series)));
        let trained = TrainingSet { groups: Some(all.units.clone()), ..whole.clone() }.select(&trained);
        let people = (all.groups.is_some(), covariates);
        let movement =
            preparer.map(|one| Movement::new(&trained, people, one, &mut channels, self.seed, &monitor)).transpose()?;
        for channel in &mut channels {
            channel.p_value = p_values.get(&channel.name).copied();
            channel.significant = trusted && channel.p_value.is_some_and(|p_value| p_value <= 0.05);
        }
        let select = |profile: usize, relevance: fn(&ChannelRelevance) -> f64| {
            let size = median(
                summary.with_curves().iter().map(|study| summary.sizes.channels[study.selections[profile].chosen]),
            );
            ranking(&channels.iter().map(relevance).collect::<Vec<_>>())
                .into_iter()
                .take(if trusted { size } else { 0 })
                .collect::<Vec<_>>()
        };
        let (selected, selected_unregularized) =
            (select(0, |one| one.relevance), select(1, |one| one.relevance_unregularized));
        let names = |chosen: &[usize]| chosen.iter().map(|&at| channels[at].name.clone()).collect();
        let own_choice = |profile: usize| summary.accuracy(|study| study.selections[profile].right_when_chosen());
        let explanation = Explanation {
            evaluation,
            accuracy_unlearned: unlearned.accuracy,
            p_value_unlearned: unlearned.p_value_corrected,
            evidence: if self.evidence && trusted {
                evidence(&all, &settings, &sharing, &summary, &channels, &monitor)?
            } else {
                Vec::new()
            },
            movement,
            joints: joints(&channels),
            views: summary.views(&channels),
            even_relevance: summary.even_relevance(),
            total_variance: channels.iter().map(|channel| channel.std.powi(2)).sum(),
            total_variance_unregularized: channels.iter().map(|channel| channel.std_unregularized.powi(2)).sum(),
            unequal_scales: summary.studies.iter().any(|study| study.spread_of_sizes > UNEQUAL),
            near_copies,
            eigenvalues: summary.eigenvalues(),
            effective_dims: median(summary.studies.iter().map(|study| study.dims)),
            dims_curve: summary.dims_curve(),
            channel_curve: summary.channel_curve(),
            selected: names(&selected),
            selected_unregularized: names(&selected_unregularized),
            selected_accuracy: own_choice(0),
            selected_accuracy_unregularized: own_choice(1),
            joint_tests: if self.joint_tests { summary.joint_tests(&selected) } else { Vec::new() },
            permutations: self.permutations,
            body: preparer.and_then(|preparer| body(all.data.raw.recordings(), preparer)),
            channels,
        };
        warn(&explanation, &monitor);
        Ok(explanation)
    }
}

fn warn(explanation: &Explanation, monitor: &dyn Monitor) {
    let (score, chance) = (&explanation.evaluation.methods[0], 100.0 * explanation.evaluation.chance);
    if !score.beats_chance {
        let accuracy = 100.0 * score.accuracy;
        let message = format!(
            "an accuracy of {accuracy:.1}% does not beat chance ({chance:.1}%) by more than luck could on this data, so \
             the relevance means nothing"
        );
        monitor.warn(Warning::new(WarningKind::NoBetterThanChance, message));
    }
    if explanation.unequal_scales {
        let message = "features differ much in size, and a weight is large wherever values are small; read the scale-free profile too";
        monitor.warn(Warning::new(WarningKind::UnequalScales, message));
    }
}

fn median(values: impl Iterator<Item = usize>) -> usize {
    dtw_lmnn_core::stats::median(values.map(|value| value as f64)).unwrap_or(0.0) as usize
}
