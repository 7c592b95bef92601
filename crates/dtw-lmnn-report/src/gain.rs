//! What learning added to the leading channels, which a profile under shrinkage hardly shows.

use dtw_lmnn::Explanation;
use maud::html;

use crate::figure::{Figure, header, row};
use crate::plot::{GRID, INK, Scale, colour, dashed, label, legend, line, shortened, stack, swatch};
use crate::relevance::ranked;
use crate::text::is_shrunk;

const BARS: usize = 18;
const STEP: f64 = 24.0;

pub(crate) fn figure(found: &Explanation) -> Option<Figure> {
    let level = found.even_relevance;
    let mut channels = ranked(found, |channel| channel.relevance);
    channels.retain(|channel| channel.gain > 1e-9);
    if !is_shrunk(found) || !found.evaluation.methods[0].beats_chance || channels.is_empty() {
        return None;
    }
    let (shown, views) = (&channels[..channels.len().min(BARS)], found.views.iter().map(|view| view.name.as_str()));
    let reach = shown.iter().map(|channel| channel.relevance + channel.std).fold(1.0, f64::max);
    let (x, views) = (Scale { values: [level, reach], places: [125.0, 500.0] }, views.collect::<Vec<_>>());
    let (top, bottom) = (18.0, 18.0 + STEP * shown.len() as f64);
    let (key, key_height) = legend(&views, bottom + 36.0, |place, view| swatch(place, colour(view)));
    let drawing = html! {
        @for tick in (0..=4).map(|tick| level + (1.0 - level) * f64::from(tick) / 4.0) {
            (line([x.at(tick), top], [x.at(tick), bottom], GRID))
            (label([x.at(tick), bottom + 9.0], "middle", &format!("{tick:.3}")))
        }
        (label([x.at((level + reach) / 2.0), bottom + 24.0], "middle", "relevance"))
        @for (at, channel) in shown.iter().enumerate() {
            @let y = top + STEP * (at as f64 + 0.5);
            (stack(x, level, &channel.gain_by_view, y, 0.8 * STEP, colour))
            (line([x.at((channel.relevance - channel.std).max(level)), y], [x.at(channel.relevance + channel.std), y], INK))
            g { title { (channel.name) } (label([119.0, y], "end", &shortened(&channel.name, 18))) }
        }
        (dashed([x.at(level), top - 3.0], [x.at(level), bottom])) (label([x.at(level), 7.0], "middle", "no learning"))
        (key)
    };
    let numbers = channels.iter().map(|channel| row(&[&channel.name], channel.gain_by_view.iter().copied()));
    Some(Figure {
        id: "gain",
        title: "The gain from learning".into(),
        caption: "Shrinkage starts every channel at the same level. These rose above it, in the views shown.".into(),
        height: bottom + 36.0 + key_height,
        drawing,
        numbers: [header(&[&["channel"], &views[..]].concat())].into_iter().chain(numbers).collect(),
    })
}
