//! Advice that names settings, kept typed so that each front end can use its own words for them.

use std::fmt;

use crate::Setting;

/// The part of an error or a warning that names settings.
///
/// It prints with the command line's flags. Another front end gives [`worded`](Self::worded) its own names:
///
/// ```
/// # use dtw_lmnn_core::{Setting, hint};
/// # let hint = hint!["use ", Setting::Solver.to("diagonal"), " or raise ", Setting::MaxMemory];
/// assert_eq!(hint.to_string(), "use --solver diagonal or raise --max-memory");
/// assert_eq!(hint.worded(|mention| mention.setting.name().into()), "use solver or raise max_memory");
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Hint(Vec<HintPart>);

/// A piece of a [`Hint`].
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(hidden)]
pub enum HintPart {
    /// Words that every front end shows as they are.
    Text(String),
    /// A setting.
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

/// Builds a [`Hint`](struct@crate::Hint) from pieces of text, [`Setting`]s and [`Mention`]s.
#[doc(hidden)]
#[macro_export]
macro_rules! hint {
    ($($part:expr),+ $(,)?) => {
        <$crate::Hint as ::core::iter::FromIterator<_>>::from_iter([$($crate::HintPart::from($part)),+])
    };
}

impl Hint {
    /// The settings that it names, in order.
    pub fn mentions(&self) -> impl Iterator<Item = &Mention> {
        self.0.iter().filter_map(|part| match part {
            HintPart::Mention(mention) => Some(mention),
            HintPart::Text(_) => None,
        })
    }

    /// Its text, with each setting named as `spell` says.
    pub fn worded(&self, spell: impl Fn(&Mention) -> String) -> String {
        let word = |part: &HintPart| match part {
            HintPart::Text(text) => text.clone(),
            HintPart::Mention(mention) => spell(mention),
        };
        self.0.iter().map(word).collect()
    }

    /// A `message` that contains this hint as it prints, with the hint [`worded`](Self::worded) by `spell`.
    #[doc(hidden)]
    pub fn reword(&self, message: &str, spell: impl Fn(&Mention) -> String) -> String {
        match message.rsplit_once(&self.to_string()) {
            Some((before, after)) => [before, &self.worded(spell), after].concat(),
            None => message.into(),
        }
    }

    /// This hint, and then `more`.
    #[must_use]
    #[doc(hidden)]
    pub fn then(self, more: Self) -> Self {
        self.0.into_iter().chain(more.0).collect()
    }
}

impl Setting {
    /// This setting with a value.
    #[doc(hidden)]
    pub fn to(self, value: impl fmt::Display) -> Mention {
        Mention { setting: self, value: Some(value.to_string()) }
    }
}

impl fmt::Display for Mention {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.setting.flag())?;
        self.value.iter().try_for_each(|value| write!(f, " {value}"))
    }
}

impl fmt::Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded(Mention::to_string))
    }
}

impl FromIterator<HintPart> for Hint {
    fn from_iter<I: IntoIterator<Item = HintPart>>(parts: I) -> Self {
        Self(parts.into_iter().collect())
    }
}

impl From<&str> for HintPart {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for HintPart {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<Setting> for HintPart {
    fn from(setting: Setting) -> Self {
        Self::Mention(Mention { setting, value: None })
    }
}

impl From<Mention> for HintPart {
    fn from(mention: Mention) -> Self {
        Self::Mention(mention)
    }
}
