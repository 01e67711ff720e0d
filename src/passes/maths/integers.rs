//! The functions of integers, at every width.
//!
//! Vulkan's bit instructions take 32 bits only, so those functions work on words.

use super::results::Results;
use crate::ir::Sign::{self, Signed, Unsigned};
use crate::ir::{IntFn, Type, mask};
use crate::passes::formula::expr::Expr;
use spirv::GlslStd450Op as Glsl;

/// `ty` is that of the call's first result.
pub fn expand<'a>(function: IntFn, sign: Sign, args: &[Expr<'a>], ty: Type) -> Results<'a> {
    use IntFn::*;
    let [x, y, z] = [0, 1, 2].map(|index| args.get(index).copied().unwrap_or(args[0]));
    let width = x.width();
    // The end of the range that an overflow with the sign of `like` runs into.
    let limit = |like: Expr<'a>| match sign {
        Signed => extension(like, Signed) ^ mask(width - 1),
        Unsigned => like.constant(u64::MAX),
    };
    let sum_overflows = || match sign {
        Signed => (((x + y) ^ x) & ((x + y) ^ y)).is_negative(),
        Unsigned => (x + y).lt(x),
    };
    let difference_overflows = || match sign {
        Signed => ((x ^ y) & ((x - y) ^ x)).is_negative(),
        Unsigned => x.lt(y),
    };
    let result = match function {
        Abs if sign == Signed => x.glsl(Glsl::SAbs, &[]),
        Abs => x,
        AbsDiff => x.max(y, sign) - x.min(y, sign),
        Min => x.min(y, sign),
        Max => x.max(y, sign),
        Min3 => x.min(y, sign).min(z, sign),
        Max3 => x.max(y, sign).max(z, sign),
        Median3 => x.max(y, sign).min(z, sign).max(x.min(y, sign), sign),
        Clamp => x.max(y, sign).min(z, sign),
        AddSat => (x + y).except(sum_overflows(), limit(x)),
        SubSat if sign == Signed => (x - y).except(difference_overflows(), limit(x)),
        SubSat => x.max(y, Unsigned) - y,
        ShlSat => (x << y).except((x << y).shift_down(y, sign).ne(x), limit(x)),
        MadSat => {
            let low = x * y + z;
            let high = mul_high(x, y, sign) + extension(z, sign) + low.lt(z).low(width);
            low.except(high.ne(extension(low, sign)), limit(high))
        }
        HalfAdd => (x & y) + (x ^ y).shift_down(1, sign),
        RoundedHalfAdd => (x | y) - (x ^ y).shift_down(1, sign),
        MulHi => mul_high(x, y, sign),
        MadHi => mul_high(x, y, sign) + z,
        Mul24 => x * y,
        Mad24 => x * y + z,
        Clz => {
            let top = by_words(
                x,
                |word| word.glsl(Glsl::FindUMsb, &[]),
                |low, high| low.max(high | 32, Signed),
            );
            (u64::from(width - 1) - top).low(width)
        }
        Ctz => {
            let bottom = by_words(
                x,
                |word| word.glsl(Glsl::FindILsb, &[]),
                |low, high| low.min(high | 32, Unsigned),
            );
            bottom.min(u64::from(width), Unsigned).low(width)
        }
        PopCount => {
            by_words(x, |word| word.native(spirv::Op::BitCount, &[]), |a, b| a + b).low(width)
        }
        ReverseBits => {
            let all = by_words(
                x,
                |word| word.native(spirv::Op::BitReverse, &[]),
                |low, high| low.low(64) << 32 | high.low(64),
            );
            (all >> u64::from(all.width() - width)).low(width)
        }
        ByteSwap => (0..u64::from(width))
            .step_by(8)
            .fold(x.constant(0), |swapped, at| swapped << 8 | x >> at & 255),
        Rotate => funnel(x, x, y, true),
        FunnelLeft => funnel(x, y, z, true),
        FunnelRight => funnel(x, y, z, false),
        ExtractBits => extract_bits(x, y.low(32), z.low(32), sign),
        InsertBits => insert_bits(x, y, z.low(32), args[3].low(32)),
        Interleave => spread_bits(x) | spread_bits(y) << 1,
        AddOverflow => return (x + y, Some(sum_overflows())),
        SubOverflow => return (x - y, Some(difference_overflows())),
        MulOverflow => return (x * y, Some(mul_high(x, y, sign).ne(extension(x * y, sign)))),
        Compare => {
            let width = x.builder(|builder| builder.types().bits(ty));
            y.below(x, sign).low(width) - x.below(y, sign).low(width)
        }
    };
    (result, None)
}

