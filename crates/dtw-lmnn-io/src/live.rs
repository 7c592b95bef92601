//! Reads a table row by row, as its rows arrive.

use std::io::{BufRead, Bytes};
use std::path::{Path, PathBuf};

use crate::error::{Fault, Parsed, refuse};
use crate::{Error, Place, Reader, sheet::line::LineDialect, text};

/// The rows of a table that is still being written, such as standard input. From [`Reader::read_live`].
#[derive(Debug)]
#[doc(hidden)]
pub struct LiveRows<R> {
    lines: Lines<R>,
    dialect: LineDialect,
    columns: Vec<String>,
    /// The first line, if it was no header.
    first: Option<String>,
}

/// One frame of [`LiveRows`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct LiveFrame {
    /// One for each of [`LiveRows::columns`]; NaN in a gap.
    pub values: Vec<f64>,
    /// In seconds, if the table has a clock.
    pub time: Option<f64>,
    /// How many frame numbers are missing before it.
    pub skipped: usize,
}

impl Reader {
    /// Starts on a plain table whose rows are frames, and waits only for its first line. `name` is for messages.
    ///
    /// That line gives the delimiter: a tab, semicolon, comma, bar or spaces. Unless it is all numbers, it also names
    /// the columns. Otherwise they have the [names](Self::with_names) that were set, or are `dim_0`, `dim_1` and so on.
    ///
    /// # Errors
    /// If the input is empty, or cannot be read.
    #[doc(hidden)]
    pub fn read_live<R: BufRead>(&self, name: impl AsRef<Path>, input: R) -> Result<LiveRows<R>, Error> {
        let mut lines = Lines { name: name.as_ref().into(), bytes: input.bytes(), number: 0, last: 0 };
        let first = lines.next()?.ok_or_else(|| Fault::new("it is empty").in_file(&lines.name))?;
        let mut dialect = LineDialect::of(&first);
        let cells = dialect.split(&first);
        let is_header = cells.iter().any(|cell| LineDialect::is_text(cell));
        let columns = if is_header {
            let named = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
            cells[..named].iter().map(|cell| text::composed(cell)).collect()
        } else if self.names.is_empty() {
            (0..cells.len()).map(|at| format!("dim_{at}")).collect()
        } else {
            self.names.clone()
        };
        Ok(LiveRows { lines, dialect, columns, first: (!is_header).then_some(first) })
    }
}

impl<R: BufRead> LiveRows<R> {
    /// The names of the columns.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The frames per second, if the table states them.
    pub fn frame_rate(&self) -> Option<f64> {
        None
    }

    /// Waits for the next frame; `None` at the end. A column named `time` counts seconds.
    ///
    /// # Errors
    /// As [`next_row`](Self::next_row).
    pub fn next_frame(&mut self) -> Result<Option<LiveFrame>, Error> {
        let clock = self.columns.iter().position(|name| name == "time");
        let row = self.next_row(&Vec::from_iter(0..self.columns.len()))?;
        Ok(row.map(|values| LiveFrame { time: clock.map(|at| values[at]), values, skipped: 0 }))
    }

    /// Waits for the next row; `None` at the end. Only the `wanted` columns are parsed, and the others are NaN, as an
    /// empty cell is.
    ///
    /// # Errors
    /// [`Error::Invalid`] for a row with too few or too many cells, or a wanted cell that is no number. The next row can
    /// still be read. [`Error::Io`] if the input cannot be read.
    pub fn next_row(&mut self, wanted: &[usize]) -> Result<Option<Vec<f64>>, Error> {
        let Some(line) = self.first.take().map(Ok).or_else(|| self.lines.next().transpose()).transpose()? else {
            return Ok(None);
        };
        let place = Place::Line(self.lines.number);
        self.parse(&line, wanted).map(Some).map_err(|fault| fault.place(place).in_file(&self.lines.name))
    }

