//! Track row column: a row of keys and one of their values, a row of markers and one of their axes, then the frames.

use dtw_lmnn_core::Recording;

use super::export::{Export, Rate};
use super::points::{self, Point};
use crate::error::{Parsed, refuse};
use crate::sheet::{Row, Sheet, TITLE_ROWS};
use crate::{source::Source, text};

/// The frame number and the time come before the markers.
const LEAD: usize = 2;

pub(crate) fn announced(head: &[Row]) -> bool {
    head.iter().any(|row| row.starts_with("PathFileType"))
}

pub(super) fn parse(source: Source, text: &str) -> Parsed<Recording> {
    let sheet = Sheet::new(source, text);
    let head: Vec<Row> = sheet.rows().owned().take(TITLE_ROWS).collect();
    let Some(keys) = head.windows(3).position(|rows| rows[0].starts_with("DataRate") && rows[2].starts_with("Frame"))
    else {
        refuse!("the TRC header is missing or cut short: it has a row of DataRate, its values, and a row of Frame#");
    };
    let (values, markers, below) = (&head[keys + 1], &head[keys + 2], &head[keys + 3..]);
    let field = |key: &str| {
        let at = words(&head[keys]).position(|own| own.eq_ignore_ascii_case(key))?;
        words(values).nth(at)
    };
    let count = |key: &str| field(key).map(|word| text::count(word, key)).transpose().map_err(sheet.at(values));

    let unit = field("Units").and_then(points::unit);
    let mut labels = labels(markers);
    let is_unnamed = labels.is_empty();
    if is_unnamed {
        labels.resize(below.iter().map(Row::width).max().unwrap_or(0).saturating_sub(LEAD).div_ceil(3), "");
    }
    let points: Vec<Point> = labels.into_iter().map(|label| Point::marker(label, unit.clone())).collect();
    if points.is_empty() {
        refuse!(at sheet.place(markers), "no markers are named");
    }
    if let Some(claimed) = count("NumMarkers")?.filter(|&claimed| claimed != points.len() && !is_unnamed) {
        source.warn(format_args!("it claims {claimed} markers, and names {}; the named are read", points.len()));
    }
    let (chosen, channels) = points::select(source, &points)?;
    let columns = chosen.iter().flat_map(|point| [0, 1, 2].map(|axis| LEAD + 3 * point + axis)).collect();
    let rate = field("DataRate").map(text::spaced_value).transpose().map_err(sheet.at(values))?;
    // A writer that streams its frames leaves their count at zero.
    let export = Export {
        channels,
        columns,
        claimed_frames: count("NumFrames")?.filter(|&frames| frames > 0),
        rate: Rate::Stated(rate),
        is_numbered: true,
    };

    let has_axes = below.first().is_some_and(|row| words(row).next().is_some_and(|word| word.starts_with(['X', 'x'])));
    export.read(source, &sheet, if has_axes { &below[0] } else { markers }, |_| false)
}

/// The words of a header row, which need not use the body's delimiter.
fn words(row: &Row) -> impl Iterator<Item = &str> {
    row.cells().flat_map(str::split_whitespace)
}

/// A name stands above its marker's first column, or else the names simply follow each other.
fn labels(row: &Row) -> Vec<&str> {
    let cells = || row.cells().take(row.width()).skip(LEAD);
    if row.cell(0).contains(char::is_whitespace) && row.width() == 1 {
        words(row).skip(LEAD).collect()
    } else if cells().enumerate().all(|(at, cell)| at % 3 == 0 || cell.is_empty()) {
        cells().step_by(3).collect()
    } else {
        cells().filter(|cell| !cell.is_empty()).collect()
    }
}
