//! Prepares a module for `naga`, which turns SPIR-V into WGSL, so that it keeps its meaning.
//!
//! `naga` takes an operation's sign from its operands' types and not from its opcode, and treats
//! every float comparison as ordered. WGSL has no push constants, no literal for an infinity or a
//! NaN, and one variable a binding. What `naga` cannot carry at all goes through it as a marker,
//! which `emit::wgsl` replaces.

use super::program::Program;
use super::resources::{Buffer, Origin, ResourceKind};
use crate::air::Varyings;
use crate::error::{Error, Result};
use crate::ir::{
    BinaryOp, Builder, CastOp, Exit, Extent, Flags, FloatPredicate, InstData, Native, Op, Outcome,
    Terminator, Type, TypeData, Types, Value, Values, Variable, VariableData, reverse_postorder,
    rewrite,
};
use cranelift_entity::EntitySet;
use spirv::{BuiltIn, Decoration, Dim, ExecutionMode, GlslStd450Op as Glsl, StorageClass};

/// An array of this length plus an id takes its bytes from the specialization constant with that
/// id.
pub const SPECIALIZED_LENGTH: u32 = 1 << 24;
/// A workgroup of this width stands for the one that the specialization constants give.
pub const SPECIALIZED_SIDE: u32 = 1 << 13;
/// A store to the variable of this name stands for `discard`.
pub const DISCARD: &str = "metal2vulkan_discard";

/// Rewrites the operations and variables that would change their meaning on the way to WGSL.
pub fn fit(program: &mut Program<'_>) -> Result<()> {
    if !program.options.tuning.web {
        return Ok(());
    }
    if program.entry.patch.is_some() {
        return Err(lacks("tessellation"));
    }
    if program.entry.stage.is_mesh_or_object() {
        return Err(lacks("mesh or object functions"));
    }
    let Program { module, body, .. } = program;
    let mut private = |name| {
        let data = VariableData::new(name, StorageClass::Private, Type::I32, Extent::Single);
        let initial = Some(module.zero(Type::I32));
        module.variables.push(VariableData { initial, ..data })
    };
    let (zero, discard) = (private("run_time_zero"), private(DISCARD));
    rewrite(module, body, |b, inst, data| {
        let mut data = data.clone();
        data.args.iter_mut().for_each(|arg| *arg = spellable(b, zero, *arg));
        b.body[inst].args.clone_from(&data.args);
        if matches!(data.op, Op::Native(it) if it.opcode == spirv::Op::DemoteToHelperInvocation) {
            let one = b.u32(1);
            b.write(discard, &[], one);
            return Ok(Outcome::Remove);
        }
        Ok(with_signs(b, &data).or_else(|| ordered(b, &data)).into())
    })?;
    // After a branch that may return, WGSL no longer takes threads to be together.
    let exit = body.add_block();
    for block in reverse_postorder(body) {
        let mut terminator = std::mem::take(&mut body[block].terminator);
        if matches!(terminator.exit, Exit::Return | Exit::Unreachable) {
            terminator.become_jump(exit.into());
        }
        let mut b = Builder::new(module, body, block);
        terminator.uses_mut().for_each(|value| *value = spellable(&mut b, zero, *value));
        b.end(terminator);
    }
    body[exit].terminator = Terminator::ret(None);
    if program.workgroup_size.take().is_some() {
        program.modes.push((ExecutionMode::LocalSize, vec![SPECIALIZED_SIDE, 1, 1]));
    }
    fit_variables(program)
}

/// What must wait until no pass adds an instruction, or needs a specialized array's true length.
pub fn finish(program: &mut Program<'_>) -> Result<()> {
    if !program.options.tuning.web {
        return Ok(());
    }
    // WGSL always allows fast maths, and has no flags to forbid it.
    program.body.insts.values_mut().for_each(|data| data.flags = Flags::FAST);
    for data in program.module.variables.values_mut() {
        if let Extent::SpecBytes(id) = data.extent {
            data.extent = Extent::Cells(SPECIALIZED_LENGTH + id);
        }
    }
    Ok(())
}

/// Whether WGSL can spell a float. Infinities and NaNs have no literal, and `naga` prints the
/// greatest float rounded up, which browsers refuse.
fn has_literal(value: f64) -> bool {
    value.abs() < f32::MAX.into()
}

/// A value, with the floats that have no literal made at run time.
fn spellable(b: &mut Builder<'_>, zero: Variable, value: Value) -> Value {
    let ty = b.ty(value);
    let Some(format) = value.as_const().and(b.types().float(ty)) else { return value };
    let lanes = b.lanes(value);
    let odd_bits =
        |b: &Builder<'_>, lane| b.bits(lane).filter(|&it| !has_literal(format.decode(it)));
    if lanes.iter().all(|&lane| odd_bits(b, lane).is_none()) {
        return value;
    }
    let zero = b.read(zero, &[]);
    let made = |&lane: &Value| {
        odd_bits(b, lane).map_or(lane, |bits| {
            let bits = b.or(zero, bits);
            b.bitcast(bits, b.ty(lane))
        })
    };
    let lanes: Values = lanes.iter().map(made).collect();
    b.construct(ty, &lanes)
}

