//! The operations on one texel: reads, writes and atomics.

use super::descriptors::{Descriptors, View};
use super::request::{Instruction, Request, extended};
use super::sampling::combine;
use crate::air::Numeric;
use crate::interface::{Dimension, Filter, Sampler, SamplerState};
use crate::ir::TextureOperand::{Coordinate, Expected, Face, Layer, Level, Sample, Texel};
use crate::ir::{AtomicOp, Builder, CastOp, Effect, IntPredicate, Op, Type, Value};
use crate::passes::wide::{narrow, wide_type, widen};
use spirv::{ImageOperands, MemorySemantics};

/// A texel's place within its layer or face.
fn position(b: &mut Builder<'_>, request: &Request) -> Value {
    let position = widen(b, request[Coordinate], Numeric::Uint);
    request.offset(b).map_or(position, |offset| b.add(position, offset))
}

/// A texel's whole coordinate. The faces of cubes count as layers.
fn coordinate(b: &mut Builder<'_>, request: &Request) -> Value {
    let layer = match (request.uint(b, Face), request.uint(b, Layer)) {
        (Some(face), Some(cube)) => {
            let first = b.mul(cube, 6);
            Some(b.add(first, face))
        }
        (face, layer) => face.or(layer),
    };
    let position = position(b, request);
    extended(b, position, layer)
}

impl Descriptors<'_> {
    pub fn read(&mut self, b: &mut Builder<'_>, request: &Request, view: View) -> Value {
        let (image, storage) = (self.image(view), self.kind(view).is_storage_image());
        let ty = wide_type(b, image.texel, 4);
        let level = request.uint(b, Level).unwrap_or_else(|| b.u32(0));
        let texel = if image.shape.is_cube() && !storage {
            self.read_cube(b, request, view, level, ty)
        } else {
            let fixed =
                storage || image.shape.multisampled || image.shape.dimension == Dimension::Buffer;
            let opcode = if storage { spirv::Op::ImageRead } else { spirv::Op::ImageFetch };
            Instruction::new(&[self.load(b, view, Some(level)), coordinate(b, request)])
                .with(ImageOperands::LOD, (!fixed).then_some(level))
                .with(ImageOperands::SAMPLE, request.uint(b, Sample))
                .emit(b, opcode, ty)
        };
        narrow(b, texel, request.ty)
    }

    /// Vulkan cannot fetch from a cube, so this samples it in the direction of the texel's centre.
    fn read_cube(
        &mut self,
        b: &mut Builder<'_>,
        request: &Request,
        view: View,
        level: Value,
        ty: Type,
    ) -> Value {
        let (position, size) = (position(b, request), self.size(b, view, Some(level)));
        let position = b.cast(CastOp::UiToFp, position, b.ty(size));
        let centre = b.fadd(position, 0.5);
        let fraction = b.fdiv(centre, size);
        let doubled = b.fadd(fraction, fraction);
        let across = b.fsub(doubled, 1.0);
        let back = b.emit(Op::Negate, b.ty(across), &[across]);
        let [s, t, minus_s, minus_t] =
            [(across, 0), (across, 1), (back, 0), (back, 1)].map(|(it, lane)| b.part(it, lane));
        let [one, minus_one] = [1.0, -1.0].map(|value| b.float(Type::F32, value));
        let faces = [
            [one, minus_t, minus_s],
            [minus_one, minus_t, s],
            [s, one, t],
            [s, minus_one, minus_t],
            [s, minus_t, one],
            [minus_s, minus_t, minus_one],
        ];
        let vector = wide_type(b, Numeric::Float, 3);
        let face = widen(b, request[Face], Numeric::Uint);
        let mut direction = b.construct(vector, &faces[0]);
        for (index, other) in (0..).zip(faces).skip(1) {
            let (named, other) =
                (b.icmp(IntPredicate::Eq, face, index), b.construct(vector, &other));
            direction = b.select(named, other, direction);
        }
        let layer = request.uint(b, Layer).map(|layer| b.cast(CastOp::UiToFp, layer, Type::F32));
        let (direction, level) =
            (extended(b, direction, layer), b.cast(CastOp::UiToFp, level, Type::F32));
        let nearest = SamplerState { mip_filter: Some(Filter::Nearest), ..Default::default() };
        let descriptor = self.constant_sampler(nearest, Sampler::default());
        let sampler = self.load(b, View { descriptor, handle: None }, None);
        let image = self.load(b, view, None);
        Instruction::new(&[combine(b, image, sampler), direction])
            .with(ImageOperands::LOD, Some(level))
            .emit(b, spirv::Op::ImageSampleExplicitLod, ty)
    }

    pub fn write(&mut self, b: &mut Builder<'_>, request: &Request, view: View) -> Value {
        let (level, texel) =
            (request.uint(b, Level), widen(b, request[Texel], self.image(view).texel));
        let args = [self.load(b, view, level), coordinate(b, request), texel];
        Instruction::new(&args).emit(b, spirv::Op::ImageWrite, Type::VOID)
    }

    /// The format has one channel, so the result's others are those that a read would give.
    pub fn atomic(
        &mut self,
        b: &mut Builder<'_>,
        request: &Request,
        view: View,
        op: AtomicOp,
    ) -> Value {
        let numeric = self.image(view).texel;
        let (variable, mut args) = self.place(b, view, None);
        args.push(coordinate(b, request));
        for operand in [Texel, Expected].into_iter().filter_map(|operand| request.get(operand)) {
            let first = b.part(operand, 0);
            args.push(widen(b, first, numeric));
        }
        if op == AtomicOp::Store {
            return b.emit(Op::Update(variable, op), Type::VOID, &args);
        }
        let (wide, scalar) = (wide_type(b, numeric, 1), b.types().scalar(request.ty));
        let found = b.emit(Op::Update(variable, op), wide, &args);
        let lanes = [narrow(b, found, scalar), b.zero(scalar), b.zero(scalar), b.int(scalar, 1)];
        b.construct(request.ty, &lanes)
    }
}

/// Makes the thread's writes to textures visible to its own reads.
pub fn fence(b: &mut Builder<'_>) -> Value {
    let semantics = MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::IMAGE_MEMORY;
    let args = [b.u32(spirv::Scope::Device as u32), b.u32(semantics.bits())];
    b.native(spirv::Op::MemoryBarrier, Effect::Writes, Type::VOID, &args)
}
