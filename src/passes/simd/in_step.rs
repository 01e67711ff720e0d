//! Adds the SIMD-group barriers that Metal code leaves out.
//!
//! The lanes of a SIMD-group run in step on Apple's GPUs, so one reads what another has just
//! written to threadgroup memory, and overwrites what another has just read. Vulkan promises
//! neither. A barrier goes before each access that an earlier one to the same object, on some path
//! without a barrier, could conflict with in that way.

use super::barriers::{self, THREADGROUP};
use crate::error::Result;
use crate::ir::{
    Block, Body, Cfg, Inst, InstData, Intrinsic, Module, Object, ObjectKind, Op, Outcome, rewrite,
};
use crate::passes::pointers::Facts;
use cranelift_entity::{EntitySet, SecondaryMap};

/// Sets of threadgroup objects. Past 64 they share bits, which can only add barriers.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Touched {
    read: u64,
    written: u64,
    /// By atomic read-modify-write operations, which need no order among themselves.
    updated: u64,
}

impl Touched {
    fn union(self, other: Self) -> Self {
        Self {
            read: self.read | other.read,
            written: self.written | other.written,
            updated: self.updated | other.updated,
        }
    }

    fn conflicts_with(self, later: Self) -> bool {
        let one_way = |a: Self, b: Self| a.read & (b.written | b.updated) | a.written & b.updated;
        one_way(self, later) | one_way(later, self) != 0
    }
}

/// What an instruction means for the order of the lanes.
#[derive(Clone, Copy)]
enum Event {
    Access(Touched),
    Barrier,
    /// A SIMD-group barrier without memory flags. Kernels use it to steer Apple's scheduler, and
    /// it is worth keeping only after a write.
    Hint,
}

pub fn run(module: &mut Module, body: &mut Body) -> Result<()> {
    let cfg = Cfg::new(body);
    let events = events(module, body, &cfg);
    let mut before = SecondaryMap::<Block, Touched>::new();
    let (mut barriers, mut hints) = (EntitySet::<Inst>::new(), EntitySet::<Inst>::new());
    let mut changed = !events.is_empty();
    while std::mem::take(&mut changed) {
        barriers.clear();
        hints.clear();
        for &block in &cfg.order {
            let mut pending = before[block];
            for &(inst, event) in &events[block] {
                pending = match event {
                    Event::Access(touched) if pending.conflicts_with(touched) => {
                        barriers.insert(inst);
                        touched
                    }
                    Event::Access(touched) => pending.union(touched),
                    Event::Hint if pending.written == 0 => {
                        hints.insert(inst);
                        pending
                    }
                    Event::Barrier | Event::Hint => Touched::default(),
                };
            }
            for to in body[block].terminator.successors() {
                let merged = before[to].union(pending);
                changed |= merged != before[to] && cfg.rank(to) <= cfg.rank(block);
                before[to] = merged;
            }
        }
    }
    if barriers.is_empty() && hints.is_empty() {
        return Ok(());
    }
    rewrite(module, body, |b, inst, _| {
        if barriers.contains(inst) {
            barriers::simdgroup(b, THREADGROUP);
        }
        Ok(if hints.contains(inst) { Outcome::Remove } else { Outcome::Keep })
    })
}

fn events(module: &Module, body: &Body, cfg: &Cfg) -> SecondaryMap<Block, Vec<(Inst, Event)>> {
    let mut bits = SecondaryMap::<Object, u64>::new();
    let shared =
        module.objects.iter().filter(|(_, data)| matches!(data.kind, ObjectKind::Shared(_)));
    for (index, (object, _)) in shared.enumerate() {
        bits[object] = 1 << (index % 64);
    }
    let facts = (!bits.is_empty()).then(|| Facts::new(module, body, cfg));
    let touched = |data: &InstData| {
        let (facts, mut touched) = (facts.as_ref()?, Touched::default());
        for access in data.accesses(module, body) {
            let fact = facts.of(module, data.args[access.operand]);
            *match (access.reads, access.writes) {
                (true, true) => &mut touched.updated,
                (true, false) => &mut touched.read,
                (false, _) => &mut touched.written,
            } |= fact.objects().fold(0, |all, object| all | bits[object]);
        }
        (touched != Touched::default()).then_some(Event::Access(touched))
    };
    let mut events = SecondaryMap::<Block, Vec<_>>::new();
    for &block in &cfg.order {
        for (inst, data) in body[block].insts.iter().map(|&inst| (inst, &body[inst])) {
            let event = match data.op {
                Op::Intrinsic(Intrinsic::SimdgroupBarrier)
                    if module.bits(data.args[0]) == Some(0) =>
                {
                    Some(Event::Hint)
                }
                Op::Intrinsic(Intrinsic::SimdgroupBarrier | Intrinsic::ThreadgroupBarrier) => {
                    Some(Event::Barrier)
                }
                _ => touched(data),
            };
            if let Some(event) = event {
                events[block].push((inst, event));
            }
        }
    }
    events
}
