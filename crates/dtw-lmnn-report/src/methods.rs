//! A paragraph for a paper's methods. Every clause follows from the results, so it says what was really run.

use dtw_lmnn::{Evaluation, Explanation, Movement, RegressionResults};
use maud::{Markup, html};

use crate::text::listed;

const PRODUCT: &str = concat!("dtw-lmnn ", env!("CARGO_PKG_VERSION"));

fn section(sentences: Vec<String>) -> Markup {
    html! { section #methods-text { h2 { "Methods" } p.note { (sentences.join(" ")) } } }
}

fn sample(samples: usize, groups: usize, protocol: &str) -> String {
    let people = if groups > 0 { format!(" from {groups} people") } else { ", with no people named,".into() };
    format!("We analysed {samples} samples{people} with {PRODUCT}. Models were tested by {protocol}.")
}

fn cycles(movement: Option<&Movement>) -> Option<String> {
    movement.filter(|movement| movement.is_of_cycles).map(|_| {
        "Each recording was first cut into its cycles by aligning it with its own repeated pattern, at one phase for all \
         recordings and without their labels; each cycle is a sample. That phase is found from the data, and is not an \
         anatomical event. Frames that lie in no whole cycle were not used."
            .into()
    })
}

fn classifier(evaluation: &Evaluation) -> Vec<String> {
    let (first, settings) = (&evaluation.methods[0], &evaluation.methods[0].settings);
    let frames = settings.frames.map(|frames| format!(" at {frames} frames")).unwrap_or_default();
    let compared = match (settings.templates, &settings.distance) {
        (Some(_), _) => format!(
            "Each sample was aligned by dynamic time warping{frames} with averaged templates of each class, which were \
             made from the training fold."
        ),
        (None, Some(_)) => format!("Samples were compared in pairs{frames}, by the method {}.", first.name),
        (None, None) => format!("Samples were rows of features, compared by the method {}.", first.name),
    };
    let mut all = vec![sample(evaluation.samples, evaluation.groups, &evaluation.protocol.to_string())];
    all.extend(
        (!evaluation.preparation.is_empty()).then(|| format!("Preparation: {}.", evaluation.preparation.join("; "))),
    );
    all.push(compared);
    all.extend(first.name.contains("lmnn").then(|| {
        format!("The features' weights were learned by large-margin nearest neighbour (Weinberger and Saul 2009; k = {}, c = {}).", settings.k, settings.c)
    }));
    all.push(match settings.templates {
        Some(_) => "A linear ridge gave the class, from those costs and from summaries of each channel.".into(),
        None => format!("The classifier was {}.", settings.classifier.as_deref().unwrap_or("the user's own")),
    });
    all.push(format!(
        "Channel scales were fitted without labels on all samples; all else on the training fold. The accuracy's 95% \
         interval is Clopper and Pearson's, {}. The binomial test against chance is stricter than that interval under \
         cross-validation, as it allows for the folds' dependence. The seed was {}.",
        if evaluation.groups > 0 {
            "for the number of independent samples that the people's amount to"
        } else {
            "with each sample counted once"
        },
        settings.seed
    ));
    all
}

fn tests(movement: &Movement) -> Vec<String> {
    let unit = if movement.by_subject {
        "each person's mean in a class as one observation"
    } else {
        "each sample as one observation"
    };
    let mut all = vec![format!(
        "{} samples were warped to one time axis without their labels, and compared by t statistics at 101 points of each \
         channel, in each channel's range, and in duration, with {unit}. P-values are from the largest |t| of all those \
         in {} random draws (Westfall and Young 1993), and so hold the family-wise error at 5%. The draws leave \
         a p-value near 0.05 uncertain by {:.3} (one standard error).",
        movement.recordings,
        movement.shuffles,
        (0.05 * 0.95 / movement.shuffles.max(1) as f64).sqrt()
    )];
    all.extend(movement.adjustment.iter().map(|own| {
        format!(
            "These tests allow linearly for {}, by Huh and Jhun's (2001) permutation scheme, on the {} with no missing \
             value; {} were left out, with all their samples. The classifier does not allow for them.",
            listed(own.covariates.iter().map(|one| &one.name), usize::MAX),
            own.kept,
            own.left_out
        )
    }));
    all.push("Effect sizes are Cohen's d, over the spread of those observations within the classes. They and their 95% intervals are not corrected for the search, and so overstate what it picked.".into());
    all.extend(
        (!movement.uncut.is_empty())
            .then(|| "Differences in time are not reported for recordings that hold several cycles.".into()),
    );
    all
}

pub(crate) fn of_evaluation(evaluation: &Evaluation) -> Markup {
    section(classifier(evaluation))
}

pub(crate) fn of_explanation(found: &Explanation) -> Markup {
    let mut all = classifier(&found.evaluation);
    all.splice(1..1, cycles(found.movement.as_ref()));
    all.extend(
        (found.permutations > 0).then(|| {
            format!("Each channel's weight was tested against {} shuffles of the labels.", found.permutations)
        }),
    );
    all.extend(found.movement.iter().flat_map(tests));
    section(all)
}

pub(crate) fn of_regression(found: &RegressionResults) -> Markup {
    let mut all = vec![sample(found.samples, found.groups, &found.protocol.to_string())];
    all.extend(cycles(found.movement.as_ref()));
    all.push(match &*found.methods[0].name {
        "lmnn" => "A ridge regression predicted the target from each column, as a line with five bends.".into(),
        _ => "Each sample was aligned by dynamic time warping with averaged templates of up to four ranges of the target. A \
              linear ridge predicted the target from those costs, summaries of each channel, and the duration."
            .into(),
    });
    all.push(format!(
        "Its penalty was chosen within each training fold. Its absolute errors were compared with those of the training \
         fold's mean by a one-sided t-test, in which each {} counts once.",
        if found.groups > 0 { "person" } else { "sample" }
    ));
    all.extend(found.movement.iter().map(|_| "For the curves, samples were split at the median target.".into()));
    all.extend(found.movement.iter().flat_map(tests));
    section(all)
}
