//! The DTW distances of all pairs, for use elsewhere.

use std::io::{Seek, SeekFrom, Write};

use dtw_lmnn_core::{Monitor, Recording, Setting, hint};
use dtw_lmnn_features::Aligner;
use nalgebra::DMatrix;

use super::aligner;
use crate::data::{FittedPreparation, PreparedSamples, RawSamples};
use crate::params::{DtwLmnn, Method, Resolved};
use crate::{Error, memory, progress::WarnOnce};

/// The names of the samples, and of the channels.
type Names = (Vec<String>, Vec<String>);

impl DtwLmnn {
    /// Prepares the recordings, and writes their samples × samples × channels array of per-channel DTW distances as
    /// `.npy` 1.0: little-endian f64, in C order. The preset does not matter. Only one tile of pairs is held at a time.
    ///
    /// Returns the names of the samples and of the channels.
    ///
    /// # Errors
    /// If there are no recordings, or preparing, aligning or writing fails.
    pub fn write_distances(&self, recordings: &[Recording], out: impl Write + Seek) -> Result<Names, Error> {
        let monitor = WarnOnce::new(&self.monitor);
        Export::new(self, Method::DtwiKnn, recordings, &monitor)?.write_npy(out)
    }

    /// Like [`write_distances`](Self::write_distances), for the samples × samples matrix of dependent DTW.
    pub fn write_dependent_distances(&self, recordings: &[Recording], out: impl Write + Seek) -> Result<Names, Error> {
        let monitor = WarnOnce::new(&self.monitor);
        Export::new(self, Method::DtwKnn, recordings, &monitor)?.write_npy(out)
    }

    /// What [`write_dependent_distances`](Self::write_dependent_distances) writes and returns, in memory.
    ///
    /// # Errors
    /// As `write_distances`, or if the matrix does not fit in memory.
    pub fn dependent_distances(&self, recordings: &[Recording]) -> Result<(DMatrix<f64>, Names), Error> {
        let monitor = WarnOnce::new(&self.monitor);
        let export = Export::new(self, Method::DtwKnn, recordings, &monitor)?;
        let series = &export.prepared.series;
        let aligner = export.aligner(memory::floats(&[series.len(), series.len()]))?;
        let mut matrix = DMatrix::zeros(series.len(), series.len());
        aligner.for_each_tile(series, |tile| {
            for ((i, j), &distance) in tile.pairs().zip(tile.values()) {
                (matrix[(i, j)], matrix[(j, i)]) = (distance, distance);
            }
            Ok::<_, Error>(())
        })?;
        Ok((matrix, export.names()))
    }
}

/// Recordings that are ready to be aligned as one of the plain DTW methods does.
struct Export<'a> {
    settings: Resolved,
    prepared: PreparedSamples,
    monitor: &'a dyn Monitor,
}

impl<'a> Export<'a> {
    fn new(given: &DtwLmnn, method: Method, recordings: &[Recording], monitor: &'a dyn Monitor) -> Result<Self, Error> {
        let settings = given.clone().with_method(method).resolve(false)?;
        if recordings.is_empty() {
            return Err(Error::NoSamples);
        }
        let raw = RawSamples::Recordings(recordings.to_vec());
        let preparation = FittedPreparation::new(&settings.preparation, &raw, monitor)?;
        let kept: Vec<usize> = (0..recordings.len()).filter(|&at| !preparation.drops(&raw, at)).collect();
        let series = preparation.apply(&raw.select(&kept))?;
        Ok(Self { prepared: PreparedSamples::fit(&settings, preparation, series)?, settings, monitor })
    }

    /// The aligner, if its work fits in memory beside a result of so many bytes.
    fn aligner(&self, result_bytes: u64) -> Result<Aligner<'_>, Error> {
        let set = self.prepared.feature_set.as_ref().ok_or(Error::NoSamples)?;
        let aligner = aligner(&self.settings, set, self.monitor);
        let needs = vec![
            (result_bytes, hint!["write the matrix as .npy"]),
            (aligner.working_bytes(&self.prepared.series), hint!["use ", Setting::Downsample, " or fewer channels"]),
        ];
        memory::check_with_limit(self.settings.max_memory, needs).map(|()| aligner)
    }

    fn names(&self) -> Names {
        let channels = self.prepared.preparation.channels().iter().map(|channel| channel.name().into());
        (self.prepared.series.iter().map(|series| series.name().into()).collect(), channels.collect())
    }

    fn write_npy(&self, mut out: impl Write + Seek) -> Result<Names, Error> {
        let (aligner, series) = (self.aligner(0)?, &self.prepared.series);
        let (samples, n) = (series.len(), aligner.set().features().len());
        let last_axis = if self.settings.method == Method::DtwKnn { String::new() } else { format!(", {n}") };
        out.write_all(&npy_header(&format!("({samples}, {samples}{last_axis})")))?;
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
        Ok(self.names())
    }
}

/// Tiles are written out of order, which a `.npy` library's sequential writer cannot do.
pub fn npy_header(shape: &str) -> Vec<u8> {
    const LENGTH: u16 = 128 - 10;
    let description = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': {shape},");
    // NumPy pads after the brace. Padding before it marks the array as a result, which a later run may replace.
    let padded = format!("{description:<0$}}}\n", usize::from(LENGTH) - 2);
    [b"\x93NUMPY\x01\x00", &LENGTH.to_le_bytes()[..], padded.as_bytes()].concat()
}
