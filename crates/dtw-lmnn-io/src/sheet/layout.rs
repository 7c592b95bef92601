//! Finds a plain table's header and body among its titles, and says what each column holds.

use std::collections::HashSet;

use dtw_lmnn_core::Setting;

use super::roles::{self, Role};
use super::{Row, Rows, Sheet};
use crate::error::{Parsed, refuse};
use crate::frames::{self, UniqueNames};
use crate::text::{self, show};

/// The most rows looked at to find the header.
const HEAD: usize = 400;
/// The rows at the end of those that show what the body is like.
const BODY: usize = 8;

pub(crate) struct Column {
    /// Empty if the header gives none.
    pub(crate) name: String,
    pub(crate) role: Option<Role>,
    /// A cell from near the top, if most of those hold text.
    pub(crate) text: Option<String>,
    /// Whether it only numbers the rows, or is an empty margin.
    pub(crate) is_margin: bool,
}

pub(crate) struct Layout<'a> {
    pub(crate) sheet: &'a Sheet<'a>,
    pub(crate) columns: Vec<Column>,
    pub(crate) has_header: bool,
    /// The first row of the body.
    pub(crate) first: Row,
}

/// How a row compares with the body.
struct Shape {
    filled: usize,
    numbers: usize,
    /// Cells of text in columns where the body has numbers.
    misfits: usize,
}

/// The first rows of a sheet, up to a stretch that is plainly its body.
struct Head<'a> {
    sheet: &'a Sheet<'a>,
    rows: Vec<Row>,
    /// For each of the body's columns, a cell of its text if it has mostly text.
    texts: Vec<Option<String>>,
}

impl<'a> Layout<'a> {
    pub(crate) fn new(sheet: &'a Sheet) -> Parsed<Self> {
        let head = Head::new(sheet)?;
        let header = head.find_header();
        let body = match header {
            Some(header) => (header + 1..head.rows.len()).find(|&at| !head.is_units(at) && !is_comment(&head.rows[at])),
            None => (0..head.rows.len()).find(|&at| head.is_data(at)),
        };
        let Some(body) = body else { refuse!("the table has no rows of numbers") };

        let first = head.rows[body].clone();
        let mut names = match header {
            Some(header) => head.names(header)?,
            None => vec![String::new(); first.len()],
        };
        let blank = blank_columns(sheet, &first, &names);
        names.truncate(blank.iter().rposition(|blank| !blank).map_or(0, |last| last + 1));
        let left_margin = blank.iter().take_while(|&&blank| blank).count();
        let column = |(at, name): (usize, String)| {
            // pandas and R write row names under an empty heading.
            let is_margin = if header.is_some() { blank[at] || at == 0 && name.is_empty() } else { at < left_margin };
            Column { role: Role::of(&name), text: head.texts.get(at).cloned().flatten(), is_margin, name }
        };
        let columns = names.into_iter().enumerate().map(column).collect();
        let mut layout = Self { sheet, columns, has_header: header.is_some(), first };
        for at in 0..layout.columns.len() {
            if roles::is_one_of(&layout.columns[at].name, roles::AMBIGUOUS) && !layout.is_clock(at) {
                layout.columns[at].role = None;
            }
        }
        Ok(layout)
    }

    /// Whether a column that may be a clock by its name is one: it comes first and has no rival, or it ticks evenly.
    fn is_clock(&self, column: usize) -> bool {
        let is_aside = |other: &Column| other.is_margin || other.text.is_some() || other.role.is_some();
        let has_rival =
            self.columns[..column].iter().any(|other| matches!(other.role, Some(Role::Time | Role::Counter)));
        self.columns[..column].iter().all(is_aside) && !has_rival || self.ticks(column)
    }

    /// Whether most of a column's first steps are like its very first, which is upwards.
    pub(crate) fn ticks(&self, column: usize) -> bool {
        let values: Vec<f64> =
            self.body().owned().take(HEAD).filter_map(|row| self.sheet.number(row.cell(column))).collect();
        let [first, second, ..] = values[..] else { return true };
        let is_even = |pair: &&[f64]| (pair[1] - pair[0] - (second - first)).abs() < 0.25 * (second - first);
        5 * values.windows(2).filter(is_even).count() >= 3 * (values.len() - 1)
    }

