mod live;
mod rows;

use dtw_lmnn_core::{Labels, Table};
use dtw_lmnn_io::{Error, Format, Reader, Role, read};

use crate::samples::{CSV, LONG, MANIFEST, TABLE, TEXTS, UCR};
use crate::{Lab, assert_refused, assert_says, contents, names, parse, read_file, values};

/// The same table as spreadsheets and people save it.
fn spellings(clean: &str) -> Vec<String> {
    let german = clean.replace(',', ";").replace('.', ",");
    let (header, body) = clean.split_once('\n').unwrap();
    let each_line = |spell: &dyn Fn(&str) -> String| clean.lines().map(|line| spell(line) + "\n").collect();
    vec![
        format!("\u{feff}sep=;\r\nMy study;;\r\n;;\r\n{}", german.replace("1065", "1.065")),
        german.replace("1065", "1\u{a0}065"),
        clean.replace(',', "\t"),
        clean.replace(',', " , ").replace("1065", "1.065E+003").replace('-', "−"),
        clean.replace("1065", "\"1,065\""),
        format!("Exported by Anna, 2024\nRate,50\n\n{header}\n[s],[mm],[mm]\n\n{body},,\n"),
        format!("{header}\n-,-,-\n{body}"),
        format!("# {clean}# the end\n"),
        each_line(&|line| format!(",{line},")),
        each_line(&|line| format!("\"{}\"", line.replace(',', "\",\"").replace('.', ","))),
    ]
}

#[test]
fn line_ends_byte_order_marks_and_extensions_change_nothing() {
    for (format, extension, clean) in TEXTS {
        let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let texts = [clean.replacen('\n', "\r\n", 3), clean.replace('\n', "\r"), clean.replace('\n', "\n\n")];
        let lab = Lab::new();
        for bytes in texts.map(Vec::from).into_iter().chain([format!("\u{feff}{}", clean.trim_end()).into(), utf16]) {
            let path = lab.write(&format!("A.{}", extension.to_uppercase()), bytes);
            assert_eq!(Reader::default().format_of(&path).unwrap(), Some(format));
            assert_eq!(contents(&read(path).unwrap()), contents(&parse(format, clean)));
        }
    }
}

#[test]
fn a_recording_is_the_same_however_it_is_saved() {
    for text in spellings(CSV) {
        let (walk, warnings) = read_file("a.csv", &text);
        let found = (names(&walk), values(&walk), walk.frame_rate(), warnings);
        assert_eq!(found, ("x y".into(), "1.5 -2.25 3 | 1065 NaN 7".into(), Some(50.0), String::new()), "{text}");
    }
}

#[test]
fn columns_that_are_not_measurements_are_not_channels() {
    for (text, channels, rate) in [
        ("Frame,Time (ms),a\n1,0,5\n2,10,6\n3,20,7\n", "a", Some(100.0)),
        ("t,a\n0,5\n0.033,6\n0.067,7\n", "a", Some(30.0)),
        ("time,a\n0,5\n10,6\n20,7\n", "a", None),
        ("time,a\n0,5\n0.1,6\n0.9,7\n", "a", None),
        (",0\n0,5\n1,6\n2,7\n", "0", None),
        ("when,a,phase\n10:00:01,5,up\n10:00:02,6,up\n10:00:03,7,down\n", "a", None),
        ("5\n6\n7\n", "dim_0", None),
    ] {
        let walk = read_file("a.csv", text).0;
        assert_eq!((names(&walk).as_str(), values(&walk).as_str(), walk.frame_rate()), (channels, "5 6 7", rate));
    }
    assert_eq!(names(&read_file("a.csv", "hip,,knee,\nX,Y,X,Y\n1,2,3,4\n").0), "hip.x hip.y knee.x knee.y");
}

#[test]
fn gaps_at_the_top_of_a_file_without_a_header_are_kept() {
    let walk = read_file("a.csv", format!("NaN,NaN,\n{}1.5,2,3\n", "1.5,2,\n".repeat(500))).0;
    assert_eq!((walk.frames(), walk.channels().len(), walk.values().last()), (502, 3, Some(&3.0)));
}

