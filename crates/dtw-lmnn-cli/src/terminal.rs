//! Progress bars, warnings and errors, all on standard error.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};
use std::{fmt::Display, io::Write, ops::ControlFlow, path::Path};

use dtw_lmnn::{Mention, Monitor, Setting, Step, Warning};
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use crate::report::warnings::{GIVEN, gist};
use crate::{args::spell, files::Files, interrupt, text::printable};

/// A job logs no progress before it is this old. The wait then grows with the job's age, up to the longest.
const FIRST_WAIT: Duration = Duration::from_secs(10);
const LONGEST_WAIT: Duration = Duration::from_secs(300);

/// The monitor of every job. On a terminal it draws a bar; elsewhere it logs a plain line now and then.
#[derive(Default)]
pub(crate) struct Terminal {
    bar: Mutex<Option<(Step, ProgressBar)>>,
    log: Mutex<Schedule>,
    /// The warnings, by their gist.
    warnings: Mutex<BTreeMap<String, Alike>>,
    pub(crate) files: Arc<Files>,
    /// The names given to `--include`. The reader does not know of them, and would advise what was already done.
    pub(crate) included: OnceLock<Vec<String>>,
}

/// Warnings that differ only in their numbers and file names.
#[derive(Default)]
struct Alike {
    printed: Vec<Warning>,
    others: Vec<Warning>,
}

/// When to log the next line of progress.
struct Schedule {
    started: Instant,
    due: Duration,
}

impl Default for Schedule {
    fn default() -> Self {
        Self { started: Instant::now(), due: FIRST_WAIT }
    }
}

impl Schedule {
    /// Whether a line is due `now`. If so, the next is due later.
    fn take_turn(&mut self, now: Instant) -> bool {
        let age = now - self.started;
        let is_due = age >= self.due;
        if is_due {
            self.due = age + age.min(LONGEST_WAIT);
        }
        is_due
    }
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

    pub(crate) fn includes(&self, column: &str) -> bool {
        self.included.get().into_iter().flatten().any(|name| name.eq_ignore_ascii_case(column))
    }

    /// Whether a warning advises to keep a column that `--include` keeps already.
    fn is_followed(&self, warning: &Warning) -> bool {
        let keeps =
            |role: &str| role.trim_matches('\'').strip_suffix("=channel").is_some_and(|name| self.includes(name));
        warning
            .mentions()
            .any(|Mention { setting, value, .. }| *setting == Setting::Roles && value.as_deref().is_some_and(keeps))
    }

    pub(crate) fn warnings(&self) -> Vec<Warning> {
        let Ok(warnings) = self.warnings.lock() else { return Vec::new() };
        warnings.values().flat_map(|alike| alike.printed.iter().chain(&alike.others)).cloned().collect()
    }

    /// Says how many warnings were not printed.
    pub(crate) fn count_warnings(&self) {
        let Ok(warnings) = self.warnings.lock() else { return };
        for Alike { others, .. } in warnings.values() {
            if let Some(last) = others.last() {
                self.say("warning", &format_args!("{} more like this: {last}", others.len()));
            }
        }
    }
}

fn new_bar(step: Step) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%, {eta} left");
    ProgressBar::new(1)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_message(step.to_string())
}

/// What the bar would show. The time left is that of this step, and is unknown until some of it is done.
fn plain_line(step: Step, done: u64, total: u64, left: Duration) -> String {
    let share = 100.0 * done as f64 / total.max(1) as f64;
    let left = if left.is_zero() { String::new() } else { format!(", about {} left", HumanDuration(left)) };
    format!("progress: {step}, {:.0}% done{left}", share.floor())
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
            if bar.is_hidden() && self.log.lock().is_ok_and(|mut log| log.take_turn(Instant::now())) {
                let _ = writeln!(std::io::stderr(), "{}", plain_line(step, bar.position(), total, bar.eta()));
            }
        }
        let is_refused = step != Step::Reading && self.files.check().is_err();
        if is_refused || interrupt::requested() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn reads(&self, file: &Path) {
        self.files.reads(file);
    }

    fn warn(&self, warning: Warning) {
        if self.is_followed(&warning) {
            return;
        }
        let warning = Warning::new(warning.kind, warning.worded(spell));
        let Ok(mut warnings) = self.warnings.lock() else { return };
        let alike = warnings.entry(gist(&warning)).or_default();
        if alike.printed.len() < GIVEN && !alike.printed.contains(&warning) {
            self.say("warning", &warning);
            alike.printed.push(warning);
        } else {
            alike.others.push(warning);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_come_ever_more_rarely_and_tell_the_time_left() {
        let mut log = Schedule::default();
        let start = log.started;
        let turns: Vec<u64> = (0..1000).filter(|&second| log.take_turn(start + Duration::from_secs(second))).collect();
        assert_eq!(turns, [10, 20, 40, 80, 160, 320, 620, 920]);
        let line = plain_line(Step::Aligning, 1, 8, Duration::from_secs(420));
        assert_eq!(line, "progress: aligning, 12% done, about 7 minutes left");
    }
}
