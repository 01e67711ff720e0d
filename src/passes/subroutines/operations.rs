//! Makes one subroutine of an operation that a program has often and whose lowering is long, such as a
//! precise `exp`, or a sum of `half` on a target without that type.
//!
//! The subroutine holds just that operation, and the later passes lower it there. To learn how long that
//! makes it, it is first lowered on trial.

use super::signature::Signatures;
use crate::analysis::instructions;
use crate::error::Result;
use crate::interface::{Calls, Options};
use crate::ir::{
    Block, Body, Builder, Flags, FunctionId, InstData, Module, Op, Outcome, Terminator, Type,
    Value, Values, rewrite,
};
use crate::passes::program::Program;
use crate::passes::{maths, numbers};
use hashbrown::HashMap;
use smallvec::SmallVec;

/// About how many instructions a call takes, with the conversions of its values.
const CALL_SIZE: usize = 3;
/// The fewest instructions that a subroutine must save.
const LEAST_SAVING: usize = 48;

/// What the instructions that one subroutine can serve have in common.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Operation {
    op: Op,
    ty: Type,
    flags: Flags,
    operands: SmallVec<[Type; 3]>,
}

impl Operation {
    /// `None` for an instruction that no pass makes long.
    fn of(module: &Module, body: &Body, data: &InstData, options: &Options) -> Option<Self> {
        let operands = || data.args.iter().map(|&arg| module.type_of(body, arg));
        let is_emulated = || {
            numbers::is_emulated(
                &module.types,
                data.op,
                operands().chain([data.ty]),
                &options.target,
            )
        };
        (maths::expands(data) || is_emulated()).then(|| Self {
            op: data.op,
            ty: data.ty,
            flags: data.flags,
            operands: operands().collect(),
        })
    }

    /// How many instructions it becomes, given the constants among `args`. One that cannot be lowered
    /// counts for none, so that its error arises where it stands.
    fn length(&self, module: &mut Module, args: &[Value], options: &Options) -> usize {
        let mut body = Body::default();
        let b = &mut Builder::new(module, &mut body, Block::ENTRY);
        let operand = |(index, &ty): (usize, &Type)| match args.get(index) {
            Some(&constant @ Value::Const(_)) => constant,
            _ => b.body.add_param(Block::ENTRY, ty).into(),
        };
        let args: Values = self.operands.iter().enumerate().map(operand).collect();
        let result = self.build(b, &args);
        b.end(Terminator::ret(Some(result)));
        let lowered = maths::lower(module, &mut body, &options.target)
            .and_then(|()| numbers::legalise(module, &mut body, options));
        lowered.map_or(0, |()| instructions(&body).count())
    }

    fn build(&self, b: &mut Builder<'_>, args: &[Value]) -> Value {
        b.with_flags(self.flags, |b| b.emit(self.op, self.ty, args))
    }

    /// A name such as `float_exp_precise`, for people who read the module.
    fn name(&self) -> String {
        let text = format!("{:?}", self.op).to_lowercase();
        let words = text.split(|it: char| !it.is_ascii_alphanumeric());
        Vec::from_iter(words.filter(|&it| !it.is_empty() && it != "intrinsic")).join("_")
    }
}

/// An operation that is worth a subroutine.
struct Shared {
    length: usize,
    /// For each set of constant operands so far, whether they make it short.
    is_short: HashMap<SmallVec<[Option<Value>; 3]>, bool>,
    function: Option<FunctionId>,
}

pub fn share(program: &mut Program<'_>) -> Result<()> {
    let options = program.options;
    let inlines = options.tuning.calls == Some(Calls::Inline);
    let mut shared = if inlines { HashMap::new() } else { choose(program) };
    if shared.is_empty() {
        return Ok(());
    }
    let (signatures, mut added) = (Signatures(&options.target), Vec::new());
    let (module, bodies) = program.bodies_mut();
    for body in bodies {
        rewrite(module, body, |b, _, data| {
            let operation = Operation::of(b.module, b.body, data, options);
            let found = operation.and_then(|it| Some((shared.get_mut(&it)?, it)));
            let Some((it, operation)) = found else { return Ok(Outcome::Keep) };
            let constants = data.args.iter().map(|arg| arg.as_const().map(Value::from)).collect();
            let shortens = || 2 * operation.length(b.module, &data.args, options) < it.length;
            if *it.is_short.entry(constants).or_insert_with(shortens) {
                return Ok(Outcome::Keep);
            }
            let function = *it.function.get_or_insert_with(|| {
                let (name, types) = (operation.name(), (&operation.operands[..], operation.ty));
                added.push(signatures.define(b.module, name, types, |b, x| operation.build(b, x)));
                added[added.len() - 1].function
            });
            Ok(signatures.call(b, (Op::CallSubroutine, function), &data.args, data.ty).into())
        })?;
    }
    program.subroutines.splice(..0, added);
    Ok(())
}

fn choose(program: &mut Program<'_>) -> HashMap<Operation, Shared> {
    let (mut counts, mut repeated) = (HashMap::<Operation, usize>::new(), Vec::new());
    for body in program.bodies() {
        let operation = |data| Operation::of(&program.module, body, data, program.options);
        for operation in instructions(body).filter_map(operation) {
            let count = counts.entry(operation.clone()).or_default();
            *count += 1;
            repeated.extend((*count == 2).then_some(operation));
        }
    }
    let worth = |operation: Operation| {
        let length = operation.length(&mut program.module, &[], program.options);
        let saving = (counts[&operation] - 1) * length.saturating_sub(CALL_SIZE);
        let shared = Shared { length, is_short: HashMap::new(), function: None };
        (length >= 3 * CALL_SIZE && saving >= LEAST_SAVING).then_some((operation, shared))
    };
    repeated.into_iter().filter_map(worth).collect()
}
