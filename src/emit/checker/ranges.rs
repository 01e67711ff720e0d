//! The bounds of each integer at each instruction: from its definition, from the branches that lead
//! to the instruction, and for a loop's counters from the tests that end the loop.

use super::bounds::{Bounds, Relation};
use super::code::{Code, id};
use crate::interface::{Kernel, spec_id};
use hashbrown::HashMap;
use rspirv::dr::{Instruction, Operand};
use spirv::{BuiltIn, GlslStd450Op, Op, Word};

/// How many operations deep a condition is taken apart, and an index computed again.
const DEPTH: u32 = 4;

/// A relation of a first value to a second.
type Fact = (Word, Relation, Word);

pub struct Ranges<'c, 'm> {
    code: &'c Code<'m>,
    kernel: Option<&'c Kernel>,
    /// The least and the most threads of a threadgroup.
    threads: (i128, i128),
    known: Vec<Option<Bounds>>,
    undo: Vec<(Word, Option<Bounds>)>,
}

/// Visits the instructions that can run, with the bounds that hold at each, until `visit` gives
/// something. It supposes that a threadgroup has at least and at most these `threads`.
pub fn search<'m, T>(
    code: &Code<'m>,
    kernel: Option<&Kernel>,
    threads: (i128, i128),
    mut visit: impl FnMut(&mut Ranges<'_, 'm>, usize, &'m Instruction) -> Option<T>,
) -> Option<T> {
    let mut ranges =
        Ranges { code, kernel, threads, known: vec![None; code.bound()], undo: Vec::new() };
    let mut order: Vec<_> = (0..code.blocks.len()).collect();
    order.sort_unstable_by_key(|&at| code.blocks[at].subtree.start);
    // For each block, the edges into it that can be taken: what each gives the block's phis.
    let mut arrivals = vec![None::<Vec<Option<Bounds>>>; order.len()];
    let mut passed = Passed::new(code);
    let mut open = Vec::new();
    for at in order {
        let Some(phis) = arrivals[at].take().or((at == 0).then(Vec::new)) else { continue };
        while let Some((_, mark)) = open.pop_if(|(above, _)| !code.dominates(*above, at)) {
            ranges.forget(mark);
        }
        open.push((at, ranges.undo.len()));
        ranges.enter(at, phis);
        for inst in code.blocks[at].instructions.iter().filter(|it| it.class.opcode != Op::Phi) {
            if let Some(found) = visit(&mut ranges, at, inst) {
                return Some(found);
            }
            if let Some(result) = inst.result_id {
                ranges.known[result as usize] = ranges.compute(result, 0);
            }
        }
        for &to in code.blocks[at].successors.iter().filter(|&&to| to > at) {
            let values = passed.take(at, to);
            let given = ranges.supposing(code.edge_condition(at, to), |ranges| {
                Vec::from_iter(values.iter().map(|&value| ranges.of(value)))
            });
            arrivals[to] = match (arrivals[to].take(), given) {
                (Some(old), Some(new)) => {
                    Some(old.into_iter().zip(new).map(|(a, b)| Some(a?.join(b?))).collect())
                }
                (old, new) => old.or(new),
            };
        }
    }
    None
}

/// The values that each edge passes to the phis of its target.
struct Passed(HashMap<(usize, usize), Vec<Word>>);

impl Passed {
    fn new(code: &Code<'_>) -> Self {
        let mut edges = HashMap::<_, Vec<_>>::new();
        for (to, block) in code.blocks.iter().enumerate() {
            for (value, from) in block.phis().flat_map(|phi| code.arguments(phi)) {
                edges.entry((from, to)).or_default().push(value);
            }
        }
        Self(edges)
    }

    fn take(&mut self, from: usize, to: usize) -> Vec<Word> {
        self.0.remove(&(from, to)).unwrap_or_default()
    }
}

/// A phi of a loop's header, to which each turn adds a step.
struct Counter {
    phi: Word,
    next: Word,
    start: Bounds,
    step: Bounds,
}

impl Ranges<'_, '_> {
    /// The bounds of an index here, where conditions may say more of its operands than they did
    /// at its definition.
    pub fn index(&mut self, value: Word) -> Option<Bounds> {
        self.again(value, DEPTH)
    }

    /// The bounds of a scalar integer.
    pub fn of(&self, value: Word) -> Option<Bounds> {
        let (code, width) = (self.code, self.code.width(value)?);
        let is_side = |id| (spec_id::THREADGROUP_SIZE..spec_id::PADDED_THREADS).contains(&id);
        let declared = || {
            let side = self.kernel.filter(|_| code.spec_id(value).is_some_and(is_side));
            let constant = code.constant(value).map(|bits| (bits.into(), bits.into()));
            let span = constant.or(side.map(|_| (1, self.threads.1)));
            span.map_or(Bounds::any(width), |span| Bounds::wrapped(span, width))
        };
        Some(self.known[value as usize].unwrap_or_else(declared))
    }

