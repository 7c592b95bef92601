//! A plain table: where its body lies, and what each of its columns holds.

use std::{cell::OnceCell, collections::HashSet};

use dtw_lmnn_core::Setting;

use super::header::{HEAD, Head, is_comment};
use super::roles::{self, Role};
use super::{Row, Rows, Sheet, titles};
use crate::clock;
use crate::error::{Parsed, refuse};
use crate::text::{self, show};
use crate::{Description, source::Source};

/// What spreadsheets and people call a row that sums up those above it.
const SUMMARIES: &str = "total totals grandtotal sum summe mean average avg median std sd stdev min max count";

pub(crate) struct Column {
    /// Empty if the header gives none.
    pub(crate) name: String,
    pub(crate) role: Option<Role>,
    /// Whether its role was told from its cells, and not from its name alone.
    pub(crate) is_guess: bool,
    /// Whether the user gave its role.
    pub(crate) is_given: bool,
    /// Its cell in a row of units.
    pub(crate) unit: String,
    /// Its cell in a row of rates.
    pub(crate) rate: Option<f64>,
    /// Whether no row has anything in it.
    pub(crate) is_empty: bool,
    /// A cell from near the top, if most of those hold text.
    pub(crate) text: Option<String>,
    /// Whether it only numbers the rows, or is an empty margin.
    pub(crate) is_margin: bool,
}

pub(crate) struct Layout<'a> {
    pub(crate) sheet: &'a Sheet<'a>,
    pub(crate) columns: Vec<Column>,
    pub(crate) has_header: bool,
    /// The rows above the body, and which of them is the header.
    above: Vec<Row>,
    header: Option<usize>,
    /// The first row of the body.
    pub(crate) first: Row,
    /// The first of the rows at the end that sum up the body.
    summary: Option<Row>,
    /// The first rows of the body, once a column needs a closer look.
    top: OnceCell<Vec<Row>>,
}

impl Column {
    /// Whether it holds words, ids or dates. Other text, such as `12 mm` or `1.2.3`, is a number in a form to be refused.
    pub(crate) fn holds_prose(&self) -> bool {
        self.text.as_deref().is_some_and(|text| {
            let is_word = text.starts_with(char::is_alphabetic) && text.parse::<f64>().is_err();
            let digits = text.trim_matches(|letter: char| !letter.is_ascii_digit());
            let is_id = digits
                .contains(|letter: char| letter.is_alphabetic() && !"eEdD".contains(letter) || "_:".contains(letter));
            is_word || is_id || text.matches(['-', '/']).count() >= 2
        })
    }

    /// The seconds in its unit, if it is a clock that states one.
    pub(crate) fn time_unit(&self) -> Option<f64> {
        self.text.as_ref().map(|_| 1.0).or(roles::time_unit(&self.name)).or(roles::time_unit(&self.unit))
    }
}

