//! Threads, threadgroups and SIMD-groups: everything that involves more than one thread.

mod barriers;
mod threads;

use super::Program;
use crate::air::Stage;
use crate::error::{Error, Result};
use crate::ir::{Block, BlockData, Intrinsic, Op, Outcome, Terminator, rewrite};
use spirv::Scope;
use threads::Threads;

/// How Metal's threads are laid on Vulkan's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Lowering {
    /// A workgroup has the threadgroup's shape, and subgroups play no part.
    Plain,
    /// A workgroup is a row of full subgroups of this size, each holding whole SIMD-groups.
    Subgroups(u32),
    /// A vertex or fragment shader, on a device with subgroups of this size.
    Stage(u32),
}

/// Lowers built-in values, barriers and fences, and sets a kernel's workgroup size.
pub fn lower(program: &mut Program<'_>) -> Result<()> {
    let Program { module, body, options, reflection, .. } = program;
    let (device, width) = (options.target.subgroup_size, options.tuning.simd_width());
    let is_kernel = reflection.stage == Stage::Kernel;
    let lowering = if is_kernel { Lowering::Plain } else { Lowering::Stage(device) };
    let mut threads = Threads::new(lowering, width, reflection.stage == Stage::Fragment);
    let start = std::mem::take(&mut body[Block::ENTRY]);
    body[Block::ENTRY].terminator = Terminator::jump(body.blocks.push(start));
    rewrite(module, body, |b, _, data| match data.op {
        Op::Intrinsic(Intrinsic::Thread(value)) => Ok(threads.value(b, value, data.ty)?.into()),
        Op::Intrinsic(
            Intrinsic::Group(..)
            | Intrinsic::Matrix(_)
            | Intrinsic::AsyncCopy(_)
            | Intrinsic::WaitEvents,
        ) => Err(Error::unsupported("SIMD-group operations")),
        _ if barriers::lower(b, data, is_kernel.then_some(Scope::Subgroup)) => Ok(Outcome::Remove),
        _ => Ok(Outcome::Keep),
    })?;
    if let Some(kernel) = &mut reflection.kernel {
        threads.reflect(module, kernel);
        program.workgroup_size = Some(threads.workgroup_size());
    }
    Ok(())
}
