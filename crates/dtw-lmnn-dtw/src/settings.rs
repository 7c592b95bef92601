use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::Error;

/// What a warping path pays for each pair of values that it matches.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cost {
    /// The root of the summed squared differences, written `euclidean`.
    #[default]
    Euclidean,
    /// The summed squared differences, written `squared`.
    Squared,
    /// The summed absolute differences, written `absolute`.
    Absolute,
}

/// How far a warping path may stray from the diagonal.
///
/// For lengths p ≤ q and radius r, frame i of the shorter series may meet frame j of the longer when
/// `−r ≤ j − i ≤ r + (q − p)`. So a path exists at every radius.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Band {
    /// Any frame may meet any other, written `none`.
    #[default]
    None,
    /// A radius in frames, written `12`.
    Radius(usize),
    /// A radius as a share, from 0 to 1, of each pair's longer length, rounded down; written `10%`.
    Fraction(f64),
}

/// The numbers that alignment computes with. Inputs and outputs are `f64` either way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Precision {
    /// About 15 digits, written `f64`.
    #[default]
    F64,
    /// About 6 digits at twice the speed, written `f32`. Each pair is centred and scaled before it is narrowed, so the
    /// digits go to how its values vary, whatever their offset or unit.
    F32,
}

impl Band {
    /// The radius for series of `p` and `q` frames, in either order; at most the longer length, which bars nothing.
    pub fn radius(self, p: usize, q: usize) -> usize {
        let longer = p.max(q);
        match self {
            Self::None => longer,
            Self::Radius(radius) => radius.min(longer),
            // Without the nudge, 0.29 × 100 would round down to 28.
            Self::Fraction(share) => ((share * longer as f64 + 1e-9) as usize).min(longer),
        }
    }

    pub(crate) fn validated(self) -> Result<Self, Error> {
        match self {
            Self::Fraction(share) if !(0.0..=1.0).contains(&share) => Err(Self::refuse(&self.to_string())),
            _ => Ok(self),
        }
    }

    fn refuse(given: &str) -> Error {
        refuse("band", given, "a number of frames such as 12, a share from 0% to 100%, or none")
    }
}

fn refuse(setting: &'static str, given: &str, allowed: &'static str) -> Error {
    Error::Setting { setting, given: given.into(), allowed }
}

/// The one of `choices` that is written as `text`, in either case.
fn named<T: fmt::Display, const N: usize>(choices: [T; N], text: &str) -> Option<T> {
    choices.into_iter().find(|choice| choice.to_string().eq_ignore_ascii_case(text.trim()))
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Euclidean => "euclidean",
            Self::Squared => "squared",
            Self::Absolute => "absolute",
        })
    }
}

impl FromStr for Cost {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        named([Self::Euclidean, Self::Squared, Self::Absolute], text)
            .ok_or_else(|| refuse("cost", text, "euclidean, squared or absolute"))
    }
}

impl fmt::Display for Precision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::F64 => "f64",
            Self::F32 => "f32",
        })
    }
}

impl FromStr for Precision {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        named([Self::F64, Self::F32], text).ok_or_else(|| refuse("precision", text, "f64 or f32"))
    }
}

impl fmt::Display for Band {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.pad("none"),
            Self::Radius(radius) => f.pad(&radius.to_string()),
            // Rounded, since 0.29 × 100 is 28.999999999999996.
            Self::Fraction(share) => f.pad(&format!("{}%", (share * 1e14).round() / 1e12)),
        }
    }
}

impl FromStr for Band {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let band = match text.trim().strip_suffix('%') {
            Some(percent) => percent.trim_end().parse().ok().map(|percent: f64| Self::Fraction(percent / 100.0)),
            None => named([Self::None], text).or_else(|| text.trim().parse().ok().map(Self::Radius)),
        };
        band.and_then(|band| band.validated().ok()).ok_or_else(|| Self::refuse(text))
    }
}
