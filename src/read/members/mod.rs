//! Finds the *members* of a zip archive or a folder: the files in it that hold shaders.
//!
//! A member's name is only ever shown. It is never used as a path.

pub mod archive;
mod clues;
pub mod folder;
pub mod kind;
pub mod search;
