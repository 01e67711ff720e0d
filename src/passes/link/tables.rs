//! Function tables. A table is a buffer of 32-bit words: its length, and then the id of a function
//! for each entry.

use super::catalogue::Definition;
use super::reach::{Reached, signature_of};
use crate::air::rays::{IntersectionInput, records::table};
use crate::air::{self, Listed, Number, TableOp};
use crate::analysis::sets::{DisjointSets, SetKey};
use crate::error::Result;
use crate::interface::{
    FunctionTable, IntersectionBuffer, IntersectionFunction, LinkedFunction, Linking,
};
use crate::ir::{
    Block, Body, Builder, CastOp, Exit, FunctionId, Inst, IntPredicate, Module, Op, Terminator,
    Type, Value, Values, reverse_postorder,
};
use hashbrown::HashMap;
use std::collections::BTreeSet;

/// Gives an intrinsic of tables a body.
pub fn define(module: &mut Module, function: FunctionId, op: TableOp) {
    let (result, mut body) = (module.functions[function].result, Body::default());
    let params = module.functions[function].params.iter();
    let args: Values = params.map(|param| body.add_param(Block::ENTRY, param.ty).into()).collect();
    let loc = module.functions[function].loc;
    let b = &mut Builder::new(module, &mut body, Block::ENTRY);
    b.loc = loc;
    let value = match op {
        TableOp::Null => b.zero(result),
        TableOp::IsNull => b.is_null(args[0]),
        TableOp::Size => b.load(Type::I32, args[0]),
        TableOp::Get => {
            let id = entry(b, args[0], args[1]);
            let bits = b.zext(id, Type::I64);
            b.cast(CastOp::IntToPtr, bits, result)
        }
    };
    b.end(Terminator::ret(Some(value)));
    module.functions[function].body = Some(body);
}

/// The id at an index of a table, which is 0 past its end.
fn entry(b: &mut Builder<'_>, table: Value, index: Value) -> Value {
    let length = b.load(Type::I32, table);
    let is_inside = b.icmp(IntPredicate::Ult, index, length);
    let ids = b.choose(is_inside, |b, is_inside| {
        if !is_inside {
            return Values::from_slice(&[b.u32(0)]);
        }
        let word = b.add(index, 1);
        let word = b.zext(word, Type::I64);
        let place = b.emit(Op::Gep(Type::I32), b.ty(table), &[table, word]);
        Values::from_slice(&[b.load(Type::I32, place)])
    });
    ids[0]
}

/// Says which signatures each table is called with. AIR's metadata does not, so the pointers are
/// followed from the arguments to the calls. A call whose pointer passes through memory may belong
/// to any table.
pub fn describe(
    module: &Module,
    entry: Listed,
    reached: &Reached,
    visible: Vec<(LinkedFunction, Definition)>,
) -> Result<Linking> {
    let mut flow = Flow::default();
    reached.functions.iter().for_each(|&function| flow.follow(module, function, reached));
    // Either engine reports a damaged description itself.
    let arguments = entry.read(module).map(|it| it.arguments).unwrap_or_default();
    let body = module.functions[entry.function].body.as_ref();
    let params = body.map_or(&[][..], |body| &body[Block::ENTRY].params);
    let mut tables = Vec::new();
    for (position, argument) in arguments.iter().enumerate() {
        if [air::FUNCTION_TABLE, table::ATTRIBUTE].contains(&argument.attribute.as_str()) {
            let set = params.get(position).map(|&param| flow.set(entry.function, Some(param)));
            tables.push((argument, set));
        }
    }
    let calls = Vec::from_iter(flow.calls.iter().map(|(set, it)| (Some(flow.sets.find(*set)), it)));
    let is_untraced = |set| tables.iter().all(|table| table.1 != set);
    let table = |&(argument, own): &(&air::Argument, _)| {
        let (name, is_for_rays) = (argument.name.clone(), argument.attribute == table::ATTRIBUTE);
        let through = calls.iter().filter(|it| !is_for_rays && (it.0 == own || is_untraced(it.0)));
        let signatures = Vec::from_iter(BTreeSet::from_iter(through.map(|call| call.1.clone())));
        FunctionTable { name, index: literal_index(argument), signatures, is_for_rays }
    };
    Ok(Linking {
        functions: visible.into_iter().map(|(function, _)| function).collect(),
        tables: tables.iter().map(table).collect(),
        signatures: reached.signatures.iter().map(|it| it.spell(&module.types)).collect(),
        intersection_functions: intersection_functions(module, reached)?,
    })
}

