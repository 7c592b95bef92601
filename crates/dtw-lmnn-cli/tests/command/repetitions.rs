//! `cut`, counting live, and `explain --cycles`, on simulated walks of six or seven strides.

use std::{f64::consts::TAU, fs::File};

use serde_json::{Value, json};

use crate::support::{Lab, assert_says, each};

fn counts(found: &Value) -> Vec<u64> {
    each(&found["takes"], "count").as_array().unwrap().iter().map(|count| count.as_u64().unwrap()).collect()
}

#[test]
fn cuts_become_a_manifest_that_keeps_the_columns_and_a_page_that_names_nobody() {
    let lab = Lab::copy_of("manual/walks");
    lab.write("some.csv", "path,label,group,age,note\np01.csv,control,anna,-6.5,=cmd\np02.csv,patient,ben,,fell\n");
    let found = lab.json("cut some.csv -o strides.csv --report page.html");
    assert!(counts(&found).iter().all(|count| (5..=7).contains(count)), "{found}");
    let (first, strides) = (&found["takes"][0]["repetitions"][0], lab.read("strides.csv"));
    assert_says(&strides, &format!("score,group,age,note\np01.csv,control,{},{},", first["first"], first["last"]));
    assert!(strides.contains(",anna,-6.5,'=cmd\n") && strides.ends_with(",ben,,fell\n"), "{strides}");
    assert!(lab.read("page.html").contains("Take 2 (patient)") && !lab.read("page.html").contains("p01"));

    // A marked span is cut alone, and its frames are counted in its file.
    lab.write("part.csv", "path,first,last\np01.csv,71,180\n");
    let part = &lab.json("cut part.csv --like strides.csv")["takes"][0];
    assert!(part["repetitions"][0]["first"].as_u64().unwrap() >= 71 && part["count"].as_u64() >= Some(3), "{part}");

    lab.run("train strides.csv -o m", 0);
    lab.run("spot m some.csv -o events.csv", 0);
    assert_says(&lab.read("events.csv"), ",anna,");
    assert_says(&lab.run("cut some.csv -o some.csv", 1)[1], "it is an input");
    assert_says(&lab.run("cut absent.csv p01.csv", 1)[0], "repetitions, in frames");
}

#[test]
fn all_walks_are_cut_at_one_phase() {
    let lab = Lab::copy_of("manual/walks");
    let found = lab.json("cut walks.csv");
    // Where the hip's swing lies in a take's strides, as a share of a stride.
    let phase = |take: &Value| {
        let walk = dtw_lmnn::read(lab.path(take["sample"].as_str().unwrap())).unwrap().remove(0);
        let (mut sine, mut cosine) = (0.0, 0.0);
        for stride in take["repetitions"].as_array().unwrap() {
            let [first, last] = ["first", "last"].map(|end| stride[end].as_u64().unwrap() as usize);
            for (at, hip) in walk.channel_values(0).unwrap()[first - 1..last].iter().enumerate() {
                let angle = TAU * at as f64 / (last + 1 - first) as f64;
                (sine, cosine) = (sine + hip * angle.sin(), cosine + hip * angle.cos());
            }
        }
        f64::atan2(sine, cosine) / TAU
    };
    let phases = Vec::from_iter(found["takes"].as_array().unwrap().iter().map(phase));
    assert!(phases.iter().all(|a| phases.iter().all(|b| a - b < 0.08)), "{phases:?}");
}

