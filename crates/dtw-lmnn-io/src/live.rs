//! Reads a table row by row, as its rows arrive.

use std::io::{BufRead, Chain, Cursor, Read};
use std::path::{Path, PathBuf};

use csv::{ByteRecord, ReaderBuilder, Trim};

use crate::error::{Fault, Parsed, refuse};
use crate::{Error, Place, Reader, text};

/// The rows of a table that is still being written, such as standard input. From [`Reader::read_live`].
#[derive(Debug)]
#[doc(hidden)]
pub struct LiveRows<R> {
    name: PathBuf,
    rows: csv::Reader<Chain<Cursor<Vec<u8>>, R>>,
    columns: Vec<String>,
    /// The first row, if it was no header.
    first: Option<ByteRecord>,
    has_decimal_commas: bool,
}

impl Reader {
    /// Starts on a plain table whose rows are frames, and waits only for its first line. `name` is for messages.
    ///
    /// That line gives the delimiter: a tab, semicolon, comma or space. Unless it is all numbers, it also names the
    /// columns. Otherwise they have the [names](Self::with_names) that were set, or are `dim_0`, `dim_1` and so on.
    ///
    /// # Errors
    /// If the input is empty, or cannot be read.
    #[doc(hidden)]
    pub fn read_live<R: BufRead>(&self, name: impl AsRef<Path>, mut input: R) -> Result<LiveRows<R>, Error> {
        let (name, mut line) = (name.as_ref(), Vec::new());
        while line.trim_ascii().is_empty() && input.read_until(b'\n', &mut line).map_err(Error::io(name))? > 0 {}
        let delimiter = b"\t;, ".iter().copied().find(|mark| line.trim_ascii().contains(mark)).unwrap_or(b',');
        let mut builder = ReaderBuilder::new();
        builder.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
        let rows = builder.from_reader(Cursor::new(line).chain(input));
        let mut live = LiveRows {
            name: name.into(),
            rows,
            columns: Vec::new(),
            first: None,
            has_decimal_commas: delimiter != b',',
        };

        let first = live.next_record()?.ok_or_else(|| Fault::new("it is empty").in_file(name))?;
        if first.iter().any(|cell| live.value(cell).is_err()) {
            live.columns = first.iter().map(|cell| text::composed(&text::decode(cell))).collect();
        } else {
            let numbered = || (0..first.len()).map(|at| format!("dim_{at}")).collect();
            live.columns = if self.names.is_empty() { numbered() } else { self.names.clone() };
            live.first = Some(first);
        }
        Ok(live)
    }
}

impl<R: BufRead> LiveRows<R> {
    /// The names of the columns.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// Waits for the next row; `None` at the end. Only the `wanted` columns are parsed, and the others are NaN, as an
    /// empty cell is.
    ///
    /// # Errors
    /// [`Error::Invalid`] for a row with too few or too many cells, or a wanted cell that is no number. The next row can
    /// still be read. [`Error::Io`] if the input cannot be read.
    pub fn next_row(&mut self, wanted: &[usize]) -> Result<Option<Vec<f64>>, Error> {
        let Some(row) = self.next_record()? else { return Ok(None) };
        let place = Place::Line(row.position().map_or(1, |position| position.line() as usize));
        self.parse(&row, wanted).map(Some).map_err(|fault| fault.place(place).in_file(&self.name))
    }

    fn next_record(&mut self) -> Result<Option<ByteRecord>, Error> {
        match self.first.take() {
            Some(first) => Ok(Some(first)),
            None => self.rows.byte_records().next().transpose().map_err(|cause| Error::io(&self.name)(cause.into())),
        }
    }

    fn parse(&self, row: &ByteRecord, wanted: &[usize]) -> Parsed<Vec<f64>> {
        let width = self.columns.len();
        if row.len() < width || row.iter().skip(width).any(|cell| !cell.is_empty()) {
            refuse!("expected {width} cells, found {}", row.len());
        }
        let mut values = vec![f64::NAN; width];
        for &at in wanted.iter().filter(|&&at| at < width) {
            values[at] =
                self.value(&row[at]).map_err(|fault| fault.within(format_args!("column {}", self.columns[at])))?;
        }
        Ok(values)
    }

    fn value(&self, cell: &[u8]) -> Parsed<f64> {
        let cell = String::from_utf8_lossy(cell);
        if self.has_decimal_commas { text::spaced_value(&cell) } else { text::value(&cell) }
    }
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
            assert!(next().starts_with("input, line 4: column y: "));
            assert_eq!([next(), next()], ["Some([NaN, NaN, 5.0])", "None"]);
        }
        let mut rows = Reader::default().read_live("input", &b"1 2\n"[..]).unwrap();
        assert_eq!(rows.columns(), ["dim_0", "dim_1"]);
        assert_eq!(rows.next_row(&[0, 1]).unwrap(), Some(vec![1.0, 2.0]));
        assert!(Reader::default().read_live("input", &b"\n"[..]).is_err());
    }
}
