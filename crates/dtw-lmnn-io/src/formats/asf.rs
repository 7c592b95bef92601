//! Acclaim's skeleton file, which says what the numbers of an AMC file mean.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use dtw_lmnn_core::nalgebra::{UnitQuaternion, Vector3};
use dtw_lmnn_core::{Axis, Joint, Skeleton, Unit};

use crate::error::{Parsed, Place, refuse};
use crate::text::{self, show};

const METRES_PER_INCH: f64 = 0.0254;

/// A degree of freedom.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Dof {
    Translation(Axis),
    Rotation(Axis),
    Length,
}

impl Dof {
    /// Reads a list such as `tx ry l`.
    pub(super) fn parse_all(list: &str) -> Parsed<Vec<Self>> {
        let parse = |word: &str| {
            let axis = word.chars().nth(1).and_then(Axis::from_letter);
            match (word.to_ascii_lowercase().as_bytes(), axis) {
                ([b't', _], Some(axis)) => Ok(Self::Translation(axis)),
                ([b'r', _], Some(axis)) => Ok(Self::Rotation(axis)),
                (b"l", _) => Ok(Self::Length),
                _ => refuse!("{} is not a degree of freedom (tx, ty, tz, rx, ry, rz or l)", show(word)),
            }
        };
        words(list).map(parse).collect()
    }
}

#[derive(Debug)]
pub(crate) struct Asf {
    /// Each bone's own name and its degrees of freedom, by its name in lower case.
    pub(super) bones: HashMap<String, (String, Vec<Dof>)>,
    pub(super) length_unit: Unit,
    pub(super) angle_unit: Unit,
    pub(super) skeleton: Arc<Skeleton>,
    /// How each moving bone's own axes are turned from the world's.
    axes: BTreeMap<String, UnitQuaternion<f64>>,
}

impl Asf {
    /// A bone that both skeletons have, with axes that differ by more than two calibrations would.
    pub(crate) fn bone_with_other_axis(&self, other: &Self) -> Option<&str> {
        const MOST_DEGREES: f64 = 10.0;
        let differs = |(bone, axes): &(&String, &UnitQuaternion<f64>)| {
            other.axes.get(*bone).is_some_and(|theirs| axes.angle_to(theirs).to_degrees() > MOST_DEGREES)
        };
        self.axes.iter().find(differs).map(|(bone, _)| bone.as_str())
    }
}

/// The unit of a file whose `length` is `scale`: its values are inches times that.
pub(super) fn length_unit(scale: f64) -> Unit {
    Unit::Metres(METRES_PER_INCH / scale)
}

#[derive(Default)]
struct Bone<'a> {
    name: &'a str,
    /// In world axes. The root's is its position.
    direction: [f64; 3],
    length: f64,
    dofs: Vec<Dof>,
    axes: UnitQuaternion<f64>,
    children: Vec<usize>,
}

struct Parser<'a> {
    section: String,
    /// The root first.
    bones: Vec<Bone<'a>>,
    links: Vec<(Place, &'a str)>,
    scale: f64,
    angle_unit: Unit,
}

pub(crate) fn parse(text: &str) -> Parsed<Asf> {
    let root = Bone { name: "root", dofs: Dof::parse_all("tx ty tz rx ry rz")?, ..Bone::default() };
    let mut parser =
        Parser { section: String::new(), bones: vec![root], links: Vec::new(), scale: 1.0, angle_unit: Unit::Degrees };
    for (place, line) in text::lines(text) {
        let line = line.split('#').next().unwrap_or_default().trim_end();
        parser.read_line(place, line).map_err(|fault| fault.place(place))?;
    }
    if parser.section.is_empty() {
        refuse!("this is not an ASF skeleton: it has no section such as :bonedata");
    }
    parser.link()?;
    let skeleton = Arc::new(rest_pose(&parser.bones)?);
    let moving = parser.bones.iter().filter(|bone| !bone.dofs.is_empty());
    let axes = moving.map(|bone| (bone.name.to_lowercase(), bone.axes)).collect();
    let bones = parser.bones.into_iter().map(|bone| (bone.name.to_lowercase(), (bone.name.into(), bone.dofs)));
    Ok(Asf {
        bones: bones.collect(),
        length_unit: length_unit(parser.scale),
        angle_unit: parser.angle_unit,
        skeleton,
        axes,
    })
}

/// The format counts commas and brackets as white space.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split([' ', '\t', ',', '(', ')']).filter(|word| !word.is_empty())
}

