//! Readers for motion capture files, time series archives and feature tables.
