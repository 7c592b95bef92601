use dtw_lmnn_dtw::{Coupling, Distance, Error, Signal};

/// Each channel's Euclidean distance, with no warping. The longer series is subsampled at equal intervals, from its
/// first frame to its last, to the length of the shorter.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lockstep;

impl Lockstep {
    /// The id under which it is saved.
    pub const ID: &str = "lockstep";

    /// The distance; it has no settings.
    pub fn new() -> Self {
        Self
    }
}

/// The matched frames of series of these lengths.
fn matches(a: usize, b: usize) -> Vec<(usize, usize)> {
    let steps = (a.min(b) - 1) as u64;
    let frame = |step: u64, frames: usize| ((step * (frames as u64 - 1) + steps / 2) / steps.max(1)) as usize;
    (0..=steps).map(|step| (frame(step, a), frame(step, b))).collect()
}

impl Distance for Lockstep {
    fn pair(&self, coupling: Coupling, a: Signal<'_>, b: Signal<'_>, out: &mut [f64]) -> Result<(), Error> {
        if !self.supports(coupling) {
            return Err(Error::Unsupported);
        }
        coupling.check(&[a, b], 1, out)?;
        let matches = matches(a.frames(), b.frames());
        for ((a, b), out) in a.values().chunks(a.frames()).zip(b.values().chunks(b.frames())).zip(out) {
            *out = matches.iter().map(|&(i, j)| (a[i] - b[j]).powi(2)).sum::<f64>().sqrt();
            if !out.is_finite() {
                return Err(Error::Overflow);
            }
        }
        Ok(())
    }

    fn path(&self, a: Signal<'_>, b: Signal<'_>) -> Result<Vec<(usize, usize)>, Error> {
        Ok(matches(a.frames(), b.frames()))
    }

    fn save(&self) -> Option<(String, Vec<u8>)> {
        Some((Self::ID.into(), Vec::new()))
    }
}
