//! Dead-code elimination.
//!
//! A value is live if an instruction that writes, a branch or a return depends on it. Every other
//! instruction and block parameter is removed, including cycles of them.

use crate::analysis::Cfg;
use crate::ir::{Block, Body, Effect, Inst, Op, Value};
use cranelift_entity::EntitySet;

pub fn remove(body: &mut Body) {
    let cfg = Cfg::new(body);
    let live = live_values(body, &cfg);
    for &block in &cfg.order {
        body[block].insts.retain(|&inst| live.contains(inst));
        if body[block].params.iter().all(|&param| live.contains(param)) {
            continue;
        }
        let params = std::mem::take(&mut body[block].params);
        for edge in cfg.incoming(block) {
            let mut params = params.iter();
            let args = &mut body[edge.from].terminator.edges[edge.edge as usize].args;
            args.retain(|_| params.next().is_some_and(|&param| live.contains(param)));
        }
        body[block].params = params.into_iter().filter(|&param| live.contains(param)).collect();
    }
}

fn live_values(body: &Body, cfg: &Cfg) -> EntitySet<Inst> {
    let mut homes = body.table((Block::ENTRY, 0));
    let mut pending: Vec<Value> = Vec::new();
    for &block in &cfg.order {
        for (index, &param) in (0..).zip(&body[block].params) {
            homes[param] = (block, index);
        }
        let effects =
            body[block].insts.iter().filter(|&&inst| body[inst].op.effect() == Effect::Writes);
        pending
            .extend(effects.map(|&inst| Value::Inst(inst)).chain(body[block].terminator.operand));
    }
    let mut live = EntitySet::with_capacity(body.insts.len());
    while let Some(value) = pending.pop() {
        let Some(inst) = value.as_inst().filter(|&inst| live.insert(inst)) else { continue };
        pending.extend_from_slice(&body[inst].args);
        if matches!(body[inst].op, Op::Param) {
            let (block, index) = homes[inst];
            let edges = cfg.incoming(block).iter();
            pending.extend(edges.map(|edge| body.edge(*edge).args[index as usize]));
        }
    }
    live
}
