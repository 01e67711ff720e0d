//! Points-to analysis: what each pointer can point into, and how its offset is aligned.
//!
//! A *root* is the memory that a pointer points into, whatever its offset: one object (a buffer, a
//! threadgroup array, a variable of the thread), the device memory behind an address that a buffer
//! held, or nothing, for null. Offsets and casts keep a pointer's roots, and a choice joins them:
//!
//! ```text
//! device float *p = a + 4 * i;          // roots {a},    offset a multiple of 16
//! device float *q = flag ? p : b + 1;   // roots {a, b}, offset a multiple of 4
//! ```
//!
//! [`PointsTo`] gives each value a [`Fact`] with its set of [`Root`]s. [`locate`] is a cheaper
//! analysis of thread and threadgroup memory, which bounds the offsets of the pointers that have
//! one object.

mod conversions;
mod facts;
mod fields;
mod locations;
mod memory;
mod object_set;
mod observed;
mod roots;
mod spaces;

pub use conversions::{loads_result, makes_pointer_from_bits};
pub use facts::PointsTo;
pub use fields::{Fields, Holds, OffsetPattern};
pub use locations::{Located, Locations, locate};
pub use memory::{MemoryFacts, slots_of};
pub use object_set::ObjectSet;
pub use observed::gives_away_bits;
pub use roots::{Fact, MAX_ALIGN_LOG2, Root};
