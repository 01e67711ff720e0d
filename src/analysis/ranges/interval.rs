//! Intervals of integers that wrap around, and what each operation does to them.

use crate::ir::{BinaryOp, IntPredicate, Sign, mask};

/// The integers from `least` to `most`, each taken modulo 2 to the power of `width`. So -1 to 1
/// holds the greatest unsigned integer, 0 and 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub least: i128,
    pub most: i128,
    pub width: u32,
}

impl Interval {
    pub fn new(least: i128, most: i128, width: u32) -> Self {
        Self { least, most, width }
    }

    /// Every integer of a width.
    pub fn all(width: u32, sign: Sign) -> Self {
        let least = if sign == Sign::Signed { -(1 << (width - 1)) } else { 0 };
        Self::new(least, least + (1 << width) - 1, width)
    }

    pub fn any(width: u32) -> Self {
        Self::all(width, Sign::Unsigned)
    }

    /// The one integer in the interval, if there is just one.
    pub fn only(self) -> Option<i128> {
        (self.least == self.most).then_some(self.least)
    }

    /// The least and greatest of these bit patterns, read with or without a sign.
    pub fn read(self, sign: Sign) -> Self {
        let all = Self::all(self.width, sign);
        let least = (self.least.wrapping_sub(all.least) & i128::from(mask(self.width))) + all.least;
        let most = self.most.checked_sub(self.least).and_then(|span| least.checked_add(span));
        most.filter(|&most| most <= all.most).map_or(all, |most| Self { least, most, ..self })
    }

    /// The narrower of what `bounds` gives for unsigned and for signed integers.
    pub fn narrowest(width: u32, bounds: impl Fn(Sign) -> Option<(i128, i128)>) -> Self {
        let candidates = [Sign::Unsigned, Sign::Signed].into_iter().filter_map(bounds);
        let candidates =
            candidates.filter(|(least, most)| least <= most).flat_map(|(least, most)| {
                [Sign::Unsigned, Sign::Signed].map(|sign| Self::new(least, most, width).read(sign))
            });
        candidates.min_by_key(|it| it.most - it.least).unwrap_or(Self::any(width))
    }

    /// The same integers, truncated or extended to a width.
    pub fn resized(self, width: u32, sign: Sign) -> Self {
        let from = if width < self.width { self } else { self.read(sign) };
        Self::narrowest(width, |_| Some((from.least, from.most)))
    }

    fn combined(self, other: Self, join: fn(Self, Self) -> Option<(i128, i128)>) -> Self {
        Self::narrowest(self.width, |sign| join(self.read(sign), other.read(sign)))
    }

    pub fn union(self, other: Self) -> Self {
        self.combined(other, |a, b| Some((a.least.min(b.least), a.most.max(b.most))))
    }

    pub fn intersection(self, other: Self) -> Self {
        self.combined(other, |a, b| Some((a.least.max(b.least), a.most.min(b.most))))
    }

    /// The lesser or the greater of two integers, as `pick` says.
    pub fn extreme(self, other: Self, sign: Sign, pick: fn(i128, i128) -> i128) -> Self {
        let (a, b) = (self.read(sign), other.read(sign));
        Self::new(pick(a.least, b.least), pick(a.most, b.most), self.width)
    }

    /// What is left of this interval where its value compares so with `other`.
    pub fn given(self, predicate: IntPredicate, other: Self) -> Self {
        use IntPredicate::*;
        let sign = if predicate.is_signed() { Sign::Signed } else { Sign::Unsigned };
        let (own, other) = (self.read(sign), other.read(sign));
        let (least, most) = match predicate {
            Eq => return self.intersection(other),
            Ne if other.only() == Some(own.least) => (own.least + 1, own.most),
            Ne => return self,
            Ult | Slt => (own.least, own.most.min(other.most - 1)),
            Ule | Sle => (own.least, own.most.min(other.most)),
            Ugt | Sgt => (own.least.max(other.least + 1), own.most),
            Uge | Sge => (own.least.max(other.least), own.most),
        };
        if least <= most { Self::new(least, most, self.width).intersection(self) } else { self }
    }

