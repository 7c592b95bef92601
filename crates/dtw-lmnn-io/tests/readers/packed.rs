use std::io::{Cursor, Write};

use dtw_lmnn_core::{ChannelKind, Unit};
use dtw_lmnn_io::{Format, Reader, read};
use flate2::{Compression, write::GzEncoder};

use crate::samples::{TABLE, TEXTS, counting_npy};
use crate::{Lab, assert_refused, assert_says, contents, parse, values};

pub(crate) const MOT: &str =
    "Coordinates\nnRows=2\ninDegrees=no\nendheader\ntime\tknee\tpelvis_tx\n0\t1.5\t2\n0.01\t3\t4\n";

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

pub(crate) fn npz(arrays: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, array) in arrays {
        archive.start_file(format!("{name}.npy"), zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(array).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn any_text_file_may_be_gzipped_but_not_cut_short() {
    for (format, extension, text) in TEXTS.into_iter().chain([(Format::Mot, "sto", MOT)]) {
        let (lab, packed) = (Lab::new(), gzip(text));
        let path = lab.write(&format!("a_TRAIN.{extension}.gz"), &packed);
        assert_eq!(contents(&read(lab.path("")).unwrap()), contents(&parse(format, text)));
        std::fs::write(&path, &packed[..packed.len() - 1]).unwrap();
        assert_says(read(path).unwrap_err(), "cannot be unpacked");
    }
    assert_eq!(Reader::default().read_table(Lab::new().write("a.csv.gz", gzip(TABLE))).unwrap().samples().len(), 3);
}

#[test]
fn an_archive_gives_its_values_with_their_labels() {
    let (values, list) = (|| counting_npy("(2, 1, 2)", 4), || counting_npy("(2,)", 2));
    for names in [["X", "y"], ["arr_0", "arr_1"], ["signals", "labels"]] {
        assert_eq!(
            contents(&parse(Format::Npz, npz(&[(names[0], values()), (names[1], list())]))),
            ["0/-: 0 1", "1/-: 2 3"]
        );
    }
    let splits = npz(&[("X_test", values()), ("X_train", values()), ("y_train", list()), ("subjects_train", list())]);
    assert_refused(Format::Npz, &splits, "name that of the values with `array`");
    let read = |name| contents(&Reader::default().with_array(name).read(Lab::new().write("a.npz", &splits)).unwrap());
    assert_eq!([read("X_train"), read("X_test")], [["0/0: 0 1", "1/1: 2 3"], ["-/-: 0 1", "-/-: 2 3"]]);
    assert_refused(
        Format::Npz,
        npz(&[("X", values()), ("y", counting_npy("(3,)", 3))]),
        "X has 2 samples, and y has 3",
    );
}

#[test]
fn opensim_says_which_columns_are_angles_and_in_what_unit() {
    let walk = &parse(Format::Mot, MOT)[0];
    assert_eq!((values(walk).as_str(), walk.frame_rate()), ("1.5 3 | 2 4", Some(100.0)));
    assert_eq!(Vec::from_iter(walk.channels().iter().map(|channel| channel.unit())), [Some(&Unit::Radians), None]);
    assert_eq!(
        parse(Format::Mot, MOT.replace("Coordinates", "MuscleForces"))[0].channels()[0].kind(),
        ChannelKind::Other
    );
    assert_refused(Format::Mot, MOT.replace("nRows=2", "nRows=9"), "claims 9 frames, and 2");
}
