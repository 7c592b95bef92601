//! The CSV export of OptiTrack's Motive: a row of settings, then rows that give each column's type, name, id, quantity
//! and axis.

use dtw_lmnn_core::{Axis, Channel, Recording, Setting, Unit};

use super::export::{Export, Rate};
use super::points::{self, Point, Quantity};
use crate::error::{Parsed, refuse};
use crate::frames::{self, UniqueNames};
use crate::sheet::{Row, Sheet, TITLE_ROWS, roles::is_one_of};
use crate::{source::Source, text};

fn is_settings(row: &Row) -> bool {
    row.starts_with("Format Version")
}

pub(crate) fn announced(head: &[Row]) -> bool {
    head.iter().any(is_settings)
}

pub(super) fn parse(source: Source, sheet: &Sheet) -> Parsed<Recording> {
    let head: Vec<Row> = sheet.rows().owned().skip_while(|row| !is_settings(row)).take(TITLE_ROWS).collect();
    let end = head.iter().position(|row| row.starts_with("Frame")).map_or(0, |axes| axes + 1);
    let names_a_type =
        |row: &Row| row.cells().any(|cell| is_one_of(cell, "marker rigidbody bone rigidbodymarker bonemarker"));
    let start = head[..end].iter().position(names_a_type).unwrap_or(end);
    let (Some(settings), [types, names, .., quantities, axes]) = (head.first(), &head[start..end]) else {
        refuse!("the OptiTrack header is cut short: it lacks the rows of types, names and axes");
    };
    let setting =
        |key: &str| Some(settings.cell(settings.cells().position(|cell| cell.eq_ignore_ascii_case(key))? + 1));
    let unit = setting("Length Units").and_then(points::unit);
    let is = |row: &Row, at: usize, word: &str| row.cell(at).eq_ignore_ascii_case(word);
    let is_marker = |at: usize| types.cell(at).to_ascii_lowercase().ends_with("marker");

    // A "Rigid Body Marker" or "Bone Marker" is where the solved body puts a marker.
    let is_start = |&at: &usize| is_marker(at) && is(quantities, at, "position") && is(axes, at, "x");
    let starts: Vec<usize> = (0..axes.len()).filter(is_start).collect();
    let point = |&at: &usize| {
        let quantity = if is(types, at, "marker") { Quantity::Marker } else { Quantity::Virtual };
        Point { quantity, ..Point::marker(names.cell(at), unit.clone()) }
    };
    let points: Vec<Point> = starts.iter().map(point).collect();
    source.uses(&[Setting::C3dExtras]);
    let has_markers = points.iter().any(|point| point.quantity == Quantity::Marker && !point.is_unlabelled());

    let (mut columns, mut channels, mut unique) = (Vec::new(), Vec::new(), UniqueNames::default());
    let is_quaternion = setting("Rotation Type").is_none_or(|kind| kind.eq_ignore_ascii_case("quaternion"));
    // `XYZ` means Rx·Ry·Rz.
    let order =
        setting("Rotation Type").and_then(|kind| kind.chars().map(Axis::from_letter).collect::<Option<Vec<_>>>());
    let order = order.filter(|axes| axes.len() == 3).and_then(|axes| frames::rotation_order(&axes));
    for at in (0..axes.len()).filter(|&at| !is_marker(at) && (source.reader.c3d_extras || !has_markers)) {
        let (body, component) = (names.cell(at), axes.cell(at).to_lowercase());
        let channel = match component.parse().ok().and_then(Axis::from_letter) {
            Some(axis) if is(quantities, at, "position") => {
                frames::with_unit(Channel::translation(body, axis), unit.clone())
            }
            _ if !is(quantities, at, "rotation") => continue,
            Some(axis) if !is_quaternion => order
                .into_iter()
                .fold(Channel::rotation(body, axis).with_unit(Unit::Degrees), Channel::with_rotation_order),
            _ => Channel::new(format!("{body}.q{component}")),
        };
        columns.push(at);
        channels.push(channel.clone().with_name(unique.claim(channel.name())?));
    }
    if has_markers || channels.is_empty() {
        let (chosen, markers) = points::select(source, &points)?;
        columns.extend(chosen.iter().flat_map(|&point| starts[point]..starts[point] + 3));
        channels.extend(markers);
    }

    let claimed = setting("Total Exported Frames").map(|word| text::count(word, "Total Exported Frames"));
    let rate = setting("Export Frame Rate").or(setting("Capture Frame Rate")).map(text::spaced_value);
    let (claimed_frames, rate) = (claimed.transpose().map_err(sheet.at(settings))?, rate.and_then(Result::ok));
    Export { channels, columns, claimed_frames, rate: Rate::Stated(rate), is_numbered: true }.read(
        source,
        sheet,
        axes,
        |_| false,
    )
}
