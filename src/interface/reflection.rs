//! What a host needs to know to use a translated module.

use super::{
    Bindings, BufferLayout, ByteRange, Facts, Graphics, HandleMember, Image, Imageblock,
    InterlockedFetch, Port, Property, Sampler, VulkanVersion,
};
pub use crate::air::PointerMember;
use crate::air::{Stage, Varyings};
use crate::error::{Error, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The version of the JSON form of [`Reflection`].
pub const REFLECTION_VERSION: u32 = 1;

/// A translated entry point.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shader {
    /// The SPIR-V module. Its entry point is named `main`.
    pub words: Vec<u32>,
    /// How to bind and launch it.
    pub reflection: Reflection,
}

impl Shader {
    /// The module as the bytes of a `.spv` file.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.words.iter().flat_map(|word| word.to_le_bytes()).collect()
    }
}

/// A description of a finished module, enough to build its pipeline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Reflection {
    /// The version of this format.
    pub version: u32,
    /// The function's name in Metal.
    pub entry: String,
    /// Its stage.
    pub stage: Stage,
    /// Every descriptor, those that translation added too.
    pub descriptors: Vec<Descriptor>,
    /// The textures and samplers inside argument buffers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub handles: Vec<HandleMember>,
    /// The buffers, by Metal index, whose address the shader compares with null or with another's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub compared_buffers: Vec<u32>,
    /// The specialization constant to set to 1 if the module writes bytes through one buffer that it
    /// also reaches through another; absent if that would make no difference.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub overlap_id: Option<u32>,
    /// The table through which the module finds its resources; absent if it takes descriptors.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub table: Option<Table>,
    /// Where a stored module reads the offsets of its buffers. No translation gives this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub buffer_offsets: Option<BufferOffsets>,
    /// The function constants that the shader declares.
    pub function_constants: Vec<FunctionConstant>,
    /// How to fill its function tables; absent if it has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub linking: Option<super::Linking>,
    /// The threadgroups of a kernel, or of a mesh or an object function.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kernel: Option<Kernel>,
    /// The inputs and outputs of a stage that is drawn; absent for kernels.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub graphics: Option<Graphics>,
    /// The bytes of each pixel of the explicit imageblock that a fragment or tile function shares
    /// with its pass. [`Imageblock::colors`] gives the attachments that hold them.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub imageblock_bytes: u32,
    /// What a traced kernel records; absent unless tracing was asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trace: Option<super::Trace>,
    /// The least version of Vulkan on which the lists below are enough.
    #[serde(default = "version_of_older_files")]
    #[cfg_attr(test, schemars(with = "String"))]
    pub vulkan_version: VulkanVersion,
    /// The Vulkan features to enable, by their names in Vulkan, such as `shaderInt64`.
    pub features: Vec<String>,
    /// The device extensions to enable, beyond that version.
    pub extensions: Vec<String>,
    /// The properties that the device must have.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub properties: Vec<Property>,
}

fn is_zero(number: &u32) -> bool {
    *number == 0
}

fn version_of_older_files() -> VulkanVersion {
    VulkanVersion::V1_3
}

/// One resource, and where the module finds it. With a table, `set` and `binding` are those of the
/// table for a buffer, and those of a heap for a texture or a sampler.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Descriptor {
    /// The argument's name in Metal.
    pub name: String,
    /// The argument's type in Metal.
    pub type_name: String,
    /// The index in Metal; absent for a descriptor that translation added.
    pub index: Option<u32>,
    /// The descriptor set.
    pub set: u32,
    /// The binding in that set.
    pub binding: u32,
    /// What to bind.
    #[serde(flatten)]
    pub kind: DescriptorKind,
    /// Whether the module may read it. One that is neither read nor written need not be bound.
    pub read: bool,
    /// Whether the module may write it.
    pub written: bool,
    /// What a buffer argument is declared to hold.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub layout: Option<BufferLayout>,
    /// For a buffer argument, a range that holds every byte that the module can read or write
    /// through it, in any launch. Absent if no bound is proved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub touched: Option<ByteRange>,
    /// The shader tests whether it is null, so its slot may be left empty.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub optional: bool,
    /// For a buffer, the power of two of which its offset must be a multiple.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub offset_alignment: Option<u32>,
    /// Where the module takes what only the launch knows of this resource.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub facts: Option<Facts>,
    /// For a buffer whose address the shader measures against another's, the specialization constant
    /// that takes its distance in bytes from the buffer that its facts name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub distance_id: Option<u32>,
    /// For a buffer of a patch's attributes whose stride the encoder sets, the specialization constant
    /// that takes it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stride_id: Option<u32>,
    /// The cell of the table that takes its id. A buffer has two: its address and its length.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub table_cell: Option<u32>,
    /// It is the added buffer that lists the memory, the textures and the samplers to which the module
    /// is confined.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lists_reachable: bool,
}

