//! The order in which waiting lanes get their turn, so that they reconverge.
//!
//! Blocks are numbered so that every forward edge ascends and each loop is contiguous. A back edge
//! waits at a number past its loop's last block. Always running the lowest number therefore joins
//! lanes at the end of a branch, at the end of an iteration, and after a loop.

use crate::ir::{Block, Body, Cfg};
use cranelift_entity::SecondaryMap;

#[derive(Default)]
pub struct Order {
    /// The reachable blocks.
    pub blocks: Vec<Block>,
    forward: SecondaryMap<Block, u32>,
    backward: SecondaryMap<Block, u32>,
}

impl Order {
    pub fn new(body: &Body) -> Self {
        let cfg = Cfg::new(body);
        let mut members = SecondaryMap::<Block, Vec<Block>>::new();
        let parents = enclosing_loops(&cfg);
        let mut stack = Vec::new();
        for &block in cfg.order.iter().rev() {
            match parents[block] {
                Some(header) => members[header].push(block),
                None => stack.push((block, false)),
            }
        }
        let (mut order, mut next) = (Self::default(), 0);
        while let Some((block, leaving)) = stack.pop() {
            if leaving {
                order.backward[block] = next;
            } else {
                order.forward[block] = next;
                stack.push((block, true));
                stack.extend(members[block].iter().map(|&member| (member, false)));
            }
            next += 1;
        }
        Self { blocks: cfg.order, ..order }
    }

    /// The number at which lanes that take this edge wait.
    pub fn turn(&self, from: Block, to: Block) -> u32 {
        if self.forward[to] > self.forward[from] { self.forward[to] } else { self.backward[to] }
    }
}

/// The header of the innermost loop around each block, a header's own loop apart.
fn enclosing_loops(cfg: &Cfg) -> SecondaryMap<Block, Option<Block>> {
    let mut parents = SecondaryMap::<Block, Option<Block>>::new();
    let mut outermost = parents.clone();
    let sources = |block| cfg.incoming(block).iter().map(|edge| edge.from);
    for &header in cfg.order.iter().rev() {
        let mut work: Vec<_> = sources(header).collect();
        while let Some(start) = work.pop() {
            if cfg.rank(start) <= cfg.rank(header) {
                continue;
            }
            let mut block = start;
            while let Some(outer) = outermost[block] {
                outermost[block] = Some(header);
                block = outer;
            }
            if block != header {
                (parents[block], outermost[block]) = (Some(header), Some(header));
                work.extend(sources(block));
            }
        }
    }
    parents
}
