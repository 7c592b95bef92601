//! What a command gives back: lines or JSON on standard output.

use std::io::{BufWriter, Write};
use std::process::ExitCode;

use serde::Serialize;
use serde_json::{Map, Value};

use crate::report::{Page, warnings::counted};
use crate::text::{Lines, safe_json};
use crate::{commands::Context, failure::Failure, files::Destination};

/// The most entries of a page's key that are printed. Subjects and mistakes come first, and the JSON has all.
const KEY_LINES: usize = 200;

/// A command's result, in both forms.
#[derive(Default)]
pub(crate) struct Output {
    lines: Vec<Lines>,
    json: Map<String, Value>,
    /// Inputs that failed, when the others did not. They make the exit status 1.
    errors: Vec<String>,
    /// The command printed its result as it went.
    is_printed: bool,
}

impl Output {
    pub(crate) fn already_printed() -> Self {
        Self { is_printed: true, ..Self::default() }
    }

    pub(crate) fn line(&mut self, line: impl Into<Lines>) {
        self.lines.push(line.into());
    }

    pub(crate) fn key(&mut self, key: &str, value: impl Serialize) -> Result<(), Failure> {
        self.json.insert(key.into(), serde_json::to_value(value)?);
        Ok(())
    }

    /// Adds each field of `value` as a key.
    pub(crate) fn keys(&mut self, value: impl Serialize) -> Result<(), Failure> {
        if let Value::Object(fields) = serde_json::to_value(value)? {
            self.json.extend(fields);
        }
        Ok(())
    }

    pub(crate) fn error(&mut self, error: impl Into<Failure>) {
        self.errors.push(error.into().to_string());
    }

    /// Saves a page, and gives the key to its numbers.
    pub(crate) fn report(&mut self, file: &Destination, page: &Page) -> Result<(), Failure> {
        file.write_bytes(page.html.as_bytes())?;
        let numbered =
            if page.key.is_empty() { "" } else { ". It gives numbers in place of names, and this is the key:" };
        self.line(format!("\nSaved {file}{numbered}"));
        page.key.iter().take(KEY_LINES).for_each(|(number, name)| self.line(format!("  {number}: {name}")));
        if page.key.len() > KEY_LINES {
            self.line(format!("  and {} more, which --json gives", page.key.len() - KEY_LINES));
        }
        self.key("report_key", page.key_as_json())
    }

    pub(crate) fn print(mut self, json: bool, context: &Context) -> Result<ExitCode, Failure> {
        context.terminal.clear();
        self.errors.iter().for_each(|error| context.terminal.say("error", error));
        let code = if self.errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE };
        let mut out = BufWriter::new(std::io::stdout().lock());
        let printed = if json && !self.is_printed {
            context.device.adapter.as_ref().map_or(Ok(()), |adapter| self.key("adapter", adapter))?;
            self.key("warnings", counted(&context.terminal.warnings()))?;
            self.key("errors", self.errors.clone())?;
            writeln!(out, "{}", safe_json(&format!("{:#}", Value::Object(self.json))))
        } else {
            self.lines.iter().try_for_each(|line| writeln!(out, "{}", line.0))
        };
        printed.and_then(|()| out.flush()).map(|()| code).map_err(Failure::Print)
    }
}
