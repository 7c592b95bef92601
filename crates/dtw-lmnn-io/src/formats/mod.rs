//! One module for each format. These parse bytes, and never open a file.

pub(crate) mod amc;
pub(crate) mod asf;
mod ts;

use dtw_lmnn_core::Recording;

use crate::error::{Parsed, refuse};
use crate::{Format, source::Source, text::decode};

pub(crate) fn parse(format: Format, source: Source, bytes: &[u8]) -> Parsed<Vec<Recording>> {
    match format {
        Format::Amc => Ok(vec![amc::parse(source, &decode(bytes), None)?]),
        Format::Ts => ts::parse(source, &decode(bytes)),
        _ => refuse!("{format} files are not supported"),
    }
}
