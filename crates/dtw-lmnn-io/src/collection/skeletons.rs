//! Finds the ASF skeleton of an AMC file.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use dtw_lmnn_core::{Recording, hint};

use super::files;
use super::inventory::FileRole;
use super::walk::is_hidden;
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
        let (absolute, real) = (std::path::absolute(source.path).ok(), source.path.canonicalize().ok());
        // Folders keep the names that the user gave them, as far up as those go.
        let mut named = source.path.ancestors().skip(1).take_while(|folder| folder.file_name().is_some());
        let own = absolute.iter().flat_map(|path| above(path)).map(|folder| named.next().unwrap_or(folder));
        let folders =
            own.chain(real.iter().filter(|&real| Some(real) != absolute.as_ref()).flat_map(|path| above(path)));
        let listings: Vec<_> = folders.map(|folder| self.list(source.at(folder))).collect();

        if let Some(named) = listings.iter().find_map(|listing| named_for(source.path, text, listing)) {
            let skeleton = self
                .load(source, named)
                .map_err(|error| Fault::new(hint!["its skeleton is at fault: ", error.message()]));
            let read = skeleton.and_then(|skeleton| parse(Some(&skeleton)));
            return read.map_err(|fault| fault.in_file(source.path));
        }
        // A lone skeleton nearby is only a guess, so it is used if it fits.
        let lone = listings.iter().take(2).find(|listing| !listing.is_empty()).filter(|listing| listing.len() == 1);
        let guessed = lone.and_then(|listing| parse(Some(&*self.load(source, &listing[0]).ok()?)).ok());
        guessed.map_or_else(|| parse(None), Ok).map_err(|fault| fault.in_file(source.path))
    }

    /// Finds skeletons whose bones turn about other axes than the first one's, so that equal angles are unequal poses.
    /// Nothing right can be learned from them.
    pub(super) fn compare(&self, source: Source) -> Result<(), Error> {
        let parsed = self.parsed.lock().unwrap_or_else(PoisonError::into_inner);
        let Some((first_path, first)) = parsed.first_key_value() else { return Ok(()) };
        for (path, other) in parsed.iter() {
            let Some(bone) = other.bone_with_other_axis(first) else { continue };
            let (bone, first) = (text::show(bone), first_path.display());
            let why = format!(
                "the axis line of {bone} differs from that in {first}, so their angles are not comparable; \
                 export all trials with one skeleton's axes, or as marker positions"
            );
            source.at(path).unfit_to_learn(hint![why]).map_err(|fault| fault.in_file(path))?;
        }
        Ok(())
    }

    fn list(&self, folder: Source) -> Arc<[PathBuf]> {
        let is_skeleton = |path: &PathBuf| packed::extension(path) == "asf" && !is_hidden(path);
        let list = || files::list(folder).into_iter().flatten().map(|(path, _)| path).filter(is_skeleton).collect();
        self.listings
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(folder.path.into())
            .or_insert_with(list)
            .clone()
    }

    fn load(&self, source: Source, path: &Path) -> Result<Arc<asf::Asf>, Error> {
        let mut parsed = self.parsed.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = parsed.get(path) {
            return Ok(known.clone());
        }
        let bytes = files::read(source.at(path))?;
        let skeleton = Arc::new(asf::parse(&text::decode(&bytes)).map_err(|fault| fault.in_file(path))?);
        source.at(path).is(FileRole::Skeleton);
        parsed.insert(path.into(), skeleton.clone());
        Ok(skeleton)
    }
}

fn above(trial: &Path) -> impl Iterator<Item = &Path> {
    trial.ancestors().skip(1).take(FOLDERS_SEARCHED)
}

/// The skeleton with the longest name that begins the trial's (`07.asf` for `07_01.amc`), or else the one that the
/// trial's first line names.
fn named_for<'a>(trial: &Path, text: &str, skeletons: &'a [PathBuf]) -> Option<&'a PathBuf> {
    let stem = |path: &Path| packed::stem(path).to_lowercase();
    let trial = stem(trial);
    let begins = |skeleton: &&PathBuf| {
        trial.strip_prefix(&stem(skeleton)).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
    };
    skeletons.iter().filter(begins).max_by_key(|skeleton| stem(skeleton).len()).or_else(|| {
        let stated = text::after(text::lines(text).next()?.1, "#!OML:ASF")?.rsplit(['\\', '/']).next()?.trim();
        skeletons.iter().find(|skeleton| skeleton.file_name().is_some_and(|name| name.eq_ignore_ascii_case(stated)))
    })
}
