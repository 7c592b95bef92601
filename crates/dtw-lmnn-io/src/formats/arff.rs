//! Weka's format, as the UEA archive uses it. In a flat file each numeric attribute is a frame. In a relational one,
//! each line of the quoted bag is a channel.

use std::sync::Arc;

use dtw_lmnn_core::{Channel, Recording, Setting};

use crate::error::{Parsed, refuse};
use crate::sheet::layout::find_column;
use crate::sheet::roles::{Role, is_one_of};
use crate::text::{self, show};
use crate::{frames, source::Source};

#[derive(Debug, Clone, PartialEq)]
enum Kind {
    Numeric,
    /// A string or a date, or one of the listed values.
    Text(Vec<String>),
    /// A bag whose lines have this many values.
    Relational(usize),
}

struct Header {
    names: Vec<String>,
    kinds: Vec<Kind>,
}

/// A position in the text. Line breaks count as spaces, except that they can end a row.
struct Scanner<'a> {
    text: &'a str,
    at: usize,
}

pub(super) fn parse(source: Source, text: &str) -> Parsed<Vec<Recording>> {
    let mut scanner = Scanner { text, at: 0 };
    let header = Header::parse(&mut scanner).map_err(|fault| fault.place(text::place_of(text, scanner.at)))?;
    let tags = header.tag_columns(source)?;
    let (mut recordings, mut channels, mut fields) = (Vec::new(), None, Vec::new());
    while scanner.skip_space().is_some() {
        let (start, name) = (scanner.at, source.name_of(recordings.len() + 1));
        let recording = scanner.row(&mut fields).and_then(|()| header.recording(name, &fields, tags, &mut channels));
        recordings.push(recording.map_err(|fault| fault.place(text::place_of(text, start)))?);
    }
    if recordings.is_empty() {
        refuse!("the file holds no series");
    }
    Ok(recordings)
}

impl<'a> Scanner<'a> {
    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn skip_line(&mut self) {
        let rest = &self.text.as_bytes()[self.at..];
        self.at += memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
    }

    /// Skips spaces and comments, and says whether it passed a line break; `None` at the end of the text.
    fn skip_space(&mut self) -> Option<bool> {
        let mut new_line = false;
        loop {
            match self.peek()? {
                b'%' => self.skip_line(),
                byte @ (b' ' | b'\t' | b'\n' | b'\r') => {
                    new_line |= matches!(byte, b'\n' | b'\r');
                    self.at += 1;
                }
                _ => return Some(new_line),
            }
        }
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    /// A bare word, or what stands between quotes, still escaped.
    fn word(&mut self) -> Parsed<&'a str> {
        self.skip_space();
        let rest = &self.text[self.at..];
        let Some(quote @ (b'\'' | b'"')) = self.peek() else {
            let ends = |byte| matches!(byte, b',' | b' ' | b'\t' | b'\n' | b'\r' | b'{' | b'}' | b'%');
            let length = rest.bytes().position(ends).unwrap_or(rest.len());
            self.at += length;
            return Ok(&rest[..length]);
        };
        let mut escaped = 0;
        for at in memchr::memchr2_iter(quote, b'\\', rest.as_bytes()) {
            match rest.as_bytes()[at] {
                _ if at == escaped => {}
                b'\\' => escaped = at + 1,
                _ => {
                    self.at += at + 1;
                    return Ok(&rest[1..at]);
                }
            }
        }
        refuse!("a quote is never closed; is the file cut short?")
    }

    /// The values between braces, the first of which is already passed.
    fn nominal_values(&mut self) -> Parsed<Vec<String>> {
        let mut values = Vec::new();
        while self.skip_space().is_some() && self.peek() != Some(b'{') {
            if self.eat(b'}') {
                return Ok(values);
            }
            if !self.eat(b',') {
                values.push(text::tag(&unescape(self.word()?))?);
            }
        }
        refuse!("a list of values is never closed")
    }

    /// The fields of a row, which goes on over a line break that has a comma beside it.
    fn row(&mut self, fields: &mut Vec<&'a str>) -> Parsed<()> {
        fields.clear();
        loop {
            self.skip_space();
            match self.peek() {
                Some(b'{' | b'}') if fields.is_empty() => refuse!("sparse rows are not supported; save the file dense"),
                // The row's weight.
                Some(b'{' | b'}') => {
                    self.skip_line();
                    return Ok(());
                }
                _ => fields.push(self.word()?),
            }
            let ended = self.skip_space().unwrap_or(true);
            if !self.eat(b',') && ended {
                return Ok(());
            }
        }
    }
}

fn unescape(word: &str) -> String {
    word.split("\\\\").map(|part| part.replace('\\', "")).collect::<Vec<_>>().join("\\")
}

