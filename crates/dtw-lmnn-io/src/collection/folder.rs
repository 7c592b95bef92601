//! Reads a folder's files, and makes labelled takes of them.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use dtw_lmnn_core::{Channel, Recording, Setting, Take, hint};
use rayon::prelude::*;

use super::inventory::{FileRole, Reason};
use super::select::{Selected, select};
use super::{Scan, Scanned, classes, finish, flatten, labels, load, sensors, sequences, tag, walk};
use crate::formats::Json;
use crate::sheet::recognise::Context;
use crate::{Error, Format, source::Source};

/// A file once it is read, or the first of several that were joined.
pub(super) struct File {
    pub(super) path: PathBuf,
    pub(super) format: Option<Format>,
    pub(super) content: Result<Content, Error>,
    /// If others were joined to it, what a pattern may match: the file's name and the recording's, the likelier first.
    names: Vec<PathBuf>,
}

pub(super) enum Content {
    Takes(Vec<Take>),
    /// A frame from OpenPose, which means nothing without those around it.
    Pose(Vec<u8>),
    Skipped(Reason),
}

/// The places of files among the folder's, the [names](File::names) of what they make up, and its takes.
pub(super) type Joined = (Vec<usize>, Vec<PathBuf>, Result<Vec<Take>, Error>);

impl File {
    pub(super) fn takes(&self) -> &[Take] {
        if let Ok(Content::Takes(takes)) = &self.content { takes } else { &[] }
    }

    /// Its recording, if it has just one and is not joined yet.
    pub(super) fn only(&self) -> Option<&Recording> {
        if let ([only], []) = (self.takes(), &self.names[..]) { Some(only.recording()) } else { None }
    }

    fn channel_names(&self) -> Option<Vec<&str>> {
        Some(self.takes().first()?.recording().channels().iter().map(Channel::name).collect())
    }

    fn map(self, change: impl FnOnce(&Path, Vec<Take>) -> Result<Vec<Take>, Error>) -> Self {
        let content = self.content.and_then(|content| match content {
            Content::Takes(takes) => change(&self.path, takes).map(Content::Takes),
            other => Ok(other),
        });
        Self { content, ..self }
    }
}

impl Scan<'_> {
    pub(super) fn folder(&self, folder: Source) -> Result<Scanned, Error> {
        let (root, found) = walk::walk(folder)?;
        let root = folder.at(&root);
        let is_export = |path: &&PathBuf| cfg!(feature = "containers") && path.ends_with("info.labels");
        let exported: Vec<_> =
            found.iter().flatten().filter(is_export).map(|path| labels::exported(root.at(path))).collect();
        let exported: HashMap<_, _> =
            exported.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();

        let files = self.members(root, select(root, found))?;
        let files = sequences::join_frames(root, files);
        let files = files.into_par_iter().map(|file| file.map(|path, takes| finish(root.at(path), takes))).collect();
        let files = sensors::join_sensors(root, files);
        let scanned = classify(root, files, &exported)?;
        if scanned.is_empty() { Err(Error::NoRecordings { path: folder.path.into() }) } else { Ok(scanned) }
    }

    /// Reads the files. One that is in doubt is kept only if it has the channels of one that is not.
    fn members(&self, root: Source, selected: Vec<Selected>) -> Result<Vec<File>, Error> {
        let scratch = root.log.scratch();
        let read = |Selected { path, doubt }| {
            (self.member(if doubt.is_some() { Source { log: &scratch, ..root } } else { root }, path), doubt)
        };
        let files = self.each(selected, read)?;
        let is_any_in_doubt = files.iter().any(|(_, doubt)| doubt.is_some());
        let sure = files.iter().filter(|(_, doubt)| is_any_in_doubt && doubt.is_none());
        let known: HashSet<Vec<&str>> = sure.filter_map(|(file, _)| file.channel_names()).collect();
        let finding = |(file, doubt): &(File, Option<Reason>)| {
            // A column of labels looks like any other without a name.
            let is_telling = |names: &Vec<&str>| *doubt != Some(Reason::Note) || names[0] != "dim_0";
            doubt
                .map(|reason| (reason, file.channel_names().filter(is_telling).is_some_and(|own| known.contains(&own))))
        };
        let findings: Vec<_> = files.iter().map(finding).collect();
        let settle = |((file, _), finding): ((File, _), _)| {
            let file = if matches!(finding, Some((_, true))) { self.member(root, Ok(file.path)) } else { file };
            match (finding, &file.content) {
                (Some((Reason::Note, false)), _) => root.at(&file.path).skip(Reason::Note),
                (_, &Ok(Content::Skipped(reason))) | (Some((reason, false)), _) => root.at(&file.path).skip(reason),
                _ => return Some(file),
            }
            None
        };
        Ok(files.into_par_iter().zip(findings).filter_map(settle).collect())
    }

    fn member(&self, root: Source, path: Result<PathBuf, Error>) -> File {
        let found = path.as_ref().map_or_else(|error| error.path().unwrap_or(root.path), PathBuf::as_path).to_owned();
        let (source, mut format) = (root.at(&found), None);
        let content = path.and_then(|_| load(source, Context::Member)).and_then(|(own, bytes)| {
            Ok(match (*format.insert(own), (own == Format::Json).then(|| Json::of(&bytes))) {
                (Format::Manifest, _) => Content::Skipped(Reason::Manifest),
                (_, Some(None)) if !bytes.is_empty() => Content::Skipped(Reason::UnknownFormat),
                (_, Some(Some(Json::OpenPose))) if cfg!(feature = "containers") => Content::Pose(bytes),
                _ => Content::Takes(self.parse(source, own, &bytes)?),
            })
        });
        File { path: found, format, content, names: Vec::new() }
    }
}

