//! A set of objects that shares its parts with the sets that it was joined from.
//!
//! In a chain of choices each pointer has one root more than the last, so plain lists would take
//! quadratic time and memory. This is a Patricia tree (Okasaki and Gill, "Fast Mergeable Integer
//! Maps") with 64 objects in a leaf. Most sets are one leaf, which needs no allocation.

use crate::ir::Object;
use smallvec::SmallVec;
use std::rc::Rc;

/// The exponent of the number of ids that a leaf covers.
const LEAF_LEVEL: u32 = 6;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ObjectSet(Tree);

/// Each set has one form, so equal sets are equal trees. The empty one is a leaf that starts at 0.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Tree {
    Leaf { start: u32, bits: u64 },
    Branch(Rc<Branch>),
}

/// Covers `1 << level` ids from `start` on, and has objects in both halves of those.
#[derive(Debug, PartialEq, Eq)]
struct Branch {
    start: u32,
    level: u32,
    len: usize,
    halves: [ObjectSet; 2],
}

impl Default for ObjectSet {
    fn default() -> Self {
        Self(Tree::Leaf { start: 0, bits: 0 })
    }
}

impl From<Object> for ObjectSet {
    fn from(object: Object) -> Self {
        let id = object.as_u32();
        Self(Tree::Leaf { start: id - id % u64::BITS, bits: 1 << (id % u64::BITS) })
    }
}

impl FromIterator<Object> for ObjectSet {
    fn from_iter<I: IntoIterator<Item = Object>>(objects: I) -> Self {
        objects.into_iter().fold(Self::default(), |set, object| set.union(&object.into()))
    }
}

impl ObjectSet {
    pub fn len(&self) -> usize {
        match &self.0 {
            Tree::Leaf { bits, .. } => bits.count_ones() as usize,
            Tree::Branch(branch) => branch.len,
        }
    }

    pub fn is_empty(&self) -> bool {
        matches!(self.0, Tree::Leaf { bits: 0, .. })
    }

    /// The objects in order.
    pub fn iter(&self) -> impl Iterator<Item = Object> + use<> {
        let (mut next, mut later) = (Some(self.clone()), SmallVec::<[Self; 4]>::new());
        std::iter::from_fn(move || {
            loop {
                match next.take().or_else(|| later.pop())?.0 {
                    Tree::Leaf { bits: 0, .. } => {}
                    Tree::Leaf { start, bits } => {
                        next = Some(Self(Tree::Leaf { start, bits: bits & (bits - 1) }));
                        return Some(Object::from_u32(start + bits.trailing_zeros()));
                    }
                    Tree::Branch(branch) => later.extend(branch.halves.iter().rev().cloned()),
                }
            }
        })
    }

    pub fn intersects(&self, other: &Self) -> bool {
        let (wide, narrow) = Self::widest_first(self, other);
        if !wide.covers(narrow) {
            return false;
        }
        match (&wide.0, &narrow.0) {
            (Tree::Branch(branch), _) => branch.halves.iter().any(|half| half.intersects(narrow)),
            (Tree::Leaf { bits, .. }, Tree::Leaf { bits: others, .. }) => bits & others != 0,
            (Tree::Leaf { .. }, Tree::Branch(_)) => unreachable!("a branch is wider than a leaf"),
        }
    }

    pub fn union(&self, other: &Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return if self.is_empty() { other } else { self }.clone();
        }
        let (wide, narrow) = Self::widest_first(self, other);
        if !wide.covers(narrow) {
            let (one, two) = (wide.span().0, narrow.span().0);
            let halves = if one < two { [wide, narrow] } else { [narrow, wide] };
            return Self::branch((one ^ two).ilog2() + 1, halves.map(Self::clone));
        }
        let (level, mut halves) = match (&wide.0, &narrow.0) {
            (&Tree::Leaf { start, bits }, Tree::Leaf { bits: others, .. }) => {
                return Self(Tree::Leaf { start, bits: bits | others });
            }
            (Tree::Branch(one), Tree::Branch(two)) if Rc::ptr_eq(one, two) => return wide.clone(),
            (Tree::Branch(branch), _) => (branch.level, branch.halves.clone()),
            (Tree::Leaf { .. }, Tree::Branch(_)) => unreachable!("a branch is wider than a leaf"),
        };
        let added = match &narrow.0 {
            Tree::Branch(same) if same.level == level => &same.halves[..],
            _ => std::slice::from_ref(narrow),
        };
        for part in added {
            let half = &mut halves[(part.span().0 >> (level - 1) & 1) as usize];
            *half = half.union(part);
        }
        // A set that gains nothing stays the same tree, so that the next union with it is quick.
        let len = halves[0].len() + halves[1].len();
        let unchanged = [self, other].into_iter().find(|set| set.len() == len);
        unchanged.map_or_else(|| Self::branch(level, halves), Self::clone)
    }

    fn branch(level: u32, halves: [Self; 2]) -> Self {
        let start = (halves[0].span().0 >> level << level) as u32;
        let len = halves[0].len() + halves[1].len();
        Self(Tree::Branch(Rc::new(Branch { start, level, len, halves })))
    }

    /// The first id that the tree covers, and the exponent of their number.
    fn span(&self) -> (u64, u32) {
        match &self.0 {
            Tree::Leaf { start, .. } => ((*start).into(), LEAF_LEVEL),
            Tree::Branch(branch) => (branch.start.into(), branch.level),
        }
    }

    fn widest_first<'s>(one: &'s Self, other: &'s Self) -> (&'s Self, &'s Self) {
        if one.span().1 >= other.span().1 { (one, other) } else { (other, one) }
    }

    /// Whether the span of a tree that is no wider lies within this one's.
    fn covers(&self, narrower: &Self) -> bool {
        let (start, level) = self.span();
        start >> level == narrower.span().0 >> level
    }
}

#[test]
fn it_agrees_with_a_plain_set() {
    use std::collections::BTreeSet;
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let most = [60, 300, 5000, u32::MAX][seed as usize % 4];
        let mut sets = vec![(ObjectSet::default(), BTreeSet::new())];
        for object in (0..30).map(|_| Object::from_u32(random.u32(..most))) {
            sets.push((object.into(), [object].into()));
        }
        for _ in 0..100 {
            let [one, other] = [(); 2].map(|()| &sets[random.usize(..sets.len())]);
            assert_eq!(one.0.intersects(&other.0), !one.1.is_disjoint(&other.1));
            let (set, plain) = (one.0.union(&other.0), &one.1 | &other.1);
            assert!(set.iter().eq(plain.iter().copied()) && set.len() == plain.len());
            assert_eq!(set, plain.iter().copied().collect());
            sets.push((set, plain));
        }
    }
}
