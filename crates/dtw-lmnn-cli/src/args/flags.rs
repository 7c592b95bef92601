//! The command line's words for the settings that the library's messages name.

use dtw_lmnn::{Mention, Setting};

/// A setting as a user types it, such as `--solver diagonal`.
pub(crate) fn spell(mention: &Mention) -> String {
    let value = mention.value.as_ref().map(|value| format!(" {value}")).unwrap_or_default();
    format!("--{}{value}", flag(mention.setting))
}

/// A flag is the library's name with dashes, unless it is listed here.
fn flag(setting: Setting) -> String {
    let name = match setting {
        Setting::Pattern => "pattern",
        Setting::Label => "label",
        Setting::Group => "group",
        Setting::Id => "id",
        Setting::Labels => "labels",
        Setting::Roles => "role",
        Setting::FrameRate => "rate",
        Setting::Trim => "no-trim",
        Setting::CanonicalAngles => "raw-angles",
        Setting::RemovePosition => "keep-position",
        Setting::RemoveHeading => "keep-heading",
        Setting::HeadingMarkers => "heading",
        Setting::PairStorage => "pairs",
        other => other.name(),
    };
    name.replace('_', "-")
}

#[cfg(test)]
mod tests {
    use clap::{Arg, Command, CommandFactory};

    use super::*;

    #[test]
    fn every_setting_that_a_message_can_name_has_its_flag() {
        let cli = crate::args::Cli::command();
        let arguments = cli.get_subcommands().chain([&cli]).flat_map(Command::get_arguments);
        let flags: Vec<&str> = arguments.filter_map(Arg::get_long).collect();
        for &setting in Setting::ALL {
            assert!(flags.contains(&flag(setting).as_str()), "{setting:?} has no flag --{}", flag(setting));
        }
    }
}
