//! SPIR-V's operations on integers of `bits` bits, and the few on `float` that a division needs.
//! The caller cuts each result to its width.

use spirv::{GlslStd450Op as Glsl, Op};

pub fn mask(bits: u32) -> u64 {
    ((1_u128 << bits) - 1) as u64
}

fn signed(value: u64, bits: u32) -> i64 {
    (value << (64 - bits)) as i64 >> (64 - bits)
}

fn float(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

/// `None` is an undefined value.
pub fn apply(op: Op, bits: u32, [a, b, c, d]: [u64; 4]) -> Result<Option<u64>, String> {
    let (x, y, width) = (signed(a, bits), signed(b, bits), u64::from(bits));
    Ok(Some(match op {
        Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic if b >= width => {
            return Ok(None);
        }
        Op::UDiv | Op::SDiv | Op::UMod | Op::SRem if b == 0 => return Err("division by 0".into()),
        Op::BitFieldUExtract | Op::BitFieldSExtract if b + c > width => return Ok(None),
        Op::BitFieldInsert if c + d > width => return Ok(None),
        Op::IAdd => a.wrapping_add(b),
        Op::ISub => a.wrapping_sub(b),
        Op::IMul => a.wrapping_mul(b),
        Op::UDiv => a / b,
        Op::UMod => a % b,
        Op::SDiv => x.wrapping_div(y) as u64,
        Op::SRem => x.wrapping_rem(y) as u64,
        Op::SNegate => a.wrapping_neg(),
        Op::ShiftLeftLogical => a << b,
        Op::ShiftRightLogical => a >> b,
        Op::ShiftRightArithmetic => (x >> b) as u64,
        Op::BitwiseAnd | Op::LogicalAnd => a & b,
        Op::BitwiseOr | Op::LogicalOr => a | b,
        Op::BitwiseXor => a ^ b,
        Op::Not | Op::LogicalNot => !a,
        Op::BitFieldUExtract => a >> b & mask(c as u32),
        Op::BitFieldSExtract => signed(a >> b, c as u32) as u64,
        Op::BitFieldInsert => a & !(mask(d as u32) << c) | (b & mask(d as u32)) << c,
        Op::IEqual | Op::LogicalEqual => (a == b).into(),
        Op::INotEqual | Op::LogicalNotEqual => (a != b).into(),
        Op::ULessThan => (a < b).into(),
        Op::ULessThanEqual => (a <= b).into(),
        Op::UGreaterThan => (a > b).into(),
        Op::UGreaterThanEqual => (a >= b).into(),
        Op::SLessThan => (x < y).into(),
        Op::SLessThanEqual => (x <= y).into(),
        Op::SGreaterThan => (x > y).into(),
        Op::SGreaterThanEqual => (x >= y).into(),
        Op::Select => [c, b][a as usize],
        Op::UConvert => a,
        Op::SConvert => x as u64,
        Op::ConvertUToF => (a as f32).to_bits().into(),
        Op::FMul => (float(a) * float(b)).to_bits().into(),
        // Vulkan allows an error of 2.5 ulp.
        Op::FDiv => u64::from((float(a) / float(b)).to_bits()) + 2,
        _ => return Err(format!("the machine lacks Op{op:?}")),
    }))
}

/// An instruction of `GLSL.std.450`.
pub fn extended(number: u32, bits: u32, [a, b, c, _]: [u64; 4]) -> Result<u64, String> {
    Ok(match Glsl::from_u32(number).unwrap() {
        Glsl::UMin => a.min(b),
        Glsl::UMax => a.max(b),
        Glsl::SMin => signed(a, bits).min(signed(b, bits)) as u64,
        Glsl::SMax => signed(a, bits).max(signed(b, bits)) as u64,
        Glsl::SAbs => signed(a, bits).unsigned_abs(),
        Glsl::Fma => (float(a) * float(b) + float(c)).to_bits().into(),
        Glsl::FindUMsb => a.checked_ilog2().map_or(u64::MAX, u64::from),
        other => return Err(format!("the machine lacks {other:?}")),
    })
}

/// What an atomic leaves in memory, given its last operand and the one before.
pub fn atomic(op: Op, bits: u32, old: u64, last: u64, before: u64) -> Result<u64, String> {
    let pick = |glsl: Glsl| extended(glsl as u32, bits, [old, last, 0, 0]);
    match op {
        Op::AtomicLoad => Ok(old),
        Op::AtomicExchange => Ok(last),
        Op::AtomicCompareExchange => Ok(if old == last { before } else { old }),
        Op::AtomicIAdd => Ok(old.wrapping_add(last)),
        Op::AtomicISub => Ok(old.wrapping_sub(last)),
        Op::AtomicAnd => Ok(old & last),
        Op::AtomicOr => Ok(old | last),
        Op::AtomicXor => Ok(old ^ last),
        Op::AtomicUMin => pick(Glsl::UMin),
        Op::AtomicUMax => pick(Glsl::UMax),
        Op::AtomicSMin => pick(Glsl::SMin),
        Op::AtomicSMax => pick(Glsl::SMax),
        _ => Err(format!("the machine lacks Op{op:?}")),
    }
}
