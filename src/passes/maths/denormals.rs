//! Conversions between `half` and `float` that keep denormals, although the device's own may give zero.
//!
//! A denormal `half` is a whole number of steps of 2⁻²⁴, and so is the last place of a `float` from 0.5
//! to 1. Adding or taking away 0.5 therefore converts between the count and the value. The result is
//! right for a denormal and too small for a larger number, so the greater of it and the device's own
//! conversion is always right.

use crate::ir::Sign::Unsigned;
use crate::ir::{Flags, Float, Type, mask};
use crate::passes::formula::expr::Expr;

/// The bits of the `float` 0.5, and of the one that equals the least normal `half`.
const ONE_HALF: u64 = 126 << 23;
const LEAST_NORMAL: u64 = 113 << 23;

/// Converts from `half` or to it.
pub fn convert(x: Expr, to: Type) -> Expr {
    match x.format() {
        Some(Float::Half) => extend(x).rounded(to),
        _ => round(x.rounded(Type::F32)),
    }
}

/// The bits of a finite `float` plus a term.
fn plus(bits: Expr, term: f64) -> Expr {
    let finite = Flags::NO_NAN | Flags::NO_INF | Flags::NO_SIGNED_ZERO;
    bits.with_flags(finite, || (bits.read_as(Type::F32) + term).bits())
}

fn extend(half: Expr) -> Expr {
    let bits = half.bits().low(32);
    let denormal = plus(bits & mask(15) | ONE_HALF, -0.5) | (bits << 16).sign_bit();
    half.rounded(Type::F32).bits().max(denormal, Unsigned).read_as(Type::F32)
}

fn round(float: Expr) -> Expr {
    let steps = plus((float.bits() & mask(31)).min(LEAST_NORMAL, Unsigned), 0.5);
    let denormal = (steps | float.sign_bit() >> 16).low(16);
    float.rounded(Type::F16).bits().max(denormal, Unsigned).read_as(Type::F16)
}
