//! Says what the data holds and what a preparer does, for people to read.

pub(crate) mod body;
pub(crate) mod captions;
pub(crate) mod inspect;
pub(crate) mod summary;
