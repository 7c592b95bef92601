//! Sorts series by length and cuts their pairs into jobs whose lanes are full.

use std::iter::{Peekable, from_fn};

use super::{
    Engine,
    tile::{Tile, Track},
};
use crate::parallel::*;
use crate::{Signal, distance::pairs_among};

/// The vector operations, roughly, that are worth a thread's while.
pub(super) const JOB: usize = 1 << 19;
/// The bytes that stay near a core: half of a usual second-level cache.
const CACHE: usize = 1 << 19;

/// A series, and its place among those that the caller gave.
#[derive(Debug)]
pub(super) struct Member {
    pub index: usize,
    pub frames: usize,
    pub tracks: Vec<Track>,
}

/// Copies `signals`, shortest first.
pub(super) fn members(engine: &Engine, signals: &[Signal<'_>]) -> Vec<Member> {
    let member = |(index, signal): (usize, &Signal<'_>)| {
        let channels = signal.channels() / engine.tracks();
        let tracks = signal.values().chunks(channels * signal.frames());
        let tracks = tracks.map(|values| Track::new(engine, values, channels)).collect();
        Member { index, frames: signal.frames(), tracks }
    };
    let mut members: Vec<_> = signals.into_par_iter().enumerate().with_min_len(16).map(member).collect();
    members.sort_by_key(|member| member.frames);
    members
}

/// Whether lengths are near enough to share a batch. It bounds what padding and the union of bands can cost.
fn alike(shortest: usize, longest: usize) -> bool {
    longest <= 2 * shortest
}

/// As many neighbouring members as there are lanes, with a tile for each of their tracks.
#[derive(Debug)]
pub(super) struct Group {
    pub start: usize,
    /// The members' lengths, summed.
    pub frames: usize,
    pub tiles: Vec<Tile>,
}

/// Series laid out to be the columns of many batches. Those that fill no group stay loose.
#[derive(Debug)]
pub(super) struct Columns {
    pub members: Vec<Member>,
    groups: Vec<Group>,
}

/// Where pairs go in the output.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Block,
    /// The rows are the columns, and each meets only those sorted before it.
    Triangle,
}

/// Two tracks, and their place among all problems.
#[derive(Debug, Clone, Copy)]
pub(super) struct Problem<'a> {
    pub row: &'a Track,
    pub column: &'a Track,
    pub at: usize,
}

impl Problem<'_> {
    pub(super) fn cells(&self) -> u64 {
        self.row.frames as u64 * self.column.frames as u64
    }
}

pub(super) enum Job<'a> {
    /// One row against columns that are already laid out: nearly all of a large call.
    Groups(&'a Member, &'a [Group]),
    /// One batch gathered from anywhere: the triangle's diagonal, loose columns, the channels of a single pair.
    Loose(Vec<Problem<'a>>),
}

impl Columns {
    pub(super) fn new(engine: &Engine, signals: &[Signal<'_>]) -> Self {
        let (members, lanes) = (members(engine, signals), engine.lanes());
        let (mut starts, mut start) = (Vec::new(), 0);
        while let Some(last) = members.get(start + lanes - 1) {
            let grouped = alike(members[start].frames, last.frames);
            starts.extend(grouped.then_some(start));
            start += if grouped { lanes } else { 1 };
        }
        let tile = |start: usize, track: usize| {
            let mut tile = Tile::default();
            tile.gather(lanes, members[start..][..lanes].iter().map(|member| &member.tracks[track]));
            tile
        };
        let frames = |start: usize| members[start..][..lanes].iter().map(|member| member.frames).sum();
        let group = |start| Group {
            start,
            frames: frames(start),
            tiles: (0..engine.tracks()).map(|track| tile(start, track)).collect(),
        };
        Self { groups: starts.into_par_iter().map(group).collect(), members }
    }
}

/// The pairs of one call.
#[derive(Debug, Clone, Copy)]
pub(super) struct Plan<'a> {
    pub engine: &'a Engine,
    pub shape: Shape,
    pub rows: &'a [Member],
    pub columns: &'a Columns,
}

impl<'a> Plan<'a> {
    /// The place of the pair's first problem among all problems, in the order of the output.
    #[inline]
    pub(super) fn place(&self, row: &Member, column: &Member) -> usize {
        let pair = match self.shape {
            Shape::Block => row.index * self.columns.members.len() + column.index,
            Shape::Triangle => pairs_among(row.index.max(column.index)) + row.index.min(column.index),
        };
        pair * self.engine.tracks()
    }

