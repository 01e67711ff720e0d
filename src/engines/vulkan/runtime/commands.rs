//! Recording commands, and submitting them.

use super::frame::Frame;
use super::gpu::{Gpu, lock};
use super::handle::Runtime;
use super::shared::{Fresh, LAYOUT, Shared};
use crate::engines::vulkan::status::{check, validated};
use crate::error::Result;
use ash::vk;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

const ALL_COMMANDS: vk::PipelineStageFlags = vk::PipelineStageFlags::ALL_COMMANDS;

/// Copies, dispatches and passes that run one after another, as in a Metal command buffer: each sees
/// all that the earlier ones wrote. Nothing runs until [`Self::submit`].
///
/// A command that is refused records nothing, so you can go on with others.
pub struct Commands {
    pub(super) shared: Arc<Shared>,
    pub(super) frame: Frame,
    number: u64,
    pub(super) in_pass: bool,
    is_running: bool,
}

/// Commands that are on their way. Dropping this waits for them.
#[derive(Debug)]
pub struct Submission(Commands);

impl Runtime {
    /// Starts a list of commands.
    ///
    /// # Errors
    /// If the device is out of memory.
    pub fn commands(&self) -> Result<Commands> {
        Commands::new(&self.shared)
    }
}

impl Commands {
    pub(super) fn new(shared: &Arc<Shared>) -> Result<Self> {
        let (frame, number) = shared.begin_recording()?;
        let this =
            Self { shared: shared.clone(), frame, number, in_pass: false, is_running: false };
        let (raw, Frame { commands, clock, .. }) = (&shared.gpu.raw, &this.frame);
        begin(&shared.gpu, *commands)?;
        if shared.gpu.physical.has_clock {
            // SAFETY: the queue has timestamps, and the pool is this frame's own.
            unsafe {
                raw.cmd_reset_query_pool(*commands, *clock, 0, 2);
                raw.cmd_write_timestamp(
                    *commands,
                    vk::PipelineStageFlags::BOTTOM_OF_PIPE,
                    *clock,
                    0,
                );
            }
        }
        Ok(this)
    }

    /// Makes the next command wait for all earlier ones, those of earlier submissions too.
    pub(super) fn after_the_rest(&mut self) {
        self.end_pass();
        barrier(&self.shared.gpu, self.frame.commands, ALL_COMMANDS);
    }

    fn end_pass(&mut self) {
        if std::mem::take(&mut self.in_pass) {
            // SAFETY: a pass is open.
            unsafe { self.shared.gpu.raw.cmd_end_render_pass(self.frame.commands) }
        }
    }

    /// Sends the commands to the device, behind all that were submitted before.
    ///
    /// # Errors
    /// If the device is lost or out of memory, or the validation layer objects.
    pub fn submit(mut self) -> Result<Submission> {
        self.end_pass();
        let (gpu, Frame { setup, commands, fence, clock, .. }) = (&self.shared.gpu, &self.frame);
        // SAFETY: the command buffers are this frame's own, and the lock serialises the queue.
        unsafe {
            validated(|| {
                if gpu.physical.has_clock {
                    gpu.raw.cmd_write_timestamp(
                        *commands,
                        vk::PipelineStageFlags::BOTTOM_OF_PIPE,
                        *clock,
                        1,
                    );
                }
                barrier(gpu, *commands, ALL_COMMANDS | vk::PipelineStageFlags::HOST);
                check(gpu.raw.end_command_buffer(*commands), "record commands")
            })?;
            // No other submission may get ahead of the one that fills the new resources.
            let (queue, mut fresh) = (lock(&gpu.queue), lock(&self.shared.fresh));
            begin(gpu, *setup)?;
            fresh.iter().for_each(|&resource| fill_with_zeros(gpu, *setup, resource));
            check(gpu.raw.end_command_buffer(*setup), "record commands")?;
            let buffers = [*setup, *commands];
            let work = [vk::SubmitInfo::default().command_buffers(&buffers)];
            let sent = gpu.raw.queue_submit(*queue, &work, *fence);
            self.is_running = sent.is_ok();
            if self.is_running {
                fresh.clear();
            }
            validated(|| check(sent, "submit the work"))?;
        }
        Ok(Submission(self))
    }

    fn wait(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.is_running) {
            return Ok(());
        }
        // SAFETY: the fence has been submitted.
        let done =
            unsafe { self.shared.gpu.raw.wait_for_fences(&[self.frame.fence], true, u64::MAX) };
        check(done, "finish the work")
    }
}

