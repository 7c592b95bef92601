//! Follows one person through frames that list the people in view in no fixed order.

use dtw_lmnn_core::{Setting, hint};

use crate::error::{Parsed, refuse};
use crate::source::Source;

/// The keypoints of a person in one frame. `None` for those that were not seen.
pub(super) type Outline = Vec<Option<[f64; 2]>>;

/// How far a person may move from one frame to the next, as a share of their size; and further for each frame unseen.
const REACH: (f64, f64) = (0.5, 0.05);
/// Someone with this share of the first person's prominence may as well be the subject.
const RIVAL: f64 = 0.75;
/// Every person in a frame is compared with each that was seen before.
const MOST_PEOPLE: usize = 200;

/// One person over time.
struct Track<'a> {
    /// The frames that they are in, and their place in each frame's list.
    seen: Vec<(usize, usize)>,
    last: &'a Outline,
    /// Their sizes in all frames, summed: great for someone who is near the camera, and stays.
    prominence: f64,
}

/// For each frame, which comes with its number, the subject's place in its list.
pub(super) fn follow(source: Source, frames: Vec<(usize, Vec<Outline>)>) -> Parsed<Vec<Option<usize>>> {
    source.uses(&[Setting::Person]);
    let mut tracks = track(&frames)?;
    tracks.sort_by(|a, b| b.prominence.total_cmp(&a.prominence));
    let chosen = match (source.reader.person, &tracks[..]) {
        (_, []) => refuse!("nobody is in any of its frames"),
        (Some(person), _) if person.get() > tracks.len() => {
            refuse!([format!("it shows {} people, which is too few for ", tracks.len()), Setting::Person.to(person)])
        }
        (Some(person), _) => &tracks[person.get() - 1],
        (None, [first, second, ..]) if second.prominence >= RIVAL * first.prominence => {
            let place = |track: &Track| track.last.iter().flatten().next().map_or(0.0, |point| point[0]);
            refuse!([
                "it shows two people who are about as prominent; use ",
                Setting::Person.to(1),
                format!(" for the one who ends at x = {:.1}, or ", place(first)),
                Setting::Person.to(2),
                format!(" for the one at {:.1}", place(second)),
            ])
        }
        (None, [first, others @ ..]) => {
            if !others.is_empty() {
                let oddity = format!("it shows {} people, and the most prominent is followed", tracks.len());
                source.advise(oddity, hint!["for the next, use ", Setting::Person.to(2)]);
            }
            first
        }
    };
    let mut places = vec![None; frames.len()];
    chosen.seen.iter().for_each(|&(frame, place)| places[frame] = Some(place));
    Ok(places)
}

/// Gives each person to the nearest track within reach, the nearest pairs first, and the others to new tracks.
fn track(frames: &[(usize, Vec<Outline>)]) -> Parsed<Vec<Track<'_>>> {
    // Someone who is always alone may go out of view, and come back anywhere.
    let is_alone = frames.iter().all(|(_, people)| people.len() < 2);
    let mut tracks: Vec<Track> = Vec::new();
    for (frame, (number, people)) in frames.iter().enumerate() {
        if tracks.len().max(people.len()) > MOST_PEOPLE {
            refuse!("it shows more than {MOST_PEOPLE} people; run OpenPose with --number_people_max");
        }
        let mut pairs = Vec::new();
        for (at, track) in tracks.iter().enumerate() {
            let unseen = track.seen.last().map_or(0, |&(last, _)| number - frames[last].0 - 1);
            let reach = (REACH.0 + REACH.1 * unseen as f64) * track.prominence / track.seen.len() as f64;
            let distances = people.iter().map(|person| distance(track.last, person)).enumerate();
            pairs.extend(distances.filter(|&(_, far)| is_alone || far <= reach).map(|(place, far)| (far, at, place)));
        }
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut owners = vec![None; people.len()];
        for (_, at, place) in pairs {
            if owners[place].is_none() && !owners.contains(&Some(at)) {
                owners[place] = Some(at);
            }
        }
        for (place, person) in people.iter().enumerate().filter(|(_, person)| person.iter().any(Option::is_some)) {
            let at = owners[place].unwrap_or_else(|| {
                tracks.push(Track { seen: Vec::new(), last: person, prominence: 0.0 });
                tracks.len() - 1
            });
            tracks[at].seen.push((frame, place));
            tracks[at].prominence += size(person);
            tracks[at].last = person;
        }
    }
    Ok(tracks)
}

/// The mean distance between the keypoints that both have.
fn distance(a: &Outline, b: &Outline) -> f64 {
    let pairs = a.iter().zip(b).filter_map(|(a, b)| a.zip(*b));
    let (sum, count) = pairs.fold((0.0, 0.0), |(sum, n), (a, b)| (sum + (a[0] - b[0]).hypot(a[1] - b[1]), n + 1.0));
    if count > 0.0 { sum / count } else { f64::INFINITY }
}

/// The diagonal of the box around the keypoints.
fn size(person: &Outline) -> f64 {
    let [width, height] = [0, 1].map(|axis| {
        let values = || person.iter().flatten().map(|point| point[axis]);
        values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min)
    });
    width.hypot(height)
}
