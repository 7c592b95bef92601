use dtw_lmnn_core::{Channel, Labels};

use crate::Error;

/// Which channel and view each feature belongs to.
#[derive(Debug, Clone)]
pub(crate) struct Layout {
    pub(crate) channels: Vec<Channel>,
    /// The channel that each feature belongs to; `None` if it mixes all channels.
    pub(crate) owners: Vec<Option<usize>>,
    /// The view that each feature belongs to.
    pub(crate) views: Labels,
}

impl Layout {
    /// Sums a value of each feature by channel. Features that mix channels count for each equally.
    pub(crate) fn by_channel(&self, values: &[f64]) -> Vec<f64> {
        let (mut sums, mut mixed) = (vec![0.0; self.channels.len()], 0.0);
        for (owner, value) in self.owners.iter().zip(values) {
            *owner.map_or(&mut mixed, |channel| &mut sums[channel]) += value;
        }
        sums.iter().map(|sum| sum + mixed / self.channels.len() as f64).collect()
    }

    /// The features of these channels, and those that mix all.
    pub(crate) fn features_of(&self, channels: &[usize]) -> Vec<usize> {
        let mut kept = vec![false; self.channels.len()];
        channels.iter().for_each(|&channel| kept[channel] = true);
        (0..self.owners.len()).filter(|&feature| self.owners[feature].is_none_or(|channel| kept[channel])).collect()
    }

    pub(crate) fn channel_names(&self) -> Vec<String> {
        self.channels.iter().map(|channel| channel.name().into()).collect()
    }

    /// The index of the channel with this name.
    pub(crate) fn find(&self, name: &str) -> Result<usize, Error> {
        let names = || self.channels.iter().map(Channel::name);
        names().position(|known| known == name).ok_or_else(|| Error::unknown("channel", name, names()))
    }
}
