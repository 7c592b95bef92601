//! Series as the kernel wants them: a track for each thing to align, and tiles that interleave tracks into lanes.

use std::{iter::repeat_n, ops::Range};

use super::{Engine, MOST_LANES};
use crate::{Coupling, Precision};

/// Fills a lane in front of its first frame. Padding costs nothing against padding and everything against a frame, so
/// each lane's path enters at its own first cell, and all lanes end in the same last cell.
pub(super) const PADDING: f64 = f64::INFINITY;

/// Shared paths are summed this many channels at a time.
pub(super) const BLOCK: usize = 8;

/// Some channels of one frame, in one cache line.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Block(pub [f64; BLOCK]);

/// The channels of one series that take one path.
#[derive(Debug)]
pub(super) struct Track {
    /// Frames × the channels that choose the path.
    pub values: Vec<f64>,
    pub frames: usize,
    /// For a shared path, blocks × frames of the channels that give their costs along it.
    pub measured: Vec<Block>,
    /// For each channel that chooses the path, what to subtract before narrowing.
    centres: Vec<f64>,
    /// The power of two that moves the largest value as high as it can go with no risk that a sum overflows. That
    /// leaves the most room against underflow, and changes no digit.
    pub scale: f64,
}

impl Track {
    /// Takes `channels` channels, one after another.
    pub(super) fn new(engine: &Engine, source: &[f64], channels: usize) -> Self {
        let (frames, width) = (source.len() / channels, engine.width());
        let mut values = vec![0.0; frames * width];
        for (channel, source) in source.chunks(frames).take(width).enumerate() {
            values[channel..].iter_mut().step_by(width).zip(source).for_each(|(slot, value)| *slot = *value);
        }
        let mut measured = Vec::new();
        if engine.coupling == Coupling::SharedPath {
            measured.resize(engine.outputs().div_ceil(BLOCK) * frames, Block::default());
            for (channel, source) in source.chunks(frames).skip(engine.guides()).enumerate() {
                let slots = measured[channel / BLOCK * frames..].iter_mut();
                slots.zip(source).for_each(|(block, value)| block.0[channel % BLOCK] = *value);
            }
        }
        let (centres, ceiling) = match engine.dtw.precision() {
            Precision::F64 => (vec![0.0; width], 450),
            Precision::F32 => (source.chunks(frames).take(width).map(median).collect(), 40),
        };
        let largest = source.iter().map(|value| value.abs().to_bits()).max().unwrap_or(0);
        let exponent = (ceiling + 1023 - (largest >> 52) as i64).min(1022);
        Self { values, frames, measured, centres, scale: f64::from_bits(((exponent + 1023) as u64) << 52) }
    }
}

/// Unlike the mean, one wild value cannot drag it away from where the digits are needed.
fn median(values: &[f64]) -> f64 {
    *values.to_vec().select_nth_unstable_by(values.len() / 2, f64::total_cmp).1
}

/// One side of up to `lanes` problems.
#[derive(Debug, Default)]
pub(super) struct Tile {
    /// `frames` × channels × lanes.
    pub values: Vec<f64>,
    pub frames: usize,
    /// Channels × lanes.
    pub centres: Vec<f64>,
    pub scales: [f64; MOST_LANES],
    /// The length of each lane that is in use.
    pub lengths: Vec<usize>,
}

/// Some frames of a track, and the frame of a tile where the first of them goes.
struct Piece<'a> {
    track: &'a Track,
    frames: Range<usize>,
    at: usize,
}

impl Tile {
    /// Puts one track in every lane.
    pub(super) fn repeat(&mut self, lanes: usize, track: &Track) {
        self.values.clear();
        track.values.iter().for_each(|&value| self.values.extend(repeat_n(value, lanes)));
        self.centres.clear();
        self.centres.extend(track.centres.iter().flat_map(|&centre| repeat_n(centre, lanes)));
        self.lengths.clear();
        self.lengths.resize(lanes, track.frames);
        (self.frames, self.scales) = (track.frames, [track.scale; MOST_LANES]);
    }

    /// Puts each track in a lane of its own, so that all end together.
    pub(super) fn gather<'a>(&mut self, lanes: usize, tracks: impl Iterator<Item = &'a Track> + Clone) {
        let longest = tracks.clone().map(|track| track.frames).max().unwrap_or(0);
        self.fill(
            lanes,
            longest,
            tracks.map(|track| Piece { track, frames: 0..track.frames, at: longest - track.frames }),
        );
    }

    /// The columns of a folded problem: cuts one track of at least `lanes²` frames into a piece for each lane.
    pub(super) fn cut(&mut self, lanes: usize, track: &Track) {
        let width = track.frames.div_ceil(lanes);
        let ends = (0..lanes).rev().map(|later| track.frames - later * width);
        let pieces =
            ends.map(|end| Piece { track, frames: end.saturating_sub(width)..end, at: width.saturating_sub(end) });
        self.fill(lanes, width, pieces);
    }

    /// The rows of a folded problem: each lane runs one strip behind its neighbour, whose last column it needs.
    pub(super) fn stagger(&mut self, lanes: usize, track: &Track, height: usize) {
        let pieces = (0..lanes).map(|lane| Piece { track, frames: 0..track.frames, at: lane * height });
        self.fill(lanes, track.frames + (lanes - 1) * height, pieces);
    }

    fn fill<'a>(&mut self, lanes: usize, frames: usize, pieces: impl Iterator<Item = Piece<'a>>) {
        let pieces: Vec<_> = pieces.collect();
        let channels = pieces[0].track.centres.len();
        (self.frames, self.scales) = (frames, [1.0; MOST_LANES]);
        self.lengths.clear();
        self.centres.clear();
        self.centres.resize(channels * lanes, 0.0);
        for (lane, Piece { track, frames, .. }) in pieces.iter().enumerate() {
            self.lengths.push(frames.len());
            self.scales[lane] = track.scale;
            self.centres.chunks_exact_mut(lanes).zip(&track.centres).for_each(|(row, centre)| row[lane] = *centre);
        }
        self.values.clear();
        self.values.resize(frames * channels * lanes, PADDING);
        for (t, frame) in self.values.chunks_exact_mut(channels * lanes).enumerate() {
            for (lane, Piece { track, frames, at }) in pieces.iter().enumerate() {
                if (*at..at + frames.len()).contains(&t) {
                    let source = &track.values[(frames.start + t - at) * channels..][..channels];
                    source.iter().enumerate().for_each(|(channel, value)| frame[channel * lanes + lane] = *value);
                }
            }
        }
    }
}
