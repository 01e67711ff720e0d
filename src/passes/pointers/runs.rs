//! Merges neighbouring loads from a buffer or from threadgroup memory into one load of up to four words.
//!
//! Apple's back end does this, so kernels read their weights a `ushort` or a byte at a time. A Vulkan
//! driver merges loads only if it can prove their alignment, and [`super::access`] needs no such proof.
//!
//! A *run* is the loads of one block that cover consecutive bytes, with nothing between them that
//! could change those bytes. The merged load stands where the first of them stood.

use crate::analysis::Cfg;
use crate::analysis::points_to::{PointsTo, Root};
use crate::error::Result;
use crate::interface::Options;
use crate::ir::{
    BinaryOp, Block, Body, CastOp, Effect, Flags, Inst, InstData, Module, Op, Outcome, Space, Type,
    Value, rewrite, sign_extend,
};
use crate::passes::formula::bits;
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use std::collections::BTreeMap;

/// The most bytes of one load.
const WIDEST: i64 = 16;
/// How many offsets of a pointer, and how many sums of an index, are taken apart.
const DEPTH: usize = 8;

/// A pointer without its constant offset: a base, and indices with their extensions and strides.
type Base = (Value, SmallVec<[(Value, bool, u32); 2]>);

#[derive(Clone, Copy)]
struct Load {
    /// Its bytes, counted from the base.
    start: i64,
    end: i64,
    /// Its position in the block.
    place: usize,
    inst: Inst,
}

/// A load that takes the place of several.
struct Merged {
    /// The first of those in the block, and how far from its pointer this one starts.
    first: Inst,
    distance: i64,
    ty: Type,
    align: u32,
}

pub fn merge(module: &mut Module, body: &mut Body, options: &Options) -> Result<()> {
    let cfg = Cfg::new(body);
    let runs: Vec<_> = cfg.order.iter().flat_map(|&block| runs_in(module, body, block)).collect();
    if runs.is_empty() {
        return Ok(());
    }
    let (facts, mut merged) = (PointsTo::new(module, body, &cfg), Vec::new());
    // For each load that is replaced: its place in `merged`, and its first byte there.
    let mut parts = SecondaryMap::<Inst, Option<(usize, i64)>>::new();
    for run in &runs {
        if let Some(whole) = plan(module, body, &facts, run, options) {
            run.iter()
                .for_each(|it| parts[it.inst] = Some((merged.len(), it.start - run[0].start)));
            merged.push(whole);
        }
    }
    let mut loaded = vec![Vec::new(); merged.len()];
    rewrite(module, body, |b, inst, data| {
        let Some((index, start)) = parts[inst] else { return Ok(Outcome::Keep) };
        let Merged { first, distance, ty, align } = merged[index];
        if inst == first {
            let pointer = b.offset_bytes(data.args[0], distance as u64);
            let whole = b.with_flags(data.flags, |b| b.emit(Op::Load { align }, ty, &[pointer]));
            loaded[index] = bits::pieces(b, 0, &[whole]);
        }
        Ok(bits::extract(b, &loaded[index], 8 * start as u64, data.ty).into())
    })
}

