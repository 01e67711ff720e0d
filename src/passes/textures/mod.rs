//! Textures and samplers, in every stage.
//!
//! A handle is a pointer to an object that has no bytes, so it passes through selects, phis,
//! structs and arrays as any pointer does, and the pointer pass leaves each call with one known
//! handle or with the 8 bytes that an argument buffer held. Three passes surround that one:
//!
//! 1. [`expand`] gives every call one form, whichever version of AIR it came in.
//! 2. [`take_gradients`] takes derivatives before a branch on a handle makes them undefined.
//! 3. [`lower`] builds the image instructions and notes how each resource is used.

mod addressing;
mod arguments;
pub mod attachments;
mod call;
mod confinement;
mod formats;
mod heaps;
mod lowering;
mod queries;
mod samplers;
mod sampling;
mod texels;
mod uses;

pub use arguments::bind;
pub use lowering::image_type;

use super::formula::wide::{narrow, widen};
use super::launch;
use super::program::Program;
use crate::air::Numeric;
use crate::error::{Error, Result};
use crate::ir::{
    AtomicOp, Body, Builder, CastOp, Convergence, Effect, Flags, Handle, IntPredicate, Intrinsic,
    Native, Op, Outcome, TextureOp, TextureOperand, Type, Value, Values, rewrite,
};
use call::NamedCall;
use lowering::{TextureLowering, View, stored_handle};

fn has_calls(body: &Body) -> bool {
    let is_call = |op| matches!(op, Op::Intrinsic(Intrinsic::Texture(_) | Intrinsic::NullHandle));
    body.insts.values().any(|data| is_call(data.op))
}

/// Takes residency bytes, hints and pointers to memory out of the calls.
pub fn expand(program: &mut Program<'_>) -> Result<()> {
    if !has_calls(&program.body) {
        return Ok(());
    }
    rewrite(&mut program.module, &mut program.body, |b, _, data| {
        if data.op == Op::Intrinsic(Intrinsic::NullHandle) {
            return Ok(b.zero(data.ty).into());
        }
        let Some(mut request) = NamedCall::of(data) else { return Ok(Outcome::Keep) };
        if let Some(texel) = request.get(TextureOperand::LeadingTexel) {
            request.set(TextureOperand::LeadingTexel, None);
            request.set(TextureOperand::Texel, Some(texel));
        }
        if request.call.op == TextureOp::Atomic(AtomicOp::CompareExchange) {
            return Ok(compare_exchange(b, request).into());
        }
        if !b.types().is_aggregate(data.ty) {
            return Ok(request.emit(b).into());
        }
        (request.ty, _) = b.types().part(data.ty, 0).expect("a result has a texel");
        let parts = [request.emit(b), b.intrinsic(Intrinsic::Residency, Type::I8, &[])];
        Ok(b.construct(data.ty, &parts).into())
    })
}

/// Loads the expected texel before the call, and stores the one found after it.
fn compare_exchange(b: &mut Builder<'_>, mut request: NamedCall) -> Value {
    let (pointer, result) = (request[TextureOperand::Expected], request.ty);
    request.ty = b.ty(request[TextureOperand::Texel]);
    let expected = b.load(request.ty, pointer);
    request.set(TextureOperand::Expected, Some(expected));
    let found = request.emit(b);
    b.store(pointer, found);
    if result != Type::BOOL {
        return found;
    }
    let (found, expected) = (b.part(found, 0), b.part(expected, 0));
    b.icmp(IntPredicate::Eq, found, expected)
}

/// Refuses a call that cannot be on its texture, and gives explicit gradients to a sample whose
/// handles may differ between the pixels of a quad.
pub fn take_gradients(program: &mut Program<'_>) -> Result<()> {
    let Program { module, body, entry, resources, .. } = program;
    if !has_calls(body) {
        return Ok(());
    }
    rewrite(module, body, |b, _, data| {
        use TextureOperand::*;
        let Some(mut request) = NamedCall::of(data) else { return Ok(Outcome::Keep) };
        if let Some(Handle::Bound(resource)) = b.handle(request[Texture])
            && let resource = &resources[resource]
            && !resource.kind.image().is_some_and(|image| request.suits(b, image))
        {
            let (name, type_name) = (&resource.name, &resource.type_name);
            return Err(Error::malformed(format!(
                "this call does not fit `{name}`, a {type_name}"
            )));
        }
        let is_known = |value: Value| value.as_const().is_some() || b.handle(value).is_some();
        let implicit = request.get(IsExplicit).is_some_and(|flag| b.bits(flag) == Some(0));
        if !entry.stage.info().has_derivatives
            || !implicit
            || is_known(request[Texture]) && is_known(request[Sampler])
        {
            return Ok(Outcome::Keep);
        }
        let [coordinate, bias] =
            [Coordinate, Level].map(|it| widen(b, request[it], Numeric::Float));
        let ty = b.ty(coordinate);
        b.with_flags(Flags::FAST, |b| {
            let scale =
                (b.bits(bias) != Some(0)).then(|| b.glsl(spirv::GlslStd450Op::Exp2, &[bias]));
            for (operand, opcode) in [(GradientX, spirv::Op::DPdx), (GradientY, spirv::Op::DPdy)] {
                let gradient = b.native(
                    Native::new(opcode, Effect::Reads, Convergence::Derivatives),
                    ty,
                    &[coordinate],
                );
                let scale = scale.map(|scale| b.splat(ty, scale));
                request.set(operand, Some(scale.map_or(gradient, |scale| b.fmul(gradient, scale))));
            }
        });
        request.set(IsExplicit, None);
        request.set(Level, None);
        Ok(request.emit(b).into())
    })
}

