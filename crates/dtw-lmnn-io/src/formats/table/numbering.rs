//! Columns that only number a feature table's rows. Rows are often sorted by class, so they would give it away.

use std::collections::HashSet;

use crate::clock::behaviour::Ticking;
use crate::sheet::layout::Layout;

/// Fewer rows than these may rise by chance.
pub(super) const ENOUGH_ROWS: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Numbering {
    No,
    /// Whole numbers that rise, in wide steps or with repeats: record numbers, or a feature that the table is sorted by.
    Perhaps,
    Yes,
}

/// Whether a column counts the rows: up or down, with holes, afresh in each class, or before they were shuffled.
pub(super) fn of(layout: &Layout, column: usize, enough_rows: usize) -> Numbering {
    /// The most that the usual step of a count with holes may be.
    const WIDEST_STEP: f64 = 10.0;
    /// So many whole numbers of a narrow range are not all different by chance.
    const ENOUGH_SHUFFLED: usize = 20;
    let own = &layout.columns[column];
    let top = if own.text.is_some() || own.is_given { Vec::new() } else { layout.stamps(column) };
    let counts_up =
        |sign: f64| 4 * top.windows(2).filter(|pair| pair[1] - pair[0] == sign).count() >= 3 * (top.len() - 1);
    if top.len() < enough_rows {
        return Numbering::No;
    }
    if counts_up(1.0)
        || counts_up(-1.0)
        || top.len() >= ENOUGH_ROWS && Ticking::of(&top).is_some_and(|ticking| ticking.is_exact)
    {
        return Numbering::Yes;
    }
    let are_distinct = |numbers: &[f64]| {
        let mut seen = HashSet::new();
        numbers.iter().all(|number| number.fract() == 0.0 && seen.insert(number.to_bits()))
    };
    let all = || layout.body().owned().filter_map(|row| layout.sheet.number(row.cell(column))).collect::<Vec<_>>();
    // A number may run on from record to record, with several rows for each.
    let creeps = |numbers: &[f64]| numbers.windows(2).all(|pair| [0.0, 1.0].contains(&(pair[1] - pair[0])));
    if creeps(&top)
        && Some(all()).is_some_and(|all| {
            creeps(&all) && all.last().zip(all.first()).is_some_and(|(last, first)| last - first >= ENOUGH_ROWS as f64)
        })
    {
        return Numbering::Perhaps;
    }
    // Dates are stamps but no numbers, so they leave none here.
    let is_numbered = |all: &Vec<f64>| all.len() > 1 && are_distinct(all);
    let Some(mut all) = are_distinct(&top).then(all).filter(is_numbered) else { return Numbering::No };
    let is_ordered = all.is_sorted() || all.is_sorted_by(|a, b| a > b);
    all.sort_by(f64::total_cmp);
    let mut steps: Vec<f64> = all.windows(2).map(|pair| pair[1] - pair[0]).collect();
    steps.sort_by(f64::total_cmp);
    match (is_ordered, steps[steps.len() / 2]) {
        (true, ..=WIDEST_STEP) => Numbering::Yes,
        (true, _) => Numbering::Perhaps,
        (false, 1.0) if all.len() >= ENOUGH_SHUFFLED => Numbering::Yes,
        (false, _) => Numbering::No,
    }
}
