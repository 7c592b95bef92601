//! The built-in feature maps: their settings and names here, and a module for each way of comparing.

mod aligned;
mod channels;
mod components;
mod statistics;
mod summary;

use std::{fmt, str::FromStr, sync::Arc};

use dtw_lmnn_core::{Series, listed};
use dtw_lmnn_dtw::{Coupling, Distance};
use serde::{Deserialize, Serialize};

pub use self::summary::SummaryView;
use self::{aligned::AlignedView, channels::Channels};
use crate::{Error, FeatureMap, FittedMap, Transform};

/// A feature map that transforms each channel, and then compares. The default is the paper's: values, each channel on
/// its own warping path.
///
/// It prints as, and parses from, the name of its [`Transform`] after a prefix:
///
/// | Name | A channel's feature |
/// |---|---|
/// | `values` | Its DTW distance |
/// | `shared-values` | Its cost along the path that suits all channels |
/// | `guided-values` | Its cost along the path that suits the leading principal components |
/// | `quantiles-values` | The L1 distance between seven quantiles, with no alignment |
/// | `roughness-values` | The L1 distance between the logarithms of its changes at widths of 1, 2, 4… frames |
/// | `correlations-values` | The L1 distance between its, and its derivative's, correlations with the leading components |
/// | `dependent-values` | None: dependent DTW gives one feature for all channels |
///
/// The first and the last take channels as they are. The others scale each to a deviation of 1 over the training
/// frames, so that its unit does not matter. A channel that never changes in the training series gives 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct View {
    transform: Transform,
    #[serde(rename = "coupling")]
    comparison: Comparison,
    #[serde(default)]
    frames: Option<usize>,
}

dtw_lmnn_core::named! {
    /// Its name is the prefix of a view's. The first three are saved as the [`Coupling`]s of the same names are.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
    #[serde(rename_all = "snake_case")]
    enum Comparison {
        PerChannel => "",
        SharedPath => "shared-",
        Dependent => "dependent-",
        Guided => "guided-",
        Quantiles => "quantiles-",
        Roughness => "roughness-",
        Correlations => "correlations-",
    }
}

impl Comparison {
    /// `None` if it does not align.
    fn coupling(self) -> Option<Coupling> {
        match self {
            Self::PerChannel => Some(Coupling::PerChannel),
            Self::SharedPath | Self::Guided => Some(Coupling::SharedPath),
            Self::Dependent => Some(Coupling::Dependent),
            Self::Quantiles | Self::Roughness | Self::Correlations => None,
        }
    }
}

impl Default for View {
    fn default() -> Self {
        Self::new(Transform::Values, Coupling::PerChannel)
    }
}

impl View {
    /// The ids under which a fitted view may be saved.
    pub const IDS: [&str; 3] = [AlignedView::PLAIN_ID, AlignedView::ID, SummaryView::ID];

    /// Aligns the transformed channels with this coupling.
    pub const fn new(transform: Transform, coupling: Coupling) -> Self {
        let comparison = match coupling {
            Coupling::SharedPath => Comparison::SharedPath,
            Coupling::Dependent => Comparison::Dependent,
            _ => Comparison::PerChannel,
        };
        Self { transform, comparison, frames: None }
    }

    /// A shared path that is found on a few principal components, which is far quicker when channels are many.
    /// With a distance that cannot be [guided](Distance::guided), all channels choose the path.
    pub const fn guided(transform: Transform) -> Self {
        Self { transform, comparison: Comparison::Guided, frames: None }
    }

    /// Compares how each channel's values are spread, whatever their order.
    pub const fn quantiles(transform: Transform) -> Self {
        Self { transform, comparison: Comparison::Quantiles, frames: None }
    }

    /// Compares how much each channel changes between neighbouring windows, of 1, 2, 4… frames.
    pub const fn roughness(transform: Transform) -> Self {
        Self { transform, comparison: Comparison::Roughness, frames: None }
    }

    /// Compares how each channel moves with the others: in step, ahead or behind.
    pub const fn correlations(transform: Transform) -> Self {
        Self { transform, comparison: Comparison::Correlations, frames: None }
    }

    /// The views of the `fast` preset. With a distance that has no shared path, each channel takes its own.
    pub fn for_fast(distance: &dyn Distance) -> Vec<Self> {
        use Transform::{Derivative, Direction, Values, ZScore};
        let shared = distance.supports(Coupling::SharedPath);
        let aligned =
            |transform| if shared { Self::guided(transform) } else { Self::new(transform, Coupling::PerChannel) };
        let unaligned =
            [Self::quantiles(Values), Self::quantiles(Derivative), Self::roughness(Values), Self::correlations(Values)];
        [Values, ZScore, Direction].map(aligned).into_iter().chain(unaligned).collect()
    }

    /// Brings every series to this many frames before aligning. `None`, the default, aligns all frames. Views that do
    /// not align always see all.
    ///
    /// A band's radius is still given in a series' own frames: it is scaled as the median training series is.
    #[must_use]
    pub fn with_frames(self, frames: Option<usize>) -> Self {
        Self { frames: frames.filter(|_| self.comparison.coupling().is_some()), ..self }
    }

    /// The length that it aligns at; `None` if it sees all frames.
    pub fn frames(&self) -> Option<usize> {
        self.frames
    }

    /// Restores what [`FittedMap::save`] wrote, given the model's distance.
    ///
    /// # Errors
    /// [`Error::Damaged`].
    pub fn restore(id: &str, state: &[u8], distance: &Arc<dyn Distance>) -> Result<Arc<dyn FittedMap>, Error> {
        Ok(match id {
            SummaryView::ID => Arc::new(SummaryView::restore(state)?),
            _ => Arc::new(AlignedView::restore(id, state, distance)?),
        })
    }

    fn keeps_channels_apart(self) -> bool {
        self.transform != Transform::Direction
            && matches!(self.comparison, Comparison::PerChannel | Comparison::Quantiles | Comparison::Roughness)
    }
}

impl fmt::Display for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.comparison, self.transform)
    }
}

impl FromStr for View {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let of = |comparison| Transform::ALL.iter().map(move |&transform| Self { transform, comparison, frames: None });
        let (transforms, prefixes) = (listed(Transform::ALL, 20), listed(&Comparison::ALL[1..], 20));
        let found = Comparison::ALL.iter().copied().flat_map(of).find(|view| view.to_string() == name);
        found.ok_or_else(|| Error::Input(format!("'{name}' is no view: use {transforms}, alone or after {prefixes}")))
    }
}

impl FeatureMap for View {
    fn fit(&self, training: &[Series], distance: &Arc<dyn Distance>) -> Result<Arc<dyn FittedMap>, Error> {
        Ok(match self.comparison.coupling() {
            Some(_) => Arc::new(AlignedView::fit(Channels::fit(*self, training)?, training, distance)?),
            None => Arc::new(SummaryView::fit(*self, training)?),
        })
    }

    fn depends_on_training(&self) -> bool {
        false
    }
}
