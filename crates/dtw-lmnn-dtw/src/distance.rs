use std::{
    fmt::Debug,
    num::NonZeroUsize,
    ops::ControlFlow,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use serde::{Deserialize, Serialize};

use crate::parallel::*;
use crate::{Error, Signal};

/// Hears how much is done out of what total, in any unit and from any thread. `Break` cancels the call, which then
/// returns [`Error::Cancelled`].
pub type Progress<'a> = &'a (dyn Fn(u64, u64) -> ControlFlow<()> + Sync);

/// How the channels of a pair share their alignment.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Coupling {
    /// Each channel takes its own path, and gives its own distance.
    PerChannel,
    /// All channels take the dependent path, and each gives its own cost along it.
    SharedPath,
    /// One path minimises the cost summed over channels, which is the one distance.
    Dependent,
}

impl Coupling {
    /// The number of distances for one pair of series with so many channels.
    pub fn outputs(self, channels: usize) -> usize {
        match self {
            Self::PerChannel | Self::SharedPath => channels,
            Self::Dependent => 1,
        }
    }

    /// Checks the arguments of a call that writes `pairs` pairs of `signals` to `out`. Returns the outputs for one
    /// pair, which is 0 when there are no pairs.
    ///
    /// # Errors
    /// [`Error::Channels`] or [`Error::Output`].
    pub fn check<'a>(
        self,
        signals: impl IntoIterator<Item = &'a Signal<'a>>,
        pairs: usize,
        out: &[f64],
    ) -> Result<usize, Error> {
        let channels = common_channels(signals.into_iter().map(Signal::channels))?;
        self.check_output(channels, pairs, out)
    }

    pub(crate) fn check_output(self, channels: usize, pairs: usize, out: &[f64]) -> Result<usize, Error> {
        let outputs = if pairs == 0 { 0 } else { self.outputs(channels) };
        match pairs.saturating_mul(outputs) {
            expected if expected == out.len() => Ok(outputs),
            expected => Err(Error::Output { expected, found: out.len() }),
        }
    }
}

/// The number of channels that all have; 0 if there are none.
pub(crate) fn common_channels(mut counts: impl Iterator<Item = usize>) -> Result<usize, Error> {
    let expected = counts.next().unwrap_or(0);
    counts.find(|&found| found != expected).map_or(Ok(expected), |found| Err(Error::Channels { expected, found }))
}

/// The number of unordered pairs among `count` series. In a *condensed* list of them, that of `i` and `j < i` is at
/// `pairs_among(i) + j`.
pub fn pairs_among(count: usize) -> usize {
    count.saturating_mul(count.saturating_sub(1)) / 2
}

/// A distance between series with the same channels. Only [`pair`](Self::pair) is required.
///
/// Distances are finite and not negative, and a pair has the same value in either order and from every method.
/// After an error, the contents of `out` mean nothing.
pub trait Distance: Send + Sync + Debug {
    /// Writes the pair's [`coupling.outputs(channels)`](Coupling::outputs) distances to `out`.
    ///
    /// # Errors
    /// If the coupling is not supported, the channels differ, or `out` has another length.
    fn pair(&self, coupling: Coupling, a: Signal<'_>, b: Signal<'_>, out: &mut [f64]) -> Result<(), Error>;

    /// Whether `coupling` can be asked for. By default, only [`Coupling::PerChannel`].
    fn supports(&self, coupling: Coupling) -> bool {
        coupling == Coupling::PerChannel
    }

