//! The adapter's device, its compiled shaders, and the faults that it reports.

use std::{
    collections::HashMap,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use crate::{
    Error,
    plan::Budget,
    shader::{Phase, Variant, WORKGROUP},
};

/// A lock is poisoned only when a progress callback panics, which leaves what it guards whole.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Debug)]
pub(crate) struct Device {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pipelines: HashMap<(Variant, Phase), wgpu::ComputePipeline>,
    /// wgpu reports faults through callbacks, and by default panics in them.
    fault: Arc<Mutex<Option<Error>>>,
}

impl Device {
    pub(crate) fn open(backends: wgpu::Backends) -> Result<(Self, wgpu::AdapterInfo, Budget), Error> {
        let flags = wgpu::InstanceFlags::empty().with_env();
        let descriptor =
            wgpu::InstanceDescriptor { backends, flags, ..wgpu::InstanceDescriptor::new_without_display_handle() };
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let adapter = pollster::block_on(wgpu::Instance::new(descriptor).request_adapter(&options))
            .map_err(|cause| Error::NoAdapter(cause.to_string()))?;
        let (info, limits) = (adapter.get_info(), adapter.limits());
        let budget = budget(info.device_type, &limits);
        let descriptor = wgpu::DeviceDescriptor { required_limits: limits, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|cause| Error::NoAdapter(format!("{}: {cause}", info.name)))?;

        let fault = Arc::new(Mutex::new(None));
        let (lost, failed) = (Arc::clone(&fault), Arc::clone(&fault));
        device.set_device_lost_callback(move |reason, cause| {
            *lock(&lost) = Some(Error::Lost(if cause.is_empty() { format!("{reason:?}") } else { cause }));
        });
        device.on_uncaptured_error(Arc::new(move |error| {
            lock(&failed).get_or_insert(match error {
                wgpu::Error::OutOfMemory { .. } => Error::OutOfMemory,
                other => Error::Driver(other.to_string()),
            });
        }));
        Ok((Self { device, queue, pipelines: HashMap::new(), fault }, info, budget))
    }

    /// The first fault since the last check. A lost device stays lost.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let faulted = lock(&self.fault).is_some();
        if faulted { self.wait(None) } else { Ok(()) }
    }

    /// Waits for one submission, or for all. wgpu tells of a lost device only then, and until then of its symptoms.
    pub(crate) fn wait(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<(), Error> {
        // `poll` has no error for a device that is lost while it waits, and panics instead.
        let wait = || self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None });
        let outcome = catch_unwind(AssertUnwindSafe(wait));
        let mut fault = lock(&self.fault);
        if let Some(fault) = fault.take_if(|fault| !matches!(fault, Error::Lost(_))).or_else(|| fault.clone()) {
            return Err(fault);
        }
        let status = outcome.map_err(|_| Error::Lost("it stopped answering".into()))?;
        status.map(drop).map_err(|cause| Error::Driver(cause.to_string()))
    }

    pub(crate) fn buffer(&self, size: u64, usage: wgpu::BufferUsages) -> Result<wgpu::Buffer, Error> {
        let buffer =
            self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        self.check().map(|()| buffer)
    }

    /// Compiles a shader when it is first needed.
    pub(crate) fn pipeline(&mut self, variant: Variant, phase: Phase) -> Result<wgpu::ComputePipeline, Error> {
        if let Some(pipeline) = self.pipelines.get(&(variant, phase)) {
            return Ok(pipeline.clone());
        }
        let source = wgpu::ShaderSource::Wgsl(variant.source().into());
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some("dtw"),
            layout: None,
            module: &self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("dtw"), source }),
            entry_point: Some(phase.entry_point()),
            compilation_options: wgpu::PipelineCompilationOptions::default(),
            cache: None,
        });
        self.check()?;
        self.pipelines.insert((variant, phase), pipeline.clone());
        Ok(pipeline)
    }
}

/// Desktop watchdogs reset a device after about two seconds. These cell counts leave a tenfold margin on a discrete
/// adapter that fills 20 G cells a second, and on an integrated one that fills 1.5 G.
fn budget(kind: wgpu::DeviceType, limits: &wgpu::Limits) -> Budget {
    let (buffer, cells) = match kind {
        wgpu::DeviceType::DiscreteGpu => (1 << 30, 1 << 32),
        wgpu::DeviceType::Cpu => (1 << 27, 1 << 24),
        _ => (1 << 28, 1 << 28),
    };
    Budget {
        buffer: limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(buffer),
        sheet: 2048,
        threads: (limits.max_compute_workgroups_per_dimension as usize).saturating_mul(WORKGROUP).min(1 << 21),
        cells,
    }
}
