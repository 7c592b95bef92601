//! Biovision hierarchy: a tree of joints, each with its channels, then a line of values for each frame.

use std::sync::Arc;

use dtw_lmnn_core::limits::MAX_SKELETON_DEPTH;
use dtw_lmnn_core::{Axis, Channel, Joint, Recording, Skeleton, Unit};

use crate::error::{Fault, Parsed, Place, refuse};
use crate::frames::{self, UniqueNames};
use crate::source::Source;
use crate::text::{self, show};

#[derive(Default)]
struct Hierarchy {
    /// Each joint's name, parent and offset from it.
    joints: Vec<(String, Option<usize>, [f64; 3])>,
    channels: Vec<Channel>,
    /// The joints whose braces are open.
    open: Vec<usize>,
    /// The joint that has been named, and waits for its brace.
    named: Option<usize>,
    names: UniqueNames,
}

pub(super) fn parse(source: Source, text: &str) -> Parsed<Recording> {
    let mut lines = text::lines(text).filter(|(_, line)| !line.starts_with('#'));
    if !lines.any(|(_, line)| text::after(line, "hierarchy").is_some()) {
        refuse!("a BVH file begins with HIERARCHY, and this has none");
    }
    let (mut hierarchy, mut end) = (Hierarchy::default(), Place::Line(1));
    loop {
        let Some((place, line)) = lines.next() else { refuse!(at end, "the file ends before its MOTION section") };
        end = place;
        if line.eq_ignore_ascii_case("motion") {
            break;
        }
        hierarchy.read_line(line).map_err(|fault| fault.place(place))?;
    }
    let width = hierarchy.channels.len();
    if !hierarchy.open.is_empty() || width == 0 {
        refuse!(at end, "the hierarchy has {}", if width == 0 { "no channels" } else { "a { that is never closed" });
    }

    let mut field = |key: &str| {
        let (place, line) = lines.next().unwrap_or((end, ""));
        end = place;
        let same = |own: &str| own.replace([' ', '\t'], "").eq_ignore_ascii_case(&key.replace(' ', ""));
        match line.split_once(':') {
            Some((own, value)) if same(own) => Ok((place, value.trim())),
            _ => refuse!(at place, "expected \"{key}:\" and a number, found {}", show(line)),
        }
    };
    let claimed = field("Frames").and_then(|(at, word)| text::count(word, "Frames").map_err(|f| f.place(at)))?;
    let seconds = field("Frame Time").and_then(|(at, word)| text::spaced_value(word).map_err(|f| f.place(at)))?;

    let (mut values, mut found) = (Vec::new(), 0);
    while let Some((place, line)) = lines.next() {
        end = place;
        let count = text::push_spaced(line, &mut values);
        if !matches!(count, Ok(count) if count >= width) && found < claimed && lines.clone().next().is_none() {
            break;
        }
        let count = count.map_err(|fault| fault.place(place))?;
        found += 1;
        if count != width {
            refuse!(at place, "expected {width} values in frame {found}, found {count}");
        }
        frames::check_frames(found).map_err(|fault| fault.place(place))?;
    }
    source.check_frame_count(Some(claimed), found, || end)?;

    let skeleton = hierarchy.skeleton()?;
    let recording = frames::by_frame(source.name(), hierarchy.channels.into(), values)?;
    Ok(frames::with_rate(recording, Some(rate(seconds))).with_up(Axis::Y).with_skeleton(skeleton))
}

/// Writers round the frame time to a few digits: `.0083333` and `0.00833` both stand for 120 frames a second.
fn rate(seconds: f64) -> f64 {
    let (exact, whole) = (seconds.recip(), seconds.recip().round());
    if (exact / whole - 1.0).abs() < 5e-4 { whole } else { exact }
}

impl Hierarchy {
    /// Reads the statements of a line; a brace may share the line of its joint.
    fn read_line(&mut self, line: &str) -> Parsed<()> {
        let line = line.replace('{', " { ").replace('}', " } ");
        let mut words = line.split_whitespace().peekable();
        while let Some(word) = words.next() {
            let mut name = || std::iter::from_fn(|| words.next_if(|word| *word != "{")).collect::<Vec<_>>().join(" ");
            match (word.to_ascii_lowercase().as_str(), self.open.last().copied()) {
                ("root", None) | ("joint", Some(_)) => self.add_joint(&name())?,
                ("end", Some(parent)) => {
                    name();
                    self.add_joint(&format!("{}_end", self.joints[parent].0))?;
                }
                ("{", _) if self.named.is_some() => self.open.extend(self.named.take()),
                ("}", Some(_)) => drop(self.open.pop()),
                ("offset", Some(joint)) => self.joints[joint].2 = text::numbers(&mut words, "OFFSET")?,
                ("channels", Some(joint)) => {
                    let count = text::count(words.next().unwrap_or_default(), "the number of CHANNELS")?;
                    let kinds: Vec<_> = words.by_ref().take(count).collect();
                    if kinds.len() != count {
                        refuse!("CHANNELS claims {count} channels, and lists {}", kinds.len());
                    }
                    self.channels.extend(joint_channels(&self.joints[joint].0, &kinds)?);
                    frames::check_channels(self.channels.len())?;
                }
                _ => refuse!("{} is out of place in the hierarchy", show(word)),
            }
        }
        Ok(())
    }

    fn add_joint(&mut self, name: &str) -> Parsed<()> {
        if self.open.len() >= MAX_SKELETON_DEPTH {
            refuse!("a skeleton may have at most {MAX_SKELETON_DEPTH} levels");
        }
        if self.named.replace(self.joints.len()).is_some() {
            refuse!("expected {{ before the next joint");
        }
        self.joints.push((self.names.claim(name)?, self.open.last().copied(), [0.0; 3]));
        Ok(())
    }

    fn skeleton(&self) -> Result<Arc<Skeleton>, Fault> {
        let mut joints: Vec<Joint> = Vec::with_capacity(self.joints.len());
        for (name, parent, offset) in &self.joints {
            let origin = parent.map_or([0.0; 3], |parent| joints[parent].position());
            joints.push(Joint::new(name, *parent, std::array::from_fn(|axis| origin[axis] + offset[axis])));
        }
        Ok(Arc::new(Skeleton::new(joints)?))
    }
}

fn joint_channels(joint: &str, kinds: &[&str]) -> Parsed<Vec<Channel>> {
    let (mut channels, mut turns) = (Vec::new(), Vec::new());
    for kind in kinds {
        let axis = kind.chars().next().and_then(Axis::from_letter);
        channels.push(match (axis, kind.get(1..).unwrap_or_default().to_ascii_lowercase().as_str()) {
            (Some(axis), "position") => Channel::translation(joint, axis),
            (Some(axis), "scale") => Channel::new(format!("{joint}.s{}", axis.letter())),
            (Some(axis), "rotation") => {
                turns.push(axis);
                Channel::rotation(joint, axis).with_unit(Unit::Degrees)
            }
            _ => refuse!("{} is not a channel such as Xposition or Zrotation", show(kind)),
        });
    }
    let Some(order) = frames::rotation_order(&turns) else { refuse!("{} turns twice about one axis", show(joint)) };
    let is_angle = |channel: &Channel| channel.unit() == Some(&Unit::Degrees);
    let ordered = |channel| if is_angle(&channel) { channel.with_rotation_order(order) } else { channel };
    Ok(channels.into_iter().map(ordered).collect())
}
