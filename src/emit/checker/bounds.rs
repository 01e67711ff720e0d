//! Bounds on an integer, read both without and with a sign. Each reading tightens the other.

use spirv::{GlslStd450Op, Op};

/// The least and the greatest value.
pub type Interval = (i128, i128);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub unsigned: Interval,
    pub signed: Interval,
    pub width: u32,
}

/// How one integer compares with another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Equal,
    Unequal,
    /// The first is at least `gap` less than the second.
    Below {
        signed: bool,
        gap: i128,
    },
    Above {
        signed: bool,
        gap: i128,
    },
}

impl Relation {
    /// What a comparison's result says.
    pub fn of(opcode: Op, holds: bool) -> Option<Self> {
        let (below, signed, strict) = match opcode {
            Op::IEqual => return Some(if holds { Self::Equal } else { Self::Unequal }),
            Op::INotEqual => return Self::of(Op::IEqual, !holds),
            Op::ULessThan => (true, false, true),
            Op::ULessThanEqual => (true, false, false),
            Op::UGreaterThan => (false, false, true),
            Op::UGreaterThanEqual => (false, false, false),
            Op::SLessThan => (true, true, true),
            Op::SLessThanEqual => (true, true, false),
            Op::SGreaterThan => (false, true, true),
            Op::SGreaterThanEqual => (false, true, false),
            _ => return None,
        };
        let gap = (strict == holds).into();
        Some(if below == holds { Self::Below { signed, gap } } else { Self::Above { signed, gap } })
    }

    /// The same, seen from the second integer.
    pub fn reversed(self) -> Self {
        match self {
            Self::Equal | Self::Unequal => self,
            Self::Below { signed, gap } => Self::Above { signed, gap },
            Self::Above { signed, gap } => Self::Below { signed, gap },
        }
    }
}

impl Bounds {
    pub fn any(width: u32) -> Self {
        let half = 1 << (width - 1);
        Self { unsigned: (0, 2 * half - 1), signed: (-half, half - 1), width }
    }

    /// The bounds of these integers once they have wrapped to a width.
    pub fn wrapped((least, most): Interval, width: u32) -> Self {
        let all = Self::any(width);
        let within = |(low, high): Interval| {
            let laps = |value: i128| value.saturating_sub(low) >> width;
            let shift = laps(least) << width;
            if laps(least) == laps(most) { (least - shift, most - shift) } else { (low, high) }
        };
        Self { unsigned: within(all.unsigned), signed: within(all.signed), width }
    }

    pub fn span(self, signed: bool) -> Interval {
        if signed { self.signed } else { self.unsigned }
    }

    pub fn only(self) -> Option<i128> {
        (self.unsigned.0 == self.unsigned.1).then_some(self.unsigned.0)
    }

    /// The integers within both bounds, if there are any.
    pub fn meet(self, other: Self) -> Option<Self> {
        let common =
            |a: Interval, b: Interval| Some((a.0.max(b.0), a.1.min(b.1))).filter(|it| it.0 <= it.1);
        let unsigned = common(self.unsigned, other.unsigned)?;
        let signed =
            common(common(self.signed, other.signed)?, Self::wrapped(unsigned, self.width).signed)?;
        let unsigned = common(unsigned, Self::wrapped(signed, self.width).unsigned)?;
        Some(Self { unsigned, signed, ..self })
    }

    /// What an operation gives, if it is right for either reading of its operands.
    fn in_both(
        self,
        other: Self,
        operation: impl Fn(Interval, Interval) -> Option<Interval>,
    ) -> Self {
        let [unsigned, signed] = [false, true].map(|signed| {
            let span = operation(self.span(signed), other.span(signed));
            span.map_or(Self::any(self.width), |span| Self::wrapped(span, self.width))
        });
        unsigned.meet(signed).unwrap_or(unsigned)
    }

    pub fn join(self, other: Self) -> Self {
        self.in_both(other, |a, b| Some((a.0.min(b.0), a.1.max(b.1))))
    }

