//! Finds the axis that points up, where the files do not say.
//!
//! Each test is a vote among the trials, so that someone lying down does not upset it, nor one fold more or less.

use dtw_lmnn_core::nalgebra::Vector3;
use dtw_lmnn_core::{Axis, Skeleton};

use crate::apply::{parts::Part, trial::Trial};
use crate::base::anatomy;
use crate::state::{Input, Triple, UpSource};

/// How many frames of a trial are looked at.
const GLIMPSES: usize = 9;
/// Fewer markers than this do not outline a body.
const SHAPE_MARKERS: usize = 6;

/// A left and a right marker.
pub(crate) type Pair = [Triple; 2];

/// The training data, sorted into joints and markers.
pub(crate) struct Scene<'a> {
    pub(crate) inputs: &'a [Input],
    pub(crate) parts: &'a [Part],
    pub(crate) trials: &'a [Trial<'a>],
}

/// Whether more than half of the trials that have an answer say yes.
pub(crate) fn mostly(trials: &[Trial], test: impl Fn(&Trial) -> Option<bool>) -> bool {
    share(trials, test) > 0.5
}

fn share(trials: &[Trial], test: impl Fn(&Trial) -> Option<bool>) -> f64 {
    let answers: Vec<bool> = trials.iter().filter_map(test).collect();
    answers.iter().filter(|&&yes| yes).count() as f64 / answers.len().max(1) as f64
}

/// Evenly spaced frames, from the first to the last.
pub(crate) fn glimpses(trial: &Trial) -> impl Iterator<Item = usize> + use<> {
    let (start, span) = (trial.window.start, trial.window.len() - 1);
    (0..GLIMPSES).map(move |glimpse| start + span * glimpse / (GLIMPSES - 1))
}

/// The vector from the right marker to the left one, in a few frames.
pub(crate) fn spans(pair: &Pair, trial: &Trial) -> impl Iterator<Item = Vector3<f64>> {
    glimpses(trial).filter_map(|frame| Some(trial.point(pair[0], frame)? - trial.point(pair[1], frame)?))
}

fn is_along(vector: Vector3<f64>, axis: Axis, cosine: f64) -> bool {
    vector[axis.index()].abs() > cosine * vector.norm()
}

/// Whether the line between two markers mostly runs along an axis.
pub(crate) fn lies_along(pair: &Pair, axis: Axis, trials: &[Trial]) -> bool {
    mostly(trials, |trial| Some(spans(pair, trial).all(|span| is_along(span, axis, 0.7))))
}

/// The vector from the joint that carries the trunk to the head, or else to the upper trunk, in the rest pose.
pub(crate) fn spine(skeleton: &Skeleton) -> Option<Vector3<f64>> {
    let joints = skeleton.joints();
    let on_trunk = || joints.iter().rfind(|joint| anatomy::is_upper_trunk(joint.name()));
    let head = joints.iter().find(|joint| anatomy::is_head(joint.name())).or_else(on_trunk)?;
    Some(Vector3::from(head.position()) - Vector3::from(joints[0].position()))
}

