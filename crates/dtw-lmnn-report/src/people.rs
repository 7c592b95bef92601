//! Who was studied, how well each person was recognised, and the ROC curve.

use dtw_lmnn::{Adjustment, Evaluation, MethodScore};
use maud::{Markup, html};

use crate::axes::{Axes, FOOT};
use crate::figure::{Figure, header, row, table};
use crate::plot::{colour, dashed, legend, mark};
use crate::text::{amount, signed};

/// Past so many classes, the first table has a row for each, and no covariates.
const WIDEST: usize = 5;

/// The people and the samples of each class, and any covariates.
pub(crate) fn first_table(evaluation: &Evaluation, adjustment: Option<&Adjustment>, samples: &str) -> Markup {
    let sizes = &evaluation.class_sizes;
    let each = |name: &str, cell: &dyn Fn(usize) -> String| {
        [name.into()].into_iter().chain((0..sizes.len()).map(cell)).collect::<Vec<String>>()
    };
    let mut rows = Vec::from_iter((evaluation.groups > 0).then(|| each("People", &|at| sizes[at].people.to_string())));
    rows.push(each(samples, &|at| sizes[at].samples.to_string()));
    for one in adjustment.iter().flat_map(|own| &own.covariates) {
        let spread = |[mean, deviation]: [f64; 2]| {
            let decimals = amount(deviation, None).split_once('.').map_or(1, |(_, digits)| digits.len());
            if (1e-3..1e6).contains(&deviation) {
                format!("{mean:.decimals$} ({deviation:.decimals$})")
            } else {
                signed(mean, None)
            }
        };
        rows.extend(
            (!one.means.is_empty()).then(|| each(&format!("{}, mean (SD)", one.name), &|at| spread(one.means[at]))),
        );
        rows.extend(
            one.counts
                .iter()
                .map(|(value, counts)| each(&format!("{}: {value}", one.name), &|at| counts[at].to_string())),
        );
        rows.extend(
            one.missing
                .iter()
                .any(|&count| count > 0)
                .then(|| each(&format!("{}: missing", one.name), &|at| one.missing[at].to_string())),
        );
    }
    let mut all = [vec![each("", &|at| sizes[at].class.clone())], rows].concat();
    if sizes.len() > WIDEST {
        all = (0..=sizes.len()).map(|at| all.iter().map(|row| row[at].clone()).collect()).collect();
    }
    let names = all.remove(0);
    html! { div #people { (table("Table 1. What was studied.", &Vec::from_iter(names.iter().map(String::as_str)), all)) } }
}

/// Each person's accuracy, from the best to the worst, marked by their class if they have one.
pub(crate) fn by_person(score: &MethodScore) -> Figure {
    let classes = score.confusion.classes();
    let class_of: std::collections::HashMap<_, _> =
        score.predictions.iter().map(|one| (one.group.as_deref(), &one.truth)).collect();
    let is_marked = score.group_accuracy.is_some() && classes.len() <= WIDEST;
    let class = |name: &str| {
        classes.iter().position(|class| is_marked && class_of.get(&Some(name)) == Some(&class)).unwrap_or(0)
    };
    let mut all = Vec::from_iter(&score.by_group);
    all.sort_by(|a, b| b.accuracy.total_cmp(&a.accuracy));
    let axes = Axes::new([0.0, all.len() as f64 + 1.0], [0.0, 100.0], [10.0, 200.0]).counted();
    let names = Vec::from_iter(classes.iter().filter(|_| is_marked).map(String::as_str));
    let (key, key_height) = legend(&names, 200.0 + FOOT, |place, class| mark(place, class, 3.0, false));
    let drawing = html! {
        (axes.frame(["people, from the best recognised to the worst", "% of their samples right"]))
        @for (rank, one) in (1..).zip(&all).step_by(all.len().div_ceil(1_000)) {
            g { title { (one.name) } (mark(axes.at([f64::from(rank), 100.0 * one.accuracy]), class(&one.name), 3.0, false)) }
        }
        (key)
    };
    Figure {
        id: "by-person".into(),
        title: "Each person".into(),
        caption: "A mark is one person, who was held out of training.".into(),
        height: 200.0 + FOOT + key_height,
        drawing,
        numbers: [header(&["group", "accuracy"])]
            .into_iter()
            .chain(all.iter().map(|one| row(&[&one.name], [one.accuracy])))
            .collect(),
    }
}

pub(crate) fn roc(score: &MethodScore) -> Option<Figure> {
    let (two, axes) = (score.two_classes.as_ref()?, Axes::new([0.0, 1.0], [0.0, 1.0], [10.0, 300.0]));
    let drawing = html! {
        (axes.frame(["1 − specificity", "sensitivity"])) (dashed(axes.at([0.0; 2]), axes.at([1.0; 2])))
        (axes.curve(two.roc.iter().copied(), colour(0), 2.4))
        (mark(axes.at([1.0 - two.specificity, two.sensitivity]), 4, 4.5, false))
    };
    let interval = two
        .auc_interval
        .map(|[low, high]| format!(" (95% interval: {low:.2} to {high:.2}, by the jackknife over people or samples)"));
    Some(Figure {
        id: "roc".into(),
        title: format!("ROC curve for “{}”", two.positive),
        caption: format!(
            "The held-out scores of all splits. The area is {:.2}{}. The mark is the classifier's own threshold.",
            two.auc,
            interval.unwrap_or_default()
        ),
        height: 300.0 + FOOT,
        drawing,
        numbers: [header(&["false_positive_rate", "sensitivity"])]
            .into_iter()
            .chain(two.roc.iter().map(|&point| row(&[], point)))
            .collect(),
    })
}
