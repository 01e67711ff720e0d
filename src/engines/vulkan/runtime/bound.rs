//! The slots of one stage, and what is in them.

use super::buffer::Buffer;
use super::rays::AccelerationStructure;
use super::sampler::Sampler;
use super::texture::Texture;
use std::collections::BTreeMap;

#[derive(Clone, Debug)]
pub enum BufferSlot {
    Null,
    Buffer(Buffer),
    Bytes(Vec<u8>),
    Structure(AccelerationStructure),
}

/// What a Metal encoder has set for one stage, by index in Metal. Commands read it when they are
/// recorded, so you can change it and use it again.
#[derive(Clone, Debug, Default)]
pub struct Bound {
    /// By ascending index.
    buffers: Vec<(u32, BufferSlot)>,
    pub(super) textures: BTreeMap<u32, Option<Texture>>,
    pub(super) samplers: BTreeMap<u32, Sampler>,
    pub(super) threadgroup_memory: BTreeMap<u32, u32>,
    pub(super) imageblock_size: Option<[u32; 2]>,
    pub(super) strides: BTreeMap<u32, u32>,
    pub(super) reachable: Vec<Buffer>,
    pub(super) reachable_structures: Vec<AccelerationStructure>,
}

impl Bound {
    /// Nothing is set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets a buffer, or with `None` leaves its slot empty on purpose.
    #[inline]
    pub fn buffer<'b>(&mut self, index: u32, buffer: impl Into<Option<&'b Buffer>>) -> &mut Self {
        *self.slot_mut(index) = buffer.into().cloned().map_or(BufferSlot::Null, BufferSlot::Buffer);
        self
    }

    /// Sets a buffer to a copy of a few bytes, as Metal's `setBytes` does.
    pub fn bytes(&mut self, index: u32, bytes: &[u8]) -> &mut Self {
        match self.slot_mut(index) {
            BufferSlot::Bytes(old) => bytes.clone_into(old),
            slot => *slot = BufferSlot::Bytes(bytes.to_vec()),
        }
        self
    }

    /// Sets an acceleration structure at its index among the buffers, or with `None` leaves that slot
    /// empty on purpose, so that every ray misses.
    pub fn acceleration_structure<'s>(
        &mut self,
        index: u32,
        structure: impl Into<Option<&'s AccelerationStructure>>,
    ) -> &mut Self {
        *self.slot_mut(index) =
            structure.into().cloned().map_or(BufferSlot::Null, BufferSlot::Structure);
        self
    }

    /// Sets the buffers, or slices, that device addresses may lead to, as Metal's `useResources:` does.
    /// Only a module that was translated with [`Options::confine_addresses`] needs them. To it, any
    /// other address is null.
    ///
    /// [`Options::confine_addresses`]: crate::Options::confine_addresses
    pub fn reachable(&mut self, buffers: &[Buffer]) -> &mut Self {
        buffers.clone_into(&mut self.reachable);
        self
    }

    /// As [`Self::reachable`], for the acceleration structures in argument buffers.
    pub fn reachable_structures(&mut self, structures: &[AccelerationStructure]) -> &mut Self {
        structures.clone_into(&mut self.reachable_structures);
        self
    }

    /// Sets the stride of a vertex buffer whose layout leaves that to the encoder.
    pub fn stride(&mut self, index: u32, bytes: u32) -> &mut Self {
        self.strides.insert(index, bytes);
        self
    }

    /// Sets a texture, or with `None` leaves its slot empty on purpose.
    pub fn texture<'t>(
        &mut self,
        index: u32,
        texture: impl Into<Option<&'t Texture>>,
    ) -> &mut Self {
        self.textures.insert(index, texture.into().cloned());
        self
    }

    /// Sets a sampler.
    pub fn sampler(&mut self, index: u32, sampler: &Sampler) -> &mut Self {
        self.samplers.insert(index, sampler.clone());
        self
    }

    /// Sets the length in bytes of a threadgroup argument.
    pub fn threadgroup_memory(&mut self, index: u32, bytes: u32) -> &mut Self {
        self.threadgroup_memory.insert(index, bytes);
        self
    }

    /// Sets the width and height of a kernel's imageblock, which are otherwise the threadgroup's.
    pub fn imageblock_size(&mut self, size: [u32; 2]) -> &mut Self {
        self.imageblock_size = Some(size);
        self
    }

    #[inline]
    pub(super) fn slot(&self, index: u32) -> Option<&BufferSlot> {
        Some(&self.buffers[self.position(index).ok()?].1)
    }

    #[inline]
    fn slot_mut(&mut self, index: u32) -> &mut BufferSlot {
        let position = self.position(index).unwrap_or_else(|position| {
            self.buffers.insert(position, (index, BufferSlot::Null));
            position
        });
        &mut self.buffers[position].1
    }

    /// Where a buffer's slot is, or else where it belongs. Most indices count up from 0.
    #[inline]
    fn position(&self, index: u32) -> Result<usize, usize> {
        match self.buffers.get(index as usize) {
            Some(slot) if slot.0 == index => Ok(index as usize),
            _ => self.buffers.binary_search_by_key(&index, |slot| slot.0),
        }
    }
}
