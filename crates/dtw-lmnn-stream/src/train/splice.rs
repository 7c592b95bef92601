//! Makes runs by joining events end to end, or with a rest between.
//!
//! They teach repetitions back to back, which real takes may lack. For cut examples they are all the context there is.

use rand::{RngExt, seq::SliceRandom};

use super::folds::{FOLDS, Folds};
use super::{Random, runs::Run};
use crate::{event::Mark, windows::basis::Basis, windows::sums::Sums, windows::window::Windows};

/// The fewest and the most events in a spliced run. Few events are used several times, among different neighbours.
const EVENTS: [usize; 2] = [40, 100];
/// The shares of events that come twice, and that come after a rest.
const REPEATS: f64 = 0.3;
const RESTS: f64 = 0.6;
/// In median events. It must hold whole windows and their context, or lying still would look like the gentlest class.
const LONGEST_REST: usize = 4;
/// The most jitter in a rest, as a share of the events' mean speed.
const MOST_NOISE: f64 = 0.6;

/// One run for each fold, from that fold's events alone.
pub(super) fn runs(real: &[Run], basis: &Basis, windows: &Windows, random: &mut Random) -> Vec<Run> {
    let spliced = |fold: usize| {
        let all = real.iter().flat_map(|run| run.marks.iter().map(move |mark| (run, mark)));
        let mut events: Vec<(&Run, &Mark)> = all.filter(|(run, mark)| run.folds.of(&mark.frames) == fold).collect();
        events.first()?;
        events = events.repeat(EVENTS[0].div_ceil(events.len()));
        events.shuffle(random);
        events.truncate(EVENTS[1]);

        let usual = mean_row(&events);
        let (mut rows, mut marks) = (Vec::<Vec<i64>>::new(), Vec::new());
        for (run, mark) in events {
            let event: Vec<Vec<i64>> = mark.frames.clone().map(|tick| run.sums.row(tick)).collect();
            for _ in 0..if random.random_bool(REPEATS) { 2 } else { 1 } {
                if let Some(last) = rows.last().filter(|_| random.random_bool(RESTS)) {
                    let ticks = random.random_range(1..=LONGEST_REST * windows.median);
                    rows.extend(rest(
                        [last, &event[0], &usual],
                        basis.levels,
                        ticks,
                        random.random_range(0.0..MOST_NOISE),
                    ));
                }
                marks.push(Mark { class: mark.class, frames: rows.len()..rows.len() + event.len() });
                rows.extend_from_slice(&event);
            }
        }
        let mut sums = Sums::new(basis, rows.len());
        rows.iter().for_each(|row| sums.push_row(row));
        Some(Run::of_sums(sums, marks, Folds::whole(fold)))
    };
    (0..FOLDS).filter_map(spliced).collect()
}

/// Rows that glide from one pose to another without travel, and have this share of the `usual` speeds as noise.
fn rest([from, to, usual]: [&[i64]; 3], levels: usize, ticks: usize, noise: f64) -> Vec<Vec<i64>> {
    let components = from.len() / 2;
    let value = |tick: usize, at: usize| match at.checked_sub(components) {
        None if at < levels => from[at] + (to[at] - from[at]) * tick as i64 / ticks as i64,
        None => 0,
        Some(component) => {
            let glide = if component < levels { (to[component] - from[component]).abs() / ticks as i64 } else { 0 };
            glide.max((noise * usual[at] as f64) as i64)
        }
    };
    (0..ticks).map(|tick| (0..from.len()).map(|at| value(tick, at)).collect()).collect()
}

/// The mean of all rows of these events.
fn mean_row(events: &[(&Run, &Mark)]) -> Vec<i64> {
    let rows = events.iter().flat_map(|(run, mark)| mark.frames.clone().map(|tick| run.sums.row(tick)));
    let ticks = events.iter().map(|(_, mark)| mark.frames.len() as i64).sum::<i64>();
    let total = rows.reduce(|sum, row| sum.iter().zip(row).map(|(sum, value)| sum + value).collect());
    total.into_iter().flatten().map(|sum| sum / ticks).collect()
}
