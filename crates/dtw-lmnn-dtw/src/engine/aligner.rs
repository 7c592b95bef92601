//! Runs the kernel over a batch's whole matrix, strip by strip.

use fearless_simd::{SimdFloatElement, dispatch, f32x16, f64x8, prelude::*};

use super::{
    Engine, MOST_LANES,
    kernel::{Stretch, Strip, Sweep, sweeps},
    tile::Tile,
    trace::Trace,
    window::Window,
};
use crate::{Band, Cost, Coupling, Error, Precision};

/// Vector operations between two ticks: a few milliseconds.
const TICK: usize = 1 << 20;

/// A problem in each lane: `x` gives the rows and `y` the columns.
pub(super) struct Batch<'a> {
    pub x: &'a Tile,
    pub y: &'a Tile,
    /// The lanes are pieces of one unbanded problem, whose answer comes out of the last.
    pub folded: bool,
    /// Receives the steps, for a shared path.
    pub trace: &'a mut Trace,
    /// Hears now and then what share of the batch is done, and may stop it.
    pub tick: &'a mut dyn FnMut(f64) -> Result<(), Error>,
}

/// One thread's kernel and its buffers. The trait hides the vector type from the code that plans batches.
pub(super) trait Aligner {
    /// The rows in a strip.
    fn height(&self) -> usize;

    /// The distance in each lane.
    fn align(&mut self, batch: Batch<'_>) -> Result<[f64; MOST_LANES], Error>;
}

/// The aligner for the engine's instruction set. Vectors have 512 bits on all of them: where that takes several
/// registers, they are independent work that hides latency as more rows would.
pub(super) fn for_engine(engine: &Engine) -> Box<dyn Aligner> {
    fn at_level<S: Simd>(simd: S, engine: &Engine) -> Box<dyn Aligner> {
        if const { S::f64s::LEN == 8 } { with_height::<S, 8>(simd, engine) } else { with_height::<S, 4>(simd, engine) }
    }
    dispatch!(engine.level, simd => at_level(simd, engine))
}

pub(super) fn with_height<S: Simd, const R: usize>(simd: S, engine: &Engine) -> Box<dyn Aligner> {
    match engine.dtw.precision() {
        Precision::F64 => Box::new(Lanes::<S, f64x8<S>, R>::new(simd, engine)),
        Precision::F32 => Box::new(Lanes::<S, f32x16<S>, R>::new(simd, engine)),
    }
}

trait Real: SimdFloatElement + Into<f64> {
    /// What padding becomes: finite, so that it cancels against itself.
    const PADDING: Self;
    const INFINITY: Self;
    const LEAST: Self;
    fn narrow(value: f64) -> Self;
}

impl Real for f64 {
    const PADDING: Self = Self::MAX;
    const INFINITY: Self = Self::INFINITY;
    const LEAST: Self = Self::from_bits(1);
    fn narrow(value: f64) -> Self {
        value
    }
}

impl Real for f32 {
    const PADDING: Self = Self::MAX;
    const INFINITY: Self = Self::INFINITY;
    const LEAST: Self = Self::from_bits(1);
    fn narrow(value: f64) -> Self {
        value as Self
    }
}

struct Lanes<S, V, const R: usize> {
    simd: S,
    engine: Engine,
    sweeps: [Sweep<S, V, R>; 2],
    /// Each pair's scale, and for each channel its scaled offset. They depend on the pair alone, and not on its order,
    /// so a distance is the same in any batch.
    scales: [f64; MOST_LANES],
    offsets: Vec<[f64; MOST_LANES]>,
    rows: Vec<[V; R]>,
    columns: Vec<V>,
    line: Vec<V>,
    walls: Vec<V>,
    effort: usize,
}

impl<S: Simd, V: SimdFloat<S, Element: Real>, const R: usize> Aligner for Lanes<S, V, R> {
    fn height(&self) -> usize {
        R
    }

