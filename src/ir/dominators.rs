//! The dominator tree, with dominance queries in constant time.
//!
//! Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm".

use super::{Block, Cfg};
use cranelift_entity::SecondaryMap;
use std::ops::Range;

pub struct Dominators {
    parent: SecondaryMap<Block, Option<Block>>,
    /// The preorder numbers of the block's subtree, its own first.
    subtree: SecondaryMap<Block, Range<u32>>,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Self {
        let parents = parents_by_rank(cfg);
        let mut sizes = vec![1; parents.len()];
        for rank in (1..parents.len()).rev() {
            sizes[parents[rank]] += sizes[rank];
        }
        let mut tree = Self { parent: SecondaryMap::new(), subtree: SecondaryMap::new() };
        tree.subtree[Block::ENTRY] = 0..sizes[0];
        let mut next_free = vec![1; parents.len()];
        for (rank, &block) in cfg.order.iter().enumerate().skip(1) {
            let start = next_free[parents[rank]];
            next_free[parents[rank]] += sizes[rank];
            next_free[rank] = start + 1;
            tree.subtree[block] = start..start + sizes[rank];
            tree.parent[block] = Some(cfg.order[parents[rank]]);
        }
        tree
    }

    /// The immediate dominator; `None` for the entry and for unreachable blocks.
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.parent[block]
    }

    /// The preorder numbers of the blocks that this one dominates, its own first.
    pub fn subtree(&self, block: Block) -> Range<u32> {
        self.subtree[block].clone()
    }

    /// Whether every path to the reachable block `below` passes `above`. A block dominates itself.
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        self.subtree[above].contains(&self.subtree[below].start)
    }
}

/// The rank of each block's immediate dominator, indexed by rank.
fn parents_by_rank(cfg: &Cfg) -> Vec<usize> {
    const UNKNOWN: usize = usize::MAX;
    let mut parents = vec![UNKNOWN; cfg.order.len()];
    parents[0] = 0;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (rank, &block) in cfg.order.iter().enumerate().skip(1) {
            // Latest first: a chain of blocks that all jump here is then walked once.
            let sources = cfg.incoming(block).iter().rev().map(|edge| cfg.rank(edge.from) as usize);
            let common = sources.filter(|&from| parents[from] != UNKNOWN).reduce(|mut a, mut b| {
                while a != b {
                    if a > b { a = parents[a] } else { b = parents[b] }
                }
                a
            });
            let common = common.expect("a block's first predecessor comes before it");
            changed |= std::mem::replace(&mut parents[rank], common) != common;
        }
    }
    parents
}