impl Descriptor {
    /// Whether the module may read or write it, so that it must be bound.
    pub fn is_used(&self) -> bool {
        self.read || self.written
    }

    /// Whether it is a colour attachment that the module reads.
    #[cfg(feature = "engines")]
    pub(crate) fn is_fetched(&self) -> bool {
        self.read && matches!(self.kind, DescriptorKind::InputAttachment(_))
    }

    /// Whether it stands for a whole heap, which the ids in argument buffers index.
    pub(crate) fn is_heap_of_members(&self) -> bool {
        self.kind.is_in_heap() && self.index.is_none() && self.table_cell.is_none()
    }
}

/// A storage buffer of 64-bit cells, which holds a stage's bindings as data. Cell 0 is the address
/// of [some zeros](super::Arguments::zeros), and each [`Descriptor::table_cell`] names another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Table {
    /// Its descriptor set.
    pub set: u32,
    /// Its binding in that set.
    pub binding: u32,
    /// Its length in cells.
    pub cells: u32,
    /// The sets and bindings of the layout that all tables share.
    pub bindings: Bindings,
}

/// The Vulkan type of a [`Descriptor`], and what goes with that type.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum DescriptorKind {
    /// A `device` or `constant` buffer.
    #[non_exhaustive]
    StorageBuffer {
        /// Where its contents hold device addresses, which the host must fill in.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pointers: Vec<PointerMember>,
    },
    /// A `constant` buffer that the options ask to take as a uniform buffer.
    #[non_exhaustive]
    UniformBuffer {
        /// The most bytes to bind, which is all that the module can reach.
        bytes: u32,
    },
    /// A `constant` buffer that the options ask to take as push constants. It has no descriptor.
    #[non_exhaustive]
    PushConstants {
        /// Where to push its contents.
        offset: u32,
        /// Their size, rounded up to a multiple of 4.
        bytes: u32,
    },
    /// A texture with `sample` or `read` access.
    SampledImage(Image),
    /// A texture with `write` or `read_write` access. The view has one level.
    StorageImage(Image),
    /// A `texture_buffer` with `read` access.
    UniformTexelBuffer(Image),
    /// A `texture_buffer` with `write` or `read_write` access.
    StorageTexelBuffer(Image),
    /// A colour attachment that a fragment shader reads. Its index is the input attachment's.
    InputAttachment(Image),
    /// A sampler.
    Sampler(Sampler),
}

impl DescriptorKind {
    /// Whether it stands for a buffer in Metal.
    pub fn is_buffer(&self) -> bool {
        matches!(
            self,
            Self::StorageBuffer { .. } | Self::UniformBuffer { .. } | Self::PushConstants { .. }
        )
    }

    /// Whether it takes a texture that can be written.
    pub fn is_storage_image(&self) -> bool {
        matches!(self, Self::StorageImage(_) | Self::StorageTexelBuffer(_))
    }

    /// The view that it takes, unless it is a buffer or a sampler.
    pub fn image(&self) -> Option<&Image> {
        match self {
            Self::SampledImage(image)
            | Self::StorageImage(image)
            | Self::UniformTexelBuffer(image)
            | Self::StorageTexelBuffer(image)
            | Self::InputAttachment(image) => Some(image),
            _ => None,
        }
    }
}

/// A table through which buffers start at offsets that the device cannot bind.
///
/// Bind each buffer at its offset rounded down to `minStorageBufferOffsetAlignment`, and put the
/// rest in the table: a 32-bit count of bytes, below 2³¹, for each index in Metal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct BufferOffsets {
    /// The table's binding. It is among the descriptors, as a storage buffer without an index.
    pub binding: u32,
    /// Each count must be a multiple of this.
    pub alignment: u32,
}

