//! Which rows make up each recording, and what it is called.

use std::collections::{HashMap, HashSet};

use dtw_lmnn_core::{Setting, Span, Take};

use super::{cells::Cells, recording::Builder};
use crate::error::{Parsed, refuse};
use crate::sheet::roles;
use crate::text::{self, show};
use crate::{Cut, Description, Role, clock, frames, source::Source};

/// The rows of one take.
struct Part {
    /// What follows the path in its name; `None` for the whole table.
    id: Option<String>,
    rows: Vec<usize>,
}

/// Reads a table by its description.
pub(crate) fn takes(source: Source, description: &Description, cells: &Cells) -> Parsed<Vec<Take>> {
    source.reader.descriptions.iter().for_each(|all| all.add(source.path, description));
    let has_ids = description.cuts.contains(&Cut::Id);
    let parts = if has_ids { by_id(source, description, cells)? } else { in_order(source, description, cells) };
    let [labels, groups] =
        [Role::Label, Role::Group].map(|role| description.with_role(role).next().map(|at| cells.words(at)));
    let mut builder = Builder::new(source, description, cells);

    let take = |Part { id, mut rows }: Part| {
        if let Some(clock) = description.frame_or_clock().filter(|_| description.sorts_rows) {
            cells.sort(clock, &mut rows);
        }
        let name = id.as_ref().map_or_else(|| source.name(), |id| source.name_of(id));
        let (recording, frames) = builder.recording(name, &rows)?;
        let group = groups.map(|groups| groups.at(rows[0])).filter(|group| !group.is_empty());
        let Some(labels) = labels else { return Ok(Take::new(frames::tagged(recording, None, group))) };

        // A frame that no row has lies in the run of its neighbours, if they agree.
        let marked: Vec<(usize, usize)> =
            frames.iter().zip(0..).filter_map(|(row, frame)| Some((frame, (*row)?))).collect();
        let runs = marked.chunk_by(|a, b| labels.codes[a.1] == labels.codes[b.1]);
        let runs: Vec<_> = runs.filter(|run| !labels.at(run[0].1).is_empty()).collect();
        if !description.cuts.contains(&Cut::Label) || runs.first().is_some_and(|run| run.len() == marked.len()) {
            let label = rows.iter().map(|&row| labels.at(row)).find(|label| !label.is_empty());
            return Ok(Take::new(frames::tagged(recording, label, group)));
        }
        let span = |run: &&[(usize, usize)]| {
            let (first, last) = (run[0], run[run.len() - 1]);
            Span::new(source.name_of(stretch(first.1, last.1)), first.0..last.0 + 1).with_label(labels.at(first.1))
        };
        Ok(runs.iter().map(span).try_fold(Take::new(frames::tagged(recording, None, group)), Take::with_span)?)
    };
    let takes = parts.into_iter().map(take).collect();
    builder.finish();
    takes
}

/// Rows as a name counts them.
fn stretch(first: usize, last: usize) -> String {
    format!("{}-{}", first + 1, last + 1)
}

/// Stretches of rows that follow each other.
fn in_order(source: Source, description: &Description, cells: &Cells) -> Vec<Part> {
    let all: Vec<usize> = (0..cells.rows()).collect();
    if description.cuts.is_empty() {
        return vec![Part { id: None, rows: all }];
    }
    let stamps = description.frame_or_clock().map(|at| &cells.numbers[at]);
    let changes = |role| {
        let words = description.with_role(role).next().map(|at| &cells.words(at).codes);
        (1..cells.rows()).filter(move |&row| words.is_some_and(|codes| codes[row] != codes[row - 1]))
    };
    let keys: Vec<usize> = description.with_role(Role::Key).collect();
    // These rows are a frame apart.
    let lane = cells.part_by(&keys, &all).swap_remove(0);
    let mut starts = vec![0, cells.rows()];
    for &cut in &description.cuts {
        match (cut, stamps) {
            (Cut::Group, _) => starts.extend(changes(Role::Group)),
            (Cut::Label, Some(stamps)) => {
                starts.extend(changes(Role::Label).filter(|&row| stamps[row] < stamps[row - 1]))
            }
            (Cut::Restart, Some(stamps)) => {
                for at in clock::restarts(&Vec::from_iter(lane.iter().map(|&row| stamps[row]))) {
                    // Another key's row may be the first of the new recording.
                    let (before, middle) = (lane[at - 1], stamps[lane[at - 1]].midpoint(stamps[lane[at]]));
                    starts.extend((before..=lane[at]).find(|&row| stamps[row] < middle));
                }
            }
            (Cut::Every(frames), _) => {
                starts.extend(lane.iter().step_by(frames));
                if let rest @ 1.. = lane.len() % frames {
                    source.warn(format_args!("its last recording has {rest} frames, and not {frames}"));
                }
            }
            _ => starts.extend(cells.breaks.iter().filter(|other| other.1 == cut).map(|other| other.0)),
        }
    }
    starts.sort_unstable();
    starts.dedup();
    let id = |ends: &[usize]| (starts.len() > 2).then(|| stretch(ends[0], ends[1] - 1));
    starts.windows(2).map(|ends| Part { id: id(ends), rows: (ends[0]..ends[1]).collect() }).collect()
}

