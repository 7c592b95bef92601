//! Cuts whole takes into their repetitions.

use std::{ops::Range, sync::Arc, sync::atomic::AtomicU64, sync::atomic::Ordering::Relaxed};

use dtw_lmnn_core::{Labels, Monitor, Recording, Silent, Span, Step, Take, Warning, WarningKind, parallel::*, stats};
use dtw_lmnn_prepare::{Posture, Preparation, Preparer};
use dtw_lmnn_repetitions::{Frames, Repetition, cut_alike, discover};

use crate::feed::{self, Levels};
use crate::templates::{Templates, units};
use crate::verdict::{Found, Set, best};
use crate::{Cut, Error, StreamModel};

/// A cycle at the edge of a take is whole if it has this share of the median length.
const WHOLE: f64 = 0.95;

dtw_lmnn_core::settings! {
    /// The settings for cutting takes into repetitions. By default it finds the repeated movement itself.
    #[derive(Debug, Clone)]
    pub struct Cutter {
        /// Has it follow the templates of a model.
        like: Option<StreamModel> = None, with_like(model: StreamModel) => Some(model);
        /// Sets how takes are prepared if there is no model. Its posture is [`Posture::Auto`] unless it says otherwise.
        preparation: Preparation = Preparation::default(), with_preparation(preparation: Preparation) => preparation;
        /// Sets who hears of progress and warnings, and may cancel.
        monitor: Arc<dyn Monitor> = Arc::new(Silent), with_monitor(monitor: Arc<dyn Monitor>) => monitor;
    }
}

/// A take as it is searched: its runs end to end, without its long gaps.
pub(crate) struct Prepared {
    pub(crate) levels: Frames,
    /// For each tick, the number of its run and its frames in the take.
    pub(crate) ticks: Vec<(usize, Range<usize>)>,
}

impl Prepared {
    fn new(preparer: &Preparer, take: &Recording, steady: f64, monitor: &dyn Monitor) -> Result<Self, Error> {
        let (mut levels, mut values, mut ticks) = (Levels::new(preparer), Vec::new(), Vec::new());
        preparer.check_stance(&preparer.with_auxiliary_columns(take))?;
        let warnings = feed::each_run(preparer, take, steady, |feed, run| {
            let number = ticks.len();
            ticks.extend((0..run.len()).map(|tick| (number, feed.frames_of(&(tick..tick + 1)))));
            values.extend(run.iter().flat_map(|tick| levels.push(tick)));
        })?;
        warnings.into_iter().for_each(|warning| monitor.warn(warning));
        Ok(Self { levels: Frames::from_vec(preparer.channels().len(), ticks.len(), values), ticks })
    }

    /// A repetition's frames in the take; `None` if a long gap lies within its movement.
    pub(crate) fn frames_of(&self, one: &Repetition) -> Option<Range<usize>> {
        let run = Some(self.ticks[one.movement.start].0).filter(|&run| run == self.ticks[one.movement.end - 1].0)?;
        let mut own = self.ticks[one.frames.clone()].iter().filter(|tick| tick.0 == run).map(|tick| &tick.1);
        let first = own.next()?;
        Some(first.start..own.next_back().unwrap_or(first).end)
    }
}

struct Searched {
    prepared: Prepared,
    found: Vec<Repetition>,
    class: Option<usize>,
    /// The events of each class, if the judge was asked.
    events: Option<Vec<Vec<Repetition>>>,
    /// The one that is drawn.
    channel: usize,
}

impl Searched {
    fn view(&self) -> (&Frames, &[Repetition]) {
        (&self.prepared.levels, &self.found)
    }

    fn into_cut(self, take: &Recording, preparer: &Preparer, classes: &[String]) -> Cut {
        let Self { prepared, found, class, channel, .. } = self;
        let class = class.filter(|_| !found.is_empty()).map(|class| classes[class].clone());
        Cut::new(take, class, &prepared, &found, (channel, preparer.channels()[channel].name()))
    }
}

impl StreamModel {
    /// Counts one take for an app, which cannot vouch for what it holds. A [`Cutter`] trusts a take's label, and cuts
    /// whatever repeats in it. This gives the same repetitions if over two thirds of a spotter's events would be of their
    /// class. Otherwise the take is no set of that movement, and only those events count.
    ///
    /// # Errors
    /// If the take cannot be prepared, or the model has no templates.
    pub fn count(&self, take: &Recording, monitor: &dyn Monitor) -> Result<Cut, Error> {
        let mut one = self.search(take, monitor)?;
        let templates = self.cuts_by()?;
        let events = one.events.take().unwrap_or_else(|| judge(templates, &one.prepared.levels).1);
        let own = one.class.map_or(&[][..], |class| &events[class]);
        if 3 * own.len() <= 2 * events.iter().flatten().count() {
            if own.len() < one.found.len() {
                let (name, count, kept) = (take.name(), one.found.len(), own.len());
                let message = format!("{name}: only {kept} of its {count} repetitions are like those taught");
                monitor.warn(Warning::new(WarningKind::Repetitions, message));
            }
            one.found = own.to_vec();
        }
        one.channel = clearest(&[one.view()]);
        Ok(one.into_cut(&take.clone().without_label(), self.preparer(), self.classes()))
    }

