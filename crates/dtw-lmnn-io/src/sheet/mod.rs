//! Rows and columns as people save them: the one place where delimited text is read.

pub(crate) mod dialect;
pub(crate) mod header;
mod headings;
pub(crate) mod layout;
pub(crate) mod line;
pub(crate) mod recognise;
pub(crate) mod roles;
mod serial;
mod titles;

use std::{borrow::Cow, ops::Range};

use dtw_lmnn_core::Setting;

use crate::error::{Fault, Parsed, Place};
use crate::{Description, source::Source, text};
use dialect::{Decimal, Dialect, Votes};

/// The most rows above the header of an export or a manifest.
pub(crate) const TITLE_ROWS: usize = 16;

/// What empty rows are made of.
const PADDING: [char; 7] = ['\n', '\r', ' ', '\t', ',', ';', '"'];

/// Delimited text whose delimiter and decimal mark are known.
pub(crate) struct Sheet<'a> {
    text: Cow<'a, str>,
    pub(crate) dialect: Dialect,
    decimal: Decimal,
}

/// A row that is not wholly empty.
#[derive(Debug, Clone, Default)]
pub(crate) struct Row {
    cells: csv::StringRecord,
    /// Where it begins in the text, or where the line breaks before it do.
    pub(crate) offset: usize,
    /// Whether a row of empty cells stands before it.
    pub(crate) follows_empty_row: bool,
}

/// A cursor over the rows of a sheet.
pub(crate) struct Rows<'a> {
    reader: csv::Reader<&'a [u8]>,
    start: usize,
    row: Row,
}

impl<'a> Sheet<'a> {
    /// A table of numbers, whose cells spaces may separate.
    pub(crate) fn new(source: Source, text: &'a str) -> Self {
        Self::in_dialect(source, text, Dialect::of(text, source.reader.tables.separator))
    }

    pub(crate) fn in_dialect(source: Source, text: &'a str, dialect: Dialect) -> Self {
        source.uses(&[Setting::Separator, Setting::DecimalMark]);
        let mut sheet = Self { text: dialect.plain(text), dialect, decimal: Decimal::Point };
        sheet.decimal = match source.reader.tables.decimal_mark {
            Some(',') => Decimal::Comma,
            Some(_) => Decimal::Point,
            None => sheet.find_decimal(),
        };
        sheet
    }

    /// A table of names, whose cells may hold spaces.
    pub(crate) fn of_names(text: &'a str) -> Self {
        let separator = dialect::separator(&dialect::middle_lines(text)).filter(|&mark| mark != b' ').unwrap_or(b',');
        Self { text: text.into(), dialect: Dialect::with_separator(separator), decimal: Decimal::Point }
    }

    /// A description with the dialect and the lines filled in.
    pub(crate) fn describe(&self, header: Option<&Row>, first: &Row) -> Description {
        Description {
            separator: self.dialect.separator.into(),
            decimal_mark: if self.decimal == Decimal::Comma { ',' } else { '.' },
            header_line: header.map(|row| self.line(row.offset)),
            first_line: self.line(first.offset),
            ..Description::default()
        }
    }

    pub(crate) fn contains(&self, word: &str) -> bool {
        self.text.contains(word)
    }

    /// The mark that most of the first telling cells prove.
    fn find_decimal(&self) -> Decimal {
        if !self.text.contains(if self.dialect.separator == b',' { '"' } else { ',' }) {
            return Decimal::Point;
        }
        let (mut rows, mut votes) = (self.rows(), Votes::default());
        while let Some(row) = rows.next().filter(|_| votes.are_wanted()) {
            votes.count(row.cells());
        }
        votes.winner(self.dialect.separator)
    }

