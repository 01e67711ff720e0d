//! Finds a write and a read of one workgroup variable, in either order, with no barrier between.
//!
//! Metal's lanes run in step, so the compiler promises at least a subgroup barrier there, whichever
//! cells the two reach. Atomics need none among themselves.
//!
//! Structuring control flow adds *flags*: phis of constants that record where an invocation was
//! going, and that later branches test. The graph then has paths that no invocation takes. So the
//! search follows one path at a time, tracks the flags' values along it, and abandons a path at a
//! flag whose value it does not know. It enters a block once for each variable. It may therefore
//! miss a conflict, but never reports one on an impossible path.

use super::code::{Code, id, ids, is_atomic};
use super::finding::Finding;
use crate::interface::spec_id;
use crate::passes::threads::votes::VOTES;
use hashbrown::HashMap;
use rspirv::dr::{Instruction, Operand};
use spirv::{MemorySemantics, Op, StorageClass, Word};
use std::collections::BTreeSet;

/// How many of an access's dominators are searched for branch conditions.
const DOMINATORS: usize = 256;
/// How many definitions deep a condition is followed.
const DEPTH: u32 = 6;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Access {
    variable: Word,
    writes: bool,
    atomic: bool,
}

pub fn find<'m>(code: &Code<'m>) -> Option<Finding<'m>> {
    let accesses =
        code.instructions().filter_map(|(block, inst)| Some((access(code, inst)?, block)));
    let accesses: Vec<_> = BTreeSet::from_iter(accesses).into_iter().collect();
    let mut search = Search {
        code,
        flags: flags(code),
        known: HashMap::new(),
        undo: Vec::new(),
        entered: vec![None; code.blocks.len()],
    };
    let opposed = |first: Access| {
        let start = accesses.partition_point(|it| it.0.variable < first.variable);
        let mut same = accesses[start..].iter().take_while(|it| it.0.variable == first.variable);
        same.any(|it| first.conflicts_with(it.0))
    };
    let kinds = accesses.chunk_by(|a, b| a.0 == b.0).filter(|kind| opposed(kind[0].0));
    kinds
        .filter(|kind| kind[0].0.writes || !takes_turns(code, kind[0].0.variable))
        .flatten()
        .find_map(|&(first, block)| search.from(first, block))
}

impl Access {
    fn conflicts_with(self, later: Self) -> bool {
        self.variable == later.variable
            && self.writes != later.writes
            && !(self.atomic && later.atomic)
    }
}

fn access(code: &Code<'_>, inst: &Instruction) -> Option<Access> {
    let (opcode, atomic) = (inst.class.opcode, is_atomic(inst));
    let reads = matches!(opcode, Op::Load | Op::AtomicLoad | Op::CooperativeMatrixLoadKHR);
    let reaches = (atomic || reads || matches!(opcode, Op::Store | Op::CooperativeMatrixStoreKHR))
        && code.storage_class(id(inst, 0)) == Some(StorageClass::Workgroup);
    reaches.then(|| Access {
        variable: code.first_view(code.root(id(inst, 0))),
        writes: !reads,
        atomic,
    })
}

/// Whether a variable is the compiler's own scratch or votes. Those have two halves that are used in
/// turn, so a write does not wait for the reads before it.
fn takes_turns(code: &Code<'_>, variable: Word) -> bool {
    let array = code.pointee(variable).and_then(|whole| match whole.class.opcode {
        Op::TypeStruct => code.definition(id(whole, 0)),
        _ => Some(whole),
    });
    let mut length = Vec::from_iter(array.map(|array| id(array, 1)));
    while let Some(value) = length.pop() {
        if code.spec_id(value) == Some(spec_id::SCRATCH_BYTES) {
            return true;
        }
        length.extend(code.defined_by(value, Op::SpecConstantOp).into_iter().flat_map(ids));
    }
    code.name(variable) == VOTES
}

