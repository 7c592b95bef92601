//! The `dtw-lmnn` command. It reads options, calls the library and prints; the method lives in the library.

mod args;
mod commands;
mod device;
mod failure;
mod files;
mod input;
mod interrupt;
mod output;
mod terminal;
mod text;

use std::{io::ErrorKind, process::ExitCode, sync::Arc};

use dtw_lmnn_report::{self as report, sheet};

use crate::{args::Cli, failure::Failure, terminal::Terminal};

fn main() -> ExitCode {
    let (cli, terminal) = (Cli::read(), Arc::new(Terminal::default()));
    match run(&cli, &terminal) {
        Ok(code) => code,
        // Whoever read our output has seen enough.
        Err(Failure::Print(cause)) if cause.kind() == ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(failure) => {
            terminal.say("error", &failure);
            ExitCode::FAILURE
        }
    }
}

fn run(cli: &Cli, terminal: &Arc<Terminal>) -> Result<ExitCode, Failure> {
    interrupt::listen().map_err(Failure::Signal)?;
    rayon::ThreadPoolBuilder::new().num_threads(cli.threads.map_or(0, usize::from)).build_global()?;
    let context = commands::Context::new(cli.device, terminal.clone())?;
    let output = commands::run(&cli.command, &context);
    terminal.count_warnings();
    if let (Err(failure), Err(refusal)) = (&output, terminal.files.check()) {
        if !failure.may_follow_refusal() {
            terminal.say("error", failure);
        }
        return Err(refusal);
    }
    output?.print(cli.json, &context)
}
