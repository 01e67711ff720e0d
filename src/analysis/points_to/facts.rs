//! Solves the points-to analysis of a body.
//!
//! Alignment is proved from the offsets, and never taken from the shader's claim, which kernels
//! overstate. If some pointer is stored or cast to an integer, its roots are followed through every
//! value and every 8 bytes of memory that its bits can reach, so that a pointer which is made from
//! those bits has them again.

use super::conversions::{makes_bits_from_pointer, makes_pointer_from_bits, may_be_device_address};
use super::locations::{Locations, locate};
use super::memory::{MemoryFacts, slots_of};
use super::observed::observed_pointers;
use super::roots::{Fact, MAX_ALIGN_LOG2, Root, Roots};
use super::spaces::Spaces;
use crate::analysis::dataflow::{Join, ValueAnalysis};
use crate::analysis::{Cfg, dataflow};
use crate::ir::{Access, BinaryOp, Body, CastOp, Inst, InstData, Module, ObjectKind, Op, Value};
use cranelift_entity::SecondaryMap;

/// The [`Fact`] of each value of a body.
pub struct PointsTo {
    values: SecondaryMap<Inst, Fact>,
    /// How many instructions the body had.
    count: u32,
    /// Bounds on the offsets into thread and threadgroup memory.
    pub located: Locations,
    /// Whether any pointer is stored, loaded or cast to or from an integer.
    pub pointers_become_bits: bool,
}

impl PointsTo {
    pub fn new(module: &Module, body: &Body, cfg: &Cfg) -> Self {
        let insts = || cfg.instructions(body);
        let from_bits: Vec<_> =
            insts().filter(|&inst| makes_pointer_from_bits(module, &body[inst])).collect();
        let pointers_become_bits = !from_bits.is_empty()
            || insts().any(|inst| makes_bits_from_pointer(module, body, &body[inst]));
        let count = body.insts.len();
        let facts = Self {
            values: body.table(Fact::default()),
            count: count as u32,
            located: locate(module, body, cfg),
            pointers_become_bits,
        };
        let memory = pointers_become_bits.then(MemoryFacts::new);
        let spaces = Spaces::new(module, body, cfg);
        let mut solver = Solver { module, body, facts, memory, spaces };
        dataflow::solve_values(body, cfg, &mut solver);
        // Bits that no pointer gave can only be an address that the shader computed or was handed.
        let rootless =
            from_bits.into_iter().filter(|&inst| solver.facts.values[inst].roots.is_empty());
        let rootless: Vec<_> = rootless.collect();
        for &inst in &rootless {
            let root =
                if may_be_device_address(module, &body[inst]) { Root::Address } else { Root::Null };
            solver.facts.values[inst].add(root);
        }
        if !rootless.is_empty() {
            dataflow::solve_values(body, cfg, &mut solver);
        }
        let mut facts = solver.facts;
        let may_share_root =
            |left, right| facts.of(module, left).may_share_root(module, &facts.of(module, right));
        for inst in observed_pointers(module, body, cfg, may_share_root) {
            facts.values[inst].is_observed = true;
        }
        let in_table: Roots =
            module.objects.keys().map(Root::Object).filter(|it| it.is_real(module)).collect();
        if !in_table.is_empty() {
            for fact in facts.values.values_mut() {
                fact.is_observed |= fact.roots.intersects(&in_table);
            }
        }
        facts
    }

    pub fn of(&self, module: &Module, value: Value) -> Fact {
        match value {
            // Nothing is known of a number that lowering has built since.
            Value::Inst(inst) if inst.as_u32() >= self.count => {
                Fact { zeros: 0, ..Fact::default() }
            }
            Value::Inst(inst) => self.values[inst].clone(),
            Value::Const(constant) if module.types.is_pointer(module.consts.ty(constant)) => {
                Fact { roots: Root::Null.into(), ..Fact::default() }
            }
            Value::Const(constant) => {
                let zeros = module.consts.bits(constant).map_or(0, u64::trailing_zeros);
                Fact { zeros: zeros.min(MAX_ALIGN_LOG2), ..Fact::default() }
            }
        }
    }
}

struct Solver<'a> {
    module: &'a Module,
    body: &'a Body,
    facts: PointsTo,
    /// Absent if no pointer becomes bits, so that only pointers have roots.
    memory: Option<MemoryFacts<Root, Fact>>,
    spaces: Spaces,
}

impl ValueAnalysis for Solver<'_> {
    fn update(&mut self, inst: Inst) -> bool {
        let fact = self.transfer(inst);
        self.facts.values[inst].join(&fact)
    }

    fn pass(&mut self, arg: Value, param: Inst) -> bool {
        let fact = self.of(arg);
        self.facts.values[param].join(&fact)
    }

    fn next_stale(&mut self) -> Option<Inst> {
        self.memory.as_mut()?.stale.pop()
    }
}