    fn align(&mut self, batch: Batch<'_>) -> Result<[f64; MOST_LANES], Error> {
        self.simd.vectorize(
            #[inline(always)]
            || {
                self.load_columns(batch.x, batch.y);
                let sums = self.sweep_strips(batch)?;
                let mut distances = [0.0; MOST_LANES];
                for lane in 0..V::LEN {
                    distances[lane] = sums[lane].into();
                }
                for (distance, &scale) in distances[..V::LEN].iter_mut().zip(&self.scales) {
                    *distance = self.engine.finish(*distance, scale);
                }
                Ok(distances)
            },
        )
    }
}

impl<S: Simd, V: SimdFloat<S, Element: Real>, const R: usize> Lanes<S, V, R> {
    fn new(simd: S, engine: &Engine) -> Self {
        let (joint, traced) = (engine.width() > 1, engine.coupling == Coupling::SharedPath);
        Self {
            simd,
            engine: *engine,
            sweeps: match engine.dtw.cost() {
                Cost::Absolute => sweeps::<S, V, R, false>(joint, traced),
                Cost::Euclidean | Cost::Squared => sweeps::<S, V, R, true>(joint, traced),
            },
            scales: [0.0; MOST_LANES],
            offsets: vec![[0.0; MOST_LANES]; engine.width()],
            rows: vec![[V::splat(simd, Real::PADDING); R]; engine.width()],
            columns: Vec::new(),
            line: Vec::new(),
            walls: Vec::new(),
            effort: 0,
        }
    }

    /// One channel of one frame of a tile, as the kernel sees it.
    #[inline(always)]
    fn narrow(simd: S, values: &[f64], scales: &[f64; MOST_LANES], offsets: &[f64; MOST_LANES]) -> V {
        let (mut vector, values) = (V::splat(simd, Real::PADDING), &values[..V::LEN]);
        for lane in 0..V::LEN {
            vector[lane] = Real::narrow(values[lane] * scales[lane] - offsets[lane]);
        }
        vector.min(V::splat(simd, Real::PADDING))
    }

    /// The sum just outside the matrix, beside a row or column with these values: a path may start beside padding.
    #[inline(always)]
    fn border(simd: S, values: V) -> V {
        values
            .simd_eq(V::splat(simd, Real::PADDING))
            .select(V::splat(simd, Default::default()), V::splat(simd, Real::INFINITY))
    }

    #[inline(always)]
    fn load_columns(&mut self, x: &Tile, y: &Tile) {
        let (simd, channels) = (self.simd, self.offsets.len());
        let scales =
            std::array::from_fn(|lane| if x.scales[lane] < y.scales[lane] { x.scales[lane] } else { y.scales[lane] });
        self.scales = scales;
        let centres = x.centres.chunks_exact(V::LEN).zip(y.centres.chunks_exact(V::LEN));
        for (offsets, (a, b)) in self.offsets.iter_mut().zip(centres) {
            for lane in 0..V::LEN {
                offsets[lane] = (a[lane] * scales[lane] + b[lane] * scales[lane]) / 2.0;
            }
        }
        self.columns.resize(y.frames * channels, V::splat(simd, Real::PADDING));
        let frames = y.values.chunks_exact(channels * V::LEN);
        for (column, frame) in self.columns.chunks_exact_mut(channels).zip(frames) {
            for ((slot, values), offsets) in column.iter_mut().zip(frame.chunks_exact(V::LEN)).zip(&self.offsets) {
                *slot = Self::narrow(simd, values, &scales, offsets);
            }
        }
        self.line.resize(y.frames, V::splat(simd, Real::PADDING));
        for (j, top) in self.line.iter_mut().enumerate() {
            *top = Self::border(simd, self.columns[j * channels]);
        }
    }

