//! Keeps an access through a device address to the [ranges](crate::passes::reachable) that the host
//! has listed, if the options ask for that.
//!
//! | Access | It happens if |
//! |---|---|
//! | A write or an atomic | All its bytes are in one range |
//! | A read | Its first lane is. Shaders read a whole vector at the end of an array, so the lanes past the end only give zero |
//!
//! The address must also be as aligned as the module trusts it to be, since Vulkan leaves any other
//! access undefined.

use super::storage::Storage;
use crate::interface::Calls;
use crate::ir::{Builder, IntPredicate, Op, Type, Value, Values};
use crate::passes::reachable::Reachable;
use crate::passes::subroutines::signature::Signatures;

/// The check of one access.
pub struct Confined {
    /// Whether the access may happen.
    pub is_allowed: Value,
    /// The bytes from its address to the end of the range.
    room: Value,
}

impl Storage<'_> {
    /// Checks an access to a `ty`, at an address that `align` must divide.
    pub fn confine(
        &mut self,
        b: &mut Builder<'_>,
        address: Value,
        (ty, writes): (Type, bool),
        align: u32,
    ) -> Confined {
        let room = self.room_at(b, address);
        let needed = lane_bytes(b, ty).filter(|_| !writes).unwrap_or(b.types().store_size(ty));
        let fits = b.icmp(IntPredicate::Uge, room, needed.max(1));
        let excess = b.and(address, u64::from(align - 1));
        let is_aligned = b.icmp(IntPredicate::Eq, excess, 0);
        Confined { is_allowed: b.and(fits, is_aligned), room }
    }

    /// Calls the one subroutine that searches the ranges.
    fn room_at(&mut self, b: &mut Builder<'_>, address: Value) -> Value {
        let list = *self.reachable.get_or_insert_with(|| Reachable::new(b, self.resources));
        if self.options.tuning.calls == Some(Calls::Inline) {
            return list.room_at(b, address);
        }
        let signatures = Signatures(&self.options.target);
        let args = Values::from_iter([address].into_iter().chain(list.address));
        let search = self.search.get_or_insert_with(|| {
            let types = (&[Type::I64; 2][..args.len()], Type::I64);
            signatures.define(b.module, "room_at".into(), types, |b, args| {
                list.at(args.get(1).copied()).room_at(b, args[0])
            })
        });
        signatures.call(b, (Op::CallSubroutine, search.function), &args, Type::I64)
    }
}

impl Confined {
    /// What was read, with zero in each lane that lies past the range.
    pub fn cut_off(&self, b: &mut Builder<'_>, value: Value) -> Value {
        let Some(bytes) = lane_bytes(b, b.ty(value)) else { return value };
        let mut lanes: Values = b.lanes(value);
        for (count, lane) in (1..).zip(&mut lanes).skip(1) {
            let is_inside = b.icmp(IntPredicate::Uge, self.room, count * bytes);
            let zero = b.zero(b.ty(*lane));
            *lane = b.select(is_inside, *lane, zero);
        }
        b.construct(b.ty(value), &lanes)
    }
}

/// The size of a vector's lanes, if they have whole bytes.
fn lane_bytes(b: &Builder<'_>, ty: Type) -> Option<u64> {
    let bits = b.types().bits(ty);
    (b.types().is_vector(ty) && bits.is_multiple_of(8)).then_some(u64::from(bits / 8))
}
