//! Acclaim's motion file: each frame is its number, then a line of values for each bone.

use std::collections::HashMap;
use std::ops::Range;

use dtw_lmnn_core::{Axis, Channel, ChannelKind, Recording, Unit};

use super::asf::{self, Asf, Dof};
use crate::error::{Fault, Parsed, Place, refuse};
use crate::text::{self, show};
use crate::{frames, source::Source};

/// The `length` in the skeletons of the CMU and HDM05 databases.
const STANDARD_SCALE: f64 = 0.45;

/// The degrees of freedom in those skeletons.
fn standard_dofs(bone: &str) -> Option<&'static str> {
    Some(match (bone, bone.strip_prefix(['l', 'r'])) {
        ("root", _) => "tx ty tz rx ry rz",
        ("lowerback" | "upperback" | "thorax" | "lowerneck" | "upperneck" | "head", _) => "rx ry rz",
        (_, Some("humerus" | "femur")) => "rx ry rz",
        (_, Some("radius" | "fingers" | "tibia" | "toes")) => "rx",
        (_, Some("hand" | "thumb" | "foot")) => "rx rz",
        (_, Some("clavicle")) => "ry rz",
        (_, Some("wrist")) => "ry",
        _ => return None,
    })
}

/// A bone, as the first frame shows it.
struct Bone<'a> {
    name: &'a str,
    place: Place,
    /// Where its values lie in a frame.
    span: Range<usize>,
    /// The number of frames that it has appeared in.
    seen: usize,
}

#[derive(Default)]
struct Motion<'a> {
    bones: Vec<Bone<'a>>,
    index: HashMap<&'a str, usize>,
    values: Vec<f64>,
    frames: usize,
    /// The number that the file gives the current frame.
    number: u64,
    /// The lines read of the current frame.
    filled: usize,
    /// Frames that the numbering passes over.
    skipped: u64,
    angle_unit: Option<Unit>,
    rate: Option<f64>,
}

pub(crate) fn parse(source: Source, text: &str, asf: Option<&Asf>) -> Parsed<Recording> {
    let (mut motion, mut end, mut row) = (Motion::default(), Place::Line(1), Vec::new());
    for (place, line) in text::lines(text).filter(|(_, line)| !line.starts_with('#')) {
        end = place;
        let (word, rest) = text::split_word(line);
        let read = match word.as_bytes()[0] {
            b':' => motion.read_keyword(word, rest),
            b'0'..=b'9' if rest.is_empty() => motion.start_frame(word),
            _ => motion.read_bone(place, word, rest, &mut row),
        };
        read.map_err(|fault| fault.place(place))?;
    }
    motion.check_frame().map_err(|fault| fault.place(end))?;
    if motion.filled == 0 && motion.frames > 0 {
        return Err(Fault::Truncated { place: end, claimed: motion.frames, found: motion.frames - 1 });
    }

    let channels = motion.channels(asf)?;
    let recording = frames::by_frame(source.name(), channels.into(), motion.values)?;
    let mut recording = frames::with_rate(recording, motion.rate).with_up(Axis::Y);
    if let Some(asf) = asf {
        recording = recording.with_skeleton(asf.skeleton.clone());
    }
    if motion.skipped > 0 {
        source.warn(format_args!("the frame numbers pass over {} frames", motion.skipped));
    }
    // The format states no frame count, so this is the only trace that a cut inside the last line leaves.
    if !text.ends_with(['\n', '\r']) {
        source.warn("the last line has no line break, so the file may be cut short");
    }
    Ok(recording)
}

impl<'a> Motion<'a> {
    fn width(&self) -> usize {
        self.bones.last().map_or(0, |bone| bone.span.end)
    }

    fn read_keyword(&mut self, keyword: &str, rest: &str) -> Parsed<()> {
        match keyword.to_ascii_lowercase().as_str() {
            ":degrees" => self.angle_unit = Some(Unit::Degrees),
            ":radians" => self.angle_unit = Some(Unit::Radians),
            ":samples-per-second" => self.rate = Some(text::spaced_value(rest)?),
            ":bonedata" | ":units" | ":root" => {
                refuse!("this is an ASF skeleton, which holds no motion; give an AMC file")
            }
            _ => {}
        }
        Ok(())
    }

    fn start_frame(&mut self, word: &str) -> Parsed<()> {
        let Ok(number) = word.parse::<u64>() else { refuse!("{} is not a frame number", show(word)) };
        self.check_frame()?;
        if self.frames > 0 {
            if number <= self.number {
                refuse!("frame {number} follows frame {}; is the file cut short, or joined from two?", self.number);
            }
            self.skipped += number - self.number - 1;
        }
        (self.frames, self.number, self.filled) = (self.frames + 1, number, 0);
        self.values.resize(self.frames * self.width(), f64::NAN);
        frames::check_frames(self.frames)
    }

    /// Checks that the current frame has had every bone.
    fn check_frame(&self) -> Parsed<()> {
        if let Some(missing) = self.bones.iter().find(|bone| bone.seen < self.frames) {
            let (number, bone, whole) = (self.number, show(missing.name), self.frames - 1);
            refuse!("frame {number} lacks the bone {bone}, after {whole} whole frames; is the file cut short?");
        }
        Ok(())
    }

