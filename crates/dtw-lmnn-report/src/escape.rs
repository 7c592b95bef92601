//! Keeps a name from a file from driving a terminal, forging a line or a column, or reordering the text around it.

/// Whether a character acts on the text around it, or hides in it. The joiners that Persian and emoji need do neither.
fn is_hidden(letter: char) -> bool {
    letter.is_control()
        || matches!(letter,
            '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' // direction
            | '\u{2028}' | '\u{2029}' // line and paragraph breaks
            | '\u{ad}' | '\u{180e}' | '\u{200b}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}' // no width
            | '\u{2060}'..='\u{206f}' // more of no width, and of direction
            | '\u{fff9}'..='\u{fffb}' | '\u{fffe}' | '\u{ffff}') // not for interchange
}

fn escaped(text: &str, kept: &[char], escape: fn(char) -> String) -> String {
    text.chars().fold(String::with_capacity(text.len()), |mut shown, letter| {
        if is_hidden(letter) && !kept.contains(&letter) {
            shown += &escape(letter)
        } else {
            shown.push(letter)
        }
        shown
    })
}

/// `text` on one line, with each hidden character spelled out, as in `\t` and `\u{202e}`.
pub fn printable(text: &str) -> String {
    escaped(text, &[], |letter| letter.escape_default().collect())
}

/// The same for a page or a quoted cell, where tabs and line breaks do no harm.
pub(crate) fn printable_lines(text: &str) -> String {
    escaped(text, &['\t', '\n', '\r'], |letter| letter.escape_default().collect())
}

/// The same JSON value, with no hidden character left raw. JSON itself asks that only of those below a space.
pub fn safe_json(json: &str) -> String {
    escaped(json, &['\n'], |letter| {
        letter.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect()
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn hidden_characters_are_spelled_out_and_json_keeps_its_value() {
        let name = "a\tb\n\u{1b}\u{9b}\u{202e}\u{e0041} é\u{200c}";
        assert_eq!(super::printable(name), "a\\tb\\n\\u{1b}\\u{9b}\\u{202e}\\u{e0041} é\u{200c}");
        let json = super::safe_json(&serde_json::to_string(name).unwrap());
        assert!(!json.chars().any(super::is_hidden), "{json}");
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), name);
    }
}
