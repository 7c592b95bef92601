//! Limits, progress and cancelling, for every solver.

use std::fmt;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use dtw_lmnn_core::Metric;

use crate::{Error, StopReason};

type Observer<'a> = &'a (dyn Fn(&Iterate) -> ControlFlow<()> + Sync);

/// How a solve starts, how long it may run, and who watches it.
#[derive(Clone, Copy)]
#[must_use]
pub struct Control<'a> {
    warm_start: Option<&'a Metric>,
    max_iterations: usize,
    time_limit: Option<Duration>,
    tolerance: f64,
    observer: Option<Observer<'a>>,
}

impl Default for Control<'_> {
    fn default() -> Self {
        Self { warm_start: None, max_iterations: 100_000, time_limit: None, tolerance: 1e-5, observer: None }
    }
}

impl<'a> Control<'a> {
    /// Starts from this metric, which must have the problem's number of features.
    pub fn with_warm_start(self, metric: &'a Metric) -> Self {
        Self { warm_start: Some(metric), ..self }
    }

    /// Stops after this many steps; 100,000 by default.
    pub fn with_max_iterations(self, max_iterations: usize) -> Self {
        Self { max_iterations, ..self }
    }

    /// Takes no step after this time; none by default. Setting up and scoring the last iterate are always finished.
    pub fn with_time_limit(self, limit: Duration) -> Self {
        Self { time_limit: Some(limit), ..self }
    }

    /// Stops at this [gap](crate::Solution::gap); 1e-5 by default. A solver refuses one that is not above 0.
    pub fn with_tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Calls `observer` at each step, and during long ones. `Break` ends the solve with [`Error::Cancelled`].
    pub fn with_observer(self, observer: &'a (dyn Fn(&Iterate) -> ControlFlow<()> + Sync)) -> Self {
        Self { observer: Some(observer), ..self }
    }

    /// The metric to start from.
    pub fn warm_start(&self) -> Option<&'a Metric> {
        self.warm_start
    }

    /// The gap at which to stop.
    pub fn tolerance(&self) -> f64 {
        self.tolerance
    }

    /// Starts the clock of one solve. A solver reports to the result, which applies the limits for it.
    ///
    /// # Errors
    /// If the tolerance is not above 0.
    pub fn start(&self) -> Result<Tracker<'a>, Error> {
        Error::check_setting("the tolerance", self.tolerance, self.tolerance > 0.0, "above 0")?;
        let deadline = self.time_limit.and_then(|limit| Instant::now().checked_add(limit));
        Ok(Tracker {
            control: *self,
            deadline,
            iterate: Iterate { iteration: 0, objective: f64::INFINITY, gap: None },
            is_muted: false,
        })
    }
}

impl fmt::Debug for Control<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Control")
            .field("max_iterations", &self.max_iterations)
            .field("time_limit", &self.time_limit)
            .field("tolerance", &self.tolerance)
            .finish_non_exhaustive()
    }
}

/// What an observer sees.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Iterate {
    /// The number of steps taken. It repeats when a step is long.
    pub iteration: usize,
    /// The least objective over all triplets so far. It is infinite until they have been scanned once.
    pub objective: f64,
    /// Its gap, if there is a certificate.
    pub gap: Option<f64>,
}

/// One solve under a [`Control`]: it counts steps, watches the clock and calls the observer.
#[derive(Debug)]
pub struct Tracker<'a> {
    control: Control<'a>,
    deadline: Option<Instant>,
    iterate: Iterate,
    is_muted: bool,
}

impl Tracker<'_> {
    /// Shows the observer a new best objective and its gap.
    ///
    /// # Errors
    /// [`Error::Cancelled`], if the observer asks to stop.
    pub fn report(&mut self, objective: f64, gap: Option<f64>) -> Result<(), Error> {
        if !self.is_muted {
            self.iterate = Iterate { objective, gap, ..self.iterate };
        }
        self.poll()
    }

    /// Counts a step. It fails as [`report`](Self::report) does.
    pub fn step(&mut self) -> Result<(), Error> {
        self.iterate.iteration += 1;
        self.poll()
    }

    /// Gives the observer a chance to cancel in the middle of a step. It fails as [`report`](Self::report) does.
    pub fn poll(&self) -> Result<(), Error> {
        match self.control.observer.map(|observer| observer(&self.iterate)) {
            Some(ControlFlow::Break(())) => Err(Error::Cancelled),
            _ => Ok(()),
        }
    }

    /// The limit that forbids another step, if one does.
    pub fn limit(&self) -> Option<StopReason> {
        if self.iterate.iteration >= self.control.max_iterations {
            return Some(StopReason::IterationLimit);
        }
        self.deadline.filter(|&deadline| Instant::now() >= deadline).map(|_| StopReason::TimeLimit)
    }

    pub(crate) fn tolerance(&self) -> f64 {
        self.control.tolerance
    }

    /// Runs a solve of another problem under the same limits. The observer sees its steps, but not its objective.
    pub(crate) fn without_reports<T>(&mut self, solve: impl FnOnce(&mut Self) -> T) -> T {
        self.is_muted = true;
        let result = solve(self);
        self.is_muted = false;
        result
    }

    /// The number of steps taken.
    pub fn iterations(&self) -> usize {
        self.iterate.iteration
    }
}