/// A signed operation, on operands of a signed type.
fn with_signs(b: &mut Builder<'_>, data: &InstData) -> Option<Value> {
    let native = |opcode| Op::Native(Native::pure(opcode));
    let (op, signed_args) = match data.op {
        Op::Binary(BinaryOp::SDiv) => (native(spirv::Op::SDiv), 2),
        Op::Binary(BinaryOp::AShr) => (native(spirv::Op::ShiftRightArithmetic), 1),
        Op::Cast(CastOp::SiToFp) => (native(spirv::Op::ConvertSToF), 1),
        Op::Cast(CastOp::FpToSi) => (native(spirv::Op::ConvertFToS), 0),
        Op::Glsl(
            Glsl::SAbs | Glsl::SMin | Glsl::SMax | Glsl::SClamp | Glsl::SSign | Glsl::FindSMsb,
        ) => (data.op, 3),
        Op::Glsl(Glsl::Ldexp) => {
            let exponent = signed(b, data.args[1]);
            return Some(b.emit(data.op, data.ty, &[data.args[0], exponent]));
        }
        Op::Native(it) if it.opcode == spirv::Op::BitFieldSExtract => (data.op, 1),
        _ => return None,
    };
    let mut args = data.args.clone();
    args.iter_mut().take(signed_args).for_each(|arg| *arg = signed(b, *arg));
    let ty = if b.types().is_int(data.ty) { signed_type(b, data.ty) } else { data.ty };
    let result = b.body.append(b.block, InstData { loc: b.loc, ..InstData::new(op, ty, &args) });
    Some(reinterpret(b, result.into(), data.ty))
}

fn signed_type(b: &mut Builder<'_>, like: Type) -> Type {
    let scalar = b.module.types.intern(TypeData::Signed(32));
    b.module.types.with_scalar(like, scalar)
}

fn signed(b: &mut Builder<'_>, value: Value) -> Value {
    let ty = signed_type(b, b.ty(value));
    reinterpret(b, value, ty)
}

fn reinterpret(b: &mut Builder<'_>, value: Value, ty: Type) -> Value {
    if b.ty(value) == ty { value } else { b.native(Native::pure(spirv::Op::Bitcast), ty, &[value]) }
}

/// A comparison in terms of WGSL's, of which only `!=` holds for a NaN.
fn ordered(b: &mut Builder<'_>, data: &InstData) -> Option<Value> {
    use FloatPredicate::*;
    let Op::FloatCompare(predicate) = data.op else { return None };
    let mut compare = |predicate| b.fcmp(predicate, data.args[0], data.args[1]);
    let opposite = match predicate {
        Ugt => compare(Ole),
        Uge => compare(Olt),
        Ult => compare(Oge),
        Ule => compare(Ogt),
        One | Ueq => {
            let (less, greater) = (compare(Olt), compare(Ogt));
            b.or(less, greater)
        }
        _ => return None,
    };
    Some(if predicate == One {
        opposite
    } else {
        b.native(Native::pure(spirv::Op::LogicalNot), data.ty, &[opposite])
    })
}

/// Refuses the variables that WebGPU lacks, and turns push constants into a buffer.
fn fit_variables(program: &mut Program<'_>) -> Result<()> {
    let Program { module, body, entry, resources, .. } = program;
    let (mut used, mut written) = (EntitySet::new(), EntitySet::new());
    for inst in reverse_postorder(body).into_iter().flat_map(|block| &body[block].insts) {
        use crate::ir::AtomicOp::{SMax, SMin};
        if let Op::Update(_, SMin | SMax) = body[*inst].op {
            return Err(lacks("signed atomics on unsigned memory"));
        }
        if let Op::RayQuery(_) = body[*inst].op {
            return Err(lacks("ray tracing"));
        }
        if let Some(access) = body[*inst].op.variable_access() {
            used.insert(access.variable);
            written.extend(access.writes.then_some(access.variable));
        }
    }
    for (variable, data) in
        module.variables.iter_mut().filter(|it| used.contains(it.0) || it.1.pinned)
    {
        if let Some(feature) = missing_feature(&module.types, data) {
            return Err(lacks(&feature));
        }
        let is_varying =
            data.class == StorageClass::Output && entry.stage.info().varyings == Varyings::Outputs;
        if is_varying && module.types.float(data.cell).is_none() {
            data.decorations.push((Decoration::Flat, None));
        }
        if data.class == StorageClass::PushConstant {
            let kind = ResourceKind::Buffer(Buffer::default());
            let resource = resources.add(&data.name, "uint", Origin::Added, kind);
            resources[resource].read = true;
            (data.class, data.resource) = (StorageClass::StorageBuffer, Some(resource));
        }
        if matches!(data.class, StorageClass::StorageBuffer | StorageClass::Workgroup) {
            // WebGPU forbids binding a written buffer twice, so none overlaps another.
            data.decorations.clear();
            if data.class == StorageClass::StorageBuffer && !written.contains(variable) {
                data.decorations.push((Decoration::NonWritable, None));
            }
        }
    }
    Ok(())
}

/// The feature that a variable needs and WebGPU lacks, if there is one.
fn missing_feature(types: &Types, data: &VariableData) -> Option<String> {
    use BuiltIn::*;
    if let TypeData::Image(image) = types[data.cell] {
        return match image.dim {
            _ if image.storage => Some("writable textures of unknown format".into()),
            Dim::DimBuffer => Some("texture buffers".into()),
            Dim::DimSubpassData => Some("framebuffer fetch".into()),
            Dim::Dim1D if image.arrayed => Some("arrays of 1D textures".into()),
            _ => None,
        };
    }
    let (_, operand) = data.decorations.iter().find(|it| it.0 == Decoration::BuiltIn)?;
    let built_in = BuiltIn::from_u32((*operand)?)?;
    let lacking = [
        Layer,
        ViewportIndex,
        PointSize,
        PointCoord,
        ClipDistance,
        BaseVertex,
        BaseInstance,
        PrimitiveId,
    ];
    lacking.contains(&built_in).then(|| format!("built-in `{built_in:?}`"))
}

fn lacks(feature: &str) -> Error {
    Error::unsupported(format!("WebGPU has no {feature}"))
}
