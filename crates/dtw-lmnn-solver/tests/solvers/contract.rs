//! What holds for every solver.

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use dtw_lmnn_core::Metric;
use dtw_lmnn_solver::{Control, Diagonal, Error, Iterate, Lagrangian, Sdp, Solver, StopReason};
use nalgebra::DMatrix;

use crate::support::*;

fn case() -> Case {
    Case::of_points(&blobs(45, 4, 1.0, 1))
}

#[test]
fn converges_on_every_kind_of_source() {
    let points = blobs(45, 4, 1.0, 2);
    for case in [Case::of_points(&points), Case::new(distances_of(&points)), Case::new(Sparse(distances_of(&points)))] {
        for (c, lambda) in [(1.0, 0.0), (0.02, 0.0), (50.0, 0.0), (1.0, 3.0)] {
            let problem = case.problem().with_c(c).unwrap().with_shrinkage(lambda).unwrap();
            let full = solved(&Lagrangian::default(), &problem);
            for solver in all_solvers() {
                let solution = solved(solver.as_ref(), &problem);
                assert!(solution.objective >= full.lower_bound.unwrap(), "{solver:?} beat the bound");
                assert_close(problem.objective(&solution.metric).unwrap(), solution.objective, 1e-10);
            }
        }
    }
}

#[test]
fn metrics_have_the_promised_shape() {
    let case = case();
    let full = solved(&Lagrangian::default(), &case.problem());
    assert!(solved(&Diagonal::default(), &case.problem()).metric.as_diagonal().is_some());
    for rank in 1..=4 {
        let solution = solved(&Lagrangian::default().with_rank(rank), &case.problem());
        assert_eq!((solution.metric.rank(), solution.lower_bound.is_some()), (rank, rank == 4));
        if rank >= full.metric.rank() {
            assert_close(solution.objective, full.objective, 1e-4);
        }
    }
}

#[test]
fn sdp_agrees_or_says_how_to_get_it() {
    let case = case();
    for problem in [case.problem(), case.problem().with_shrinkage(2.0).unwrap()] {
        let result = Sdp::default().solve(&problem, &Control::default());
        if cfg!(feature = "sdp") {
            assert_close(result.unwrap().objective, solved(&Lagrangian::default(), &problem).objective, 1e-5);
        } else {
            assert!(result.unwrap_err().to_string().contains("--features sdp"));
        }
    }
}

#[test]
fn a_limit_gives_the_best_iterate_and_says_so() {
    let (case, control) = (case(), Control::default());
    for solver in all_solvers() {
        let optimum = solved(solver.as_ref(), &case.problem()).objective;
        let counted = [0, 1, 5].map(|steps| (control.with_max_iterations(steps), steps, StopReason::IterationLimit));
        for (control, steps, reason) in
            counted.into_iter().chain([(control.with_time_limit(Duration::ZERO), 0, StopReason::TimeLimit)])
        {
            let solution = solver.solve(&case.problem(), &control).unwrap();
            assert_eq!((solution.stop_reason, solution.iterations), (reason, steps), "{solver:?}");
            assert_close(solution.objective, naive_objective(&case.problem(), &solution.metric), 1e-10);
            assert!(solution.lower_bound.is_none_or(|bound| bound <= optimum));
        }
        assert!(solver.solve(&case.problem(), &control.with_time_limit(Duration::MAX)).is_ok());
    }
}

#[test]
fn a_warm_start_is_used_and_any_will_do() {
    let case = case();
    let poor = [DMatrix::zeros(1, 4), noise(1, 4, 3), noise(9, 4, 4) * 1e30].map(|l| Metric::new(l).unwrap());
    for solver in all_solvers() {
        let cold = solved(solver.as_ref(), &case.problem());
        let control = Control::default().with_warm_start(&cold.metric).with_max_iterations(0);
        assert_close(solver.solve(&case.problem(), &control).unwrap().objective, cold.objective, 1e-9);
        for start in &poor {
            let warm = solver.solve(&case.problem(), &Control::default().with_warm_start(start)).unwrap();
            assert!(warm.stop_reason.is_converged(), "{solver:?} from {start:?}");
            assert!(cold.lower_bound.is_none() || (warm.objective / cold.objective - 1.0).abs() < 1e-5);
        }
        let misfit = Metric::identity(5);
        let result = solver.solve(&case.problem(), &Control::default().with_warm_start(&misfit));
        assert!(matches!(result, Err(Error::Shape { expected: 4, found: 5, .. })));
    }
}

