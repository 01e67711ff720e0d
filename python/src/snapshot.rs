//! A copy of all that one stage is given, as the reference engine takes it.

use crate::bindings::{Bindings, LINK_BYTES, Link, Packed, misplaced};
use crate::engine::Engine;
use crate::images::{Image, SamplerHandle};
use crate::memory::Memory;
use metal2vulkan::engine::{Launch, Pointer};
use pyo3::prelude::*;
use std::collections::BTreeMap;

/// Buffers that only pointers reach are numbered from here, past Metal's slots.
const FIRST_FREE_BUFFER: u32 = 64;

pub struct Snapshot {
    pub launch: Launch,
    /// Where each buffer and texture of the launch came from.
    regions: BTreeMap<u32, Memory>,
    images: BTreeMap<u32, Image>,
}

/// All the memory that a link leads to.
fn gather<'a>(link: &'a Link, all: &mut Vec<&'a Memory>) {
    match link {
        Link::Memory(memory) => all.push(memory),
        Link::Packed(packed) => packed.links.iter().for_each(|it| gather(&it.1, all)),
        Link::Texture(_) | Link::Sampler(_) => {}
    }
}

/// Joins the ranges that overlap.
fn joined(all: &[&Memory]) -> PyResult<Vec<Memory>> {
    let mut regions = Vec::<Memory>::new();
    for &memory in all {
        let mut range = memory.range.clone();
        for other in regions.extract_if(.., |it| it.overlaps(memory)) {
            range = range.start.min(other.range.start)..range.end.max(other.range.end);
        }
        regions.push(memory.covering(range)?);
    }
    Ok(regions)
}

impl Snapshot {
    /// The engine must have finished its work.
    pub fn new(engine: &Engine, bindings: &Bindings, launch: Launch) -> PyResult<Self> {
        let mut this = Self { launch, regions: BTreeMap::new(), images: BTreeMap::new() };
        let mut all = Vec::new();
        bindings.buffers.values().flatten().for_each(|link| gather(link, &mut all));
        all.iter().try_for_each(|it| engine.check_owns(&it.engine))?;
        for region in joined(&all)? {
            // A region takes the slot that it starts with, so that a difference has the argument's name.
            let starts_it =
                |it: &Memory| it.overlaps(&region) && it.range.start == region.range.start;
            let mut slots = bindings.buffers.iter();
            let slot = slots.find(|it| matches!(it.1, Some(Link::Memory(it)) if starts_it(it)));
            let index = slot.map_or_else(|| this.free_buffer(), |it| *it.0);
            this.launch.buffers.insert(index, region.bytes()?);
            this.regions.insert(index, region);
        }
        for (&index, image) in &bindings.textures {
            match image {
                Some(image) => this.add_texture(engine, index, image)?,
                None => _ = this.launch.empty_textures.insert(index),
            }
        }
        this.launch.samplers.extend(bindings.samplers.iter().map(|(&index, it)| (index, it.state)));
        this.launch.threadgroup_memory.clone_from(&bindings.threadgroup_memory);
        for (&index, given) in &bindings.buffers {
            match given {
                None => _ = this.launch.same_buffers.insert(index, None),
                Some(Link::Memory(_)) if this.regions.contains_key(&index) => {}
                Some(Link::Memory(memory)) => {
                    let place = this.place(memory);
                    this.launch.same_buffers.insert(index, Some(place));
                }
                Some(Link::Packed(packed)) => this.add_packed(engine, index, packed)?,
                Some(Link::Texture(_) | Link::Sampler(_)) => return Err(misplaced()),
            }
        }
        Ok(this)
    }

    fn free_buffer(&self) -> u32 {
        self.launch.buffers.keys().last().map_or(0, |it| it + 1).max(FIRST_FREE_BUFFER)
    }

    /// The buffer of the launch that holds some memory, and the offset in it.
    fn place(&mut self, memory: &Memory) -> (u32, u32) {
        match self.regions.iter().find(|it| it.1.overlaps(memory)) {
            Some((&index, region)) => (index, (memory.range.start - region.range.start) as u32),
            // It has no bytes.
            None => {
                let index = self.free_buffer();
                self.launch.buffers.insert(index, Vec::new());
                (index, 0)
            }
        }
    }

    fn add_texture(&mut self, engine: &Engine, index: u32, image: &Image) -> PyResult<()> {
        engine.check_owns(&image.engine)?;
        self.launch.textures.insert(index, image.texels()?);
        self.images.insert(index, image.clone());
        Ok(())
    }

    /// The index by which an argument buffer names a texture. Free ones are taken from the last down.
    fn texture_index(&mut self, engine: &Engine, image: &Image) -> PyResult<u32> {
        if let Some((&index, _)) = self.images.iter().find(|it| it.1.is(image)) {
            return Ok(index);
        }
        let is_free =
            |it: &u32| !self.images.contains_key(it) && !self.launch.empty_textures.contains(it);
        let index = (0..Launch::HANDLES).rev().find(is_free).ok_or_else(too_many_handles)?;
        self.add_texture(engine, index, image).map(|()| index)
    }

    fn sampler_index(&mut self, sampler: &SamplerHandle) -> PyResult<u32> {
        let samplers = &mut self.launch.samplers;
        let fits = |it: &u32| samplers.get(it).is_none_or(|&known| known == sampler.state);
        let index = (0..Launch::HANDLES).rev().find(fits).ok_or_else(too_many_handles)?;
        samplers.insert(index, sampler.state);
        Ok(index)
    }

    fn add_packed(&mut self, engine: &Engine, index: u32, packed: &Packed) -> PyResult<()> {
        let (mut bytes, links) = (packed.bytes.to_vec(), packed.links.iter());
        // It holds its index while others are added.
        self.launch.buffers.insert(index, Vec::new());
        for &(offset, ref link) in links {
            let mut name = |handle: u32| {
                let id = u64::from(handle) + 1;
                bytes[offset as usize..][..LINK_BYTES].copy_from_slice(&id.to_le_bytes());
                None
            };
            let target = match link {
                Link::Texture(image) => name(self.texture_index(engine, image)?),
                Link::Sampler(sampler) => name(self.sampler_index(sampler)?),
                Link::Memory(memory) => Some(self.place(memory)),
                Link::Packed(inner) => {
                    let target = self.free_buffer();
                    self.add_packed(engine, target, inner)?;
                    Some((target, 0))
                }
            };
            self.launch.pointers.extend(target.map(|it| Pointer::new(index, offset, it.0, it.1)));
        }
        self.launch.buffers.insert(index, bytes);
        Ok(())
    }

    /// Gives the originals what has changed in a copy of the launch.
    pub fn write_back(&self, after: &Launch) -> PyResult<()> {
        for (index, region) in &self.regions {
            if after.buffers[index] != self.launch.buffers[index] {
                region.replace(&after.buffers[index])?;
            }
        }
        for (index, image) in &self.images {
            if after.textures[index] != self.launch.textures[index] {
                image.replace(after.textures[index].clone())?;
            }
        }
        Ok(())
    }

    /// A copy of the launch, with what the originals hold now.
    pub fn refreshed(&self) -> PyResult<Launch> {
        let mut launch = self.launch.clone();
        for (&index, region) in &self.regions {
            launch.buffers.insert(index, region.bytes()?);
        }
        for (&index, image) in &self.images {
            launch.textures.insert(index, image.texels()?);
        }
        Ok(launch)
    }
}

fn too_many_handles() -> PyErr {
    let most = Launch::HANDLES;
    crate::errors::LimitError::new_err(format!(
        "the reference engine takes {most} textures, and as many samplers"
    ))
}
