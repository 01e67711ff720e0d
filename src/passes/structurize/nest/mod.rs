//! Lays a reducible graph out as nested constructs.
//!
//! A *scope* is a sequence of blocks in the output: the function, a loop's body, an arm of a selection,
//! or a guard. An edge that can be a break, a continue or a return jumps straight to its target. Any other
//! edge stays *pending*: its threads fall through the merge blocks around it until its target is laid out.
//!
//! A block is *ready* once all its incoming edges are pending, and goes into the innermost scope that holds
//! them all. If edges to other blocks are pending there too, it goes under a *guard*: an `if` on a
//! selector, which lets in only the threads that are bound for it.

mod edges;
mod state;

use super::placement::{self, Placement};
use crate::analysis::Cfg;
use crate::error::{Error, Result};
use crate::ir::{
    Block, BlockData, Body, Builder, ConstData, Exit, InstData, LoopHint, Merge, Module, Op,
    SsaVariable, Terminator, Type, Value,
};
use crate::limits;
use crate::passes::simplify::ssa;
use cranelift_entity::{PrimaryMap, SecondaryMap};
use edges::Route;
use state::{Kind, Layout, Region, Scope, Selection, When};
use std::cmp::Reverse;

/// Past this depth, the largest part of a construct is placed after it, under a guard, and not inside
/// it. What still nests is at most half as large, so depth then grows with the logarithm of size.
const DEEP: usize = 24;
/// A part of at most this many blocks nests at any depth.
const SMALL: usize = 6;

/// Rebuilds the blocks of `body`, and gives them in order. Every path must lead to `end`, if it ends.
pub fn lay_out(module: &mut Module, body: &mut Body, end: Block) -> Result<Vec<Block>> {
    let cfg = Cfg::new(body);
    let placements = placement::measure(body, &cfg, end);
    let owners = demote_params(body, &cfg);
    let old = std::mem::replace(&mut body.blocks, Body::default().blocks);
    let mut layout = Layout {
        escape: body.ssa_variables.push(Type::I32),
        builder: Builder::new(module, body, Block::ENTRY),
        old,
        placements,
        end,
        order: vec![Block::ENTRY],
        live: true,
        scopes: vec![Scope::default()],
        regions: vec![Region::new(0, [Block::ENTRY; 3])],
        clock: 0,
        arrivals: cfg.table(Default::default()),
        headers: SecondaryMap::new(),
    };
    layout.enter(Block::ENTRY);
    while let Some(scope) = layout.scopes.last_mut() {
        match scope.ready.pop() {
            Some(Reverse((_, block))) => layout.place(block),
            None => layout.close(),
        }
        if layout.scopes.len() > limits::CONTROL_NESTING + 1 {
            let limit = limits::CONTROL_NESTING;
            let message = format!("control flow nests past SPIR-V's limit of {limit} constructs");
            return Err(Error::limit(message).at(layout.builder.loc));
        }
    }
    let Layout { order, headers, .. } = layout;
    // A thread passes no loop header between leaving a block and arriving at the next, so only a
    // header's own parameters go round its loop, and every selector is clear there.
    let selectors = owners.len()..body.ssa_variables.len();
    ssa::rebuild(module, body, &|var, block| {
        let fresh = block == Block::ENTRY
            || headers[block].is_some_and(|old| Some(&old) != owners.get(var));
        let selects = selectors.contains(&(var.as_u32() as usize));
        fresh.then_some(if selects { ConstData::Zero } else { ConstData::Undef })
    });
    Ok(order)
}

/// Turns each block parameter into a variable, and gives the block of each.
fn demote_params(body: &mut Body, cfg: &Cfg) -> PrimaryMap<SsaVariable, Block> {
    let mut owners = PrimaryMap::new();
    for &block in &cfg.order {
        let params = std::mem::take(&mut body[block].params);
        for (index, &param) in params.iter().enumerate() {
            owners.push(block);
            let var = body.ssa_variables.push(body[param].ty);
            body[param].op = Op::Get(var);
            for incoming in cfg.incoming(block) {
                let arg = body[incoming.from].terminator.edges[incoming.edge as usize].args[index];
                body.append(incoming.from, InstData::new(Op::Set(var), Type::VOID, &[arg]));
            }
        }
        body[block].insts.splice(..0, params);
    }
    owners
}

