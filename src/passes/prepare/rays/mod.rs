//! Gives each ray-tracing intrinsic a body, made of SPIR-V's ray queries.
//!
//! The bodies are inlined as any function is, so what a shader leaves constant folds away.
//!
//! | File | What it builds |
//! |---|---|
//! | [`query`] | A query's state in thread memory, beside Vulkan's own |
//! | [`start`] | The start of a search: Metal's parameters become Vulkan's flags |
//! | [`search`] | The step to the next candidate, and the commit of one |
//! | [`values`] | What a shader learns of a hit |
//! | [`intersector`] | A whole search, which calls the functions of a table |
//! | [`records`] | Reads of what the host has written of structures and tables |

mod intersector;
mod query;
mod records;
mod search;
mod start;
mod values;

use crate::air::rays::records::{COUNT, instance};
use crate::air::rays::{self, IntersectionFunction, RayOperands, RayRecord};
use crate::error::Result;
use crate::ir::{
    Block, Body, Builder, CastOp, IntPredicate, Module, Op, RayCall, RayOp, Terminator, Type,
    Value, Values,
};
use query::Query;

/// A declaration of an unknown form stays one, and is refused if it is called.
pub fn define(module: &mut Module) -> Result<()> {
    let declared = module.functions.iter().filter(|it| it.1.body.is_none());
    let calls = Vec::from_iter(declared.filter_map(|(id, function)| {
        Some((id, rays::decode_ray_call(&module.types, function)?.ok()?))
    }));
    if calls.is_empty() {
        return Ok(());
    }
    let linked = rays::intersection_functions(module)?;
    for (id, call) in calls {
        let (function, mut body) = (&module.functions[id], Body::default());
        let params = function.params.iter();
        let args: Values = params.map(|it| body.add_param(Block::ENTRY, it.ty).into()).collect();
        let result = function.result;
        let b = &mut Builder::new(module, &mut body, Block::ENTRY);
        let value = build(b, call, &args, result, &linked);
        b.end(Terminator::ret(value));
        module.functions[id].body = Some(body);
    }
    Ok(())
}

fn build(
    b: &mut Builder<'_>,
    call: RayCall,
    args: &[Value],
    result: Type,
    linked: &[IntersectionFunction],
) -> Option<Value> {
    let ray = || RayOperands::of(call, args).expect("decoding has counted the operands");
    let given = |b: &mut Builder<'_>| Query::at(b, args[0], call.tags);
    match call.op {
        RayOp::Intersect => {
            let query = intersector::run(b, call.tags, ray(), linked);
            let wanted = rays::result_values(b.types(), call.tags, result)?;
            return Some(query.result(b, &wanted, result));
        }
        RayOp::IntersectDirectly => {
            let mut ray = ray();
            let [_, payload, bytes] = ray.functions.as_mut()?;
            *payload = copy_of_payload(b, *payload, *bytes);
            let payload = *payload;
            let query = intersector::run(b, call.tags, ray, linked);
            let types = Vec::from_iter(b.types().parts(result).map(|(ty, _)| ty));
            let parts = [(query.state, types[0]), (payload, types[1])];
            let parts = parts.map(|(pointer, ty)| b.cast(CastOp::AddrSpace, pointer, ty));
            return Some(b.construct(result, &parts));
        }
        RayOp::Allocate => {
            let state = Query::new(b, call.tags).state;
            return Some(b.cast(CastOp::AddrSpace, state, result));
        }
        RayOp::Release => {}
        RayOp::Reset => {
            let (query, ray) = (given(b), ray());
            query.start(b, ray);
            let first = args.iter().position(|&it| it == ray.winding)?;
            query.keep_parameters(b, &args[first..]);
        }
        RayOp::Next => return Some(given(b).next(b)),
        RayOp::CommitTriangle => _ = given(b).commit(b, None),
        RayOp::CommitBox => _ = given(b).commit(b, Some(args[1])),
        RayOp::Abort => given(b).stop(b),
        RayOp::Get(hit, value) => return Some(given(b).get(b, hit, value, result)),
        RayOp::Parameters => return Some(given(b).parameters(b, result)),
        RayOp::Null => return Some(b.zero(result)),
        RayOp::IsNull => return Some(b.is_null(args[0])),
        RayOp::Count => return Some(records::word(b, args[0], COUNT)),
        RayOp::StructureOfInstance => {
            let count = records::word(b, args[0], COUNT);
            let exists = b.icmp(IntPredicate::Ult, args[1], count);
            return Some(records::or_zero(b, exists, result, |b| {
                let entry = records::entry(b, args[0], RayRecord::InstanceStructure, args[1]);
                records::pointer(b, entry, instance::STRUCTURE, result)
            }));
        }
        RayOp::ResourceId => return Some(b.cast(CastOp::PtrToInt, args[0], result)),
        RayOp::TableBuffer => return Some(records::table_buffer(b, args[0], args[1], result)),
        RayOp::SetTableBuffer => records::set_table_buffer(b, args[0], args[2], args[1]),
    }
    None
}

fn copy_of_payload(b: &mut Builder<'_>, payload: Value, bytes: Value) -> Value {
    let copy = query::thread_memory(b, Type::I8, bytes);
    let is_null = b.is_null(payload);
    let is_given = b.not(is_null);
    b.when(is_given, |b| {
        b.emit(Op::Copy { align: 1, overlap: false }, Type::VOID, &[copy, payload, bytes]);
    });
    copy
}
