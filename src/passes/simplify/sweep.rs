//! Folds constants and merges equal values (value numbering), in one *sweep* over a body.
//!
//! A sweep visits the blocks in reverse postorder, and folds parameters, instructions and branches
//! together. It follows only the edges that are still taken, so a whole chain of constant branches goes in
//! one sweep.

use crate::analysis::{Cfg, Dominators};
use crate::ir::{
    Block, Body, Builder, Effect, Flags, Incoming, Inst, InstData, Module, Op, Type, Value,
};
use cranelift_entity::SecondaryMap;
use hashbrown::{DefaultHashBuilder, HashTable};
use std::hash::BuildHasher;

struct Sweep<'a> {
    b: Builder<'a>,
    cfg: Cfg,
    dominators: Dominators,
    /// The edges into each block that are still taken, from the blocks walked so far.
    taken: SecondaryMap<Block, smallvec::SmallVec<[Incoming; 2]>>,
    /// The latest instruction to compute each pure value, and its block.
    known: HashTable<(Inst, Block)>,
    hasher: DefaultHashBuilder,
}

/// Gives whether another sweep may find more.
pub fn run(module: &mut Module, body: &mut Body) -> bool {
    let cfg = Cfg::new(body);
    let dominators = Dominators::new(&cfg);
    let count = cfg.order.iter().map(|&block| body[block].insts.len()).sum();
    let (b, known) = (Builder::new(module, body, Block::ENTRY), HashTable::with_capacity(count));
    let (taken, hasher) = (cfg.table(Default::default()), Default::default());
    let mut sweep = Sweep { b, cfg, dominators, taken, known, hasher };
    let (mut headers, mut waiting) = (Vec::new(), Vec::new());
    for rank in 0..sweep.cfg.order.len() {
        let block = sweep.cfg.order[rank];
        let later = |edge: &&Incoming| sweep.cfg.rank(edge.from) as usize >= rank;
        let ahead: Vec<_> = sweep.cfg.incoming(block).iter().filter(later).copied().collect();
        let side_entry = ahead.iter().any(|edge| !sweep.dominators.dominates(block, edge.from));
        if rank > 0 && sweep.taken[block].is_empty() && !side_entry {
            continue;
        }
        sweep.fold_params(block, &ahead);
        if !ahead.is_empty() {
            headers.push(block);
        }
        sweep.fold_block(block, &mut waiting);
    }
    let mut again = false;
    for &block in headers.iter().rev() {
        again |= sweep.fold_params(block, &[]);
    }
    // Only a header's parameters are replaced after the walk has passed their uses.
    if again {
        sweep.b.body.resolve_aliases();
    }
    again
}

impl Sweep<'_> {
    /// Replaces each parameter that gets the same value from every edge: those taken so far, and those
    /// `ahead`, which come from blocks that the sweep has yet to visit.
    fn fold_params(&mut self, block: Block, ahead: &[Incoming]) -> bool {
        let mut changed = false;
        'params: for index in 0..self.b.body[block].params.len() {
            let param = self.b.body[block].params[index];
            let (mut only, mut undefined) = (None, None);
            for edge in self.taken[block].iter().chain(ahead) {
                let arg = self.b.body[edge.from].terminator.edges[edge.edge as usize].args[index];
                let arg = self.b.body.resolve(arg);
                if self.b.is_undef(arg) && self.b.types().space(self.b.ty(arg)).is_none() {
                    undefined = Some(arg);
                } else if arg != param.into() && *only.get_or_insert(arg) != arg {
                    continue 'params;
                }
            }
            // An instruction that arrives on some edges only need not dominate the block.
            let value = match (only, undefined) {
                (Some(Value::Inst(_)), Some(_)) | (None, None) => continue,
                (Some(value), _) | (None, Some(value)) => value,
            };
            let entered_ahead = self.taken[block].is_empty();
            if matches!(self.b.body[param].op, Op::Param) && !entered_ahead {
                self.b.body.replace(param, value);
                changed = true;
            }
        }
        changed
    }

    /// `waiting` is an empty list, which is lent so that no block has to allocate one.
    fn fold_block(&mut self, block: Block, waiting: &mut Vec<Inst>) {
        self.b.block = block;
        waiting.append(&mut self.b.body[block].insts);
        for inst in waiting.drain(..) {
            self.b.body.resolve_args(inst);
            match self.fold_inst(inst, block) {
                Some(value) => self.b.body.replace(inst, value),
                None => self.b.body[block].insts.push(inst),
            }
        }
        let mut end = std::mem::take(&mut self.b.body[block].terminator);
        for value in end.uses_mut() {
            *value = self.b.body.resolve(*value);
        }
        self.b.fold_terminator(&mut end);
        for (edge, to) in (0..).zip(end.successors()) {
            self.taken[to].push(Incoming { from: block, edge });
        }
        self.b.end(end);
    }

    /// The value that replaces an instruction, if any. A store of an undefined number is replaced
    /// too, which removes it.
    fn fold_inst(&mut self, inst: Inst, block: Block) -> Option<Value> {
        let data = &self.b.body[inst];
        if let Op::Store { .. } = data.op {
            return Some(data.args[1]).filter(|&stored| {
                self.b.is_undef(stored) && self.b.types().space(self.b.ty(stored)).is_none()
            });
        }
        if data.op.effect() != Effect::Pure {
            return None;
        }
        let data = data.clone();
        self.b.loc = data.loc;
        if let Some(value) = self.b.with_flags(data.flags, |b| b.fold(data.op, data.ty, &data.args))
        {
            return Some(value);
        }
        let (body, hash) = (&*self.b.body, |data: &InstData| self.hasher.hash_one(key(data)));
        let same = |&(other, _): &(Inst, Block)| key(&body[other]) == key(&data);
        let known = self.known.entry(hash(&data), same, |&(other, _)| hash(&body[other]));
        let known = known.or_insert((inst, block)).into_mut();
        if !self.dominators.dominates(known.1, block) {
            *known = (inst, block);
        }
        (known.0 != inst).then_some(known.0.into())
    }
}

/// What two pure instructions that give the same value have in common.
fn key(data: &InstData) -> (Op, Type, Flags, &[Value]) {
    (data.op, data.ty, data.flags, &data.args)
}
