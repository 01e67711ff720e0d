//! What a host calls: opening a library, and translating its functions.

#[cfg(feature = "archives")]
pub mod bundle;
pub mod cache;
pub mod compile;
mod describe;
pub mod fixed_state;
mod layouts;
pub mod library;
mod linked;
mod matrix_shapes;
pub mod part;
pub mod passthrough;
pub mod patterns;
pub mod pipeline;
mod reflect;
mod restore;
#[cfg(feature = "archives")]
pub mod shader_file;
mod survey;
mod unset_constants;