/// The load for a run, if it gains anything.
fn plan(
    module: &mut Module,
    body: &Body,
    facts: &PointsTo,
    run: &[Load],
    options: &Options,
) -> Option<Merged> {
    let first = run.iter().min_by_key(|it| it.place)?;
    let (pointer, distance) = (body[first.inst].args[0], run[0].start - first.start);
    let fact = facts.of(module, pointer);
    fact.roots.iter().all(|root| !root.is_private(module)).then_some(())?;
    // One of the loads may lie outside the reachable ranges, and the next inside.
    (!(options.confine_addresses && fact.has(Root::Address))).then_some(())?;
    let types = &module.types;
    let scalars = || run.iter().map(|it| types.scalar(body[it.inst].ty));
    let (bytes, proven) =
        (end_of(run) - run[0].start, 1 << fact.zeros.min(distance.trailing_zeros()));
    let count: u32 = run.iter().map(|it| types.lanes(body[it.inst].ty)).sum();
    let has_parts = scalars().any(|it| types.store_size(it) < 4);
    let space = module.space_of(body, pointer);
    let same = scalars().next().filter(|&own| scalars().all(|it| it == own));
    let is_aligned = proven >= bytes && bytes != 12;
    // Words that may be misaligned take one load more than they have words.
    let gains = match (has_parts, proven >= 4) {
        _ if !is_in_buffer(module, body, pointer) => is_aligned && same.is_some(),
        // A table checks only a load's first byte, which may lie before the buffer if it is not aligned.
        _ if !is_aligned && fact.objects().any(|it| Root::Object(it).is_real(module)) => false,
        (true, false) => i64::from(count) > bytes / 4 + 1,
        (true, true) | (false, false) => true,
        (false, true) => is_aligned && space == Some(Space::DEVICE),
    };
    let claims = run.iter().zip(scalars()).map(|(it, scalar)| match body[it.inst].op {
        Op::Load { align } => align.clamp(1, types.store_size(scalar) as u32),
        _ => 1,
    });
    let align = claims.min().filter(|_| gains)?;
    // Threadgroup memory keeps its type, since it cannot always have a second view.
    let keeps_type = !has_parts || !is_in_buffer(module, body, pointer);
    let scalar = same.filter(|_| keeps_type).unwrap_or(Type::I32);
    let ty = match bytes as u32 / types.store_size(scalar) as u32 {
        1 => scalar,
        lanes => module.types.vector(scalar, lanes),
    };
    Some(Merged { first: first.inst, distance, ty, align })
}

fn end_of(run: &[Load]) -> i64 {
    run.iter().map(|it| it.end).max().unwrap_or(0)
}

/// The runs of a block that cover whole words, each sorted by its bytes.
fn runs_in(module: &Module, body: &Body, block: Block) -> Vec<Vec<Load>> {
    // The loads since the last write to each kind of memory.
    let [mut in_threadgroup, mut in_buffers] = [(); 2].map(|()| BTreeMap::<Base, Vec<Load>>::new());
    let mut runs = Vec::new();
    let mut close = |open: &mut BTreeMap<Base, Vec<Load>>| {
        std::mem::take(open).into_values().for_each(|loads| cut(module, body, loads, &mut runs));
    };
    for (place, &inst) in body[block].insts.iter().enumerate() {
        let data = &body[inst];
        if can_merge(module, body, data) {
            let (base, start) = take_apart(module, body, data.args[0]);
            // One at a negative constant is likely to lie before its buffer.
            if (0..1 << 32).contains(&start) {
                let end = start + module.types.store_size(data.ty) as i64;
                let is_buffer = is_in_buffer(module, body, data.args[0]);
                let open = if is_buffer { &mut in_buffers } else { &mut in_threadgroup };
                open.entry(base).or_default().push(Load { start, end, place, inst });
            }
            continue;
        }
        for (open, space) in
            [(&mut in_threadgroup, Space::THREADGROUP), (&mut in_buffers, Space::DEVICE)]
        {
            if !open.is_empty() && may_change(module, body, data, space) {
                close(open);
            }
        }
    }
    close(&mut in_threadgroup);
    close(&mut in_buffers);
    runs
}

/// Cuts the loads from one base into runs, each as long as it can be.
fn cut(module: &Module, body: &Body, mut loads: Vec<Load>, runs: &mut Vec<Vec<Load>>) {
    loads.sort_by_key(|it| it.start);
    let mut left = &loads[..];
    while let [first, ..] = left {
        let (mut end, mut count) = (first.start, 0);
        let InstData { args, ty, .. } = &body[first.inst];
        let four_lanes = i64::from(module.types.bits(*ty) / 2);
        let widest = if is_in_buffer(module, body, args[0]) { WIDEST } else { four_lanes };
        for (index, load) in left.iter().enumerate() {
            if load.start > end || load.end - first.start > widest {
                break;
            }
            end = end.max(load.end);
            count = if (end - first.start) % 4 == 0 { index + 1 } else { count };
        }
        if count > 1 || count == 1 && module.types.bits(body[first.inst].ty) < 32 {
            runs.push(left[..count].to_vec());
        }
        left = &left[count.max(1)..];
    }
}

fn is_in_buffer(module: &Module, body: &Body, pointer: Value) -> bool {
    matches!(module.space_of(body, pointer), Some(Space::DEVICE | Space::CONSTANT))
}

