//! The arithmetic of sums, and the loops that they run in.

use crate::ir::{
    Builder, CastOp, Flags, IntPredicate, LoopHint, Sign, TensorElement, Type, Value, Values,
};
use crate::passes::formula::expr::formula;

/// The type in which the sums for a destination are kept: `float`, or a 32-bit integer.
pub fn sum_type(destination: TensorElement) -> Type {
    match destination {
        TensorElement::Float(_) => Type::F32,
        TensorElement::Int(..) => Type::I32,
    }
}

/// An element, as a term of such a sum.
pub fn widen(b: &mut Builder<'_>, value: Value, element: TensorElement, sum: Type) -> Value {
    formula(b, &[value], |x| match (element, sum) {
        (TensorElement::Float(_), _) => x[0].rounded(sum).value,
        (TensorElement::Int(_, sign), Type::I32) => x[0].resize(32, sign).value,
        (TensorElement::Int(_, Sign::Signed), _) => x[0].cast(CastOp::SiToFp, sum).value,
        (TensorElement::Int(_, Sign::Unsigned), _) => x[0].cast(CastOp::UiToFp, sum).value,
    })
}

/// A sum, as an element: rounded once, or wrapped.
pub fn narrow(b: &mut Builder<'_>, sum: Value, element: TensorElement) -> Value {
    formula(b, &[sum], |x| match element {
        TensorElement::Float(_) => x[0].rounded(element.ty()).value,
        TensorElement::Int(bits, _) => x[0].low(bits.into()).value,
    })
}

pub fn multiply_add(b: &mut Builder<'_>, left: Value, right: Value, sum: Value) -> Value {
    formula(b, &[left, right, sum], |x| match x[0].format() {
        Some(_) => {
            x[0].with_flags(Flags::CONTRACT | Flags::REASSOCIATE, || x[0].mul_add(x[1], x[2])).value
        }
        None => (x[0] * x[1] + x[2]).value,
    })
}

/// Builds a loop whose counter goes from 0 to below `end` in steps of `step`, and which carries
/// `initial` from turn to turn. A driver must not unroll it: kernels have many products, and
/// would then take minutes to compile.
pub fn rolled(
    b: &mut Builder<'_>,
    (end, step): (Value, u32),
    initial: &[Value],
    turn: impl FnOnce(&mut Builder<'_>, Value, &[Value]) -> Vec<Value>,
) -> Vec<Value> {
    let zero = b.u32(0);
    if b.bits(end).is_some_and(|end| (1..=step.into()).contains(&end)) {
        return turn(b, zero, initial);
    }
    let mut latch = b.block;
    let last = b.repeat(
        &[&[zero], initial].concat(),
        |b, state| b.icmp(IntPredicate::Ult, state[0], end),
        |b, state| {
            let carried = turn(b, state[0], &state[1..]);
            latch = b.block;
            [b.add(state[0], u64::from(step))].into_iter().chain(carried).collect::<Values>()
        },
    );
    b.body[latch].terminator.hint = LoopHint::DontUnroll;
    last[1..].to_vec()
}

/// [`rolled`], for a loop that counts to a constant and carries nothing.
pub fn for_each(b: &mut Builder<'_>, count: u32, turn: impl FnOnce(&mut Builder<'_>, Value)) {
    let end = b.u32(count);
    rolled(b, (end, 1), &[], |b, index, _| {
        turn(b, index);
        Vec::new()
    });
}