    /// The results of an operation. A shift past the width and a division by zero give anything.
    pub fn binary(self, op: BinaryOp, other: Self) -> Self {
        use BinaryOp::*;
        let (a, b) = (self.read(Sign::Unsigned), other.read(Sign::Unsigned));
        let (signed, width) = (self.read(Sign::Signed), self.width);
        let shifts = b.most < width.into();
        let natural = signed.least >= 0 && other.read(Sign::Signed).least > 0;
        let all_ones = (1 << (128 - (a.most | b.most).leading_zeros())) - 1;
        let bounds = match op {
            Add => return self.combined(other, |a, b| Some((a.least + b.least, a.most + b.most))),
            Sub => return self.combined(other, |a, b| Some((a.least - b.most, a.most - b.least))),
            Mul => return self.combined(other, product),
            Shl if shifts => return self.binary(Mul, Self::new(1 << b.least, 1 << b.most, width)),
            LShr if shifts => (a.least >> b.most, a.most >> b.least),
            AShr if shifts => {
                let (least, most) = (signed.least, signed.most);
                ((least >> b.least).min(least >> b.most), (most >> b.least).max(most >> b.most))
            }
            UDiv if b.least > 0 => (a.least / b.most, a.most / b.least),
            SDiv if natural => (a.least / b.most, a.most / b.least),
            URem if b.least > 0 => (0, a.most.min(b.most - 1)),
            // The result has the low zeros of a constant mask.
            And => (0, a.most.min(b.most) & b.only().map_or(-1, |mask| -(mask & -mask))),
            Xor if b.only() == Some(mask(width).into()) => return other.binary(Sub, self),
            Or => (a.least.max(b.least), (a.most + b.most).min(all_ones)),
            Xor => (0, (a.most + b.most).min(all_ones)),
            Shl | LShr | AShr | UDiv | SDiv | URem | SRem | FAdd | FSub | FMul | FDiv | FRem => {
                return Self::any(width);
            }
        };
        Self::new(bounds.0, bounds.1, width)
    }
}

fn product(a: Interval, b: Interval) -> Option<(i128, i128)> {
    let times = |x: i128| Some([x.checked_mul(b.least)?, x.checked_mul(b.most)?]);
    let corners = [times(a.least)?, times(a.most)?];
    Some((*corners.as_flattened().iter().min()?, *corners.as_flattened().iter().max()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    const WIDTH: u32 = 3;

    fn values(interval: Interval) -> impl Iterator<Item = i128> + Clone {
        (interval.least..=interval.most).map(|value| value & 7)
    }

    fn signed(value: i128) -> i128 {
        (value ^ 4) - 4
    }

    /// Every pair of intervals, with every pair of values in them.
    fn for_all(check: impl Fn(Interval, Interval, i128, i128)) {
        let all = (-4..8).flat_map(|least| {
            (least..8.min(least + 8)).map(move |most| Interval::new(least, most, WIDTH))
        });
        for (a, b) in all.clone().flat_map(|a| all.clone().step_by(3).map(move |b| (a, b))) {
            values(a).for_each(|x| values(b).for_each(|y| check(a, b, x, y)));
        }
    }

    #[test]
    fn the_interval_of_an_operation_holds_every_result() {
        use BinaryOp::*;
        for_all(|a, b, x, y| {
            let (shifts, divides) = (y < WIDTH.into(), y != 0);
            let results = [
                (Add, Some(x + y)),
                (Sub, Some(x - y)),
                (Mul, Some(x * y)),
                (And, Some(x & y)),
                (Or, Some(x | y)),
                (Xor, Some(x ^ y)),
                (Shl, shifts.then(|| x << y)),
                (LShr, shifts.then(|| x >> y)),
                (AShr, shifts.then(|| signed(x) >> y)),
                (UDiv, divides.then(|| x / y)),
                (URem, divides.then(|| x % y)),
                (SDiv, divides.then(|| signed(x) / signed(y))),
            ];
            for (op, result) in results {
                let holds = |result: i128| values(a.binary(op, b)).any(|it| it == result & 7);
                assert!(result.map_or_else(|| (0..8).all(holds), holds), "{op:?} {a:?} {b:?}");
            }
        });
    }

    #[test]
    fn a_comparison_rules_out_no_value_that_meets_it() {
        use IntPredicate::*;
        for_all(|a, b, x, y| {
            let (left, right) = (signed(x), signed(y));
            let unsigned = [(Eq, x == y), (Ne, x != y), (Ult, x < y), (Ule, x <= y), (Ugt, x > y)];
            let signed = [(Slt, left < right), (Sgt, left > right), (Sge, left >= right)];
            for (predicate, _) in unsigned.into_iter().chain(signed).filter(|it| it.1) {
                assert!(values(a.given(predicate, b)).any(|it| it == x), "{a:?} {b:?}");
            }
            assert!([x, y].iter().all(|&one| values(a.union(b)).any(|it| it == one)));
        });
    }
}
