//! A few statistics of each channel.

use std::sync::Arc;

use dtw_lmnn_core::Series;
use dtw_lmnn_features::{SummaryView, Transform, View};

use super::{FittedSummary, Summary, knots};
use crate::{Error, packed::Packed, require};

/// The numbers by which a view without alignment describes each channel.
///
/// A class may have middling values of a number, which no linear head could tell from low and high ones together. So the
/// head sees how far the number has come along each stretch between a few *ranks*: values that are evenly spaced among
/// those of training.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Statistics {
    view: View,
    ranks: usize,
    weight: f64,
}

impl Statistics {
    /// The id under which it is saved.
    pub const ID: &str = "statistics";

    /// The quantiles of values and of derivatives, roughness, and correlations.
    pub fn usual() -> [Self; 4] {
        [
            Self { view: View::quantiles(Transform::Values), ranks: 4, weight: 0.5 },
            Self { view: View::quantiles(Transform::Derivative), ranks: 4, weight: 0.5 },
            Self { view: View::roughness(Transform::Values), ranks: 4, weight: 1.0 },
            Self { view: View::correlations(Transform::Values), ranks: 3, weight: 1.0 },
        ]
    }

    /// Restores what [`FittedSummary::save`] wrote.
    ///
    /// # Errors
    /// [`Error::Damaged`].
    pub fn restore(state: &[u8]) -> Result<Arc<dyn FittedSummary>, Error> {
        let (view, knots): (Vec<u8>, Vec<Packed>) = postcard::from_bytes(state).map_err(|_| Error::Damaged)?;
        let view = SummaryView::restore(&view)?;
        require(knots.iter().all(|rank| rank.has(view.owners().len())))?;
        Ok(Arc::new(Fitted::new(view, knots)))
    }
}

impl Summary for Statistics {
    fn fit(&self, training: &[Series]) -> Result<Arc<dyn FittedSummary>, Error> {
        let view = SummaryView::fit(self.view, training)?;
        let all = training.iter().map(|one| view.numbers(one)).collect::<Result<Vec<_>, _>>()?;
        let shares = || (0..self.ranks).map(|rank| (rank as f64 + 0.5) / self.ranks as f64);
        let of_number = |at: usize| knots(&mut Vec::from_iter(all.iter().map(|numbers| numbers[at])), shares());
        let by_number = Vec::from_iter((0..view.owners().len()).map(of_number));
        let rank = |rank: usize| Packed::new(&Vec::from_iter(by_number.iter().map(|knots| knots[rank])));
        Ok(Arc::new(Fitted::new(view, (0..self.ranks).map(rank).collect())))
    }

    fn weight(&self) -> f64 {
        self.weight
    }
}

#[derive(Debug)]
struct Fitted {
    view: SummaryView,
    /// For each rank, each number's value at it.
    knots: Vec<Packed>,
    /// For each rank but the last, each number's value, and one over the way to the next rank.
    ramps: Vec<Vec<(f32, f32)>>,
}

impl Fitted {
    fn new(view: SummaryView, knots: Vec<Packed>) -> Self {
        let ramp = |pair: &[Packed]| {
            pair[0].iter().zip(pair[1].iter()).map(|(low, high)| (low, (high - low).max(1e-3).recip())).collect()
        };
        Self { view, ramps: knots.windows(2).map(ramp).collect(), knots }
    }
}

impl FittedSummary for Fitted {
    fn features(&self) -> Vec<Option<usize>> {
        Vec::from_iter(self.view.owners().into_iter().map(Some)).repeat(self.ramps.len())
    }

    fn write(&self, recording: &Series, out: &mut [f32]) -> Result<(), Error> {
        let numbers = self.view.numbers(recording)?;
        for (out, ramps) in out.chunks_mut(numbers.len().max(1)).zip(&self.ramps) {
            let places = out.iter_mut().zip(&numbers).zip(ramps);
            places.for_each(|((out, number), (start, slope))| *out = ((number - start) * slope).clamp(0.0, 1.0));
        }
        Ok(())
    }

    fn save(&self) -> Option<(String, Vec<u8>)> {
        let (_, view) = dtw_lmnn_features::FittedMap::save(&self.view)?;
        Some((Statistics::ID.into(), postcard::to_stdvec(&(view, &self.knots)).ok()?))
    }
}
