//! Compiles Apple's Metal shaders (AIR) to Vulkan SPIR-V.
#![allow(dead_code, unused_imports)]

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

#[cfg(feature = "cli")]
mod census;

#[cfg(feature = "engines")]
mod reference;
#[cfg(feature = "engines")]
mod vulkan;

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

/// Running translated shaders on the local Vulkan driver.
#[cfg(feature = "engines")]
pub mod engine {
    pub use crate::launch::{Launch, Pointer};
    pub use crate::vulkan::Device;
}

use passes::{Pass, Program};

/// The passes up to where every pointer's roots can be seen.
const EARLY_PASSES: &[Pass] = &[
    ("expand", |p| passes::expand::run(&mut p.module, &mut p.body)),
    ("split values", |p| passes::split_values::run(&mut p.module, &mut p.body)),
    ("clean", |p| passes::clean(&mut p.module, &mut p.body)),
    ("refuse", |p| passes::refuse::run(&p.module, &p.body)),
];

/// The passes from there to a body that the emitter can spell.
const LATE_PASSES: &[Pass] = &[
    ("pointers", passes::pointers::run),
    ("threads", passes::simd::lower),
    ("maths", passes::maths::lower),
    ("narrow", |p| passes::narrow::run(&mut p.module, &mut p.body)),
    ("numbers", passes::numbers::legalise),
    ("simplify", |p| passes::simplify::run(&mut p.module, &mut p.body)),
    ("structurize", passes::structurize::run),
];

/// Translates one entry point of a module that has passed the verifier.
fn compile(module: ir::Module, entry: air::Listed, options: &Options) -> Result<Shader> {
    let mut program = Program::new(module, entry, options)?;
    program.run(EARLY_PASSES)?;
    program.run(LATE_PASSES)?;
    let shader = options.debug.time("emit", || emit::emit(program))?;
    options.debug.time("validate", || emit::validate(&shader, &options.validator))?;
    Ok(shader)
}

/// Describes each pointer network of an entry point: its evidence, its model and the reason.
#[cfg(feature = "cli")]
fn explain(module: ir::Module, entry: air::Listed, options: &Options) -> Result<String> {
    let mut program = Program::new(module, entry, options)?;
    program.run(EARLY_PASSES)?;
    Ok(passes::pointers::explain(&program))
}
