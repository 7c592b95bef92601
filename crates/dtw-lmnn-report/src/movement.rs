//! Each class's curves in the leading channels, and what sets each class apart.

use dtw_lmnn::curves::{ClassCurve, POINTS};
use dtw_lmnn::{ChannelRelevance, Movement};
use maud::{Markup, html};

use crate::figure::{Figure, header, row, table};
use crate::plot::{COLOURS, GREY, GRID, INK, Scale, bar, colour, label, legend, line, shortened, ticks};
use crate::sentences::{Curves, channel, duration, largest_t, of_channel, others, whole};
use crate::text::{listed, shuffled_p_value, signed};

/// The most spans in the table.
const MOST_SPANS: usize = 20;
const LEFT: f64 = 58.0;
const RIGHT: f64 = 505.0;
const TOP: f64 = 20.0;
const BOTTOM: f64 = 220.0;
const SHADE: &str = "#ececec";
/// Where two curves coincide, one shows through the other's gaps.
const DASHES: [&str; 3] = ["none", "7 3", "2 2"];

pub(crate) fn section(found: &Curves<'_>, title: &str) -> Markup {
    let movement = found.movement;
    let leading = movement.leading.iter().filter_map(|name| channel(found, name));
    let has_bones = found.channels.iter().any(|channel| channel.caption.unit.as_deref() == Some("bone lengths"));
    html! {
        h2 { (title) }
        p.note {
            @if movement.is_of_cycles { "Each recording was cut into its cycles, all at the same phase, and each is a sample here. " }
            @if !movement.leading.is_empty() {
                "Lines are class means, and bands are one standard deviation of the recordings. Recordings were warped to "
                "one time axis without their labels, so the curves hide differences in timing. "
            }
            "Each p-value is from "
            (movement.shuffles) " random draws, and allows for every channel, moment and class having been searched. "
            @if movement.by_subject {
                "Each subject counts once."
            } @else {
                strong { "Each recording counts once, so the p-values hold for these subjects only." }
            }
            @if movement.adjustment.is_some() { " The curves are as measured; the shading and the stated differences allow for the covariates." }
            @if has_bones { " Joints are measured from the body's centre, in the subject's mean bone length." }
        }
        div.figures { @for (at, channel) in leading.enumerate() { (figure(found, channel, at)) } }
        @if !movement.classes.is_empty() { (by_class(found, movement)) }
        (all_spans(found))
    }
}

/// Every span that differs, the clearest first.
fn all_spans(found: &Curves<'_>) -> Markup {
    let mut all =
        Vec::from_iter(found.channels.iter().flat_map(|channel| channel.when.iter().map(move |span| (channel, span))));
    all.sort_by(|a, b| b.1.t.total_cmp(&a.1.t));
    let rows = all.iter().take(MOST_SPANS).map(|(channel, span)| {
        let [low, high] = span.effect.interval.map(|end| signed(end, None));
        let time = format!("{:.0}–{:.0}%", 100.0 * span.from, 100.0 * span.to);
        let (difference, p) = (
            signed(span.mean, channel.caption.unit.as_deref()),
            shuffled_p_value(span.p_value, found.movement.shuffles),
        );
        vec![
            channel.caption.title.clone(),
            span.class.clone(),
            time,
            difference,
            format!("{low} to {high}"),
            format!("{:.2}", span.effect.effect_size),
            p,
        ]
    });
    let caption = format!(
        "The {} clearest of the {} spans that differ. The p-values allow for the search; the intervals and d do not.",
        all.len().min(MOST_SPANS),
        all.len()
    );
    html! { @if !all.is_empty() { div.wide { (table(&caption, &["Channel", "Class", "When", "Difference", "95% interval", "Cohen's d", "p"], rows)) } } }
}

fn by_class(found: &Curves<'_>, movement: &Movement) -> Markup {
    let title = |name: &String| channel(found, name).map(|channel| &channel.caption.title);
    html! {
        table.words #classes {
            @if movement.classes.len() > 1 {
                caption { "A class is set apart where it differs from " (others(found, "")) ", in one direction." }
            }
            tr { th { "Class" } th { "The channels that set it apart, the clearest first" } th { "Its clearest difference" } }
            @for one in &movement.classes {
                @let first = one.channels.first().and_then(|name| channel(found, name));
                tr {
                    td { (one.class) }
                    td { (listed(one.channels.iter().filter_map(title), 4)) }
                    td {
                        @if !one.significant { "None differs by more than chance allows. These come nearest." }
                        @if let Some(sentence) = first.iter().flat_map(|first| of_channel(found, first, &one.class)).next() { (sentence) }
                        @for contrast in movement.duration.iter().filter(|contrast| contrast.class == one.class) {
                            " It takes " (duration(found, movement, contrast)) "."
                        }
                    }
                }
            }
        }
    }
}

