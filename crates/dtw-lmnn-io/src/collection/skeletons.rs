//! Finds the ASF skeleton of an AMC file.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use dtw_lmnn_core::Recording;

use super::folder::{stem, visible_entries};
use crate::error::Fault;
use crate::formats::{amc, asf};
use crate::{Error, packed, source::Source, text};

/// The file's own folder, and three above it: enough for `set/train/class/subject/trial.amc`.
const FOLDERS_SEARCHED: usize = 4;

/// Lists each folder once, and parses each skeleton once, so that trials share it.
#[derive(Default)]
pub(super) struct Skeletons {
    listings: Mutex<HashMap<PathBuf, Arc<[PathBuf]>>>,
    parsed: Mutex<BTreeMap<PathBuf, Arc<asf::Asf>>>,
}

impl Skeletons {
    pub(super) fn read_amc(&self, source: Source, text: &str) -> Result<Recording, Error> {
        let parse = |asf: Option<&asf::Asf>| amc::parse(source, text, asf);
        // A trial may be a link into a database that keeps the skeletons.
        let places = [std::path::absolute(source.path), source.path.canonicalize()];
        let folders = places.iter().flatten().flat_map(|path| path.ancestors().skip(1).take(FOLDERS_SEARCHED));
        let listings: Vec<_> = folders.map(|folder| self.list(folder)).collect();

        if let Some(named) = listings.iter().find_map(|listing| named_for(source.path, text, listing)) {
            let skeleton =
                self.load(source, named).map_err(|error| Fault::new(format!("its skeleton is at fault: {error}")));
            let read = skeleton.and_then(|skeleton| parse(Some(&skeleton)));
            return read.map_err(|fault| fault.in_file(source.path));
        }
        // A lone skeleton nearby is only a guess, so it is used if it fits.
        let lone = listings.iter().take(2).find(|listing| !listing.is_empty()).filter(|listing| listing.len() == 1);
        let guessed = lone.and_then(|listing| parse(Some(&*self.load(source, &listing[0]).ok()?)).ok());
        guessed.map_or_else(|| parse(None), Ok).map_err(|fault| fault.in_file(source.path))
    }

    /// Warns of skeletons whose bones turn about other axes than the first one's, so that equal angles are unequal poses.
    pub(super) fn compare(&self, source: Source) {
        let parsed = self.parsed.lock().unwrap_or_else(PoisonError::into_inner);
        let Some((first_path, first)) = parsed.first_key_value() else { return };
        for (path, other) in parsed.iter() {
            if let Some(bone) = other.bone_with_other_axis(first) {
                Source { path, ..source }.warn(format_args!(
                    "the axis line of {} differs from that in {}, so their angles are not comparable",
                    text::show(bone),
                    first_path.display()
                ));
            }
        }
    }

    fn list(&self, folder: &Path) -> Arc<[PathBuf]> {
        let list =
            || visible_entries(folder).into_iter().flatten().filter(|path| packed::extension(path) == "asf").collect();
        self.listings.lock().unwrap_or_else(PoisonError::into_inner).entry(folder.into()).or_insert_with(list).clone()
    }

    fn load(&self, source: Source, path: &Path) -> Result<Arc<asf::Asf>, Error> {
        let mut parsed = self.parsed.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = parsed.get(path) {
            return Ok(known.clone());
        }
        let bytes = source.reader.bytes_of(path)?;
        let skeleton = Arc::new(asf::parse(&text::decode(&bytes)).map_err(|fault| fault.in_file(path))?);
        parsed.insert(path.into(), skeleton.clone());
        Ok(skeleton)
    }
}

/// The skeleton with the longest name that begins the trial's (`07.asf` for `07_01.amc`), or else the one that the
/// trial's first line names.
fn named_for<'a>(trial: &Path, text: &str, skeletons: &'a [PathBuf]) -> Option<&'a PathBuf> {
    let trial = stem(trial);
    let begins = |skeleton: &&PathBuf| {
        trial.strip_prefix(&stem(skeleton)).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
    };
    skeletons.iter().filter(begins).max_by_key(|skeleton| stem(skeleton).len()).or_else(|| {
        let stated = text::after(text::lines(text).next()?.1, "#!OML:ASF")?.rsplit(['\\', '/']).next()?.trim();
        skeletons.iter().find(|skeleton| skeleton.file_name().is_some_and(|name| name.eq_ignore_ascii_case(stated)))
    })
}
