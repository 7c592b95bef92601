//! Fits the judge's weights.
//!
//! With K the lessons' likeness to the landmarks, Y their targets and L the landmarks' likeness to each other, the
//! weights solve `(KᵀK + λL) W = KᵀY`. Both products are sums over lessons, so leaving a fold out is a subtraction.
//! Its landmarks are left out too: no lesson would hold their weights in check just where that fold is tested.

use dtw_lmnn_core::cholesky;
use dtw_lmnn_core::parallel::*;
use nalgebra::DMatrix;

use super::folds::FOLDS;
use super::lessons::{Lesson, Lessons};
use crate::Error;
use crate::judge::{LANES, Landmarks, Weights};

const LAMBDA: f64 = 0.03;
/// Added to the diagonal, since two landmarks may be the same window, and their likeness is rounded.
const JITTER: f64 = 1e-3;
/// The lessons whose likeness is held at once.
const CHUNK: usize = 512;

pub(super) struct Fitted {
    pub(super) all: Weights,
    pub(super) without_fold: Vec<Weights>,
}

pub(super) fn fit(
    landmarks: &Landmarks,
    their_folds: &[usize],
    lessons: &Lessons,
    holds_out: bool,
) -> Result<Fitted, Error> {
    let (m, outputs) = (landmarks.count(), lessons.classes + 1);
    // KᵀK and KᵀY, side by side.
    let products = |fold: usize| {
        let mut sum = DMatrix::zeros(m, m + outputs);
        let members: Vec<&Lesson> = lessons.all.iter().filter(|lesson| lesson.fold == fold).collect();
        for chunk in members.chunks(CHUNK) {
            let likeness = landmarks.likeness(&Vec::from_iter(chunk.iter().map(|lesson| &lesson.description)));
            let columns =
                likeness.iter().zip(chunk).flat_map(|(row, lesson)| row.as_flattened().iter().chain(&lesson.targets));
            let both = DMatrix::from_iterator(m + outputs, chunk.len(), columns.map(|&value| f64::from(value)));
            sum.gemm(1.0, &both.rows(0, m), &both.transpose(), 1.0);
        }
        sum
    };
    let by_fold: Vec<DMatrix<f64>> = (0..FOLDS).into_par_iter().map(products).collect();

    let mut total = by_fold.iter().fold(DMatrix::zeros(m, m + outputs), |total, fold| total + fold);
    for (at, row) in landmarks.among_themselves().iter().enumerate() {
        total
            .column_mut(at)
            .iter_mut()
            .zip(row.as_flattened())
            .for_each(|(sum, &like)| *sum += LAMBDA * f64::from(like));
        total[(at, at)] += JITTER;
    }
    let without =
        |fold: usize| solve(&(&total - &by_fold[fold]), &Vec::from_iter((0..m).filter(|&at| their_folds[at] != fold)));
    let without_fold = (0..if holds_out { FOLDS } else { 0 }).into_par_iter().map(without).collect();
    let fitted =
        solve(&total, &Vec::from_iter(0..m)).zip(without_fold).map(|(all, without_fold)| Fitted { all, without_fold });
    fitted.ok_or_else(|| Error::Data("the judge cannot be fitted to these values".into()))
}

/// The weights of the `kept` landmarks. The others get 0.
fn solve(products: &DMatrix<f64>, kept: &[usize]) -> Option<Weights> {
    let (m, rows) = (products.nrows(), products.select_rows(kept));
    let factor = cholesky::factor(rows.select_columns(kept), &|| true)?;
    let solved = factor.tr_solve_lower_triangular(&factor.solve_lower_triangular(&rows.columns_range(m..))?)?;
    let mut weights = vec![vec![[0.0; LANES]; m / LANES]; solved.ncols()];
    for (output, solved) in weights.iter_mut().zip(solved.column_iter()) {
        kept.iter().zip(&solved).for_each(|(&at, &weight)| output.as_flattened_mut()[at] = weight as f32);
    }
    Some(Weights(weights))
}
