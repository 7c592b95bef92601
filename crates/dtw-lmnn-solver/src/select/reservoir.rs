//! Keeps the best few of a stream of triplets, in bounded memory.

use crate::scan::Impostor;

/// A triplet that may be picked.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    /// The least keys are picked.
    pub(super) key: f64,
    /// The violation as a share of the distances in it, between −1 and 1.
    pub(super) relative_violation: f64,
    /// The position of `(i, j)` among the target pairs.
    pub(super) target: usize,
    /// The sample l.
    pub(super) impostor: usize,
}

/// Keeps the candidates with the least keys, whatever the order in which they come.
pub(super) struct Reservoir {
    pub(super) capacity: usize,
    /// Every candidate with a key below this is here.
    pub(super) threshold: f64,
    pub(super) items: Vec<Candidate>,
}

impl Reservoir {
    /// One with no candidates, which turns away those that this one would.
    pub(super) fn empty(&self) -> Self {
        Self { items: Vec::new(), ..*self }
    }

    pub(super) fn offer(&mut self, candidate: Candidate) {
        if candidate.key < self.threshold {
            self.items.push(candidate);
            if self.items.len() > 2 * self.capacity {
                self.trim(self.capacity);
            }
        }
    }

    pub(super) fn trim(&mut self, capacity: usize) {
        if self.items.len() > capacity {
            let first_out = self.items.select_nth_unstable_by(capacity, |a, b| a.key.total_cmp(&b.key)).1.key;
            self.threshold = self.threshold.min(first_out);
            self.items.truncate(capacity);
        }
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.threshold = self.threshold.min(other.threshold);
        other.items.into_iter().for_each(|candidate| self.offer(candidate));
    }
}

/// Each sample's few nearest impostors, nearest first.
pub(super) struct Nearest {
    pub(super) count: usize,
    pub(super) lists: Vec<Vec<Impostor>>,
}

impl Nearest {
    pub(super) fn new(samples: usize, count: usize) -> Self {
        Self { count, lists: vec![Vec::new(); samples] }
    }

    pub(super) fn admits(&self, near: &Impostor) -> bool {
        self.lists[near.pair.0].get(self.count - 1).is_none_or(|last| near.distance < last.distance)
    }

    pub(super) fn offer(&mut self, near: &Impostor) {
        if self.admits(near) {
            let list = &mut self.lists[near.pair.0];
            list.truncate(self.count - 1);
            list.insert(list.partition_point(|other| other.distance <= near.distance), *near);
        }
    }
}
