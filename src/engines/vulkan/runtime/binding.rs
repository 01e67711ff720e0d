//! Gives one stage its resources, in whichever way its module takes them.

use super::bound::{Bound, BufferSlot};
use super::frame::Frame;
use super::heaps::{Contents, vulkan_type};
use super::memory::Span;
use super::program::{Module, Program, Taken};
use super::rays::describe_contents;
use super::reachable;
use super::sampler::{Sampler, filter_feature};
use super::shared::Shared;
use super::texture::Texture;
use crate::air::SamplerState;
use crate::error::{Error, Result};
use crate::interface::{
    Arguments, BoundBuffer, Descriptor, DescriptorKind, DescriptorType, Image, Numeric, Reflection,
    SamplerId, Table, TextureId,
};
use ash::vk;
use smallvec::SmallVec;
use std::sync::Arc;

/// A stage with what is bound to it, once all its buffers are where the device can reach them.
pub struct Stage<'a> {
    shared: &'a Arc<Shared>,
    module: &'a Module,
    bound: &'a Bound,
    /// Where the buffers that are given as bytes have been put, by index.
    uploads: SmallVec<[(u32, Span); 2]>,
    /// Where the list of what it may reach has been put, if it takes one.
    reachable: Option<Span>,
}

/// One descriptor to write.
struct Write {
    set: u32,
    binding: u32,
    element: u32,
    ty: vk::DescriptorType,
    contents: Contents,
}

type Writes = SmallVec<[Write; 8]>;

impl Arguments for Stage<'_> {
    #[inline]
    fn buffer(&self, index: u32) -> Option<BoundBuffer> {
        self.span(index).map(|span| span.bound)
    }

    fn texture(&self, index: u32) -> Option<TextureId> {
        Some(self.bound.textures.get(&index)?.as_ref().map_or(TextureId::NULL, Texture::id))
    }

    fn sampler(&self, index: u32) -> Option<SamplerId> {
        self.bound.samplers.get(&index).map(Sampler::id)
    }

    fn threadgroup_memory(&self, index: u32) -> Option<u32> {
        self.bound.threadgroup_memory.get(&index).copied()
    }

    fn imageblock_size(&self) -> Option<[u32; 2]> {
        self.bound.imageblock_size
    }

    fn stride(&self, index: u32) -> Option<u32> {
        self.bound.strides.get(&index).copied()
    }

    fn constant_sampler(&self, state: &SamplerState) -> Option<SamplerId> {
        self.own_sampler(state).map(Sampler::id)
    }

    fn zeros(&self) -> Option<u64> {
        self.shared.zeros.address
    }

    fn reachable(&self) -> Option<BoundBuffer> {
        self.reachable.map(|span| span.bound)
    }
}

impl<'a> Stage<'a> {
    /// Uploads the buffers that are given as bytes, and refuses what no plan can see to be wrong.
    #[inline]
    pub fn new(
        shared: &'a Arc<Shared>,
        frame: &mut Frame,
        module: &'a Module,
        bound: &'a Bound,
    ) -> Result<Self> {
        let mut this = Self { shared, module, bound, uploads: SmallVec::new(), reachable: None };
        for &(index, taken) in &module.buffers {
            match (bound.slot(index), taken) {
                (Some(BufferSlot::Buffer(it)), Taken::Buffer) => {
                    shared.check_owns(it.shared(), "a buffer")?
                }
                (Some(BufferSlot::Bytes(bytes)), Taken::Buffer) => {
                    this.uploads.push((index, frame.upload(&shared.gpu, bytes)?))
                }
                // The plan still checks its length.
                (Some(BufferSlot::Bytes(bytes)), Taken::Pushed) => {
                    this.uploads.push((index, shared.zeros.span(0, bytes.len() as u64)))
                }
                (Some(BufferSlot::Structure(it)), Taken::Structure(kind)) if it.kind() == kind => {
                    shared.check_owns(it.record().shared(), "an acceleration structure")?
                }
                (Some(BufferSlot::Null) | None, _) => {}
                (Some(given), _) => return Err(misfit(module, index, taken, given)),
            }
        }
        module
            .handles
            .iter()
            .try_for_each(|&it| this.check_handle(&module.reflection.descriptors[it]))?;
        if module.is_confined {
            this.reachable =
                Some(reachable::upload(shared, frame, (module, bound), &this.uploads)?);
        }
        Ok(this)
    }

