//! Expands a copy or a fill into scalar loads and stores, where nothing else keeps its bytes in memory.

use super::survey::Survey;
use crate::error::Result;
use crate::ir::{
    Body, Builder, Flags, InstData, Module, Object, Op, Outcome, Space, Type, Types, Value, rewrite,
};
use crate::passes::formula::bits;
use cranelift_entity::SecondaryMap;
use std::ops::Range;

/// More bytes than this are cheaper to move in a loop.
const MOST_BYTES: u64 = 1024;
/// The most bytes of one load.
const WIDEST: u64 = 16;

/// A run of bytes within a copy or fill, with its type if it is moved as one scalar.
type Run = (Range<u64>, Option<Type>);

/// Gives whether anything changed.
pub fn expand(module: &mut Module, body: &mut Body, survey: &Survey) -> Result<bool> {
    let mut regions = SecondaryMap::<Object, Option<Vec<Range<u64>>>>::new();
    for (object, uses) in survey.splittable().filter(|(_, uses)| uses.has_bulk()) {
        regions[object] = Some(uses.indexed_regions());
    }
    if regions.values().all(Option::is_none) {
        return Ok(false);
    }
    let mut changed = false;
    rewrite(module, body, |b, _, data| {
        let accesses = data.accesses(b.module, b.body);
        let runs = accesses.iter().filter(|access| access.ty.is_none()).find_map(|access| {
            let at = survey.located(data.args[access.operand])?;
            let bytes = at.exact()?..at.exact()?.checked_add(access.bytes?)?;
            let declared = b.module.objects[at.object].declared;
            runs(&mut b.module.types, declared, bytes, regions[at.object].as_ref()?)
        });
        // Moving scalars around a smaller copy would change what an overlapping one reads.
        let whole = |runs: &Vec<Run>| {
            !matches!(data.op, Op::Copy { overlap: true, .. })
                || runs.iter().all(|(_, ty)| ty.is_some())
        };
        let Some(runs) = runs.filter(whole) else { return Ok(Outcome::Keep) };
        b.with_flags(data.flags, |b| move_runs(b, data, &runs));
        changed = true;
        Ok(Outcome::Remove)
    })?;
    Ok(changed)
}

/// Divides bytes of an object into scalars and the parts that stay in memory anyway, with offsets
/// from the first. `None` if that gains nothing.
fn runs(
    types: &mut Types,
    declared: Option<Type>,
    bytes: Range<u64>,
    regions: &[Range<u64>],
) -> Option<Vec<Run>> {
    let (mut runs, mut at, mut moved) = (Vec::new(), bytes.start, 0);
    while at < bytes.end && moved <= MOST_BYTES {
        let region = regions.get(regions.partition_point(|region| region.end <= at));
        let (end, ty) = match region {
            Some(region) if region.start <= at => (region.end.min(bytes.end), None),
            _ => {
                let room = region.map_or(bytes.end, |region| region.start.min(bytes.end)) - at;
                let declared = declared.and_then(|ty| scalar_at(types, ty, at));
                let fitting = declared.filter(|&ty| types.store_size(ty) <= room);
                let ty = fitting
                    .unwrap_or_else(|| types.int(8 << (at | 4).trailing_zeros().min(room.ilog2())));
                moved += types.store_size(ty);
                (at + types.store_size(ty), Some(ty))
            }
        };
        runs.push((at - bytes.start..end - bytes.start, ty));
        at = end;
    }
    (1..=MOST_BYTES).contains(&moved).then_some(runs)
}

/// The scalar of whole bytes that starts at an offset in a type.
fn scalar_at(types: &Types, mut ty: Type, mut offset: u64) -> Option<Type> {
    while let Some((first, _)) = types.part(ty, 0) {
        let (part, start) = match types[ty] {
            crate::ir::TypeData::Struct { .. } => {
                types.parts(ty).take_while(|&(_, start)| start <= offset).last()?
            }
            _ => types.part(ty, offset.checked_div(types.size(first))?)?,
        };
        (ty, offset) = (part, offset.checked_sub(start)?);
    }
    Some(ty).filter(|&ty| offset == 0 && [8, 16, 32, 64].contains(&types.bits(ty)))
}

fn move_runs(b: &mut Builder<'_>, data: &InstData, runs: &[Run]) {
    let is_copy = matches!(data.op, Op::Copy { .. });
    let source = |b: &mut Builder<'_>, at| {
        if is_copy { b.offset_bytes(data.args[1], at) } else { data.args[1] }
    };
    let (mut stores, wide) = (Vec::<(Value, Value)>::new(), load_wide(b, data, runs));
    for (bytes, ty) in runs {
        let (to, from) = (b.offset_bytes(data.args[0], bytes.start), source(b, bytes.start));
        match *ty {
            Some(ty) if let Some(vector) = wide.get((bytes.start / WIDEST) as usize) => {
                let pieces = bits::pieces(b, 0, &[*vector]);
                stores.push((to, bits::extract(b, &pieces, bytes.start % WIDEST * 8, ty)));
            }
            Some(ty) if is_copy => stores.push((to, b.load(ty, from))),
            Some(ty) => stores.push((to, bits::repeat_byte(b, from, ty))),
            None => {
                let length = b.int(Type::I64, bytes.end - bytes.start);
                b.emit(data.op, Type::VOID, &[to, from, length]);
            }
        }
    }
    for (to, value) in stores {
        b.store(to, value);
    }
}

/// Loads the source of a copy as whole vectors, if it is a tile of numbers in device memory. A copy
/// claims no alignment, but such a one is nearly always aligned.
fn load_wide(b: &mut Builder<'_>, data: &InstData, runs: &[Run]) -> Vec<Value> {
    let Some(&(Range { end, .. }, Some(scalar))) = runs.last() else { return Vec::new() };
    let is_tile = matches!(data.op, Op::Copy { .. })
        && b.types().space(b.ty(data.args[1])) == Some(Space::DEVICE)
        && end.is_multiple_of(WIDEST)
        && b.types().bits(scalar) <= 32
        && runs.iter().all(|run| run.1 == Some(scalar));
    let load = |chunk| {
        let lane = if scalar == Type::F32 { scalar } else { Type::I32 };
        let (ty, from) =
            (b.module.types.vector(lane, 4), b.offset_bytes(data.args[1], chunk * WIDEST));
        let align = b.types().store_size(scalar) as u32;
        b.with_flags(data.flags | Flags::LIKELY_ALIGNED, |b| {
            b.emit(Op::Load { align }, ty, &[from])
        })
    };
    (0..if is_tile { end / WIDEST } else { 0 }).map(load).collect()
}
