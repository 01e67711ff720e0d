//! Removes the branches and the blocks that do nothing.

use crate::analysis::Cfg;
use crate::ir::{Block, Body, Exit, compact_instructions};

/// Removes branches whose arms are empty, and joins each block to its only predecessor. Gives
/// whether a branch went, which may leave its condition dead. Instructions may get new ids.
pub fn join(body: &mut Body) -> bool {
    let mut removed = false;
    let mut cfg = Cfg::new(body);
    for &block in cfg.order.iter().rev() {
        let end = &body[block].terminator;
        let mut targets = end.edges.iter().map(|edge| {
            let next = &body[edge.to];
            let empty = next.params.is_empty()
                && next.insts.is_empty()
                && next.terminator.exit == Exit::Jump;
            if empty && edge.to != block { &next.terminator.edges[0] } else { edge }
        });
        if end.edges.len() > 1
            && let Some(first) = targets.next()
            && targets.all(|other| other == first)
        {
            let edge = first.clone();
            body[block].terminator.become_jump(edge);
            removed = true;
        }
    }
    if removed {
        cfg = Cfg::new(body);
    }
    let mut aliased = false;
    for &block in &cfg.order {
        while let Some(next) = only_successor(body, &cfg, block) {
            let absorbed = std::mem::take(&mut body[next]);
            let jump = std::mem::replace(&mut body[block].terminator, absorbed.terminator);
            for (&param, &arg) in absorbed.params.iter().zip(&jump.edges[0].args) {
                body.replace(param, arg);
                aliased = true;
            }
            body[block].insts.extend(absorbed.insts);
        }
    }
    for block in body.blocks.keys().filter(|&block| !cfg.is_reachable(block)) {
        body[block] = Default::default();
    }
    if aliased {
        body.resolve_aliases();
    }
    compact_instructions(body);
    removed
}

fn only_successor(body: &Body, cfg: &Cfg, block: Block) -> Option<Block> {
    let end = &body[block].terminator;
    let next = end.edges.first().filter(|_| end.exit == Exit::Jump)?.to;
    (next != block && cfg.incoming(next).len() == 1).then_some(next)
}