/// The rows that share their id and their group. Each subject may have a trial 1 of their own.
fn by_id(source: Source, description: &Description, cells: &Cells) -> Parsed<Vec<Part>> {
    let (ids, group) = (description.id_columns(), description.with_role(Role::Group).next());
    let columns: Vec<usize> = group.into_iter().filter(|at| !ids.contains(at)).chain(ids.clone()).collect();
    let parts = cells.part_by(&columns, &Vec::from_iter(0..cells.rows()));
    let name = |columns: &[usize], row| Vec::from_iter(columns.iter().map(|&at| cells.words(at).at(row))).join("/");
    let mut spellings = HashMap::new();
    for rows in &parts {
        let (first, id) = (rows[0], name(&ids, rows[0]));
        if let Some(&at) = columns.iter().find(|&&at| cells.words(at).at(first).is_empty()) {
            refuse!(at cells.place(first), "the cell in column {} is empty", description.title(at));
        }
        let spelling = group.map_or("", |at| cells.words(at).at(first));
        if let Some(other) = spellings.insert((id.clone(), roles::plain(spelling)), spelling) {
            let both = text::list(&[other, spelling]);
            refuse!(at cells.place(first), "the recording {} has its group spelled in two ways: {both}", show(&id));
        }
        check_label(description, cells, &id, rows)?;
    }
    let has_longer = parts.iter().any(|rows| rows.len() > 2);
    if let Some(stray) = parts.iter().find(|rows| rows.len() == 1 && has_longer) {
        let id = show(&name(&ids, stray[0]));
        source.warn(format_args!("the recording {id} has only one frame; is its id or group mistyped?"));
    }
    let ids_are_unique = spellings.keys().map(|(id, _)| id).collect::<HashSet<_>>().len() == parts.len();
    let naming = if ids_are_unique && !ids.is_empty() { &ids } else { &columns };
    Ok(parts.into_iter().map(|rows| Part { id: Some(name(naming, rows[0])), rows }).collect())
}

/// A recording that is not cut where its label changes has only one.
fn check_label(description: &Description, cells: &Cells, id: &str, rows: &[usize]) -> Parsed<()> {
    let labels = description.with_role(Role::Label).next().filter(|_| !description.cuts.contains(&Cut::Label));
    let Some(labels) = labels.map(|at| cells.words(at)) else { return Ok(()) };
    let mut marked = rows.iter().map(|&row| (row, labels.at(row))).filter(|(_, label)| !label.is_empty());
    let Some((_, first)) = marked.next() else { return Ok(()) };
    let Some((row, other)) = marked.find(|&(_, label)| label != first) else { return Ok(()) };
    let both = description.with_role(Role::Label).chain(description.id_columns());
    let both: Vec<String> = both.map(|at| crate::description::word_for(at, &description.columns[at].name)).collect();
    let cause = dtw_lmnn_core::hint![
        format!("the recording {} has the labels {} and {}", show(id), show(first), show(other)),
        "; if each class numbers its trials afresh, use ",
        Setting::Id.to(both.join(",")),
        "; to cut it where the label changes, use ",
        Setting::Format.to("csv"),
    ];
    Err(crate::error::Fault::new(cause).place(cells.place(row)))
}
