//! The whole pipeline, on recordings that the tests make themselves.

mod certificate;
mod distributed;
mod evidence;
mod experiments;
mod explaining;
mod fast;
mod learning;
mod limits;
mod norms;
mod numbers;
mod one_way;
mod probabilities;
mod room;
mod saving;
mod serving;
mod support;
mod templates;
mod unknown;
