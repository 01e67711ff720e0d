//! Lists a body at any point of the pipeline, for people. No reader parses this form.

use super::put;
use super::spell::{Speller, commas, fast_math, opcode, type_name};
use crate::ir::{
    Block, Body, Edge, Exit, Flags, Inst, InstData, LoopHint, Merge, Module, Op, Type, Value,
    VariableData, reverse_postorder,
};

/// Lists the reachable blocks, each after its dominators. The body need not pass the verifier.
pub fn print_body(module: &Module, body: &Body) -> String {
    let mut spell = Speller::new(module);
    let typed = |inst: Inst| format!("{inst}: {}", type_name(&module.types, body[inst].ty));
    let mut out = String::new();
    for block in reverse_postorder(body) {
        let data = &body[block];
        put!(out, "{block}{}:", bracketed(data.params.iter().map(|&param| typed(param))));
        match data.merge {
            Some(Merge::Selection(merge)) => put!(out, " ; selection, merge {merge}"),
            Some(Merge::Loop { merge, continue_target, hint }) => {
                put!(out, " ; loop, merge {merge}, continue {continue_target}");
                if hint != LoopHint::None {
                    put!(out, ", {hint:?}");
                }
            }
            None => {}
        }
        for &inst in &data.insts {
            let data = &body[inst];
            let result = if data.ty == Type::VOID { String::new() } else { typed(inst) + " = " };
            let args = commas(data.args.iter().map(|&arg| spell.value(arg)));
            put!(out, "\n  {}", format!("{result}{} {args}", operation(module, data)).trim_end());
        }
        let terminator = &data.terminator;
        let (word, cases): (_, &[u64]) = match &terminator.exit {
            Exit::Jump => ("jump", &[]),
            Exit::Branch => ("branch", &[]),
            Exit::Switch(cases) => ("switch", cases),
            Exit::Return => ("return", &[]),
            Exit::Unreachable => ("unreachable", &[]),
        };
        let operand = terminator.operand.map(|value| spell.value(value));
        let edge = |(index, edge): (usize, &Edge)| {
            let case = index.checked_sub(1).and_then(|index| cases.get(index));
            let args = bracketed(edge.args.iter().map(|&arg| spell.value(arg)));
            format!("{}{}{args}", case.map(|case| format!("{case}: ")).unwrap_or_default(), edge.to)
        };
        let parts =
            commas(operand.into_iter().chain(terminator.edges.iter().enumerate().map(edge)));
        put!(out, "\n  {}\n", format!("{word} {parts}").trim_end());
    }
    out
}

/// One instruction of a module as read, in short, with the names that LLVM's text has.
pub fn describe(module: &Module, body: &Body, inst: Inst) -> String {
    let data = &body[inst];
    let mut spell = Speller::new(module);
    let mut name = |value: Value| {
        let Value::Inst(inst) = value else { return spell.value(value) };
        let argument = body[Block::ENTRY].params.iter().position(|&param| param == inst);
        match (argument, module.origins.get(&body[inst].loc)) {
            (Some(index), _) => format!("argument {index}"),
            (None, Some(origin)) if !origin.name.is_empty() => format!("%{}", origin.name),
            _ => "%?".to_owned(),
        }
    };
    let mut args: Vec<_> = data.args.iter().map(|&arg| name(arg)).collect();
    let operation = match data.op {
        Op::Param => "phi".to_owned(),
        Op::Load { .. } => "load".to_owned(),
        Op::Store { .. } => {
            args.reverse();
            "store".to_owned()
        }
        _ => operation(module, data),
    };
    let result = if data.ty == Type::VOID { String::new() } else { name(inst.into()) + " = " };
    format!("{result}{operation} {}", commas(args)).trim_end().to_owned()
}

fn bracketed(items: impl Iterator<Item = String>) -> String {
    let items = commas(items);
    if items.is_empty() { items } else { format!("({items})") }
}

/// A variable's own name, or else that of its built-in or its storage class.
fn variable_name(data: &VariableData) -> String {
    let built_in = data.decorations.iter().find(|(it, _)| *it == spirv::Decoration::BuiltIn);
    match built_in.and_then(|&(_, operand)| spirv::BuiltIn::from_u32(operand?)) {
        _ if !data.name.is_empty() => data.name.clone(),
        Some(built_in) => format!("{built_in:?}"),
        None => format!("{:?}", data.class),
    }
}

/// An instruction without its result and operands.
fn operation(module: &Module, data: &InstData) -> String {
    let ty = |ty| type_name(&module.types, ty);
    let variable = |id| {
        let data = &module.variables[id];
        let offset = data.offset.map(|offset| format!(" at {offset}")).unwrap_or_default();
        format!("{id}({}{offset})", variable_name(data))
    };
    let denormals = if data.flags.contains(Flags::DENORMALS) { " denormals" } else { "" };
    let text = match data.op {
        Op::Gep(stepped) => format!("getelementptr({})", ty(stepped)),
        Op::ExtractValue(index) => format!("extractvalue({index})"),
        Op::InsertValue(index) => format!("insertvalue({index})"),
        Op::Alloca { ty: contents, align } => format!("alloca({}, align {align})", ty(contents)),
        Op::Load { align } => format!("load(align {align})"),
        Op::Store { align } => format!("store(align {align})"),
        Op::Atomic(op) => format!("atomic {}", op.keyword()),
        Op::Call(function) | Op::CallSubroutine(function) | Op::CallAcrossLanes(function) => {
            format!("call @{}", module.functions[function].name)
        }
        Op::Intrinsic(intrinsic) => format!("{intrinsic:?}"),
        Op::Object(object) => format!("{object}({})", module.objects[object].name),
        Op::Read(id) => format!("read {}", variable(id)),
        Op::Write(id) => format!("write {}", variable(id)),
        Op::ReadMatrix(id) => format!("read matrix {}", variable(id)),
        Op::WriteMatrix(id) => format!("write matrix {}", variable(id)),
        Op::Update(id, op) => format!("atomic {} {}", op.keyword(), variable(id)),
        Op::Glsl(op) => format!("GLSL.{op:?}"),
        Op::Native(native) => match native.literal {
            Some((_, literal)) => format!("Op{:?}({literal})", native.opcode),
            None => format!("Op{:?}", native.opcode),
        },
        op => match opcode(op, data.flags) {
            Some(opcode) => return opcode + denormals,
            None => format!("{op:?}").to_lowercase(),
        },
    };
    let volatile = if data.flags.contains(Flags::VOLATILE) { " volatile" } else { "" };
    format!("{text}{}{volatile}{denormals}", fast_math(data.flags))
}
