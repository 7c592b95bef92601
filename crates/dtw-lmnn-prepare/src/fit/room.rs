//! Chooses what gives a trial's start position and heading.

use dtw_lmnn_core::{Axis, Monitor, Setting, Warning, WarningKind, hint};

use crate::apply::{
    parts::Part,
    trial::Trial,
    up::{self, Pair},
};
use crate::base::{anatomy, names, pattern};
use crate::state::{Heading, Room, Triple, UpSource};
use crate::{Error, Preparation};

/// Fits all of the room but its carriers.
pub(crate) fn fit(settings: &Preparation, scene: &up::Scene) -> Result<Room, Error> {
    let in_room = || scene.parts.iter().filter(|part| part.in_room);
    let bodies = || in_room().filter(|part| part.rotation.is_some());
    let markers = scene.markers();
    let chosen = settings.heading_markers.as_ref().map(|names| chosen_pair(names, &markers)).transpose()?;
    if !scene.has_room() {
        return Ok(Room::default());
    }

    let root = bodies().find(|part| part.in_skeleton).or_else(|| bodies().find(|part| anatomy::is_root(&part.name)));
    let pairs = chosen.map_or_else(|| candidate_pairs(&markers, scene.trials), |pair| vec![pair]);
    let up = settings.up.map(|axis| (axis, UpSource::Setting)).or_else(|| {
        let stated = scene.trials.iter().find_map(|trial| trial.recording.up()).map(|axis| (axis, UpSource::File));
        match root {
            // Skeleton formats have Y up by convention only, and some exporters break it.
            Some(root) if scene.stands_on_z(root) => Some((Axis::Z, UpSource::Skeleton)),
            Some(_) => stated.or(Some((Axis::Y, UpSource::Skeleton))),
            None => stated.or_else(|| scene.of_markers(&markers, pairs.first())),
        }
    });

    let is_level = |pair: &&Pair| up.is_none_or(|(up, _)| !up::lies_along(pair, up, scene.trials));
    let pair = chosen.or_else(|| pairs.iter().find(is_level).copied().filter(|_| root.is_none()));
    let body = root.or_else(|| bodies().next());
    let heading = match pair {
        Some([left, right]) => Some(Heading::Markers { left, right }),
        None => body.and_then(|body| body.rotation).map(Heading::Root),
    };
    let origin = match (pair, body.filter(|body| body.is_placed())) {
        (Some(pair), _) => pair.iter().map(|marker| marker.map(Some)).collect(),
        (None, Some(body)) => vec![body.position],
        (None, None) => centroid(scene),
    };
    let remove_heading = settings.remove_heading && up.is_some() && heading.is_some();
    Ok(Room { up, origin, heading, remove_position: settings.remove_position, remove_heading, ..Room::default() })
}

/// The kept points, without a prop's if there are others.
fn centroid(scene: &up::Scene) -> Vec<[Option<usize>; 3]> {
    let is_kept = |part: &&Part| part.position.iter().flatten().any(|&at| scene.inputs[at].watched);
    let kept = || scene.parts.iter().filter(|part| part.is_placed()).filter(is_kept);
    let has_own = kept().any(|part| !part.name.contains(':'));
    kept().filter(|part| !has_own || !part.name.contains(':')).map(|part| part.position).collect()
}

pub(crate) fn warn_if_heading_stays(
    settings: &Preparation,
    up: Option<Axis>,
    has_heading: bool,
    monitor: &dyn Monitor,
) {
    let markers = Setting::HeadingMarkers.to("LEFT,RIGHT");
    let (cause, hint) = match (up, has_heading) {
        _ if !settings.remove_heading => return,
        (Some(_), true) => return,
        (Some(_), false) => ("no left and right markers were recognised", hint!["set ", markers]),
        (None, true) => ("it is unclear which axis is up", hint!["set ", Setting::Up]),
        (None, false) => (
            "it is unclear which axis is up, and which markers are left and right",
            hint!["set ", Setting::Up, " and ", markers],
        ),
    };
    let message = format!("the start heading is not removed, so the model may learn which way subjects face: {cause}");
    monitor.warn(Warning::new(WarningKind::Preparation, message).with_hint(hint));
}

/// Whether the user's name for a marker, which may have the subject's prefix, means this one.
pub(crate) fn is_called(marker: &str, name: &str) -> bool {
    marker.eq_ignore_ascii_case(name) || marker.eq_ignore_ascii_case(names::split(name).1)
}

fn chosen_pair([left, right]: &[String; 2], markers: &[(&str, Triple)]) -> Result<Pair, Error> {
    if markers.len() < 2 {
        return Err(Error::setting(
            Setting::HeadingMarkers,
            hint!["the data has no two markers; ", Setting::Positions, " declares plain columns"],
        ));
    }
    let find = |name: &String| {
        let exact = markers.iter().find(|(marker, _)| marker == name);
        let found = exact.or_else(|| markers.iter().find(|(marker, _)| is_called(marker, name)));
        found
            .map(|(_, point)| *point)
            .ok_or_else(|| pattern::no_match(Setting::HeadingMarkers, name, markers.iter().map(|m| m.0)))
    };
    match [find(left)?, find(right)?] {
        [left, right] if left == right => {
            Err(Error::setting(Setting::HeadingMarkers, hint!["it needs two different markers"]))
        }
        pair => Ok(pair),
    }
}

/// The mirrored markers that could give the heading: those of the pelvis, the shoulders, the legs, then any others. They
/// must keep their distance, as hands and feet do not.
fn candidate_pairs(markers: &[(&str, Triple)], trials: &[Trial]) -> Vec<Pair> {
    let mut pairs = anatomy::pairs(&markers.iter().map(|(name, _)| *name).collect::<Vec<_>>());
    pairs.retain(|pair| !pair.stem.contains(':'));
    pairs.sort_by_key(|pair| anatomy::heading_rank(&pair.stem).unwrap_or(usize::MAX));
    let pairs = pairs.iter().map(|pair| [markers[pair.left].1, markers[pair.right].1]);
    pairs.filter(|pair| is_rigid(pair, trials)).collect()
}

fn is_rigid(pair: &Pair, trials: &[Trial]) -> bool {
    up::mostly(trials, |trial| {
        let lengths = || up::spans(pair, trial).map(|span| span.norm());
        Some(lengths().reduce(f64::max)? < 1.25 * lengths().reduce(f64::min)?)
    })
}
