//! Finds a plain table's header among its titles, and the names that it gives.

use std::collections::HashSet;

use super::roles::{self, Role};
use super::{Row, Sheet};
use crate::error::Parsed;
use crate::frames::{self, UniqueNames};

/// The most rows looked at to find the header.
pub(super) const HEAD: usize = 400;
/// The rows at the end of those that show what the body is like.
const BODY: usize = 8;
/// The most rows that lend a header their names as prefixes.
const MOST_LEVELS: usize = 3;
/// What DeepLabCut calls the rows of its header that belong in every name.
const LEVELS: &str = "individuals bodyparts";

/// How a row compares with the body.
struct Shape {
    filled: usize,
    numbers: usize,
    /// Cells of text in columns where the body has numbers.
    misfits: usize,
}

/// The first rows of a sheet, up to a stretch that is plainly its body.
pub(super) struct Head<'a> {
    sheet: &'a Sheet<'a>,
    pub(super) rows: Vec<Row>,
    /// For each of the body's columns, a cell of its text if it has mostly text.
    pub(super) texts: Vec<Option<String>>,
}

pub(crate) fn is_comment(row: &Row) -> bool {
    matches!(row.cell(0).as_bytes(), [b'#'] | [b'#', b' ', ..])
}

/// Whether a row states settings, as `Date:,1 May` and `mode: 40,mode: 40` do.
fn is_setting(row: &Row) -> bool {
    let cells = || row.cells().filter(|cell| !cell.is_empty());
    let has_number = |cell: &str| {
        cell.split_once([':', '='])
            .is_some_and(|(_, value)| value.trim_start().starts_with(|c: char| c.is_ascii_digit()))
    };
    row.cell(0).ends_with(':') && !cells().all(|cell| cell.ends_with(':')) || cells().all(has_number)
}

impl<'a> Head<'a> {
    pub(super) fn new(sheet: &'a Sheet) -> Parsed<Self> {
        let (mut rows, mut streak) = (Vec::new(), 0);
        for row in sheet.rows().owned().take(HEAD) {
            // A label, a group, an id and a few counters may stand beside the most channels allowed.
            frames::check_channels(row.width().saturating_sub(8)).map_err(sheet.at(&row))?;
            let numbers = row.cells().filter(|cell| sheet.number(cell).is_some()).count();
            streak = if 2 * numbers > row.width() { streak + 1 } else { 0 };
            rows.push(row);
            if streak == 2 * BODY {
                break;
            }
        }
        let body = &rows[(rows.len() / 2).max(rows.len().saturating_sub(BODY))..];
        let text_of = |column| {
            let cells = || body.iter().map(|row| row.cell(column));
            let texts: Vec<_> = cells().filter(|cell| sheet.is_text(cell)).collect();
            (texts.len() > cells().filter_map(|cell| sheet.number(cell)).count()).then(|| texts[0].to_owned())
        };
        let mut widths: Vec<_> = body.iter().map(Row::width).collect();
        widths.sort_unstable();
        let texts = (0..widths.get(widths.len() / 2).copied().unwrap_or(0)).map(text_of).collect();
        Ok(Self { sheet, rows, texts })
    }

    fn shape(&self, at: usize) -> Shape {
        let row = &self.rows[at];
        let numeric = || row.cells().enumerate().filter(|(at, _)| self.texts.get(*at).is_none_or(Option::is_none));
        Shape {
            filled: row.cells().filter(|cell| !cell.is_empty()).count(),
            numbers: numeric().filter_map(|(_, cell)| self.sheet.number(cell)).count(),
            misfits: numeric().filter(|(_, cell)| self.sheet.is_text(cell)).count(),
        }
    }

