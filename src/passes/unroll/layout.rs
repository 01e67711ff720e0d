//! Lays the turns of loops end to end.
//!
//! The copies go in front of the loop, which is right whatever the count. Folding then finds that the
//! loop itself is never reached.

use super::counted::CountedLoops;
use crate::analysis::{Cfg, Loop};
use crate::ir::{Block, Body, Inst, InstData, LoopHint, Op, SsaVariable, Type, Value};
use cranelift_entity::{EntitySet, SecondaryMap};

struct Chosen {
    /// In reverse postorder, so the header comes first.
    blocks: Vec<Block>,
    turns: u64,
}

/// Unrolls the innermost of the counted loops with these headers. The body has SSA variables afterwards.
pub fn unroll(body: &mut Body, loops: &CountedLoops, headers: &EntitySet<Block>) {
    let chosen = innermost(loops, headers);
    pass_results_in_variables(body, &loops.cfg, &chosen);
    // Later loops come first, so the copies of a loop that leads into one get the new edge.
    chosen.iter().for_each(|it| it.lay_out(body, &loops.cfg));
}

fn innermost(loops: &CountedLoops, headers: &EntitySet<Block>) -> Vec<Chosen> {
    let (mut chosen, mut waits) = (Vec::<Chosen>::new(), EntitySet::new());
    // For a loop that is chosen, and those inside it, its place in `chosen`.
    let mut places = SecondaryMap::<Loop, Option<usize>>::new();
    for (id, data) in loops.nest.all.iter() {
        let is_open = !waits.contains(id);
        let counted = loops.counted[id].filter(|it| is_open && headers.contains(it.header));
        places[id] = counted.map(|_| chosen.len());
        chosen.extend(counted.map(|it| Chosen { blocks: Vec::new(), turns: it.turns }));
        waits.extend(data.parent.filter(|_| counted.is_some() || !is_open));
    }
    for (id, data) in loops.nest.all.iter().rev() {
        places[id] = places[id].or_else(|| places[data.parent?]);
    }
    for &block in &loops.cfg.order {
        if let Some(place) = loops.nest.innermost(block).and_then(|id| places[id]) {
            chosen[place].blocks.push(block);
        }
    }
    chosen
}

/// Makes each use of a loop's value outside that loop read a variable, which every turn can set.
fn pass_results_in_variables(body: &mut Body, cfg: &Cfg, chosen: &[Chosen]) {
    let mut loop_of_block = SecondaryMap::<Block, Option<usize>>::new();
    let mut loop_of_value = SecondaryMap::<Inst, Option<usize>>::new();
    for (index, &block) in
        chosen.iter().enumerate().flat_map(|(i, it)| it.blocks.iter().map(move |b| (i, b)))
    {
        loop_of_block[block] = Some(index);
        body[block]
            .params
            .iter()
            .chain(&body[block].insts)
            .for_each(|&it| loop_of_value[it] = Some(index));
    }
    let mut variables = SecondaryMap::<Inst, Option<SsaVariable>>::new();
    for &block in &cfg.order {
        let mut read = |body: &mut Body, value: Value| match value {
            Value::Inst(inst)
                if loop_of_value[inst].is_some_and(|it| Some(it) != loop_of_block[block]) =>
            {
                let ty = body[inst].ty;
                let variable = *variables[inst].get_or_insert_with(|| body.ssa_variables.push(ty));
                body.append(block, InstData::new(Op::Get(variable), ty, &[])).into()
            }
            _ => value,
        };
        for inst in std::mem::take(&mut body[block].insts) {
            for operand in 0..body[inst].args.len() {
                body[inst].args[operand] = read(body, body[inst].args[operand]);
            }
            body[block].insts.push(inst);
        }
        let mut end = std::mem::take(&mut body[block].terminator);
        end.uses_mut().for_each(|value| *value = read(body, *value));
        body[block].terminator = end;
    }
    for &block in chosen.iter().flat_map(|it| &it.blocks) {
        for inst in [&body[block].params[..], &body[block].insts].concat() {
            if let Some(variable) = variables[inst] {
                body.append(block, InstData::new(Op::Set(variable), Type::VOID, &[inst.into()]));
            }
        }
    }
}

impl Chosen {
    fn lay_out(&self, body: &mut Body, cfg: &Cfg) {
        let header = self.blocks[0];
        let first = (0..self.turns).fold(header, |next, _| self.copy(body, next));
        for entry in cfg.incoming(header).iter().filter(|it| cfg.rank(it.from) < cfg.rank(header)) {
            body[entry.from].terminator.edges[entry.edge as usize].to = first;
        }
    }

    /// Copies one turn, which goes on to `next`. Gives the copy of the header.
    fn copy(&self, body: &mut Body, next: Block) -> Block {
        let mut blocks = hashbrown::HashMap::new();
        let mut values = hashbrown::HashMap::<Value, Value>::new();
        for &block in &self.blocks {
            let copy = body.add_block();
            blocks.insert(block, copy);
            for param in body[block].params.clone() {
                values.insert(param.into(), body.add_param(copy, body[param].ty).into());
            }
            for inst in body[block].insts.clone() {
                let mut data = body[inst].clone();
                data.args.iter_mut().for_each(|arg| *arg = *values.get(arg).unwrap_or(arg));
                values.insert(inst.into(), body.append(copy, data).into());
            }
        }
        for &block in &self.blocks {
            let mut end = body[block].terminator.clone();
            end.uses_mut().for_each(|value| *value = *values.get(value).unwrap_or(value));
            for edge in &mut end.edges {
                if edge.to == self.blocks[0] {
                    (edge.to, end.hint) = (next, LoopHint::None);
                } else {
                    edge.to = *blocks.get(&edge.to).unwrap_or(&edge.to);
                }
            }
            body[blocks[&block]].terminator = end;
        }
        blocks[&self.blocks[0]]
    }
}
