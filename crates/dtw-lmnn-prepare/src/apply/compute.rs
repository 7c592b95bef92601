//! Computes the prepared channels of one trial, at its own frame rate.

use std::{cell::OnceCell, collections::HashMap, ops::Range};

use dtw_lmnn_core::Axis;
use dtw_lmnn_core::nalgebra::{Isometry3, UnitQuaternion, Vector2, Vector3};

use crate::Error;
use crate::apply::{posture::Track, trial::Trial};
use crate::base::{
    angles::{self, body_axes},
    gaps::fill,
};
use crate::state::{Heading, Point, PreparerState, Role, Triple};

pub(crate) struct Computation<'a> {
    state: &'a PreparerState,
    trial: &'a Trial<'a>,
    scales: Vec<f64>,
    frames: Range<usize>,
    /// The pose of the motionless joints that carry the root.
    carrier: Option<Isometry3<f64>>,
    origin: [OnceCell<f64>; 3],
    heading: OnceCell<f64>,
    /// Three channels come from each rotation.
    rotations: HashMap<Triple, [Vec<f64>; 3]>,
    /// The posture of each of the figure's joints, and the travel of its centre.
    posture: HashMap<Option<Point>, Track>,
}

impl<'a> Computation<'a> {
    /// For the outputs that are computed from `needs`, of a trial that was admitted.
    pub(crate) fn new(state: &'a PreparerState, trial: &'a Trial<'a>, needs: &[usize]) -> Result<Self, Error> {
        Self::after(state, trial, needs, &mut Vector2::zeros())
    }

    /// The same in a stream, where `across` remembers which way the body has faced.
    pub(crate) fn after(
        state: &'a PreparerState,
        trial: &'a Trial<'a>,
        needs: &[usize],
        across: &mut Vector2<f64>,
    ) -> Result<Self, Error> {
        let frames = trial.window.clone();
        let scales = state.scales(trial, needs)?;
        let pose = |&[translation, rotation]: &[Option<Triple>; 2]| {
            let translation = translation.map(|triple| triple.map(|at| trial.value(at, frames.start) * scales[at]));
            let rotation = rotation.map(|triple| trial.euler(&state.inputs, triple).at(frames.start));
            Isometry3::from_parts(translation.unwrap_or_default().into(), rotation.unwrap_or_default())
        };
        let carrier = state.room.carriers.iter().map(pose).reduce(|above, below| above * below);
        let (origin, heading, rotations) = Default::default();
        let mut posture = HashMap::new();
        let has_posture = || state.outputs.iter().any(|&at| state.inputs[at].role.is_posture());
        if let Some(figure) = state.figure.as_ref().filter(|_| has_posture()) {
            let no_size = || Error::mismatch(trial.recording.name(), "its joints are all in one place");
            let tracks =
                figure.split(figure.tracks(trial, |at| scales[at]), &state.room, across).ok_or_else(no_size)?;
            posture.extend(figure.joints.iter().copied().map(Some).chain([None]).zip(tracks));
        }
        Ok(Self { state, trial, scales, frames, carrier, origin, heading, rotations, posture })
    }

    pub(crate) fn frames(&self) -> usize {
        self.frames.len()
    }

    /// Appends the prepared channel of one input.
    pub(crate) fn append(&mut self, at: usize, values: &mut Vec<f64>) {
        let (input, end) = (&self.state.inputs[at], values.len() + self.frames());
        let axis = input.axis();
        let posture = |joint| self.posture.get(&joint).map_or(&[][..], Vec::as_slice).iter().map(|place| place[axis]);
        match input.role {
            _ if input.dead => {}
            Role::Plain if !self.trial.has_gaps => {
                let scale = self.scales[at];
                values.extend(self.trial.in_window(at).iter().map(|value| value * scale));
            }
            Role::Plain | Role::Quaternion { .. } => values.extend(fill(self.raw(at))),
            Role::Offset => {
                let own = fill(self.raw(at));
                values.extend(own.iter().map(|value| value - own[0]));
            }
            Role::Angle { reversed, hinge } => {
                values.extend(angles::unwrap(self.raw(at), if reversed { 180.0 } else { 0.0 }, hinge));
            }
            Role::Point(point) => values.extend(self.placed(&point, axis)),
            Role::Joint(point) => values.extend(posture(Some(point))),
            Role::Centre => values.extend(posture(None)),
            Role::Rotation { angles, .. } | Role::Orientation(angles) => {
                if !self.rotations.contains_key(&angles) {
                    let channels = match input.role {
                        Role::Rotation { pivot, .. } => angles::rotation_vectors(&self.path(angles), pivot.into()),
                        _ => self.oriented(angles),
                    };
                    self.rotations.insert(angles, channels);
                }
                values.extend(&self.rotations[&angles][axis]);
            }
        }
        // A dead channel is zero.
        values.resize(end, 0.0);
    }

