//! A walker, recorded by markers or as a skeleton. Its own axes are x to the left, y up and z forward, in metres.

use std::sync::Arc;

use dtw_lmnn_core::nalgebra::{Isometry3, Rotation3, Translation3, UnitQuaternion, Vector3};
use dtw_lmnn_core::{Axis, Channel, Joint, Recording, RotationOrder, Skeleton, Unit};

use crate::support::{Columns, recording};

pub(crate) const FRAMES: usize = 120;
pub(crate) const ZYX: RotationOrder = [Axis::Z, Axis::Y, Axis::X];
pub(crate) const ZXY: RotationOrder = [Axis::Z, Axis::X, Axis::Y];

/// The left markers of a few sets, each with the name of its twin: pelvis, shoulder, heel and wrist.
pub(crate) const PLUG_IN_GAIT: [[&str; 2]; 4] =
    [["LASI", "RASI"], ["LSHO", "RSHO"], ["LHEE", "RHEE"], ["LWRA", "RWRA"]];
pub(crate) const HELEN_HAYES: [[&str; 2]; 4] =
    [["L.ASIS", "R.ASIS"], ["L.Shoulder", "R.Shoulder"], ["L.Heel", "R.Heel"], ["L.Wrist", "R.Wrist"]];
pub(crate) const GERMAN: [[&str; 2]; 4] =
    [["Becken_L", "Becken_R"], ["Arm_L", "Arm_R"], ["Ferse_L", "Ferse_R"], ["Hand_L", "Hand_R"]];
pub(crate) const NUMBERED: [[&str; 2]; 4] = [["M1", "M2"], ["M3", "M4"], ["M5", "M6"], ["M7", "M8"]];

#[derive(Debug, Clone, Copy)]
pub(crate) struct Walker {
    /// Where it starts on the floor.
    pub(crate) start: [f64; 2],
    /// The way it faces at first, in degrees.
    pub(crate) heading: f64,
    /// How far it turns to the left on the way.
    pub(crate) turn: f64,
    pub(crate) up: Axis,
    /// The file's unit of length, in metres.
    pub(crate) unit: f64,
    pub(crate) order: RotationOrder,
}

impl Default for Walker {
    fn default() -> Self {
        Self { start: [0.0, 0.0], heading: 0.0, turn: 0.0, up: Axis::Y, unit: 0.001, order: ZYX }
    }
}

pub(crate) fn about(axis: Axis, degrees: f64) -> UnitQuaternion<f64> {
    UnitQuaternion::from_axis_angle(&Vector3::ith_axis(axis.index()), degrees.to_radians())
}

/// The principal Euler angles of a rotation, by axis.
fn euler(rotation: &UnitQuaternion<f64>, order: RotationOrder) -> [f64; 3] {
    let (r, [i, j, k]) = (Rotation3::from(*rotation), order.map(Axis::index));
    let sign = if (i + 1) % 3 == j { 1.0 } else { -1.0 };
    let mut angles = [0.0; 3];
    angles[i] = (-sign * r[(j, k)]).atan2(r[(k, k)]);
    angles[j] = (sign * r[(i, k)]).atan2(r[(i, i)].hypot(r[(i, j)]));
    angles[k] = (-sign * r[(i, j)]).atan2(r[(i, i)]);
    angles.map(f64::to_degrees)
}

pub(crate) fn rotation_columns(
    joint: &str,
    order: RotationOrder,
    rotation: impl Fn(usize) -> UnitQuaternion<f64>,
) -> Columns {
    let channel = |axis| Channel::rotation(joint, axis).with_unit(Unit::Degrees).with_rotation_order(order);
    order.map(|axis| (channel(axis), (0..FRAMES).map(|t| euler(&rotation(t), order)[axis.index()]).collect())).into()
}

pub(crate) fn position_columns(channel: impl Fn(Axis) -> Channel, position: impl Fn(usize) -> Vector3<f64>) -> Columns {
    Axis::ALL.map(|axis| (channel(axis), (0..FRAMES).map(|t| position(t)[axis.index()]).collect())).into()
}

fn stride(t: usize) -> f64 {
    (t as f64 * 0.2).sin()
}

