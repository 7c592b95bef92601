//! Lines that end at LF, CRLF or CR. Nothing is read past the end of one, where the input might have to be waited for.

use std::io::{BufRead, Bytes};
use std::path::{Path, PathBuf};

use crate::error::{Fault, Parsed};
use crate::{Error, text};

/// The most bytes in a line. The rest of a longer one is passed over, and never held.
const LONGEST: usize = 1 << 20;
/// The most lines, and bytes in all, that are held while the first rows are waited for.
const MOST_HELD: (usize, usize) = (700, 16 << 20);

pub(super) struct Line {
    /// From 1.
    pub(super) number: usize,
    pub(super) text: Parsed<String>,
}

pub(super) struct Lines<R> {
    pub(super) name: PathBuf,
    bytes: Bytes<R>,
    number: usize,
    /// The latest byte.
    last: u8,
}

impl<R: BufRead> Lines<R> {
    pub(super) fn new(name: &Path, input: R) -> Self {
        Self { name: name.into(), bytes: input.bytes(), number: 0, last: 0 }
    }

    pub(super) fn next(&mut self) -> Result<Option<Line>, Error> {
        let (mut line, mut has_ended) = (Vec::new(), false);
        for byte in &mut self.bytes {
            let byte = byte.map_err(|cause| Error::io(&self.name)(cause))?;
            match [std::mem::replace(&mut self.last, byte), byte] {
                [b'\r', b'\n'] => {}
                [_, b'\r' | b'\n'] => {
                    has_ended = true;
                    break;
                }
                _ if line.len() > LONGEST => {}
                _ => line.push(byte),
            }
        }
        self.number += 1;
        let text = match line.len() {
            0 if !has_ended => return Ok(None),
            ..=LONGEST => Ok(text::decode(&line).into()),
            _ => Err(Fault::new("the line is longer than 1 MiB")),
        };
        Ok(Some(Line { number: self.number, text }))
    }

    /// Adds lines until `wanted` of them are mostly numbers. Tells whether more could be held.
    pub(super) fn hold(&mut self, held: &mut Vec<Line>, wanted: usize) -> Result<bool, Error> {
        let measure =
            |line: &Line| line.text.as_ref().map_or((0, 0), |text| (usize::from(is_numbers(text)), text.len()));
        let (mut rows, mut bytes) = held.iter().map(measure).fold((0, 0), |sums, one| (sums.0 + one.0, sums.1 + one.1));
        while rows < wanted {
            if held.len() >= MOST_HELD.0 || bytes >= MOST_HELD.1 {
                return Ok(false);
            }
            let Some(line) = self.next()? else { return Ok(false) };
            let (is_row, length) = measure(&line);
            (rows, bytes) = (rows + is_row, bytes + length);
            held.push(line);
        }
        Ok(true)
    }
}

/// Whether a line is a row of values in any dialect. A boot message has few numbers, and a setting just one.
fn is_numbers(line: &str) -> bool {
    let words = || line.split([',', ';', '|', '\t', ' ', ':', '=', '"']).filter(|word| !word.is_empty());
    let (numbers, all) = (words().filter(|word| text::parse_value(word).is_some()).count(), words().count());
    2 * numbers >= all && (numbers > 1 || numbers == 1 && all <= 2)
}
