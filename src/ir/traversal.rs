//! Depth-first walks over the blocks of a body.

use super::{Block, Body};
use cranelift_entity::EntityRef;
use std::ops::Range;

/// The reachable blocks, each after its dominators, and a block's first successor before its second.
pub fn reverse_postorder(body: &Body) -> Vec<Block> {
    Successors::new(body).depth_first(|_, _| {})
}

/// The targets of every block's edges, side by side.
///
/// A walk jumps among blocks, and in a large body each jump would miss the processor's cache. This
/// table is a tenth of the size of the blocks, and is filled by reading them in order.
pub struct Successors {
    /// Where each block's targets start, and where the last block's end.
    starts: Vec<u32>,
    targets: Vec<Block>,
}

impl Successors {
    pub fn new(body: &Body) -> Self {
        let mut starts = Vec::with_capacity(body.blocks.len() + 1);
        let mut targets = Vec::with_capacity(2 * body.blocks.len());
        starts.push(0);
        for block in body.blocks.values() {
            block.terminator.successors().for_each(|to| targets.push(to));
            starts.push(targets.len() as u32);
        }
        Self { starts, targets }
    }

    fn places(&self, block: Block) -> Range<usize> {
        self.starts[block.index()] as usize..self.starts[block.index() + 1] as usize
    }

    pub fn of(&self, block: Block) -> &[Block] {
        &self.targets[self.places(block)]
    }

    /// Gives the reverse postorder, and calls `meet` with each block that the search enters and its
    /// parent in the search tree.
    pub fn depth_first(&self, mut meet: impl FnMut(Block, Block)) -> Vec<Block> {
        let mut seen = vec![false; self.starts.len()];
        let mut order = Vec::with_capacity(self.starts.len());
        let mut stack = Vec::with_capacity(self.starts.len());
        stack.push((Block::ENTRY, self.of(Block::ENTRY).iter()));
        seen[Block::ENTRY.index()] = true;
        while let Some((block, targets)) = stack.last_mut() {
            match targets.next_back() {
                Some(to) if std::mem::replace(&mut seen[to.index()], true) => {}
                Some(&to) => {
                    meet(to, *block);
                    stack.push((to, self.of(to).iter()));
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
}
