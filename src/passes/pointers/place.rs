//! A pointer as integers, called a *place*.
//!
//! | Part | Type | Meaning |
//! |---|---|---|
//! | *tag* | `i32` | Which root it points into. It is a constant if the pointer has only one |
//! | *offset* | `i32` | How far into the root. It wraps, which is exact for an access, since no binding has more than 4 GiB |
//! | *position* | `i64` | The same offset in full. Only a device address, which counts from zero, and a pointer whose bits are observed ([`Fact::is_observed`]) have one |
//!
//! A pointer that is stored, compared or cast to an integer is *packed* into 64 bits. Null is 0 and
//! a device address is itself. An object has no address in Vulkan, so it is given a made-up one
//! from which its tag can be read back: 2⁶², plus the tag in the high bits, plus the position.
//! [`super::addresses`] makes sure that no result shows it. Only a table gives a buffer's true
//! address.

use crate::analysis::points_to::{Fact, MAX_ALIGN_LOG2, Root};
use crate::ir::{
    Builder, IntPredicate, Module, Object, ObjectKind, Type, Value, Values, sign_extend,
};

/// The made-up addresses of objects lie from here on, where no device has addresses.
const MADE_UP: u64 = 1 << 62;
/// No device has an address this near to zero. Such a pointer is a field of a null pointer.
pub const NULL_BYTES: u64 = 1 << 16;
const FIRST_OBJECT_TAG: u32 = 2;

/// How many low bits of a made-up address hold the position: all that the module's tags leave.
fn offset_bits(module: &Module) -> u32 {
    60 - (module.objects.len() as u64 + u64::from(FIRST_OBJECT_TAG)).ilog2()
}

/// The low 32 bits of an object's made-up address. Thread and threadgroup memory are small, so
/// shaders may count on these to tell variables apart. Each gets 16 MiB, the limit of one variable.
pub fn low_half_of_start(module: &Module, object: Object) -> u32 {
    match module.objects[object].kind {
        ObjectKind::Shared(_) | ObjectKind::Private { initial: None, .. } => {
            (object.as_u32() % 127 + 1) << 24
        }
        ObjectKind::Private { .. } | ObjectKind::Buffer { .. } | ObjectKind::Handle(_) => 0,
    }
}

pub fn made_up_start(module: &Module, object: Object) -> u64 {
    let high = u64::from(Root::Object(object).tag()) << offset_bits(module);
    MADE_UP + high + u64::from(low_half_of_start(module, object))
}

/// Whether a number is a made-up address in this object.
pub fn is_made_up_for(b: &mut Builder<'_>, number: Value, object: Object) -> Value {
    is_near(b, number, made_up_start(b.module, object), 1 << (offset_bits(b.module) - 1))
}

/// Knows the address at which each object starts.
pub trait Starts {
    fn start_of(&self, b: &mut Builder<'_>, object: Object) -> Value;

    /// Whether that is a device address, and not a made-up one.
    fn is_real(&self, object: Object) -> bool;
}

/// The address of the object with this tag; 0 for null and for a device address.
fn start(b: &mut Builder<'_>, starts: &impl Starts, fact: &Fact, tag: Value) -> Value {
    fact.objects().fold(b.zero(Type::I64), |other, object| {
        let is_here = b.icmp(IntPredicate::Eq, tag, u64::from(Root::Object(object).tag()));
        let address = starts.start_of(b, object);
        b.select(is_here, address, other)
    })
}

/// Whether a number is less than `bytes` from `middle`.
fn is_near(b: &mut Builder<'_>, number: Value, middle: u64, bytes: u64) -> Value {
    let shifted = b.add(number, (bytes - 1).wrapping_sub(middle));
    b.icmp(IntPredicate::Ult, shifted, 2 * bytes - 1)
}

impl Root {
    /// The number that stands for this root at run time.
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

    pub fn plus(self, b: &mut Builder<'_>, index: Value, stride: u32) -> Self {
        if let Some(bits) = b.bits(index) {
            return self.plus_bytes(sign_extend(bits, b.width(index)).wrapping_mul(stride.into()));
        }
        let unit =
            stride.trailing_zeros().min(self.counted.map_or(MAX_ALIGN_LOG2, |(_, unit)| unit));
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
    /// An `i64`, if the pointer is observed or can be a device address.
    pub position: Option<Value>,
    /// If the pointer can be a device address: whether that is a real one, and not a null that
    /// memory held. An offset, however large, does not change this.
    pub is_real: Option<Value>,
}

/// Which parts of a place are needed to carry a pointer through a block parameter or a `select`.
#[derive(Clone, Copy)]
struct Parts {
    tag: bool,
    offset: bool,
    position: bool,
    is_real: bool,
}

impl Parts {
    fn of(fact: &Fact) -> Self {
        Self {
            tag: fact.roots.len() > 1,
            offset: !fact.roots.is_only(Root::Address),
            position: fact.is_observed || fact.has(Root::Address),
            is_real: fact.has(Root::Address),
        }
    }
}

impl Place {
    /// The first byte of a root.
    pub fn start(b: &mut Builder<'_>, root: Root) -> Self {
        let position = Some(b.zero(Type::I64));
        Self { tag: b.u32(root.tag()), offset: Offset::default(), position, is_real: None }
    }

