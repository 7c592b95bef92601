//! Prepares a stream frame by frame, without looking ahead.
//!
//! Each frame is prepared as the end of a trial of two frames. So the position and heading that are removed are those of
//! the moment, and nothing depends on where or when the stream began. A channel that a trial measures from its start,
//! such as a body's centre, *travels*: here it holds its change since the frame before.

use std::borrow::Cow;

use dtw_lmnn_core::{Recording, Warning, WarningKind, nalgebra::Vector2};

use crate::apply::{compute::Computation, matching, review, trial::Trial};
use crate::base::{corrupt::Cell, extremes::Extremes, names};
use crate::state::{Input, PreparerState, Role};
use crate::{Error, apply::preparer::Preparer};

/// Past this size a value is a writer's mark for "missing", such as 3.4e38.
const SENTINEL: f64 = 1e36;
/// A channel that stays outside the training range for this many frames draws a warning.
const LONG_OUTSIDE: usize = 100;
/// The most prepared frames that one recorded frame may become.
const MOST_UPSAMPLING: f64 = 100.0;

/// Prepares the frames of one stream, at their own rate. From [`Preparer::live`].
#[derive(Debug, Clone)]
#[doc(hidden)]
pub struct LivePreparer {
    state: PreparerState,
    needs: Vec<usize>,
    /// The column of each needed input.
    columns: Vec<usize>,
    /// The needed inputs of each point that would be lost if it were at the origin.
    points: Vec<Vec<usize>>,
    /// Two frames of the needed inputs, with the stream's units and skeleton.
    pair: Recording,
    /// The latest value of each needed input, and the frames for which it has been missing since.
    held: Vec<(f64, usize)>,
    /// For how many frames each has been outside all that training saw.
    outside: Vec<usize>,
    previous: Option<Vec<f64>>,
    /// The factor from the stream's unit to the prepared one, for each input.
    scales: Vec<f64>,
    /// What was already warned of, and the warnings that nobody has taken yet.
    said: Vec<&'static str>,
    warnings: Vec<Warning>,
    travels: Vec<bool>,
    max_gap: usize,
    step: f64,
    /// The sum of the lines across the body, and the share of it that outlasts a frame.
    across: (Vector2<f64>, f64),
}

impl Preparer {
    /// Whether each prepared channel is measured from the start of a trial. In a stream it holds a change per frame.
    #[doc(hidden)]
    pub fn travels(&self) -> Vec<bool> {
        let PreparerState { inputs, outputs, room, .. } = &self.state;
        let travels = |input: &Input| match input.role {
            Role::Offset => true,
            Role::Centre => room.remove_position,
            Role::Point(_) => room.remove_position && !room.is_up(input.axis()),
            Role::Orientation(_) => room.remove_heading && room.is_up(input.axis()),
            _ => false,
        };
        outputs.iter().map(|&at| travels(&inputs[at])).collect()
    }

    /// The frame rate that recordings are brought to, before any downsampling; `None` if the training data had none.
    pub fn frame_rate(&self) -> Option<f64> {
        self.state.timing.rate
    }

