//! The stick figure, or the cloud of markers.

use std::collections::{HashMap, HashSet};

use dtw_lmnn::{Explanation, prepare::Body};
use maud::html;

use crate::figure::{Figure, header, row};
use crate::plot::{GREY, INK, WIDTH, fit, label, line, px, shade, shortened};
use crate::{sentences::are_nearly_equal, text::is_shrunk};

const BOTTOM: f64 = 400.0;
/// The most joints that are named beside the body.
const NAMED: usize = 8;
/// The most joints that are moved apart.
const SPREAD: usize = 200;

pub(crate) fn figure(body: &Body, found: &Explanation) -> Figure {
    let trusted = found.evaluation.methods[0].beats_chance;
    let (measure, by_joint) = crate::text::joints(found);
    let by_joint: HashMap<&str, f64> = by_joint.into_iter().collect();
    let chosen = found.channels.iter().filter(|channel| found.selected.contains(&channel.name));
    let selected: HashSet<&str> = chosen.filter_map(|channel| channel.joint.as_deref()).collect();
    drawn(body, (measure, &by_joint), &selected, trusted, caption(body, found, &by_joint))
}

/// The body, with each joint marked by some `measure` from 0 to 1 if that is `trusted`.
pub(crate) fn drawn(
    body: &Body,
    (measure, by_joint): (&str, &HashMap<&str, f64>),
    selected: &HashSet<&str>,
    trusted: bool,
    caption: String,
) -> Figure {
    let name = |at: usize| body.points[at].name.as_str();
    let relevance = |at: usize| by_joint.get(name(at)).copied();

    let points: Vec<[f64; 2]> = body.points.iter().map(|point| [point.x, point.y]).collect();
    let mut places: Vec<[f64; 2]> =
        points.iter().copied().map(fit(&points, [115.0, 25.0, WIDTH - 115.0, BOTTOM - 10.0])).collect();
    // The most relevant are drawn last, on top.
    let mut joints: Vec<(usize, f64)> = (0..places.len()).filter_map(|at| Some((at, relevance(at)?))).collect();
    joints.sort_by(|a, b| a.1.total_cmp(&b.1));
    let radius = |relevance: f64| if trusted { (4.0 + 6.0 * relevance).round() } else { 4.0 };
    let extent =
        |&(at, relevance): &(usize, f64)| (at, radius(relevance) + if selected.contains(name(at)) { 4.5 } else { 0.5 });
    spread(&mut places, &joints.iter().map(extent).collect::<Vec<_>>());
    let named: Vec<usize> = joints
        .iter()
        .rev()
        .filter(|joint| joint.1 >= 0.1)
        .take(if trusted { NAMED } else { 0 })
        .map(|&(at, _)| at)
        .collect();

    let drawing = html! {
        g stroke-width="3" stroke-linecap="round" {
            @for &[from, to] in &body.bones { (line(places[from], places[to], GREY)) }
        }
        @for (at, [x, y]) in beside(&named, &places) {
            @let (anchor, gap) = if x < WIDTH / 2.0 { ("end", -3.0) } else { ("start", 3.0) };
            g stroke-width="0.5" { (line([x, y], places[at], GREY)) }
            (label([x + gap, y], anchor, &shortened(name(at), 16)))
        }
        @for &(at, relevance) in &joints {
            @let ([x, y], radius) = (places[at].map(px), radius(relevance));
            @if selected.contains(name(at)) {
                circle.selected cx=(x) cy=(y) r=(radius + 3.0) fill="white" stroke="#d55e00" stroke-width="2.5" {}
            }
            circle cx=(x) cy=(y) r=(radius) fill=(if trusted { shade(relevance) } else { GREY.into() }) stroke=(INK)
                stroke-width="0.5" { title { (format!("{} {relevance:.2}", name(at))) } }
        }
        @if trusted {
            @for step in 0..40 {
                rect x=(180 + 4 * step) y=(BOTTOM + 26.0) width="4.5" height="10" fill=(shade(f64::from(step) / 39.0)) {}
            }
            (label([174.0, BOTTOM + 31.0], "end", "least")) (label([346.0, BOTTOM + 31.0], "start", "most"))
        }
        @if !selected.is_empty() {
            circle cx="410" cy=(BOTTOM + 31.0) r="6" fill="white" stroke="#d55e00" stroke-width="2.5" {}
            (label([422.0, BOTTOM + 31.0], "start", "selected"))
        }
    };
    let numbers = joints.iter().rev().map(|&(at, relevance)| {
        row(&[name(at)], [relevance, f64::from(selected.contains(name(at))), points[at][0], points[at][1]])
    });
    Figure {
        id: "body".into(),
        title: "On the body".into(),
        caption,
        height: BOTTOM + 44.0,
        drawing,
        numbers: [header(&["joint", measure, "selected", "x", "y"])].into_iter().chain(numbers).collect(),
    }
}

