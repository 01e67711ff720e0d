//! The passes that fit numbers to the target.
//!
//! | Pass | Job |
//! |---|---|
//! | [`big_integers`] | Replaces integers of over 64 bits, which no target has |
//! | [`infinities`], [`denormals`] | Keep the special floats that Metal keeps and Vulkan may lose |
//! | [`shrink_i64`] | Computes in 32 bits where only the low half of an `i64` is used |
//! | [`legalise`] | Replaces the small types that the target lacks |
//! | [`split_i64`] | Replaces `i64` with pairs of words, on a target that lacks it |

pub mod big_integers;
mod containers;
pub mod denormals;
mod floats;
pub mod infinities;
mod integers;
mod legal;
mod pairs;
pub mod shrink_i64;
pub mod split_i64;
mod word_pairs;

pub use floats::{half_from_bits, small_float_bits};

use crate::error::Result;
use crate::interface::{Options, Target};
use crate::ir::{Arithmetic, Body, Module, Op, Type, Types, rewrite};
use legal::Legal;

/// Moves each value of a type that the target lacks into its container, in three walks:
///
/// 1. [`floats`] computes on such floats in `float`, and rounds after each operation. On a target
///    that has `half`, the same walk lets [`pairs`] make use of it.
/// 2. [`integers`] computes on such integers in their containers, and on `i1` as SPIR-V allows.
/// 3. [`containers`] changes the types, which by then only moves, extensions and truncations have.
pub fn legalise(module: &mut Module, body: &mut Body, options: &Options) -> Result<()> {
    let legal = Legal { narrow_types: options.target.narrow_types };
    rewrite(module, body, |builder, _, data| {
        let paired = if legal.narrow_types { pairs::respell(builder, data) } else { None };
        Ok(paired.or_else(|| floats::widen(builder, legal, data)).into())
    })?;
    rewrite(module, body, |builder, _, data| Ok(integers::widen(builder, legal, data).into()))?;
    containers::retype(module, body, legal)
}

/// Whether the target has the scalar of a type.
pub fn is_native(types: &Types, ty: Type, target: &Target) -> bool {
    !Legal { narrow_types: target.narrow_types }.lacks(types, ty)
        && (target.int64 || types.scalar(ty) != Type::I64)
}

/// Whether an operation on values of these types computes with a float that the target lacks.
pub fn is_emulated(
    types: &Types,
    op: Op,
    mut own: impl Iterator<Item = Type>,
    target: &Target,
) -> bool {
    op.info().arithmetic != Arithmetic::None
        && own.any(|ty| types.float(ty).is_some() && !is_native(types, ty, target))
}
