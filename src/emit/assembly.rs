//! A module as text that a person can read and `spirv-as` takes back.
//!
//! Ids are named as `spirv-dis` names them: by `OpName`, by built-in, or by what a type or a
//! constant is.

use crate::error::{Error, Result};
use crate::interface::Shader;
use crate::ir::Float;
use hashbrown::{HashMap, HashSet};
use rspirv::binary::Disassemble;
use rspirv::dr::{self, Instruction, Operand};
use spirv::{GlslStd450Op, Op, Word};

/// The column at which opcodes start.
const MARGIN: usize = 24;

impl Shader {
    /// The module as SPIR-V assembly, with the shader's own names.
    ///
    /// # Errors
    /// If [`Self::words`] has been changed into something that is no module.
    ///
    /// ```
    /// # let library = metal2vulkan::Library::open(include_bytes!("../../tests/data/pair.ll"))?;
    /// let text = library.translate("add", &Default::default())?.to_assembly()?;
    /// assert!(text.contains("%values = OpVariable"));
    /// # Ok::<(), metal2vulkan::Error>(())
    /// ```
    pub fn to_assembly(&self) -> Result<String> {
        let module = dr::load_words(&self.words)
            .map_err(|error| Error::malformed(format!("this is no SPIR-V module: {error}")))?;
        let names = Names::new(&module);
        let (major, minor) = module.header.as_ref().map_or((1, 0), dr::ModuleHeader::version);
        let head = format!("; SPIR-V\n; Version: {major}.{minor}\n");
        Ok(module.all_inst_iter().fold(head, |text, inst| text + &names.line(inst)))
    }
}

#[derive(Default)]
struct Names<'m> {
    names: HashMap<Word, String>,
    taken: HashSet<String>,
    declarations: HashMap<Word, &'m Instruction>,
}

impl<'m> Names<'m> {
    fn new(module: &'m dr::Module) -> Self {
        let mut names = Self::default();
        for inst in module.debug_names.iter().chain(&module.annotations) {
            match &inst.operands[..] {
                [Operand::IdRef(id), Operand::LiteralString(name)] => names.give(*id, name),
                [Operand::IdRef(id), _, Operand::BuiltIn(it)] => {
                    names.give(*id, &format!("{it:?}"))
                }
                _ => {}
            }
        }
        for inst in &module.types_global_values {
            let Some(id) = inst.result_id else { continue };
            names.declarations.insert(id, inst);
            if let Some(name) = names.describe(inst) {
                names.give(id, &name);
            }
        }
        names
    }

    /// The first name of an id stays. No name looks like a number or like another.
    fn give(&mut self, id: Word, name: &str) {
        if self.names.contains_key(&id) {
            return;
        }
        let mut name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        if name.starts_with(|c: char| c.is_ascii_digit()) || name.is_empty() {
            name.insert(0, '_');
        }
        while !self.taken.insert(name.clone()) {
            name = format!("{name}_{id}");
        }
        self.names.insert(id, name);
    }

    fn name(&self, id: Word) -> String {
        self.names.get(&id).cloned().unwrap_or_else(|| id.to_string())
    }

    fn describe(&self, inst: &Instruction) -> Option<String> {
        use Operand::{IdRef, LiteralBit32 as Number, StorageClass};
        Some(match (inst.class.opcode, &inst.operands[..]) {
            (Op::TypeVoid, _) => "void".into(),
            (Op::TypeBool, _) => "bool".into(),
            (Op::TypeSampler, _) => "sampler".into(),
            (Op::TypeImage, _) => "image".into(),
            (Op::ConstantTrue, _) => "true".into(),
            (Op::ConstantFalse, _) => "false".into(),
            (Op::TypeInt, [Number(bits), Number(0)]) => format!("u{bits}"),
            (Op::TypeInt, [Number(bits), _]) => format!("i{bits}"),
            (Op::TypeFloat, [Number(bits), ..]) => format!("f{bits}"),
            (Op::TypeVector, [IdRef(of), Number(lanes)]) => format!("{}x{lanes}", self.name(*of)),
            (Op::TypeArray | Op::TypeRuntimeArray, [IdRef(of), ..]) => {
                format!("array_{}", self.name(*of))
            }
            (Op::TypeStruct, [IdRef(of)]) => format!("block_{}", self.name(*of)),
            (Op::TypePointer, [StorageClass(class), IdRef(to)]) => {
                format!("{class:?}_{}", self.name(*to))
            }
            (Op::Constant, _) => {
                format!(
                    "{}_{}",
                    self.name(inst.result_type?),
                    self.literal(inst)?.replace('-', "n")
                )
            }
            _ => return None,
        })
    }

    /// The value of a scalar constant, as its type spells it.
    fn literal(&self, inst: &Instruction) -> Option<String> {
        let bits = match inst.operands[..] {
            [Operand::LiteralBit32(bits)] => bits.into(),
            [Operand::LiteralBit64(bits)] => bits,
            _ => return None,
        };
        let ty = self.declarations.get(&inst.result_type?)?;
        Some(match (ty.class.opcode, &ty.operands[..]) {
            (Op::TypeFloat, [Operand::LiteralBit32(16), ..]) => float(bits, Float::Half, 10),
            (Op::TypeFloat, [Operand::LiteralBit32(32), ..]) => float(bits, Float::Single, 23),
            (Op::TypeFloat, _) => float(bits, Float::Double, 52),
            (_, [Operand::LiteralBit32(..=32), Operand::LiteralBit32(1)]) => {
                (bits as i32).to_string()
            }
            (_, [_, Operand::LiteralBit32(1)]) => (bits as i64).to_string(),
            _ => bits.to_string(),
        })
    }

    fn line(&self, inst: &Instruction) -> String {
        let operand = |operand: &Operand| match *operand {
            Operand::IdRef(id) | Operand::IdScope(id) | Operand::IdMemorySemantics(id) => {
                format!("%{}", self.name(id))
            }
            Operand::LiteralString(ref text) => {
                format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\""))
            }
            Operand::LiteralExtInstInteger(code) if let Some(op) = GlslStd450Op::from_u32(code) => {
                format!("{op:?}")
            }
            _ => operand.disassemble(),
        };
        let mut words = vec![format!("Op{}", inst.class.opname)];
        words.extend(inst.result_type.map(|ty| format!("%{}", self.name(ty))));
        match self.literal(inst) {
            Some(literal) => words.push(literal),
            None => words.extend(inst.operands.iter().map(operand)),
        }
        let result = inst.result_id.map(|id| format!("%{} = ", self.name(id))).unwrap_or_default();
        format!("{result:>MARGIN$}{}\n", words.join(" "))
    }
}

/// Infinities and NaNs have no decimal form, so they take a hexadecimal one that keeps every bit.
fn float(bits: u64, format: Float, fraction_bits: u32) -> String {
    match format.decode(bits) {
        value if !value.is_finite() => {
            let sign = if bits >> (format.bits() - 1) == 0 { "" } else { "-" };
            let fraction = format!(".{:016x}", bits << (64 - fraction_bits));
            let exponent = 1 << (format.bits() - fraction_bits - 2);
            format!("{sign}0x1{}p+{exponent}", fraction.trim_end_matches(['0', '.']))
        }
        value if format == Float::Double => format!("{value:?}"),
        value => format!("{:?}", value as f32),
    }
}
