//! Compiles Apple's Metal shaders (AIR) to Vulkan SPIR-V.
//!
//! The input is the bytes of a `.metallib`, an `.air` file, LLVM text, or a Mach-O file with
//! libraries in it. The output is a [`Shader`]: the module's words, and the [`Reflection`] that a
//! host builds its pipeline from.
//!
//! ```
//! use metal2vulkan::{Library, Options};
//!
//! let bytes = std::fs::read("tests/data/pair.ll")?;
//! let shader = Library::open(&bytes)?.translate("add", &Options::default())?;
//! assert_eq!(shader.words[0], 0x0723_0203);
//! assert_eq!(shader.reflection.descriptors[0].name, "values");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The library prints nothing, reads no environment variable and keeps no global state. Every
//! failure is an [`Error`], a bug of its own too, and every type is `Send` and `Sync`. A thread
//! with 1 MiB of stack is enough for any input.
//!
//! | Cargo feature | Adds |
//! |---|---|
//! | `validate` | spirv-val, compiled in and run on every module; needs a C++ compiler |
//! | `wgsl` | `Library::translate_to_wgsl`, through `naga` |
//! | `archives` | `ShaderFile`, which opens files, wheels, zip archives and folders |
//! | `vulkan` | Describing a host's own device and enabling features on it, through `ash` |
//! | `engines` | Running shaders, on Vulkan or in the reference interpreter |
//! | `cli` | The `metal2vulkan` command |
//!
//! All are on by default, and translation needs none of them.

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

#[cfg(feature = "cli")]
mod tools;

#[cfg(feature = "engines")]
mod engines;

#[cfg(feature = "vulkan")]
mod host;

mod api;

mod emit;

mod passes;

mod analysis;

mod interface;

mod read;

mod air;

mod ir;

mod error;
mod limits;

pub use air::Stage;
pub use api::cache::DiskCache;
pub use api::library::{CacheKey, Library, translate};
#[cfg(feature = "archives")]
pub use api::shader_file::ShaderFile;
#[cfg(feature = "wgsl")]
pub use emit::wgsl::Wgsl;
pub use error::{Error, ErrorKind, Place, Result};
pub use interface::Description;
pub use interface::Format;
pub use interface::Linked;
pub use interface::TensorRecord;
pub use interface::{Arguments, BoundBuffer, SamplerId, StagePlan, TextureId};
pub use interface::{BindingModel, MatrixShape, MatrixTypes, SmallBuffer, TensorLayout};
pub use interface::{Bindings, Cancel, Options, Reflection, Shader, Target, Validator};
pub use interface::{DeviceDescription, VulkanVersion};
pub use interface::{DeviceLimits, Dispatch, GroupLimits, MeshLimits};
pub use interface::{GeometryRecord, InstanceRecord};
pub use interface::{Log, LogMessage};
pub use read::container::Entry;

/// The parts of a [`Reflection`] and of a [`Description`].
pub mod reflection {
    pub use crate::interface::{
        Access, BufferLayout, ByteRange, DataType, Member, NumberType, ScalarType, TensorType,
        TextureKind, TypeKind,
    };
    pub use crate::interface::{
        Address, Border, BufferOffsets, BuiltIn, Compare, ConstantState, Descriptor,
        DescriptorKind, Dimension, Filter, FunctionConstant, Graphics, HandleMember, Image,
        Interpolation, Kernel, Numeric, PointerMember, Port, Property, Reduction, Sampler,
        SamplerState, Sampling, TextureShape, ThreadgroupArgument,
    };
    pub use crate::interface::{AllowedTests, InterlockedFetch};
    pub use crate::interface::{Argument, DeclaredConstant, Imageblock};
    pub use crate::interface::{DescriptorType, Facts, Heap, Layout, LayoutBinding, Table};
    pub use crate::interface::{Domain, Mesh, Patch, PatchAttribute, Payload, Topology};
    pub use crate::interface::{FunctionTable, LinkedFunction, Linking};
    pub use crate::interface::{IntersectionBuffer, IntersectionFunction, RayPrimitive, RayRecord};
    pub use crate::interface::{Trace, Traced, TracedScalar};
}

/// Whole pipelines, from what Metal's descriptors hold.
pub mod pipeline {
    pub use crate::api::pipeline::{ComputeDescriptor, Function, RenderDescriptor};
    pub use crate::interface::{
        AttributeDescription, BindingDescription, ColorAttachment, ColorState, DecidedConstant,
        FixedState, Pipeline, PipelineReflection, PrimitiveClass, RenderState, StageInBuffer,
        StageInIndices, StageInLayout, StageInStep, Step, VertexAttribute, VertexBuffer,
        VertexLayout,
    };
    pub use crate::interface::{FactorStep, Partition, PatchDraw, PatchState, Tessellation};
    pub use crate::interface::{MeshDraw, MeshGrid, MeshLaunch, MeshPlan};
}

/// Helpers for a host that has its own Vulkan instance.
#[cfg(feature = "vulkan")]
pub mod vulkan {
    pub use crate::host::{DeviceFeatures, FeatureChain, describe};
    pub use ash;
}

/// Running translated shaders on the local Vulkan driver, and comparing that with the reference engine.
#[cfg(feature = "engines")]
pub mod engine {
    pub use crate::engines::launch::{
        Attribute, BlendFactor, Draw, Face, Launch, Pointer, Primitive, Texture,
    };
    pub use crate::engines::launch::{Geometry, Instance, Meshes, Patches, Shapes, Structure};
    pub use crate::engines::reference::{Difference, Expected};
    pub use crate::engines::vulkan::Device;
    pub use crate::interface::Format;
}

/// A Vulkan host that stays up: memory that stays on the device, cached pipelines, and many
/// dispatches and draws in one submission.
///
/// ```no_run
/// use metal2vulkan::{Options, engine::Device, runtime::Bound};
///
/// let runtime = Device::open()?.runtime()?;
/// let mut options = Options::default();
/// options.target = runtime.target();
/// let shader = metal2vulkan::translate(&std::fs::read("examples/saxpy.ll")?, &options)?;
/// let kernel = runtime.kernel(&shader)?;
///
/// let (x, y) = (runtime.buffer_with(&3_f32.to_le_bytes())?, runtime.buffer(4)?);
/// let mut bound = Bound::new();
/// bound.bytes(0, &2_f32.to_le_bytes()).buffer(1, &x).buffer(2, &y);
/// let mut commands = runtime.commands()?;
/// for _ in 0..10 {
///     commands.dispatch(&kernel, &bound, [1, 1, 1], [1, 1, 1])?;
/// }
/// commands.submit()?.wait()?;
/// assert_eq!(y.read()?, 60_f32.to_le_bytes());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[cfg(feature = "engines")]
pub mod runtime {
    pub use crate::engines::vulkan::runtime::{
        AccelerationStructure, Attachment, Bound, Buffer, Commands, Counts, DrawCall, DrawState,
        Indices, Kernel, MeshCall, Pass, PatchCall, PatchCounts, RenderPipeline, Runtime, Sampler,
        Submission, Targets, Texture, TextureDescription, TileMemory,
    };
}

/// What the reference engine takes the maths library to mean, for the tests that sweep it.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use engines::reference::oracle;
