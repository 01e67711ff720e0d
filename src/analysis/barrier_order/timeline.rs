//! A body reduced to its accesses and barriers, and the flow of a state through them.

use super::access_set::AccessSet;
use super::overlap::Footprint;
use crate::analysis::Cfg;
use crate::analysis::dataflow::{Direction, solve_blocks};
use crate::analysis::points_to::{PointsTo, Root};
use crate::analysis::sync::{BarrierSpan, MemFlags, barrier_span};
use crate::ir::{Block, Body, Flags, Inst, Module};
use cranelift_entity::SecondaryMap;
use std::ops::Range;

/// One instruction's use of one pointer.
#[derive(Clone, Copy)]
pub struct SharedAccess {
    pub touched: AccessSet,
    pub footprint: Footprint,
    /// It is one lane's share of an async copy. Those need no order among themselves.
    pub is_unordered: bool,
}

#[derive(Clone)]
pub enum Event {
    /// A range of [`Timeline::accesses`]. A copy makes two accesses.
    Accesses(Range<usize>),
    /// A barrier, with its `mem_flags` if they are constant.
    Barrier(BarrierSpan, Option<MemFlags>),
}

pub struct Timeline<'a> {
    body: &'a Body,
    cfg: &'a Cfg,
    events: SecondaryMap<Block, Vec<(Inst, Event)>>,
    /// The accesses to objects that the body writes somewhere. No other can be in a conflict.
    pub accesses: Vec<SharedAccess>,
}

impl<'a> Timeline<'a> {
    /// `bit` gives a root's bit in an [`AccessSet`], or 0 to ignore it. Without `points_to`, the
    /// timeline has only barriers.
    pub fn new(
        module: &Module,
        body: &'a Body,
        cfg: &'a Cfg,
        points_to: Option<&PointsTo>,
        bit: impl Fn(Root) -> u64,
    ) -> Self {
        let mut accesses = Vec::new();
        if let Some(points_to) = points_to {
            for (inst, data) in cfg.instructions(body).map(|inst| (inst, &body[inst])) {
                for access in data.accesses(module, body) {
                    let pointer = data.args[access.operand];
                    let roots = points_to.of(module, pointer).roots;
                    let touched = AccessSet::of(&access, roots.iter().map(&bit));
                    let footprint = Footprint { pointer, bytes: access.bytes };
                    let is_unordered = data.flags.contains(Flags::UNORDERED);
                    accesses.push((inst, SharedAccess { touched, footprint, is_unordered }));
                }
            }
        }
        let changed = accesses.iter().fold(0, |all, (_, access)| all | access.touched.changed());
        accesses.retain(|(_, access)| access.touched.objects() & changed != 0);

        let (mut events, mut next) = (SecondaryMap::<Block, Vec<_>>::new(), 0);
        for &block in &cfg.order {
            for &inst in &body[block].insts {
                let own =
                    next..next + accesses[next..].iter().take_while(|it| it.0 == inst).count();
                next = own.end;
                if let Some(span) = barrier_span(body[inst].op) {
                    events[block]
                        .push((inst, Event::Barrier(span, MemFlags::of(module, &body[inst]))));
                } else if !own.is_empty() {
                    events[block].push((inst, Event::Accesses(own)));
                }
            }
        }
        Self { body, cfg, events, accesses: accesses.into_iter().map(|(_, it)| it).collect() }
    }

    /// What some accesses touch together.
    pub fn touched(&self, accesses: impl Iterator<Item = usize>) -> AccessSet {
        accesses.fold(AccessSet::default(), |all, index| all.union(self.accesses[index].touched))
    }

    /// Carries a state through the events, along every path, to its fixed point. The last call of
    /// `step` for each event has the final state.
    pub fn propagate<State: Clone + Default>(
        &self,
        direction: Direction,
        join: impl Fn(&mut State, &State) -> bool,
        mut step: impl FnMut(&mut State, Inst, &Event),
    ) {
        if self.events.is_empty() {
            return;
        }
        solve_blocks(self.body, self.cfg, direction, join, |block, state| {
            let events = self.events[block].iter();
            let step = |(inst, event): &(Inst, Event)| step(state, *inst, event);
            match direction {
                Direction::Forward => events.for_each(step),
                Direction::Backward => events.rev().for_each(step),
            }
        });
    }
}