    /// Whether a row is mostly numbers. One with a mistyped cell still is, so that it is refused and not skipped.
    pub(super) fn is_data(&self, at: usize) -> bool {
        let (row, Shape { numbers, misfits, .. }) = (&self.rows[at], self.shape(at));
        let is_mostly_numbers = numbers > misfits || numbers == misfits && self.sheet.number(row.cell(0)).is_some();
        is_mostly_numbers && !is_comment(row) || !row.cells().any(|cell| self.sheet.is_text(cell))
    }

    /// Whether a row has no numbers, and mostly units.
    pub(super) fn is_units(&self, at: usize) -> bool {
        let cells = || self.rows[at].cells().filter(|cell| !cell.is_empty());
        let units = cells().filter(|cell| roles::is_unit(cell)).count();
        3 * units >= 2 * cells().count()
            && cells().all(|cell| self.sheet.number(cell).is_none())
            && cells().any(|cell| cell == "-" || self.sheet.is_text(cell))
    }

    /// Whether a row only names columns that the header above it leaves unnamed, as pandas names its index.
    pub(super) fn names_the_index(&self, at: usize, header: usize) -> bool {
        let (row, width) = (&self.rows[at], self.rows[at].width());
        let is_name = |column: usize| self.sheet.is_text(row.cell(column)) && self.rows[header].cell(column).is_empty();
        at == header + 1 && width < self.texts.len() && (0..width).all(is_name)
    }

    /// The best candidate among the rows above the first full row of data.
    pub(super) fn find_header(&self) -> Option<usize> {
        let is_wide = |at: usize| 2 * self.shape(at).filled > self.texts.len();
        let first_data = (0..self.rows.len()).find(|&at| is_wide(at) && self.is_data(at) && !self.is_preamble(at));
        let is_candidate = |&at: &usize| {
            let row = &self.rows[at];
            row.width() >= self.texts.len() && !self.is_data(at) && self.shape(at).misfits > 0 && {
                is_wide(at) || self.texts.len() <= 2 && row.cell(0).is_empty()
            }
        };
        let merit = |&at: &usize| {
            let (row, shape) = (&self.rows[at], self.shape(at));
            let fits = first_data.is_some_and(|data| row.width() <= self.rows[data].len());
            (
                fits,
                !self.is_units(at),
                !is_setting(row),
                row.cells().any(|cell| Role::of(cell).is_some()),
                shape.numbers == 0,
            )
        };
        let above = (0..first_data.unwrap_or(self.rows.len())).filter(is_candidate).max_by_key(merit);
        let numbered = |&at: &usize| self.is_data(at) && self.has_numbers_for_names(at);
        let short = || first_data?.checked_sub(1).filter(|&at| self.lacks_first_name(at));
        above.or_else(|| (0..=first_data?).find(numbered)).or_else(short)
    }

    /// Whether a row holds the values of a small table of settings, below which the real header stands apart.
    fn is_preamble(&self, at: usize) -> bool {
        let Some([above, row, next, _]) = self.rows.get(at.wrapping_sub(1)..at + 3) else { return false };
        let Shape { numbers, misfits, .. } = self.shape(at + 1);
        let stands_apart = next.width() != row.width() || next.follows_empty_row || self.sheet.follows_blank_line(next);
        let is_header = numbers == 0 && misfits > 1 && next.width() >= self.texts.len() && !is_comment(next);
        is_header && stands_apart && !next.repeats(above)
    }

    /// Whether a row names all columns but the first, which names or numbers the rows, as R writes a table.
    fn lacks_first_name(&self, at: usize) -> bool {
        let (row, below) = (&self.rows[at], &self.rows[at + 1..]);
        let is_counted = below.iter().zip(1..).all(|(row, number)| row.cell(0).parse() == Ok(number));
        let is_named = self.texts.first().is_some_and(Option::is_some);
        row.len() > 1
            && row.len() + 1 == self.texts.len()
            && row.cells().all(|cell| self.sheet.is_text(cell))
            && (is_counted || is_named)
    }

