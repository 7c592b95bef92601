//! Tables that a spreadsheet may open.

use std::io::Write;

use crate::escape::{printable, printable_lines};

/// `text` as a cell that a spreadsheet will not run as a formula, nor turn into another number or a date.
/// Such text gets a leading apostrophe. Whole numbers, which show as they are written, do not.
pub fn text(text: &str) -> String {
    let whole = text.len() < 12 && text.parse::<i64>().is_ok_and(|number| number.to_string() == text);
    let formula = text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r', '\n']);
    let numeric = text.contains(|c: char| c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_digit() || "-+/.,:eE% ".contains(c));
    if (formula || numeric) && !whole { format!("'{}", printable_lines(text)) } else { printable_lines(text) }
}

/// Writes rows whose users' text has been through [`text`].
pub fn write(out: impl Write, delimiter: u8, rows: impl IntoIterator<Item = Vec<String>>) -> std::io::Result<()> {
    let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(out);
    // Tools that read TSV know no quotes.
    let cell = |cell: String| if delimiter == b'\t' { printable(&cell) } else { cell };
    rows.into_iter().try_for_each(|row| writer.write_record(row.into_iter().map(cell)))?;
    writer.flush()
}

/// The first two rows of what [`write()`] wrote, with a comma or a tab as its delimiter.
pub fn first_rows(bytes: &[u8]) -> [Vec<String>; 2] {
    let delimiter = bytes.iter().copied().find(|byte| b",\t".contains(byte)).unwrap_or(b',');
    let reader = csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(bytes);
    let mut rows = reader.into_records().map_while(Result::ok);
    std::array::from_fn(|_| rows.next().iter().flatten().map(String::from).collect())
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_what_a_spreadsheet_would_change_is_guarded() {
        for guarded in ["=1+1", " @SUM(A1)", "-walk", "+1", "007", "1-2", "1e5", "\tx"] {
            assert_eq!(super::text(guarded), format!("'{guarded}"));
        }
        for plain in ["walk", "3", "-1", "02_01.amc", "a=b", ""] {
            assert_eq!(super::text(plain), plain);
        }
    }
}
