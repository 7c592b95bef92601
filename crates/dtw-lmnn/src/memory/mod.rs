//! Compares the memory that a job needs with what is available.

#[cfg(feature = "train")]
mod available;

use dtw_lmnn_core::{Hint, Setting, hint};

use crate::Error;
#[cfg(feature = "train")]
use available::available;

/// A build that only predicts does not ask the system.
#[cfg(not(feature = "train"))]
fn available() -> Option<u64> {
    None
}

/// Jobs below this many bytes are not worth asking the system about.
const TRIVIAL: u64 = 32_000_000;

/// Refuses a job of so many bytes if they are not available. The hint says what would lower the need.
pub(crate) fn check(needed: u64, hint: Hint) -> Result<(), Error> {
    compare(needed, None, hint)
}

/// The same for the sum of several needs, against a limit that the user may have set.
pub(crate) fn check_with_limit(limit: Option<u64>, needs: Vec<(u64, Hint)>) -> Result<(), Error> {
    let needed = needs.iter().fold(0_u64, |sum, (bytes, _)| sum.saturating_add(*bytes));
    let (_, hint) = needs.into_iter().max_by_key(|(bytes, _)| *bytes).unwrap_or_default();
    compare(needed, limit, hint![hint, ", or set the limit with ", Setting::MaxMemory])
}

fn compare(needed: u64, limit: Option<u64>, hint: Hint) -> Result<(), Error> {
    match limit.or_else(|| (needed > TRIVIAL).then(available).flatten()) {
        Some(available) if needed > available => Err(Error::Memory { needed, available, hint }),
        _ => Ok(()),
    }
}

/// The bytes that `f64` values take, in an array of this shape.
pub(crate) fn floats(shape: &[usize]) -> u64 {
    shape.iter().fold(8, |bytes, &length| bytes.saturating_mul(length as u64))
}
