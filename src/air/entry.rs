//! Entry points: the functions that `!air.kernel`, `!air.vertex` and their like list.
//!
//! [`entry_points`] finds them cheaply, and [`Listed::read`] reads the description of one.

use super::argument::{Argument, Role, STAGE_IN_REGION, unknown_attribute};
use super::fields::{Fields, Number, named};
use super::io::Io;
use super::stage::{Stage, Varyings};
use super::{bindings, lists};
use crate::error::{Error, Result};
use crate::ir::{
    Block, Body, FunctionId, GlobalId, Loc, Meta, Module, Node, NodeData, Param, Sampling,
    ThreadValue, Value,
};
use cranelift_entity::EntitySet;

/// An entry point that the metadata lists, before its description is read.
#[derive(Clone, Copy, Debug)]
pub struct Listed {
    pub function: FunctionId,
    pub stage: Stage,
    pub(super) node: Node,
}

/// An entry point, as its metadata describes it.
#[derive(Clone, Debug)]
pub struct EntryPoint {
    pub name: String,
    pub function: FunctionId,
    pub stage: Stage,
    /// One for each parameter of the function, in order, and then one for each program-scope
    /// binding that it can reach.
    pub arguments: Vec<Argument>,
    /// One for each part of the function's result, in order.
    pub outputs: Vec<Argument>,
    /// From `[[max_total_threads_per_threadgroup]]`.
    pub max_threads: Option<Number>,
    /// From `[[required_threads_per_threadgroup]]`.
    pub required_threadgroup: Option<[Number; 3]>,
    pub early_fragment_tests: bool,
    pub loc: Loc,
}

/// Every entry point of a module.
pub fn entry_points(module: &Module) -> Result<Vec<Listed>> {
    let mut found = Vec::new();
    for stage in Stage::all() {
        for &node in
            stage.list().and_then(|it| module.metadata.named.get(&it)).into_iter().flatten()
        {
            found.push(Listed { function: Fields::new(module, node).function()?, stage, node });
        }
    }
    Ok(found)
}

/// Whether a module was compiled with this `air.compile.*` option.
pub fn has_compile_option(module: &Module, option: &str) -> bool {
    named(module, "air.compile_options").any(|fields| fields.peek_string() == Some(option))
}

/// Leaves a module fast maths only if one that is linked into it has them too.
pub fn merge_fast_math(into: &mut Module, from: &Module) {
    const LIST: &str = "air.compile_options";
    let [fast, strict] = ["air.compile.fast_math_enable", "air.compile.fast_math_disable"];
    let mut options = into.metadata.named.remove(LIST).unwrap_or_default();
    let is = |node: &Node, option| Fields::new(into, *node).peek_string() == Some(option);
    options.retain(|node| !is(node, fast) || has_compile_option(from, fast));
    if has_compile_option(from, strict) && !options.iter().any(|node| is(node, strict)) {
        let operands = vec![Meta::String(strict.into())];
        options.push(into.metadata.nodes.push(NodeData { operands, loc: Loc::default() }));
    }
    into.metadata.named.insert(LIST.into(), options);
}

impl Listed {
    /// Reads the entry point's description. Stages that are not translated are refused.
    pub fn read(self, module: &Module) -> Result<EntryPoint> {
        let function = &module.functions[self.function];
        let mut fields = Fields::new(module, self.node);
        let loc = fields.loc;
        self.stage.translated().map_err(|error| error.at(loc))?;
        lists::check_lists(module)?;
        function.check()?;
        if function.params.iter().any(|param| param.by_value.is_some()) {
            return Err(Error::unsupported("an entry point's parameter that is `byval`").at(loc));
        }
        let Some(body) = &function.body else {
            return Err(
                Error::malformed(format!("entry point `{}` has no body", function.name)).at(loc)
            );
        };
        fields.skip();
        let mut entry = EntryPoint {
            name: function.name.clone(),
            function: self.function,
            stage: self.stage,
            outputs: read_outputs(fields.node()?)?,
            arguments: read_arguments(fields.node()?, function.params.len())?,
            max_threads: None,
            required_threadgroup: None,
            early_fragment_tests: false,
            loc,
        };
        while !fields.is_empty() {
            if fields.peek_string().is_some() {
                entry.read_attribute(&mut fields)?;
                continue;
            }
            let mut attributes = fields.node()?;
            while !attributes.is_empty() {
                entry.read_attribute(&mut attributes)?;
            }
        }
        entry.arguments.extend(bindings::reached_by(module, self.function)?);
        mark_unread(self.stage, &mut entry.arguments, body);
        Ok(entry)
    }

    /// Reads only the list that its varyings are in: its outputs, or else its arguments.
    pub fn varyings(self, module: &Module) -> Result<Vec<Argument>> {
        let (function, mut fields) =
            (&module.functions[self.function], Fields::new(module, self.node));
        fields.skip();
        let outputs = fields.node()?;
        if self.stage.info().varyings == Varyings::Outputs {
            return read_outputs(outputs);
        }
        let mut arguments = read_arguments(fields.node()?, function.params.len())?;
        function.body.iter().for_each(|body| mark_unread(self.stage, &mut arguments, body));
        Ok(arguments)
    }
}

