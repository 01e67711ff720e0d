//! Quotients and remainders of integers that are defined for every operand.
//!
//! Metal gives some value for a zero divisor or an overflowing quotient. In SPIR-V those are undefined
//! behaviour, and the remainder of a negative number is undefined.
//!
//! No GPU divides 64-bit integers, and a driver spends hundreds of instructions on it. Most such
//! operands are indices that fit in 32 bits, so they get a short path here.

use crate::interface::Target;
use crate::ir::Sign::{Signed, Unsigned};
use crate::ir::{BinaryOp, Builder, CastOp, Flags, IntPredicate, Type, Value, Values, mask};
use crate::passes::formula::expr::{Expr, formula};
use spirv::GlslStd450Op as Glsl;

pub fn divide<'a>(op: BinaryOp, a: Expr<'a>, b: Expr<'a>, target: &Target) -> Expr<'a> {
    let signed = matches!(op, BinaryOp::SDiv | BinaryOp::SRem);
    let known = b.builder(|builder| builder.splat_bits(b.value));
    let is_safe = known.is_some_and(|bits| bits != 0 && bits != mask(b.width()));
    // A driver turns a division by a constant into a product.
    if a.width() > 32 && !(is_safe && target.int64) {
        let quotient = wide_quotient(a, b, signed);
        let wants_quotient = matches!(op, BinaryOp::UDiv | BinaryOp::SDiv);
        return if wants_quotient { quotient } else { a - quotient * b };
    }
    let divisor = match () {
        () if is_safe => b,
        () if signed => b.except(b.eq(0) | b.eq(u64::MAX) & a.eq(1 << (a.width() - 1)), 1),
        () => b.max(1, Unsigned),
    };
    let apply = |op| a.build(|builder| builder.binary(op, a.value, divisor));
    if op == BinaryOp::SRem { a - apply(BinaryOp::SDiv) * divisor } else { apply(op) }
}

fn wide_quotient<'a>(a: Expr<'a>, b: Expr<'a>, signed: bool) -> Expr<'a> {
    let lane = |(a, b): (Expr<'a>, Expr<'a>)| {
        let [a, b] = [a, b].map(|it| it.resize(64, if signed { Signed } else { Unsigned }));
        let is_short = ((a | b) >> 32).low(32).eq(0);
        a.builder(|builder| {
            builder.choose(is_short.value, |builder, is_short| {
                let quotient = formula(builder, &[a.value, b.value], |x| match is_short {
                    true => (x[0].low(32) / x[1].low(32).max(1, Unsigned)).low(64).value,
                    false if signed => signed_quotient(x[0], x[1]).value,
                    false => long_quotient(x[0], x[1]).value,
                });
                Values::from_slice(&[quotient])
            })[0]
        })
    };
    let lanes: Values = a.lanes().into_iter().zip(b.lanes()).map(lane).collect();
    let whole = |builder: &mut Builder<'_>| {
        let ty = builder.shaped_like(a.value, Type::I64);
        builder.construct(ty, &lanes)
    };
    a.build(whole).low(a.width())
}

fn signed_quotient<'a>(a: Expr<'a>, b: Expr<'a>) -> Expr<'a> {
    let size = long_quotient(a.glsl(Glsl::SAbs, &[]), b.glsl(Glsl::SAbs, &[]));
    size.except((a ^ b).is_negative(), -size)
}

/// Divides unsigned 64-bit scalars. Each turn estimates in `float` how often the divisor fits into what
/// is left, and takes that away. It finds 17 bits of the quotient, so there are at most six turns.
fn long_quotient<'a>(a: Expr<'a>, b: Expr<'a>) -> Expr<'a> {
    /// The roundings of an estimate add up to less than 2⁻¹⁹, so with this factor it is never too large.
    const CAUTION: f64 = 1.0 - 1.0 / (1 << 18) as f64;
    let divisor = b.max(1, Unsigned);
    let reciprocal = b.with_flags(Flags::FAST, || CAUTION / roughly(divisor));
    let (start, fixed) = ([a.constant(0).value, a.value], [divisor.value, reciprocal.value]);
    let turn = |builder: &mut Builder<'_>, state: &[Value]| {
        formula(builder, &[state, &fixed].concat(), |x| {
            let (quotient, rest, divisor) = (x[0], x[1], x[2]);
            let estimate = rest.with_flags(Flags::FAST, || (roughly(rest) * x[3]).bits());
            let step = whole_part(estimate.max(u64::from(1.0_f32.to_bits()), Unsigned));
            Values::from_slice(&[(quotient + step).value, (rest - step * divisor).value])
        })
    };
    let fits = |b: &mut Builder<'_>, state: &[Value]| b.icmp(IntPredicate::Uge, state[1], fixed[0]);
    a.build(|builder| builder.repeat(&start, fits, turn)[0])
}

/// An unsigned 64-bit integer as a `float`, within three roundings.
fn roughly(x: Expr) -> Expr {
    let [low, high] = [x, x >> 32].map(|half| half.low(32).cast(CastOp::UiToFp, Type::F32));
    high.mul_add((1_u64 << 32) as f64, low)
}

/// The whole part of the `float` with these bits, which is from 1 to just under 2⁶⁴.
fn whole_part(bits: Expr) -> Expr {
    ((bits << 8 | 1 << 31).low(64) << 32) >> (190 - (bits >> 23)).low(64)
}
