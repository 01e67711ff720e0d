//! Unrolls the loops that keep arrays in thread memory, so that those arrays become SSA values.
//!
//! Apple's compiler leaves loops rolled for its back end, and kernels count on that back end to put
//! their tiles in registers. A Vulkan driver often fails to, and then tests every element of a tile at
//! each access. Straight code also shows the later passes which loads are neighbours, and which products
//! share a factor.
//!
//! | Module | Job |
//! |---|---|
//! | [`counted`] | Finds the loops with a constant count |
//! | [`survey`], [`sizes`] | What unrolling each would gain, and how large it would be |
//! | [`plan`] | Chooses those that are worth it and that the module has room for |
//! | [`layout`] | Lays a loop's turns end to end |
//! | [`leftovers`] | Prepares the loops that stay for the driver's own unrolling |

mod counted;
mod layout;
mod leftovers;
mod plan;
mod sizes;
mod survey;

use super::program::Program;
use super::simplify::{self, objects, ssa};
use crate::error::Result;
use crate::ir::{Block, Body, Builder, Module};
use counted::CountedLoops;
use survey::Survey;

pub use plan::Policy;

/// A body may grow to this [size](sizes), or to this much for each instruction of its source. That keeps
/// a module within about 64 KB, or 8 times its bitcode if that is more.
const ALLOWANCE: u64 = 2600;
const ALLOWANCE_PER_INSTRUCTION: f64 = 4.5;
/// How often loops are chosen. Unrolling a loop can give those inside it a constant count.
const PLANS: usize = 2;
/// The deepest nest of loops that one plan unrolls whole.
const DEPTH: usize = 6;

pub fn run(program: &mut Program<'_>) -> Result<()> {
    let allowance = ALLOWANCE.max((ALLOWANCE_PER_INSTRUCTION * program.source_size as f64) as u64);
    let policy = Policy { allowance, least_bytes: 0, is_narrow: program.is_narrow() };
    let (module, bodies) = program.bodies_mut();
    for body in bodies {
        if let Some(survey) = unroll(module, body, policy)? {
            leftovers::prepare(&mut Builder::new(module, body, Block::ENTRY), &survey);
        }
    }
    Ok(())
}

/// Gives a survey of the loops with a constant count that are left, if there are any.
pub fn unroll(module: &mut Module, body: &mut Body, policy: Policy) -> Result<Option<Survey>> {
    let mut left = None;
    for done in 0.. {
        let b = &mut Builder::new(module, body, Block::ENTRY);
        let Some(loops) = CountedLoops::new(b, |_| true) else { break };
        let survey = Survey::new(module, body, loops, policy.is_narrow);
        let headers = plan::choose(&survey, policy);
        if headers.is_empty() || done == PLANS {
            left = Some(survey);
            break;
        }
        let mut loops = Some(survey.loops);
        for _ in 0..DEPTH {
            let Some(counted) = loops else { break };
            layout::unroll(body, &counted, &headers);
            ssa::promote(module, body);
            simplify::run(module, body)?;
            let b = &mut Builder::new(module, body, Block::ENTRY);
            loops = CountedLoops::new(b, |header| headers.contains(header));
        }
        simplify::clean(module, body)?;
    }
    // Splitting arrays changes no control flow, so the survey still holds.
    objects::stripes::split(module, body)?;
    Ok(left)
}