/// One function constant, and what became of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FunctionConstant {
    /// Its index in Metal.
    pub index: u32,
    /// Its name.
    pub name: String,
    /// Its type in Metal.
    pub type_name: String,
    /// How it gets its value.
    #[serde(flatten)]
    pub state: ConstantState,
}

/// How a [`FunctionConstant`] gets its value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "state", rename_all = "snake_case")]
#[non_exhaustive]
pub enum ConstantState {
    /// The value in the options was folded into the module.
    Given,
    /// It gates an argument or sets a slot or size and was not given, so it was folded as
    /// undefined. To define it, translate again.
    Undefined,
    /// The pipeline sets it. Every specialization constant is 4 bytes, and 0 by default.
    #[non_exhaustive]
    Specialized {
        /// Set this one to 1 when giving a value.
        defined_id: u32,
        /// One for each lane, zero-extended; two for a 64-bit lane, the low half first.
        value_ids: Vec<u32>,
    },
}

/// What a kernel needs of its launch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Kernel {
    /// The most threads that a threadgroup may have, if the shader says.
    pub max_threads: Option<u32>,
    /// The one size of threadgroup that may be launched, if the shader says.
    #[serde(default)]
    pub required_threadgroup: Option<[u32; 3]>,
    /// Bytes of threadgroup memory that the module declares, apart from its arguments.
    pub threadgroup_bytes: u32,
    /// The threadgroup arguments, whose lengths the launch gives.
    pub threadgroup_arguments: Vec<ThreadgroupArgument>,
    /// Further threadgroup memory, through which SIMD-groups exchange values on a narrow device.
    /// It is needed for each thread, with the threads rounded up to a multiple of 32.
    pub scratch_bytes_per_thread: u32,
    /// The size of the push-constant range, which starts at 0; 0 if there is none.
    pub push_constant_bytes: u32,
    /// If present, the pipeline must require this subgroup size and full subgroups. The workgroup
    /// is then one-dimensional, and padded to a multiple of this size.
    pub subgroup_size: Option<u32>,
    /// The specialization constant to set to 1 if the grid is no multiple of the threadgroup. Each
    /// threadgroup then works out its own size from the push constants.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub edges_id: Option<u32>,
    /// The imageblock that it takes, whose size the launch gives.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub imageblock: Option<Imageblock>,
}

/// A `threadgroup` argument.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ThreadgroupArgument {
    /// Its name.
    pub name: String,
    /// Its index in Metal.
    pub index: u32,
    /// The specialization constant that takes its length in bytes.
    pub bytes_id: u32,
    /// Whether the module reaches it at all.
    pub used: bool,
}

/// The ids of specialization constants.
pub mod spec_id {
    /// Plus an axis: the size of the dispatch's threadgroups.
    pub const THREADGROUP_SIZE: u32 = 0;
    /// The threads of a workgroup that is padded to whole subgroups.
    pub const PADDED_THREADS: u32 = 3;
    /// The bytes of scratch memory.
    pub const SCRATCH_BYTES: u32 = 4;
    /// Whether the threadgroups at the grid's edge are smaller than the others.
    pub const EDGES: u32 = 5;
    /// Whether a written buffer overlaps another.
    pub const OVERLAP: u32 = 6;
    /// Plus an axis: the width and the height of the imageblock.
    pub const IMAGEBLOCK_SIZE: u32 = 13;
    /// The bytes of an explicit imageblock.
    pub const IMAGEBLOCK_BYTES: u32 = 15;
    /// Plus the index of a threadgroup argument.
    pub const THREADGROUP_ARGUMENTS: u32 = 16;
    /// Plus the index of a buffer: its facts.
    pub const BUFFER_FACTS: u32 = 128;
    /// Plus the index of a buffer: its distance from another.
    pub const BUFFER_DISTANCES: u32 = 160;
    /// Plus the index of a buffer: the stride of its attributes.
    pub const BUFFER_STRIDES: u32 = 192;
    /// Plus the index of a texture: its facts.
    pub const TEXTURE_FACTS: u32 = 256;
    /// Plus the index of a sampler: its facts.
    pub const SAMPLER_FACTS: u32 = 384;
    /// The views of a multiview pass.
    pub const VIEW_COUNT: u32 = 998;
    /// The samples of each pixel.
    pub const SAMPLE_COUNT: u32 = 999;
    /// Plus [`PER_FUNCTION_CONSTANT`] times the index of a function constant.
    pub const FUNCTION_CONSTANTS: u32 = 1000;
    pub const PER_FUNCTION_CONSTANT: u32 = 10;
}

