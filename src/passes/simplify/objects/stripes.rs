//! Turns an array of records in thread memory into an array for each field, its *stripe*.
//!
//! A driver keeps a small array in registers, and reaches a run-time index with a test for every
//! element. For `tiles[i][3]` it needs to test only the elements of stripe 3.

use super::rebuild;
use super::survey::{Survey, join};
use crate::analysis::instructions;
use crate::analysis::points_to::OffsetPattern;
use crate::error::Result;
use crate::ir::{
    Access, Body, InstData, Module, Object, ObjectData, ObjectKind, Outcome, Space, rewrite,
};
use cranelift_entity::SecondaryMap;
use std::ops::Range;

#[derive(Clone)]
struct Stripes {
    /// The bytes of a record. Every run-time index moves by whole records.
    period: u32,
    /// Where each field lies in a record, in order, and its stripe.
    fields: Vec<(Range<u64>, Object)>,
}

pub fn split(module: &mut Module, body: &mut Body) -> Result<()> {
    let is_in_thread = |data: &InstData| module.types.space(data.ty) == Some(Space::THREAD);
    if !instructions(body).any(is_in_thread) {
        return Ok(());
    }
    let survey = Survey::new(module, body);
    let (mut accesses, mut plans) = (SecondaryMap::<Object, Vec<_>>::new(), SecondaryMap::new());
    for data in instructions(body) {
        for access in data.accesses(module, body) {
            if let Some(at) = survey.located(data.args[access.operand]) {
                accesses[at.object].push((at.pattern, access));
            }
        }
    }
    for (object, _) in survey.splittable() {
        plans[object] = plan(module, object, &accesses[object]);
    }
    if plans.values().all(Option::is_none) {
        return Ok(());
    }
    rewrite(module, body, |b, _, data| {
        let accesses = data.accesses(b.module, b.body);
        let Some(access) = accesses.first() else { return Ok(Outcome::Keep) };
        let Some(at) = survey.located(data.args[access.operand]) else { return Ok(Outcome::Keep) };
        let Some(Stripes { period, fields }) = &plans[at.object] else { return Ok(Outcome::Keep) };
        let within = start_in_record(at.pattern, *period);
        let (field, stripe) = &fields[fields.partition_point(|(field, _)| field.end <= within)];
        let width = (field.end - field.start) as u32;
        let mut args = data.args.clone();
        let (start, constant) = rebuild(b, args[access.operand], *stripe, |it| it / period * width);
        let records = (constant as i64).div_euclid((*period).into()) as u64;
        let bytes = records.wrapping_mul(width.into()).wrapping_add(within - field.start);
        args[access.operand] = b.offset_bytes(start, bytes);
        Ok(b.with_flags(data.flags, |b| b.emit(data.op, data.ty, &args)).into())
    })
}

/// `period` must be a power of two, since a pattern's constant wraps at 32 bits.
fn start_in_record(pattern: OffsetPattern, period: u32) -> u64 {
    (pattern.constant as u32 % period).into()
}

/// `None` unless the object has several stripes, and only loads and stores within them.
fn plan(
    module: &mut Module,
    object: Object,
    accesses: &[(OffsetPattern, Access)],
) -> Option<Stripes> {
    let ObjectKind::Private { bytes, initial: None } = module.objects[object].kind else {
        return None;
    };
    let patterns = accesses.iter().map(|(pattern, _)| *pattern);
    let period = patterns.reduce(|all, one| all.moved(None, one.stride))?.stride;
    if !period.is_power_of_two() {
        return None;
    }
    let run = |&(pattern, access): &(_, Access)| {
        // A wider scalar may be an address, and two in one record are known to belong together.
        access.ty.filter(|&ty| module.types.store_size(module.types.scalar(ty)) <= 4)?;
        let size = access.bytes.filter(|&size| size > 0 && !access.atomic)?;
        let start = start_in_record(pattern, period);
        Some((start..start + size, true))
    };
    let fields = join(accesses.iter().map(run).collect::<Option<_>>()?);
    if fields.len() < 2 || fields.iter().any(|field| field.end > period.into()) {
        return None;
    }
    let name = module.objects[object].name.clone();
    let with_stripe = |field: Range<u64>| {
        let bytes = bytes.div_ceil(period) * (field.end - field.start) as u32;
        let kind = ObjectKind::Private { bytes, initial: None };
        (field, module.objects.push(ObjectData { name: name.clone(), kind, declared: None }))
    };
    Some(Stripes { period, fields: fields.into_iter().map(with_stripe).collect() })
}
