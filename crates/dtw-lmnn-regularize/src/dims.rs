use std::{fmt, str::FromStr};

use crate::Error;

/// How many of C's eigenvectors to keep. No rule keeps more than C's rank.
///
/// It parses from, and prints as, `all`, `14`, `95%` or `>1e-6`.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub enum EffectiveDims {
    /// Every one outside the null space. No distance on the data changes.
    #[default]
    All,
    /// The leading ones; at least 1.
    Count(usize),
    /// The fewest whose eigenvalues reach this share of the sum, in (0, 1].
    Share(f64),
    /// Those whose eigenvalue exceeds this multiple of the largest, in [0, 1).
    Tolerance(f64),
}

impl EffectiveDims {
    /// Returns the rule if its number is in range.
    ///
    /// # Errors
    /// [`Error::Setting`] otherwise.
    pub fn validate(self) -> Result<Self, Error> {
        let need = match self {
            Self::Count(0) => "at least 1",
            Self::Share(share) if !(share > 0.0 && share <= 1.0) => "above 0% and at most 100%",
            Self::Tolerance(tolerance) if !(0.0..1.0).contains(&tolerance) => "a tolerance from 0 to below 1",
            _ => return Ok(self),
        };
        Err(Error::Setting(format!("the effective dimensions must be {need}, not {self}")))
    }

    /// Applies the rule to positive eigenvalues in descending order.
    pub(crate) fn count(self, eigenvalues: &[f64]) -> usize {
        match self {
            Self::Count(count) => count.min(eigenvalues.len()),
            Self::Share(share) if share < 1.0 => {
                let mut missing = share * eigenvalues.iter().sum::<f64>();
                let needed = |value: &&f64| {
                    let short = missing > 0.0;
                    missing -= *value;
                    short
                };
                eigenvalues.iter().take_while(needed).count()
            }
            Self::Tolerance(tolerance) => eigenvalues.partition_point(|&value| value > tolerance * eigenvalues[0]),
            Self::All | Self::Share(_) => eigenvalues.len(),
        }
    }
}

impl fmt::Display for EffectiveDims {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::All => f.write_str("all"),
            Self::Count(count) => write!(f, "{count}"),
            // Narrowing hides the rounding of the product: 0.07 prints as 7%.
            Self::Share(share) => write!(f, "{}%", (share * 100.0) as f32),
            Self::Tolerance(tolerance) => write!(f, ">{tolerance:e}"),
        }
    }
}

impl FromStr for EffectiveDims {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parsed = if text.eq_ignore_ascii_case("all") {
            Some(Self::All)
        } else if let Some(percent) = text.strip_suffix('%') {
            percent.parse().ok().map(|percent: f64| Self::Share(percent / 100.0))
        } else if let Some(tolerance) = text.strip_prefix('>') {
            tolerance.parse().ok().map(Self::Tolerance)
        } else {
            text.parse().ok().map(Self::Count)
        };
        parsed
            .ok_or_else(|| Error::Setting(format!("'{text}' is not a count, a share such as 95%, or all")))?
            .validate()
    }
}
