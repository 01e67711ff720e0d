//! Metal's barriers and fences, as SPIR-V's.

use crate::ir::{Builder, Effect, InstData, Intrinsic, Op, Type, Value};
use spirv::{MemorySemantics, Scope};

/// The bits of a barrier's `mem_flags`.
pub const DEVICE: u64 = 1;
pub const THREADGROUP: u64 = 2;
const TEXTURE: u64 = 4;
const ALL_MEMORY: u64 = DEVICE | THREADGROUP | TEXTURE;

/// The `mem_flags` of a barrier or fence; all of them unless they are constant.
pub fn flags(b: &Builder<'_>, data: &InstData) -> u64 {
    data.args.first().and_then(|&flags| b.bits(flags)).unwrap_or(ALL_MEMORY)
}

fn semantics(b: &mut Builder<'_>, flags: u64) -> Value {
    let mut semantics = MemorySemantics::ACQUIRE_RELEASE;
    semantics.set(MemorySemantics::UNIFORM_MEMORY, flags & DEVICE != 0);
    semantics.set(MemorySemantics::WORKGROUP_MEMORY, flags & THREADGROUP != 0);
    semantics.set(MemorySemantics::IMAGE_MEMORY, flags & TEXTURE != 0);
    b.u32(semantics.bits())
}

/// Waits for the threads of a scope. Threadgroup memory is always ordered: on Apple's GPUs a
/// barrier with no flags orders it too, and shaders rely on that.
pub fn wait(b: &mut Builder<'_>, scope: Scope, flags: u64) {
    let (scope, semantics) = (b.u32(scope as u32), semantics(b, flags | THREADGROUP));
    b.native(spirv::Op::ControlBarrier, Effect::Writes, Type::VOID, &[scope, scope, semantics]);
}

/// Orders the thread's own accesses to some kinds of memory, as the whole device sees them.
pub fn fence(b: &mut Builder<'_>, flags: u64) {
    if flags & ALL_MEMORY != 0 {
        let scope =
            if flags & ALL_MEMORY == THREADGROUP { Scope::Workgroup } else { Scope::Device };
        let args = [b.u32(scope as u32), semantics(b, flags)];
        b.native(spirv::Op::MemoryBarrier, Effect::Writes, Type::VOID, &args);
    }
}

/// Lowers a barrier or fence, and tells whether the instruction is one. `simdgroup` is the scope
/// that holds a whole SIMD-group; a vertex or fragment shader has none, and no threadgroup.
pub fn lower(b: &mut Builder<'_>, data: &InstData, simdgroup: Option<Scope>) -> bool {
    let (scope, is_barrier) = match data.op {
        Op::Intrinsic(Intrinsic::ThreadgroupBarrier) => (Scope::Workgroup, true),
        Op::Intrinsic(Intrinsic::SimdgroupBarrier) => (simdgroup.unwrap_or(Scope::Subgroup), true),
        Op::Intrinsic(Intrinsic::MemoryFence) | Op::Fence => (Scope::Device, false),
        _ => return false,
    };
    let flags = flags(b, data);
    match simdgroup {
        Some(_) if is_barrier => wait(b, scope, flags),
        Some(_) => fence(b, flags),
        None => fence(b, flags & !THREADGROUP),
    }
    true
}

/// Metal's `simdgroup_barrier`, for a pass that runs before barriers are lowered.
pub fn simdgroup(b: &mut Builder<'_>, flags: u64) {
    const SIMDGROUP_SCOPE: u32 = 4;
    let args = [b.int(Type::I32, flags), b.u32(SIMDGROUP_SCOPE)];
    b.intrinsic(Intrinsic::SimdgroupBarrier, Type::VOID, &args);
}
