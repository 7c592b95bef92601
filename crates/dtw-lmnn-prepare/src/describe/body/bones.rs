//! The bones that the names of joints imply. Where a name is not known, no bone is drawn.

use std::collections::HashMap;

/// Each part of a body: its names, and the parts that it may hang from. The first of those that is there is taken.
///
/// A part hangs from one on its own side, or else in the middle. The short names are those of Plug-in Gait's markers.
const PARTS: &[(&str, &str)] = &[
    ("pelvis hips hipcenter hipcentre midhip spinebase sacrum sacr root", ""),
    ("spine spinemid midspine spinenavel torso t10", "pelvis"),
    ("chest spinechest thorax", "spine pelvis"),
    ("shouldercenter shouldercentre spineshoulder", "chest spine pelvis"),
    ("neck c7", "shouldercenter chest spine pelvis"),
    ("head", "neck shouldercenter"),
    ("nose", "head neck"),
    ("eye", "nose head"),
    ("ear", "eye head"),
    ("clavicle collar", "shouldercenter neck chest"),
    ("shoulder sho", "clavicle shouldercenter neck chest spine"),
    ("arm upperarm", "shoulder shouldercenter neck chest"),
    ("elbow elb forearm lowerarm", "arm shoulder"),
    ("wrist wra", "elbow"),
    ("hand palm fin", "wrist elbow"),
    ("handtip", "hand wrist"),
    ("hip upleg upperleg asi asis", "pelvis spine"),
    ("knee kne leg lowerleg", "hip"),
    ("ankle ank", "knee"),
    ("heel hee", "ankle"),
    ("foot", "ankle knee"),
    ("toe toes toebase bigtoe footindex", "foot ankle"),
    ("smalltoe", "toe"),
];

const FINGERS: [&str; 6] = ["thumb", "index", "middle", "ring", "pinky", "little"];
/// What follows a finger's name, from the palm outwards.
const KNUCKLES: [&str; 15] = ["", "cmc", "mcp", "pip", "ip", "dip", "1", "2", "3", "4", "a", "b", "c", "end", "tip"];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Side {
    Left,
    Right,
    Middle,
}

/// The bones, as places in `names`.
pub(super) fn by_names(names: &[&str]) -> Vec<[usize; 2]> {
    let mut places = HashMap::new();
    for (at, name) in names.iter().enumerate() {
        if let Some(part) = identify(name) {
            places.entry(part).or_insert(at);
        }
    }
    let find = |side: Side, part: &str| places.get(&(side, part.to_owned())).copied();
    let support =
        |side: Side, parts: &str| parts.split(' ').find_map(|part| find(side, part).or(find(Side::Middle, part)));
    let mut bones = Vec::new();
    let mut join = |a: Option<usize>, b: Option<usize>| bones.extend(a.zip(b).map(<[usize; 2]>::from));
    for side in [Side::Middle, Side::Left, Side::Right] {
        for (names, supports) in PARTS {
            join(support(side, supports), find(side, main_name(names)));
        }
        for finger in FINGERS {
            let knuckles = KNUCKLES.iter().filter_map(|knuckle| find(side, &format!("{finger}{knuckle}")));
            knuckles.fold(support(side, "hand wrist"), |inner, outer| {
                join(inner, Some(outer));
                Some(outer)
            });
        }
    }
    // With no spine, the trunk is drawn as a box.
    let has_middle = |parts| support(Side::Middle, parts).is_some();
    if !has_middle("shouldercenter neck chest spine") {
        join(find(Side::Left, "shoulder"), find(Side::Right, "shoulder"));
    }
    if !has_middle("pelvis spine") {
        join(find(Side::Left, "hip"), find(Side::Right, "hip"));
        [Side::Left, Side::Right].into_iter().for_each(|side| join(find(side, "shoulder"), find(side, "hip")));
    }
    bones
}

fn main_name(names: &str) -> &str {
    names.split(' ').next().unwrap_or_default()
}

/// The side and the part that a joint's name gives, whatever its case and punctuation.
fn identify(name: &str) -> Option<(Side, String)> {
    let name = name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "").replace("finger", "");
    let part = |stem: &str| {
        // MediaPipe and Mixamo name a finger after its hand.
        let finger = stem.strip_prefix("hand").unwrap_or(stem);
        let knuckle = FINGERS.iter().find_map(|known| finger.strip_prefix(known));
        let names = PARTS.iter().map(|(names, _)| names).find(|names| names.split(' ').any(|known| known == stem));
        let finger = knuckle.is_some_and(|knuckle| KNUCKLES.contains(&knuckle)).then_some(finger);
        names.map(|names| main_name(names)).or(finger).map(String::from)
    };
    let words =
        [("", Side::Middle), ("left", Side::Left), ("right", Side::Right), ("l", Side::Left), ("r", Side::Right)];
    words.into_iter().find_map(|(word, side)| {
        let stems = [name.strip_prefix(word), name.strip_suffix(word)];
        Some((side, stems.into_iter().flatten().find_map(part)?))
    })
}

#[cfg(test)]
mod tests {
    fn bones(names: &str) -> String {
        let names: Vec<&str> = names.split(' ').collect();
        super::by_names(&names).iter().map(|&[a, b]| format!("{}-{}", names[a], names[b])).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn bones_follow_the_names_and_stay_on_their_side() {
        assert_eq!(
            bones("SpineBase SpineMid Head SpineShoulder HipLeft KneeLeft KneeRight ShoulderRight"),
            "SpineBase-SpineMid SpineMid-SpineShoulder SpineShoulder-Head SpineBase-HipLeft HipLeft-KneeLeft \
             SpineShoulder-ShoulderRight"
        );
        assert_eq!(bones("LASI RASI LKNE RSHO RWRA"), "LASI-LKNE LASI-RASI RSHO-RASI");
        assert_eq!(
            bones("INDEX_FINGER_TIP WRIST INDEX_FINGER_MCP"),
            "WRIST-INDEX_FINGER_MCP INDEX_FINGER_MCP-INDEX_FINGER_TIP"
        );
        assert_eq!(bones("j1 j2 j3 Becken_L Becken_R"), "");
    }
}