fn is_barrier(code: &Code<'_>, inst: &Instruction) -> bool {
    let orders =
        |semantics: u64| semantics & u64::from(MemorySemantics::WORKGROUP_MEMORY.bits()) != 0;
    inst.class.opcode == Op::ControlBarrier && code.constant(id(inst, 2)).is_some_and(orders)
}

/// Marks the phis that may be flags: Booleans, and integers that only choose among constants.
fn flags(code: &Code<'_>) -> Vec<bool> {
    let mut flags = vec![false; code.bound()];
    let choices =
        code.instructions().filter(|it| matches!(it.1.class.opcode, Op::Phi | Op::Select));
    for (_, inst) in choices {
        let Some(result) = inst.result_id else { continue };
        let values = ids(inst).skip(usize::from(inst.class.opcode == Op::Select));
        let chooses = |value| {
            use Op::{Constant, Label, Phi, Select, Undef};
            matches!(code.opcode(value), Constant | Label | Phi | Select | Undef)
        };
        flags[result as usize] = code.width(result).is_none() || { values }.all(chooses);
    }
    flags
}

/// What the path so far says of a value.
#[derive(Clone, Copy)]
enum Known {
    Constant(u64),
    /// It is this Boolean, or the opposite of it, which nothing has decided yet.
    Open(Word, bool),
    /// It depends on a flag that was set before the path began.
    Lost,
}

struct Search<'c, 'm> {
    code: &'c Code<'m>,
    flags: Vec<bool>,
    known: HashMap<Word, Known>,
    undo: Vec<(Word, Option<Known>)>,
    /// The access from which a path last entered each block.
    entered: Vec<Option<Access>>,
}

