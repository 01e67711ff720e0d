//! The flags of an instruction: LLVM's fast-math flags, and a few for memory accesses and conversions.
//!
//! A fast-math flag is a promise, such as "this result is no NaN", on which later passes and the
//! driver rely. A float operation without flags is exact: the emitter forbids the driver to change
//! it. So a missing flag only costs speed, while a stray one can change a result.

bitflags::bitflags! {
    /// What an instruction promises about its floats, or asks of its memory access.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        /// No operand or result is a NaN.
        const NO_NAN = 1;
        /// No operand or result is infinite.
        const NO_INF = 1 << 1;
        /// The sign of a zero does not matter.
        const NO_SIGNED_ZERO = 1 << 2;
        /// A division may multiply by the reciprocal.
        const RECIPROCAL = 1 << 3;
        /// A multiplication and an addition may be fused.
        const CONTRACT = 1 << 4;
        /// A library function may be approximated.
        const APPROXIMATE = 1 << 5;
        /// Operations may be regrouped as if they were exact.
        const REASSOCIATE = 1 << 6;
        /// All seven fast-math flags.
        const FAST = (1 << 7) - 1;
        /// The access must reach memory each time that it runs.
        const VOLATILE = 1 << 7;
        /// Accesses with this flag need no order among themselves, whichever lanes make them: the
        /// parts of an async copy or of a tensor operation, and the records of a trace.
        const UNORDERED = 1 << 8;
        /// A conversion to or from `half` must keep denormals, which the device's own may not.
        const DENORMALS = 1 << 9;
        /// A load is probably aligned to its whole size. That is worth a test, and is no claim.
        const LIKELY_ALIGNED = 1 << 10;
    }
}

impl Flags {
    /// The fast-math flags, as LLVM's text spells them.
    pub const KEYWORDS: [(&str, Self); 8] = [
        ("fast", Self::FAST),
        ("reassoc", Self::REASSOCIATE),
        ("nnan", Self::NO_NAN),
        ("ninf", Self::NO_INF),
        ("nsz", Self::NO_SIGNED_ZERO),
        ("arcp", Self::RECIPROCAL),
        ("contract", Self::CONTRACT),
        ("afn", Self::APPROXIMATE),
    ];
}
