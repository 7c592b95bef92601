use clap::ArgAction::SetTrue;
use dtw_lmnn::Axis;
use dtw_lmnn::prepare::{GapPolicy, Posture, Preparation};

use super::{one_of, options};
use crate::failure::Failure;

options! {
    "Preparing" Preparing for Preparation;

    /// Keep only the channels or joints that match, such as 'l*,root.ry'
    #[arg(long, value_name = "PATTERNS", value_delimiter = ',')]
    include: Vec<String> => Preparation::with_include,
    /// Leave out the channels or joints that match
    #[arg(long, value_name = "PATTERNS", value_delimiter = ',')]
    exclude: Vec<String> => Preparation::with_exclude,
    /// Say which plain columns are angles
    #[arg(long, value_name = "PATTERNS", value_delimiter = ',')]
    angles: Vec<String> => Preparation::with_angles,
    /// Say which plain columns are positions
    #[arg(long, value_name = "PATTERNS", value_delimiter = ',')]
    positions: Vec<String> => Preparation::with_positions,
    /// Say which plain columns are quaternions, if their names and length do not
    #[arg(long, value_name = "PATTERNS", value_delimiter = ',')]
    quaternions: Vec<String> => Preparation::with_quaternions,
    /// Split joint positions into the body's posture and its travel [default: auto under the fast preset, else off]
    #[arg(long, value_name = "WHEN", value_parser = one_of(Posture::ALL, Posture::name))]
    posture: Posture => Preparation::with_posture,
    /// Resample to this frame rate, with a low-pass filter
    #[arg(long, value_name = "HZ")]
    rate: f64 => Preparation::with_frame_rate,
    /// Keep one frame in N, with a low-pass filter
    #[arg(long, value_name = "N")]
    downsample: usize => Preparation::with_downsample,
    /// The longest gap to fill
    #[arg(long, value_name = "FRAMES")]
    max_gap: usize => Preparation::with_max_gap,
    /// What to do about a longer gap [default: error]
    #[arg(long, value_name = "POLICY", value_parser = one_of(GapPolicy::ALL, GapPolicy::name))]
    on_gap: GapPolicy => Preparation::with_on_gap,
    /// Keep empty edges and an added T-pose
    #[arg(long, action = SetTrue)]
    no_trim: bool => |base, given| base.maybe(given.then_some(false), Preparation::with_trim),
    /// Leave angles and quaternions as the files spell them
    #[arg(long, action = SetTrue)]
    raw_angles: bool => |base, given| base.maybe(given.then_some(false), Preparation::with_canonical_angles),
    /// Keep each trial's start position in the room
    #[arg(long, action = SetTrue)]
    keep_position: bool => |base, given| base.maybe(given.then_some(false), Preparation::with_remove_position),
    /// Keep the direction in which each trial starts
    #[arg(long, action = SetTrue)]
    keep_heading: bool => |base, given| base.maybe(given.then_some(false), Preparation::with_remove_heading),
    /// The axis that points up: x, y or z
    #[arg(long, value_name = "AXIS", value_parser = axis)]
    up: Axis => Preparation::with_up,
    /// The two markers that give the heading
    #[arg(long, value_name = "LEFT,RIGHT", value_parser = two_names)]
    heading: (String, String) => |base, (left, right)| base.with_heading_markers(left, right),
}

fn axis(text: &str) -> Result<Axis, &'static str> {
    text.parse().ok().and_then(Axis::from_letter).ok_or("use x, y or z")
}

fn two_names(text: &str) -> Result<(String, String), &'static str> {
    let (left, right) = text.split_once(',').ok_or("give two markers, such as LASI,RASI")?;
    Ok((left.trim().into(), right.trim().into()))
}

impl Preparing {
    pub(crate) fn refuse_beside_a_model(&self) -> Result<(), Failure> {
        let refusal =
            Failure::Refused("a model prepares recordings in its own way, so give no options for that".into());
        if self.over(Preparation::default()) == Preparation::default() { Ok(()) } else { Err(refusal) }
    }
}
