use serde_json::json;

use crate::support::Lab;

#[test]
fn the_dependent_matrix_is_the_same_as_csv_and_as_npy() {
    let lab = Lab::empty();
    // Each channel alone could warp to its twin at no cost, but the two step at different times.
    lab.write("data/a.csv", "p,q\n0,0\n3,0\n3,4\n");
    lab.write("data/b.csv", "p,q\n0,0\n0,4\n3,4\n");
    assert_eq!(lab.json("distances data --coupling dependent -o d.npy")["shape"], json!([2, 2]));
    let bytes = std::fs::read(lab.path("d.npy")).unwrap();
    assert!(String::from_utf8_lossy(&bytes[..128]).contains("'shape': (2, 2)"));
    assert_eq!(bytes[128..], [0.0_f64, 18.0, 18.0, 0.0].map(|squared| squared.sqrt().to_le_bytes()).concat());

    lab.run("distances data --coupling dependent --cost squared -o d.CSV", 0);
    assert_eq!(
        lab.read("d.CSV").replace('\\', "/"),
        "sample,data/a.csv,data/b.csv\ndata/a.csv,0,18\ndata/b.csv,18,0\n"
    );
}

#[test]
fn a_name_that_the_content_would_belie_is_refused() {
    let lab = Lab::new();
    assert!(lab.run("distances data -o d.csv", 1)[1].contains("--coupling dependent"));
    assert!(lab.run("distances data --coupling dependent -o d.xlsx", 1)[1].contains(".npy or .csv or .tsv"));
    assert!(!lab.path("d.csv").exists() && !lab.path("d.xlsx").exists());
}