fn caption(body: &Body, found: &Explanation, by_joint: &HashMap<&str, f64>) -> String {
    let mut caption = match found.evaluation.methods[0].beats_chance {
        true if is_shrunk(found) => "The weight that learning added to each joint.",
        true => "Each joint's weight, summed over its channels.",
        false => "The accuracy does not beat chance, so no joint is marked.",
    }
    .to_owned();
    if !found.selected.is_empty() {
        caption += " On the training data, the selected joints did as well as all.";
    }
    if are_nearly_equal(found) {
        caption += " The weights are nearly equal, so the colours show small differences.";
    }
    let is_drawn = |name: &str| body.points.iter().any(|point| point.name == name);
    for joint in
        found.joints.iter().filter(|joint| !is_drawn(&joint.name) && by_joint[joint.name.as_str()] >= 0.1).take(NAMED)
    {
        caption +=
            &format!(" Not drawn: {}, with {:.0}% of the most.", joint.name, 100.0 * by_joint[joint.name.as_str()]);
    }
    if !body.bones.is_empty() && body.points.iter().all(|point| point.parent.is_none()) {
        caption += " The bones follow the joints' names.";
    }
    caption + " The subject's left is on your right. Joints that would overlap are moved apart."
}

/// Pushes `discs` apart until none hides another. Each is an index into `places`, and a radius.
fn spread(places: &mut [[f64; 2]], discs: &[(usize, f64)]) {
    let discs = &discs[discs.len().saturating_sub(SPREAD)..];
    for _ in 0..60 {
        for (rank, &(a, first)) in discs.iter().enumerate() {
            for &(b, second) in &discs[..rank] {
                let [x, y] = [0, 1].map(|axis| places[a][axis] - places[b][axis]);
                let (push, (sin, cos)) = ((first + second - x.hypot(y)).max(0.0) / 2.0, y.atan2(x).sin_cos());
                places[a] = [places[a][0] + push * cos, places[a][1] + push * sin];
                places[b] = [places[b][0] - push * cos, places[b][1] - push * sin];
            }
        }
    }
}

/// Places for the names of `joints`, in a column on each side, so that none overlap.
fn beside(joints: &[usize], places: &[[f64; 2]]) -> Vec<(usize, [f64; 2])> {
    const LINE: f64 = 14.0;
    let mut joints = joints.to_vec();
    joints.sort_by(|&a, &b| places[b][1].total_cmp(&places[a][1]));
    let mut lowest = [BOTTOM + LINE; 2];
    let place = |at: usize| {
        let side = usize::from(places[at][0] > WIDTH / 2.0);
        lowest[side] = (places[at][1] - 2.0 * LINE).max(LINE * NAMED as f64 / 2.0).min(lowest[side] - LINE);
        (at, [[100.0, WIDTH - 100.0][side], lowest[side]])
    };
    joints.into_iter().map(place).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn joints_in_one_place_are_moved_apart() {
        let mut places = [[5.0, 5.0], [5.0, 5.0], [6.0, 5.0], [90.0, 5.0]];
        super::spread(&mut places, &[(0, 4.0), (1, 4.0), (2, 4.0), (3, 4.0)]);
        let apart = |(a, b): (usize, usize)| (places[a][0] - places[b][0]).hypot(places[a][1] - places[b][1]) > 7.9;
        assert!([(0, 1), (0, 2), (1, 2)].into_iter().all(apart) && places[3] == [90.0, 5.0], "{places:?}");
    }
}