    pub(crate) fn rows(&self) -> Rows<'_> {
        self.rows_in(0..self.text.len())
    }

    /// The rows from `first` on.
    pub(crate) fn rows_from(&self, first: &Row) -> Rows<'_> {
        self.rows_between(first, None)
    }

    /// The rows from `first` on, and before `end`.
    fn rows_between(&self, first: &Row, end: Option<&Row>) -> Rows<'_> {
        self.rows_in(first.offset..end.map_or(self.text.len(), |end| end.offset.max(first.offset)))
    }

    /// The last line that holds anything.
    fn final_line(&self) -> &str {
        self.text.trim_end_matches(PADDING).rsplit(['\n', '\r']).next().unwrap_or_default()
    }

    /// The rows on the last `count` lines that hold anything, but none before `first`.
    fn last_rows(&self, first: &Row, count: usize) -> Vec<Row> {
        let body = self.text[first.offset..].trim_end_matches(PADDING).as_bytes();
        let mut breaks = memchr::memchr2_iter(b'\n', b'\r', body).rev().filter(|&at| !b"\n\r".contains(&body[at + 1]));
        self.rows_in(first.offset + breaks.nth(count - 1).unwrap_or(0)..self.text.len()).owned().collect()
    }

    fn rows_in(&self, bytes: Range<usize>) -> Rows<'_> {
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(self.dialect.delimiter()).has_headers(false).flexible(true);
        Rows { start: bytes.start, reader: builder.from_reader(&self.text.as_bytes()[bytes]), row: Row::default() }
    }

    /// The row's line. This counts from the start, so it is for messages only.
    pub(crate) fn place(&self, row: &Row) -> Place {
        Place::Line(self.line(row.offset))
    }

    /// The line of the row with this offset.
    pub(crate) fn line(&self, offset: usize) -> usize {
        text::line_breaks(&self.text.as_bytes()[..self.start_of(offset)]) + 1
    }

    /// Whether a line with nothing on it stands before a row.
    pub(crate) fn follows_blank_line(&self, row: &Row) -> bool {
        text::line_breaks(&self.text.as_bytes()[row.offset.saturating_sub(1)..self.start_of(row.offset)]) > 1
    }

    pub(crate) fn ends_with_blank_line(&self) -> bool {
        text::line_breaks(self.text[self.text.trim_end_matches(PADDING).len()..].as_bytes()) > 1
    }

    /// The lines of rows that follow each other.
    pub(crate) fn places(&self, rows: &[Row]) -> impl Iterator<Item = Place> {
        rows.iter().scan((0, 1), |(counted, line), row| {
            let start = self.start_of(row.offset);
            *line += text::line_breaks(&self.text.as_bytes()[std::mem::replace(counted, start)..start]);
            Some(Place::Line(*line))
        })
    }

    fn start_of(&self, offset: usize) -> usize {
        offset + self.text.as_bytes()[offset..].iter().take_while(|byte| matches!(byte, b'\n' | b'\r')).count()
    }

    pub(crate) fn last_line(&self) -> Place {
        text::place_of(&self.text, self.text.trim_end().len())
    }

    /// Puts the row's line into a fault.
    pub(crate) fn at(&self, row: &Row) -> impl Fn(Fault) -> Fault {
        move |fault| fault.place(self.place(row))
    }

    /// Whether the text ends within this row, before its line break.
    pub(crate) fn ends_in(&self, row: &Row) -> bool {
        memchr::memchr2(b'\n', b'\r', &self.text.as_bytes()[self.start_of(row.offset)..]).is_none()
    }

    /// A finite number, or NaN for a gap. `column` gives the column's name for a message.
    #[inline]
    pub(crate) fn value<S: AsRef<str>>(&self, cell: &str, column: impl FnOnce() -> S) -> Parsed<f64> {
        self.decimal.parse(cell).map_or_else(|| self.decimal.refuse(cell, column().as_ref()), Ok)
    }

    /// The number in a cell, if it holds one.
    pub(crate) fn number(&self, cell: &str) -> Option<f64> {
        self.decimal.parse(cell).or_else(|| text::parse_spaced(cell)).filter(|value| value.is_finite())
    }

    /// Whether a cell holds neither a number nor a gap.
    pub(crate) fn is_text(&self, cell: &str) -> bool {
        self.decimal.parse(cell).is_none() && self.number(cell).is_none()
    }
}

impl Rows<'_> {
    /// The next row that holds anything.
    pub(crate) fn next(&mut self) -> Option<&Row> {
        self.row.follows_empty_row = false;
        loop {
            self.row.offset = self.start + self.reader.position().byte() as usize;
            // Valid text in memory, with rows of any width, gives the reader nothing to fail on.
            self.reader.read_record(&mut self.row.cells).ok()?.then_some(())?;
            if self.row.cells().any(|cell| !cell.is_empty()) {
                return Some(&self.row);
            }
            self.row.follows_empty_row = true;
        }
    }

    /// Copies of the rows, for headers and other short stretches.
    pub(crate) fn owned(&mut self) -> impl Iterator<Item = Row> {
        std::iter::from_fn(|| self.next().cloned())
    }
}

impl Row {
    /// The trimmed cell; empty past the end of the row.
    #[inline]
    pub(crate) fn cell(&self, column: usize) -> &str {
        trim(self.cells.get(column).unwrap_or_default())
    }

    pub(crate) fn cells(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator {
        (0..self.len()).map(|column| self.cell(column))
    }

    /// The number of cells, empty ones included.
    pub(crate) fn len(&self) -> usize {
        self.cells.len()
    }

    /// The number of cells up to the last that holds anything.
    pub(crate) fn width(&self) -> usize {
        self.cells().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// Whether two rows hold the same.
    pub(crate) fn repeats(&self, other: &Self) -> bool {
        self.cell(0) == other.cell(0) && self.cells().take(self.width()).eq(other.cells().take(other.width()))
    }

    /// Whether the first cell begins with `prefix`, in either case.
    pub(crate) fn starts_with(&self, prefix: &str) -> bool {
        text::after(self.cell(0), prefix).is_some()
    }

    /// The first `width` cells, where a name also covers the empty cells after it.
    pub(crate) fn spread(&self, width: usize) -> impl Iterator<Item = &str> {
        (0..width).scan("", |name, column| {
            *name = Some(self.cell(column)).filter(|cell| !cell.is_empty()).unwrap_or(name);
            Some(*name)
        })
    }
}

/// Takes off padding, and the quotes that a space before them has hidden from the CSV parser.
#[inline]
fn trim(cell: &str) -> &str {
    if matches!(cell.as_bytes(), [b'!'..=b'~', .., b'!'..=b'~']) {
        return cell;
    }
    let cell = cell.trim_matches(|letter: char| letter.is_whitespace() || letter == '\0');
    cell.strip_prefix('"').and_then(|inner| inner.strip_suffix('"')).unwrap_or(cell)
}
