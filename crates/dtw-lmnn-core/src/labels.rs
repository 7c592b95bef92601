use std::collections::HashMap;

use serde::{Deserialize, Serialize};

/// One name for each sample, numbered by first appearance, so that renaming changes no result.
/// It serves for classes and for groups.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<String>", into = "Vec<String>")]
pub struct Labels {
    ids: Vec<usize>,
    names: Vec<String>,
}

impl Labels {
    /// Numbers the samples' names.
    pub fn new(labels: impl IntoIterator<Item = impl ToString>) -> Self {
        let (mut names, mut known) = (Vec::new(), HashMap::new());
        let id_of = |label: String| {
            *known.entry(label).or_insert_with_key(|label| {
                names.push(label.clone());
                names.len() - 1
            })
        };
        let ids = labels.into_iter().map(|label| label.to_string()).map(id_of).collect();
        Self { ids, names }
    }

    /// Each sample's index into [`names`](Self::names).
    pub fn ids(&self) -> &[usize] {
        &self.ids
    }

    /// The distinct names, in order of first appearance.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Each sample's name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.ids.iter().map(|&id| self.names[id].as_str())
    }

    /// The name of one sample.
    pub fn get(&self, sample: usize) -> Option<&str> {
        self.ids.get(sample).map(|&id| self.names[id].as_str())
    }

    /// The samples that bear each name, in ascending order.
    pub fn members(&self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.names.len()];
        for (sample, &id) in self.ids.iter().enumerate() {
            members[id].push(sample);
        }
        members
    }

    /// The labels of some samples, numbered afresh. Indexes past the end are left out.
    pub fn select(&self, samples: &[usize]) -> Self {
        Self::new(samples.iter().filter_map(|&sample| self.get(sample)))
    }

    /// The number of samples.
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// Whether there are no samples.
    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }
}

impl From<Vec<String>> for Labels {
    fn from(labels: Vec<String>) -> Self {
        Self::new(labels)
    }
}

impl From<Labels> for Vec<String> {
    fn from(labels: Labels) -> Self {
        labels.iter().map(str::to_owned).collect()
    }
}