    fn search(&self, take: &Recording, monitor: &dyn Monitor) -> Result<Searched, Error> {
        let (templates, prepared) = (self.cuts_by()?, Prepared::new(self.preparer(), take, self.steady(), monitor)?);
        Ok(follow(templates, prepared, take.label()))
    }

    fn cuts_by(&self) -> Result<&Templates, Error> {
        self.templates()
            .ok_or_else(|| Error::Data("this stream model has no templates to cut by; train it again".into()))
    }
}

impl Cutter {
    /// The repetitions of each take.
    ///
    /// With a model, a take is searched for the class that its label names, or else for the one that it holds most of.
    /// Without one, takes that share a label are cut at the same phase, as are labels of one movement.
    ///
    /// # Errors
    /// If a take cannot be prepared, the model has no templates, or the monitor cancels.
    pub fn cut(&self, takes: &[Recording]) -> Result<Vec<Cut>, Error> {
        self.cut_each(takes)?.into_iter().collect()
    }

    /// As [`cut`](Self::cut), but a take that cannot be prepared fails alone.
    ///
    /// # Errors
    /// If the job as a whole fails.
    pub fn cut_each(&self, takes: &[Recording]) -> Result<Vec<Result<Cut, Error>>, Error> {
        let alike = Labels::new(takes.iter().map(|take| take.label().unwrap_or_default()));
        self.cut_by(takes, &alike)
    }

    /// The takes with their repetitions as spans, for a study of one movement: all are cut at the same phase, whatever
    /// their labels. A take without a group becomes one, so that its repetitions stay together. One that the take's
    /// start or end cuts short is left out, since all its moments would be misplaced.
    ///
    /// # Errors
    /// As [`cut`](Self::cut).
    pub fn cycles(&self, takes: &[Recording]) -> Result<Vec<Take>, Error> {
        let cuts = self.cut_by(takes, &Labels::new(takes.iter().map(|_| "")))?;
        let cycles = |(take, cut): (&Recording, Result<Cut, Error>)| {
            let span = |frames: &Range<usize>| {
                let span = Span::new(format!("{}:{}-{}", take.name(), frames.start + 1, frames.end), frames.clone());
                span.with_group(take.group().unwrap_or(take.name()))
            };
            let found = cut?.repetitions;
            let usual = dtw_lmnn_core::stats::median(found.iter().map(|frames| frames.len() as f64)).unwrap_or(0.0);
            let is_whole = |frames: &&Range<usize>| {
                frames.len() as f64 >= WHOLE * usual || (frames.start > 0 && frames.end + 1 < take.frames())
            };
            Ok(found.iter().filter(is_whole).map(span).try_fold(Take::new(take.clone()), Take::with_span)?)
        };
        takes.iter().zip(cuts).map(cycles).collect()
    }

    fn cut_by(&self, takes: &[Recording], alike: &Labels) -> Result<Vec<Result<Cut, Error>>, Error> {
        let templates = self.like.as_ref().map(StreamModel::cuts_by).transpose()?;
        let preparer = match templates {
            Some(templates) => templates.preparer.clone(),
            None if takes.is_empty() => return Ok(Vec::new()),
            None => self.preparation.clone().with_default_posture(Posture::Auto).fit_live(takes, &Silent)?,
        };
        let (units, done) = (units(&preparer), AtomicU64::new(0));
        let search = |take: &Recording| {
            if self.monitor.progress(Step::Cutting, done.fetch_add(1, Relaxed), takes.len() as u64).is_break() {
                return Err(Error::Cancelled);
            }
            if let Some(model) = &self.like {
                return model.search(take, &*self.monitor);
            }
            let prepared = Prepared::new(&preparer, take, 0.0, &*self.monitor)?;
            Ok(Searched { found: discover(&prepared.levels, &units), prepared, class: None, events: None, channel: 0 })
        };
        let mut all: Vec<Result<_, Error>> = takes.par_iter().map(search).collect();
        if all.iter().any(|one| matches!(one, Err(Error::Cancelled))) {
            return Err(Error::Cancelled);
        }
        let mut searched = Vec::from_iter(
            all.iter_mut().zip(alike.ids()).filter_map(|(one, label)| Some((one.as_mut().ok()?, *label))),
        );
        let labels = Labels::new(searched.iter().map(|one| one.1)).members();
        let mut searched = Vec::from_iter(searched.drain(..).map(|one| one.0));
        if templates.is_none() {
            share_phases(&mut searched, &labels, &units);
        }
        for members in &labels {
            let channel = clearest(&Vec::from_iter(members.iter().map(|&at| searched[at].view())));
            members.iter().for_each(|&at| searched[at].channel = channel);
        }
        let classes = self.like.as_ref().map_or(&[][..], StreamModel::classes);
        Ok(takes.iter().zip(all).map(|(take, one)| Ok(one?.into_cut(take, &preparer, classes))).collect())
    }
}