impl Submission {
    /// Whether the commands have finished, so that [`Self::wait`] would return at once.
    pub fn is_finished(&self) -> bool {
        // SAFETY: a query.
        unsafe { self.0.shared.gpu.raw.get_fence_status(self.0.frame.fence) != Ok(false) }
    }

    /// Waits for the commands, but no longer than this. Gives [`Self::is_finished`], which a lost
    /// device makes true too.
    pub fn wait_for(&self, patience: Duration) -> bool {
        let nanoseconds = u64::try_from(patience.as_nanos()).unwrap_or(u64::MAX);
        let (raw, fence) = (&self.0.shared.gpu.raw, self.0.frame.fence);
        // SAFETY: the fence has been submitted.
        unsafe { raw.wait_for_fences(&[fence], true, nanoseconds) != Err(vk::Result::TIMEOUT) }
    }

    /// Waits for the commands. Gives how long the device took for them, if it has a clock.
    ///
    /// # Errors
    /// If the device is lost, or the validation layer objects.
    pub fn wait(mut self) -> Result<Option<Duration>> {
        validated(|| self.0.wait())?;
        let (gpu, mut ticks) = (&self.0.shared.gpu, [0_u64; 2]);
        if !gpu.physical.has_clock {
            return Ok(None);
        }
        let flags = vk::QueryResultFlags::TYPE_64;
        // SAFETY: both timestamps have been written.
        let read =
            unsafe { gpu.raw.get_query_pool_results(self.0.frame.clock, 0, &mut ticks, flags) };
        check(read, "read the device's clock")?;
        let period = f64::from(gpu.all_limits().timestamp_period);
        Ok(Some(Duration::from_nanos((ticks[1].saturating_sub(ticks[0]) as f64 * period) as u64)))
    }
}

impl Drop for Commands {
    fn drop(&mut self) {
        // It fails only if the device is lost, and then nothing runs any more.
        self.wait().ok();
        self.shared.end_recording(std::mem::take(&mut self.frame), self.number);
    }
}

impl fmt::Debug for Commands {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Commands").field(&self.number).finish()
    }
}

fn begin(gpu: &Gpu, commands: vk::CommandBuffer) -> Result<()> {
    let info =
        vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
    // SAFETY: the command buffer is new or has been reset.
    check(unsafe { gpu.raw.begin_command_buffer(commands, &info) }, "record commands")
}

/// Shows all earlier writes to these later stages.
fn barrier(gpu: &Gpu, commands: vk::CommandBuffer, later: vk::PipelineStageFlags) {
    let visible = vk::MemoryBarrier::default()
        .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
        .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE);
    // SAFETY: the command buffer is being recorded, outside a pass.
    unsafe {
        gpu.raw.cmd_pipeline_barrier(
            commands,
            ALL_COMMANDS,
            later,
            Default::default(),
            &[visible],
            &[],
            &[],
        );
    }
}

/// Memory that was just allocated may hold another program's data.
fn fill_with_zeros(gpu: &Gpu, commands: vk::CommandBuffer, resource: Fresh) {
    let (image, aspects) = match resource {
        // SAFETY: the buffer's size is a multiple of 4.
        Fresh::Buffer(it) => {
            return unsafe { gpu.raw.cmd_fill_buffer(commands, it, 0, vk::WHOLE_SIZE, 0) };
        }
        Fresh::Image(image, aspects) => (image, aspects),
    };
    let all = vk::ImageSubresourceRange::default()
        .aspect_mask(aspects)
        .level_count(vk::REMAINING_MIP_LEVELS)
        .layer_count(vk::REMAINING_ARRAY_LAYERS);
    let ready = vk::ImageMemoryBarrier::default()
        .image(image)
        .new_layout(LAYOUT)
        .dst_access_mask(vk::AccessFlags::MEMORY_WRITE)
        .subresource_range(all);
    // SAFETY: the range is the image's, and each clear is the one for its aspects.
    unsafe {
        gpu.raw.cmd_pipeline_barrier(
            commands,
            ALL_COMMANDS,
            ALL_COMMANDS,
            Default::default(),
            &[],
            &[],
            &[ready],
        );
        match aspects == vk::ImageAspectFlags::COLOR {
            true => {
                gpu.raw.cmd_clear_color_image(commands, image, LAYOUT, &Default::default(), &[all])
            }
            false => gpu.raw.cmd_clear_depth_stencil_image(
                commands,
                image,
                LAYOUT,
                &Default::default(),
                &[all],
            ),
        }
    }
}
