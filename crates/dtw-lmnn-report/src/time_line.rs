//! Found events against marked ones: a table of scores, and a time line for each take.

use dtw_lmnn::stream::{Outcome, Score, SpottingResults, TakeResult};
use maud::{Markup, html};

use crate::figure::{Figure, header, row, table};
use crate::plot::{GRID, INK, Scale, colour, label, legend, line, px, shortened, swatch};
use crate::text::percent;

/// A line holds about this many median events end to end. A longer take goes on in the next.
const EVENTS_IN_A_LINE: f64 = 40.0;
const MOST_LINES: usize = 300;
const LINE_HEIGHT: f64 = 48.0;
const SIDES: [f64; 2] = [48.0, 512.0];

pub(crate) fn scores(all: &SpottingResults) -> Markup {
    let cells = |name: &str, score: &Score| {
        let shares = [score.f1, score.precision, score.recall].map(percent);
        [&[name.into()], &shares[..], &[score.marked.to_string(), score.false_alarms.to_string()]].concat()
    };
    let caption = "A hit has the class of a marked event, and shares at least half of their union.";
    let rows = all.classes.iter().map(|class| cells(&class.label, &class.score)).chain([cells("All", &all.score)]);
    table(caption, &["Class", "F1", "Precision", "Recall", "Events", "False alarms"], rows)
}

pub(crate) fn figure(all: &SpottingResults) -> Figure {
    let longest = all.takes.iter().map(|take| take.frames).max().unwrap_or(1);
    let span = longest.min((EVENTS_IN_A_LINE * all.median_length.unwrap_or(f64::MAX)) as usize).max(1);
    let lines = all.takes.iter().flat_map(|take| (0..take.frames).step_by(span).map(move |start| (take, start)));
    let (drawn, classes) =
        (lines.clone().count().min(MOST_LINES), Vec::from_iter(all.classes.iter().map(|one| &*one.label)));
    let (key, top) = legend(&classes, 0.0, |place, class| swatch(place, colour(class)));
    let drawing = html! {
        (key)
        @for (at, (take, start)) in lines.clone().take(drawn).enumerate() {
            (time_line(take, [start, start + span], top + LINE_HEIGHT * at as f64, &classes))
        }
    };

    let mut numbers = vec![header(&["take", "kind", "class", "first", "last", "hit"])];
    for take in &all.takes {
        for (kind, events) in [("marked", &take.marked), ("found", &take.found)] {
            let values = |one: &Outcome| [one.first as f64, one.last as f64, f64::from(one.delay.is_some())];
            numbers.extend(events.iter().map(|one| row(&[&take.sample, kind, &one.label], values(one))));
        }
    }
    let more = if lines.count() > drawn { " Only the first lines are drawn; the CSV has every event." } else { "" };
    let caption = format!(
        "A hollow bar is a miss if it is marked, and a false alarm if it was found. Pointing at a bar names it.{more}"
    );
    let height = top + LINE_HEIGHT * drawn as f64;
    Figure { id: "time-line".into(), title: "Marked and found events".into(), caption, height, drawing, numbers }
}

/// The frames of a take from `start` up to `end`.
fn time_line(take: &TakeResult, [start, end]: [usize; 2], top: f64, classes: &[&str]) -> Markup {
    let scale = Scale { values: [start as f64, end as f64], places: SIDES };
    let x = |frame: usize| scale.at(frame.clamp(start, end) as f64);
    let title = format!("{}, frames {} to {}", shortened(&take.sample, 56), start + 1, end.min(take.frames));
    html! {
        (label([SIDES[0], top + 10.0], "start", &title))
        @for (kind, events, y) in [("marked", &take.marked, top + 23.0), ("found", &take.found, top + 35.0)] {
            (label([SIDES[0] - 5.0, y], "end", kind)) (line([SIDES[0], y], [x(take.frames), y], GRID))
            @for event in events.iter().filter(|event| event.last > start && event.first <= end) {
                @let colour = classes.iter().position(|class| *class == event.label).map_or(INK, colour);
                @let left = x(event.first - 1);
                rect x=(left) y=(px(y - 4.0)) width=(px(x(event.last) - left).max(0.5)) height="8" stroke=(colour)
                    fill=(if event.delay.is_some() { colour } else { "white" }) {
                    title { (event.label) ", frames " (event.first) " to " (event.last) }
                }
            }
        }
    }
}
