//! The built-in inputs and outputs of a stage that is drawn, such as its position and its depth.
//!
//! Metal lets the shader choose a narrower type than Vulkan's, so each is converted on its way.

use super::interpolation::interpolated;
use super::io::StageIo;
use crate::air::{Argument, Numeric, Qualifiers, Stage};
use crate::error::{Error, Result};
use crate::interface::{BuiltIn, Interpolation, Sampling, spec_id};
use crate::ir::{Builder, Flags, Op, Type, Value, VariableData};
use crate::passes::formula::wide::{crossing_flags, flip_y, narrow, wide_type, widen};
use crate::passes::tessellation::handover::PatchWord;
use spirv::{BuiltIn as Native, Decoration, ExecutionMode, GlslStd450Op, StorageClass};
use std::cmp::Ordering;

pub(super) const CLIP_DISTANCES: u32 = 8;

/// A built-in as Vulkan has it: its name, its scalar and its lanes.
type Declaration = (Native, Type, u32);

/// Vulkan's form of an input, if the stage has it.
fn input(stage: Stage, built_in: BuiltIn) -> Option<Declaration> {
    use {BuiltIn::*, Stage::*};
    Some(match (stage, built_in) {
        (Vertex, VertexId) => (Native::VertexIndex, Type::I32, 1),
        (Vertex, InstanceId) => (Native::InstanceIndex, Type::I32, 1),
        (Vertex, BaseVertex) => (Native::BaseVertex, Type::I32, 1),
        (Vertex, BaseInstance) => (Native::BaseInstance, Type::I32, 1),
        (Vertex | Fragment | Mesh | TessellationEvaluation, AmplificationId) => {
            (Native::ViewIndex, Type::I32, 1)
        }
        (TessellationEvaluation, PositionInPatch) => (Native::TessCoord, Type::F32, 3),
        (Fragment, Position) => (Native::FragCoord, Type::F32, 4),
        (Fragment, RenderTargetArrayIndex) => (Native::Layer, Type::I32, 1),
        (Fragment, ViewportArrayIndex) => (Native::ViewportIndex, Type::I32, 1),
        (Fragment, FrontFacing) => (Native::FrontFacing, Type::BOOL, 1),
        (Fragment, PointCoord) => (Native::PointCoord, Type::F32, 2),
        (Fragment, SampleId) => (Native::SampleId, Type::I32, 1),
        (Fragment, SampleMask) => (Native::SampleMask, Type::I32, 1),
        (Fragment, PrimitiveId) => (Native::PrimitiveId, Type::I32, 1),
        (Fragment, BarycentricCoord) => (Native::BaryCoordKHR, Type::F32, 3),
        (
            Kernel
            | Vertex
            | Fragment
            | Mesh
            | Object
            | Intersection
            | Visible
            | DynamicLibrary
            | CoreImage
            | TessellationControl
            | TessellationEvaluation,
            _,
        ) => return None,
    })
}

/// The inputs that a post-tessellation function gets from the control module.
fn patch_word(built_in: BuiltIn) -> Option<PatchWord> {
    match built_in {
        BuiltIn::PatchId => Some(PatchWord::Id),
        BuiltIn::InstanceId => Some(PatchWord::InstanceId),
        BuiltIn::BaseInstance => Some(PatchWord::BaseInstance),
        _ => None,
    }
}

/// Vulkan's form of an output, if the stage has it.
fn output(stage: Stage, built_in: BuiltIn) -> Option<Declaration> {
    use {BuiltIn::*, Stage::*};
    Some(match (stage, built_in) {
        (Vertex | TessellationEvaluation, Position) => (Native::Position, Type::F32, 4),
        (Vertex | TessellationEvaluation, PointSize) => (Native::PointSize, Type::F32, 1),
        (Vertex | TessellationEvaluation, ClipDistance) => (Native::ClipDistance, Type::F32, 1),
        (Vertex | TessellationEvaluation, RenderTargetArrayIndex) => (Native::Layer, Type::I32, 1),
        (Vertex | TessellationEvaluation, ViewportArrayIndex) => {
            (Native::ViewportIndex, Type::I32, 1)
        }
        (Fragment, Depth) => (Native::FragDepth, Type::F32, 1),
        (Fragment, Stencil) => (Native::FragStencilRefEXT, Type::I32, 1),
        (Fragment, SampleMask) => (Native::SampleMask, Type::I32, 1),
        (
            Kernel
            | Vertex
            | Fragment
            | Mesh
            | Object
            | Intersection
            | Visible
            | DynamicLibrary
            | CoreImage
            | TessellationControl
            | TessellationEvaluation,
            _,
        ) => return None,
    })
}