    fn again(&mut self, value: Word, depth: u32) -> Option<Bounds> {
        let known = self.of(value)?;
        let computed = depth.checked_sub(1).and_then(|depth| self.compute(value, depth));
        Some(computed.map_or(known, |computed| known.meet(computed).unwrap_or(computed)))
    }

    fn compute(&mut self, value: Word, depth: u32) -> Option<Bounds> {
        let (code, inst, width) =
            (self.code, self.code.definition(value)?, self.code.width(value)?);
        let mut operand = |position| self.again(id(inst, position), depth);
        match (inst.class.opcode, &inst.operands[..]) {
            (Op::UConvert, _) => Some(operand(0)?.converted(width, false)),
            (Op::SConvert, _) => Some(operand(0)?.converted(width, true)),
            (Op::ExtInst, &[_, Operand::LiteralExtInstInteger(function), _, _]) => {
                operand(1)?.extended(GlslStd450Op::from_u32(function)?, operand(2)?)
            }
            (Op::Select, _) => {
                let arms = [(true, 1), (false, 2)].map(|(holds, arm)| {
                    let condition = Some((id(inst, 0), holds));
                    self.supposing(condition, |this| this.again(id(inst, arm), depth))?
                });
                arms.into_iter().flatten().reduce(Bounds::join)
            }
            (Op::Load, _) => self.numbering(id(inst, 0)),
            (Op::CompositeExtract, _) => {
                self.numbering(id(code.defined_by(id(inst, 0), Op::Load)?, 0))
            }
            (Op::Phi, _) => None,
            (Op::IMul, _) if counts_threads(code, inst) => {
                Some(Bounds::wrapped(self.threads, width))
            }
            (opcode, [Operand::IdRef(_), Operand::IdRef(_)]) => {
                operand(0)?.apply(opcode, operand(1)?)
            }
            _ => None,
        }
    }

    /// The bounds of each lane of a built-in that numbers invocations.
    fn numbering(&self, variable: Word) -> Option<Bounds> {
        let lanes = self.kernel.and_then(|kernel| kernel.subgroup_size).map(i128::from);
        let subgroups = || self.kernel.map(|_| (self.threads.1 - 1) / lanes.unwrap_or(1) + 1);
        let count = match self.code.built_in(variable)? {
            BuiltIn::SubgroupLocalInvocationId => lanes.unwrap_or(128),
            BuiltIn::SubgroupId => subgroups()?,
            BuiltIn::LocalInvocationId | BuiltIn::LocalInvocationIndex => {
                subgroups()? * lanes.unwrap_or(1)
            }
            _ => return None,
        };
        Some(Bounds::wrapped((0, count - 1), 32))
    }

    /// Gives a block's phis their bounds, from those on its forward edges, and takes its condition.
    fn enter(&mut self, at: usize, mut phis: Vec<Option<Bounds>>) {
        if let Some(latch) = self.code.latch(at) {
            phis = self.carried(at, latch, phis);
        }
        let results = self.code.blocks[at].phis().filter_map(|phi| phi.result_id);
        results.zip(phis).for_each(|(phi, bounds)| self.known[phi as usize] = bounds);
        self.assume(self.code.entry_condition(at));
    }

    /// The bounds of a header's phis in every turn. Nothing that the loop defines has bounds yet.
    fn carried(
        &self,
        header: usize,
        latch: usize,
        starts: Vec<Option<Bounds>>,
    ) -> Vec<Option<Bounds>> {
        let code = self.code;
        let passed = code.dominators(latch).take_while(|&at| at != header);
        let conditions =
            passed.map(|at| code.entry_condition(at)).chain([code.edge_condition(latch, header)]);
        let mut tests = HashMap::<Word, Vec<_>>::new();
        for (value, relation, limit) in conditions.flat_map(|condition| self.facts(condition)) {
            tests.entry(value).or_default().push((relation, limit));
        }
        let mut turns = None::<i128>;
        let mut bound = |(phi, start): (&'_ Instruction, Option<Bounds>)| {
            let (start, phi) = (start?, phi.result_id?);
            let next = code.argument(code.definition(phi)?, latch);
            let update = code.definition(next)?;
            let step = match (update.class.opcode, id(update, 0), id(update, 1)) {
                (Op::IAdd, a, b) if a == phi || b == phi => {
                    self.of(if a == phi { b } else { a })?
                }
                (Op::ShiftRightLogical, a, b)
                    if a == phi && self.of(b)?.unsigned.1 < start.width.into() =>
                {
                    return Some((Bounds::wrapped((0, start.unsigned.1), start.width), None));
                }
                _ => return None,
            };
            let (counter, mut bounds) =
                (Counter { phi, next, start, step }, Bounds::any(start.width));
            for tested in [phi, next] {
                for &(relation, limit) in tests.get(&tested).into_iter().flatten() {
                    let Some(span) = counter.span(tested, relation, self.of(limit)?) else {
                        continue;
                    };
                    let most = (span.1 - span.0) / step.signed.0;
                    turns = Some(turns.map_or(most, |turns| turns.min(most)));
                    bounds = bounds.meet(Bounds::wrapped(span, start.width)).unwrap_or(bounds);
                }
            }
            Some((bounds, Some(counter)))
        };
        let tested: Vec<_> = code.blocks[header].phis().zip(starts).map(&mut bound).collect();
        let in_turns = |Counter { start, step, .. }| {
            start.apply(Op::IAdd, step.apply(Op::IMul, Bounds::wrapped((0, turns?), start.width))?)
        };
        let finish = |(bounds, counter): (Bounds, Option<Counter>)| {
            counter.and_then(in_turns).and_then(|it| it.meet(bounds)).unwrap_or(bounds)
        };
        tested.into_iter().map(|it| it.map(finish)).collect()
    }

