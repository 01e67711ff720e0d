//! Functions that are no entry points, because only other functions call them: visible functions,
//! those of dynamic libraries, and Core Image kernels. Also the names by which a caller reaches them.

use super::fields::{Fields, named};
use super::refusals::refused_feature;
use super::stage::Stage;
use crate::error::{Error, Result};
use crate::ir::{Function, FunctionId, Meta, Module, Node, Space, Type, Types, type_name};

/// A function for others to call, as its module describes it.
pub struct Called {
    pub function: FunctionId,
    /// One for each parameter.
    pub inputs: Vec<Passed>,
    pub outputs: Vec<Passed>,
    /// It is a visible function that is `[[stitchable]]`.
    pub stitchable: bool,
}

/// A parameter or a result. Where no metadata describes it, it has no name, and LLVM's type.
#[derive(Default)]
pub struct Passed {
    pub name: String,
    pub type_name: String,
    /// Its attribute without `air.`, such as `visible_input`.
    pub kind: String,
    /// The size of what a pointer points to, if that is stated.
    pub pointee_bytes: Option<u32>,
    /// For a buffer of an intersection function, its index in the table, if that is a number.
    pub index: Option<u32>,
    /// It exists only if a function constant says so.
    pub gated: bool,
}

impl Called {
    /// Finds the function that a library lists with this name and stage.
    pub fn find(module: &Module, name: &str, stage: Stage) -> Result<Self> {
        let listed = || stage.list().into_iter().flat_map(|list| named(module, &list));
        let function_of = |fields: &Fields<'_>| fields.clone().function().ok();
        let by_name = module.functions.iter().find(|it| it.1.name == name && it.1.is_defined());
        // A library's table may rename the one function of a module.
        let only = || listed().next().filter(|_| listed().count() == 1);
        let function = by_name.map(|it| it.0).or_else(|| function_of(&only()?));
        let function = function.ok_or_else(|| {
            Error::malformed(format!("expected a definition of `{name}` in this module"))
        })?;
        let plain = |kind: &str, ty: Type| Passed {
            name: String::new(),
            type_name: type_name(&module.types, ty),
            kind: kind.into(),
            ..Passed::default()
        };
        let Function { params, result, .. } = &module.functions[function];
        let mut called = Self {
            function,
            inputs: params.iter().map(|param| plain("parameter", param.ty)).collect(),
            outputs: Vec::from_iter((*result != Type::VOID).then(|| plain("result", *result))),
            stitchable: false,
        };
        if let Some(fields) = listed().find(|it| function_of(it) == Some(function)) {
            called.read(fields, stage)?;
        }
        Ok(called)
    }

    /// A description is the function, its outputs, its inputs, and then attributes.
    fn read(&mut self, mut fields: Fields<'_>, stage: Stage) -> Result<()> {
        fields.skip();
        let (mut outputs, mut inputs) = (fields.node()?, fields.node()?);
        for output in self.outputs.iter_mut().take(usize::from(!outputs.is_empty())) {
            output.read(outputs.node()?)?;
        }
        // The members of an intersection function's result are outputs of their own.
        while stage == Stage::Intersection && !outputs.is_empty() {
            let mut output = Passed::default();
            output.read(outputs.node()?)?;
            self.outputs.push(output);
        }
        while !inputs.is_empty() {
            let mut input = inputs.node()?;
            if let Some(passed) = self.inputs.get_mut(input.literal()? as usize) {
                passed.read(input)?;
            }
        }
        while !fields.is_empty() {
            let word = fields.peek_string().or_else(|| fields.clone().node().ok()?.peek_string());
            self.stitchable |= word.is_some_and(|word| word.starts_with("air.stitch"));
            fields.skip();
        }
        Ok(())
    }
}

impl Passed {
    /// A call passes what the function's type says, so no attribute here can change a result.
    fn read(&mut self, mut fields: Fields<'_>) -> Result<()> {
        self.gated = fields.eat("air.function_constant");
        if self.gated {
            fields.skip();
        }
        self.kind = fields.string()?.trim_start_matches("air.").into();
        while !fields.is_empty() {
            match fields.string() {
                Ok("air.arg_name") => self.name = fields.string()?.into(),
                Ok("air.arg_type_name") => self.type_name = fields.string()?.into(),
                Ok("air.arg_type_size") => self.pointee_bytes = Some(fields.literal()?),
                Ok("air.location_index") => self.index = fields.literal().ok(),
                Ok(_) => {}
                Err(_) => fields.skip(),
            }
        }
        Ok(())
    }
}

/// The functions of a stage that a module defines, each with its description.
pub fn called_functions(module: &Module, stage: Stage) -> Result<Vec<(FunctionId, Node)>> {
    let nodes =
        stage.list().and_then(|list| module.metadata.named.get(&list)).into_iter().flatten();
    nodes.map(|&node| Ok((Fields::new(module, node).function()?, node))).collect()
}

/// The declarations that stand for visible functions, each with the name of its function.
pub fn visible_references(module: &Module) -> Result<Vec<(FunctionId, String)>> {
    let read = |mut fields: Fields<'_>| {
        fields.eat("air.visible_function_reference");
        Ok((fields.function()?, fields.string()?.to_owned()))
    };
    named(module, "air.visible_function_references").map(read).collect()
}

/// The symbol that a linker must supply for a declaration; none if it is one of Apple's own.
pub fn wanted_symbol<'f>(types: &Types, function: &'f Function) -> Option<&'f str> {
    let name = function.name.as_str();
    let is_built_in = name.starts_with("air.")
        || name.starts_with("llvm.")
        || refused_feature(name).is_some()
        || super::tensors::decode_tensor_call(types, function).is_some()
        || super::intrinsics::decode(types, function).is_ok();
    (!is_built_in).then(|| name.strip_suffix(".MTL_VISIBLE_FN_REF").unwrap_or(name))
}

/// Whether any argument or member in the module has one of these attributes.
pub fn has_attribute(module: &Module, attributes: &[&str]) -> bool {
    let mut operands = module.metadata.nodes.values().flat_map(|node| &node.operands);
    operands.any(|operand| matches!(operand, Meta::String(word) if attributes.contains(&&**word)))
}

/// An intrinsic that works on a function table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TableOp {
    /// `(table, index)`: the pointer to a function.
    Get,
    /// `(table)`: its length.
    Size,
    /// `(table)`: whether none is bound.
    IsNull,
    /// `()`: no table.
    Null,
}

impl TableOp {
    /// What a declaration does, if it has the name and the signature of such an intrinsic.
    pub fn of(types: &Types, function: &Function) -> Option<Self> {
        let stem = function.name.strip_prefix("air.")?.split('.').next()?;
        let verb = stem.strip_suffix("_visible_function_table")?;
        let is_table = |ty| matches!(types.space(ty), Some(Space::DEVICE | Space::CONSTANT));
        let params = Vec::from_iter(function.params.iter().map(|param| param.ty));
        Some(match (verb, &params[..], function.result) {
            ("get_function_pointer", &[table, Type::I32], result)
                if is_table(table) && types.is_pointer(result) =>
            {
                Self::Get
            }
            ("get_size", &[table], Type::I32) if is_table(table) => Self::Size,
            ("is_null", &[table], Type::BOOL) if is_table(table) => Self::IsNull,
            ("get_null", [], table) if is_table(table) => Self::Null,
            _ => return None,
        })
    }
}