    /// Whether a row is a header such as `400,410,420,label`, or pandas' `,0,1,2`.
    fn has_numbers_for_names(&self, at: usize) -> bool {
        let (row, below) = (&self.rows[at], &self.rows[at + 1..]);
        let is_heading = |(column, cell)| Role::of(cell).is_some() && below.iter().all(|row| row.cell(column) != cell);
        let counts_up = |skip: usize| row.cells().skip(skip).zip(0..).all(|(cell, n)| cell.parse() == Ok(n));
        let has_fractions = |row: &Row| 2 * row.cells().filter(|cell| cell.contains(['.', ','])).count() > row.len();
        let is_unlike = || row.len() > 3 || 2 * below.iter().filter(|row| has_fractions(row)).count() > below.len();
        row.cells().enumerate().any(is_heading)
            || row.cell(0).is_empty() && counts_up(1)
            || row.len() > 2 && counts_up(0) && !below.is_empty() && is_unlike()
    }

    /// The columns' names. A model that takes other names from these rows than we would, as those of 0.1 may, has its way.
    pub(super) fn names(&self, header: usize, body: usize, expected: &HashSet<String>) -> Parsed<Vec<String>> {
        let names = self.names_in(header, MOST_LEVELS)?;
        let known = |names: &Vec<String>| names.iter().filter(|name| expected.contains(*name)).count();
        if expected.is_empty() || known(&names) == expected.len() {
            return Ok(names);
        }
        let others = (header.saturating_sub(MOST_LEVELS)..body.min(header + MOST_LEVELS))
            .filter_map(|row| self.names_in(row, 1).ok());
        let fitting = others.filter(|other| other.len() == names.len() && known(other) > known(&names));
        Ok(fitting.max_by_key(known).unwrap_or(names))
    }

    /// The names in a row, each different. While names repeat, as `X,Y,Z,X,Y,Z`, they take prefixes from the rows above.
    fn names_in(&self, header: usize, levels: usize) -> Parsed<Vec<String>> {
        let row = &self.rows[header];
        let tidy = |column: usize| {
            // NumPy writes its header as a comment.
            let own = if column == 0 { row.cell(0).trim_start_matches(['#', ' ']) } else { row.cell(column) };
            own.split_whitespace().collect::<Vec<_>>().join(" ")
        };
        let mut names: Vec<String> = (0..row.len()).map(tidy).collect();
        if self.sheet.dialect.is_stamped && crate::clock::seconds(row.cell(0)).is_some() {
            names[0] = "time".into();
        }
        let levels_above = self.rows[..header].iter().rev().take_while(|above| above.width() > 1).take(levels);
        for (level, above) in levels_above.enumerate().filter(|(_, above)| !is_setting(above)) {
            let mut seen = HashSet::new();
            let repeated: HashSet<String> = names.iter().filter(|name| !seen.insert(*name)).cloned().collect();
            let is_level = levels > 1 && roles::is_one_of(above.cell(0), LEVELS);
            for (column, (name, prefix)) in names.iter_mut().zip(above.spread(row.len())).enumerate() {
                if !name.is_empty() && !prefix.is_empty() && (repeated.contains(name) || is_level && column > 0) {
                    crate::text::check_name(prefix)?;
                    *name = format!("{prefix}.{}", if level == 0 { name.to_lowercase() } else { name.clone() });
                }
            }
        }
        if let Some(index) = self.rows.get(header + 1).filter(|_| self.names_the_index(header + 1, header)) {
            names.iter_mut().zip(index.cells().take(index.width())).for_each(|(name, cell)| *name = cell.into());
        }
        let mut unique = UniqueNames::default();
        let unnamed = self.lacks_first_name(header).then(String::new);
        let claim = |name: String| if name.is_empty() { Ok(name) } else { unique.claim(&name) };
        unnamed.into_iter().chain(names).map(claim).collect::<Parsed<_>>().map_err(self.sheet.at(row))
    }
}
