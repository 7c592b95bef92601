//! Removes what the data cannot see from a learned linear metric, so that its weights can be read.
