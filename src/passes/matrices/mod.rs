//! SIMD-group matrices: matrices whose elements are spread over the 32 lanes of a SIMD-group.
//!
//! The elements that one lane holds are its *cells*. The passes run in this order:
//!
//! 1. [`retype`] gives matrices a type of their own, since AIR spells them as vectors.
//! 2. [`expand`] replaces the operations on them with work on cells.
//! 3. [`extents`] checks that each load and store moves a whole matrix.
//! 4. [`arrays`] shrinks the arrays of matrices that stay in thread memory.
//! 5. [`factors`] loads the cells that a product needs, where that saves shuffles.
//! 6. [`product`] multiplies across lanes, when threads are lowered.

pub mod arrays;
pub mod expand;
pub mod extents;
pub mod factors;
mod infer;
mod layout;
pub mod product;
pub mod retype;
mod wide_product;