#[test]
fn a_bad_or_ambiguous_cell_is_named() {
    for (text, message) in [
        ("x,y\r\n\r\n1,2\r\n3,oops\r\n5,6\r\n", "line 4: \"oops\" in column 2 (\"y\") is not a finite number"),
        ("1.5,oops\n3,4\n5,6\n", "line 1: \"oops\" in column 2"),
        ("x,y\n1,2 mm\n3,4 mm\n", "line 2: \"2 mm\""),
        ("x\ty\n1,234\t5\n", "\"1,234\" in column 1 (\"x\") may be 1.234 or 1234"),
        ("x;y\n1,5;2,5\n3,5;4.5\n", "line 3: \"4.5\" in column 2 (\"y\") has a decimal point"),
        ("x,y\n1,2\n3,4\n5", "line 4: expected 2 cells, found 1; is the file cut short?"),
        ("x,y\n1,2\n3,4,5\n6,7\n", "line 3: expected 2 cells, found 3"),
        (&"1\n".repeat(1_000_002), "line 1000001: a recording may have at most 1000000 frames"),
        (&"1,".repeat(10_001), "the limit is 10000"),
    ] {
        assert_refused(Format::Csv, text, message);
    }
}

#[test]
fn a_long_table_is_split_by_id_and_subject_and_sorted_by_time() {
    let trials = parse(Format::Long, LONG);
    assert_eq!(contents(&trials), ["walk/Anna: 1.5 2.5", "run/Bo: 3 4"]);
    assert_eq!(trials[1].name(), "file:Bo/1");
    assert_eq!(parse(Format::Long, LONG.replace("1,Bo", "b7,Bo"))[1].name(), "file:b7");
    assert_refused(
        Format::Long,
        LONG.replace("Bo", "Anna"),
        "line 3: the recording \"1\" has the labels \"walk\" and \"run\"",
    );
    assert_refused(Format::Long, LONG.replacen("Bo", "BO", 1), "spelled in two ways");

    let lab = Lab::with(&[("a.csv", "clip,who,what,x\na,Bo,up,1\nb,Bo,down,2\na,Bo,up,3\n")]);
    let reader = Reader::default().with_id_column("clip").with_group_column("2").with_label_column("WHAT");
    assert_eq!(contents(&reader.read(lab.path("a.csv")).unwrap()), ["up/Bo: 1 3", "down/Bo: 2"]);
}

#[test]
fn tables_are_told_apart_by_the_documented_rule() {
    for (name, text, format) in [
        ("a.csv", TABLE, Format::Table),
        ("a.csv", "0.5,1\n0.7,2\n0.1,1\n0.2,2\n", Format::Table),
        ("a.tsv", "1\t0.5\tcat\n2\t0.7\tdog\n1\t0.1\tcat\n", Format::Table),
        ("a.csv", "id,time,x,label\n1,9,0.5,0\n2,4,0.7,1\n", Format::Table),
        ("a.csv", "file,a,b,c,d,e,label\nx.wav,1,2,3,4,5,cat\ny.wav,1,2,3,4,5,dog\n", Format::Table),
        ("a.csv", "frame,x,contact\n1,0.5,0\n2,0.7,1\n3,0.1,0\n4,0.2,1\n", Format::Csv),
        ("a.tsv", "1\t0.5\t0.3\n2\t0.7\t0.2\n3\t0.1\t0.9\n", Format::Csv),
        ("a.txt", "0.5 0.3\n0.7 0.2\n", Format::Csv),
        ("a.tsv", &UCR.replace('\t', ";"), Format::Ucr),
        ("Set_TRAIN", "1,5,7\n2,6,8\n", Format::Ucr),
        ("a.csv", MANIFEST, Format::Manifest),
        ("a.csv", "walks/1.c3d,walk\n", Format::Manifest),
        ("a.motion", crate::samples::BVH, Format::Bvh),
    ] {
        let lab = Lab::with(&[(name, text)]);
        assert_eq!(Reader::default().format_of(lab.path(name)).unwrap(), Some(format), "{text}");
        assert_eq!(format.to_string().to_uppercase().parse::<Format>().unwrap(), format);
    }
    let lab = Lab::with(&[("a.docx", "PK")]);
    assert_eq!(Reader::default().format_of(lab.path("")).unwrap(), None);
    assert_says(read(lab.path("a.docx")).unwrap_err(), "`format`");
    assert_eq!(values(&read_file("a.csv", "0.5,1\n0.7,2\n0.1,1\n0.2,2\n").0), "0.5 0.7 0.1 0.2 | 1 2 1 2");
}

fn table(reader: &Reader, text: impl AsRef<[u8]>) -> Result<Table, Error> {
    reader.read_table(Lab::new().write("a.csv", text))
}