impl<'a> Parser<'a> {
    fn read_line(&mut self, place: Place, line: &'a str) -> Parsed<()> {
        let (key, rest) = text::split_word(line);
        let key = key.to_ascii_lowercase();
        let last = self.bones.len() - 1;
        match (self.section.as_str(), key.as_str()) {
            _ if key.starts_with(':') => self.section = key,
            (":units", "length") => {
                [self.scale] = text::numbers(words(rest), "length")?;
                if !(self.scale.is_normal() && self.scale > 0.0) {
                    refuse!("the unit of length must be positive");
                }
            }
            (":units", "angle") if text::after(rest, "rad").is_some() => self.angle_unit = Unit::Radians,
            (":root", "order") => self.bones[0].dofs = Dof::parse_all(rest)?,
            (":root", "position") => self.bones[0].direction = text::numbers(words(rest), "position")?,
            (":bonedata", "begin") => self.bones.push(Bone::default()),
            (":bonedata", "name" | "direction" | "length" | "dof") if last == 0 => refuse!("{key} comes before begin"),
            (":bonedata", "name") => self.bones[last].name = rest,
            (":bonedata", "direction") => self.bones[last].direction = text::numbers(words(rest), "direction")?,
            (":bonedata", "length") => [self.bones[last].length] = text::numbers(words(rest), "length")?,
            (":bonedata", "dof") => self.bones[last].dofs = Dof::parse_all(rest)?,
            (":bonedata", "axis") => self.bones[last].axes = self.turn(rest).unwrap_or_default(),
            (":hierarchy", "begin" | "end" | "") => {}
            (":hierarchy", _) => self.links.push((place, line)),
            _ => {}
        }
        Ok(())
    }

    /// Reads `0 0 90 XYZ`: the angles about x, y and z, and the order in which they are applied.
    fn turn(&self, line: &str) -> Option<UnitQuaternion<f64>> {
        let angles: [f64; 3] = text::numbers(words(line), "axis").ok()?;
        let angles = if self.angle_unit == Unit::Radians { angles } else { angles.map(f64::to_radians) };
        let order = words(line).nth(3).unwrap_or("xyz").chars().filter_map(Axis::from_letter).map(Axis::index);
        Some(
            order
                .rev()
                .map(|at| UnitQuaternion::from_axis_angle(&Vector3::ith_axis(at), angles[at]))
                .fold(UnitQuaternion::identity(), |all, turn| all * turn),
        )
    }

    /// Follows the hierarchy's lines, each a parent and its children.
    fn link(&mut self) -> Parsed<()> {
        let index: HashMap<_, _> =
            self.bones.iter().zip(0..).map(|(bone, at)| (bone.name.to_lowercase(), at)).collect();
        if index.len() < self.bones.len() {
            refuse!("two bones have the same name");
        }
        let mut has_parent = vec![false; self.bones.len()];
        for &(place, line) in &self.links {
            let mut parent = None;
            for name in words(line) {
                let Some(&bone) = index.get(&name.to_lowercase()) else {
                    refuse!(at place, "the hierarchy names {}, which is not a bone", show(name));
                };
                let Some(parent) = parent.replace(parent.unwrap_or(bone)) else { continue };
                if bone == 0 || std::mem::replace(&mut has_parent[bone], true) {
                    refuse!(at place, "the hierarchy gives {} a second parent", show(name));
                }
                self.bones[parent].children.push(bone);
            }
        }
        Ok(())
    }
}

/// A bone turns about the point where its parent ends.
fn rest_pose(bones: &[Bone]) -> Parsed<Skeleton> {
    let (mut joints, mut reached) = (Vec::new(), vec![false; bones.len()]);
    let mut pending = vec![(0, None, bones[0].direction)];
    while let Some((index, parent, start)) = pending.pop() {
        let (bone, joint) = (&bones[index], Some(joints.len()));
        reached[index] = true;
        joints.push(Joint::new(bone.name, parent, start));
        let norm = bone.direction.iter().map(|x| x * x).sum::<f64>().sqrt();
        let stretch = if norm > 0.0 { bone.length / norm } else { 0.0 };
        let end = std::array::from_fn(|axis| start[axis] + bone.direction[axis] * stretch);
        if bone.children.is_empty() && index > 0 {
            joints.push(Joint::new(format!("{}_end", bone.name), joint, end));
        }
        pending.extend(bone.children.iter().rev().map(|&child| (child, joint, end)));
    }
    if let Some(lost) = reached.iter().position(|reached| !reached) {
        refuse!("the hierarchy does not join {} to the root; is the file cut short?", show(bones[lost].name));
    }
    Ok(Skeleton::new(joints)?)
}
