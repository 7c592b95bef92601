use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Lab, each};

#[test]
fn a_slip_gets_a_suggestion() {
    let lab = Lab::new();
    assert!(lab.run("evaluate data --method dtw-lmn", 2)[1].contains("a similar value exists: 'dtw-lmnn'"));
    assert!(lab.run("evaluate data --repeat 2", 2)[1].contains("--repeats"));
    assert!(lab.run("evaluate data --exclude kne", 1)[1].contains("knee"));
}

#[test]
fn a_failed_run_keeps_the_old_output_and_the_input() {
    let lab = Lab::new();
    lab.write("m", "old");
    for (line, cause) in [
        ("train data/slow -o m", "label"),
        ("train data --c nan -o m", "NaN"),
        ("train data --max-memory 1KB -o m", "--max-memory"),
        ("train missing -o m", "missing"),
        ("add m new -o m", "not a usable model"),
        ("distances m -o m", "it is an input"),
    ] {
        let [out, error] = lab.run(line, 1);
        assert!(out.is_empty() && error.contains(cause), "{line}: {error}");
        assert_eq!(lab.read("m"), "old");
    }
}

#[test]
fn in_a_batch_bad_files_are_named_and_the_rest_answered() {
    let lab = Lab::new();
    lab.run("train data -o m", 0);
    lab.write("new/cut.bvh", "HIERARCHY\n");
    lab.write("new/other.csv", "wrist,elbow\n1.5,2.5\n3.5,4.5\n");
    let [out, errors] = lab.run("predict m new --json", 1);
    assert_eq!(each(&serde_json::from_str::<Value>(&out).unwrap()["predictions"], "label"), json!(["fast", "slow"]));
    assert!(["cut.bvh", "other.csv", "knee"].iter().all(|part| errors.contains(part)), "{errors}");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Lab::empty().command("completions bash").stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[cfg(not(feature = "gpu"))]
#[test]
fn a_gpu_is_refused_at_once_without_its_feature() {
    assert!(Lab::empty().run("train missing -o m --device gpu", 1)[1].contains("--features gpu"));
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_no_half_written_file() {
    // A shell's background job ignores Ctrl-C, and so would our child. A signal that we catch is reset for it.
    #[cfg(target_os = "linux")]
    signal_hook::flag::register_conditional_default(signal_hook::consts::SIGINT, std::sync::Arc::new(true.into()))
        .unwrap();
    let lab = Lab::empty();
    let row = |pace: u32| (0..200_000).map(|t| (t * pace % 97).to_string()).collect::<Vec<_>>().join(",") + "\n";
    lab.write("long.ts", format!("@classLabel false\n@data\n{}", (1..9).map(row).collect::<String>()));
    lab.write("short.ts", "@classLabel false\n@data\n1,2\n3,4\n");
    std::fs::create_dir(lab.path("out")).unwrap();
    lab.run("distances short.ts -o out/d.npy", 0);
    let old = lab.bytes("out/d.npy");
    let mut child = lab.command("distances long.ts -o out/d.npy").stderr(Stdio::piped()).spawn().unwrap();
    let files = || std::fs::read_dir(lab.path("out")).unwrap().count();
    while files() == 1 && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("cancelled"));
    assert_eq!((files(), lab.bytes("out/d.npy")), (1, old));
}
