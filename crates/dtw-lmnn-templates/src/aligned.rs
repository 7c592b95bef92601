//! Training recordings, their templates, and the costs between them.
//!
//! A recording is near a template that it helped to make, and no new recording will be as near. A metric, a threshold or
//! a probability that came from such costs would be too sure of itself. So each recording is also aligned with its
//! template as that would be without it, and without the rest of its group if the template has others.

use std::sync::Arc;

use dtw_lmnn_core::{Labels, Monitor, Series, parallel::*};
use dtw_lmnn_dtw::Signal;

use crate::made::{ClassSizes, Made};
use crate::maker::{Part, TemplateMaker, refine};
use crate::template::{Measured, TemplateSet};
use crate::{Error, TemplatePairs, Views, go_on, report};

/// A template's recordings are left out of it in at most so many turns.
const TURNS: usize = 4;

/// The templates of a training set, and their costs against a sample of it.
#[derive(Debug)]
pub struct Aligned {
    pub(crate) templates: Arc<TemplateSet>,
    pub(crate) series: Vec<Series>,
    pub(crate) labels: Labels,
    pub(crate) groups: Option<Labels>,
    /// The places of the sample's recordings, ascending. It is all of a small set.
    pub(crate) sample: Vec<usize>,
    pub(crate) measured: Vec<Measured>,
    /// The sample × templates × views × channels.
    pub(crate) costs: Vec<f64>,
    /// For each recording of the sample: its template, and its costs against that as it would be without it.
    pub(crate) held_out: Vec<Option<(usize, Vec<f64>)>>,
    /// Whether the groups show how people differ.
    pub(crate) has_strangers: bool,
    /// For each template, its recordings' places in the sample.
    pub(crate) members: Vec<Vec<usize>>,
    pub(crate) is_tilted: Vec<bool>,
    /// From 0 with one recording of each class, to 1 with several.
    pub(crate) trust: f64,
}

impl Aligned {
    /// How many templates these classes get, and from how many recordings they are made.
    pub fn sizes(labels: &Labels, whole: &ClassSizes) -> (usize, usize) {
        Made::sizes(labels, whole)
    }

    /// Makes each class's templates, and aligns with them. `whole` is empty unless the series are a sample.
    ///
    /// # Errors
    /// If the sizes disagree, a stage fails, or the monitor cancels.
    pub fn new(
        views: &Arc<Views>,
        maker: &dyn TemplateMaker,
        series: Vec<Series>,
        labels: &Labels,
        groups: Option<&Labels>,
        whole: &ClassSizes,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        let Made { mut templates, parts, sample, measured, is_tilted, trust } =
            Made::new(views, maker, &series, labels, groups, whole, monitor)?;
        templates.iter_mut().enumerate().for_each(|(slot, template)| template.slot = Some(slot));
        let templates = Arc::new(TemplateSet::new(views, templates)?);

        let (mut costs, batch) = (vec![0.0; sample.len() * templates.costs_each()], templates.batch());
        for (at, out) in costs.chunks_mut(batch * templates.costs_each()).enumerate() {
            templates.align(measured[at * batch..].iter().take(batch).map(|one| &one.laid_out.values), out)?;
            report(monitor, at * batch, sample.len())?;
        }
        let (labels, groups) = (labels.clone(), groups.cloned());
        let members = parts.iter().map(|part| part.members.clone()).collect();
        let (held_out, has_strangers) =
            (vec![None; sample.len()], groups.as_ref().is_some_and(|all| all.names().len() > 1));
        let mut aligned = Self {
            templates,
            series,
            labels,
            groups,
            sample,
            measured,
            costs,
            held_out,
            has_strangers,
            members,
            is_tilted,
            trust,
        };
        let all: Vec<_> = parts.par_iter().map(|part| aligned.hold_out(part)).collect::<Result<_, _>>()?;
        for (template, found) in all.into_iter().enumerate() {
            found.into_iter().for_each(|(place, costs)| aligned.held_out[place] = Some((template, costs)));
        }
        report(monitor, 1, 1).map(|()| aligned)
    }

    /// Says that the groups only keep recordings together, and are no people.
    #[must_use]
    pub fn without_strangers(self) -> Self {
        Self { has_strangers: false, ..self }
    }

    /// The class of each template.
    pub fn classes(&self) -> &Labels {
        &self.templates.classes
    }

    /// The problem from which LMNN learns: some recordings, then the templates, and their costs or the `roots` of those.
    pub fn pairs(&self, roots: bool) -> Result<TemplatePairs, Error> {
        TemplatePairs::new(self, roots)
    }

    /// The costs of the recording at this place of the sample.
    pub(crate) fn costs_of(&self, place: usize) -> &[f64] {
        &self.costs[place * self.templates.costs_each()..][..self.templates.costs_each()]
    }

    /// The same, as they would be if the templates had been made without it.
    pub(crate) fn costs_as_new(&self, place: usize) -> Vec<f64> {
        let mut all = self.costs_of(place).to_vec();
        self.held_out[place]
            .iter()
            .for_each(|(template, own)| all[template * own.len()..][..own.len()].copy_from_slice(own));
        all
    }

    fn hold_out(&self, Part { values, members }: &Part) -> Result<Vec<(usize, Vec<f64>)>, Error> {
        let views = &self.templates.views;
        let width = views.costs();
        let groups =
            self.groups.as_ref().map(|all| Labels::new(members.iter().map(|&place| all.ids()[self.sample[place]])));
        let units = groups.filter(|groups| groups.names().len() > 1).unwrap_or_else(|| Labels::new(0..members.len()));
        let (turns, mut found) = (units.names().len().min(TURNS), Vec::new());
        let whole = |values| Signal::new(values, views.guides() + width);
        for turn in (0..turns).filter(|_| turns > 1) {
            let side = |is_out: bool| {
                let own = members.iter().zip(units.ids()).filter(move |(_, unit)| (*unit % turns == turn) == is_out);
                own.map(|(&place, _)| (place, &self.measured[place].laid_out.values))
            };
            let others = side(false).map(|(_, values)| whole(values)).collect::<Result<Vec<_>, _>>()?;
            let without = refine(whole(values)?, &others, views.guides(), 1)?;
            let rows = views.signals(side(true).map(|(_, values)| values))?;
            let mut costs = vec![0.0; rows.len() * width];
            views.distance().block(views.coupling(), &rows, &[views.signal(&without)?], &mut costs, &go_on)?;
            found.extend(side(true).map(|(place, _)| place).zip(costs.chunks(width).map(<[f64]>::to_vec)));
        }
        Ok(found)
    }
}
