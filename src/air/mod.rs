//! What AIR adds to LLVM IR: metadata that describes entry points, and the `air.*` intrinsics.

mod constants;
mod entry;
mod fields;
mod intrinsics;
mod signature;

pub use constants::*;
pub use entry::*;
pub use intrinsics::*;
