use serde_json::json;

use crate::support::{Lab, each, recording};

#[test]
fn inspect_describes_a_folder_and_lists_every_bad_file() {
    let lab = Lab::new();
    let found = lab.json("inspect data");
    assert_eq!((&found["samples"], &found["channels"]), (&json!(24), &json!(["wrist", "knee", "neck"])));
    assert_eq!(found["classes"], json!({"fast": 12, "slow": 12}));
    assert_eq!([&found["frames"]["min"], &found["frames"]["max"]], [24, 28]);

    lab.write("data/slow/a.bvh", "HIERARCHY\n");
    lab.write("data/fast/b.c3d", [2, 80]);
    let [out, errors] = lab.run("inspect data", 1);
    assert!(out.contains("24 samples") && errors.contains("a.bvh") && errors.contains("b.c3d"), "{errors}");
}

#[test]
fn distances_writes_the_array_in_c_order_whatever_the_preset() {
    let lab = Lab::empty();
    lab.write("three.ts", "@classLabel false\n@data\n0,0,0:1,1,1\n1,1,1:1,1,1\n0,0:3,3\n");
    lab.run("distances three.ts --cost absolute --preset full -o out.npy", 0);
    let bytes = std::fs::read(lab.path("out.npy")).unwrap();
    assert!(bytes.starts_with(b"\x93NUMPY\x01\x00") && String::from_utf8_lossy(&bytes).contains("(3, 3, 2)"));
    let values: Vec<f64> = bytes[128..].as_chunks().0.iter().copied().map(f64::from_le_bytes).collect();
    assert_eq!(values, [0, 0, 3, 0, 0, 6, 3, 0, 0, 0, 3, 6, 0, 6, 3, 6, 0, 0].map(f64::from));
}

#[test]
fn a_model_is_trained_asked_taught_and_untaught() {
    let lab = Lab::new();
    let trained = lab.json("train data -o m --keep-examples");
    assert!(trained["lower_bound"].as_f64().unwrap() <= trained["objective"].as_f64().unwrap());
    assert_eq!([&trained["stop_reason"], &trained["settings"]["classifier"]], ["converged", "templates"]);
    assert_eq!(lab.json("train data --rank 1 -o low")["lower_bound"], json!(null));

    lab.write("new/odd.csv", recording(2.0, 20));
    let before = lab.json("predict m new --reject 0.05 --why --path knee")["predictions"].take();
    assert_eq!(each(&before, "label"), json!(["fast", null, "slow"]));
    assert!(before[0]["sample"].as_str().unwrap().ends_with("fast.csv"));
    assert_eq!((&before[0]["path"][0], &before[0]["why"]["runner_up"]["label"]), (&json!([0, 0]), &json!("slow")));

    lab.write("odd.csv", recording(2.0, 3));
    lab.run("add m odd.csv --class odd -o m", 0);
    assert_eq!(each(&lab.json("predict m new")["predictions"], "label"), json!(["fast", "odd", "slow"]));
    lab.run("remove m --class odd -o m", 0);
    assert_eq!(lab.json("predict m new --reject 0.05 --why --path knee")["predictions"], before);

    let found = lab.json("search m new/slow.csv --k 2");
    assert_eq!(each(&found["results"][0]["neighbours"], "label"), json!(["slow", "slow"]));
    assert_eq!(lab.json("search m --matrix all.csv")["shape"], json!([24, 24]));
    lab.run("embed m new --dims 3 -o map.csv", 0);
    assert!(lab.read("map.csv").starts_with("sample,label,new,x,y,z\n") && lab.read("map.csv").lines().count() == 28);
}

#[test]
fn evaluate_says_which_protocol_ran_and_keeps_the_methods_in_order() {
    let lab = Lab::new();
    let methods = lab.json("evaluate data --folds 3 --method dtw-knn --method dtw-lmnn")["methods"].take();
    assert_eq!(each(&methods, "name"), json!(["dtw-knn", "dtw-lmnn"]));
    assert_eq!([&methods[1]["accuracy"], &methods[1]["std"], &methods[0]["p_value"]], [1.0, 0.0, 1.0]);
    assert!(lab.run("evaluate data", 0)[0].contains("may not hold for new subjects"));
    let [grouped, _] = lab.run("evaluate data --pattern {group}_*", 0);
    assert!(grouped.contains("s3 100.0%") && !grouped.contains("may not hold"), "{grouped}");
}

#[test]
fn explain_finds_the_channel_and_gives_the_same_output_on_any_threads() {
    let lab = Lab::new();
    let [one, seven] = [1, 7].map(|threads| {
        (lab.json(&format!("explain data --folds 3 --threads {threads} --report r.html")), lab.read("r.html"))
    });
    assert!(one == seven);
    let found = one.0;
    assert_eq!([&found["selected"], &found["selected_unregularized"]], [&json!(["knee"]); 2]);
    assert_eq!([&found["channels"][1]["relevance"], &found["channels"][1]["relevance_unregularized"]], [1.0; 2]);
    for key in ["total_variance", "total_variance_unregularized", "effective_dims"] {
        assert!(found[key].is_number(), "{key}");
    }
}

#[test]
fn a_cache_changes_no_result_even_when_it_is_damaged() {
    let lab = Lab::new();
    let train = |options: &str| lab.json(&format!("train data --preset full -o m{options}"))["objective"].take();
    let expected = train("");
    assert_eq!([train(" --cache kept"), train(" --cache kept")], [expected.clone(), expected.clone()]);
    let entries: Vec<_> = std::fs::read_dir(lab.path("kept")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!entries.is_empty());
    entries.iter().for_each(|entry| std::fs::write(entry, "damaged").unwrap());
    assert_eq!(train(" --cache kept"), expected);
}
