//! Arithmetic on 64-bit integers that are held as two 32-bit words, in scalars or in vectors.

use crate::ir::Sign::{self, Signed, Unsigned};
use crate::ir::{CastOp, Type};
use crate::passes::formula::expr::Expr;
use spirv::GlslStd450Op as Glsl;

#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub low: Expr<'a>,
    pub high: Expr<'a>,
}

/// 1 where a condition holds, and 0 elsewhere.
fn one_if<'a>(like: Expr<'a>, condition: Expr<'a>) -> Expr<'a> {
    like.constant(0).except(condition, 1)
}

impl<'a> Pair<'a> {
    pub fn new(halves: &[Expr<'a>]) -> Self {
        Self { low: halves[0], high: halves[1] }
    }

    pub fn extend(low: Expr<'a>, sign: Sign) -> Self {
        Self {
            low,
            high: if sign == Signed { low.shift_down(31, Signed) } else { low.constant(0) },
        }
    }

    pub fn except(self, condition: Expr<'a>, other: Self) -> Self {
        Self {
            low: self.low.except(condition, other.low),
            high: self.high.except(condition, other.high),
        }
    }

    pub fn below(self, other: Self, sign: Sign) -> Expr<'a> {
        self.high.below(other.high, sign) | self.high.eq(other.high) & self.low.lt(other.low)
    }

    pub fn plus(self, other: Self) -> Self {
        let low = self.low + other.low;
        Self { low, high: self.high + other.high + one_if(low, low.lt(self.low)) }
    }

    pub fn minus(self, other: Self) -> Self {
        let borrow = one_if(self.low, self.low.lt(other.low));
        Self { low: self.low - other.low, high: self.high - other.high - borrow }
    }

    pub fn negated_if(self, condition: Expr<'a>) -> Self {
        self.except(condition, Self::extend(self.low.constant(0), Unsigned).minus(self))
    }

    pub fn abs(self) -> Self {
        self.negated_if(self.high.is_negative())
    }

    pub fn times(self, other: Self) -> Self {
        let [(a0, a1), (b0, b1)] = [self.low, other.low].map(|it| (it & 0xffff, it >> 16));
        let middle = a1 * b0 + ((a0 * b0) >> 16);
        let carried = a1 * b1 + (middle >> 16) + ((a0 * b1 + (middle & 0xffff)) >> 16);
        Self {
            low: self.low * other.low,
            high: carried + self.low * other.high + self.high * other.low,
        }
    }

    /// The bits that cross between the halves move in two steps, since no shift may be by 32.
    pub fn shift_up(self, count: Expr<'a>) -> Self {
        let (by, low) = (count & 31, self.low << (count & 31));
        let near = Self { low, high: self.high << by | self.low >> 1 >> (by ^ 31) };
        near.except((count & 32).ne(0), Self { low: low.constant(0), high: low })
    }

    pub fn shift_down(self, count: Expr<'a>, sign: Sign) -> Self {
        let (by, high) = (count & 31, self.high.shift_down(count & 31, sign));
        let near = Self { low: self.low >> by | self.high << 1 << (by ^ 31), high };
        near.except((count & 32).ne(0), Self::extend(high, sign))
    }

    /// Reads the number as unsigned, and rounds once: the bits that do not fit in a word are replaced
    /// by a sticky bit, which is set if any of them was.
    pub fn to_float(self) -> Expr<'a> {
        let spare = self.high.glsl(Glsl::FindUMsb, &[]) + 1;
        let top = self.shift_down(spare, Unsigned);
        let marked = top.low | one_if(spare, top.shift_up(spare).low.ne(self.low));
        marked.cast(CastOp::UiToFp, Type::F32) * ((spare + 127) << 23).read_as(Type::F32)
    }

    /// The whole part of a float that is not negative. Every step is exact.
    pub fn from_float(x: Expr<'a>) -> Self {
        const WORD: f64 = 4_294_967_296.0;
        let high = (x * WORD.recip()).floor();
        Self::new(&[x - high * WORD, high].map(|half| half.cast(CastOp::FpToUi, Type::I32)))
    }
}
