//! Delimited text that arrives a line at a time, so that its dialect must be known from what came before.

use std::borrow::Cow;

use super::dialect::{Decimal, Votes, delimiter};
use super::{Row, Sheet, spaces_to_tabs, trim};
use crate::error::Parsed;

#[derive(Debug)]
pub(crate) struct LineDialect {
    delimiter: char,
    votes: Votes,
}

impl LineDialect {
    pub(crate) fn of(first_line: &str) -> Self {
        let delimiter = delimiter(first_line.trim_end_matches(';')).unwrap_or(b',').into();
        Self { delimiter, votes: Votes::default() }
    }

    /// The trimmed cells. A quote that is never closed ends with its line, so it cannot swallow later rows.
    pub(crate) fn split<'a>(&mut self, line: &'a str) -> Vec<Cow<'a, str>> {
        // Some loggers end each row with a semicolon.
        let line = if self.delimiter == ';' { line } else { line.trim_end_matches(';') };
        let quoted = |text: Cow<str>, delimiter| {
            let row: Row = Sheet::with(text, delimiter).rows().next().cloned().unwrap_or_default();
            row.cells().map(|cell| cell.to_owned().into()).collect()
        };
        let cells: Vec<Cow<str>> = match self.delimiter {
            ' ' => quoted(spaces_to_tabs(line).into(), b'\t'),
            delimiter if line.contains('"') => quoted(line.into(), delimiter as u8),
            delimiter => line.split(delimiter).map(|cell| trim(cell).into()).collect(),
        };
        self.votes.count(cells.iter().map(|cell| &**cell));
        cells
    }

    /// Whether a cell holds neither a number nor a gap, with either decimal mark.
    pub(crate) fn is_text(cell: &str) -> bool {
        Decimal::Point.parse(cell).or_else(|| Decimal::Comma.parse(cell)).is_none()
    }

    /// A finite number, or NaN for a gap.
    pub(crate) fn value(&self, cell: &str, column: &str) -> Parsed<f64> {
        let usual = if self.delimiter == ';' && cell.contains(',') { Decimal::Comma } else { Decimal::Unknown };
        let decimal = self.votes.winner().unwrap_or(usual);
        decimal.parse(cell).map_or_else(|| decimal.refuse(cell, column), Ok)
    }
}
