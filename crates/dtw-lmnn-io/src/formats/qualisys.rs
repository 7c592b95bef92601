//! Qualisys' TSV export of markers: rows of a key and its values, then a row for each frame, in millimetres.

use dtw_lmnn_core::{Recording, Unit};

use super::export::{Export, Rate};
use super::points::{self, Point};
use crate::error::{Parsed, refuse};
use crate::sheet::{Row, Sheet};
use crate::{source::Source, text};

/// Any number of events may stand between the first rows and the markers' names.
pub(crate) fn announced(sheet: &Sheet, head: &[Row]) -> bool {
    head.iter().any(|row| row.starts_with("NO_OF_FRAMES")) && sheet.contains("MARKER_NAMES")
}

pub(super) fn parse(source: Source, sheet: &Sheet) -> Parsed<Recording> {
    let head: Vec<Row> = sheet.rows().owned().take_while(|row| sheet.is_text(row.cell(0))).collect();
    let field = |key: &str| head.iter().find(|row| row.starts_with(key));
    let (Some(names), Some(count), Some(last)) = (field("MARKER_NAMES"), field("NO_OF_FRAMES"), head.last()) else {
        refuse!("the Qualisys header is broken by a row of numbers");
    };
    let labels = names.cells().take(names.width()).skip(1);
    let points: Vec<Point> = labels.map(|label| Point::marker(label, Some(Unit::Metres(0.001)))).collect();
    if points.is_empty() {
        refuse!(at sheet.place(names), "no markers are named");
    }
    // The frame number and the time are optional. Empty cells at a row's end may be gaps, or only padding.
    let widest = sheet.rows_from(last).owned().skip(1).map(|row| row.width()).max().unwrap_or(0);
    let lead = if last.starts_with("Frame") || widest % 3 == 2 { 2 } else { 0 };
    if widest > lead + 3 * points.len() {
        refuse!(at sheet.place(names), "{} markers are named, but rows have up to {widest} cells", points.len());
    }
    let (chosen, channels) = points::select(source, &points)?;
    let columns = chosen.iter().flat_map(|point| [0, 1, 2].map(|axis| lead + 3 * point + axis)).collect();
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
    let mut rows = sheet.rows_from(last);
    rows.next();
    Export { channels, columns, claimed_frames, rate }.read(source, sheet, rows, |_| false)
}
