//! Recordings beside their norm: the findings in words, the curves, the body, and the quality through a set.

use std::collections::HashMap;

use dtw_lmnn::{Assessment, Comparisons, Finding, Labels};
use maud::{Markup, html};

use crate::axes::{Axes, FOOT, extent};
use crate::figure::{Figure, header, row, table};
use crate::plot::{bar, colour, dashed, mark};
use crate::text::{amount, p_value};

/// The most subjects that are drawn, and for each the most channels, findings in words and curves in a figure.
const MOST_SUBJECTS: usize = 12;
const MOST_CHANNELS: usize = 4;
const MOST_FINDINGS: usize = 6;
const MOST_CURVES: usize = 40;

/// A finding as a sentence, without its p-value.
pub fn finding(one: &Finding) -> String {
    let size = amount(one.difference.abs(), one.unit.as_deref());
    let Some(caption) = &one.caption else {
        return format!(
            "The movement takes {size} {} than the norm",
            if one.difference > 0.0 { "more" } else { "less" }
        );
    };
    let sense = caption.senses[usize::from(one.difference < 0.0)];
    let subject = caption.joint.as_ref().filter(|_| sense.starts_with("further")).unwrap_or(&caption.title);
    let (Finding { first, last, .. }, [from, to]) = (one, [one.from, one.to].map(|share| 100.0 * share));
    let when = if one.kind == "level" {
        "throughout".into()
    } else {
        format!("from {from:.0}% to {to:.0}% (frames {first} to {last})")
    };
    format!("{subject} is {size} {sense} than the norm {when}")
}

/// What the norm can claim.
pub fn limits(found: &Comparisons) -> String {
    let Some(basis) = found.comparisons.iter().map(|one| one.norm).min_by_key(|basis| basis.held_out()) else {
        return String::new();
    };
    let (count, held_out) = (basis.recordings, basis.held_out());
    let made_of = match basis.people {
        _ if held_out == 0 => return "The norm is a single recording, which cannot say how much good ones vary. So there are no p-values, and the findings are merely the largest differences.".into(),
        _ if found.is_own_norm => format!("The norm is {count} of this person's own earlier recordings. A finding is a change from those, and need not be a fault."),
        Some(1) => format!("The norm is {count} recordings of one person. For that person, a finding is a change from their own earlier recordings. Anyone else will have findings that are no faults."),
        Some(people) => format!("The norm is {count} recordings of {people} people, and each person was held out in turn to see how far a good one lies."),
        None => format!("The norm is {count} recordings that name no people. The p-values hold for a new person only if each recording was of another."),
    };
    let claim = if held_out >= 19 {
        "At most 1 in 20 like them gets any finding, in any channel and at any moment.".into()
    } else {
        format!(
            "A finding is larger than anything in those {held_out}. Up to 1 in {} like them gets one by chance; it takes 19 to reach p = 0.05.",
            held_out + 1
        )
    };
    format!("{made_of} {claim} A real fault is missed if good ones vary as much.")
}

/// A line for each subject who has several recordings or repetitions.
pub fn by_subject(found: &Comparisons) -> Vec<String> {
    let line = |(name, own): (String, Vec<&Assessment>)| {
        let (count, quality, flagged) = (own.len(), quality(&own), flagged(&own));
        (count > 1).then(|| format!("{name}: mean quality {quality:.2}, and findings in {flagged} of {count}"))
    };
    subjects(found).into_iter().filter_map(line).collect()
}

/// Each subject's comparisons, the lowest quality first.
fn subjects(found: &Comparisons) -> Vec<(String, Vec<&Assessment>)> {
    let subjects = Labels::new(&found.subjects);
    let own = |members: Vec<usize>| Vec::from_iter(members.into_iter().map(|at| &found.comparisons[at]));
    let mut all = Vec::from_iter(subjects.names().iter().cloned().zip(subjects.members().into_iter().map(own)));
    all.sort_by(|a, b| quality(&a.1).total_cmp(&quality(&b.1)));
    all
}

fn flagged(own: &[&Assessment]) -> usize {
    own.iter().filter(|one| !one.findings.is_empty()).count()
}

