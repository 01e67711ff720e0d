//! Spells the two `half` numbers in a word as a vector, and not with shifts.
//!
//! The passes take words apart and put them together in a way that suits every target. Where the target
//! has `half`, one bitcast does the same, and shows the driver that it can use a register's halves.

use crate::ir::{BinaryOp, Builder, CastOp, InstData, Op, Type, Value};

/// The shorter spelling of an instruction that takes a `half` out of a word, or puts two into one.
pub(super) fn respell(b: &mut Builder<'_>, data: &InstData) -> Option<Value> {
    match (data.op, data.ty) {
        (Op::Cast(CastOp::Bitcast), Type::F16) => {
            let bits = cast_from(b, data.args[0], CastOp::Trunc, Type::I32)?;
            let (word, lane) = shifted(b, bits, BinaryOp::LShr).map_or((bits, 0), |word| (word, 1));
            let ty = b.module.types.vector(Type::F16, 2);
            let pair = b.bitcast(word, ty);
            Some(b.part(pair, lane))
        }
        (Op::Binary(BinaryOp::Or), Type::I32) => {
            let half = |word| {
                let bits = cast_from(b, word, CastOp::ZExt, Type::I16)?;
                cast_from(b, bits, CastOp::Bitcast, Type::F16)
            };
            let halves = [half(data.args[1])?, half(shifted(b, data.args[0], BinaryOp::Shl)?)?];
            let ty = b.module.types.vector(Type::F16, 2);
            let pair = b.construct(ty, &halves);
            Some(b.bitcast(pair, Type::I32))
        }
        _ => None,
    }
}

/// The `ty` that a value is a cast of.
fn cast_from(b: &Builder<'_>, value: Value, op: CastOp, ty: Type) -> Option<Value> {
    b.body
        .def(value)
        .filter(|it| it.op == Op::Cast(op))
        .map(|it| it.args[0])
        .filter(|&it| b.ty(it) == ty)
}

/// The word that a value is a shift of, by 16 bits.
fn shifted(b: &Builder<'_>, value: Value, op: BinaryOp) -> Option<Value> {
    let data = b.body.def(value).filter(|it| it.op == Op::Binary(op))?;
    (b.bits(data.args[1]) == Some(16)).then_some(data.args[0])
}
