//! What a pipeline has to provide for any SPIR-V module, read from the module itself.

use anyhow::{Context, Result, anyhow, bail};
use ash::vk;
use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::{Decoration, Dim, ExecutionMode, ExecutionModel, Op, StorageClass};
use std::collections::BTreeMap;
use std::ffi::CString;
use std::path::Path;

const HEAP_LENGTH: u32 = 1024;

#[derive(Default)]
pub struct Module {
    pub words: Vec<u32>,
    pub stage: vk::ShaderStageFlags,
    pub entry: CString,
    pub workgroup_size: Option<[u32; 3]>,
    /// The constants that leave their defaults, by id.
    pub specialization: BTreeMap<u32, u32>,
    /// The type and the count of each, by set and binding.
    pub descriptors: BTreeMap<(u32, u32), (vk::DescriptorType, u32)>,
    /// The WGSL name of each location's scalar, and its count of them.
    pub inputs: BTreeMap<u32, (&'static str, u32)>,
    pub outputs: BTreeMap<u32, (&'static str, u32)>,
}

struct Parsed(dr::Module);

impl Parsed {
    fn definition(&self, id: &Operand) -> &Instruction {
        let id = Some(id.unwrap_id_ref());
        self.0.types_global_values.iter().find(|it| it.result_id == id).expect("ids are defined")
    }

    /// The operands of a decoration that something has.
    fn decoration(&self, of: &Instruction, wanted: Decoration) -> Option<&[Operand]> {
        let start = [Operand::IdRef(of.result_id?), Operand::Decoration(wanted)];
        self.0.annotations.iter().find_map(|it| it.operands.strip_prefix(&start))
    }

    fn number(&self, of: &Instruction, wanted: Decoration) -> Option<u32> {
        Some(self.decoration(of, wanted)?[0].unwrap_literal_bit32())
    }

    fn port(&self, ty: &Instruction) -> (&'static str, u32) {
        match ty.class.opcode {
            Op::TypeVector => {
                let (scalar, _) = self.port(self.definition(&ty.operands[0]));
                (scalar, ty.operands[1].unwrap_literal_bit32())
            }
            Op::TypeInt if ty.operands[1] == Operand::LiteralBit32(1) => ("i32", 1),
            Op::TypeInt => ("u32", 1),
            _ => ("f32", 1),
        }
    }

    fn descriptor(&self, class: StorageClass, ty: &Instruction) -> Result<vk::DescriptorType> {
        use vk::DescriptorType as Kind;
        let old_storage = self.decoration(ty, Decoration::BufferBlock).is_some();
        Ok(match ty.class.opcode {
            Op::TypeStruct if class == StorageClass::Uniform && !old_storage => {
                Kind::UNIFORM_BUFFER
            }
            Op::TypeStruct => Kind::STORAGE_BUFFER,
            Op::TypeSampler => Kind::SAMPLER,
            Op::TypeSampledImage => Kind::COMBINED_IMAGE_SAMPLER,
            Op::TypeImage if ty.operands[1] == Dim::DimSubpassData.into() => Kind::INPUT_ATTACHMENT,
            Op::TypeImage if ty.operands[5] == Operand::LiteralBit32(2) => Kind::STORAGE_IMAGE,
            Op::TypeImage => Kind::SAMPLED_IMAGE,
            other => bail!("a descriptor of type {other:?}"),
        })
    }
}

impl Module {
    pub fn read(path: &Path) -> Result<Self> {
        Self::new(ash::util::read_spv(&mut std::fs::File::open(path)?)?)
    }

    pub fn new(words: Vec<u32>) -> Result<Self> {
        let parsed = Parsed(dr::load_words(&words).map_err(|error| anyhow!("{error}"))?);
        let entry = &parsed.0.entry_points.first().context("no entry point")?.operands;
        let stage = match entry[0].unwrap_execution_model() {
            ExecutionModel::Vertex => vk::ShaderStageFlags::VERTEX,
            ExecutionModel::Fragment => vk::ShaderStageFlags::FRAGMENT,
            _ => vk::ShaderStageFlags::COMPUTE,
        };
        let entry = CString::new(entry[2].unwrap_literal_string())?;
        let mut module = Self { words, stage, entry, ..Self::default() };
        for mode in &parsed.0.execution_modes {
            if mode.operands[1] == ExecutionMode::LocalSize.into() {
                module.workgroup_size =
                    Some([2, 3, 4].map(|at| mode.operands[at].unwrap_literal_bit32()));
            }
        }
        for global in &parsed.0.types_global_values {
            let (Op::Variable, Some(pointer)) = (global.class.opcode, global.result_type) else {
                continue;
            };
            let ty = parsed.definition(&parsed.definition(&Operand::IdRef(pointer)).operands[1]);
            let class = global.operands[0].unwrap_storage_class();
            if let Some(location) = parsed.number(global, Decoration::Location) {
                let input = class == StorageClass::Input;
                let ports = if input { &mut module.inputs } else { &mut module.outputs };
                ports.insert(location, parsed.port(ty));
            }
            if let Some(binding) = parsed.number(global, Decoration::Binding) {
                let set = parsed.number(global, Decoration::DescriptorSet).unwrap_or(0);
                let (ty, count) = match ty.class.opcode {
                    Op::TypeRuntimeArray => (parsed.definition(&ty.operands[0]), HEAP_LENGTH),
                    _ => (ty, 1),
                };
                module.descriptors.insert((set, binding), (parsed.descriptor(class, ty)?, count));
            }
        }
        Ok(module)
    }

    /// For a vertex shader, a fragment shader that uses all its outputs. For a fragment shader, a
    /// vertex shader that gives each input a value that the driver cannot foresee.
    pub fn partner(&self) -> Result<Option<Self>> {
        let ports = match self.stage {
            vk::ShaderStageFlags::VERTEX => &self.outputs,
            vk::ShaderStageFlags::FRAGMENT => &self.inputs,
            _ => return Ok(None),
        };
        let (mut members, mut reads, mut writes) = (String::new(), String::new(), String::new());
        for (at, &(scalar, count)) in ports {
            let flat = if scalar == "f32" { "" } else { "@interpolate(flat)" };
            let ty = if count == 1 { scalar.to_owned() } else { format!("vec{count}<{scalar}>") };
            members += &format!("@location({at}) {flat} v{at}: {ty},");
            for lane in 0..count {
                let part =
                    if count == 1 { format!("io.v{at}") } else { format!("io.v{at}[{lane}]") };
                reads += &format!(" + f32({part})");
                writes += &format!("{part} = {scalar}(n * (n + {}u));", at * 4 + lane);
            }
        }
        let main = if self.stage == vk::ShaderStageFlags::VERTEX {
            format!("@fragment fn main(io: Io) -> @location(0) vec4f {{ return vec4(0f{reads}); }}")
        } else {
            format!(
                "@vertex fn main(@builtin(vertex_index) n: u32) -> Io {{
                    var io: Io; io.at = vec4(f32(n)); {writes} return io; }}"
            )
        };
        let source = format!("struct Io {{ @builtin(position) at: vec4f, {members} }} {main}");
        Self::new(crate::wgsl::compile(&source)?).map(Some)
    }
}
