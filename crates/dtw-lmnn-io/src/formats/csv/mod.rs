//! A table with a row for each frame, or several.
//!
//! ```text
//! headings ─► draft ─► Cells ─► guess ─► Description ─► parts ─► lanes ─► recordings
//!             └──── looks and decides ───┘             └──── decides nothing ────┘
//! ```

pub(crate) mod cells;
pub(crate) mod guess;
pub(crate) mod lanes;
mod parts;
pub(crate) mod recording;
mod timeline;

use dtw_lmnn_core::Take;

use super::{optitrack, qualisys, vicon};
use crate::sheet::{Row, Sheet, TITLE_ROWS, layout::Layout};
use crate::{error::Parsed, source::Source};
pub(crate) use {lanes::key_name, parts::takes};

pub(crate) fn parse(source: Source, text: &str) -> Parsed<Vec<Take>> {
    let sheet = Sheet::new(source, text);
    let head: Vec<Row> = sheet.rows().owned().take(TITLE_ROWS).collect();
    let export = match () {
        () if vicon::announced(&head) => vicon::parse,
        () if optitrack::announced(&head) => optitrack::parse,
        () if qualisys::announced(&sheet, &head) => qualisys::parse,
        () => return plain(source, &sheet, false),
    };
    Ok(vec![Take::new(export(source, &sheet)?)])
}

fn plain(source: Source, sheet: &Sheet, is_long: bool) -> Parsed<Vec<Take>> {
    let layout = Layout::new(source, sheet)?;
    let (description, cells) = guess::describe(source, &layout, is_long)?;
    takes(source, &description, &cells)
}

/// Many recordings in one table, which id columns tell apart.
pub(crate) mod long {
    use super::*;

    pub(crate) fn parse(source: Source, text: &str) -> Parsed<Vec<dtw_lmnn_core::Recording>> {
        Ok(plain(source, &Sheet::new(source, text), true)?.into_iter().flat_map(Take::into_trials).collect())
    }
}
