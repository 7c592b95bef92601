//! Vicon's CSV export. Each section has its title, its rate, a row of objects, one of components and one of units.

use dtw_lmnn_core::{Axis, Channel, ChannelKind, Recording, Unit};

use super::export::{Export, Rate};
use super::points::{self, Point};
use crate::error::{Parsed, refuse};
use crate::frames::{self, UniqueNames};
use crate::sheet::roles::{self, Role};
use crate::sheet::{Row, Sheet};
use crate::{source::Source, text};

const SECTIONS: &str = "trajectories devices joints modeloutputs segments objects events analog forceplates";

fn is_title(row: &Row) -> bool {
    row.cell(0).starts_with(char::is_alphabetic) && row.width() == 1 && roles::is_one_of(row.cell(0), SECTIONS)
}

pub(crate) fn announced(head: &[Row]) -> bool {
    let is_rate = |row: &Row| row.width() <= 2 && text::parse_spaced(row.cell(0)).is_some();
    head.windows(2).any(|rows| is_title(&rows[0]) && is_rate(&rows[1]))
}

/// Reads the markers' section, or else the first that has frames: sections differ in their rates.
pub(super) fn parse(source: Source, sheet: &Sheet) -> Parsed<Recording> {
    let (mut rows, mut titles) = (sheet.rows(), Vec::new());
    while let Some(row) = rows.next() {
        if is_title(row) && !row.starts_with("events") {
            titles.push(row.clone());
            if row.starts_with("trajectories") {
                return parse_section(source, sheet, row);
            }
        }
    }
    let Some(first) = titles.first() else { refuse!("the export has events only") };
    if titles.len() > 1 {
        source.warn(format_args!("it has no Trajectories; of its sections, only {} is read", first.cell(0)));
    }
    parse_section(source, sheet, first)
}

fn parse_section(source: Source, sheet: &Sheet, title: &Row) -> Parsed<Recording> {
    let head: Vec<Row> = sheet.rows_from(title).owned().take(5).collect();
    let [_, rate, objects, components, next] = head.as_slice() else {
        refuse!(at sheet.last_line(), "the file is cut short in the header of {}", title.cell(0));
    };
    if !components.starts_with("frame") && !components.starts_with("field") {
        refuse!(at sheet.place(components), "expected the row that begins with Frame");
    }
    // Older exports have no row of units.
    let units = Some(next).filter(|row| row.cell(0).is_empty());
    let unit = |column| units.and_then(|units| points::unit(units.cell(column)));
    let objects: Vec<&str> = objects.spread(components.width()).collect();
    objects.iter().try_for_each(|object| text::check_name(object))?;
    let data =
        (1..objects.len()).filter(|&at| !matches!(Role::of(components.cell(at)), Some(Role::Frame | Role::Counter)));

    let (columns, channels) = if title.starts_with("trajectories") {
        // Velocities, as X', are left out.
        let is_axis = |at: usize, axis: &str| components.cell(at).eq_ignore_ascii_case(axis);
        let starts: Vec<_> =
            data.filter(|&at| is_axis(at, "x") && is_axis(at + 1, "y") && is_axis(at + 2, "z")).collect();
        let points: Vec<_> = starts.iter().map(|&at| Point::marker(objects[at], unit(at))).collect();
        let (chosen, channels) = points::select(source, &points)?;
        (chosen.iter().flat_map(|&point| starts[point]..starts[point] + 3).collect(), channels)
    } else {
        let (columns, mut names): (Vec<_>, _) = (data.collect(), UniqueNames::default());
        let channel = |&at: &usize| {
            let channel = component(objects[at], components.cell(at), unit(at));
            Ok(channel.clone().with_name(names.claim(channel.name())?))
        };
        let channels = columns.iter().map(channel).collect::<Parsed<_>>()?;
        (columns, channels)
    };
    let rate = text::spaced_value(rate.cell(0)).map_err(sheet.at(rate))?;
    let export = Export { channels, columns, claimed_frames: None, rate: Rate::Stated(Some(rate)), is_numbered: true };
    export.read(source, sheet, units.unwrap_or(components), is_title)
}

/// A column of a section other than the markers', such as `LKneeAngles.x` or `Plate.fz`.
fn component(object: &str, component: &str, unit: Option<Unit>) -> Channel {
    let axis = component.parse().ok().and_then(Axis::from_letter);
    let channel = match (axis, &unit) {
        (Some(axis), Some(Unit::Metres(_))) => Channel::marker(object, axis),
        (Some(axis), Some(Unit::Degrees | Unit::Radians)) => {
            Channel::marker(object, axis).with_kind(ChannelKind::Angle)
        }
        _ => Channel::new(format!("{object}.{}", component.to_lowercase())),
    };
    frames::with_unit(channel, unit)
}
