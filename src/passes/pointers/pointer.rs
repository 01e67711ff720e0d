//! Accesses through a lowered pointer.
//!
//! SPIR-V cannot choose a variable at run time. So an access through a pointer with several roots
//! is a switch on its tag, with one arm for each root.

use super::access::Cursor;
use super::networks::divisor;
use super::place::Place;
use super::reach::Reach;
use super::storage::Storage;
use crate::analysis::points_to::{Fact, Root};
use crate::ir::{Builder, Edge, Flags, Module, ObjectKind, Terminator, Type, Value, Values};

/// A pointer's integers, with what is known of it at compile time.
pub struct Pointer {
    pub place: Place,
    pub fact: Fact,
}

/// What an access does with memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Read,
    Write,
    Atomic,
}

impl Pointer {
    /// This pointer moved by an index times a stride.
    pub fn plus(&self, b: &mut Builder<'_>, index: Value, stride: u32) -> Self {
        let mut fact = self.fact.clone();
        fact.zeros =
            fact.zeros.min(stride.trailing_zeros() + b.bits(index).map_or(0, u64::trailing_zeros));
        Self { place: self.place.plus(b, &fact, index, stride), fact }
    }

    /// `claimed` is the alignment that the shader states, here and below.
    pub fn load(
        &self,
        b: &mut Builder<'_>,
        storage: &mut Storage<'_>,
        ty: Type,
        claimed: u32,
    ) -> Value {
        self.access(b, storage, (ty, Use::Read), claimed, &[ty], |storage, b, at| {
            Values::from_slice(&[storage.load(b, at, ty)])
        })[0]
    }

    pub fn store(
        &self,
        b: &mut Builder<'_>,
        storage: &mut Storage<'_>,
        value: Value,
        claimed: u32,
    ) {
        self.access(b, storage, (b.ty(value), Use::Write), claimed, &[], |storage, b, at| {
            storage.store(b, at, value);
            Values::new()
        });
    }

    /// Builds, for each root, an access to a `ty`. Through null, or an address that confinement
    /// forbids, it does nothing and gives zeros.
    pub fn access(
        &self,
        b: &mut Builder<'_>,
        storage: &mut Storage<'_>,
        (ty, usage): (Type, Use),
        claimed: u32,
        results: &[Type],
        mut build: impl FnMut(&mut Storage<'_>, &mut Builder<'_>, Cursor) -> Values,
    ) -> Values {
        let sizes = [ty, b.types().scalar(ty)].map(|it| divisor(b.types().store_size(it)));
        let [claimed, for_scalar] = sizes.map(|size| claimed.clamp(1, size));
        let claimed = if b.flags().contains(Flags::LIKELY_ALIGNED) { sizes[0] } else { claimed };
        let writes = usage != Use::Read;
        self.by_root(b, &mut |b, root| {
            let mut reaches_memory = match (root, self.place.is_real) {
                (Root::Address, Some(is_real)) => is_real,
                _ => b.bool(root != Root::Null && !is_handle(b.module, root)),
            };
            let at = Cursor::new(root, self.place, 1 << self.fact.zeros, for_scalar);
            let is_confined = root == Root::Address && storage.options.confine_addresses;
            let confined = self.place.position.filter(|_| is_confined).map(|address| {
                let align = if usage == Use::Atomic { sizes[0] } else { at.align };
                storage.confine(b, address, (ty, writes), align)
            });
            if let Some(confined) = &confined {
                reaches_memory = b.and(reaches_memory, confined.is_allowed);
            }
            b.choose(reaches_memory, |b, reaches_memory| {
                if !reaches_memory {
                    return results.iter().map(|&ty| b.zero(ty)).collect();
                }
                let (fact, position) = (&self.fact, self.place.position);
                let reach = Reach { fact, position, ty, claimed, writes };
                let found = storage.at_root(b, at, &reach, results, &mut build);
                match confined.as_ref().filter(|_| !writes) {
                    Some(confined) => found.iter().map(|&it| confined.cut_off(b, it)).collect(),
                    None => found,
                }
            })
        })
    }

    /// Builds one arm for each root that a pointer can have, and gives the values of the one that
    /// ran.
    pub fn by_root(
        &self,
        b: &mut Builder<'_>,
        arm: &mut dyn FnMut(&mut Builder<'_>, Root) -> Values,
    ) -> Values {
        if self.fact.roots.len() <= 1 {
            return arm(b, self.fact.roots.first().unwrap_or(Root::Null));
        }
        let (head, join) = (b.block, b.body.add_block());
        let mut cases = Vec::new();
        let mut results = Values::new();
        for root in self.fact.roots.iter() {
            b.block = b.body.add_block();
            cases.push((u64::from(root.tag()), Edge::from(b.block)));
            results = arm(b, root);
            b.end(Terminator::jump(Edge { to: join, args: results.to_vec() }));
        }
        let (_, default) = cases.pop().expect("the last root has an arm");
        b.body[head].terminator = Terminator::switch(self.place.tag, default, cases);
        b.block = join;
        b.params_like(&results)
    }
}

/// Whether a root is a texture or a sampler, and so no memory.
pub fn is_handle(module: &Module, root: Root) -> bool {
    matches!(root, Root::Object(object) if matches!(module.objects[object].kind, ObjectKind::Handle(_)))
}

/// The roots that an access through a pointer may reach. Memory that holds pointers may hold
/// handles too, which the facts cannot always tell apart.
pub fn memory_roots(module: &Module, fact: &Fact) -> Vec<Root> {
    let has_memory = fact.roots.iter().any(|root| root != Root::Null && !is_handle(module, root));
    fact.roots.iter().filter(|&root| !has_memory || !is_handle(module, root)).collect()
}
