//! One module for each format. These parse bytes, and never open a file.

pub(crate) mod amc;
mod arff;
pub(crate) mod arrays;
pub(crate) mod asf;
mod bvh;
mod c3d;
#[cfg_attr(not(feature = "containers"), path = "containers/absent.rs")]
pub(crate) mod containers;
pub(crate) mod csv;
mod export;
pub(crate) mod manifest;
pub(crate) mod mot;
pub(crate) mod optitrack;
mod points;
pub(crate) mod qualisys;
pub(crate) mod table;
pub(crate) mod trc;
pub(crate) mod ts;
pub(crate) mod ucr;
pub(crate) mod vicon;

use dtw_lmnn_core::Take;

use crate::error::{Parsed, refuse};
use crate::{Format, source::Source, text::decode};
use arrays::{axes, npy, npz};

/// The layouts of JSON that are read.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Json {
    OpenPose,
    EdgeImpulse,
}

impl Json {
    /// The layout that a file's keys announce.
    pub(crate) fn of(bytes: &[u8]) -> Option<Self> {
        let text = decode(bytes);
        let has = |key: &str| text.contains(key);
        let is_nobody = || text.split_once("\"people\"").is_some_and(|(_, rest)| !rest.contains(char::is_numeric));
        match () {
            () if has("\"payload\"") && has("\"sensors\"") => Some(Self::EdgeImpulse),
            () if has("\"people\"") && (has("_keypoints") || has("\"version\"") || is_nobody()) => Some(Self::OpenPose),
            () => None,
        }
    }
}

pub(crate) fn parse(format: Format, source: Source, bytes: &[u8]) -> Parsed<Vec<Take>> {
    if bytes.is_empty() {
        refuse!("the file is empty");
    }
    let recordings = match format {
        Format::Amc => vec![amc::parse(source, &decode(bytes), None)?],
        Format::Bvh => vec![bvh::parse(source, &decode(bytes))?],
        Format::C3d => vec![c3d::parse(source, bytes)?],
        Format::Trc => vec![trc::parse(source, &decode(bytes))?],
        Format::Csv | Format::Table => return csv::parse(source, &decode(bytes)),
        Format::Long => csv::long::parse(source, &decode(bytes))?,
        Format::Ts => ts::parse(source, &decode(bytes))?,
        Format::Arff => arff::parse(source, &decode(bytes))?,
        Format::Ucr => ucr::parse(source, &decode(bytes), true)?,
        Format::Npy => axes::recordings(source, &npy::parse(bytes)?, &[])?,
        Format::Npz => npz::parse(source, bytes, &[])?,
        Format::Mat => containers::mat::parse(source, bytes, &[])?,
        Format::Json => vec![containers::parse_json(source, bytes)?],
        Format::Mot => vec![mot::parse(source, &decode(bytes))?],
        Format::Manifest => {
            let listed = manifest::parse(source, &decode(bytes))?.len();
            refuse!("this is a manifest of {listed} trials, which must be named by itself to be read")
        }
    };
    Ok(recordings.into_iter().map(Take::new).collect())
}
