//! Keeps the denormals of `half` in conversions, on a device that cannot be told to.
//!
//! Metal lets arithmetic count a denormal as zero, but not a conversion between `half` and `float`.
//! Vulkan lets both. So a conversion is marked to compute denormals by itself, unless arithmetic
//! made that `half` or is all that uses it. The lowering of maths then spells that out.

use crate::analysis::{Cfg, Users};
use crate::error::Result;
use crate::interface::Options;
use crate::ir::{
    Body, CastOp, Flags, Float, FloatFn, Inst, InstData, Intrinsic, Module, Op, Value,
};
use cranelift_entity::EntitySet;

/// How many instructions that only move a value it is followed through. Past that, its conversion is
/// made exact.
const MOST_MOVES: u32 = 3;

pub fn keep(module: &mut Module, body: &mut Body, options: &Options) -> Result<()> {
    if options.target.half_denormals && options.target.narrow_types {
        return Ok(());
    }
    for inst in exact_conversions(module, body, options.target.narrow_types).iter() {
        body[inst].flags |= Flags::DENORMALS;
    }
    Ok(())
}

/// The conversions that must keep denormals. One to `half` needs no help on a device that lacks the
/// type, where the rounding is done with integers anyway.
fn exact_conversions(module: &Module, body: &Body, has_half: bool) -> EntitySet<Inst> {
    let (cfg, mut users, mut exact) = (Cfg::new(body), None, EntitySet::new());
    for &inst in cfg.order.iter().flat_map(|&block| &body[block].insts) {
        let data = &body[inst];
        let (Op::Cast(CastOp::FpExt | CastOp::FpTrunc) | Op::Intrinsic(Intrinsic::Convert { .. })) =
            data.op
        else {
            continue;
        };
        let formats =
            [module.type_of(body, data.args[0]), data.ty].map(|ty| module.types.float(ty));
        let must_be_exact = match formats {
            [Some(Float::Half), Some(to)] if to != Float::Half => {
                !comes_from_arithmetic(body, data.args[0], MOST_MOVES)
            }
            [Some(Float::Single | Float::BFloat), Some(Float::Half)] if has_half => {
                let users = users.get_or_insert_with(|| Users::new(body, &cfg));
                !goes_to_arithmetic(body, users, inst, MOST_MOVES)
            }
            _ => false,
        };
        if must_be_exact {
            exact.insert(inst);
        }
    }
    exact
}

/// Whether Metal lets an instruction count its denormal operands and results as zero. That goes for
/// textures, and for a stage's inputs and outputs, too.
fn is_arithmetic(data: &InstData) -> bool {
    match data.op {
        Op::Intrinsic(Intrinsic::Float(function, _)) => may_flush(function),
        Op::Intrinsic(Intrinsic::Texture(_) | Intrinsic::Fragment(_) | Intrinsic::Matrix(_)) => {
            true
        }
        Op::Binary(_) | Op::Read(_) | Op::Write(_) | Op::Interpolate(..) => true,
        // Keeping a denormal is right for any operation.
        _ => false,
    }
}

fn may_flush(function: FloatFn) -> bool {
    use FloatFn::*;
    match function {
        // These work on a float's bits.
        Abs | CopySign | NextAfter | IsClass => false,
        Ceil | Floor | Trunc | Rint | Round | Fract | Sign | Saturate | Sqrt | Rsqrt | Exp
        | Exp2 | Exp10 | Log | Log2 | Log10 | Sin | Cos | Tan | SinPi | CosPi | TanPi | Asin
        | Acos | Atan | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh | Atan2 | Pow | Powr
        | Divide | Fmod | Fdim | Step | Min | Max | Min3 | Max3 | Median3 | Clamp | Minimum
        | Maximum | Fma | Mix | SmoothStep | MulAdd | Ldexp | PowInt | Ilogb | RoundToInt
        | RintToInt | Dot | SinCos | Modf | Frexp | SinCosPair | ModfPair | FrexpPair => true,
    }
}

/// The operands that an instruction only passes on, in whole or in part.
fn moved(data: &InstData) -> &[Value] {
    match data.op {
        Op::ExtractElement | Op::ExtractValue(_) | Op::Negate | Op::Freeze => &data.args[..1],
        Op::InsertElement | Op::Shuffle => &data.args[..2],
        Op::Select => &data.args[1..],
        Op::Construct | Op::InsertValue(_) => &data.args,
        _ => &[],
    }
}

fn comes_from_arithmetic(body: &Body, value: Value, moves: u32) -> bool {
    let Some(data) = body.def(value) else { return false };
    let from_arithmetic = |&part: &Value| comes_from_arithmetic(body, part, moves - 1);
    is_arithmetic(data)
        || moves > 0 && !moved(data).is_empty() && moved(data).iter().all(from_arithmetic)
}

fn goes_to_arithmetic(body: &Body, users: &Users, inst: Inst, moves: u32) -> bool {
    users.of(inst).all(|user| {
        let passes_on = moves > 0 && !moved(&body[user]).is_empty();
        is_arithmetic(&body[user]) || passes_on && goes_to_arithmetic(body, users, user, moves - 1)
    })
}
