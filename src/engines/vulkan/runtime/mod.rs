//! The runtime: one device, memory that stays on it, and pipelines that are built once.
//!
//! It is a host like any other, and knows of a shader only what its reflection says.
//!
//! | File | Job |
//! |---|---|
//! | [`gpu`], [`memory`], [`frame`] | The logical device, its memory, and what one recording allocates |
//! | [`shared`], [`retired`] | What all of a runtime's objects share, and when a dropped one is destroyed |
//! | [`heaps`] | The arrays of descriptors that ids index |
//! | [`handle`] | The public [`Runtime`] |
//! | [`buffer`], [`texture`], [`sampler`], [`bound`] | Resources, and the slots that an encoder puts them in |
//! | [`program`], [`binding`] | A pipeline's layout and modules, and one stage's resources as it takes them |
//! | [`driver_cache`] | The driver's pipelines on disk |
//! | [`reachable`] | The list of what a confined module may reach |
//! | [`commands`], [`transfer`], [`kernel`], [`pass`] | Recording copies, dispatches and passes |
//! | [`render`], [`render_state`], [`interlock`] | Render pipelines, and the Vulkan pipelines of each |
//! | [`draw`], [`vertices`], [`patches`], [`meshes`] | What all draws share, and each kind of draw |
//! | [`rays`], [`hierarchy`] | Acceleration structures and intersection tables, and how Vulkan builds the former |
//! | [`tile_memory`], [`tiles`] | A pass's explicit imageblock, and the tile functions between its draws |
//! | `statistics` | What the driver says about the code of a pipeline |

mod binding;
mod bound;
mod buffer;
mod commands;
mod draw;
mod driver_cache;
mod frame;
mod gpu;
mod handle;
mod heaps;
mod hierarchy;
mod interlock;
mod kernel;
mod memory;
mod meshes;
mod pass;
mod patches;
mod program;
mod rays;
mod reachable;
mod render;
mod render_state;
mod retired;
mod sampler;
mod shared;
#[cfg(feature = "cli")]
mod statistics;
mod texture;
mod tile_memory;
mod tiles;
mod transfer;
mod vertices;

pub use bound::Bound;
pub use buffer::Buffer;
pub use commands::{Commands, Submission};
pub use handle::Runtime;
pub use kernel::Kernel;
pub use meshes::MeshCall;
pub use pass::{Attachment, Pass, Targets};
pub use patches::{PatchCall, PatchCounts};
pub use rays::AccelerationStructure;
pub use render::RenderPipeline;
pub use render_state::DrawState;
pub use sampler::Sampler;
pub use texture::{Texture, TextureDescription};
pub use tile_memory::TileMemory;
pub use vertices::{Counts, DrawCall, Indices};

#[cfg(feature = "cli")]
pub(crate) use {gpu::EXECUTABLE_PROPERTIES, statistics::Executable, statistics::PipelineReport};

pub(super) use gpu::OPTIONAL_FEATURES;
pub(super) use heaps::HeapSizes;
pub(super) use rays::{describe_contents, structure_in};
