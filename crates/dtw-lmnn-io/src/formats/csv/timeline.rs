//! Brings a recording's lanes to common frames.

use dtw_lmnn_core::limits::MAX_FRAMES;

use super::{cells::Cells, lanes::Lane};
use crate::clock::{self, Pace, sample::Pick};
use crate::error::{Parsed, refuse};
use crate::{Description, Role, frames, source::Source};

pub(super) struct Timeline {
    /// For each lane, where in the table each frame's values are.
    pub(super) picks: Vec<Vec<Pick>>,
    /// For each frame, a row that holds it.
    pub(super) rows: Vec<Option<usize>>,
    /// The frames' stamps and the column of their unit, if the lanes have their own clocks; `None` for their own rates.
    pub(super) own_stamps: Option<(Vec<f64>, Option<usize>)>,
}

/// `claim` is told how many frames there will be, before they take up memory.
pub(super) fn timeline(
    source: Source,
    description: &Description,
    cells: &Cells,
    lanes: &[Lane],
    claim: &mut dyn FnMut(usize) -> Parsed<()>,
) -> Parsed<Timeline> {
    let first = &description.columns[lanes[0].columns[0]];
    let has_own_clocks = first.clock.is_some() || first.rate.is_some();
    let (picks, own_stamps) = match (frame_places(description, cells, lanes), description.clock) {
        (Some(places), _) => (at_places(lanes, places, claim)?, None),
        (None, clock) if has_own_clocks || clock.is_some() && lanes.len() > 1 => {
            let (picks, stamps) = on_clocks(source, description, cells, lanes, claim)?;
            (picks, has_own_clocks.then_some((stamps, first.clock)))
        }
        _ => (at_places(lanes, lanes.iter().map(|lane| (0..lane.rows.len()).collect()).collect(), claim)?, None),
    };
    let row = |frame: usize| picks.iter().find_map(|lane: &Vec<Pick>| lane[frame].exact());
    Ok(Timeline { rows: (0..picks[0].len()).map(row).collect(), picks, own_stamps })
}

/// The frame of each lane's each row, counted from 0, if the table numbers its frames and each lane's numbers rise.
fn frame_places(description: &Description, cells: &Cells, lanes: &[Lane]) -> Option<Vec<Vec<usize>>> {
    let column = description.with_role(Role::Frame).next()?;
    let (numbers, step) = (&cells.numbers[column], description.columns[column].step?);
    let first = lanes.iter().map(|lane| numbers[lane.rows[0]]).fold(f64::INFINITY, f64::min);
    let place = |&row: &usize| ((numbers[row] - first) / step).round().min(MAX_FRAMES as f64) as usize;
    let rises = |lane: &Lane| lane.rows.is_sorted_by(|&a, &b| numbers[b] - numbers[a] >= step);
    lanes.iter().all(rises).then(|| lanes.iter().map(|lane| lane.rows.iter().map(place).collect()).collect())
}

/// A frame that a lane has no row for is a gap in it.
fn at_places(
    lanes: &[Lane],
    places: Vec<Vec<usize>>,
    claim: &mut dyn FnMut(usize) -> Parsed<()>,
) -> Parsed<Vec<Vec<Pick>>> {
    let count = places.iter().filter_map(|places| places.last()).max().map_or(0, |last| last + 1);
    frames::check_frames(count)?;
    claim(count)?;
    let picks = |(lane, places): (&Lane, Vec<usize>)| {
        let mut picks = vec![Pick::GAP; count];
        places.into_iter().zip(&lane.rows).for_each(|(frame, &row)| picks[frame] = Pick::at(row));
        picks
    };
    Ok(lanes.iter().zip(places).map(picks).collect())
}

/// The frames are all stamps, if the lanes mostly share them, and else those of the fastest lane.
fn on_clocks(
    source: Source,
    description: &Description,
    cells: &Cells,
    lanes: &[Lane],
    claim: &mut dyn FnMut(usize) -> Parsed<()>,
) -> Parsed<(Vec<Vec<Pick>>, Vec<f64>)> {
    let own_times = |lane: &Lane| {
        let column = &description.columns[lane.columns[0]];
        let stamps = match (column.rate, column.clock.or(description.clock)) {
            (None, Some(clock)) => cells.gather(clock, &lane.rows),
            (rate, _) => (0..lane.rows.len()).map(|at| at as f64 / rate.unwrap_or(1.0)).collect(),
        };
        match clock::mend(&stamps) {
            Some((times, _)) => Ok(times),
            None if stamps.is_sorted() && stamps[0].is_finite() => Ok(stamps),
            None => refuse!(at cells.place(lane.rows[0]), "the clock of {} does not rise", lane.name(&column.name)),
        }
    };
    let times: Vec<Vec<f64>> = lanes.iter().map(own_times).collect::<Parsed<_>>()?;
    let steps: Vec<f64> =
        times.iter().map(|times| Pace::of(times).map_or(clock::mean_step(times), |pace| pace.step)).collect();
    let mut common = times.concat();
    common.sort_by(f64::total_cmp);
    common.dedup();
    let longest = times.iter().map(Vec::len).max().unwrap_or(0);
    let is_on_grid =
        Pace::of(&common).is_some_and(|pace| steps.iter().all(|&step| step == 0.0 || step < 1.5 * pace.step));
    if common.len() > longest && !is_on_grid {
        // Rounding must not decide which is the fastest.
        let timed = (0..lanes.len()).filter(|&at| steps[at] > 0.0);
        let fastest = timed.reduce(|best, at| if steps[at] < 0.98 * steps[best] { at } else { best }).unwrap_or(0);
        let (own, all) = (&times[fastest], std::mem::replace(&mut common, times[fastest].clone()));
        if 2.0 * (own[own.len() - 1] - own[0]) < all[all.len() - 1] - all[0] {
            let name = lanes[fastest].name(&description.columns[lanes[fastest].columns[0]].name);
            source.warn(format_args!(
                "{} was recorded for under half of the time, and only that time is read",
                crate::text::show(&name)
            ));
        }
    }
    frames::check_frames(common.len())?;
    claim(common.len())?;
    let picks = |((lane, own), &step): ((&Lane, &Vec<f64>), &f64)| {
        let names = lane.columns.iter().map(|&at| lane.name(&description.columns[at].name));
        let picks = clock::sample::picks(
            own,
            step,
            &common,
            names.into_iter().any(|name| clock::sample::is_orientation(&name)),
        );
        picks.map(|pick| pick.among(&lane.rows)).collect()
    };
    Ok((lanes.iter().zip(&times).zip(&steps).map(picks).collect(), common))
}
