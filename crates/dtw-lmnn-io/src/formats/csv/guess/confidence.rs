//! Pose estimators give each point a confidence, and often each body. It is no channel.

use std::collections::HashMap;

use dtw_lmnn_core::{Axis, Channel, Setting};

use super::Guess;
use crate::Role;
use crate::sheet::roles::{has_word, words};

const WORDS: [&str; 9] =
    ["likelihood", "confidence", "visibility", "presence", "probability", "score", "conf", "prob", "vis"];
/// Letters that mean a confidence, as in `x1,y1,z1,v1`, and how many points must have one. `v` may be a speed, and `p`
/// a pen's pressure.
const LETTERS: [(&str, usize); 3] = [("c", 1), ("v", 4), ("p", 4)];
/// Some estimators' scores pass 1 by a little.
const HIGHEST: f64 = 1.5;

/// A confidence's column, its point's name and its point's columns.
type Found = (usize, String, Vec<usize>);

impl Guess<'_> {
    pub(super) fn find_confidences(&mut self) {
        let columns = &self.description.columns;
        let is_given = |at: usize| columns[at].role == Role::Confidence;
        let may_be =
            |&at: &usize| is_given(at) || columns[at].role == Role::Channel && self.layout.columns[at].role.is_none();
        let names: Vec<String> = columns.iter().map(|column| column.name.to_lowercase()).collect();
        let index: HashMap<&str, usize> =
            self.description.with_role(Role::Channel).map(|at| (names[at].as_str(), at)).collect();

        // A point's confidence is named as its x and y are, with another word in the place of the axis.
        let named = |at: usize, word: &str| -> Option<Found> {
            let (before, after) = names[at].rsplit_once(word)?;
            let axis = |axis: &str| index.get([before, axis, after].concat().as_str()).copied();
            let coordinates = [axis("x")?, axis("y")?].into_iter().chain(axis("z")).collect();
            // Lower case may have changed the name's length.
            let (own, trim) = (&columns[at].name, |part| str::trim_matches(part, ['.', '_', ' ', ':', '-']));
            Some((at, [own.get(..before.len()).unwrap_or(before), after].map(trim).concat(), coordinates))
        };
        let all = |words: &[&str]| -> Vec<Found> {
            (0..names.len()).filter(may_be).filter_map(|at| words.iter().find_map(|word| named(at, word))).collect()
        };
        let is_share =
            |at: usize| self.cells.numbers[at].iter().all(|value| value.is_nan() || (-1.0..=HIGHEST).contains(value));
        let has_keys = self.description.with_role(Role::Key).next().is_some();
        let mut found = all(&WORDS);
        // A lone `x,y,score` may be a game's.
        found.retain(|(at, point, _)| !point.is_empty() || has_keys || is_share(*at) || !names[*at].contains("score"));
        for (letter, fewest) in LETTERS {
            if found.is_empty() {
                let mut lettered = all(&[letter]);
                lettered.retain(|(at, point, _)| is_share(*at) && (has_keys || !point.is_empty()));
                found = if lettered.len() >= fewest || has_keys { lettered } else { found };
            }
        }
        // That of a whole body makes no gaps.
        let has_points = !found.is_empty()
            || names.iter().any(|name| {
                name.rsplit_once('x')
                    .is_some_and(|(before, after)| index.contains_key([before, "y", after].concat().as_str()))
            });
        let is_bodys = |&at: &usize| {
            let is_named = || match names[at].contains("score") {
                true => {
                    has_word(&columns[at].name, "instance detection track tracking pose box bbox handedness")
                        || !found.is_empty()
                }
                false => has_word(&columns[at].name, "confidence likelihood conf"),
            };
            let is_found = || found.iter().any(|one| one.0 == at);
            (is_given(at) || has_points && WORDS.iter().any(|word| names[at].contains(word)) && is_named())
                && !is_found()
        };
        let bodys = (0..names.len()).filter(may_be).filter(is_bodys).map(|at| {
            let own = words(&names[at]).filter(|_| is_given(at)).find_map(|word| named(at, word));
            own.unwrap_or((at, String::new(), Vec::new()))
        });
        let bodys: Vec<Found> = bodys.collect();

        for (at, point, coordinates) in found.into_iter().chain(bodys) {
            self.source.uses(if coordinates.is_empty() { &[] } else { &[Setting::MinConfidence] });
            let column = &mut self.description.columns[at];
            (column.role, column.coordinates) = (Role::Confidence, coordinates);
            column.channel = Some(Channel::new(&column.name).with_joint(point, Axis::X));
        }
    }
}
