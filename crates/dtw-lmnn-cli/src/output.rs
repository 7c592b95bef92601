//! What a command gives back: lines or JSON on standard output, and files.

use std::io::{BufWriter, Write};
use std::{fs::File, path::Path, path::PathBuf, process::ExitCode};

use serde::Serialize;
use serde_json::{Map, Value};

use crate::{commands::Context, failure::Failure, interrupt, sheet, text::printable};

/// A command's result, in both forms.
#[derive(Default)]
pub(crate) struct Output {
    lines: Vec<String>,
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

    pub(crate) fn line(&mut self, line: impl Into<String>) {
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

    pub(crate) fn error(&mut self, error: impl ToString) {
        self.errors.push(error.to_string());
    }

    pub(crate) fn print(mut self, json: bool, context: &Context) -> Result<ExitCode, Failure> {
        context.terminal.clear();
        self.errors.iter().for_each(|error| context.terminal.say("error", error));
        let code = if self.errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE };
        let mut out = BufWriter::new(std::io::stdout().lock());
        let printed = if json && !self.is_printed {
            context.device.adapter.as_ref().map_or(Ok(()), |adapter| self.key("adapter", adapter))?;
            self.key("warnings", context.terminal.warnings())?;
            self.key("errors", self.errors.clone())?;
            writeln!(out, "{:#}", Value::Object(self.json))
        } else {
            self.lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line)))
        };
        printed.and_then(|()| out.flush()).map(|()| code).map_err(Failure::Print)
    }
}

/// Refuses, before the long work, an output that could not be written or that would replace one of the `inputs`.
pub(crate) fn check_path<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<(), Failure> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let fault = match path.canonicalize() {
        Ok(real) if real.is_dir() => "it is a folder",
        Ok(real) if inputs.into_iter().any(|input| input.canonicalize().is_ok_and(|input| input == real)) => {
            "it is an input, which would be lost"
        }
        _ if !folder.is_dir() => "its folder does not exist",
        _ => return Ok(()),
    };
    Err(Failure::Refused(format!("{} cannot be written: {fault}", path.display())))
}

/// Writes a whole file, or leaves what was there.
pub(crate) fn write_file(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> Result<(), dtw_lmnn::Error>,
) -> Result<(), Failure> {
    let unless_interrupted = || if interrupt::requested() { Err(dtw_lmnn::Error::Cancelled) } else { Ok(()) };
    Ok(interrupt::shielded(|| {
        dtw_lmnn::write_atomically(path, |file| write(file).and_then(|()| unless_interrupted()))
    })?)
}

pub(crate) fn write_bytes(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    write_file(path, |file| Ok(file.write_all(bytes)?))
}

pub(crate) fn write_sheet(path: &Path, rows: impl IntoIterator<Item = Vec<String>>) -> Result<(), Failure> {
    write_file(path, |file| Ok(sheet::write(file, rows)?))
}
