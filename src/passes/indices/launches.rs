//! Finds the launches in which an index into threadgroup memory needs no guard.
//!
//! Such an index usually grows with the thread's own, so it cannot be proved for the 1,024 threads that
//! Metal allows, nor for an argument's unknown length. It can be for a smaller threadgroup and a longer
//! argument. Both are specialization constants, so the module tests them, and the driver drops the guard
//! from a pipeline that passes:
//!
//! ```text
//! needed = threads <= 64 ? 1024 : threads <= 128 ? 2048 : NEVER;
//! x = tile[needed <= length ? i : min(i, length - 1)];
//! ```

use crate::analysis::ranges;
use crate::interface::Threadgroups;
use crate::ir::{Body, Builder, Extent, Inst, IntPredicate, Module, Value};
use crate::passes::threads::ids::full_count;
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use spirv::StorageClass;

/// The sizes of threadgroup for which indices are proved. The module checker has the same.
const SIZES: [u32; 5] = [64, 128, 256, 512, 1024];
/// Fewer guards than this are not worth the proofs.
const FEWEST_GUARDS: usize = 8;
/// More cells than any threadgroup memory has.
const MOST_CELLS: i128 = 1 << 16;

/// For each size of threadgroup, from the smallest on and while there is one, an array's length that
/// is enough.
pub type Needs = SmallVec<[u32; 5]>;

/// What each of these accesses needs.
pub fn prove(
    module: &Module,
    body: &Body,
    threadgroups: &Threadgroups,
    guarded: impl Iterator<Item = Inst>,
) -> SecondaryMap<Inst, Option<Needs>> {
    let extent = |inst: Inst| {
        let data = &module.variables[body[inst].op.variable_access()?.variable];
        (data.class == StorageClass::Workgroup).then_some(data.extent)
    };
    let mut needs = SecondaryMap::<Inst, Option<Needs>>::new();
    let mut open =
        guarded.filter(|&it| extent(it).is_some()).map(|it| needs[it] = Some(Needs::new())).count();
    for (step, size) in SIZES.into_iter().enumerate() {
        if open < FEWEST_GUARDS {
            break;
        }
        let max_threads = Some(size.min(threadgroups.most_threads()));
        open = 0;
        ranges::walk(
            module,
            body,
            Some(&Threadgroups { max_threads, ..threadgroups.clone() }),
            |ranges, inst| {
                let Some(own) = needs.get(inst).and_then(Option::as_ref) else { return };
                let cells = ranges.most(body[inst].args[0]) + 1;
                let length = match extent(inst) {
                    _ if own.len() < step || cells > MOST_CELLS => return,
                    Some(Extent::Cells(length)) if cells > length.into() => return,
                    Some(Extent::Cells(length)) => length,
                    // A plan gives an argument a power of two, and fewer lengths make fewer tests.
                    _ => (cells as u32).next_power_of_two(),
                };
                needs[inst].iter_mut().for_each(|own| own.push(length));
                open += 1;
            },
        );
        if size >= threadgroups.most_threads() {
            break;
        }
    }
    needs
}

/// The length that is enough in the launch; the greatest integer if none is.
pub fn needed_length(b: &mut Builder<'_>, needs: &Needs) -> Value {
    let threads = full_count(b);
    needs.iter().zip(SIZES).rev().fold(b.u32(u32::MAX), |otherwise, (&length, size)| {
        let (fits, length) = (b.icmp(IntPredicate::Ule, threads, u64::from(size)), b.u32(length));
        b.select(fits, length, otherwise)
    })
}
