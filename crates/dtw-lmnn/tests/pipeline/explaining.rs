use approx::assert_relative_eq;
use dtw_lmnn::solver::{self, Control, Lagrangian, Problem, Solution, Solver};
use dtw_lmnn::{Experiment, Metric, Recording, WarningKind};

use crate::support::*;

/// The last channel is an exact copy of `pace`.
fn with_copy() -> Vec<Recording> {
    edited(&gestures(0..4, 12, 1), |columns| columns.push(("copy".into(), columns[3].1.clone())))
}

#[test]
fn informative_channels_come_first_and_their_copies_are_named() {
    for settings in [paper(), full()] {
        let found =
            Experiment::default().with_folds(4).with_joint_tests(true).explain(&settings, &with_copy()).unwrap();
        let mut channels = found.channels.clone();
        channels.sort_by(|a, b| b.relevance.total_cmp(&a.relevance));
        assert!(channels[..3].iter().all(|channel| !channel.name.starts_with("noise")), "{channels:?}");
        assert_eq!(found.near_copies, [["pace", "copy"]]);
        assert!(found.selected.iter().all(|name| !name.starts_with("noise")) && found.selected_accuracy > 0.9);
        let level = found.joint_tests.iter().find(|test| test.joint == "level").unwrap();
        assert!(level.accuracy_dropped < 0.75);
        for channel in &channels {
            assert_relative_eq!(channel.by_view.iter().sum::<f64>(), channel.relevance, epsilon = 1e-12);
        }
    }
}

#[test]
fn views_tell_a_level_from_a_shape() {
    let found = Experiment::default().with_folds(4).explain(&full(), &gestures(0..4, 12, 1)).unwrap();
    let share_of_values = |channel: usize| {
        let parts = found.views.iter().zip(&found.channels[channel].gain_by_view);
        let of_values = parts.filter(|(view, _)| view.name.ends_with("values")).map(|(_, part)| part);
        of_values.sum::<f64>() / found.channels[channel].gain
    };
    assert!(share_of_values(1) > 0.9 && share_of_values(3) < 0.6, "{:?}", [1, 3].map(share_of_values));
}

/// Adds a vector that no pair can tell from zero to each row of the optimal L.
#[derive(Debug)]
struct Wandering;

impl Solver for Wandering {
    fn solve(&self, problem: &Problem<'_>, control: &Control<'_>) -> Result<Solution, solver::Error> {
        let solution = Lagrangian::default().solve(problem, control)?;
        let (mut l, scatter) = (solution.metric.l(), problem.pairs().second_moments());
        if let Some(twin) = (0..l.ncols() - 1).find(|&at| scatter.column(at) == scatter.column(l.ncols() - 1)) {
            l.column_mut(twin).add_scalar_mut(5.0);
            l.column_mut(scatter.ncols() - 1).add_scalar_mut(-5.0);
        }
        let metric = Metric::new(l).unwrap();
        assert_relative_eq!(problem.objective(&metric)?, solution.objective, max_relative = 1e-8);
        Ok(Solution::new(metric, solution.objective, solution.stop_reason))
    }
}

#[test]
fn null_space_rows_change_the_plain_profile_but_not_the_regularised_one() {
    let [plain, wandered] = [paper(), paper().with_solver(Wandering)]
        .map(|settings| Experiment::default().with_folds(4).explain(&settings, &with_copy()).unwrap());
    for (a, b) in plain.channels.iter().zip(&wandered.channels) {
        assert_relative_eq!(a.relevance, b.relevance, epsilon = 1e-6);
    }
    assert!(plain.channels[1].relevance_unregularized > 10.0 * wandered.channels[1].relevance_unregularized);
}

#[test]
fn a_channel_that_matters_stands_out_from_shuffled_labels() {
    for settings in [paper(), full()] {
        let found =
            Experiment::default().with_folds(3).with_permutations(39).explain(&settings, &gestures(0..2, 15, 1));
        let marked: Vec<_> =
            found.unwrap().channels.into_iter().filter(|one| one.significant).map(|one| one.name).collect();
        assert_eq!(marked, ["level"], "{settings:?}");
    }
}

#[test]
fn labels_that_mean_nothing_support_no_claim() {
    let data = relabelled(&gestures(0..1, 40, 1), |at, _| (at % 4).to_string());
    for settings in [paper(), full()] {
        let listener = Listener::new(None);
        let experiment = Experiment::default().with_folds(4).with_permutations(19);
        let found = experiment.explain(&settings.with_monitor(listener.clone()), &data).unwrap();
        assert!(found.selected.is_empty() && found.channels.iter().all(|channel| !channel.significant));
        assert_eq!(listener.heard(WarningKind::NoBetterThanChance).len(), 1);
    }
}

#[test]
fn a_small_unit_inflates_a_weight_but_not_its_scale_free_twin() {
    let data = edited(&gestures(0..2, 15, 1), |columns| columns[0].1.iter_mut().for_each(|value| *value *= 1e-4));
    let found = Experiment::default().with_folds(3).explain(&paper(), &data).unwrap();
    let [noise, level] = [&found.channels[0], &found.channels[1]];
    assert!(found.unequal_scales && noise.relevance > level.relevance);
    assert!(level.relevance_scale_free > 5.0 * noise.relevance_scale_free);
}
