//! How a table separates its cells and spells its numbers.

use std::borrow::Cow;

use dtw_lmnn_core::Setting;

use super::serial;
use crate::clock;
use crate::error::{Parsed, refuse};
use crate::text::{self, show};

/// How a table's lines are parted into cells.
#[derive(Debug, Clone)]
pub(crate) struct Dialect {
    /// A space stands for any run of spaces, so that no cell can be empty.
    pub(crate) separator: u8,
    /// Some loggers end each row with a semicolon.
    ends_in_semicolon: bool,
    /// Whether a serial monitor put its time before each line.
    pub(super) is_stamped: bool,
    /// Whether each line's values are in brackets, or follow a tag, as in `(1, 2)` and `Accel: 1, 2`.
    is_wrapped: bool,
    /// The names that the values carry, as in `ax:1,ay:2`.
    pub(super) names: Vec<String>,
}

impl Dialect {
    pub(super) fn with_separator(separator: u8) -> Self {
        Self { separator, ends_in_semicolon: false, is_stamped: false, is_wrapped: false, names: Vec::new() }
    }

    /// That of the lines in the middle of the text, which are past any title.
    pub(crate) fn of(text: &str, given: Option<u8>) -> Self {
        let mut lines = middle_lines(text);
        let stamps: Vec<_> = lines.iter().filter_map(|line| serial::split_stamp(line)).collect();
        let is_stamp = |&&(_, rest, is_marked): &&(&str, &str, bool)| {
            is_marked || serial::begins_with_value(rest) || serial::pairs(rest).is_some()
        };
        let is_stamped = 2 * stamps.iter().filter(is_stamp).count() > lines.len();
        if is_stamped {
            lines = stamps.iter().map(|&(_, rest, _)| rest).collect();
        }
        let names = pair_names(&lines);
        let separator = if names.is_empty() { given.or_else(|| separator(&lines)).unwrap_or(b',') } else { b'\t' };
        let is_wrapped =
            separator == b',' && 2 * lines.iter().filter_map(|line| serial::unwrap(line)).count() > lines.len();
        let ends_in_semicolon = separator == b',' && text.trim_end().ends_with(';');
        Self { separator, ends_in_semicolon, is_stamped, is_wrapped, names }
    }

    /// What parts the cells of the [`plain`](Self::plain) text.
    pub(super) fn delimiter(&self) -> u8 {
        if self.separator == b' ' { b'\t' } else { self.separator }
    }

    /// The text as the CSV parser takes it. Each line stays on its line.
    pub(super) fn plain<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if let Some((rate, rest)) = start_and_rate(text) {
            return format!("# start\n# rate: {rate}\n{rest}").into();
        }
        if self.separator != b' '
            && !(self.ends_in_semicolon || self.is_stamped || self.is_wrapped)
            && self.names.is_empty()
        {
            return text.into();
        }
        let mut plain = String::with_capacity(text.len());
        for whole in text.split_inclusive(['\n', '\r']) {
            let (mut line, ending) = whole.split_at(whole.trim_end_matches(['\n', '\r']).len());
            if let Some((stamp, rest, _)) = self.is_stamped.then(|| serial::split_stamp(line)).flatten() {
                line = rest;
                if !rest.trim().is_empty() {
                    plain.extend([stamp, char::from(self.delimiter()).encode_utf8(&mut [0; 4])]);
                }
            }
            if let Some((tag, values)) = serial::unwrap(line).filter(|_| self.is_wrapped) {
                plain.extend([tag, if tag.is_empty() { "" } else { "," }]);
                line = values;
            }
            match self.values_by_name(line) {
                Some(values) => push_tabbed(&mut plain, values.into_iter()),
                None if self.separator == b' ' => push_tabbed(&mut plain, line.split_ascii_whitespace()),
                None if self.ends_in_semicolon => plain += line.trim_end_matches([';', ' ']),
                None => plain += line,
            }
            plain += ending;
        }
        plain.into()
    }

    /// A line's values in the order of the names. `None` if it has other names, as a message has.
    fn values_by_name<'a>(&self, line: &'a str) -> Option<Vec<&'a str>> {
        let mut values = vec![""; Some(self.names.len()).filter(|&count| count > 0)?];
        for (name, value) in serial::pairs(line)? {
            let at = self.names.iter().position(|own| own == name)?;
            std::mem::replace(&mut values[at], value).is_empty().then_some(())?;
        }
        Some(values)
    }
}

