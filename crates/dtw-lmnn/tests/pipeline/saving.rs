use std::sync::Arc;

use dtw_lmnn::{DtwLmnn, Error, ErrorKind, Method, Model, Stages, dtw::Dtw};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use crate::support::*;

#[test]
fn a_loaded_model_answers_exactly_as_the_saved_one() {
    let (train, test) = (gestures(0..3, 8, 1), gestures(0..4, 4, 2));
    let methods = Method::ALL.iter().filter(|method| !method.takes_table());
    for settings in
        methods.map(|&method| DtwLmnn::default().with_method(method)).chain([paper().with_calibration(true)])
    {
        let saved = settings.with_keep_examples(true).fit(&train).unwrap();
        let loaded = Model::from_bytes(&saved.to_bytes().unwrap()).unwrap();
        assert_eq!(loaded.to_bytes().unwrap(), saved.to_bytes().unwrap());
        let [saved, loaded] = [saved, loaded].map(|model| model.with_rejection(0.1).unwrap().why(&test).unwrap());
        assert_eq!(saved, loaded);
    }
}

fn small_model() -> Vec<u8> {
    let shorten = |columns: &mut Columns| {
        columns.truncate(2);
        columns.iter_mut().for_each(|(_, values)| values.truncate(3));
    };
    DtwLmnn::default().fit(&edited(&gestures(0..2, 3, 1), shorten)).unwrap().to_bytes().unwrap()
}

#[test]
fn every_cut_and_every_changed_byte_is_refused() {
    let bytes = small_model();
    for at in 0..bytes.len() {
        assert!(matches!(Model::from_bytes(&bytes[..at]), Err(Error::Damaged(_))));
        let mut changed = bytes.clone();
        changed[at] ^= 4;
        assert!(matches!(Model::from_bytes(&changed), Err(Error::Damaged(_) | Error::NewerModel { .. })));
    }
}

#[test]
fn a_newer_version_is_refused_by_name() {
    let mut bytes = small_model();
    bytes[8] = 4;
    assert!(Model::from_bytes(&bytes).unwrap_err().to_string().contains("format version 4"));
}

#[test]
fn damage_behind_a_right_checksum_causes_no_panic() {
    let (bytes, mut rng, queries) = (small_model(), Xoshiro256PlusPlus::seed_from_u64(0), gestures(0..3, 1, 2));
    let mut refused = 0;
    for _ in 0..4000 {
        let mut body = bytes[..bytes.len() - 16].to_vec();
        let at = rng.random_range(12..body.len());
        body[at] = [0, 1, 0x7f, 0xff, rng.random()][rng.random_range(0..5)];
        body.extend(twox_hash::XxHash3_128::oneshot(&body).to_le_bytes());
        let used = Model::from_bytes(&body).and_then(|model| model.with_rejection(0.2)?.add(&queries)?.why(&queries));
        refused += usize::from(used.is_err());
    }
    assert!(refused > 200, "{refused}");
}

#[cfg(feature = "io")]
#[test]
fn a_failed_write_keeps_the_old_file_and_leaves_nothing_else() {
    use std::io::Write;

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("gestures.model");
    Model::from_bytes(&small_model()).unwrap().save(&path).unwrap();
    let failed = dtw_lmnn::write_atomically(&path, |file| {
        file.write_all(&[0; 100_000])?;
        Err(Error::Cancelled)
    });
    assert!(matches!(failed, Err(Error::Cancelled)));
    assert_eq!(Model::load(&path).unwrap().to_bytes().unwrap(), small_model());
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

/// The model with one stretch of its bytes replaced, and a checksum to match.
fn rewritten(from: &[u8], to: &[u8]) -> Vec<u8> {
    let bytes = small_model();
    let at = bytes.windows(from.len()).position(|window| window == from).unwrap();
    let mut body = [&bytes[..at], to, &bytes[at + from.len()..bytes.len() - 16]].concat();
    body.extend(twox_hash::XxHash3_128::oneshot(&body).to_le_bytes());
    body
}

#[test]
fn an_unknown_field_or_state_version_is_refused_by_name() {
    let error = Model::from_bytes(&rewritten(b"rejection", b"novelties")).unwrap_err();
    assert!(error.kind() == ErrorKind::Model && error.to_string().contains("`novelties`"), "{error}");

    let newer = rewritten(b"dtwgversion\x01", b"dtwgversion\x07");
    let error = Model::from_bytes(&newer).unwrap_err();
    assert!(error.to_string().contains("distance 'dtw' has state version 7"), "{error}");
    let seventh = |stages: Stages| stages.with_distance("dtw", |state| Ok(Arc::new(Dtw::restore(state)?)));
    let model = Stages::default().with_state_version(7, seventh).restore(&newer).unwrap();
    assert_eq!(model.to_bytes().unwrap(), small_model());
}