    /// This place moved by a signed index times a stride, for a pointer that has `fact`.
    pub fn plus(self, b: &mut Builder<'_>, fact: &Fact, index: Value, stride: u32) -> Self {
        let position = self.position.filter(|_| Parts::of(fact).position).map(|position| {
            let index = b.sext(index, Type::I64);
            let bytes = b.mul(index, u64::from(stride));
            b.add(position, bytes)
        });
        Self { offset: self.offset.plus(b, index, stride), position, ..self }
    }

    /// The integers that carry this place into a pointer that has `fact`.
    pub fn to_parts(self, b: &mut Builder<'_>, fact: &Fact) -> Values {
        let parts = Parts::of(fact);
        let offset = parts.offset.then(|| self.offset.in_units(b, fact.unit));
        let position = parts.position.then(|| self.position.unwrap_or_else(|| b.zero(Type::I64)));
        let is_real = parts.is_real.then(|| self.is_real.unwrap_or_else(|| b.bool(false)));
        [parts.tag.then_some(self.tag), offset, position, is_real].into_iter().flatten().collect()
    }

    /// The place of a pointer that has `fact`, from values in the order of [`Self::to_parts`].
    pub fn from_parts(
        b: &mut Builder<'_>,
        fact: &Fact,
        mut next: impl FnMut(&mut Builder<'_>, Type) -> Value,
    ) -> Self {
        let parts = Parts::of(fact);
        let only = fact.roots.first().unwrap_or(Root::Null);
        let tag = if parts.tag { next(b, Type::I32) } else { b.u32(only.tag()) };
        let counted = parts.offset.then(|| (next(b, Type::I32), fact.unit));
        Self {
            tag,
            offset: Offset { constant: 0, counted },
            position: parts.position.then(|| next(b, Type::I64)),
            is_real: parts.is_real.then(|| next(b, Type::BOOL)),
        }
    }

    /// An observed pointer's address. Null is 0, a device address is itself, and any other is made
    /// up.
    pub fn pack(self, b: &mut Builder<'_>, starts: &impl Starts, fact: &Fact) -> Value {
        let start = start(b, starts, fact, self.tag);
        b.add(start, self.position.expect("the pointer is observed"))
    }

    /// As [`Self::pack`], for thread and threadgroup memory. A null that an index has moved far
    /// from zero would come back as a device address, so it is kept at the made-up address of its
    /// tag.
    pub fn pack_locally(self, b: &mut Builder<'_>, starts: &impl Starts, fact: &Fact) -> Value {
        let packed = self.pack(b, starts, fact);
        if !fact.has(Root::Address) {
            return packed;
        }
        let is_object = b.icmp(IntPredicate::Uge, self.tag, u64::from(FIRST_OBJECT_TAG));
        let is_near = is_near(b, packed, 0, NULL_BYTES);
        let is_plain = self.is_real.into_iter().fold(b.or(is_object, is_near), |x, y| b.or(x, y));
        let moved = b.add(packed, MADE_UP);
        b.select(is_plain, packed, moved)
    }

    /// The place that 8 bytes stand for, given the fact of the pointer that they become. Bytes that
    /// are `from_host`, read from a buffer, cannot have been through [`Self::pack_locally`].
    pub fn unpack(
        b: &mut Builder<'_>,
        starts: &impl Starts,
        fact: &Fact,
        mut packed: Value,
        from_host: bool,
    ) -> Self {
        let bits = offset_bits(b.module);
        let mut is_null = None;
        if fact.has(Root::Address) {
            let is_far_null = if from_host {
                b.bool(false)
            } else {
                is_near(b, packed, MADE_UP, 1 << (bits - 1))
            };
            let moved = b.sub(packed, MADE_UP);
            packed = b.select(is_far_null, moved, packed);
            let is_near_null = is_near(b, packed, 0, NULL_BYTES);
            is_null = Some(b.or(is_near_null, is_far_null));
        }
        let mut tag = b.u32(fact.roots.first().map_or(0, |root| root.tag()));
        if fact.roots.len() > 1 {
            let rounded = b.add(packed, (1_u64 << (bits - 1)).wrapping_sub(MADE_UP));
            let high = b.lshr(rounded, u64::from(bits));
            let named = b.zext(high, Type::I32);
            let is_object = b.icmp(IntPredicate::Ult, named, 1 << (61 - bits));
            // A real address does not say which of a table's buffers it is in, and any will do.
            let in_table = fact.objects().find(|&it| starts.is_real(it)).map(Root::Object);
            let real = fact.has(Root::Address).then_some(Root::Address).or(in_table);
            let (is_real, real) =
                (b.icmp(IntPredicate::Ne, packed, 0), b.u32(real.map_or(0, Root::tag)));
            let other = b.select(is_real, real, 0);
            tag = b.select(is_object, named, other);
        }
        let start = start(b, starts, fact, tag);
        let position = b.sub(packed, start);
        let offset = Offset { constant: 0, counted: Some((b.zext(position, Type::I32), 0)) };
        Self { tag, offset, position: Some(position), is_real: is_null.map(|it| b.not(it)) }
    }
}