    /// Loads the `R` frames of `x` before `end`, and pads in front of frame 0.
    #[inline(always)]
    fn load_rows(&mut self, x: &Tile, end: usize) {
        let (simd, scales, channels) = (self.simd, self.scales, self.offsets.len());
        for (channel, (rows, offsets)) in self.rows.iter_mut().zip(&self.offsets).enumerate() {
            for (r, row) in rows.iter_mut().enumerate() {
                *row = match (end + r).checked_sub(R) {
                    Some(i) => Self::narrow(simd, &x.values[(i * channels + channel) * V::LEN..], &scales, offsets),
                    None => V::splat(simd, Real::PADDING),
                };
            }
        }
    }

    /// Builds a wall for each diagonal that a strip can meet, and returns the first of those diagonals.
    #[inline(always)]
    fn build_walls(&mut self, window: &Window, x: &Tile, y: &Tile) -> isize {
        let (band, first) = (self.engine.dtw.band(), window.any.start - R as isize);
        if band != Band::None {
            self.walls.clear();
            self.walls.resize(window.any.len() + 2 * R, V::splat(self.simd, Real::INFINITY));
            for (lane, open) in window.lanes(band, x, y).enumerate() {
                for wall in &mut self.walls[(open.start - first) as usize..(open.end - first) as usize] {
                    wall[lane] = Default::default();
                }
            }
        }
        first
    }

    #[inline(always)]
    fn sweep_strips(&mut self, Batch { x, y, folded, trace, tick }: Batch<'_>) -> Result<V, Error> {
        let (simd, channels, rows) = (self.simd, self.offsets.len(), x.frames.next_multiple_of(R));
        let (zero, far) = (V::splat(simd, Default::default()), V::splat(simd, Real::INFINITY));
        let window = Window::new(self.engine.dtw.band(), rows, x, y);
        let first_wall = self.build_walls(&window, x, y);
        let traced = self.engine.coupling == Coupling::SharedPath;
        if traced {
            trace.reserve((x.frames, y.frames), rows, R, window.stride())?;
        }
        let bias = V::Mask::from_bitmask(simd, trace.prefer_up.into()).select(V::splat(simd, Real::LEAST), zero);
        let (mut last_border, mut handed_on) = (zero, [far; R]);
        for top in (0..rows).step_by(R) {
            self.load_rows(x, x.frames + top + R - rows);
            let cuts = window.cuts(top, R);
            let mut strip = Strip { rows: &self.rows, behind: [far; R], leans: [zero; R], bias };
            if let Some(before) = cuts[0].checked_sub(1) {
                strip.behind[0] = self.line[before];
            } else {
                for (behind, &row) in strip.behind.iter_mut().zip(&self.rows[0]) {
                    *behind = std::mem::replace(&mut last_border, Self::border(simd, row));
                }
            }
            if folded {
                for (behind, handed_on) in strip.behind.iter_mut().zip(&handed_on) {
                    behind.as_mut_slice()[1..].copy_from_slice(&handed_on.as_slice()[..V::LEN - 1]);
                }
            }
            for (part, walled) in [true, false, true].into_iter().enumerate() {
                let (start, end) = (cuts[part], cuts[part + 1]);
                if start < end {
                    let lowest = start as isize - (top + R - 1) as isize;
                    let stretch = Stretch {
                        columns: &self.columns[start * channels..],
                        line: &mut self.line[start..end],
                        walls: if walled { &self.walls[(lowest - first_wall) as usize..] } else { &[] },
                        steps: if traced { &mut trace.strip(top)[start * R..] } else { &mut [] },
                    };
                    self.sweeps[usize::from(walled)](simd, &mut strip, stretch);
                }
            }
            if folded {
                handed_on = strip.behind;
            }
            self.effort += (cuts[3] - cuts[0]) * R * channels;
            if self.effort > TICK {
                self.effort = 0;
                tick(top as f64 / rows as f64)?;
            }
        }
        Ok(self.line[y.frames - 1])
    }
}
