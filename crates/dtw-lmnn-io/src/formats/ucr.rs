//! The UCR archive's tables: a row for each series, its label first, padded with NaN to the longest.

use std::path::Path;

use dtw_lmnn_core::Recording;

use crate::error::{Parsed, refuse};
use crate::sheet::{Row, Sheet};
use crate::{frames, packed, source::Source, text};

/// Whether a file is named as the archive names its splits.
pub(crate) fn is_named_so(path: &Path) -> bool {
    let stem = packed::stem(path).to_lowercase();
    stem.ends_with("_train") || stem.ends_with("_test")
}

/// Unless they `begin_with_labels`, the rows hold only values.
pub(crate) fn parse(source: Source, text: &str, begin_with_labels: bool) -> Parsed<Vec<Recording>> {
    let (sheet, channels) = (Sheet::new(source, text), frames::numbered_channels(1)?);
    let read = |row: &Row, number: usize| {
        frames::check_frames(row.len() - 1)?;
        let value = |(cell, column): (&str, usize)| sheet.value(cell, || column.to_string());
        let values = row.cells().zip(1..).skip(begin_with_labels.into()).map(value).collect::<Parsed<_>>()?;
        let recording = frames::unpadded(source.name_of(number), channels.clone(), values)?;
        if !begin_with_labels {
            return Ok(recording);
        }
        // The archive's older files spell the class 1 as 1.0000000e+00.
        let whole = sheet.number(row.cell(0)).filter(|label| label.fract() == 0.0 && row.cell(0).contains(['e', 'E']));
        let label = whole.map_or(text::tag(row.cell(0))?, |whole| whole.to_string());
        Ok(frames::tagged(recording, Some(label.as_str()).filter(|label| !label.is_empty()), None))
    };

    let (mut rows, mut recordings, mut widths) = (sheet.rows(), Vec::new(), (usize::MAX, 0));
    while let Some(row) = rows.next() {
        let is_title = recordings.is_empty() && row.cells().skip(1).all(|cell| sheet.number(cell).is_none());
        // pandas heads its columns with their numbers.
        let is_header =
            recordings.is_empty() && row.len() > 3 && row.cells().zip(0..).all(|(cell, n)| cell.parse() == Ok(n));
        if is_title || is_header && !begin_with_labels {
            continue;
        }
        // Rows of unequal length need no padding, but a lone short one without its line break has been cut.
        if widths.0 == widths.1 && row.len() < widths.0 && sheet.ends_in(row) {
            let (expected, found) = (widths.0 - 1, row.len() - 1);
            refuse!(at sheet.place(row), "expected {expected} frames, found {found}; is the file cut short?");
        }
        widths = (widths.0.min(row.len()), widths.1.max(row.len()));
        recordings.push(read(row, recordings.len() + 1).map_err(sheet.at(row))?);
    }
    if recordings.is_empty() {
        refuse!("the file holds no series");
    }
    if widths.0 < widths.1 {
        source.warn(format_args!("its rows are not padded, and have {} to {} values", widths.0 - 1, widths.1 - 1));
    }
    Ok(recordings)
}
