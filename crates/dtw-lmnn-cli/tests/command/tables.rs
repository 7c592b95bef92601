use serde_json::json;

use crate::support::{Lab, each};

fn table() -> String {
    let row = |at: usize| format!("{}.5,{}.25,{}\n", at % 2 * 3 + at % 3, at * at % 17, ["=low", "high"][at % 2]);
    format!("size,noise,kind\n{}", (0..30).map(row).collect::<String>())
}

#[test]
fn a_table_as_a_spreadsheet_saves_it_gives_the_clean_result() {
    let lab = Lab::empty();
    lab.write("clean.csv", table());
    let saved = table().replace(',', ";").replace('.', ",").replace('\n', "\r\n");
    lab.write("saved.CSV", format!("\u{feff}Harvest of 2020;;\r\n;;\r\n{saved};;\r\n"));
    let [clean, saved] = ["clean.csv", "saved.CSV"].map(|name| lab.json(&format!("train {name} -o m")));
    assert_eq!((&clean, &clean["settings"]["method"]), (&saved, &json!("lmnn")));
}

#[test]
fn a_table_is_predicted_without_labels_and_transformed_with_labels_that_stay_text() {
    let lab = Lab::empty();
    lab.write("table.csv", table());
    lab.write("new.csv", "noise,size\n3,0.5\n3,5.5\n");
    lab.run("train table.csv --solver diagonal -o m", 0);
    assert_eq!(each(&lab.json("predict m new.csv")["predictions"], "label"), json!(["=low", "high"]));
    let [out, errors] = lab.run("predict m missing.csv new.csv", 1);
    assert!(out == "new.csv:1\t=low\nnew.csv:2\thigh\n" && errors.contains("missing.csv"), "{out}{errors}");
    assert_eq!(each(&lab.json("train table.csv --exclude size -o n")["channels"], "name"), json!(["noise"]));
    lab.run("transform m table.csv -o out.csv", 0);
    assert!(lab.read("out.csv").lines().nth(1).unwrap().ends_with(",'=low"));
    let found = lab.json("evaluate table.csv --holdout 0.3 --repeats 4 --method lmnn,knn");
    assert_eq!(found["methods"][1]["fold_accuracies"].as_array().unwrap().len(), 4);
}

#[test]
fn a_bad_cell_is_named_by_its_row_and_column() {
    let lab = Lab::empty();
    lab.write("table.csv", table().replacen("4.25", "oops", 1));
    let [_, error] = lab.run("train table.csv -o m", 1);
    assert!(["table.csv", "line 4", "noise", "oops"].iter().all(|part| error.contains(part)), "{error}");
}

#[test]
fn the_sdp_solver_agrees_or_says_how_to_get_it() {
    let lab = Lab::empty();
    lab.write("table.csv", table());
    if cfg!(feature = "sdp") {
        let objective = |solver| lab.json(&format!("train table.csv -o m --solver {solver}"))["objective"].as_f64();
        assert!((objective("sdp").unwrap() / objective("lagrangian").unwrap() - 1.0).abs() < 1e-4);
    } else {
        assert!(lab.run("train table.csv -o m --solver sdp", 1)[1].contains("feature"));
    }
}

#[test]
fn stamps_that_are_no_numbers_do_not_number_a_tables_rows() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/files/mangled_dates.tsv");
    let error = dtw_lmnn::io::Reader::default().read_table_for(path, Some(&["a".into(), "b".into()]), 2).unwrap_err();
    assert!(error.to_string().contains("mangled_dates.tsv"), "{error}");
}
