//! NumPy's archive of named arrays.

use dtw_lmnn_core::Recording;

use super::named::{self, Value};
use super::npy;
use crate::collection::pattern::Tags;
use crate::error::Parsed;
use crate::{packed, source::Source};

/// Labels from `outside` take the place of the archive's own.
pub(crate) fn parse(source: Source, bytes: &[u8], outside: &[Tags]) -> Parsed<Vec<Recording>> {
    let archive = packed::open_zip(bytes)?;
    let names = archive.file_names().filter_map(|name| Some(name.ok()?.strip_suffix(".npy")?.into())).collect();
    let get = |name: &str| {
        let mut archive = archive.clone();
        let entry = archive.by_name(&format!("{name}.npy")).map_err(packed::zip_fault)?;
        let size = entry.size();
        packed::charge(source, size)?;
        Ok(Value::Array(npy::parse(&packed::unpack(entry, size)?)?.into_owned()))
    };
    named::read(source, names, get, outside)
}
