//! Large jobs either work or are refused before they align.

use dtw_lmnn::solver::Lagrangian;
use dtw_lmnn::{DtwLmnn, Error, ErrorKind, Experiment, Metric, Preset, Recording, Setting, SolverKind, Step};

use crate::support::*;

/// Eight short recordings of so many channels.
fn wide(channels: usize) -> Vec<Recording> {
    edited(&gestures(0..2, 4, 1), |columns| {
        *columns = (0..channels).map(|at| (at.to_string(), columns[at % 6].1[at % 7..][..4].to_vec())).collect();
    })
}

fn six_views() -> DtwLmnn {
    DtwLmnn::default().with_preset(Preset::Full).with_calibration(false)
}

#[test]
fn a_refusal_comes_before_any_alignment() {
    let watched = |settings: DtwLmnn| settings.with_monitor(Listener::new(Some(Step::Aligning)));
    let refused = [
        six_views().with_solver(Lagrangian::default()),
        six_views().with_rank(3),
        six_views().with_warm_start(Metric::identity(5)),
        six_views().with_max_memory(10),
    ];
    for settings in refused {
        assert_ne!(watched(settings).fit(&wide(400)).unwrap_err().kind(), ErrorKind::Cancelled);
    }
    let methods = [watched(paper()), six_views().with_rank(3)];
    assert_eq!(Experiment::default().evaluate(&methods, &wide(400)).unwrap_err().kind(), ErrorKind::Setting);
    assert!(matches!(watched(six_views()).fit(&wide(400)), Err(Error::Cancelled)));
}

#[test]
fn a_refusal_names_its_settings_by_type() {
    let error = paper().fit(&wide(2001)).unwrap_err();
    let hint = error.message();
    let mentions: Vec<_> = hint.mentions().map(|one| (one.setting, one.value.as_deref())).collect();
    assert_eq!(mentions, [(Setting::Solver, Some("diagonal"))]);
    assert!(error.worded(|one| one.setting.name().to_uppercase()).ends_with("use SOLVER, or fewer channels"));
}

#[test]
fn a_diagonal_metric_stays_a_vector_at_any_width() {
    for channels in [333, 1700] {
        // One matrix of 1,998 × 1,998 features would take 32 MB.
        let settings = six_views().with_solver_kind(SolverKind::Diagonal).with_max_memory(30_000_000);
        let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        let model = one_thread.install(|| settings.fit(&wide(channels))).unwrap();
        assert_eq!(model.metric().as_diagonal().map(|l| l.len()), Some(6 * channels));
        assert!(model.to_bytes().unwrap().len() < 1000 * channels);
    }
}

#[test]
fn a_long_recording_is_never_aligned_with_itself() {
    let two = |columns: &mut Columns| columns.truncate(2);
    let model = six_views().fit(&edited(&gestures(0..2, 3, 1), two)).unwrap();
    let long = edited(&gestures(0..1, 1, 2), |columns| {
        two(columns);
        columns.iter_mut().for_each(|(_, values)| *values = values.iter().cycle().take(25_000).copied().collect());
    });
    let expected = model.distances(&long).unwrap();
    let model = model.add(&long).unwrap().add(&edited(&gestures(0..1, 1, 3), two)).unwrap();
    let distances = model.example_distances().unwrap();
    assert_eq!((distances.view((6, 0), (1, 6)).into_owned(), distances[(6, 6)]), (expected, 0.0));
    assert!(distances[(7, 6)] > 0.0 && model.embed(2).unwrap().examples().unwrap().nrows() == 8);
    assert_eq!(model.why(&long).unwrap()[0].nearest[0].shares, [0.0; 2]);
}
