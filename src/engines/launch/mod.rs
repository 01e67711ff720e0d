//! One launch of a kernel, or one draw, in Metal's terms. Both engines take them.

#[cfg(feature = "cli")]
pub mod blueprint;
mod draw;
pub mod format;
#[cfg(feature = "cli")]
pub mod job;
#[cfg(feature = "cli")]
pub mod names;
#[cfg(feature = "cli")]
pub mod npy;
#[cfg(feature = "cli")]
pub mod picture;
#[cfg(feature = "cli")]
pub mod scene;
mod structure;
pub mod texture;
#[cfg(feature = "cli")]
pub mod values;
#[cfg(feature = "cli")]
pub mod words;

pub use draw::{Attribute, BlendFactor, Draw, Face, Primitive, check_blend, check_viewports};
pub use draw::{Meshes, Patches};
pub use structure::{Geometry, Instance, Shapes, Structure};
pub use texture::Texture;

pub(crate) use crate::interface::lacking;

use crate::air::SamplerState;
use crate::error::{Error, Result};
use std::collections::{BTreeMap, BTreeSet};

/// The size of a pointer inside a buffer.
pub const ADDRESS_BYTES: usize = 8;

/// Textures and samplers that argument buffers name have indices below this.
pub const HANDLES: u32 = 128;

/// The sizes and memory of one launch. An engine leaves the kernel's results in `buffers` and
/// `textures`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Launch {
    /// Threads along each axis; need not be a multiple of `threadgroup`.
    pub grid: [u32; 3],
    /// Threads of one threadgroup along each axis.
    pub threadgroup: [u32; 3],
    /// The bytes of each buffer, by Metal index. One that only pointers reach takes any free index.
    pub buffers: BTreeMap<u32, Vec<u8>>,
    /// How far into its Vulkan buffer each of these buffers starts, as with Metal's
    /// `setBuffer:offset:`. The bytes in `buffers` are those from there on.
    pub offsets: BTreeMap<u32, u32>,
    /// The slots that have no buffer of their own: each is bound to another slot's buffer, from a
    /// byte offset on, or with `None` is left empty.
    pub same_buffers: BTreeMap<u32, Option<(u32, u32)>>,
    /// The length in bytes of each threadgroup argument, by Metal index.
    pub threadgroup_memory: BTreeMap<u32, u32>,
    /// The width and height of the imageblock. With `None` they are those of the threadgroup.
    pub imageblock: Option<[u32; 2]>,
    /// The device addresses to write into buffers before the kernel runs.
    pub pointers: Vec<Pointer>,
    /// The textures, by Metal index. A member of an argument buffer names one by holding its index
    /// plus 1, as 8 bytes; that index must be below [`Self::HANDLES`].
    pub textures: BTreeMap<u32, Texture>,
    /// The slots for textures that are left empty.
    pub empty_textures: BTreeSet<u32>,
    /// The samplers, by Metal index. An argument buffer names one as it does a texture.
    pub samplers: BTreeMap<u32, SamplerState>,
    /// The acceleration structures, by their indices among the buffers. A pointer may lead to one.
    pub structures: BTreeMap<u32, Structure>,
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
    /// Textures and samplers that argument buffers name have indices below this.
    pub const HANDLES: u32 = HANDLES;

    /// A launch without any memory.
    pub fn new(grid: [u32; 3], threadgroup: [u32; 3]) -> Self {
        Self {
            grid,
            threadgroup,
            buffers: BTreeMap::new(),
            offsets: BTreeMap::new(),
            same_buffers: BTreeMap::new(),
            empty_textures: BTreeSet::new(),
            threadgroup_memory: BTreeMap::new(),
            imageblock: None,
            pointers: Vec::new(),
            textures: BTreeMap::new(),
            samplers: BTreeMap::new(),
            structures: BTreeMap::new(),
        }
    }

    /// The buffer that is bound in a slot and the offset into it; none if the slot is empty.
    pub(crate) fn buffer_at(&self, slot: u32) -> Option<(u32, u32)> {
        self.same_buffers.get(&slot).copied().unwrap_or(Some((slot, 0)))
    }

    /// The buffer and offset of a member, from the offsets of the pointers that lead to it and
    /// then its own.
    pub(crate) fn follow(&self, buffer: u32, offsets: &[u32]) -> Option<(u32, usize)> {
        let (own, leading) = offsets.split_last()?;
        let (buffer, start) =
            leading.iter().try_fold(self.buffer_at(buffer)?, |(buffer, start), &offset| {
                let place = (buffer, start.checked_add(offset)?);
                let pointer = self.pointers.iter().find(|it| (it.buffer, it.offset) == place)?;
                Some((pointer.target, pointer.target_offset))
            })?;
        Some((buffer, start as usize + *own as usize))
    }

    /// The bytes of a handle in an argument buffer, if the launch has them.
    #[cfg(feature = "cli")]
    pub(crate) fn handle_mut(
        &mut self,
        member: &crate::interface::HandleMember,
    ) -> Option<&mut [u8]> {
        let (buffer, at) = self.follow(member.buffer, &member.offsets)?;
        self.buffers.get_mut(&buffer)?.get_mut(at..at + 8)
    }

    /// Refuses a pointer or a slot that lies, or leads, outside the launch's buffers.
    pub(crate) fn check_buffers(&self) -> Result<()> {
        let check = |user: &dyn Fn() -> String, index: u32, end: usize| {
            let lack = match self.buffers.get(&index).map(Vec::len) {
                Some(length) if length >= end => return Ok(()),
                Some(length) => format!("{end} bytes in buffer {index}, which has {length}"),
                None => format!("buffer {index}, which the launch lacks"),
            };
            Err(Error::usage(format!("{} needs {lack}", user())))
        };
        for &Pointer { buffer, offset, target, target_offset } in &self.pointers {
            let pointer = || format!("the pointer at byte {offset} of buffer {buffer}");
            check(&pointer, buffer, offset as usize + ADDRESS_BYTES)?;
            if !self.structures.contains_key(&target) || target_offset != 0 {
                check(&pointer, target, target_offset as usize)?;
            }
        }
        for (index, structure) in &self.structures {
            let about =
                |fault: &str| Error::usage(format!("acceleration structure {index}: {fault}"));
            if self.buffers.contains_key(index) || self.same_buffers.contains_key(index) {
                return Err(about("a buffer has its index too"));
            }
            structure.check().map_err(|error| about(error.message()))?;
        }
        for (slot, &same) in &self.same_buffers {
            let Some((other, offset)) = same else { continue };
            check(&|| format!("buffer {slot}"), other, offset as usize)?;
        }
        Ok(())
    }
}

/// The items with commas between them, or "none".
pub fn listing(items: impl Iterator<Item = String>) -> String {
    items.reduce(|list, item| list + ", " + &item).unwrap_or_else(|| "none".into())
}
