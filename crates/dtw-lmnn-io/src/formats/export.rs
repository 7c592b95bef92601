//! Capture systems' text exports. Their headers say all that a plain table leaves to be guessed.

use dtw_lmnn_core::{Channel, Recording, Setting};

use super::csv::{self, cells::Cells, guess::frame_step};
use super::points;
use crate::error::{Fault, Parsed, refuse};
use crate::sheet::{Row, Sheet};
use crate::{Column, Description, Role, frames, source::Source};

/// What an export's header says of its body.
pub(super) struct Export {
    pub(super) channels: Vec<Channel>,
    /// The column of each channel.
    pub(super) columns: Vec<usize>,
    pub(super) claimed_frames: Option<usize>,
    pub(super) rate: Rate,
    /// Whether each row begins with its frame's number.
    pub(super) is_numbered: bool,
}

/// Where an export's frame rate comes from.
#[derive(Clone, Copy)]
pub(super) enum Rate {
    Stated(Option<f64>),
    /// A column of seconds.
    FromColumn(usize),
}

impl Export {
    /// Reads the frames below the header's `last` row, to the end of the text or to a row that `ends` them.
    pub(super) fn read(
        self,
        source: Source,
        sheet: &Sheet,
        last: &Row,
        ends: impl Fn(&Row) -> bool,
    ) -> Parsed<Recording> {
        frames::check_channels(self.channels.len())?;
        let (width, claimed_frames) = (self.columns.iter().max().map_or(0, |last| last + 1), self.claimed_frames);
        let mut description = self.describe(source, sheet, last)?;
        let (mut rows, mut cells, mut given) = (sheet.rows_from(last), Cells::new(sheet, &description.columns), 0);
        rows.next();
        while let Some(row) = rows.next().filter(|row| !ends(row)) {
            let found = cells.rows();
            // Writers may leave out the empty cells at the end of a row. Only the line break tells that from a cut.
            let read = if row.len() < width && (sheet.dialect.separator == b' ' || sheet.ends_in(row)) {
                Err(Fault::new(format!("expected {width} cells, found {}; is the file cut short?", row.len())))
            } else {
                cells.push(&description.columns, row)
            };
            match (read, claimed_frames) {
                (Err(_), Some(claimed)) if found < claimed && sheet.ends_in(row) => {
                    return Err(Fault::Truncated { place: sheet.place(row), claimed, found });
                }
                (read, _) => read.and_then(|()| frames::check_frames(found + 1)).map_err(sheet.at(row))?,
            }
            given += row.len();
            // Cells that are left out cost no bytes, so they alone could make a small file fill the memory.
            if cells.rows() * width > (1 << 22).max(64 * given) {
                refuse!(at sheet.place(row), "the header names {width} columns, and the rows have almost none of them");
            }
        }
        source.check_frame_count(claimed_frames, cells.rows(), || sheet.last_line())?;
        if cells.rows() == 0 {
            refuse!(at sheet.last_line(), "the file has no frames");
        }
        if description.columns[0].role == Role::Frame {
            description.columns[0].step = frame_step(cells.numbers[0].windows(2).map(|pair| pair[1] - pair[0]), 0.25);
        }
        let recording = csv::takes(source, &description, &cells)?.remove(0).into_trials().remove(0);
        points::warn_of_zeros(source, &recording);
        Ok(recording)
    }

    fn describe(self, source: Source, sheet: &Sheet, last: &Row) -> Parsed<Description> {
        let first = sheet.rows_from(last).owned().nth(1).unwrap_or_else(|| last.clone());
        let width = self.columns.iter().map(|at| at + 1).fold(first.width(), usize::max);
        let mut description = sheet.describe(Some(last), &first);
        description.columns = vec![Column::default(); width];
        if self.channels.is_empty() {
            refuse!(at sheet.place(last), "the header names no channels");
        }
        if self.is_numbered {
            description.columns[0] = Column::new("frame", Role::Frame);
        }
        match self.rate {
            Rate::Stated(rate) => description.stated_rate = rate,
            Rate::FromColumn(at) => {
                description.columns[at] = Column { time_unit: Some(1.0), ..Column::new("time", Role::Time) };
                description.clock = Some(at);
            }
        }
        source.uses(&[Setting::RecordedRate]);
        description.stated_rate = source.reader.tables.rate.or(description.stated_rate);
        self.columns
            .into_iter()
            .zip(self.channels)
            .for_each(|(at, channel)| description.columns[at] = Column::of_channel(channel));
        Ok(description)
    }
}
