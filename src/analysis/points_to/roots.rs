//! The lattice of the points-to analysis: a set of roots, and the alignment of an offset.

use super::object_set::ObjectSet;
use crate::analysis::dataflow::Join;
use crate::ir::{Module, Object, ObjectKind};

/// What a pointer points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Root {
    /// A buffer, a variable in thread or threadgroup memory, or a texture or sampler.
    Object(Object),
    /// Device memory, through an address that a buffer held.
    Address,
    /// Nothing: the pointer is null, undefined or a disabled argument.
    Null,
}

impl Root {
    /// The object of a root in thread or threadgroup memory.
    pub fn local(self, module: &Module) -> Option<Object> {
        let Self::Object(object) = self else { return None };
        (!matches!(module.objects[object].kind, ObjectKind::Buffer { .. })).then_some(object)
    }

    pub fn is_device(self, module: &Module) -> bool {
        self != Self::Null && self.local(module).is_none()
    }

    /// Whether the module knows the root's true address.
    pub fn is_real(self, module: &Module) -> bool {
        match self {
            Self::Object(object) => {
                matches!(module.objects[object].kind, ObjectKind::Buffer { is_real: true, .. })
            }
            Self::Address => true,
            Self::Null => false,
        }
    }

    /// The size of a root in thread memory.
    pub fn private_bytes(self, module: &Module) -> Option<u32> {
        match module.objects[self.local(module)?].kind {
            ObjectKind::Private { bytes, .. } => Some(bytes),
            _ => None,
        }
    }

    pub fn is_private(self, module: &Module) -> bool {
        self.private_bytes(module).is_some()
    }
}

/// A set of roots.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Roots {
    objects: ObjectSet,
    address: bool,
    null: bool,
}

impl From<Root> for Roots {
    fn from(root: Root) -> Self {
        match root {
            Root::Object(object) => Self { objects: object.into(), ..Self::default() },
            Root::Address => Self { address: true, ..Self::default() },
            Root::Null => Self { null: true, ..Self::default() },
        }
    }
}

impl FromIterator<Root> for Roots {
    fn from_iter<I: IntoIterator<Item = Root>>(roots: I) -> Self {
        let mut all = Self::default();
        roots.into_iter().for_each(|root| all.add_all(&root.into()));
        all
    }
}

impl Roots {
    pub fn len(&self) -> usize {
        self.objects.len() + usize::from(self.address) + usize::from(self.null)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// In the order of [`Root`].
    pub fn iter(&self) -> impl Iterator<Item = Root> + use<> {
        let others = self.address.then_some(Root::Address).into_iter();
        self.objects.iter().map(Root::Object).chain(others).chain(self.null.then_some(Root::Null))
    }

    pub fn first(&self) -> Option<Root> {
        self.iter().next()
    }

    pub fn is_only(&self, root: Root) -> bool {
        *self == root.into()
    }

    pub fn intersects(&self, other: &Self) -> bool {
        self.address && other.address
            || self.null && other.null
            || self.objects.intersects(&other.objects)
    }

    pub fn add_all(&mut self, other: &Self) {
        if !other.objects.is_empty() {
            self.objects = self.objects.union(&other.objects);
        }
        self.address |= other.address;
        self.null |= other.null;
    }

    pub fn retain(&mut self, keep: impl Fn(Root) -> bool) {
        let keeps = |object: &Object| keep(Root::Object(*object));
        if !self.objects.iter().all(|object| keeps(&object)) {
            self.objects = self.objects.iter().filter(keeps).collect();
        }
        self.address = self.address && keep(Root::Address);
        self.null = self.null && keep(Root::Null);
    }
}

/// The exponent of the largest alignment that matters: 16 bytes.
pub const MAX_ALIGN_LOG2: u32 = 4;

/// What is known of a pointer, or of an integer that may index one or hold its bits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fact {
    pub roots: Roots,
    /// How many low bits are zero in the integer, or in the pointer's offset.
    pub zeros: u32,
    /// How many low bits are zero in every stride and constant of the offset. The offset can be
    /// kept as a count of such units without a division. For `float *p = a + 4 * i`, this is 2 and
    /// `zeros` is 4.
    pub unit: u32,
    /// The pointer, or one derived from it, is compared, stored or cast to an integer, or may
    /// point into a table's buffer. So its offset is needed in all 64 bits.
    pub is_observed: bool,
}

/// The fact of a value that nothing has reached yet.
impl Default for Fact {
    fn default() -> Self {
        Self {
            roots: Roots::default(),
            zeros: MAX_ALIGN_LOG2,
            unit: MAX_ALIGN_LOG2,
            is_observed: false,
        }
    }
}

impl Join for Fact {
    fn join(&mut self, other: &Self) -> bool {
        let before = (self.roots.len(), self.zeros, self.unit);
        self.roots.add_all(&other.roots);
        (self.zeros, self.unit) = (self.zeros.min(other.zeros), self.unit.min(other.unit));
        before != (self.roots.len(), self.zeros, self.unit)
    }
}

impl Fact {
    pub fn add(&mut self, root: Root) {
        self.roots.add_all(&root.into());
    }

    pub fn objects(&self) -> impl Iterator<Item = Object> + use<> {
        self.roots.objects.iter()
    }

    pub fn has(&self, root: Root) -> bool {
        self.roots.intersects(&root.into())
    }

    /// Whether two pointers may count from one place. Null and device addresses count from the same
    /// zero, and a launch can put any buffer there or at another buffer.
    pub fn may_share_root(&self, module: &Module, other: &Self) -> bool {
        let is_launched = |fact: &Self| fact.roots.iter().any(|root| root.local(module).is_none());
        is_launched(self) && is_launched(other) || self.roots.intersects(&other.roots)
    }
}
