//! Proves that two pointers, or integers made of them, point into the same object, where it is only
//! known at run time which object that is: `end - begin` after both were chosen by one condition.

use super::records::Records;
use crate::analysis::Cfg;
use crate::analysis::points_to::{PointsTo, Root};
use crate::ir::{BinaryOp, Block, Body, CastOp, Inst, IntFn, Intrinsic, Module, Op, Value};
use cranelift_entity::SecondaryMap;
use smallvec::{SmallVec, smallvec};

/// A proof is given up after this many steps, or this many pairs of values.
const STEPS: u32 = 4096;
const PAIRS: usize = 256;

pub struct Origins<'a> {
    module: &'a Module,
    body: &'a Body,
    cfg: &'a Cfg,
    facts: &'a PointsTo,
    records: Records<'a>,
    /// Each value's block, and its place there. Parameters come first.
    homes: SecondaryMap<Inst, Option<(Block, usize)>>,
}

impl<'a> Origins<'a> {
    pub fn new(module: &'a Module, body: &'a Body, cfg: &'a Cfg, facts: &'a PointsTo) -> Self {
        let mut homes = SecondaryMap::new();
        for &block in &cfg.order {
            for (index, &inst) in body[block].params.iter().chain(&body[block].insts).enumerate() {
                homes[inst] = Some((block, index));
            }
        }
        Self { module, body, cfg, facts, records: Records::new(module, body, cfg, facts), homes }
    }

    /// Whether both values point into one object. Follows them back through `select`s and block
    /// parameters, and checks each pair of sources that can occur together.
    pub fn same(&self, left: Value, right: Value) -> bool {
        let (mut pending, mut seen, mut steps) = (vec![[left, right]], Vec::new(), STEPS);
        while let Some(pair) = pending.pop() {
            let mut pair = pair.map(|value| self.start_of(value, &mut steps));
            // The later value is taken apart first, so that the other is the same in every turn of
            // a loop that this passes.
            pair.sort_by_key(|&value| self.position(value));
            if steps == 0 || seen.len() > PAIRS {
                return false;
            }
            steps -= 1;
            if pair[0] == pair[1] || seen.contains(&pair) || self.are_plainly_same(pair) {
                continue;
            }
            seen.push(pair);
            let [earlier, later] = pair;
            let choices = self.choices(later);
            if choices.is_empty() {
                let Some(stored) = self.records.stored_pairs(pair) else { return false };
                pending.extend(stored);
            } else if self.are_chosen_together(earlier, later) {
                pending.extend(self.choices(earlier).into_iter().zip(choices).map(<[_; 2]>::from));
            } else {
                pending.extend(choices.into_iter().map(|choice| [earlier, choice]));
            }
        }
        true
    }

    fn home(&self, value: Value) -> Option<(Block, usize)> {
        self.homes[value.as_inst()?]
    }

    fn position(&self, value: Value) -> Option<(u32, usize)> {
        self.home(value).map(|(block, index)| (self.cfg.rank(block), index))
    }

    /// Strips the offsets, arithmetic and casts that keep a value in its object.
    fn start_of(&self, mut value: Value, steps: &mut u32) -> Value {
        use BinaryOp::{AShr, Add, And, LShr, Or, Shl, Sub, Xor};
        let is_number = |value| self.facts.of(self.module, value).objects().next().is_none();
        while let Some(data) = self.body.def(value).filter(|_| *steps > 0) {
            *steps -= 1;
            value = match data.op {
                Op::Offset(_)
                | Op::Freeze
                | Op::Cast(
                    CastOp::AddrSpace
                    | CastOp::PtrToInt
                    | CastOp::IntToPtr
                    | CastOp::Trunc
                    | CastOp::ZExt,
                ) => data.args[0],
                Op::Binary(Add | Sub | And | Or | Xor) if is_number(data.args[1]) => data.args[0],
                Op::Binary(Add | Sub | And | Or | Xor) if is_number(data.args[0]) => data.args[1],
                Op::Binary(Shl | LShr | AShr) if is_number(data.args[1]) => data.args[0],
                _ => break,
            };
        }
        value
    }

    /// Whether two pointers have the same single root, null aside. A distance to null means
    /// nothing, so a pointer that can only be null passes too.
    fn are_plainly_same(&self, pair: [Value; 2]) -> bool {
        let is_pointer =
            |&value| self.module.types.is_pointer(self.module.type_of(self.body, value));
        let [left, right] = pair.map(|value| {
            let mut roots = self.facts.of(self.module, value).roots;
            roots.retain(|root| root != Root::Null);
            roots
        });
        pair.iter().all(is_pointer)
            && (left.is_empty() || right.is_empty() || left.len() == 1 && left == right)
    }

    /// The alternatives of a `select`, a minimum or maximum, or a block parameter.
    fn choices(&self, value: Value) -> SmallVec<[Value; 2]> {
        let (Some(data), Some((block, index))) = (self.body.def(value), self.home(value)) else {
            return SmallVec::new();
        };
        match data.op {
            Op::Select => smallvec![data.args[1], data.args[2]],
            Op::Intrinsic(Intrinsic::Int(IntFn::Min | IntFn::Max, _)) => {
                SmallVec::from_slice(&data.args)
            }
            Op::Param => {
                let edges = self.cfg.incoming(block).iter();
                edges.map(|&edge| self.body.edge(edge).args[index]).collect()
            }
            _ => SmallVec::new(),
        }
    }

    /// Whether two values always take the same alternative: both their first, or both their second.
    fn are_chosen_together(&self, one: Value, other: Value) -> bool {
        let (Some(a), Some(b)) = (self.body.def(one), self.body.def(other)) else { return false };
        let block = |value| self.home(value).map(|(block, _)| block);
        match (a.op, b.op) {
            (Op::Select, Op::Select) => a.args[0] == b.args[0],
            (Op::Param, Op::Param) => block(one) == block(other),
            _ => false,
        }
    }
}