    pub(crate) fn body(&self) -> Rows<'a> {
        self.sheet.rows_from(&self.first)
    }

    /// Visits the body's rows, each of which must be as wide as the table. A fault gets the row's line.
    pub(crate) fn for_each_row(&self, mut visit: impl FnMut(&Row) -> Parsed<()>) -> Parsed<()> {
        let (mut rows, width) = (self.body(), self.columns.len());
        while let Some(row) = rows.next() {
            if row.len() >= width && row.width() <= width && !is_comment(row) {
                visit(row).map_err(self.sheet.at(row))?;
            } else if !is_comment(row) {
                let hint = if self.sheet.ends_in(row) { "; is the file cut short?" } else { "" };
                refuse!(at self.sheet.place(row), "expected {width} cells, found {}{hint}", row.len());
            }
        }
        Ok(())
    }

    /// A column's name for a message.
    pub(crate) fn title(&self, column: usize) -> String {
        let name = &self.columns[column].name;
        if name.is_empty() { (column + 1).to_string() } else { format!("{} ({})", column + 1, show(name)) }
    }

    pub(crate) fn value(&self, row: &Row, column: usize) -> Parsed<f64> {
        self.sheet.value(row.cell(column), || self.title(column))
    }

    /// The cell of a label, group or id column, which must not be empty.
    pub(crate) fn tag(&self, row: &Row, column: usize) -> Parsed<String> {
        match row.cell(column) {
            "" => refuse!("the cell in column {} is empty", self.title(column)),
            cell => text::tag(cell),
        }
    }

    /// The first column whose name gives it this role.
    pub(crate) fn with_role(&self, role: Role) -> Option<usize> {
        let with_any = self.columns.iter().enumerate().filter(|(_, column)| column.role.is_some());
        role.find(with_any.map(|(at, column)| (at, column.name.as_str())))
    }

    /// The column that `setting` was given, by name or by number.
    pub(crate) fn find(&self, wanted: Option<&String>, setting: Setting) -> Parsed<Option<usize>> {
        let names: Vec<&str> = self.columns.iter().map(|column| column.name.as_str()).collect();
        wanted.map(|wanted| find_column(&names, wanted, setting)).transpose()
    }

    /// The same for a setting that may be given several columns, with commas between them.
    pub(crate) fn find_all(&self, wanted: Option<&String>, setting: Setting) -> Parsed<Vec<usize>> {
        let each = || {
            wanted
                .iter()
                .flat_map(|all| all.split(','))
                .filter_map(|one| self.find(Some(&one.into()), setting).transpose())
                .collect()
        };
        self.find(wanted, setting).map(Vec::from_iter).or_else(|_| each())
    }
}

/// The column that `setting` was given: by its name, by its name in another case, or by its number from 1.
pub(crate) fn find_column(names: &[&str], wanted: &str, setting: Setting) -> Parsed<usize> {
    let by_name = names.iter().position(|name| *name == wanted);
    let loosely = || names.iter().position(|name| name.to_lowercase() == wanted.trim().to_lowercase());
    let by_number = || wanted.parse::<usize>().ok()?.checked_sub(1).filter(|&at| at < names.len());
    match by_name.or_else(loosely).or_else(by_number) {
        Some(at) => Ok(at),
        None if names.iter().all(|name| name.is_empty()) => {
            refuse!([
                "the table has no header, so ",
                setting,
                format!(" must be a number from 1 to {}, not {wanted}", names.len())
            ])
        }
        None => {
            refuse!([setting.to(wanted), format!(" is not among its {} columns: {}", names.len(), text::list(names))])
        }
    }
}

