//! Splits the objects in thread memory into SSA variables: scalar replacement of aggregates.
//!
//! An object is split if its address is used only to access it. A *region* is a run of its bytes that some
//! access reaches with a run-time index. Each region stays in memory, as an object of its own. Every other
//! scalar becomes a variable, which [`super::ssa`] then removes. So a pointer that is kept in a struct
//! beside an array still becomes a value.

mod copies;
pub mod stripes;
mod survey;

use crate::analysis::points_to::{Fields, Holds};
use crate::error::Result;
use crate::ir::{
    Block, Body, Builder, Const, InstData, Module, Object, ObjectData, ObjectKind, Op, Outcome,
    SsaVariable, Type, Value, rewrite,
};
use crate::passes::formula::bits;
use cranelift_entity::SecondaryMap;
use std::ops::Range;
use survey::Survey;

/// What a run of an object's bytes became.
#[derive(Clone, Copy)]
enum Home {
    Variable(SsaVariable),
    /// An object, and the offset in the old one at which it starts.
    Memory(Object, u64),
}

/// The runs of one object, in order.
type Plan = Vec<(Range<u64>, Home)>;

/// Gives whether any variable was made.
pub fn split(module: &mut Module, body: &mut Body) -> Result<bool> {
    let mut survey = Survey::new(module, body);
    if copies::expand(module, body, &survey)? {
        survey = Survey::new(module, body);
    }
    let mut plans = SecondaryMap::<Object, Option<Plan>>::new();
    let fields = Fields::new(&module.types);
    let code = std::mem::take(&mut body[Block::ENTRY].insts);
    let b = &mut Builder::new(module, body, Block::ENTRY);
    for (object, uses) in survey.splittable() {
        plans[object] = plan(b, &fields, object, uses);
    }
    body[Block::ENTRY].insts.extend(code);
    if plans.values().all(Option::is_none) {
        return Ok(false);
    }
    rewrite(module, body, |b, _, data| Ok(redirect(b, data, &survey, &plans)))?;
    Ok(true)
}