impl<'m> Search<'_, 'm> {
    /// Follows the paths from the accesses of one kind in a block, up to the next barriers.
    fn from(&mut self, first: Access, start: usize) -> Option<Finding<'m>> {
        let code = self.code;
        self.forget(0);
        let above: Vec<_> = code.dominators(start).take(DOMINATORS).collect();
        for (condition, holds) in above.into_iter().rev().filter_map(|at| code.entry_condition(at))
        {
            self.assume(condition, holds, DEPTH);
        }
        // Each edge still to take, with the length of `undo` at its source.
        let (mut edges, mut at, mut pending) = (Vec::new(), start, false);
        loop {
            for instruction in code.blocks[at].instructions {
                match access(code, instruction) {
                    Some(later) if pending && first.conflicts_with(later) => {
                        let problem = problem(code, first, start);
                        return Some(Finding { block: at, instruction, problem });
                    }
                    Some(later) => pending |= later == first && at == start,
                    None => pending &= !is_barrier(code, instruction),
                }
            }
            if pending {
                edges.extend(self.ways_on(at).into_iter().map(|to| (at, to, self.undo.len())));
            }
            let (from, to, mark) = std::iter::from_fn(|| edges.pop())
                .find(|&(_, to, _)| self.entered[to].replace(first) != Some(first))?;
            self.forget(mark);
            self.take(from, to);
            (at, pending) = (to, true);
        }
    }

    /// The successors that the path can go on to.
    fn ways_on(&self, at: usize) -> Vec<usize> {
        let (code, block) = (self.code, &self.code.blocks[at]);
        let end = block.terminator();
        let label = match block.condition().map(|condition| self.value(condition, DEPTH)) {
            None | Some(Known::Open(..)) => return block.successors.clone(),
            Some(Known::Lost) => return Vec::new(),
            Some(Known::Constant(bits)) if end.class.opcode == Op::Switch => {
                let is_case = |case: &&[Operand; 2]| match case[0] {
                    Operand::LiteralBit32(value) => u64::from(value) == bits,
                    ref value => *value == Operand::LiteralBit64(bits),
                };
                let case = end.operands[2..].as_chunks().0.iter().find(is_case);
                case.and_then(|case| case[1].id_ref_any()).unwrap_or(id(end, 1))
            }
            Some(Known::Constant(bits)) => id(end, if bits == 0 { 2 } else { 1 }),
        };
        Vec::from_iter(code.home(label))
    }

    /// Extends the path by an edge.
    fn take(&mut self, from: usize, to: usize) {
        let code = self.code;
        if let Some((condition, holds)) = code.edge_condition(from, to) {
            self.assume(condition, holds, DEPTH);
        }
        let flags = code.blocks[to].phis().filter_map(|phi| {
            let result = phi.result_id.filter(|&result| self.flags[result as usize])?;
            let known = match self.value(code.argument(phi, from), DEPTH) {
                // The loop computes that value again.
                Known::Open(..) if to <= from => Known::Lost,
                known => known,
            };
            Some((result, known))
        });
        let flags: Vec<_> = flags.collect();
        for result in code.blocks[to].instructions.iter().filter_map(|inst| inst.result_id) {
            if let Some(stale) = self.known.remove(&result) {
                self.undo.push((result, Some(stale)));
            }
        }
        flags.into_iter().for_each(|(flag, known)| self.learn(flag, known));
    }

    fn value(&self, value: Word, depth: u32) -> Known {
        let code = self.code;
        let Some(deeper) = depth.checked_sub(1) else { return Known::Lost };
        let flipped = |known, flips: bool| match known {
            Known::Constant(bits) => Known::Constant(bits ^ u64::from(flips)),
            Known::Open(of, opposite) => Known::Open(of, opposite != flips),
            Known::Lost => Known::Lost,
        };
        match (
            code.constant(value).map(Known::Constant).or(self.known.get(&value).copied()),
            code.negated(value),
        ) {
            (Some(Known::Open(of, opposite)), _) => {
                return flipped(self.value(of, deeper), opposite);
            }
            (Some(known), _) => return known,
            (None, Some(of)) => return flipped(self.value(of, deeper), true),
            (None, None) => {}
        }
        let Some(inst) = code.definition(value) else { return Known::Lost };
        let operand = |position| self.value(id(inst, position), deeper);
        let compute = |operation: fn(u64, u64) -> bool| match (operand(0), operand(1)) {
            (Known::Constant(a), Known::Constant(b)) => Known::Constant(operation(a, b).into()),
            (Known::Lost, _) | (_, Known::Lost) => Known::Lost,
            _ => Known::Open(value, false),
        };
        match inst.class.opcode {
            Op::IEqual => compute(|a, b| a == b),
            Op::INotEqual => compute(|a, b| a != b),
            Op::UGreaterThan => compute(|a, b| a > b),
            Op::Select if let Known::Constant(bits) = operand(0) => {
                operand(if bits == 0 { 2 } else { 1 })
            }
            Op::Undef => Known::Lost,
            _ if self.flags[value as usize] => Known::Lost,
            _ => Known::Open(value, false),
        }
    }

    /// Notes the value of a condition, and what follows from it.
    fn assume(&mut self, condition: Word, holds: bool, depth: u32) {
        let code = self.code;
        if let Known::Open(of, opposite) = self.value(condition, DEPTH) {
            self.learn(of, Known::Constant((holds != opposite).into()));
        }
        self.learn(condition, Known::Constant(holds.into()));
        if let Some(of) = code.negated(condition).filter(|_| depth > 0) {
            self.assume(of, !holds, depth - 1);
        } else if let Some(test) = code.defined_by(condition, Op::IEqual).filter(|_| holds)
            && let Some(bits) = code.constant(id(test, 1))
        {
            self.learn(id(test, 0), Known::Constant(bits));
        }
    }

    fn learn(&mut self, value: Word, known: Known) {
        self.undo.push((value, self.known.insert(value, known)));
    }

    fn forget(&mut self, mark: usize) {
        for (value, before) in self.undo.drain(mark..).rev() {
            match before {
                Some(known) => self.known.insert(value, known),
                None => self.known.remove(&value),
            };
        }
    }
}

fn problem(code: &Code<'_>, first: Access, block: usize) -> String {
    let (kind, label) = (if first.writes { "write" } else { "read" }, code.blocks[block].label);
    let name = code.name(first.variable);
    format!(
        "no barrier parts an access to workgroup memory from a {kind} of `{name}` in block %{label}"
    )
}
