//! Splits a load or store of any size and alignment into accesses to whole cells.
//!
//! An access that covers several cells reads or writes each. A load of part of a cell, or at an
//! offset that may be misaligned, reads whole cells and shifts. A store to part of a cell must change
//! no other bytes, even while other threads write them, so outside thread memory it is an atomic `and`
//! and an atomic `or`.

use super::networks::{divisor, int_of};
use super::place::{Offset, Place};
use super::storage::Storage;
use crate::analysis::points_to::Root;
use crate::ir::{AtomicOp, Builder, IntPredicate, Module, Op, Type, Value, Values, mask};
use crate::passes::formula::bits;

/// The first byte of an access, once its root is known.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub root: Root,
    offset: Offset,
    /// The device address, if the root has a real one. It then takes the place of `offset`.
    address: Option<Value>,
    /// A power of two, in bytes, that divides the offset or address.
    pub align: u32,
}

impl Cursor {
    /// `proven` divides the place's offset. A device address is also trusted to be as aligned as
    /// the shader claims for one scalar, and no more, since its base is not known.
    pub fn new(root: Root, place: Place, proven: u32, claimed: u32) -> Self {
        let address = place.position.filter(|_| root == Root::Address);
        Self {
            root,
            offset: place.offset,
            address,
            align: if address.is_some() { proven.min(claimed) } else { proven },
        }
    }

    /// This cursor moved on by a number of bytes that `align` divides.
    pub fn after(self, b: &mut Builder<'_>, bytes: Value, align: u32) -> Self {
        let steps = b.lshr(bytes, u64::from(align.ilog2()));
        Self { offset: self.offset.plus(b, steps, align), align: self.align.min(align), ..self }
    }

    /// The same byte, reached through a device address that `align` divides.
    pub fn at_address(self, address: Value, align: u32) -> Self {
        Self { address: Some(address), align, ..self }
    }

    pub fn advance(self, b: &mut Builder<'_>, bytes: u32) -> Self {
        let address = self.address.map(|address| b.add(address, u64::from(bytes)));
        let align = self.align.min(divisor(bytes.into()));
        Self { offset: self.offset.plus_bytes(bytes.into()), address, align, ..self }
    }

    /// The index of the cell of this size that holds the first byte, plus `skip` cells. A view of
    /// device addresses is indexed by the address itself.
    pub fn index(self, b: &mut Builder<'_>, size: u32, skip: u32) -> Value {
        let Some(address) = self.address else {
            let first = self.offset.in_units(b, size.ilog2());
            return b.add(first, u64::from(skip));
        };
        let first = if self.align < size { b.and(address, !u64::from(size - 1)) } else { address };
        b.add(first, u64::from(skip * size))
    }

    /// The indices of this many cells, from the one that holds the first byte on. They count back from
    /// the last, so that a load which starts before its buffer still finds the bytes that are inside.
    fn indices(self, b: &mut Builder<'_>, size: u32, count: u32) -> Values {
        let (before, step) = (count - 1, if self.address.is_some() { size } else { 1 });
        let last = self.advance(b, before * size).index(b, size, 0);
        let first = b.sub(last, u64::from(before * step));
        (0..count).map(|cell| b.add(first, u64::from(cell * step))).collect()
    }

    /// How many bytes into its cell of this size the first byte lies, as an `i32`.
    fn within(self, b: &mut Builder<'_>, size: u32) -> Value {
        match self.address {
            _ if self.align >= size => b.u32(0),
            Some(address) => {
                let low = b.zext(address, Type::I32);
                b.and(low, u64::from(size - 1))
            }
            None => self.offset.within(b, size),
        }
    }

    /// How many bits into its cell the first byte lies, as an integer of the cell's width.
    pub fn shift(self, b: &mut Builder<'_>, size: u32) -> Value {
        let bytes = self.within(b, size);
        let bits = b.shl(bytes, 3);
        b.zext(bits, int_of(size))
    }
}

