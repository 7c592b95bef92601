//! Spotting, on made-up takes.

mod live;
mod support;
mod training;
