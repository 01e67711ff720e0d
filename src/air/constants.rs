//! Function constants: their declarations, their initialisers and the values that a user gives.

use super::fields::{named, strip_casts};
use super::metal_type::{MetalType, ScalarKind};
use crate::error::{Error, Result};
use crate::ir::{Const, ConstData, FunctionId, GlobalId, Module, Type, mask};

/// Starts a value that is given as the bytes which hold it in memory, in hexadecimal.
pub const BYTES_PREFIX: &str = "hex:";

/// One entry of `air.function_constants`.
#[derive(Clone, Debug)]
pub struct FunctionConstant {
    /// The undefined global that stands for its value.
    pub global: GlobalId,
    pub index: u32,
    pub name: String,
    /// Its type in Metal, such as `bool` or `uint2`.
    pub type_name: String,
    /// What that name says.
    pub ty: MetalType,
    /// Metal's API insists on a value.
    pub required: bool,
}

pub fn function_constants(module: &Module) -> Result<Vec<FunctionConstant>> {
    let mut constants = Vec::new();
    for mut fields in named(module, "air.function_constants") {
        let global = fields.global()?;
        let type_name = fields.string()?.to_owned();
        let name = fields.string()?.to_owned();
        let index = fields.literal()?;
        let required = fields.literal().is_ok_and(|flag| flag != 0);
        let (types, ty) = (&module.types, module.globals[global].ty);
        if !(types.is_int(ty) || types.float(ty).is_some()) || types.lanes(ty) > 4 || index > 0xffff
        {
            let message = format!("function constant `{name}` has an impossible type or index");
            return Err(Error::malformed(message).at(fields.loc));
        }
        let ty = MetalType::parse(&type_name);
        constants.push(FunctionConstant { global, index, name, type_name, ty, required });
    }
    Ok(constants)
}

/// The name of the global that lists a module's [`initialisers`].
pub const INITIALISERS: &str = "llvm.global_ctors";
/// The name of the global that lists its destructors, which are refused.
pub(super) const DESTRUCTORS: &str = "llvm.global_dtors";

/// The functions that derive globals from function constants, in the order that they run.
pub fn initialisers(module: &Module) -> Result<Vec<FunctionId>> {
    // A linked module has the lists of all its parts, and runs one after another.
    let find = |name: &'static str| {
        module.globals.values().filter(move |global| global.name == name).filter_map(|list| {
            let ConstData::Parts(entries) = &module.consts[list.initial?] else { return None };
            Some((list, entries))
        })
    };
    if let Some((list, _)) = find(DESTRUCTORS).next() {
        return Err(Error::unsupported("destructors: `llvm.global_dtors`").at(list.loc));
    }
    // An entry is a priority, a function, and a global that only tells a linker when to drop it.
    let read = |&entry: &Const| {
        let ConstData::Parts(fields) = &module.consts[entry] else { return None };
        let &ConstData::Function(function) = strip_casts(module, *fields.get(1)?) else {
            return None;
        };
        let data = &module.functions[function];
        (data.is_defined() && data.params.is_empty())
            .then_some((module.consts.bits(fields[0])?, function))
    };
    let mut functions = Vec::new();
    for (list, entries) in find(INITIALISERS) {
        let first = functions.len();
        functions.extend(entries.iter().map(read).collect::<Option<Vec<_>>>().ok_or_else(
            || {
                Error::malformed(
                    "`llvm.global_ctors` must list defined functions without parameters",
                )
                .at(list.loc)
            },
        )?);
        functions[first..].sort_by_key(|&(priority, _)| priority);
    }
    functions.into_iter().map(|(_, id)| module.functions[id].check().map(|()| id)).collect()
}

impl FunctionConstant {
    /// Whether `key` is this constant's index or name.
    pub fn answers_to(&self, key: &str) -> bool {
        key == self.name || key.parse() == Ok(self.index)
    }

