//! The readers: LLVM text, bitcode, and the containers that hold bitcode.
//!
//! The text reader and the bitcode reader build the same IR for the same module, through
//! [`assemble`]. Neither trusts its input, and both leave type checks to the verifier.

pub mod any;
mod assemble;
pub mod bitcode;
pub mod container;
#[cfg(feature = "archives")]
pub mod contents;
#[cfg(feature = "archives")]
mod excerpts;
pub mod foreign;
#[cfg(feature = "archives")]
pub mod members;
mod properties;
pub mod source;
pub mod text;
mod variadic;

/// How much a reader keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// What translation needs.
    Lean,
    /// Also [`crate::ir::Module::origins`].
    Full,
}
