//! What a run found out, besides its results.

use super::cell::Taint;
use crate::error::Error;
use crate::ir::{Block, FunctionId};
use cranelift_entity::SecondaryMap;
use std::collections::BTreeSet;

/// Something that a launch does whose outcome Metal does not define.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hazard {
    OutOfBounds,
    Race,
    DivergentBarrier,
    Unreachable,
    /// A result, a branch or an address depends on where a bound buffer or a variable lies.
    EscapingAddress,
    /// Recursive calls go deeper than the pipeline states.
    StackOverflow,
    StepLimit,
    /// A branch or an address depends on an undefined value.
    Undefined,
    /// A branch or an address depends on how a float was rounded.
    Inexact,
    /// A thread writes to a variable in constant memory, which only initialisers may do.
    ConstantWrite,
    /// A scalar lies at an address that is no multiple of its size.
    Misaligned,
    /// Only atomics without fences order two accesses. Or they are to a texture, and only lanes
    /// running in step or a barrier without `mem_texture` do.
    Unfenced,
    /// An access to a buffer conflicts with another thread's across a threadgroup barrier without
    /// `mem_device`.
    MissingFlag,
    /// A read past the end of a variable. It gives an undefined value.
    StrayRead,
    /// An access through null, which memory may have held, or an argument that is disabled or not bound. A
    /// read gives zero and a write does nothing.
    Null,
    /// Undefined bytes are written to a buffer.
    UndefinedOutput,
    /// A thread calls `llvm.trap`.
    Trap,
}

impl Hazard {
    /// Whether a run that meets it has no result worth giving.
    pub fn is_fatal(self) -> bool {
        self <= Self::StepLimit
    }

    /// Whether a conforming device may then write other bytes than this engine does.
    pub fn spoils_comparison(self) -> bool {
        self <= Self::Unfenced
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::OutOfBounds => "out of bounds",
            Self::Race => "data race",
            Self::DivergentBarrier => "divergent barrier",
            Self::Unreachable => "unreachable code",
            Self::EscapingAddress => "escaping address",
            Self::StackOverflow => "call stack overflow",
            Self::StepLimit => "step limit",
            Self::Undefined => "undefined value",
            Self::Inexact => "inexact value",
            Self::ConstantWrite => "write to a constant",
            Self::Misaligned => "misaligned access",
            Self::Unfenced => "unfenced access",
            Self::StrayRead => "read past a variable",
            Self::MissingFlag => "missing barrier flag",
            Self::Null => "null access",
            Self::UndefinedOutput => "undefined output",
            Self::Trap => "trap",
        }
    }
}

/// What happened at the end of one block.
#[derive(Clone, Copy, Debug, Default)]
pub struct Visit {
    pub reached: bool,
    /// The inputs that its branch depended on.
    pub taint: Taint,
}

/// What the tensor operations of a run did.
#[derive(Clone, Copy, Debug, Default)]
pub struct TensorUse {
    /// The most threads in the scope of any that was reached.
    pub widest_scope: u32,
    /// How many of their multiplications had two factors that are not zero.
    pub multiplications: u64,
    /// The inputs that the extents of their operands depended on.
    pub extent_taint: Taint,
}

#[derive(Debug, Default)]
pub struct Report {
    /// The first hazard of each kind, with the inputs that led to it.
    pub hazards: Vec<(Hazard, Taint, Error)>,
    pub visits: SecondaryMap<FunctionId, SecondaryMap<Block, Visit>>,
    /// What the shader has logged, if the options ask for that.
    pub log: crate::interface::Log,
    /// The same messages, as a buffer holds them.
    pub log_records: Vec<Vec<u8>>,
    /// The inputs that addresses depended on.
    pub address_taint: Taint,
    /// With an inventor: the inputs behind the bits that became pointers and led to no object.
    pub false_address_taint: Taint,
    /// With an inventor: the buffers that the other such bits led to.
    pub addressed_buffers: BTreeSet<u32>,
    /// The index of each texture that was used, or `None` for a null one. A test for null is no use.
    pub used_textures: BTreeSet<Option<u32>>,
    pub tensors: TensorUse,
    /// Whether only lanes running in step ordered two accesses to a buffer.
    pub relies_on_step: bool,
    /// Whether threads met at an atomic.
    pub contended: bool,
    /// Whether any ray has met a primitive.
    pub rays_meet: bool,
    /// Whether the shader was asked about a candidate of a ray that had several.
    pub orders_candidates: bool,
    /// The inputs behind what the fixed functions decided: what a ray hits, and what is drawn where.
    pub decision_taint: Taint,
    /// Whether an atomic gave a value that was used, or did something that does not commute.
    pub ordered_atomics: bool,
}

impl Report {
    /// What a person should know about a run that gave a result.
    pub fn warnings(&self) -> impl Iterator<Item = &Error> {
        let notable = self.hazards.iter().filter(|(hazard, ..)| *hazard != Hazard::Inexact);
        notable.map(|(.., error)| error)
    }

    /// The inputs that branches depended on. A tensor's extents and the fixed functions choose what is
    /// accessed, as a branch does, and so count too.
    pub fn branch_taint(&self) -> Taint {
        let visits = self.visits.values().flat_map(|blocks| blocks.values());
        visits.fold(self.tensors.extent_taint | self.decision_taint, |taint, visit| {
            taint | visit.taint
        })
    }

    /// Whether another [`Schedule`](super::schedule::Schedule) may run differently.
    pub fn has_other_orders(&self) -> bool {
        self.contended || self.orders_candidates
    }

    /// Whether the order in which threads ran may show in the result.
    pub fn depends_on_order(&self) -> bool {
        self.contended && self.ordered_atomics
    }
}
