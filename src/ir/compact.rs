//! Takes the garbage out of a body's tables.
//!
//! A pass deletes an instruction by dropping it from its block, and the instruction keeps its id. An
//! analysis keeps a table with an entry for each id. So after some rounds of unrolling and folding,
//! most of the memory that each pass touches would belong to instructions that are long gone.

use super::{Block, BlockData, Body, Exit, Inst, Value, reverse_postorder};
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};

/// Tables with fewer entries than this fit the processor's cache, garbage and all.
const SMALL: usize = 2048;

/// How many of a table's entries are in use, if it is large and a third of it is garbage.
fn used_if_sparse(body: &Body, entries: usize, used_by: fn(&BlockData) -> usize) -> Option<usize> {
    // A structured body also needs blocks that no edge reaches.
    let may_shrink = entries >= SMALL && body.order.is_empty();
    let used = may_shrink.then(|| body.blocks.values().map(used_by).sum())?;
    (3 * used <= 2 * entries).then_some(used)
}

/// If the table of instructions is sparse, numbers the reachable ones in the order that passes visit
/// them in, and drops the others. **Every [`Inst`] that the caller holds is then invalid.** Each use
/// must be dominated by its definition.
pub fn compact_instructions(body: &mut Body) {
    let listed = |block: &BlockData| block.params.len() + block.insts.len();
    let Some(used) = used_if_sparse(body, body.insts.len(), listed) else { return };
    type NewIds = SecondaryMap<Inst, PackedOption<Inst>>;
    let mut new_ids: NewIds = body.table(None.into());
    let renumber = |body: &mut Body, new_ids: &NewIds, old: Value| match body.resolve(old) {
        Value::Inst(old) => Value::Inst(new_ids[old].expect("a use follows its definition")),
        constant => constant,
    };
    // The next pass will add instructions, and should not have to move the table for that.
    let (mut insts, mut is_reached) = (PrimaryMap::with_capacity(2 * used), EntitySet::new());
    for block in reverse_postorder(body) {
        let mut data = std::mem::take(&mut body[block]);
        for inst in data.params.iter_mut().chain(&mut data.insts) {
            let mut moved = body[*inst].clone();
            moved.args.iter_mut().for_each(|arg| *arg = renumber(body, &new_ids, *arg));
            let new = insts.push(moved);
            new_ids[std::mem::replace(inst, new)] = new.into();
        }
        data.terminator.uses_mut().for_each(|value| *value = renumber(body, &new_ids, *value));
        body[block] = data;
        is_reached.insert(block);
    }
    for (_, unreached) in body.blocks.iter_mut().filter(|it| !is_reached.contains(it.0)) {
        *unreached = BlockData::default();
    }
    body.insts = insts;
}

/// The same for blocks. **Every [`Block`] that the caller holds is then invalid.**
pub fn compact_blocks(body: &mut Body) {
    let goes_on =
        |block: &BlockData| usize::from(!matches!(block.terminator.exit, Exit::Unreachable));
    if used_if_sparse(body, body.blocks.len(), goes_on).is_none() {
        return;
    }
    let (order, mut new_ids) = (reverse_postorder(body), SecondaryMap::<Block, u32>::new());
    new_ids.resize(body.blocks.len());
    (0..).zip(&order).for_each(|(new, &old)| new_ids[old] = new);
    body.blocks = order.into_iter().map(|block| std::mem::take(&mut body[block])).collect();
    for edge in body.blocks.values_mut().flat_map(|block| &mut block.terminator.edges) {
        edge.to = Block::from_u32(new_ids[edge.to]);
    }
}

#[test]
fn what_is_reachable_stays_and_is_numbered_in_order() {
    use super::{Edge, InstData, Op, Terminator, Type};
    let mut body = Body::default();
    let [unreached, last] = [(); 2].map(|()| body.add_block());
    let param = body.add_param(last, Type::I32);
    for _ in 0..SMALL {
        body.add_block();
        body.insts.push(InstData::new(Op::Argument(1), Type::I32, &[]));
    }
    body.append(unreached, InstData::new(Op::Argument(2), Type::I32, &[]));
    let frozen = body.append(last, InstData::new(Op::Freeze, Type::I32, &[param.into()]));
    let first = body.append(Block::ENTRY, InstData::new(Op::Argument(0), Type::I32, &[]));
    body[Block::ENTRY].terminator = Terminator::jump(Edge { to: last, args: vec![first.into()] });
    body[last].terminator = Terminator::ret(Some(frozen.into()));

    compact_instructions(&mut body);
    assert!(body[unreached].insts.is_empty());
    compact_blocks(&mut body);
    let (value, last) = (|n| Value::Inst(Inst::from_u32(n)), Block::from_u32(1));
    let code = Vec::from_iter(body.insts.values().map(|it| (it.op, it.args.to_vec())));
    assert_eq!(
        code,
        [(Op::Argument(0), vec![]), (Op::Param, vec![]), (Op::Freeze, vec![value(1)])]
    );
    assert_eq!(body.blocks.len(), 2);
    assert_eq!(body[Block::ENTRY].terminator.edges[0], Edge { to: last, args: vec![value(0)] });
    assert_eq!(body[last].terminator.operand, Some(value(2)));
}
