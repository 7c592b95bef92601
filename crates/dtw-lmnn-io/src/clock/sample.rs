//! A signal's values at the times of another clock.

/// Two samples that are more of their usual steps apart have a dropout between them.
const DROPOUT: f64 = 2.5;

/// Where a value comes from: a share of the way from one sample to another.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pick {
    before: usize,
    after: usize,
    share: f64,
}

impl Pick {
    pub(crate) const GAP: Self = Self { before: 0, after: 0, share: f64::NAN };

    pub(crate) fn at(sample: usize) -> Self {
        Self { before: sample, after: sample, share: 0.0 }
    }

    /// The sample, if it takes just one.
    pub(crate) fn exact(self) -> Option<usize> {
        (self.share == 0.0).then_some(self.before)
    }

    /// The same, where the samples lie at these places.
    pub(crate) fn among(self, places: &[usize]) -> Self {
        Self { before: places[self.before], after: places[self.after], ..self }
    }

    #[inline]
    pub(crate) fn of(self, samples: &[f64]) -> f64 {
        let before = samples[self.before];
        if self.share == 0.0 { before } else { before * (1.0 - self.share) + samples[self.after] * self.share }
    }
}

/// A pick for each of the `wanted` times, among samples at the rising times `own`, which are usually `step` apart.
/// A dropout is a gap, and so is a time that lies more than a step outside them.
pub(crate) fn picks(own: &[f64], step: f64, wanted: &[f64], takes_nearest: bool) -> impl Iterator<Item = Pick> {
    wanted.iter().map(move |&time| {
        let after = own.partition_point(|&sample| sample < time).min(own.len() - 1);
        let before = after.saturating_sub(1);
        let (early, late) = ((time - own[before]).abs(), (own[after] - time).abs());
        let (nearest, distance) = if early < late { (before, early) } else { (after, late) };
        let is_outside = !(own[before]..=own[after]).contains(&time);
        match () {
            () if distance <= 1e-3 * step || is_outside && distance < 0.999 * step => Pick::at(nearest),
            () if is_outside || early + late > DROPOUT * step => Pick::GAP,
            () if takes_nearest => Pick::at(nearest),
            () => Pick { before, after, share: early / (early + late) },
        }
    })
}

/// Halfway between q and −q, or between 179° and −179°, is no orientation that a sensor had.
pub(crate) fn is_orientation(channel: &str) -> bool {
    let name = channel.to_lowercase();
    name.ends_with('w') || name.starts_with('q') || ["quat", "yaw", "azimuth"].iter().any(|word| name.contains(word))
}