#[test]
fn the_tolerance_sets_the_gap() {
    let case = case();
    for solver in convex_solvers() {
        let solution = solver.solve(&case.problem(), &Control::default().with_tolerance(1e-7)).unwrap();
        assert!(solution.gap().unwrap() <= 1e-7, "{solver:?}");
        let hopeless = solver.solve(&case.problem(), &Control::default().with_tolerance(1e-300)).unwrap();
        assert!(
            hopeless.gap().unwrap() <= 1e-7 && (hopeless.gap() == Some(0.0)) == hopeless.stop_reason.is_converged()
        );
        for tolerance in [0.0, -1.0, f64::NAN] {
            let result = solver.solve(&case.problem(), &Control::default().with_tolerance(tolerance));
            assert!(matches!(result, Err(Error::Setting { .. })));
        }
    }
}

#[test]
fn the_observer_sees_progress_and_can_cancel() {
    let case = case();
    for solver in all_solvers() {
        let seen = Mutex::new(Vec::new());
        let record = |iterate: &Iterate| {
            seen.lock().unwrap().push(*iterate);
            ControlFlow::Continue(())
        };
        let solution = solver.solve(&case.problem(), &Control::default().with_observer(&record)).unwrap();
        let seen = seen.into_inner().unwrap();
        assert!(seen.is_sorted_by(|a, b| a.iteration <= b.iteration && a.objective >= b.objective));
        let last = seen.last().unwrap();
        assert_eq!(
            (last.iteration, last.objective, last.gap),
            (solution.iterations, solution.objective, solution.gap())
        );

        for patience in [0, seen.len() / 2, seen.len() - 1] {
            let calls = AtomicUsize::new(0);
            let cancel = |_: &Iterate| match calls.fetch_add(1, Ordering::Relaxed) < patience {
                true => ControlFlow::Continue(()),
                false => ControlFlow::Break(()),
            };
            let result = solver.solve(&case.problem(), &Control::default().with_observer(&cancel));
            assert!(matches!(result, Err(Error::Cancelled)));
            assert_eq!(calls.into_inner(), patience + 1);
        }
    }
}

#[test]
fn the_diagonal_solver_keeps_to_limits_with_shrinkage_too() {
    let case = Case::new(distances_of(&blobs(120, 40, 0.3, 7)));
    let (problem, solver) = (case.problem().with_shrinkage(500.0).unwrap(), Diagonal::default());
    let optimum = solved(&solver, &problem);
    for steps in 0..3 {
        let early = solver.solve(&problem, &Control::default().with_max_iterations(steps)).unwrap();
        assert_eq!((early.stop_reason, early.iterations), (StopReason::IterationLimit, steps));
        assert_close(early.objective, naive_objective(&problem, &early.metric), 1e-10);
    }
    let warm = Control::default().with_warm_start(&optimum.metric).with_max_iterations(0);
    assert_close(solver.solve(&problem, &warm).unwrap().objective, optimum.objective, 1e-9);
    let cancel =
        |iterate: &Iterate| if iterate.iteration > 1 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    assert!(matches!(solver.solve(&problem, &Control::default().with_observer(&cancel)), Err(Error::Cancelled)));
    assert!(solver.solve(&problem, &Control::default().with_tolerance(1e-9)).unwrap().gap().unwrap() <= 1e-9);
}

#[test]
fn results_do_not_depend_on_the_threads() {
    // Large enough that sums and scans are split.
    let (wide, long) = (Case::new(distances_of(&blobs(120, 130, 0.5, 5))), Case::of_points(&blobs(900, 3, 2.0, 6)));
    let (full, low, diagonal) = (Lagrangian::default(), Lagrangian::default().with_rank(2), Diagonal::default());
    let shrunk = wide.problem().with_shrinkage(1e3).unwrap();
    let jobs: [(&dyn Solver, _); 5] = [
        (&full, shrunk),
        (&low, wide.problem()),
        (&full, long.problem()),
        (&diagonal, long.problem()),
        (&diagonal, shrunk),
    ];
    for (solver, problem) in jobs {
        let [one, two, seven] = [1, 2, 7].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| solver.solve(&problem, &Control::default().with_max_iterations(30)).unwrap())
        });
        assert!(one == two && one == seven, "{solver:?}");
    }
}
