//! Chooses the callees that stay functions.
//!
//! A function can become a [`Subroutine`](crate::passes::program::Subroutine) if it takes and gives
//! only numbers and is *self-contained*: it and all that it calls compute with their arguments,
//! their own variables and constant tables alone. That rules out barriers, SIMD-group operations
//! and recursion. It does become one if it is long and is called from several places.

use super::call_graph::CallGraph;
use super::operands::object_kind;
use crate::air;
use crate::interface::{Calls, Options, Target};
use crate::ir::{
    Block, Body, Builder, CastOp, Const, ConstData, Function, FunctionId, Intrinsic, MemoryUse,
    Module, ObjectKind, Op, Type, TypeData, Types, Value,
};
use crate::passes::subroutines::signature::Signatures;
use cranelift_entity::{EntitySet, SecondaryMap};

/// The most numbers that a subroutine takes, and the most that it gives. A number needs up to two
/// words, and a function of SPIR-V has at most 255 parameters.
const MOST_NUMBERS: u64 = 32;
/// The fewest instructions of a function that stays. A shorter one gains more from being folded.
const LEAST_SIZE: u64 = 40;

/// The functions that may stay, and the declarations of those that have been called.
#[derive(Default)]
pub struct Subroutines {
    target: Target,
    /// For a function that may stay, its position in an order that has callees before callers.
    ranks: SecondaryMap<FunctionId, Option<usize>>,
    /// The positions of the arguments that it is given.
    passed: SecondaryMap<FunctionId, Vec<usize>>,
    declarations: SecondaryMap<FunctionId, Option<FunctionId>>,
    /// Functions that have been called and have no body yet.
    pending: Vec<FunctionId>,
}

impl Subroutines {
    pub fn new(module: &Module, calls: &CallGraph, options: &Options) -> Self {
        let mut subroutines = Self { target: options.target.clone(), ..Self::default() };
        let repeats = |id| calls.copies[id] > 1 && calls.inlined_size[id] >= LEAST_SIZE;
        let is_wanted = |id| options.tuning.calls.map_or(repeats(id), |it| it == Calls::Keep);
        let mut contained = None;
        for (rank, &id) in calls.order.iter().enumerate().filter(|it| is_wanted(*it.1)) {
            if let Some(passed) = numbers_passed(&module.types, &module.functions[id])
                && contained
                    .get_or_insert_with(|| self_contained_functions(module, calls))
                    .contains(id)
            {
                (subroutines.ranks[id], subroutines.passed[id]) = (Some(rank), passed);
            }
        }
        subroutines
    }

    /// Calls a function as a subroutine, unless it must be inlined. A call with constant arguments
    /// is always inlined, so that it folds.
    pub fn call(
        &mut self,
        b: &mut Builder<'_>,
        callee: FunctionId,
        args: &[Value],
    ) -> Option<Value> {
        self.ranks[callee]?;
        let args = Vec::from_iter(self.passed[callee].iter().map(|&index| args[index]));
        args.iter().find_map(|arg| arg.as_inst())?;
        let (signatures, result) = (Signatures(&self.target), b.module.functions[callee].result);
        let declaration = *self.declarations[callee].get_or_insert_with(|| {
            self.pending.push(callee);
            let name = b.module.functions[callee].name.clone();
            signatures.declare(b, name, &Vec::from_iter(args.iter().map(|&it| b.ty(it))), result)
        });
        Some(signatures.call(b, (Op::CallSubroutine, declaration), &args, result))
    }

    /// A function that has been called and still needs a body, with its rank and its declaration.
    pub fn next_pending(&mut self) -> Option<(FunctionId, usize, FunctionId)> {
        let function = self.pending.pop()?;
        Some((function, self.ranks[function]?, self.declarations[function]?))
    }

    /// The arguments of a function, at the start of the subroutine with this declaration.
    pub fn arguments(
        &self,
        b: &mut Builder<'_>,
        source: FunctionId,
        own: FunctionId,
    ) -> Vec<Value> {
        let (params, passed) = (b.module.functions[source].params.clone(), &self.passed[source]);
        let types = Vec::from_iter(passed.iter().map(|&index| params[index].ty));
        let mut args = Vec::from_iter(params.iter().map(|param| b.undef(param.ty)));
        for (&index, value) in passed.iter().zip(Signatures(&self.target).arguments(b, own, &types))
        {
            args[index] = value;
        }
        args
    }

    /// What the subroutine with this declaration returns for its function's result.
    pub fn result(&self, b: &mut Builder<'_>, own: FunctionId, value: Value) -> Value {
        Signatures(&self.target).result(b, own, value)
    }
}

