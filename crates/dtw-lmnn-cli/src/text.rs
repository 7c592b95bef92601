//! Formatting for the terminal, in the words that the report uses.

pub(crate) use dtw_lmnn_report::text::*;

/// Text that is safe to print. Its tabs and line breaks are ours, and never come from a name.
pub(crate) struct Lines(pub(crate) String);

/// One line. Line breaks at its ends are kept, for the blank lines around it.
impl<T: AsRef<str>> From<T> for Lines {
    fn from(text: T) -> Self {
        let (text, line) = (text.as_ref(), text.as_ref().trim_matches('\n'));
        Self(text.replacen(line, &printable(line), 1))
    }
}

/// One line of cells, parted by tabs.
pub(crate) fn columns(cells: &[&str]) -> Lines {
    Lines(cells.iter().map(|cell| printable(cell)).collect::<Vec<_>>().join("\t"))
}

/// Indented rows, with the first column aligned left and the others right.
pub(crate) fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Lines {
    let rows = [header.iter().map(|&cell| cell.into()).collect()].into_iter().chain(rows);
    let rows: Vec<Vec<String>> =
        rows.map(|row: Vec<String>| row.iter().map(|cell| printable(cell)).collect()).collect();
    let width =
        |at: usize| rows.iter().filter_map(|row| row.get(at)).map(|cell| cell.chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..header.len()).map(|at| width(at).min(200)).collect();
    let line = |row: &Vec<String>| {
        let cell = |(at, (cell, &width)): (usize, (&String, &usize))| {
            if at == 0 { format!("  {cell:<width$}") } else { format!("  {cell:>width$}") }
        };
        row.iter().zip(&widths).enumerate().map(cell).collect::<String>().trim_end().to_owned()
    };
    Lines(rows.iter().map(line).collect::<Vec<_>>().join("\n"))
}
