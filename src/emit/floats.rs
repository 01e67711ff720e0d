//! Tells the driver which liberties it may not take with floats. It takes them all unless told.

use super::Emitter;
use super::words::Section;
use crate::error::Result;
use crate::interface::Target;
use crate::ir::{self, CastOp, Flags, InstData};
use spirv::{Capability, Decoration, ExecutionMode, FPFastMathMode, Op, Word};
use std::collections::BTreeSet;

pub struct Floats {
    controls2: bool,
    /// The widths at which some operation must keep infinities, NaNs and signed zeros.
    preserved: BTreeSet<u32>,
}

impl Floats {
    pub fn new(target: &Target) -> Self {
        Self { controls2: target.float_controls2, preserved: BTreeSet::new() }
    }
}

impl Emitter<'_> {
    /// Decorates the result of an instruction that computes with floats.
    pub fn float_flags(&mut self, data: &InstData, id: Word) {
        let rounds = match data.op {
            ir::Op::Binary(_) | ir::Op::Negate | ir::Op::Glsl(_) | ir::Op::FloatCompare(_) => true,
            ir::Op::Cast(op) => op != CastOp::Bitcast,
            _ => false,
        };
        let types = [data.ty]
            .into_iter()
            .chain(data.args.first().map(|&arg| self.module.type_of(self.body, arg)));
        let widths: smallvec::SmallVec<[u32; 2]> =
            types.filter_map(|ty| Some(self.module.types.float(ty)?.bits())).collect();
        if !rounds || widths.is_empty() || data.flags.contains(Flags::FAST) {
            return;
        }
        if self.floats.controls2 {
            self.capabilities.add(Capability::FloatControls2);
            return self.decorate(
                id,
                Decoration::FPFastMathMode,
                Some(fast_math_mode(data.flags).bits()),
            );
        }
        if !data.flags.contains(Flags::NO_NAN | Flags::NO_INF | Flags::NO_SIGNED_ZERO) {
            self.floats.preserved.extend(widths);
        }
        if !data.flags.contains(Flags::CONTRACT | Flags::REASSOCIATE) {
            self.decorate(id, Decoration::NoContraction, None);
        }
    }

    pub fn float_modes(&mut self, main: Word, modes: &mut Section) -> Result<()> {
        for &width in &self.floats.preserved {
            self.capabilities.add(Capability::SignedZeroInfNanPreserve);
            modes.push(
                Op::ExecutionMode,
                &[main, ExecutionMode::SignedZeroInfNanPreserve as Word, width],
            );
        }
        Ok(())
    }
}

fn fast_math_mode(flags: Flags) -> FPFastMathMode {
    let pairs = [
        (Flags::NO_NAN, FPFastMathMode::NOT_NAN),
        (Flags::NO_INF, FPFastMathMode::NOT_INF),
        (Flags::NO_SIGNED_ZERO, FPFastMathMode::NSZ),
        (Flags::RECIPROCAL, FPFastMathMode::ALLOW_RECIP),
        (Flags::CONTRACT, FPFastMathMode::ALLOW_CONTRACT),
        (Flags::REASSOCIATE, FPFastMathMode::ALLOW_REASSOC),
    ];
    pairs.into_iter().filter(|&(flag, _)| flags.contains(flag)).map(|(_, mode)| mode).collect()
}