impl<'a> Layout<'a> {
    pub(crate) fn new(source: Source, sheet: &'a Sheet) -> Parsed<Self> {
        let head = Head::new(sheet)?;
        let given = &source.reader.tables;
        source.uses(&[Setting::HeaderLine]);
        let header = match given.header_line {
            Some(line @ 1..) => match head.rows.iter().position(|row| sheet.line(row.offset) == line) {
                None => refuse!([Setting::HeaderLine.to(line), " is blank, or is not above the values"]),
                found => found,
            },
            None if sheet.dialect.names.is_empty() => head.find_header(),
            _ => None,
        };
        let is_body = |&at: &usize| match header {
            Some(header) => {
                at > header && !head.is_units(at) && !head.names_the_index(at, header) && !is_comment(&head.rows[at])
            }
            None => head.is_data(at) && (sheet.dialect.names.is_empty() || head.rows[at].len() >= head.texts.len()),
        };
        let Some(body) = (0..head.rows.len()).find(is_body) else { refuse!("the table has no rows of numbers") };

        let first = head.rows[body].clone();
        let mut names = match header {
            Some(header) => head.names(header, body, &source.reader.expected)?,
            None if sheet.dialect.names.is_empty() => vec![String::new(); first.len()],
            None => {
                sheet.dialect.is_stamped.then(|| "time".into()).into_iter().chain(sheet.dialect.names.clone()).collect()
            }
        };
        let tops = top_cells(sheet, &first, names.len());
        let is_blank = |at: usize, name: &str| name.is_empty() && tops[at].is_none();
        names.truncate((0..names.len()).rposition(|at| !is_blank(at, &names[at])).map_or(0, |last| last + 1));
        let left_margin = tops.iter().take_while(|top| top.is_none()).count();
        let below_header = &head.rows[header.map_or(body, |header| header + 1)..body];
        let rate = |cell: &str| titles::hertz(cell).filter(|_| cell.to_lowercase().ends_with("hz"));
        let has_header = header.is_some() || !sheet.dialect.names.is_empty();
        let column = |(at, name): (usize, String)| {
            // pandas and R write row names under an empty heading.
            let is_margin =
                if has_header { is_blank(at, &name) || at == 0 && name.is_empty() } else { at < left_margin };
            // Remarks are few and far between.
            let has_numbers = || head.rows[body..].iter().any(|row| sheet.number(row.cell(at)).is_some());
            let remark = || tops[at].clone().filter(|top| sheet.is_text(top) && !has_numbers());
            let text = head.texts.get(at).cloned().flatten().or_else(remark);
            let details = || below_header.iter().rev().map(|row| row.cell(at));
            let unit = details().find(|cell| roles::is_unit(cell) && !cell.starts_with(char::is_numeric));
            let (unit, rate, is_empty) =
                (unit.unwrap_or_default().into(), details().find_map(rate), tops[at].is_none());
            Column { role: None, is_guess: false, is_given: false, unit, rate, is_empty, text, is_margin, name }
        };
        let mut columns: Vec<Column> = names.into_iter().enumerate().map(column).collect();
        let is_named = !has_header && source.reader.names.len() + left_margin == columns.len();
        if is_named {
            source.uses(&[Setting::Names]);
            columns[left_margin..]
                .iter_mut()
                .zip(&source.reader.names)
                .for_each(|(column, name)| column.name.clone_from(name));
        }
        let summary = find_summary(sheet, &first);
        let (above, has_header) = (head.rows[..body].to_vec(), has_header || is_named);
        let mut layout = Self { sheet, columns, has_header, above, header, first, summary, top: OnceCell::new() };
        layout.find_roles(source);
        Ok(layout)
    }

    /// A description with all but the columns and the cuts filled in.
    pub(crate) fn describe(&self) -> Description {
        Description {
            summary_line: self.summary.as_ref().map(|row| self.sheet.line(row.offset)),
            stated_rate: titles::stated_rate(&self.above[..self.header.unwrap_or(self.above.len())]),
            ..self.sheet.describe(self.header.map(|at| &self.above[at]), &self.first)
        }
    }

    /// The header and the titles, which a logger writes again when it starts again.
    pub(crate) fn above(&self) -> &[Row] {
        &self.above[self.above.len().saturating_sub(2 * super::TITLE_ROWS)..]
    }

    /// The numbers or times at the top of a column.
    pub(crate) fn stamps(&self, column: usize) -> Vec<f64> {
        let stamp = |cell: &str| self.sheet.number(cell).or_else(|| clock::seconds(cell));
        let top = self.top.get_or_init(|| self.body().owned().take(HEAD).collect());
        let mut stamps: Vec<f64> = top.iter().filter_map(|row| stamp(row.cell(column))).collect();
        stamps.truncate(clock::unpadded(&stamps));
        stamps
    }

