//! What a sample of poses says about a body: its bones, its long axis and its width.

use dtw_lmnn_core::nalgebra::Vector3;
use dtw_lmnn_core::{Axis, Recording};

use crate::state::{Input, Point};
use crate::{Error, apply::matching, base::extremes::quantile};

/// The most that a typical bone's length varies beside the other bones, as its interquartile range over its median.
/// It is under 0.2 for a depth camera's skeletons, up to 0.3 in a picture, and over 0.5 for inertial sensors.
const VARIATION_AMONG_BONES: f64 = 0.35;
/// The same beside the size of the whole body, which shrinks when it curls up. This rules out signals that only swell
/// and fade together.
const VARIATION_IN_BODY: f64 = 0.6;
/// In a body that bends, some two joints change their distance by this share of its size. Jitter is far less.
const LEAST_BEND: f64 = 0.1;

/// A sample of whole poses. Each is about its own centre, and at the size of its trial's body.
pub(crate) struct Poses {
    /// For each joint, where it is in each pose.
    joints: Vec<Vec<Vector3<f64>>>,
}

impl Poses {
    /// About how many poses are looked at, from at most how many trials.
    const SAMPLE: (usize, usize) = (336, 48);
    /// Very many joints get fewer poses, so that about this many distances are measured.
    const DISTANCES: usize = 20_000_000;

