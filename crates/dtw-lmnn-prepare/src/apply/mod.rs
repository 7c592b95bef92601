//! Prepares one recording, or one frame of a stream, as the fitted state says. Start at [`Preparer::apply`](crate::Preparer::apply).

pub(crate) mod admit;
pub(crate) mod compute;
pub(crate) mod live;
pub(crate) mod matching;
pub(crate) mod parts;
pub(crate) mod posture;
pub(crate) mod preparer;
pub(crate) mod review;
pub(crate) mod stance;
pub(crate) mod timing;
pub(crate) mod trial;
pub(crate) mod up;
pub(crate) mod zeros;
