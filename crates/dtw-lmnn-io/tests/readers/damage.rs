//! Cut and corrupted files give a recording or an error that names them: never a panic, nor runaway memory.

use dtw_lmnn_io::{Error, Format, Reader};
use peak_alloc::PeakAlloc;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{RngSeed, TestRunner};

use crate::samples::{AMC, ASF, MANIFEST, TABLE, TEXTS, counting_npy};
use crate::{Lab, c3d, packed, parse};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// The heap is shared with the other tests, whose largest files need less than half of this.
const MOST_BYTES: usize = 200 << 20;

/// Pieces that mean something to some parser.
const PIECES: [&[u8]; 24] = [
    b"",
    b"\n",
    b"\r",
    b",",
    b";",
    b"\t",
    b" ",
    b":",
    b"\"",
    b"'",
    b"\\",
    b"{",
    b"}",
    b"(",
    b"@",
    b"-",
    b"0",
    b"NaN",
    b"999999999",
    b"18446744073709551615",
    b"1e308",
    b"\xff\xff",
    b"\xc3\xa9",
    b"\0\0",
];

/// Runs `read` on each beginning of a sample, and on copies with a few stretches replaced.
fn damage(sample: &[u8], read: impl Fn(&[u8]) -> Option<Error>) {
    let check = |bytes: &[u8]| {
        assert!(read(bytes).is_none_or(|error| error.path().is_some()));
        assert!(HEAP.peak_usage() < MOST_BYTES);
    };
    (0..sample.len()).for_each(|end| check(&sample[..end]));

    let piece = prop_oneof![select(&PIECES[..]).prop_map(Vec::from), any::<u8>().prop_map(|byte| vec![byte])];
    let edits = prop::collection::vec((any::<Index>(), prop::option::of(0..12_usize), piece), 1..5);
    let config =
        ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() };
    let run = TestRunner::new(config).run(&edits, |edits| {
        let mut bytes = sample.to_vec();
        for (at, length, piece) in edits {
            // An edit that keeps the length leaves the rest of a binary file in its place.
            let start = at.index(bytes.len() + 1);
            bytes.splice(start..bytes.len().min(start + length.unwrap_or(piece.len())), piece);
        }
        check(&bytes);
        Ok(())
    });
    run.unwrap();
}

#[test]
fn parsers_survive_damage() {
    let texts = TEXTS.map(|(format, _, text)| (format, Vec::from(text)));
    let others = [
        (Format::C3d, c3d::PLAIN.write()),
        (Format::Npy, counting_npy("(2, 2, 3)", 12)),
        (Format::Manifest, MANIFEST.into()),
        (Format::Mot, packed::MOT.into()),
        (Format::Npz, packed::npz(&[("X", counting_npy("(2, 3)", 6)), ("y", counting_npy("(2,)", 2))])),
        (Format::Csv, "bodyparts,a,a,a,,\nts,x,y,score,user,label\n0,1,2,0.1,b,u\n5,2,3,1,b,u\n10,1,1,1,b,v\n15,2,2,1,c,\nTotal,6,8,,,\n".into()),
    ];
    for (format, sample) in texts.into_iter().chain(others) {
        damage(&sample, |bytes| format.parse("file", bytes).err());
    }
}

#[test]
fn skeletons_labels_and_feature_tables_survive_damage() {
    let (lab, reader) = (Lab::with(&[("07_01.amc", AMC)]), Reader::default());
    lab.write("x.npy", counting_npy("(2, 3)", 6));
    for (sample, name, data) in [(ASF, "07.asf", "07_01.amc"), ("label,subject\na,Bo\nb,Bo\n", "x_labels.csv", "x.npy")]
    {
        damage(sample.as_bytes(), |bytes| {
            lab.write(name, bytes);
            reader.read(lab.path(data)).err()
        });
    }
    damage(TABLE.as_bytes(), |bytes| {
        let path = lab.write("table.tsv", bytes);
        let errors = [
            reader.format_of(&path).err(),
            reader.read_table(&path).err(),
            reader.read_table_for(&path, None, 2).err(),
        ];
        errors.into_iter().flatten().next()
    });
}

#[test]
fn a_file_that_states_its_length_is_never_read_short() {
    let stated =
        TEXTS.into_iter().filter(|(_, _, text)| text.contains("Frames")).map(|(format, _, text)| (format, text.into()));
    for (format, sample) in stated.chain([(Format::C3d, c3d::PLAIN.write()), (Format::Npy, counting_npy("(3, 2)", 6))])
    {
        let sample: Vec<u8> = sample;
        let whole = parse(format, &sample)[0].values().len();
        for cut in (0..sample.len()).filter_map(|end| format.parse("file", &sample[..end]).ok()) {
            assert_eq!(cut[0].values().len(), whole, "{format}");
        }
    }
}