pub(crate) fn content(found: &Comparisons, warnings: &Markup) -> Markup {
    let all = subjects(found);
    let rows = all.iter().map(|(name, own)| {
        vec![name.to_string(), own.len().to_string(), format!("{:.2}", quality(own)), flagged(own).to_string()]
    });
    html! {
        section #finding {
            @if let [(_, own)] = &all[..] {
                (summary(own))
            } @else {
                p { (all.iter().filter(|(_, own)| flagged(own) > 0).count()) " of " (all.len()) " subjects have a finding." }
            }
        }
        section #protocol { p.note { (limits(found)) } (warnings) }
        @if all.len() > 1 {
            (table("The lowest quality is first.", &["Subject", "Recordings", "Mean quality", "With findings"], rows))
        }
        @for (place, (name, own)) in all.iter().enumerate().take(MOST_SUBJECTS) {
            @if all.len() > 1 { h2 { (name) } (summary(own)) }
            @let channels = channels(own);
            div.figures {
                @for (at, channel) in channels.iter().enumerate() { (curves(own, channel, format!("curves-{}-{}", place + 1, at + 1))) }
                @if own.len() > 1 { (through_the_set(own, format!("quality-{}", place + 1))) }
                @if let Some(body) = found.body.as_ref().filter(|_| flagged(own) > 0) { (on_the_body(body, own, place)) }
            }
        }
    }
}

fn quality(own: &[&Assessment]) -> f64 {
    own.iter().map(|one| one.quality).sum::<f64>() / own.len() as f64
}

/// Findings of one kind, channel and direction, the commonest first. Each has its recording.
fn alike<'a>(own: &[&'a Assessment]) -> Vec<Vec<(&'a Assessment, &'a Finding)>> {
    let all = Vec::from_iter(own.iter().flat_map(|&one| one.findings.iter().map(move |finding| (one, finding))));
    let sets = Labels::new(all.iter().map(|(_, one)| format!("{} {} {}", one.kind, one.difference > 0.0, one.channel)));
    let mut sets =
        Vec::from_iter(sets.members().into_iter().map(|members| Vec::from_iter(members.into_iter().map(|at| all[at]))));
    sets.sort_by_key(|set| std::cmp::Reverse(set.len()));
    sets
}

fn summary(own: &[&Assessment]) -> Markup {
    let mut sets = alike(own);
    sets.iter_mut().for_each(|set| set.sort_by(|a, b| a.1.difference.total_cmp(&b.1.difference)));
    html! {
        p {
            @if let [one] = own {
                "Against “" (one.class) "”, the quality is " (format!("{:.2}", one.quality)) ", and the distance "
                (format!("{:.1}", one.distance)) " where a good recording has about 1"
                @if let Some(p) = one.p_value { " (p = " (p_value(p)) ")" } "."
            } @else {
                "The mean quality of " (own.len()) " repetitions is " (format!("{:.2}", quality(own))) ", where good ones have about 0.9."
            }
            @if sets.is_empty() { " No difference passed the test, which does not show that the movement is normal. The channels that lie furthest from the norm are drawn." }
        }
        ul {
            @for set in sets.iter().take(MOST_FINDINGS) {
                @let typical = set[set.len() / 2].1;
                li {
                    (finding(typical)) @if let Some(p) = typical.p_value { ", with p = " (p_value(p)) } "."
                    @if own.len() > 1 { " Found in " (set.len()) " of " (own.len()) "." }
                }
            }
        }
    }
}

/// The channels with findings; or if there are none, those whose shape lies furthest from the norm.
fn channels(own: &[&Assessment]) -> Vec<String> {
    let found = Labels::new(alike(own).iter().filter(|set| set[0].1.caption.is_some()).map(|set| &set[0].1.channel));
    let swing = |(_, points): &(String, Vec<[f32; 3]>)| {
        let scores = points.iter().filter(|point| point[2] > 0.0).map(|[own, mean, std]| (own - mean) / std);
        scores.clone().fold(f32::MIN, f32::max) - scores.fold(f32::MAX, f32::min)
    };
    let total = |at: usize| f64::from(own.iter().filter_map(|one| one.trace.channels.get(at)).map(swing).sum::<f32>());
    let mut furthest = Vec::from_iter(own[0].trace.channels.iter().enumerate().map(|(at, one)| (total(at), &one.0)));
    furthest.sort_by(|a, b| b.0.total_cmp(&a.0));
    let names =
        if found.is_empty() { furthest.iter().map(|one| one.1.clone()).collect() } else { found.names().to_vec() };
    names.into_iter().take(MOST_CHANNELS).collect()
}

