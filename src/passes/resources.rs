//! The resources of a program.
//!
//! A *resource* is a buffer, an image or a sampler that the host provides. Each has a dense id, a
//! [`Resource`], by which objects, handles and variables refer to it. [`Resources`] says what a
//! resource is and how the program uses it, and not where it is bound: [`super::bindings`] decides
//! that once the passes are done.

use crate::air::{self, Numeric, SamplerState, TextureType};
use crate::interface::{BindingModel, ByteRange, Heap};
use crate::ir::{Dimension, Resource, TextureShape};
use cranelift_entity::PrimaryMap;
use std::ops::{Index, IndexMut};

/// The resources of one entry point, in the order in which they were met.
#[derive(Default)]
pub struct Resources {
    all: PrimaryMap<Resource, ResourceData>,
    /// The textures and samplers inside argument buffers.
    pub members: Vec<Member>,
    /// The buffer through which the host passes all the others, if it binds that way.
    pub table: Option<Resource>,
    /// How many cells that table has so far.
    pub table_cells: u32,
    /// The buffer that lists what a confined program may reach, once it has read that.
    pub reachable: Option<Resource>,
    /// The program does something else if a buffer that it writes overlaps another.
    pub minds_overlap: bool,
    /// It can tell how far apart two buffers lie, and not only whether they start together.
    pub measures_buffers: bool,
    /// The bytes of each pixel of the explicit imageblock that it keeps in the pass's attachments.
    pub imageblock_bytes: u32,
}

pub struct ResourceData {
    pub name: String,
    /// Its type as Metal spells it.
    pub type_name: String,
    pub origin: Origin,
    pub kind: ResourceKind,
    /// Whether the program may read it. One that is neither read nor written is unused.
    pub read: bool,
    pub written: bool,
    /// The bytes that the program can reach, for a buffer whose accesses all have bounds.
    pub touched: Option<ByteRange>,
    /// The program tests whether it is null.
    pub optional: bool,
    /// The bits of its facts that the program takes in a specialization constant.
    pub facts_read: u32,
    /// Its first cell in the table, once the program has read that.
    pub table_cell: Option<u32>,
}

/// What a resource stands for in the Metal function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The argument in this slot. Buffers, textures, samplers and colour attachments each have
    /// slots of their own.
    Argument(u32),
    /// A second form of the argument in this slot, for a use that the first cannot serve.
    Twin(u32),
    /// A colour attachment of the function's pass, which the host gives as the texture with this
    /// index. That lies past Metal's slots.
    Pass(u32),
    /// Nothing: translation added it.
    Added,
}

#[derive(Clone, Debug)]
pub enum ResourceKind {
    Buffer(Buffer),
    Image(Image),
    Sampler(Sampler),
}

#[derive(Clone, Debug, Default)]
pub struct Buffer {
    /// Its argument's description, which leads to the layout of its contents.
    pub declared: Option<air::Buffer>,
    /// The program compares its address with null or with another buffer's.
    pub compared: bool,
    /// It is a `constant` reference. As in Metal, a write through another argument may not show in it.
    pub is_fixed: bool,
    pub passing: Passing,
    /// The power of two that must divide its offset, once pointers are lowered.
    pub alignment: Option<u32>,
}

