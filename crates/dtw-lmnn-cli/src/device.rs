//! Where alignment runs.

use std::sync::Arc;

use dtw_lmnn::dtw::{Dtw, Precision};
use dtw_lmnn::{DtwLmnn, Monitor, Stages, Warning, WarningKind};

use crate::{failure::Failure, terminal::Terminal};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Kind {
    Cpu,
    Gpu,
}

pub(crate) struct Device {
    /// The GPU's name; `None` for the processor.
    pub(crate) adapter: Option<String>,
}

impl Device {
    /// Fails at once if a GPU is asked for and there is none.
    pub(crate) fn open(kind: Kind, terminal: &Terminal) -> Result<Self, Failure> {
        if kind == Kind::Cpu {
            return Ok(Self { adapter: None });
        }
        let (_, name, is_software) = on_gpu(Dtw::default())?;
        terminal.say("adapter", &name);
        if is_software {
            terminal.warn(Warning::new(WarningKind::Device, "the adapter is software, and slower than --device cpu"));
        }
        Ok(Self { adapter: Some(name) })
    }

    /// The settings, aligning on this device.
    pub(crate) fn apply(&self, settings: DtwLmnn) -> Result<DtwLmnn, Failure> {
        if self.adapter.is_none() {
            return Ok(settings);
        }
        let (gpu, ..) = on_gpu(settings.dtw()?)?;
        Ok(settings.with_precision(Precision::F32).with_distance(gpu))
    }

    /// Loads models to align on this device.
    pub(crate) fn stages(&self) -> Stages {
        match self.adapter {
            None => Stages::default(),
            Some(_) => Stages::default().with_distance(Dtw::ID, |state| Ok(Arc::new(on_gpu(Dtw::restore(state)?)?.0))),
        }
    }
}

/// `dtw` on the GPU, the adapter's name, and whether that is software.
#[cfg(feature = "gpu")]
fn on_gpu(dtw: Dtw) -> Result<(dtw_lmnn_gpu::Gpu, String, bool), dtw_lmnn::Error> {
    let gpu = dtw_lmnn_gpu::Gpu::new(dtw).map_err(dtw_lmnn::dtw::Error::from)?;
    let (name, is_software) = (gpu.adapter_name().into(), gpu.is_software());
    Ok((gpu, name, is_software))
}

#[cfg(not(feature = "gpu"))]
fn on_gpu(_: Dtw) -> Result<(Dtw, String, bool), dtw_lmnn::Error> {
    Err(dtw_lmnn::Error::Setting("this build has no GPU support; install it with --features gpu".into()))
}
