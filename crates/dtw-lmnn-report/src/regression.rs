//! How well a number is predicted: against the truth, and as Bland and Altman (1986) draw it.

use dtw_lmnn::{ChannelRelevance, HeldOutValue, RegressionResults};
use maud::{Markup, html};

use crate::axes::{Axes, FOOT, extent};
use crate::figure::{Figure, header, row, table};
use crate::plot::{colour, dashed, label};
use crate::sentences::{Curves, differences_in, with_p};
use crate::text::{amount, listed, percent, signed};
use crate::{methods, movement};

/// The most predictions that are drawn, and channels that are listed.
const MOST_POINTS: usize = 2_000;
const LISTED: usize = 10;

fn curves(found: &RegressionResults) -> Option<Curves<'_>> {
    Some(Curves {
        channels: &found.channels,
        movement: found.movement.as_ref()?,
        classes: vec!["lower target", "upper target"],
    })
}

/// What was found, in a few sentences.
pub fn sentences(found: &RegressionResults) -> Vec<String> {
    let [score] = &found.methods;
    let [mae, baseline, rmse] = [score.mae, score.baseline_mae, score.rmse].map(|size| amount(size, None));
    let interval =
        score.interval.map(|ends| format!(" (95% interval: {})", ends.map(|end| amount(end, None)).join(" to ")));
    let verdict = if score.beats_baseline {
        "The method beats that"
    } else {
        "The method does not beat the mean, so its predictions say nothing"
    };
    let mut all = vec![
        format!(
            "On samples that it was not trained on, the mean absolute error is {mae}{}.",
            interval.unwrap_or_default()
        ),
        format!("Always guessing the mean gives {baseline}. {verdict} ({}).", with_p(score.p_value)),
        format!(
            "The root mean squared error is {rmse}, R² is {:.2}, and Spearman's correlation is {:.2}.",
            score.r2, score.spearman
        ),
    ];
    all.extend(score.coverage.map(|share| format!("The 90% intervals hold {} of the true values.", percent(share))));
    all.extend(
        (score.unknown > 0.0)
            .then(|| format!("{} would get no value, and are scored as if they did.", percent(score.unknown))),
    );
    all.extend(
        (found.groups == 0).then(|| "With no groups kept apart, the figures may not hold for new subjects.".into()),
    );
    let leading = leading(found).into_iter().take(4).map(|(name, relevance)| format!("{name} {relevance:.2}"));
    all.extend(score.beats_baseline.then(|| format!("The predictions rest most on: {}.", listed(leading, 4))));
    all.extend(curves(found).iter().flat_map(differences_in));
    all
}

fn leading(found: &RegressionResults) -> Vec<(&str, f64)> {
    let channels =
        found.channels.iter().map(|ChannelRelevance { caption, relevance, .. }| (&*caption.title, *relevance));
    let mut all =
        Vec::from_iter(channels.chain([("the duration", found.relevance_of_duration)]).filter(|one| one.1 > 0.0));
    all.sort_by(|a, b| b.1.total_cmp(&a.1));
    all
}

pub(crate) fn content(found: &RegressionResults, warnings: &Markup) -> Markup {
    let (all, leading) = (&found.methods[0].predictions, leading(found));
    let rows = leading.iter().take(LISTED).map(|(name, relevance)| vec![name.to_string(), format!("{relevance:.2}")]);
    let caption = format!(
        "What each adds to the held-out predictions' covariance with the target, where the largest is 1. Features that mix channels have {:.2}.",
        found.relevance_of_mixtures
    );
    html! {
        section #finding { ul { @for sentence in sentences(found) { li { (sentence) } } } }
        section #protocol {
            p.note { "Tested by " (found.protocol.to_string()) ", on " (found.samples) " samples" @if found.groups > 0 { " of " (found.groups) " people" } "." }
            (warnings)
        }
        div.figures { (against_truth(all)) (agreement(all)) }
        @if !leading.is_empty() { h2 { "Which channels matter" } (table(&caption, &["Channel", "Relevance"], rows)) }
        @if let Some(curves) = curves(found) { (movement::section(&curves, "When the movement goes with the target")) }
        (methods::of_regression(found))
    }
}

fn dots(axes: Axes, points: &[[f64; 2]]) -> Markup {
    html! {
        @for &point in points.iter().step_by(points.len().div_ceil(MOST_POINTS).max(1)) {
            @let [x, y] = axes.at(point);
            circle cx=(x) cy=(y) r="3" fill=(colour(0)) opacity="0.55" {}
        }
    }
}

fn numbers(all: &[HeldOutValue]) -> Vec<Vec<String>> {
    [header(&["sample", "true", "predicted"])]
        .into_iter()
        .chain(all.iter().map(|one| row(&[&one.sample], [one.truth, one.value])))
        .collect()
}

fn against_truth(all: &[HeldOutValue]) -> Figure {
    let points = Vec::from_iter(all.iter().map(|one| [one.truth, one.value]));
    let ends = extent(points.iter().flatten().copied());
    let axes = Axes::new(ends, ends, [10.0, 300.0]);
    Figure {
        id: "predicted".into(),
        title: "Predicted against true values".into(),
        caption: "Each dot was held out of training. On the dashed line, it would be exact.".into(),
        height: 300.0 + FOOT,
        drawing: html! { (axes.frame(["true", "predicted"])) (dashed(axes.at([ends[0]; 2]), axes.at([ends[1]; 2]))) (dots(axes, &points)) },
        numbers: numbers(all),
    }
}

fn agreement(all: &[HeldOutValue]) -> Figure {
    let points = Vec::from_iter(all.iter().map(|one| [one.truth.midpoint(one.value), one.value - one.truth]));
    let bias = points.iter().map(|point| point[1]).sum::<f64>() / points.len() as f64;
    let reach = 1.96 * points.iter().fold(0.0, |sum, point| (point[1] - bias).hypot(sum))
        / (points.len() as f64 - 1.0).max(1.0).sqrt();
    let (levels, across) = ([bias - reach, bias, bias + reach], extent(points.iter().map(|point| point[0])));
    let axes = Axes::new(across, extent(points.iter().map(|point| point[1]).chain(levels)), [16.0, 300.0]);
    let drawing = html! {
        (axes.frame(["mean of true and predicted", "predicted less true"])) (dots(axes, &points))
        @for level in levels {
            @let [left, right] = across.map(|x| axes.at([x, level]));
            (dashed(left, right)) (label([right[0], right[1] - 8.0], "end", &signed(level, None)))
        }
    };
    Figure {
        id: "bland-altman".into(),
        title: "Bland–Altman plot".into(),
        caption: "The lines are the bias, and the 95% limits of agreement. A model that hedges toward the mean makes the dots slope down.".into(),
        height: 300.0 + FOOT,
        drawing,
        numbers: numbers(all),
    }
}
