//! Each function and instruction of integers, at every kind of width.

use super::{Bits, Case, On, arguments, expect_bits, mask, sweep};
use fastrand::Rng;
use metal2vulkan::oracle::IntFn::{self, *};
use metal2vulkan::oracle::Sign::{self, Signed, Unsigned};
use metal2vulkan::oracle::int;

/// Any integer, but more often a small one or one at an end of a range.
pub fn any_int(width: u32, rng: &mut Rng) -> u64 {
    let bits = match rng.u32(..4) {
        0 => (1u64 << rng.u32(..width)).wrapping_add_signed(rng.i64(-2..=2)),
        1 => (u64::from(rng.bool()) << (width - 1)).wrapping_add_signed(rng.i64(-1..=1)),
        2 => (rng.i64(..) >> rng.u32(64 - width..64)) as u64,
        _ => rng.u64(..),
    };
    bits & mask(width)
}

fn signed(bits: u64, width: u32) -> i128 {
    i128::from(bits) << (128 - width) >> (128 - width)
}

fn function(
    function: IntFn,
    sign: Sign,
    (width, lanes): (u32, usize),
    count: usize,
    name: &str,
) -> Case {
    let ty = &*format!("i{width}");
    let arguments = arguments(count);
    let hint = if matches!(function, Clz | Ctz) || name == "llvm.abs" { ", i1 false" } else { "" };
    let (results, code) = match function {
        AddOverflow | SubOverflow | MulOverflow => (
            vec![ty, "i1"],
            format!(
                "%p = call {{$w, $x}} @{name}.$0({arguments})
                 %w = extractvalue {{$w, $x}} %p, 0
                 %x = extractvalue {{$w, $x}} %p, 1"
            ),
        ),
        Compare => (vec!["i8"], format!("%w = call $w @{name}.$w.$0({arguments})")),
        _ => (vec![ty], format!("%w = call $w @{name}.$0({arguments}{hint})")),
    };
    let is_field = matches!(function, ExtractBits | InsertBits);
    let mut operands = vec![ty; count];
    if is_field {
        operands[count - 2..].fill("i32");
    }
    let sample = |_, rng: &mut Rng| {
        let mut bits = [(); 4].map(|()| any_int(width, rng));
        if is_field {
            bits[count - 2] = rng.u64(..=u64::from(width));
            bits[count - 1] = rng.u64(..=u64::from(width) - bits[count - 2]);
        } else if function == ShlSat {
            bits[1] %= u64::from(width);
        }
        bits
    };
    let masks = [0, 1].map(|index| results.get(index).map_or(0, |ty| mask(super::width(ty))));
    Case::new((&operands, &results, lanes), &code, sample, move |args, found| {
        let expected = int(function, sign, width, &args[..count]);
        expect_bits(found[0], expected[0] & masks[0])?;
        expect_bits(found[1], expected[1] & masks[1])
    })
}

#[rustfmt::skip]
fn metal(width: u32, lanes: usize) -> Vec<Case> {
    let signless = [("clz", Clz, 1), ("ctz", Ctz, 1), ("popcount", PopCount, 1), ("reverse_bits", ReverseBits, 1), ("rotate", Rotate, 2), ("insert_bits", InsertBits, 4)];
    let by_sign = [
        ("abs", Abs, 1), ("abs_diff", AbsDiff, 2), ("min", Min, 2), ("max", Max, 2),
        ("add_sat", AddSat, 2), ("sub_sat", SubSat, 2), ("hadd", HalfAdd, 2),
        ("rhadd", RoundedHalfAdd, 2), ("mul_hi", MulHi, 2), ("mul24", Mul24, 2),
        ("clamp", Clamp, 3), ("min3", Min3, 3), ("max3", Max3, 3), ("median3", Median3, 3),
        ("mad_hi", MadHi, 3), ("mad_sat", MadSat, 3), ("mad24", Mad24, 3),
        ("extract_bits", ExtractBits, 3),
    ];
    [(&signless[..], "", Unsigned), (&by_sign, ".s", Signed), (&by_sign, ".u", Unsigned)]
        .into_iter()
        .flat_map(|(rows, suffix, sign)| rows.iter().map(move |&row| (row, suffix, sign)))
        .filter(|((_, function, _), ..)| lanes == 1 || !matches!(function, ExtractBits | InsertBits))
        .map(|((name, kind, count), suffix, sign)| {
            function(kind, sign, (width, lanes), count, &format!("air.{name}{suffix}"))
        })
        .collect()
}

