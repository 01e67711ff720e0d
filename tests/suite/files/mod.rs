//! The files that go in and come out: containers, bitcode, text, and the API around them.

mod api;
mod archives;
mod big_integers;
mod commands;
mod containers;
mod folders;
mod halves;
mod limits;
pub mod make;
mod mutations;
mod outputs;
mod properties;
mod text;
#[cfg(feature = "wgsl")]
mod wgsl;