    /// The recording, with those of its set-aside columns as channels that this preparer takes.
    #[doc(hidden)]
    pub fn with_auxiliary_columns<'a>(&self, recording: &'a Recording) -> Cow<'a, Recording> {
        matching::with_auxiliary_columns(&self.state.inputs, recording)
    }

    /// Refuses a whole take whose body stands along another axis than in training, which no single frame shows.
    #[doc(hidden)]
    pub fn check_stance(&self, take: &Recording) -> Result<(), Error> {
        self.stance.iter().try_for_each(|stance| stance.check(&self.state, &self.state.trial(take)?))
    }

    /// Starts on a stream that has the channels, units, frame rate and skeleton of `like`, whose values play no part.
    ///
    /// # Errors
    /// If `like` lacks one of the [`inputs`](Self::inputs), or cannot be brought into agreement with the training data.
    #[doc(hidden)]
    pub fn live(&self, like: &Recording) -> Result<LivePreparer, Error> {
        let mut state = self.state.clone();
        (state.gaps.trim, state.gaps.sentinels, state.gaps.own_times) = (false, false, false);
        let (needs, located) = (state.needs(&state.outputs), matching::locate(&state.inputs, like)?);
        let missing = needs.iter().filter(|&&at| located[at].is_none());
        let channels: Vec<String> = missing.map(|&at| state.inputs[at].name().into()).collect();
        if !channels.is_empty() {
            return Err(Error::mismatch(like.name(), format!("it lacks {}", names::list(&channels))));
        }
        let columns: Vec<usize> = needs.iter().filter_map(|&at| located[at]).collect();

        // Under the inputs' own names, the channels are found again without a search.
        let renamed =
            |(&at, &column): (&usize, &usize)| like.channels()[column].clone().with_name(state.inputs[at].name());
        let channels = needs.iter().zip(&columns).map(renamed).collect();
        let values = (0..2 * needs.len()).map(|at| (at / 2 + 1) as f64).collect();
        let pair = like.cut(0..1)?.with_channels(channels, values)?;
        let trial = Trial::new(&pair, &state.inputs, &state.gaps)?;
        state.admit(&trial, &needs)?;
        Computation::new(&state, &trial, &needs)?;
        let scales = state.scales(&trial, &needs)?;
        let (step, _) = state.timing.step(&trial, &state.gaps)?;
        if step < MOST_UPSAMPLING.recip() {
            return Err(Error::mismatch(like.name(), "its frame rate is under a hundredth of the model's"));
        }

        let point = |&at: &usize| {
            let members =
                Some(state.inputs[at].role).filter(|role| matches!(role, Role::Point(_) | Role::Joint(_)))?.members();
            let can_hide =
                members.len() > 1 && members[0] == at && members.iter().any(|&at| !state.inputs[at].always_zero);
            members.iter().map(|member| needs.binary_search(member).ok().filter(|_| can_hide)).collect()
        };
        let (points, held) = (needs.iter().filter_map(point).collect(), vec![(f64::NAN, 0); needs.len()]);
        let (travels, max_gap) = (self.travels(), state.gaps.short(like.frame_rate()));
        let (previous, said, warnings) = Default::default();
        Ok(LivePreparer {
            outside: vec![0; needs.len()],
            state,
            needs,
            columns,
            points,
            pair,
            held,
            previous,
            scales,
            said,
            warnings,
            travels,
            max_gap,
            step,
            across: Default::default(),
        })
    }
}

impl LivePreparer {
    /// Has a body's heading be its mean over about so many prepared frames, as in a trial. A twist then shows as one.
    #[must_use]
    pub fn with_steady_heading(self, frames: f64) -> Self {
        Self { across: (Vector2::zeros(), (-(frames * self.step).recip()).exp()), ..self }
    }

    /// How many of the stream's frames make one frame of a prepared series.
    pub fn step(&self) -> f64 {
        self.step
    }

    /// How many frames at the training data's rate make one frame of a prepared series.
    pub fn downsample(&self) -> f64 {
        self.state.timing.downsample as f64
    }

    /// The most frames for which a value is held.
    pub fn max_gap(&self) -> usize {
        self.max_gap
    }

    /// Forgets the frames so far, as after a pause.
    pub fn forget(&mut self) {
        self.held.fill((f64::NAN, 0));
        (self.previous, self.across.0) = Default::default();
    }

    /// The warnings since the last call. Each kind is given once in a stream.
    pub fn take_warnings(&mut self) -> Vec<Warning> {
        std::mem::take(&mut self.warnings)
    }

    /// The first input that has no value now, as within a long gap.
    pub fn missing(&self) -> Option<&str> {
        let is_missing = |(held, age): &(f64, usize)| held.is_nan() || *age > self.max_gap;
        Some(self.state.inputs[self.needs[self.held.iter().position(is_missing)?]].name())
    }