    pub fn reflection(&self) -> &'a Reflection {
        &self.module.reflection
    }

    fn check_handle(&self, descriptor: &Descriptor) -> Result<()> {
        let (Self { shared, module, bound, .. }, index) = (self, descriptor.index);
        if let DescriptorKind::Sampler(usage) = &descriptor.kind {
            let given = index.and_then(|index| bound.samplers.get(&index));
            given.map_or(Ok(()), |it| shared.check_owns(it.shared(), "a sampler"))?;
            let state = given.map(Sampler::state).or(usage.state.as_ref());
            // Integers are never filtered, and comparisons need no feature.
            let state = state.filter(|_| !usage.compares && !usage.integer);
            return state.map_or(Ok(()), |state| check_filter(module, bound, descriptor, state));
        }
        match (descriptor.kind.image(), index.and_then(|index| bound.textures.get(&index))) {
            (Some(image), Some(Some(texture))) => check_texture(shared, descriptor, image, texture),
            _ => Ok(()),
        }
    }

    /// An empty slot has a null handle.
    #[inline]
    fn span(&self, index: u32) -> Option<Span> {
        match self.bound.slot(index)? {
            BufferSlot::Buffer(buffer) => Some(buffer.own_span()),
            BufferSlot::Structure(structure) => Some(structure.record().own_span()),
            BufferSlot::Null => Some(Span { handle: vk::Buffer::null(), bound: BoundBuffer::NULL }),
            BufferSlot::Bytes(_) => self.uploads.iter().find(|it| it.0 == index).map(|it| it.1),
        }
    }

    fn own_sampler(&self, state: &SamplerState) -> Option<&Sampler> {
        self.module.samplers.iter().find(|sampler| sampler.state() == state)
    }

    /// Adds what must be written for one of its descriptors, or pushes a small buffer.
    fn gather(
        &self,
        frame: &Frame,
        program: &Program,
        descriptor: &Descriptor,
        inputs: &[(u32, vk::ImageView)],
        writes: &mut Writes,
    ) -> Result<()> {
        let (&Descriptor { set, binding, ref kind, .. }, index) =
            (descriptor, descriptor.index.unwrap_or(0));
        let Some(ty) = kind.descriptor_type() else {
            self.push(frame, program, descriptor);
            return Ok(());
        };
        let count = if kind.image().is_some_and(|it| it.per_level) { Image::LEVELS } else { 1 };
        for element in 0..count {
            let contents = match kind {
                DescriptorKind::InputAttachment(_) => input(descriptor, inputs)?,
                _ if kind.is_buffer() => self.buffer_contents(descriptor, index),
                DescriptorKind::Sampler(usage) => {
                    let own = usage.state.as_ref().filter(|_| descriptor.index.is_none());
                    let sampler =
                        own.map_or(self.bound.samplers.get(&index), |it| self.own_sampler(it));
                    sampler.expect("the plan has found it").contents(usage)
                }
                _ => self.texture_contents(ty, index, element)?,
            };
            writes.push(Write { set, binding, element, ty: vulkan_type(ty), contents });
        }
        Ok(())
    }

    fn buffer_contents(&self, descriptor: &Descriptor, index: u32) -> Contents {
        let Shared { gpu, zeros, spare, .. } = &**self.shared;
        let (alignment, most) = match descriptor.kind {
            DescriptorKind::UniformBuffer { bytes } => (gpu.limits.uniform_alignment, bytes.into()),
            _ => (gpu.limits.buffer_alignment, u64::MAX),
        };
        let span = if descriptor.lists_reachable { self.reachable } else { self.span(index) };
        match span.filter(|span| !span.bound.is_null()) {
            Some(span) => range(span, alignment, most),
            None if gpu.is_enabled("nullDescriptor") => {
                Contents::Buffer(vk::DescriptorBufferInfo::default().range(vk::WHOLE_SIZE))
            }
            None => {
                range(if descriptor.written { spare } else { zeros }.span(0, 1), alignment, most)
            }
        }
    }

    fn texture_contents(&self, ty: DescriptorType, index: u32, level: u32) -> Result<Contents> {
        use DescriptorType::*;
        Ok(match (self.bound.textures.get(&index).and_then(Option::as_ref), ty) {
            (Some(texture), StorageImage | StorageTexelBuffer) => texture.storage(level),
            (Some(texture), _) => texture.sampled().expect("it has been checked"),
            (None, _) => {
                self.shared.gpu.require("nullDescriptor")?;
                match ty {
                    UniformTexelBuffer | StorageTexelBuffer => {
                        Contents::Texels(vk::BufferView::null())
                    }
                    _ => Contents::view(vk::ImageView::null()),
                }
            }
        })
    }

    /// Pushes a buffer that the module takes as push constants. An empty slot gives zeros.
    fn push(&self, frame: &Frame, program: &Program, descriptor: &Descriptor) {
        let DescriptorKind::PushConstants { offset, bytes } = descriptor.kind else { return };
        let mut contents = SmallVec::<[u8; 128]>::new();
        if let Some(BufferSlot::Bytes(given)) = descriptor.index.and_then(|it| self.bound.slot(it))
        {
            contents.extend_from_slice(given);
        }
        contents.resize(bytes as usize, 0);
        program.push(frame, offset, &contents);
    }
}

