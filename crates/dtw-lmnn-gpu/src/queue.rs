//! Keeps a few dispatches in flight, so that the host uploads and unpacks while the device computes.

use std::collections::VecDeque;

use dtw_lmnn_dtw::{Error as DtwError, Progress};
use wgpu::BufferUsages as Usage;

use crate::{
    Error,
    device::Device,
    plan::{Tile, Wave},
    shader::{Dispatch, Phase, WORKGROUP},
};

/// Enough that the device never waits for the host, and few enough that cancelling leaves little behind.
const IN_FLIGHT: usize = 3;

struct Submission<'a> {
    index: wgpu::SubmissionIndex,
    effort: u64,
    /// After a wave's last dispatch, the buffer that its sums are copied to.
    results: Option<(Wave<'a>, wgpu::Buffer)>,
}

struct Queue<'a> {
    device: &'a mut Device,
    /// The shader's bindings. The device runs submissions in order, so all of them can share these.
    buffers: [wgpu::Buffer; 3],
    in_flight: VecDeque<Submission<'a>>,
    out: &'a mut [f64],
    progress: Progress<'a>,
    done: u64,
    total: u64,
}

/// Aligns every problem of `tiles`, of which there is at least one.
pub(crate) fn run<'a>(
    device: &'a mut Device,
    tiles: &'a [Tile<'a>],
    out: &'a mut [f64],
    progress: Progress<'a>,
) -> Result<(), DtwError> {
    let data = tiles.iter().map(|tile| tile.data().map(size_of_val).iter().sum::<usize>()).max().unwrap_or(0);
    let scratch = tiles.iter().filter_map(|tile| tile.waves().next()).map(|wave| wave.scratch_bytes()).max();
    let buffers = [
        device.buffer(size_of::<Dispatch>() as u64, Usage::UNIFORM | Usage::COPY_DST)?,
        device.buffer(data as u64, Usage::STORAGE | Usage::COPY_DST)?,
        device.buffer(scratch.unwrap_or(0), Usage::STORAGE | Usage::COPY_SRC)?,
    ];
    let total = tiles.iter().map(Tile::effort).fold(0, u64::saturating_add);
    let mut queue = Queue { device, buffers, in_flight: VecDeque::new(), out, progress, done: 0, total };
    queue.report(0)?;
    for tile in tiles {
        let [rows, columns] = tile.data();
        queue.write(1, 0, rows);
        queue.write(1, size_of_val(rows), columns);
        for wave in tile.waves() {
            let mut dispatches = wave.dispatches().peekable();
            while let Some((phase, dispatch)) = dispatches.next() {
                queue.submit(wave, phase, dispatch, dispatches.peek().is_none())?;
                queue.retire(IN_FLIGHT - 1)?;
            }
        }
    }
    queue.retire(0)
}

impl<'a> Queue<'a> {
    fn write(&self, binding: usize, offset: usize, values: &[impl bytemuck::Pod]) {
        self.device.queue.write_buffer(&self.buffers[binding], offset as u64, bytemuck::cast_slice(values));
    }

    fn submit(&mut self, wave: Wave<'a>, phase: Phase, dispatch: Dispatch, last: bool) -> Result<(), Error> {
        let pipeline = self.device.pipeline(wave.tile.variant, phase)?;
        self.write(0, 0, &[dispatch]);
        let entries = [0, 1, 2].map(|binding| wgpu::BindGroupEntry {
            binding,
            resource: self.buffers[binding as usize].as_entire_binding(),
        });
        let layout = &pipeline.get_bind_group_layout(0);
        let bindings =
            self.device.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });

        let mut encoder = self.device.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.dispatch_workgroups(wave.threads.div_ceil(WORKGROUP) as u32, 1, 1);
        drop(pass);
        let mut results = None;
        if last {
            let bytes = wave.results();
            let buffer = self.device.buffer(bytes.end - bytes.start, Usage::MAP_READ | Usage::COPY_DST)?;
            encoder.copy_buffer_to_buffer(&self.buffers[2], bytes.start, &buffer, 0, buffer.size());
            // If mapping fails, so does reading the buffer.
            encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., drop);
            results = Some((wave, buffer));
        }
        let index = self.device.queue.submit([encoder.finish()]);
        self.device.check()?;
        // A lost device is the one fault that wgpu may report later than the submission that it stops.
        let index = index.ok_or_else(|| Error::Lost("it takes no more work".into()))?;
        let effort = u64::from(dispatch.threads) * u64::from(dispatch.end_turn - dispatch.first_turn);
        self.in_flight.push_back(Submission { index, effort, results });
        Ok(())
    }

    /// Waits for the oldest submissions until only `keep` are left, and delivers what they finished.
    fn retire(&mut self, keep: usize) -> Result<(), DtwError> {
        while self.in_flight.len() > keep
            && let Some(Submission { index, effort, results }) = self.in_flight.pop_front()
        {
            self.device.wait(Some(index))?;
            if let Some((wave, buffer)) = results {
                let sums = buffer.get_mapped_range(..).map_err(|cause| Error::Driver(cause.to_string()))?;
                wave.deliver(bytemuck::cast_slice(&sums), self.out)?;
            }
            self.report(effort)?;
        }
        Ok(())
    }

    fn report(&mut self, effort: u64) -> Result<(), DtwError> {
        self.done = self.done.saturating_add(effort);
        if (self.progress)(self.done, self.total).is_break() { Err(DtwError::Cancelled) } else { Ok(()) }
    }
}
