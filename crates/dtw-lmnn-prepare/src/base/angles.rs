//! Gives a rotation the same continuous values however it was spelled. Angles are in degrees.

use dtw_lmnn_core::nalgebra::{Quaternion, UnitQuaternion, Vector3, Vector4};
use dtw_lmnn_core::{Axis, RotationOrder};

use crate::base::{extremes::quantile, gaps::fill};

pub(crate) const DEFAULT_ORDER: RotationOrder = [Axis::Z, Axis::Y, Axis::X];

/// No joint turns this far from its rest. Files that say so have spun it through a tracking fault, so the angle is
/// taken back by a full turn, instead of staying 360° off for the rest of the trial.
const JOINT_REACH: f64 = 270.0;

/// Moves a tie off the round values that files hold, so that rounding cannot decide between 180° and −180°.
const NUDGE: f64 = 1e-7;

/// Rounding and filters move a quaternion's length by less than this share.
pub(crate) const LENGTH_ERROR: f64 = 0.1;

/// The axes to the left, up and forward, for a body that faces +Z when Y is up, and +X when Z is up.
pub(crate) fn body_axes(up: Axis) -> [usize; 3] {
    [2, 0, 1].map(|step| (up.index() + step) % 3)
}

/// A joint's Euler angles over a recording.
pub(crate) struct Euler<'a> {
    pub(crate) order: RotationOrder,
    /// The values about x, y and z, with the degrees in their unit. An axis that the joint lacks has no values.
    pub(crate) angles: [(&'a [f64], f64); 3],
}

impl Euler<'_> {
    /// The rotation in one frame; NaN in a gap.
    pub(crate) fn at(&self, frame: usize) -> UnitQuaternion<f64> {
        let [a, b, c] = self.order.map(|axis| {
            let (values, degrees) = self.angles[axis.index()];
            let angle = values.get(frame).map_or(0.0, |angle| (angle * degrees).to_radians());
            UnitQuaternion::from_axis_angle(&Vector3::ith_axis(axis.index()), angle)
        });
        a * b * c
    }
}

/// `angle`, moved by whole turns to within half a turn of `target`.
fn near(angle: f64, target: f64) -> f64 {
    angle - 360.0 * ((angle - target) / 360.0 - NUDGE).round()
}

/// Makes one angle continuous, starting within half a turn of `centre`. Gaps stay.
pub(crate) fn unwrap(mut angles: Vec<f64>, centre: f64, is_hinge: bool) -> Vec<f64> {
    let mut previous = centre;
    for angle in angles.iter_mut().filter(|angle| !angle.is_nan()) {
        previous = near(*angle, previous);
        *angle = previous;
    }
    let mut angles = fill(angles);
    let mut turns = 0.0;
    for angle in angles.iter_mut().filter(|_| is_hinge) {
        if (*angle + turns - centre).abs() > JOINT_REACH + NUDGE {
            turns = near(*angle, centre) - *angle;
        }
        *angle += turns;
    }
    angles
}

/// Chooses the sign of each quaternion so that the path is continuous, and bridges its gaps.
pub(crate) fn connect(rotations: impl Iterator<Item = UnitQuaternion<f64>>) -> Vec<UnitQuaternion<f64>> {
    let mut path: Vec<Vector4<f64>> = rotations.map(|rotation| rotation.coords).collect();
    let mut previous = Vector4::zeros();
    for q in path.iter_mut().filter(|q| !q.w.is_nan()) {
        previous = if q.dot(&previous) < 0.0 { -*q } else { *q };
        *q = previous;
    }
    if !path.iter().any(|q| q.w.is_nan()) {
        return path.into_iter().map(|q| UnitQuaternion::new_unchecked(q.into())).collect();
    }
    let [x, y, z, w] = [0, 1, 2, 3].map(|part| fill(path.iter().map(|q| q[part]).collect()));
    (0..path.len()).map(|t| UnitQuaternion::new_normalize(Quaternion::new(w[t], x[t], y[t], z[t]))).collect()
}

