//! Compiles Apple's Metal shaders (AIR) to Vulkan SPIR-V.
#![allow(dead_code, unused_imports)]

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

#[cfg(feature = "engines")]
mod launch;

mod library;

mod emit;

mod passes;

mod interface;

mod read;

mod air;

mod ir;

mod error;
mod limits;

pub use air::Stage;
pub use error::{Error, ErrorKind, Place, Result};
pub use interface::{Bindings, Options, Reflection, Shader, Target, Validator};
pub use interface::{DeviceLimits, Dispatch};
pub use library::{Library, translate};
pub use read::container::Entry;

/// Translates one entry point of a module that has passed the verifier.
fn compile(_module: ir::Module, _entry: air::Listed, _options: &Options) -> Result<Shader> {
    Err(Error::unsupported("the passes are not written yet"))
}
