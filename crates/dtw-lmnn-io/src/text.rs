//! Lines, words and numbers, as all text formats share them.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

use crate::error::{Fault, Parsed, Place, refuse};

/// UTF-8, or UTF-16 after a byte-order mark. Other bytes become U+FFFD, which does no harm in a comment.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The lines that are not blank, trimmed, each with its place. A line ends at LF, CRLF or CR.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (Place, &str)> + Clone {
    let mut rest = text;
    let all = std::iter::from_fn(move || {
        let end = memchr::memchr2(b'\n', b'\r', rest.as_bytes()).or((!rest.is_empty()).then_some(rest.len()))?;
        let (line, ending) = rest.split_at(end);
        rest = ending.strip_prefix("\r\n").or(ending.get(1..)).unwrap_or_default();
        Some(line.trim())
    });
    all.zip(1..).filter(|(line, _)| !line.is_empty()).map(|(line, number)| (Place::Line(number), line))
}

/// The line that holds the byte at `offset`.
pub(crate) fn place_of(text: &str, offset: usize) -> Place {
    Place::Line(line_breaks(&text.as_bytes()[..offset]) + 1)
}

pub(crate) fn line_breaks(text: &[u8]) -> usize {
    memchr::memchr2_iter(b'\n', b'\r', text).filter(|&at| !text[at..].starts_with(b"\r\n")).count()
}

/// The first word, and the trimmed rest.
pub(crate) fn split_word(text: &str) -> (&str, &str) {
    let end = text.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(text.len());
    (&text[..end], text[end..].trim_ascii_start())
}

/// What follows `prefix`, which is matched in either case.
pub(crate) fn after<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(prefix.len())?;
    head.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// A piece of the input for a message: quoted, short, and without control characters.
pub(crate) fn show(text: &str) -> String {
    let head: String = text.chars().take(60).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("\"{head}{}\"", if text.chars().nth(60).is_some() { "…" } else { "" })
}

/// A column's number and name for a message.
pub(crate) fn title(column: usize, name: &str) -> String {
    if name.is_empty() { (column + 1).to_string() } else { format!("{} ({})", column + 1, show(name)) }
}

/// The first few names, for a message.
pub(crate) fn list(names: &[impl AsRef<str>]) -> String {
    let shown: Vec<_> = names.iter().take(8).map(|name| show(name.as_ref())).collect();
    shown.join(", ") + if names.len() > shown.len() { ", …" } else { "" }
}

/// Names are copied into each of their channels, so a very long one would multiply a file's size.
pub(crate) fn check_name(name: &str) -> Parsed<()> {
    const LONGEST: usize = 1000;
    if name.len() > LONGEST {
        refuse!("the name {} is longer than {LONGEST} bytes", show(name));
    }
    Ok(())
}

/// Refuses a label or group from a file's path that has undecodable letters, since it could not be told from its like.
pub(crate) fn check_spelling(name: &str) -> Parsed<()> {
    if name.contains(char::REPLACEMENT_CHARACTER) {
        refuse!("the name {} is not UTF-8 text, so it cannot be told from others; rename it", show(name));
    }
    Ok(())
}

/// A label, group or id. One with undecodable letters is refused, since it could not be told from its like.
pub(crate) fn tag(text: &str) -> Parsed<String> {
    if text.contains(char::REPLACEMENT_CHARACTER) {
        refuse!("{} is not UTF-8 text; save the file as UTF-8", show(text));
    }
    if text.contains(['\n', '\r']) {
        refuse!("{} runs over a line break; is a closing quote missing?", show(text));
    }
    Ok(unguarded(text))
}

/// A cell's text, without the apostrophe that keeps a spreadsheet from taking it for a formula.
pub(crate) fn unguarded(text: &str) -> String {
    composed(text.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@'])).unwrap_or(text))
}

/// Text with each accent joined to its letter. macOS keeps them apart in file names, which must not split a class.
pub(crate) fn composed(text: &str) -> String {
    if text.is_ascii() { text.into() } else { text.nfc().collect() }
}

/// How programs spell a missing value. The last four are NaN as older Windows C libraries print it.
const GAPS: [&str; 14] =
    ["", "?", "-", "nan", "-nan", "na", "n/a", "#n/a", "null", "none", "-1.#ind", "1.#qnan", "-1.#qnan", "-nan(ind)"];

/// A finite number, or NaN for a gap.
#[inline]
pub(crate) fn parse_value(word: &str) -> Option<f64> {
    match fast_float2::parse::<f64, _>(word) {
        Ok(value) => (!value.is_infinite()).then_some(value),
        Err(_) => parse_unusual(word.trim()),
    }
}

#[cold]
fn parse_unusual(word: &str) -> Option<f64> {
    let unpadded = if word.contains('#') { word.trim_end_matches('0') } else { word };
    if GAPS.iter().any(|gap| gap.eq_ignore_ascii_case(unpadded)) {
        return Some(f64::NAN);
    }
    let word: Cow<str> = if word.is_ascii() { word.into() } else { word.replace('−', "-").into() };
    fast_float2::parse(&*word).ok().filter(|value: &f64| value.is_finite())
}

/// As [`parse_value`], with a fault that quotes the word.
#[inline]
pub(crate) fn value(word: &str) -> Parsed<f64> {
    parse_value(word).ok_or_else(|| Fault::new(format!("{} is not a finite number", show(word.trim()))))
}

/// As [`parse_spaced`], with a fault that quotes the word.
#[inline]
pub(crate) fn spaced_value(word: &str) -> Parsed<f64> {
    parse_spaced(word).map_or_else(|| value(word), Ok)
}

/// A value among words that spaces separate, where a comma can only be a decimal comma.
#[inline]
pub(crate) fn parse_spaced(word: &str) -> Option<f64> {
    parse_value(word).or_else(|| word.contains(',').then(|| parse_value(&word.replace(',', ".")))?)
}

/// Appends the values of a line, which spaces separate, and counts them.
pub(crate) fn push_spaced(line: &str, values: &mut Vec<f64>) -> Parsed<usize> {
    let before = values.len();
    for word in line.split_ascii_whitespace() {
        values.push(spaced_value(word)?);
    }
    Ok(values.len() - before)
}

/// Appends the values of a list, which commas separate, and counts them.
pub(crate) fn push_listed(list: &str, values: &mut Vec<f64>) -> Parsed<usize> {
    let (before, mut start) = (values.len(), 0);
    for end in memchr::memchr_iter(b',', list.as_bytes()).chain([list.len()]) {
        values.push(value(list[start..end].trim_ascii())?);
        start = end + 1;
    }
    Ok(values.len() - before)
}

/// The first `N` words as finite numbers.
pub(crate) fn numbers<'a, const N: usize>(mut words: impl Iterator<Item = &'a str>, what: &str) -> Parsed<[f64; N]> {
    let mut numbers = [0.0; N];
    for number in &mut numbers {
        *number = spaced_value(words.next().unwrap_or_default())?;
        if number.is_nan() {
            refuse!("{what} needs {N} {}", if N == 1 { "number" } else { "numbers" });
        }
    }
    Ok(numbers)
}

/// A count in a header, which some writers spell as `120.00`.
pub(crate) fn count(word: &str, what: &str) -> Parsed<usize> {
    match spaced_value(word) {
        Ok(count) if count >= 0.0 && count.fract() == 0.0 => Ok(count as usize),
        _ => refuse!("{what} must be a whole number, not {}", show(word)),
    }
}