impl Layout<'_> {
    fn new_blocks<const N: usize>(&mut self) -> [Block; N] {
        [(); N].map(|()| self.builder.body.add_block())
    }

    fn open(&mut self, block: Block, live: bool) {
        self.order.push(block);
        (self.builder.block, self.live) = (block, live);
    }

    /// Ends the newest block, if threads get that far.
    fn finish(&mut self, terminator: Terminator) {
        if std::mem::take(&mut self.live) {
            self.builder.end(Terminator { loc: self.builder.loc, ..terminator });
        }
    }

    fn push(&mut self, kind: Kind, hoists: bool) {
        self.clock += 1;
        self.scopes.push(Scope { kind, start: self.clock, hoists, ..Scope::default() });
    }

    fn too_deep_for(&self, block: Block) -> bool {
        self.scopes.len() > DEEP && self.placements[block].weight > SMALL
    }

    /// Lays out a ready block, under a guard if some threads here are bound elsewhere.
    fn place(&mut self, block: Block) {
        self.scope().pending -= self.placements[block].sources;
        if self.scope().pending > 0 {
            let bound_here = self.bound_for(block);
            let [inside, merge] = self.new_blocks();
            self.builder.body[self.builder.block].merge = Some(Merge::Selection(merge));
            self.finish(Terminator::branch(bound_here, inside, merge));
            self.push(Kind::Guard(merge), self.too_deep_for(block));
            self.open(inside, true);
        }
        self.enter(block);
    }

    fn enter(&mut self, block: Block) {
        let BlockData { insts, terminator, .. } = std::mem::take(&mut self.old[block]);
        self.builder.loc = terminator.loc;
        self.arrivals[block].entered = true;
        if self.placements[block].heads_loop {
            let [header, inside, continue_target, merge] = self.new_blocks();
            self.finish(Terminator::jump(header));
            self.open(header, true);
            self.finish(Terminator::jump(inside));
            self.open(inside, true);
            self.headers[header] = Some(block);
            self.regions.push(Region::new(self.scopes.len(), [header, continue_target, merge]));
            self.push(Kind::Loop, false);
        }
        self.builder.body[self.builder.block].insts.extend(insts);
        for to in terminator.successors() {
            if terminator.hint != LoopHint::None && self.arrivals[to].entered {
                self.regions[self.placements[to].depth + 1].hint = terminator.hint;
            }
        }
        match (&terminator.exit, terminator.operand, &terminator.edges[..]) {
            (Exit::Branch, Some(condition), [yes, no]) if !self.needs_arms([yes.to, no.to]) => {
                self.fork(condition, [yes.to, no.to]);
            }
            (_, Some(_), _) => self.select(terminator),
            (_, None, edges) => self.go(edges[0].to),
        }
    }

    /// Whether a block has no way in but one edge from the newest block, and stays in its loop.
    fn nests(&self, block: Block) -> bool {
        let Placement { sources, depth, .. } = self.placements[block];
        sources == 1 && depth == self.depth() && block != self.end && !self.arrivals[block].entered
    }

    /// Whether a two-way branch needs a selection. After a break or a continue, what is left of the
    /// threads just goes on.
    fn needs_arms(&self, targets: [Block; 2]) -> bool {
        match targets.map(|to| self.route(to)) {
            [Route::Return, _] | [_, Route::Return] => true,
            [Route::Fall, Route::Fall] => {
                targets.iter().all(|&to| self.nests(to))
                    || targets.iter().any(|&to| self.nests(to) && !self.too_deep_for(to))
            }
            _ => false,
        }
    }

    /// A two-way branch whose edges each break, continue or stay pending.
    fn fork(&mut self, condition: Value, [yes, no]: [Block; 2]) {
        let from = self.builder.block;
        let yes = self.take(yes, from, When::Is(condition, true));
        let no = self.take(no, from, When::Is(condition, false));
        match (yes, no) {
            (Route::Jump(yes), Route::Jump(no)) if yes == no => self.finish(Terminator::jump(yes)),
            (Route::Jump(yes), Route::Jump(no)) => {
                self.finish(Terminator::branch(condition, yes, no));
            }
            (Route::Jump(away), _) | (_, Route::Jump(away)) => {
                let [next] = self.new_blocks();
                let [yes, no] = if yes == Route::Fall { [next, away] } else { [away, next] };
                self.finish(Terminator::branch(condition, yes, no));
                self.open(next, true);
            }
            _ => {}
        }
    }

    /// Sends every thread of the newest block to `target`.
    fn go(&mut self, target: Block) {
        match self.take(target, self.builder.block, When::Always) {
            Route::Fall => {}
            Route::Jump(to) => self.finish(Terminator::jump(to)),
            Route::Return => self.finish(Terminator::ret(None)),
        }
    }

    fn select(&mut self, mut terminator: Terminator) {
        let mut edges: Vec<_> = terminator.successors().zip(0..).collect();
        edges.sort_unstable();
        let arms = edges.chunk_by(|a, b| a.0 == b.0);
        let mut arms: Vec<_> =
            arms.map(|arm| (arm[0].0, arm.iter().map(|e| e.1).collect())).collect();
        // A return first, then what has no code of its own here, and the heaviest last.
        arms.sort_by_key(|&(to, _)| {
            let weight = if self.nests(to) { self.placements[to].weight } else { 0 };
            Reverse((self.route(to) != Route::Return, weight))
        });
        let (header, [merge]) = (self.builder.block, self.new_blocks());
        let condition = terminator.operand.filter(|_| terminator.exit == Exit::Branch);
        terminator.edges.iter_mut().for_each(|edge| *edge = merge.into());
        self.builder.body[header].merge = Some(Merge::Selection(merge));
        self.finish(Terminator { hint: LoopHint::None, ..terminator });
        self.next_arm(Selection { header, merge, condition, arms, merges: false });
    }

    /// Opens the next arm of a selection, or else its merge.
    fn next_arm(&mut self, mut selection: Selection) {
        let Selection { header, merge, .. } = selection;
        while let Some((target, edges)) = selection.arms.pop() {
            let last = selection.arms.is_empty();
            // Where no other arm comes back, the last is simply what follows.
            let only = last && !selection.merges;
            let follows = only || (last && self.too_deep_for(target));
            match selection.condition {
                Some(_) if only => {
                    self.open(merge, true);
                    return self.go(target);
                }
                Some(condition)
                    if self.route(target) == Route::Fall && (follows || !self.nests(target)) =>
                {
                    self.take(target, header, When::Is(condition, edges[0] == 0));
                    selection.merges = true;
                }
                _ => {
                    let [arm] = self.new_blocks();
                    for index in edges {
                        self.builder.body[header].terminator.edges[index].to = arm;
                    }
                    self.push(Kind::Arm(selection), follows);
                    self.open(arm, true);
                    return self.go(target);
                }
            }
        }
        self.open(merge, selection.merges);
    }

    /// Ends the innermost scope, which has nothing more to lay out.
    fn close(&mut self) {
        let Some(Scope { kind, pending, .. }) = self.scopes.pop() else { return };
        match kind {
            Kind::Function => self.finish(Terminator::ret(None)),
            Kind::Loop => self.close_loop(),
            Kind::Guard(merge) => {
                self.scope().pending += pending;
                self.finish(Terminator::jump(merge));
                self.open(merge, true);
            }
            Kind::Arm(mut selection) => {
                self.scope().pending += pending;
                selection.merges |= self.live;
                self.finish(Terminator::jump(selection.merge));
                self.next_arm(selection);
            }
        }
    }

    fn close_loop(&mut self) {
        let Region { header, continue_target, merge, hint, reaches, .. } =
            self.regions.pop().expect("a loop is open");
        self.builder.body[header].merge = Some(Merge::Loop { merge, continue_target, hint });
        self.finish(Terminator::jump(continue_target));
        self.open(continue_target, true);
        self.finish(Terminator::jump(header));
        let depth = self.depth();
        self.open(merge, reaches <= depth);
        let outer = &mut self.regions[depth];
        let (staying, outer_merge) = (std::mem::take(&mut outer.arriving), outer.merge);
        outer.reaches = outer.reaches.min(reaches);
        self.scope().pending += staying;
        if reaches < depth && staying == 0 {
            self.finish(Terminator::jump(outer_merge));
        } else if reaches < depth {
            let (escapes, [next]) = (self.escapes(header), self.new_blocks());
            self.finish(Terminator::branch(escapes, outer_merge, next));
            self.open(next, true);
        }
    }
}
