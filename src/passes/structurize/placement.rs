//! Decides in which loop each block of a reducible graph is laid out, and measures what else the layout
//! needs to know about it.

use crate::analysis::Loop;
use crate::analysis::{Cfg, Dominators, Loops};
use crate::ir::{Block, Body, Exit, Inst, MemoryUse};
use cranelift_entity::SecondaryMap;

#[derive(Clone, Copy, Default)]
pub struct Placement {
    /// How many loops the block is laid out in, apart from one that it heads.
    pub depth: usize,
    pub heads_loop: bool,
    /// How many blocks lead to it by an edge that is no back edge.
    pub sources: usize,
    /// How many blocks it dominates; 0 for an exit that is laid out in its loop.
    pub weight: usize,
}

pub fn measure(body: &Body, cfg: &Cfg, end: Block) -> SecondaryMap<Block, Placement> {
    let dominators = Dominators::new(cfg);
    let loops = Loops::new(cfg, &dominators);
    let mut placements = cfg.table(Placement::default());
    let mut exits = SecondaryMap::<Loop, Vec<Block>>::new();
    for &block in &cfg.order {
        let heads_loop = loops.is_header(block);
        let depth = loops.depth(block) as usize - usize::from(heads_loop);
        let mut sources = 0;
        for edges in cfg.incoming(block).chunk_by(|a, b| a.from == b.from) {
            let from = edges[0].from;
            sources += usize::from(cfg.rank(from) < cfg.rank(block));
            if let Some(left) = loops.innermost(from)
                && loops.depth(from) as usize > depth
                && loops.all[left].header != block
                && block != end
                && exits[left].last() != Some(&block)
            {
                exits[left].push(block);
            }
        }
        let weight = dominators.subtree(block).len();
        placements[block] = Placement { depth, heads_loop, sources, weight };
    }
    for (left, exits) in exits.iter() {
        for block in inner_exits(body, &placements, exits, end) {
            placements[block].depth = loops.all[left].depth as usize;
            placements[block].weight = 0;
        }
    }
    placements
}

/// The exits of a loop to lay out inside it, as in `if (c) { x = 1; break; }`, so that no selector
/// has to choose among them afterwards. A block that involves other threads stays outside,
/// where they have reconverged.
fn inner_exits(
    body: &Body,
    placements: &SecondaryMap<Block, Placement>,
    exits: &[Block],
    end: Block,
) -> Vec<Block> {
    // Inside the loop, threads that leave in different iterations run the exit apart. That would
    // change what a convergent instruction does, and issue an image instruction once for each.
    let alone = |&inst: &Inst| {
        let info = body[inst].op.info();
        !info.convergence.is_convergent() && !matches!(info.memory, MemoryUse::Untracked)
    };
    let movable = exits.iter().copied().filter(|&block| {
        placements[block].sources == 1
            && !placements[block].heads_loop
            && body[block].terminator.exit == Exit::Jump
            && body[block].insts.iter().all(alone)
    });
    let (mut inner, breaks): (Vec<_>, Vec<_>) =
        movable.partition(|&block| body[block].terminator.edges[0].to == end);
    match exits.len() - inner.len() {
        // One exit can follow the loop without a selector. Let it be the longest.
        0 => {
            inner.sort_by_key(|&block| body[block].insts.len());
            inner.pop();
        }
        1 => {}
        _ => inner.extend(breaks),
    }
    inner
}
