//! Splits structs, arrays and the vectors that SPIR-V lacks into their parts.
//!
//! Each such value becomes an [`Op::Construct`] of its parts and each use takes the parts back out,
//! so the whole dies unless an intrinsic needs it. Loads and stores also come to cover whole bytes.

use super::bits;
use crate::error::{Error, Result};
use crate::ir::{
    Body, Builder, CastOp, FloatFn, InstData, IntPredicate, Intrinsic, Module, Op, Outcome, Type,
    TypeData, Types, Value, Values, replace_edge_args, replace_params, rewrite,
};

fn splits(types: &Types, ty: Type) -> bool {
    match types[ty] {
        TypeData::Vector(_, lanes) => !(2..=4).contains(&lanes),
        _ => types.is_aggregate(ty),
    }
}

pub fn run(module: &mut Module, body: &mut Body) -> Result<()> {
    let replaced = replace_params(module, body, |b, param| {
        let ty = b.body[param].ty;
        let split = splits(b.types(), ty);
        if split {
            let whole =
                from_leaves(b, ty, 0, &mut |b, leaf, _| b.body.add_param(b.block, leaf).into());
            b.body.replace(param, whole);
        }
        split
    })?;
    rewrite(module, body, |b, _, data| {
        b.flags = data.flags;
        split(b, data)
    })?;
    replace_edge_args(module, body, &replaced, |b, _, arg, args| {
        for_leaves(b, arg, 0, &mut |_, leaf, _| args.push(leaf));
    })
}