impl Solver<'_> {
    fn of(&self, value: Value) -> Fact {
        self.facts.of(self.module, value)
    }

    /// The fact of an instruction, from those of its operands and of memory.
    fn transfer(&mut self, inst: Inst) -> Fact {
        let data = &self.body[inst];
        let is_pointer = self.module.types.is_pointer(data.ty);
        let mut fact = match data.op {
            Op::Object(object) => Fact { roots: Root::Object(object).into(), ..Fact::default() },
            Op::Offset(stride) => {
                let (base, index) = (self.of(data.args[0]), self.of(data.args[1]).zeros);
                let zeros = stride.trailing_zeros() + index;
                let unit =
                    if data.args[1].as_const().is_some() { zeros } else { stride.trailing_zeros() };
                Fact { zeros: base.zeros.min(zeros), unit: base.unit.min(unit), ..base }
            }
            Op::Select => {
                let mut fact = self.of(data.args[1]);
                fact.join(&self.of(data.args[2]));
                fact
            }
            Op::Cast(CastOp::PtrToInt) => self.as_address(self.of(data.args[0])),
            Op::Cast(
                CastOp::AddrSpace | CastOp::IntToPtr | CastOp::Trunc | CastOp::ZExt | CastOp::SExt,
            )
            | Op::Freeze => self.of(data.args[0]),
            Op::IntCompare(_) | Op::FloatCompare(_) => Fact { zeros: 0, ..Fact::default() },
            _ => self.through_memory(inst).unwrap_or_else(|| self.computed(data)),
        };
        if makes_pointer_from_bits(self.module, data) {
            return self.pointer_from_bits(data, fact);
        }
        if !is_pointer && self.memory.is_none() {
            fact.roots = Roots::default();
        }
        fact
    }

    /// The fact of a pointer's address, which is no more aligned than the start of its buffer.
    fn as_address(&self, fact: Fact) -> Fact {
        let starts = fact.objects().filter_map(|object| match self.module.objects[object].kind {
            ObjectKind::Buffer { alignment, .. } => Some(alignment.ilog2()),
            _ => None,
        });
        Fact { zeros: starts.fold(fact.zeros, u32::min), ..fact }
    }

    /// The fact of an operation that is no pointer arithmetic. Its result may hold the bits of any
    /// operand.
    fn computed(&self, data: &InstData) -> Fact {
        let mut fact = Fact::default();
        if self.memory.is_some() {
            fact.roots = self.roots_of_result(data);
        }
        let zeros = |index: usize| self.of(data.args[index]).zeros;
        fact.zeros = MAX_ALIGN_LOG2.min(match data.op {
            Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Or | BinaryOp::Xor) => {
                zeros(0).min(zeros(1))
            }
            Op::Binary(BinaryOp::And) => zeros(0).max(zeros(1)),
            Op::Binary(BinaryOp::Mul) => zeros(0) + zeros(1),
            Op::Binary(BinaryOp::Shl) => {
                zeros(0) + self.module.bits(data.args[1]).map_or(0, |count| count.min(64) as u32)
            }
            _ => 0,
        });
        fact
    }

    /// The roots whose bits an operation's result may have.
    fn roots_of_result(&self, data: &InstData) -> Roots {
        let is_cast = |&arg: &Value| self.is_cast_pointer(arg);
        let moves_pointer = data.op == Op::Binary(BinaryOp::Add) && data.args.iter().any(is_cast);
        let mut fact = Fact::default();
        for arg in &data.args {
            let mut part = self.of(*arg);
            // A number from a buffer that is added to a pointer is an offset, and no address.
            if moves_pointer && !is_cast(arg) && part.objects().next().is_none() {
                part.roots.retain(|root| root != Root::Address);
            }
            fact.join(&part);
        }
        fact.roots
    }

    /// Whether a value is a pointer, cast to an integer, that is never a null plus an offset.
    fn is_cast_pointer(&self, value: Value) -> bool {
        self.body.def(value).is_some_and(|data| data.op == Op::Cast(CastOp::PtrToInt))
            && !self.of(value).roots.is_only(Root::Null)
    }

    /// Follows bits into and out of memory, and gives what the instruction reads.
    fn through_memory(&mut self, inst: Inst) -> Option<Fact> {
        let (memory, data) = (self.memory.as_mut()?, &self.body[inst]);
        let accesses = data.accesses(self.module, self.body);
        let of = |value| self.facts.of(self.module, value);
        // Only a pointer that is moved whole keeps its alignment.
        let as_stored = |fact: Fact, ty| {
            if self.module.types.is_pointer(ty) { fact } else { Fact { zeros: 0, ..fact } }
        };
        let place = |access: &Access| data.args[access.operand];
        let slots = |access: &Access| slots_of(&self.facts.located, place(access), access.bytes);
        let read = accesses.iter().find(|access| access.reads).map(|access| {
            let (mut found, slots) = (Fact::default(), slots(access));
            for root in of(place(access)).roots.iter() {
                memory.read(inst, root, &slots, &mut found);
                if root.is_device(self.module) {
                    found.add(Root::Address);
                }
            }
            found
        });
        if let Some(access) = accesses.iter().find(|access| access.writes) {
            let mut value = read.clone().unwrap_or_default();
            if accesses.len() == 1 {
                value.join(&as_stored(
                    of(data.args[1]),
                    self.module.type_of(self.body, data.args[1]),
                ));
            }
            for root in of(place(access)).roots.iter().filter(|_| !value.roots.is_empty()) {
                // What device memory holds counts as a device address. A made-up one is refused.
                if !root.is_device(self.module) {
                    memory.write(root, &slots(access), &value);
                }
            }
        }
        read.map(|fact| as_stored(fact, data.ty))
    }

    /// The fact of a pointer made out of bits that have this fact.
    fn pointer_from_bits(&self, data: &InstData, mut fact: Fact) -> Fact {
        let addresses = may_be_device_address(self.module, data);
        let loaded_space =
            self.module.types.space(data.ty).filter(|_| data.op != Op::Cast(CastOp::IntToPtr));
        fact.roots.retain(|root| match root {
            Root::Address => addresses,
            Root::Object(object) => {
                loaded_space.is_none_or(|space| self.spaces.allow(space, object))
            }
            Root::Null => true,
        });
        if fact.objects().next().is_some() {
            // Zeroed memory is a null pointer too.
            fact.add(Root::Null);
        } else {
            fact.zeros = MAX_ALIGN_LOG2;
        }
        Fact { unit: 0, ..fact }
    }
}
