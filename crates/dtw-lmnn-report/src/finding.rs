//! The result and the protocol, in plain words.

use dtw_lmnn::{ChannelRelevance, Evaluation, Explanation, Warning};
use maud::{Markup, html};

use crate::relevance::{ranked, rises};
use crate::text::{caveat, p_value, percent, some};

pub(crate) fn accuracy(evaluation: &Evaluation) -> String {
    let (first, chance) = (&evaluation.methods[0], percent(evaluation.chance));
    let verdict = if first.beats_chance { "" } else { " That is no better than chance." };
    let mut text = format!(
        "{} recognises {} of the samples that it was not trained on, where always answering the commonest class gives \
         {chance}.{verdict}",
        first.name,
        percent(first.accuracy)
    );
    for other in &evaluation.methods[1..] {
        let verdict = match other.p_value_corrected <= 0.05 {
            true if other.accuracy > first.accuracy => "which is better",
            true => "which is worse",
            false => "a difference that may be luck",
        };
        let (name, accuracy, p) = (&other.name, percent(other.accuracy), p_value(other.p_value_corrected));
        text += &format!(" {name} recognises {accuracy}, {verdict} (corrected p: {p}).");
    }
    text
}

pub(crate) fn channels(found: &Explanation) -> Vec<String> {
    if !found.evaluation.methods[0].beats_chance {
        let text = "So nothing can be said about which channels matter. Some channel has the largest weight even when \
                    labels mean nothing, and the weights below are shown only for the record.";
        return vec![text.into()];
    }
    let names = |channels: &mut dyn Iterator<Item = &ChannelRelevance>| some(channels.map(|one| &one.name), 6);
    let order = ranked(found, |channel| channel.relevance);
    let mut weights = match names(&mut order.iter().copied().filter(|channel| rises(channel, found))) {
        none if none.is_empty() => "No channel's weight clearly rises above what it has without learning.".into(),
        risen => format!("Learning gave clearly more weight to {risen}."),
    };
    if found.unequal_scales {
        let top = names(&mut ranked(found, |channel| channel.relevance_scale_free).into_iter().take(3));
        weights += &format!(" But features differ much in size, and allowing for that, the first are {top}.");
    }
    let shuffles = found.permutations;
    weights += &match names(&mut order.iter().copied().filter(|channel| channel.significant)) {
        _ if shuffles == 0 => " This was not tested against shuffled labels (--permutations).".into(),
        none if none.is_empty() => format!(" No single channel stands out from {shuffles} shuffles of the labels."),
        marked => format!(" Standing out from {shuffles} shuffles of the labels: {marked}."),
    };
    let selection = format!(
        "On the training data, {} of the {} channels did as well as all: {}. When each fold selects its own, {} of \
         its test samples are recognised.",
        found.selected.len(),
        found.channels.len(),
        some(&found.selected, 12),
        percent(found.selected_accuracy)
    );
    vec![weights, selection]
}

pub(crate) fn protocol(evaluation: &Evaluation, warnings: &[Warning]) -> Markup {
    let first = &evaluation.methods[0];
    let settings = serde_json::to_value(&first.settings).unwrap_or_default();
    let used = settings.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    let used = used.map(|(name, value)| format!("{name} {}", value.to_string().replace('"', "").replace(',', ", ")));
    html! {
        section #protocol {
            h2 { "Protocol" }
            ul {
                li {
                    "Tested by " (evaluation.protocol.to_string()) ", on " (evaluation.samples) " samples of "
                    (first.confusion.classes().len()) " classes. " (caveat(evaluation).unwrap_or_default())
                }
                @if !evaluation.preparation.is_empty() { li { "Preparation: " (evaluation.preparation.join("; ")) } }
                li { "Settings: " (used.collect::<Vec<_>>().join("; ")) }
                @for warning in warnings { li { strong { "Warning: " } (warning.message) } }
            }
        }
    }
}
