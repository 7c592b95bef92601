//! Splits, scores and tests of significance.

use approx::assert_relative_eq;
use dtw_lmnn_core::Labels;
use dtw_lmnn_validation::{
    Confusion, Design, PairedTest, Split, Splitter, accuracy_p_value, group_classes, shuffled_labels, sign_flip_test,
};

fn tested(split: &Split, labels: &Labels, id: usize) -> usize {
    split.test.iter().filter(|&&sample| labels.ids()[sample] == id).count()
}

fn keeps_apart(split: &Split, groups: &Labels) -> bool {
    split.train.iter().all(|&sample| tested(split, groups, groups.ids()[sample]) == 0)
}

#[test]
fn folds_partition_the_samples_as_evenly_as_possible() {
    let labels = Labels::new((0..47).map(|i| [0, 0, 1][i % 3] + 2 * usize::from(i >= 45)));
    let (_, splits) = Splitter::default().with_repeats(2).split(&labels, None).unwrap();
    for repeat in splits.chunks(10) {
        let mut all: Vec<usize> = repeat.iter().flat_map(|split| split.test.clone()).collect();
        all.sort_unstable();
        assert_eq!(all, (0..47).collect::<Vec<_>>());
        assert!(repeat.iter().all(|split| matches!(split.test.len(), 4 | 5) && tested(split, &labels, 0) == 3));
    }
    assert_ne!(splits[..10], splits[10..]);
    assert_ne!(splits[..10], Splitter::default().with_seed(1).split(&labels, None).unwrap().1);
    assert_eq!(Splitter::default().with_folds(99).split(&labels, None).unwrap().1.len(), 47);
}

#[test]
fn renaming_classes_changes_no_fold() {
    let folds =
        |names: [&str; 3]| Splitter::default().split(&Labels::new((0..30).map(|i| names[i % 3])), None).unwrap();
    assert_eq!(folds(["a", "b", "c"]), folds(["z", "m", "A"]));
}

#[test]
fn groups_stay_apart_under_every_protocol() {
    let (labels, groups) = (Labels::new((0..60).map(|i| i % 4)), Labels::new((0..60).map(|i| i / 10)));
    let splitter = Splitter::default().with_repeats(3);
    for (splitter, expected, count) in [
        (splitter, "leave-one-group-out over 6 groups", 6),
        (splitter.with_folds(4), "3 × stratified 4-fold cross-validation, groups kept apart", 12),
        (splitter.with_holdout(0.3), "3 × a random split that holds out 30%, groups kept apart", 3),
    ] {
        let (protocol, splits) = splitter.split(&labels, Some(&groups)).unwrap();
        assert_eq!((protocol.to_string().as_str(), splits.len()), (expected, count));
        assert!(splits.iter().all(|split| !split.test.is_empty() && keeps_apart(split, &groups)));
    }
}

#[test]
fn subjects_with_one_label_each_are_balanced() {
    let (labels, groups) = (Labels::new((0..60).map(|i| i < 20)), Labels::new((0..60).map(|i| i / 5)));
    for split in Splitter::default().with_folds(4).split(&labels, Some(&groups)).unwrap().1 {
        assert_eq!((tested(&split, &labels, 0), tested(&split, &labels, 1)), (5, 10));
    }
}

#[test]
fn a_holdout_gives_each_class_its_share() {
    let labels = Labels::new((0..150).map(|i| i < 100));
    for split in Splitter::default().with_holdout(0.3).with_repeats(5).split(&labels, None).unwrap().1 {
        assert_eq!((tested(&split, &labels, 0), tested(&split, &labels, 1)), (30, 15));
    }
}

#[test]
fn impossible_splits_are_refused() {
    let (labels, splitter) = (Labels::new([1, 2, 1, 2]), Splitter::default());
    for bad in [splitter.with_folds(1), splitter.with_repeats(0), splitter.with_holdout(f64::NAN)] {
        assert!(bad.split(&labels, None).is_err());
    }
    assert!(splitter.split(&labels, Some(&Labels::new([7; 4]))).is_err());
}

#[test]
fn shuffles_respect_groups() {
    let groups = Labels::new((0..40).map(|i| i / 5));
    let mixed = Labels::new((0..40).map(|i| i % 5 == 0));
    let shuffled = shuffled_labels(&mixed, Some(&groups), 0, 0).unwrap();
    assert!(!shuffled.iter().eq(mixed.iter()));
    assert!(groups.members().iter().all(|group| shuffled.select(group).ids() == [0, 1, 1, 1, 1]));

    let pure = Labels::new((0..40).map(|i| i < 20));
    let shuffled = shuffled_labels(&pure, Some(&groups), 0, 0).unwrap();
    assert!(!shuffled.iter().eq(pure.iter()) && group_classes(&shuffled, &groups).is_some());
}

