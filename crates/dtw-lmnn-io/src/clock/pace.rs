//! How fast a clock ticks, in spite of jitter, late samples and dropouts.

/// The usual step of a column that mostly rises by about that much.
pub(crate) struct Pace {
    /// The mean of the regular steps.
    pub(crate) step: f64,
    /// The steps that lie within half of the median step from it.
    pub(super) regular: Vec<f64>,
    /// How many steps are not regular.
    pub(super) breaks: usize,
    /// Whether long pauses are so common that the stamps tell when frames arrived, not when they were measured.
    pub(crate) comes_in_bursts: bool,
}

impl Pace {
    /// `None` unless three steps in five are regular.
    pub(crate) fn of(stamps: &[f64]) -> Option<Self> {
        let steps: Vec<f64> = stamps.windows(2).map(|pair| pair[1] - pair[0]).filter(|step| step.is_finite()).collect();
        let mut rises: Vec<f64> = steps.iter().copied().filter(|&step| step > 0.0).collect();
        let middle = Some(rises.len() / 2).filter(|_| !rises.is_empty())?;
        let median = *rises.select_nth_unstable_by(middle, f64::total_cmp).1;
        let regular: Vec<f64> = steps.iter().copied().filter(|step| (step / median - 1.0).abs() < 0.5).collect();
        let pauses: Vec<f64> = steps.iter().copied().filter(|&step| step > 4.0 * median).collect();
        if 5 * regular.len() < 3 * steps.len() {
            return None;
        }
        let is_mostly_pauses = pauses.iter().sum::<f64>() > 2.0 * regular.iter().sum::<f64>();
        let comes_in_bursts = pauses.len() > 2 && if is_mostly_pauses { 50 } else { 20 } * pauses.len() > steps.len();
        // Where all steps jitter and none is lost, to leave out the longest and shortest would only bias the mean.
        let jitters = 2 * steps.iter().filter(|&step| (step / median - 1.0).abs() > 0.1).count() > steps.len();
        let (count, regular) = (steps.len(), if jitters && keeps_to_grid(stamps) { steps } else { regular });
        let step = regular.iter().sum::<f64>() / regular.len() as f64;
        Some(Self { step, breaks: count - regular.len(), comes_in_bursts, regular })
    }

    /// Whether most of the time between these stamps passed outside the regular steps.
    pub(crate) fn is_mostly_pauses(&self, stamps: &[f64]) -> bool {
        super::mean_step(stamps) > 3.0 * self.step
    }

    /// Frames per second, for a clock whose unit is `unit` seconds. It is the roundest rate that the stamps allow, so
    /// that jitter and rounding do not give each file a rate of its own.
    pub(super) fn rate(&self, unit: f64) -> f64 {
        /// Times are often rounded to the millisecond.
        const ROUNDING: f64 = 6e-4;
        let (seconds, count) = (self.step * unit, self.regular.len() as f64);
        let jitter = self.regular.iter().map(|step| (step - self.step).abs() * unit).fold(0.0, f64::max);
        // Within a stretch of regular steps the errors cancel, all but those of its two ends.
        let error = (2.0 * jitter * (self.breaks as f64 + 1.0).sqrt()).max(ROUNDING.min(seconds / 4.0));
        roundest(seconds.recip(), error / (count * seconds))
    }

    /// The rate of frames that were measured evenly and stamped as they arrived: the slope of the line through the
    /// stamps, if none lags far from it.
    pub(super) fn through_bursts(times: &[f64], unit: f64) -> Option<f64> {
        /// In seconds, and as a share of the whole time.
        const MOST_LAG: (f64, f64) = (0.5, 0.2);
        let (count, middle) = (times.len() as f64, (times.len() - 1) as f64 / 2.0);
        let points = || times.iter().zip(0..).map(|(time, at)| (f64::from(at) - middle, (time - times[0]) * unit));
        let step = points().map(|(at, time)| at * time).sum::<f64>() / points().map(|(at, _)| at * at).sum::<f64>();
        let mean = points().map(|(_, time)| time).sum::<f64>() / count;
        let lag = points().map(|(at, time)| (time - mean - at * step).abs()).fold(0.0, f64::max);
        let share = lag / (count * step);
        (count >= 12.0 && lag < MOST_LAG.0 && share < MOST_LAG.1).then(|| roundest(step.recip(), 2.0 * share))
    }
}

/// The roundest rate within this share of `rate`.
fn roundest(rate: f64, doubt: f64) -> f64 {
    const MOST_DOUBT: f64 = 0.05;
    let mut rounder = [10.0, 1.0].into_iter().map(|grid| (rate / grid).round() * grid);
    rounder.find(|round| (round / rate - 1.0).abs() <= doubt.min(MOST_DOUBT)).unwrap_or(rate)
}

/// Whether each time is within most of a step of where an even clock would have it.
pub(super) fn keeps_to_grid(times: &[f64]) -> bool {
    let step = super::mean_step(times);
    times.iter().zip(0..).all(|(time, at)| ((time - times[0]) / step - f64::from(at)).abs() < 0.8)
}
