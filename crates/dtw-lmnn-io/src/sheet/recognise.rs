//! Tells the tabular formats apart. The manual states the same rule.

use std::collections::HashSet;

use dtw_lmnn_core::Setting;

use super::roles::Role;
use super::{Sheet, layout::Layout};
use crate::format::has_extension;
use crate::formats::{manifest, optitrack, qualisys, table, trc, ucr, vicon};
use crate::{Format, frames, source::Source};

/// The most classes that an unnamed first column may have and be taken for UCR's labels. The archive's most is 60.
const MOST_UCR_CLASSES: usize = 64;

/// How much a file may turn out to be.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Context {
    /// It lies in a folder or is listed in a manifest.
    Member,
    /// It was named by itself, and recordings are wanted.
    Alone,
    /// It was named by itself, and may be a feature table too.
    Open,
}

pub(crate) fn recognise(source: Source, text: &str, context: Context) -> Format {
    let sheet = Sheet::new(text);
    let head: Vec<_> = sheet.rows().owned().take(super::TITLE_ROWS).collect();
    if trc::announced(&head) {
        return Format::Trc;
    }
    if vicon::announced(&head) || optitrack::announced(&head) || qualisys::announced(&head) {
        return Format::Csv;
    }
    if manifest::announced(&head) {
        return Format::Manifest;
    }
    let Ok(layout) = Layout::new(&sheet) else {
        // A series may be longer than a table may be wide.
        let is_wide = head.first().is_some_and(|row| frames::check_channels(row.len()).is_err());
        return if is_wide && ucr::is_named_so(source.path) { Format::Ucr } else { Format::Csv };
    };
    if is_long(source, &layout) {
        Format::Long
    } else if is_ucr(source, &layout, context) {
        Format::Ucr
    } else if context == Context::Open && is_table(source, &layout) {
        Format::Table
    } else {
        Format::Csv
    }
}

fn clock(layout: &Layout) -> Option<usize> {
    layout.with_role(Role::Time).or(layout.with_role(Role::Counter))
}

/// An id column that repeats: anywhere if there is a clock or the user named it, and otherwise in the first two rows.
fn is_long(source: Source, layout: &Layout) -> bool {
    let Ok(named) = layout.find(source.reader.id_column.as_ref(), Setting::Id) else { return true };
    let within = if named.is_some() || clock(layout).is_some() { usize::MAX } else { 2 };
    let repeats = |id: usize| {
        let (mut rows, mut seen) = (layout.body(), HashSet::new());
        (0..within).map_while(|_| rows.next().map(|row| seen.insert(row.cell(id).to_owned()))).any(|is_new| !is_new)
    };
    named.or(layout.with_role(Role::Id)).is_some_and(repeats)
}

fn is_ucr(source: Source, layout: &Layout, context: Context) -> bool {
    let is_named_so = ucr::is_named_so(source.path);
    let is_tsv = layout.sheet.delimiter == b'\t' || has_extension(source.path, "tsv");
    let may_be = is_named_so || context != Context::Member && is_tsv;
    if !may_be || layout.has_header || layout.columns.len() < 2 || source.reader.label_column.is_some() {
        return false;
    }
    let first = Survey::of(layout, 0);
    if !first.could_be_labels || Survey::of(layout, layout.columns.len() - 1).looks_like_labels() {
        return false;
    }
    let has_fractions = layout.first.cells().any(|cell| layout.sheet.number(cell).is_some_and(|x| x.fract() != 0.0));
    is_named_so || has_fractions && !first.rises && (2..=MOST_UCR_CLASSES).contains(&first.distinct)
}

fn is_table(source: Source, layout: &Layout) -> bool {
    // A row's index, as pandas writes it, is no clock.
    let is_frame = |&at: &usize| layout.columns[at].name.to_lowercase().contains("frame");
    let clock = layout.with_role(Role::Time).or(layout.with_role(Role::Counter).filter(is_frame));
    if layout.columns.len() < 2 || clock.is_some_and(|clock| Survey::of(layout, clock).rises) {
        return false;
    }
    let is_named = source.reader.label_column.is_some() || layout.with_role(Role::Label).is_some();
    is_named || table::default_label(layout, &[]).is_some_and(|label| Survey::of(layout, label).looks_like_labels())
}

/// What the filled cells of a column are like.
struct Survey {
    rows: usize,
    distinct: usize,
    is_text: bool,
    /// Whether it holds text or whole numbers.
    could_be_labels: bool,
    /// Whether each cell is greater than the one before.
    rises: bool,
}

impl Survey {
    fn of(layout: &Layout, column: usize) -> Self {
        let is_text = layout.columns[column].text.is_some();
        let mut survey = Self { rows: 0, distinct: 0, is_text, could_be_labels: true, rises: true };
        let (mut rows, mut seen, mut last) = (layout.body(), HashSet::new(), (None, String::new()));
        while let Some(row) = rows.next().filter(|_| survey.could_be_labels || survey.rises) {
            let cell = row.cell(column);
            if cell.is_empty() {
                continue;
            }
            let number = layout.sheet.number(cell);
            let this = (number, if number.is_some() { String::new() } else { cell.to_owned() });
            survey.rows += 1;
            survey.could_be_labels &= is_text || number.is_some_and(|number| number.fract() == 0.0);
            survey.rises &= this > last;
            last = this;
            if survey.could_be_labels && !seen.contains(cell) {
                seen.insert(cell.to_owned());
            }
        }
        Self { distinct: seen.len(), ..survey }
    }

    fn looks_like_labels(&self) -> bool {
        self.could_be_labels && self.distinct >= 2 && (self.is_text || 2 * self.distinct <= self.rows)
    }
}
