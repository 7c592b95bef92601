//! Finds the idle ends of a recording.

use std::ops::Range;

/// A frame is near a pose within this share of the furthest that the recording gets from it.
const NEAR: f64 = 0.05;

/// The frames in which something happens, of scaled channels that lie one after another.
///
/// An end is idle for as long as it stays near the pose in which it begins or finishes.
pub(super) fn active(values: &[f64], frames: usize) -> Range<usize> {
    let idle = |end: usize, order: &mut dyn Iterator<Item = usize>| {
        let mut squares = vec![0.0; frames];
        for channel in values.chunks(frames) {
            let pose = channel[end];
            squares.iter_mut().zip(channel).for_each(|(square, value)| *square += (value - pose).powi(2));
        }
        let near = NEAR.powi(2) * squares.iter().copied().fold(0.0, f64::max);
        order.take_while(|&frame| squares[frame] < near).count().saturating_sub(1)
    };
    let (first, end) = (idle(0, &mut (0..frames)), frames - idle(frames - 1, &mut (0..frames).rev()));
    if first < end { first..end } else { 0..frames }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn idle_ends_are_cut_whatever_their_length() {
        let movement = [0.0, 2.0, 5.0, 3.0, 1.0];
        for idle in [0, 1, 30] {
            let padded = [&vec![0.0; idle][..], &movement, &vec![1.0; idle]].concat();
            assert_eq!(padded[active(&padded, padded.len())], movement);
        }
        assert_eq!([active(&[4.0; 6], 6), active(&[4.0], 1)], [0..6, 0..1]);
    }
}