#[test]
fn a_feature_table_is_the_same_however_it_is_saved() {
    let clean = table(&Reader::default(), TABLE).unwrap();
    assert_eq!(clean.values().as_slice(), [1.5, 2.25, 0.5, 1065.0, 7.0, 8.0]);
    assert_eq!(clean.columns().unwrap(), ["height", "mass"]);
    assert_eq!(clean.labels(), Some(&Labels::new(["cat", "dog", "cat"])));
    for text in spellings(TABLE) {
        let found = table(&Reader::default(), &text).unwrap();
        assert!(found.samples()[2].ends_with("a.csv:3"));
        assert_eq!(found.with_samples(clean.samples().into()).unwrap(), clean, "{text}");
    }
    let bare = table(&Reader::default(), TABLE.replace("height,mass,kind", "My pets")).unwrap();
    assert_eq!((bare.values(), bare.labels(), bare.columns()), (clean.values(), clean.labels(), None));
}

#[test]
fn a_feature_tables_label_group_and_id_are_not_features() {
    let named = table(&Reader::default(), "ID,class,400,Subject\na,1,0.5,7\nb,2,0.7,8\n").unwrap();
    assert_eq!((named.columns().unwrap(), named.samples()), (&["400".into()][..], &["a".into(), "b".into()][..]));
    assert_eq!((named.labels(), named.groups()), (Some(&Labels::new([1, 2])), Some(&Labels::new([7, 8]))));

    let reader = Reader::default().with_label_column("1").with_group_column("3");
    let numbered = table(&reader, "caf\u{e9},0.5,x\ncafe\u{301},0.7,y\n").unwrap();
    assert_eq!((numbered.values().as_slice(), numbered.labels().unwrap().ids()), (&[0.5, 0.7][..], &[0, 0][..]));
}

#[test]
fn a_feature_table_has_no_gaps() {
    let reader = Reader::default();
    assert_says(
        table(&reader, TABLE.replace("2.25", "")).unwrap_err(),
        "line 3: the cell in column 1 (\"height\") has no",
    );
    assert_says(
        table(&reader, TABLE.replace("dog", "")).unwrap_err(),
        "line 3: the cell in column 3 (\"kind\") is empty",
    );
    assert_says(table(&reader, b"x,y\n1,M\xfcller\n2,M\xf6ller\n").unwrap_err(), "save the file as UTF-8");
    assert_says(
        table(&reader.with_label_column("age"), TABLE).unwrap_err(),
        "`label_column = age` is not among its 3 columns",
    );
}

#[test]
fn new_rows_are_matched_to_a_model_with_or_without_labels() {
    let columns = ["height".to_owned(), "mass".to_owned()];
    let read = |text, columns| Reader::default().read_table_for(Lab::new().write("a.csv", text), columns, 2);
    for (text, columns, labelled) in [
        ("Mass,age,height\n7,9,1.5\n", Some(&columns[..]), false),
        ("mass,height,kind\n7,1.5,cat\n", Some(&columns[..]), true),
        ("height,mass,label\n1.5,7,\n", Some(&columns[..]), false),
        ("1.5,7\n", Some(&columns[..]), false),
        ("1.5,7,1\n", None, true),
        ("a,b\n1.5,7\n", None, false),
    ] {
        let table = read(text, columns).unwrap();
        assert_eq!((table.values().as_slice(), table.labels().is_some()), (&[1.5, 7.0][..], labelled), "{text}");
    }
    assert_says(read("height,age\n1,2\n", Some(&columns)).unwrap_err(), "lacks 1 of the model's 2 columns: \"mass\"");
    assert_says(read("1.5,cat\n", None).unwrap_err(), "takes 2 features, and the table has 1");
}

#[test]
fn a_measurement_may_be_named_like_a_clock() {
    let glove = read_file("a.csv", "time,T,Thumb,Index\n0,36.6,1,7\n0.1,36.5,2,3\n0.2,36.7,3,4\n").0;
    assert_eq!(names(&glove), "T Thumb Index");
    assert_eq!(names(&read_file("a.csv", "x,t\n5,0\n3,0.1\n4,0.2\n").0), "x");
}

