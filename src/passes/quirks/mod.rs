//! Workarounds for the faults of drivers, one a file.
//!
//! Each file opens with the driver, the symptom, and the field of [`Target`] that asks for it. A
//! workaround leaves a module that is right on every driver, so each is on by default.
//!
//! Some workarounds are one condition in a choice that another pass must make anyway. They cannot be
//! moved here, and have no switch:
//!
//! | Driver | Symptom | What is done | Where |
//! |---|---|---|---|
//! | Lavapipe | Wrong values where branches nest past a depth of 80 | Deep constructs follow one another under guards, and few returns and continues jump directly. SPIR-V limits the depth too | `DEEP` and `SHORTCUTS` in `structurize/nest` |
//! | RADV | It drops a reload through a `NonWritable` view, even one that is `Aliased` | A buffer is `NonWritable` only if nothing that may alias it is written. This is part of choosing its decorations | `pointers/storage.rs` |
//! | RADV | Its compile time grows with the square of a constant table's length | A long table gets wider elements. This is part of choosing the variable's type | `pointers/storage.rs` |
//! | RADV | It keeps the shuffles of one unrolled loop for the next, and spills | Each loop spells its lane numbers in its own way. This is part of building a product | `matrices/product.rs` |
//! | Several | They differ on an undefined value inside a constant composite | It is written as zero. This is part of spelling a constant | `emit/declarations.rs` |
//!
//! [`Target`]: crate::interface::Target

pub mod deep_unrolling;
pub mod eager_loads;
pub mod range_faults;
pub mod zero_quotients;
