//! The whole pipeline on the bundled data, against published and independent figures.

use approx::assert_relative_eq;
use dtw_lmnn::{DtwLmnn, Experiment, Method, Preset, Recording, io::Reader};
use dtw_lmnn_examples::{data, oracle};

fn sets(name: &str) -> [Vec<Recording>; 2] {
    ["TRAIN", "TEST"].map(|part| dtw_lmnn::read(data(&format!("{name}_{part}.ts"))).unwrap())
}

fn accuracy(settings: DtwLmnn, name: &str) -> f64 {
    let [train, test] = sets(name);
    Experiment::default().evaluate_on(&[settings], &train, &test).unwrap().methods[0].accuracy
}

#[test]
fn the_paper_preset_reaches_the_known_optima() {
    let paper = DtwLmnn::default().with_preset(Preset::Paper).with_calibration(false);
    let wine = Reader::default().read_table(data("wine.csv")).unwrap();
    let [motions, vowels] = ["BasicMotions", "JapaneseVowels"].map(|name| paper.fit(&sets(name)[0]));
    for (model, expected) in [(motions, 160.2938), (vowels, 1512.314), (paper.fit(&wine), 516.7437)] {
        let optimum = model.unwrap().optimum().unwrap().clone();
        assert_relative_eq!(optimum.objective, expected, max_relative = 1e-4);
        assert!(optimum.lower_bound.unwrap() <= expected);
    }
}

#[test]
fn dependent_dtw_gives_the_published_accuracy() {
    let table = std::fs::read_to_string(oracle("published-accuracy.csv")).unwrap();
    let published = table.lines().find_map(|row| row.strip_prefix("BasicMotions,")?.split(',').next()).unwrap();
    let ours = accuracy(DtwLmnn::default().with_method(Method::DtwKnn).with_k(1), "BasicMotions");
    assert_eq!(ours.to_string(), published);
}

#[test]
fn the_default_recognises_nearly_all_of_both_test_sets() {
    for name in ["BasicMotions", "JapaneseVowels"] {
        assert!(accuracy(DtwLmnn::default(), name) > 0.95, "{name}");
    }
}

#[test]
fn lmnn_cuts_the_error_on_wine() {
    let wine = Reader::default().read_table(data("wine.csv")).unwrap();
    let methods = [Method::Lmnn, Method::Knn].map(|method| DtwLmnn::default().with_method(method));
    let scores = Experiment::default().with_holdout(0.3).with_repeats(20).evaluate(&methods, &wine).unwrap().methods;
    assert!(scores[0].accuracy > 0.94 && scores[1].accuracy < 0.8);
}
