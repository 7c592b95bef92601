//! Scales, axes, marks and colours that the figures share.

use maud::{Markup, html};

pub(crate) const WIDTH: f64 = 520.0;
pub(crate) const INK: &str = "#1d2329";
pub(crate) const GREY: &str = "#9aa3ad";
pub(crate) const GRID: &str = "#e3e7eb";
/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const PALETTE: [&str; COLOURS] = ["#0072b2", "#e69f00", "#009e73", "#56b4e9", "#d55e00", "#cc79a7", "#000000"];
pub(crate) const COLOURS: usize = 7;

pub(crate) fn colour(series: usize) -> &'static str {
    PALETTE[series % PALETTE.len()]
}

/// From pale to dark as `share` goes from 0 to 1, so that the order survives in grey.
pub(crate) fn shade(share: f64) -> String {
    format!("#{:x}", colorous::VIRIDIS.eval_continuous(1.0 - share.clamp(0.0, 1.0)))
}

/// A coordinate, without digits that no eye sees.
pub(crate) fn px(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}

/// A name of at most `most` characters, which keeps its end: there, names such as `LeftHandIndex1.rx` differ.
pub(crate) fn shortened(name: &str, most: usize) -> String {
    let count = name.chars().count();
    let kept = |(at, c)| {
        if at == most / 2 { Some('…') } else { (at < most / 2 || at > count - most + most / 2).then_some(c) }
    };
    if count <= most { name.into() } else { name.chars().enumerate().filter_map(kept).collect() }
}

/// Maps values to coordinates.
#[derive(Clone, Copy)]
pub(crate) struct Scale {
    pub(crate) values: [f64; 2],
    pub(crate) places: [f64; 2],
}

impl Scale {
    pub(crate) fn at(self, value: f64) -> f64 {
        let Self { values: [low, high], places: [start, end] } = self;
        px(start + (end - start) * if high > low { (value - low) / (high - low) } else { 0.5 })
    }
}

/// A few round values from `low` to `high`, each with its text.
pub(crate) fn ticks([low, high]: [f64; 2]) -> Vec<(f64, String)> {
    let power = ((high - low) / 6.0).log10().floor();
    let step =
        [1.0, 2.0, 5.0, 10.0].map(|digit| digit * 10_f64.powf(power)).into_iter().find(|step| 6.0 * step >= high - low);
    let Some(step) = step.filter(|step| step.is_normal()) else { return Vec::new() };
    let decimals = (-(1.01 * step).log10().floor()).max(0.0) as usize;
    let text = |tick: f64| {
        if decimals > 4 || tick.abs() >= 1e6 { format!("{tick:.1e}") } else { format!("{tick:.decimals$}") }
    };
    let ticks = (0..=6).map(|at| ((low / step).ceil() + f64::from(at)) * step).filter(|&tick| tick <= high);
    ticks.map(|tick| (tick, text(tick))).collect()
}

/// Fits points into a box, `[left, top, right, bottom]`, with y upwards and both axes at the same scale.
pub(crate) fn fit(points: &[[f64; 2]], [left, top, right, bottom]: [f64; 4]) -> impl Fn([f64; 2]) -> [f64; 2] + use<> {
    let [(x, width), (y, height)] = [0, 1].map(|axis| {
        let values = points.iter().map(|point| point[axis]);
        let (low, high) = (values.clone().fold(f64::MAX, f64::min), values.fold(f64::MIN, f64::max));
        ((low + high) / 2.0, high - low)
    });
    let zoom = Some(((right - left) / width).min((bottom - top) / height)).filter(|zoom| zoom.is_finite());
    let zoom = zoom.unwrap_or(0.0);
    move |point| [px((left + right) / 2.0 + zoom * (point[0] - x)), px((top + bottom) / 2.0 - zoom * (point[1] - y))]
}

pub(crate) fn line([x1, y1]: [f64; 2], [x2, y2]: [f64; 2], stroke: &str) -> Markup {
    html! { line x1=(px(x1)) y1=(px(y1)) x2=(px(x2)) y2=(px(y2)) stroke=(stroke) {} }
}

/// A level bar that is centred on `y`; nothing if it would not be seen.
pub(crate) fn bar([start, end]: [f64; 2], y: f64, height: f64, fill: &str) -> Markup {
    html! { @if end > start { rect x=(start) y=(px(y - height / 2.0)) width=(px(end - start)) height=(px(height)) fill=(fill) {} } }
}

/// Bars end to end from zero, one for each of `parts`, filled by its index.
pub(crate) fn stack(x: Scale, parts: &[f64], y: f64, height: f64, fill: impl Fn(usize) -> &'static str) -> Markup {
    html! {
        @for (at, part) in parts.iter().enumerate() {
            @let start = parts[..at].iter().sum::<f64>();
            (bar([x.at(start), x.at(start + part)], y, height, fill(at)))
        }
    }
}

/// A bar's sign in a legend.
pub(crate) fn swatch([x, y]: [f64; 2], fill: &str) -> Markup {
    bar([x - 5.0, x + 5.0], y, 10.0, fill)
}

pub(crate) fn dashed(from: [f64; 2], to: [f64; 2]) -> Markup {
    html! { g stroke-dasharray="4 3" { (line(from, to, INK)) } }
}

/// Text that is centred on `y`, with its `start`, `middle` or `end` at `x`.
pub(crate) fn label([x, y]: [f64; 2], anchor: &str, text: &str) -> Markup {
    html! { text x=(px(x)) y=(px(y + 4.0)) text-anchor=(anchor) { (text) } }
}

