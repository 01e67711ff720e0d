//! Copies and fills, as loads and stores of the widest unit that the destination allows.

use super::networks::int_of;
use super::pointer::{Pointer, memory_roots};
use super::storage::Storage;
use crate::ir::{Builder, Flags, InstData, Type, Value};
use crate::passes::formula::bits;

/// A constant length of up to this many units is moved without a loop.
const UNROLLED: u64 = 16;
/// The most bytes that are then moved at once.
const WIDEST: usize = 16;

/// Lowers a copy, which has a pointer `from`, or a fill. `length_align` divides the length in
/// bytes. A copy whose ends may overlap says whether it must go `backwards`.
pub fn lower(
    b: &mut Builder<'_>,
    storage: &mut Storage<'_>,
    data: &InstData,
    (to, from): (&Pointer, Option<&Pointer>),
    length_align: u32,
    backwards: Option<Value>,
) {
    let cell = memory_roots(b.module, &to.fact)
        .first()
        .and_then(|&root| storage.fixed_cell(b.module, root));
    let widest = cell.map_or(4, |cell| b.types().store_size(cell).max(4) as u32);
    let unit = widest.min(1 << to.fact.zeros).min(length_align);
    // Only device addresses reach further than a binding does.
    let is_far = to.fact.roots.iter().any(|root| root.is_real(b.module))
        && b.width(data.args[2]) > 32
        && b.bits(data.args[2]).is_none_or(|bytes| bytes > i32::MAX as u64);
    let length = b.zext(data.args[2], if is_far { Type::I64 } else { Type::I32 });
    let count = b.lshr(length, u64::from(unit.ilog2()));
    // A copy claims no alignment, but most are aligned to their size.
    let read = |storage: &mut Storage<'_>, b: &mut Builder<'_>, index, ty| match from {
        Some(from) => {
            let at = from.plus(b, index, unit);
            b.with_flags(data.flags | Flags::LIKELY_ALIGNED, |b| at.load(b, storage, ty, 1))
        }
        None => {
            let one = bits::repeat_byte(b, data.args[1], int_of(unit));
            b.splat(ty, one)
        }
    };
    let write = |storage: &mut Storage<'_>, b: &mut Builder<'_>, index, value| {
        let at = to.plus(b, index, unit);
        at.store(b, storage, value, 1);
    };
    if let Some(count) = b.bits(count).filter(|&count| count <= UNROLLED) {
        let indices: Vec<Value> = (0..count).map(|index| b.int(Type::I32, index)).collect();
        let load = |chunk: &[Value]| {
            let ty = match chunk.len() as u32 {
                1 => int_of(unit),
                lanes => b.module.types.vector(int_of(unit), lanes),
            };
            (chunk[0], read(storage, b, chunk[0], ty))
        };
        let chunks: Vec<_> = indices.chunks(WIDEST / unit.max(4) as usize).map(load).collect();
        return chunks.into_iter().for_each(|(index, value)| write(storage, b, index, value));
    }
    let backwards = backwards.unwrap_or_else(|| b.bool(false));
    b.count_to(count, |b, done| {
        let left = b.sub(count, done);
        let last = b.sub(left, 1);
        let index = b.select(backwards, last, done);
        let value = read(storage, b, index, int_of(unit));
        write(storage, b, index, value);
    });
}