/// The positions of the parameters that a function uses, if those and its result are only numbers. A
/// method often has no use for its `this`.
fn numbers_passed(types: &Types, function: &Function) -> Option<Vec<usize>> {
    let (body, mut used) = (function.body.as_ref()?, EntitySet::new());
    used.extend(uses(body).filter_map(Value::as_inst));
    let params = body[Block::ENTRY].params.iter().enumerate();
    let passed = Vec::from_iter(params.filter(|it| used.contains(*it.1)).map(|it| it.0));
    let taken = || passed.iter().map(|&index| function.params[index].ty);
    let fits = function.result != Type::VOID
        && types.scalar_count(function.result) <= MOST_NUMBERS
        && taken().map(|ty| types.scalar_count(ty)).sum::<u64>() <= MOST_NUMBERS
        && taken().chain([function.result]).all(|ty| holds_only_numbers(types, ty))
        && types.store_size(function.result) > 0;
    fits.then_some(passed)
}

fn uses(body: &Body) -> impl Iterator<Item = Value> {
    let operands = body.insts.values().flat_map(|data| data.args.iter().copied());
    operands.chain(body.blocks.values().flat_map(|block| block.terminator.uses()))
}

fn holds_only_numbers(types: &Types, ty: Type) -> bool {
    match &types[ty] {
        TypeData::Int(_) | TypeData::Float(_) => true,
        &TypeData::Vector(element, _) | &TypeData::Array(element, _) => {
            holds_only_numbers(types, element)
        }
        TypeData::Struct { fields, .. } => fields.iter().all(|&it| holds_only_numbers(types, it)),
        _ => false,
    }
}

fn self_contained_functions(module: &Module, calls: &CallGraph) -> EntitySet<FunctionId> {
    let (outside, mut found) = (constants_that_reach_outside(module), EntitySet::new());
    for &id in &calls.order {
        let function = &module.functions[id];
        let callees = match &function.body {
            Some(body) => callees_if_self_contained(module, body, &outside),
            None => air::decode(&module.types, function).is_ok_and(only_computes).then(Vec::new),
        };
        if callees.is_some_and(|callees| callees.iter().all(|&it| found.contains(it))) {
            found.insert(id);
        }
    }
    found
}

/// What a body calls, unless its own instructions reach outside it.
fn callees_if_self_contained(
    module: &Module,
    body: &Body,
    outside: &EntitySet<Const>,
) -> Option<Vec<FunctionId>> {
    let mut callees = Vec::new();
    for data in body.insts.values() {
        match data.op {
            Op::Call(callee) => callees.push(callee),
            // A pointer that is loaded or made from an integer could lead anywhere.
            Op::Load { .. } if !holds_only_numbers(&module.types, data.ty) => return None,
            Op::Cast(CastOp::IntToPtr | CastOp::PtrToInt) => return None,
            op if op.convergence().is_convergent() => return None,
            op => match op.info().memory {
                MemoryUse::None | MemoryUse::Pointers { atomic: false, .. } => {}
                MemoryUse::Pointers { atomic: true, .. }
                | MemoryUse::Variable(_)
                | MemoryUse::Orders
                | MemoryUse::Untracked => return None,
            },
        }
    }
    let is_outside = |value: Value| value.as_const().is_some_and(|it| outside.contains(it));
    (!uses(body).any(is_outside)).then_some(callees)
}

fn only_computes(intrinsic: Intrinsic) -> bool {
    use Intrinsic::*;
    matches!(
        intrinsic,
        Float(..)
            | Int(..)
            | Convert { .. }
            | ConvertRounded { .. }
            | Pack(_)
            | Unpack(_)
            | Reduce(_)
            | MemCopy { .. }
            | MemSet
            | Identity
            | Ignore
    )
}

/// The constants that hold the address of anything but a constant table of numbers.
fn constants_that_reach_outside(module: &Module) -> EntitySet<Const> {
    let set_by_host = air::function_constants(module).unwrap_or_default();
    let is_table = |global| {
        let data = &module.globals[global];
        data.constant
            && holds_only_numbers(&module.types, data.ty)
            && matches!(
                object_kind(module, global),
                Ok(ObjectKind::Private { initial: Some(_), .. })
            )
            && set_by_host.iter().all(|constant| constant.global != global)
    };
    let mut outside = EntitySet::new();
    for constant in module.consts.all() {
        let reaches = match &module.consts[constant] {
            &ConstData::Global(global) => !is_table(global),
            ConstData::Function(_)
            | ConstData::Expr(Op::Cast(CastOp::IntToPtr | CastOp::PtrToInt), _) => true,
            ConstData::Parts(parts) | ConstData::Expr(_, parts) => {
                parts.iter().any(|&part| outside.contains(part))
            }
            ConstData::Bits(_) | ConstData::Big(_) | ConstData::Zero | ConstData::Undef => false,
        };
        outside.extend(reaches.then_some(constant));
    }
    outside
}
