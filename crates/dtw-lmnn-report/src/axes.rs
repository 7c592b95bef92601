//! A pair of axes to draw values against.

use maud::{Markup, html};

use crate::plot::{GRID, Scale, label, line, ticks};

const SIDES: [f64; 2] = [58.0, 505.0];
/// The room under the axes, for the values and the title.
pub(crate) const FOOT: f64 = 36.0;

#[derive(Clone, Copy)]
pub(crate) struct Axes {
    pub(crate) x: Scale,
    pub(crate) y: Scale,
    /// Whether the values across are whole numbers.
    is_counted: bool,
}

/// The least and the greatest of the finite values.
pub(crate) fn extent(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let all = values.into_iter().filter(|value| value.is_finite());
    all.fold(None, |ends, value| {
        Some(ends.map_or([value; 2], |[low, high]: [f64; 2]| [low.min(value), high.max(value)]))
    })
    .unwrap_or([0.0; 2])
}

impl Axes {
    /// For these values across and up, between `top` and `bottom`.
    pub(crate) fn new(across: [f64; 2], up: [f64; 2], [top, bottom]: [f64; 2]) -> Self {
        Self {
            x: Scale { values: across, places: SIDES },
            y: Scale { values: up, places: [bottom, top] },
            is_counted: false,
        }
    }

    pub(crate) fn counted(self) -> Self {
        Self { is_counted: true, ..self }
    }

    pub(crate) fn at(self, [x, y]: [f64; 2]) -> [f64; 2] {
        [self.x.at(x), self.y.at(y)]
    }

    /// The grid, the values and the titles.
    pub(crate) fn frame(self, [across, up]: [&str; 2]) -> Markup {
        let ([left, right], [bottom, top]) = (self.x.places, self.y.places);
        html! {
            @for (tick, text) in ticks(self.y.values) {
                @let y = self.y.at(tick);
                (line([left, y], [right, y], GRID)) (label([left - 5.0, y], "end", &text))
            }
            @for (tick, text) in ticks(self.x.values).into_iter().filter(|tick| !self.is_counted || tick.0.fract() == 0.0) {
                (label([self.x.at(tick), bottom + 12.0], "middle", &if self.is_counted { tick.to_string() } else { text }))
            }
            (label([left.midpoint(right), bottom + 27.0], "middle", across))
            g transform="rotate(-90)" { (label([-top.midpoint(bottom), 7.0], "middle", up)) }
        }
    }

    /// A line through the points, which breaks at any that is not finite.
    pub(crate) fn curve(self, points: impl IntoIterator<Item = [f64; 2]>, stroke: &str, width: f64) -> Markup {
        let (mut path, mut verb) = (String::new(), 'M');
        for point in points {
            if point[1].is_finite() {
                let [x, y] = self.at(point);
                path += &format!("{verb}{x} {y}");
            }
            verb = if point[1].is_finite() { 'L' } else { 'M' };
        }
        html! { path d=(path) fill="none" stroke=(stroke) stroke-width=(width) stroke-linejoin="round" {} }
    }

    /// The area between two lines.
    pub(crate) fn band(self, low: &[[f64; 2]], high: &[[f64; 2]], fill: &str) -> Markup {
        let outline = low.iter().chain(high.iter().rev()).map(|&point| self.at(point)).map(|[x, y]| format!("{x},{y}"));
        html! { polygon points=(Vec::from_iter(outline).join(" ")) fill=(fill) opacity="0.2" {} }
    }

    /// Shades the whole height between two values across.
    pub(crate) fn shade(self, [from, to]: [f64; 2], fill: &str) -> Markup {
        let [bottom, top] = self.y.places;
        crate::plot::bar(
            [self.x.at(from), self.x.at(to).max(self.x.at(from) + 1.0)],
            top.midpoint(bottom),
            bottom - top,
            fill,
        )
    }
}