#[test]
fn the_habits_of_common_writers_are_understood() {
    for (text, channels, rate) in [
        ("\"a\" \"b\"\n\"1\" 5 1\n\"2\" 6 1\n\"3\" 7 1\n", "a b", None),
        ("0,1,2,3\n5,1,1,1\n6,1,1,1\n7,1,1,1\n", "0 1 2 3", None),
        ("a,b\ndegrees,degrees\n5,1\n6,1\n7,1\n", "a b", None),
        ("epoch (ms),a\n1700000000000,5\n1700000000020,6\n1700000000040,7\n", "a", Some(50.0)),
        ("time,seconds_elapsed,a\n1700000000,0.1,5\n1700010000,0.2,6\n1700020000,0.3,7\n", "a", Some(10.0)),
        ("time,a\n2024-05-01T09:59:59.9Z,5\n2024-05-01T10:00:00Z,6\n2024-05-01T10:00:00.1Z,7\n", "a", Some(10.0)),
    ] {
        let walk = read_file("a.csv", text).0;
        assert_eq!(
            (names(&walk).as_str(), &walk.values()[..3], walk.frame_rate()),
            (channels, &[5.0, 6.0, 7.0][..], rate)
        );
    }
}

#[test]
fn a_long_table_finds_its_subjects_its_order_and_its_trials() {
    let cohorts = "group,subject,trial,time,x\nill,a,1,10:00:02,2\nill,b,1,10:00:01,3\nill,a,1,10:00:01,1\n";
    assert_eq!(contents(&parse(Format::Long, cohorts)), ["-/a: 1 2", "-/b: 3"]);
    let afresh = "activity,trial,frame,x\nup,1,1,1\nup,1,2,2\ndown,1,1,3\n";
    assert_refused(Format::Long, afresh, "`id_column = activity,trial`");
    let (lab, reader) = (Lab::with(&[("a.csv", afresh)]), Reader::default().with_id_column("activity,trial"));
    assert_eq!(contents(&reader.read(lab.path("a.csv")).unwrap()), ["up/-: 1 2", "down/-: 3"]);
    let melted = "id,time,variable,value\n1,0,x,1\n1,0,y,2\n1,1,x,3\n1,1,y,4\n";
    assert_eq!(contents(&parse(Format::Long, melted)), ["-/-: 1 3 | 2 4"]);
}

#[test]
fn a_row_number_is_no_feature() {
    let lab = Lab::with(&[("a.csv", "index,x,label\n0,0.5,a\n1,0.1,a\n2,0.7,b\n3,0.2,b\n")]);
    assert_eq!(Reader::default().read_table(lab.path("a.csv")).unwrap().columns().unwrap(), ["x"]);

    let text = |header: &str, at: usize, number: &dyn Fn(u32) -> u32| {
        let row = |row: u32| {
            let mut cells = vec![format!("{:.3}", f64::from(row * row).sin()), ["a", "b"][row as usize / 20].into()];
            cells.insert(at, number(row).to_string());
            cells.join(",") + "\n"
        };
        format!("{header}{}", (0..40).map(row).collect::<String>())
    };
    let numberings: [&dyn Fn(u32) -> u32; 7] =
        [&|n| n, &|n| n + 1, &|n| 3 * n + n % 3, &|n| 500 - n, &|n| n % 20, &|n| n / 20 * 1000 + n, &|n| n * 7 % 40];
    for (kind, number) in numberings.iter().enumerate() {
        for (header, at) in [("nr,x,kind\n", 0), ("x,visit,kind\n", 1), ("x,kind,n\n", 2), ("", 0), ("", 1), ("", 2)] {
            let path = lab.write("b.csv", text(header, at, number));
            assert_eq!(Reader::default().format_of(&path).unwrap(), Some(Format::Table), "{kind}, {header}");
            let found = Reader::default().read_table(&path).unwrap();
            assert_eq!(found.values().shape(), (40, 1), "{kind}, {header}");
            assert_eq!(Reader::default().read_table_for(&path, found.columns(), 1).unwrap().values(), found.values());
        }
    }
    let records = text("record,x,kind\n", 0, &|n| 100 * n * n);
    assert_says(
        table(&Reader::default(), &records).unwrap_err(),
        "use `roles = record=ignored`; if it is a measurement",
    );
    for (role, features) in [(Role::Ignored, 1), (Role::Channel, 2)] {
        assert_eq!(table(&Reader::default().with_role("record", role), &records).unwrap().values().ncols(), features);
    }
    assert_eq!(table(&Reader::default(), text("age,x,kind\n", 0, &|n| 20 + n * n % 31)).unwrap().values().ncols(), 2);
}

#[test]
fn a_label_that_overrules_its_folder_draws_a_warning() {
    let lab = Lab::with(&[("squat/1.csv", "target,x\n2,0.5\n2,0.7\n")]);
    assert_says(crate::read_warned(Reader::default(), lab.path("")).1, "labels of their own");
    let by_folder = Reader::default().with_name_pattern("{label}/*").unwrap();
    assert_eq!(by_folder.read(lab.path("")).unwrap()[0].label(), Some("squat"));
}