/// Finds the inputs that ask nothing of the pipeline, because the function never reads them.
fn mark_unread(stage: Stage, arguments: &mut [Argument], body: &Body) {
    let is_region = |argument: &Argument| STAGE_IN_REGION.contains(&argument.attribute.as_str());
    let is_stage_in = |it: &Argument| is_region(it) || matches!(it.role, Role::StageIn(_));
    if stage.info().varyings != Varyings::Inputs && !arguments.iter().any(is_stage_in) {
        return;
    }
    let operands = body.insts.values().flat_map(|data| data.args.iter().copied());
    let uses = operands.chain(body.blocks.values().flat_map(|block| block.terminator.uses()));
    let mut used = EntitySet::new();
    used.extend(uses.filter_map(Value::as_inst));
    for (argument, &param) in arguments.iter_mut().zip(&body[Block::ENTRY].params) {
        if let Role::Io(Io::Varying { interpolation, .. }) = argument.role {
            argument.idle = !used.contains(param) && interpolation.sampling != Sampling::Sample;
        } else if let Role::StageIn(_) = argument.role {
            argument.idle = !used.contains(param);
        } else if is_region(argument) && !used.contains(param) {
            // Any value of the same type will do.
            argument.role = Role::Thread(ThreadValue::PositionInGrid);
        }
    }
}

impl EntryPoint {
    /// The parameter of each argument. A program-scope binding has one of its global's type.
    pub fn params(&self, module: &Module) -> Vec<Param> {
        let globals = self.arguments.iter().filter_map(|argument| argument.global);
        let bound =
            globals.map(|it| Param { ty: module.globals[it].ty, no_alias: false, by_value: None });
        module.functions[self.function].params.iter().copied().chain(bound).collect()
    }

    /// The one size of threadgroup that may be launched, given the value of each number. As in
    /// Metal's API, a size of zeros requires nothing.
    pub fn threadgroup(&self, value: impl FnMut(Number) -> u32) -> Option<[u32; 3]> {
        Some(self.required_threadgroup?.map(value)).filter(|&size| size != [0; 3])
    }

    /// The globals that gate an argument or set a slot or a size, each once.
    pub fn deciding_globals(&self) -> Vec<GlobalId> {
        let mut numbers = Vec::from_iter(self.max_threads);
        numbers.extend(self.required_threadgroup.into_iter().flatten());
        for argument in self.arguments.iter().chain(&self.outputs) {
            numbers.extend(argument.gate.map(Number::Global));
            numbers.extend(argument.role.numbers());
        }
        let mut globals = Vec::new();
        for number in numbers {
            if let Number::Global(global) = number
                && !globals.contains(&global)
            {
                globals.push(global);
            }
        }
        globals
    }

    fn read_attribute(&mut self, fields: &mut Fields<'_>) -> Result<()> {
        match fields.string()? {
            "air.max_work_group_size" => self.max_threads = Some(fields.number()?),
            "early_fragment_tests" | "air.early_fragment_tests" => self.early_fragment_tests = true,
            "air.work_group_size" => {
                self.required_threadgroup =
                    Some([fields.number()?, fields.number()?, fields.number()?]);
            }
            // What the function will probably be launched with, and compute on.
            "air.work_group_size_hint" | "air.vec_type_hint" => fields.skip_constants(),
            // A hash of the module, and the values that its function constants were given. Those
            // are in the code already.
            "air.linked_constants_signature" => while fields.node_id().is_ok() {},
            // A note for the host.
            "air.user_annotation" => fields.skip(),
            "air.patch" => {
                return Err(Error::unsupported("tessellation: `air.patch`").at(fields.loc));
            }
            other => return Err(unknown_attribute(other).at(fields.loc)),
        }
        Ok(())
    }
}

fn read_outputs(mut list: Fields<'_>) -> Result<Vec<Argument>> {
    let mut outputs = Vec::new();
    while !list.is_empty() {
        outputs.push(Argument::read(list.node()?)?);
    }
    Ok(outputs)
}

fn read_arguments(mut list: Fields<'_>, count: usize) -> Result<Vec<Argument>> {
    let mut arguments = vec![None; count];
    while !list.is_empty() {
        let mut fields = list.node()?;
        let index = fields.literal()?;
        let Some(slot @ None) = arguments.get_mut(index as usize) else {
            let message = format!("argument {index} is described twice, or is not a parameter");
            return Err(Error::malformed(message).at(fields.loc));
        };
        *slot = Some(Argument::read(fields)?);
    }
    let missing =
        |index| Error::malformed(format!("no metadata describes argument {index}")).at(list.loc);
    arguments
        .into_iter()
        .enumerate()
        .map(|(index, argument)| argument.ok_or_else(|| missing(index)))
        .collect()
}