/// Cuts the takes of each label at one phase. Labels of one movement, such as the walks of patients and of controls, share
/// the phase that [`Cutter::cycles`] gives them, unless that costs each take a repetition, as it does a set that starts
/// and ends at rest.
fn share_phases(all: &mut [&mut Searched], labels: &[Vec<usize>], units: &Labels) {
    let together = (labels.len() > 1).then(|| cut_alike(&Vec::from_iter(all.iter().map(|one| one.view())), units));
    for members in labels {
        let apart = cut_alike(&Vec::from_iter(members.iter().map(|&at| all[at].view())), units);
        members.iter().zip(apart).for_each(|(&at, (found, _))| all[at].found = found);
        let Some(together) = &together else { continue };
        let likeness = stats::median(members.iter().map(|&at| together[at].1));
        let lost = stats::mean(members.iter().map(|&at| all[at].found.len() as f64 - together[at].0.len() as f64));
        if likeness >= Some(0.7) && lost < Some(0.75) {
            members.iter().for_each(|&at| all[at].found.clone_from(&together[at].0));
        }
    }
}

/// The repetitions of the class that `label` names, or else of the one that the judge sees most of; and that class, if a
/// spotter would name it too.
fn follow(templates: &Templates, prepared: Prepared, label: Option<&str>) -> Searched {
    let (Templates { classes, patterns, .. }, take) = (templates, &prepared.levels);
    if let Some(class) = classes.iter().position(|class| Some(&**class) == label || classes.len() == 1) {
        return Searched { found: patterns.cut(take, class), prepared, class: Some(class), events: None, channel: 0 };
    }
    let (votes, events) = judge(templates, take);
    let class = best(votes).unwrap_or(0);
    let found = patterns.cut(take, class);
    let is_sure = 2 * events[class].len() >= found.len();
    Searched { prepared, found, class: is_sure.then_some(class), events: Some(events), channel: 0 }
}

/// For each class, how much of it the judge sees in the take, and the events that a spotter would report.
fn judge(templates: &Templates, take: &Frames) -> (Vec<f64>, Vec<Vec<Repetition>>) {
    let (Templates { classes, patterns, .. }, width) = (templates, take.nrows());
    let (mut votes, mut events, mut set) = (vec![0.0; classes.len()], vec![Vec::new(); classes.len()], Set::default());
    for one in patterns.count(take) {
        let movement = feed::movement(
            &templates.preparer,
            take.as_slice()[width * one.frames.start..width * one.frames.end].chunks(width),
        );
        let scores = movement.and_then(|movement| templates.scores(&movement));
        let Found { class, strength, .. } = set.judge(&one, scores.as_deref());
        let weight = one.likeness.powi(2) * one.movement.len() as f64;
        votes.iter_mut().zip(scores.iter().flatten()).for_each(|(vote, score)| *vote += weight * score);
        votes[one.class] += 0.2 * weight;
        events[class].extend((strength >= 1.0).then_some(one));
    }
    (votes, events)
}

/// The channel that shows the repetitions best: most of its variance is in their mean.
fn clearest(takes: &[(&Frames, &[Repetition])]) -> usize {
    const POINTS: usize = 16;
    let clarity = |channel: usize| -> f64 {
        let of_take = |(take, found): &(&Frames, &[Repetition])| {
            let at = |one: &Repetition, point: usize| {
                take[(channel, one.movement.start + point * one.movement.len() / POINTS)]
            };
            let all = Frames::from_fn(found.len(), POINTS, |one, point| at(&found[one], point));
            let [repeated, total] = [all.row_mean().variance(), all.variance()];
            if total > 0.0 && total.is_finite() { repeated / total } else { 0.0 }
        };
        takes.iter().filter(|(_, found)| !found.is_empty()).map(of_take).sum()
    };
    let channels = 0..takes.first().map_or(0, |(take, _)| take.nrows());
    best(channels.map(clarity)).unwrap_or(0)
}
