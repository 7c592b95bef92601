//! A job that is left to run alone.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};

use crate::support::Lab;

/// Starts minutes of aligning with some signals ignored, and waits until it has begun to write.
fn start(lab: &Lab, ignored: &str) -> Child {
    let row = |pace: u32| (0..20_000).map(|t| (t * pace % 97).to_string()).collect::<Vec<_>>().join(",") + "\n";
    let rows = (1..9).map(row).collect::<String>().repeat(12);
    lab.write("long.ts", format!("@classLabel false\n@data\n{rows}"));
    std::fs::create_dir(lab.path("out")).unwrap();
    let script = format!("trap '' {ignored}; exec \"$0\" distances long.ts -o out/d.npy --threads 1");
    let mut shell = Command::new("sh");
    shell.current_dir(lab.path("")).args(["-c", &script, env!("CARGO_BIN_EXE_dtw-lmnn")]);
    let mut child = shell.stderr(Stdio::piped()).spawn().unwrap();
    while files(lab) == 0 && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    child
}

fn files(lab: &Lab) -> usize {
    std::fs::read_dir(lab.path("out")).unwrap().count()
}

fn send(signal: &str, child: &Child) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap().success());
}

#[test]
fn it_outlives_ignored_signals_logs_its_progress_and_still_stops_cleanly() {
    let lab = Lab::empty();
    let mut child = start(&lab, "HUP INT");
    send("HUP", &child);
    send("INT", &child);
    let mut errors = BufReader::new(child.stderr.take().unwrap());
    let first = errors
        .by_ref()
        .lines()
        .map(Result::unwrap)
        .find(|line| !line.starts_with("warning") && !line.starts_with("read"));
    send("TERM", &child);
    let status = child.wait().unwrap();
    assert!(first.as_ref().is_some_and(|line| line.starts_with("progress: aligning, ")), "{first:?}");
    assert!(std::io::read_to_string(errors).unwrap().contains("cancelled"));
    assert_eq!((status.code(), files(&lab)), (Some(1), 0));
}

#[test]
fn a_short_job_logs_nothing() {
    assert!(!Lab::new().run("distances new -o d.npy", 0)[1].contains("progress"));
}