/// The rate and the later lines, if each column starts with a Unix time and then a rate, as Empatica's do.
fn start_and_rate(text: &str) -> Option<(f64, &str)> {
    let same = |line: &str| {
        let mut numbers = line.split(',').map(|cell| text::parse_value(cell.trim()));
        numbers.next()?.filter(|&first| numbers.all(|number| number == Some(first)))
    };
    let (start, rest) =
        text.split_once('\n').filter(|(start, _)| same(start).and_then(clock::unix_unit) == Some(1.0))?;
    let (rate, rest) =
        rest.split_once('\n').filter(|(rate, _)| rate.matches(',').count() == start.matches(',').count())?;
    Some((same(rate).filter(|rate| (1.0..=1e4).contains(rate))?, rest))
}

fn push_tabbed<'a>(text: &mut String, cells: impl Iterator<Item = &'a str>) {
    cells.enumerate().for_each(|(at, cell)| text.extend([if at == 0 { "" } else { "\t" }, cell]));
}

pub(super) fn middle_lines(text: &str) -> Vec<&str> {
    let middle = memchr::memrchr2(b'\n', b'\r', &text.as_bytes()[..text.trim_end().len() / 2]).unwrap_or(0);
    text[middle..].split(['\n', '\r']).filter(|line| !line.trim().is_empty()).take(8).collect()
}

/// The names that most of these lines give to their values, which are mostly numbers.
fn pair_names(lines: &[&str]) -> Vec<String> {
    /// Each line's names are looked up one by one.
    const MOST: usize = 256;
    let has_numbers = |pairs: &Vec<(&str, &str)>| {
        pairs.len() <= MOST
            && 2 * pairs.iter().filter(|pair| text::parse_value(pair.1).is_some()).count() >= pairs.len()
    };
    let all = lines.iter().filter_map(|line| serial::pairs(line)).filter(has_numbers);
    let all: Vec<Vec<&str>> = all.map(|pairs| pairs.iter().map(|pair| pair.0).collect()).collect();
    let are_same = |a: &[&str], b: &[&str]| a.len() == b.len() && a.iter().all(|name| b.contains(name));
    let common = all.iter().find(|names| 2 * all.iter().filter(|other| are_same(other, names)).count() > lines.len());
    common.into_iter().flatten().map(|&name| name.into()).collect()
}

/// Of the separators that most of these lines have, the one that yields the most numbers.
pub(super) fn separator(lines: &[&str]) -> Option<u8> {
    let sample: Vec<String> = lines.iter().map(|line| outside_quotes(line)).collect();
    let common = |has: &dyn Fn(&str) -> bool| 2 * sample.iter().filter(|line| has(line)).count() > sample.len();
    let numbers = |separator: &char| {
        let cells = sample.iter().flat_map(|line| line.split(*separator));
        cells.filter(|cell| text::parse_spaced(cell.trim()).is_some_and(f64::is_finite)).count()
    };
    // The last of equals wins: `1,5;2,5` holds two numbers either way.
    let candidates = ['|', ',', ';', '\t'].into_iter().filter(|&mark| common(&|line| line.contains(mark)));
    let spaced = || common(&|line| line.trim().contains(' ')).then_some(' ');
    candidates.max_by_key(numbers).or_else(spaced).map(|separator| separator as u8)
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
            (Self::Unknown, Some(large), Some(small)) => refuse!([
                format!("{cell} in column {column} may be {small} or {large}; for the first, use "),
                Setting::DecimalMark.to(','),
                ", and for the second, ",
                Setting::DecimalMark.to('.'),
            ]),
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

    /// With no votes, only semicolons between the cells speak for a decimal comma.
    pub(super) fn winner(&self, separator: u8) -> Decimal {
        match (self.points, self.commas) {
            (0, 0) if separator != b';' => Decimal::Unknown,
            (points, commas) if commas > points || points == 0 => Decimal::Comma,
            _ => Decimal::Point,
        }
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