/// The type of the variable, if a `ty` is the same kind of number and no larger.
fn cell(b: &mut Builder<'_>, ty: Type, scalar: Type, lanes: u32) -> Option<Type> {
    let types = &mut b.module.types;
    let alike = if scalar == Type::F32 { types.float(ty).is_some() } else { types.is_int(ty) };
    (alike && types.bits(ty) <= 32 && types.lanes(ty) <= lanes)
        .then(|| if lanes == 1 { scalar } else { types.vector(scalar, lanes) })
}

/// A sample mask is an array in Vulkan.
fn indices(b: &mut Builder<'_>, native: Native) -> Vec<Value> {
    Vec::from_iter((native == Native::SampleMask).then(|| b.u32(0)))
}

impl StageIo<'_> {
    pub(super) fn built_in_input(
        &mut self,
        b: &mut Builder<'_>,

        argument: &Argument,
        built_in: BuiltIn,
        qualifiers: Qualifiers,
        ty: Type,
    ) -> Result<Value> {
        if built_in == BuiltIn::AmplificationCount {
            cell(b, ty, Type::I32, 1).ok_or_else(|| argument.wrong_type())?;
            self.ports.needs_view_count = true;
            let count = b.emit(Op::Spec { id: spec_id::VIEW_COUNT, default: 1 }, Type::I32, &[]);
            return Ok(narrow(b, count, ty));
        }
        if let Some(handover) = self.handover
            && let Some(word) = patch_word(built_in)
        {
            cell(b, ty, Type::I32, 1).ok_or_else(|| argument.wrong_type())?;
            self.ports.inputs.push((built_in, handover.words));
            let word = handover.word(b, word);
            return Ok(narrow(b, word, ty));
        }
        if (self.entry.stage, built_in) == (Stage::Fragment, BuiltIn::PrimitiveCulled) {
            return Ok(b.zero(ty));
        }
        let (mut native, scalar, lanes) =
            input(self.entry.stage, built_in).ok_or_else(|| self.misplaced(argument, "take"))?;
        let cell = cell(b, ty, scalar, lanes).ok_or_else(|| argument.wrong_type())?;
        let Interpolation { flat, no_perspective, sampling } = qualifiers.interpolation;
        // The other built-ins are the same all over a primitive.
        let is_honoured = match built_in {
            BuiltIn::Position => !flat && sampling != Sampling::Centroid,
            BuiltIn::PointCoord => !flat && sampling == Sampling::Center,
            BuiltIn::BarycentricCoord => !flat,
            _ => true,
        };
        if !is_honoured {
            let (name, attribute) = (&argument.name, &argument.attribute);
            return Err(Error::unsupported(format!(
                "`{name}`: this interpolation of `{attribute}`"
            )));
        }
        if built_in == BuiltIn::BarycentricCoord && no_perspective {
            native = Native::BaryCoordNoPerspKHR;
        }
        let known = self.built_ins.len();
        let variable = self.built_in(b, native, StorageClass::Input, cell);
        if built_in == BuiltIn::BarycentricCoord {
            let data = &mut b.module.variables[variable];
            // The first decoration names the built-in, of which a module has only one variable.
            let plain =
                VariableData { decorations: data.decorations[..1].to_vec(), ..data.clone() };
            let wanted = interpolated(plain, Interpolation { sampling, ..Default::default() });
            if self.built_ins.len() == known && wanted.decorations != data.decorations {
                return Err(Error::unsupported("barycentric coordinates at two places in a pixel"));
            }
            *data = wanted;
        }
        if qualifiers.post_depth_coverage {
            self.mode(ExecutionMode::EarlyFragmentTests);
            self.mode(ExecutionMode::PostDepthCoverage);
        }
        self.ports.inputs.push((built_in, variable));
        let indices = indices(b, native);
        let mut value = b.read(variable, &indices);
        if built_in == BuiltIn::Position && sampling == Sampling::Sample {
            self.built_in(b, Native::SampleId, StorageClass::Input, Type::I32);
        } else if built_in == BuiltIn::Position && self.ports.per_sample {
            value = b.with_flags(Flags::FAST, |b| pixel_centre(b, value));
        }
        Ok(narrow(b, value, ty))
    }

    pub(super) fn built_in_output(
        &mut self,
        b: &mut Builder<'_>,
        argument: &Argument,
        built_in: BuiltIn,
        qualifiers: Qualifiers,
        value: Value,
    ) -> Result<()> {
        let (native, scalar, lanes) =
            output(self.entry.stage, built_in).ok_or_else(|| self.misplaced(argument, "give"))?;
        let pipeline = self.options.pipeline.as_ref();
        let draws_points =
            self.entry.patch.is_none() && pipeline.is_none_or(|it| it.may_draw_points());
        if pipeline.is_some_and(|it| !it.state.rasterization)
            || built_in == BuiltIn::PointSize && !draws_points
        {
            return Ok(());
        }
        if !self.ports.outputs.contains(&built_in) {
            self.ports.outputs.push(built_in);
        }
        let numeric = if scalar == Type::F32 { Numeric::Float } else { Numeric::Uint };
        let widened = |b: &mut Builder<'_>, value| {
            let ty = b.ty(value);
            let fits = cell(b, ty, scalar, lanes).filter(|_| b.types().lanes(ty) == lanes);
            fits.map(|_| widen(b, value, numeric)).ok_or_else(|| argument.wrong_type())
        };
        if built_in == BuiltIn::ClipDistance {
            for index in 0..b.types().part_count(b.ty(value)).clamp(1, 9) as u32 {
                let distance = b.part(value, index);
                self.clip_distances.push(widened(b, distance)?);
            }
            return Ok(());
        }
        let mut value = widened(b, value)?;
        let cell = wide_type(b, numeric, lanes);
        let variable = self.built_in(b, native, StorageClass::Output, cell);
        if qualifiers.invariant {
            b.module.variables[variable].decorations.push((Decoration::Invariant, None));
        }
        match built_in {
            BuiltIn::Position if self.options.flip_y => value = flip_y(b, value),
            BuiltIn::Depth => {
                // Metal clamps a depth, and Vulkan leaves one outside this range undefined.
                let args = [value, b.float(cell, 0.0), b.float(cell, 1.0)];
                value = b.with_flags(crossing_flags(b), |b| b.glsl(GlslStd450Op::FClamp, &args));
                self.mode(ExecutionMode::DepthReplacing);
                match qualifiers.depth {
                    Some(Ordering::Less) => self.mode(ExecutionMode::DepthLess),
                    Some(Ordering::Greater) => self.mode(ExecutionMode::DepthGreater),
                    Some(Ordering::Equal) | None => {}
                }
            }
            BuiltIn::Stencil => self.mode(ExecutionMode::StencilRefReplacingEXT),
            _ => {}
        }
        let indices = indices(b, native);
        b.write(variable, &indices, value);
        Ok(())
    }

    /// Metal may have several members for them, and Vulkan has one array.
    pub(super) fn write_clip_distances(&mut self, b: &mut Builder<'_>) -> Result<()> {
        if self.clip_distances.len() > CLIP_DISTANCES as usize {
            let message = format!("there are more clip distances than Metal's {CLIP_DISTANCES}");
            return Err(Error::malformed(message).at(self.entry.loc));
        }
        for (index, distance) in (0..).zip(self.clip_distances.clone()) {
            let variable = self.built_in(b, Native::ClipDistance, StorageClass::Output, Type::F32);
            let index = b.u32(index);
            b.write(variable, &[index], distance);
        }
        Ok(())
    }
}

/// A shader that runs for each sample gets that sample's position in Vulkan, and the pixel's in
/// Metal.
fn pixel_centre(b: &mut Builder<'_>, position: Value) -> Value {
    let mut lanes = b.lanes(position);
    for lane in &mut lanes[..2] {
        let corner = b.glsl(GlslStd450Op::Floor, &[*lane]);
        *lane = b.fadd(corner, 0.5);
    }
    b.construct(b.ty(position), &lanes)
}
