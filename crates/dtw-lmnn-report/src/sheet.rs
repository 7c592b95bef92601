//! Tables that a spreadsheet may open.

use std::io::Write;

use dtw_lmnn::nalgebra::DMatrix;

/// `text` as a cell that a spreadsheet will not run as a formula, nor turn into another number or a date.
/// Such text gets a leading apostrophe. Whole numbers, which show as they are written, do not.
pub fn text(text: &str) -> String {
    let whole = text.len() < 12 && text.parse::<i64>().is_ok_and(|number| number.to_string() == text);
    let formula = text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r', '\n']);
    let numeric = text.contains(|c: char| c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_digit() || "-+/.,:eE% ".contains(c));
    if (formula || numeric) && !whole { format!("'{text}") } else { text.into() }
}

/// The rows of a matrix whose `rows` and `columns` are named samples, header first.
pub fn matrix(rows: &[&str], columns: &[&str], values: &DMatrix<f64>) -> impl Iterator<Item = Vec<String>> {
    let header = ["sample"].iter().chain(columns).map(|name| text(name)).collect();
    let row = |(at, name): (usize, &&str)| {
        [text(name)].into_iter().chain(values.row(at).iter().map(f64::to_string)).collect()
    };
    [header].into_iter().chain(rows.iter().enumerate().map(row))
}

/// Writes rows whose users' text has been through [`text`].
pub fn write(out: impl Write, rows: impl IntoIterator<Item = Vec<String>>) -> std::io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    rows.into_iter().try_for_each(|row| writer.write_record(row))?;
    writer.flush()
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
