//! Every guess about a plain table of frames, made once and written into its description.

mod clocks;
mod confidence;
mod cuts;
mod keys;
mod tags;

use dtw_lmnn_core::{Setting, Unit, hint};

use super::cells::Cells;
use crate::clock::behaviour;
use crate::error::{Parsed, refuse};
use crate::sheet::{layout::Layout, roles};
use crate::{Column, Cut, Description, Role, source::Source};
pub(crate) use clocks::frame_step;

/// A description that is being made.
struct Guess<'a> {
    source: Source<'a>,
    layout: &'a Layout<'a>,
    description: Description,
    cells: Cells<'a>,
}

/// The description and the cells, in which wrapped clocks run on and labels that were written once are filled in.
pub(crate) fn describe<'a>(source: Source<'a>, layout: &'a Layout, is_long: bool) -> Parsed<(Description, Cells<'a>)> {
    let description = draft(source, layout, is_long)?;
    let mut cells = Cells::new(layout.sheet, &description.columns);
    layout.for_each_row(source, |row, follows_header| {
        if follows_header {
            cells.breaks.push((cells.rows(), Cut::Header));
        } else if cells.rows() > 0 && (row.follows_empty_row || layout.sheet.follows_blank_line(row)) {
            // A row of empty cells may be a frame in which nothing was seen.
            cells.breaks.push((cells.rows(), if row.follows_empty_row { Cut::Row } else { Cut::BlankLine }));
        }
        cells.push(&description.columns, row)
    })?;
    if cells.rows() == 0 {
        refuse!("the table has no rows of numbers");
    }
    let mut guess = Guess { source, layout, description, cells };
    guess.find_clock();
    guess.find_own_clocks();
    guess.find_keys()?;
    guess.settle_tags();
    guess.find_cuts()?;
    guess.settle_frame_numbers();
    guess.find_time_units();
    guess.find_confidences();
    guess.explain()?;
    Ok((guess.description, guess.cells))
}

/// What the options and the headings say.
fn draft(source: Source, layout: &Layout, is_long: bool) -> Parsed<Description> {
    let reader = source.reader;
    source.uses(&[Setting::Label, Setting::Group, Setting::RecordedRate]);
    let mut ids = layout.find_all(reader.id_column.as_ref(), Setting::Id)?;
    let label = layout.find(reader.label_column.as_ref(), Setting::Label)?;
    let group = layout.find(reader.group_column.as_ref(), Setting::Group)?;
    let named: Vec<Option<usize>> = ids.iter().copied().map(Some).chain([label, group]).collect();
    // One of several id columns may also be the label or the group.
    let taken = &named[if ids.len() > 1 { ids.len() } else { 0 }..];
    let free = |role| layout.with_role(role).filter(|&at| !taken.contains(&Some(at)));
    let is_given_id = |&at: &usize| layout.columns[at].is_given && layout.columns[at].role == Some(Role::Id);
    ids.extend((0..layout.columns.len()).filter(is_given_id));
    ids.extend(free(Role::Id).filter(|_| ids.is_empty()));
    let (label, group) = (label.or(free(Role::Label)), group.or(free(Role::Group)));

    let (mut description, mut numbered) = (layout.describe(), 0);
    for (at, own) in layout.columns.iter().enumerate() {
        let is_text = own.text.is_some();
        let is_coordinate =
            || roles::has_word(&own.name, "x y z") || own.name.ends_with(['x', 'y', 'z', 'X', 'Y', 'Z']);
        let role = match own.role {
            _ if Some(at) == label => Role::Label,
            _ if Some(at) == group => Role::Group,
            _ if ids.contains(&at) => {
                if is_long {
                    Role::Id
                } else {
                    Role::Ignored
                }
            }
            Some(Role::Label | Role::Group | Role::Id) => Role::Ignored,
            Some(Role::Frame | Role::Counter) if is_text => Role::Ignored,
            Some(role) => role,
            None if own.is_margin || own.holds_prose() => Role::Ignored,
            // A marker that was never seen is a channel still.
            None if own.is_empty && !own.name.is_empty() && !is_coordinate() && !source.expects(&own.name) => {
                Role::Ignored
            }
            None => Role::Channel,
        };
        // A role that the user gives must not change the numbers of the other channels.
        let is_numbered = role == Role::Channel || !is_text && (role.is_clock() || own.is_given);
        let name = if own.name.is_empty() && is_numbered { format!("dim_{numbered}") } else { own.name.clone() };
        numbered += usize::from(is_numbered);
        description.columns.push(Column {
            is_text,
            is_guess: own.is_guess,
            unit: Some(&own.unit).filter(|unit| unit.contains(char::is_alphanumeric)).cloned().map(Unit::Named),
            time_unit: (role == Role::Time).then(|| own.time_unit()).flatten(),
            rate: own.rate.filter(|_| role == Role::Channel),
            is_id: is_long && ids.contains(&at),
            ..Column::new(name, role)
        });
    }
    description.stated_rate = reader.tables.rate.or(description.stated_rate);
    if is_long {
        source.uses(&[Setting::Id]);
        if ids.is_empty() {
            refuse!(["no column is named id or trial; name the recordings' column with ", Setting::Id]);
        }
        description.cuts.push(Cut::Id);
    }
    Ok(description)
}

