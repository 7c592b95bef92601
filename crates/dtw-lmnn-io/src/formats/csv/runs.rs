//! A table whose rows follow each other in time. A label on each row marks its runs as spans.

use std::ops::Range;

use dtw_lmnn_core::{Setting, Span, Take, hint};

use super::columns::{Columns, Frames};
use crate::error::Parsed;
use crate::sheet::{Row, Sheet, layout::Layout};
use crate::{confidence, frames, source::Source, text};

/// The stretches of rows that have the same cell in one column.
struct Runs {
    column: Option<usize>,
    /// The first row of each, and its cell.
    starts: Vec<(usize, String)>,
}

/// There is one take, unless the group changes, or the clock starts again with a new label.
pub(super) fn parse(source: Source, sheet: &Sheet) -> Parsed<Vec<Take>> {
    let layout = Layout::new(source, sheet)?;
    let columns = Columns::new(source, &layout)?;
    let [mut labels, mut groups] = [columns.label, columns.group].map(|column| Runs { column, starts: Vec::new() });
    let mut rows = Frames::default();
    layout.for_each_row(source, |row| {
        labels.read(row, rows.count)?;
        groups.read(row, rows.count)?;
        columns.read(row, &mut rows)?;
        frames::check_frames(rows.count - groups.starts.last().map_or(0, |run| run.0))
    })?;
    let total = rows.count;
    [&mut labels, &mut groups].into_iter().for_each(|runs| runs.settle(source, &layout, total));

    let restarts =
        labels.starts().filter(|&at| rows.stamps.get(at.wrapping_sub(1)).is_some_and(|&last| rows.stamps[at] < last));
    let mut starts: Vec<usize> = groups.starts().chain(restarts).chain([0]).collect();
    starts.sort_unstable();
    starts.dedup();
    let name = |rows: &Range<usize>| match rows.len() == total {
        true => source.name(),
        false => source.name_of(format_args!("{}-{}", rows.start + 1, rows.end)),
    };

    // From the end, so that each take's rows are moved only once.
    let (mut recordings, mut extents) = (Vec::new(), Vec::new());
    for &start in starts.iter().rev() {
        extents.push(start..rows.count);
        recordings.push(columns.recording(
            source,
            name(&(start..rows.count)),
            rows.split_off(start, columns.width()),
        )?);
    }
    let take = |(recording, extent): (_, Range<usize>)| {
        let group = groups.within(&extent).first().map(|run| run.1);
        let runs = labels.within(&extent);
        let label = runs.first().filter(|run| run.0 == extent).map(|run| run.1);
        let span = |(run, label): &(Range<usize>, &str)| {
            Span::new(name(run), run.start - extent.start..run.end - extent.start).with_label(*label)
        };
        let take = Take::new(frames::tagged(recording, label, group));
        Ok(runs.iter().filter(|_| label.is_none()).map(span).try_fold(take, Take::with_span)?)
    };
    confidence::mask(source, recordings)?.into_iter().zip(extents).rev().map(take).collect()
}

impl Frames {
    /// Takes away the frames from `start` on, each of `width` values.
    fn split_off(&mut self, start: usize, width: usize) -> Self {
        if start == 0 {
            return std::mem::take(self);
        }
        let stamps = self.stamps.split_off(start.min(self.stamps.len()));
        Self {
            count: std::mem::replace(&mut self.count, start) - start,
            stamps,
            values: self.values.split_off(start * width),
        }
    }
}

impl Runs {
    fn read(&mut self, row: &Row, at: usize) -> Parsed<()> {
        let Some(cell) = self.column.map(|column| row.cell(column)) else { return Ok(()) };
        if self.starts.last().is_none_or(|run| run.1 != cell) {
            self.starts.push((at, text::tag(cell)?));
            // The cell may only be spelled in another way.
            let ends = self.starts.len().saturating_sub(2);
            self.starts.truncate(self.starts.len() - usize::from(matches!(&self.starts[ends..], [a, b] if a.1 == b.1)));
        }
        Ok(())
    }

    /// Decides what empty cells mean, and forgets a column that has no runs to speak of.
    fn settle(&mut self, source: Source, layout: &Layout, rows: usize) {
        let (Some(column), Some((_, first))) = (self.column, self.starts.first()) else { return };
        let filled = self.within(&(0..rows));
        // People write a value once, and leave the cells below it empty.
        let is_written_once = filled.iter().all(|run| run.0.len() == 1) || filled.iter().all(|run| run.1 == first);
        let unmarked = rows - filled.iter().map(|run| run.0.len()).sum::<usize>();
        let repeats = filled.len() > 1 && filled.iter().all(|run| run.0.len() > 1);
        let fills_down = is_written_once && !first.is_empty() && !repeats;
        if fills_down {
            self.starts.retain(|run| !run.1.is_empty());
            self.starts.dedup_by(|a, b| a.1 == b.1);
        }
        if self.starts.len() > (rows / 2).max(1) {
            let hint = hint![
                "if each row is a sample, use ",
                Setting::Format.to("table"),
                "; if it tells recordings apart, ",
                Setting::Id
            ];
            source
                .advise(format_args!("column {} changes from row to row, and is left out", layout.title(column)), hint);
            self.starts.clear();
        } else if let Some((row, cell)) = self.within(&(0..rows)).into_iter().find(|run| run.0.len() == 1 && rows > 1) {
            source.warn(format_args!(
                "frame {} alone has {} in column {}; is it mistyped?",
                row.end,
                text::show(cell),
                layout.title(column)
            ));
        }
        if !self.starts.is_empty() && !fills_down && (1..rows).contains(&unmarked) {
            source.warn(format_args!("{unmarked} rows have nothing in column {}", layout.title(column)));
        }
    }

    fn starts(&self) -> impl Iterator<Item = usize> {
        self.starts.iter().map(|run| run.0)
    }

    /// The parts of the runs that lie within these rows, but for those whose cell is empty.
    fn within(&self, rows: &Range<usize>) -> Vec<(Range<usize>, &str)> {
        let first = self.starts.partition_point(|run| run.0 <= rows.start).saturating_sub(1);
        let runs = self.starts[first..].iter().take_while(|run| run.0 < rows.end);
        let ends = self.starts.iter().skip(first + 1).map(|run| run.0).chain([rows.end]);
        let parts =
            runs.zip(ends).map(|((start, cell), end)| (rows.start.max(*start)..rows.end.min(end), cell.as_str()));
        parts.filter(|run| !run.1.is_empty()).collect()
    }
}
