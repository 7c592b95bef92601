//! Recordings without their labels: a map, each cluster's template, and the odd ones.

use dtw_lmnn::{Exploration, Explored};
use maud::{Markup, html};

use crate::axes::{Axes, FOOT, extent};
use crate::figure::{Figure, header, row, table};
use crate::plot::{GRID, INK, WIDTH, colour, fit, label, legend, mark};

const HEIGHT: f64 = 380.0;
/// The most recordings on the map, the oddest that are listed, and the clusters whose templates are drawn.
const MOST_POINTS: usize = 3_000;
const LISTED: usize = 10;
const MOST_CLUSTERS: usize = 36;

/// What was found, in a few sentences.
pub fn sentences(found: &Exploration) -> Vec<String> {
    let (count, odd) = (found.clusters.len(), found.samples.iter().filter(|one| one.is_odd).count());
    let mut all = vec![format!("Odd recordings: {odd} of {}.", found.samples.len())];
    all.push(match (found.is_clear, count) {
        (true, _) => format!("There are {count} clear clusters."),
        (false, 1) => "There are no clear clusters.".into(),
        (false, _) => {
            format!("The {count} clusters are not clear: k-means would cut evenly spread recordings as cleanly.")
        }
    });
    all.extend(found.follows_subject.then(|| {
        "Each subject's recordings stay in one cluster, so the clusters may merely tell people apart.".into()
    }));
    all.extend(
        found.agreement_with_labels.map(|index| {
            format!("The clusters agree with the labels by {index:.2}, where 0 is chance and 1 is in full.")
        }),
    );
    all
}

