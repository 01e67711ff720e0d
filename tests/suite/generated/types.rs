//! The types that generated programs keep in memory. None has padding among the bytes it covers.

use fastrand::Rng;
use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub enum Ty {
    Int(u32),
    Float(&'static str, u32),
    Vector(Box<Ty>, u32),
    Array(Box<Ty>, u32),
    Packed(Vec<Ty>),
}

pub const I8: Ty = Ty::Int(8);
pub const I32: Ty = Ty::Int(32);
const FLOAT: Ty = Ty::Float("float", 32);
const HALF: Ty = Ty::Float("half", 16);

impl Ty {
    pub fn scalar(dice: &mut Rng) -> Self {
        let (short, bfloat) = (Self::Int(16), Self::Float("bfloat", 16));
        dice.choice([I8, I8, short, I32, I32, Self::Int(64), HALF, bfloat, FLOAT, FLOAT]).unwrap()
    }

    /// A type of at most 32 bytes that is mostly made of `scalar`.
    pub fn around(scalar: &Self, dice: &mut Rng) -> Self {
        let part = Box::new(scalar.clone());
        let ty = match dice.u8(..12) {
            0..=3 => Self::Vector(part, dice.choice([2, 3, 3, 4, 4, 8]).unwrap()),
            4 => Self::Array(part, dice.u32(1..4)),
            5 => Self::Packed(vec![Self::scalar(dice), Self::Vector(part, 2), Self::scalar(dice)]),
            6 => Self::Int(scalar.bytes() * 8),
            7 if dice.u8(..4) == 0 => Self::Int(dice.choice([24, 48]).unwrap()),
            _ => *part,
        };
        if ty.stride() <= 32 { ty } else { scalar.clone() }
    }

    /// Empty for a scalar.
    pub fn parts(&self) -> Vec<Self> {
        match self {
            Self::Int(_) | Self::Float(..) => Vec::new(),
            Self::Vector(part, n) | Self::Array(part, n) => vec![(**part).clone(); *n as usize],
            Self::Packed(fields) => fields.clone(),
        }
    }

    /// The scalar that it starts with.
    pub fn lane(&self) -> Self {
        self.parts().first().map_or_else(|| self.clone(), Self::lane)
    }

    /// The bytes that a store covers.
    pub fn bytes(&self) -> u32 {
        match self {
            Self::Int(bits) | Self::Float(_, bits) => bits / 8,
            _ => self.parts().iter().map(Self::bytes).sum(),
        }
    }

    pub fn align(&self) -> u32 {
        match self {
            Self::Array(part, _) => part.align(),
            Self::Packed(_) => 1,
            _ => self.bytes().next_power_of_two(),
        }
    }

    pub fn stride(&self) -> u32 {
        self.bytes().next_multiple_of(self.align())
    }

    pub fn constant(&self, dice: &mut Rng) -> String {
        let parts: Vec<_> =
            self.parts().iter().map(|part| format!("{part} {}", part.constant(dice))).collect();
        match self {
            Self::Int(bits) => (dice.i64(..) >> (64 - bits)).to_string(),
            Self::Float(..) => format!("{}.0", dice.i8(..)),
            Self::Vector(..) => format!("<{}>", parts.join(", ")),
            Self::Array(..) => format!("[{}]", parts.join(", ")),
            Self::Packed(_) => format!("<{{ {} }}>", parts.join(", ")),
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(bits) => write!(f, "i{bits}"),
            Self::Float(name, _) => f.write_str(name),
            Self::Vector(part, lanes) => write!(f, "<{lanes} x {part}>"),
            Self::Array(part, length) => write!(f, "[{length} x {part}]"),
            Self::Packed(fields) => {
                let fields: Vec<_> = fields.iter().map(Self::to_string).collect();
                write!(f, "<{{ {} }}>", fields.join(", "))
            }
        }
    }
}
