//! Computes tensor operations on the device's matrix hardware, with `VK_KHR_cooperative_matrix`.
//!
//! Vulkan does not say which lane holds which element of a *device matrix*, so one cannot stand for
//! Apple's cells. Elements pass between the two forms through threadgroup memory, one *patch* of 16×16
//! at a time.
//!
//! 1. [`patches`] builds each operation from products of patches, and from conversions.
//! 2. The kernel's short loops are unrolled, so that its copies of cells become SSA values.
//! 3. [`accumulators`] removes the conversions of a sum that only passes from one product to the next.
//! 4. [`staging`] replaces the other conversions with accesses to threadgroup memory.

mod accumulators;
mod patches;
mod staging;
mod tiling;

use super::operation::Operation;
use crate::air::Stage;
use crate::analysis::instructions;
use crate::error::Result;
use crate::interface::{MatrixShape, MatrixTypes};
use crate::ir::{
    Builder, Float, Intrinsic, MatrixType, ObjectKind, Op, Sign, Size, TensorElement, Type,
};
use crate::passes::program::Program;
use crate::passes::simd::scratch::METAL_BYTES;
use crate::passes::simplify;
use crate::passes::threads::votes::Votes;
use tiling::Tiling;

/// The matrix hardware that a kernel can use.
pub struct Hardware {
    shapes: Vec<MatrixShape>,
    /// The lanes of the device's subgroups.
    subgroup: u32,
    /// The most threads that a launch can have.
    most_threads: u32,
    /// The threadgroup memory that no launch can need for anything else.
    free_bytes: u32,
    /// How many SIMD-groups need room for a patch; 0 until the hardware is used.
    simdgroups: u32,
}

impl Hardware {
    pub fn of(program: &Program<'_>) -> Option<Self> {
        let (target, groups) = (&program.options.target, program.threadgroups.as_ref()?);
        // The memory model that comes with the hardware is not emitted for textures.
        let has_textures = instructions(&program.body)
            .any(|data| matches!(data.op, Op::Intrinsic(Intrinsic::Texture(_))));
        // A target lists the shapes that the device has for kernels. Other stages may have none.
        let is_kernel = program.entry.stage == Stage::Kernel;
        if !is_kernel || !target.full_subgroups || !target.narrow_types || has_textures {
            return None;
        }
        let most_threads = groups.most_threads().min(target.limits.threads);
        let used = program.module.objects.values().map(|object| match object.kind {
            ObjectKind::Shared(Size::Bytes(bytes)) => bytes,
            ObjectKind::Shared(Size::Spec(_)) => METAL_BYTES,
            _ => 0,
        });
        let used = used.fold(0, u32::saturating_add).min(METAL_BYTES);
        let scratch = if target.subgroup_size < MatrixType::LANES { 4 * most_threads } else { 0 };
        Some(Self {
            shapes: target.cooperative_matrices.clone(),
            subgroup: target.subgroup_size,
            most_threads,
            free_bytes: target
                .limits
                .threadgroup_bytes
                .saturating_sub(used + scratch + Votes::BYTES),
            simdgroups: 0,
        })
    }

    /// Builds the operation, if the hardware fits it. Gives whether it does.
    pub fn compute(&mut self, b: &mut Builder<'_>, operation: &Operation) -> bool {
        let types =
            match (operation.factors.each_ref().map(|it| it.element()), operation.sum_type()) {
                ([left, right], _) if left != right => return false,
                ([TensorElement::Float(Float::Half), _], _) => MatrixTypes::F16IntoF32,
                ([TensorElement::Int(8, Sign::Signed), _], Type::I32) => MatrixTypes::I8IntoI32,
                ([TensorElement::Int(8, Sign::Unsigned), _], Type::I32) => MatrixTypes::U8IntoU32,
                _ => return false,
            };
        let shapes = self.shapes.iter().filter(|shape| shape.types == types);
        let tilings = shapes.filter_map(|&shape| Tiling::new(shape, self.subgroup));
        let Some(tiling) = tilings.max_by_key(|it| it.shape.m * it.shape.n * it.shape.k) else {
            return false;
        };
        // A scope of several SIMD-groups is the whole threadgroup.
        let threads = match operation.threads {
            1 => return false,
            MatrixType::LANES => self.most_threads,
            threads => threads,
        };
        let simdgroups = threads.div_ceil(MatrixType::LANES).max(self.simdgroups);
        if staging::bytes(simdgroups) > self.free_bytes || !patches::compute(b, operation, tiling) {
            return false;
        }
        self.simdgroups = simdgroups;
        true
    }

    pub fn is_used(&self) -> bool {
        self.simdgroups > 0
    }

    /// Lowers the conversions, once every operation is built and the body is unrolled and clean.
    pub fn finish(self, program: &mut Program<'_>) -> Result<()> {
        let Program { module, body, threadgroups: Some(groups), .. } = program else {
            return Ok(());
        };
        accumulators::keep(module, body);
        simplify::run(module, body)?;
        staging::lower(module, body, self.subgroup, self.simdgroups)?;
        groups.threadgroup_bytes += staging::bytes(self.simdgroups);
        // In a threadgroup of several scopes, SIMD-groups would share their room.
        let threads = self.simdgroups * MatrixType::LANES;
        if threads < self.most_threads {
            groups.max_threads = Some(threads);
        }
        simplify::split_values::run(module, body)?;
        simplify::run(module, body)
    }
}