/// Replaces each call with image instructions.
pub fn lower(program: &mut Program<'_>) -> Result<()> {
    let Program { module, body, entry, options, resources, requirements, .. } = program;
    resources.members = heaps::members(module, resources)?;
    let mut lowering = TextureLowering::new(entry, options, resources, requirements);
    if has_calls(body) {
        // A variable's type depends on all its uses, so they are noted before any is built.
        rewrite(module, body, |b, _, data| {
            let Some(request) = NamedCall::of(data) else { return Ok(Outcome::Keep) };
            lowering.note(b, &request);
            let confined = lowering.confined(b, &request);
            Ok(confined.map(|it| b.with_flags(data.flags, |b| it.emit(b))).into())
        })?;
        rewrite(module, body, |b, _, data| {
            Ok(match (data.op, NamedCall::of(data)) {
                (Op::Object(_) | Op::Cast(CastOp::IntToPtr), _) => Outcome::Remove,
                (_, Some(request)) => lowering.dispatch(b, &request)?.into(),
                _ => Outcome::Keep,
            })
        })?;
    }
    lowering.finish(module);
    Ok(())
}

impl TextureLowering<'_> {
    /// Builds a call for each view that its handle can name. On a null handle it does nothing.
    fn dispatch(&mut self, b: &mut Builder<'_>, request: &NamedCall) -> Result<Value> {
        let views = self.views(b, request);
        let texture = views.first().and_then(|view| view.id);
        let sampler = request.get(TextureOperand::Sampler).and_then(|it| stored_handle(b, it));
        let ids = match request.call.op {
            TextureOp::IsNull => [None, None],
            TextureOp::Read => [texture, None],
            _ => [texture, sampler],
        };
        // Element 0 of a heap stands for null.
        let exists = ids.into_iter().flatten().fold(b.bool(true), |others, id| {
            let element = b.zext(id, Type::I32);
            let exists = launch::is_set(b, element);
            b.and(others, exists)
        });
        let results = self.one_of(b, request, exists, [&views, &[]])?;
        Ok(results.first().copied().unwrap_or_else(|| b.undef(request.ty)))
    }

    /// Runs a call on the first of some views if a condition holds, and else on the first of others.
    fn one_of(
        &mut self,
        b: &mut Builder<'_>,
        call: &NamedCall,
        condition: Value,
        [then, otherwise]: [&[View]; 2],
    ) -> Result<Values> {
        let mut failure = None;
        let results = b.choose(condition, |b, holds| {
            let results = self.first_of(b, call, if holds { then } else { otherwise });
            results.map_err(|error| failure = Some(error)).unwrap_or_default()
        });
        failure.map_or(Ok(results), Err)
    }

    /// Builds a chain of branches that runs the call on the first view that its handle names.
    fn first_of(
        &mut self,
        b: &mut Builder<'_>,
        call: &NamedCall,
        views: &[View],
    ) -> Result<Values> {
        let result = match *views {
            [] if call.call.op == TextureOp::IsNull => b.bool(true),
            [] => b.zero(call.ty),
            [view] => self.operation(b, call, view)?,
            [first, ref others @ ..] => {
                let named = self.is_named(b, first, others);
                return self.one_of(b, call, named, [&views[..1], others]);
            }
        };
        Ok(Values::from_iter((call.ty != Type::VOID).then_some(result)))
    }

    fn operation(&mut self, b: &mut Builder<'_>, request: &NamedCall, view: View) -> Result<Value> {
        let answer = match request.call.op {
            TextureOp::Sample | TextureOp::Gather | TextureOp::Lod { .. } => {
                return self.filtered(b, request, view);
            }
            TextureOp::Read => return self.read(b, request, view),
            TextureOp::Write => return self.write(b, request, view),
            TextureOp::Atomic(op) => return self.atomic(b, request, view, op),
            TextureOp::Fence => return Ok(texels::fence(b)),
            TextureOp::Samples => self.samples(b, view),
            TextureOp::Levels => self.levels(b, view),
            TextureOp::Layers => self.extent(b, view, None)[request.call.shape.axes() as usize],
            TextureOp::Size(axis) => {
                let level = request.uint(b, TextureOperand::Level);
                self.extent(b, view, level)[usize::from(axis)]
            }
            TextureOp::IsNull => self.is_null(b, view),
        };
        Ok(narrow(b, answer, request.ty))
    }
}
