//! How the figures were made.

use dtw_lmnn::Evaluation;
use maud::{Markup, html};

use crate::text::caveat;

/// What a reader must know before trusting a figure.
pub(crate) fn summary(evaluation: &Evaluation, warnings: &Markup) -> Markup {
    let classes = evaluation.methods[0].confusion.classes().len();
    html! {
        section #protocol {
            p.note {
                "Tested by " (evaluation.protocol.to_string()) ", on " (evaluation.samples) " samples of " (classes)
                " classes. " (caveat(evaluation).unwrap_or_default())
            }
            (warnings)
        }
    }
}

pub(crate) fn settings(evaluation: &Evaluation) -> Markup {
    let settings = serde_json::to_value(&evaluation.methods[0].settings).unwrap_or_default();
    let used = settings.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    let used = used.map(|(name, value)| format!("{name} {}", value.to_string().replace('"', "").replace(',', ", ")));
    html! {
        ul {
            @for line in &evaluation.preparation { li { (line) } }
            li { "settings: " (used.collect::<Vec<_>>().join("; ")) }
        }
    }
}
