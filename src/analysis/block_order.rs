//! A linear order of blocks, and the regions between a branch and the block where its paths join.
//!
//! The order is topological but for back edges, and keeps each loop contiguous. So the *region* of
//! a branch can be found by always advancing the path that is furthest behind, until only one is
//! left. For `if (c) { A } else { B } C`, the region is `A` and `B`, and its *join* is `C`.

use super::sync::orders_threadgroup;
use crate::analysis::{Cfg, Dominators, Loop, Loops};
use crate::ir::{Block, Body, Edge, Inst, Module};
use cranelift_entity::SecondaryMap;
use std::collections::BTreeSet;

/// Every edge leads forward but one for each loop, from its last block to its first. A block stands
/// before every threadgroup barrier that does not lead to it, so what a thread does on its way to
/// an early return is done before the others pass the barrier that it skips.
pub struct BlockOrder {
    pub blocks: Vec<Block>,
    position: SecondaryMap<Block, usize>,
    /// The last block of the loop that each block heads. It only jumps back.
    pub latch: SecondaryMap<Block, Option<Block>>,
}

/// The blocks that some threads may run while others that shared a branch with them do not.
pub struct Region {
    pub branch: Block,
    pub blocks: Vec<Block>,
    /// Where all those threads meet again.
    pub join: Block,
}

impl Region {
    pub fn edges_to_join<'a>(&'a self, body: &'a Body) -> impl Iterator<Item = &'a Edge> {
        let sources = self.blocks.iter().chain([&self.branch]);
        let edges = sources.flat_map(|&block| &body[block].terminator.edges);
        edges.filter(|edge| edge.to == self.join)
    }

    /// The parameters of the join whose value depends on the path that a thread took through the
    /// region.
    pub fn chosen_by_path(&self, body: &Body) -> Vec<Inst> {
        let edges: Vec<_> = self.edges_to_join(body).collect();
        let differs =
            |&(at, _): &(usize, Inst)| edges.iter().any(|edge| edge.args[at] != edges[0].args[at]);
        let params = body[self.join].params.iter().copied().enumerate();
        params.filter(differs).map(|(_, param)| param).collect()
    }
}

impl BlockOrder {
    /// The body must be reducible, with `end` as its only exit and one latch for each loop.
    pub fn new(
        module: &Module,
        body: &Body,
        end: Block,
        latch: SecondaryMap<Block, Option<Block>>,
    ) -> Self {
        let cfg = Cfg::new(body);
        let loops = Loops::new(&cfg, &Dominators::new(&cfg));
        let (mut outermost, mut members) = (Vec::new(), SecondaryMap::<Loop, Vec<Block>>::new());
        for &block in cfg.order.iter().rev().filter(|&&block| block != end) {
            let own = loops.innermost(block);
            let heads = own.filter(|_| loops.is_header(block));
            match heads.map_or(own, |id| loops.all[id].parent) {
                Some(around) => members[around].push(block),
                None => outermost.push(block),
            }
        }
        let (mut blocks, mut stack) = (Vec::new(), outermost);
        while let Some(block) = stack.pop() {
            blocks.push(block);
            if let Some(id) = loops.innermost(block).filter(|_| loops.is_header(block)) {
                stack.append(&mut members[id]);
            }
        }
        sort_by_barriers(module, body, &cfg, &loops, &mut blocks);
        blocks.push(end);
        let mut position = cfg.table(0);
        (0..).zip(&blocks).for_each(|(at, &block)| position[block] = at);
        Self { blocks, position, latch }
    }

    pub fn position(&self, block: Block) -> usize {
        self.position[block]
    }

    /// How many loops hold the block at each position.
    pub fn loop_depths(&self) -> Vec<usize> {
        let mut open_latches = Vec::new();
        let depth = |&block: &Block| {
            open_latches.extend(self.latch[block]);
            let depth = open_latches.len();
            open_latches.pop_if(|latch| *latch == block);
            depth
        };
        self.blocks.iter().map(depth).collect()
    }

    /// The region of a block's terminator; `None` if `stops` holds for one of its blocks.
    pub fn region(
        &self,
        body: &Body,
        branch: Block,
        stops: impl Fn(Block) -> bool,
    ) -> Option<Region> {
        let targets =
            |block: Block| body[block].terminator.successors().map(|to| self.position[to]);
        let mut seen: BTreeSet<usize> = targets(branch).collect();
        let (mut pending, mut blocks) = (seen.clone(), Vec::new());
        loop {
            let block = self.blocks[pending.pop_first()?];
            if pending.is_empty() {
                return Some(Region { branch, blocks, join: block });
            }
            if stops(block) {
                return None;
            }
            blocks.push(block);
            pending.extend(targets(block).filter(|&to| seen.insert(to)));
        }
    }
}

/// Sorts blocks, in which each loop is contiguous, by the most threadgroup barriers that a thread
/// can have reached by their end. An outermost loop counts as one block.
fn sort_by_barriers(module: &Module, body: &Body, cfg: &Cfg, loops: &Loops, blocks: &mut [Block]) {
    let is_barrier = |&inst: &Inst| orders_threadgroup(module, &body[inst]);
    let starts_loop = |block| loops.depth(block) == 1 && loops.is_header(block);
    let mut reached = cfg.table(0_u32);
    for group in blocks.chunk_by(|_, &next| loops.depth(next) > 0 && !starts_loop(next)) {
        let before = cfg.incoming(group[0]).iter().map(|edge| reached[edge.from]).max();
        let own = group.iter().any(|&block| body[block].insts.iter().any(is_barrier));
        group.iter().for_each(|&block| reached[block] = before.unwrap_or(0) + u32::from(own));
    }
    blocks.sort_by_key(|&block| reached[block]);
}
