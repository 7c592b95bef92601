//! Each layer of the crate imports only from those before it.

use std::{fs, path::Path};

const LAYERS: [&str; 8] = ["params", "data", "pairs", "train", "model", "format", "experiment", "stream"];
/// What every layer may use. Going through a re-export of `lib.rs` would hide a layer, so only `Error` does.
const SHARED: [&str; 4] = ["Error", "error", "order", "progress"];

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

#[test]
fn no_layer_imports_from_a_later_one() {
    assert_eq!(imported("use crate::{a::{X, Y}, B};\nuse crate::c::Z;"), ["a", "B", "c"]);
    for (place, layer) in LAYERS.iter().enumerate() {
        for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer)).unwrap() {
            let path = file.unwrap().path();
            let text = fs::read_to_string(&path).unwrap();
            let code: String = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
            assert!(!code.contains("super::super"), "{path:?}");
            for name in imported(&code) {
                assert!(SHARED.iter().chain(&LAYERS[..=place]).any(|known| *known == name), "{path:?} uses {name}");
            }
        }
    }
}
