//! What a table was found to be. One step guesses it, and a second reads by it.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::{Arc, Mutex, PoisonError};

use dtw_lmnn_core::{Channel, Mention, Setting, Unit, listed};
use serde::Serialize;

use crate::Error;

/// How a table is written, what each column holds, and how its rows form recordings.
///
/// It comes from [`Reader::describe`](crate::Reader::describe). Lines count from 1, and columns from 0.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Description {
    /// The files that it describes.
    pub files: Vec<PathBuf>,
    /// What parts the cells.
    pub separator: char,
    /// A point or a comma.
    pub decimal_mark: char,
    /// The line that names the columns.
    pub header_line: Option<usize>,
    /// The first line of values. The other lines above it are titles and units.
    pub first_line: usize,
    /// The first of the last lines, if those sum up the others.
    pub summary_line: Option<usize>,
    /// Every column, in the file's order.
    pub columns: Vec<Column>,
    /// The column that puts the rows in order, and gives their times if it is a [`Role::Time`].
    pub clock: Option<usize>,
    /// The frames per second that a title line or the user states.
    pub stated_rate: Option<f64>,
    /// Where one recording ends and the next begins.
    pub cuts: Vec<Cut>,
    /// Whether each recording's rows are sorted by the clock.
    pub sorts_rows: bool,
}

/// A column of a [`Description`].
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Column {
    /// Its heading, or a name such as `dim_0`. It may be empty.
    pub name: String,
    /// What it holds.
    pub role: Role,
    /// Whether its cells are text. A clock's are then dates or times of day.
    pub is_text: bool,
    /// Whether it tells recordings apart. A label or a group may do so too.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_id: bool,
    /// The unit that the file states.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<Unit>,
    /// The seconds that a clock takes to rise by 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_unit: Option<f64>,
    /// The value at which a clock or a counter goes back to 0, and runs on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wraps_at: Option<f64>,
    /// How much a frame number rises from one frame to the next.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<f64>,
    /// The column of a channel's own clock.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clock: Option<usize>,
    /// A channel's own frames per second.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rate: Option<f64>,
    /// The columns in which a low confidence makes a gap: x, y and perhaps z.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub coordinates: Vec<usize>,
    /// What is known of a channel beside its name.
    #[serde(skip)]
    pub(crate) channel: Option<Channel>,
    /// Whether its role was told from its cells, and not from its heading.
    #[serde(skip)]
    pub(crate) is_guess: bool,
}

dtw_lmnn_core::named! {
    /// What a column holds. Its `Display` and `FromStr` use the names that `--role` takes.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize)]
    #[serde(rename_all = "snake_case")]
    pub enum Role {
        /// A measurement; in a feature table, a feature.
        Channel => "channel",
        /// Time stamps.
        Time => "time",
        /// Frame numbers. One that is skipped is a gap.
        Frame => "frame",
        /// Any other count of rows or packets.
        Counter => "counter",
        /// What tells the rows of one frame apart, such as a landmark or a sensor. Each value has its own channels.
        Key => "key",
        /// What tells recordings apart.
        Id => "id",
        /// The class.
        Label => "label",
        /// The group, usually the subject.
        Group => "group",
        /// How sure a pose estimator is.
        Confidence => "confidence",
        /// A position on the globe.
        Place => "place",
        /// Nothing that is used.
        #[default]
        Ignored => "ignored",
    }
}

/// A place where one recording ends and the next begins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cut {
    /// The rows with one id and one group are a recording, wherever they stand.
    Id,
    /// Where the group changes.
    Group,
    /// Where the label changes.
    Label,
    /// Where the clock starts again.
    Restart,
    /// At a blank line.
    BlankLine,
    /// Where the header is repeated.
    Header,
    /// After each so many frames.
    Every(usize),
    /// After each row, in a feature table.
    Row,
}

impl Role {
    /// Whether it rises as the rows go by.
    pub(crate) fn is_clock(self) -> bool {
        matches!(self, Self::Time | Self::Frame | Self::Counter)
    }
}

impl FromStr for Role {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = Self::ALL.iter().copied().find(|role| role.name().eq_ignore_ascii_case(name.trim()));
        found.ok_or_else(|| Error::Setting(format!("{name} is not a role; the roles are {}", listed(Self::ALL, 20))))
    }
}

impl Column {
    pub(crate) fn new(name: impl Into<String>, role: Role) -> Self {
        Self { name: name.into(), role, ..Self::default() }
    }

    /// A channel of which a file's header tells more than the name.
    pub(crate) fn of_channel(channel: Channel) -> Self {
        let named = Self::new(channel.name(), Role::Channel);
        Self { unit: channel.unit().cloned(), channel: Some(channel), ..named }
    }
}

impl Description {
    /// The columns that have a role.
    pub(crate) fn with_role(&self, role: Role) -> impl Iterator<Item = usize> + Clone {
        (0..self.columns.len()).filter(move |&at| self.columns[at].role == role)
    }

    pub(crate) fn id_columns(&self) -> Vec<usize> {
        (0..self.columns.len()).filter(|&at| self.columns[at].is_id).collect()
    }

    /// The column that tells which rows are one frame.
    pub(crate) fn frame_or_clock(&self) -> Option<usize> {
        self.with_role(Role::Frame).next().or(self.clock)
    }

    /// A column's number and name for a message.
    pub(crate) fn title(&self, column: usize) -> String {
        crate::text::title(column, &self.columns[column].name)
    }

    /// An option's value that gives a column another role.
    pub(crate) fn overrule(&self, column: usize, role: Role) -> Mention {
        overrule(column, &self.columns[column].name, role)
    }
}

/// `--role NAME=ROLE`.
pub(crate) fn overrule(column: usize, name: &str, role: Role) -> Mention {
    Setting::Roles.to(format_args!("{}={role}", word_for(column, name)))
}

/// A column's name, or its number where the file has no such name or a shell would trip over it.
pub(crate) fn word_for(column: usize, name: &str) -> String {
    let is_plain =
        name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || "_.".contains(c));
    if is_plain && !name.starts_with("dim_") { name.into() } else { (column + 1).to_string() }
}

/// Gathers the descriptions of the tables that a [`Reader`](crate::Reader) reads. Its clones share them.
#[derive(Debug, Clone, Default)]
pub struct Descriptions(Arc<Mutex<Vec<Description>>>);

impl Descriptions {
    /// Each different description so far, in the order of their files.
    pub fn take(&self) -> Vec<Description> {
        let mut all = std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
        for description in &mut all {
            description.files.sort();
            description.files.dedup();
        }
        all.sort_by(|a, b| a.files.cmp(&b.files));
        all
    }

    pub(crate) fn add(&self, path: &Path, description: &Description) {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        for known in all.iter_mut().rev() {
            let files = std::mem::take(&mut known.files);
            let is_same = known == description;
            known.files = files;
            if is_same {
                return known.files.push(path.into());
            }
        }
        all.push(Description { files: vec![path.into()], ..description.clone() });
    }

    /// Gives a channel the role that only all recordings together could show. It may have a sensor's name before it.
    pub(crate) fn amend(&self, channel: &str, role: Role) {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_it = |name: &str| channel.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
        for column in all.iter_mut().flat_map(|description| &mut description.columns) {
            if column.role == Role::Channel && is_it(&column.name) {
                column.role = role;
            }
        }
    }
}
