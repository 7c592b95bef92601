//! Learns a distance between multichannel recordings, and which channels matter.
