use std::sync::{Arc, Mutex};
use std::{collections::BTreeSet, ops::ControlFlow, path::Path};

use dtw_lmnn_core::{Monitor, Step};
use dtw_lmnn_io::{Error, Format, Reader, read};

use crate::samples::{AMC, ASF, MANIFEST, counting_npy};
use crate::{Lab, assert_says, contents, read_warned};

#[test]
fn subfolders_are_classes_and_clutter_is_passed_over() {
    let clutter = [".DS_Store", "README.md", "walk/notes.csv", "walk/._a.csv", "walk/~$a.csv", "__MACOSX/walk/a.csv"];
    let lab = Lab::with(&clutter.map(|name| (name, "not data")));
    for (name, text) in [("walk/b.CSV", "3"), ("walk/a.tsv", "2"), ("Walk 2/a.csv", "1"), ("subjects.csv", "age\n30")] {
        lab.write(name, text);
    }
    let (walks, warnings) = read_warned(Reader::default(), lab.path(""));
    assert_eq!(contents(&walks), ["Walk 2/-: 1", "walk/-: 2", "walk/-: 3"]);
    assert_says(warnings, "subjects.csv: skipped");
    assert_eq!(contents(&read(lab.path("walk")).unwrap()), ["-/-: 2", "-/-: 3"]);
}

#[test]
fn a_named_format_picks_its_files_from_a_folder() {
    let lab = Lab::with(&[("up/a.log", "1 2"), ("readme.txt", "notes")]);
    assert!(matches!(read(lab.path("")), Err(Error::NoRecordings { .. })));
    assert_eq!(contents(&Reader::default().with_format(Format::Csv).read(lab.path("")).unwrap()), ["up/-: 1 | 2"]);
}

#[cfg(unix)]
#[test]
fn links_are_followed_but_not_in_circles() {
    let lab = Lab::with(&[("set/up/a.csv", "1"), ("elsewhere/a.csv", "2")]);
    std::os::unix::fs::symlink(lab.path("elsewhere"), lab.path("set/down")).unwrap();
    std::os::unix::fs::symlink(lab.path("set"), lab.path("set/up/back")).unwrap();
    assert_eq!(contents(&read(lab.path("set")).unwrap()), ["down/-: 2", "up/-: 1"]);
}

#[test]
fn a_pattern_takes_label_and_group_from_names() {
    let lab = Lab::with(&[("jumps/HDM_bd_hop_001_120.csv", "1")]);
    let read = |pattern| Reader::default().with_name_pattern(pattern)?.read(lab.path(""));
    for (pattern, expected) in [
        ("HDM_{group}_{label}_*", "hop/bd: 1"),
        ("hdm_{group}_*.csv", "jumps/bd: 1"),
        ("*_??_{label}_120", "hop_001/-: 1"),
        ("{group}/*_*_{label}_*", "hop/jumps: 1"),
    ] {
        assert_eq!(contents(&read(pattern).unwrap()), [expected]);
    }
    assert_says(read("{group}-{label}").unwrap_err(), "the name HDM_bd_hop_001_120 does not match `name_pattern = ");
    for pattern in ["*", "{actor}_*", "{group}{label}", "{label}_{label}"] {
        assert!(matches!(read(pattern), Err(Error::Setting(_))), "{pattern}");
    }
}

#[test]
fn a_manifest_cuts_takes_into_trials() {
    let windows = "Trials\r\nClass;Start;End;File;Actor\r\nwalk;1;2;.\\take.csv;Anna\r\nrun;3;4;take.csv;Bo\r\n";
    for text in [MANIFEST, windows, MANIFEST.split_once('\n').unwrap().1] {
        let lab = Lab::with(&[("take.csv", "x\n1\n2\n3\n4\n"), ("trials.csv", text)]);
        let trials = read(lab.path("trials.csv")).unwrap();
        assert_eq!(contents(&trials), ["walk/Anna: 1 2", "run/Bo: 3 4"]);
        assert!(trials[1].name().ends_with("take.csv:3-4"));
        assert_says(read_warned(Reader::default(), lab.path("")).1, "it is a manifest");
    }
}

#[test]
fn a_scan_reports_each_fault_in_its_place() {
    let listed = "path,last\na.csv,9\nnone.csv,\nb.csv,\nd.csv,\na.csv,1\n";
    let lab =
        Lab::with(&[("a.csv", "1"), ("b.csv", ""), ("c.bvh", "HIERARCHY"), ("d.csv", "2"), (".list.csv", listed)]);
    let scan = |name| -> Vec<String> {
        let found = Reader::default().scan(lab.path(name)).unwrap();
        found.into_iter().map(|found| found.map_or_else(|error| error.to_string(), |_| "read".into())).collect()
    };
    let in_folder = ["read", "b.csv: the file is empty", "c.bvh, line 1", "read"];
    let in_manifest = ["line 2: ", "line 3: there is no file", "b.csv: the file is empty", "read", "read"];
    for (found, expected) in [(scan(""), &in_folder[..]), (scan(".list.csv"), &in_manifest[..])] {
        assert_eq!(found.len(), expected.len());
        found.iter().zip(expected).for_each(|(found, expected)| assert_says(found, expected));
    }
    assert_eq!(read(lab.path("")).unwrap_err().path(), Some(&*lab.path("b.csv")));
}

#[test]
fn a_monitor_can_cancel() {
    struct AfterOneFile;
    impl Monitor for AfterOneFile {
        fn progress(&self, step: Step, done: u64, total: u64) -> ControlFlow<()> {
            if (step, done, total) == (Step::Reading, 1, 2) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        }
    }
    let lab = Lab::with(&[("a.csv", "1"), ("b.csv", "2")]);
    let scanned = Reader::default().with_monitor(Arc::new(AfterOneFile)).scan(lab.path(""));
    assert!(matches!(scanned, Err(Error::Cancelled)));
}

#[test]
fn a_monitor_hears_of_every_file_that_is_opened() {
    #[derive(Default)]
    struct Files(Mutex<BTreeSet<String>>);
    impl Monitor for Files {
        fn reads(&self, file: &Path) {
            self.0.lock().unwrap().insert(file.file_name().unwrap().to_string_lossy().into());
        }
    }
    let lab = Lab::with(&[
        ("07.asf", ASF),
        ("set/up/07_01.amc", AMC),
        ("set/up/empty.csv", ""),
        ("set/subjects.csv", "age\n30"),
        ("list.csv", "path\nx.npy\n"),
        ("x_labels.txt", "a\nb\n"),
    ]);
    lab.write("x.npy", counting_npy("(2, 3)", 6));
    for (path, expected) in [("set", "07.asf 07_01.amc empty.csv"), ("list.csv", "list.csv x.npy x_labels.txt")] {
        let files = Arc::new(Files::default());
        Reader::default().with_monitor(files.clone()).scan(lab.path(path)).unwrap();
        assert_eq!(Vec::from_iter(files.0.lock().unwrap().clone()).join(" "), expected);
    }
}
