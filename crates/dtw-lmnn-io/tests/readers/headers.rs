use dtw_lmnn_io::Reader;

use crate::samples::counting_npy;
use crate::{Lab, assert_says, contents, names, read_file, read_warned, values};

#[test]
fn a_header_of_several_rows_gives_true_names() {
    for (header, channels) in [
        (",acc,acc,gyro,gyro\n,x,y,x,y\ntime,,,,", "acc.x acc.y gyro.x gyro.y"),
        (",a,a,b,b\n,hip,hip,hip,hip\ntime,x,y,x,y", "a.hip.x a.hip.y b.hip.x b.hip.y"),
        ("S1,S1,S1,S1,S1\nTimestamp,Ax,Ay,Skin,Heat\nCAL,CAL,CAL,RAW,CAL\ns,m/s^2,m/s^2,kOhms,degC", "Ax Ay Skin Heat"),
    ] {
        let walk = read_file("a.csv", format!("{header}\n0,1,2,3,4\n0.1,8,7,6,5\n")).0;
        assert_eq!((names(&walk).as_str(), walk.frame_rate()), (channels, Some(10.0)));
        assert_eq!(values(&walk), "1 8 | 2 7 | 3 6 | 4 5");
    }
}

#[test]
fn a_low_confidence_makes_its_point_a_gap() {
    for header in [
        "scorer,n,n,n\nbodyparts,nose,nose,nose\ncoords,x,y,likelihood",
        "frame,nose_x,nose_y,nose_score",
        "frame,X0,Y0,Visibility0",
    ] {
        let text = format!("{header}\n0,1,2,0.9\n1,3,4,0.1\n2,5,6,0.8\n");
        let (pose, warnings) = read_file("a.csv", &text);
        assert_eq!(values(&pose), "1 NaN 5 | 2 NaN 6");
        assert_says(warnings, "`min_confidence = 0` keeps them");
        assert_eq!(
            values(&pose.restore(|name| name == pose.auxiliary_columns()[1].name())),
            "1 3 5 | 2 4 6 | 0.9 0.1 0.8"
        );
        let all = Reader::default().with_min_confidence(0.0).unwrap().read(Lab::new().write("a.csv", text)).unwrap();
        assert_eq!(values(&all[0]), "1 3 5 | 2 4 6");
    }
    assert_eq!(names(&read_file("a.csv", "x,y,score\n1,2,0\n3,4,15\n").0), "x y score");
}

#[test]
fn columns_and_arrays_take_the_names_that_are_given() {
    let lab = Lab::with(&[("a.csv", "0.0,1,2,3\n0.5,4,5,6\n"), ("names.txt", "hip\nknee\n"), ("b.csv", "x\n1\n")]);
    lab.write("poses.npy", counting_npy("(4, 2, 2)", 16));
    let named = |list: &str| Reader::default().with_names(list.split(',')).unwrap();
    let walk = &named("time,a,b,c").read(lab.path("a.csv")).unwrap()[0];
    assert_eq!((names(walk).as_str(), walk.frame_rate()), ("a b c", Some(2.0)));
    for file in ["a.csv", "poses.npy"] {
        let reader = Reader::default().with_names_file(lab.path("names.txt")).unwrap();
        assert_eq!(names(&reader.read(lab.path(file)).unwrap()[0]), "hip.x hip.y knee.x knee.y");
    }
    let error = named("a,b,c").read(lab.path("a.csv")).unwrap_err();
    assert_says(&error, "it has 4 channels, and `names` gives 3");
    assert_says(error.message().worded(|mention| mention.setting.name().into()), "and names gives 3");
    assert_says(read_warned(named("a"), lab.path("b.csv")).1, "an option had no effect; `names`");

    let frames_first = Reader::default().with_frames_first(true).read(lab.write("x.npy", counting_npy("(1, 3, 2)", 6)));
    assert_eq!(contents(&frames_first.unwrap()), ["-/-: 0 2 4 | 1 3 5"]);
}

#[test]
fn summaries_and_remarks_are_left_out_but_a_class_named_like_them_is_not() {
    let rows = |text: &str| Reader::default().read_table(Lab::new().write("a.csv", text)).unwrap().values().shape();
    assert_eq!(rows("label,a,b\ngood,1,2\npoor,3,1\ngood,2,2\nTotal,6,5\nMean,2,1.7\n"), (3, 2));
    assert_eq!(rows("label,a,b\naverage,1,2\npoor,3,1\npoor,2,2\naverage,6,5\n"), (4, 2));
    assert_eq!(rows(&format!("a,kind,notes\n{}2,oak,fell over\n", "1,oak,\n3,elm,\n".repeat(300))), (601, 1));
}