    /// The unit of progress: the cells of all problems, as if there were no band.
    pub(super) fn cells(&self) -> u64 {
        let frames = |members: &[Member], power| members.iter().map(|member| (member.frames as u128).pow(power)).sum();
        let (rows, columns): (u128, u128) = (frames(self.rows, 1), frames(&self.columns.members, 1));
        let cells = match self.shape {
            Shape::Block => rows * columns,
            Shape::Triangle => (rows * rows - frames(self.rows, 2)) / 2,
        };
        (cells * self.engine.tracks() as u128).try_into().unwrap_or(u64::MAX)
    }

    /// Every problem once. The longest come first, so threads finish together, and what cannot fit fails early.
    pub(super) fn jobs(self) -> impl Iterator<Item = Job<'a>> + Send {
        let (lanes, mut loose) = (self.engine.lanes(), self.loose().peekable());
        // Every row meets one panel of columns before any meets the next, so the panel stays in the cache.
        let grouped = self.columns.groups.rchunks(self.panel()).flat_map(move |panel| {
            self.rows.iter().enumerate().rev().filter_map(move |(rank, row)| {
                let groups = match self.shape {
                    Shape::Block => panel,
                    Shape::Triangle => &panel[..panel.partition_point(|group| group.start + lanes <= rank)],
                };
                (!groups.is_empty()).then_some(Job::Groups(row, groups))
            })
        });
        from_fn(move || next_batch(&mut loose, lanes)).map(Job::Loose).chain(grouped)
    }

    /// How many groups a job has: enough to be worth a thread's while, unless a shared path's values then miss the cache.
    fn panel(&self) -> usize {
        let (engine, longest) = (self.engine, |members: &[Member]| members.last().map_or(1, |member| member.frames));
        let (rows, columns) = (longest(self.rows), longest(&self.columns.members));
        // The constant stands for a batch's own overhead, and bounds the results that a job holds back.
        let effort = rows.saturating_mul(columns).saturating_mul(engine.width() * engine.tracks());
        let worthwhile = (JOB / effort.saturating_add(512 * engine.channels)).max(2);
        let measured = self.columns.members.last().map_or(0, |member| size_of_val(&member.tracks[0].measured[..]));
        worthwhile.min(CACHE / (measured * engine.lanes()).max(1)).max(1)
    }

    /// The problems that no whole group covers.
    fn loose(self) -> impl Iterator<Item = Problem<'a>> + Send {
        let Columns { members, groups } = self.columns;
        let lanes = self.engine.lanes();
        members.iter().enumerate().rev().flat_map(move |(rank, column)| {
            let group = groups.get(groups.partition_point(|group| group.start + lanes <= rank));
            let group_end = group.filter(|group| group.start <= rank).map(|group| group.start + lanes);
            let rows = match (self.shape, group_end) {
                (Shape::Block, Some(_)) => &[],
                (Shape::Block, None) => self.rows,
                (Shape::Triangle, end) => &self.rows[rank + 1..end.unwrap_or(self.rows.len())],
            };
            rows.iter().rev().flat_map(move |row| {
                let tracks = row.tracks.iter().zip(&column.tracks).zip(self.place(row, column)..);
                tracks.map(|((row, column), at)| Problem { row, column, at })
            })
        })
    }
}

/// Takes up to `lanes` problems whose lengths are alike on both sides.
pub(super) fn next_batch<'a>(
    problems: &mut Peekable<impl Iterator<Item = Problem<'a>>>,
    lanes: usize,
) -> Option<Vec<Problem<'a>>> {
    let mut spans = [(usize::MAX, 0); 2];
    let mut fits = |problem: &Problem<'_>| {
        spans.iter_mut().zip([problem.row.frames, problem.column.frames]).all(|((shortest, longest), frames)| {
            (*shortest, *longest) = (frames.min(*shortest), frames.max(*longest));
            alike(*shortest, *longest)
        })
    };
    let batch: Vec<_> = from_fn(|| problems.next_if(&mut fits)).take(lanes).collect();
    (!batch.is_empty()).then_some(batch)
}
