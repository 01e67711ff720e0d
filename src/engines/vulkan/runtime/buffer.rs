//! Buffers that stay on the device.

use super::handle::Runtime;
use super::memory::{RawBuffer, SLACK, Span};
use super::shared::{Fresh, Shared};
use crate::engines::vulkan::status::validated;
use crate::error::{Error, Result};
use ash::vk;
use std::fmt;
use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

struct Memory {
    shared: Arc<Shared>,
    raw: RawBuffer,
    /// The buffers whose addresses the runtime has put in it.
    reached: Vec<Buffer>,
}

impl Drop for Memory {
    fn drop(&mut self) {
        let raw = std::mem::take(&mut self.raw);
        self.shared.retire_resource(Fresh::Buffer(raw.handle), |gpu| gpu.free_buffer(raw));
    }
}

/// Some bytes in the device's own memory: a whole buffer, or a [slice](Self::slice) of one. Clones
/// and slices share them.
#[derive(Clone)]
pub struct Buffer {
    memory: Arc<Memory>,
    offset: u64,
    length: u64,
}

impl Runtime {
    /// A buffer of this many zero bytes.
    ///
    /// # Errors
    /// If the device has no room for it.
    pub fn buffer(&self, length: u64) -> Result<Buffer> {
        self.buffer_for(length, Default::default(), Vec::new())
    }

    /// The same with a further usage. It keeps the `reached` buffers.
    pub(super) fn buffer_for(
        &self,
        length: u64,
        usage: vk::BufferUsageFlags,
        reached: Vec<Buffer>,
    ) -> Result<Buffer> {
        let size = length.saturating_add(SLACK + 3) & !3;
        let raw = validated(|| self.shared.zeroed_buffer(size, usage))?;
        Ok(Buffer {
            memory: Arc::new(Memory { shared: self.shared.clone(), raw, reached }),
            offset: 0,
            length,
        })
    }
}

impl Buffer {
    /// Its length in bytes.
    pub fn len(&self) -> u64 {
        self.length
    }

    /// Whether it has no bytes.
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// Some of its bytes. Binding the slice is Metal's `setBuffer:offset:`.
    ///
    /// # Errors
    /// If the range is not within it.
    pub fn slice(&self, range: impl RangeBounds<u64>) -> Result<Self> {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.length,
        };
        if start > end || end > self.length {
            let length = self.length;
            return Err(Error::usage(format!(
                "a buffer of {length} bytes has no bytes {start}..{end}"
            )));
        }
        Ok(Self { memory: self.memory.clone(), offset: self.offset + start, length: end - start })
    }

    /// The device address of its first byte, to put in an argument buffer, if the device has
    /// addresses. Keep the buffer until the last commands that follow the address have been begun.
    pub fn address(&self) -> Option<u64> {
        self.memory.raw.address.map(|start| start + self.offset)
    }

    pub(super) fn require_address(&self) -> Result<u64> {
        let device = &self.shared().gpu.physical.description;
        self.address().ok_or_else(|| device.lacks("bufferDeviceAddress"))
    }

    /// Its bytes, if it is one of this runtime's.
    pub(super) fn span(&self, shared: &Arc<Shared>) -> Result<Span> {
        shared.check_owns(self.shared(), "a buffer")?;
        Ok(self.own_span())
    }

    pub(super) fn own_span(&self) -> Span {
        self.memory.raw.span(self.offset, self.length)
    }

    /// The buffers whose addresses the runtime has put in it.
    pub(super) fn reached(&self) -> &[Buffer] {
        &self.memory.reached
    }

    pub(super) fn shared(&self) -> &Arc<Shared> {
        &self.memory.shared
    }
}

impl fmt::Debug for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffer")
            .field("offset", &self.offset)
            .field("length", &self.length)
            .finish()
    }
}
