//! Builds an access to a root where the launch has put it, as [`super::buffers`] describes.

use super::access::Cursor;
use super::buffers::buffers_in;
use super::place::Starts;
use super::storage::Storage;
use crate::analysis::points_to::{Fact, Root};
use crate::ir::{Builder, IntPredicate, Type, Value, Values};

/// One access through a pointer, while it is built for one of the pointer's roots.
pub struct Reach<'p> {
    pub fact: &'p Fact,
    pub position: Option<Value>,
    pub ty: Type,
    /// The alignment that the shader states, or that is likely.
    pub claimed: u32,
    pub writes: bool,
}

type Build<'f, 's> = &'f mut dyn FnMut(&mut Storage<'s>, &mut Builder<'_>, Cursor) -> Values;

impl<'s> Storage<'s> {
    /// Builds an access at a cursor that counts from its root's first byte. `results` are the types
    /// that it gives.
    pub fn at_root(
        &mut self,
        b: &mut Builder<'_>,
        at: Cursor,
        reach: &Reach<'_>,
        results: &[Type],
        build: Build<'_, 's>,
    ) -> Values {
        let tested = &mut |this: &mut Self, b: &mut Builder<'_>, at| {
            this.with_claimed_alignment(b, at, (reach.ty, reach.claimed), &mut *build)
        };
        let Root::Object(object) = at.root else { return tested(self, b, at) };
        if self.buffers.is_real(object) {
            return self.within_length(b, at, reach, results, tested);
        }
        let Some(&remainder) = self.buffers.remainders.get(&object) else {
            return tested(self, b, at);
        };
        let least = self.networks.start_alignment(object);
        if self.gains_from(b.module, at, reach.ty, reach.claimed) {
            let at = at.after(b, remainder, least);
            return tested(self, b, at);
        }
        // An access that is wider than the buffer's own alignment needs a second form, for the
        // remainders that do not suit it.
        let [fast, any] =
            [at.align, at.align.min(least)].map(|it| self.form(b.module, at.root, reach.ty, it));
        let wanted = if fast == any { least } else { fast.1.max(least) };
        let suits = if wanted == least {
            b.bool(true)
        } else {
            let excess = b.and(remainder, u64::from(wanted - 1));
            b.icmp(IntPredicate::Eq, excess, 0)
        };
        b.choose(suits, |b, suits| {
            let at = at.after(b, remainder, if suits { wanted } else { least });
            build(self, b, at)
        })
    }

    /// Builds an access through a buffer's address. Outside the buffer a write is skipped, and a
    /// read goes to the host's zeros, which needs no branch. A read need only start inside, since
    /// shaders read a whole vector at the end of an array and use a part of it.
    fn within_length(
        &mut self,
        b: &mut Builder<'_>,
        at: Cursor,
        reach: &Reach<'_>,
        results: &[Type],
        build: Build<'_, 's>,
    ) -> Values {
        let (Root::Object(own), Some(position)) = (at.root, reach.position) else {
            unreachable!("a pointer into a table's buffer has a position")
        };
        let [start, _] = self.buffers.ranges[&own];
        let address = b.add(start, position);
        // A pointer that has been a number no longer knows which of its buffers it is in.
        let was_number = reach.fact.has(Root::Null);
        let mut candidates = buffers_in(b.module, reach.fact);
        candidates.retain(|it| was_number || *it == own);
        let (mut inside, mut align) = (b.bool(false), at.align);
        for object in candidates {
            let [start, length] = self.buffers.ranges[&object];
            let offset = if object == own { position } else { b.sub(address, start) };
            let mut here = b.icmp(IntPredicate::Ult, offset, length);
            if reach.writes {
                let end = b.add(offset, b.types().store_size(reach.ty));
                let ends_inside = b.icmp(IntPredicate::Ule, end, length);
                here = b.and(here, ends_inside);
            }
            inside = b.or(inside, here);
            align = align.min(self.networks.start_alignment(object));
        }
        match self.buffers.zeros.filter(|_| !reach.writes) {
            Some(zeros) => {
                let address = b.select(inside, address, zeros);
                build(self, b, at.at_address(address, align))
            }
            None => b.choose(inside, |b, inside| match inside {
                true => build(self, b, at.at_address(address, align)),
                false => results.iter().map(|&ty| b.zero(ty)).collect(),
            }),
        }
    }
}
