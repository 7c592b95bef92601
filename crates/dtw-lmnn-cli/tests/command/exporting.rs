//! Seeded properties: how the same recordings are laid out in files changes no prediction.

use dtw_lmnn::{DtwLmnn, read};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::support::Lab;

const TAKES: u32 = 10;
const FRAMES: u32 = 30;

/// A column's heading, and its cell for a take and a frame.
type Column<'a> = (String, &'a dyn Fn(u32, u32) -> String);

/// A wave whose pace tells the class, in noise.
fn signal(seed: u32, channel: u32) -> impl Fn(u32, u32) -> String {
    move |take, frame| {
        let noise = (f64::from(seed + 31 * channel + 977 * take + 7919 * frame) * 12.9898).sin();
        format!("{:.4}", (f64::from(frame * (2 + take % 2) + channel) / 6.0).sin() + noise)
    }
}

/// Writes each take as these files, learns from them, and gives each take's scores.
fn scores(files: &[(&str, Vec<Column>)]) -> Vec<f64> {
    let lab = Lab::empty();
    for (take, (name, columns)) in (0..TAKES).flat_map(|take| files.iter().map(move |file| (take, file))) {
        let row = |cell: &dyn Fn(&Column) -> String| columns.iter().map(cell).collect::<Vec<_>>().join(",") + "\n";
        let body: String = (0..FRAMES).map(|frame| row(&|column| column.1(take, frame))).collect();
        lab.write(&format!("class{}/take{take}{name}.csv", take % 2), row(&|column| column.0.clone()) + &body);
    }
    let takes = read(lab.path("")).unwrap();
    let model = DtwLmnn::default().with_calibration(false).fit(&takes).unwrap();
    model.predict(&takes).unwrap().into_iter().flat_map(|prediction| prediction.scores).collect()
}

fn are_equal(a: &[f64], b: &[f64]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| (a - b).abs() < 1e-6)
}

/// A clock's first stamp, its step, and the decimals that it is written with.
fn clocks() -> impl Strategy<Value = (f64, f64, usize)> {
    select(vec![
        (0.0, 0.02, 2),
        (1.7e9, 0.01, 3),
        (1.7e12, 20.0, 0),
        (1.7e18, 1e7, 0),
        (1.0, 1.0, 0),
        (3.1e9, 16667.0, 0),
        (500.0, 10.0, 0),
    ])
}

/// Each class is recorded on a day of its own, so the clock would give it away.
fn stamps((first, step, decimals): (f64, f64, usize)) -> impl Fn(u32, u32) -> String {
    move |take, frame| format!("{:.decimals$}", first + step * f64::from(take % 2 * 90_000 + take * 100 + frame))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(15), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_clock_under_any_heading_changes_no_prediction(
        seed in 0..1000_u32,
        heading in "[A-Za-z][A-Za-z_ ]{2,9}[a-z]|ts|t|Zeit|timestamps|PacketCounter",
        clock in clocks(),
        place in 0..3_usize,
    ) {
        let (a, b, stamps) = (signal(seed, 0), signal(seed, 1), stamps(clock));
        let mut columns: Vec<Column> = vec![("hip1".into(), &a), ("hip2".into(), &b)];
        let plain = scores(&[("", columns.clone())]);
        columns.insert(place, (heading, &stamps));
        prop_assert!(are_equal(&scores(&[("", columns)]), &plain));
    }

    #[test]
    fn a_file_for_each_sensor_changes_no_prediction(
        seed in 0..1000_u32,
        names in select(vec![["/Accelerometer", "/Gyroscope"], ["_acc", "_gyro"], ["/left ankle", "/left wrist"], ["/one", "/two"]]),
        heading in select(vec!["time", "Timestamp_CAL"]),
        clock in clocks(),
    ) {
        let (signals, stamps) = ([0, 1, 2, 3].map(|channel| signal(seed, channel)), stamps(clock));
        let file = |channels: &[usize]| -> Vec<Column> {
            let columns = channels.iter().map(|&at| -> Column { (format!("s{at}"), &signals[at]) });
            std::iter::once::<Column>((heading.into(), &stamps)).chain(columns).collect()
        };
        let split = scores(&[(names[0], file(&[0, 1])), (names[1], file(&[2, 3]))]);
        prop_assert!(are_equal(&split, &scores(&[("", file(&[0, 1, 2, 3]))])));
    }
}
