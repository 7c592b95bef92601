//! No output costs the user a file, and each holds what its extension says.

use crate::support::{Lab, assert_says, recording};

/// The run must fail for this cause, and leave the file that its last word names as it was.
#[track_caller]
fn assert_refused(lab: &Lab, line: &str, cause: &str) {
    let file = || std::fs::read(lab.path(line.rsplit(' ').next().unwrap())).ok();
    let before = file();
    assert_says(&lab.run(line, 1)[1], cause);
    assert_eq!(file(), before, "{line}");
}

#[test]
fn no_file_that_was_read_is_replaced() {
    let lab = Lab::copy_of("answers/overwrite_input");
    lab.run("train data -o m --save-settings s.json", 0);
    for line in [
        "distances data --coupling dependent -o data/slow/s0_1.csv",
        "train list.csv -o data/fast/s1_1.csv",
        "train data -o data/slow/../fast/s1_1.csv",
        "evaluate list.csv --folds 2 --report list.csv",
        "explain data --folds 2 --report data/slow/s0_1.csv",
        "search m data --matrix data/slow/s0_1.csv",
        "add m data -o data/slow/s0_1.csv",
        "embed m -o m",
        "spot m data/slow/s0_1.csv -o m",
        "train data --warm-start m -o m",
        "train data -o other --settings s.json --save-settings s.json",
    ] {
        assert_refused(&lab, line, "it is an input");
    }
    assert!(!lab.path("other").exists());
}

#[cfg(unix)]
#[test]
fn a_link_is_the_file_that_it_leads_to() {
    let lab = Lab::new();
    std::os::unix::fs::symlink(lab.path("data/slow/s0_0.csv"), lab.path("soft.csv")).unwrap();
    std::fs::hard_link(lab.path("data/slow/s1_1.csv"), lab.path("hard.csv")).unwrap();
    for link in ["soft.csv", "hard.csv"] {
        assert_refused(&lab, &format!("distances data --coupling dependent -o {link}"), "it is an input");
    }
}

#[test]
fn no_file_of_another_kind_is_replaced_and_the_work_is_not_done() {
    let lab = Lab::copy_of("answers/npy_frames_first");
    (0..8).for_each(|take| lab.write(&format!("data/c{}/{take}.csv", take % 2), recording(0.2, take)));
    lab.write("counted.csv", "sample,acc.x\n0.5,1\n1.5,2\n");
    lab.write("mine.html", "<!DOCTYPE html><p>My notes");
    lab.write("marks.csv", "path,label,first,last\ndata/c0/0.csv,c0,3,9\n");
    lab.write("take.json", "{\"values\": [1, 2]}");
    lab.run("train data -o a.model", 0);
    lab.run("embed a.model -o map.csv", 0);
    for (line, cause) in [
        ("evaluate data --report a.model", "it is not a report"),
        ("evaluate data --report mine.html", "it is not a report"),
        ("spot a.model data/c0/0.csv -o marks.csv", "it is not a list of events"),
        ("train data --cache kept -o counted.csv", "it is not a model"),
        ("remove a.model data/c0/0.csv -o counted.csv", "it is not a model"),
        ("search a.model --matrix counted.csv", "it is not a matrix"),
        ("search a.model --matrix map.csv", "it is not a matrix"),
        ("distances data -o X.npy", "it is not a matrix"),
        ("embed a.model -o X.npy", "it is not a map"),
        ("train data -o b.model --save-settings take.json", "it is not a settings file"),
        ("train data -o both --save-settings ./both", "another output"),
        ("train data -o new.csv", "cannot be written as .csv"),
        ("evaluate data --report new.pdf", "written as .html"),
        ("embed a.model -o new.json", "written as .csv or .tsv or .npy"),
    ] {
        assert_refused(&lab, line, cause);
    }
    assert!(!lab.path("b.model").exists());
    assert_eq!(std::fs::read_dir(lab.path("kept")).map_or(0, Iterator::count), 0);
}

#[test]
fn a_run_replaces_its_own_output_whose_content_follows_its_extension() {
    let lab = Lab::new();
    let rows: String = (0..20).map(|row| format!("{},{}.5,c{}\n", row * 7 % 11, row % 2, row % 2)).collect();
    lab.write("table.csv", format!("a,b,label\n{rows}"));
    let twice = |line: &str| [lab.json(line), lab.json(line)];
    twice("train data -o m --save-settings s.json --keep-examples");
    twice("train table.csv --rank 1 -o t");
    twice("evaluate data --folds 2 --report data/r.html");
    for (line, numbers) in [
        ("search m new --matrix", 1..25),
        ("search t --matrix", 1..21),
        ("embed m new -o", 3..5),
        ("transform t table.csv -o", 0..1),
        ("distances new --coupling dependent -o", 1..3),
    ] {
        let [csv, tsv, npy] = ["out.csv", "out.TSV", "out.npy"].map(|name| {
            twice(&format!("{line} {name}"));
            (lab.bytes(name), std::fs::remove_file(lab.path(name)).unwrap()).0
        });
        let csv = String::from_utf8(csv).unwrap();
        assert_eq!(csv.replace(',', "\t").as_bytes(), tsv, "{line}");
        let cells = csv.lines().skip(1).flat_map(|row| row.split(',').take(numbers.end).skip(numbers.start));
        let values: Vec<u8> = cells.flat_map(|cell| cell.parse::<f64>().unwrap().to_le_bytes()).collect();
        assert_says(
            &String::from_utf8_lossy(&npy[..128]),
            &format!("({}, {})", csv.lines().count() - 1, numbers.len()),
        );
        assert_eq!(npy[128..], values, "{line}");
    }
}