/// Whether each column has no name, and nothing in any row from `first` on.
fn blank_columns(sheet: &Sheet, first: &Row, names: &[String]) -> Vec<bool> {
    let mut blank: Vec<bool> = names.iter().map(String::is_empty).collect();
    let (mut rows, mut open) = (sheet.rows_from(first), blank.iter().filter(|&&blank| blank).count());
    while let Some(row) = rows.next().filter(|_| open > 0) {
        for (blank, _) in blank.iter_mut().zip(row.cells()).filter(|(blank, cell)| **blank && !cell.is_empty()) {
            (*blank, open) = (false, open - 1);
        }
    }
    blank
}

fn is_comment(row: &Row) -> bool {
    matches!(row.cell(0).as_bytes(), [b'#'] | [b'#', b' ', ..])
}

impl<'a> Head<'a> {
    fn new(sheet: &'a Sheet) -> Parsed<Self> {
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

    /// Whether a row is mostly numbers. One with a slip of the pen still is, so that it is refused and not skipped.
    fn is_data(&self, at: usize) -> bool {
        let (row, Shape { numbers, misfits, .. }) = (&self.rows[at], self.shape(at));
        let is_mostly_numbers = numbers > misfits || numbers == misfits && self.sheet.number(row.cell(0)).is_some();
        is_mostly_numbers && !is_comment(row) || !row.cells().any(|cell| self.sheet.is_text(cell))
    }

    fn is_units(&self, at: usize) -> bool {
        let cells = || self.rows[at].cells();
        cells().all(roles::is_unit) && cells().any(|cell| cell == "-" || self.sheet.is_text(cell))
    }

    /// The best candidate among the rows above the first full row of data.
    fn find_header(&self) -> Option<usize> {
        let is_wide = |at: usize| 2 * self.shape(at).filled > self.texts.len();
        let first_data = (0..self.rows.len()).find(|&at| is_wide(at) && self.is_data(at));
        let is_candidate = |&at: &usize| {
            let row = &self.rows[at];
            row.width() >= self.texts.len() && !self.is_data(at) && self.shape(at).misfits > 0 && {
                is_wide(at) || self.texts.len() <= 2 && row.cell(0).is_empty()
            }
        };
        let merit = |&at: &usize| {
            let (row, shape) = (&self.rows[at], self.shape(at));
            let fits = first_data.is_some_and(|data| row.width() <= self.rows[data].len());
            (fits, !self.is_units(at), row.cells().any(|cell| Role::of(cell).is_some()), shape.numbers == 0)
        };
        let above = (0..first_data.unwrap_or(self.rows.len())).filter(is_candidate).max_by_key(merit);
        let numbered = |&at: &usize| self.is_data(at) && self.has_numbers_for_names(at);
        let short = || first_data?.checked_sub(1).filter(|&at| self.lacks_first_name(at));
        above.or_else(|| (0..=first_data?).find(numbered)).or_else(short)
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

    /// The columns' names, each different. Names that repeat, as `X,Y,Z,X,Y,Z`, take the row above as their prefix.
    fn names(&self, header: usize) -> Parsed<Vec<String>> {
        let row = &self.rows[header];
        let mut seen = HashSet::new();
        let repeated: HashSet<&str> = row.cells().filter(|cell| !cell.is_empty() && !seen.insert(*cell)).collect();
        let above = header.checked_sub(1).map(|above| &self.rows[above]).filter(|above| above.width() > 1);
        let mut prefixes = above.into_iter().flat_map(|above| above.spread(row.len()));

        let mut names = UniqueNames::default();
        let name = |column: usize| {
            // NumPy writes its header as a comment.
            let own = if column == 0 { row.cell(0).trim_start_matches(['#', ' ']) } else { row.cell(column) };
            let own = own.split_whitespace().collect::<Vec<_>>().join(" ");
            match prefixes.next().filter(|prefix| !prefix.is_empty() && repeated.contains(own.as_str())) {
                _ if own.is_empty() => Ok(own),
                Some(prefix) => names.claim(&format!("{prefix}.{}", own.to_lowercase())),
                None => names.claim(&own),
            }
        };
        let unnamed = self.lacks_first_name(header).then(|| Ok(String::new()));
        unnamed.into_iter().chain((0..row.len()).map(name)).collect::<Parsed<_>>().map_err(self.sheet.at(row))
    }
}
