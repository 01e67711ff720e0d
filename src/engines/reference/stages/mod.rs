//! The functions of a draw, with a plain tessellator and rasteriser between them.
//!
//! Between the stages every scalar has 32 bits. Fragments run in quads of four lanes, so that
//! derivatives are differences between neighbours.

mod alone;
mod assembly;
mod calls;
mod fragments;
mod imageblocks;
mod meshes;
mod patches;
mod pipeline;
mod ports;
mod probe;
pub mod quad;
mod raster;
mod targets;
mod tessellator;
mod vertices;

#[cfg(feature = "cli")]
pub use alone::PAYLOAD_BUFFER;
pub use pipeline::{Function, Functions, draw};