    /// An input in its prepared unit, with its gaps.
    fn raw(&self, at: usize) -> Vec<f64> {
        match self.trial.values(at) {
            Some(values) => values[self.frames.clone()].iter().map(|value| value * self.scales[at]).collect(),
            None => vec![f64::NAN; self.frames()],
        }
    }

    fn path(&self, angles: Triple) -> Vec<UnitQuaternion<f64>> {
        let euler = self.trial.euler(&self.state.inputs, angles);
        angles::connect(self.frames.clone().map(|frame| euler.at(frame)))
    }

    fn up(&self) -> Axis {
        self.state.room.up().unwrap_or(Axis::Y)
    }

    /// The heading and tilt of a rotation in the room.
    fn in_room(&self, angles: Triple) -> [Vec<f64>; 3] {
        let mut path = self.path(angles);
        if let Some(carrier) = self.carrier {
            path.iter_mut().for_each(|rotation| *rotation = carrier.rotation * *rotation);
        }
        angles::heading_and_tilt(&path, self.up())
    }

    /// The tilt, and the heading less the trial's first.
    fn oriented(&self, angles: Triple) -> [Vec<f64>; 3] {
        let mut channels = self.in_room(angles);
        let heading = &mut channels[self.up().index()];
        if self.state.room.remove_heading {
            let is_root = self.state.room.heading == Some(Heading::Root(angles));
            let start = if is_root { *self.heading.get_or_init(|| heading[0]) } else { self.start_heading() };
            *heading = angles::unwrap(heading.iter().map(|heading| heading - start).collect(), 0.0, false);
        }
        channels
    }

    /// One coordinate of a point in the room.
    fn coordinate(&self, point: &Point, axis: usize) -> Vec<f64> {
        let own = |axis: usize| point[axis].map_or_else(|| vec![0.0; self.frames()], |at| fill(self.raw(at)));
        let Some(carrier) = self.carrier else { return own(axis) };
        let [x, y, z] = [0, 1, 2].map(own);
        (0..x.len()).map(|t| carrier.transform_point(&[x[t], y[t], z[t]].into())[axis]).collect()
    }

    /// One coordinate of a point, as seen from where the trial starts.
    fn placed(&self, point: &Point, axis: usize) -> Vec<f64> {
        let room = &self.state.room;
        let from_start = |axis: usize| {
            let start = self.start_position(axis);
            self.coordinate(point, axis).into_iter().map(move |value| value - start)
        };
        match room.turns(point) {
            _ if room.is_up(axis) => self.coordinate(point, axis),
            Some([left, forward]) => {
                let (sin, cos) = self.start_heading().to_radians().sin_cos();
                let (of_left, of_forward) = if axis == left { (cos, -sin) } else { (sin, cos) };
                let start = if room.remove_position { 0.0 } else { self.start_position(axis) };
                from_start(left).zip(from_start(forward)).map(|(l, f)| of_left * l + of_forward * f + start).collect()
            }
            None if room.remove_position => from_start(axis).collect(),
            None => self.coordinate(point, axis),
        }
    }

    fn start_position(&self, axis: usize) -> f64 {
        *self.origin[axis].get_or_init(|| {
            let points = self.state.room.origin.iter().filter(|point| point[axis].is_some());
            let starts: Vec<f64> = points.map(|point| self.coordinate(point, axis)[0]).collect();
            starts.iter().sum::<f64>() / starts.len().max(1) as f64
        })
    }

    /// In degrees about the up axis.
    fn start_heading(&self) -> f64 {
        *self.heading.get_or_init(|| match self.state.room.heading {
            None => 0.0,
            Some(Heading::Root(angles)) => self.in_room(angles)[self.up().index()][0],
            Some(Heading::Markers { left, right }) => {
                let [l, r] = [left, right].map(|marker| body_axes(self.up()).map(|axis| fill(self.raw(marker[axis]))));
                let across = |t: usize| Vector3::from_fn(|axis, _| l[axis][t] - r[axis][t]);
                // Someone who lies on one side has no heading by these markers until they turn over.
                let is_level = |across: &Vector3<f64>| across.xz().norm() > 0.4 * across.norm();
                let across = (0..self.frames()).map(across).find(is_level).unwrap_or_else(|| across(0));
                (-across.z).atan2(across.x).to_degrees()
            }
        })
    }
}
