//! Subsequence DTW: where in a long series each of many templates fits best.

mod kernel;
#[cfg(test)]
mod tests;

use std::{collections::BTreeMap, ops::Range};

use fearless_simd::{Level, dispatch};

use self::kernel::{Group, LANES};
use crate::parallel::*;
use crate::{Cost, Error, Signal, distance::common_channels};

/// A stretch of a series, and its distance to a template.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Match {
    /// The template's place in the list that was given.
    pub template: usize,
    /// The stretch, counted from 0.
    pub frames: Range<usize>,
    /// The dependent DTW distance between the whole template and that stretch, without a band.
    pub distance: f64,
}

/// Searches a long series for many templates, at once or frame by frame. All channels share one path.
///
/// ```
/// use dtw_lmnn_dtw::{Cost, Signal, Subsequence};
///
/// let mut search = Subsequence::new(&[Signal::new(&[1.0, 3.0, 1.0], 1)?], Cost::Absolute)?;
/// let series = [0.0, 1.0, 3.0, 3.0, 1.0, 0.0, 0.0, 1.0, 2.5, 1.0];
///
/// let best = search.find(Signal::new(&series, 1)?, 2)?;
/// assert_eq!((&best[0].frames, best[0].distance), (&(1..5), 0.0));
/// assert_eq!((&best[1].frames, best[1].distance), (&(7..10), 0.5));
///
/// for value in &series[..4] {
///     search.push(&[*value])?;
/// }
/// assert_eq!(search.push(&[series[4]])?, &best[..1]);
/// # Ok::<(), dtw_lmnn_dtw::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Subsequence {
    groups: Vec<Group>,
    channels: usize,
    cost: Cost,
    level: Level,
    /// The frames pushed so far.
    frames: usize,
    latest: Vec<Match>,
}

impl Subsequence {
    /// Lays the templates out for the kernel. It computes in `f64`.
    ///
    /// # Errors
    /// [`Error::Empty`] if there are none, or [`Error::Channels`] if they differ in their channels.
    pub fn new(templates: &[Signal<'_>], cost: Cost) -> Result<Self, Error> {
        let channels = common_channels(templates.iter().map(Signal::channels))?;
        if channels == 0 {
            return Err(Error::Empty);
        }
        // Templates of like length share a vector, so that little is spent on padding.
        let mut order: Vec<usize> = (0..templates.len()).collect();
        order.sort_by_key(|&at| templates[at].frames());
        let groups = order.chunks(LANES).map(|members| Group::new(members, templates, channels)).collect();
        let latest = (0..templates.len()).map(|template| Match { template, frames: 0..0, distance: 0.0 }).collect();
        Ok(Self { groups, channels, cost, level: Level::new(), frames: 0, latest })
    }

    /// Takes the next frame, and gives each template's best match among those that end with it. Memory does not grow.
    ///
    /// A distance that is too large for an `f64` is infinite.
    ///
    /// # Errors
    /// [`Error::Channels`] or [`Error::NotFinite`]. The frame is then not counted, and the search can go on.
    pub fn push(&mut self, frame: &[f64]) -> Result<&[Match], Error> {
        common_channels([self.channels, frame.len()].into_iter())?;
        if let Some(channel) = frame.iter().position(|value| !value.is_finite()) {
            return Err(Error::NotFinite { channel, frame: self.frames, value: frame[channel] });
        }
        for group in &mut self.groups {
            advance(self.level, self.cost, group, frame, self.frames);
            for (template, start, sum) in group.ends() {
                let frames = start..self.frames + 1;
                self.latest[template] = Match { template, frames, distance: distance(self.cost, sum) };
            }
        }
        self.frames += 1;
        Ok(&self.latest)
    }

    /// Forgets the frames that were pushed, so that the next one is frame 0 of a new series.
    pub fn reset(&mut self) {
        self.groups.iter_mut().for_each(Group::reset);
        self.frames = 0;
    }

    /// Up to `count` matches of each template in a whole series: template by template, and the best first.
    ///
    /// The candidates are the matches that [`push`](Self::push) would give, and of those with one start only the best.
    /// Each is kept unless it overlaps a better one of the same template. Frames that were pushed play no part.
    ///
    /// # Errors
    /// [`Error::Channels`], or [`Error::Overflow`] if a match's distance is too large for an `f64`.
    pub fn find(&self, series: Signal<'_>, count: usize) -> Result<Vec<Match>, Error> {
        common_channels([self.channels, series.channels()].into_iter())?;
        let best_of = |group| self.candidates(group, series).into_iter().flat_map(move |all| best_apart(all, count));
        let mut found = (&self.groups).into_par_iter().map(best_of).map(Vec::from_iter).collect::<Vec<_>>().concat();
        found.sort_by_key(|one| one.template);
        found.iter_mut().for_each(|one| one.distance = distance(self.cost, one.distance));
        if found.iter().all(|one| one.distance.is_finite()) { Ok(found) } else { Err(Error::Overflow) }
    }

    /// For each lane, the best match from each start. Their distances are still sums.
    fn candidates(&self, group: &Group, series: Signal<'_>) -> [Vec<Match>; LANES] {
        let (mut group, mut frame) = (group.clone(), vec![0.0; self.channels]);
        let mut lanes: [Vec<Match>; LANES] = Default::default();
        group.reset();
        for time in 0..series.frames() {
            frame.iter_mut().enumerate().for_each(|(channel, value)| *value = series.channel(channel)[time]);
            advance(self.level, self.cost, &mut group, &frame, time);
            for (lane, (template, start, sum)) in lanes.iter_mut().zip(group.ends()) {
                let next = Match { template, frames: start..time + 1, distance: sum };
                match lane.last_mut().filter(|last| last.frames.start == start) {
                    Some(last) if sum < last.distance => *last = next,
                    Some(_) => {}
                    None => lane.push(next),
                }
            }
        }
        lanes
    }
}

fn advance(level: Level, cost: Cost, group: &mut Group, frame: &[f64], time: usize) {
    match cost {
        Cost::Absolute => dispatch!(level, simd => group.advance::<_, false>(simd, frame, time)),
        Cost::Euclidean | Cost::Squared => dispatch!(level, simd => group.advance::<_, true>(simd, frame, time)),
    }
}

fn distance(cost: Cost, sum: f64) -> f64 {
    if cost == Cost::Euclidean { sum.sqrt() } else { sum }
}

/// The best `count` that overlap no better one.
fn best_apart(mut candidates: Vec<Match>, count: usize) -> Vec<Match> {
    candidates.sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance).then(a.frames.end.cmp(&b.frames.end)));
    let mut end_of_start = BTreeMap::new();
    let is_free = |Match { frames, .. }: &Match| {
        let before = end_of_start.range(..frames.end).next_back();
        before.is_none_or(|(_, &end)| end <= frames.start) && end_of_start.insert(frames.start, frames.end).is_none()
    };
    candidates.into_iter().filter(is_free).take(count).collect()
}
