//! Makes each class's templates from a sample of its recordings.

use std::{collections::BTreeMap, sync::Arc};

use dtw_lmnn_core::{Labels, Monitor, Series, Silent, parallel::*};
use dtw_lmnn_dtw::Dtw;
use dtw_lmnn_prepare::Tilt;
use dtw_lmnn_ridge::choose_landmarks;
use dtw_lmnn_validation::generator;
use rand::RngExt;

use crate::maker::{Averages, Part, TemplateMaker};
use crate::template::{Measured, Template};
use crate::{Error, Views, from_ridge, report};

/// Templates are made from a sample of so many recordings, or of so many for each template if that is more.
const SAMPLE: usize = 1_000;
const SAMPLE_EACH: usize = 16;
/// In every other recording of the sample, a body or a sensor is tilted at random by up to so many degrees round each
/// axis, as the next may be.
const MOST_TILT: f64 = 20.0;

/// How many recordings each class has in all, where only a sample of them is at hand. Larger classes get more templates.
pub type ClassSizes = BTreeMap<String, usize>;

/// New templates, which have no slots yet, and the sample that they were made from.
pub(crate) struct Made {
    pub(crate) templates: Vec<Template>,
    /// What each template stands for. The members are places in the sample.
    pub(crate) parts: Vec<Part>,
    /// The places of the sample's recordings, ascending. It is all of a small set.
    pub(crate) sample: Vec<usize>,
    pub(crate) measured: Vec<Measured>,
    pub(crate) is_tilted: Vec<bool>,
    /// From 0 with one recording of each class, to 1 with several.
    pub(crate) trust: f64,
}

impl Template {
    /// The templates of some labelled series, each also as a series, with nothing learned.
    ///
    /// # Errors
    /// If there are no series, or their channels or their labels do not fit.
    pub fn of(series: &[Series], labels: &Labels) -> Result<Vec<(Self, Series)>, Error> {
        let views = Views::fit(series, Views::usual_frames(series), &(Arc::new(Dtw::default()) as _))?;
        let with_series = |one: Self| one.series(&views, one.class(), series[0].channels()).map(|own| (one, own));
        Made::new(&views, &Averages, series, labels, None, &ClassSizes::new(), &Silent)?
            .templates
            .into_iter()
            .map(with_series)
            .collect()
    }
}

impl Made {
    /// How many templates these classes get, and from how many recordings they are made.
    pub(crate) fn sizes(labels: &Labels, whole: &ClassSizes) -> (usize, usize) {
        let templates: usize = Self::counts(labels, whole).iter().sum();
        (templates, SAMPLE.max(SAMPLE_EACH * templates).min(labels.len()))
    }

    /// How many templates each class gets.
    fn counts(labels: &Labels, whole: &ClassSizes) -> Vec<usize> {
        let size = |(class, members): (&String, Vec<usize>)| whole.get(class).copied().unwrap_or(members.len());
        labels.names().iter().zip(labels.members()).map(size).map(Template::count_for).collect()
    }

    pub(crate) fn new(
        views: &Views,
        maker: &dyn TemplateMaker,
        series: &[Series],
        labels: &Labels,
        groups: Option<&Labels>,
        whole: &ClassSizes,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        if series.len() != labels.len() {
            return Err(Error::Input(format!("{} labels for {} series", labels.len(), series.len())));
        }
        let sample = choose_landmarks(labels, groups, Self::sizes(labels, whole).1).map_err(from_ridge)?;
        // Neither LMNN nor a summary can tell what is usual for a class from one example. Both count in full from five.
        let trust = ((labels.len() as f64 / labels.names().len() as f64 - 1.0) / 4.0).min(1.0);
        let tilt = Tilt::new(series.first().map_or(&[], |first| first.channels()));
        let mut seen = vec![0; labels.names().len()];
        let is_second = |&at: &usize| {
            seen[labels.ids()[at]] += 1;
            seen[labels.ids()[at]] % 2 == 0 && !tilt.changes_nothing()
        };
        let is_tilted = Vec::from_iter(sample.iter().map(is_second));
        let measure = |(&at, &is_tilted): (&usize, &bool)| {
            let mut random = generator(0, at as u64);
            let radians = [(); 3].map(|()| trust * MOST_TILT.to_radians() * random.random_range(-1.0..1.0));
            Measured::new(views, &if is_tilted { tilt.apply(&series[at], radians)? } else { series[at].clone() })
        };
        let measured: Vec<Measured> = sample.par_iter().zip(&is_tilted).map(measure).collect::<Result<_, _>>()?;
        let (mut sampled, counts) = (vec![Vec::new(); labels.names().len()], Self::counts(labels, whole));
        sample.iter().enumerate().for_each(|(place, &at)| sampled[labels.ids()[at]].push(place));
        let make = |class: usize| {
            report(monitor, 0, sample.len())?;
            let own = Vec::from_iter(sampled[class].iter().map(|&place| &measured[place].laid_out));
            let mut made = Template::make(views, maker, &labels.names()[class], &own, counts[class])?;
            made.iter_mut().flat_map(|(_, part)| &mut part.members).for_each(|at| *at = sampled[class][*at]);
            Ok(made)
        };
        let made: Vec<_> = (0..counts.len()).into_par_iter().map(make).collect::<Result<_, Error>>()?;
        let (templates, parts) = made.into_iter().flatten().unzip();
        Ok(Self { templates, parts, sample, measured, is_tilted, trust })
    }
}
