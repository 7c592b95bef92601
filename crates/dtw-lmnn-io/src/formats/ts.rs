//! The `.ts` format of aeon and sktime: `@` tags, then a line for each recording, as `1,2,3:4,5,6:label`.

use std::collections::HashSet;
use std::sync::Arc;

use dtw_lmnn_core::{Channel, Recording};

use crate::error::{Parsed, Place, refuse};
use crate::text::{self, show};
use crate::{frames, source::Source};

#[derive(Default)]
struct Header<'a> {
    /// `None` where the tag is left out.
    labelled: Option<bool>,
    has_targets: bool,
    classes: HashSet<&'a str>,
    dimensions: Option<usize>,
    /// The tag that gave the dimensions.
    dimensions_tag: &'a str,
    length: Option<usize>,
    unequal_lengths: bool,
}

pub(super) fn parse(source: Source, text: &str) -> Parsed<Vec<Recording>> {
    let mut lines = text::lines(text).filter(|(_, line)| !line.starts_with(['#', '%'])).peekable();
    let mut header = Header::default();
    while let Some((place, line)) = lines.next_if(|(_, line)| line.starts_with('@')) {
        header.read_tag(line).map_err(|fault| fault.place(place))?;
    }
    let Some(&(first_place, first)) = lines.peek() else { refuse!("the file holds no series") };
    let labelled = match header.labelled {
        Some(labelled) => labelled,
        None => header.ends_with_label(first, first_place)?,
    };

    let mut channels = header.dimensions.map(frames::numbered_channels).transpose()?;
    let mut recordings = Vec::new();
    for (place, line) in lines {
        let name = source.name_of(recordings.len() + 1);
        recordings.push(header.read_row(name, line, labelled, &mut channels).map_err(|fault| fault.place(place))?);
    }
    Ok(recordings)
}

/// Whether the rows end with the targets of a regression, and not with classes.
pub(crate) fn has_targets(text: &str) -> bool {
    let mut header = Header::default();
    let mut tags = text::lines(text).map(|(_, line)| line).take_while(|line| line.starts_with(['@', '#', '%']));
    tags.all(|line| header.read_tag(line).is_ok()) && header.has_targets
}

impl<'a> Header<'a> {
    fn read_tag(&mut self, line: &'a str) -> Parsed<()> {
        let (tag, rest) = text::split_word(line);
        let (word, list) = text::split_word(rest);
        let flag = || match word.to_ascii_lowercase().parse::<bool>() {
            Ok(flag) => Ok(flag),
            Err(_) => refuse!("{tag} must be true or false, not {}", show(word)),
        };
        match tag.to_ascii_lowercase().as_str() {
            "@classlabel" => {
                self.labelled = Some(flag()? || self.labelled == Some(true));
                self.classes = list.split_whitespace().collect();
            }
            "@targetlabel" if flag()? => (self.labelled, self.has_targets) = (Some(true), true),
            "@univariate" if flag()? && self.dimensions.is_none() => {
                (self.dimensions, self.dimensions_tag) = (Some(1), line)
            }
            "@dimensions" | "@dimension" => {
                (self.dimensions, self.dimensions_tag) = (Some(text::count(word, tag)?), line)
            }
            "@equallength" => self.unequal_lengths = !flag()?,
            "@serieslength" => self.length = word.parse().ok().filter(|&length| length > 0),
            _ => {}
        }
        Ok(())
    }

    /// Without `@classLabel`, a last field that is not a list is the label.
    fn ends_with_label(&self, row: &str, place: Place) -> Parsed<bool> {
        let fields = fields(row);
        let is_list = |field: &&str| field.contains([',', '(']);
        let last = fields[fields.len() - 1];
        match self.dimensions {
            Some(dimensions) => Ok(fields.len() > dimensions),
            None if fields.len() == 1 || is_list(&last) => Ok(false),
            None if fields.iter().any(is_list) || text::parse_value(last).is_none() => Ok(true),
            None => refuse!(at place, "{} may be a label or a value; add @classLabel true or false", show(last)),
        }
    }

    fn read_row(
        &self,
        name: String,
        row: &str,
        labelled: bool,
        channels: &mut Option<Arc<[Channel]>>,
    ) -> Parsed<Recording> {
        let mut fields = fields(row);
        let label = if labelled { fields.pop() } else { None };
        let channels = match channels {
            Some(channels) => channels,
            None => channels.insert(frames::numbered_channels(fields.len().max(1))?),
        };
        if fields.len() > channels.len() && self.dimensions.is_some() {
            refuse!("the row has {} channels, and the header says {}", fields.len(), show(self.dimensions_tag));
        }
        if fields.len() != channels.len() || label == Some("") {
            let (wanted, and_label) = (channels.len(), if labelled { " and a label" } else { "" });
            let found = fields.len() + usize::from(label.is_some_and(|label| !label.is_empty()));
            refuse!(
                "expected {wanted} channels{and_label} between colons, found {found} fields; is the row cut short?"
            );
        }

        let mut values = Vec::new();
        let mut length = self.length.filter(|_| !self.unequal_lengths);
        for (field, channel) in fields.iter().zip(channels.iter()) {
            let push = if field.starts_with('(') { push_stamped } else { text::push_listed };
            let found = push(field, &mut values)?;
            frames::check_frames(found)?;
            let expected = *length.get_or_insert(found);
            if found != expected {
                refuse!("expected {expected} frames in channel {}, found {found}", channel.name());
            }
        }
        let recording = frames::by_channel(name, channels.clone(), values)?;
        Ok(match label {
            None | Some("?") => recording,
            Some(label) => recording.with_label(text::tag(self.declared(label)?)?),
        })
    }

    /// The declared class that a row's label stands for. Some writers put the header alone into lower case.
    fn declared<'b>(&self, label: &'b str) -> Parsed<&'b str> {
        let listed = |word: &str| self.classes.contains(word) || self.classes.contains(word.to_lowercase().as_str());
        if self.classes.is_empty() || label.split_whitespace().all(listed) {
            return Ok(label);
        }
        refuse!("the label {} is not among those that @classLabel declares", show(label))
    }
}

/// Splits at the colons that are not inside a time stamp's brackets.
fn fields(row: &str) -> Vec<&str> {
    let (mut fields, mut start, mut inside) = (Vec::new(), 0, false);
    for at in memchr::memchr3_iter(b':', b'(', b')', row.as_bytes()) {
        match row.as_bytes()[at] {
            b':' if inside => {}
            b':' => fields.push(row[std::mem::replace(&mut start, at + 1)..at].trim()),
            bracket => inside = bracket == b'(',
        }
    }
    fields.push(row[start..].trim());
    fields
}

/// Appends the values of `(time,value),(time,value)`. The times only give the order, which the list has too.
fn push_stamped(field: &str, values: &mut Vec<f64>) -> Parsed<usize> {
    let before = values.len();
    for pair in field.split_inclusive(')') {
        let inner = pair.trim_start_matches([',', ' ']).strip_prefix('(').and_then(|pair| pair.strip_suffix(')'));
        let Some((_, value)) = inner.and_then(|inner| inner.rsplit_once(',')) else {
            refuse!("expected (time,value), found {}", show(pair));
        };
        values.push(text::value(value)?);
    }
    Ok(values.len() - before)
}
