//! The body that capture systems' text exports share: a row for each frame, which begins with its number or its time.

use dtw_lmnn_core::{Channel, Recording};

use super::points;
use crate::error::{Fault, Parsed, refuse};
use crate::sheet::{Row, Rows, Sheet};
use crate::{clock::Clock, frames, source::Source};

/// What an export's header says of its body.
pub(super) struct Export {
    pub(super) channels: Vec<Channel>,
    /// The column of each channel.
    pub(super) columns: Vec<usize>,
    pub(super) claimed_frames: Option<usize>,
    pub(super) rate: Rate,
}

/// Where an export's frame rate comes from.
#[derive(Clone, Copy)]
pub(super) enum Rate {
    Stated(Option<f64>),
    /// A column of seconds.
    FromColumn(usize),
}

impl Export {
    /// Reads frames to the end of the text, or to a row that `ends` them.
    pub(super) fn read(
        self,
        source: Source,
        sheet: &Sheet,
        mut rows: Rows,
        ends: impl Fn(&Row) -> bool,
    ) -> Parsed<Recording> {
        frames::check_channels(self.channels.len())?;
        let width = self.columns.iter().max().map_or(0, |last| last + 1);
        let (mut values, mut stamps, mut found, mut cells) = (Vec::new(), Vec::new(), 0, 0);
        while let Some(row) = rows.next().filter(|row| !ends(row)) {
            // Writers may leave out the empty cells at the end of a row. Only the line break tells that from a cut.
            let read = if row.len() < width && (sheet.is_spaced || sheet.ends_in(row)) {
                Err(Fault::new(format!("expected {width} cells, found {}; is the file cut short?", row.len())))
            } else {
                self.read_row(sheet, row, &mut values)
            };
            match (read, self.claimed_frames) {
                (Err(_), Some(claimed)) if found < claimed && sheet.ends_in(row) => {
                    return Err(Fault::Truncated { place: sheet.place(row), claimed, found });
                }
                (read, _) => read.and_then(|()| frames::check_frames(found + 1)).map_err(sheet.at(row))?,
            }
            if let Rate::FromColumn(at) = self.rate {
                stamps.push(sheet.number(row.cell(at)).unwrap_or(f64::NAN));
            }
            (found, cells) = (found + 1, cells + row.len());
            // Cells that are left out cost no bytes, so they alone could make a small file fill the memory.
            if values.len() > (1 << 22).max(64 * cells) {
                refuse!(at sheet.place(row), "the header names {width} columns, and the rows have almost none of them");
            }
        }
        source.check_frame_count(self.claimed_frames, found, || sheet.last_line())?;
        let recording = frames::by_frame(source.name(), self.channels.into(), values)?;
        points::warn_of_zeros(source, &recording);
        Ok(match self.rate {
            Rate::Stated(rate) => frames::with_rate(recording, rate),
            Rate::FromColumn(_) => Clock { name: "time", stamps: &stamps, unit: Some(1.0) }.apply(source, recording),
        })
    }

    fn read_row(&self, sheet: &Sheet, row: &Row, values: &mut Vec<f64>) -> Parsed<()> {
        sheet.value(row.cell(0), || "1")?;
        for (&column, channel) in self.columns.iter().zip(&self.channels) {
            values.push(sheet.value(row.cell(column), || format!("{} ({})", column + 1, channel.name()))?);
        }
        Ok(())
    }
}