/// A word that has the 16 bits of `x` as its even bits.
fn spread_bits(x: Expr) -> Expr {
    let steps: [(u64, u64); 4] =
        [(8, 0x00ff_00ff), (4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)];
    steps.into_iter().fold(x.low(32), |bits, (distance, kept)| (bits | bits << distance) & kept)
}

/// The upper half of `x`, were it twice as wide.
fn extension(x: Expr, sign: Sign) -> Expr {
    match sign {
        Signed => x.shift_down(u64::from(x.width() - 1), Signed),
        Unsigned => x.constant(0),
    }
}

/// Applies `each` to the one word of `x`, or to both and joins the low result to the high one.
fn by_words<'a>(
    x: Expr<'a>,
    each: impl Fn(Expr<'a>) -> Expr<'a>,
    join: impl FnOnce(Expr<'a>, Expr<'a>) -> Expr<'a>,
) -> Expr<'a> {
    let low = each(x.low(32));
    if x.width() <= 32 { low } else { join(low, each((x >> 32).low(32))) }
}

/// The upper half of the whole product.
fn mul_high<'a>(x: Expr<'a>, y: Expr<'a>, sign: Sign) -> Expr<'a> {
    let width = x.width();
    if width <= 32 {
        let wide = if width <= 16 { 32 } else { 64 };
        return ((x.resize(wide, sign) * y.resize(wide, sign)) >> u64::from(width)).low(width);
    }
    // With one factor moved to the top of 64 bits, the half that is wanted starts at bit 64.
    let (a, b) = (x.low(64) << u64::from(64 - width), y.low(64));
    let [(a0, a1), (b0, b1)] = [a, b].map(|factor| (factor & mask(32), factor >> 32));
    let middle = a1 * b0 + ((a0 * b0) >> 32);
    let high = a1 * b1 + (middle >> 32) + ((a0 * b1 + (middle & mask(32))) >> 32);
    high.low(width) - (extension(x, sign) & y) - (extension(y, sign) & x)
}

/// Shifts the pair `high`, `low`, and gives the half that the bits move into.
fn funnel<'a>(high: Expr<'a>, low: Expr<'a>, count: Expr<'a>, left: bool) -> Expr<'a> {
    let width = u64::from(high.width());
    if width == 1 {
        return if left { high } else { low };
    }
    // The other half moves in two steps, since a shift by the whole width is undefined.
    let count = count % width;
    let rest = (width - 1) - count;
    if left { high << count | low >> 1 >> rest } else { high << 1 << rest | low >> count }
}

fn extract_bits<'a>(x: Expr<'a>, offset: Expr<'a>, count: Expr<'a>, sign: Sign) -> Expr<'a> {
    let width = x.width();
    if width <= 32 {
        let opcode =
            if sign == Signed { spirv::Op::BitFieldSExtract } else { spirv::Op::BitFieldUExtract };
        return x.low(32).native(opcode, &[offset, count]).low(width);
    }
    let [offset, count] = [offset, count].map(|bits| bits.low(width).spread(x));
    let spare = u64::from(width) - count;
    (x << (spare - offset)).shift_down(spare, sign).except(count.eq(0), 0)
}

fn insert_bits<'a>(base: Expr<'a>, field: Expr<'a>, offset: Expr<'a>, count: Expr<'a>) -> Expr<'a> {
    let width = base.width();
    if width <= 32 {
        let operands = [field.low(32), offset, count];
        return base.low(32).native(spirv::Op::BitFieldInsert, &operands).low(width);
    }
    let [offset, count] = [offset, count].map(|bits| bits.low(width).spread(base));
    let place = u64::MAX >> (u64::from(width) - count) << offset;
    (base & !place | field << offset & place).except(count.eq(0), base)
}
