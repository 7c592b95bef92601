//! The targets for data files. An error must name its file, and what is read is also inspected and prepared.

use std::io::{Cursor, Write};
use std::path::PathBuf;

use dtw_lmnn::io::{Error, Format, Reader, read};
use dtw_lmnn::prepare::{Preparation, inspect};
use dtw_lmnn::{Recording, Silent};
use tempfile::TempDir;

fn check<T>(result: Result<T, Error>) {
    if let Err(error) = result {
        assert!(error.path().is_some(), "{error}");
    }
}

fn check_recordings(read: impl FnOnce() -> Result<Vec<Recording>, Error>) {
    crate::use_one_thread();
    check(read().map(|recordings| {
        inspect(&recordings);
        let preparer = Preparation::default().fit(&recordings, &Silent);
        preparer.map(|preparer| preparer.apply(&recordings[0]))
    }));
}

/// Writes the files into a new folder, and gives the path of the first.
fn write(files: &[(&str, &[u8])]) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let first = folder.path().join(files[0].0);
    (folder, first)
}

/// The bytes as a file of this format. A manifest's paths are not followed.
pub fn parse(format: Format, bytes: &[u8]) {
    check_recordings(|| format.parse("input", bytes));
}

/// The bytes as the skeleton of a trial.
pub fn asf(bytes: &[u8]) {
    let (_folder, trial) = write(&[("01_01.amc", b"1\nroot 1 2 3 4 5 6\n"), ("01.asf", bytes)]);
    check_recordings(|| read(trial));
}

/// The bytes as the labels of an array.
pub fn labels(bytes: &[u8]) {
    let array = b"\x93NUMPY\x01\x00\x1d\x00{'descr':'|u1','shape':(2,2)}abcd";
    let (_folder, array) = write(&[("x.npy", array), ("x_labels.txt", bytes)]);
    check_recordings(|| read(array));
}

/// The bytes as a table to recognise, to learn from, and to predict for.
pub fn table(bytes: &[u8]) {
    let ((_folder, path), reader) = (write(&[("input.tsv", bytes)]), Reader::default());
    check(reader.format_of(&path));
    check(reader.read_table(&path));
    check(reader.read_table_for(&path, Some(&["a".into(), "b".into()]), 2));
}

/// The bytes as a gzipped table.
pub fn gz(bytes: &[u8]) {
    let (_folder, path) = write(&[("input.csv.gz", bytes)]);
    check_recordings(|| read(path));
}

/// The bytes, split at the first NUL, as two sensors' files of one take.
pub fn sensors(bytes: &[u8]) {
    let mut halves = bytes.splitn(2, |&byte| byte == 0);
    let files = ["acc.csv", "gyro.csv"].map(|name| (name, halves.next().unwrap_or_default()));
    let (folder, _) = write(&files);
    check_recordings(|| read(folder.path()));
}

/// The bytes, split at each NUL, as the numbered files of one folder.
fn numbered(extension: &str, bytes: &[u8]) {
    let names: Vec<String> = (0..8).map(|frame| format!("{frame}.{extension}")).collect();
    let (folder, _) = write(&Vec::from_iter(names.iter().map(String::as_str).zip(bytes.split(|&byte| byte == 0))));
    check_recordings(|| Reader::default().with_join(true).read(folder.path()));
}

/// The bytes as tables of one frame each.
pub fn frames(bytes: &[u8]) {
    numbered("csv", bytes);
}

/// The bytes as frames from OpenPose.
pub fn openpose(bytes: &[u8]) {
    numbered("json", bytes);
}

/// The bytes as a zip.
pub fn zip(bytes: &[u8]) {
    let (_folder, path) = write(&[("input.zip", bytes)]);
    check_recordings(|| read(path));
}

/// The bytes, split at each NUL, as the names and the contents of a workbook's parts. Packing them here gets the
/// fuzzer past the checksums.
pub fn xlsx(bytes: &[u8]) {
    let (mut book, mut parts) = (zip::ZipWriter::new(Cursor::new(Vec::new())), bytes.split(|&byte| byte == 0));
    while let (Some(name), Some(content)) = (parts.next(), parts.next()) {
        let options = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        if book.start_file(String::from_utf8_lossy(name), options).is_ok() {
            book.write_all(content).unwrap();
        }
    }
    let (_folder, path) = write(&[("input.xlsx", &book.finish().unwrap().into_inner())]);
    check_recordings(|| read(path));
}

/// The bytes as rows that arrive on standard input.
pub fn live(bytes: &[u8]) {
    check(Reader::default().read_live("input", bytes).map(|mut rows| {
        let width = rows.columns().len();
        while let Some(frame) = rows.next_frame().transpose() {
            check(frame.map(|frame| assert!(frame.values.len() == width && !frame.values.iter().any(|x| x.is_infinite()))));
        }
    }));
}
