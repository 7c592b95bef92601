//! A plain table with a row for each frame: of one take, or of many recordings that an id column tells apart.

mod columns;
pub(super) mod long;
mod runs;

use dtw_lmnn_core::Take;

use super::{optitrack, qualisys, vicon};
use crate::sheet::{Row, Sheet, TITLE_ROWS};
use crate::{error::Parsed, source::Source};

pub(super) fn parse(source: Source, text: &str) -> Parsed<Vec<Take>> {
    let sheet = Sheet::new(text);
    let head: Vec<Row> = sheet.rows().owned().take(TITLE_ROWS).collect();
    let export = match () {
        () if vicon::announced(&head) => vicon::parse,
        () if optitrack::announced(&head) => optitrack::parse,
        () if qualisys::announced(&sheet, &head) => qualisys::parse,
        () => return runs::parse(source, &sheet),
    };
    Ok(vec![Take::new(export(source, &sheet)?)])
}
