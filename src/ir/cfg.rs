//! The control-flow graph of a body: block order and predecessors.

use super::{Block, Body};
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

/// One edge into a block: the block that it leaves, and its index in that block's terminator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Incoming {
    pub from: Block,
    pub edge: u32,
}

/// A snapshot of the reachable blocks. It goes stale when an edge changes.
pub struct Cfg {
    /// Reverse postorder: a block comes after every block that dominates it.
    pub order: Vec<Block>,
    /// The blocks as the same search first met them, each with the block that led to it.
    pub(super) preorder: Vec<(Block, Block)>,
    rank: SecondaryMap<Block, u32>,
    incoming: SecondaryMap<Block, SmallVec<[Incoming; 2]>>,
}

impl Cfg {
    pub fn new(body: &Body) -> Self {
        let mut preorder = vec![(Block::ENTRY, Block::ENTRY)];
        let order = search(body, |block, from| preorder.push((block, from)));
        let mut rank = SecondaryMap::with_default(u32::MAX);
        let mut incoming = SecondaryMap::<Block, SmallVec<_>>::with_capacity(body.blocks.len());
        for (position, &from) in (0..).zip(&order) {
            rank[from] = position;
            for (edge, to) in (0..).zip(body[from].terminator.successors()) {
                incoming[to].push(Incoming { from, edge });
            }
        }
        Self { order, preorder, rank, incoming }
    }

    /// A reachable block's position in [`Self::order`].
    pub fn rank(&self, block: Block) -> u32 {
        self.rank[block]
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.rank[block] != u32::MAX
    }

    /// The edges from reachable blocks into this one.
    pub fn incoming(&self, block: Block) -> &[Incoming] {
        &self.incoming[block]
    }
}

/// The reachable blocks, each after its dominators, and a block's first successor before its second.
pub fn reverse_postorder(body: &Body) -> Vec<Block> {
    search(body, |_, _| {})
}

fn search(body: &Body, mut meet: impl FnMut(Block, Block)) -> Vec<Block> {
    let mut seen = SecondaryMap::<Block, bool>::with_capacity(body.blocks.len());
    let mut order = Vec::new();
    let mut stack = vec![(Block::ENTRY, body[Block::ENTRY].terminator.edges.iter())];
    seen[Block::ENTRY] = true;
    while let Some((block, edges)) = stack.last_mut() {
        match edges.next_back() {
            Some(edge) if std::mem::replace(&mut seen[edge.to], true) => {}
            Some(edge) => {
                meet(edge.to, *block);
                stack.push((edge.to, body[edge.to].terminator.edges.iter()));
            }
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}