/// The mark of one series or class. Its shape changes too, so colour is never the only sign.
pub(crate) fn mark([x, y]: [f64; 2], series: usize, radius: f64, hollow: bool) -> Markup {
    let (corners, turn) = [(12, 0.0), (4, 0.5), (3, 0.0), (4, 0.0), (3, 0.5)][series % 5];
    let corner = |at: u8| {
        let (sin, cos) = ((f64::from(at) + turn) * std::f64::consts::TAU / f64::from(corners)).sin_cos();
        let radius = radius * (0.9 + 1.2 / f64::from(corners));
        format!("{},{}", px(x + radius * sin), px(y - radius * cos))
    };
    let (points, stroke) = ((0..corners).map(corner).collect::<Vec<_>>().join(" "), colour(series));
    html! { polygon points=(points) stroke=(stroke) stroke-width="1.3" fill=(if hollow { "white" } else { stroke }) {} }
}

/// A key in three columns from `top` down, and its height.
pub(crate) fn legend(names: &[&str], top: f64, sign: impl Fn([f64; 2], usize) -> Markup) -> (Markup, f64) {
    let key = html! {
        @for (at, name) in names.iter().enumerate() {
            @let [x, y] = [56.0 + 155.0 * (at % 3) as f64, top + 8.0 + 15.0 * (at / 3) as f64];
            (sign([x, y], at)) (label([x + 10.0, y], "start", &shortened(name, 20)))
        }
    };
    (key, 15.0 * names.len().div_ceil(3) as f64 + 4.0)
}

/// Shares from 0 to 1 against counts from 1 up, on a logarithmic axis.
pub(crate) struct Curves<'a> {
    pub(crate) titles: [&'a str; 2],
    pub(crate) counts: Vec<usize>,
    pub(crate) lines: Vec<(&'a str, Vec<f64>)>,
    pub(crate) chance: Option<f64>,
    /// A count to point out, and what it is.
    pub(crate) chosen: Option<(usize, &'a str)>,
}

impl Curves<'_> {
    /// The drawing and its height.
    pub(crate) fn draw(&self) -> (Markup, f64) {
        let (most, [left, right, top, bottom]) = (self.counts.last().copied().unwrap_or(1), [50.0, 505.0, 22.0, 240.0]);
        let across = Scale { values: [0.0, (most as f64).ln()], places: [left + 8.0, right - 8.0] };
        let (x, y) =
            (|count: usize| across.at((count as f64).ln()), Scale { values: [0.0, 1.0], places: [bottom, top] });
        let round = (0..5).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_usize.pow(power)));
        let ticks = round.filter(|&tick| x(tick) < x(most) - 24.0).chain([most]);
        let names: Vec<&str> = self.lines.iter().map(|(name, _)| *name).collect();
        let (key, key_height) = legend(&names, bottom + 38.0, |place, series| mark(place, series, 3.5, false));
        let drawing = html! {
            @for step in 0..=5 {
                @let level = y.at(f64::from(step) / 5.0);
                (line([left, level], [right, level], GRID)) (label([left - 5.0, level], "end", &format!("{}%", 20 * step)))
            }
            @for tick in ticks { (label([x(tick), bottom + 10.0], "middle", &tick.to_string())) }
            (label([(left + right) / 2.0, bottom + 26.0], "middle", self.titles[0]))
            g transform="rotate(-90)" { (label([-(top + bottom) / 2.0, 7.0], "middle", self.titles[1])) }
            @if let Some(level) = self.chance.map(|chance| y.at(chance)) {
                (dashed([left, level], [right, level])) (label([right - 12.0, level - 8.0], "end", "chance"))
            }
            @if let Some((count, what)) = self.chosen {
                @let place = x(count.clamp(1, most));
                (line([place, top - 4.0], [place, bottom], GREY))
                (label([place.clamp(80.0, 480.0), top - 13.0], "middle", &format!("{count} {what}")))
            }
            @for (series, (_, shares)) in self.lines.iter().enumerate().rev() {
                @let places: Vec<_> = self.counts.iter().zip(shares).map(|(&count, &share)| [x(count), y.at(share)]).collect();
                @let points: Vec<_> = places.iter().map(|[x, y]| format!("{x},{y}")).collect();
                polyline points=(points.join(" ")) fill="none" stroke=(colour(series)) stroke-width="2"
                    stroke-dasharray=[(series == 0 && self.lines.len() > 1).then_some("6 4")] {}
                @for &place in places.iter().take(20) { (mark(place, series, 2.5, false)) }
            }
            (key)
        };
        (drawing, bottom + 38.0 + key_height)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_long_name_keeps_both_ends() {
        assert_eq!(super::shortened("LeftHandIndex1.rx", 10), "LeftH…1.rx");
        assert_eq!(super::shortened("épaule.rx", 9), "épaule.rx");
    }

    #[test]
    fn ticks_are_round() {
        let texts = |values| super::ticks(values).into_iter().map(|(_, text)| text).collect::<Vec<_>>().join(" ");
        assert_eq!([[-0.13, 0.31], [3.0, 64.0], [2.0, 2.0]].map(texts), ["-0.1 0.0 0.1 0.2 0.3", "20 40 60", ""]);
    }

    #[test]
    fn points_that_coincide_land_in_the_middle() {
        assert_eq!(super::fit(&[[3.0, 3.0]; 2], [0.0, 0.0, 10.0, 20.0])([3.0, 3.0]), [5.0, 10.0]);
    }
}
