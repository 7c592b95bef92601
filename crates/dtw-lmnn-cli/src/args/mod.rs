//! The command line.

mod flags;
mod help;
mod learning;
mod preparing;
mod reading;
mod testing;

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

pub(crate) use flags::spell;
pub(crate) use learning::{Aligning, Learning, selection};
pub(crate) use preparing::Preparing;
pub(crate) use reading::Reading;
pub(crate) use testing::{Reporting, Testing};

use crate::commands::{
    compare, cut, distances, embed, evaluate, explain, explore, inspect, predict, search, spot, train, transform,
    update,
};
use crate::device;

/// Classifies, counts, compares and explains movements in multichannel recordings.
#[derive(Parser)]
#[command(name = "dtw-lmnn", version, max_term_width = 110)]
#[command(before_help = "Example: dtw-lmnn explain walks/ --report walks.html")]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    /// Print one JSON object
    #[arg(long, global = true, help_heading = "Running")]
    pub(crate) json: bool,
    /// Threads to use; results do not depend on it [default: one for each core]
    #[arg(long, global = true, help_heading = "Running", value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub(crate) threads: Option<u16>,
    /// Where to align; gpu implies f32
    #[arg(long, global = true, help_heading = "Running", default_value = "cpu")]
    pub(crate) device: device::Kind,
}

impl Cli {
    /// All commands and options, with their help.
    pub(crate) fn program() -> clap::Command {
        help::in_two_lengths(Self::command())
    }

    /// Reads the process's arguments. It exits after printing help, or an error.
    pub(crate) fn read() -> Self {
        Self::from_arg_matches(&Self::program().get_matches()).unwrap_or_else(|error| error.exit())
    }
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Report what is in the data, and what will hurt
    #[command(before_help = "Example: dtw-lmnn inspect walks/ --pattern '{group}_*'")]
    Inspect(inspect::Args),
    /// Learn classes or a number, and save the model
    #[command(before_help = "Example: dtw-lmnn train walks/ -o walks.model")]
    Train(train::Args),
    /// Classify, or predict a number, with a saved model
    #[command(before_help = "Example: dtw-lmnn predict walks.model new/ --reject 0.05")]
    Predict(predict::Args),
    /// Measure and compare accuracy
    #[command(before_help = "Example: dtw-lmnn evaluate walks/ --method dtw-lmnn --method dtw-knn")]
    Evaluate(evaluate::Args),
    /// Find which channels tell the classes apart, when, and by how much
    #[command(before_help = "Example: dtw-lmnn explain walks/ --pattern '{group}_*' --report walks.html")]
    Explain(explain::Args),
    /// Cut takes into their repetitions, and count them
    #[command(before_help = "Example: dtw-lmnn cut walks/ -o strides.csv --report strides.html")]
    Cut(cut::Args),
    /// Find events in continuous takes, or live from standard input
    #[command(before_help = "Example: dtw-lmnn spot gestures.model session.csv -o events.csv")]
    Spot(spot::Args),
    /// Compare recordings with good ones: how good, which channel was off, and when
    #[command(before_help = "Example: dtw-lmnn compare patient.csv --to healthy/ --cycles --report patient.html")]
    Compare(compare::Args),
    /// Find odd recordings and clusters, without labels
    #[command(before_help = "Example: dtw-lmnn explore trials/ --report trials.html")]
    Explore(explore::Args),
    /// Teach a model more examples or classes, keeping its metric
    #[command(before_help = "Example: dtw-lmnn add walks.model more/ -o walks.model")]
    Add(update::AddArgs),
    /// Take examples or classes out of a model
    #[command(before_help = "Example: dtw-lmnn remove walks.model --class limp -o walks.model")]
    Remove(update::RemoveArgs),
    /// Find a model's nearest examples, or write learned distances
    #[command(before_help = "Example: dtw-lmnn search walks.model new/trial.c3d --k 5")]
    Search(search::Args),
    /// Place a model's examples, and new samples, on a map
    #[command(before_help = "Example: dtw-lmnn embed walks.model new/ -o map.csv")]
    Embed(embed::Args),
    /// Project a feature table by the learned L
    #[command(before_help = "Example: dtw-lmnn transform wine.model wine.csv -o projected.csv")]
    Transform(transform::Args),
    /// Write the DTW distances of all pairs, per channel or dependent
    #[command(before_help = "Example: dtw-lmnn distances walks/ --band 10% -o walks.npy")]
    Distances(distances::Args),
    /// Print a shell's completion script
    #[command(before_help = "Example: source <(dtw-lmnn completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// The data that every command on samples takes.
#[derive(clap::Args)]
pub(crate) struct Sources {
    /// A file, a manifest, or a folder with one subfolder for each class; several are joined
    #[arg(required = true, value_name = "DATA")]
    pub(crate) paths: Vec<PathBuf>,
}

/// Parses one of the library's named choices, so that help lists them and a slip gets a suggestion.
pub(crate) fn one_of<T: Copy + Send + Sync>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    let find = move |word: String| all.iter().copied().find(|&choice| name(choice) == word).ok_or("unknown");
    PossibleValuesParser::new(all.iter().map(|&choice| name(choice))).try_map(find)
}

/// Declares a group of options, each in one row: its help, how it is parsed, and the library's setter that takes it.
/// `over` then applies those that were given. After `..` come fields that the group handles itself.
macro_rules! options {
    (
        $heading:literal $group:ident for $settings:ty;
        $($(#[$attribute:meta])+ $name:ident: $type:ty => $setter:expr,)+
        $(.. $($others:tt)+)?
    ) => {
        #[derive(clap::Args)]
        #[command(next_help_heading = $heading)]
        pub(crate) struct $group {
            $($(#[$attribute])+ pub(super) $name: Option<$type>,)+
            $($($others)+)?
        }

        impl $group {
            /// `base`, with the options that were given in place of its own.
            pub(crate) fn over(&self, base: $settings) -> $settings {
                use $crate::args::Maybe;
                base$(.maybe(self.$name.clone(), $setter))+
            }
        }
    };
}
use options;

/// Applies a setter if its option was given.
pub(crate) trait Maybe: Sized {
    fn maybe<T>(self, value: Option<T>, set: impl FnOnce(Self, T) -> Self) -> Self {
        match value {
            Some(value) => set(self, value),
            None => self,
        }
    }
}

impl<S> Maybe for S {}
