//! OpenSim's motion and storage files: a header that `endheader` ends, then a table whose first column is the time.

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
                          accelerations power powers";

pub(crate) fn announced(text: &str) -> bool {
    text::lines(text).take(100).any(|(_, line)| text::after(line.trim_start_matches('"'), "endheader").is_some())
}

pub(super) fn parse(source: Source, text: &str) -> Parsed<Recording> {
    let sheet = Sheet::new(text);
    let mut rows = sheet.rows();
    let header: Vec<Row> = rows.owned().take_while(|row| !row.starts_with("endheader")).take(1000).collect();
    let Some(names) = rows.owned().take(TITLE_ROWS).find(|row| row.starts_with("time")) else {
        refuse!("the OpenSim header is missing or cut short: it ends with endheader, and a row that begins with time");
    };
    if sheet.rows_from(&names).owned().nth(1).is_some_and(|row| row.cells().all(is_unit)) {
        rows.next();
    }
    let lines: Vec<String> = header.iter().map(|row| plain(&row.cells().collect::<String>())).collect();
    let field = |key: &str| lines.iter().find_map(|line| line.strip_prefix(key));
    let unit = match field("indegrees").or_else(|| field("anglesarein")) {
        Some("yes" | "degrees") => Some(Unit::Degrees),
        Some("no" | "radians") => Some(Unit::Radians),
        _ => None,
    };
    let unit =
        unit.filter(|_| header.first().is_none_or(|title| !title.cells().any(|cell| has_word(cell, NOT_ANGLES))));

    let mut unique = UniqueNames::default();
    let channel = |name: &str| {
        let channel = Channel::new(unique.claim(name)?);
        Ok(match unit.clone().filter(|_| !has_word(name, NOT_ANGLES)) {
            Some(unit) => channel.with_kind(ChannelKind::Angle).with_unit(unit),
            None => channel,
        })
    };
    let channels: Vec<Channel> = names.cells().take(names.width()).skip(1).map(channel).collect::<Parsed<_>>()?;
    unique.warn_of_repeats(source);
    let claimed_frames = field("nrows").or_else(|| field("datarows")).and_then(|count| count.parse().ok());
    let columns = (1..=channels.len()).collect();
    Export { channels, columns, claimed_frames, rate: Rate::FromColumn(0) }.read(source, &sheet, rows, |_| false)
}
