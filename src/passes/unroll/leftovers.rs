//! Prepares the loops with a constant count that stay, for the driver to unroll or not.
//!
//! - A driver can count only a plain counter, and LLVM leaves flags, pointers and 16-bit arithmetic.
//!   So a loop that indexes an array gets such a counter, and the hint `Unroll` if only the size of the
//!   module kept it rolled.
//! - Any other loop gains only its branch from being unrolled. A long one loses the hint `Unroll`,
//!   which would multiply the driver's work.

use super::counted::Counted;
use super::plan;
use super::survey::Survey;
use crate::ir::{Builder, IntPredicate, LoopHint, Type};

/// The most instructions that a hint may make of a loop that indexes no array.
const HINTED_SIZE: u64 = 400;

pub fn prepare(b: &mut Builder<'_>, survey: &Survey) {
    let worthwhile = plan::worthwhile(survey);
    for (id, it) in survey.loops.iter() {
        let (own, hint) = (&survey.findings[id], &mut b.body[it.latch].terminator.hint);
        if own.gains && own.indexes {
            *hint = if worthwhile.contains(id) { LoopHint::Unroll } else { *hint };
            add_counter(b, survey, &it);
        } else if *hint == LoopHint::Unroll && !own.indexes && own.weight.unrolled > HINTED_SIZE {
            *hint = LoopHint::None;
        }
    }
}

/// Makes a new counter, from 0 in steps of 1, end the loop.
fn add_counter(b: &mut Builder<'_>, survey: &Survey, it: &Counted) {
    let counter = b.body.add_param(it.header, Type::I32).into();
    b.block = it.last;
    let next = b.add(counter, 1);
    let predicate = if it.test.1 { IntPredicate::Uge } else { IntPredicate::Ult };
    b.body[it.last].terminator.operand = Some(b.icmp(predicate, next, it.turns));
    for (edge, value) in survey.loops.cfg.incoming(it.header).iter().zip([b.u32(0), next]) {
        b.body[edge.from].terminator.edges[edge.edge as usize].args.push(value);
    }
}