    /// What a condition with a known value says of integers, of each from its own side.
    fn facts(&self, condition: Option<(Word, bool)>) -> Vec<Fact> {
        let (code, mut facts) = (self.code, Vec::new());
        let mut work = Vec::from_iter(condition.map(|(condition, holds)| (condition, holds, 0)));
        while let Some((condition, holds, depth)) = work.pop() {
            let Some(inst) = code.definition(condition).filter(|_| depth <= DEPTH) else {
                continue;
            };
            let (opcode, a, b) = (inst.class.opcode, id(inst, 0), id(inst, 1));
            if let Some(relation) = Relation::of(opcode, holds) {
                facts.extend([(a, relation, b), (b, relation.reversed(), a)]);
            } else if let Some(opposite) = code.negated(condition) {
                work.push((opposite, !holds, depth + 1));
            } else if opcode == if holds { Op::LogicalAnd } else { Op::LogicalOr } {
                work.extend([b, a].map(|part| (part, holds, depth + 1)));
            }
        }
        facts
    }

    /// Tightens bounds by a condition. Gives `None` if it cannot have that value.
    fn assume(&mut self, condition: Option<(Word, bool)>) -> Option<()> {
        for (value, relation, other) in self.facts(condition) {
            // Each use of an undefined value may see another.
            if let (Some(own), Some(other)) = (self.of(value), self.of(other))
                && self.code.opcode(value) != Op::Undef
            {
                let tighter = own.given(relation, other)?;
                self.undo.push((value, self.known[value as usize].replace(tighter)));
            }
        }
        Some(())
    }

    /// Asks something under a condition, unless that cannot hold.
    fn supposing<T>(
        &mut self,
        condition: Option<(Word, bool)>,
        ask: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        let mark = self.undo.len();
        let answer = self.assume(condition).map(|()| ask(self));
        self.forget(mark);
        answer
    }

    fn forget(&mut self, mark: usize) {
        for (value, before) in self.undo.drain(mark..).rev() {
            self.known[value as usize] = before;
        }
    }
}

/// Whether a product is that of a threadgroup's three sides.
fn counts_threads(code: &Code<'_>, product: &Instruction) -> bool {
    code.defined_by(id(product, 0), Op::IMul).is_some_and(|plane| {
        let sides = [id(plane, 0), id(plane, 1), id(product, 1)].map(|it| code.spec_id(it));
        sides == [0, 1, 2].map(|axis| Some(spec_id::THREADGROUP_SIZE + axis))
    })
}

impl Counter {
    /// The values of a rising counter whose loop turns only while `tested`, which is the phi or its
    /// next value, has a relation to `limit`. No step may wrap around.
    fn span(&self, tested: Word, relation: Relation, limit: Bounds) -> Option<(i128, i128)> {
        let step = Some(self.step.signed).filter(|step| step.0 > 0)?;
        let overshoot = if tested == self.phi && tested != self.next { step.1 } else { 0 };
        let (signed, last) = match relation {
            Relation::Below { signed, gap } => (signed, limit.span(signed).1 - gap),
            Relation::Unequal if self.start.unsigned.1 < limit.unsigned.0 + overshoot => {
                let exact = self.step.only()?;
                let meets = exact == 1 || (limit.only()? - self.start.only()?) % exact == 0;
                (false, meets.then_some(limit.unsigned.1 - exact)?)
            }
            Relation::Unequal | Relation::Equal | Relation::Above { .. } => return None,
        };
        let (least, most) = self.start.span(signed);
        let most = most.max(last + overshoot);
        (most + step.1 <= Bounds::any(self.start.width).span(signed).1).then_some((least, most))
    }
}
