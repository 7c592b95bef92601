use dtw_lmnn::Axis;
use dtw_lmnn::prepare::{GapPolicy, Posture, Preparation};

use super::Maybe;

#[derive(clap::Args)]
#[command(next_help_heading = "Preparing")]
pub(crate) struct Preparing {
    /// Keep only the channels or joints that match, such as 'l*,root.ry'
    #[arg(long, value_name = "PATTERNS", value_delimiter = ',')]
    pub(super) include: Vec<String>,
    /// Leave out the channels or joints that match
    #[arg(long, value_name = "PATTERNS", value_delimiter = ',')]
    exclude: Vec<String>,
    /// Say which plain columns are angles
    #[arg(long, value_name = "PATTERNS", value_delimiter = ',')]
    angles: Vec<String>,
    /// Say which plain columns are positions
    #[arg(long, value_name = "PATTERNS", value_delimiter = ',')]
    positions: Vec<String>,
    /// Say which plain columns are quaternions, if their names and length do not
    #[arg(long, value_name = "PATTERNS", value_delimiter = ',')]
    quaternions: Vec<String>,
    /// Split joint positions into the body's posture and its travel [default: auto under the fast preset, else off]
    #[arg(long, value_name = "WHEN")]
    posture: Option<When>,
    /// Resample to this frame rate, with a low-pass filter
    #[arg(long, value_name = "HZ")]
    rate: Option<f64>,
    /// Keep one frame in N, with a low-pass filter
    #[arg(long, value_name = "N")]
    downsample: Option<usize>,
    /// The longest gap to fill
    #[arg(long, value_name = "FRAMES")]
    max_gap: Option<usize>,
    /// What to do about a longer gap [default: error]
    #[arg(long, value_name = "POLICY")]
    on_gap: Option<OnGap>,
    /// Keep empty edges and an added T-pose
    #[arg(long)]
    no_trim: bool,
    /// Leave angles and quaternions as the files spell them
    #[arg(long)]
    raw_angles: bool,
    /// Keep each trial's start position in the room
    #[arg(long)]
    keep_position: bool,
    /// Keep the direction in which each trial starts
    #[arg(long)]
    keep_heading: bool,
    /// The axis that points up: x, y or z
    #[arg(long, value_name = "AXIS", value_parser = axis)]
    up: Option<Axis>,
    /// The two markers that give the heading
    #[arg(long, value_name = "LEFT,RIGHT", value_parser = two_names)]
    heading: Option<(String, String)>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum OnGap {
    Error,
    DropChannel,
    DropTrial,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum When {
    Auto,
    On,
    Off,
}

fn axis(text: &str) -> Result<Axis, &'static str> {
    text.parse().ok().and_then(Axis::from_letter).ok_or("use x, y or z")
}

fn two_names(text: &str) -> Result<(String, String), &'static str> {
    let (left, right) = text.split_once(',').ok_or("give two markers, such as LASI,RASI")?;
    Ok((left.trim().into(), right.trim().into()))
}

impl Preparing {
    /// `base`, with the options that were given in place of its own.
    pub(crate) fn over(&self, base: Preparation) -> Preparation {
        let policy = self.on_gap.map(|policy| match policy {
            OnGap::Error => GapPolicy::Error,
            OnGap::DropChannel => GapPolicy::DropChannel,
            OnGap::DropTrial => GapPolicy::DropTrial,
        });
        let posture = self.posture.map(|when| match when {
            When::Auto => Posture::Auto,
            When::On => Posture::On,
            When::Off => Posture::Off,
        });
        let given = |patterns: &[String]| (!patterns.is_empty()).then(|| patterns.to_vec());
        base.maybe(given(&self.include), Preparation::with_include)
            .maybe(given(&self.exclude), Preparation::with_exclude)
            .maybe(given(&self.angles), Preparation::with_angles)
            .maybe(given(&self.positions), Preparation::with_positions)
            .maybe(given(&self.quaternions), Preparation::with_quaternions)
            .maybe(self.no_trim.then_some(false), Preparation::with_trim)
            .maybe(self.raw_angles.then_some(false), Preparation::with_canonical_angles)
            .maybe(self.keep_position.then_some(false), Preparation::with_remove_position)
            .maybe(self.keep_heading.then_some(false), Preparation::with_remove_heading)
            .maybe(self.rate, Preparation::with_frame_rate)
            .maybe(self.downsample, Preparation::with_downsample)
            .maybe(self.max_gap, Preparation::with_max_gap)
            .maybe(policy, Preparation::with_on_gap)
            .maybe(posture, Preparation::with_posture)
            .maybe(self.up, Preparation::with_up)
            .maybe(self.heading.clone(), |preparation, (left, right)| preparation.with_heading_markers(left, right))
    }
}
