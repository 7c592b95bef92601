//! What the threads of one call have in common: the output, the progress made, and the first error.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{Error, Progress};

/// A lock is poisoned only when the caller's callback panics, and rayon passes that panic on.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The output, in shards. Sorting by length scatters each job's results, so no thread can own a part of it.
pub(super) struct Output<'a> {
    shards: Vec<Mutex<&'a mut [f64]>>,
    /// The distances of one problem.
    outputs: usize,
    /// A shard holds 2 to this power problems.
    shift: u32,
}

impl<'a> Output<'a> {
    pub(super) fn new(out: &'a mut [f64], outputs: usize, threads: usize) -> Self {
        let problems = (out.len() / outputs).div_ceil(16 * (threads - 1) + 1).next_power_of_two();
        Self { shards: out.chunks_mut(problems * outputs).map(Mutex::new).collect(), outputs, shift: problems.ilog2() }
    }

    /// Writes the `distances` of each problem at its place.
    pub(super) fn write(&self, places: &[usize], distances: &[f64]) -> Result<(), Error> {
        if !distances.iter().fold(true, |finite, distance| finite & distance.is_finite()) {
            return Err(Error::Overflow);
        }
        let mut distances = distances.chunks_exact(self.outputs);
        for places in places.chunk_by(|a, b| a >> self.shift == b >> self.shift) {
            let shard = &mut **lock(&self.shards[places[0] >> self.shift]);
            for (place, distances) in places.iter().zip(&mut distances) {
                let start = place % (1 << self.shift) * self.outputs;
                match distances {
                    [only] => shard[start] = *only,
                    _ => shard[start..][..self.outputs].copy_from_slice(distances),
                }
            }
        }
        Ok(())
    }
}

/// Counts finished work, and stops every thread once one has failed.
pub(super) struct Meter<'a> {
    progress: Progress<'a>,
    total: u64,
    state: Mutex<Result<u64, Error>>,
}

impl<'a> Meter<'a> {
    pub(super) fn new(progress: Progress<'a>, total: u64) -> Self {
        Self { progress, total, state: Mutex::new(Ok(0)) }
    }

    /// Reports `work` more. The callback runs under the lock, so it never hears the count fall.
    pub(super) fn add(&self, work: u64) -> Result<(), Error> {
        let mut state = lock(&self.state);
        let done = state.as_mut().map_err(|_| Error::Cancelled)?;
        *done = done.saturating_add(work).min(self.total);
        if (self.progress)(*done, self.total).is_break() {
            *state = Err(Error::Cancelled);
            return Err(Error::Cancelled);
        }
        Ok(())
    }

    pub(super) fn fail(&self, error: Error) {
        let mut state = lock(&self.state);
        if state.is_ok() {
            *state = Err(error);
        }
    }

    pub(super) fn outcome(self) -> Result<(), Error> {
        self.state.into_inner().unwrap_or_else(PoisonError::into_inner).map(drop)
    }
}