fn curves(own: &[&Assessment], channel: &str, id: String) -> Figure {
    let is_here = |finding: &&Finding| finding.channel == channel && finding.caption.is_some();
    // Only recordings of one class share a band.
    let class = &own.iter().find(|one| one.findings.iter().any(|finding| is_here(&finding))).unwrap_or(&own[0]).class;
    let own = Vec::from_iter(own.iter().filter(|one| one.class == *class).take(MOST_CURVES));
    let findings = Vec::from_iter(own.iter().flat_map(|one| one.findings.iter().filter(is_here)));
    let has_level = findings.iter().any(|finding| finding.kind == "level");
    let points = |one: &Assessment| {
        one.trace.channels.iter().find(|own| own.0 == channel).map(|own| own.1.clone()).unwrap_or_default()
    };
    let line = |one: &&&Assessment| {
        let all = points(one);
        let mut gaps = Vec::from_iter(all.iter().map(|point| point[0] - point[1]));
        gaps.sort_by(f32::total_cmp);
        let level = gaps.get(gaps.len() / 2).filter(|_| !has_level).unwrap_or(&0.0);
        Vec::from_iter(
            one.trace.times.iter().zip(&all).map(|(time, point)| [100.0 * time, f64::from(point[0] - level)]),
        )
    };
    let (lines, norm) = (Vec::from_iter(own.iter().map(line)), points(own[0]));
    let time = |at: usize| lines.iter().filter_map(|line| Some(line.get(at)?[0])).sum::<f64>() / lines.len() as f64;
    let edge = |deviations: f32| {
        Vec::from_iter(
            norm.iter().enumerate().map(|(at, point)| [time(at), f64::from(point[1] + deviations * point[2])]),
        )
    };
    let (low, high) = (edge(-2.0), edge(2.0));
    let axes = Axes::new(
        [0.0, 100.0],
        extent(lines.iter().chain([&low, &high]).flatten().map(|point| point[1])),
        [10.0, 200.0],
    );
    let caption = findings.first().and_then(|finding| finding.caption.as_ref());
    let drawing = html! {
        g fill-opacity=(0.3 / own.len() as f64 + 0.01) {
            @for one in findings.iter().filter(|one| one.kind == "shape") { (axes.shade([100.0 * one.from, 100.0 * one.to], colour(1))) }
        }
        (axes.frame(["% of the recording", caption.and_then(|own| own.unit.as_deref()).unwrap_or_default()]))
        (axes.band(&low, &high, colour(0)))
        g stroke-dasharray="5 3" { (axes.curve(edge(0.0), colour(0), 1.5)) }
        @for line in &lines { (axes.curve(line.iter().copied(), colour(4), if lines.len() > 1 { 0.9 } else { 2.4 })) }
    };
    let numbers = own.iter().flat_map(|one| {
        let all = one.trace.times.iter().zip(points(one));
        all.map(|(&time, point)| row(&[&one.sample], [time].into_iter().chain(point.map(f64::from))))
    });
    let level = if has_level { "" } else { ", moved to the norm's level" };
    Figure {
        id,
        title: caption.map_or(channel, |own| &own.title).into(),
        caption: format!(
            "Blue is the norm of “{class}”, with two standard deviations. Red is this subject{level}. Any findings are shaded."
        ),
        height: 200.0 + FOOT,
        drawing,
        numbers: [header(&["sample", "time", "value", "norm", "std"])].into_iter().chain(numbers).collect(),
    }
}

fn through_the_set(own: &[&Assessment], id: String) -> Figure {
    let axes = Axes::new([0.4, own.len() as f64 + 0.6], [0.0, 1.0], [10.0, 200.0]).counted();
    let drawing = html! {
        (axes.frame(["repetition", "quality"]))
        (dashed(axes.at([0.4, 0.9]), axes.at([own.len() as f64 + 0.6, 0.9])))
        @for (number, one) in (1..).zip(own).take(1_000) {
            @let [[left, top], [right, bottom]] = [[-0.35, one.quality], [0.35, 0.0]].map(|[x, y]| axes.at([f64::from(number) + x, y]));
            g { title { (one.sample) } (bar([left, right], top.midpoint(bottom), bottom - top, colour(if one.findings.is_empty() { 0 } else { 4 }))) }
            @if !one.findings.is_empty() { (mark([left.midpoint(right), top - 6.0], 4, 3.0, false)) }
        }
    };
    let numbers = own.iter().map(|one| row(&[&one.sample], [one.quality, one.distance, one.findings.len() as f64]));
    Figure {
        id,
        title: "Quality through the set".into(),
        caption: "A red bar with a triangle has findings. The dashed line is a typical good repetition.".into(),
        height: 200.0 + FOOT,
        drawing,
        numbers: [header(&["sample", "quality", "distance", "findings"])].into_iter().chain(numbers).collect(),
    }
}

fn on_the_body(body: &dtw_lmnn::prepare::Body, own: &[&Assessment], place: usize) -> Figure {
    let mut by_joint: HashMap<&str, f64> = body.points.iter().map(|point| (&*point.name, 0.0)).collect();
    for joint in own.iter().flat_map(|one| &one.findings).filter_map(|one| one.caption.as_ref()?.joint.as_deref()) {
        by_joint.entry(joint).and_modify(|count| *count += 1.0);
    }
    let most = by_joint.values().copied().fold(1.0, f64::max);
    by_joint.values_mut().for_each(|count| *count /= most);
    let caption = "Each joint by its number of findings. The subject's left is on your right.".into();
    Figure {
        id: format!("body-{}", place + 1),
        ..crate::body::drawn(body, ("findings", &by_joint), &Default::default(), true, caption)
    }
}