/// The x, y and z of each rotation's axis times its angle.
///
/// For a turn about one axis this is the Euler angle, and for small turns nearly so. But it has no order and no gimbal
/// lock. Of the two vectors that spell the first rotation, that with quaternion component `pivot` positive is taken.
pub(crate) fn rotation_vectors(path: &[UnitQuaternion<f64>], pivot: usize) -> [Vec<f64>; 3] {
    let lean = |q: &UnitQuaternion<f64>| q.coords[pivot] + NUDGE * q.coords.dot(&Vector4::new(0.8, 0.5, 0.2, 0.0));
    let mut sign = path.first().map_or(1.0, |first| lean(first).signum());
    let least_w = (JOINT_REACH / 2.0).to_radians().cos() - NUDGE;
    let vector = |q: &UnitQuaternion<f64>| {
        if sign * q.w < least_w {
            sign = -sign;
        }
        let sine = q.imag().norm();
        let angle = 2.0 * sine.atan2(sign * q.w).to_degrees();
        if sine == 0.0 { Vector3::zeros() } else { q.imag() * (sign * angle / sine) }
    };
    components(&path.iter().map(vector).collect::<Vec<_>>())
}

/// Each rotation as a continuous heading about `up` and a tilt about the other two axes, indexed by axis.
///
/// With Y up these are the angles of `Ry·Rx·Rz`. Those lock when the body lies on its back or front, where the heading
/// would spin with every tremor. So between 45° and 75° of pitch they fade into the twist about Y and the swing that is
/// left, which are smooth there.
pub(crate) fn heading_and_tilt(path: &[UnitQuaternion<f64>], up: Axis) -> [Vec<f64>; 3] {
    let axes = body_axes(up);
    let mut previous: Option<Vector3<f64>> = None;
    let decompose = |q: &UnitQuaternion<f64>| {
        let [x, y, z] = axes.map(|axis| q.coords[axis]);
        let q = UnitQuaternion::new_unchecked(Quaternion::new(q.w, x, y, z));
        let euler = euler_yxz(&q);
        let last = previous.unwrap_or(Vector3::y() * near(euler.y, 0.0));
        let steep = ((euler.x.abs() - 45.0) / 30.0).clamp(0.0, 1.0);
        let target = if steep > 0.0 { twist_and_swing(&q).zip_map(&last, near) } else { last };

        let flipped = Vector3::new(180.0 - euler.x, euler.y + 180.0, euler.z + 180.0);
        let [euler, flipped] = [euler, flipped].map(|angles| angles.zip_map(&target, near));
        let euler = if (flipped - target).norm() < (euler - target).norm() { flipped } else { euler };
        *previous.insert(euler.lerp(&target, steep * steep * (3.0 - 2.0 * steep)))
    };
    let mut angles = components(&path.iter().map(decompose).collect::<Vec<_>>());
    angles.rotate_right(axes[0]);
    angles
}

fn euler_yxz(q: &UnitQuaternion<f64>) -> Vector3<f64> {
    let r = q.to_rotation_matrix().into_inner();
    Vector3::new((-r.m23).atan2(r.m21.hypot(r.m22)), r.m13.atan2(r.m33), r.m21.atan2(r.m22)).map(f64::to_degrees)
}

/// The twist about Y as y, and the rotation vector of what is left as x and z.
fn twist_and_swing(q: &UnitQuaternion<f64>) -> Vector3<f64> {
    let twist = 2.0 * q.j.atan2(q.w);
    let swing = (UnitQuaternion::from_axis_angle(&Vector3::y_axis(), -twist) * q).scaled_axis();
    Vector3::new(swing.x, twist, swing.z).map(f64::to_degrees)
}

fn components(vectors: &[Vector3<f64>]) -> [Vec<f64>; 3] {
    [0, 1, 2].map(|axis| vectors.iter().map(|vector| vector[axis]).collect())
}

/// The path that starts with its part `pivot` positive and never flips. A frame of another length than most, such as a
/// row of zeros, is a gap.
pub(crate) fn settle_signs(parts: [&[f64]; 4], pivot: usize) -> [Vec<f64>; 4] {
    let mut path: Vec<Vector4<f64>> = (0..parts[0].len()).map(|frame| parts.map(|part| part[frame]).into()).collect();
    let mut lengths: Vec<f64> = path.iter().map(Vector4::norm).filter(|length| length.is_normal()).collect();
    let usual_length = quantile(&mut lengths, 0.5);
    let mut previous = Vector4::zeros();
    for q in &mut path {
        if (q.norm() / usual_length - 1.0).abs() < LENGTH_ERROR {
            let lean = [q.dot(&previous), q[pivot], q[0], q[1], q[2], q[3]].into_iter().find(|&lean| lean != 0.0);
            // Adding zero turns −0 into 0.
            previous = (*q * lean.unwrap_or(1.0).signum()).add_scalar(0.0);
            *q = previous;
        } else {
            q.fill(f64::NAN);
        }
    }
    [0, 1, 2, 3].map(|part| path.iter().map(|q| q[part]).collect())
}
