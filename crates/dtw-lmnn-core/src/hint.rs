//! Text that names settings by type, so that each front end can use its own words for them.

use std::fmt;

use crate::Setting;

/// A message, or a part of one, that may name settings. [`hint!`](crate::hint!) builds one.
///
/// It prints with the library's names. A front end gives [`worded`](Self::worded) its own:
///
/// ```
/// use dtw_lmnn_core::{Setting, hint};
///
/// let hint = hint!["use ", Setting::Solver.to("diagonal"), " or raise ", Setting::MaxMemory];
/// assert_eq!(hint.to_string(), "use `solver = diagonal` or raise `max_memory`");
/// assert_eq!(hint.worded(|mention| mention.setting.name().to_uppercase()), "use SOLVER or raise MAX_MEMORY");
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Hint(Vec<Part>);

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Part {
    Text(String),
    Mention(Mention),
}

/// A setting that a [`Hint`] names, perhaps with a value for it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Mention {
    /// The setting.
    pub setting: Setting,
    /// The value, as a user would type it.
    pub value: Option<String>,
}

/// Joins pieces of text, [`Setting`]s, [`Mention`]s and other hints into a [`Hint`].
#[macro_export]
macro_rules! hint {
    ($($part:expr),+ $(,)?) => { $crate::Hint::default()$(.then($part))+ };
}

impl Hint {
    /// The settings that it names, in order.
    pub fn mentions(&self) -> impl Iterator<Item = &Mention> {
        self.0.iter().filter_map(|part| match part {
            Part::Mention(mention) => Some(mention),
            Part::Text(_) => None,
        })
    }

    /// Its text, with each setting named as `spell` says.
    pub fn worded(&self, spell: impl Fn(&Mention) -> String) -> String {
        let word = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Mention(mention) => spell(mention),
        };
        self.0.iter().map(word).collect()
    }

    /// This hint, and then `more`.
    #[must_use]
    pub fn then(mut self, more: impl Into<Self>) -> Self {
        self.0.extend(more.into().0);
        self
    }
}

impl Setting {
    /// This setting with a value.
    pub fn to(self, value: impl fmt::Display) -> Mention {
        Mention { setting: self, value: Some(value.to_string()) }
    }
}

impl fmt::Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded(|Mention { setting, value }| match value {
            Some(value) => format!("`{} = {value}`", setting.name()),
            None => format!("`{}`", setting.name()),
        }))
    }
}

impl From<&str> for Hint {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<String> for Hint {
    fn from(text: String) -> Self {
        Self(vec![Part::Text(text)])
    }
}

impl From<Setting> for Hint {
    fn from(setting: Setting) -> Self {
        Mention { setting, value: None }.into()
    }
}

impl From<Mention> for Hint {
    fn from(mention: Mention) -> Self {
        Self(vec![Part::Mention(mention)])
    }
}

/// The first few items, and how many more there are.
pub fn listed(items: impl IntoIterator<Item = impl ToString>, most: usize) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    let more = if items.len() > most { format!(" and {} more", items.len() - most) } else { String::new() };
    items[..items.len().min(most)].join(", ") + &more
}