fn mean(points: impl Iterator<Item = Vector3<f64>>) -> Option<Vector3<f64>> {
    let (sum, count) = points.fold((Vector3::zeros(), 0.0), |(sum, count), point| (sum + point, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

impl Scene<'_> {
    /// Whether anything has a place or a heading in the room.
    pub(crate) fn has_room(&self) -> bool {
        self.parts.iter().any(|part| part.is_placed() || part.in_room && part.rotation.is_some())
    }

    /// Whether the root holds the head along Z. If it is below the floor or far above it, the body lies instead.
    pub(crate) fn stands_on_z(&self, root: &Part) -> bool {
        mostly(self.trials, |trial| self.is_on_z(root, trial, trial.middle()))
    }

    fn is_on_z(&self, root: &Part, trial: &Trial, frame: usize) -> Option<bool> {
        let head = trial.euler(self.inputs, root.rotation?).at(frame) * spine(trial.recording.skeleton()?)?;
        let height = root.point().and_then(|point| trial.point(point, frame)).map(|position| position.z);
        let stands = head.z > 0.8 * head.norm() && height.is_none_or(|z| (-0.3..3.0).contains(&(z / head.norm())));
        // A frame in a gap has no say.
        head.z.is_finite().then_some(stands)
    }

    pub(crate) fn markers(&self) -> Vec<(&str, Triple)> {
        self.parts.iter().filter(|part| part.in_room).filter_map(|part| Some((&*part.name, part.point()?))).collect()
    }

    /// The markers whose names say how high they are on the body.
    pub(crate) fn levels(&self) -> Vec<(usize, Triple)> {
        self.markers().into_iter().filter_map(|(name, point)| Some((anatomy::level(name)?, point))).collect()
    }

    /// Whether the trial's body runs along another axis than `up`, from start to end.
    pub(crate) fn stands_on_other_axis(&self, trial: &Trial, up: Axis, levels: &[(usize, Triple)]) -> bool {
        if trial.recording.skeleton().is_some() {
            let root = self.parts.iter().find(|part| part.in_room && part.rotation.is_some()).filter(|_| up == Axis::Y);
            return root
                .is_some_and(|root| glimpses(trial).all(|frame| self.is_on_z(root, trial, frame) == Some(true)));
        }
        let Some(found) = by_names(levels, std::slice::from_ref(trial)).filter(|&axis| axis != up) else {
            return false;
        };
        // Someone who lies down is near the floor. Someone who stands has their feet on it, along the other axis.
        Cloud::new(&self.markers(), trial).is_some_and(|cloud| cloud.starts_at_zero(found))
    }

    pub(crate) fn of_markers(&self, markers: &[(&str, Triple)], pair: Option<&Pair>) -> Option<(Axis, UpSource)> {
        let named = by_names(&self.levels(), self.trials).map(|axis| (axis, UpSource::Names));
        named.or_else(|| self.by_geometry(markers, pair).map(|axis| (axis, UpSource::Geometry)))
    }

    /// Rules out the axes along which the body travels or is wide. Of several that are left, the up axis is the one on
    /// which the markers stay above the floor, and it must be the one along which they spread most, if there is such.
    fn by_geometry(&self, markers: &[(&str, Triple)], pair: Option<&Pair>) -> Option<Axis> {
        let clouds: Vec<Cloud> = self.trials.iter().filter_map(|trial| Cloud::new(markers, trial)).collect();
        let clouds_where = |test: &dyn Fn(&Cloud) -> bool| {
            clouds.iter().filter(|cloud| test(cloud)).count() as f64 / clouds.len() as f64
        };
        let is_level = |axis: Axis| {
            let across = |trial: &Trial| Some(spans(pair?, trial).any(|span| is_along(span, axis, 0.7)));
            let travels = |cloud: &Cloud| cloud.travel[axis.index()].abs() > 4.0 * cloud.spread.norm();
            share(self.trials, across) > 0.25 || clouds_where(&travels) > 0.25
        };
        let is_tall = |axis: &Axis| {
            let towers = |cloud: &Cloud| cloud.spread.iter().filter(|&&s| 1.3 * s < cloud.spread[axis.index()]).count();
            clouds_where(&|cloud| towers(cloud) == 2) > 0.5
        };
        let is_above_floor =
            |axis: &Axis| clouds_where(&|cloud| cloud.lowest[axis.index()] > -0.2 * cloud.spread.norm()) > 0.9;

        // Walkways and treadmills tend to run along X, so it counts as up only for a body that stands on its zero.
        let stands = clouds_where(&|cloud| cloud.lowest.x < 0.4 * cloud.spread.norm()) > 0.9;

        let open: Vec<Axis> = Axis::ALL.into_iter().filter(|&axis| !is_level(axis)).collect();
        let above: Vec<Axis> =
            open.iter().copied().filter(is_above_floor).filter(|&a| a != Axis::X || stands).collect();
        match (&open[..], open.iter().copied().find(is_tall), &above[..]) {
            _ if clouds.is_empty() => None,
            (&[only], _, _) => Some(only),
            (_, Some(tall), _) => (above.contains(&tall) && markers.len() >= SHAPE_MARKERS).then_some(tall),
            (_, None, &[above]) if pair.is_some() => Some(above),
            _ => None,
        }
    }
}

/// The axis from the lowest part of the body that the names tell of to the highest.
fn by_names(levels: &[(usize, Triple)], trials: &[Trial]) -> Option<Axis> {
    let (low, high) = (levels.iter().min()?.0, levels.iter().max()?.0);
    let centre = |trial: &Trial, frame: usize, level: usize| {
        mean(levels.iter().filter(|marker| marker.0 == level).filter_map(|marker| trial.point(marker.1, frame)))
    };
    let rise = |trial: &Trial| {
        mean(glimpses(trial).filter_map(|frame| Some(centre(trial, frame, high)? - centre(trial, frame, low)?)))
    };
    let rises: Vec<Vector3<f64>> = trials.iter().filter_map(rise).collect();
    Axis::ALL
        .into_iter()
        .find(|&axis| 2 * rises.iter().filter(|&&rise| is_along(rise, axis, 0.8)).count() > rises.len())
}

/// The shape and path of a trial's markers.
struct Cloud {
    /// The standard deviation of the markers along each axis, in the middle frame.
    spread: Vector3<f64>,
    lowest: Vector3<f64>,
    /// From the first frame's centroid to the last's.
    travel: Vector3<f64>,
}

/// Whether the lowest of these points is far from zero in most trials.
pub(crate) fn is_off_floor(points: &[(&str, Triple)], up: Axis, trials: &[Trial]) -> bool {
    let is_off = |trial: &Trial| Cloud::new(points, trial).map(|cloud| !cloud.starts_at_zero(up));
    mostly(trials, |trial| is_off(trial).filter(|_| trial.recording.skeleton().is_none()))
}

impl Cloud {
    fn starts_at_zero(&self, axis: Axis) -> bool {
        self.lowest[axis.index()].abs() < 0.5 * self.spread.max()
    }

    fn new(markers: &[(&str, Triple)], trial: &Trial) -> Option<Self> {
        let points = |frame: usize| markers.iter().filter_map(move |(_, point)| trial.point(*point, frame));
        let centre = mean(points(trial.middle())).filter(|_| markers.len() > 1)?;
        Some(Self {
            spread: mean(points(trial.middle()).map(|point| (point - centre).map(|d| d * d)))?.map(f64::sqrt),
            lowest: glimpses(trial).flat_map(points).reduce(|a, b| a.inf(&b))?,
            travel: mean(points(trial.window.end - 1))? - mean(points(trial.window.start))?,
        })
    }
}
