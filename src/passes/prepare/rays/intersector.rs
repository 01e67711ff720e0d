//! An intersector: a query that asks the functions of a table about each candidate.

use super::query::Query;
use super::records::{self, or_zero};
use crate::air::Number;
use crate::air::rays::records::table;
use crate::air::rays::{IntersectionFunction, IntersectionInput, RayOperands, RayPrimitive};
use crate::ir::{
    Builder, CastOp, ConstData, GlobalId, Hit, HitValue, IntPredicate, Op, RayTags, Terminator,
    Type, Value, Values,
};
use crate::passes::formula::expr::formula;

/// Runs a whole search, and gives the query that holds its hit.
pub fn run(
    b: &mut Builder<'_>,
    tags: RayTags,
    mut ray: RayOperands<Value>,
    linked: &[IntersectionFunction],
) -> Query {
    let [table, payload, _] = ray.functions.expect("an intersector takes a table");
    let has_no_table = b.is_null(table);
    // Without a table every triangle is accepted and no box is, which Vulkan can do by itself.
    let given = [has_no_table, ray.forced_opacity, ray.opacity_cull, ray.geometry_cull];
    [ray.forced_opacity, ray.geometry_cull] = formula(b, &given, |x| {
        [x[1].except(x[0] & x[2].eq(0), 1).value, x[3].except(x[0], x[3] | 2).value]
    });
    let query = Query::new(b, tags);
    query.start(b, ray);
    let decide = |b: &mut Builder<'_>, _: &[Value]| {
        let id = b.choose(has_no_table, |b, has_no_table| {
            Values::from_iter([match has_no_table {
                true => b.u32(table::OPAQUE_TRIANGLE),
                false => entry_of_candidate(b, query, table),
            }])
        })[0];
        let (done, accepted) = (b.body.add_block(), b.body.add_block());
        let arms = Vec::from_iter(linked.iter().map(|_| b.body.add_block()));
        let cases =
            (u64::from(table::OPAQUE_TRIANGLE)..).zip([accepted].into_iter().chain(arms.clone()));
        b.end(Terminator::switch(id, done.into(), cases.map(|(id, block)| (id, block.into()))));
        b.block = accepted;
        query.commit(b, None);
        b.end(Terminator::jump(done));
        for (function, block) in linked.iter().zip(arms) {
            b.block = block;
            let is_its_kind = query.is(b, Hit::Candidate, function.primitive);
            b.when(is_its_kind, |b| ask(b, query, function, [table, payload]));
            b.end(Terminator::jump(done));
        }
        b.block = done;
        Values::new()
    };
    b.repeat(&[], |b, _| query.next(b), decide);
    query
}

fn entry_of_candidate(b: &mut Builder<'_>, query: Query, table: Value) -> Value {
    let [of_instance, of_geometry] = [HitValue::InstanceTableOffset, HitValue::GeometryTableOffset]
        .map(|it| query.get(b, Hit::Candidate, it, Type::I32));
    let index = b.add(of_instance, of_geometry);
    records::function_id(b, table, index)
}

/// Calls a function for the candidate, and does what it answers.
fn ask(
    b: &mut Builder<'_>,
    query: Query,
    function: &IntersectionFunction,
    [table, payload]: [Value; 2],
) {
    let signature = b.module.functions[function.function].signature();
    let mut args = Values::new();
    for ((input, argument), &ty) in function.inputs.iter().zip(&signature.params) {
        let gate = argument.gate.map(|gate| global_number(b, gate)).unwrap_or_else(|| b.u32(1));
        let is_enabled = b.icmp(IntPredicate::Ne, gate, 0);
        args.push(or_zero(b, is_enabled, ty, |b| match *input {
            IntersectionInput::Value(value) => query.get(b, Hit::Candidate, value, ty),
            IntersectionInput::Payload => b.cast(CastOp::AddrSpace, payload, ty),
            IntersectionInput::Buffer(slot) => {
                let index = match slot {
                    Number::Literal(index) => b.u32(index),
                    Number::Global(global) => global_number(b, global),
                };
                records::table_buffer(b, table, index, ty)
            }
        }));
    }
    let answer = b.emit(Op::Call(function.function), signature.result, &args);
    let says = |b: &mut Builder<'_>, part| {
        let flag = b.part(answer, part);
        b.icmp(IntPredicate::Ne, flag, 0)
    };
    let accepts = says(b, function.accept);
    b.when(accepts, |b| {
        let distance =
            function.distance.filter(|_| function.primitive == RayPrimitive::BoundingBox);
        let distance = distance.map(|part| b.part(answer, part));
        let is_committed = query.commit(b, distance);
        if let Some(part) = function.continue_search {
            let goes_on = says(b, part);
            let ends = formula(b, &[is_committed, goes_on], |x| (x[0] & !x[1]).value);
            b.when(ends, |b| query.stop(b));
        }
    });
}

/// The value of a global that function constants decide.
fn global_number(b: &mut Builder<'_>, global: GlobalId) -> Value {
    let (ty, space) = (b.module.globals[global].ty, b.module.globals[global].space);
    if !b.types().is_int(ty) || b.types().is_vector(ty) {
        return b.u32(0);
    }
    let pointer = b.module.types.pointer(space);
    let place = b.module.constant(pointer, ConstData::Global(global));
    let number = b.load(ty, place.into());
    b.zext(number, Type::I32)
}
