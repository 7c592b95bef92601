//! A table that lists trials: a path, and optionally a label, a group, and the first and last frame.

use std::path::Path;

use dtw_lmnn_core::{Labels, Setting, hint, parse_number};

use crate::error::{Parsed, Place, refuse};
use crate::sheet::roles::{Role, is_one_of};
use crate::sheet::{Row, Sheet, layout::find_column};
use crate::{Format, packed, source::Source, text};

const PATH: &str = "path file filename filepath";
const FIRST: &str = "first firstframe start startframe from begin framestart framefirst";
const LAST: &str = "last lastframe end endframe to stop frameend framelast";

/// A row of a manifest.
pub(crate) struct Entry {
    pub(crate) place: Place,
    pub(crate) path: String,
    pub(crate) label: Option<String>,
    pub(crate) group: Option<String>,
    /// Counted from 1.
    pub(crate) first: Option<usize>,
    /// Counted from 1, and included.
    pub(crate) last: Option<usize>,
    /// The other columns' names and cells.
    pub(crate) attributes: Vec<(String, String)>,
}

fn is_header(row: &Row) -> bool {
    row.cells().any(|cell| is_one_of(cell, PATH))
}

fn names_a_file(cell: &str) -> bool {
    Format::from_extension(Path::new(cell)).is_some() || packed::is_archive(Path::new(cell))
}

/// Whether the rows name files in a column headed `path`, or in their first. A title that names the file which a
/// table came from does not count, nor does a feature table that names its rows so.
pub(crate) fn announced(head: &[Row]) -> bool {
    let header = head.iter().position(is_header);
    let column = header.and_then(|at| head[at].cells().position(|cell| is_one_of(cell, PATH)));
    let is_number = |cell: &str| text::parse_spaced(cell).is_some_and(f64::is_finite);
    let has_range = header.is_some_and(|at| head[at].cells().any(|cell| is_one_of(cell, FIRST)));
    let is_entry = |row: &Row| {
        let cell = row.cell(column.unwrap_or(0));
        let has_features = row.cells().filter(|cell| is_number(cell)).count() > 4 && !has_range;
        (names_a_file(cell) || column.is_some() && cell.contains(['.', '/', '\\']) && !is_number(cell)) && !has_features
    };
    let body = &head[header.map_or(0, |at| at + 1)..];
    header.is_some() && body.is_empty() || 2 * body.iter().filter(|row| is_entry(row)).count() > body.len()
}

pub(crate) fn parse(source: Source, text: &str) -> Parsed<Vec<Entry>> {
    let sheet = Sheet::of_names(text);
    let rows: Vec<Row> = sheet.rows().owned().collect();
    let header =
        rows.iter().position(|row| is_header(row) || names_a_file(row.cell(0))).filter(|&at| is_header(&rows[at]));
    let body = match header {
        Some(header) => &rows[header + 1..],
        None => &rows[rows.iter().position(|row| names_a_file(row.cell(0))).unwrap_or(0)..],
    };
    let Some(first_row) = body.first() else { refuse!("the manifest lists no files") };

    let names: Vec<&str> = header.map_or(vec![""; first_row.len()], |header| rows[header].cells().collect());
    let listed = |known: &str| names.iter().position(|name| is_one_of(name, known));
    let with_role = |role: Role| role.find(names.iter().copied().enumerate());
    let [path, label, group, first, last] = match (header, first_row.len()) {
        (Some(_), _) => [listed(PATH), with_role(Role::Label), with_role(Role::Group), listed(FIRST), listed(LAST)],
        (None, 4) => [Some(0), Some(1), None, Some(2), Some(3)],
        (None, _) => [0, 1, 2, 3, 4].map(Some),
    };
    let named =
        |column: &Option<String>, setting| column.as_ref().map(|name| find_column(&names, name, setting)).transpose();
    source.uses(&[Setting::Label, Setting::Group]);
    let (named_label, named_group) =
        (named(&source.reader.label_column, Setting::Label)?, named(&source.reader.group_column, Setting::Group)?);
    let (label, group) = (named_label.or(label), named_group.or(group.filter(|_| group != named_label)));
    // A list of spotted events has their scores.
    let is_unused =
        |&at: &usize| !["", "score"].contains(&names[at]) && ![path, label, group, first, last].contains(&Some(at));
    let others = Vec::from_iter((0..names.len()).filter(is_unused));
    let unused = Vec::from_iter(others.iter().map(|&at| names[at]));
    // One of them may be the label or the group under another name.
    if !unused.is_empty() && (label.is_none() || group.is_none()) {
        let hint = hint!["see ", Setting::Label, " and ", Setting::Group];
        source.advise(format_args!("the columns {} are not used", text::list(&unused)), hint);
    }

    // A column `target` holds numbers to predict, unless they are the codes of classes.
    let holds_numbers = |&at: &usize| {
        let cells = Labels::new(body.iter().map(|row| row.cell(at)).filter(|cell| parse_number(cell).is_some()));
        let has_fraction =
            cells.names().iter().filter_map(|cell| parse_number(cell)).any(|number| number.fract() != 0.0);
        2 * cells.len() > body.len() && (has_fraction || cells.are_measurements())
    };
    let target = label.filter(|&at| names.get(at).is_some_and(|name| is_one_of(name, "target"))).filter(holds_numbers);

    let entry = |(row, place): (&Row, Place)| {
        let cell = |column: Option<usize>| column.map(|at| row.cell(at)).filter(|cell| !cell.is_empty());
        let tag = |column| cell(column).map(text::tag).transpose();
        let frame = |column| match cell(column).map(|cell| text::count(cell, "a frame")).transpose()? {
            Some(0) => refuse!("frames count from 1"),
            frame => Ok(frame),
        };
        let read = || {
            if row.width() > names.len() {
                refuse!("expected {} cells, found {}", names.len(), row.width());
            }
            if row.len() < first_row.len() && sheet.ends_in(row) {
                refuse!("expected {} cells, found {}; is the file cut short?", first_row.len(), row.len());
            }
            let Some(path) = cell(path).map(String::from) else { refuse!("the path is empty") };
            let cells =
                others.iter().map(|&at| [names[at], row.cell(at)]).chain(target.map(|at| ["target", row.cell(at)]));
            let attributes = cells.map(|pair| pair.map(text::unguarded).into()).collect();
            let (label, group, first, last) = (tag(label)?, tag(group)?, frame(first)?, frame(last)?);
            Ok(Entry { place, path, label, group, first, last, attributes })
        };
        read().map_err(|fault| fault.place(place))
    };
    body.iter().zip(sheet.places(body)).filter(|(row, _)| !row.starts_with("# ")).map(entry).collect()
}