#[rustfmt::skip]
fn llvm(width: u32, lanes: usize) -> Vec<Case> {
    let signless = [
        ("ctlz", Clz, 1), ("cttz", Ctz, 1), ("ctpop", PopCount, 1), ("bitreverse", ReverseBits, 1),
        ("fshl", FunnelLeft, 3), ("fshr", FunnelRight, 3), ("bswap", ByteSwap, 1),
    ];
    let by_sign = [
        ("max", Max, 2), ("cmp", Compare, 2), ("add.sat", AddSat, 2), ("sub.sat", SubSat, 2),
        ("shl.sat", ShlSat, 2), ("add.with.overflow", AddOverflow, 2),
        ("sub.with.overflow", SubOverflow, 2), ("mul.with.overflow", MulOverflow, 2),
    ];
    let abs = [("abs", Abs, 1)];
    [(&signless[..], "", Unsigned), (&abs, "", Signed), (&by_sign, "s", Signed), (&by_sign, "u", Unsigned)]
        .into_iter()
        .flat_map(|(rows, prefix, sign)| rows.iter().map(move |&row| (row, prefix, sign)))
        .filter(|((_, function, _), ..)| *function != ByteSwap || width.is_multiple_of(16))
        .map(|((name, kind, count), prefix, sign)| {
            function(kind, sign, (width, lanes), count, &format!("llvm.{prefix}{name}"))
        })
        .collect()
}

fn instructions(width: u32, lanes: usize) -> Vec<Case> {
    /// `None` where any value will do.
    type Operation = fn(i128, i128) -> Option<i128>;
    let operations: [(&str, Sign, Operation); 14] = [
        ("add", Unsigned, i128::checked_add),
        ("sub", Unsigned, i128::checked_sub),
        ("mul", Signed, i128::checked_mul),
        ("udiv", Unsigned, i128::checked_div),
        ("sdiv", Signed, i128::checked_div),
        ("urem", Unsigned, i128::checked_rem),
        ("srem", Signed, i128::checked_rem),
        ("shl", Unsigned, |a, b| Some(a << b)),
        ("lshr", Unsigned, |a, b| Some(a >> b)),
        ("ashr", Signed, |a, b| Some(a >> b)),
        ("xor", Unsigned, |a, b| Some(a ^ b)),
        ("icmp eq", Unsigned, |a, b| Some((a == b).into())),
        ("icmp ult", Unsigned, |a, b| Some((a < b).into())),
        ("icmp sge", Signed, |a, b| Some((a >= b).into())),
    ];
    let ty = &*format!("i{width}");
    let case = |(name, sign, operation): (&str, Sign, Operation)| {
        let result = if name.starts_with("icmp") { "i1" } else { ty };
        let (kept, shifts) = (mask(super::width(result)), name.contains("sh"));
        let sample = |_, rng: &mut Rng| -> Bits {
            let second = if shifts { rng.u64(..u64::from(width)) } else { any_int(width, rng) };
            [any_int(width, rng), second, 0, 0]
        };
        let code = format!("%w = {name} $0 %a, %b");
        Case::new((&[ty, ty], &[result], lanes), &code, sample, move |args, found| {
            let [a, b, ..] = args.map(|x| if sign == Signed { signed(x, width) } else { x.into() });
            operation(a, b)
                .map_or(Ok(0.0), |expected| expect_bits(found[0], expected as u64 & kept))
        })
    };
    operations.map(case).into()
}

fn all(widths: &[u32], lanes: usize, kinds: &[fn(u32, usize) -> Vec<Case>]) -> Vec<Case> {
    widths.iter().flat_map(|&width| kinds.iter().flat_map(move |kind| kind(width, lanes))).collect()
}

#[test]
fn native_widths() {
    sweep(On::Device, || all(&[8, 16, 32, 64], 1, &[metal, llvm, instructions]));
}

#[test]
fn narrow_widths_on_portable() {
    sweep(On::Portable, || all(&[8, 16], 1, &[metal, llvm, instructions]));
}

#[test]
fn odd_widths() {
    sweep(On::Desktop, || all(&[1, 3, 24, 48], 1, &[llvm, instructions]));
}

#[test]
fn vectors() {
    sweep(On::Desktop, || all(&[1, 16, 64], 2, &[llvm, instructions]));
}

#[test]
fn narrow_vectors_on_portable() {
    sweep(On::Portable, || all(&[8], 3, &[metal, instructions]));
}
