//! A number as the target, through the splits, the ridges and the loop of `evaluate`.

use std::borrow::Cow;

use dtw_lmnn_core::{Recording, nalgebra::DMatrix};
use dtw_lmnn_knn::Training;
use dtw_lmnn_ridge::{KernelRidge, LandmarkRidge, choose_landmarks};

use super::*;
use crate::experiment::{Experiment, splits::Testing};
use crate::{order::pick, pairs::Queries, params::DtwLmnn};

struct Numbers(Vec<f64>);

impl Target for Numbers {
    fn samples(&self) -> usize {
        self.0.len()
    }

    fn select(&self, samples: &[usize]) -> Self {
        Self(pick(&self.0, samples))
    }

    /// Thirds, by rank.
    fn strata(&self) -> Cow<'_, Labels> {
        let third = |own: &f64| 3 * self.0.iter().filter(|&other| other < own).count() / self.0.len();
        Cow::Owned(Labels::new(self.0.iter().map(third)))
    }

    fn outputs(&self, samples: &[usize]) -> DMatrix<f64> {
        DMatrix::from_vec(samples.len(), 1, pick(&self.0, samples))
    }
}

impl Evaluate for Numbers {
    /// For each test sample: what each of three ridges gives, and the mean of the training samples.
    type Outcome = Vec<[f64; 4]>;
    /// The mean absolute error of each.
    type Scores = [f64; 4];

    fn read(data: Data<'_>) -> Result<Self, Error> {
        Ok(Self(data.labels()?.iter().map(|label| label.parse().unwrap()).collect()))
    }

    fn chain(&self, other: &Self) -> Self {
        Self([&self.0[..], &other.0].concat())
    }

    fn answer(
        &self,
        fitted: &Fitted,
        test: &TestSet<'_>,
        _: bool,
        monitor: &dyn Monitor,
    ) -> Result<Self::Outcome, Error> {
        let Fitted { settings, set, metric, .. } = fitted;
        let distances = || Ok(set.distances(settings, metric, monitor)?.into());
        let training = Training::new(self).with_groups(set.groups.as_ref())?.with_distances(&distances);
        let (plain, balanced) = (KernelRidge::new().regress(&training)?, KernelRidge::balanced().regress(&training)?);

        let landmarks = choose_landmarks(self, set.groups.as_ref(), 15)?;
        let rows =
            set.map(&Queries::Pooled(set.members.clone()), metric, monitor, |_, row| Ok(pick(row, &landmarks)))?;
        let rows: Vec<f32> = rows.concat().into_iter().map(|distance| distance as f32).collect();
        let on_landmarks = LandmarkRidge::fit(&training, &landmarks, &rows)?;

        let mean = self.0.iter().sum::<f64>() / self.0.len() as f64;
        set.map(&test.queries(set)?, metric, monitor, |_, row| {
            Ok([
                plain.outputs(row)?[0],
                balanced.outputs(row)?[0],
                on_landmarks.outputs(&pick(row, &landmarks))?[0],
                mean,
            ])
        })
    }

    fn score(all: &SplitData<Self>, outcomes: Vec<Vec<Self::Outcome>>) -> Result<[f64; 4], Error> {
        let mut errors = Vec::new();
        for (split, answers) in all.splits.iter().zip(&outcomes[0]) {
            let truth = all.target.select(&split.test).0;
            errors.extend(truth.iter().zip(answers).map(|(truth, answers)| answers.map(|one| (one - truth).abs())));
        }
        Ok([0, 1, 2, 3].map(|at| errors.iter().map(|errors| errors[at]).sum::<f64>() / errors.len() as f64))
    }
}

#[test]
fn the_height_of_a_wave_is_predicted_for_new_people() {
    let wave = |at: usize| {
        let (height, frames) = (1.0 + (at * 37 % 60) as f64 / 20.0, 30 + at % 7);
        let frame = |t: usize| [height * (6.0 * t as f64 / frames as f64).sin(), ((at * 50 + t) as f64).powi(2).sin()];
        let recording =
            Recording::from_frames(at.to_string(), ["wave", "noise"], &Vec::from_iter((0..frames).map(frame)));
        recording.unwrap().with_label(height.to_string()).with_group((at / 10).to_string())
    };
    let waves: Vec<Recording> = (0..60).map(wave).collect();
    let (train, test) = waves.split_at(40);
    for (data, testing) in [(&waves[..], Testing::Drawn), (train, Testing::TestSet(test.into()))] {
        let errors = Experiment::default()
            .compare::<Numbers>(
                &[DtwLmnn::default().with_classifier_kind(crate::params::ClassifierKind::KernelRidge)],
                data.into(),
                testing,
            )
            .unwrap();
        assert!(errors[..3].iter().all(|&error| error < errors[3] / 3.0), "{errors:?}");
    }
}