impl Header {
    fn parse(scanner: &mut Scanner) -> Parsed<Self> {
        let (mut header, mut in_bag) = (Self { names: Vec::new(), kinds: Vec::new() }, false);
        loop {
            let keyword = scanner.word()?;
            match keyword.to_ascii_lowercase().as_str() {
                "@data" => return Ok(header),
                "@relation" => {}
                "@end" => in_bag = false,
                "@attribute" => match (unescape(scanner.word()?), Kind::parse(scanner)?, header.kinds.last_mut()) {
                    (_, Kind::Numeric, Some(Kind::Relational(length))) if in_bag => *length += 1,
                    (name, ..) if in_bag => refuse!("the attribute {} of the bag is not numeric", show(&name)),
                    (name, kind, _) => {
                        in_bag = kind == Kind::Relational(0);
                        header.names.push(name);
                        header.kinds.push(kind);
                    }
                },
                _ if scanner.peek().is_none() => refuse!("the file ends before @data"),
                _ => refuse!("expected @relation, @attribute or @data, found {}", show(keyword)),
            }
            scanner.skip_line();
        }
    }

    /// The columns of the label and of the group.
    fn tag_columns(&self, source: Source) -> Parsed<[Option<usize>; 2]> {
        let names: Vec<&str> = self.names.iter().map(String::as_str).collect();
        let bags = self.kinds.iter().filter(|kind| matches!(kind, Kind::Relational(_))).count();
        if bags > 1 {
            refuse!("the file has {bags} relational attributes; only one can be read");
        }
        let named =
            |name: &Option<String>, setting| name.as_ref().map(|name| find_column(&names, name, setting)).transpose();
        source.uses(&[Setting::Label, Setting::Group]);
        let group = named(&source.reader.group_column, Setting::Group)?;
        let others = || (0..names.len()).rev().filter(|&at| Some(at) != group);
        let by_name = others().find(|&at| is_one_of(names[at], "class classattribute label target"));
        let by_kind = others().find(|&at| matches!(&self.kinds[at], Kind::Text(values) if !values.is_empty()));
        let last = others().next().filter(|&at| matches!(self.kinds[at], Kind::Text(_)));
        let label = named(&source.reader.label_column, Setting::Label)?.or(by_name).or(by_kind).or(last);
        let subject = others().find(|&at| Some(at) != label && Role::of(names[at]) == Some(Role::Group));
        Ok([label, group.or(subject)])
    }

    fn recording(
        &self,
        name: String,
        fields: &[&str],
        tags: [Option<usize>; 2],
        channels: &mut Option<Arc<[Channel]>>,
    ) -> Parsed<Recording> {
        if fields.len() != self.kinds.len() {
            refuse!("expected {} values, found {}; is the row cut short?", self.kinds.len(), fields.len());
        }
        let (mut values, mut lines) = (Vec::new(), 1);
        for (at, (field, kind)) in fields.iter().zip(&self.kinds).enumerate() {
            match *kind {
                Kind::Numeric if !tags.contains(&Some(at)) => values.push(text::value(field)?),
                Kind::Relational(length) => {
                    (values, lines) = bag(field, length)?;
                    break;
                }
                _ => {}
            }
        }
        let channels = match channels {
            Some(known) if known.len() != lines => refuse!("expected {} channels, found {lines}", known.len()),
            Some(known) => known,
            None => channels.insert(frames::numbered_channels(lines)?),
        };
        let [label, group] = tags.map(|column| column.map(|at| self.tag(at, fields[at])).transpose());
        let recording = frames::unpadded(name, channels.clone(), values)?;
        Ok(frames::tagged(recording, label?.flatten().as_deref(), group?.flatten().as_deref()))
    }

    fn tag(&self, column: usize, field: &str) -> Parsed<Option<String>> {
        let tag = text::tag(&unescape(field))?;
        match &self.kinds[column] {
            _ if field == "?" => Ok(None),
            Kind::Text(values) if !values.is_empty() && values.binary_search(&tag).is_err() => {
                refuse!("{} is not among the values that {} declares", show(&tag), show(&self.names[column]))
            }
            _ => Ok(Some(tag)),
        }
    }
}

impl Kind {
    fn parse(scanner: &mut Scanner) -> Parsed<Self> {
        scanner.skip_space();
        if scanner.eat(b'{') {
            let mut values = scanner.nominal_values()?;
            values.sort();
            return Ok(Self::Text(values));
        }
        let word = scanner.word()?;
        match word.to_ascii_lowercase().as_str() {
            "numeric" | "real" | "integer" => Ok(Self::Numeric),
            "string" | "date" => Ok(Self::Text(Vec::new())),
            "relational" => Ok(Self::Relational(0)),
            _ => refuse!("{} is not a type of attribute", show(word)),
        }
    }
}

/// The values of a bag, and its number of lines. `\n` ends a line; a real line break does so only where one is full.
fn bag(field: &str, length: usize) -> Parsed<(Vec<f64>, usize)> {
    let (mut values, mut lines) = (Vec::new(), 0);
    for line in field.split("\\n").filter(|line| !line.trim().is_empty()) {
        for (_, piece) in text::lines(line) {
            let piece = piece.strip_suffix("\\r").unwrap_or(piece).trim_matches(',');
            if !piece.is_empty() {
                text::push_listed(piece, &mut values)?;
            }
            lines += usize::from(values.len() == (lines + 1) * length);
        }
        if values.len() != lines * length {
            refuse!("expected {length} frames in channel dim_{lines}, found {}", values.len() - lines * length);
        }
    }
    Ok((values, lines))
}