/// Builds a value from a leaf for each type and byte offset.
fn from_leaves(
    b: &mut Builder<'_>,
    ty: Type,
    offset: u64,
    leaf: &mut dyn FnMut(&mut Builder<'_>, Type, u64) -> Value,
) -> Value {
    if !splits(b.types(), ty) {
        return leaf(b, ty, offset);
    }
    by_part(b, ty, |b, index, part| {
        let (_, at) = b.types().part(ty, index.into()).expect("the index is below the count");
        from_leaves(b, part, offset + at, leaf)
    })
}

fn for_leaves(
    b: &mut Builder<'_>,
    value: Value,
    offset: u64,
    leaf: &mut dyn FnMut(&mut Builder<'_>, Value, u64),
) {
    let ty = b.ty(value);
    if !splits(b.types(), ty) {
        return leaf(b, value, offset);
    }
    for (index, (_, at)) in (0..).zip(b.types().parts(ty).collect::<Vec<_>>()) {
        let part = b.part(value, index);
        for_leaves(b, part, offset + at, leaf);
    }
}

fn by_part(
    b: &mut Builder<'_>,
    ty: Type,
    mut make: impl FnMut(&mut Builder<'_>, u32, Type) -> Value,
) -> Value {
    let mut parts = Vec::new();
    while let Some((part, _)) = b.types().part(ty, parts.len() as u64) {
        parts.push(make(b, parts.len() as u32, part));
    }
    b.emit(Op::Construct, ty, &parts)
}

fn split(b: &mut Builder<'_>, data: &InstData) -> Result<Outcome> {
    let (ty, args) = (data.ty, &data.args[..]);
    match data.op {
        Op::Load { align } => return load(b, ty, args[0], align),
        Op::Store { align } => return store(b, args[0], args[1], align),
        _ if !splits(b.types(), ty) && !args.iter().any(|&arg| splits(b.types(), b.ty(arg))) => {
            return Ok(Outcome::Keep);
        }
        _ => {}
    }
    let value = match data.op {
        Op::ExtractElement if b.bits(args[1]).is_none() => {
            let lanes = b.lanes(args[0]);
            (0..)
                .zip(lanes)
                .fold(b.undef(ty), |other, (lane, value)| pick(b, args[1], lane, value, other))
        }
        Op::InsertElement => by_part(b, ty, |b, lane, _| {
            let old = b.part(args[0], lane);
            pick(b, args[2], lane, args[1], old)
        }),
        Op::InsertValue(at) => {
            by_part(b, ty, |b, index, _| if index == at { args[1] } else { b.part(args[0], index) })
        }
        Op::Shuffle => by_part(b, ty, |b, lane, element| {
            b.shuffled(args, lane).unwrap_or_else(|| b.undef(element))
        }),
        Op::Cast(CastOp::Bitcast) => bits::reinterpret(b, args, ty),
        Op::Select | Op::Freeze => partwise(b, data.op, ty, args),
        op if splits(b.types(), ty) && b.types().is_vector(ty) && is_lanewise(op) => {
            partwise(b, op, ty, args)
        }
        op => return Ok(b.fold(op, ty, args).into()),
    };
    Ok(value.into())
}

fn is_lanewise(op: Op) -> bool {
    match op {
        Op::Intrinsic(Intrinsic::Float(function, _)) => function != FloatFn::Dot,
        Op::Intrinsic(intrinsic) => {
            matches!(
                intrinsic,
                Intrinsic::Int(..) | Intrinsic::Convert { .. } | Intrinsic::Group(..)
            )
        }
        _ => matches!(
            op,
            Op::Binary(_) | Op::Negate | Op::IntCompare(_) | Op::FloatCompare(_) | Op::Cast(_)
        ),
    }
}

/// Applies an operation to each part. Scalar operands go to every part.
fn partwise(b: &mut Builder<'_>, op: Op, ty: Type, args: &[Value]) -> Value {
    if !splits(b.types(), ty) {
        return b.emit(op, ty, args);
    }
    by_part(b, ty, |b, index, part| {
        let args: Values = args.iter().map(|&arg| b.part(arg, index)).collect();
        partwise(b, op, part, &args)
    })
}

/// `value` if `index` is `lane`, and else `other`.
fn pick(b: &mut Builder<'_>, index: Value, lane: u32, value: Value, other: Value) -> Value {
    let index = if b.width(index) < 32 { b.zext(index, Type::I32) } else { index };
    let hit = b.icmp(IntPredicate::Eq, index, u64::from(lane));
    b.select(hit, value, other)
}

/// The integer that carries a type to memory, if the type's scalars are not whole bytes.
fn carrier(types: &mut Types, ty: Type) -> Result<Option<Type>> {
    if types.bits(ty).is_multiple_of(8) {
        return Ok(None);
    }
    match types.store_size(ty) {
        bytes @ ..=8 => Ok(Some(types.int(bytes as u32 * 8))),
        _ => Err(Error::unsupported(
            "memory that holds a vector of over 64 bits whose lanes are not whole bytes",
        )),
    }
}

/// The alignment that is left at an offset from an aligned address.
fn align_at(align: u32, offset: u64) -> u32 {
    1 << (u64::from(align) | offset).trailing_zeros().min(31)
}

fn load(b: &mut Builder<'_>, ty: Type, pointer: Value, align: u32) -> Result<Outcome> {
    if let Some(carrier) = carrier(&mut b.module.types, ty)? {
        let raw = b.emit(Op::Load { align }, carrier, &[pointer]);
        return Ok(bits::reinterpret(b, &[raw], ty).into());
    }
    if !splits(b.types(), ty) {
        return Ok(Outcome::Keep);
    }
    let mut values = Vec::new();
    for (part, offset) in b.types().parts(ty).collect::<Vec<_>>() {
        let (pointer, align) = (b.offset_bytes(pointer, offset), align_at(align, offset));
        values.push(match load(b, part, pointer, align)? {
            Outcome::Replace(value) => value,
            _ => b.emit(Op::Load { align }, part, &[pointer]),
        });
    }
    Ok(b.emit(Op::Construct, ty, &values).into())
}

fn store(b: &mut Builder<'_>, pointer: Value, value: Value, align: u32) -> Result<Outcome> {
    let ty = b.ty(value);
    if let Some(carrier) = carrier(&mut b.module.types, ty)? {
        let raw = bits::reinterpret(b, &[value], carrier);
        b.emit(Op::Store { align }, Type::VOID, &[pointer, raw]);
        return Ok(Outcome::Remove);
    }
    if !splits(b.types(), ty) {
        return Ok(Outcome::Keep);
    }
    for (index, (_, offset)) in (0..).zip(b.types().parts(ty).collect::<Vec<_>>()) {
        let part = b.part(value, index);
        let (pointer, align) = (b.offset_bytes(pointer, offset), align_at(align, offset));
        if let Outcome::Keep = store(b, pointer, part, align)? {
            b.emit(Op::Store { align }, Type::VOID, &[pointer, part]);
        }
    }
    Ok(Outcome::Remove)
}
