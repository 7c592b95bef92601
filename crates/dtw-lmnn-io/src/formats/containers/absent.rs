//! Stands in for the formats of the `containers` feature when it is off, and refuses them.

use dtw_lmnn_core::Recording;

use crate::collection::pattern::Tags;
use crate::{error::Parsed, packed::lacks_feature, source::Source};

pub(crate) fn parse_json(_: Source, _: &[u8]) -> Parsed<Recording> {
    Err(lacks_feature())
}

pub(crate) fn edge_impulse_labels(_: &[u8]) -> Parsed<Vec<(String, String)>> {
    Err(lacks_feature())
}

pub(crate) mod mat {
    use super::*;

    pub(crate) fn parse(_: Source, _: &[u8], _: &[Tags]) -> Parsed<Vec<Recording>> {
        Err(lacks_feature())
    }
}

pub(crate) mod openpose {
    use super::*;

    pub(crate) fn rows(_: Source, _: &[(Source, usize, &[u8])]) -> Result<(Vec<String>, Vec<Vec<f64>>), crate::Error> {
        Ok(Default::default())
    }
}

pub(crate) mod xlsx {
    use super::*;

    pub(crate) fn sheets(_: Source, _: &[u8]) -> Parsed<Vec<(String, Option<Vec<u8>>)>> {
        Err(lacks_feature())
    }
}
