//! The kinds of file that only the command line writes. A recording may be CSV or `.npy` too, so each is told by what
//! it holds.

use dtw_lmnn::{FileKind, Params};

use crate::sheet::first_rows;

const NUMBERS: &[&str] = &["csv", "tsv", "npy"];

pub(crate) const SETTINGS: FileKind = FileKind {
    name: "a settings file",
    extensions: &["json"],
    recognises: |head| serde_json::from_str::<Params>(&encoding_rs::UTF_8.decode(head).0).is_ok(),
};

pub(crate) const LEARNED_DISTANCES: FileKind = FileKind {
    name: "a matrix of distances",
    extensions: NUMBERS,
    recognises: |head| is_our_array(head) || is_matrix(head),
};

pub(crate) const DTW_DISTANCES: FileKind = FileKind { extensions: &["npy", "csv", "tsv"], ..LEARNED_DISTANCES };

pub(crate) const MAP: FileKind = FileKind {
    name: "a map",
    extensions: NUMBERS,
    recognises: |head| is_our_array(head) || has_header(head, &["sample", "label", "new", "x", "y"]),
};

pub(crate) const PROJECTION: FileKind = FileKind {
    name: "a projected table",
    extensions: NUMBERS,
    recognises: |head| is_our_array(head) || has_header(head, &["component_1"]),
};

/// The score tells a list that we wrote from marks that someone made by hand.
pub(crate) const EVENT_COLUMNS: [&str; 5] = ["path", "label", "first", "last", "score"];

pub(crate) const EVENTS: FileKind = FileKind {
    name: "a list of events",
    extensions: &["csv", "tsv"],
    recognises: |head| has_header(head, &EVENT_COLUMNS),
};

/// Our header is padded before its closing brace, and NumPy's after it.
fn is_our_array(head: &[u8]) -> bool {
    head.starts_with(b"\x93NUMPY") && head.get(..128).is_some_and(|header| header.ends_with(b"  }\n"))
}

fn has_header(head: &[u8], start: &[&str]) -> bool {
    first_rows(head)[0].get(..start.len()).is_some_and(|cells| cells == start)
}

/// A recording or a feature table may start with a column `sample` too, but has no file's name in it.
fn is_matrix(head: &[u8]) -> bool {
    let [header, row] = first_rows(head);
    let ([corner, first, ..], [name, distances @ ..]) = (&header[..], &row[..]) else { return false };
    let is_sample = name == first || (name.contains(['.', '/', '\\']) && name.parse::<f64>().is_err());
    corner == "sample" && is_sample && distances.iter().all(|cell| cell.parse().is_ok_and(|value: f64| value >= 0.0))
}