    pub(crate) fn sample<'a>(
        points: &[Point],
        inputs: &[Input],
        recordings: impl IntoIterator<Item = &'a Recording, IntoIter: ExactSizeIterator>,
    ) -> Result<Self, Error> {
        let ((poses, trials), recordings) = (Self::SAMPLE, recordings.into_iter());
        let poses = (Self::DISTANCES / points.len().pow(2).max(1)).clamp(8, poses);
        let trials = recordings.len().min(trials).clamp(1, poses / 4);
        let (frames, stride) = (poses / trials, recordings.len().div_ceil(trials).max(1));
        let mut joints = vec![Vec::new(); points.len()];
        for recording in recordings.step_by(stride) {
            let columns = matching::locate(inputs, recording)?;
            let value = |at: usize, frame: usize| Some(recording.channel_values(columns[at]?)?[frame]);
            let place =
                |point: &Point, frame| point.map(|at| at.map_or(0.0, |at| value(at, frame).unwrap_or(f64::NAN)));
            let pose = |glimpse: usize| {
                let frame = recording.frames() * (2 * glimpse + 1) / (2 * frames);
                centred(points.iter().map(|point| place(point, frame).into()).collect())
            };
            let poses: Vec<Vec<Vector3<f64>>> = (0..frames).filter_map(pose).collect();
            let reaches = poses.iter().flatten().map(Vector3::norm).filter(|reach| reach.is_finite());
            let size = quantile(&mut reaches.collect::<Vec<_>>(), 0.5);
            for pose in poses.iter().filter(|_| size > 0.0) {
                joints.iter_mut().zip(pose).for_each(|(joint, place)| joint.push(place / size));
            }
        }
        Ok(Self { joints })
    }

    /// The vector from one joint to another, in the poses that have both.
    fn spans(&self, [from, to]: [usize; 2]) -> impl Iterator<Item = Vector3<f64>> {
        self.joints[to].iter().zip(&self.joints[from]).map(|(to, from)| to - from).filter(|span| span.sum().is_finite())
    }

    /// The tree that joins each joint to one that always stays near it: a minimum spanning tree, by Prim's method.
    pub(crate) fn bones(&self) -> Vec<[usize; 2]> {
        let mut open: Vec<([usize; 2], f64)> = (1..self.joints.len()).map(|to| ([0, to], f64::INFINITY)).collect();
        let (mut bones, mut newest, mut squares) = (Vec::new(), 0, Vec::new());
        while !open.is_empty() {
            for (bone, reach) in &mut open {
                squares.clear();
                squares.extend(self.spans([newest, bone[1]]).map(|span| span.norm_squared()));
                let from_newest = quantile(&mut squares, 0.9);
                if from_newest < *reach {
                    (bone[0], *reach) = (newest, from_newest);
                }
            }
            let nearest = (0..open.len()).min_by(|&a, &b| open[a].1.total_cmp(&open[b].1)).unwrap_or(0);
            let (bone, _) = open.remove(nearest);
            newest = bone[1];
            bones.push(bone);
        }
        bones
    }

    /// Whether most bones keep their length, however large the subject is and however far from the camera.
    pub(crate) fn is_body(&self) -> bool {
        let lengths = |&[a, b]: &[usize; 2]| self.joints[a].iter().zip(&self.joints[b]).map(|(a, b)| (a - b).norm());
        let bones: Vec<Vec<f64>> = self.bones().iter().map(|bone| lengths(bone).collect()).collect();
        let seen = |pose: usize| bones.iter().map(move |bone| bone[pose]).filter(|length| length.is_finite());
        let totals: Vec<(f64, f64)> =
            (0..self.joints[0].len()).map(|pose| (seen(pose).sum(), seen(pose).count() as f64)).collect();
        let is_steady = |bone: &&Vec<f64>| {
            let beside_others =
                bone.iter().zip(&totals).map(|(length, (sum, count))| length * (count - 1.0) / (sum - length));
            variation(beside_others) < VARIATION_AMONG_BONES && variation(bone.iter().copied()) < VARIATION_IN_BODY
        };
        2 * bones.iter().filter(is_steady).count() > bones.len()
    }

    /// Whether the points move against each other, as those on one stiff object do not.
    pub(crate) fn bends(&self) -> bool {
        self.pairs().any(|pair| {
            let mut distances = Vec::from_iter(self.spans(pair).map(|span| span.norm()));
            quantile(&mut distances, 0.98) - quantile(&mut distances, 0.02) > LEAST_BEND
        })
    }

    fn pairs(&self) -> impl Iterator<Item = [usize; 2]> {
        (0..self.joints.len()).flat_map(|a| (0..a).map(move |b| [b, a]))
    }

    /// The axis along which the body is clearly longer than along the others, as someone who stands is.
    pub(crate) fn tall_axis(&self) -> Option<Axis> {
        let places = self.joints.iter().flatten().filter(|place| place.sum().is_finite());
        let spread: Vector3<f64> = places.map(Vector3::abs).sum();
        let towers = |axis: &Axis| spread.iter().filter(|&&other| 2.0 * other < spread[axis.index()]).count() == 2;
        Axis::ALL.into_iter().find(towers)
    }

    /// The two joints that most reliably stay far apart across the body, as the shoulders do.
    pub(crate) fn widest_pair(&self, up: Axis) -> Option<[usize; 2]> {
        let width = |pair: [usize; 2]| {
            let level = self.spans(pair).map(|span| span.norm_squared() - span[up.index()].powi(2));
            (pair, quantile(&mut level.collect::<Vec<_>>(), 0.1))
        };
        let widths = self.pairs().map(width).filter(|(_, width)| *width > 0.0);
        widths.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(pair, _)| pair)
    }
}

/// The interquartile range over the median, gaps aside.
fn variation(lengths: impl Iterator<Item = f64>) -> f64 {
    let mut lengths: Vec<f64> = lengths.filter(|length| length.is_finite()).collect();
    let [low, middle, high] = [0.25, 0.5, 0.75].map(|share| quantile(&mut lengths, share));
    (high - low) / middle
}

/// The pose less the mean of its visible joints; `None` if it has none, or all are in one place.
fn centred(pose: Vec<Vector3<f64>>) -> Option<Vec<Vector3<f64>>> {
    let seen = || pose.iter().filter(|place| place.sum().is_finite());
    let first = seen().next()?;
    let centre = seen().sum::<Vector3<f64>>() / seen().count() as f64;
    seen().any(|place| place != first).then(|| pose.iter().map(|place| place - centre).collect())
}
