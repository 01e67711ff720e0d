//! Chooses the loops to unroll.
//!
//! An array stays in memory while any loop indexes it. So the loops that share an array, or that are
//! nested, form a *group*, which is unrolled whole or not at all. Groups with larger arrays come first,
//! since a driver pays for each element of an array at each access.

use super::survey::{Survey, Weight};
use crate::analysis::Loop;
use crate::analysis::sets::{DisjointSets, SetKey};
use crate::ir::{Block, Object};
use cranelift_entity::{EntitySet, SecondaryMap};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// A loop that grows by no more than this is unrolled whatever becomes of its group. Those that only
/// fill an array through a moving pointer are among them, and keep it from being split.
const SLIGHT_GROWTH: u64 = 16;
/// A group is left to the driver if it would be larger than this for each gain.
const WORTH_OF_GAIN: u64 = 50;
/// The most that is copied for one plan, even if it all folds away.
const MOST_COPIED: u64 = 1 << 19;

#[derive(Clone, Copy)]
pub struct Policy {
    /// The size to which the body may grow.
    pub allowance: u64,
    /// Only a group with an array of this many bytes is unrolled.
    pub least_bytes: u32,
    /// Whether a subgroup is narrower than a SIMD-group, which makes operations across lanes long.
    pub is_narrow: bool,
}

#[derive(Default)]
struct Group {
    loops: Vec<Loop>,
    /// That of its outermost loops.
    weight: Weight,
    /// The bytes of its largest array.
    bytes: u32,
}

impl Group {
    fn is_worth_it(&self) -> bool {
        self.weight.unrolled / WORTH_OF_GAIN < self.weight.gains
    }
}

/// The headers of the loops to unroll.
pub fn choose(survey: &Survey, policy: Policy) -> EntitySet<Block> {
    let (mut size, mut chosen) = (survey.size, EntitySet::new());
    let header = |id: Loop| survey.loops.nest.all[id].header;
    let mut copied = 0_u64;
    for group in groups(survey) {
        copied = copied.saturating_add(group.weight.copied);
        if copied > MOST_COPIED {
            break;
        }
        let grown = size.saturating_add(group.weight.unrolled).saturating_sub(group.weight.rolled);
        let fits = grown <= policy.allowance.max(size) && group.bytes >= policy.least_bytes;
        if fits && group.is_worth_it() {
            size = grown;
            chosen.extend(group.loops.into_iter().map(header));
        } else {
            let is_slight = |&id: &Loop| {
                let Weight { rolled, unrolled, .. } = survey.findings[id].weight;
                unrolled <= rolled + SLIGHT_GROWTH
            };
            chosen.extend(group.loops.into_iter().filter(is_slight).map(header));
        }
    }
    chosen
}

/// The loops that would be unrolled if there were room.
pub fn worthwhile(survey: &Survey) -> EntitySet<Loop> {
    let mut found = EntitySet::new();
    found.extend(groups(survey).into_iter().filter(Group::is_worth_it).flat_map(|it| it.loops));
    found
}

fn groups(survey: &Survey) -> Vec<Group> {
    let (nest, mut sets) = (&survey.loops.nest, DisjointSets::new());
    // For each loop, the set of the innermost loop that gains and that it is or lies in.
    let mut keys = SecondaryMap::<Loop, Option<SetKey>>::new();
    let mut by_object = SecondaryMap::<Object, Option<SetKey>>::new();
    for (id, data) in nest.all.iter().rev() {
        let around = data.parent.and_then(|parent| keys[parent]);
        keys[id] = around.or_else(|| survey.findings[id].gains.then(|| sets.new_key(())));
        for (key, &(object, _)) in keys[id].into_iter().cycle().zip(&survey.findings[id].objects) {
            sets.union(key, *by_object[object].get_or_insert(key));
        }
    }
    let mut groups = BTreeMap::<u32, Group>::new();
    for (id, data) in nest.all.iter() {
        let Some(key) = keys[id] else { continue };
        let (group, own) = (groups.entry(sets.find(key).0).or_default(), &survey.findings[id]);
        group.loops.extend(own.gains.then_some(id));
        group.bytes = own.objects.iter().fold(group.bytes, |most, it| most.max(it.1));
        if data.parent.is_none_or(|parent| keys[parent].is_none()) {
            group.weight.add(own.weight);
        }
    }
    let mut groups = Vec::from_iter(groups.into_values());
    groups.sort_by_key(|it| (Reverse(it.bytes), it.weight.unrolled / it.weight.gains.max(1)));
    groups
}
