use std::borrow::Cow;

use nalgebra::DMatrix;

use crate::Labels;

/// What is to be predicted of each sample. Class [`Labels`] are one kind, and a number for each is another.
///
/// Splits, landmarks, the ridge and cross-validation see a target only through this trait.
pub trait Target: Sync + Sized {
    /// The number of samples.
    fn samples(&self) -> usize;

    /// The target of some samples, in the order given.
    fn select(&self, samples: &[usize]) -> Self;

    /// Sets of samples with a like target, such as classes or ranges of a number. Each fold gets its share of each.
    fn strata(&self) -> Cow<'_, Labels>;

    /// What a regression should give for some samples, with a row for each. The columns are the same for any samples.
    fn outputs(&self, samples: &[usize]) -> DMatrix<f64>;

    /// The classes, if each output is 1 for the members of one class and 0 for all others.
    fn classes(&self) -> Option<&Labels> {
        None
    }
}

impl Target for Labels {
    fn samples(&self) -> usize {
        self.len()
    }

    fn select(&self, samples: &[usize]) -> Self {
        self.select(samples)
    }

    fn strata(&self) -> Cow<'_, Labels> {
        Cow::Borrowed(self)
    }

    fn outputs(&self, samples: &[usize]) -> DMatrix<f64> {
        let is_member = |row: usize, class| self.ids().get(samples[row]) == Some(&class);
        DMatrix::from_fn(samples.len(), self.names().len(), |row, class| f64::from(is_member(row, class)))
    }

    fn classes(&self) -> Option<&Labels> {
        Some(self)
    }
}

/// The finite number that a label or a cell stands for, with a point or a comma as its decimal mark.
pub fn parse_number(text: &str) -> Option<f64> {
    text.trim().replacen(',', ".", 1).parse().ok().filter(|value: &f64| value.is_finite())
}

impl Labels {
    /// Whether these are measurements, and no classes: over ten different numbers, which are not codes. Codes are whole
    /// numbers that count up from 0 or 1, or that five samples each share.
    pub fn are_measurements(&self) -> bool {
        let Some(numbers) = self.names().iter().map(|name| parse_number(name)).collect::<Option<Vec<f64>>>() else {
            return false;
        };
        let counts_up = numbers.iter().all(|number| (0.0..=1.25 * numbers.len() as f64).contains(number));
        let are_codes =
            numbers.iter().all(|number| number.fract() == 0.0) && (counts_up || self.len() >= 5 * numbers.len());
        numbers.len() > 10 && !are_codes
    }
}
