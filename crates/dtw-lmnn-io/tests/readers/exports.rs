use dtw_lmnn_core::{ChannelKind, Unit};
use dtw_lmnn_io::{Format, Reader};

use crate::samples::{OPTITRACK, TRC, VICON};
use crate::{Lab, assert_refused, assert_says, names, parse, read_file, values};

const TRC_VALUES: &str = "1.5 2.5 3.5 | 2 3 4 | 3 4 5 | 4 NaN 6 | 5 NaN 7 | 6 NaN 8";

#[test]
fn a_trc_may_use_any_delimiter() {
    let spaced = TRC.replace("4\t\t\t", "4\tNaN\tNaN\tNaN").replace('\t', "  ");
    let german = TRC.replace('\t', ";").replace('.', ",").replace("R,Heel", "R.Heel");
    for text in [TRC.into(), TRC.replace('\t', ","), TRC.replace("4\t\t\t", "4"), spaced, german] {
        let walk = &parse(Format::Trc, &text)[0];
        assert_eq!(names(walk), "Anna:LASI.x Anna:LASI.y Anna:LASI.z R.Heel.x R.Heel.y R.Heel.z", "{text}");
        assert_eq!((values(walk).as_str(), walk.frame_rate(), walk.up()), (TRC_VALUES, Some(60.0), None));
    }
    assert_eq!(parse(Format::Trc, TRC.replace("mm", "m"))[0].channels()[5].unit(), Some(&Unit::Metres(1.0)));
}

#[test]
fn wrong_counts_in_a_trc_are_warned_of_unless_frames_are_missing() {
    let (walk, warnings) = read_file("a.trc", TRC.replace("3\t2\tmm", "2\t66\tmm"));
    assert_eq!(values(&walk), TRC_VALUES);
    assert_says(&warnings, "claims 66 markers, and names 2");
    assert_says(&warnings, "claims 2 frames, and has 3");
    assert_refused(
        Format::Trc,
        TRC.replace("3\t2\tmm", "652\t2\tmm"),
        "line 9: the file is cut short: it claims 652 frames, and 3",
    );
    assert_refused(Format::Trc, TRC.replace("\t7\t8\n", ""), "claims 3 frames, and 2");
    assert_refused(Format::Trc, TRC.replace('\t', " "), "line 8: expected 8 cells, found 5");
}

#[test]
fn a_marker_that_visits_the_origin_is_warned_of() {
    let (walk, warnings) = read_file("a.trc", TRC.replace("4\t\t\t", "4\t0\t0\t0"));
    assert_eq!(walk.channel_values(3), Some(&[4.0, 0.0, 6.0][..]));
    assert_says(warnings, "\"R.Heel\" at exactly 0, 0, 0");
}

#[test]
fn a_vicon_export_gives_its_labelled_trajectories() {
    let walk = read_file("a.csv", format!("{VICON}\nJoints\n100\n")).0;
    assert_eq!(names(&walk), "Anna:LASI.x Anna:LASI.y Anna:LASI.z Anna:RASI.x Anna:RASI.y Anna:RASI.z");
    assert_eq!(values(&walk), "1.5 2.5 | 2 3 | 3 4 | 4 NaN | 5 NaN | 6 NaN");
    assert_eq!((walk.frame_rate(), walk.channels()[0].unit()), (Some(100.0), Some(&Unit::Metres(0.001))));
    assert_refused(Format::Csv, VICON.replace(",9,9,9,,,\n", ""), "line 14: expected 11 cells, found 5");
}

#[test]
fn a_vicon_export_without_trajectories_gives_its_first_section() {
    let text = "Model Outputs\n100\n,,Anna:Knee,,Plate\nFrame,Sub Frame,X,Y,Fz\n,,deg,deg,N\n1,0,1,2,3\n";
    let walk = read_file("a.csv", text).0;
    assert_eq!(names(&walk), "Anna:Knee.x Anna:Knee.y Plate.fz");
    assert_eq!([1, 2].map(|at| walk.channels()[at].kind()), [ChannelKind::Angle, ChannelKind::Other]);
}

#[test]
fn an_optitrack_export_gives_its_markers_or_else_its_bodies() {
    let wand = read_file("a.csv", OPTITRACK).0;
    assert_eq!(names(&wand), "Wand:Tip.x Wand:Tip.y Wand:Tip.z");
    assert_eq!((values(&wand).as_str(), wand.frame_rate()), ("1.5 2.5 | 2 3 | 3 4", Some(120.0)));

    let bodies = read_file("a.csv", OPTITRACK.replace("Wand:Tip", "Unlabeled 1002")).0;
    assert_eq!(names(&bodies), "Wand.qx Wand.qw Wand.tx Wand.ty");
    assert_eq!(values(&bodies), "0.6 0.8 | 0.8 0.6 | 7 8 | 8 9");
    let lab = Lab::with(&[("a.csv", OPTITRACK)]);
    assert_eq!(Reader::default().with_c3d_extras(true).read(lab.path("a.csv")).unwrap()[0].channels().len(), 7);
    assert_refused(Format::Csv, OPTITRACK.replace("Frames,2", "Frames,250"), "claims 250 frames, and 2");
}

#[test]
fn qualisys_is_read_with_or_without_its_clock_and_never_short() {
    let head = "NO_OF_FRAMES\t2\nFREQUENCY\t100\nDATA_INCLUDED\t3D\nMARKER_NAMES\tLASI\n";
    for body in ["1.5\t2\t3\n4\t5\t6\n", "Frame\tTime\tLASI X\tLASI Y\tLASI Z\n1\t0\t1.5\t2\t3\n2\t0.01\t4\t5\t6\n"] {
        let walk = crate::read_file("a.tsv", format!("{head}{body}")).0;
        let found = (crate::names(&walk), crate::values(&walk), walk.frame_rate());
        assert_eq!(found, ("LASI.x LASI.y LASI.z".into(), "1.5 4 | 2 5 | 3 6".into(), Some(100.0)));
    }
    crate::assert_refused(Format::Csv, format!("{head}1\t0\t1.5\t2\t3\n"), "claims 2 frames");
}