impl Storage<'_> {
    /// Whether an access has a better form at an alignment that the shader claims and that is not
    /// proven. A claim of less than a scalar, or than a word of one, is not worth a test.
    pub fn gains_from(&self, module: &mut Module, at: Cursor, ty: Type, claimed: u32) -> bool {
        let scalar = module.types.store_size(module.types.scalar(ty)).min(4) as u32;
        claimed > at.align
            && claimed >= scalar
            && self.form(module, at.root, ty, claimed) != self.form(module, at.root, ty, at.align)
    }

    /// Builds an access twice if it [gains from](Self::gains_from) the claimed alignment: the fast form,
    /// for when the claim holds at run time, and the form that is right anywhere.
    pub fn with_claimed_alignment(
        &mut self,
        b: &mut Builder<'_>,
        at: Cursor,
        (ty, claimed): (Type, u32),
        mut access: impl FnMut(&mut Self, &mut Builder<'_>, Cursor) -> Values,
    ) -> Values {
        if !self.gains_from(b.module, at, ty, claimed) {
            return access(self, b, at);
        }
        let (_, needed) = self.form(b.module, at.root, ty, claimed);
        let excess = at.within(b, needed);
        let aligned = b.icmp(IntPredicate::Eq, excess, 0);
        b.choose(aligned, |b, aligned| {
            access(self, b, if aligned { Cursor { align: needed, ..at } } else { at })
        })
    }

    /// The cell through which an access goes at this alignment, and the bytes that it moves at once.
    pub fn form(&self, module: &mut Module, root: Root, ty: Type, align: u32) -> (Type, u32) {
        let cell = self.cell(module, root, ty, align);
        (cell, align.min(module.types.store_size(cell) as u32))
    }

    /// Loads a scalar or vector of whole bytes.
    pub fn load(&mut self, b: &mut Builder<'_>, at: Cursor, ty: Type) -> Value {
        if let Some(contents) = self.constant_contents(b.module, at.root)
            && let Some(offset) = at.offset.constant().and_then(|offset| u32::try_from(offset).ok())
        {
            return bits::read_constant(b, contents, offset.into(), ty);
        }
        let total = b.types().store_size(ty) as u32;
        let scalar = divisor(b.types().store_size(b.types().scalar(ty))).min(4);
        let whole = self.cell(b.module, at.root, int_of(scalar), scalar);
        if at.align < (b.types().store_size(whole) as u32).min(total) {
            return self.load_across_cells(b, at, ty, whole);
        }
        let (cell, step) = self.form(b.module, at.root, ty, at.align);
        let size = b.types().store_size(cell) as u32;
        if step == size {
            let indices = at.indices(b, size, total.div_ceil(size));
            let cells: Values = indices.iter().map(|&it| self.read(b, at.root, cell, it)).collect();
            return bits::reinterpret(b, &cells, ty);
        }
        let pieces = (0..total.div_ceil(step)).map(|count| {
            let at = at.advance(b, count * step);
            let (index, shift) = (at.index(b, size, 0), at.shift(b, size));
            let whole = self.read(b, at.root, cell, index);
            let whole = bits::to_int(b, whole);
            let shifted = b.lshr(whole, shift);
            b.zext(shifted, int_of(step))
        });
        let pieces: Values = pieces.collect();
        bits::reinterpret(b, &pieces, ty)
    }

    /// Loads bytes that may start anywhere in a cell. It reads the cells that they touch and shifts
    /// those together, so it needs no branch and no narrower load.
    fn load_across_cells(
        &mut self,
        b: &mut Builder<'_>,
        at: Cursor,
        ty: Type,
        cell: Type,
    ) -> Value {
        let (total, size) = (b.types().store_size(ty) as u32, b.types().store_size(cell) as u32);
        let mut indices = at.indices(b, size, total.div_ceil(size));
        indices.push(at.advance(b, total - 1).index(b, size, 0));
        let mut cells = Values::new();
        for index in indices {
            let whole = self.read(b, at.root, cell, index);
            cells.push(bits::to_int(b, whole));
        }
        // The next cell moves in two steps, since a shift by the whole width is undefined.
        let down = at.shift(b, size);
        let up = b.xor(down, u64::from(8 * size - 1));
        let join = |pair: &[Value]| {
            let (low, high) = (b.lshr(pair[0], down), b.shl(pair[1], 1));
            let high = b.shl(high, up);
            b.or(low, high)
        };
        let pieces: Values = cells.windows(2).map(join).collect();
        bits::reinterpret(b, &pieces, ty)
    }

    /// Stores a scalar or vector of whole bytes.
    pub fn store(&mut self, b: &mut Builder<'_>, at: Cursor, value: Value) {
        let ty = b.ty(value);
        let cell = self.cell(b.module, at.root, ty, at.align);
        let view = self.view(b, at.root, cell);
        let (total, size) = (b.types().store_size(ty) as u32, b.types().store_size(cell) as u32);
        let pieces = bits::pieces(b, 0, &[value]);
        let mut done = 0;
        while done < total {
            let step = size.min(at.align).min(1 << (total - done).ilog2());
            if step == size {
                let part = bits::extract(b, &pieces, u64::from(done) * 8, cell);
                let index = at.index(b, size, done / size);
                b.write(view, &[index], part);
            } else {
                let part = bits::extract(b, &pieces, u64::from(done) * 8, int_of(step));
                let at = at.advance(b, done);
                self.store_inside(b, at, cell, part);
            }
            done += step;
        }
    }

    /// Stores an integer that is narrower than the cell that holds it.
    fn store_inside(&mut self, b: &mut Builder<'_>, at: Cursor, cell: Type, value: Value) {
        let view = self.view(b, at.root, cell);
        let size = b.types().store_size(cell) as u32;
        let (index, shift) = (at.index(b, size, 0), at.shift(b, size));
        let ones = b.int(b.ty(shift), mask(b.width(value)));
        let ones = b.shl(ones, shift);
        let kept = b.not(ones);
        let wide = b.zext(value, b.ty(shift));
        let placed = b.shl(wide, shift);
        if at.root.is_private(b.module) {
            let old = b.read(view, &[index]);
            let old = bits::to_int(b, old);
            let cleared = b.and(old, kept);
            let new = b.or(cleared, placed);
            let new = b.bitcast(new, cell);
            b.write(view, &[index], new);
        } else {
            b.emit(Op::Update(view, AtomicOp::And), cell, &[index, kept]);
            b.emit(Op::Update(view, AtomicOp::Or), cell, &[index, placed]);
        }
    }
}
