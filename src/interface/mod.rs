//! What a host asks for and what it is told: options, targets, reflection and dispatch plans.

mod dispatch;
mod options;
mod reflection;
mod target;

pub use dispatch::*;
pub use options::*;
pub use reflection::*;
pub use target::*;
