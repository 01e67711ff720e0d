//! The interval of each integer, at the instruction that [`super::walk`](fn@super::walk) has
//! reached.
//!
//! An interval comes from the operation that defines the value, and is narrowed by the conditions
//! of the branches that lead to the instruction. [`super::counters`] bounds what a loop carries.

use super::interval::Interval;
use crate::analysis::sync::WIDEST_SUBGROUP;
use crate::analysis::{Cfg, Dominators};
use crate::interface::{Threadgroups, spec_id};
use crate::ir::{
    BinaryOp, Block, Body, CastOp, Exit, Incoming, Inst, IntPredicate, Module, Op, Sign, Type,
    Value, Variable,
};
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use spirv::{BuiltIn, Decoration, GlslStd450Op};

/// How many `and`, `or` and `not` operations deep a condition is taken apart.
const CONDITION_DEPTH: u32 = 4;
/// How many definitions deep an index is computed again, under the conditions at its use.
const INDEX_DEPTH: u32 = 4;

/// A comparison that is known to hold.
#[derive(Clone, Copy)]
pub struct Comparison(pub Value, pub IntPredicate, pub Value);

/// Each comparison is listed both ways round.
pub type Comparisons = SmallVec<[Comparison; 4]>;

pub struct Ranges<'a> {
    pub module: &'a Module,
    pub body: &'a Body,
    pub cfg: Cfg,
    pub dominators: Dominators,
    threadgroups: Option<&'a Threadgroups>,
    pub(super) known: SecondaryMap<Inst, Option<Interval>>,
    /// The intervals that conditions have narrowed, as they were before.
    pub(super) narrowed: Vec<(Inst, Option<Interval>)>,
}

impl<'a> Ranges<'a> {
    pub(super) fn new(
        module: &'a Module,
        body: &'a Body,
        threadgroups: Option<&'a Threadgroups>,
    ) -> Self {
        let cfg = Cfg::new(body);
        let dominators = Dominators::new(&cfg);
        let (known, narrowed) = Default::default();
        Self { module, body, cfg, dominators, threadgroups, known, narrowed }
    }

    /// The width of a scalar integer.
    pub fn width(&self, value: Value) -> Option<u32> {
        let (types, ty) = (&self.module.types, self.module.type_of(self.body, value));
        (types.is_int(ty) && !types.is_vector(ty) && ty != Type::BOOL).then(|| types.bits(ty))
    }

    /// What is known of a scalar integer so far.
    pub fn of(&self, value: Value) -> Interval {
        let width = self.width(value).unwrap_or(1);
        let known = match value {
            Value::Inst(inst) => self.known[inst],
            Value::Const(_) => {
                self.module.bits(value).map(|bits| Interval::new(bits.into(), bits.into(), width))
            }
        };
        known.unwrap_or(Interval::any(width))
    }

    /// Whether an index, read without a sign, is always less than `length`.
    pub fn is_below(&mut self, index: Value, length: u32) -> bool {
        [0, INDEX_DEPTH]
            .into_iter()
            .any(|depth| self.reevaluate(index, depth).read(Sign::Unsigned).most < length.into())
    }

    /// The greatest value of an index, read without a sign.
    pub fn most(&mut self, index: Value) -> i128 {
        self.reevaluate(index, INDEX_DEPTH).read(Sign::Unsigned).most
    }

    /// A value's interval, evaluated again `depth` definitions deep: a condition may have narrowed
    /// its operands since it was defined.
    fn reevaluate(&mut self, value: Value, depth: u32) -> Interval {
        let known = self.of(value);
        let inst = value.as_inst().filter(|_| depth > 0);
        inst.and_then(|inst| self.evaluate(inst, depth - 1))
            .map_or(known, |it| known.intersection(it))
    }

    /// An instruction's interval, from those of its operands; `None` if nothing is known.
    pub(super) fn evaluate(&mut self, inst: Inst, depth: u32) -> Option<Interval> {
        let (width, body) = (self.width(inst.into())?, self.body);
        let args = &body[inst].args;
        let mut operand = |index: usize| self.reevaluate(args[index], depth);
        let mut extreme = |sign, pick| operand(0).extreme(operand(1), sign, pick);
        Some(match body[inst].op {
            Op::Glsl(GlslStd450Op::UMin) => extreme(Sign::Unsigned, i128::min),
            Op::Glsl(GlslStd450Op::UMax) => extreme(Sign::Unsigned, i128::max),
            Op::Glsl(GlslStd450Op::SMin) => extreme(Sign::Signed, i128::min),
            Op::Glsl(GlslStd450Op::SMax) => extreme(Sign::Signed, i128::max),
            Op::Binary(op) => operand(0).binary(op, operand(1)),
            Op::Cast(CastOp::ZExt | CastOp::Trunc) => operand(0).resized(width, Sign::Unsigned),
            Op::Cast(CastOp::SExt) => operand(0).resized(width, Sign::Signed),
            Op::Select => {
                let [yes, no] = [(true, args[1]), (false, args[2])].map(|(holds, value)| {
                    let mark = self.assume(&self.implied(args[0], holds));
                    let interval = self.reevaluate(value, depth);
                    self.forget(mark);
                    interval
                });
                yes.union(no)
            }
            Op::Read(variable) => self.built_in(variable)?,
            Op::ExtractElement => match body.def(args[0])?.op {
                Op::Read(variable) => self.built_in(variable)?,
                _ => return None,
            },
            Op::Spec { id, .. }
                if (spec_id::THREADGROUP_SIZE..spec_id::PADDED_THREADS).contains(&id) =>
            {
                Interval::new(1, self.threadgroups?.most_threads().into(), width)
            }
            _ => return None,
        })
    }

