//! Progress bars, warnings and errors, all on standard error.

use std::{fmt::Display, io::Write, ops::ControlFlow, sync::Mutex};

use dtw_lmnn::{Monitor, Step, Warning};
use indicatif::{ProgressBar, ProgressStyle};

use crate::{interrupt, text::printable};

/// The monitor of every job. The bar is drawn only on a terminal.
#[derive(Default)]
pub(crate) struct Terminal {
    bar: Mutex<Option<(Step, ProgressBar)>>,
    warnings: Mutex<Vec<Warning>>,
}

impl Terminal {
    pub(crate) fn clear(&self) {
        if let Some((_, bar)) = self.bar.lock().ok().and_then(|mut bar| bar.take()) {
            bar.finish_and_clear();
        }
    }

    pub(crate) fn say(&self, level: &str, message: &dyn Display) {
        self.clear();
        // With standard error closed, there is nobody to tell.
        let _ = writeln!(std::io::stderr(), "{level}: {}", printable(&message.to_string()));
    }

    /// Sorted, since threads raise them in any order.
    pub(crate) fn warnings(&self) -> Vec<Warning> {
        let mut warnings = self.warnings.lock().map(|warnings| warnings.clone()).unwrap_or_default();
        warnings.sort_by(|a, b| a.message.cmp(&b.message));
        warnings
    }
}

fn new_bar(step: Step) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%, {eta} left");
    ProgressBar::new(1)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_message(step.to_string())
}

impl Monitor for Terminal {
    fn progress(&self, step: Step, done: u64, total: u64) -> ControlFlow<()> {
        // A thread that finds the bar busy has better things to do than wait.
        if let Ok(mut current) = self.bar.try_lock() {
            let restarted = |bar: &ProgressBar| bar.length() != Some(total) || done < bar.position() / 2;
            if let Some((_, bar)) = current.take_if(|(shown, bar)| *shown != step || restarted(bar)) {
                bar.finish_and_clear();
            }
            let (_, bar) = current.get_or_insert_with(|| (step, new_bar(step)));
            bar.set_length(total);
            bar.set_position(done.max(bar.position()));
        }
        if interrupt::requested() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn warn(&self, warning: Warning) {
        self.say("warning", &warning);
        if let Ok(mut warnings) = self.warnings.lock() {
            warnings.push(warning);
        }
    }
}
