//! OpenSim's motion and storage files: a header that `endheader` ends, then a table whose first column is the time.

use std::borrow::Cow;

use dtw_lmnn_core::{Channel, ChannelKind, Recording, Unit};

use super::export::{Export, Rate};
use crate::error::{Parsed, refuse};
use crate::frames::UniqueNames;
use crate::sheet::roles::{has_word, is_unit, plain};
use crate::sheet::{Row, Sheet, TITLE_ROWS};
use crate::{source::Source, text};

/// `inDegrees` stands in every header, and says nothing of the columns whose name or title has one of these words.
const NOT_ANGLES: &str = "tx ty tz x y z vx vy vz px py pz u force forces moment moments torque torques dynamics \
                          activation activations control controls length speed speeds velocity velocities \
                          accelerations power powers optimization reserve residual";
/// `inDegrees=no` is what OpenSim writes of anything. Radians need one of these words in the title or the name too.
const ANGLES: &str = "coordinates kinematics ik motion q angle angles flexion flex extension rotation rot tilt list \
                      adduction add abduction bending inversion sup dev elv rx ry rz";

pub(crate) fn announced(text: &str) -> bool {
    text::lines(text).take(100).any(|(_, line)| text::after(line.trim_start_matches('"'), "endheader").is_some())
}

pub(super) fn parse(source: Source, text: &str) -> Parsed<Recording> {
    // Each cell of a table of vectors holds their parts, with commas between them.
    let kind = text::lines(text).take(100).find_map(|(_, line)| text::after(line, "DataType="));
    let parts: &[&str] = match kind.map(plain).as_deref() {
        Some("quaternion") => &[".qw", ".qx", ".qy", ".qz"],
        Some("vec3") => &[".x", ".y", ".z"],
        _ => &[""],
    };
    let text =
        if parts.len() > 1 { text.replace(',', "\t").replace(['~', '[', ']'], "").into() } else { Cow::from(text) };
    let sheet = Sheet::new(source, &text);
    let mut rows = sheet.rows();
    let header: Vec<Row> = rows.owned().take_while(|row| !row.starts_with("endheader")).take(1000).collect();
    let Some(names) = rows.owned().take(TITLE_ROWS).find(|row| row.starts_with("time")) else {
        refuse!("the OpenSim header is missing or cut short: it ends with endheader, and a row that begins with time");
    };
    let units = rows.next().filter(|row| row.cells().all(is_unit)).cloned();
    let lines: Vec<String> = header.iter().map(|row| plain(&row.cells().collect::<String>())).collect();
    let field = |key: &str| lines.iter().find_map(|line| line.strip_prefix(key));
    let unit = match field("indegrees").or_else(|| field("anglesarein")) {
        Some("yes" | "degrees") => Some(Unit::Degrees),
        Some("no" | "radians") => Some(Unit::Radians),
        _ => None,
    };
    let is_titled = |words: &str| header.first().is_some_and(|title| title.cells().any(|cell| has_word(cell, words)));
    let unit = unit.filter(|_| parts.len() == 1 && !is_titled(NOT_ANGLES));
    let (mut unique, holds_angles) = (UniqueNames::default(), unit == Some(Unit::Degrees) || is_titled(ANGLES));
    let channel = |name: String| {
        let channel = Channel::new(unique.claim(&name)?);
        let is_angle = !has_word(&name, NOT_ANGLES) && (holds_angles || has_word(&name, ANGLES));
        Ok(match unit.clone().filter(|_| is_angle) {
            // OpenSim never converts a coupled coordinate, such as the kneecap's.
            Some(_) if has_word(&name, "beta") => channel.with_kind(ChannelKind::Angle).with_unit(Unit::Radians),
            Some(unit) => channel.with_kind(ChannelKind::Angle).with_unit(unit),
            None => channel,
        })
    };
    let all =
        names.cells().take(names.width()).skip(1).flat_map(|name| parts.iter().map(move |part| [name, part].concat()));
    let channels: Vec<Channel> = all.map(channel).collect::<Parsed<_>>()?;
    unique.warn_of_repeats(source);
    let claimed_frames = field("nrows").or_else(|| field("datarows")).and_then(|count| count.parse().ok());
    let columns = (1..=channels.len()).collect();
    let export = Export { channels, columns, claimed_frames, rate: Rate::FromColumn(0), is_numbered: false };
    export.read(source, &sheet, units.as_ref().unwrap_or(&names), |_| false)
}
