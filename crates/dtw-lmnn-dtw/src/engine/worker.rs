//! One thread's part of a call: it turns jobs into batches, and batches into distances.

use std::mem::take;

use fearless_simd::{Simd, dispatch};

use super::{
    Engine, MOST_LANES,
    aligner::{self, Aligner, Batch},
    plan::{Group, Job, Member, Plan, Problem},
    shared::{Meter, Output},
    tile::Tile,
    trace::{Paths, Trace, sum_along},
};
use crate::{Band, Cost, Coupling, Error};

pub(super) struct Worker<'a> {
    engine: &'a Engine,
    meter: &'a Meter<'a>,
    aligner: Box<dyn Aligner>,
    /// The rows of the next batch.
    x: Tile,
    trace: Trace,
    paths: Paths,
    /// The problems whose distances are not yet in the output, and those distances.
    places: Vec<usize>,
    distances: Vec<f64>,
    /// Work that the meter has not heard of.
    unreported: u64,
}

impl<'a> Worker<'a> {
    pub(super) fn new(engine: &'a Engine, meter: &'a Meter<'a>) -> Self {
        let (aligner, x, trace) = (aligner::for_engine(engine), Tile::default(), Trace::default());
        let (paths, places, distances) = Default::default();
        Self { engine, meter, aligner, x, trace, paths, places, distances, unreported: 0 }
    }