impl Reflection {
    pub(crate) fn interlocked_fetch(&self) -> Option<&InterlockedFetch> {
        self.graphics.as_ref()?.interlocked_fetch.as_ref()
    }

    /// The versioned JSON that `--emit-meta` writes, for a host to keep beside the module.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("reflection has only strings as keys") + "\n"
    }

    /// Reads what [`Self::to_json`] wrote.
    ///
    /// # Errors
    /// If the text is no reflection, or is of another version of the format.
    ///
    /// ```
    /// # use metal2vulkan::{Options, Reflection};
    /// # let bytes = include_bytes!("../../tests/data/pair.ll");
    /// let shader = metal2vulkan::Library::open(bytes)?.translate("add", &Options::default())?;
    /// assert_eq!(Reflection::from_json(&shader.reflection.to_json())?, shader.reflection);
    /// # Ok::<(), metal2vulkan::Error>(())
    /// ```
    pub fn from_json(json: &str) -> Result<Self> {
        from_versioned_json(json, "reflection", REFLECTION_VERSION)
    }

    /// The graphics part, if this describes a shader of that stage.
    pub(crate) fn graphics_of(&self, stage: Stage) -> Result<&Graphics> {
        self.graphics.as_ref().filter(|_| self.stage == stage).ok_or_else(|| {
            let (entry, found, wanted) =
                (&self.entry, self.stage.with_article(), stage.with_article());
            Error::usage(format!("`{entry}` is {found} function, not {wanted} function"))
        })
    }

    /// The graphics part, if this describes the last stage before the rasteriser.
    pub(crate) fn rasterised(&self) -> Result<&Graphics> {
        let gives = self.stage.info().varyings == Varyings::Outputs;
        self.graphics_of(if gives { self.stage } else { Stage::Vertex })
    }

    /// Checks that this vertex or mesh shader gives each varying of `fragment`, with its type and at its
    /// location. Where only locations differ, translating the fragment shader with
    /// [`Options::vertex_outputs`](super::Options::vertex_outputs) makes the two fit.
    pub fn check_link(&self, fragment: &Self) -> Result<()> {
        let outputs = &self.rasterised()?.varyings;
        for input in &fragment.graphics_of(Stage::Fragment)?.varyings {
            let output = Port::feeding(outputs, &input.name, &input.type_name)?;
            if output.per_primitive != input.per_primitive {
                return Err(Error::usage(format!(
                    "only one stage has varying `{}` for each primitive: translate the fragment \
                     shader with the other's outputs",
                    input.name
                )));
            }
            if output.location != input.location {
                return Err(Error::usage(format!(
                    "varying `{}` is at location {} in the vertex shader and {} in the fragment \
                     shader: translate the fragment shader with the vertex shader's outputs",
                    input.name, output.location, input.location
                )));
            }
        }
        Ok(())
    }
}

/// Reads JSON that has a `version`, which must be this one. Messages call it `what`.
pub(super) fn from_versioned_json<T: DeserializeOwned>(
    json: &str,
    what: &str,
    known: u32,
) -> Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let malformed = |error| Error::malformed(format!("this is no {what}: {error}"));
    let Versioned { version } = serde_json::from_str(json).map_err(malformed)?;
    if version != known {
        return Err(Error::unsupported(format!(
            "this {what} has version {version}, and this library reads {known}"
        )));
    }
    serde_json::from_str(json).map_err(malformed)
}

#[test]
fn the_published_schema_is_that_of_these_types() {
    let schema = serde_json::to_string_pretty(&schemars::schema_for!(Reflection)).unwrap() + "\n";
    expect_test::expect_file!["../../docs/reflection.schema.json"].assert_eq(&schema);
}
