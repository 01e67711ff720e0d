//! What all the objects of one runtime share.

use super::frame::Frame;
use super::gpu::{Gpu, lock};
use super::memory::RawBuffer;
use super::retired::Retired;
use crate::engines::vulkan::status::check;
use crate::error::{Error, Result};
use ash::prelude::VkResult;
use ash::vk;
use gpu_allocator::MemoryLocation;
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

/// An image stays in this layout from its making to its end.
pub const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;

/// How many frames wait for later recordings.
const KEPT_FRAMES: usize = 8;

type Destructor = Box<dyn FnOnce(&Shared) + Send>;
type Destroy<T> = unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks<'_>>);

/// A new resource, which the next submission fills with zeros before all else.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fresh {
    Buffer(vk::Buffer),
    Image(vk::Image, vk::ImageAspectFlags),
}

pub struct Shared {
    pub gpu: Gpu,
    /// Zeros that nothing writes.
    pub zeros: RawBuffer,
    /// Stands in for an empty slot, on a device without null descriptors.
    pub spare: RawBuffer,
    pub fresh: Mutex<BTreeSet<Fresh>>,
    retired: Mutex<Retired<Destructor>>,
    idle_frames: Mutex<Vec<Frame>>,
    /// The process that made it.
    process: u32,
}

impl Shared {
    pub fn new(gpu: Gpu) -> Result<Self> {
        let (zeros, spare, fresh, retired, idle_frames) = Default::default();
        let process = std::process::id();
        let mut this = Self { gpu, zeros, spare, fresh, retired, idle_frames, process };
        if this.gpu.physical.has_memory {
            this.zeros = this.zeroed_buffer(256, Default::default())?;
            this.spare = this.zeroed_buffer(256, Default::default())?;
        }
        Ok(this)
    }

    /// A buffer in the device's own memory.
    pub fn zeroed_buffer(&self, size: u64, usage: vk::BufferUsageFlags) -> Result<RawBuffer> {
        let buffer = self.gpu.make_buffer_for(size, MemoryLocation::GpuOnly, usage)?;
        lock(&self.fresh).insert(Fresh::Buffer(buffer.handle));
        Ok(buffer)
    }

    /// Destroys something once no recording can use it.
    pub fn retire(&self, destroy: impl FnOnce(&Self) + Send + 'static) {
        if std::process::id() != self.process {
            // This is a forked child, and the object is still its parent's.
            return std::mem::forget(destroy);
        }
        lock(&self.retired).add(Box::new(destroy));
        self.collect();
    }

    /// As [`Self::retire`], for a resource that may still be waiting for its zeros. A recording that
    /// began after the drop can have taken it to fill, so once it is off that list it waits again.
    pub fn retire_resource(&self, resource: Fresh, destroy: impl FnOnce(&Gpu) + Send + 'static) {
        self.retire(move |this| {
            lock(&this.fresh).remove(&resource);
            lock(&this.retired).add(Box::new(|this| destroy(&this.gpu)));
        });
    }

    fn collect(&self) {
        loop {
            let unused = lock(&self.retired).take_unused();
            if unused.is_empty() {
                return;
            }
            unused.into_iter().for_each(|destroy| destroy(self));
        }
    }

    /// A frame for a new recording, and the recording's number.
    pub fn begin_recording(&self) -> Result<(Frame, u64)> {
        if !self.gpu.physical.has_memory {
            return Err(self.gpu.physical.description.lacks("memory to run in"));
        }
        let idle = lock(&self.idle_frames).pop();
        let frame = idle.map_or_else(|| Frame::new(&self.gpu), Ok)?;
        Ok((frame, lock(&self.retired).begin()))
    }

    /// Takes back the frame of a recording that has finished, or was never submitted.
    pub fn end_recording(&self, mut frame: Frame, recording: u64) {
        let has_room = lock(&self.idle_frames).len() < KEPT_FRAMES;
        match has_room && frame.reset(&self.gpu).is_ok() {
            true => lock(&self.idle_frames).push(frame),
            false => frame.destroy(&self.gpu),
        }
        lock(&self.retired).end(recording);
        self.collect();
    }

    /// Refuses an object of another runtime.
    #[inline]
    pub fn check_owns(self: &Arc<Self>, owner: &Arc<Self>, what: &str) -> Result<()> {
        match Arc::ptr_eq(self, owner) {
            true => Ok(()),
            false => Err(Error::usage(format!("{what} belongs to another runtime"))),
        }
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        // Each recording holds this, so none is left.
        self.collect();
        lock(&self.idle_frames).drain(..).for_each(|frame| frame.destroy(&self.gpu));
        self.gpu.free_buffer(std::mem::take(&mut self.zeros));
        self.gpu.free_buffer(std::mem::take(&mut self.spare));
    }
}

/// A Vulkan object that is retired when this is dropped.
pub struct Owned<T: Copy + Send + 'static> {
    pub handle: T,
    shared: Arc<Shared>,
    destroy: Destroy<T>,
}

impl<T: Copy + Send + 'static> Owned<T> {
    /// Takes over an object that was just made. `doing` completes "Vulkan failed to".
    pub fn new(
        shared: &Arc<Shared>,
        made: VkResult<T>,
        doing: &str,
        destroy: Destroy<T>,
    ) -> Result<Self> {
        Ok(Self { handle: check(made, doing)?, shared: shared.clone(), destroy })
    }
}

impl<T: Copy + Send + 'static> Drop for Owned<T> {
    fn drop(&mut self) {
        let (handle, destroy) = (self.handle, self.destroy);
        // SAFETY: no recording that may use it is left by then.
        self.shared.retire(move |shared| unsafe { destroy(&shared.gpu.raw, handle, None) });
    }
}
