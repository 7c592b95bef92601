//! Many recordings in one table, which id columns tell apart. Their rows may come in any order.

use std::collections::{HashMap, HashSet};

use dtw_lmnn_core::{Recording, Setting};

use super::columns::{Columns, Frames};
use crate::error::{Parsed, refuse};
use crate::sheet::{Sheet, layout::Layout, roles};
use crate::text::{self, show};
use crate::{confidence, frames, source::Source};

#[derive(Default)]
struct Trial {
    id: Vec<String>,
    label: Option<String>,
    group: Option<String>,
    frames: Frames,
}

pub(crate) fn parse(source: Source, text: &str) -> Parsed<Vec<Recording>> {
    let sheet = Sheet::new(text);
    let layout = Layout::new(source, &sheet)?;
    let columns = Columns::new(source, &layout)?;
    source.uses(&[Setting::Id]);
    if columns.id.is_empty() {
        refuse!(["no column is named id or trial; name the recordings' column with ", Setting::Id]);
    }

    // Each subject may have a trial 1 of their own.
    let mut index: HashMap<(Vec<String>, Option<String>), usize> = HashMap::new();
    let (mut trials, mut current) = (Vec::<Trial>::new(), 0);
    layout.for_each_row(source, |row| {
        let group = columns.group.map(|at| row.cell(at));
        if !trials.get(current).is_some_and(|trial| {
            trial.id.iter().eq(columns.id.iter().map(|&at| row.cell(at))) && trial.group.as_deref() == group
        }) {
            let id: Vec<String> = columns.id.iter().map(|&at| layout.tag(row, at)).collect::<Parsed<_>>()?;
            let group = columns.group.map(|at| layout.tag(row, at)).transpose()?;
            current = *index.entry((id.clone(), group.as_deref().map(roles::plain))).or_insert(trials.len());
            match trials.get(current) {
                None => trials.push(Trial { id, group, ..Trial::default() }),
                Some(trial) if trial.group == group => {}
                Some(trial) => {
                    let spellings =
                        text::list(&[&trial.group, &group].map(|group| group.as_deref().unwrap_or_default()));
                    refuse!("the recording {} has its group spelled in two ways: {spellings}", trial.title());
                }
            }
        }
        let trial = &mut trials[current];
        trial.agree_on_label(columns.label.map_or("", |at| row.cell(at)))?;
        columns.read(row, &mut trial.frames)?;
        frames::check_frames(trial.frames.count)
    })?;

    let has_longer = trials.iter().any(|trial| trial.frames.count > 2);
    if let Some(stray) = trials.iter().find(|trial| trial.frames.count == 1 && has_longer) {
        source.warn(format_args!("the recording {} has only one frame; is its id or group mistyped?", stray.title()));
    }
    let ids_are_unique = index.keys().map(|(id, _)| id).collect::<HashSet<_>>().len() == trials.len();
    let finish = |mut trial: Trial| {
        let prefix = trial.group.as_ref().filter(|_| !ids_are_unique).map(|group| format!("{group}/"));
        let name = source.name_of(format_args!("{}{}", prefix.unwrap_or_default(), trial.id.join("/")));
        trial.sort_by_time(columns.width())?;
        let recording = columns.recording(source, name, trial.frames)?;
        Ok(frames::tagged(recording, trial.label.as_deref(), trial.group.as_deref()))
    };
    confidence::mask(source, trials.into_iter().map(finish).collect::<Parsed<_>>()?)
}

impl Trial {
    /// Its id for a message.
    fn title(&self) -> String {
        show(&self.id.join("/"))
    }

    fn agree_on_label(&mut self, cell: &str) -> Parsed<()> {
        if cell.is_empty() || self.label.as_deref() == Some(cell) {
            return Ok(());
        }
        let label = text::tag(cell)?;
        match self.label.replace(label.clone()).filter(|known| *known != label) {
            None => Ok(()),
            Some(known) => refuse!([
                format!("the recording {} has the labels {} and {}", self.title(), show(&known), show(&label)),
                "; if each class numbers its trials afresh, name both columns, as in ",
                Setting::Id.to("activity,trial"),
                "; to cut it where the label changes, use ",
                Setting::Format.to("csv"),
            ]),
        }
    }

    /// A long table may have been sorted by any column.
    fn sort_by_time(&mut self, width: usize) -> Parsed<()> {
        let Frames { stamps, values, count } = &mut self.frames;
        if stamps.is_sorted() || stamps.iter().any(|stamp| stamp.is_nan()) {
            return Ok(());
        }
        let mut order: Vec<usize> = (0..*count).collect();
        order.sort_by(|&a, &b| stamps[a].total_cmp(&stamps[b]));
        *values = order.iter().flat_map(|&frame| &values[frame * width..][..width]).copied().collect();
        stamps.sort_by(f64::total_cmp);
        if let Some(&[time, _]) = stamps.windows(2).find(|pair| pair[0] == pair[1]) {
            refuse!(
                "the recording {} comes to the time {time} twice; give each recording an id of its own",
                self.title()
            );
        }
        Ok(())
    }
}
