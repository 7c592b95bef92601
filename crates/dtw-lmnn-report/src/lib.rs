//! An experiment's results as one HTML file that opens offline.
//!
//! Pages get passed around, so by default they number subjects and recordings, and name no file. Every other name from
//! a user's file passes through maud, which escapes it.

mod accuracy;
mod axes;
mod body;
mod cuts;
mod escape;
pub mod explore;
mod figure;
mod key;
mod maps;
mod methods;
mod movement;
pub mod norm;
mod pages;
mod people;
mod plot;
mod protocol;
pub mod regression;
mod relevance;
pub mod sentences;
pub mod sheet;
pub mod text;
mod time_line;
#[doc(hidden)]
pub mod warnings;

use dtw_lmnn::{Comparisons, Evaluation, Explanation, Exploration, FileKind, RegressionResults, Warning, stream};
use maud::{Markup, html};

use crate::key::Key;

/// How pages are made. Each call takes results, and the `warnings` that their run gave.
#[derive(Debug, Clone, Copy, Default)]
pub struct Report {
    show_names: bool,
}

/// A page, and the key to its numbers.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Page {
    /// The whole file.
    pub html: String,
    /// What the page says, such as "Subject 1", and the name that it stands for. Empty if names are shown.
    pub key: Vec<(String, String)>,
}

impl Page {
    #[doc(hidden)]
    pub const KIND: FileKind = FileKind {
        name: "a report",
        extensions: &["html", "htm"],
        recognises: |head| String::from_utf8_lossy(head).contains(pages::POLICY),
    };

    /// The key as a JSON object.
    pub fn key_as_json(&self) -> serde_json::Value {
        self.key.iter().cloned().collect()
    }
}

impl Report {
    /// Whether pages name subjects and recordings, and give warnings in full. Off by default.
    #[must_use]
    pub fn with_show_names(self, show_names: bool) -> Self {
        Self { show_names }
    }

    /// The page for an evaluation.
    pub fn of_evaluation(self, evaluation: &Evaluation, warnings: &[Warning]) -> Page {
        self.page(evaluation, warnings, Key::hide_evaluation, pages::evaluation)
    }

    /// The page for an explanation.
    pub fn of_explanation(self, found: &Explanation, warnings: &[Warning]) -> Page {
        self.page(found, warnings, |key, found| key.hide_evaluation(&mut found.evaluation), pages::explanation)
    }

    /// The page for an evaluation of spotting.
    pub fn of_spotting(self, found: &stream::SpottingResults, warnings: &[Warning]) -> Page {
        self.page(found, warnings, Key::hide_spotting, pages::spotting)
    }

    /// The page for takes that were cut into repetitions.
    pub fn of_cuts(self, cuts: &[stream::Cut], warnings: &[Warning]) -> Page {
        let hide = |key: &mut Key, cuts: &mut Vec<stream::Cut>| {
            cuts.iter_mut().for_each(|cut| key.hide("Take", &mut cut.sample))
        };
        self.page(&cuts.to_vec(), warnings, hide, |cuts, notes| {
            pages::page("The repetitions in each take", &cuts::content(cuts, notes))
        })
    }

    /// The page for recordings that were compared with a norm.
    pub fn of_comparisons(self, found: &Comparisons, warnings: &[Warning]) -> Page {
        let draw = |found: &_, notes: &_| pages::page("Compared with the norm", &norm::content(found, notes));
        self.page(found, warnings, Key::hide_comparisons, draw)
    }

    /// The page for odd recordings and clusters.
    pub fn of_exploration(self, found: &Exploration, warnings: &[Warning]) -> Page {
        let draw = |found: &_, notes: &_| pages::page("Odd recordings, and clusters", &explore::content(found, notes));
        self.page(found, warnings, Key::hide_exploration, draw)
    }

    /// The page for a number that was predicted.
    pub fn of_regression(self, found: &RegressionResults, warnings: &[Warning]) -> Page {
        let draw =
            |found: &_, notes: &_| pages::page("How well the number is predicted", &regression::content(found, notes));
        self.page(found, warnings, Key::hide_regression, draw)
    }

    /// `draw` sees only what the page may show.
    fn page<T: Clone>(
        self,
        results: &T,
        heard: &[Warning],
        hide: fn(&mut Key, &mut T),
        draw: impl Fn(&T, &Markup) -> String,
    ) -> Page {
        let (mut results, mut key) = (results.clone(), Key::default());
        let sentences = if self.show_names {
            warnings::counted(heard).into_iter().map(|warning| warning.message).collect()
        } else {
            hide(&mut key, &mut results);
            warnings::nameless(heard)
        };
        let notes = html! {
            @for sentence in &sentences { p.note { strong { "Warning: " } (sentence) } }
            @if !self.show_names {
                p.note {
                    "This page gives numbers in place of names. The run that made it gave the key"
                    @if !heard.is_empty() { ", and each warning in full" } "."
                }
            }
        };
        Page { html: draw(&results, &notes), key: key.entries }
    }
}

/// The HTML of [`Report::of_evaluation`], with numbers in place of names.
pub fn of_evaluation(evaluation: &Evaluation, warnings: &[Warning]) -> String {
    Report::default().of_evaluation(evaluation, warnings).html
}

/// The HTML of [`Report::of_explanation`], with numbers in place of names.
pub fn of_explanation(found: &Explanation, warnings: &[Warning]) -> String {
    Report::default().of_explanation(found, warnings).html
}

/// The HTML of [`Report::of_spotting`], with numbers in place of names.
pub fn of_spotting(found: &stream::SpottingResults, warnings: &[Warning]) -> String {
    Report::default().of_spotting(found, warnings).html
}