/// A vector that claims to be aligned as a whole is left alone, since it has a wide form already.
fn can_merge(module: &Module, body: &Body, data: &InstData) -> bool {
    let (Op::Load { align }, types) = (data.op, &module.types) else { return false };
    !data.flags.contains(Flags::VOLATILE)
        && matches!(types.bits(data.ty), 8 | 16 | 32)
        && !types.is_pointer(data.ty)
        && (!types.is_vector(data.ty) || align < 4)
        && matches!(
            module.space_of(body, data.args[0]),
            Some(Space::DEVICE | Space::CONSTANT | Space::THREADGROUP)
        )
}

/// Whether an instruction may change the memory of an address space.
fn may_change(module: &Module, body: &Body, data: &InstData, space: Space) -> bool {
    match data.op {
        Op::Store { .. } | Op::Copy { .. } | Op::Fill { .. } => {
            match module.space_of(body, data.args[0]) {
                Some(own @ (Space::THREAD | Space::THREADGROUP | Space::DEVICE)) => own == space,
                _ => true,
            }
        }
        Op::Load { .. } => data.flags.contains(Flags::VOLATILE),
        op => op.effect() == Effect::Writes,
    }
}

/// A pointer as a base and a constant number of bytes.
fn take_apart(module: &Module, body: &Body, mut pointer: Value) -> (Base, i64) {
    let (mut terms, mut bytes) = (SmallVec::new(), 0_i64);
    for _ in 0..DEPTH {
        let Some(InstData { op: Op::Offset(stride), args, .. }) = body.def(pointer) else { break };
        let (index, is_unsigned) = match body.def(args[1]) {
            Some(InstData { op: Op::Cast(op @ (CastOp::ZExt | CastOp::SExt)), args, .. }) => {
                (args[0], *op == CastOp::ZExt)
            }
            _ => (args[1], false),
        };
        let (index, constant) = without_constant(module, body, index);
        terms.extend(index.map(|index| (index, is_unsigned, *stride)));
        bytes = bytes.wrapping_add(constant.wrapping_mul((*stride).into()));
        pointer = args[0];
    }
    terms.sort_unstable();
    ((pointer, terms), bytes)
}

/// An index as another, if it has one, plus a constant. A sum of 32 bits that wraps around between two
/// loads would put one of them 2 GiB or more from the start of its buffer.
fn without_constant(module: &Module, body: &Body, mut index: Value) -> (Option<Value>, i64) {
    let width = module.types.bits(module.type_of(body, index));
    let number = |value| module.bits(value).map(|bits| sign_extend(bits, width));
    if let Some(constant) = number(index) {
        return (None, constant);
    }
    let mut sum = 0_i64;
    for _ in (0..DEPTH).filter(|_| width >= 32) {
        let Some(InstData { op: Op::Binary(op), args, .. }) = body.def(index) else { break };
        let adds = |&constant: &i64| match op {
            BinaryOp::Or => constant as u64 >> low_zeros(module, body, args[0], DEPTH).min(63) == 0,
            op => *op == BinaryOp::Add,
        };
        let Some(constant) = number(args[1]).filter(adds) else { break };
        (index, sum) = (args[0], sum.wrapping_add(constant));
    }
    (Some(index), sum)
}

/// How many low bits of an integer are surely zero.
fn low_zeros(module: &Module, body: &Body, value: Value, depth: usize) -> u32 {
    let Some(data) = body.def(value).filter(|_| depth > 0) else {
        return module.bits(value).map_or(0, u64::trailing_zeros);
    };
    let of = |index: usize| low_zeros(module, body, data.args[index], depth / 2);
    match data.op {
        Op::Cast(CastOp::ZExt | CastOp::SExt) => of(0),
        Op::Binary(BinaryOp::Add | BinaryOp::Or) => of(0).min(of(1)),
        Op::Binary(BinaryOp::And) => of(0).max(of(1)),
        Op::Binary(BinaryOp::Mul) => of(0) + of(1),
        Op::Binary(BinaryOp::Shl) => {
            of(0) + module.bits(data.args[1]).map_or(0, |it| it.min(64) as u32)
        }
        _ => 0,
    }
}