#[test]
fn one_example_cuts_and_a_model_of_one_class_counts_live() {
    let lab = Lab::copy_of("manual/walks");
    lab.write("one.csv", "path,label,first,last\np01.csv,stride,30,57\n");
    lab.write("still.csv", format!("hip,knee,ankle\n{}", "1,2,3\n1.1,2,3.1\n1,2.1,3\n".repeat(60)));
    let by_example = counts(&lab.json("cut p03.csv p04.csv still.csv --like one.csv"));
    assert!(by_example[..2].iter().all(|count| (5..=7).contains(count)) && by_example[2] == 0, "{by_example:?}");
    assert_eq!(lab.json("train one.csv -o m")["classes"], json!(["stride"]));
    assert_eq!(counts(&lab.json("cut p03.csv p04.csv still.csv --like m")), by_example);

    let output = lab.command("spot m - --phase").stdin(File::open(lab.path("p03.csv")).unwrap()).output().unwrap();
    let lines = Vec::from_iter(serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().flatten());
    let counted = Vec::from_iter(lines.iter().filter_map(|line| line["count"].as_u64()));
    assert_eq!(counted, Vec::from_iter(1..=counted.len() as u64));
    assert!(by_example[0].abs_diff(counted.len() as u64) <= 1, "{counted:?}");
    assert!(lines.iter().filter(|line| line["under_way"] == "stride").count() > 100);
    assert_says(&lab.run("evaluate one.csv", 1)[1], "at least two classes");
}

#[test]
fn only_cycles_get_a_claim_about_when() {
    let lab = Lab::copy_of("manual/walks");
    let spans = |found: &Value| each(&found["channels"], "when");
    let uncut = lab.json("explain walks.csv --folds 3 --report page.html");
    assert_eq!(spans(&uncut), json!([[], [], []]));
    assert_says(&lab.read("page.html"), "use --cycles");

    let cut = lab.json("explain walks.csv --folds 3 --cycles");
    assert_eq!((&cut["movement"]["uncut"], &cut["movement"]["by_subject"]), (&json!([]), &json!(true)));
    let knee = &spans(&cut)[1][0];
    assert!(knee["class"] == "patient" && (-19.0..-13.0).contains(&knee["peak"].as_f64().unwrap()), "{knee}");
    assert_eq!(cut["methods"][0]["by_group"].as_array().unwrap().len(), 24);

    // The cuts that a user looks at are the ones that the report uses.
    let shown = lab.json("cut walks.csv");
    let names = shown["takes"].as_array().unwrap().iter().flat_map(|take| {
        let name = |one: &Value| format!("{}:{}-{}", take["sample"].as_str().unwrap(), one["first"], one["last"]);
        Vec::from_iter(take["repetitions"].as_array().unwrap().iter().map(name))
    });
    let names = Vec::from_iter(names.map(Value::from));
    for used in each(&cut["methods"][0]["predictions"], "sample").as_array().unwrap() {
        assert!(names.contains(used), "{used}");
    }
}

#[test]
fn a_patients_strides_are_compared_with_the_controls_and_explored() {
    let lab = Lab::copy_of("manual/walks");
    let walks = lab.read("walks.csv");
    lab.write("good.csv", String::from_iter(walks.split_inclusive('\n').filter(|row| !row.contains("patient"))));
    let found = lab.json("compare p02.csv --to good.csv --cycles --report page.html");
    let firsts = Vec::from_iter(found["comparisons"].as_array().unwrap().iter().map(|one| &one["findings"][0]));
    let found_in = Vec::from_iter(firsts.iter().filter(|one| !one.is_null()));
    assert!(
        firsts.len() >= 5
            && 2 * found_in.len() > firsts.len()
            && found_in.iter().all(|one| one["channel"] == "knee" && one["difference"].as_f64() < Some(-5.0)),
        "{found}"
    );
    let page = lab.read("page.html");
    assert!(page.contains("12 people") && page.contains("Quality through the set") && !page.contains("p02"));

    let said = &lab.run("compare p01.csv --to good.csv --cycles --report page.html", 0)[0];
    assert_says(said, "and findings in 0 of ");
    assert_says(&lab.read("page.html"), "does not show that the movement is normal");

    lab.run("cut walks.csv -o strides.csv", 0);
    // In the other channels, speed makes as much difference as the class does.
    let found = lab.json("explore strides.csv --include knee --clusters 2 --report map.html");
    assert!(found["agreement_with_labels"].as_f64() > Some(0.3), "{}", found["agreement_with_labels"]);
    assert!(lab.read("map.html").contains("Cluster 2") && !lab.read("map.html").contains("p02"));
    assert_says(&lab.run("explore p01.csv --clusters 2", 1)[1], "1 to 1 clusters");
}
