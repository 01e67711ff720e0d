//! The nest of natural loops, in near-linear time.
//!
//! A loop is a header and the blocks that it dominates and that lead back to it. A cycle with
//! several entries is no loop until `passes::structurize::make_reducible` has given it a header.

use super::{Cfg, Dominators};
use crate::ir::{Block, id};
use cranelift_entity::{PrimaryMap, SecondaryMap};
use ena::unify::{InPlaceUnificationTable, NoError, UnifyKey, UnifyValue};

id!(
    /// A natural loop. It is numbered before the loops around it.
    Loop, "loop"
);

#[derive(Clone, Debug)]
pub struct LoopData {
    pub header: Block,
    pub parent: Option<Loop>,
    /// 1 for an outermost loop.
    pub depth: u32,
}

pub struct Loops {
    pub all: PrimaryMap<Loop, LoopData>,
    innermost: SecondaryMap<Block, Option<Loop>>,
}

impl Loops {
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Self {
        let mut loops = Self { all: PrimaryMap::new(), innermost: cfg.table(None) };
        // Each loop is in one set with the loops yet found around it.
        let mut nests = InPlaceUnificationTable::<Loop>::new();
        let sources = |block| cfg.incoming(block).iter().map(|edge| edge.from);
        for &header in cfg.order.iter().rev() {
            let mut work: Vec<_> =
                sources(header).filter(|&from| dominators.dominates(header, from)).collect();
            if work.is_empty() {
                continue;
            }
            let this = loops.all.push(LoopData { header, parent: None, depth: 1 });
            nests.new_key(Outermost(this));
            loops.innermost[header] = Some(this);
            while let Some(block) = work.pop() {
                let Some(inner) = loops.innermost[block] else {
                    loops.innermost[block] = Some(this);
                    work.extend(sources(block));
                    continue;
                };
                let Outermost(inner) = nests.probe_value(inner);
                if inner != this {
                    nests.union(inner, this);
                    loops.all[inner].parent = Some(this);
                    work.extend(sources(loops.all[inner].header));
                }
            }
        }
        for id in loops.all.keys().rev() {
            loops.all[id].depth += loops.all[id].parent.map_or(0, |outer| loops.all[outer].depth);
        }
        loops
    }

    pub fn innermost(&self, block: Block) -> Option<Loop> {
        self.innermost[block]
    }

    /// The innermost loop that is, or holds, each of these two.
    pub fn common(&self, mut one: Loop, mut other: Loop) -> Option<Loop> {
        while one != other {
            let inner = if one < other { &mut one } else { &mut other };
            *inner = self.all[*inner].parent?;
        }
        Some(one)
    }

    /// How many loops hold the block.
    pub fn depth(&self, block: Block) -> u32 {
        self.innermost[block].map_or(0, |id| self.all[id].depth)
    }

    pub fn is_header(&self, block: Block) -> bool {
        self.innermost[block].is_some_and(|id| self.all[id].header == block)
    }
}

/// The outermost of a set of nested loops, which has the highest number.
#[derive(Clone, Copy, Debug)]
pub struct Outermost(Loop);

impl UnifyValue for Outermost {
    type Error = NoError;

    fn unify_values(one: &Self, other: &Self) -> Result<Self, NoError> {
        Ok(Self(one.0.max(other.0)))
    }
}

impl UnifyKey for Loop {
    type Value = Outermost;

    fn index(&self) -> u32 {
        self.as_u32()
    }

    fn from_index(index: u32) -> Self {
        Self::from_u32(index)
    }

    fn tag() -> &'static str {
        "loop"
    }
}
