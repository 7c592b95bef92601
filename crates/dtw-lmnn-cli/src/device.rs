//! Where alignment runs.

use dtw_lmnn::{DtwLmnn, Stages};

use crate::failure::Failure;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Kind {
    Cpu,
    Gpu,
}

pub(crate) struct Device(Kind);

impl Device {
    pub(crate) fn new(kind: Kind) -> Self {
        Self(kind)
    }

    pub(crate) fn adapter(&self) -> Option<&str> {
        None
    }

    pub(crate) fn apply(&self, settings: DtwLmnn) -> Result<DtwLmnn, Failure> {
        self.stages().map(|_| settings)
    }

    pub(crate) fn stages(&self) -> Result<Stages, Failure> {
        match self.0 {
            Kind::Cpu => Ok(Stages::default()),
            Kind::Gpu => Err(Failure::Refused("this build has no GPU support; install it with --features gpu".into())),
        }
    }
}
