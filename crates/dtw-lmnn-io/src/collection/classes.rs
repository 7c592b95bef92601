//! Takes classes from the folders that recordings lie in.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use dtw_lmnn_core::{Setting, hint};

use super::select::depth;
use crate::error::Parsed;
use crate::sheet::roles::has_word;
use crate::{packed, source::Source, text};

/// What the parts of a data set are called.
const SPLITS: [&str; 3] = [
    "train training trainset trainingset traindata trainingdata trn",
    "test testing testset testingset testdata eval evaluation holdout tst",
    "val valid validation valset validationset dev",
];

/// How many folders lie between `root` and the class folders: one if it has `train` and `test`, and else none.
/// `unlabelled` are the files that need a class from their folder.
pub(super) fn level(root: Source, unlabelled: &[&Path]) -> Parsed<usize> {
    let tops: BTreeSet<&Path> = unlabelled.iter().filter_map(|file| folder_at(root.path, file, 0)).collect();
    let [train, test, validation] = SPLITS.map(|names| tops.iter().find(|top| has_word(&name(top), names)));
    let Some((first, second)) = train.or(validation).zip(test.or(validation)).filter(|(first, second)| first != second)
    else {
        return check_nesting(root, unlabelled).map(|()| 0);
    };
    root.unfit_to_learn(hint![
        format!(
            "{} and {} are parts of a data set, and not classes; ",
            text::show(&name(first)),
            text::show(&name(second))
        ),
        format!("give {} as the data, and to evaluate, add ", first.display()),
        Setting::Test.to(second.display()),
        "; if they are classes, use ",
        Setting::Pattern.to(pattern(root, &["{label}"], unlabelled[0])),
    ])?;
    Ok(1)
}

/// The name of the folder that a file lies in, `level` below those at the top.
pub(super) fn class_of(root: &Path, file: &Path, level: usize) -> Parsed<Option<String>> {
    let class = folder_at(root, file, level).map(name);
    class.iter().try_for_each(|class| text::check_spelling(class)).map(|()| class)
}

fn folder_at<'a>(root: &Path, file: &'a Path, level: usize) -> Option<&'a Path> {
    file.ancestors().nth(depth(root, file).checked_sub(level + 1).filter(|&up| up > 0)?)
}

/// An archive's is without its extension.
fn name(folder: &Path) -> String {
    let name = if packed::is_archive(folder) { folder.file_stem() } else { folder.file_name() };
    text::composed(&name.unwrap_or_default().to_string_lossy())
}

/// A pattern that begins with these fields at the top, and matches a file as deep as this one.
fn pattern(root: Source, fields: &[&str], file: &Path) -> String {
    let parts = (0..depth(root.path, file).max(fields.len())).map(|at| fields.get(at).copied().unwrap_or("*"));
    format!("'{}'", parts.collect::<Vec<_>>().join("/"))
}

/// Folders within the top ones that hold several recordings mean something. If their names come back in other top
/// folders, either level may be the classes, unless only the inner ones are numbered as people and sessions are.
fn check_nesting(root: Source, files: &[&Path]) -> Parsed<()> {
    let mut seen = HashSet::new();
    let mut nested = files.iter().filter(|file| root.reader.pattern.is_none() && depth(root.path, file) > 2);
    let Some(file) = nested.find(|file| !seen.insert(file.parent())) else { return Ok(()) };
    let inner: HashSet<&Path> = files.iter().filter_map(|file| folder_at(root.path, file, 1)).collect();
    let names: HashSet<String> = inner.iter().map(|folder| name(folder)).collect();
    let is_numbered = |name: &str| name.contains(char::is_numeric) || SPLITS.iter().any(|names| has_word(name, names));
    let is_plain = names.iter().all(|name| is_numbered(name))
        && !inner.iter().filter_map(|folder| folder.parent()).all(|top| is_numbered(&name(top)));
    let [by_class, by_person] =
        [["{label}", "{group}"], ["{group}", "{label}"]].map(|fields| pattern(root, &fields, file));
    if names.len() < inner.len() && names.len() > 1 && !is_plain {
        return root.unfit_to_learn(hint![
            "either its subfolders or theirs may be the classes; for its own, use ",
            Setting::Pattern.to(by_class),
            ", and for theirs, ",
            Setting::Pattern.to(by_person),
        ]);
    }
    let hint = hint![
        "if those are people, use ",
        Setting::Pattern.to(by_class),
        ", or if each is one take, ",
        Setting::Join.to("always")
    ];
    root.advise("its subfolders are the classes, and have subfolders", hint);
    Ok(())
}
