//! Labels and groups taken from file names.

use std::path::Path;

use dtw_lmnn_core::{Recording, Setting, Take};

use crate::error::{Parsed, refuse};
use crate::{Error, frames, packed, text};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Token {
    Letter(char),
    /// `?`
    AnyLetter,
    /// `*`
    AnyText,
    Label,
    Group,
}

/// A pattern such as `HDM_{group}_{label}_*`.
#[derive(Debug, Clone)]
pub(crate) struct Pattern {
    text: String,
    tokens: Vec<Token>,
}

/// What is known of a file's recordings from outside the file.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Tags {
    pub(crate) label: Option<String>,
    pub(crate) group: Option<String>,
}

impl Tags {
    fn apply(&self, recording: Recording) -> Recording {
        frames::tagged(recording, self.label.as_deref(), self.group.as_deref())
    }

    /// A label for the whole take does away with its spans.
    pub(crate) fn apply_to_take(&self, take: Take) -> Take {
        let take =
            if self.label.is_some() && !take.spans().is_empty() { Take::new(take.recording().clone()) } else { take };
        take.map(|recording| self.apply(recording))
    }

    /// Gives each recording its own tags, as far as there are any.
    pub(crate) fn apply_each(tags: &[Self], recordings: Vec<Recording>) -> Vec<Recording> {
        let apply =
            |(at, recording)| tags.get(at..=at).into_iter().flatten().fold(recording, |one, tags| tags.apply(one));
        recordings.into_iter().enumerate().map(apply).collect()
    }
}

impl Pattern {
    pub(crate) fn new(text: &str) -> Result<Self, Error> {
        let invalid =
            |cause| Error::Setting(format!("the pattern {text} {cause}; a pattern looks like {{group}}_{{label}}_*"));
        let (mut tokens, mut rest) = (Vec::new(), text);
        while let Some(letter) = rest.chars().next() {
            let (token, length) = match letter {
                '{' if rest.starts_with("{label}") => (Token::Label, "{label}".len()),
                '{' if rest.starts_with("{group}") => (Token::Group, "{group}".len()),
                '{' | '}' => return Err(invalid("has a field other than {label} and {group}")),
                '*' => (Token::AnyText, 1),
                '?' => (Token::AnyLetter, 1),
                _ => (Token::Letter(letter), letter.len_utf8()),
            };
            if token.is_field() && tokens.contains(&token) {
                return Err(invalid("has a field twice"));
            }
            let touches = |last: &Token| last.is_open() && token.is_open() && (last.is_field() || token.is_field());
            if tokens.last().is_some_and(touches) {
                return Err(invalid("has nothing to show where a field ends"));
            }
            tokens.push(token);
            rest = &rest[length..];
        }
        if !tokens.iter().any(|token| token.is_field()) {
            return Err(invalid("has neither {label} nor {group}"));
        }
        Ok(Self { text: text.into(), tokens })
    }

    /// Matches the file's name, with or without its extension. Each `/` in the pattern takes in one more folder.
    pub(crate) fn tags(&self, path: &Path) -> Parsed<Tags> {
        let parts = self.text.matches('/').count() + 1;
        let tail = |path: &Path| {
            let all: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
            all[all.len().saturating_sub(parts)..].join("/")
        };
        let stem = tail(&packed::unpacked_path(path).with_extension(""));
        let Some(tags) = self.matches(&stem).or_else(|| self.matches(&tail(path))) else {
            refuse!([format!("the name {stem} does not match "), Setting::Pattern.to(&self.text)]);
        };
        tags.label.iter().chain(&tags.group).try_for_each(|tag| text::check_spelling(tag))?;
        Ok(tags)
    }

    /// Each field and `*` takes as little as it can, from left to right.
    fn matches(&self, name: &str) -> Option<Tags> {
        let name: Vec<char> = text::composed(name).chars().collect();
        // fits[t][at]: the tokens from `t` on match the letters from `at` on.
        let mut fits = vec![vec![false; name.len() + 1]; self.tokens.len() + 1];
        fits[self.tokens.len()][name.len()] = true;
        for (t, token) in self.tokens.iter().enumerate().rev() {
            for at in (0..=name.len()).rev() {
                let takes = name.get(at).is_some_and(|&letter| token.takes(letter));
                fits[t][at] = takes && (fits[t + 1][at + 1] || token.is_open() && fits[t][at + 1])
                    || *token == Token::AnyText && fits[t + 1][at];
            }
        }
        fits[0][0].then_some(())?;
        let (mut tags, mut at) = (Tags::default(), 0);
        for (token, rest_fits) in self.tokens.iter().zip(&fits[1..]) {
            let end = (at + usize::from(*token != Token::AnyText)..=name.len()).find(|&end| rest_fits[end])?;
            match token {
                Token::Label => tags.label = Some(name[at..end].iter().collect()),
                Token::Group => tags.group = Some(name[at..end].iter().collect()),
                _ => {}
            }
            at = end;
        }
        Some(tags)
    }
}

impl Token {
    fn is_field(self) -> bool {
        matches!(self, Self::Label | Self::Group)
    }

    /// Whether it can take more than one letter.
    fn is_open(self) -> bool {
        self.is_field() || self == Self::AnyText
    }

    fn takes(self, letter: char) -> bool {
        match self {
            Self::Letter(own) => own.eq_ignore_ascii_case(&letter),
            _ => letter != '/',
        }
    }
}
