//! How long each frame of a stream lasts, by the stream's clock if it has one.

use dtw_lmnn_prepare::LivePreparer;

/// A frame within this share of the model's own counts as one of them, since files round their times.
const ROUNDING: f64 = 0.25;
/// Clocks drift, so this share of each frame is forgiven. The rest is made up once it comes to half a frame.
const DRIFT: f64 = 0.02;

/// What a frame's time says.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Length {
    /// The frame lasts this many ticks.
    Ticks(f64),
    /// It is the first with a time, and lasts as long as the next.
    Unknown,
    /// The clock has jumped, or started again, so the frame is the first of a new run.
    AfterPause,
}

#[derive(Debug, Clone)]
pub(crate) struct Pace {
    /// The frames in a second of the training data, and of the stream.
    model_rate: Option<f64>,
    own_rate: Option<f64>,
    downsample: f64,
    max_gap: f64,
    /// The ticks in the latest frame. A frame without a time lasts as long.
    ticks: f64,
    /// The time of the latest frame, and the seconds since the one before.
    time: Option<f64>,
    step: Option<f64>,
    /// How many of the model's frames have passed, and are not yet counted.
    behind: f64,
}

impl Pace {
    pub(crate) fn new(live: &LivePreparer, model_rate: Option<f64>, own_rate: Option<f64>) -> Self {
        let (downsample, max_gap, ticks) = (live.downsample(), live.max_gap() as f64, live.step().recip());
        Self { model_rate, own_rate, downsample, max_gap, ticks, time: None, step: None, behind: 0.0 }
    }

    /// Moves on to the next frame.
    pub(crate) fn advance(&mut self, time: Option<f64>) -> Length {
        let usual = self.own_rate.or(self.model_rate).map(f64::recip).or(self.step.filter(|&step| step > 0.0));
        let Some(time) = time else {
            self.time = self.time.zip(usual).map(|(time, step)| time + step);
            return Length::Ticks(self.ticks);
        };
        let Some(before) = self.time.replace(time) else { return Length::Unknown };
        let (step, usual) = (time - before, usual.unwrap_or(f64::INFINITY));
        if step < -usual || step / usual > self.max_gap + 1.5 {
            self.behind = 0.0;
            return Length::AfterPause;
        }
        self.step = Some(step);
        let Some(rate) = self.model_rate else { return Length::Ticks(self.ticks) };
        let mut frames = step * rate;
        if (frames - 1.0).abs() <= ROUNDING {
            self.behind += frames - 1.0;
            self.behind -= self.behind.clamp(-DRIFT, DRIFT);
            frames = 1.0 + if self.behind.abs() < 0.5 { 0.0 } else { std::mem::take(&mut self.behind) };
        }
        // A frame that comes with the one before still hands on how far the body has travelled.
        self.ticks = frames.max(1e-6) / self.downsample;
        Length::Ticks(self.ticks)
    }
}
