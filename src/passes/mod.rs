//! The passes, from the IR as read to a form that the emitter only has to spell.

mod expr;
pub mod maths;
pub mod numbers;
pub mod ssa;
pub mod structurize;

use crate::air::EntryPoint;
use crate::interface::{Options, Reflection};
use crate::ir::{Block, Body, Module};

/// One entry point on its way through the passes.
pub struct Program<'o> {
    pub module: Module,
    /// The entry point with everything inlined. It has no parameters and returns nothing.
    pub body: Body,
    pub entry: EntryPoint,
    pub options: &'o Options,
    pub reflection: Reflection,
    /// The execution modes to declare, each with its literal operands.
    pub modes: Vec<(spirv::ExecutionMode, Vec<u32>)>,
    /// A kernel's workgroup size along each axis: the id of a specialization constant and its
    /// default, or no id and a fixed size.
    pub workgroup_size: Option<[(Option<u32>, u32); 3]>,
    /// The blocks to emit, in order. Empty until control flow is structured.
    pub order: Vec<Block>,
}