/// How a buffer reaches the module.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Passing {
    /// As a storage buffer, or as an address in the table.
    #[default]
    Storage,
    /// As a uniform buffer of up to this size.
    Uniform { bytes: u32 },
    /// As these bytes of the push constants.
    Pushed { offset: u32, bytes: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Image {
    pub shape: TextureShape,
    pub texel: Numeric,
    pub access: ImageAccess,
    /// Atomics reach it.
    pub atomic: bool,
    /// It lies in a heap, which an id from the table or from an argument buffer indexes.
    pub heap: bool,
    /// It is an array of storage images, one for each mip level.
    pub per_level: bool,
}

/// The kind of instruction that reaches an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageAccess {
    /// Samples and fetches.
    Sampled,
    /// Reads, writes and atomics.
    Storage,
    /// Reads of the fragment's own pixel.
    Attachment,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sampler {
    /// Its state, if the shader gives it.
    pub state: Option<SamplerState>,
    /// The program compares depths through it.
    pub compares: bool,
    /// The program samples integer textures through it.
    pub integer: bool,
    /// It lies in a heap, as an [`Image`] can.
    pub heap: bool,
}

/// A texture or sampler inside an argument buffer.
pub struct Member {
    /// The path to it, from the buffer's name on.
    pub name: String,
    pub type_name: String,
    /// The slot of the buffer that it is reached from.
    pub buffer_slot: u32,
    /// The byte offset of each pointer that leads to it, and then its own.
    pub offsets: Vec<u32>,
    /// None for a sampler.
    pub texture: Option<TextureType>,
    /// The heap that it indexes, if the program uses one of its type.
    pub heap: Option<Resource>,
}

impl Resources {
    pub fn new(model: BindingModel) -> Self {
        let mut this = Self::default();
        if model == BindingModel::Table {
            let kind = ResourceKind::Buffer(Buffer::default());
            this.table = Some(this.add("table", "ulong", Origin::Added, kind));
            // The first cell holds the address of some zeros.
            this.table_cells = 1;
        }
        this
    }

    /// Adds a resource that is not used yet.
    pub fn add(
        &mut self,
        name: &str,
        type_name: &str,
        origin: Origin,
        kind: ResourceKind,
    ) -> Resource {
        let (name, type_name) = (name.to_owned(), type_name.to_owned());
        self.all.push(ResourceData {
            name,
            type_name,
            origin,
            kind,
            read: false,
            written: false,
            touched: None,
            optional: false,
            facts_read: 0,
            table_cell: None,
        })
    }

    pub fn passing(&self, resource: Resource) -> Passing {
        self[resource].kind.buffer().map_or(Passing::Storage, |buffer| buffer.passing)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Resource, &ResourceData)> {
        self.all.iter()
    }

    /// The first resource that passes a test.
    pub fn find(&self, test: impl Fn(&ResourceData) -> bool) -> Option<Resource> {
        self.iter().find(|(_, data)| test(data)).map(|(resource, _)| resource)
    }

    /// The argument in one of Metal's slots.
    pub fn in_slot(&self, class: SlotClass, slot: u32) -> Option<Resource> {
        self.find(|data| data.origin == Origin::Argument(slot) && data.kind.class() == class)
    }
}

impl Index<Resource> for Resources {
    type Output = ResourceData;

    fn index(&self, resource: Resource) -> &ResourceData {
        &self.all[resource]
    }
}

impl IndexMut<Resource> for Resources {
    fn index_mut(&mut self, resource: Resource) -> &mut ResourceData {
        &mut self.all[resource]
    }
}

impl ResourceData {
    /// The slot in Metal that it is filled from.
    pub fn slot(&self) -> Option<u32> {
        match self.origin {
            Origin::Argument(slot) | Origin::Twin(slot) | Origin::Pass(slot) => Some(slot),
            Origin::Added => None,
        }
    }

    pub fn is_used(&self) -> bool {
        self.read || self.written
    }
}

/// The kinds of argument that Metal numbers apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlotClass {
    Buffer,
    Texture,
    Sampler,
    Attachment,
}

impl ResourceKind {
    pub fn class(&self) -> SlotClass {
        match self {
            Self::Buffer(_) => SlotClass::Buffer,
            Self::Image(image) => match image.access {
                ImageAccess::Sampled | ImageAccess::Storage => SlotClass::Texture,
                ImageAccess::Attachment => SlotClass::Attachment,
            },
            Self::Sampler(_) => SlotClass::Sampler,
        }
    }

    pub fn buffer(&self) -> Option<&Buffer> {
        if let Self::Buffer(buffer) = self { Some(buffer) } else { None }
    }

    /// The heap that it lies in, if it lies in one.
    pub fn heap(&self) -> Option<Heap> {
        match self {
            Self::Buffer(_) => None,
            Self::Image(image) => {
                image.heap.then_some(match (image.shape.dimension, image.is_storage()) {
                    (Dimension::Buffer, false) => Heap::UniformTexelBuffers,
                    (Dimension::Buffer, true) => Heap::StorageTexelBuffers,
                    (_, false) => Heap::SampledImages,
                    (_, true) => Heap::StorageImages,
                })
            }
            Self::Sampler(sampler) => sampler.heap.then_some(match sampler {
                Sampler { compares: true, .. } => Heap::ComparingSamplers,
                Sampler { integer: true, .. } => Heap::IntegerSamplers,
                Sampler { .. } => Heap::Samplers,
            }),
        }
    }

    pub fn image(&self) -> Option<Image> {
        if let Self::Image(image) = self { Some(*image) } else { None }
    }

    pub fn sampler(&self) -> Option<Sampler> {
        if let Self::Sampler(sampler) = self { Some(*sampler) } else { None }
    }
}

impl Image {
    pub fn new(shape: TextureShape, texel: Numeric, access: ImageAccess) -> Self {
        Self { shape, texel, access, atomic: false, heap: false, per_level: false }
    }

    pub fn of_texture(texture: TextureType) -> Self {
        let access = if texture.writable { ImageAccess::Storage } else { ImageAccess::Sampled };
        Self::new(texture.shape, texture.texel, access)
    }

    pub fn is_storage(self) -> bool {
        self.access == ImageAccess::Storage
    }
}

impl Sampler {
    /// Whether one Vulkan sampler can serve both uses.
    pub fn is_used_like(self, other: Self) -> bool {
        (self.compares, self.integer) == (other.compares, other.integer)
    }
}
