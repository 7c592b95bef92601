//! Recordings that hold a movement several times over.

use std::sync::Arc;

use dtw_lmnn_core::{Labels, Monitor, Recording, Series, Take, Warning, WarningKind, listed, parallel::*};
use dtw_lmnn_prepare::sensors;
use dtw_lmnn_repetitions::{Frames, discover};
use dtw_lmnn_stream::Cutter;

use crate::{Error, order::evenly, order::pick};

/// So many repetitions are several. Two may be one movement, there and back twice.
const SEVERAL: usize = 3;
/// So many recordings of each class are searched.
const SEARCHED: usize = 7;

/// The takes that hold repetitions, with those as their spans. The monitor hears of the others.
pub(crate) fn cycles(cutter: Cutter, takes: &[Recording], monitor: &Arc<dyn Monitor>) -> Result<Vec<Take>, Error> {
    let (some, none): (Vec<Take>, Vec<Take>) =
        cutter.with_monitor(monitor.clone()).cycles(takes)?.into_iter().partition(|take| !take.spans().is_empty());
    let none = Vec::from_iter(none.iter().map(|take| take.recording().name()));
    if none.len() == takes.len() {
        return Err(Error::Mismatch("nothing repeats in any recording, so there are no cycles to cut".into()));
    } else if !none.is_empty() {
        let message = format!("nothing repeats in {} recordings, which are left out: {}", none.len(), listed(&none, 8));
        monitor.warn(Warning::new(WarningKind::Repetitions, message));
    }
    Ok(some)
}

/// Whether most of the recordings hold more than one repetition.
pub(crate) fn holds_several(cutter: &Cutter, all: &[Recording]) -> Result<bool, Error> {
    let cuts = cutter.cut(&pick(all, &evenly(all.len(), SEARCHED)))?;
    Ok(2 * cuts.iter().filter(|cut| cut.count > 1).count() > cuts.len())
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
