//! `--help` shows the options that most users need, and `--help-all` shows every one.

use clap::{Arg, ArgAction, Command};

/// Of the options that commands share, those that `--help` shows. A command's own options are always shown.
const EVERYDAY: [&str; 10] =
    ["pattern", "names", "target", "include", "exclude", "preset", "folds", "report", "stream", "json"];

pub(super) fn in_two_lengths(program: Command) -> Command {
    let flag = |name: &'static str, action, help| Arg::new(name).long(name).action(action).help(help).global(true);
    shorten(program)
        .mut_subcommands(shorten)
        .disable_help_flag(true)
        .arg(flag("help", ArgAction::HelpShort, "Show the main options").short('h').help_heading("Running"))
        .arg(flag("help-all", ArgAction::HelpLong, "Show every option").help_heading("Running"))
}

/// Only shared options have a heading.
fn shorten(command: Command) -> Command {
    command.mut_args(|option| {
        let is_everyday = option.get_long().is_none_or(|name| EVERYDAY.contains(&name));
        let is_rare = option.get_help_heading().is_some() && !is_everyday;
        option.hide_short_help(is_rare)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::args::Cli;

    fn help(command: &str, flag: &str) -> String {
        Cli::program().try_get_matches_from(["dtw-lmnn", command, flag]).unwrap_err().to_string()
    }

    #[test]
    fn each_help_starts_with_an_example_and_is_short_until_all_is_asked_for() {
        Cli::program().debug_assert();
        for command in Cli::program().get_subcommands() {
            let [short, all] = ["--help", "--help-all"].map(|flag| help(command.get_name(), flag));
            assert!(short.starts_with("Example: ") && short.contains("--help-all"), "{short}");
            assert!(short.lines().filter(|line| line.trim_start().starts_with('-')).count() <= 20, "{short}");
            for name in command.get_arguments().filter_map(Arg::get_long) {
                assert!(all.contains(&format!("--{name}")), "{command} hides --{name}");
            }
        }
    }

    #[test]
    fn every_everyday_option_exists() {
        let help = help("evaluate", "-h");
        assert!(EVERYDAY.iter().all(|name| help.contains(&format!("--{name} "))), "{help}");
    }
}
