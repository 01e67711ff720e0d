//! What each pointer can point into, and how its offset is aligned.
//!
//! Alignment is proved from the offsets, never taken from the shader's claim, which kernels
//! overstate. Where pointers come back out of memory or integers, roots are followed through every
//! value and every 8 bytes of memory that their bits can reach.

use crate::ir::{
    BinaryOp, Body, CastOp, Cfg, Inst, InstData, Module, Object, ObjectKind, Op, POINTER_BYTES,
    Space, Users, Value,
};
use crate::passes::objects::{Locations, locate};
use cranelift_entity::SecondaryMap;
use smallvec::{SmallVec, smallvec};
use std::collections::BTreeMap;
use std::ops::Range;

/// What a pointer points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Root {
    Object(Object),
    /// Device memory, through an address that a buffer held.
    Address,
    /// Nothing: the pointer is null, undefined or a disabled argument.
    Null,
}

/// The exponent of the largest alignment that matters: 16 bytes.
pub const WIDEST: u32 = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fact {
    /// In order, each once.
    pub roots: SmallVec<[Root; 2]>,
    /// Low bits that are zero in the integer, or in the pointer's offset.
    pub zeros: u32,
    /// Low bits that are zero in every stride and constant of the offset, so that it can be counted
    /// in that unit without a division.
    pub unit: u32,
}

/// The fact of a value that nothing has reached yet.
impl Default for Fact {
    fn default() -> Self {
        Self { roots: SmallVec::new(), zeros: WIDEST, unit: WIDEST }
    }
}

impl Fact {
    /// Gives whether this changed.
    fn join(&mut self, other: &Self) -> bool {
        let before = (self.roots.len(), self.zeros, self.unit);
        other.roots.iter().for_each(|&root| self.add(root));
        (self.zeros, self.unit) = (self.zeros.min(other.zeros), self.unit.min(other.unit));
        before != (self.roots.len(), self.zeros, self.unit)
    }

    fn add(&mut self, root: Root) {
        if let Err(index) = self.roots.binary_search(&root) {
            self.roots.insert(index, root);
        }
    }

    pub fn objects(&self) -> impl Iterator<Item = Object> + '_ {
        self.roots.iter().filter_map(|root| match root {
            Root::Object(object) => Some(*object),
            _ => None,
        })
    }

    pub fn has(&self, root: Root) -> bool {
        self.roots.contains(&root)
    }
}

pub struct Facts {
    values: SecondaryMap<Inst, Fact>,
    /// How many instructions the body had.
    count: u32,
}

impl Facts {
    pub fn new(module: &Module, body: &Body, cfg: &Cfg) -> Self {
        let insts = || cfg.order.iter().flat_map(|&block| &body[block].insts).copied();
        let revived: Vec<_> =
            insts().filter(|&inst| revives_pointer(module, &body[inst])).collect();
        let memory = (!revived.is_empty())
            .then(|| Memory { located: locate(module, body, cfg), ..Memory::default() });
        let count = body.insts.len();
        let facts = Self { values: SecondaryMap::with_capacity(count), count: count as u32 };
        let mut solver = Solver { module, body, facts, memory };
        solver.solve(cfg);
        // Bits that no pointer gave can only be an address that the shader computed or was handed.
        let orphans =
            revived.into_iter().filter(|&inst| solver.facts.values[inst].roots.is_empty());
        let orphans: Vec<_> = orphans.collect();
        for &inst in &orphans {
            let root =
                if holds_addresses(module, &body[inst]) { Root::Address } else { Root::Null };
            solver.facts.values[inst].add(root);
        }
        if !orphans.is_empty() {
            solver.solve(cfg);
        }
        solver.facts
    }

