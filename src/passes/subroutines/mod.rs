//! Functions that are emitted once and called. A driver inlines them, so they cost nothing at run
//! time, and the module and the work of every later pass get smaller.
//!
//! They come from the shader's own functions ([`super::prepare`]), from products of cooperative tensors,
//! and from operations whose lowering is long ([`operations`]). [`signature`] passes values to and from all.

pub mod operations;
pub mod signature;

use super::program::Program;
use crate::analysis::instructions;
use crate::error::Result;
use crate::ir::{Body, FunctionId, Op, check_size};
use cranelift_entity::SecondaryMap;

/// Refuses a program that would pass the limit on instructions once a driver had inlined it.
pub fn check_inlined_size(program: &Program<'_>) -> Result<()> {
    let size = |sizes: &SecondaryMap<FunctionId, usize>, body: &Body| {
        let each = instructions(body).map(|data| match data.op {
            Op::CallSubroutine(callee) | Op::CallAcrossLanes(callee) => sizes[callee],
            _ => 1,
        });
        each.fold(0, usize::saturating_add)
    };
    let mut sizes = SecondaryMap::new();
    for subroutine in &program.subroutines {
        sizes[subroutine.function] = size(&sizes, &subroutine.body).max(1);
    }
    if program.subroutines.is_empty() { Ok(()) } else { check_size(size(&sizes, &program.body)) }
}
