//! The stick figure, or the cloud of markers.

use std::collections::{HashMap, HashSet};

use dtw_lmnn::{Explanation, prepare::Body};
use maud::html;

use crate::figure::{Figure, header, row};
use crate::plot::{GREY, INK, WIDTH, fit, label, line, shade, shortened};

const BOTTOM: f64 = 500.0;
/// The most joints that are named beside the body.
const NAMED: usize = 10;

pub(crate) fn figure(body: &Body, found: &Explanation) -> Figure {
    let trusted = found.evaluation.methods[0].beats_chance;
    let (measure, by_joint) = crate::text::joints(found);
    let by_joint: HashMap<&str, f64> = by_joint.into_iter().collect();
    let chosen = found.channels.iter().filter(|channel| found.selected.contains(&channel.name));
    let selected: HashSet<&str> = chosen.filter_map(|channel| channel.joint.as_deref()).collect();
    let name = |at: usize| body.points[at].name.as_str();
    let relevance = |at: usize| by_joint.get(name(at)).copied();

    let points: Vec<[f64; 2]> = body.points.iter().map(|point| [point.x, point.y]).collect();
    let places: Vec<[f64; 2]> = points.iter().copied().map(fit(&points, [85.0, 25.0, WIDTH - 85.0, BOTTOM])).collect();
    // The most relevant are drawn last, on top.
    let mut joints: Vec<(usize, f64)> = (0..places.len()).filter_map(|at| Some((at, relevance(at)?))).collect();
    joints.sort_by(|a, b| a.1.total_cmp(&b.1));
    let named: Vec<usize> = joints
        .iter()
        .rev()
        .filter(|joint| joint.1 >= 0.1)
        .take(if trusted { NAMED } else { 0 })
        .map(|&(at, _)| at)
        .collect();

    let drawing = html! {
        g stroke-width="3" stroke-linecap="round" {
            @for (point, &place) in body.points.iter().zip(&places) {
                @if let Some(parent) = point.parent { (line(places[parent], place, GREY)) }
            }
        }
        @for (at, [x, y]) in beside(&named, &places) {
            @let (anchor, gap) = if x < WIDTH / 2.0 { ("end", -3.0) } else { ("start", 3.0) };
            g stroke-width="0.5" { (line([x, y], places[at], GREY)) }
            (label([x + gap, y], anchor, &shortened(name(at), 13)))
        }
        @for &(at, relevance) in &joints {
            @let ([x, y], radius) = (places[at], if trusted { (4.0 + 6.0 * relevance).round() } else { 4.0 });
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
            (label([174.0, BOTTOM + 31.0], "end", &format!("{measure} 0"))) (label([346.0, BOTTOM + 31.0], "start", "1"))
            circle cx="400" cy=(BOTTOM + 31.0) r="6" fill="white" stroke="#d55e00" stroke-width="2.5" {}
            (label([412.0, BOTTOM + 31.0], "start", "selected"))
        }
    };
    let numbers = joints.iter().rev().map(|&(at, relevance)| {
        row(&[name(at)], [relevance, f64::from(selected.contains(name(at))), points[at][0], points[at][1]])
    });
    Figure {
        id: "body",
        title: "On the body".into(),
        caption: format!(
            "Each joint's {measure}, summed over its channels. The subject faces you, so its left is on your right."
        ),
        height: BOTTOM + 44.0,
        drawing,
        numbers: [header(&["joint", measure, "selected", "x", "y"])].into_iter().chain(numbers).collect(),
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
        (at, [[80.0, WIDTH - 80.0][side], lowest[side]])
    };
    joints.into_iter().map(place).collect()
}
