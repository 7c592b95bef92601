//! Recordings that hold a movement several times over.

use std::sync::Arc;

use dtw_lmnn_core::{Labels, Monitor, Recording, Series, Warning, WarningKind, listed, parallel::*};
use dtw_lmnn_prepare::sensors;
use dtw_lmnn_repetitions::{Frames, discover};
use dtw_lmnn_stream::Cutter;

use super::Data;
use crate::Error;

/// So many repetitions are several. Two may be one movement, there and back twice.
const SEVERAL: usize = 3;
/// So many recordings of each class are searched.
const SEARCHED: usize = 7;

/// Each repetition as a recording of its own. The monitor hears of the takes that have none.
pub(crate) fn cycles(cutter: Cutter, data: Data<'_>, monitor: &Arc<dyn Monitor>) -> Result<Vec<Recording>, Error> {
    let Data::Recordings(takes) = data else { return Err(Error::setting("a feature table has no cycles to cut")) };
    let all = cutter.with_monitor(monitor.clone()).cycles(takes)?;
    let none = Vec::from_iter(takes.iter().zip(&all).filter(|(_, own)| own.is_empty()).map(|(take, _)| take.name()));
    if none.len() == takes.len() {
        return Err(Error::Mismatch("nothing repeats in any recording, so there are no cycles to cut".into()));
    } else if !none.is_empty() {
        let message = format!("nothing repeats in {} recordings, which are left out: {}", none.len(), listed(&none, 8));
        monitor.warn(Warning::new(WarningKind::Repetitions, message));
    }
    Ok(all.concat())
}

/// The classes in which most of the `series` hold several repetitions.
pub(crate) fn uncut_classes(series: &[Series], labels: &Labels) -> Vec<String> {
    let holds_several = |&&at: &&usize| {
        let one = &series[at];
        let frames = Frames::from_row_slice(one.channels().len(), one.frames(), one.values());
        discover(&frames, &sensors(one.channels())).len() >= SEVERAL
    };
    let is_uncut = |(members, _): &(Vec<usize>, &String)| {
        let some = Vec::from_iter(members.iter().copied().step_by(members.len().div_ceil(SEARCHED)));
        2 * some.par_iter().filter(holds_several).count() > some.len()
    };
    labels.members().into_iter().zip(labels.names()).filter(is_uncut).map(|(_, class)| class.clone()).collect()
}