fn figure(found: &Curves<'_>, channel: &ChannelRelevance, place: usize) -> Figure {
    let (curves, caption) = (&channel.curves, &channel.caption);
    let t = |&at: &usize| largest_t(channel, &curves[at].class);
    let featured = (0..curves.len()).filter(|at| t(at) > 0.0).max_by(|a, b| t(a).total_cmp(&t(b)));
    let class = featured.map(|at| curves[at].class.as_str());
    let spans = || channel.when.iter().filter(|span| Some(span.class.as_str()) == class);

    let edges = || curves.iter().flat_map(|curve| [edge(curve, -1.0), edge(curve, 1.0)]).flatten();
    let values = [edges().fold(f64::MAX, f64::min), edges().fold(f64::MIN, f64::max)];
    let (x, y) = (Scale { values: [0.0, 1.0], places: [LEFT, RIGHT] }, Scale { values, places: [BOTTOM, TOP] });
    let points = |values: &[f64]| -> Vec<String> {
        (0..).zip(values).map(|(at, &value)| format!("{},{}", x.at(share(at)), y.at(value))).collect()
    };
    // Past the number of colours, only the class that differs gets one.
    let is_crowded = curves.len() > COLOURS;
    let stroke = |at: usize| {
        if !is_crowded {
            colour(at)
        } else if Some(at) == featured {
            colour(4)
        } else {
            GREY
        }
    };
    let dashes = |at: usize| DASHES[if is_crowded { 0 } else { at % DASHES.len() }];
    let mut named: Vec<(usize, &str)> = curves.iter().map(|curve| curve.class.as_str()).enumerate().collect();
    if is_crowded {
        let grey =
            (usize::from(featured == Some(0)), if featured.is_some() { "each other class" } else { "each class" });
        named = featured.zip(class).into_iter().chain([grey]).collect();
    }
    let sign = |[x, y]: [f64; 2], at: usize| {
        html! { g stroke-width="2" stroke-dasharray=(dashes(named[at].0)) { (line([x - 14.0, y], [x + 6.0, y], stroke(named[at].0))) } }
    };
    let (key, key_height) = legend(&named.iter().map(|one| one.1).collect::<Vec<_>>(), BOTTOM + 36.0, sign);
    let mut order: Vec<usize> = (0..curves.len()).collect();
    order.sort_by_key(|&at| Some(at) == featured);
    let unit = caption.unit.as_deref().unwrap_or("the data's own unit");
    let upwards =
        if caption.senses[0] == "higher" { unit.into() } else { format!("{unit}; {} →", caption.senses[0]) };

    let drawing = html! {
        @for span in spans() {
            (bar([x.at(span.from) - 2.0, x.at(span.to) + 2.0], (TOP + BOTTOM) / 2.0, BOTTOM - TOP, SHADE))
            (bar([x.at(span.from) - 2.0, x.at(span.to) + 2.0], BOTTOM + 1.0, 4.0, INK))
        }
        @if let Some(class) = class.filter(|_| spans().next().is_some()) {
            (bar([LEFT, LEFT + 14.0], 8.0, 10.0, SHADE)) (bar([LEFT, LEFT + 14.0], 13.0, 3.0, INK))
            @let [class, others] = [class, &others(found, class)].map(|name| shortened(name, 28));
            (label([LEFT + 19.0, 8.0], "start", &format!("“{class}” differs from {others} (p ≤ 0.05)")))
        }
        @for (tick, text) in ticks(values) {
            (line([LEFT, y.at(tick)], [RIGHT, y.at(tick)], GRID)) (label([LEFT - 5.0, y.at(tick)], "end", &text))
        }
        @for step in 0..=5 { (label([x.at(f64::from(step) / 5.0), BOTTOM + 12.0], "middle", &format!("{}%", 20 * step))) }
        (label([(LEFT + RIGHT) / 2.0, BOTTOM + 27.0], "middle", &format!("of the {}", whole(found))))
        g transform="rotate(-90)" { (label([-(TOP + BOTTOM) / 2.0, 7.0], "middle", &upwards)) }
        @for &at in &order {
            @let outline = points(&edge(&curves[at], 1.0)).into_iter().chain(points(&edge(&curves[at], -1.0)).into_iter().rev());
            @let opacity = if Some(at) == featured || curves.len() <= 3 { 0.18 } else { 0.05 };
            polygon points=(outline.collect::<Vec<_>>().join(" ")) fill=(stroke(at)) opacity=(opacity) {}
        }
        @for &at in &order {
            polyline points=(points(&curves[at].mean).join(" ")) fill="none" stroke=(stroke(at)) stroke-dasharray=(dashes(at))
                stroke-width=(if Some(at) == featured { 2.6 } else { 1.5 }) { title { (curves[at].class) } }
        }
        (key)
    };
    let numbers = curves.iter().flat_map(|curve| {
        let differs =
            |at| channel.when.iter().any(|span| span.class == curve.class && (span.from..=span.to).contains(&at));
        (0..POINTS).map(move |at| {
            row(&[&curve.class], [share(at), curve.mean[at], curve.std[at], f64::from(differs(share(at)))])
        })
    });
    Figure {
        id: format!("curves-{}", place + 1),
        title: if caption.title == channel.name {
            channel.name.clone()
        } else {
            format!("{} ({})", caption.title, channel.name)
        },
        caption: class.map_or_else(
            || "It is drawn for its weight. No class's curve or range differs by more than chance allows.".into(),
            |class| of_channel(found, channel, class).join(" "),
        ),
        height: BOTTOM + 36.0 + key_height,
        drawing,
        numbers: [header(&["class", "time", "mean", "std", "differs"])].into_iter().chain(numbers).collect(),
    }
}

fn share(point: usize) -> f64 {
    point as f64 / (POINTS - 1) as f64
}

/// The mean plus so many standard deviations.
fn edge(curve: &ClassCurve, deviations: f64) -> Vec<f64> {
    curve.mean.iter().zip(&curve.std).map(|(mean, std)| mean + deviations * std).collect()
}