#[test]
fn groups_are_compared_with_themselves_only_if_most_have_several_classes() {
    let design = |groups: &[&str]| {
        let of_each = groups.iter().enumerate().flat_map(|(at, own)| own.chars().map(move |_| at));
        Design::of(&Labels::new(groups.concat().chars()), &Labels::new(of_each)).unwrap()
    };
    assert_eq!(design(&["ab", "ab", "a"]), Design::Within { linked: vec![true; 2] });
    assert_eq!(design(&["ab", "bc", "ca", "d"]), Design::Within { linked: vec![true, true, true, false] });
    assert_eq!(design(&["aaab", "aa", "bbb", "bb"]), Design::Between { classes: vec![0, 0, 1, 1] });
    // Patients have a sound leg and a hurt one, and controls only sound ones.
    assert_eq!(design(&["aab", "aab", "aaa", "aaa"]), Design::Between { classes: vec![1, 1, 0, 0] });
    assert_eq!(design(&["ab", "ab", "c"]), Design::Between { classes: vec![0, 1, 2] });
}

#[test]
fn the_sign_flip_test_counts_every_choice_of_signs() {
    for leads in [&[][..], &[0, 0], &[1, 1, 1, 1], &[3, 3, 3], &[5, -1, 2, 0, 2, -3, 7], &[-4, -1, 1, -9], &[2, -2]] {
        let sum = |signs: u32| {
            (0..).zip(leads).map(|(at, lead)| if signs >> at & 1 == 1 { -lead } else { *lead }).sum::<i64>()
        };
        let as_far = (0..1 << leads.len()).filter(|&signs| sum(signs).abs() >= sum(0).abs()).count();
        assert_relative_eq!(sign_flip_test(leads), as_far as f64 / f64::from(1 << leads.len()));
    }
    let many = [vec![1; 20_200], vec![-1; 19_800]].concat();
    let right = Vec::from_iter(many.iter().map(|&lead| f64::from(lead > 0)));
    let binomial = accuracy_p_value(&right, &Labels::new((0..40_000).map(|at| at % 2)), None, false).unwrap();
    assert_relative_eq!(sign_flip_test(&many), 2.0 * binomial, max_relative = 1e-3);
}

#[test]
fn the_confusion_matrix_gives_accuracy_and_recall() {
    let classes = ["a".to_owned(), "b".to_owned()];
    let confusion = Confusion::new(&classes, [("a", "a"), ("a", "b"), ("c", "a"), ("a", "a")]);
    assert_eq!(confusion.counts(), [[2, 1, 0], [0, 0, 0], [1, 0, 0]]);
    assert_eq!((confusion.accuracy(), confusion.recall()), (0.5, vec![Some(2.0 / 3.0), None, Some(0.0)]));
}

#[test]
fn p_values_match_closed_forms() {
    // Differences 1, 2, 3 give t² = 12 on two degrees of freedom, where p = 1 − t / √(2 + t²).
    let test = PairedTest::new(&[1.0, 2.0, 3.0], &[0.0; 3], 2.0 / 3.0).unwrap();
    assert_relative_eq!(test.p_value, 1.0 - (12.0_f64 / 14.0).sqrt(), max_relative = 1e-10);
    assert_relative_eq!(test.p_value_corrected, 1.0 - (4.0_f64 / 6.0).sqrt(), max_relative = 1e-10);
    assert_eq!(PairedTest::new(&[0.9; 5], &[0.9; 5], 0.25).unwrap().p_value, 1.0);
    assert_eq!(PairedTest::new(&[1.0; 5], &[0.5; 5], 0.25).unwrap().p_value, 0.0);
    assert!(PairedTest::new(&[f64::NAN; 5], &[0.5; 5], 0.25).is_err());
    let three_of_four = accuracy_p_value(&[1.0, 1.0, 1.0, 0.0], &Labels::new([0, 0, 1, 1]), None, false).unwrap();
    assert_relative_eq!(three_of_four, 5.0 / 16.0, max_relative = 1e-10);
}

#[test]
fn a_given_split_is_sorted_and_checked() {
    let split = Split::from_indexes(9, vec![7, 0, 3], vec![5, 1]).unwrap();
    assert_eq!((split.train, split.test), (vec![0, 3, 7], vec![1, 5]));
    let fault = |train: &[usize], test: &[usize]| Split::from_indexes(9, train.into(), test.into()).unwrap_err();
    for (error, expected) in [
        (fault(&[0], &[]), "test set is empty"),
        (fault(&[2, 0, 2], &[1]), "training set repeats index 2"),
        (fault(&[0], &[9, 1]), "has index 9, but there are 9 samples"),
        (fault(&[0, 4], &[4]), "index 4 in both"),
    ] {
        assert!(error.to_string().contains(expected), "{error}");
    }
}
