//! Keeps the threads that pad a workgroup from running the kernel, but not from its barriers.
//!
//! A spare thread skips all code, and at each branch that decides whether a barrier is reached it
//! goes where its subgroup's first active lane goes. That lane is a real thread, since padding is
//! less than a subgroup. Without padding the test is a constant, and the driver removes all this.

use super::order::{Order, isolate};
use crate::ir::{
    Block, Body, Builder, Cfg, Dominators, Edge, Effect, InstData, Module, Op, Terminator, Type,
    Value,
};
use cranelift_entity::EntitySet;
use spirv::Scope;

/// `real` is defined in the entry block, which holds nothing that a spare thread must not run.
/// The body needs SSA repair afterwards.
pub fn mask_off(module: &mut Module, body: &mut Body, real: Value) {
    let workgroup = Value::from(module.int(Type::I32, Scope::Workgroup as u64));
    let barriers = isolate(body, |data: &InstData| {
        matches!(data.op, Op::Native(native) if native.opcode == spirv::Op::ControlBarrier)
            && data.args[0] == workgroup
    });
    if !barriers.values().any(|&barrier| barrier) {
        let (start, end) = (body[Block::ENTRY].terminator.edges[0].clone(), body.add_block());
        body[end].terminator = Terminator::ret(None);
        body[Block::ENTRY].terminator = Terminator::branch(real, start, end);
        return;
    }
    let order = Order::new(module, body);
    let dominators = Dominators::new(&Cfg::new(body));
    let join = |block| order.region(body, block, |block| barriers[block]).map(|region| region.join);
    // Each stretch starts at a block that spare threads reach. It ends before the first barrier,
    // or with a branch that they must follow, or where other paths that they take come in.
    let (mut reached, mut stretches) = (EntitySet::new(), Vec::new());
    reached.insert(Block::ENTRY);
    for &first in &order.blocks {
        if !reached.contains(first) {
            continue;
        }
        let (mut last, mut next) = (first, join(first));
        while let Some(block) = next
            && first != Block::ENTRY
            && !(barriers[first] || barriers[block] || body[block].terminator.edges.is_empty())
            && order.latch[block].is_none()
            && dominators.dominates(first, block)
        {
            (last, next) = (block, join(block));
        }
        let targets = body[last].terminator.successors().filter(|_| next.is_none());
        for block in targets.chain(next) {
            reached.insert(block);
        }
        if first != Block::ENTRY && !barriers[first] && !body[first].terminator.edges.is_empty() {
            stretches.push((first, last, next));
        }
    }
    let b = &mut Builder::new(module, body, Block::ENTRY);
    for (first, last, next) in stretches {
        let has_code = first != last || !b.body[first].insts.is_empty();
        if !has_code && b.body[first].terminator.operand.is_none() {
            continue;
        }
        let next = next.unwrap_or_else(|| follow(b, last, real));
        let params = b.body[next].params.clone();
        let args = params.iter().map(|&param| b.undef(b.body[param].ty)).collect();
        let code = b.body.add_block();
        b.body[code].insts = std::mem::take(&mut b.body[first].insts);
        let skip = Terminator::branch(real, code, Edge { to: next, args });
        b.body[code].terminator = std::mem::replace(&mut b.body[first].terminator, skip);
    }
}

/// Moves a block's branch to a new block, where a spare thread takes its operand from a real one.
fn follow(b: &mut Builder<'_>, block: Block, real: Value) -> Block {
    b.block = b.body.add_block();
    let mut end = std::mem::replace(&mut b.body[block].terminator, Terminator::jump(b.block));
    if let Some(own) = end.operand {
        let args = [b.u32(Scope::Subgroup as u32), own];
        let first =
            b.native(spirv::Op::GroupNonUniformBroadcastFirst, Effect::Reads, b.ty(own), &args);
        end.operand = Some(b.select(real, own, first));
    }
    b.end(end);
    b.block
}