impl Program {
    /// Records push constants, which must lie in the layout's range.
    pub fn push(&self, frame: &Frame, offset: u32, bytes: &[u8]) {
        let (raw, layout) = (&self.runtime.gpu().raw, self.layout.handle);
        if !bytes.is_empty() {
            // SAFETY: the layout's one range covers what its stages take.
            unsafe { raw.cmd_push_constants(frame.commands, layout, self.pushed_to, offset, bytes) }
        }
    }

    /// Records the words that tell a dispatch or a mesh draw where in its grid it stands.
    #[inline]
    pub fn push_words(&self, frame: &Frame, words: &[u32]) {
        // SAFETY: words are bytes too.
        self.push(frame, 0, unsafe {
            std::slice::from_raw_parts(words.as_ptr().cast(), size_of_val(words))
        });
    }

    /// Records the commands that bind its stages. A plan must have accepted each, and given its
    /// table. `inputs` are the views of the pass's colour attachments.
    #[inline]
    pub fn bind<'s>(
        &self,
        frame: &mut Frame,
        point: vk::PipelineBindPoint,
        stages: impl IntoIterator<Item = (&'s Stage<'s>, &'s [u64])>,
        inputs: &[(u32, vk::ImageView)],
    ) -> Result<()> {
        // Sets of another layout may disturb the heaps, even if this call then fails.
        let has_heaps_bound = std::mem::take(&mut frame.last_layout) == self.layout.handle;
        let mut writes = Writes::new();
        for (stage, cells) in stages {
            for &position in &stage.module.own_descriptors {
                let descriptor = &stage.module.reflection.descriptors[position];
                stage.gather(frame, self, descriptor, inputs, &mut writes)?;
            }
            if let Some(table) = &stage.module.reflection.table {
                let (set, offset) = self.table_set(frame, table, cells, &mut writes)?;
                self.bind_set(frame, point, table.set, set, &[offset]);
            }
        }
        // A stage has all its descriptors in one set, which the next stage may share.
        for writes in writes.chunk_by(|one, next| one.set == next.set) {
            let set = self.new_set(frame, writes)?;
            self.bind_set(frame, point, writes[0].set, set, &[]);
        }
        if !has_heaps_bound
            && let Some(number) = self.sets.iter().position(Option::is_none)
            && let Some(heaps) = &self.runtime.heaps
        {
            self.bind_set(frame, point, number as u32, heaps.set, &[]);
        }
        frame.last_layout = self.layout.handle;
        Ok(())
    }

    /// Uploads a table. Gives a set that has it and takes the `others`, and its dynamic offset.
    #[inline]
    fn table_set(
        &self,
        frame: &mut Frame,
        table: &Table,
        cells: &[u64],
        others: &mut Writes,
    ) -> Result<(vk::DescriptorSet, u32)> {
        let gpu = self.runtime.gpu();
        let alignment = gpu.limits.buffer_alignment.max(8);
        let (span, room) = frame.reserve(gpu, size_of_val(cells), alignment)?;
        for (bytes, cell) in room.as_chunks_mut().0.iter_mut().zip(cells) {
            *bytes = cell.to_le_bytes();
        }
        let (key, offset) = ((self.set_layout(table.set), span.handle), span.bound.offset as u32);
        if let Some(&set) = frame.table_sets.get(&key).filter(|_| others.is_empty()) {
            return Ok((set, offset));
        }
        let at_start = Span { bound: BoundBuffer { offset: 0, ..span.bound }, ..span };
        others.push(Write {
            set: table.set,
            binding: table.binding,
            element: 0,
            ty: vk::DescriptorType::STORAGE_BUFFER_DYNAMIC,
            contents: range(at_start, alignment, u64::MAX),
        });
        let set = self.new_set(frame, &std::mem::take(others))?;
        frame.table_sets.insert(key, set);
        Ok((set, offset))
    }

    fn set_layout(&self, number: u32) -> vk::DescriptorSetLayout {
        self.sets[number as usize].as_ref().expect("this is not the heaps' set").handle
    }

    /// A set with these descriptors, which are all of one set.
    fn new_set(&self, frame: &mut Frame, writes: &[Write]) -> Result<vk::DescriptorSet> {
        let gpu = self.runtime.gpu();
        let set = frame.descriptor_set(gpu, self.set_layout(writes[0].set))?;
        let writes =
            writes.iter().map(|it| it.contents.write((set, it.binding, it.element), it.ty));
        // SAFETY: the set is new, and each write fits its binding.
        unsafe { gpu.raw.update_descriptor_sets(&writes.collect::<SmallVec<[_; 8]>>(), &[]) };
        Ok(set)
    }