/// Cuts an object wherever a scalar access begins or ends, and sets the variables' initial values.
fn plan(b: &mut Builder<'_>, fields: &Fields, object: Object, uses: &survey::Uses) -> Option<Plan> {
    let data = b.module.objects[object].clone();
    let ObjectKind::Private { initial, .. } = data.kind else { return None };
    let regions = uses.regions();
    let scalars: Vec<_> =
        uses.scalars.iter().filter(|(bytes, _)| find(&regions, bytes.start).is_none()).collect();
    if scalars.is_empty() && regions.len() <= 1 || initial.is_some() && !regions.is_empty() {
        return None;
    }
    let mut cuts: Vec<u64> =
        scalars.iter().flat_map(|(bytes, _)| [bytes.start, bytes.end]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    let mut types = vec![None; cuts.len()];
    for (bytes, ty) in scalars {
        let first = cuts.partition_point(|&cut| cut < bytes.start);
        for index in (first..).take_while(|&index| cuts[index] < bytes.end) {
            let width = (cuts[index + 1] - cuts[index]) * 8;
            let whole = u64::from(b.types().bits(*ty)) == width;
            types[index].get_or_insert(if whole { *ty } else { b.module.types.int(width as u32) });
        }
    }
    let mut plan = Plan::new();
    for (index, ty) in types.into_iter().enumerate() {
        let Some(ty) = ty else { continue };
        plan.push((
            cuts[index]..cuts[index + 1],
            Home::Variable(variable(b, ty, initial, cuts[index])),
        ));
    }
    for bytes in regions {
        // A part that mixes pointers and numbers keeps its offsets, so that its type still tells them apart.
        let is_mixed = |&ty: &Type| fields.within(b.types(), ty, bytes.clone()) == Holds::BOTH;
        let declared = data.declared.filter(is_mixed);
        let start = if declared.is_some() { 0 } else { bytes.start };
        let kind = ObjectKind::Private { bytes: (bytes.end - start) as u32, initial: None };
        let part = b.module.objects.push(ObjectData { name: data.name.clone(), kind, declared });
        plan.push((bytes, Home::Memory(part, start)));
    }
    plan.sort_by_key(|(bytes, _)| bytes.start);
    Some(plan)
}

fn variable(b: &mut Builder<'_>, ty: Type, initial: Option<Const>, offset: u64) -> SsaVariable {
    let var = b.body.ssa_variables.push(ty);
    if let Some(initial) = initial {
        let value = bits::read_constant(b, initial, offset, ty);
        b.emit(Op::Set(var), Type::VOID, &[value]);
    }
    var
}

/// The one among ordered, disjoint runs that holds a byte.
fn find(runs: &[Range<u64>], byte: u64) -> Option<&Range<u64>> {
    runs.get(runs.partition_point(|run| run.end <= byte)).filter(|run| run.contains(&byte))
}

/// Redirects an instruction's accesses to the new homes of their bytes.
fn redirect(
    b: &mut Builder<'_>,
    data: &InstData,
    survey: &Survey,
    plans: &SecondaryMap<Object, Option<Plan>>,
) -> Outcome {
    let mut args = data.args.clone();
    for access in data.accesses(b.module, b.body) {
        let pointer = data.args[access.operand];
        let Some(at) = survey.located(pointer) else { continue };
        let Some(plan) = &plans[at.object] else { continue };
        let start = at.least.max(0) as u64;
        let homes = &plan[plan.partition_point(|(bytes, _)| bytes.end <= start)..];
        if let Some(&(_, Home::Memory(part, start))) = homes.first() {
            let (moved, constant) = rebuild(b, pointer, part, |stride| stride);
            args[access.operand] = b.offset_bytes(moved, constant.wrapping_sub(start));
            continue;
        }
        let end = start + access.bytes.unwrap_or(0);
        let variables =
            homes.iter().take_while(|(bytes, _)| bytes.start < end).filter_map(|(bytes, home)| {
                match home {
                    Home::Variable(var) => Some((bytes.start * 8, *var)),
                    Home::Memory(..) => None,
                }
            });
        if access.reads {
            let pieces: Vec<_> = variables
                .map(|(at, var)| (at, b.emit(Op::Get(var), b.body.ssa_variables[var], &[])))
                .collect();
            return bits::extract(b, &pieces, start * 8, data.ty).into();
        }
        let pieces = bits::pieces(b, start * 8, &data.args[1..]);
        for (at, var) in variables {
            let value = bits::extract(b, &pieces, at, b.body.ssa_variables[var]);
            b.emit(Op::Set(var), Type::VOID, &[value]);
        }
        return Outcome::Remove;
    }
    if args == data.args {
        return Outcome::Keep;
    }
    b.with_flags(data.flags, |b| b.emit(data.op, data.ty, &args)).into()
}

/// Rebuilds a pointer's run-time offsets on the object `part`, each with its new stride. Gives the
/// sum of its constant offsets too.
fn rebuild(
    b: &mut Builder<'_>,
    mut pointer: Value,
    part: Object,
    new_stride: impl Fn(u32) -> u32,
) -> (Value, u64) {
    let ty = b.ty(pointer);
    let mut rebased = b.emit(Op::Object(part), ty, &[]);
    let mut constant = 0u64;
    while let Some((op, args)) = b.definition(pointer).filter(|(_, args)| !args.is_empty()) {
        match (op, args.get(1).and_then(|&index| b.bits(index))) {
            (Op::Offset(stride), Some(index)) => {
                let index = crate::ir::sign_extend(index, b.width(args[1])) as u64;
                constant = constant.wrapping_add(index.wrapping_mul(stride.into()));
            }
            (Op::Offset(stride), None) => rebased = b.offset(rebased, args[1], new_stride(stride)),
            _ => {}
        }
        pointer = args[0];
    }
    (rebased, constant)
}
