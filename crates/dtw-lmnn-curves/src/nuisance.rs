//! Allows for covariates, by Huh and Jhun's (2001) scheme.
//!
//! Observations less their fit to the covariates are no longer exchangeable, since they lie in a smaller space. So the
//! labels are taken into that space, shuffled there, and brought back. Reflections do that in linear time.

use dtw_lmnn_core::nalgebra::{DMatrix, DVector};
use rand::{rngs::Xoshiro256PlusPlus, seq::SliceRandom};

/// The space that some columns span: the blocks, and the covariates.
pub(crate) struct Nuisance {
    /// Applied in turn, they put that space on the first axes.
    reflections: Vec<DVector<f64>>,
}

impl Nuisance {
    /// A column that the earlier ones explain adds nothing.
    pub(crate) fn new(columns: impl Iterator<Item = DVector<f64>>) -> Self {
        let mut own = Self { reflections: Vec::new() };
        for column in columns {
            let (size, rank) = (column.norm(), own.rank());
            let mut rest = own.reflected(DMatrix::from_columns(&[column]), false).column(0).into_owned();
            rest.rows_mut(0, rank).fill(0.0);
            if rest.norm() > 1e-8 * size {
                rest[rank] += rest.norm().copysign(rest[rank]);
                own.reflections.push(rest.normalize());
            }
        }
        own
    }

    pub(crate) fn rank(&self) -> usize {
        self.reflections.len()
    }

    fn reflected(&self, mut values: DMatrix<f64>, is_back: bool) -> DMatrix<f64> {
        for at in 0..self.rank() {
            let normal = &self.reflections[if is_back { self.rank() - 1 - at } else { at }];
            values.column_iter_mut().for_each(|mut column| column.axpy(-2.0 * normal.dot(&column), normal, 1.0));
        }
        values
    }

    /// Observations × columns, less what the nuisance explains. With a `generator`, what is left is also shuffled.
    pub(crate) fn removed(&self, values: DMatrix<f64>, generator: Option<&mut Xoshiro256PlusPlus>) -> DMatrix<f64> {
        let mut order = Vec::from_iter(0..values.nrows());
        generator.into_iter().for_each(|generator| order[self.rank()..].shuffle(generator));
        let mut rest = self.reflected(values, false).select_rows(&order);
        rest.rows_mut(0, self.rank()).fill(0.0);
        self.reflected(rest, true)
    }
}