    /// These bounds where the integer has a relation to another; none if it cannot have.
    pub fn given(self, relation: Relation, other: Self) -> Option<Self> {
        let span = match relation {
            Relation::Equal => return self.meet(other),
            Relation::Unequal if other.only() == Some(self.unsigned.0) => {
                (self.unsigned.0 + 1, self.unsigned.1)
            }
            Relation::Unequal => return Some(self),
            Relation::Below { signed, gap } => (self.span(signed).0, other.span(signed).1 - gap),
            Relation::Above { signed, gap } => (other.span(signed).0 + gap, self.span(signed).1),
        };
        self.meet(Self::wrapped(Some(span).filter(|it| it.0 <= it.1)?, self.width))
    }

    /// The result of `OpUConvert` or `OpSConvert`.
    pub fn converted(self, width: u32, signed: bool) -> Self {
        if width >= self.width {
            return Self::wrapped(self.span(signed), width);
        }
        Self { width, ..self }.in_both(self, |own, _| Some(own))
    }

    pub fn extended(self, function: GlslStd450Op, other: Self) -> Option<Self> {
        let (signed, pick): (_, fn(i128, i128) -> i128) = match function {
            GlslStd450Op::UMin => (false, i128::min),
            GlslStd450Op::UMax => (false, i128::max),
            GlslStd450Op::SMin => (true, i128::min),
            GlslStd450Op::SMax => (true, i128::max),
            _ => return None,
        };
        let (a, b) = (self.span(signed), other.span(signed));
        Some(Self::wrapped((pick(a.0, b.0), pick(a.1, b.1)), self.width))
    }

    /// The result of an operation on two integers; none if it may be undefined, or is not known here.
    pub fn apply(self, opcode: Op, other: Self) -> Option<Self> {
        let (a, b, width) = (self.unsigned, other.unsigned, self.width);
        let can_shift = b.1 < width.into();
        let ones = ((a.1.max(b.1) + 1) as u128).next_power_of_two() as i128 - 1;
        let span = match opcode {
            Op::IAdd => return Some(self.in_both(other, |a, b| Some((a.0 + b.0, a.1 + b.1)))),
            Op::ISub => return Some(self.in_both(other, |a, b| Some((a.0 - b.1, a.1 - b.0)))),
            Op::IMul => return Some(self.in_both(other, |a, b| corners(a, b, i128::checked_mul))),
            Op::ShiftLeftLogical if can_shift => {
                return self.apply(Op::IMul, Self::wrapped((1 << b.0, 1 << b.1), width));
            }
            Op::ShiftRightLogical if can_shift => corners(a, b, |x, y| Some(x >> y))?,
            Op::ShiftRightArithmetic if can_shift => corners(self.signed, b, |x, y| Some(x >> y))?,
            Op::UDiv => corners(a, b, i128::checked_div)?,
            Op::SDiv if other.signed.0 > 0 => {
                corners(self.signed, other.signed, i128::checked_div)?
            }
            Op::UMod if b.0 > 0 => (0, a.1.min(b.1 - 1)),
            Op::BitwiseAnd => {
                let step = other.only().map_or(1, |mask| 1 << mask.trailing_zeros().min(width));
                (0, a.1.min(b.1) / step * step)
            }
            Op::BitwiseOr => (a.0.max(b.0), ones.min(a.1 + b.1)),
            Op::BitwiseXor if other.signed == (-1, -1) => return other.apply(Op::ISub, self),
            Op::BitwiseXor => (0, ones.min(a.1 + b.1)),
            _ => return None,
        };
        Some(Self::wrapped(span, width))
    }
}

/// The span of an operation that rises or falls with each operand.
fn corners(
    a: Interval,
    b: Interval,
    operation: fn(i128, i128) -> Option<i128>,
) -> Option<Interval> {
    let results =
        [operation(a.0, b.0)?, operation(a.0, b.1)?, operation(a.1, b.0)?, operation(a.1, b.1)?];
    Some((results.into_iter().min()?, results.into_iter().max()?))
}
