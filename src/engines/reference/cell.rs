//! One scalar at run time, with what is known of it on every device that Metal allows.

use crate::ir::{Float, mask};

/// The inputs that a value was computed from, one bit each. The census numbers them.
pub type Taint = u64;

/// The value comes from undefined memory or an undefined operation.
pub const UNDEFINED: Taint = 1 << 63;
/// The value comes from a device address that the launch gave, which each engine picks for itself.
pub const ADDRESS: Taint = 1 << 62;
/// The value comes from the thread's position or the launch's shape.
pub const POSITION: Taint = 1 << 61;
/// The value comes from a texture.
pub const TEXELS: Taint = 1 << 60;
/// The value comes from a pointer that was made of a number which no pointer gave.
pub const FORGED: Taint = 1 << 59;
/// The value comes from a zero whose sign a fast-math flag left open.
pub const OPEN_SIGN: Taint = 1 << 58;
/// The value comes from where a bound buffer or a variable lies: see [`super::addresses`].
pub const PLACED: Taint = 1 << 57;
/// How many bits are left for inputs.
#[cfg(feature = "cli")]
pub const INPUT_BITS: u32 = 57;

/// A scalar: the bits that this engine computed, and how far another's may be from them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cell {
    pub bits: u64,
    /// The bits that may be anything.
    pub unknown: u64,
    pub taint: Taint,
    /// Set if the bits are computed floats of this format, even if their type is an integer that
    /// holds several. They stand for their value: any NaN matches a NaN, and either zero a zero.
    pub format: Option<Float>,
    /// How far each of those floats may be from its value here.
    pub error: f32,
}

impl Cell {
    pub fn exact(bits: u64) -> Self {
        Self { bits, ..Self::default() }
    }

    pub fn undefined(width: u32) -> Self {
        Self { unknown: mask(width), taint: UNDEFINED, ..Self::default() }
    }

    /// An integer that is certain, or else unknown in every bit.
    pub fn all_or_nothing(bits: u64, width: u32, certain: bool, taint: Taint) -> Self {
        let unknown = if certain { 0 } else { mask(width) };
        Self { bits: bits & mask(width), unknown, taint, ..Self::default() }
    }

    pub fn tainted(self, taint: Taint) -> Self {
        Self { taint: self.taint | taint, ..self }
    }

    /// Whether both are taken to be one value, and so equal on every device even if inexact.
    /// Separate computations hardly ever arrive at both the same bits and the same error bound.
    pub fn is_same_value(self, other: Self) -> bool {
        (self.bits, self.error, self.unknown, other.unknown) == (other.bits, other.error, 0, 0)
    }

    /// Whether a conforming device may have these bits where this engine has this cell.
    pub fn allows(self, width: u32, bits: u64) -> bool {
        let Some(format) = self.format.filter(|_| self.unknown == 0) else {
            return (self.bits ^ bits) & !self.plain(width).unknown & mask(width) == 0;
        };
        (0..width).step_by(format.bits() as usize).all(|shift| {
            let [own, other] =
                [self.bits, bits].map(|bits| format.decode(bits >> shift & mask(format.bits())));
            own == other
                || (own.is_nan() && other.is_nan())
                || (own - other).abs() <= self.error.into()
        })
    }

    /// The same value as a *plain* cell, which has no float format: its error bound is restated as
    /// unknown bits, so that integer operations can use it.
    #[inline]
    pub fn plain(self, width: u32) -> Self {
        let Some(format) = self.format else { return self };
        let mut unknown = self.unknown;
        for shift in (0..width).step_by(format.bits() as usize) {
            let bits = self.bits >> shift & mask(format.bits());
            let (value, error) = (format.decode(bits), f64::from(self.error));
            let sign = 1 << (format.bits() - 1);
            let loose = if value.is_nan() {
                // Every computed NaN has the exponent and the quiet bit.
                sign | ((1 << (format.encode(f64::INFINITY).trailing_zeros() - 1)) - 1)
            } else if error == 0.0 {
                if value == 0.0 && self.taint & OPEN_SIGN != 0 { sign } else { 0 }
            } else if error >= value.abs() {
                sign | smear(format.encode(value.abs() + error))
            } else {
                smear(format.encode(value - error) ^ format.encode(value + error))
            };
            unknown |= loose << shift;
        }
        Self { unknown: unknown & mask(width), format: None, error: 0.0, ..self }
    }

    /// The least and greatest unsigned value of a plain cell, after flipping the bits of `flip`.
    pub fn range(self, flip: u64) -> (u64, u64) {
        ((self.bits ^ flip) & !self.unknown, (self.bits ^ flip) | self.unknown)
    }

    /// `count` bits of a cell of `width` bits, from bit `start`.
    pub fn field(self, width: u32, start: u32, count: u32) -> Self {
        let whole = |format: Float| (start | count).is_multiple_of(format.bits());
        let cell = if self.format.is_none_or(whole) { self } else { self.plain(width) };
        let cut = |bits: u64| bits >> start & mask(count);
        Self { bits: cut(cell.bits), unknown: cut(cell.unknown), ..cell }
    }

    /// This cell of `width` bits with `high`, of `count` bits, above it.
    pub fn join(self, width: u32, high: Self, count: u32) -> Self {
        let format = self.format.or(high.format);
        // Bits that are no floats join floats only as zeros, which lose nothing by a small bound.
        let fits = |cell: Self| cell.format == format || cell.bits == 0 && cell.format.is_none();
        let keep =
            fits(self) && fits(high) && format.is_none_or(|f| width.is_multiple_of(f.bits()));
        let (low, high) = if keep { (self, high) } else { (self.plain(width), high.plain(count)) };
        Self {
            bits: low.bits | high.bits << width,
            unknown: low.unknown | high.unknown << width,
            taint: low.taint | high.taint,
            format: format.filter(|_| keep),
            error: low.error.max(high.error),
        }
    }
}

/// Sets every bit below the highest that is set.
pub fn smear(bits: u64) -> u64 {
    mask(64 - bits.leading_zeros())
}

/// Scalar `index`, of `to` bits, of a row of scalars of `from` bits each: a bitcast.
pub fn regroup(from: u32, to: u32, index: u32, scalar: impl Fn(u32) -> Cell) -> Cell {
    let (mut cell, mut filled) = (Cell::default(), 0);
    while filled < to {
        let position = index * to + filled;
        let (start, source) = (position % from, scalar(position / from));
        let count = (from - start).min(to - filled);
        let piece = source.field(from, start, count);
        cell = if filled == 0 { piece } else { cell.join(filled, piece, count) };
        filled += count;
    }
    cell
}

/// A scalar that was selected by an index, which must be plain. It is unknown if the index is.
pub fn chosen_by(index: Cell, cell: Cell, width: u32) -> Cell {
    match index.unknown {
        0 => cell.tainted(index.taint),
        _ => Cell::all_or_nothing(cell.bits, width, false, cell.taint | index.taint),
    }
}
