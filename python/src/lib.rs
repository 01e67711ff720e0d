//! The native part of the Python package: bytes, handles and the queue of launches.
//!
//! The package's classes are written in Python, which checks and converts what users give. Anything here
//! that can take long runs without the GIL, and no lock is taken while the GIL is held.

mod bindings;
mod dlpack;
mod drawing;
mod engine;
mod errors;
mod files;
mod fork;
mod images;
mod launcher;
mod memory;
mod queue;
mod quick;
mod snapshot;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        bindings::Packed,
        dlpack::relabel,
        drawing::Painter,
        engine::Engine,
        files::{File, Module, Request},
        images::{Image, SamplerHandle, texel_bytes},
        launcher::Launcher,
        memory::Memory,
        quick::Shortcut,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
