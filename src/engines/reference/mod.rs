//! The reference engine: an interpreter of the IR as read, on plain byte memory.
//!
//! It shares no pass, folding or lowering with the compiler, so the two can be compared. Beside
//! each value it keeps what is known of that value on any conforming device: which bits are
//! certain, and how far a float may be off. What Metal leaves undefined is reported as a
//! [`Hazard`].
//!
//! | Term | Meaning |
//! |---|---|
//! | [`Cell`] | One scalar in one lane, with its uncertainty |
//! | [`Taint`] | The set of inputs and special origins that a value was computed from |
//! | Part | One of the scalars of a vector or an aggregate, counted in memory order |
//! | Object | A buffer or a variable: a range of memory that a pointer cannot leave |
//! | [`Plane`] | A writable texture or a render target, kept as a buffer |
//! | Step | The unit of work: about one scalar operation of one lane |
//!
//! [`Machine`] holds the state of a run. The files add to it in layers, each using only earlier
//! ones: `races`, `memory`, the operations (`atomics`, `matrices`, `tensors`, `images`, `calls`), `step`,
//! `frames`, `control`, `threadgroup`, `dispatch`, `stages`. Only `rays` reaches back: it is an operation,
//! and runs intersection functions through `control`.

mod addresses;
mod atomics;
mod attributes;
mod binding;
mod calls;
mod cell;
mod code;
mod control;
mod conversions;
mod cross_lane;
mod dispatch;
mod expected;
mod floats;
mod frames;
mod geometry;
mod grid;
mod history;
mod images;
mod integers;
mod machine;
mod maths;
mod matrices;
mod memory;
mod mesh_calls;
mod objects;
#[cfg(feature = "cli")]
pub mod oracle;
mod order;
mod races;
mod rays;
mod release_acquire;
mod render;
mod report;
mod run;
mod schedule;
mod simdgroup;
mod stages;
mod start;
mod step;
mod stop;
mod tensors;
mod threadgroup;

pub use expected::{Difference, Expected};

// The library reaches the engine through `Library` and `RenderDescriptor`. The commands and the tools drive its parts.
#[cfg(feature = "cli")]
pub use {
    attributes::numeric,
    cell::{ADDRESS, Cell, INPUT_BITS, POSITION, TEXELS, Taint},
    code::Code,
    expected::{Written, agree},
    images::planes::Plane,
    images::texels::widen,
    machine::Machine,
    objects::{Byte, Invention, Inventor, Reader, gather},
    report::{Hazard, Report, TensorUse},
    run::run,
    schedule::Schedule,
    simdgroup::Simdgroup,
    stages::PAYLOAD_BUFFER,
    start::{Settings, StepLimit},
};
