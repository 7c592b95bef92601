//! Tells the tabular formats apart. The manual states the same rule.

use std::collections::HashSet;

use dtw_lmnn_core::{Setting, hint};

use super::roles::Role;
use super::{Sheet, layout::Layout};
use crate::clock::behaviour::Ticking;
use crate::formats::{manifest, mot, optitrack, qualisys, table, trc, ucr, vicon};
use crate::{Format, frames, packed, source::Source};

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
    let sheet = Sheet::new(source, text);
    let head: Vec<_> = sheet.rows().owned().take(super::TITLE_ROWS).collect();
    if trc::announced(&head) {
        return Format::Trc;
    }
    if vicon::announced(&head) || optitrack::announced(&head) || qualisys::announced(&sheet, &head) {
        return Format::Csv;
    }
    if mot::announced(text) {
        return Format::Mot;
    }
    if manifest::announced(&head) {
        return Format::Manifest;
    }
    let Ok(layout) = Layout::new(source, &sheet) else {
        // A series may be longer than a table may be wide.
        let is_wide = head.first().is_some_and(|row| frames::check_channels(row.len()).is_err());
        return if is_wide && ucr::is_named_so(source.path) { Format::Ucr } else { Format::Csv };
    };
    if source.reader.labels_file.is_some() || source.reader.series_rows {
        Format::Csv
    } else if is_long(source, &layout) {
        Format::Long
    } else if is_ucr(source, &layout, context) {
        Format::Ucr
    } else if context == Context::Open && is_table(source, &layout) {
        Format::Table
    } else {
        if context == Context::Alone {
            suggest_labels(source, &layout);
        }
        Format::Csv
    }
}

/// Says so, if a table that is read as one recording has a first column like that of a feature table's labels.
fn suggest_labels(source: Source, layout: &Layout) {
    let is_plain = layout.columns.len() > 1 && layout.columns.iter().all(|column| column.role.is_none());
    let is_open = source.reader.label_column.is_none() && source.reader.expected.is_empty();
    let has_fractions = layout.first.cells().skip(1).any(|cell| cell.contains(['.', ',']));
    let repeats = |first: Survey| first.looks_like_labels() && first.distinct < first.rows;
    if is_plain && is_open && has_fractions && repeats(Survey::of(layout, 0)) {
        let hint = hint!["if each row is a sample, use ", Setting::Label.to(1)];
        source.advise("it is read as one recording, though its first column looks like labels", hint);
    }
}

/// An id column that repeats: anywhere if there is a clock or the user named it, and otherwise in the first two rows.
fn is_long(source: Source, layout: &Layout) -> bool {
    let Ok(named) = layout.find(source.reader.id_column.as_ref(), Setting::Id) else { return true };
    let named = named.or(layout.with_role(Role::Id).filter(|&at| layout.columns[at].is_given));
    let within = if named.is_some() || layout.clock().is_some() { usize::MAX } else { 2 };
    let repeats = |id: usize| {
        let (mut rows, mut seen) = (layout.body(), HashSet::new());
        (0..within).map_while(|_| rows.next().map(|row| seen.insert(row.cell(id).to_owned()))).any(|is_new| !is_new)
    };
    named.or(layout.with_role(Role::Id)).is_some_and(repeats)
}

fn is_ucr(source: Source, layout: &Layout, context: Context) -> bool {
    let is_named_so = ucr::is_named_so(source.path);
    let is_tsv = layout.sheet.dialect.separator == b'\t' || packed::extension(source.path) == "tsv";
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
    let clock = layout.with_role(Role::Time).or(layout.with_role(Role::Frame));
    let is_running = |clock: usize| layout.ticks(clock) || Survey::of(layout, clock).rises;
    if layout.columns.len() < 2 || has_frames(source, layout) || clock.is_some_and(is_running) {
        return false;
    }
    let named = layout.find(source.reader.label_column.as_ref(), Setting::Label);
    let Ok(named) = named.map(|named| named.or(layout.with_role(Role::Label))) else { return true };
    let Some(label) = named.or(table::default_label(layout, &[])) else { return false };
    let labels = Survey::of(layout, label);
    // Beside an unnamed clock, a label that comes back in long runs is a take's. A sorted table has one run of each.
    let is_take = labels.runs > labels.distinct && labels.rows >= 3 * labels.runs && {
        (0..layout.columns.len().min(3)).any(|at| Ticking::of(&layout.stamps(at)).is_some())
    };
    (named.is_some() || labels.looks_like_labels()) && !is_take
}

/// Whether something other than a clock says that the rows are frames.
fn has_frames(source: Source, layout: &Layout) -> bool {
    let given = &source.reader.tables;
    given.cuts.is_some() || given.rate.is_some() || layout.with_role(Role::Key).is_some()
}

/// What the filled cells of a column are like.
struct Survey {
    rows: usize,
    distinct: usize,
    /// The stretches of equal cells.
    runs: usize,
    is_text: bool,
    /// Whether it holds text or whole numbers.
    could_be_labels: bool,
    /// Whether each cell is greater than the one before.
    rises: bool,
}

impl Survey {
    fn of(layout: &Layout, column: usize) -> Self {
        let is_text = layout.columns[column].text.is_some();
        let mut survey = Self { rows: 0, distinct: 0, runs: 0, is_text, could_be_labels: true, rises: true };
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
            survey.runs += usize::from(this != last);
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