    fn read_bone(&mut self, place: Place, name: &'a str, rest: &str, row: &mut Vec<f64>) -> Parsed<()> {
        if self.frames == 0 {
            refuse!("expected a frame number, found {}", show(name));
        }
        row.clear();
        let found = text::push_spaced(rest, row)?;
        if self.frames == 1 && !self.index.contains_key(name) {
            let span = self.width()..self.width() + found;
            frames::check_channels(span.end.max(self.bones.len()))?;
            text::check_name(name)?;
            self.values.resize(span.end, f64::NAN);
            self.index.insert(name, self.bones.len());
            self.bones.push(Bone { name, place, span, seen: 0 });
        }
        let in_order = self.bones.get(self.filled).is_some_and(|bone| bone.name == name);
        let Some(at) = in_order.then_some(self.filled).or_else(|| self.index.get(name).copied()) else {
            refuse!("the bone {} is not in the first frame; is the file cut short?", show(name));
        };
        let (frame, number) = (self.values.len() - self.width(), self.number);
        let bone = &mut self.bones[at];
        if bone.seen == self.frames {
            refuse!("frame {number} has the bone {} twice", show(name));
        }
        if found != bone.span.len() {
            let (name, expected) = (show(name), bone.span.len());
            refuse!("expected {expected} values for {name} in frame {number}, found {found}; is the file cut short?");
        }
        bone.seen += 1;
        self.values[frame..][bone.span.clone()].copy_from_slice(row);
        self.filled += 1;
        Ok(())
    }

    fn channels(&self, asf: Option<&Asf>) -> Parsed<Vec<Channel>> {
        let standard = |bone: &Bone| {
            let dofs = Dof::parse_all(standard_dofs(&bone.name.to_lowercase())?).ok()?;
            (dofs.len() == bone.span.len()).then_some(dofs)
        };
        let all_standard = self.bones.iter().all(|bone| standard(bone).is_some());
        let length_unit = asf.map(|asf| asf.length_unit.clone());
        let length_unit = length_unit.or(all_standard.then(|| asf::length_unit(STANDARD_SCALE)));
        let angle_unit = self.angle_unit.as_ref().or(asf.map(|asf| &asf.angle_unit)).unwrap_or(&Unit::Degrees);

        let mut channels = Vec::with_capacity(self.width());
        for bone in &self.bones {
            let (name, dofs) = match asf {
                Some(asf) => bone.look_up(asf).map(|(name, dofs)| (name.as_str(), Some(dofs.clone())))?,
                None => (bone.name, standard(bone).or_else(|| usual_dofs(bone.span.len()))),
            };
            let Some(dofs) = dofs else {
                // Only the skeleton could say which axes these angles turn about.
                let angle = |at| Channel::new(format!("{name}.r{at}")).with_kind(ChannelKind::Angle);
                channels.extend((0..bone.span.len()).map(|at| angle(at).with_unit(angle_unit.clone())));
                continue;
            };
            channels.extend(bone_channels(name, &dofs, length_unit.as_ref(), angle_unit));
        }
        Ok(channels)
    }
}

impl Bone<'_> {
    fn look_up<'a>(&self, asf: &'a Asf) -> Parsed<&'a (String, Vec<Dof>)> {
        let (name, found) = (show(self.name), self.span.len());
        match asf.bones.get(&self.name.to_lowercase()) {
            Some(entry) if entry.1.len() == found => Ok(entry),
            Some((_, dofs)) => refuse!(at self.place, "{name} has {found} values, and {} in the skeleton", dofs.len()),
            None => refuse!(at self.place, "the bone {name} is not in the skeleton"),
        }
    }
}

fn usual_dofs(values: usize) -> Option<Vec<Dof>> {
    let rotations = Axis::ALL.map(Dof::Rotation);
    match values {
        3 => Some(rotations.into()),
        6 => Some([Axis::ALL.map(Dof::Translation), rotations].concat()),
        _ => None,
    }
}

fn bone_channels(bone: &str, dofs: &[Dof], length_unit: Option<&Unit>, angle_unit: &Unit) -> Vec<Channel> {
    // The first rotation listed is applied first, so it is the matrix's last factor.
    let turns = dofs.iter().rev().filter_map(|dof| if let Dof::Rotation(axis) = dof { Some(*axis) } else { None });
    let order = frames::rotation_order(&turns.collect::<Vec<_>>());
    let channel = |dof: &Dof| match *dof {
        Dof::Rotation(axis) => {
            let channel = Channel::rotation(bone, axis).with_unit(angle_unit.clone());
            order.into_iter().fold(channel, Channel::with_rotation_order)
        }
        Dof::Translation(axis) => frames::with_unit(Channel::translation(bone, axis), length_unit.cloned()),
        Dof::Length => Channel::new(format!("{bone}.l")),
    };
    dofs.iter().map(channel).collect()
}