fn literal_index(argument: &air::Argument) -> Option<u32> {
    if let Some(&Number::Literal(index)) = argument.role.numbers().first() {
        Some(index)
    } else {
        None
    }
}

fn intersection_functions(module: &Module, reached: &Reached) -> Result<Vec<IntersectionFunction>> {
    let functions =
        air::rays::intersection_functions(module)?.into_iter().zip(&reached.intersections);
    let described = functions.zip(table::FIRST_FUNCTION..).map(|((function, (name, _)), id)| {
        let buffers =
            function.inputs.iter().filter(|it| matches!(it.0, IntersectionInput::Buffer(_)));
        let buffers = buffers.map(|(_, it)| IntersectionBuffer {
            name: it.name.clone(),
            type_name: it.type_name.clone(),
            index: literal_index(it),
        });
        let (name, primitive) = (name.clone(), function.primitive);
        IntersectionFunction { name, id, primitive, buffers: buffers.collect() }
    });
    Ok(described.collect())
}

/// Sets of values that may hold the same table, or a function from it.
#[derive(Default)]
struct Flow {
    sets: DisjointSets,
    /// By a function and one of its values, or `None` for its result.
    keys: HashMap<(FunctionId, Option<Inst>), SetKey>,
    /// The pointer and the signature of each call through a pointer.
    calls: Vec<(SetKey, String)>,
}

impl Flow {
    fn set(&mut self, function: FunctionId, value: Option<Inst>) -> SetKey {
        let key = *self.keys.entry((function, value)).or_insert_with(|| self.sets.new_key(()));
        self.sets.find(key)
    }

    fn follow(&mut self, module: &Module, function: FunctionId, reached: &Reached) {
        let Some(body) = &module.functions[function].body else { return };
        let carries = |ty| module.types.is_pointer(ty) || module.types.is_aggregate(ty);
        let mut moves = Vec::new();
        let mut flows = |from: Value, to: (FunctionId, Option<Inst>)| {
            let from = from.as_inst().filter(|&inst| carries(body[inst].ty));
            moves.extend(from.map(|from| ((function, Some(from)), to)));
        };
        let (mut results, mut calls) = (Vec::new(), Vec::new());
        for block in reverse_postorder(body) {
            for &inst in &body[block].insts {
                let (data, own) = (&body[inst], (function, Some(inst)));
                let passes_on = match data.op {
                    Op::Call(callee) => reached.table_ops.contains(&(callee, TableOp::Get)),
                    op => matches!(
                        op,
                        Op::Cast(_)
                            | Op::Select
                            | Op::Freeze
                            | Op::ExtractValue(_)
                            | Op::InsertValue(_)
                    ),
                };
                if passes_on {
                    data.args.iter().for_each(|&arg| flows(arg, own));
                } else if let Op::Call(callee) = data.op
                    && let Some(inside) = &module.functions[callee].body
                {
                    let params = data.args.iter().zip(&inside[Block::ENTRY].params);
                    params.for_each(|(&arg, &param)| flows(arg, (callee, Some(param))));
                    results.extend(carries(data.ty).then_some((own, (callee, None))));
                } else if data.op == Op::CallIndirect {
                    calls.extend(data.args[0].as_inst().map(|pointer| (pointer, data)));
                }
            }
            let end = &body[block].terminator;
            for edge in &end.edges {
                let params = edge.args.iter().zip(&body[edge.to].params);
                params.for_each(|(&arg, &param)| flows(arg, (function, Some(param))));
            }
            if let (Exit::Return, Some(result)) = (&end.exit, end.operand) {
                flows(result, (function, None));
            }
        }
        for (from, to) in moves.into_iter().chain(results) {
            let (from, to) = (self.set(from.0, from.1), self.set(to.0, to.1));
            self.sets.union(from, to);
        }
        for (pointer, call) in calls {
            let set = self.set(function, Some(pointer));
            self.calls.push((set, signature_of(module, body, call, 1).spell(&module.types)));
        }
    }
}
