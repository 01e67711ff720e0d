//! The passes, from the IR as read to a form that the emitter only has to spell.

pub mod bindings;
pub mod contract;
pub mod facts;
pub mod invariants;
pub mod launch;
pub mod link;
pub mod list;
pub mod program;
pub mod resources;

mod formula;
mod indices;
mod lower_threads;
mod maths;
mod matrices;
mod meshes;
pub mod numbers;
pub mod pointers;
pub mod prepare;
mod quirks;
mod reachable;
mod shared_layout;
mod simd;
pub mod simplify;
pub mod stages;
mod structurize;
pub mod subroutines;
mod tensors;
pub mod tessellation;
mod textures;
pub mod threads;
mod unroll;
#[cfg(feature = "wgsl")]
pub mod web;
