//! A pointer as integers: a tag that names its root, an offset, and perhaps a device address.
//!
//! Offsets wrap at 32 bits, which is exact because no Vulkan buffer binding is larger than that.

use super::facts::{Fact, Root, WIDEST};
use crate::ir::{Builder, IntPredicate, Type, Value, Values, sign_extend};

/// Set in the top 24 bits of a packed pointer to an object, where no device address has them.
const PACKED: u64 = 0x7f_0000;
/// The bits of a packed pointer that hold its offset.
const OFFSET_BITS: u64 = 40;
const FIRST_OBJECT_TAG: u32 = 2;

impl Root {
    pub fn tag(self) -> u32 {
        match self {
            Self::Null => 0,
            Self::Address => 1,
            Self::Object(object) => FIRST_OBJECT_TAG + object.as_u32(),
        }
    }
}

/// A byte offset: a constant, plus an `i32` that counts units of a power of two.
#[derive(Clone, Copy, Debug, Default)]
pub struct Offset {
    constant: i64,
    /// The count, and the exponent of its unit.
    counted: Option<(Value, u32)>,
}

impl Offset {
    pub fn constant(self) -> Option<i64> {
        self.counted.is_none().then_some(self.constant)
    }

    pub fn plus_bytes(self, bytes: i64) -> Self {
        Self { constant: self.constant.wrapping_add(bytes), ..self }
    }

    fn plus(self, b: &mut Builder<'_>, index: Value, stride: u32) -> Self {
        if let Some(bits) = b.bits(index) {
            return self.plus_bytes(sign_extend(bits, b.width(index)).wrapping_mul(stride.into()));
        }
        let unit = stride.trailing_zeros().min(self.counted.map_or(WIDEST, |(_, unit)| unit));
        let index = b.sext(index, Type::I32);
        let term = b.mul(index, u64::from(stride >> unit));
        let earlier = Self { constant: 0, ..self }.in_units(b, unit);
        Self { counted: Some((b.add(earlier, term), unit)), ..self }
    }

    /// The offset divided by `1 << unit`, rounded down.
    pub fn in_units(self, b: &mut Builder<'_>, unit: u32) -> Value {
        let Some((count, own)) = self.counted else { return b.u32((self.constant >> unit) as u32) };
        // A constant's low bits cannot carry into a count of larger units.
        let common = unit.min(own);
        let scaled = b.mul(count, 1 << (own - common));
        let sum = b.add(scaled, (self.constant >> common) as u64);
        b.lshr(sum, u64::from(unit - common))
    }

    /// The offset modulo `bytes`, a power of two.
    pub fn within(self, b: &mut Builder<'_>, bytes: u32) -> Value {
        let counts = self.counted.filter(|&(_, unit)| 1 << unit < bytes);
        let low = Self { counted: counts, ..self }.in_units(b, 0);
        b.and(low, u64::from(bytes - 1))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// An `i32`: see [`Root::tag`].
    pub tag: Value,
    pub offset: Offset,
    /// An `i64`, if the pointer can be a device address.
    pub address: Option<Value>,
}

/// Which integers a pointer with some fact needs, where pointers meet.
#[derive(Clone, Copy)]
struct Parts {
    tag: bool,
    offset: bool,
    address: bool,
}

impl Parts {
    fn of(fact: &Fact) -> Self {
        Self {
            tag: fact.roots.len() > 1,
            offset: fact.roots[..] != [Root::Address],
            address: fact.has(Root::Address),
        }
    }
}

impl Place {
    pub fn start(b: &mut Builder<'_>, root: Root) -> Self {
        Self { tag: b.u32(root.tag()), offset: Offset::default(), address: None }
    }

    /// This place moved by a signed index times a stride.
    pub fn plus(self, b: &mut Builder<'_>, index: Value, stride: u32) -> Self {
        let address = self.address.map(|address| {
            let index = b.sext(index, Type::I64);
            let bytes = b.mul(index, u64::from(stride));
            b.add(address, bytes)
        });
        Self { tag: self.tag, offset: self.offset.plus(b, index, stride), address }
    }

