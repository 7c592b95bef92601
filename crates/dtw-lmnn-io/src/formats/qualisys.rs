//! Qualisys' TSV export of markers or rigid bodies: rows of a key and its values, then a row for each frame, in millimetres.

use dtw_lmnn_core::{Axis, Channel, ChannelKind, Recording, Unit};

use super::export::{Export, Rate};
use super::points::{self, Point};
use crate::error::{Parsed, refuse};
use crate::sheet::{Row, Sheet};
use crate::{frames::UniqueNames, source::Source, text};

/// A rigid body has x, y and z, three angles, a residual and the nine parts of its rotation matrix.
const BODY: usize = 16;
const MILLIMETRES: Unit = Unit::Metres(0.001);

/// Any number of events may stand between the first rows and the markers' names.
pub(crate) fn announced(sheet: &Sheet, head: &[Row]) -> bool {
    head.iter().any(|row| row.starts_with("NO_OF_FRAMES"))
        && (sheet.contains("MARKER_NAMES") || sheet.contains("BODY_NAMES"))
}

pub(super) fn parse(source: Source, sheet: &Sheet) -> Parsed<Recording> {
    // A body that is not seen in the first frame leaves that row's first cell empty.
    let is_header = |row: &Row| row.cells().find(|cell| !cell.is_empty()).is_some_and(|cell| sheet.is_text(cell));
    let head: Vec<Row> = sheet.rows().owned().take_while(is_header).collect();
    let field = |key: &str| head.iter().find(|row| row.starts_with(key));
    let names = field("MARKER_NAMES").or(field("BODY_NAMES"));
    let (Some(names), Some(count), Some(last)) = (names, field("NO_OF_FRAMES"), head.last()) else {
        refuse!("the Qualisys header is broken by a row of numbers");
    };
    let labels: Vec<&str> = names.cells().take(names.width()).skip(1).collect();
    if labels.is_empty() {
        refuse!(at sheet.place(names), "no markers are named");
    }
    // The frame number and the time are optional. Empty cells at a row's end may be gaps, or only padding.
    let widest = sheet.rows_from(last).owned().skip(1).map(|row| row.width()).max().unwrap_or(0);
    let has_bodies = names.starts_with("BODY_NAMES");
    // An empty column may follow each body.
    let is_parted = |lead: usize| sheet.rows_from(last).owned().skip(1).all(|row| row.cell(lead + BODY).is_empty());
    let has_lead = match has_bodies {
        true => [BODY, BODY + 1].iter().any(|stride| widest == 2 + stride * (labels.len() - 1) + BODY) && !is_parted(0),
        false => widest % 3 == 2,
    };
    let lead = if last.starts_with("Frame") || has_lead { 2 } else { 0 };
    let stride = if has_bodies { BODY + usize::from(is_parted(lead)) } else { 3 };
    if widest > lead + stride * labels.len() {
        refuse!(at sheet.place(names), "{} names are given, but rows have up to {widest} cells", labels.len());
    }
    let (columns, channels) = if has_bodies {
        let (mut unique, mut all) = (UniqueNames::default(), Vec::new());
        for (label, start) in labels.iter().zip((lead..).step_by(stride)) {
            all.extend(body(&unique.claim(label)?, last).map(|(at, channel)| (start + at, channel)));
        }
        all.into_iter().unzip()
    } else {
        let points: Vec<Point> = labels.iter().map(|label| Point::marker(label, Some(MILLIMETRES))).collect();
        let (chosen, channels) = points::select(source, &points)?;
        (chosen.iter().flat_map(|point| [0, 1, 2].map(|axis| lead + 3 * point + axis)).collect(), channels)
    };
    let claimed_frames = Some(text::count(count.cell(1), "NO_OF_FRAMES").map_err(sheet.at(count))?);
    // Cameras that another device drives have the frequency EXT.
    let rate = match field("FREQUENCY").and_then(|row| sheet.number(row.cell(1))) {
        None if lead > 0 => Rate::FromColumn(1),
        None => {
            source.warn("it has no frame rate, as it states no FREQUENCY and has no times");
            Rate::Stated(None)
        }
        stated => Rate::Stated(stated),
    };
    Export { channels, columns, claimed_frames, rate, is_numbered: lead > 0 }.read(source, sheet, last, |_| false)
}

/// A rigid body's channels, each with its place among the body's columns. The user names the angles and sets their order.
fn body(name: &str, headings: &Row) -> impl Iterator<Item = (usize, Channel)> {
    let residual = headings.cells().position(|cell| text::after(cell, "residual").is_some());
    let heading = |at: usize| Some(headings.cell(residual?.checked_sub(3)? + at).to_lowercase());
    let position = Axis::ALL.map(|axis| Channel::marker(name, axis).with_unit(MILLIMETRES));
    let angles = [0, 1, 2].map(|at| {
        let angle = heading(at).unwrap_or_else(|| ["roll", "pitch", "yaw"][at].into());
        Channel::new(format!("{name}.{angle}")).with_kind(ChannelKind::Angle).with_unit(Unit::Degrees)
    });
    let matrix = (0..9).map(move |at| (7 + at, Channel::new(format!("{name}.rot{at}"))));
    position.into_iter().chain(angles).enumerate().chain(matrix)
}
