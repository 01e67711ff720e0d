//! What each value flows into: the instructions that use it, and the parameters that get it.

use super::Cfg;
use crate::ir::{Body, Inst, Value};
use cranelift_entity::SecondaryMap;

/// A snapshot of the reachable code, as one linked list for each value.
pub struct Users {
    /// Places in `links`, counted from 1; 0 ends a list.
    first: SecondaryMap<Inst, u32>,
    links: Vec<(Inst, u32)>,
}

impl Users {
    pub fn new(body: &Body, cfg: &Cfg) -> Self {
        let (mut first, mut links) = (body.table(0), Vec::with_capacity(body.insts.len()));
        let mut add = |user: Inst, value: &Value| {
            if let Value::Inst(value) = *value {
                links.push((user, first[value]));
                first[value] = links.len() as u32;
            }
        };
        for &block in &cfg.order {
            for &inst in &body[block].insts {
                body[inst].args.iter().for_each(|arg| add(inst, arg));
            }
            for edge in &body[block].terminator.edges {
                body[edge.to].params.iter().zip(&edge.args).for_each(|(&to, arg)| add(to, arg));
            }
        }
        Self { first, links }
    }

    pub fn of(&self, value: Inst) -> impl Iterator<Item = Inst> {
        let link = |index: u32| Some(self.links[index.checked_sub(1)? as usize]);
        std::iter::successors(link(self.first[value]), move |it| link(it.1)).map(|it| it.0)
    }
}
