//! Reads LLVM bitcode.

use super::Detail;
use crate::error::{Error, Result};
use crate::ir::Module;

pub fn read(_: &[u8], _: Detail) -> Result<Module> {
    Err(Error::unsupported("the bitcode reader is not written yet"))
}

pub fn triple(_: &[u8]) -> Option<String> {
    None
}
