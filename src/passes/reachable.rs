//! How a confined module reads its list of [what it may reach](crate::interface::reachable).
//!
//! The list is a buffer that is added at its first use, so a module that needs no check takes none.

use super::launch::variable_like;
use super::resources::{Buffer, Origin, ResourceKind, Resources};
use crate::interface::reachable::{
    HANDLE_WORDS, HEADER_WORDS, RANGE_WORDS, RANGES, SAMPLERS, TEXTURES,
};
use crate::ir::{
    Block, Builder, Extent, Flags, IntPredicate, Resource, Type, Value, Values, VariableData,
};
use spirv::{Decoration, StorageClass};

const NAME: &str = "reachable";

/// The list, as one body reaches it.
#[derive(Clone, Copy)]
pub struct Reachable {
    resource: Resource,
    /// With a table, where it lies.
    pub address: Option<Value>,
}

impl Reachable {
    /// The address is read at the start of the body. Lavapipe also runs code that no lane has reached,
    /// where the table gives it zero and a load from there would crash.
    pub fn new(b: &mut Builder<'_>, resources: &mut Resources) -> Self {
        let resource = resources.reachable.unwrap_or_else(|| {
            resources.add(NAME, "uint", Origin::Added, ResourceKind::Buffer(Buffer::default()))
        });
        (resources.reachable, resources[resource].read) = (Some(resource), true);
        let code = std::mem::take(&mut b.body[Block::ENTRY].insts);
        let cells = resources.cells(&mut Builder::new(b.module, b.body, Block::ENTRY), resource);
        b.body[Block::ENTRY].insts.extend(code);
        Self { resource, address: cells.map(|[address, _length]| address) }
    }

    /// The same list in a subroutine, which has been given its address if it has one.
    pub fn at(self, address: Option<Value>) -> Self {
        Self { address, ..self }
    }

    /// How many bytes lie from an address to the end of its range, as an `i64`; 0 if it is in none.
    pub fn room_at(self, b: &mut Builder<'_>, address: Value) -> Value {
        let range = |b: &mut Builder<'_>, index: Value, member: u32| {
            let first = b.mul(index, u64::from(RANGE_WORDS / 2));
            let cell = b.add(first, u64::from(HEADER_WORDS / 2 + member));
            self.read(b, Type::I64, cell)
        };
        // The last range that starts at or before the address is among `count` from `first` on. The
        // steps depend on the count alone, so all threads take the same ones.
        let initial = [b.u32(0), self.count(b, RANGES)];
        let goes_on = |b: &mut Builder<'_>, state: &[Value]| b.icmp(IntPredicate::Ugt, state[1], 1);
        let found = b.repeat(&initial, goes_on, |b, state| {
            let (first, count) = (state[0], state[1]);
            let half = b.lshr(count, 1);
            let middle = b.add(first, half);
            let start = range(b, middle, 0);
            let is_later = b.icmp(IntPredicate::Ule, start, address);
            Values::from_slice(&[b.select(is_later, middle, first), b.sub(count, half)])
        });
        let [start, length] = [0, 1].map(|member| range(b, found[0], member));
        // Nothing is added to the address, so no sum can wrap around into a range.
        let offset = b.sub(address, start);
        let (is_inside, room) = (b.icmp(IntPredicate::Ult, offset, length), b.sub(length, offset));
        b.select(is_inside, room, 0)
    }

    /// The two words of an element of the heaps, from the `part` for textures or that for samplers.
    /// Past the part's end they are the last two of the header, which show no use.
    pub fn handle(self, b: &mut Builder<'_>, part: u32, element: Value) -> [Value; 2] {
        let ranges = self.count(b, RANGES);
        let before = b.mul(ranges, u64::from(RANGE_WORDS));
        let textures = if part == SAMPLERS { self.count(b, TEXTURES) } else { b.u32(0) };
        let index = b.add(textures, element);
        let words = b.mul(index, u64::from(HANDLE_WORDS));
        let words = b.add(before, words);
        let (own, count) = (b.add(words, u64::from(HEADER_WORDS)), self.count(b, part));
        let is_listed = b.icmp(IntPredicate::Ult, element, count);
        let first = b.select(is_listed, own, u64::from(HEADER_WORDS - HANDLE_WORDS));
        [0, 1].map(|word| {
            let word = b.add(first, word);
            self.read(b, Type::I32, word)
        })
    }

    fn count(self, b: &mut Builder<'_>, part: u32) -> Value {
        let word = b.u32(part);
        self.read(b, Type::I32, word)
    }

    /// Reads it as an array of `cell`.
    fn read(self, b: &mut Builder<'_>, cell: Type, index: Value) -> Value {
        let (class, extent, index) = match self.address {
            Some(start) => {
                let index = b.zext(index, Type::I64);
                let offset = b.mul(index, b.types().store_size(cell));
                (StorageClass::PhysicalStorageBuffer, Extent::Addresses, b.add(start, offset))
            }
            None => (StorageClass::StorageBuffer, Extent::Runtime, index),
        };
        let declare = || {
            let view = VariableData::new(NAME, class, cell, extent);
            view.bound(self.resource).decorated(Decoration::NonWritable, None)
        };
        let view =
            variable_like(b, |it| (it.resource, it.cell) == (Some(self.resource), cell), declare);
        // The flags of the access that is being checked say nothing of the list.
        b.with_flags(Flags::empty(), |b| b.read(view, &[index]))
    }
}
