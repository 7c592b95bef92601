//! DTW on the processor. Data flows `plan` → `worker` → `tile` → `aligner` → `kernel`, and back through `trace`.

mod aligner;
mod kernel;
mod plan;
mod shared;
#[cfg(test)]
pub(crate) mod tests;
mod tile;
mod trace;
mod window;
mod worker;

use std::{iter::from_fn, sync::Mutex};

use fearless_simd::Level;

use self::{
    plan::{Columns, JOB, Member, Plan, Problem, Shape, members, next_batch},
    shared::{Meter, Output, lock},
    tile::Track,
    trace::Trace,
    worker::Worker,
};
use crate::parallel::*;
use crate::{
    Band, Bound, Cost, Coupling, Dtw, Error, Precision, Progress, Signal,
    distance::{common_channels, pairs_among},
};

/// The bytes in a vector, on every instruction set.
const VECTOR_BYTES: usize = 64;
const MOST_LANES: usize = VECTOR_BYTES / size_of::<f32>();

/// Everything that is fixed for one call.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Engine {
    dtw: Dtw,
    coupling: Coupling,
    channels: usize,
    level: Level,
}

impl Engine {
    /// An engine for series with the channels of `signals`, on the best instruction set that the processor has.
    pub(crate) fn new(dtw: Dtw, coupling: Coupling, signals: &[Signal<'_>]) -> Result<Self, Error> {
        let channels = common_channels(signals.iter().map(Signal::channels))?;
        Ok(Self { dtw, coupling, channels, level: Level::new() })
    }

    pub(crate) fn bind(self, columns: &[Signal<'_>]) -> BoundColumns {
        BoundColumns { columns: Columns::new(&self, columns), engine: self }
    }

    pub(crate) fn triangle(&self, set: &[Signal<'_>], out: &mut [f64], progress: Progress<'_>) -> Result<(), Error> {
        self.dtw.check(self.coupling, set, pairs_among(set.len()), out)?;
        let columns = Columns::new(self, set);
        self.run(Shape::Triangle, &columns.members, &columns, out, progress)
    }

    /// The path from `a` to each of `others`. The coupling must be the shared path.
    pub(crate) fn paths(
        &self,
        a: Signal<'_>,
        others: &[Signal<'_>],
        progress: Progress<'_>,
    ) -> Result<Vec<Vec<(usize, usize)>>, Error> {
        let (row, columns) = (&Track::new(self, a.values(), self.channels), members(self, others));
        let problems = columns.iter().map(|column| Problem { row, column: &column.tracks[0], at: column.index });
        let meter = Meter::new(progress, problems.clone().map(|problem| problem.cells()).sum());
        let mut problems = problems.peekable();
        let batches: Vec<_> = from_fn(|| next_batch(&mut problems, self.lanes())).collect();
        let found =
            (&batches).into_par_iter().map_init(|| Worker::new(self, &meter), |worker, batch| worker.paths(batch));
        let found: Vec<_> = found.collect::<Result<_, _>>()?;
        let mut paths = vec![Vec::new(); others.len()];
        columns.iter().zip(found.into_iter().flatten()).for_each(|(column, path)| paths[column.index] = path);
        Ok(paths)
    }

    pub(crate) fn scratch_bytes(dtw: Dtw, coupling: Coupling, channels: usize, (p, q): (usize, usize)) -> u64 {
        let engine = Self { dtw, coupling, channels, level: Level::new() };
        // For each frame and channel, two tiles and a column; for each frame, the line and up to four walls.
        let per_channel = (2 * engine.lanes() * size_of::<f64>() + VECTOR_BYTES) as u64;
        let per_frame = VECTOR_BYTES as u64 * if dtw.band() == Band::None { 1 } else { 5 };
        let buffers = per_channel.saturating_mul(engine.width() as u64).saturating_add(per_frame);
        let steps =
            if coupling == Coupling::SharedPath { Trace::pair_bytes(dtw.band(), p.max(q), p.min(q)) } else { 0 };
        buffers.saturating_mul(p.max(q) as u64).saturating_add(steps)
    }

    /// Refuses a path that is past the limit whichever series gives the rows.
    pub(crate) fn check_path(dtw: Dtw, (p, q): (usize, usize)) -> Result<(), Error> {
        Trace::check((p, q), Trace::pair_bytes(dtw.band(), p, q).min(Trace::pair_bytes(dtw.band(), q, p)))
    }

    fn run(
        &self,
        shape: Shape,
        rows: &[Member],
        columns: &Columns,
        out: &mut [f64],
        progress: Progress<'_>,
    ) -> Result<(), Error> {
        if out.is_empty() {
            return Ok(());
        }
        let plan = Plan { engine: self, shape, rows, columns };
        let meter = Meter::new(progress, plan.cells());
        meter.add(0)?;
        let worthwhile = plan.cells().saturating_mul(self.width() as u64) / JOB as u64;
        let threads = worthwhile.clamp(1, current_num_threads() as u64) as usize;
        let (jobs, output) = (Mutex::new(plan.jobs()), Output::new(out, self.outputs(), threads));
        // Threads pull jobs instead of splitting a range, so that each allocates its buffers once.
        (0..threads).into_par_iter().with_max_len(1).for_each(|_| {
            if let Err(error) = Worker::new(self, &meter).run(plan, from_fn(|| lock(&jobs).next()), &output) {
                meter.fail(error);
            }
        });
        meter.outcome()
    }

    fn lanes(&self) -> usize {
        match self.dtw.precision() {
            Precision::F64 => VECTOR_BYTES / size_of::<f64>(),
            Precision::F32 => VECTOR_BYTES / size_of::<f32>(),
        }
    }

    /// The channels of a track that choose its path: all, unless it is guided.
    fn width(&self) -> usize {
        match self.guides() {
            0 if self.coupling == Coupling::PerChannel => 1,
            0 => self.channels,
            guides => guides,
        }
    }

    fn guides(&self) -> usize {
        self.dtw.guides(self.coupling, self.channels)
    }

    /// The distances that one pair of tracks gives.
    fn outputs(&self) -> usize {
        if self.coupling == Coupling::SharedPath { self.channels - self.guides() } else { 1 }
    }

    /// The tracks in a series.
    fn tracks(&self) -> usize {
        if self.coupling == Coupling::PerChannel { self.channels } else { 1 }
    }

    /// The distance for a sum of costs between values that were multiplied by `scale`, a power of two.
    #[inline(always)]
    fn finish(&self, sum: f64, scale: f64) -> f64 {
        let inverse = f64::from_bits((2046 << 52) - scale.to_bits());
        match self.dtw.cost() {
            Cost::Euclidean => sum.sqrt() * inverse,
            Cost::Squared => sum * inverse * inverse,
            Cost::Absolute => sum * inverse,
        }
    }
}

/// Columns in their lanes, ready for any rows.
pub(crate) struct BoundColumns {
    engine: Engine,
    columns: Columns,
}

impl Bound for BoundColumns {
    fn block(&self, rows: &[Signal<'_>], out: &mut [f64], progress: Progress<'_>) -> Result<(), Error> {
        let Self { engine, columns } = self;
        let bound = (!columns.members.is_empty()).then_some(engine.channels);
        let channels = common_channels(bound.into_iter().chain(rows.iter().map(Signal::channels)))?;
        let measured = channels - engine.guides();
        if engine.coupling.check_output(measured, rows.len().saturating_mul(columns.members.len()), out)? == 0 {
            return Ok(());
        }
        engine.run(Shape::Block, &members(engine, rows), columns, out, progress)
    }
}
