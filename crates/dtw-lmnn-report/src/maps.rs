//! The samples on a plane, before and after learning.

use dtw_lmnn::{Labels, MapPoint, Maps};
use maud::html;

use crate::figure::{Figure, header, row};
use crate::plot::{GRID, WIDTH, fit, legend, mark};
use crate::text::percent;

const HEIGHT: f64 = 380.0;
/// The most samples that are drawn, and classes that are named. The CSV has all.
const SHOWN: (usize, usize) = (3_000, 36);

pub(crate) fn figures(maps: &Maps) -> [Figure; 2] {
    [
        figure("map-before", "Before learning", &maps.points, maps.kept_before, |point| point.before),
        figure("map-after", "After learning", &maps.points, maps.kept_after, |point| point.after),
    ]
}

fn figure(id: &str, title: &str, points: &[MapPoint], kept: f64, of: fn(&MapPoint) -> [f64; 2]) -> Figure {
    let classes = Labels::new(points.iter().map(|point| &point.label));
    let place = fit(&points.iter().map(of).collect::<Vec<_>>(), [12.0, 12.0, WIDTH - 12.0, HEIGHT - 12.0]);
    let names: Vec<&str> = classes.names().iter().take(SHOWN.1).map(String::as_str).collect();
    let (key, key_height) = legend(&names, HEIGHT + 4.0, |place, class| mark(place, class, 3.5, false));
    let drawing = html! {
        rect x="1" y="1" width=(WIDTH - 2.0) height=(HEIGHT - 2.0) fill="none" stroke=(GRID) {}
        @for (point, &class) in points.iter().zip(classes.ids()).step_by(points.len().div_ceil(SHOWN.0).max(1)) {
            g opacity=[(!point.held_out).then_some("0.6")] {
                title { (point.sample) " (" (point.label) ")" }
                (mark(place(of(point)), class, if point.held_out { 5.0 } else { 2.8 }, point.held_out))
            }
        }
        (key)
    };
    let rows = points
        .iter()
        .map(|point| row(&[&point.sample, &point.label], [f64::from(point.held_out)].into_iter().chain(of(point))));
    Figure {
        id: id.into(),
        title: title.into(),
        caption: format!(
            "Classical scaling of the first split, which keeps {} of the distances. Large hollow marks were held out.",
            percent(kept)
        ),
        height: HEIGHT + 4.0 + key_height,
        drawing,
        numbers: [header(&["sample", "label", "held_out", "x", "y"])].into_iter().chain(rows).collect(),
    }
}
