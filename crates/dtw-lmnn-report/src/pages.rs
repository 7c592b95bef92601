//! What each page holds, and in which order.

use dtw_lmnn::{Evaluation, Explanation, stream};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::escape::printable_lines;
use crate::{accuracy, body, maps, methods, movement, people, protocol, relevance, sentences, text, time_line};

pub(crate) fn evaluation(evaluation: &Evaluation, warnings: &Markup) -> String {
    let content = html! {
        section #finding { p { (sentences::accuracy(evaluation)) } }
        (protocol::summary(evaluation, warnings))
        (people::first_table(evaluation, None, "Samples"))
        (scores(evaluation))
        (methods::of_evaluation(evaluation))
        (more(evaluation))
    };
    page("How well the classes are recognised", &content)
}

pub(crate) fn explanation(found: &Explanation, warnings: &Markup) -> String {
    let [channels, dimensions] = accuracy::curves(found);
    let content = html! {
        section #finding {
            p { (sentences::accuracy(&found.evaluation)) " " (sentences::learning(found)) }
            p { (sentences::weights(found)) }
            ul { @for sentence in sentences::differences(found) { li { (sentence) } } }
        }
        (protocol::summary(&found.evaluation, warnings))
        @let movement = found.movement.as_ref();
        @let samples = movement.map_or("Samples", |own| if own.is_of_cycles { "Cycles" } else { "Recordings" });
        (people::first_table(&found.evaluation, movement.and_then(|own| own.adjustment.as_ref()), samples))
        h2 { "What the classifier relies on" }
        div.figures {
            @if let Some(body) = &found.body { (body::figure(body, found)) }
            div { (relevance::leading(found)) @if found.body.is_some() { (relevance::evidence(found)) } }
            @if found.body.is_none() { div { (relevance::evidence(found)) } }
        }
        @if let Some(curves) = sentences::Curves::of(found) { (movement::section(&curves, "When and how the classes differ")) }
        (scores(&found.evaluation))
        (methods::of_explanation(found))
        (folded("The weight of every channel and view", &html! {
            (relevance::totals(found))
            div.figures { @for profile in relevance::profiles(found) { (profile) } }
        }))
        (folded("Would fewer channels do?", &html! { (relevance::selection(found)) div.figures { @for one in channels { (one) } } }))
        @if !dimensions.is_empty() {
            (folded("Would fewer dimensions do?", &html! { div.figures { @for one in dimensions { (one) } } }))
        }
        (more(&found.evaluation))
    };
    page("Which channels matter, and when", &content)
}

pub(crate) fn spotting(found: &stream::SpottingResults, warnings: &Markup) -> String {
    let score = &found.score;
    let content = html! {
        section #finding {
            p {
                (score.hits) " of " (score.marked) " events were found, for an F1 of " (text::percent(score.f1))
                ". False alarms: " (text::false_alarms(found)) "."
                @if let Some(delay) = score.delay { " The median hit was decided " (delay) " frames after its event's last." }
            }
        }
        section #protocol {
            h2 { "Protocol" }
            p.note { "Tested by " (found.protocol) "." }
            (warnings)
        }
        h2 { "By class" }
        (time_line::scores(found))
        h2 { "On a time line" }
        (time_line::figure(found))
    };
    page("How well the events are spotted", &content)
}

fn scores(evaluation: &Evaluation) -> Markup {
    html! {
        h2 { "Accuracy" }
        (accuracy::tables(evaluation))
        @let first = &evaluation.methods[0];
        div.figures {
            (accuracy::confusion(first)) (accuracy::methods(evaluation))
            @if let Some(roc) = people::roc(first) { (roc) }
            @if first.by_group.len() > accuracy::LISTED { (people::by_person(first)) }
        }
    }
}

/// What both pages fold away at their end.
fn more(evaluation: &Evaluation) -> Markup {
    let first = &evaluation.methods[0];
    html! {
        @if !first.mistakes.is_empty() { (folded("The mistakes", &accuracy::mistakes(first))) }
        @if let Some(maps) = &evaluation.maps {
            (folded("The samples on a map", &html! { div.figures { @for map in maps::figures(maps) { (map) } } }))
        }
        (folded("Preparation and settings", &protocol::settings(evaluation)))
    }
}

fn folded(title: &str, content: &Markup) -> Markup {
    html! { details { summary { (title) } (content) } }
}

/// A page may load nothing. The same words tell a report from a page that someone else wrote.
pub(crate) const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

pub(crate) fn page(title: &str, content: &Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(include_str!("report.css"))) }
            }
            body {
                h1 { (title) }
                (content)
                footer { "Made by dtw-lmnn " (env!("CARGO_PKG_VERSION")) "." }
                script { (PreEscaped(include_str!("save.js"))) }
            }
        }
    };
    // A control character in a name would make a saved figure invalid XML.
    printable_lines(&page.into_string())
}
