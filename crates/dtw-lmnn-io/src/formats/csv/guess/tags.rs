//! What the empty cells of a label or group column mean, and whether it marks runs of rows at all.

use dtw_lmnn_core::{Setting, hint};

use super::Guess;
use crate::{Cut, Role, text::show};

impl Guess<'_> {
    pub(super) fn settle_tags(&mut self) {
        let has = |cut| self.description.cuts.contains(&cut);
        let roles = [(Role::Label, !has(Cut::Id) || has(Cut::Label)), (Role::Group, !has(Cut::Id))];
        for (role, _) in roles.into_iter().filter(|role| role.1) {
            let column = self.description.with_role(role).next();
            column.into_iter().for_each(|at| self.settle_tag(at));
        }
    }

    fn settle_tag(&mut self, at: usize) {
        let (source, title, order) = (self.source, self.description.title(at), self.by_id().concat());
        let mut words = self.cells.words(at).clone();
        // A heading that stands in its own column is a placeholder.
        if words.names.iter().all(|name| name.is_empty() || *name == self.description.columns[at].name) {
            return self.description.columns[at].role = Role::Ignored;
        }
        let runs = |codes: &[usize]| Vec::from_iter(order.chunk_by(|&a, &b| codes[a] == codes[b]));
        let (first, mut filled) = (words.at(order[0]), runs(&words.codes));
        filled.retain(|run| !words.at(run[0]).is_empty());
        // People write a value once, and leave the cells below it empty.
        let is_written_once =
            filled.iter().all(|run| run.len() == 1) || filled.iter().all(|run| words.at(run[0]) == first);
        let repeats = filled.len() > 1 && filled.iter().all(|run| run.len() > 1);
        if is_written_once && !first.is_empty() && !repeats {
            for pair in order.windows(2) {
                words.codes[pair[1]] = words.codes[pair[usize::from(!words.at(pair[1]).is_empty())]];
            }
        }
        let runs = runs(&words.codes);
        if runs.len() > (order.len() / 2).max(1) {
            let hint = hint![
                "if each row is a sample, use ",
                Setting::Format.to("table"),
                "; if it tells recordings apart, ",
                Setting::Id
            ];
            source.advise(format_args!("column {title} changes from row to row, and is left out"), hint);
            return self.description.columns[at].role = Role::Ignored;
        }
        if let Some(&&[row]) = runs.iter().find(|run| run.len() == 1 && order.len() > 1 && !words.at(run[0]).is_empty())
        {
            source.warn(format_args!(
                "frame {} alone has {} in column {title}; is it mistyped?",
                row + 1,
                show(words.at(row))
            ));
        }
        if let unmarked @ 1.. = order.iter().filter(|&&row| words.at(row).is_empty()).count() {
            source.warn(format_args!("{unmarked} rows have nothing in column {title}"));
        }
        self.cells.set_words(at, words);
    }
}
