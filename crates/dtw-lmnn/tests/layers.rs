//! Each layer of this crate, and of the prepare crate, imports only from those before it.

use std::{fs, path::Path};

/// The first name of each path that starts at the crate's root, also within braces.
fn imported(code: &str) -> Vec<String> {
    let mut names = Vec::new();
    for rest in code.split("crate::").skip(1) {
        let (mut depth, mut at_start) = (0, true);
        for piece in rest.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_') {
            let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
            if at_start && !word.is_empty() {
                names.push(word.into());
                at_start = false;
            }
            depth += i32::from(piece.ends_with('{')) - i32::from(piece.ends_with('}'));
            at_start |= depth == 1 && piece.ends_with(',');
            if depth <= 0 {
                break;
            }
        }
    }
    names
}

/// Checks the files under `path`, and returns how many there are.
fn check(path: &Path, allowed: &[&str]) -> usize {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|entry| check(&entry.unwrap().path(), allowed)).sum();
    }
    let text = fs::read_to_string(path).unwrap();
    let code: String = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    assert!(!code.contains("super::super"), "{path:?}");
    for name in imported(&code) {
        assert!(allowed.contains(&name.as_str()), "{path:?} uses {name}");
    }
    1
}

/// Going through a re-export of `lib.rs` would hide a layer, so only the `shared` names may.
fn check_layers(source: &str, shared: &[&str], layers: &[&str]) {
    for (place, layer) in layers.iter().enumerate() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(source).join(layer);
        assert!(check(&folder, &[shared, &layers[..=place]].concat()) > 0);
    }
}

#[test]
fn no_layer_imports_from_a_later_one() {
    assert_eq!(imported("use crate::{a::{X, Y}, B};\nuse crate::c::Z;"), ["a", "B", "c"]);
    let layers = [
        "params",
        "data",
        "predict",
        "pairs",
        "train",
        "model",
        "format",
        "distributed",
        "regression",
        "experiment",
        "stream",
        "unlabelled",
    ];
    check_layers("src", &["Error", "error", "memory", "order", "progress"], &layers);
    let shared = ["Error", "GapPolicy", "Posture", "Preparation"];
    check_layers("../dtw-lmnn-prepare/src", &shared, &["base", "state", "apply", "fit", "describe"]);
}
