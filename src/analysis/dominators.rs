//! The dominator tree, with dominance queries in constant time.
//!
//! Lengauer and Tarjan, "A Fast Algorithm for Finding Dominators in a Flowgraph", in its simple
//! form: near-linear on every graph, irreducible ones included.

use super::Cfg;
use crate::ir::Block;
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
        let mut tree = Self { parent: cfg.table(None), subtree: cfg.table(0..0) };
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

/// A block, among others in preorder. Its fields are indices of those.
#[derive(Clone, Copy)]
struct Node {
    /// The semidominator, once the block is done.
    semi: usize,
    /// Its parent in the search, or an ancestor further up once paths have been shortened.
    above: usize,
    /// The block of the least semidominator from here up to `above`, exclusive.
    least: usize,
    dominator: usize,
    /// The list of the blocks that this one semidominates, which 0 ends.
    first: usize,
    next: usize,
}

/// The rank of each block's immediate dominator, indexed by rank.
fn parents_by_rank(cfg: &Cfg) -> Vec<usize> {
    let rank = |block| cfg.rank(block) as usize;
    let (mut numbers, mut nodes) = (vec![0; cfg.order.len()], Vec::with_capacity(cfg.order.len()));
    for (number, &(block, from)) in cfg.preorder.iter().enumerate() {
        numbers[rank(block)] = number;
        let above = numbers[rank(from)];
        nodes.push(Node { semi: number, above, least: number, dominator: 0, first: 0, next: 0 });
    }
    let mut path = Vec::new();
    for (number, &(block, _)) in cfg.preorder.iter().enumerate().rev() {
        let mut below = nodes[number].first;
        while below != 0 {
            let least = least_above(&mut nodes, below, number, &mut path);
            nodes[below].dominator = if nodes[least].semi < number { least } else { number };
            below = nodes[below].next;
        }
        for edge in cfg.incoming(block) {
            let least = least_above(&mut nodes, numbers[rank(edge.from)], number, &mut path);
            nodes[number].semi = nodes[number].semi.min(nodes[least].semi);
        }
        let semi = nodes[number].semi;
        nodes[number].next = std::mem::replace(&mut nodes[semi].first, number);
    }
    let mut parents = vec![0; nodes.len()];
    for (number, &(block, _)) in cfg.preorder.iter().enumerate() {
        if nodes[number].dominator != nodes[number].semi {
            nodes[number].dominator = nodes[nodes[number].dominator].dominator;
        }
        parents[rank(block)] = rank(cfg.preorder[nodes[number].dominator].0);
    }
    parents
}

/// The block of the least semidominator among `start` and its ancestors that come after `current`.
fn least_above(nodes: &mut [Node], start: usize, current: usize, path: &mut Vec<usize>) -> usize {
    let mut top = start;
    while nodes[top].above > current {
        path.push(top);
        top = nodes[top].above;
    }
    while let Some(below) = path.pop() {
        let Node { above, least, .. } = nodes[top];
        if nodes[least].semi < nodes[nodes[below].least].semi {
            nodes[below].least = least;
        }
        (nodes[below].above, top) = (above, below);
    }
    nodes[start].least
}

#[test]
fn dominance_is_what_taking_a_block_away_shows() {
    use crate::ir::{Body, Terminator};
    for seed in 0..500 {
        let (mut random, mut body) = (fastrand::Rng::with_seed(seed), Body::default());
        let blocks: Vec<_> = (0..random.u8(1..24)).map(|_| body.add_block()).collect();
        for data in body.blocks.values_mut() {
            let edges = (0..random.u8(1..4)).map(|_| blocks[random.usize(..blocks.len())].into());
            data.terminator.edges.extend(edges);
        }
        let cfg = Cfg::new(&body);
        let dominators = Dominators::new(&cfg);
        for &above in &cfg.order {
            let mut cut = body.clone();
            cut[above].terminator = Terminator::default();
            let rest = Cfg::new(&cut);
            for &below in &cfg.order {
                let expected = above == below || !rest.is_reachable(below);
                assert_eq!(dominators.dominates(above, below), expected, "seed {seed}");
            }
        }
    }
}
