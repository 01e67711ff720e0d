//! Finds an index that may lie outside its array or vector.
//!
//! Every array that has a length counts: workgroup and private memory, push constants, stage inputs
//! and outputs, and arrays of descriptors. Buffers are left to robust access, and heaps to the host.
//!
//! A guard may have a *waiver*: a condition under which the index is used as it is. A waiver compares
//! some number with the array's length, and the index must be less than that number. The number may
//! depend on the size of the threadgroup, so this is proved for each range of sizes in turn.

use super::bounds::Bounds;
use super::code::{Code, id, ids};
use super::finding::Finding;
use super::ranges::{self, Ranges};
use crate::interface::Kernel;
use rspirv::dr::{Instruction, Operand};
use spirv::{GlslStd450Op, Op, Word};

/// How many operations deep two spellings of a length are compared.
const LENGTH_DEPTH: u32 = 4;

/// The ends of the ranges of threadgroup sizes.
const SIZES: [i128; 7] = [0, 64, 128, 256, 512, 1024, 1 << 32];

pub fn find<'m>(code: &Code<'m>, kernel: Option<&Kernel>) -> Option<Finding<'m>> {
    let (most, mut has_waivers) = (kernel.map_or(1, |it| it.most_threads().into()), false);
    let found = search(code, kernel, (1, most), &mut |_, _, _| {
        has_waivers = true;
        true
    });
    let mut sizes = SIZES.windows(2).filter(|ends| has_waivers && ends[0] < most);
    let mut holds = |ranges: &mut Ranges<'_, '_>, index, needed| {
        // No array has the greatest length.
        let is_right = |(index, needed): (Bounds, Bounds)| {
            index.unsigned.1 < needed.unsigned.0 || needed.only() == Some(u32::MAX.into())
        };
        ranges.index(index).zip(ranges.of(needed)).is_some_and(is_right)
    };
    found.or_else(|| {
        sizes.find_map(|ends| search(code, kernel, (ends[0] + 1, ends[1].min(most)), &mut holds))
    })
}

/// Judges a waiver, from its index and the number that it compares with the length.
type Judge<'j> = &'j mut dyn FnMut(&mut Ranges<'_, '_>, Word, Word) -> bool;

fn search<'m>(
    code: &Code<'m>,
    kernel: Option<&Kernel>,
    threads: (i128, i128),
    judge: Judge<'_>,
) -> Option<Finding<'m>> {
    let is_first = threads.0 == 1 && kernel.is_none_or(|it| threads.1 == it.most_threads().into());
    ranges::search(code, kernel, threads, |ranges, block, instruction| {
        let base = id(instruction, 0);
        let (mut ty, first_index) = match instruction.class.opcode {
            Op::AccessChain => (code.pointee(base)?, 1),
            Op::VectorExtractDynamic => (code.type_of(base)?, 1),
            Op::VectorInsertDynamic => (code.type_of(base)?, 2),
            _ => return None,
        };
        for index in ids(instruction).skip(first_index) {
            let is_safe = match waived(code, block, index, ty) {
                Some((plain, needed)) => judge(ranges, plain, needed),
                None => !is_first || is_inside(code, ranges, block, index, ty),
            };
            if !is_safe {
                let name = Some(code.name(base)).filter(|name| !name.is_empty());
                let of = name.map_or("its array or vector".to_owned(), |name| format!("`{name}`"));
                let problem = format!("an index is neither proved to be inside {of} nor clamped");
                return Some(Finding { block, instruction, problem });
            }
            let member = code.constant(index).filter(|_| ty.class.opcode == Op::TypeStruct);
            ty = code.definition(id(ty, member.unwrap_or(0) as usize))?;
        }
        None
    })
}

fn is_inside(
    code: &Code<'_>,
    ranges: &mut Ranges<'_, '_>,
    block: usize,
    index: Word,
    ty: &Instruction,
) -> bool {
    let least_length = match (ty.class.opcode, &ty.operands[..]) {
        (Op::TypeVector, &[_, Operand::LiteralBit32(lanes)]) => lanes.into(),
        (Op::TypeArray, _) => match code.constant(id(ty, 1)) {
            Some(length) => length,
            None if is_below(code, block, index, id(ty, 1)) => return true,
            None => 1,
        },
        _ => return true,
    };
    let fits =
        |bounds: Option<Bounds>| bounds.is_some_and(|it| it.unsigned.1 < least_length.into());
    fits(ranges.of(index)) || fits(ranges.index(index))
}

/// Whether an index is clamped to, or has just been tested against, a specialized length.
fn is_below(code: &Code<'_>, block: usize, index: Word, length: Word) -> bool {
    let condition = code.entry_condition(block).filter(|it| it.1);
    is_clamped(code, index, length) || condition.is_some_and(|it| tests(code, it.0, index, length))
}

fn is_clamped(code: &Code<'_>, index: Word, length: Word) -> bool {
    let is_last = |value| match (code.constant(value), code.defined_by(value, Op::ISub)) {
        (Some(last), _) => code.constant(length) == Some(last + 1),
        (_, it) => it.is_some_and(|it| {
            same(code, id(it, 0), length, LENGTH_DEPTH) && code.constant(id(it, 1)) == Some(1)
        }),
    };
    let minimum = Operand::LiteralExtInstInteger(GlslStd450Op::UMin as u32);
    code.defined_by(index, Op::ExtInst)
        .is_some_and(|it| it.operands[1] == minimum && is_last(id(it, 2)))
}

/// Whether a condition is that an index is less than a length.
fn tests(code: &Code<'_>, condition: Word, index: Word, length: Word) -> bool {
    let test = code.defined_by(condition, Op::ULessThan);
    test.is_some_and(|it| id(it, 0) == index && same(code, id(it, 1), length, LENGTH_DEPTH))
}

/// If an index into an array is guarded but for a waiver: the plain index, and the waiver's number.
fn waived(code: &Code<'_>, block: usize, index: Word, ty: &Instruction) -> Option<(Word, Word)> {
    let length = (ty.class.opcode == Op::TypeArray).then(|| id(ty, 1))?;
    let clamp = code.defined_by(index, Op::Select).filter(|it| is_clamped(code, id(it, 2), length));
    let (plain, waiver) = clamp.map(|it| (id(it, 1), id(it, 0))).or_else(|| {
        let either =
            code.defined_by(code.entry_condition(block).filter(|it| it.1)?.0, Op::LogicalOr)?;
        tests(code, id(either, 0), index, length).then(|| (index, id(either, 1)))
    })?;
    let test = code.defined_by(waiver, Op::ULessThanEqual)?;
    same(code, id(test, 1), length, LENGTH_DEPTH).then(|| (plain, id(test, 0)))
}

/// Whether a value is computed as a specialization constant is.
fn same(code: &Code<'_>, value: Word, constant: Word, depth: u32) -> bool {
    let pair = code.definition(value).zip(code.defined_by(constant, Op::SpecConstantOp));
    value == constant
        || pair.is_some_and(|(inst, spec)| {
            depth > 0
                && spec.operands[0] == Operand::LiteralSpecConstantOpInteger(inst.class.opcode)
                && ids(inst).zip(ids(spec)).all(|(a, b)| same(code, a, b, depth - 1))
        })
}
