//! Users' names stay text, and stay off the pages that get passed around.

use dtw_lmnn::{DtwLmnn, prepare};
use serde_json::Value;

use crate::support::{Lab, assert_says, fixtures, recording};

#[cfg(unix)]
#[test]
fn a_name_forges_no_column_or_line_and_drives_no_terminal() {
    let (lab, name) = (Lab::new(), "a\tb\nc\u{202e}\u{9b}\u{1b}");
    let shown = r"a\tb\nc\u{202e}\u{9b}\u{1b}";
    std::fs::rename(lab.path("data/slow"), lab.path(&format!("data/{name}"))).unwrap();
    lab.write(&format!("odd/{name}.csv"), recording(0.2, 3));
    lab.run("train data -o m --keep-examples", 0);
    assert_eq!(lab.run("predict m odd", 0)[0], format!("odd/{shown}.csv\t{shown}\n"));
    assert_eq!(lab.json("predict m odd")["predictions"][0]["label"], name);
    assert!(lab.run("search m odd", 0)[0].lines().all(|line| line.split('\t').count() == 4));
    lab.run(&format!("remove m data/{shown}/s0_0.csv -o fewer"), 0);

    let lines = ["predict m odd --json", "predict m odd --why", "inspect data", "embed m -o map.csv"];
    let explain = "explain data --folds 2 --report r.html --show-names";
    for said in lines.into_iter().chain([explain]).flat_map(|line| lab.run(line, 0)) {
        assert!(!said.contains("b\nc") && !said.contains(['\u{202e}', '\u{9b}', '\u{1b}']), "{said:?}");
    }
    assert!(["map.csv", "r.html"].iter().all(|file| !lab.read(file).contains(['\u{202e}', '\u{9b}', '\u{1b}'])));
}

#[test]
fn a_page_numbers_people_and_recordings_and_the_run_gives_the_key() {
    let lab = Lab::empty();
    for (take, person) in (0..24).zip(["Zelda", "Quentin", "Ximena"].iter().cycle()) {
        // Some are mistaken, and one is left out for a long gap, with a warning.
        let mut rows = recording(if (take % 2 == 0) == (take > 1) { 0.2 } else { 0.6 }, take);
        if take == 5 {
            rows += &format!("{}0,0,0\n", "0,,0\n".repeat(20));
        }
        lab.write(&format!("clinic/c{}/{person}_visit{take}.csv", take % 2), rows);
    }
    let secrets = ["Zelda", "Quentin", "Ximena", "visit", "clinic"];
    for command in ["evaluate", "explain"] {
        let line = format!("{command} clinic --pattern {{group}}_* --on-gap drop-trial --report r.html");
        let (found, page) = (lab.json(&line), lab.read("r.html"));
        assert_eq!(secrets.iter().find(|&&secret| page.contains(secret)), None);
        assert_says(&found["warnings"].to_string(), "Ximena_visit5");
        assert_says(&page, "Warning: ");

        let (key, score) = (&found["report_key"], &found["methods"][0]);
        assert_eq!(key["Recording 1"], score["mistakes"][0]["sample"]);
        let is_last = |group: &&Value| group["name"] == key["Subject 3"];
        let last = score["by_group"].as_array().unwrap().iter().find(is_last).unwrap();
        assert_says(&page, &format!("Subject 3 {:.1}%", 100.0 * last["accuracy"].as_f64().unwrap()));
        assert_says(&lab.run(&line, 0)[0], &format!("Subject 3: {}", last["name"].as_str().unwrap()));

        lab.run(&format!("{line} --show-names"), 0);
        assert!(secrets.iter().all(|secret| lab.read("r.html").contains(secret)));
    }
}

#[test]
fn the_page_of_a_stream_numbers_its_takes() {
    let lab = Lab::copy_of("answers/live_clock");
    let line = "evaluate marks.csv --stream --report r.html";
    assert_eq!(lab.json(line)["report_key"]["Take 2"], "b.csv");
    assert!(lab.read("r.html").contains("Take 2") && !lab.read("r.html").contains("b.csv"));
    lab.run(&format!("{line} --show-names"), 0);
    assert_says(&lab.read("r.html"), "b.csv");
}

#[test]
fn bones_follow_the_joints_names() {
    let recordings = dtw_lmnn::read(fixtures().join("answers/bones/data")).unwrap();
    let model = DtwLmnn::default().with_calibration(false).fit(&recordings).unwrap();
    let body = prepare::body(&recordings, model.preparer().unwrap()).unwrap();
    let bones: Vec<String> = body.bones.iter().map(|ends| ends.map(|at| &*body.points[at].name).join("-")).collect();
    let side = "neck-s_shoulder s_shoulder-s_elbow s_elbow-s_wrist s_hip-s_knee s_knee-s_ankle";
    let [left, right] = ["l_", "r_"].map(|letter| side.replace("s_", letter));
    assert_eq!(bones.join(" "), format!("neck-head {left} {right} l_hip-r_hip l_shoulder-l_hip r_shoulder-r_hip"));
}
