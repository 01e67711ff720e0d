//! What an instruction reads and writes through pointers: its row of `Op::info`, with the types and
//! sizes of its own operands filled in.
//!
//! Analyses ask this and list no opcodes. They see every access, because the intrinsics that take
//! pointers (matrix loads, async copies, `sincos`) are expanded into loads and stores first.

use super::{Amount, Body, InstData, MemoryUse, Module, PointerOperand, Type};
use smallvec::SmallVec;

/// One instruction's use of one pointer.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    /// Which operand is the pointer.
    pub operand: usize,
    /// The type that is loaded or stored. `None` for a copy or fill of plain bytes.
    pub ty: Option<Type>,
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
    // Most instructions do nothing, and a caller learns that without a call.
    #[inline(always)]
    pub fn accesses(&self, module: &Module, body: &Body) -> SmallVec<[Access; 2]> {
        match self.op.info().memory {
            MemoryUse::Pointers { .. } => self.list_accesses(module, body),
            MemoryUse::None | MemoryUse::Variable(_) | MemoryUse::Orders | MemoryUse::Untracked => {
                SmallVec::new()
            }
        }
    }

    fn list_accesses(&self, module: &Module, body: &Body) -> SmallVec<[Access; 2]> {
        let MemoryUse::Pointers { operands, align, atomic } = self.op.info().memory else {
            return SmallVec::new();
        };
        let access = |pointer: &PointerOperand| {
            let typed = |ty| (Some(ty), Some(module.types.store_size(ty)));
            let (ty, bytes) = match pointer.amount {
                Amount::Result => typed(self.ty),
                Amount::Operand(index) => typed(module.type_of(body, self.args[index])),
                Amount::Bytes(index) => (None, module.bits(self.args[index])),
            };
            let align = align.or(bytes.map(|bytes| bytes as u32)).unwrap_or(1);
            let &PointerOperand { index: operand, reads, writes, .. } = pointer;
            Access { operand, ty, bytes, align, reads, writes, atomic }
        };
        operands.iter().map(access).collect()
    }
}
