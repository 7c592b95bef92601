//! A lane is some channels and the rows that hold them: one landmark's, one sensor's, or those of one clock.

use super::cells::Cells;
use crate::{Description, Role};

pub(crate) struct Lane {
    /// The name that its key gives it; empty if the table has no key.
    pub(crate) key: String,
    /// Its channels, confidences and places.
    pub(crate) columns: Vec<usize>,
    pub(super) rows: Vec<usize>,
}

/// What a key's cell adds to the names of its channels: `GYRO`, or `landmark_3`.
pub(crate) fn key_name(heading: &str, is_text: bool, cell: &str) -> String {
    match heading {
        _ if is_text => cell.into(),
        "" => format!("point_{cell}"),
        _ => format!("{heading}_{cell}"),
    }
}

/// The name that a row's keys give, where `cell` spells each.
pub(crate) fn key_of<S: AsRef<str>>(description: &Description, cell: impl Fn(usize) -> S) -> String {
    let name = |at: usize| key_name(&description.columns[at].name, description.columns[at].is_text, cell(at).as_ref());
    description.with_role(Role::Key).map(name).collect::<Vec<_>>().join(".")
}

/// The lanes of one recording's rows, in the order of their first rows and columns.
pub(crate) fn lanes(description: &Description, cells: &Cells, rows: &[usize]) -> Vec<Lane> {
    let columns = &description.columns;
    let is_read = |&at: &usize| matches!(columns[at].role, Role::Channel | Role::Confidence | Role::Place);
    let read: Vec<usize> = (0..columns.len()).filter(is_read).collect();
    let on_one_clock =
        read.chunk_by(|&a, &b| (columns[a].clock, columns[a].rate) == (columns[b].clock, columns[b].rate));
    let mut lanes = Vec::new();
    for rows in cells.part_by(&Vec::from_iter(description.with_role(Role::Key)), rows) {
        let key = key_of(description, |at| cells.words(at).at(rows[0]));
        for own in on_one_clock.clone() {
            let (clock, rate) = (columns[own[0]].clock, columns[own[0]].rate);
            // Below a slow channel's last value, its cells are empty; or they and its clock are 0.
            let is_padding = |&&row: &&usize| {
                let is_blank =
                    |&at: &usize| cells.numbers[at][row].is_nan() || clock.is_some() && cells.numbers[at][row] == 0.0;
                (clock.is_some() || rate.is_some()) && own.iter().chain(&clock).all(is_blank)
            };
            let padding = rows[1..].iter().rev().take_while(is_padding).count();
            lanes.push(Lane { key: key.clone(), columns: own.into(), rows: rows[..rows.len() - padding].into() });
        }
    }
    lanes
}

impl Lane {
    /// What one of its columns, or a point, is called in the recording.
    pub(crate) fn name(&self, own: &str) -> String {
        if self.key.is_empty() { own.into() } else { format!("{}.{own}", self.key) }
    }
}