    pub fn of(&self, module: &Module, value: Value) -> Fact {
        match value {
            // Nothing is known of a number that lowering has built since.
            Value::Inst(inst) if inst.as_u32() >= self.count => {
                Fact { zeros: 0, ..Fact::default() }
            }
            Value::Inst(inst) => self.values[inst].clone(),
            Value::Const(constant) if module.types.space(module.consts.ty(constant)).is_some() => {
                Fact { roots: smallvec![Root::Null], ..Fact::default() }
            }
            Value::Const(constant) => {
                let zeros = module.consts.bits(constant).map_or(0, u64::trailing_zeros);
                Fact { zeros: zeros.min(WIDEST), ..Fact::default() }
            }
        }
    }
}

/// Whether an instruction makes a pointer out of bits.
fn revives_pointer(module: &Module, data: &InstData) -> bool {
    module.types.space(data.ty).is_some()
        && matches!(data.op, Op::Load { .. } | Op::Atomic(_) | Op::Cast(CastOp::IntToPtr))
}

fn holds_addresses(module: &Module, data: &InstData) -> bool {
    matches!(module.types.space(data.ty), Some(Space::DEVICE | Space::CONSTANT))
}

/// The pointers whose bits memory may hold.
#[derive(Default)]
struct Memory {
    located: Locations,
    /// What was stored at known places, by root and by 8-byte slot.
    slots: BTreeMap<(Root, u64), Fact>,
    /// What was stored at unknown places.
    anywhere: BTreeMap<Root, Fact>,
    /// What was stored at any place, known or not.
    all: BTreeMap<Root, Fact>,
}

impl Memory {
    /// The slots that an access may touch, if they are known and few.
    fn slots_of(&self, pointer: Value, bytes: Option<u64>) -> Option<Range<u64>> {
        const FEW: u64 = 256;
        let at = self.located[pointer.as_inst()?]?;
        let end = u64::try_from(at.most).ok()?.checked_add(bytes?)?;
        let slots = at.least.max(0) as u64 / POINTER_BYTES..end.div_ceil(POINTER_BYTES);
        (slots.end.checked_sub(slots.start)? <= FEW).then_some(slots)
    }

    fn read(&self, module: &Module, pointer: &Fact, slots: Option<Range<u64>>) -> Fact {
        let mut found = Fact::default();
        let unplaced = if slots.is_some() { &self.anywhere } else { &self.all };
        let slots = slots.unwrap_or(0..0);
        for &root in &pointer.roots {
            let known =
                self.slots.range((root, slots.start)..(root, slots.end)).map(|(_, fact)| fact);
            for fact in known.chain(unplaced.get(&root)) {
                found.join(fact);
            }
            let from_host = match root {
                Root::Object(object) => {
                    matches!(module.objects[object].kind, ObjectKind::Buffer { .. })
                }
                other => other == Root::Address,
            };
            if from_host {
                found.add(Root::Address);
            }
        }
        found
    }

    fn write(&mut self, pointer: &Fact, slots: Option<Range<u64>>, value: &Fact) -> bool {
        let mut changed = false;
        for &root in pointer.roots.iter().filter(|_| !value.roots.is_empty()) {
            self.all.entry(root).or_default().join(value);
            match slots.clone() {
                Some(slots) => slots.for_each(|slot| {
                    changed |= self.slots.entry((root, slot)).or_default().join(value)
                }),
                None => changed |= self.anywhere.entry(root).or_default().join(value),
            }
        }
        changed
    }
}

struct Solver<'a> {
    module: &'a Module,
    body: &'a Body,
    facts: Facts,
    /// Absent if no pointer is made out of bits, so that only pointers have roots.
    memory: Option<Memory>,
}

