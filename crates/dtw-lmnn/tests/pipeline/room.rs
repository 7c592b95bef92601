//! Where a trial took place, and how its file was written, must not reach the prediction.

use approx::assert_relative_eq;
use dtw_lmnn::Unit;
use dtw_lmnn::nalgebra::{Isometry3, UnitQuaternion, Vector3};
use dtw_lmnn::{Axis, Channel, Recording};

use crate::support::{accuracy, full, paper};

#[derive(Clone, Copy)]
enum System {
    Markers(Axis),
    Skeleton,
}

#[derive(Clone, Copy)]
struct Take {
    /// Degrees to the left, over the whole trial.
    turn: f64,
    pace: f64,
    start: [f64; 2],
    heading: f64,
    subject: &'static str,
    metres_per_unit: f64,
    reversed: bool,
}

impl Take {
    /// The pose of the pelvis, with Y up, in metres.
    fn pelvis(&self, frame: u32) -> Isometry3<f64> {
        let facing =
            |t| UnitQuaternion::new(Vector3::y() * (self.heading + self.turn * f64::from(t) / 39.0).to_radians());
        let path: Vector3<f64> = (0..frame).map(|t| facing(t) * Vector3::z() * 0.03).sum();
        let place = path + Vector3::new(self.start[0], 1.0 + 0.02 * self.swing(2 * frame), self.start[1]);
        let sway = UnitQuaternion::from_euler_angles(0.1 + 0.03 * self.swing(frame), 0.0, 0.05 * self.swing(frame));
        Isometry3::from_parts(place.into(), facing(frame) * sway)
    }

    fn swing(&self, frame: u32) -> f64 {
        (self.pace * f64::from(frame)).sin()
    }

    fn record(&self, system: System) -> Recording {
        let (mut columns, unit) = (Vec::new(), self.metres_per_unit);
        let mut add = |channel: &dyn Fn(Axis) -> Channel, value: &dyn Fn(u32) -> Vector3<f64>| {
            columns.extend(
                Axis::ALL.map(|axis| (channel(axis), (0..40).map(|t| value(t)[axis.index()]).collect::<Vec<_>>())),
            );
        };
        let named = |part: &str| format!("{}:{part}", self.subject);
        if let System::Markers(up) = system {
            let stand = UnitQuaternion::new(Vector3::x() * if up == Axis::Z { 90_f64.to_radians() } else { 0.0 });
            for (part, [x, y, reach]) in
                [("ASI", [0.12, 0.0, 0.0]), ("SHO", [0.2, 0.5, 0.05]), ("HEE", [0.1, -0.9, 0.3])]
            {
                for (side, sign) in [("L", 1.0), ("R", -1.0)] {
                    let place = |t| self.pelvis(t).transform_point(&[sign * x, y, sign * reach * self.swing(t)].into());
                    let channel =
                        |axis| Channel::marker(&named(&format!("{side}{part}")), axis).with_unit(Unit::Metres(unit));
                    add(&channel, &|t| stand * place(t).coords / unit);
                }
            }
        } else {
            let angles = |joint: &str, axis| {
                Channel::rotation(&named(joint), axis).with_unit(Unit::Degrees).with_rotation_order([
                    Axis::Z,
                    Axis::Y,
                    Axis::X,
                ])
            };
            let euler = |(x, y, z): (f64, f64, f64)| Vector3::new(x, y, z).map(f64::to_degrees);
            let translation = |axis| Channel::translation(&named("root"), axis).with_unit(Unit::Metres(unit));
            add(&translation, &|t| self.pelvis(t).translation.vector / unit);
            add(&|axis| angles("root", axis), &|t| euler(self.pelvis(t).rotation.euler_angles()));
            add(&|axis| angles("lfemur", axis), &|t| Vector3::new(30.0, 5.0, 2.0) * self.swing(t));
        }
        if self.reversed {
            columns.reverse();
        }
        let (channels, values): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
        let recording = Recording::from_channels("walk", channels, &values).unwrap();
        let recording = if matches!(system, System::Skeleton) { recording.with_up(Axis::Y) } else { recording };
        recording.with_label(if self.turn > 0.0 { "left" } else { "right" })
    }
}

#[test]
fn moving_turning_renaming_reordering_and_rescaling_change_no_prediction() {
    // In training, the start position gives the class away.
    let take = |at: u32| {
        let (side, step) = (if at.is_multiple_of(2) { 1.0 } else { -1.0 }, f64::from(at));
        let (turn, pace, start) = (side * (60.0 + 9.0 * step), 0.3 + 0.01 * step, [4.0 * side, 0.1 * step]);
        Take { turn, pace, start, heading: 0.0, subject: "Anna", metres_per_unit: 0.001, reversed: false }
    };
    for system in [System::Skeleton, System::Markers(Axis::Y), System::Markers(Axis::Z)] {
        let train: Vec<_> = (0..12).map(|at| take(at).record(system)).collect();
        for model in [paper(), full()].map(|settings| settings.fit(&train).unwrap()) {
            for plain in [take(12), take(13)] {
                let changed = [
                    Take { start: [-plain.start[0], 30.0], ..plain },
                    Take { heading: 137.0, ..plain },
                    Take { subject: "Bo", ..plain },
                    Take { metres_per_unit: 1.0, ..plain },
                    Take { reversed: true, ..plain },
                ];
                let (expected, changed) =
                    (model.distances(&plain.record(system)).unwrap(), changed.map(|one| one.record(system)));
                assert_eq!(accuracy(&model, &changed), 1.0);
                for one in &changed {
                    assert_relative_eq!(model.distances(one).unwrap(), expected, max_relative = 1e-4);
                }
            }
        }
    }
}
