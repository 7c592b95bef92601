//! Cuts a call to the adapter's limits. Two sheets make a tile, which is uploaded once. Its problems run in waves, as
//! many as have room for their buffers. A wave takes as many dispatches as keep each one short.

use std::{ops::Range, ptr};

use dtw_lmnn_dtw::{Band, Cost, Coupling, Dtw};

use crate::{
    Error,
    shader::{Dispatch, Phase, Variant},
    sheet::Sheet,
};

/// The loop iterations that one thread may plan for in a dispatch. Mesa's software adapter silently ends all loops
/// after 65,535, nested ones summed.
const ITERATIONS: usize = 30_000;
/// The iterations of a turn besides one for each channel: its own, its strip's, and those that leave loops.
const TURN_OVERHEAD: usize = 4;
/// The fewest channel-columns in a dispatch that repay saving and restoring a strip.
const WORTHWHILE: usize = 128;

/// How much may be asked of the adapter at once.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Budget {
    /// The bytes in a buffer.
    pub buffer: u64,
    /// The series in a sheet.
    pub sheet: usize,
    /// The threads in a dispatch.
    pub threads: usize,
    /// The cells, times their channels, in a dispatch.
    pub cells: u64,
}

/// Everything that is fixed for one call.
#[derive(Debug)]
pub(crate) struct Work {
    pub dtw: Dtw,
    pub coupling: Coupling,
    pub budget: Budget,
    /// The paths in a pair, and the channels on each.
    pub tracks: usize,
    pub width: usize,
    /// The first channels, if they alone choose a shared path and give no output.
    pub guides: usize,
    /// The number of columns; `None` for a triangle.
    pub columns: Option<usize>,
}

impl Work {
    pub(crate) fn new(
        dtw: Dtw,
        coupling: Coupling,
        budget: Budget,
        channels: usize,
        columns: Option<usize>,
    ) -> Result<Self, Error> {
        let (tracks, width) = if coupling == Coupling::PerChannel { (channels, 1) } else { (1, channels) };
        if width > ITERATIONS {
            return Err(Error::Channels { found: width, limit: ITERATIONS });
        }
        Ok(Self { dtw, coupling, budget, tracks, width, guides: dtw.guides(coupling, channels), columns })
    }
}

/// The problems between two sheets, or within one: tracks × pairs.
#[derive(Debug)]
pub(crate) struct Tile<'a> {
    work: &'a Work,
    rows: &'a Sheet<'a>,
    columns: &'a Sheet<'a>,
    pub variant: Variant,
    pairs: usize,
    span: usize,
    /// The turns of the slowest thread, in the sweep and in the walk.
    turns: [u64; 2],
    line_slot: usize,
    trace_slot: usize,
    slots: usize,
    /// The most threads in a wave.
    threads: usize,
}

impl<'a> Tile<'a> {
    pub(crate) fn new(work: &'a Work, rows: &'a Sheet<'a>, columns: &'a Sheet<'a>) -> Result<Self, Error> {
        let Work { dtw, coupling, budget, width, guides, .. } = *work;
        let (p, q) = (rows.longest().min(columns.longest()), rows.longest().max(columns.longest()));
        let variant = Variant {
            height: if p <= 24 { 8 } else { 32 },
            squared: dtw.cost() != Cost::Absolute,
            banded: dtw.band() != Band::None,
            joint: width > 1,
            guides,
            traced: coupling == Coupling::SharedPath,
        };
        let span = q.min(variant.height + 2 * dtw.band().radius(q, q) + q - rows.shortest().min(columns.shortest()));
        let sweep = p.div_ceil(variant.height) as u64 * span as u64;
        let line_slot = variant.result_slot() + coupling.outputs(width - guides);
        let needed = 4 * ((line_slot + q) as u64 + if variant.traced { 2 * sweep } else { 0 });
        if needed > budget.buffer {
            return Err(Error::TooLarge { frames: q, needed, limit: budget.buffer });
        }
        let least_cells = (variant.height * width) as u64 * sweep.min(WORTHWHILE.div_ceil(width) as u64);
        let threads = (budget.buffer / needed).min(budget.cells / least_cells).clamp(1, budget.threads as u64) as usize;
        let count = columns.members.len();
        Ok(Self {
            work,
            rows,
            columns,
            variant,
            pairs: if ptr::eq(rows, columns) { count * (count - 1) / 2 } else { rows.members.len() * count },
            span,
            turns: [sweep, if variant.traced { (p + q - 1) as u64 } else { 0 }],
            line_slot,
            trace_slot: line_slot + q,
            slots: needed as usize / 4,
            threads,
        })
    }

