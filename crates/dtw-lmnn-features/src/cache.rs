//! Alignments kept on disk. An entry is its values as little-endian f64, then a hash of them seeded by its key.

use std::{fs, io, io::Write, path::Path};

use dtw_lmnn_core::{Monitor, Series, Warning, WarningKind};
use twox_hash::XxHash3_128;

use crate::Error;

/// Fills `out` from the entry for these saved `stages` and `sets` of series, or else by `align`, and then keeps it.
pub(crate) fn through(
    folder: &Path,
    stages: [Option<(String, Vec<u8>)>; 2],
    sets: [&[Series]; 2],
    monitor: &dyn Monitor,
    out: &mut [f64],
    align: impl FnOnce(&mut [f64]) -> Result<(), Error>,
) -> Result<(), Error> {
    let Some(key) = key(stages, sets) else {
        let message = "a feature map or the distance cannot be saved, so its alignments are not cached";
        monitor.warn(Warning::new(WarningKind::Cache, message));
        return align(out);
    };
    let path = folder.join(format!("{key:032x}.dtw"));
    if read(&path, key, out).is_some() {
        return Ok(());
    }
    align(out)?;
    if let Err(cause) = write(folder, &path, key, out) {
        let message = format!("alignments cannot be kept in {}: {}", folder.display(), cause.kind());
        monitor.warn(Warning::new(WarningKind::Cache, message));
    }
    Ok(())
}

fn key(stages: [Option<(String, Vec<u8>)>; 2], sets: [&[Series]; 2]) -> Option<u128> {
    let stages = stages.into_iter().collect::<Option<Vec<_>>>()?;
    let content = |series: &Series| (series.frames(), XxHash3_128::oneshot(&bytes(series.values())));
    let sets = sets.map(|set| set.iter().map(content).collect::<Vec<_>>());
    Some(XxHash3_128::oneshot(&postcard::to_stdvec(&(env!("CARGO_PKG_VERSION"), stages, sets)).ok()?))
}

fn bytes(values: &[f64]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn checksum(key: u128, body: &[u8]) -> [u8; 16] {
    XxHash3_128::oneshot_with_seed(key as u64, body).to_le_bytes()
}

fn read(path: &Path, key: u128, out: &mut [f64]) -> Option<()> {
    let entry = fs::read(path).ok()?;
    let (body, sum) = entry.split_last_chunk()?;
    (body.len() == size_of_val(out) && *sum == checksum(key, body)).then(|| {
        out.iter_mut().zip(body.as_chunks().0).for_each(|(value, bytes)| *value = f64::from_le_bytes(*bytes));
    })
}

fn write(folder: &Path, path: &Path, key: u128, values: &[f64]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let (mut file, body) = (tempfile::NamedTempFile::new_in(folder)?, bytes(values));
    file.write_all(&body)?;
    file.write_all(&checksum(key, &body))?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}