    /// Fills `out`, rows × columns × outputs, with the distances of every row to every column.
    ///
    /// # Errors
    /// As for [`pair`](Self::pair), or [`Error::Cancelled`].
    fn block(
        &self,
        coupling: Coupling,
        rows: &[Signal<'_>],
        columns: &[Signal<'_>],
        out: &mut [f64],
        progress: Progress<'_>,
    ) -> Result<(), Error> {
        let outputs = coupling.check(rows.iter().chain(columns), rows.len().saturating_mul(columns.len()), out)?;
        pair_by_pair(self, coupling, outputs, out, progress, |at| {
            (rows[at / columns.len()], columns[at % columns.len()])
        })
    }

    /// Fills `out` with each unordered pair of `set` once: (i, j) with j < i starts at `(i (i − 1) / 2 + j) × outputs`.
    ///
    /// # Errors
    /// As for [`block`](Self::block).
    fn triangle(
        &self,
        coupling: Coupling,
        set: &[Signal<'_>],
        out: &mut [f64],
        progress: Progress<'_>,
    ) -> Result<(), Error> {
        let outputs = coupling.check(set, pairs_among(set.len()), out)?;
        pair_by_pair(self, coupling, outputs, out, progress, |at| {
            let i = (8 * at as u64 + 1).isqrt().div_ceil(2) as usize;
            (set[i], set[at - pairs_among(i)])
        })
    }

    /// Prepares `columns` once for many queries. `None`, the default, means that [`block`](Self::block) does as well.
    ///
    /// # Errors
    /// If the columns differ in their channels.
    fn bind(&self, _coupling: Coupling, _columns: &[Signal<'_>]) -> Result<Option<Box<dyn Bound>>, Error> {
        Ok(None)
    }

    /// The dependent warping path: matched frames (of `a`, of `b`), from both first frames to both last.
    /// For one channel's own path, pass that channel alone.
    ///
    /// # Errors
    /// [`Error::Unsupported`] by default.
    fn path(&self, _a: Signal<'_>, _b: Signal<'_>) -> Result<Vec<(usize, usize)>, Error> {
        Err(Error::Unsupported)
    }

    /// The working memory of one thread, in bytes, for pairs of series with these two lengths. By default 0.
    fn scratch_bytes(&self, _coupling: Coupling, _channels: usize, _frames: (usize, usize)) -> u64 {
        0
    }

    /// Refuses, without aligning, a pair with these two lengths that is past a limit. By default there is none.
    ///
    /// # Errors
    /// Such as [`Error::PathMemory`].
    fn check_lengths(&self, _coupling: Coupling, _frames: (usize, usize)) -> Result<(), Error> {
        Ok(())
    }

    /// This distance for series that were resampled to `ratio` times their frames, so that a setting given in frames
    /// keeps its meaning. `None`, the default, if it has no such setting.
    fn resampled(&self, _ratio: f64) -> Option<Arc<dyn Distance>> {
        None
    }

    /// This distance, but the first `guides` channels alone choose a shared path, and only the others give their costs
    /// along it. So a pair has `guides` fewer outputs. `None`, the default, if all channels must do both.
    fn guided(&self, _guides: NonZeroUsize) -> Option<Arc<dyn Distance>> {
        None
    }

    /// An id, and the state from which this distance can be restored. `None`, the default, if it cannot be saved.
    fn save(&self) -> Option<(String, Vec<u8>)> {
        None
    }

    /// The version of the state that [`save`](Self::save) gives; 1 by default. Raise it when that state changes shape.
    fn state_version(&self) -> u32 {
        1
    }
}

/// Columns that [`Distance::bind`] has laid out for queries. It owns its copy of them.
pub trait Bound: Send + Sync {
    /// Does what [`Distance::block`] does, with the bound coupling and columns.
    ///
    /// # Errors
    /// As for [`Distance::block`].
    fn block(&self, rows: &[Signal<'_>], out: &mut [f64], progress: Progress<'_>) -> Result<(), Error>;
}

fn pair_by_pair<'a>(
    distance: &(impl Distance + ?Sized),
    coupling: Coupling,
    outputs: usize,
    out: &mut [f64],
    progress: Progress<'_>,
    pair_at: impl Fn(usize) -> (Signal<'a>, Signal<'a>) + Sync,
) -> Result<(), Error> {
    if !distance.supports(coupling) {
        return Err(Error::Unsupported);
    }
    let (done, pairs) = (AtomicU64::new(0), out.par_chunks_mut(outputs.max(1)));
    let total = pairs.len() as u64;
    pairs.enumerate().try_for_each(|(at, out)| {
        let (a, b) = pair_at(at);
        distance.pair(coupling, a, b, out)?;
        match progress(done.fetch_add(1, Ordering::Relaxed) + 1, total) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Error::Cancelled),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug)]
    struct FirstFrames;

    impl Distance for FirstFrames {
        fn pair(&self, _: Coupling, a: Signal<'_>, b: Signal<'_>, out: &mut [f64]) -> Result<(), Error> {
            out.iter_mut().enumerate().for_each(|(c, out)| *out = (a.channel(c)[0] - b.channel(c)[0]).abs());
            Ok(())
        }
    }

    #[test]
    fn a_distance_with_only_pair_keeps_the_contract() {
        crate::contract::check_laws(&FirstFrames, &[3; 20]);
    }
}
