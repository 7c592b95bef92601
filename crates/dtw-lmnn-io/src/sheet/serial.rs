//! Lines as a serial monitor shows them: perhaps a time stamp, then values that may each carry their name.

use crate::text;

/// Splits `10:15:01.020 -> 1,2` or `[2024-05-01 10:15:01] 1,2` into the stamp and the rest. It also tells whether an
/// arrow, a bracket or a colon parts them, and not a mere space.
pub(super) fn split_stamp(line: &str) -> Option<(&str, &str, bool)> {
    let line = line.trim_start_matches(['[', ' ', '\u{feff}']);
    let colon = line.find(|c: char| !c.is_ascii_digit() && !"-/ T".contains(c))?;
    let length = line[colon..].find(|c: char| !c.is_ascii_digit() && !":.".contains(c))?;
    let stamp = line[..colon + length].trim_end_matches(':');
    if stamp.matches(':').count() != 2 || !stamp.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let after = &line[stamp.len()..];
    let marked = ["]", "->", ">", ":"].iter().find_map(|mark| after.trim_start_matches(' ').strip_prefix(mark));
    Some((stamp, marked.or(after.strip_prefix(' '))?.trim_start_matches(' '), marked.is_some()))
}

/// Whether the text after a stamp and a space begins with a value, and not with `PM` or a time zone.
pub(super) fn begins_with_value(rest: &str) -> bool {
    let first = rest.split([',', ';', '|']).next().unwrap_or_default();
    let is_zone = first.len() == 5 && first.starts_with(['+', '-']) && first.ends_with('0') && !first.contains('.');
    first.len() < rest.len() && text::parse_value(first).is_some() && !is_zone
}

/// The names and values of `ax:1,ay:2`, `ax = 1 ay = 2` or `{"ax": 1, "ay": 2}`. `None` if it holds anything else.
pub(super) fn pairs(line: &str) -> Option<Vec<(&str, &str)>> {
    let bare = |text| str::trim_matches(text, [' ', '{', '}', '"', '\'', '>']);
    let mut pairs = Vec::new();
    for mut rest in line.split([',', ';', '|', '\t']).map(bare).filter(|piece| !piece.is_empty()) {
        let before = pairs.len();
        while let Some((name, after)) = rest.split_once([':', '=']) {
            let value;
            (value, rest) = text::split_word(after.trim_start());
            pairs.push((Some(bare(name)).filter(|name| name.starts_with(char::is_alphabetic))?, bare(value)));
        }
        // A unit may follow a value, but a number may not stand by itself.
        if pairs.len() == before || rest.starts_with(|c: char| c.is_ascii_digit() || c == '-') {
            return None;
        }
    }
    (!pairs.is_empty()).then_some(pairs)
}

/// The tag and the values of `Accel: 1, 2`, `(1, 2)` or `Accel: [1, 2]`. `None` if there is neither tag nor bracket.
pub(super) fn unwrap(line: &str) -> Option<(&str, &str)> {
    let is_tag = |tag: &str| tag.starts_with(char::is_alphabetic) && !tag.contains(',');
    let (tag, rest) = line.split_once(':').filter(|(tag, _)| is_tag(tag)).unwrap_or(("", line));
    let bracketed = rest.trim().strip_prefix(['(', '[']).and_then(|rest| rest.strip_suffix([')', ']']));
    let values = bracketed.or((!tag.is_empty()).then_some(rest))?;
    values.split(',').all(|cell| text::parse_value(cell.trim()).is_some()).then_some((tag, values))
}
