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

    /// Numbers the samples' groups. Spellings such as `P1`, `p1` and `P_01` are one group, named by the first of them,
    /// since a person who counted as two would be trained on and tested at once.
    pub fn of_groups(groups: impl IntoIterator<Item = impl ToString>) -> Self {
        let spellings = Self::new(groups);
        let plain: Vec<String> = spellings.names.iter().map(|name| plain_spelling(name)).collect();
        spellings.joined(&Self::new(spellings.ids.iter().map(|&id| &plain[id])))
    }

    /// Merges the names of samples that share a name in `links`, directly or through others. The first name stays.
    #[must_use]
    pub fn joined(&self, links: &Self) -> Self {
        // Each name points to an earlier one that it is merged with, or to itself.
        let mut earlier: Vec<usize> = (0..self.names.len()).collect();
        let first_of = |earlier: &mut [usize], mut id: usize| {
            while earlier[id] != id {
                earlier[id] = earlier[earlier[id]];
                id = earlier[id];
            }
            id
        };
        let mut linked = vec![None; links.names.len()];
        for (&id, &link) in self.ids.iter().zip(&links.ids) {
            let [a, b] = [id, *linked[link].get_or_insert(id)].map(|id| first_of(&mut earlier, id));
            earlier[a.max(b)] = a.min(b);
        }
        Self::new(self.ids.iter().map(|&id| &self.names[first_of(&mut earlier, id)]))
    }

    /// A label for each pair of one of these and one of the `others` that some sample has.
    #[must_use]
    pub fn crossed(&self, others: &Self) -> Self {
        Self::new(self.ids().iter().zip(others.ids()).map(|(own, other)| own * others.names().len() + other))
    }

    /// The share of all pairs of samples that have the same label.
    pub fn share_of_equal_pairs(&self) -> f64 {
        let pairs = |count: usize| count as f64 * (count as f64 - 1.0);
        self.members().iter().map(|own| pairs(own.len())).sum::<f64>() / pairs(self.len())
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

/// The words and numbers of a name, in lower case and without leading zeros.
fn plain_spelling(name: &str) -> String {
    // A table's column of numbers may turn `1` into `1.0`, and pasted text may hold letters that cannot be seen.
    let name = name.strip_suffix(".0").filter(|whole| whole.parse::<i64>().is_ok()).unwrap_or(name);
    let letters: Vec<char> =
        name.to_lowercase().chars().filter(|c| !matches!(c, '\u{200b}'..='\u{200f}' | '\u{feff}')).collect();
    let kind = |letter: &char| (letter.is_ascii_digit(), letter.is_whitespace() || "_-.".contains(*letter));
    let parts = letters.chunk_by(|a, b| kind(a) == kind(b)).filter(|part| !kind(&part[0]).1);
    parts.map(|part| format!("{}/", String::from_iter(part).trim_start_matches('0'))).collect()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_group_are_merged_and_other_numbers_are_not() {
        let groups = Labels::of_groups(["P1", "p1", "P_01 ", "P10", "P1_1", "P11", "Émile", "éMILE", "0", "00", "1"]);
        assert_eq!(groups.ids(), [0, 0, 0, 1, 2, 3, 4, 4, 5, 5, 6]);
        assert_eq!(Labels::of_groups(["1", "1.0", "\u{200b}1", "1.1"]).ids(), [0, 0, 0, 1]);
        assert_eq!(groups.get(2), Some("P1"));
    }

    #[test]
    fn links_merge_names_through_others() {
        let joined = Labels::new(["a", "b", "c", "c", "d"]).joined(&Labels::new([1, 2, 2, 1, 3]));
        assert!(joined.iter().eq(["a", "a", "a", "a", "d"]));
    }
}
