//! Counts repeated warnings, and words warnings for a page that names nobody.

use std::collections::BTreeMap;

use dtw_lmnn::{Warning, WarningKind};

/// How many of the warnings that are alike are given in full.
pub const GIVEN: usize = 3;

/// What is left of a warning without its numbers and file names. Warnings are alike if that is the same.
pub fn gist(warning: &Warning) -> String {
    let words = warning.message.split(' ').map(|word| word.trim_matches([',', ':', ';', '(', ')']));
    words.filter(|word| word.chars().all(char::is_alphabetic)).collect::<Vec<_>>().join(" ")
}

/// The first few of the warnings that are alike. The last of those says how many more there were.
pub fn counted(warnings: &[Warning]) -> Vec<Warning> {
    let mut alike = BTreeMap::<String, Vec<&Warning>>::new();
    warnings.iter().for_each(|warning| alike.entry(gist(warning)).or_default().push(warning));
    let mut given = Vec::new();
    for mut all in alike.into_values() {
        let count = all.len();
        // Threads raise them in any order.
        all.sort_by_key(|warning| &warning.message);
        all.dedup();
        all.truncate(GIVEN);
        given.extend(all.iter().copied().cloned());
        if let Some(last) = given.last_mut().filter(|_| count > all.len()) {
            last.message += &format!(" (and {} more like it)", count - all.len());
        }
    }
    given.sort_by(|a, b| a.message.cmp(&b.message));
    given
}

/// A sentence for each kind of warning. It takes nothing from their messages, which name files and people.
pub(crate) fn nameless(warnings: &[Warning]) -> Vec<String> {
    let mut counts = BTreeMap::<&str, usize>::new();
    warnings.iter().for_each(|warning| *counts.entry(meaning(warning.kind)).or_default() += 1);
    let sentence = |(meaning, count): (&str, usize)| match count {
        1 => meaning.into(),
        _ => format!("{meaning} ({count} warnings)"),
    };
    counts.into_iter().map(sentence).collect()
}

fn meaning(kind: WarningKind) -> &'static str {
    match kind {
        WarningKind::OddFile => "something is odd in a file, or in the options for reading it",
        WarningKind::Mismatch => {
            "recordings differ in their channels, units, range or rate, or a setting does not suit them"
        }
        WarningKind::Gaps => "some values are missing or corrupt, and were filled in or left out",
        WarningKind::DeadChannel => "a channel never changes",
        WarningKind::Duplicate => "some recordings are copies of others",
        WarningKind::Preparation => "a step of preparation was skipped, or rests on a guess",
        WarningKind::SmallClass => "a class has few training samples",
        WarningKind::Groups => "something is odd in the groups, such as a class that comes from one subject",
        WarningKind::UnseenClass => "a class was tested that training had not seen",
        WarningKind::ZeroMetric => "learning found no weights that help, so all are equal",
        WarningKind::NotConverged => "the solver stopped before it converged",
        WarningKind::CheaperForm => "the job was large, so it ran in a cheaper form",
        WarningKind::UnequalScales => "channels differ so much in size that their weights mislead",
        WarningKind::NoBetterThanChance => "the accuracy does not beat chance",
        WarningKind::Calibration => "calibration had little to go on",
        WarningKind::Repetitions => "no repetitions were found in some recordings, which were left out",
        WarningKind::Cache => "the cache of alignments could not be used",
        WarningKind::Device => "the device that aligned is a slow one",
        _ => "something may have hurt the result",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn warnings_that_differ_only_in_their_place_are_counted() {
        let gap = |take: u8| Warning::new(WarningKind::Gaps, format!("anna/{take:03}.csv: frame {take} is in a gap"));
        let odd = Warning::new(WarningKind::Gaps, "the clock jumps");
        let all: Vec<Warning> = (0..150).rev().map(gap).chain([odd.clone(), odd]).collect();
        let messages: Vec<String> = counted(&all).into_iter().map(|warning| warning.message).collect();
        let last = ["anna/002.csv: frame 2 is in a gap (and 147 more like it)", "the clock jumps (and 1 more like it)"];
        assert_eq!(messages[2..], last);
        assert_eq!(nameless(&all), [format!("{} (152 warnings)", meaning(WarningKind::Gaps))]);
    }
}
