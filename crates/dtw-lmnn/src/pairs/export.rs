//! Writes the per-channel distances of all pairs.

use std::io::{Seek, SeekFrom, Write};

use dtw_lmnn_core::{Recording, Setting, hint};

use super::{aligner, memory};
use crate::data::{FittedPreparation, PreparedSamples, RawSamples};
use crate::params::{DtwLmnn, Method};
use crate::{Error, progress::WarnOnce};

impl DtwLmnn {
    /// Prepares the recordings, and writes their samples × samples × channels array of per-channel DTW distances as
    /// `.npy` 1.0: little-endian f64, in C order. The preset does not matter. Only one tile of pairs is held at a time.
    ///
    /// Returns the names of the samples and of the channels.
    ///
    /// # Errors
    /// If there are no recordings, or preparing, aligning or writing fails.
    pub fn write_distances(
        &self,
        recordings: &[Recording],
        mut out: impl Write + Seek,
    ) -> Result<(Vec<String>, Vec<String>), Error> {
        let (settings, monitor) =
            (self.clone().with_method(Method::DtwiKnn).resolve(false)?, WarnOnce::new(&self.monitor));
        if recordings.is_empty() {
            return Err(Error::NoSamples);
        }
        let raw = RawSamples::Recordings(recordings.to_vec());
        let preparation = FittedPreparation::new(&settings.preparation, &raw, &monitor)?;
        let kept: Vec<usize> = (0..recordings.len()).filter(|&at| !preparation.drops(&raw, at)).collect();
        let series = preparation.apply(&raw.select(&kept))?;
        let prepared = PreparedSamples::fit(&settings, preparation, series)?;
        let (set, series) = (prepared.feature_set.as_ref().ok_or(Error::NoSamples)?, &prepared.series);
        let aligner = aligner(&settings, set, &monitor);
        let need = (aligner.working_bytes(series), hint!["use ", Setting::Downsample, " or fewer channels"]);
        memory::check_with_limit(settings.max_memory, vec![need])?;

        let (samples, n) = (series.len(), set.features().len());
        out.write_all(&npy_header([samples, samples, n]))?;
        let start = out.stream_position()?;
        let mut put = |i: usize, j: usize, values: &mut dyn Iterator<Item = &f64>| {
            out.seek(SeekFrom::Start(start + (i as u64 * samples as u64 + j as u64) * 8 * n as u64))?;
            out.write_all(&values.flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>())
        };
        aligner.for_each_tile(series, |tile| {
            let mut vectors = tile.values().chunks(n);
            let rows: Vec<Vec<&[f64]>> =
                tile.rows().map(|i| vectors.by_ref().take(tile.columns(i).len()).collect()).collect();
            let columns = tile.columns(tile.rows().end);
            for (i, row) in tile.rows().zip(&rows) {
                put(i, columns.start, &mut row.iter().copied().flatten())?;
            }
            for (place, j) in columns.enumerate() {
                let mirrored = rows.iter().filter_map(|row| row.get(place).copied());
                put(j, tile.rows().start.max(j + 1), &mut mirrored.flatten())?;
            }
            Ok::<_, Error>(())
        })?;
        (0..samples).try_for_each(|i| put(i, i, &mut std::iter::repeat_n(&0.0, n)))?;
        Ok((series.iter().map(|series| series.name().into()).collect(), prepared.layout().channel_names()))
    }
}

/// Tiles are written out of order, which a `.npy` library's sequential writer cannot do.
fn npy_header([a, b, c]: [usize; 3]) -> Vec<u8> {
    const LENGTH: u16 = 128 - 10;
    let description = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': ({a}, {b}, {c}), }}");
    let padded = format!("{description:<0$}\n", usize::from(LENGTH) - 1);
    [b"\x93NUMPY\x01\x00", &LENGTH.to_le_bytes()[..], padded.as_bytes()].concat()
}