    /// The interval of each lane of an input that numbers threads.
    fn built_in(&self, variable: Variable) -> Option<Interval> {
        let decorations = &self.module.variables[variable].decorations;
        let &(_, built_in) = decorations.iter().find(|it| it.0 == Decoration::BuiltIn)?;
        let lanes = self.threadgroups.and_then(|threadgroups| threadgroups.subgroup_size);
        let count = match BuiltIn::from_u32(built_in?)? {
            BuiltIn::SubgroupLocalInvocationId => lanes.unwrap_or(WIDEST_SUBGROUP),
            BuiltIn::SubgroupId => self.threadgroups?.most_threads().div_ceil(lanes?),
            BuiltIn::LocalInvocationId | BuiltIn::LocalInvocationIndex => {
                self.threadgroups?.most_threads().checked_next_multiple_of(lanes.unwrap_or(1))?
            }
            _ => return None,
        };
        Some(Interval::new(0, i128::from(count) - 1, 32))
    }

    /// Adds the arguments of a block's forward edges to the parameters that take them.
    pub(super) fn pass_arguments(&mut self, from: Block) {
        let body = self.body;
        for (index, edge) in (0..).zip(&body[from].terminator.edges) {
            if edge.args.is_empty() || self.dominators.dominates(edge.to, from) {
                continue;
            }
            let mark = self.assume(&self.on_edge(Incoming { from, edge: index }));
            for (&param, &arg) in body[edge.to].params.iter().zip(&edge.args) {
                if self.width(arg).is_some() {
                    let new = self.of(arg);
                    self.known[param] = Some(self.known[param].map_or(new, |old| old.union(new)));
                }
            }
            self.forget(mark);
        }
    }

    /// The comparisons that hold whenever an edge is taken.
    pub fn on_edge(&self, edge: Incoming) -> Comparisons {
        let end = &self.body[edge.from].terminator;
        let condition = end.operand.filter(|_| end.exit == Exit::Branch);
        condition.map(|condition| self.implied(condition, edge.edge == 0)).unwrap_or_default()
    }

    /// The comparisons that hold if a condition is true, or if it is false.
    fn implied(&self, condition: Value, holds: bool) -> Comparisons {
        let mut found = Comparisons::new();
        let mut work = SmallVec::<[_; 4]>::from_slice(&[(condition, holds, CONDITION_DEPTH)]);
        while let Some((condition, holds, depth)) = work.pop() {
            let Some(data) = self.body.def(condition) else { continue };
            let &[left, right] = &data.args[..] else { continue };
            match (data.op, holds) {
                (Op::IntCompare(predicate), _) if self.width(left).is_some() => {
                    let predicate = if holds { predicate } else { opposite(predicate) };
                    found.push(Comparison(left, predicate, right));
                    found.push(Comparison(right, mirrored(predicate), left));
                }
                _ if depth == 0 => {}
                (Op::Binary(BinaryOp::And), true) | (Op::Binary(BinaryOp::Or), false) => {
                    work.extend([right, left].map(|part| (part, holds, depth - 1)));
                }
                (Op::Binary(BinaryOp::Xor), _) if self.module.bits(right) == Some(1) => {
                    work.push((left, !holds, depth - 1));
                }
                _ => {}
            }
        }
        found
    }

    /// Narrows intervals until [`Self::forget`] is given the mark that this returns.
    pub(super) fn assume(&mut self, comparisons: &[Comparison]) -> usize {
        let mark = self.narrowed.len();
        for &Comparison(value, predicate, other) in comparisons {
            if let Value::Inst(inst) = value {
                self.narrowed.push((inst, self.known[inst]));
                self.known[inst] = Some(self.of(value).given(predicate, self.of(other)));
            }
        }
        mark
    }

    /// Undoes what was assumed since `mark`.
    pub(super) fn forget(&mut self, mark: usize) {
        for (inst, before) in self.narrowed.drain(mark..).rev() {
            self.known[inst] = before;
        }
    }
}

fn opposite(predicate: IntPredicate) -> IntPredicate {
    use IntPredicate::*;
    swap_within(predicate, [(Eq, Ne), (Ult, Uge), (Ule, Ugt), (Slt, Sge), (Sle, Sgt)])
}

/// The predicate that says the same of swapped operands.
fn mirrored(predicate: IntPredicate) -> IntPredicate {
    use IntPredicate::*;
    swap_within(predicate, [(Ult, Ugt), (Ule, Uge), (Slt, Sgt), (Sle, Sge)])
}

fn swap_within<const N: usize>(
    predicate: IntPredicate,
    pairs: [(IntPredicate, IntPredicate); N],
) -> IntPredicate {
    let mut both_ways = pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
    both_ways.find(|pair| pair.0 == predicate).map_or(predicate, |pair| pair.1)
}
