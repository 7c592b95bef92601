//! Fits the ridge's weights.
//!
//! The penalty is λ times the landmarks' likeness to each other. When a fold is left out, so are its landmarks: no
//! training window would hold their weights in check just where that fold is tested.

use dtw_lmnn_core::parallel::*;
use dtw_lmnn_ridge::NormalEquations;
use nalgebra::DMatrix;

use super::folds::FOLDS;
use super::sampling::{TrainingWindow, TrainingWindows};
use crate::Error;
use crate::windows::kernel::{Landmarks, Tile, Weights};

const LAMBDA: f64 = 0.03;
/// Added to the diagonal, since two landmarks may be the same window, and their likeness is rounded.
const JITTER: f64 = 1e-3;
/// The training windows whose likeness is held at once.
const CHUNK: usize = 512;

pub(super) struct Fitted {
    pub(super) all: Weights,
    pub(super) without_fold: Vec<Weights>,
}

pub(super) fn fit(
    landmarks: &Landmarks,
    their_folds: &[usize],
    drawn: &TrainingWindows,
    holds_out: bool,
) -> Result<Fitted, Error> {
    let (m, outputs) = (landmarks.count(), drawn.classes + 1);
    let matrix = |columns: &[Vec<Tile>]| {
        DMatrix::from_iterator(m, columns.len(), columns.iter().flatten().flatten().map(|&value| f64::from(value)))
    };
    let equations = |fold: usize| {
        let mut equations = NormalEquations::new(m, outputs);
        let members: Vec<&TrainingWindow> = drawn.all.iter().filter(|one| one.fold == fold).collect();
        for chunk in members.chunks(CHUNK) {
            let likeness = landmarks.likeness(&Vec::from_iter(chunk.iter().map(|one| &one.description)));
            let wanted = DMatrix::from_fn(chunk.len(), outputs, |at, output| f64::from(chunk[at].targets[output]));
            equations.add(&matrix(&likeness), &wanted)?;
        }
        Some(equations)
    };
    let failed = || Error::Data("the ridge cannot be fitted to these values".into());
    let by_fold: Vec<_> = (0..FOLDS).into_par_iter().map(equations).collect::<Option<_>>().ok_or_else(failed)?;
    let penalty = matrix(&landmarks.among_themselves()) * LAMBDA + DMatrix::from_diagonal_element(m, m, JITTER);
    let solve = |left_out: Option<usize>| {
        let is_unused = |at: usize| Some(their_folds[at]) == left_out;
        let solved = NormalEquations::solve(&by_fold, left_out, penalty.clone(), is_unused, &|| true)?.cast::<f32>();
        Some(Weights(solved.column_iter().map(|output| output.as_slice().as_chunks().0.to_vec()).collect()))
    };
    let without_fold = (0..if holds_out { FOLDS } else { 0 }).into_par_iter().map(Some).map(solve).collect();
    solve(None).zip(without_fold).map(|(all, without_fold)| Fitted { all, without_fold }).ok_or_else(failed)
}
