use std::{
    num::NonZeroUsize,
    ops::ControlFlow,
    sync::{Arc, Mutex},
};

use dtw_lmnn_dtw::{Coupling, Distance, Dtw, Error as DtwError, Precision, Progress, Signal};

use crate::{
    Error,
    device::{Device, lock},
    plan::{Budget, Tile, Work},
    queue,
    sheet::{Sheet, rank},
};

/// DTW on a GPU, in `f32`. Calls from several threads, or from clones, take turns.
///
/// A pair has the same bits in either order and in any batch, on one adapter. Values are centred and scaled before they
/// are narrowed, so each is off by about 1e-7 of how far its channel varies.
///
/// It saves as the [`Dtw`] with the same settings, so a model loads without a GPU. [`Distance::path`] runs on the
/// processor.
#[derive(Debug, Clone)]
pub struct Gpu {
    dtw: Dtw,
    adapter: wgpu::AdapterInfo,
    pub(crate) budget: Budget,
    pub(crate) device: Arc<Mutex<Device>>,
}

impl Gpu {
    /// Opens the fastest adapter, to align with the cost and band of `dtw`. Its precision is ignored.
    /// The variable `WGPU_BACKEND` (`vulkan`, `metal` or `dx12`) narrows the search.
    ///
    /// # Errors
    /// [`Error::NoAdapter`].
    pub fn new(dtw: Dtw) -> Result<Self, Error> {
        let (device, adapter, budget) = Device::open(wgpu::Backends::PRIMARY.with_env())?;
        Ok(Self { dtw: dtw.with_precision(Precision::F32), adapter, budget, device: Arc::new(Mutex::new(device)) })
    }

    /// The adapter's name, as its driver gives it.
    pub fn adapter_name(&self) -> &str {
        &self.adapter.name
    }

    /// Whether the adapter is emulated on the processor, and so slower than [`Dtw`].
    pub fn is_software(&self) -> bool {
        self.adapter.device_type == wgpu::DeviceType::Cpu
    }

    /// Aligns `rows` with `columns`, or with each other. There must be at least one pair.
    fn align(
        &self,
        coupling: Coupling,
        rows: &[Signal<'_>],
        columns: Option<&[Signal<'_>]>,
        out: &mut [f64],
        progress: Progress<'_>,
    ) -> Result<(), DtwError> {
        if !self.supports(coupling) {
            return Err(DtwError::Unsupported);
        }
        let work = Work::new(self.dtw, coupling, self.budget, rows[0].channels(), columns.map(<[_]>::len))?;
        let members = rank([rows, columns.unwrap_or_default()], work.guides);
        let sheets = [Sheet::cut(&work, &members[0])?, Sheet::cut(&work, &members[1])?];
        let mut tiles = Vec::new();
        for (index, rows) in sheets[0].iter().enumerate() {
            // A sheet of one series has no pairs within it.
            let own = usize::from(rows.members.len() > 1);
            for columns in if columns.is_some() { &sheets[1] } else { &sheets[0][..index + own] } {
                tiles.push(Tile::new(&work, rows, columns)?);
            }
        }
        queue::run(&mut lock(&self.device), &tiles, out, progress)
    }
}

impl Distance for Gpu {
    fn pair(&self, coupling: Coupling, a: Signal<'_>, b: Signal<'_>, out: &mut [f64]) -> Result<(), DtwError> {
        self.block(coupling, &[a], &[b], out, &|_, _| ControlFlow::Continue(()))
    }

    fn supports(&self, coupling: Coupling) -> bool {
        matches!(coupling, Coupling::PerChannel | Coupling::SharedPath | Coupling::Dependent)
    }

    fn block(
        &self,
        coupling: Coupling,
        rows: &[Signal<'_>],
        columns: &[Signal<'_>],
        out: &mut [f64],
        progress: Progress<'_>,
    ) -> Result<(), DtwError> {
        match self.dtw.check(coupling, rows.iter().chain(columns), rows.len().saturating_mul(columns.len()), out)? {
            0 => Ok(()),
            _ => self.align(coupling, rows, Some(columns), out, progress),
        }
    }

    fn triangle(
        &self,
        coupling: Coupling,
        set: &[Signal<'_>],
        out: &mut [f64],
        progress: Progress<'_>,
    ) -> Result<(), DtwError> {
        match self.dtw.check(coupling, set, set.len().saturating_mul(set.len().saturating_sub(1)) / 2, out)? {
            0 => Ok(()),
            _ => self.align(coupling, set, None, out, progress),
        }
    }

    fn path(&self, a: Signal<'_>, b: Signal<'_>) -> Result<Vec<(usize, usize)>, DtwError> {
        self.dtw.path(a, b)
    }

    fn resampled(&self, ratio: f64) -> Option<Arc<dyn Distance>> {
        Some(Arc::new(Self { dtw: self.dtw.with_resampling(ratio), ..self.clone() }))
    }

    fn guided(&self, guides: NonZeroUsize) -> Option<Arc<dyn Distance>> {
        Some(Arc::new(Self { dtw: self.dtw.with_guides(guides), ..self.clone() }))
    }

    fn save(&self) -> Option<(String, Vec<u8>)> {
        self.dtw.save()
    }
}
