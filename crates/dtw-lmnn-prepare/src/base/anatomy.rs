//! What the names of joints and markers say about the body.

use std::collections::HashMap;

/// The index in `joints` of the same joint on the other side of the body.
///
/// The side may be a word or a letter, at either end of the name or set apart within it, in any letter case.
///
/// ```
/// # use dtw_lmnn_prepare::mirror;
/// let joints = ["root", "lfemur", "rfemur", "LeftArm", "RightArm", "lowerback"];
/// assert_eq!(mirror("lfemur", &joints), Some(2));
/// assert_eq!(mirror("RightArm", &joints), Some(3));
/// assert_eq!(mirror("lowerback", &joints), None);
/// ```
pub fn mirror(joint: &str, joints: &[&str]) -> Option<usize> {
    let joints: Vec<String> = joints.iter().map(|name| name.to_ascii_lowercase()).collect();
    twins(joint).find_map(|twin| joints.iter().position(|name| *name == twin.name))
}

/// A joint or marker on the left, and its twin on the right.
pub(crate) struct Pair {
    pub(crate) left: usize,
    pub(crate) right: usize,
    /// Their name without the side, in lower case.
    pub(crate) stem: String,
}

pub(crate) fn pairs(names: &[&str]) -> Vec<Pair> {
    let index: HashMap<String, usize> = names.iter().map(|name| name.to_ascii_lowercase()).zip(0..).collect();
    let pair = |(left, name): (usize, &&str)| {
        let (right, twin) = twins(name).find_map(|twin| Some((*index.get(&twin.name)?, twin)))?;
        twin.is_right.then_some(Pair { left, right, stem: twin.stem })
    };
    names.iter().enumerate().filter_map(pair).collect()
}

struct Twin {
    name: String,
    stem: String,
    is_right: bool,
}

/// The names that the twin of `joint` might have, the likeliest first.
fn twins(joint: &str) -> impl Iterator<Item = Twin> {
    let name = joint.to_ascii_lowercase();
    let apart = |side: Option<char>| side.is_none_or(|c| !c.is_alphabetic());
    let mut found = Vec::new();
    for (side, other) in [("left", "right"), ("right", "left"), ("l", "r"), ("r", "l")] {
        for (at, _) in name.match_indices(side) {
            let (before, after) = (&name[..at], &name[at + side.len()..]);
            let rank = match (apart(before.chars().next_back()), apart(after.chars().next())) {
                _ if side.len() > 1 => 0,
                (true, true) => 1,
                (true, false) => 2,
                (false, true) => 3,
                // As in `WaistLFront`.
                (false, false) if joint[..at].ends_with(char::is_lowercase) && joint[at..].starts_with(['L', 'R']) => 4,
                (false, false) => continue,
            };
            let (name, stem) = (format!("{before}{other}{after}"), format!("{before}{after}"));
            found.push((rank, Twin { name, stem, is_right: other.starts_with('r') }));
        }
    }
    found.sort_by_key(|(rank, _)| *rank);
    found.into_iter().map(|(_, twin)| twin)
}

const PELVIS: &[&str] = &["asi", "ias", "fwt", "waist", "hip", "psi", "ips", "bwt", "ili", "pel", "troc", "ftc", "sac"];
const SHOULDERS: &[&str] = &["sho", "acr", "sae", "clav", "c7", "cv7", "strn", "stern", "chest", "neck"];
const HEAD: &[&str] = &["head", "fhd", "bhd"];
const LEGS: &[&str] = &["thigh", "thi", "kne", "shank", "shin", "tib"];
const FEET: &[&str] = &["ank", "hee", "toe", "foo", "shoe", "mt1", "mt5", "fcc", "fal"];

fn mentions(name: &str, parts: &[&str]) -> Option<usize> {
    parts.iter().position(|part| name.contains(part))
}

/// How high a marker of this name is on a standing body, from 0 for the feet.
pub(crate) fn level(name: &str) -> Option<usize> {
    let name = name.to_ascii_lowercase();
    // Legs come first, or `shank` would be taken for an ankle.
    let levels = [(LEGS, 1), (FEET, 0), (PELVIS, 2), (SHOULDERS, 3), (HEAD, 4)];
    levels.into_iter().find_map(|(parts, level)| mentions(&name, parts).map(|_| level))
}

/// How far the `(name, value)`s of the upper body lie above those of the legs; `None` unless both are named.
pub(crate) fn rise<'a>(points: impl Iterator<Item = (&'a str, f64)> + Clone) -> Option<f64> {
    let mean_at = |levels: [usize; 2]| mean(points.clone(), |name| level(name).is_some_and(|at| levels.contains(&at)));
    Some(mean_at([3, 4])? - mean_at([0, 1])?)
}

/// Likewise, how far the toes lie ahead of the ankles and heels.
pub(crate) fn toes_ahead<'a>(points: impl Iterator<Item = (&'a str, f64)> + Clone) -> Option<f64> {
    let mean_of = |parts| mean(points.clone(), |name| mentions(&name.to_ascii_lowercase(), parts).is_some());
    Some(mean_of(&["toe", "foot"])? - mean_of(&["ank", "hee"])?)
}

fn mean<'a>(points: impl Iterator<Item = (&'a str, f64)>, is_wanted: impl Fn(&str) -> bool) -> Option<f64> {
    dtw_lmnn_core::stats::mean(points.filter(|(name, _)| is_wanted(name)).map(|(_, value)| value))
}

/// How well a [`Pair`] with this stem follows the heading of the trunk; lower is better.
pub(crate) fn heading_rank(stem: &str) -> Option<usize> {
    mentions(stem, &[PELVIS, SHOULDERS, &["pv", "th"], LEGS].concat())
}

pub(crate) fn is_root(name: &str) -> bool {
    ["root", "hips", "hip", "pelvis"].iter().any(|root| name.eq_ignore_ascii_case(root))
}

pub(crate) fn is_head(name: &str) -> bool {
    name.to_ascii_lowercase().contains("head")
}

pub(crate) fn is_upper_trunk(name: &str) -> bool {
    mentions(&name.to_ascii_lowercase(), &["neck", "chest", "thorax", "torso", "spine"]).is_some()
}