/// The oddest recordings, as rows under this header.
pub fn oddest(found: &Exploration) -> ([&'static str; 3], Vec<Vec<String>>) {
    let cells = |one: &Explored| {
        let why = match one.odd_in {
            "size" => format!("how much {} moves", one.channel),
            "level" => format!("the level of {}", one.channel),
            "unit" => "the size of all values, as in other units".into(),
            "end" => "where it ends, as if it were cut off".into(),
            "length" => "its length".into(),
            "channel" => one.channel.clone(),
            _ => format!("the whole movement, most of all {}", one.channel),
        };
        vec![one.sample.clone(), format!("{:.1}{}", one.oddness, if one.is_odd { " (odd)" } else { "" }), why]
    };
    (["Recording", "Oddness", "Oddest in"], ranked(found).into_iter().take(LISTED).map(cells).collect())
}

fn ranked(found: &Exploration) -> Vec<&Explored> {
    let mut all = Vec::from_iter(&found.samples);
    all.sort_by(|a, b| b.oddness.total_cmp(&a.oddness));
    all
}

pub(crate) fn content(found: &Exploration, warnings: &Markup) -> Markup {
    let ((columns, rows), channels) = (oddest(found), telling_channels(found));
    html! {
        section #finding { p { (sentences(found).join(" ")) } }
        section #protocol { (warnings) }
        div.figures {
            (map(found))
            div.words { h3 { "The oddest" } (table("Oddness is in robust standard deviations. From 5 on, a recording is called odd.", &columns, rows)) }
        }
        h2 { "Each cluster's template" }
        div.figures { @for at in 0..found.clusters.len().min(MOST_CLUSTERS) { (template(found, at, &channels)) } }
    }
}

fn map(found: &Exploration) -> Figure {
    // The odd ones may lie far off, and are then drawn at the edge.
    let usual = Vec::from_iter(found.samples.iter().filter(|one| !one.is_odd).map(|one| one.place));
    let fitted = fit(&usual, [24.0, 24.0, WIDTH - 24.0, HEIGHT - 24.0]);
    let place = |one: &Explored| {
        let [x, y] = fitted(one.place);
        [x.clamp(8.0, WIDTH - 20.0), y.clamp(8.0, HEIGHT - 8.0)]
    };
    let names = Vec::from_iter((1..=found.clusters.len().min(MOST_CLUSTERS)).map(|number| format!("cluster {number}")));
    let (key, key_height) = legend(&Vec::from_iter(names.iter().map(String::as_str)), HEIGHT + 4.0, |place, at| {
        mark(place, at, 3.5, false)
    });
    let drawing = html! {
        rect x="1" y="1" width=(WIDTH - 2.0) height=(HEIGHT - 2.0) fill="none" stroke=(GRID) {}
        @for one in found.samples.iter().step_by(found.samples.len().div_ceil(MOST_POINTS).max(1)).filter(|one| !one.is_odd) {
            g { title { (one.sample) } (mark(place(one), one.cluster - 1, 3.0, false)) }
        }
        @for (rank, one) in (1..=100).zip(ranked(found)).filter(|(_, one)| one.is_odd) {
            @let [x, y] = place(one);
            g fill=(INK) { title { (one.sample) } (mark([x, y], one.cluster - 1, 5.0, true)) (label([x + 7.0, y], "start", &rank.to_string())) }
        }
        (key)
    };
    let numbers = found
        .samples
        .iter()
        .map(|one| row(&[&one.sample], [one.cluster as f64, one.oddness, one.place[0], one.place[1]]));
    Figure {
        id: "map".into(),
        title: "The recordings on a map".into(),
        caption: "Near marks are alike, but two dimensions cannot show all. The odd ones are hollow, with their rank."
            .into(),
        height: HEIGHT + 4.0 + key_height,
        drawing,
        numbers: [header(&["sample", "cluster", "oddness", "x", "y"])].into_iter().chain(numbers).collect(),
    }
}

/// The three channels that move most in the templates.
fn telling_channels(found: &Exploration) -> Vec<usize> {
    let range = |channel: usize| -> f64 {
        let ends = found
            .clusters
            .iter()
            .filter_map(|one| one.template.channel_values(channel))
            .map(|own| extent(own.iter().copied()));
        ends.map(|[low, high]| high - low).sum()
    };
    let mut all = Vec::from_iter(
        (0..found.clusters.first().map_or(0, |one| one.template.channels().len())).map(|at| (range(at), at)),
    );
    all.sort_by(|a, b| b.0.total_cmp(&a.0));
    all.into_iter().take(3).map(|(_, at)| at).collect()
}

fn template(found: &Exploration, place: usize, channels: &[usize]) -> Figure {
    let (cluster, series) = (&found.clusters[place], &found.clusters[place].template);
    let all = found.clusters.iter().flat_map(|one| channels.iter().filter_map(|&at| one.template.channel_values(at)));
    let axes = Axes::new([0.0, 100.0], extent(all.flatten().copied()), [6.0, 130.0]);
    let points = |at: usize| {
        let values = series.channel_values(at).unwrap_or_default().iter().enumerate();
        values
            .map(|(frame, &value)| [100.0 * frame as f64 / (series.frames() - 1).max(1) as f64, value])
            .step_by(series.frames().div_ceil(200))
    };
    let names = Vec::from_iter(channels.iter().map(|&at| series.channels()[at].name()));
    let (key, key_height) = legend(&names, 130.0 + FOOT, |place, at| crate::plot::swatch(place, colour(at)));
    let drawing = html! {
        (axes.frame(["% of the movement", ""]))
        @for (rank, &at) in channels.iter().enumerate() { (axes.curve(points(at), colour(rank), 2.0)) }
        (key)
    };
    let numbers = channels.iter().zip(&names).flat_map(|(&at, name)| points(at).map(|point| row(&[name], point)));
    let typical = cluster.typical.as_ref().map(|name| format!(" The most typical is {name}.")).unwrap_or_default();
    Figure {
        id: format!("cluster-{}", place + 1),
        title: format!("Cluster {}: {} recordings", place + 1, cluster.size),
        caption: format!("The channels that move most, on one scale for all clusters.{typical}"),
        height: 130.0 + FOOT + key_height,
        drawing,
        numbers: [header(&["channel", "percent", "value"])].into_iter().chain(numbers).collect(),
    }
}
