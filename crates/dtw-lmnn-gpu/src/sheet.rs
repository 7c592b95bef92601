//! Series narrowed to `f32` and interleaved, as the shader reads them.

use std::cmp::Ordering;

use dtw_lmnn_dtw::Signal;

use crate::{Error, plan::Work};

/// The rows in front of the exponents: length, rank and radius.
const HEADER: usize = 3;
/// The exponent that a track's largest value is scaled to: no sum can overflow, and small differences have room.
const CEILING: i32 = 40;
/// How many times longer than its shortest series a sheet's longest may be. Every thread's buffers fit the longest.
const SPREAD: usize = 16;

/// A series, its place in the caller's rows or columns, and its place among all the call's series in [`order`].
#[derive(Debug, Clone, Copy)]
pub(crate) struct Member<'a> {
    pub signal: Signal<'a>,
    pub index: usize,
    rank: usize,
}

/// Shorter first, then by values frame by frame, the guides' before all. The earlier series gives the rows, and wins
/// ties as on the processor.
fn order(a: Signal<'_>, b: Signal<'_>, guides: usize) -> Ordering {
    fn by_frame(signal: Signal<'_>, channels: usize) -> impl Iterator<Item = f64> {
        (0..signal.frames()).flat_map(move |t| (0..channels).map(move |c| signal.channel(c)[t]))
    }
    let by_values = |channels| by_frame(a, channels).partial_cmp(by_frame(b, channels)).unwrap_or(Ordering::Equal);
    a.frames().cmp(&b.frames()).then_with(|| by_values(guides)).then_with(|| by_values(a.channels()))
}

/// Sorts both sides, and ranks them together.
pub(crate) fn rank<'a>(sides: [&[Signal<'a>]; 2], guides: usize) -> [Vec<Member<'a>>; 2] {
    let mut all: Vec<_> = (0..2).flat_map(|side| (0..sides[side].len()).map(move |index| (side, index))).collect();
    all.sort_by(|a, b| order(sides[a.0][a.1], sides[b.0][b.1], guides));
    let mut members = [Vec::new(), Vec::new()];
    for (rank, (side, index)) in all.into_iter().enumerate() {
        members[side].push(Member { signal: sides[side][index], index, rank });
    }
    members
}

/// Neighbouring members, packed as `Sheet` in the shader describes.
#[derive(Debug)]
pub(crate) struct Sheet<'a> {
    pub members: &'a [Member<'a>],
    pub words: Vec<u32>,
}

impl<'a> Sheet<'a> {
    /// Cuts sorted members into sheets of which any two fit in one buffer.
    pub(crate) fn cut(work: &Work, mut members: &'a [Member<'a>]) -> Result<Vec<Self>, Error> {
        let mut sheets = Vec::new();
        while let Some(first) = members.first() {
            let pair_bytes = |member: &Member<'_>| 2 * 4 * Self::rows(work, member.signal.frames()) as u64;
            let fitting = members.iter().take(work.budget.sheet).zip(1..).take_while(|&(last, count)| {
                count * pair_bytes(last) <= work.budget.buffer && last.signal.frames() / SPREAD <= first.signal.frames()
            });
            let (taken, rest) = members.split_at(fitting.count());
            if taken.is_empty() {
                let (frames, limit) = (first.signal.frames(), work.budget.buffer);
                return Err(Error::TooLarge { frames, needed: pair_bytes(first), limit });
            }
            sheets.push(Self::pack(work, taken));
            members = rest;
        }
        Ok(sheets)
    }

    fn rows(work: &Work, longest: usize) -> usize {
        HEADER + work.tracks + work.tracks * work.width * (longest + 1)
    }

    fn pack(work: &Work, members: &'a [Member<'a>]) -> Self {
        let mut sheet = Self { members, words: Vec::new() };
        let longest = sheet.longest();
        sheet.words.resize(Self::rows(work, longest) * members.len(), 0);
        for (series, Member { signal, rank, .. }) in members.iter().enumerate() {
            let mut set = |row: usize, word: u32| sheet.words[row * members.len() + series] = word;
            let frames = signal.frames();
            for (row, word) in [frames, *rank, work.dtw.band().radius(frames, frames)].into_iter().enumerate() {
                set(row, word as u32);
            }
            for (track, values) in signal.values().chunks(work.width * frames).enumerate() {
                let largest = values.iter().map(|value| value.abs().to_bits()).max().unwrap_or(0);
                let exponent = (CEILING + 1023 - (largest >> 52) as i32).min(1022);
                set(HEADER + track, exponent.cast_unsigned());
                for (channel, values) in (track * work.width..).zip(values.chunks(frames)) {
                    let (row, scale) = (HEADER + work.tracks + channel * (longest + 1), power_of_two(exponent));
                    // The centre is itself an f32, so that the difference of two near centres is exact.
                    let centre = (*values.to_vec().select_nth_unstable_by(frames / 2, f64::total_cmp).1 * scale) as f32;
                    set(row, centre.to_bits());
                    for (row, value) in (row + 1..).zip(values) {
                        set(row, ((value * scale - f64::from(centre)) as f32).to_bits());
                    }
                }
            }
        }
        sheet
    }

    pub(crate) fn shortest(&self) -> usize {
        self.members.first().map_or(0, |member| member.signal.frames())
    }

    pub(crate) fn longest(&self) -> usize {
        self.members.last().map_or(0, |member| member.signal.frames())
    }

    /// What undoes the scale of one track of one series. A pair has the larger of its two.
    pub(crate) fn unit(&self, series: usize, track: usize) -> f64 {
        power_of_two(-self.words[(HEADER + track) * self.members.len() + series].cast_signed())
    }

    /// The shader's `Sheet`, for words that are placed at `start`.
    pub(crate) fn header(&self, start: usize) -> [u32; 4] {
        [start, self.members.len(), self.longest() + 1, 0].map(|word| word as u32)
    }
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}
