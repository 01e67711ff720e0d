//! The one memory-access interface: which pointer, how much, read or write, what alignment.
//!
//! Analyses ask this and list no opcodes. Intrinsics that reach memory through a pointer (matrix
//! loads, async copies, `sincos`) become the operations below as soon as they are inlined.

use super::{AtomicOp, Body, InstData, Module, Op, Type};
use smallvec::{SmallVec, smallvec};

/// One instruction's use of one pointer.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    /// Which operand is the pointer.
    pub operand: usize,
    /// The type moved; `None` for untyped bytes.
    pub carrier: Option<Type>,
    /// How many bytes; `None` if only known at run time.
    pub bytes: Option<u64>,
    /// The alignment that the shader claims.
    pub align: u32,
    pub reads: bool,
    pub writes: bool,
    pub atomic: bool,
}

impl InstData {
    /// What this instruction does through pointers.
    pub fn accesses(&self, module: &Module, body: &Body) -> SmallVec<[Access; 2]> {
        let untyped = |operand, align, writes: bool| Access {
            operand,
            carrier: None,
            bytes: self.args.get(2).and_then(|&bytes| module.bits(bytes)),
            align,
            reads: !writes,
            writes,
            atomic: false,
        };
        let typed = |ty, align, writes| Access {
            carrier: Some(ty),
            bytes: Some(module.types.store_size(ty)),
            ..untyped(0, align, writes)
        };
        let stored = || module.type_of(body, self.args[1]);
        match self.op {
            Op::Load { align } => smallvec![typed(self.ty, align, false)],
            Op::Store { align } => smallvec![typed(stored(), align, true)],
            Op::Atomic(op) => {
                let ty = if op == AtomicOp::Store { stored() } else { self.ty };
                let access = typed(ty, module.types.store_size(ty) as u32, op != AtomicOp::Load);
                smallvec![Access { reads: op != AtomicOp::Store, atomic: true, ..access }]
            }
            Op::Copy { align, .. } => smallvec![untyped(0, align, true), untyped(1, align, false)],
            Op::Fill { align } => smallvec![untyped(0, align, true)],
            _ => SmallVec::new(),
        }
    }
}
