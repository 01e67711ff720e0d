//! The control-flow graph of a body: block order and predecessors.

use crate::ir::{Block, Body, Incoming, Inst, InstData, Successors, reverse_postorder};
use cranelift_entity::{EntityRef, SecondaryMap};

/// A snapshot of the reachable blocks. It goes stale when an edge changes.
pub struct Cfg {
    /// Reverse postorder: a block comes after every block that dominates it.
    pub order: Vec<Block>,
    /// The blocks as the same search first met them, each with the block that led to it.
    pub(super) preorder: Vec<(Block, Block)>,
    rank: SecondaryMap<Block, u32>,
    /// The edges, ordered by their targets, and where those into each block start.
    incoming: Vec<Incoming>,
    starts: Vec<u32>,
}

impl Cfg {
    pub fn new(body: &Body) -> Self {
        let (successors, count) = (Successors::new(body), body.blocks.len());
        let mut preorder = Vec::with_capacity(count);
        preorder.push((Block::ENTRY, Block::ENTRY));
        let order = successors.depth_first(|block, from| preorder.push((block, from)));
        let mut rank = SecondaryMap::with_default(u32::MAX);
        rank.resize(count);
        let mut starts = vec![0; count + 1];
        for (position, &from) in (0..).zip(&order) {
            rank[from] = position;
            successors.of(from).iter().for_each(|to| starts[to.index()] += 1);
        }
        // Each count becomes the end of the block's edges, and moves to their start as they are placed.
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut incoming = vec![Incoming { from: Block::ENTRY, edge: 0 }; total as usize];
        for &from in order.iter().rev() {
            for (edge, to) in successors.of(from).iter().enumerate().rev() {
                starts[to.index()] -= 1;
                incoming[starts[to.index()] as usize] = Incoming { from, edge: edge as u32 };
            }
        }
        Self { order, preorder, rank, incoming, starts }
    }

    /// A table with this value for each block.
    pub fn table<T: Clone>(&self, default: T) -> SecondaryMap<Block, T> {
        let mut table = SecondaryMap::with_default(default);
        table.resize(self.starts.len() - 1);
        table
    }

    /// A reachable block's position in [`Self::order`].
    pub fn rank(&self, block: Block) -> u32 {
        self.rank[block]
    }

    /// Every reachable instruction, definitions before their uses. Parameters are left out.
    pub fn instructions<'a>(&'a self, body: &'a Body) -> impl Iterator<Item = Inst> + Clone + 'a {
        self.order.iter().flat_map(|&block| &body[block].insts).copied()
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.rank[block] != u32::MAX
    }

    /// The edges from reachable blocks into this one.
    pub fn incoming(&self, block: Block) -> &[Incoming] {
        match self.starts.get(block.index()..) {
            Some(&[start, end, ..]) => &self.incoming[start as usize..end as usize],
            _ => &[],
        }
    }
}

/// Every reachable instruction of a body, for a caller that has no [`Cfg`].
pub fn instructions(body: &Body) -> impl Iterator<Item = &InstData> {
    let blocks = reverse_postorder(body).into_iter();
    blocks.flat_map(|block| &body[block].insts).map(|&inst| &body[inst])
}
