//! One launch of a kernel, in Metal's terms. Both engines take it.

#[cfg(feature = "cli")]
pub mod job;
#[cfg(feature = "cli")]
pub mod names;
#[cfg(feature = "cli")]
pub mod npy;
#[cfg(feature = "cli")]
pub mod values;

use crate::error::{Error, Result};
use std::collections::BTreeMap;

/// The size of a pointer inside a buffer.
pub const ADDRESS_BYTES: usize = 8;

/// The sizes and memory of one launch. An engine leaves the kernel's results in `buffers`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Launch {
    /// Threads along each axis; need not be a multiple of `threadgroup`.
    pub grid: [u32; 3],
    /// Threads of one threadgroup along each axis.
    pub threadgroup: [u32; 3],
    /// The bytes of each buffer, by Metal index. One that only pointers reach takes any free index.
    pub buffers: BTreeMap<u32, Vec<u8>>,
    /// The length in bytes of each threadgroup argument, by Metal index.
    pub threadgroup_memory: BTreeMap<u32, u32>,
    /// The device addresses to write into buffers before the kernel runs.
    pub pointers: Vec<Pointer>,
}

/// A device address to write into an argument buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pointer {
    /// The buffer that holds the pointer.
    pub buffer: u32,
    /// The byte offset of the pointer in it.
    pub offset: u32,
    /// The buffer that it points into.
    pub target: u32,
    /// The byte offset that it points at.
    pub target_offset: u32,
}

impl Pointer {
    /// A pointer at `offset` in `buffer`, to `target_offset` in the buffer `target`.
    pub fn new(buffer: u32, offset: u32, target: u32, target_offset: u32) -> Self {
        Self { buffer, offset, target, target_offset }
    }
}

impl Launch {
    /// A launch without any memory.
    pub fn new(grid: [u32; 3], threadgroup: [u32; 3]) -> Self {
        Self {
            grid,
            threadgroup,
            buffers: BTreeMap::new(),
            threadgroup_memory: BTreeMap::new(),
            pointers: Vec::new(),
        }
    }

    /// Refuses a pointer that lies, or points, outside the launch's buffers.
    pub(crate) fn check_pointers(&self) -> Result<()> {
        for &Pointer { buffer, offset, target, target_offset } in &self.pointers {
            for (index, end) in
                [(buffer, offset as usize + ADDRESS_BYTES), (target, target_offset as usize)]
            {
                let lack = match self.buffers.get(&index).map(Vec::len) {
                    Some(length) if length >= end => continue,
                    Some(length) => format!("{end} bytes in buffer {index}, which has {length}"),
                    None => format!("buffer {index}, which the launch lacks"),
                };
                let pointer = format!("the pointer at byte {offset} of buffer {buffer}");
                return Err(Error::usage(format!("{pointer} needs {lack}")));
            }
        }
        Ok(())
    }
}

/// The items with commas between them, or "none".
#[cfg(feature = "cli")]
pub fn listing(items: impl Iterator<Item = String>) -> String {
    items.reduce(|list, item| list + ", " + &item).unwrap_or_else(|| "none".into())
}