    fn bind_set(
        &self,
        frame: &Frame,
        point: vk::PipelineBindPoint,
        number: u32,
        set: vk::DescriptorSet,
        offsets: &[u32],
    ) {
        let (raw, layout) = (&self.runtime.gpu().raw, self.layout.handle);
        // SAFETY: the set has the layout that the pipeline's has at this number.
        unsafe {
            raw.cmd_bind_descriptor_sets(frame.commands, point, layout, number, &[set], offsets)
        }
    }
}

/// The error for a slot that holds another kind of thing than the module takes. A driver would crash
/// on any bytes but those of the right kind of acceleration structure.
#[cold]
fn misfit(module: &Module, index: u32, taken: Taken, given: &BufferSlot) -> Error {
    let mut all = module.reflection.descriptors.iter().filter(|it| it.is_needed());
    let name =
        all.find(|it| it.kind.is_buffer() && it.index == Some(index)).map_or("", |it| &it.name);
    let wanted = match taken {
        Taken::Pushed => {
            return Error::usage(format!(
                "`{name}` is taken as push constants, so it must be given as bytes"
            ));
        }
        Taken::Structure(kind) => Some(kind),
        Taken::Buffer => None,
    };
    let given = if let BufferSlot::Structure(it) = given { Some(it.kind()) } else { None };
    let [wanted, given] = [wanted, given].map(describe_contents);
    Error::usage(format!("buffer {index} (`{name}`) is {wanted}, and is given {given}"))
}

/// The descriptor of some bytes, which covers at most `most`.
fn range(span: Span, alignment: u32, most: u64) -> Contents {
    let (offset, range) = span.bound.descriptor_range(alignment);
    Contents::Buffer(vk::DescriptorBufferInfo {
        buffer: span.handle,
        offset,
        range: range.min(most),
    })
}

fn input(descriptor: &Descriptor, inputs: &[(u32, vk::ImageView)]) -> Result<Contents> {
    let (index, name) = (descriptor.index.unwrap_or(0), &descriptor.name);
    let view = inputs.iter().find(|input| input.0 == index).ok_or_else(|| {
        Error::usage(format!(
            "the fragment function reads colour {index} (`{name}`), which the draw lacks"
        ))
    })?;
    Ok(Contents::view(view.1))
}

/// Refuses a texture that is not of the type that the shader declares.
fn check_texture(
    shared: &Arc<Shared>,
    descriptor: &Descriptor,
    image: &Image,
    texture: &Texture,
) -> Result<()> {
    type Can = vk::FormatFeatureFlags;
    shared.check_owns(texture.shared(), "a texture")?;
    let (description, wanted) = (texture.description(), image.shape);
    let (format, shape) = (description.format, description.shape());
    let is_storage = descriptor.kind.is_storage_image();
    let fault = match () {
        _ if (shape.dimension, shape.arrayed, shape.multisampled)
            != (wanted.dimension, wanted.arrayed, wanted.multisampled)
            || wanted.depth && !shape.depth =>
        {
            let array = if shape.arrayed { " array" } else { "" };
            format!("a {:?}{array} texture, {}", shape.dimension, description.outline().describe())
        }
        _ if is_storage && !description.writable => "a texture that is not writable".into(),
        _ if image.atomic && (format.bits, format.bytes()) != (32, 4) => {
            format!("{format}, where atomics need r32uint or r32sint")
        }
        _ if is_storage || texture.sampled().is_some() => return Ok(()),
        _ => return texture.check_use((Can::SAMPLED_IMAGE, "textures")),
    };
    let (index, name, declared) =
        (descriptor.index.unwrap_or(0), &descriptor.name, &descriptor.type_name);
    Err(Error::usage(format!("texture {index} (`{name}`) is a {declared}, and is given {fault}")))
}

/// Refuses a sampler whose filter the device lacks for the format of one of the stage's textures.
/// Reflection does not say which sampler meets which texture, so each one counts.
fn check_filter(
    module: &Module,
    bound: &Bound,
    sampler: &Descriptor,
    state: &SamplerState,
) -> Result<()> {
    let Some(needed) = filter_feature(state) else { return Ok(()) };
    for descriptor in module.reflection.descriptors.iter().filter(|it| it.is_used()) {
        if let Descriptor { kind: DescriptorKind::SampledImage(image), index: Some(index), .. } = descriptor
            && let Some(Some(texture)) = bound.textures.get(index)
            && image.texel == Numeric::Float
            && !image.shape.multisampled
            && let Err(error) = texture.check_use(needed)
            // A texture with `read` access is never sampled.
            && !descriptor.type_name.contains("read")
        {
            let (name, sampler, cause) = (&descriptor.name, &sampler.name, error.message());
            return Err(Error::unsupported(format!(
                "texture {index} (`{name}`) may meet the sampler `{sampler}`, and {cause}"
            )));
        }
    }
    Ok(())
}
