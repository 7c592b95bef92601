//! `train --stream`, `spot` and `evaluate --stream`.

use std::f64::consts::{PI, TAU};
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Lab, assert_says, each, fixtures};

/// Each letter is 20 frames of a circle `o`, a wave `w` or a rest. The rows are labelled if `header` has three names.
fn take(header: &str, script: &str) -> String {
    let row = |(at, letter): (u32, char)| {
        let t = f64::from(at % 20) / 20.0;
        let ([a, b], label) = match letter {
            'o' => ([(TAU * t).sin(), 1.0 - (TAU * t).cos()], "circle"),
            'w' => ([-(TAU * t).sin(), -(PI * t).sin()], "wave"),
            _ => ([0.0, 0.0], "none"),
        };
        let noise = 0.03 * f64::from(at * at).sin();
        [format!("{:.3}", a + noise), format!("{:.3}", b - noise), label.into()][..header.split(',').count()].join(",")
            + "\n"
    };
    format!("{header}\n{}", (0..).zip(script.chars().flat_map(|letter| [letter; 20])).map(row).collect::<String>())
}

fn trained() -> Lab {
    let lab = Lab::empty();
    lab.write("lesson.csv", take("a,b,label", ".o.w..w.o.o.w."));
    lab.write("takes/new.csv", take("a,b", ".w.oo..w.o."));
    assert_eq!(lab.json("train lesson.csv --stream -o m")["classes"], json!(["circle", "wave"]));
    lab
}

#[test]
fn events_become_a_manifest_that_train_and_evaluate_read() {
    let lab = trained();
    let events = lab.json("spot m takes/new.csv -o found.csv")["events"].clone();
    assert_eq!(each(&events, "label"), json!(["wave", "circle", "circle", "wave", "circle"]));
    let [first, last, decided_at] = ["first", "last", "decided_at"].map(|key| events[0][key].as_u64().unwrap());
    assert!(first.abs_diff(21) <= 2 && last.abs_diff(40) <= 2 && (last..=50).contains(&decided_at), "{events}");
    assert!(
        lab.read("found.csv").starts_with(&format!("path,label,first,last,score\ntakes/new.csv,wave,{first},{last},"))
    );
    assert_eq!(lab.json("spot m takes/new.csv --threshold 0.999")["events"], json!([]));

    let score = &lab.json("evaluate lesson.csv --test found.csv --stream --report r.html")["methods"][0];
    assert_eq!(["f1", "precision", "recall"].map(|key| score[key].as_f64()), [Some(1.0); 3]);
    assert!(score["delay"].as_f64().unwrap() <= 10.0);
    assert_eq!(lab.read("r.html").matches("<title>circle, frames").count(), 6);

    lab.run("train found.csv -o ordinary", 0);
    let [text, warnings] = lab.run("spot ordinary takes/new.csv", 0);
    assert!(text.contains("5 events") && warnings.is_empty(), "{text}{warnings}");

    assert!(lab.run("predict m takes/new.csv", 1)[1].contains("it is a stream model"));
    assert!(lab.run("spot m takes/new.csv --threshold 2", 1)[1].contains("--threshold must be between 0 and 1"));
    assert!(lab.run("spot m absent.csv takes/new.csv", 1)[0].contains("5 events"));
    assert!(lab.run("train takes/new.csv --stream -o m", 1)[1].contains("no event is marked"));
    lab.run("train lesson.csv --stream --reject 0.1 -o m", 2);
}

#[test]
fn standard_input_gives_each_event_before_it_ends_and_survives_a_bad_row() {
    let lab = trained();
    let mut expected = lab.json("spot m takes/new.csv")["events"].as_array().unwrap().clone();
    expected.iter_mut().for_each(|event| event["sample"] = "-".into());
    let mut command = lab.command("spot m - --json");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut input, output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
    let mut events = output.lines().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());

    let text = lab.read("takes/new.csv") + "1,oops\n0,0\n";
    let rows: Vec<&str> = text.split_inclusive('\n').collect();
    let (early, late) = rows.split_at(1 + expected[0]["decided_at"].as_u64().unwrap() as usize);
    input.write_all(early.concat().as_bytes()).unwrap();
    assert_eq!(events.next().as_ref(), expected.first());
    input.write_all(late.concat().as_bytes()).unwrap();
    drop(input);
    assert_eq!(events.collect::<Vec<_>>(), expected[1..]);
    let ended = child.wait_with_output().unwrap();
    assert!(String::from_utf8_lossy(&ended.stderr).contains("standard input, line 222: \"oops\" in column 2"));
    assert_eq!(ended.status.code(), Some(1));
}

/// The events and the warnings that `text` gives on standard input, which must be the events that it gives as a file.
fn live_as_file(lab: &Lab, text: &str) -> (Vec<Value>, String) {
    lab.write("session.csv", text);
    let mut expected = lab.json("spot m session.csv")["events"].as_array().unwrap().clone();
    expected.iter_mut().for_each(|event| event["sample"] = "-".into());
    let output = lab.command("spot m -").stdin(std::fs::File::open(lab.path("session.csv")).unwrap()).output().unwrap();
    let events: Vec<Value> = output.stdout.lines().map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect();
    let said = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), &events), (Some(0), &expected), "{said}");
    (events, said)
}

#[test]
fn live_rows_follow_their_clock_as_a_file_does() {
    let lab = Lab::empty();
    for name in ["a", "b", "c", "marks", "paused", "session60"].map(|name| format!("{name}.csv")) {
        lab.write(&name, std::fs::read(fixtures().join("answers/live_clock").join(&name)).unwrap());
    }
    lab.run("train marks.csv --stream -o m", 0);
    let session = lab.read("session60.csv");
    let (events, said) = live_as_file(&lab, &session);
    assert_eq!((events.len(), said.as_str()), (4, ""));

    // The clock jumps by 600 s before frame 51, in the middle of a movement.
    let (after_pause, said) = live_as_file(&lab, &lab.read("paused.csv"));
    assert!(after_pause.iter().all(|one| one["last"].as_u64() < Some(51) || one["first"].as_u64() >= Some(51)));
    assert_says(&said, "a pause at frame 51");

    let edited = |edit: &dyn Fn(u64, f64) -> f64| {
        let row = |(frame, row): (u64, &str)| {
            let (rest, last) = row.rsplit_once(',').unwrap();
            format!("{rest},{}\n", edit(frame, last.parse().unwrap()))
        };
        format!("time,ax,ay\n{}", String::from_iter((1..).zip(session.lines().skip(1)).map(row)))
    };
    let middle = events[0]["first"].as_u64().unwrap() + 20;
    let (spiked, said) = live_as_file(&lab, &edited(&|frame, value| if frame == middle { 5000.0 } else { value }));
    assert_eq!((each(&spiked.into(), "label"), said.lines().count()), (each(&events.into(), "label"), 1));
    assert_says(&live_as_file(&lab, &edited(&|_, value| 9.81 * value)).1, "check their units");
}
