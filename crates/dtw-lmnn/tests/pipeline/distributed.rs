//! Training in partitions gives what one machine does.

use dtw_lmnn::templates::{LinearHead, Statistics};
use dtw_lmnn::{DtwLmnn, ErrorKind, Labels, Model, Partition, PartitionSums, Recording};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use crate::support::{accuracy, answers, paper, recording};

/// Three classes that overlap, one after another. Each of 20 people has an offset of their own.
fn noisy(count: usize, seed: u64) -> Vec<Recording> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let offsets = [(); 20].map(|()| rng.random_range(-0.1..0.1));
    let one = |at: usize| {
        let (class, person) = (3 * at / count, at % 20);
        let channel = |name: usize| {
            let level = offsets[person] + if name == class { 0.3 } else { 0.0 };
            (format!("c{name}"), (0..8).map(|_| level + rng.random_range(-1.0..1.0)).collect())
        };
        recording(&format!("{seed}/{at}"), (0..3).map(channel).collect())
            .with_label(class.to_string())
            .with_group(person.to_string())
    };
    (0..count).map(one).collect()
}

fn labels(all: &[Recording], of: fn(&Recording) -> Option<&str>) -> Labels {
    Labels::new(all.iter().filter_map(of))
}

#[test]
fn sums_of_partitions_give_the_model_of_one_machine() {
    // Few features keep the test quick.
    let settings = DtwLmnn::default().without_built_in_summaries().with_summary(Statistics::usual()[0]);
    let (all, test) = (noisy(4_000, 0), noisy(3_000, 1));
    let plan = settings.plan(labels(&all, Recording::label), Some(labels(&all, Recording::group))).unwrap();
    assert_eq!(plan.sample().len(), 1_000);
    let first = plan.fit_sample(&Vec::from_iter(plan.sample().iter().map(|&at| all[at].clone()))).unwrap();
    let first = Model::from_bytes(&first.to_bytes().unwrap()).unwrap();
    let sums = |places: std::ops::Range<usize>| {
        let partition = Partition::from_bytes(&plan.partition(places.clone()).unwrap().to_bytes()).unwrap();
        PartitionSums::from_bytes(&partition.sums(&first, &all[places]).unwrap().to_bytes()).unwrap()
    };
    let [few, none, many, rest] = [0..10, 10..10, 10..2_500, 2_500..4_000].map(sums);
    let most = few.clone().merge(none).unwrap().merge(many).unwrap();
    let total = most.clone().merge(rest).unwrap();
    let (ours, whole) = (plan.finish(&first, total.clone()).unwrap(), settings.fit(&all).unwrap());

    let [of_sample, of_sums, of_whole] = [&first, &ours, &whole].map(|model| accuracy(model, &test));
    assert!((of_sums - of_whole).abs() < 0.005 && of_sums > of_sample + 0.01, "{of_sample} {of_sums} {of_whole}");
    assert_eq!((ours.samples(), ours.templates().len(), ours.examples().len()), (4_000, whole.templates().len(), 0));
    assert_eq!(answers(&Model::from_bytes(&ours.to_bytes().unwrap()).unwrap(), &test), answers(&ours, &test));
    let confidence = ours.predict_proba(&test).unwrap().row_iter().map(|row| row.max()).sum::<f64>() / 3_000.0;
    assert!((confidence - of_sums).abs() < 0.04, "{confidence} {of_sums}");
    let rejected = |model: &Model| {
        answers(&model.clone().with_rejection(0.2).unwrap(), &test).iter().filter(|label| label.is_none()).count()
    };
    let [our_miss, usual_miss] = [&ours, &whole].map(|model| rejected(model).abs_diff(600));
    assert!(our_miss <= usual_miss + 30, "{our_miss} {usual_miss}");

    for wrong in [most, total.merge(few).unwrap()] {
        assert!(plan.finish(&first, wrong).unwrap_err().to_string().contains("each of the 4000 recordings once"));
    }
    let moved = plan.partition(0..1).unwrap().sums(&first, &all[3_999..]).unwrap_err();
    assert_eq!(moved.to_string(), "0/3999 is of class '2', but '0' was planned there");
    assert!(plan.partition(3_999..4_001).is_err() && PartitionSums::from_bytes(&[7; 9]).is_err());
}

#[test]
fn settings_that_need_all_recordings_are_refused() {
    let usual = DtwLmnn::default;
    let own_head = usual().with_head(LinearHead::default());
    for settings in [paper(), usual().with_either_side(true), usual().with_keep_examples(true), own_head] {
        assert_eq!(settings.plan(Labels::new(["a", "b"]), None).unwrap_err().kind(), ErrorKind::Setting);
    }
}