impl Walker {
    /// A few walks from different places, with turns both ways.
    pub(crate) fn trials(self) -> [Self; 3] {
        [(1.0, 20.0, 90.0), (-2.0, 130.0, -45.0), (0.5, -100.0, 0.0)].map(|(x, heading, turn)| Self {
            start: [x, -x],
            heading,
            turn,
            ..self
        })
    }

    pub(crate) fn turned(&self, t: usize) -> f64 {
        self.turn * t as f64 / (FRAMES - 1) as f64
    }

    /// The pose of the pelvis, with Y up.
    pub(crate) fn pelvis(&self, t: usize) -> Isometry3<f64> {
        let facing = |t| about(Axis::Y, self.heading + self.turned(t));
        let path: Vector3<f64> = (0..t).map(|t| facing(t) * Vector3::z() * 0.02).sum();
        let place = path + Vector3::new(self.start[0], 0.95 + 0.02 * stride(2 * t), self.start[1]);
        let tilt = about(Axis::X, 5.0 + 2.0 * stride(t)) * about(Axis::Z, 3.0 * stride(t));
        Isometry3::from_parts(Translation3::from(place), facing(t) * tilt)
    }

    /// From the walker's axes to the file's.
    fn stand(&self) -> UnitQuaternion<f64> {
        about(Axis::X, if self.up == Axis::Z { 90.0 } else { 0.0 })
    }

    pub(crate) fn markers(&self, names: [[&str; 2]; 4]) -> Recording {
        let places = [[0.12, 0.0, 0.0], [0.2, 0.5, 0.0], [0.1, -0.9, 0.3], [0.3, -0.1, -0.2]];
        let mut columns = Columns::new();
        for (pair, [x, y, swing]) in names.into_iter().zip(places) {
            for (name, side) in pair.into_iter().zip([1.0, -1.0]) {
                let local = |t| [side * x, y, side * swing * stride(t)].into();
                columns.extend(position_columns(
                    |axis| Channel::marker(name, axis).with_unit(Unit::Metres(self.unit)),
                    |t| self.stand() * self.pelvis(t).transform_point(&local(t)).coords / self.unit,
                ));
            }
        }
        recording("walk", columns).with_frame_rate(100.0).unwrap()
    }

    /// The tree of [`skeleton`](Self::skeleton), with the hips as the root or below a joint `carrier`.
    pub(crate) fn bones(&self, carrier: Option<&str>) -> Arc<Skeleton> {
        let joint = |name: &str, parent, at: [f64; 3]| {
            Joint::new(name, parent, (self.stand() * Vector3::from(at) / self.unit).into())
        };
        let mut joints: Vec<Joint> = carrier.map(|name| joint(name, None, [0.0; 3])).into_iter().collect();
        let hips = joints.len();
        joints.extend([
            joint("root", hips.checked_sub(1), [0.0; 3]),
            joint("head", Some(hips), [0.0, 0.6, 0.0]),
            joint("lfemur", Some(hips), [0.1, -0.1, 0.0]),
            joint("ltibia", Some(hips + 2), [0.1, -0.5, 0.0]),
            joint("rfemur", Some(hips), [-0.1, -0.1, 0.0]),
        ]);
        Arc::new(Skeleton::new(joints).unwrap())
    }

    /// As BVH has it: the lengths have no unit, and nothing says which axis is up.
    pub(crate) fn skeleton(&self) -> Recording {
        let in_file = |rotation| self.stand() * rotation * self.stand().inverse();
        let thigh = |side: f64, t| {
            about(Axis::Z, side * 20.0 + stride(t))
                * about(Axis::Y, 8.0 * stride(t))
                * about(Axis::X, side * 30.0 * stride(t))
        };
        let knee = Channel::rotation("ltibia", Axis::X).with_unit(Unit::Degrees).with_rotation_order(self.order);
        let columns = [
            position_columns(
                |axis| Channel::translation("root", axis),
                |t| self.stand() * self.pelvis(t).translation.vector / self.unit,
            ),
            rotation_columns("root", self.order, |t| in_file(self.pelvis(t).rotation)),
            rotation_columns("lfemur", self.order, |t| in_file(thigh(1.0, t))),
            vec![(knee, (0..FRAMES).map(|t| 30.0 + 30.0 * stride(t)).collect())],
            rotation_columns("rfemur", self.order, |t| in_file(thigh(-1.0, t))),
        ];
        recording("walk", columns.concat()).with_skeleton(self.bones(None))
    }
}