impl Solver<'_> {
    fn of(&self, value: Value) -> Fact {
        self.facts.of(self.module, value)
    }

    /// Walks the body, and follows what loops carry back from use to use. Walks it again only if
    /// memory has come to hold more.
    fn solve(&mut self, cfg: &Cfg) {
        let (body, mut users, mut again) = (self.body, None, true);
        while std::mem::take(&mut again) {
            let mut changed = Vec::new();
            for &block in &cfg.order {
                for &inst in &body[block].insts {
                    let fact = self.transfer(&body[inst], &mut again);
                    self.facts.values[inst].join(&fact);
                }
                for edge in &body[block].terminator.edges {
                    for (&param, &arg) in body[edge.to].params.iter().zip(&edge.args) {
                        let fact = self.of(arg);
                        if self.facts.values[param].join(&fact)
                            && cfg.rank(edge.to) <= cfg.rank(block)
                        {
                            changed.push(param);
                        }
                    }
                }
            }
            while let Some(value) = changed.pop() {
                for user in users.get_or_insert_with(|| Users::new(body, cfg)).of(value) {
                    let fact = match body[user].op {
                        Op::Param => self.of(value.into()),
                        _ => self.transfer(&body[user], &mut again),
                    };
                    if self.facts.values[user].join(&fact) {
                        changed.push(user);
                    }
                }
            }
        }
    }

    fn transfer(&mut self, data: &InstData, again: &mut bool) -> Fact {
        let is_pointer = self.module.types.space(data.ty).is_some();
        let mut fact = match data.op {
            Op::Object(object) => {
                Fact { roots: smallvec![Root::Object(object)], ..Fact::default() }
            }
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
            Op::Cast(
                CastOp::AddrSpace
                | CastOp::IntToPtr
                | CastOp::PtrToInt
                | CastOp::Trunc
                | CastOp::ZExt
                | CastOp::SExt,
            )
            | Op::Freeze => self.of(data.args[0]),
            Op::IntCompare(_) | Op::FloatCompare(_) => Fact { zeros: 0, ..Fact::default() },
            _ => self.through_memory(data, again).unwrap_or_else(|| self.computed(data)),
        };
        if revives_pointer(self.module, data) {
            return self.revived(data, fact);
        }
        if !is_pointer && self.memory.is_none() {
            fact.roots.clear();
        }
        fact
    }

    fn computed(&self, data: &InstData) -> Fact {
        let mut fact = Fact::default();
        if self.memory.is_some() {
            data.args.iter().for_each(|&arg| _ = fact.join(&self.of(arg)));
        }
        let zeros = |index: usize| self.of(data.args[index]).zeros;
        fact.zeros = WIDEST.min(match data.op {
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

    /// Follows bits into and out of memory, and gives what the instruction reads.
    fn through_memory(&mut self, data: &InstData, again: &mut bool) -> Option<Fact> {
        let memory = self.memory.as_mut()?;
        let accesses = data.accesses(self.module, self.body);
        let of = |value| self.facts.of(self.module, value);
        // Only a pointer that is moved whole keeps its alignment.
        let loose = |fact: Fact, ty| {
            if self.module.types.space(ty).is_some() { fact } else { Fact { zeros: 0, ..fact } }
        };
        let place = |access: &crate::ir::Access| data.args[access.operand];
        let read = accesses.iter().find(|access| access.reads).map(|access| {
            memory.read(
                self.module,
                &of(place(access)),
                memory.slots_of(place(access), access.bytes),
            )
        });
        if let Some(access) = accesses.iter().find(|access| access.writes) {
            let mut value = read.clone().unwrap_or_default();
            if accesses.len() == 1 {
                value.join(&loose(of(data.args[1]), self.module.type_of(self.body, data.args[1])));
            }
            *again |= memory.write(
                &of(place(access)),
                memory.slots_of(place(access), access.bytes),
                &value,
            );
        }
        read.map(|fact| loose(fact, data.ty))
    }

    /// The fact of a pointer made out of bits that have this fact.
    fn revived(&self, data: &InstData, mut fact: Fact) -> Fact {
        let addresses = holds_addresses(self.module, data);
        fact.roots.retain(|root| addresses || *root != Root::Address);
        if fact.objects().next().is_some() {
            // Zeroed memory is a null pointer too.
            fact.add(Root::Null);
        } else {
            fact.zeros = WIDEST;
        }
        Fact { unit: 0, ..fact }
    }
}