/// Puts each recording that was joined in the place of its first file, and leaves out its other files.
pub(super) fn replace(files: Vec<File>, joined: Vec<Joined>) -> Vec<File> {
    let mut files: Vec<Option<File>> = files.into_iter().map(Some).collect();
    for (members, names, takes) in joined {
        let first = files[members[0]].take();
        members.iter().for_each(|&at| files[at] = None);
        files[members[0]] = first.map(|file| File { content: takes.map(Content::Takes), names, ..file });
    }
    files.into_iter().flatten().collect()
}

/// Labels each take by the pattern, or else by what its file or an export says, or else by its class folder.
fn classify(root: Source, files: Vec<File>, exported: &HashMap<PathBuf, String>) -> Result<Scanned, Error> {
    let with_class = |takes: Vec<Take>, class: Option<&String>| -> Vec<Take> {
        let label =
            |one: Recording| class.filter(|_| one.label().is_none()).into_iter().fold(one, Recording::with_label);
        takes.into_iter().map(|take| take.map(label)).collect()
    };
    let by_name = |file: File| {
        let names = if file.names.is_empty() { vec![file.path.clone()] } else { file.names.clone() };
        file.map(|path, takes| tag(root.at(path), &names, with_class(takes, exported.get(path))))
    };
    let files: Vec<File> = files.into_iter().map(by_name).collect();
    let is_unlabelled = |take: &Take| take.recording().label().is_none() && take.spans().is_empty();
    let unlabelled = files.iter().filter(|file| file.takes().iter().any(is_unlabelled));
    let unlabelled: Vec<&Path> = unlabelled.map(|file| file.names.first().unwrap_or(&file.path).as_path()).collect();
    let level = classes::level(root, &unlabelled).map_err(|fault| fault.in_file(root.path))?;

    let mut overruled = false;
    let by_folder = |File { path, content, names, .. }: File| {
        let class = classes::class_of(root.path, &path, level).map_err(|fault| fault.in_file(&path));
        let takes = content.and_then(|content| {
            let (Content::Takes(takes), class) = (content, class?) else { return Ok(Vec::new()) };
            if let ([only], Some(class), false) = (&takes[..], &class, exported.contains_key(&path)) {
                overruled |= !only.spans().is_empty() || only.recording().label().is_some_and(|own| own != class);
            }
            Ok(with_class(takes, class.as_ref()))
        });
        if takes.is_err() || names.is_empty() {
            root.at(&path).is(if takes.is_ok() { FileRole::Recordings } else { FileRole::Unreadable });
        }
        takes
    };
    let scanned = flatten(files.into_iter().map(by_folder).collect());
    if overruled && root.reader.pattern.is_none() && root.reader.label_column.is_none() {
        let hint = hint!["for their folders', give ", Setting::Pattern.to("'{label}/*'")];
        root.advise("its files have labels of their own, which are used", hint);
    }
    Ok(scanned)
}