    pub(super) fn run<'p>(
        mut self,
        plan: Plan<'p>,
        jobs: impl Iterator<Item = Job<'p>>,
        output: &Output<'_>,
    ) -> Result<(), Error> {
        let mut y = Tile::default();
        for job in jobs {
            match job {
                Job::Loose(problems) => self.solve_loose(&problems, &mut y)?,
                Job::Groups(row, groups) => self.solve_groups(plan, row, groups)?,
            }
            output.write(&self.places, &self.distances)?;
            self.places.clear();
            self.distances.clear();
        }
        self.meter.add(self.unreported)
    }

    /// The cells of each problem's path, first to last. The engine's coupling must be the shared path.
    pub(super) fn paths(&mut self, batch: &[Problem<'_>]) -> Result<Vec<Vec<(usize, usize)>>, Error> {
        let (lanes, mut y) = (self.engine.lanes(), Tile::default());
        self.x.gather(lanes, batch.iter().map(|problem| problem.row));
        y.gather(lanes, batch.iter().map(|problem| problem.column));
        self.trace_paths(batch, &y, batch.iter().map(Problem::cells).sum())?;
        self.meter.add(take(&mut self.unreported))?;
        let forwards = |path: &Vec<(u32, u32)>| path.iter().rev().map(|&(i, j)| (i as usize, j as usize)).collect();
        Ok(self.paths[..batch.len()].iter().map(forwards).collect())
    }

    fn solve_groups(&mut self, plan: Plan<'_>, row: &Member, groups: &[Group]) -> Result<(), Error> {
        let lanes = self.engine.lanes();
        let columns = |group: &Group| &plan.columns.members[group.start..][..lanes];
        let mut places = Vec::with_capacity(groups.len() * lanes);
        groups.iter().for_each(|group| places.extend(columns(group).iter().map(|column| plan.place(row, column))));
        for (track, row) in row.tracks.iter().enumerate() {
            self.x.repeat(lanes, row);
            for (group, places) in groups.iter().zip(places.chunks_exact(lanes)) {
                let problems = columns(group).iter().zip(places);
                let problems =
                    problems.map(|(column, at)| Problem { row, column: &column.tracks[track], at: at + track });
                self.solve(problems, &group.tiles[track], row.frames as u64 * group.frames as u64)?;
            }
        }
        Ok(())
    }

    fn solve_loose(&mut self, problems: &[Problem<'_>], y: &mut Tile) -> Result<(), Error> {
        let lanes = self.engine.lanes();
        if !self.folding_pays(problems) {
            self.x.gather(lanes, problems.iter().map(|problem| problem.row));
            y.gather(lanes, problems.iter().map(|problem| problem.column));
            return self.solve(problems.iter().copied(), y, problems.iter().map(Problem::cells).sum());
        }
        for problem in problems {
            self.x.stagger(lanes, problem.row, self.aligner.height());
            y.cut(lanes, problem.column);
            let distances = self.align(y, true, problem.cells())?;
            self.places.push(problem.at);
            self.distances.push(distances[lanes - 1]);
        }
        Ok(())
    }

    /// Whether problems too few to fill the lanes finish sooner one by one, each spread over all lanes.
    fn folding_pays(&self, problems: &[Problem<'_>]) -> bool {
        let lanes = self.engine.lanes();
        let (mut rows, mut columns, mut folded) = (0, 0, 0);
        for Problem { row, column, .. } in problems {
            (rows, columns) = (row.frames.max(rows), column.frames.max(columns));
            folded += (row.frames + lanes * self.aligner.height()) as u64 * column.frames.div_ceil(lanes) as u64;
        }
        self.engine.coupling != Coupling::SharedPath
            && self.engine.dtw.band() == Band::None
            && problems.iter().all(|problem| problem.column.frames >= lanes * lanes)
            && folded < rows as u64 * columns as u64
    }

    fn solve<'p>(&mut self, problems: impl Iterator<Item = Problem<'p>>, y: &Tile, cells: u64) -> Result<(), Error> {
        if self.engine.coupling == Coupling::SharedPath {
            return self.solve_shared(&problems.collect::<Vec<_>>(), y, cells);
        }
        let distances = self.align(y, false, cells)?;
        self.places.extend(problems.map(|problem| problem.at));
        self.distances.extend(&distances[..self.places.len() - self.distances.len()]);
        Ok(())
    }

    fn solve_shared(&mut self, problems: &[Problem<'_>], y: &Tile, cells: u64) -> Result<(), Error> {
        self.trace_paths(problems, y, cells)?;
        dispatch!(self.engine.level, simd => self.sum_paths(simd, problems));
        self.places.extend(problems.iter().map(|problem| problem.at));
        Ok(())
    }

    fn trace_paths(&mut self, problems: &[Problem<'_>], y: &Tile, cells: u64) -> Result<(), Error> {
        // The series themselves settle a tie, and not which of them happens to be the row.
        let row_first = problems
            .iter()
            .map(|Problem { row, column, .. }| (row.frames, &row.values) < (column.frames, &column.values));
        self.trace.prefer_up = row_first.enumerate().map(|(lane, first)| u16::from(first) << lane).sum();
        self.align(y, false, cells)?;
        self.trace.walk(problems.iter().map(|problem| (problem.row.frames, problem.column.frames)), &mut self.paths);
        Ok(())
    }

    #[inline(always)]
    fn sum_paths<S: Simd>(&mut self, simd: S, problems: &[Problem<'_>]) {
        let (engine, outputs) = (*self.engine, self.engine.outputs());
        for (Problem { row, column, .. }, path) in problems.iter().zip(&self.paths) {
            let (end, scale) = (self.distances.len() + outputs, row.scale.min(column.scale));
            for blocks in row.measured.chunks_exact(row.frames).zip(column.measured.chunks_exact(column.frames)) {
                let mut sums = match engine.dtw.cost() {
                    Cost::Absolute => sum_along::<S, false>(simd, path, blocks, scale),
                    Cost::Euclidean | Cost::Squared => sum_along::<S, true>(simd, path, blocks, scale),
                };
                sums.iter_mut().for_each(|sum| *sum = engine.finish(*sum, scale));
                self.distances.extend_from_slice(&sums);
            }
            // The last block may end in padding.
            self.distances.truncate(end);
        }
    }

    fn align(&mut self, y: &Tile, folded: bool, cells: u64) -> Result<[f64; MOST_LANES], Error> {
        let mut reported = 0;
        let tick = &mut |share: f64| {
            let newly = (share * cells as f64) as u64 - reported;
            reported += newly;
            self.meter.add(take(&mut self.unreported).saturating_add(newly))
        };
        let distances = self.aligner.align(Batch { x: &self.x, y, folded, trace: &mut self.trace, tick })?;
        self.unreported = self.unreported.saturating_add(cells - reported);
        Ok(distances)
    }
}