    pub(crate) fn body(&self) -> Rows<'a> {
        self.sheet.rows_between(&self.first, self.summary.as_ref())
    }

    /// Visits the body's rows, each of which must be as wide as the table, and tells whether the header was repeated
    /// before it. A fault gets the row's line.
    pub(crate) fn for_each_row(&self, source: Source, mut visit: impl FnMut(&Row, bool) -> Parsed<()>) -> Parsed<()> {
        if let Some(row) = &self.summary {
            let (place, name) = (self.sheet.place(row), show(heading(row)));
            source.warn(format_args!("the rows from {place} on ({name}) sum up the others, and are skipped"));
        }
        let (mut rows, width, mut follows_header) = (self.body(), self.columns.len(), false);
        while let Some(row) = rows.next() {
            if repeats_header(self.sheet, self.above(), row) {
                follows_header = true;
            } else if row.len() >= width && row.width() <= width && !is_comment(row) {
                visit(row, std::mem::take(&mut follows_header)).map_err(self.sheet.at(row))?;
            } else if !is_comment(row) {
                let hint = if self.sheet.ends_in(row) { "; is the file cut short?" } else { "" };
                refuse!(at self.sheet.place(row), "expected {width} cells, found {}{hint}", row.len());
            }
        }
        Ok(())
    }

    /// A column's name for a message.
    pub(crate) fn title(&self, column: usize) -> String {
        text::title(column, &self.columns[column].name)
    }

    /// Says that these columns, which are so, are left out.
    pub(crate) fn left_out(&self, columns: &[usize], [one, many]: [&str; 2]) -> String {
        let titles = columns.iter().take(8).map(|&at| self.title(at)).collect::<Vec<_>>().join(", ");
        match columns {
            [_] => format!("column {titles} {one}, and is left out"),
            _ => format!("columns {titles} {many}, and are left out"),
        }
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

    /// The column with this role.
    pub(crate) fn with_role(&self, role: Role) -> Option<usize> {
        let own = self.columns.iter().enumerate().filter(|(_, column)| column.role == Some(role));
        roles::foremost(own.map(|(at, column)| (at, column.name.as_str())))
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

/// Whether a row is one of those `above` the body, but for a serial monitor's stamp. A header of numbers, such as
/// `0,1,2`, cannot be told from a row of them.
pub(crate) fn repeats_header(sheet: &Sheet, above: &[Row], row: &Row) -> bool {
    let is_same = |title: &Row| match sheet.dialect.is_stamped {
        true => title.len() > 1 && title.cells().skip(1).eq(row.cells().skip(1)),
        false => row.repeats(title),
    };
    above.iter().any(is_same) && row.cells().any(|cell| sheet.is_text(cell))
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

/// The first cell that each column has, from `first` on.
fn top_cells(sheet: &Sheet, first: &Row, width: usize) -> Vec<Option<String>> {
    if first.len() >= width && first.cells().all(|cell| !cell.is_empty()) {
        return first.cells().take(width).map(|cell| Some(cell.into())).collect();
    }
    let (mut rows, mut tops, mut open) = (sheet.rows_from(first), vec![None; width], Vec::from_iter(0..width));
    while let Some(row) = rows.next().filter(|_| !open.is_empty()) {
        // Only the cells that a row has are looked at, so that short rows under a wide header cost little.
        let reach = open.partition_point(|&at| at < row.len());
        for at in open.extract_if(..reach, |at| !row.cell(*at).is_empty()) {
            tops[at] = Some(row.cell(at).into());
        }
    }
    tops
}

/// A row's first cell that holds anything.
fn heading(row: &Row) -> &str {
    row.cells().find(|cell| !cell.is_empty()).unwrap_or_default()
}

/// The first of the last few rows, if they are headed `Total` or the like. A class may be called so, but then many are.
fn find_summary(sheet: &Sheet, first: &Row) -> Option<Row> {
    let is_summary = |row: &Row| roles::is_one_of(heading(row), SUMMARIES);
    // This spares most files the search.
    roles::words(sheet.final_line())
        .next()
        .filter(|word| roles::is_one_of(word, SUMMARIES) || roles::is_one_of(word, "grand"))?;
    let last = sheet.last_rows(first, 6);
    let count = last.iter().rev().take_while(|row| is_summary(row)).count();
    let summary = last.get(last.len() - count).filter(|_| count < last.len())?;
    let headings: HashSet<&str> = last[last.len() - count..].iter().map(heading).collect();
    let is_class =
        headings.len() < count || sheet.rows_between(first, Some(summary)).owned().any(|row| is_summary(&row));
    (!is_class).then(|| summary.clone())
}
