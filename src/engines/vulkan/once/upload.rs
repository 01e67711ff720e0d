//! The buffers, textures, samplers and acceleration structures of one [`Launch`], on the device.

use super::{multisample, pointers};
use crate::engines::launch::{ADDRESS_BYTES, HANDLES, Launch};
use crate::engines::vulkan::runtime::{
    AccelerationStructure, Bound, Buffer, Runtime, Sampler, Texture, TextureDescription,
};
use crate::error::{Error, Result};
use crate::interface::{DescriptorKind, Dimension, Format, HandleMember, Reflection, TextureShape};
use std::collections::BTreeMap;

/// 8 bytes of a buffer that mean something only on the device: an address or an id.
struct Patch {
    buffer: u32,
    offset: usize,
    value: u64,
}

pub struct Uploaded {
    runtime: Runtime,
    pub bound: Bound,
    buffers: BTreeMap<u32, Buffer>,
    textures: BTreeMap<u32, Texture>,
    samplers: BTreeMap<u32, Sampler>,
    structures: BTreeMap<u32, AccelerationStructure>,
    patches: Vec<Patch>,
}

/// The index in the launch of the texture or sampler that a member names, and where that is written.
fn named_by(launch: &Launch, member: &HandleMember) -> Option<(u32, (u32, usize))> {
    let (buffer, offset) = launch.follow(member.buffer, &member.offsets)?;
    let element = launch.buffers.get(&buffer)?.get(offset..)?.first_chunk::<8>()?.first_chunk()?;
    Some((u32::from_le_bytes(*element).checked_sub(1)?, (buffer, offset)))
}

impl Uploaded {
    /// The features that it takes to fill a launch's textures, and to build its structures.
    pub fn features(launch: &Launch) -> Result<Vec<String>> {
        let has_alpha_only = launch.textures.values().any(|texels| texels.format == Format::A8);
        let mut features = Vec::from_iter(has_alpha_only.then(|| "maintenance5".into()));
        features.extend((!launch.structures.is_empty()).then(|| "accelerationStructure".into()));
        for texels in launch.textures.values().filter(|texels| texels.samples > 1) {
            let shaders = multisample::filling_shaders(texels.format)?;
            features.extend(shaders.into_iter().flat_map(|it| it.reflection.features));
        }
        Ok(features)
    }

    /// Makes what the shader may use of a launch, all zeros until [`Self::write`].
    pub fn new(runtime: &Runtime, reflection: &Reflection, launch: &Launch) -> Result<Self> {
        launch.check_buffers()?;
        pointers::check(reflection, launch)?;
        let (bound, buffers, textures, samplers, structures, patches) = Default::default();
        let mut this = Self {
            runtime: runtime.clone(),
            bound,
            buffers,
            textures,
            samplers,
            structures,
            patches,
        };
        this.make_buffers(reflection, launch)?;
        this.make_images(reflection, launch)?;
        for (&index, structure) in &launch.structures {
            let built = runtime.acceleration_structure(structure)?;
            this.bound.acceleration_structure(index, &built);
            this.structures.insert(index, built);
        }
        this.bound.reachable(&Vec::from_iter(this.buffers.values().cloned()));
        this.bound.reachable_structures(&Vec::from_iter(this.structures.values().cloned()));
        for (&index, &bytes) in &launch.threadgroup_memory {
            this.bound.threadgroup_memory(index, bytes);
        }
        if let Some(size) = launch.imageblock {
            this.bound.imageblock_size(size);
        }
        for pointer in &launch.pointers {
            let structure =
                this.structures.get(&pointer.target).map(AccelerationStructure::address);
            let start = structure.or_else(|| this.buffers[&pointer.target].address());
            // Without addresses, the module follows no pointer.
            let Some(start) = start else { break };
            let value = start + u64::from(pointer.target_offset);
            this.patches.push(Patch {
                buffer: pointer.buffer,
                offset: pointer.offset as usize,
                value,
            });
        }
        for member in reflection.handles.iter().filter(|member| member.binding.is_some()) {
            this.patch_handle(launch, member)?;
        }
        Ok(this)
    }

    fn make_buffers(&mut self, reflection: &Reflection, launch: &Launch) -> Result<()> {
        for (&index, bytes) in &launch.buffers {
            let offset = launch.offsets.get(&index).map_or(0, |&offset| u64::from(offset));
            let buffer = self.runtime.buffer(offset + bytes.len() as u64)?.slice(offset..)?;
            self.bound.buffer(index, &buffer);
            self.buffers.insert(index, buffer);
        }
        for (&index, same) in &launch.same_buffers {
            let slice = same.map(|(other, offset)| self.buffers[&other].slice(u64::from(offset)..));
            self.bound.buffer(index, slice.transpose()?.as_ref());
        }
        for descriptor in &reflection.descriptors {
            if let (DescriptorKind::PushConstants { .. }, Some(index)) =
                (&descriptor.kind, descriptor.index)
                && let Some((buffer, offset)) = launch.buffer_at(index)
                && let Some(bytes) = launch.buffers.get(&buffer)
            {
                self.bound.bytes(index, &bytes[offset as usize..]);
            }
        }
        Ok(())
    }

