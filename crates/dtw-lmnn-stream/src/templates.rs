//! What a stream model takes from an ordinary one: templates to loop through, and a judge of what they find.

use std::{fmt, ops::Range, sync::Arc};

use dtw_lmnn_core::{BoxError, Labels, Series};
use dtw_lmnn_prepare::{Preparer, sensors};
use dtw_lmnn_repetitions::{Frames, Pattern, Patterns};
use dtw_lmnn_templates::Assessment;

use crate::Error;

/// A classifier of cut movements.
pub trait Judge: Send + Sync {
    /// A score for each class: near 1 if the prepared movement is of it, and near 0 if not. `None` if it cannot say.
    fn scores(&self, movement: &Series) -> Option<Vec<f64>>;

    /// How a prepared movement, which covers these `frames` of its stream, compares with the good ones of a class.
    fn assess(&self, movement: &Series, class: &str, frames: Range<usize>) -> Option<Assessment> {
        let _ = (movement, class, frames);
        None
    }

    /// The bytes from which it can be restored.
    ///
    /// # Errors
    /// If it cannot be saved.
    fn to_bytes(&self) -> Result<Vec<u8>, BoxError>;
}

/// The templates of some classes, and their judge.
#[derive(Clone)]
pub struct Templates {
    pub(crate) preparer: Preparer,
    pub(crate) classes: Vec<String>,
    pub(crate) patterns: Patterns,
    judge: Arc<dyn Judge>,
}

impl Templates {
    /// Each template has its place among the `classes`, its movement as `preparer` would give it, and its
    /// [idle ends](Pattern::with_idle).
    ///
    /// # Errors
    /// If nothing moves in any template.
    pub fn new(
        preparer: Preparer,
        classes: Vec<String>,
        templates: &[(usize, Series, [f64; 2])],
        judge: Arc<dyn Judge>,
    ) -> Result<Self, Error> {
        let pattern = |(class, series, idle): &(usize, Series, _)| {
            let frames = Frames::from_row_slice(series.channels().len(), series.frames(), series.values());
            Pattern::new(*class, frames).with_idle(*idle)
        };
        let patterns = templates.iter().filter(|template| template.0 < classes.len()).map(pattern).collect();
        let patterns = Patterns::new(patterns, &units(&preparer));
        let patterns =
            patterns.ok_or_else(|| Error::Data("nothing moves in the examples, so none can be found".into()))?;
        Ok(Self { preparer, classes, patterns, judge })
    }

    /// The judge.
    pub fn judge(&self) -> &dyn Judge {
        &*self.judge
    }

    /// The judge's scores, if it has one for each class.
    pub(crate) fn scores(&self, movement: &Series) -> Option<Vec<f64>> {
        self.judge.scores(movement).filter(|all| all.len() == self.classes.len())
    }
}

/// A label for each prepared channel, which those share that measure the same thing in the same unit.
pub(crate) fn units(preparer: &Preparer) -> Labels {
    let (channels, sensors) = (preparer.channels(), sensors(preparer.channels()));
    let all = channels.iter().zip(sensors.iter()).zip(preparer.travels());
    Labels::new(
        all.map(|((channel, sensor), travels)| format!("{:?}", (channel.kind(), channel.unit(), sensor, travels))),
    )
}

impl fmt::Debug for Templates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Templates").field("classes", &self.classes).finish_non_exhaustive()
    }
}
