//! One module for each command: its arguments, its call to the library, and its result in words.

pub(crate) mod compare;
pub(crate) mod cut;
pub(crate) mod distances;
pub(crate) mod embed;
pub(crate) mod evaluate;
pub(crate) mod explain;
pub(crate) mod explore;
pub(crate) mod inspect;
pub(crate) mod predict;
mod regression;
pub(crate) mod search;
pub(crate) mod spot;
mod stream;
pub(crate) mod train;
pub(crate) mod transform;
pub(crate) mod update;

use std::{path::Path, sync::Arc};

use dtw_lmnn::{FileKind, Model};

use crate::args::{Cli, Command};
use crate::device::{self, Device};
use crate::{failure::Failure, files::Destination, output::Output, terminal::Terminal, text::Lines};

/// What every command works with.
pub(crate) struct Context {
    pub(crate) terminal: Arc<Terminal>,
    pub(crate) device: Device,
}

impl Context {
    pub(crate) fn new(device: device::Kind, terminal: Arc<Terminal>) -> Result<Self, Failure> {
        Ok(Self { device: Device::open(device, &terminal)?, terminal })
    }

    /// Claims an output. Do it first, so that a refusal comes before the long work.
    pub(crate) fn claim(&self, path: &Path, kind: FileKind) -> Result<Destination, Failure> {
        self.terminal.files.claim(path, kind)
    }

    /// Loads a model, and starts the output with its settings.
    fn load(&self, path: &Path) -> Result<(Model, Output), Failure> {
        self.terminal.files.reads(path);
        self.load_to_update(path)
    }

    /// The same for a model that the run may save over.
    fn load_to_update(&self, path: &Path) -> Result<(Model, Output), Failure> {
        let (model, mut output) = (self.device.stages().load(path)?, Output::default());
        output.key("settings", model.settings())?;
        output.key("params", model.params())?;
        Ok((model.with_monitor(self.terminal.clone()), output))
    }
}

pub(crate) fn run(command: &Command, context: &Context) -> Result<Output, Failure> {
    match command {
        Command::Inspect(args) => inspect::run(args, context),
        Command::Distances(args) => distances::run(args, context),
        Command::Train(args) => train::run(args, context),
        Command::Predict(args) => predict::run(args, context),
        Command::Spot(args) => spot::run(args, context),
        Command::Cut(args) => cut::run(args, context),
        Command::Compare(args) => compare::run(args, context),
        Command::Explore(args) => explore::run(args, context),
        Command::Evaluate(args) => evaluate::run(args, context),
        Command::Explain(args) => explain::run(args, context),
        Command::Add(args) => update::add(args, context),
        Command::Remove(args) => update::remove(args, context),
        Command::Search(args) => search::run(args, context),
        Command::Embed(args) => embed::run(args, context),
        Command::Transform(args) => transform::run(args, context),
        Command::Completions { shell } => {
            let (mut script, mut output) = (Vec::new(), Output::default());
            clap_complete::generate(*shell, &mut Cli::program(), "dtw-lmnn", &mut script);
            output.line(Lines(String::from_utf8_lossy(&script).into()));
            output.key("script", String::from_utf8_lossy(&script)).map(|()| output)
        }
    }
}
