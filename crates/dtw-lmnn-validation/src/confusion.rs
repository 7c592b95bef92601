use dtw_lmnn_core::Labels;
use serde::Serialize;

/// How often each class was taken for each.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Confusion {
    classes: Vec<String>,
    counts: Vec<Vec<u64>>,
}

impl Confusion {
    /// Counts (true, predicted) pairs of class names. `classes` come first, in their order; others follow as met.
    pub fn new<'a>(classes: &'a [String], outcomes: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let outcomes = outcomes.into_iter().flat_map(|(truth, predicted)| [truth, predicted]);
        let labels = Labels::new(classes.iter().map(String::as_str).chain(outcomes));
        let mut counts = vec![vec![0; labels.names().len()]; labels.names().len()];
        for outcome in labels.ids()[classes.len()..].chunks_exact(2) {
            counts[outcome[0]][outcome[1]] += 1;
        }
        Self { classes: labels.names().to_vec(), counts }
    }

    /// The classes, in the order of the rows and columns.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// One row for each true class, and one column for each predicted class.
    pub fn counts(&self) -> &[Vec<u64>] {
        &self.counts
    }

    /// The share of all predictions that were right; 0 if there were none.
    pub fn accuracy(&self) -> f64 {
        let right: u64 = self.counts.iter().enumerate().map(|(class, row)| row[class]).sum();
        right as f64 / self.counts.iter().flatten().sum::<u64>().max(1) as f64
    }

    /// For each class, the share of its samples that were recognised; `None` if it was never tested.
    pub fn recall(&self) -> Vec<Option<f64>> {
        let recall = |(class, row): (usize, &Vec<u64>)| {
            let tested: u64 = row.iter().sum();
            (tested > 0).then(|| row[class] as f64 / tested as f64)
        };
        self.counts.iter().enumerate().map(recall).collect()
    }
}

/// How alike two ways to sort the same samples are: 1 if they agree, and about 0 by chance (Hubert and Arabie 1985).
pub fn adjusted_rand_index(a: &Labels, b: &Labels) -> f64 {
    let [both, a, b] = [&a.crossed(b), a, b].map(Labels::share_of_equal_pairs);
    Some((both - a * b) / (a.midpoint(b) - a * b)).filter(|index| index.is_finite()).unwrap_or(1.0)
}
