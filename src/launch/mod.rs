//! One launch of a kernel, in Metal's terms. Both engines take it.

use std::collections::BTreeMap;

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
}