impl Guess<'_> {
    /// Whether a column's role is still ours to decide.
    fn is_open(&self, at: usize) -> bool {
        let own = &self.layout.columns[at];
        own.role.is_none() && !own.is_margin && !self.source.expects(&self.description.columns[at].name)
    }

    /// The rows of each id, or all rows.
    fn by_id(&self) -> Vec<Vec<usize>> {
        let mut columns = self.description.id_columns();
        columns.extend(self.description.with_role(Role::Group).filter(|_| self.description.cuts.contains(&Cut::Id)));
        self.cells.part_by(&columns, &Vec::from_iter(0..self.cells.rows()))
    }

    /// The rows that share an id and a key, and so are a frame apart.
    fn series(&self) -> Vec<Vec<usize>> {
        let keys: Vec<usize> = self.description.with_role(Role::Key).collect();
        let mut series: Vec<_> = self.by_id().iter().flat_map(|rows| self.cells.part_by(&keys, rows)).collect();
        if let Some(clock) = self.description.frame_or_clock().filter(|_| self.description.sorts_rows) {
            series.iter_mut().for_each(|rows| self.cells.sort(clock, rows));
        }
        series
    }

    /// Says what is left out that the user may have wanted.
    fn explain(&self) -> Parsed<()> {
        let (source, columns) = (self.source, &self.description.columns);
        if self.description.with_role(Role::Channel).next().is_none() {
            refuse!("the table has no column of measurements");
        }
        let is_prose = |&at: &usize| {
            let is_known = || Role::among_rows(&columns[at].name).is_some() && self.cells.words(at).names.len() == 1;
            columns[at].is_text && self.is_open(at) && !is_known()
        };
        if let prose @ [_, ..] = &self.description.with_role(Role::Ignored).filter(is_prose).collect::<Vec<_>>()[..] {
            let hint = hint!["to use it, name it with ", Setting::Label, ", ", Setting::Group, " or ", Setting::Id];
            source.advise(self.layout.left_out(prose, ["holds text", "hold text"]), hint);
        }
        let is_guessed = |&at: &usize| columns[at].is_guess && !columns[at].is_text;
        let is_followed = |at: usize| columns.iter().any(|channel| channel.clock == Some(at));
        let guessed = self.description.with_role(Role::Time).filter(is_guessed).filter(|&at| !is_followed(at));
        behaviour::announce(source, &guessed.map(|at| columns[at].name.as_str()).collect::<Vec<_>>(), Role::Time);
        Ok(())
    }
}