    /// Prepares the frame with this `number`; `None` within a long gap, or if a body's joints are all in one place.
    ///
    /// A value that is not finite or is corrupt is a gap, and so is a point at the origin. A short gap holds the value
    /// before it.
    pub fn push(&mut self, number: usize, frame: &[f64]) -> Option<Vec<f64>> {
        let mut values: Vec<f64> = self.columns.iter().map(|&at| frame.get(at).copied().unwrap_or(f64::NAN)).collect();
        for point in &self.points {
            if point.iter().all(|&at| values[at] == 0.0) {
                point.iter().for_each(|&at| values[at] = f64::NAN);
            }
        }
        for (place, value) in values.iter_mut().enumerate() {
            let is_gap = value.is_nan()
                || self.is_corrupt(place, Cell { input: self.needs[place], frame: number, value: *value });
            let (held, age) = &mut self.held[place];
            (*held, *age) = if is_gap { (*held, age.saturating_add(1)) } else { (*value, 0) };
            *value = if *age <= self.max_gap { *held } else { f64::NAN };
        }
        let previous = self.previous.take();
        let prepared = self.prepare(previous.as_ref().unwrap_or(&values), &values)?;
        self.previous = Some(values);
        Some(prepared)
    }

    /// Whether no sensor measured this value of the needed input at `place`. It also warns of values that are far out.
    fn is_corrupt(&mut self, place: usize, cell: Cell) -> bool {
        let (Input { bounds, role, dead, .. }, scale) = (&self.state.inputs[cell.input], self.scales[cell.input]);
        let ((held, age), value) = (self.held[place], Extremes::of(&[cell.value * scale]));
        let far = bounds.filter(|bounds| bounds.is_far(value));
        // Smaller units are never far out, but leave a channel such as gravity's outside its range for good.
        let is_outside = *role == Role::Plain && !dead && bounds.is_some_and(|bounds| bounds.is_unseen(value));
        self.outside[place] = if is_outside { self.outside[place].saturating_add(1) } else { 0 };
        // A body may be anywhere in the room, and an angle on any turn, so long as it did not leap there just now.
        let is_corrupt = cell.value.abs() >= SENTINEL
            || far.is_some_and(|bounds| {
                let leaps = age < self.max_gap && bounds.is_leap(held * scale, cell.value * scale);
                !dead && bounds.is_absurd(value) && (*role == Role::Plain || leaps)
            });
        let (kind, what) =
            if is_corrupt { (WarningKind::Gaps, review::CORRUPT) } else { (WarningKind::Mismatch, review::FAR) };
        if (is_corrupt || far.is_some() || self.outside[place] == LONG_OUTSIDE) && !self.said.contains(&what) {
            let place = review::place(&self.state.inputs, self.pair.name(), cell);
            self.said.push(what);
            self.warnings.push(Warning::new(kind, format!("{what}: {place}")));
        }
        is_corrupt
    }

    fn prepare(&mut self, previous: &[f64], frame: &[f64]) -> Option<Vec<f64>> {
        if frame.iter().any(|value| value.is_nan()) {
            return None;
        }
        let values = previous.iter().zip(frame).flat_map(|(&before, &now)| [before, now]).collect();
        let pair = self.pair.clone().with_values(values).ok()?;
        let trial = Trial::new(&pair, &self.state.inputs, &self.state.gaps).ok()?;
        self.across.0 *= self.across.1;
        let mut computation = Computation::after(&self.state, &trial, &self.needs, &mut self.across.0).ok()?;
        let mut both = Vec::with_capacity(2 * self.travels.len());
        self.state.outputs.iter().for_each(|&at| computation.append(at, &mut both));
        let latest = |(&[before, now], &travels): (&[f64; 2], &bool)| {
            Some(if travels { now - before } else { now }).filter(|value| value.is_finite())
        };
        both.as_chunks().0.iter().zip(&self.travels).map(latest).collect()
    }
}
