//! How a table separates its cells and spells its numbers.

use crate::error::{Parsed, refuse};
use crate::text::{self, show};

/// The delimiter of the lines in the middle of the text, which are past any title. `None` if they have none.
///
/// Of the delimiters that most of those lines have, it is the one that yields the most numbers.
pub(super) fn delimiter(text: &str) -> Option<u8> {
    let middle = memchr::memrchr2(b'\n', b'\r', &text.as_bytes()[..text.trim_end().len() / 2]).unwrap_or(0);
    let all = text[middle..].split(['\n', '\r']).filter(|line| !line.trim().is_empty());
    let sample: Vec<String> = all.take(8).map(outside_quotes).collect();
    let common = |has: &dyn Fn(&str) -> bool| 2 * sample.iter().filter(|line| has(line)).count() > sample.len();
    let numbers = |delimiter: &char| {
        let cells = sample.iter().flat_map(|line| line.split(*delimiter));
        cells.filter(|cell| text::spaced_value(cell.trim()).is_ok_and(f64::is_finite)).count()
    };
    // The last of equals wins: `1,5;2,5` holds two numbers either way.
    let candidates = ['|', ',', ';', '\t'].into_iter().filter(|&mark| common(&|line| line.contains(mark)));
    let spaced = || common(&|line| line.trim().contains(' ')).then_some(' ');
    candidates.max_by_key(numbers).or_else(spaced).map(|delimiter| delimiter as u8)
}

/// The start of a line, without what it quotes.
fn outside_quotes(line: &str) -> String {
    line.split('"').step_by(2).flat_map(str::chars).take(400).collect()
}

/// The decimal mark of a table.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Decimal {
    Point,
    Comma,
    /// No cell settles whether `1,234` is about one or about a thousand.
    Unknown,
}

impl Decimal {
    /// The mark that a cell proves, if it can be read in only one way.
    pub(super) fn proved_by(cell: &str) -> Option<Self> {
        match (Self::Point.parse(cell), Self::Comma.parse(cell)) {
            (Some(_), None) => Some(Self::Point),
            (None, Some(_)) => Some(Self::Comma),
            _ => None,
        }
    }

    /// A finite number, or NaN for a gap.
    #[inline]
    pub(super) fn parse(self, cell: &str) -> Option<f64> {
        match self {
            Self::Point => text::parse_value(cell).or_else(|| ungroup(cell, ',', '.')),
            Self::Unknown => text::parse_value(cell),
            Self::Comma => with_comma(cell).or_else(|| ungroup(cell, '.', ',')),
        }
    }

    /// Why a cell did not parse.
    pub(super) fn refuse<T>(self, cell: &str, column: &str) -> Parsed<T> {
        let (point, comma) = (Self::Point.parse(cell), Self::Comma.parse(cell));
        let cell = show(cell);
        match (self, point, comma) {
            (Self::Unknown, Some(large), Some(small)) => refuse!(
                "{cell} in column {column} may be {small} or {large}; \
                 save the table with decimal points and no thousands separators"
            ),
            (Self::Point, _, Some(_)) => refuse!("{cell} in column {column} has a decimal comma, and others a point"),
            (Self::Comma, Some(_), _) => refuse!("{cell} in column {column} has a decimal point, and others a comma"),
            _ => refuse!("{cell} in column {column} is not a finite number"),
        }
    }
}

/// How many of a table's first cells prove each decimal mark.
#[derive(Debug, Default)]
pub(super) struct Votes {
    points: usize,
    commas: usize,
}

impl Votes {
    pub(super) fn are_wanted(&self) -> bool {
        self.points + self.commas < 100
    }

    pub(super) fn count<'a>(&mut self, cells: impl Iterator<Item = &'a str>) {
        if self.are_wanted() {
            for mark in cells.filter(|cell| cell.contains([',', '.'])).filter_map(Decimal::proved_by) {
                *if mark == Decimal::Point { &mut self.points } else { &mut self.commas } += 1;
            }
        }
    }

    pub(super) fn winner(&self) -> Option<Decimal> {
        (self.points + self.commas > 0).then_some(if self.commas > self.points {
            Decimal::Comma
        } else {
            Decimal::Point
        })
    }
}

/// A plain number with a decimal comma, read without allocating.
fn with_comma(cell: &str) -> Option<f64> {
    let mut buffer = [0; 64];
    let copy = buffer.get_mut(..cell.len())?;
    for (slot, byte) in copy.iter_mut().zip(cell.bytes()) {
        *slot = match byte {
            b',' => b'.',
            b'.' => b',',
            _ => byte,
        };
    }
    let plain = fast_float2::parse(&*copy).ok().filter(|value: &f64| value.is_finite());
    plain.or_else(|| text::parse_value(str::from_utf8(copy).ok()?))
}

/// A number whose thousands are set apart by `separator`, a space or an apostrophe.
#[cold]
fn ungroup(cell: &str, separator: char, mark: char) -> Option<f64> {
    let (whole, fraction) = cell.split_once(mark).unwrap_or((cell, ""));
    let digits = whole.trim_start_matches(['-', '+', '−']);
    let mut groups = digits.split([separator, ' ', '\'', '’', '\u{a0}', '\u{202f}']);
    let first = groups.next().filter(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'))?;
    let mut joined = format!("{}{first}", &whole[..whole.len() - digits.len()]);
    for group in groups {
        joined += Some(group).filter(|group| group.len() == 3)?;
    }
    text::parse_value(&format!("{joined}.{fraction}")).filter(|value| value.is_finite())
}