    fn parse(&mut self, line: &str, wanted: &[usize]) -> Parsed<Vec<f64>> {
        let (cells, width) = (self.dialect.split(line), self.columns.len());
        if cells.len() < width || cells.iter().skip(width).any(|cell| !cell.is_empty()) {
            refuse!("expected {width} cells, found {}", cells.len());
        }
        let mut values = vec![f64::NAN; width];
        for &at in wanted.iter().filter(|&&at| at < width) {
            values[at] = self.dialect.value(&cells[at], &self.columns[at])?;
        }
        Ok(values)
    }
}

/// Lines that end at LF, CRLF or CR. It never reads past the end of one, where it might have to wait.
#[derive(Debug)]
struct Lines<R> {
    name: PathBuf,
    bytes: Bytes<R>,
    /// That of the latest line, from 1.
    number: usize,
    /// The latest byte.
    last: u8,
}

impl<R: BufRead> Lines<R> {
    /// The next line that is not blank.
    fn next(&mut self) -> Result<Option<String>, Error> {
        let mut line = Vec::new();
        for byte in &mut self.bytes {
            let byte = byte.map_err(|cause| Error::io(&self.name)(cause))?;
            match [std::mem::replace(&mut self.last, byte), byte] {
                [b'\r', b'\n'] => {}
                [_, b'\r' | b'\n'] if is_blank(&line) => (self.number, line) = (self.number + 1, Vec::new()),
                [_, b'\r' | b'\n'] => break,
                _ => line.push(byte),
            }
        }
        self.number += 1;
        Ok((!is_blank(&line)).then(|| text::decode(&line).into()))
    }
}

/// A line of tabs is a row of empty cells.
fn is_blank(line: &[u8]) -> bool {
    line.iter().all(|&byte| byte == b' ')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_dialect_gives_the_same_rows_and_a_bad_row_stops_nothing() {
        for text in
            ["x,note,y\n1.5,a,2\n3\n4,b,oops\n,c,5", "\u{feff}\"x\";note;y\r\n1,5;a;2\r\n3\r\n4;b;oops\r\nNA;c;5\r\n"]
        {
            let mut rows = Reader::default().read_live("input", text.as_bytes()).unwrap();
            assert_eq!(rows.columns(), ["x", "note", "y"]);
            let mut next = || rows.next_row(&[0, 2]).map_or_else(|error| error.to_string(), |row| format!("{row:?}"));
            assert_eq!(next(), "Some([1.5, NaN, 2.0])");
            assert_eq!(next(), "input, line 3: expected 3 cells, found 1");
            assert!(next().starts_with("input, line 4: \"oops\" in column y "));
            assert_eq!([next(), next()], ["Some([NaN, NaN, 5.0])", "None"]);
        }
        let mut rows = Reader::default().read_live("input", &b"1 2\n"[..]).unwrap();
        assert_eq!(rows.columns(), ["dim_0", "dim_1"]);
        assert_eq!(rows.next_row(&[0, 1]).unwrap(), Some(vec![1.0, 2.0]));
        assert!(Reader::default().read_live("input", &b"\n"[..]).is_err());
    }

    /// Each row's first two values, or its error.
    fn rows(text: &str) -> Vec<String> {
        let mut rows = Reader::default().read_live("input", text.as_bytes()).unwrap();
        let all = std::iter::from_fn(|| rows.next_row(&[0, 1]).transpose());
        all.map(|row| row.map_or_else(|error| error.to_string(), |row| format!("{:?}", &row[..2]))).collect()
    }

    #[test]
    fn rows_are_read_as_those_of_a_file_are() {
        for text in [
            "x\ty\n1.5\t1,065\n2\t3\n",
            "x;y\r1,5;1.065\r\r2;3\r",
            " 1.5   1065\n 2     3\n",
            "x|y\n1.5|1065\n2|3",
            "x,y;\n1.5,\"1,065\";\n2,3;\n",
            "x,y,,\n1.5,1065,,\n2,3\n",
        ] {
            assert_eq!(rows(text), ["[1.5, 1065.0]", "[2.0, 3.0]"], "{text:?}");
        }
        assert!(rows("x\ty\n1\t1,065\n")[0].contains("may be 1.065 or 1065"));
        assert_eq!(rows("x,y\n\"1,2\n3,4\n"), ["input, line 2: expected 2 cells, found 1", "[3.0, 4.0]"]);
    }
}