    /// The integers that carry this place into a pointer that has `fact`.
    pub fn to_parts(self, b: &mut Builder<'_>, fact: &Fact) -> Values {
        let parts = Parts::of(fact);
        let offset = parts.offset.then(|| self.offset.in_units(b, fact.unit));
        let address = parts.address.then(|| self.address.unwrap_or_else(|| b.zero(Type::I64)));
        [parts.tag.then_some(self.tag), offset, address].into_iter().flatten().collect()
    }

    /// The place of a pointer that has `fact`, from integers in the order of [`Self::to_parts`].
    pub fn from_parts(
        b: &mut Builder<'_>,
        fact: &Fact,
        mut next: impl FnMut(&mut Builder<'_>, Type) -> Value,
    ) -> Self {
        let parts = Parts::of(fact);
        let only = fact.roots.first().copied().unwrap_or(Root::Null);
        let tag = if parts.tag { next(b, Type::I32) } else { b.u32(only.tag()) };
        let counted = parts.offset.then(|| (next(b, Type::I32), fact.unit));
        Self {
            tag,
            offset: Offset { constant: 0, counted },
            address: parts.address.then(|| next(b, Type::I64)),
        }
    }

    /// The pointer's 8 bytes. Null is 0, a device address is itself, and differences are in bytes.
    pub fn pack(self, b: &mut Builder<'_>) -> Value {
        let is_object = b.icmp(IntPredicate::Uge, self.tag, u64::from(FIRST_OBJECT_TAG));
        let high = b.add(self.tag, PACKED);
        let high = b.select(is_object, high, 0);
        let high = b.zext(high, Type::I64);
        let high = b.shl(high, OFFSET_BITS);
        let low = self.offset.in_units(b, 0);
        let low = b.sext(low, Type::I64);
        let packed = b.add(high, low);
        let Some(address) = self.address else { return packed };
        let is_address = b.icmp(IntPredicate::Eq, self.tag, u64::from(Root::Address.tag()));
        b.select(is_address, address, packed)
    }

    /// The place that 8 bytes stand for, given the fact of the pointer that they become.
    pub fn unpack(b: &mut Builder<'_>, fact: &Fact, packed: Value) -> Self {
        let mut tag = b.u32(fact.roots.first().map_or(0, |root| root.tag()));
        if fact.roots.len() > 1 {
            let rounded = b.add(packed, 1 << (OFFSET_BITS - 1));
            let high = b.lshr(rounded, OFFSET_BITS);
            let high = b.zext(high, Type::I32);
            let named = b.sub(high, PACKED);
            let is_object = b.icmp(IntPredicate::Ult, named, 1 << 23);
            let is_address = if fact.has(Root::Address) {
                b.icmp(IntPredicate::Ne, packed, 0)
            } else {
                b.bool(false)
            };
            let other = b.zext(is_address, Type::I32);
            tag = b.select(is_object, named, other);
        }
        let offset = Offset { constant: 0, counted: Some((b.zext(packed, Type::I32), 0)) };
        Self { tag, offset, address: fact.has(Root::Address).then_some(packed) }
    }

    pub fn compare(self, b: &mut Builder<'_>, predicate: IntPredicate, other: Self) -> Value {
        use IntPredicate::*;
        if self.address.or(other.address).is_some() {
            let (left, right) = (self.pack(b), other.pack(b));
            return b.icmp(predicate, left, right);
        }
        let units = |offset: Offset| {
            offset.constant.trailing_zeros().min(offset.counted.map_or(WIDEST, |(_, unit)| unit))
        };
        let unit = units(self.offset).min(units(other.offset));
        let (left, right) = (self.offset.in_units(b, unit), other.offset.in_units(b, unit));
        // A pointer may stand just before its object, so offsets are ordered by their difference.
        let difference = b.sub(left, right);
        let by_offset = match predicate {
            Eq | Ne => b.icmp(predicate, left, right),
            Ugt | Sgt => b.icmp(Sgt, difference, 0),
            Uge | Sge => b.icmp(Sge, difference, 0),
            Ult | Slt => b.icmp(Slt, difference, 0),
            Ule | Sle => b.icmp(Sle, difference, 0),
        };
        let (same, by_tag) =
            (b.icmp(Eq, self.tag, other.tag), b.icmp(predicate, self.tag, other.tag));
        b.select(same, by_offset, by_tag)
    }
}