    /// The words of the data buffer, in two parts.
    pub(crate) fn data(&self) -> [&[u32]; 2] {
        [&self.rows.words, if ptr::eq(self.rows, self.columns) { &[] } else { &self.columns.words }]
    }

    fn problems(&self) -> u64 {
        self.work.tracks as u64 * self.pairs as u64
    }

    /// The unit of progress: the turns of all threads.
    pub(crate) fn effort(&self) -> u64 {
        self.problems().saturating_mul(self.turns.iter().sum())
    }

    pub(crate) fn waves(&'a self) -> impl Iterator<Item = Wave<'a>> {
        let wave =
            |first| Wave { tile: self, first, threads: (self.problems() - first).min(self.threads as u64) as usize };
        (0..self.problems()).step_by(self.threads).map(wave)
    }
}

/// Problems of a tile that are on the device together, one in each thread.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Wave<'a> {
    pub tile: &'a Tile<'a>,
    first: u64,
    pub threads: usize,
}

impl Wave<'_> {
    /// The byte where a slot starts in the scratch buffer.
    fn offset(&self, slot: usize) -> u64 {
        4 * slot as u64 * self.threads as u64
    }

    pub(crate) fn scratch_bytes(&self) -> u64 {
        self.offset(self.tile.slots)
    }

    pub(crate) fn results(&self) -> Range<u64> {
        self.offset(self.tile.variant.result_slot())..self.offset(self.tile.line_slot)
    }

    pub(crate) fn dispatches(&self) -> impl Iterator<Item = (Phase, Dispatch)> {
        let Tile { work, rows, columns, variant, pairs, span, line_slot, trace_slot, turns, .. } = *self.tile;
        let affordable = work.budget.cells / (self.threads as u64 * (variant.height * work.width) as u64);
        let length = affordable.min((ITERATIONS / (work.width + TURN_OVERHEAD)) as u64).max(1);
        let dispatch = move |first_strip: u64, turns: Range<u64>| Dispatch {
            rows: rows.header(0),
            columns: columns.header(if ptr::eq(rows, columns) { 0 } else { rows.words.len() }),
            tracks: work.tracks as u32,
            width: work.width as u32,
            pairs: pairs as u32,
            first_track: (self.first / pairs as u64) as u32,
            first_pair: (self.first % pairs as u64) as u32,
            threads: self.threads as u32,
            span: span as u32,
            line_slot: line_slot as u32,
            trace_slot: trace_slot as u32,
            first_strip: first_strip as u32,
            first_turn: turns.start as u32,
            end_turn: turns.end as u32,
        };
        [Phase::Sweep, Phase::Walk].into_iter().zip(turns).flat_map(move |(phase, turns)| {
            (0..turns).step_by(length as usize).map(move |first| {
                // A long sweep has more turns than 32 bits can count, so they start again at each dispatch's strip.
                let strip = if phase == Phase::Sweep { first / span as u64 } else { 0 };
                let start = first - strip * span as u64;
                (phase, dispatch(strip, start..start + length.min(turns - first)))
            })
        })
    }

    /// Turns the wave's sums, outputs × threads, into distances at their places in `out`.
    pub(crate) fn deliver(&self, sums: &[f32], out: &mut [f64]) -> Result<(), dtw_lmnn_dtw::Error> {
        let Tile { work, rows, columns, pairs, .. } = *self.tile;
        let (count, outputs) = (columns.members.len(), work.coupling.outputs(work.tracks * work.width - work.guides));
        for (thread, problem) in (self.first..).take(self.threads).enumerate() {
            // As `find_problem` in the shader.
            let (track, pair) = ((problem / pairs as u64) as usize, (problem % pairs as u64) as usize);
            let column = pair % count;
            let row = if ptr::eq(rows, columns) { (column + pair / count + 1) % count } else { pair / count };
            let (i, j) = (rows.members[row].index, columns.members[column].index);
            let place = match work.columns {
                Some(columns) => i * columns + j,
                None => i.max(j) * (i.max(j) - 1) / 2 + i.min(j),
            };
            let unit = rows.unit(row, track).max(columns.unit(column, track));
            for (slot, &sum) in
                out[place * outputs + track..].iter_mut().zip(sums[thread..].iter().step_by(self.threads))
            {
                *slot = match work.dtw.cost() {
                    Cost::Euclidean => f64::from(sum).sqrt() * unit,
                    Cost::Squared => f64::from(sum) * unit * unit,
                    Cost::Absolute => f64::from(sum) * unit,
                    _ => return Err(dtw_lmnn_dtw::Error::Unsupported),
                };
                if !slot.is_finite() {
                    return Err(dtw_lmnn_dtw::Error::Overflow);
                }
            }
        }
        Ok(())
    }
}
