//! Each take with its cuts, and the repetitions laid over each other.

use dtw_lmnn::{Labels, curves::POINTS, features::Resampler, stream::Cut};
use maud::{Markup, html};

use crate::axes::{Axes, FOOT, extent};
use crate::figure::{Figure, header, row};
use crate::plot::{GREY, INK, colour};

/// The most takes that are drawn, and the most repetitions in one figure.
const MOST_TAKES: usize = 200;
const MOST_LINES: usize = 120;
/// A take is drawn through at most about so many points.
const DRAWN: usize = 1_000;
const SHADES: [&str; 2] = ["#cfe5f3", "#fbe9c6"];

pub(crate) fn content(cuts: &[Cut], warnings: &Markup) -> Markup {
    let (total, none) =
        (cuts.iter().map(|cut| cut.count).sum::<usize>(), cuts.iter().filter(|cut| cut.count == 0).count());
    let alike = Labels::new(cuts.iter().map(|cut| format!("{:?}", (&cut.label, &cut.channel)))).members();
    let alike =
        alike.iter().map(|members| Vec::from_iter(members.iter().map(|&at| &cuts[at]).filter(|cut| cut.count > 0)));
    html! {
        section #finding {
            p {
                "Takes: " (cuts.len()) ". Repetitions: " (total) "."
                @if none > 0 { " Takes in which none was found: " (none) "." }
            }
        }
        section #protocol { (warnings) }
        @if total > 0 {
            h2 { "The repetitions laid over each other" }
            div.figures { @for (at, cuts) in alike.filter(|cuts| !cuts.is_empty()).enumerate() { (overlay(&cuts, at)) } }
        }
        h2 { "Each take" }
        @if cuts.len() > MOST_TAKES { p.note { "Only the first " (MOST_TAKES) " are drawn." } }
        div.figures { @for (at, cut) in cuts.iter().take(MOST_TAKES).enumerate() { (take(cut, at)) } }
    }
}

fn overlay(cuts: &[&Cut], place: usize) -> Figure {
    let mut resampler = Resampler::default();
    let all = cuts.iter().flat_map(|cut| cut.repetitions.iter().map(|frames| &cut.trace[frames.clone()]));
    let all = Vec::from_iter(all.map(|values| resampler.resample(values, POINTS).to_vec()));
    let mean = |at: usize| all.iter().map(|one| one[at] / all.len() as f64).sum::<f64>();
    let (mean, drawn) = (Vec::from_iter((0..POINTS).map(mean)), all.iter().step_by(all.len().div_ceil(MOST_LINES)));
    let axes = Axes::new([0.0, 100.0], extent(drawn.clone().flatten().chain(&mean).copied()), [10.0, 200.0]);
    let points = |values: &[f64]| Vec::from_iter((0..).zip(values).map(|(at, &value)| [f64::from(at), value]));
    let drawing = html! {
        (axes.frame(["% of the repetition", &cuts[0].channel]))
        g opacity="0.45" { @for one in drawn.clone() { (axes.curve(points(one), GREY, 0.8)) } }
        (axes.curve(points(&mean), colour(0), 2.6))
    };
    let numbers = points(&mean).into_iter().map(|point| row(&[], point));
    Figure {
        id: format!("repetitions-{}", place + 1),
        title: cuts[0].label.clone().unwrap_or_else(|| "Repetitions".into()),
        caption: format!("The mean of {} repetitions is blue, and {} of them are grey.", all.len(), drawn.count()),
        height: 200.0 + FOOT,
        drawing,
        numbers: [header(&["percent", "mean"])].into_iter().chain(numbers).collect(),
    }
}

fn take(cut: &Cut, place: usize) -> Figure {
    let axes = Axes::new([0.0, cut.trace.len() as f64], extent(cut.trace.iter().copied()), [6.0, 90.0]);
    // Each stretch of a long take is drawn by its extremes, so that no peak is lost.
    let step = (2 * cut.trace.len()).div_ceil(DRAWN).max(1);
    let stretch = |(at, values): (usize, &[f64])| match values {
        _ if step <= 2 => {
            Vec::from_iter(values.iter().zip(at * step..).map(|(&value, frame)| [frame as f64 + 0.5, value]))
        }
        _ if values.iter().all(|value| value.is_nan()) => vec![[0.0, f64::NAN]],
        [first, .., last] if first > last => {
            extent(values.iter().copied()).iter().rev().map(|&y| [(at * step) as f64, y]).collect()
        }
        _ => extent(values.iter().copied()).map(|y| [(at * step) as f64, y]).into(),
    };
    let drawing = html! {
        @for (at, frames) in cut.repetitions.iter().take(DRAWN).enumerate() {
            (axes.shade([frames.start as f64, frames.end as f64], SHADES[at % 2]))
        }
        (axes.frame(["frame", ""]))
        (axes.curve(cut.trace.chunks(step).enumerate().flat_map(stretch), INK, 1.0))
    };
    let numbers = cut.repetitions.iter().map(|frames| row(&[], [frames.start as f64 + 1.0, frames.end as f64]));
    let label = cut.label.as_ref().map(|label| format!(" ({label})")).unwrap_or_default();
    Figure {
        id: format!("take-{}", place + 1),
        title: format!("{}{label}: {}", cut.sample, cut.count),
        caption: format!("The channel is {}. Each shaded stretch is a repetition.", cut.channel),
        height: 90.0 + FOOT,
        drawing,
        numbers: [header(&["first", "last"])].into_iter().chain(numbers).collect(),
    }
}