    /// A launch's texels have no type of their own, so each texture takes that of its use.
    fn make_images(&mut self, reflection: &Reflection, launch: &Launch) -> Result<()> {
        let mut uses = BTreeMap::<u32, (TextureShape, bool)>::new();
        for descriptor in
            reflection.descriptors.iter().filter(|it| it.is_needed() && !it.is_fetched())
        {
            let Some((image, index)) = descriptor.kind.image().zip(descriptor.index) else {
                continue;
            };
            if let Some(texels) = launch.textures.get(&index) {
                texels.check_argument(image.shape, image.texel, index, &descriptor.name)?;
                uses.insert(index, (image.shape, descriptor.kind.is_storage_image()));
            }
        }
        for member in reflection.handles.iter().filter(|member| member.binding.is_some()) {
            let Some((kind, (index, _))) = member.texture.zip(named_by(launch, member)) else {
                continue;
            };
            if launch
                .textures
                .get(&index)
                .is_some_and(|it| it.check(kind.shape, kind.texel).is_ok())
            {
                uses.entry(index).or_insert((kind.shape, false)).1 |= member.writable;
            }
        }
        // A shader may also take an id from a place that reflection does not list. Such a place
        // keeps the launch's own index plus 1, so that is the element which the texture asks for.
        let heaps = || reflection.descriptors.iter().filter(|it| it.is_heap_of_members());
        let element =
            |index: u32| (index < HANDLES && heaps().next().is_some()).then_some(index + 1);
        for (&index, texels) in &launch.textures {
            let usage = uses.get(&index).copied().or_else(|| {
                let mut images = heaps().filter_map(|heap| heap.kind.image()).peekable();
                element(index).and(images.peek())?;
                let mut shapes = images.map(|image| image.shape).chain(plain_shapes());
                let shape =
                    shapes.find(|&shape| texels.check(shape, texels.format.numeric()).is_ok())?;
                let is_written = heaps().any(|heap| heap.kind.is_storage_image());
                Some((
                    shape,
                    is_written && self.runtime.can_write(&TextureDescription::of(texels, shape)),
                ))
            });
            let Some((shape, writable)) = usage else { continue };
            let (description, is_target) =
                (TextureDescription::of(texels, shape), texels.samples > 1);
            let description = TextureDescription { writable, is_target, ..description };
            let texture = self.runtime.texture_at(&description, element(index))?;
            self.bound.texture(index, &texture);
            self.textures.insert(index, texture);
        }
        for &index in &launch.empty_textures {
            self.bound.texture(index, None);
        }
        for (&index, &state) in &launch.samplers {
            let sampler = self.runtime.sampler_at(state, element(index))?;
            self.bound.sampler(index, &sampler);
            self.samplers.insert(index, sampler);
        }
        Ok(())
    }

    /// Refuses a member that names no texture or sampler of its type.
    fn patch_handle(&mut self, launch: &Launch, member: &HandleMember) -> Result<()> {
        let Some((index, (buffer, offset))) = named_by(launch, member) else { return Ok(()) };
        let id = match member.texture {
            None => self.samplers.get(&index).map(|sampler| sampler.id().0),
            Some(kind) => {
                let fits = |texture: &&Texture| {
                    let TextureDescription { dimension, arrayed, .. } = *texture.description();
                    (dimension, arrayed) == (kind.shape.dimension, kind.shape.arrayed)
                        && launch.textures[&index].check(kind.shape, kind.texel).is_ok()
                };
                self.textures.get(&index).filter(fits).map(|texture| texture.id().0)
            }
        };
        let (name, type_name) = (&member.name, &member.type_name);
        let value = id.ok_or_else(|| {
            Error::usage(format!(
                "`{name}` names {index}, and the launch has no {type_name} of that index"
            ))
        })?;
        self.patches.push(Patch { buffer, offset, value });
        Ok(())
    }

    /// Copies the launch's memory to the device.
    pub fn write(&self, launch: &Launch) -> Result<()> {
        let mut commands = self.runtime.commands()?;
        for (index, buffer) in &self.buffers {
            commands.write(buffer, &launch.buffers[index])?;
        }
        for &Patch { buffer, offset, value } in &self.patches {
            commands.write(&self.buffers[&buffer].slice(offset as u64..)?, &value.to_le_bytes())?;
        }
        for (index, texture) in &self.textures {
            match &launch.textures[index] {
                texels if texels.samples > 1 => {
                    multisample::fill(&self.runtime, &mut commands, texture, texels)?
                }
                texels => commands.write_texture(texture, texels)?,
            }
        }
        commands.submit()?.wait().map(drop)
    }

    /// Copies what the stage may have written back into its launch. Each place that held an address
    /// or an id keeps the bytes that it had.
    pub fn read(&self, launch: &mut Launch) -> Result<()> {
        for (&index, buffer) in &self.buffers {
            let mut bytes = buffer.read()?;
            for patch in self.patches.iter().filter(|patch| patch.buffer == index) {
                let place = patch.offset..patch.offset + ADDRESS_BYTES;
                bytes[place.clone()].copy_from_slice(&launch.buffers[&index][place]);
            }
            launch.buffers.insert(index, bytes);
        }
        for (index, texels) in &mut launch.textures {
            if let Some(texture) = self.textures.get(index).filter(|it| it.description().writable) {
                texture.read_into(texels)?;
            }
        }
        Ok(())
    }

    pub fn buffer(&self, index: u32) -> Option<&Buffer> {
        self.buffers.get(&index)
    }
}

/// The types that some texels can have, the plainest first.
fn plain_shapes() -> impl Iterator<Item = TextureShape> {
    let flat = TextureShape::plain(Dimension::D2);
    [flat, TextureShape { arrayed: true, ..flat }, TextureShape::plain(Dimension::D3)].into_iter()
}
