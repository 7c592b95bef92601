//! Writes found stretches as a manifest, which every command reads.

use std::{ops::Range, path::Path};

use dtw_lmnn::{Labels, Recording};

use super::{Destination, kinds};
use crate::{failure::Failure, text::printable};

/// A stretch of a take's file.
pub(crate) struct Row<'a> {
    /// The file's path.
    pub(crate) path: &'a str,
    /// What gives the group and the other columns.
    pub(crate) take: &'a Recording,
    pub(crate) label: Option<&'a str>,
    pub(crate) frames: Range<usize>,
    pub(crate) score: f64,
}

impl Row<'_> {
    fn others(&self) -> impl Iterator<Item = (&str, &str)> {
        let take_label = self.take.label().filter(|&own| Some(own) != self.label).map(|label| ("take_label", label));
        let attributes = self.take.attributes().iter().map(|(name, value)| (&**name, &**value));
        self.take.group().map(|group| ("group", group)).into_iter().chain(take_label).chain(attributes)
    }
}

/// The reader takes off the apostrophe that guards a formula, but not the one that guards a number.
fn cell(text: &str) -> String {
    let is_formula = text.starts_with(['=', '+', '-', '@']) && !text.parse::<f64>().is_ok_and(f64::is_finite);
    format!("{}{}", if is_formula { "'" } else { "" }, printable(text))
}

impl Destination {
    /// A take within the manifest's folder is named from there, so that they can move together. Any other is named in full.
    pub(crate) fn write_manifest(&self, rows: &[Row]) -> Result<(), Failure> {
        let folder = std::path::absolute(&self.path).ok().and_then(|path| path.parent()?.canonicalize().ok());
        let others = Labels::new(rows.iter().flat_map(Row::others).map(|(name, _)| name));
        let header = kinds::EVENT_COLUMNS.into_iter().chain(others.names().iter().map(String::as_str));
        let mut sheet = vec![header.map(cell).collect()];
        for row @ Row { path, label, frames, score, .. } in rows {
            let refusal = |_| Failure::Refused(format!("no manifest can name {path}, which is not a file of its own"));
            let take = Path::new(path).canonicalize().map_err(refusal)?;
            let name = folder
                .as_ref()
                .and_then(|folder| take.strip_prefix(folder).ok())
                .unwrap_or(&take)
                .display()
                .to_string();
            let name = if name.starts_with(['=', '+', '-', '@']) { format!("./{name}") } else { name };
            let [first, last] = [frames.start + 1, frames.end].map(|frame| frame.to_string());
            let other = |name: &String| {
                row.others().find(|other| other.0 == name).map(|other| cell(other.1)).unwrap_or_default()
            };
            let known = [name, cell(label.unwrap_or_default()), first, last, format!("{score:.3}")];
            sheet.push(known.into_iter().chain(others.names().iter().map(other)).collect());
        }
        self.write_sheet(sheet)
    }
}