    /// The bits of each lane, from the last `(key, value)` pair that names this constant.
    pub fn value_in(
        &self,
        module: &Module,
        given: &[(String, String)],
    ) -> Result<Option<Vec<u64>>> {
        let Some((_, text)) = given.iter().rev().find(|(key, _)| self.answers_to(key)) else {
            return Ok(None);
        };
        let ty = module.globals[self.global].ty;
        let lanes = match text.strip_prefix(BYTES_PREFIX).map(bytes_of) {
            Some(bytes) => bytes.map(|bytes| self.lanes_of(module, &bytes)).transpose()?,
            None => text.split(',').map(|lane| self.parse(module, ty, lane.trim())).collect(),
        };
        match lanes {
            Some(lanes) if lanes.len() == module.types.lanes(ty) as usize => Ok(Some(lanes)),
            _ => Err(Error::usage(format!(
                "`{text}` is not a value of function constant {} (`{}`), whose type is {}",
                self.index, self.name, self.type_name
            ))),
        }
    }

    /// The size of its value in memory, where a vector of three takes the room of four.
    pub fn bytes(&self, module: &Module) -> u32 {
        let ty = module.globals[self.global].ty;
        module.types.bits(ty).div_ceil(8) * module.types.lanes(ty).next_power_of_two()
    }

    fn is_bool(&self) -> bool {
        self.ty.scalar_kind() == Some(ScalarKind::Bool)
    }

    /// The bits of each lane of a value in memory. A vector of three may lack its padding.
    fn lanes_of(&self, module: &Module, bytes: &[u8]) -> Result<Vec<u64>> {
        let ty = module.globals[self.global].ty;
        let (bits, lanes) = (module.types.bits(ty), module.types.lanes(ty) as usize);
        let (lane_bytes, size) = (bits.div_ceil(8) as usize, self.bytes(module) as usize);
        if bytes.len() != size && bytes.len() != lanes * lane_bytes {
            let (Self { index, name, type_name, .. }, given) = (self, bytes.len());
            return Err(Error::usage(format!(
                "function constant {index} (`{name}`) is given {given} bytes, and its type \
                 {type_name} has {size}"
            )));
        }
        let lane = |bytes: &[u8]| {
            let value = bytes.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte));
            if self.is_bool() { u64::from(value != 0) } else { value & mask(bits) }
        };
        Ok(bytes.chunks(lane_bytes).take(lanes).map(lane).collect())
    }

    fn parse(&self, module: &Module, ty: Type, text: &str) -> Option<u64> {
        let all = if self.is_bool() { 1 } else { mask(module.types.bits(ty)) };
        if let Some(digits) = text.strip_prefix("0x") {
            return u64::from_str_radix(digits, 16).ok().filter(|&bits| bits <= all);
        }
        if let Some(format) = module.types.float(ty) {
            return Some(format.encode(text.parse().ok()?));
        }
        if self.is_bool() {
            return match text {
                "0" | "false" => Some(0),
                "1" | "true" => Some(1),
                _ => None,
            };
        }
        let (value, top) = (text.parse::<i128>().ok()?, i128::from(all));
        let range = match self.ty.scalar_kind() {
            Some(ScalarKind::Unsigned) => 0..=top,
            Some(ScalarKind::Signed) => -top / 2 - 1..=top / 2,
            // An enum's name does not give its sign.
            _ => -top / 2 - 1..=top,
        };
        range.contains(&value).then_some(value as u64 & all)
    }
}

/// The bytes that pairs of hexadecimal digits spell.
fn bytes_of(digits: &str) -> Option<Vec<u8>> {
    let digit = |pair: &[u8], at: usize| char::from(*pair.get(at)?).to_digit(16);
    let byte = |pair| Some((digit(pair, 0)? << 4 | digit(pair, 1)?) as u8);
    digits.as_bytes().chunks(2).map(byte).collect()
}
