//! Finds which channels matter.

use std::collections::HashMap;

use dtw_lmnn_core::{Monitor, Warning, WarningKind};
use dtw_lmnn_features::prepare::body;

use super::evaluate::{Outcome, cold_plan};
use super::probe::{Probe, Sizes};
use super::summary::{Summary, joints};
use super::{ChannelRelevance, Experiment, Explanation, baseline, copies::near_copies, folds::Design};
use crate::learn::{ranking, thinned, train};
use crate::{Data, DtwLmnn, Error, Selection};
use crate::{aligned::Aligned, cohort::Raw, progress::Once, store::Store, subset::Subset};

/// Features are of unequal scale when the largest is this many times the smallest.
const UNEQUAL: f64 = 10.0;
const MAX_PERMUTATIONS: usize = 100_000;

impl Experiment {
    /// Cross-validates one method that learns a metric, and finds which channels it relies on.
    ///
    /// Each pair is aligned once, unless a feature map depends on the training set or pairs are sparse. Curves are
    /// measured at every size up to 6, and then in steps of a half.
    ///
    /// # Errors
    /// If the method learns no metric, or as [`evaluate`](Self::evaluate).
    pub fn explain<'a>(&self, settings: &DtwLmnn, data: impl Into<Data<'a>>) -> Result<Explanation, Error> {
        let (data, monitor) = (data.into(), Once::new(&settings.monitor));
        let plan = cold_plan(settings, data)?.changed(|given| given.with_selection(Selection::All));
        if !plan.method.learns() {
            return Err(Error::Setting(format!("{} learns no weights, so there is nothing to explain", plan.method)));
        }
        if self.permutations > MAX_PERMUTATIONS {
            return Err(Error::Setting(format!("there can be at most {MAX_PERMUTATIONS} permutations")));
        }
        let design = Design::new(self, settings, data, None, &monitor)?;
        let plan = design.settle(&plan)?;
        let store = Store::fit(&plan, &design.cohort.raw)?;
        let layout = store.layout();
        let sizes = Sizes { dims: thinned(store.features()), channels: thinned(layout.channels.len()) };

        // What is measured on all samples together, with the p-values by channel name.
        let study = |whole: &Subset<'_>| {
            let shuffles = (self.permutations > 0)
                .then(|| baseline::p_values(&plan, whole, self.permutations, self.seed, &monitor));
            let names = whole.aligned.store.layout().channels.into_iter().map(|channel| channel.name().to_owned());
            Ok::<_, Error>((
                near_copies(whole)?,
                names.zip(shuffles.transpose()?.unwrap_or_default()).collect::<HashMap<_, _>>(),
            ))
        };
        let mut studied = None;
        let results = design.run_and(
            &plan,
            &monitor,
            |split, fold, monitor| {
                let trained = train(&plan, &fold.train, monitor)?;
                let outcome = Outcome::new(fold, &trained, self.maps && split == 0, monitor)?;
                Ok((outcome, Probe::new(fold, &trained, &sizes, self.joint_tests, monitor)?))
            },
            |whole| {
                studied = Some(studied.take().map_or_else(|| study(whole), Ok)?);
                Ok(())
            },
        )?;
        let (labels, groups) = (&design.cohort.labels, &design.cohort.groups);
        let alone = || {
            study(&Subset::all(
                &Aligned::for_learning(&plan, store.clone(), labels, &monitor)?,
                labels.clone(),
                groups.clone(),
            ))
        };
        let (near_copies, p_values) = studied.map_or_else(alone, Ok)?;

        let (outcomes, probes): (_, Vec<Probe>) = results.into_iter().unzip();
        let evaluation = design.score(vec![outcomes])?;
        let trusted = evaluation.methods[0].beats_chance;
        let tested = design.splits.iter().map(|split| split.test.len()).sum::<usize>() as f64;
        let summary = Summary { probes, layout, sizes, tested };
        let mut channels = summary.channels();
        for channel in &mut channels {
            channel.p_value = p_values.get(&channel.name).copied();
            channel.significant = trusted && channel.p_value.is_some_and(|p_value| p_value <= 0.05);
        }
        let select = |profile: usize, relevance: fn(&ChannelRelevance) -> f64| {
            let size =
                median(summary.probes.iter().map(|probe| summary.sizes.channels[probe.selections[profile].chosen]));
            ranking(&channels.iter().map(relevance).collect::<Vec<_>>())
                .into_iter()
                .take(if trusted { size } else { 0 })
                .collect::<Vec<_>>()
        };
        let (selected, selected_unregularized) =
            (select(0, |one| one.relevance), select(1, |one| one.relevance_unregularized));
        let names = |chosen: &[usize]| chosen.iter().map(|&at| channels[at].name.clone()).collect();
        let own_choice = |profile: usize| {
            summary.accuracy(|probe| probe.selections[profile].right[probe.selections[profile].chosen])
        };
        let explanation = Explanation {
            evaluation,
            joints: joints(&channels),
            views: summary.views(&channels),
            even_relevance: summary.even_relevance(),
            total_variance: channels.iter().map(|channel| channel.std.powi(2)).sum(),
            total_variance_unregularized: channels.iter().map(|channel| channel.std_unregularized.powi(2)).sum(),
            unequal_scales: summary.probes.iter().any(|probe| probe.spread_of_sizes > UNEQUAL),
            near_copies,
            eigenvalues: summary.eigenvalues(),
            effective_dims: median(summary.probes.iter().map(|probe| probe.dims)),
            dims_curve: summary.dims_curve(),
            channel_curve: summary.channel_curve(),
            selected: names(&selected),
            selected_unregularized: names(&selected_unregularized),
            selected_accuracy: own_choice(0),
            selected_accuracy_unregularized: own_choice(1),
            joint_tests: if self.joint_tests { summary.joint_tests(&selected) } else { Vec::new() },
            permutations: self.permutations,
            body: match (&design.cohort.raw, &store) {
                (Raw::Recordings(recordings), Store::Series { preparer, .. }) => body(recordings, preparer),
                _ => None,
            },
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
            "an accuracy of {accuracy:.1}% does not beat chance ({chance:.1}%), so the relevance means nothing"
        );
        monitor.warn(Warning::new(WarningKind::NoBetterThanChance, message));
    }
    if explanation.unequal_scales {
        let message = "features differ much in size, and a weight is large wherever values are small; read the scale-free profile too";
        monitor.warn(Warning::new(WarningKind::UnequalScales, message));
    }
}

fn median(values: impl Iterator<Item = usize>) -> usize {
    let mut values: Vec<usize> = values.collect();
    values.sort_unstable();
    values.get(values.len() / 2).copied().unwrap_or(0)
}
