//! The Vulkan engine: runs a translated shader on the local driver, from its reflection alone.
//!
//! [`runtime`] is the host that stays up, and [`once`] runs a single launch or draw on it. Anything
//! that the validation layer says makes the operation fail.
#![allow(unsafe_code)]

mod device;
mod instance;
mod once;
mod physical;
pub mod runtime;
mod status;

pub use device::Device;

/// Turns off Mesa's shader cache if lavapipe's width is set. The cache does not tell widths apart,
/// so code for another would give wrong values or crash. No other thread may have started.
#[cfg(feature = "cli")]
pub fn avoid_code_of_other_widths() {
    if std::env::var_os("LP_NATIVE_VECTOR_WIDTH").is_some() {
        // SAFETY: the command calls this first, while it has one thread.
        unsafe { std::env::set_var("MESA_SHADER_CACHE_DISABLE", "true") }
    }
}
