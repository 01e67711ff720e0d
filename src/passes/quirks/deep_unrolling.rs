//! Keeps a driver from unrolling loops into branches that nest too deep for it.
//!
//! - **Driver:** lavapipe 26.2.
//! - **Symptom:** it computes wrong values where branches nest past a depth of 80.
//! - **Switch:** [`Target::limited_nesting`](crate::interface::Target::limited_nesting).
//!
//! A driver unrolls a loop that may end early by nesting each iteration inside the one before. Mesa
//! unrolls any number of iterations under the hint `Unroll`, and up to 32 without a hint. So a loop that
//! would nest too deep loses `Unroll`, and gets `DontUnroll` if that is not enough.

use crate::analysis::Cfg;
use crate::error::Result;
use crate::ir::{
    BinaryOp, Block, Body, Builder, Exit, FunctionId, LoopHint, Merge, Module, Op, Value,
};
use crate::passes::program::{Program, Subroutine};
use crate::passes::simplify::fixed_test::{FixedTest, Test, test_for};
use spirv::GlslStd450Op::{SMin, UMin};

/// The depth that unrolling may reach. The rest of lavapipe's 80 is left for the branches that the
/// driver makes of returns and continues, and for those that guard stores whose index may be out of range.
const DEEPEST: u64 = 60;
/// The most iterations that Mesa unrolls without a hint.
const UNHINTED_ITERATIONS: u64 = 32;

/// How deep each subroutine nests.
type Heights = cranelift_entity::SecondaryMap<FunctionId, u64>;

/// A selection or a loop whose merge block has not been reached yet.
struct Construct {
    header: Block,
    merge: Block,
    /// How deep the constructs inside it nest, once they are unrolled.
    height: u64,
    holds_loop: bool,
    /// The ways out of a loop, each with its test if that alone decides it.
    exits: Vec<Option<Test>>,
}

pub fn run(program: &mut Program<'_>) -> Result<()> {
    if !program.options.target.limited_nesting {
        return Ok(());
    }
    let mut heights = Heights::new();
    // A driver inlines a subroutine at a depth that differs from call to call, so its loops get
    // no room to nest.
    for Subroutine { function, body } in &mut program.subroutines {
        heights[*function] = weaken_hints(&mut program.module, body, 0, &heights);
    }
    weaken_hints(&mut program.module, &mut program.body, DEEPEST, &heights);
    Ok(())
}

/// Weakens the hints of a body until unrolling stays within `deepest`, and gives how deep it nests.
fn weaken_hints(module: &mut Module, body: &mut Body, deepest: u64, callees: &Heights) -> u64 {
    let (order, mut height) = (body.order.clone(), 0);
    let (cfg, b) = (Cfg::new(body), &mut Builder::new(module, body, Block::ENTRY));
    // The open constructs from the outside in, and the positions of the loops among them.
    let (mut open, mut loops) = (Vec::<Construct>::new(), Vec::<usize>::new());
    for block in order {
        if let Some(closed) = open.pop_if(|construct| construct.merge == block) {
            let is_loop = loops.pop_if(|at| *at == open.len()).is_some();
            let room = deepest.saturating_sub(open.len() as u64 + closed.height);
            let own = if is_loop { weaken_hint(b, &cfg, &closed, room) } else { 1 };
            height = height.max(closed.height + own);
            if let Some(outer) = open.last_mut() {
                outer.height = outer.height.max(closed.height + own);
                outer.holds_loop |= is_loop || closed.holds_loop;
            }
        }
        let (data, depth) = (&b.body[block], open.len());
        for &inst in &data.insts {
            if let Op::CallSubroutine(callee) | Op::CallAcrossLanes(callee) = b.body[inst].op {
                let around = open.last_mut().map_or(&mut height, |outer| &mut outer.height);
                *around = callees[callee].max(*around);
            }
        }
        if let Some(&at) = loops.last()
            && data.terminator.successors().any(|to| to == open[at].merge)
        {
            let test = match (&open[at + 1..], &data.terminator.exit) {
                ([], _) => test_for(b.body, block, open[at].merge),
                ([selection], Exit::Jump) => test_for(b.body, selection.header, block),
                _ => None,
            };
            open[at].exits.push(test);
        } else if data.terminator.exit == Exit::Return {
            for &at in &loops {
                let test = test_for(b.body, open[depth - 1].header, block);
                open[at].exits.push(test.filter(|_| at + 2 == depth));
            }
        }
        let merge = match data.merge {
            None => continue,
            Some(Merge::Selection(merge)) => merge,
            Some(Merge::Loop { merge, .. }) => {
                loops.push(depth);
                merge
            }
        };
        open.push(Construct {
            header: block,
            merge,
            height: 0,
            holds_loop: false,
            exits: Vec::new(),
        });
    }
    height
}

/// Weakens a loop's hint until unrolling adds at most `room` levels, and gives the levels it adds.
fn weaken_hint(b: &mut Builder<'_>, cfg: &Cfg, of: &Construct, room: u64) -> u64 {
    let tests = || of.exits.iter().flatten().copied();
    let fixed = tests().filter_map(|test| FixedTest::new(b.body, cfg, of.header, test));
    let fixed: Vec<_> = fixed.collect();
    // The driver knows how many iterations such a loop takes, and lays them end to end.
    if of.exits.len() == 1 && fixed.len() == 1 {
        return 1;
    }
    let iterations =
        fixed.iter().map(|test| test.iterations(b, DEEPEST)).collect::<Option<Vec<_>>>();
    let iterations = iterations.and_then(|iterations| iterations.into_iter().max());
    // Mesa also finds a bound in a minimum, and in the length of an array that an innermost loop
    // indexes.
    let has_bound =
        !fixed.is_empty() || !of.holds_loop || tests().any(|test| may_hold_minimum(b.body, test.0));
    let unhinted = if has_bound {
        iterations.unwrap_or(UNHINTED_ITERATIONS).min(UNHINTED_ITERATIONS)
    } else {
        0
    };
    let Some(Merge::Loop { hint, .. }) = &mut b.body[of.header].merge else { return 1 };
    let levels;
    (*hint, levels) = match (*hint, iterations) {
        (LoopHint::Unroll, Some(iterations)) if iterations <= room => {
            (LoopHint::Unroll, iterations)
        }
        (LoopHint::Unroll | LoopHint::None, _) if unhinted <= room => (LoopHint::None, unhinted),
        (LoopHint::Unroll | LoopHint::None | LoopHint::DontUnroll, _) => (LoopHint::DontUnroll, 1),
    };
    levels.max(1)
}

/// Whether a condition compares with a minimum, or joins two comparisons.
fn may_hold_minimum(body: &Body, condition: Value) -> bool {
    let operands = body.def(condition).into_iter().flat_map(|data| &data.args);
    operands.filter_map(|&operand| body.def(operand)).any(|data| {
        matches!(
            data.op,
            Op::Glsl(SMin | UMin) | Op::Select | Op::Binary(BinaryOp::And) | Op::IntCompare(_)
        )
    })
}
