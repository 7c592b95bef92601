//! OpenPose's JSON: a file for each frame, with the keypoints of each person in view.

use serde::Deserialize;

use super::{from_json, people};
use crate::error::{Fault, Parsed, refuse};
use crate::{Error, frames, source::Source};

const BODY_25: &str = "Nose Neck RShoulder RElbow RWrist LShoulder LElbow LWrist MidHip RHip RKnee RAnkle LHip LKnee \
                       LAnkle REye LEye REar LEar LBigToe LSmallToe LHeel RBigToe RSmallToe RHeel";
const COCO: &str =
    "Nose Neck RShoulder RElbow RWrist LShoulder LElbow LWrist RHip RKnee RAnkle LHip LKnee LAnkle REye LEye REar LEar";
const MPI: &str = "Head Neck RShoulder RElbow RWrist LShoulder LElbow LWrist RHip RKnee RAnkle LHip LKnee LAnkle Chest";

#[derive(Deserialize)]
struct Frame {
    people: Vec<Person>,
}

/// Each list has x, y and a confidence for each keypoint; in three dimensions also z. Early versions left out `_2d`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Person {
    #[serde(alias = "pose_keypoints")]
    pose_keypoints_2d: Option<Vec<f64>>,
    #[serde(alias = "face_keypoints")]
    face_keypoints_2d: Option<Vec<f64>>,
    #[serde(alias = "hand_left_keypoints")]
    hand_left_keypoints_2d: Option<Vec<f64>>,
    #[serde(alias = "hand_right_keypoints")]
    hand_right_keypoints_2d: Option<Vec<f64>>,
    pose_keypoints_3d: Option<Vec<f64>>,
    face_keypoints_3d: Option<Vec<f64>>,
    hand_left_keypoints_3d: Option<Vec<f64>>,
    hand_right_keypoints_3d: Option<Vec<f64>>,
}

const PARTS: [&str; 4] = ["point", "face", "left_hand", "right_hand"];

impl Person {
    /// The values of each of the [`PARTS`], in 2 or 3 dimensions.
    fn parts(&self, dims: usize) -> [&[f64]; 4] {
        match dims {
            2 => [
                &self.pose_keypoints_2d,
                &self.face_keypoints_2d,
                &self.hand_left_keypoints_2d,
                &self.hand_right_keypoints_2d,
            ],
            _ => [
                &self.pose_keypoints_3d,
                &self.face_keypoints_3d,
                &self.hand_left_keypoints_3d,
                &self.hand_right_keypoints_3d,
            ],
        }
        .map(|part| part.as_deref().unwrap_or_default())
    }

    /// Where the keypoints of the first part that it has are in the picture, as far as they were seen.
    fn outline(&self, dims: usize) -> people::Outline {
        let part = self.parts(dims).into_iter().find(|part| !part.is_empty()).unwrap_or_default();
        part.chunks_exact(dims + 1).map(|point| (point[dims] > 0.0).then(|| [point[0], point[1]])).collect()
    }
}

/// The names of the columns, and a row for each of the `files`, which come with their frames' numbers. The rows
/// follow one person, and are empty where that person is out of view.
pub(crate) fn rows(take: Source, files: &[(Source, usize, &[u8])]) -> Result<(Vec<String>, Vec<Vec<f64>>), Error> {
    let parse =
        |&(file, _, bytes): &(Source, _, _)| from_json::<Frame>(bytes).map_err(|fault| fault.in_file(file.path));
    let frames: Vec<Frame> = files.iter().map(parse).collect::<Result<_, _>>()?;
    let everyone = || frames.iter().flat_map(|frame| &frame.people);
    let dims = if everyone().any(|person| person.parts(3).iter().any(|part| !part.is_empty())) { 3 } else { 2 };
    let sizes = [0, 1, 2, 3].map(|part| everyone().map(|person| person.parts(dims)[part].len()).max().unwrap_or(0));

    let in_take = |fault: Fault| fault.in_file(take.path);
    let columns = columns(sizes, dims).map_err(in_take)?;
    let outlines = |(frame, file): (&Frame, &(_, usize, _))| {
        (file.1, frame.people.iter().map(|person| person.outline(dims)).collect())
    };
    let chosen = people::follow(take, frames.iter().zip(files).map(outlines).collect()).map_err(in_take)?;
    let row = |((frame, person), (file, ..)): ((&Frame, Option<usize>), &(Source, _, _))| {
        let values = person.map(|at| values(&frame.people[at], sizes, dims));
        values.unwrap_or(Ok(Vec::new())).map_err(|fault| fault.in_file(file.path))
    };
    Ok((columns, frames.iter().zip(chosen).zip(files).map(row).collect::<Result<_, _>>()?))
}

fn columns(sizes: [usize; 4], dims: usize) -> Parsed<Vec<String>> {
    frames::check_channels(sizes.iter().sum())?;
    let mut columns = Vec::new();
    for (part, size) in PARTS.into_iter().zip(sizes) {
        if size % (dims + 1) != 0 {
            refuse!("a list of {size} values is not one of keypoints, which have {} each", dims + 1);
        }
        let points = size / (dims + 1);
        let model =
            [BODY_25, COCO, MPI].into_iter().find(|model| part == PARTS[0] && model.split(' ').count() == points);
        for at in 0..points {
            let point = model.and_then(|model| model.split(' ').nth(at)).map_or(format!("{part}_{at}"), String::from);
            columns.extend(["x", "y", "z"][..dims].iter().chain(&["confidence"]).map(|axis| format!("{point}.{axis}")));
        }
    }
    if columns.is_empty() {
        refuse!("nobody is in any of its frames");
    }
    Ok(columns)
}

/// A keypoint that was not found is written as zeros, and is a gap.
fn values(person: &Person, sizes: [usize; 4], dims: usize) -> Parsed<Vec<f64>> {
    let mut row = Vec::new();
    for (part, size) in person.parts(dims).into_iter().zip(sizes) {
        if ![0, size].contains(&part.len()) {
            refuse!("a list of keypoints has {} values, and in other frames {size}", part.len());
        }
        let end = row.len() + size;
        for point in part.chunks_exact(dims + 1) {
            row.extend(point[..dims].iter().map(|&value| if point[dims] > 0.0 { value } else { f64::NAN }));
            row.push(point[dims]);
        }
        row.resize(end, f64::NAN);
    }
    Ok(row)
}
