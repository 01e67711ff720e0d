//! The passes that make a body smaller without changing what it does.
//!
//! [`run`] folds constants and branches, merges equal values and removes dead code. [`clean`] also turns
//! thread memory into SSA values, with [`objects`] and [`ssa`]. [`split_values`] comes before it, and takes
//! aggregates apart so that their parts can be simplified one by one.
//!
//! Barriers and SIMD-group operations depend on which threads run them together. So no instruction with
//! an effect is moved or copied, and no edge is redirected around a block that has code.

mod blocks;
mod dead;
pub mod fixed_test;
pub mod objects;
pub mod split_values;
pub mod ssa;
mod sweep;

use crate::error::Result;
use crate::ir::{Body, Module, check_growth};

/// The most sweeps to run. One leaves work for the next only where a loop lost an edge or a parameter.
const SWEEPS: usize = 8;

pub fn run(module: &mut Module, body: &mut Body) -> Result<()> {
    for _ in 0..SWEEPS {
        let again = sweep::run(module, body);
        dead::remove(body);
        if !(blocks::join(body) | again) {
            break;
        }
    }
    check_growth(body)
}

/// Turns thread memory into values, and drops the code that constants make dead.
pub fn clean(module: &mut Module, body: &mut Body) -> Result<()> {
    /// An object whose address is stored in another can be split only once that one is, so each round
    /// removes one level of indirection. What is left after this many stays in memory, which is only
    /// slower.
    const ROUNDS: usize = 16;
    run(module, body)?;
    for _ in 0..ROUNDS {
        if !objects::split(module, body)? {
            break;
        }
        ssa::promote(module, body);
        run(module, body)?;
    }
    Ok(())
}
