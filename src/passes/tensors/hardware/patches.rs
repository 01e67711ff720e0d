//! Builds an operation from products of patches.

use super::tiling::{CELLS, PATCH, Tiling};
use crate::ir::{Builder, IntPredicate, Intrinsic, PatchLayout, PatchOp, Value};
use crate::passes::tensors::layout::{Layout, Pair, folded};
use crate::passes::tensors::numbers::{for_each, rolled};
use crate::passes::tensors::operation::{Operand, Operation};
use crate::passes::tensors::output::Output;
use spirv::CooperativeMatrixUse as Use;
use std::collections::BTreeMap;

/// Which lane has which cells of a patch.
pub fn layout_of(patch: PatchLayout) -> Layout {
    let is_transposed = patch.is_transposed;
    Layout { is_transposed, ..Layout::in_simdgroup([PATCH; 2], patch.side.into()) }
}

/// One patch of the destination.
struct Patch {
    origin: Pair<Value>,
    /// The numbers of its cells among the thread's.
    cells: Vec<Value>,
}

struct Product<'a> {
    operation: &'a Operation,
    tiling: Tiling,
    output: Output<'a>,
    /// The side of the blocks that every patch is held in.
    side: u8,
}

/// Builds the operation and gives true, unless its cooperative tensors are not made of patches.
pub fn compute(b: &mut Builder<'_>, operation: &Operation, tiling: Tiling) -> bool {
    let in_memory = match operation.has_cooperative_input() {
        true => Layout::in_simdgroup(operation.size, operation.side),
        false => Layout::dealt(operation.size, [PATCH; 2], operation.threads),
    };
    let spread = operation.spread(in_memory);
    let (layout, side) = (spread.layout, spread.layout.block[0]);
    let k = operation.fixed_length().filter(|_| operation.has_cooperative_input()).unwrap_or(0);
    // Blocks of 8×8 make patches only in one SIMD-group, and then a word holds two cells at most.
    let joins_blocks = layout.block == [8, 8]
        && layout.holders == 1
        && layout.size.iter().chain([&k]).all(|length| length.is_multiple_of(PATCH))
        && operation.factors[0].element().bits() == 16;
    if layout.block != [PATCH; 2] && !joins_blocks {
        return false;
    }
    let output = Output::new(b, operation, spread);
    let product = Product { operation, tiling, output, side: side as u8 };
    let dealt = |b: &mut Builder<'_>, turn: Value| {
        let (first, holder) = (b.mul(turn, CELLS as u64), layout.holder(b));
        let cells = (0..CELLS as u64).map(|cell| b.add(first, cell)).collect();
        Patch { origin: layout.of_cell(b, first, holder), cells }
    };
    if joins_blocks {
        let [rows, columns] = layout.size.map(|length| (0..length).step_by(PATCH as usize));
        let origins = rows.flat_map(|row| columns.clone().map(move |column| [row, column]));
        let patches = origins.map(|origin| Patch {
            origin: origin.map(|start| b.u32(start)),
            cells: product.cells_at(b, layout, origin),
        });
        let patches: Vec<_> = patches.collect();
        product.compute(b, &patches);
    } else if matches!(operation.destination, Operand::Memory(_)) && k == 0 {
        for_each(b, layout.blocks_each(), |b, turn| {
            let patch = dealt(b, turn);
            product.compute(b, &[patch]);
        });
    } else {
        let turns: Vec<_> = (0..layout.blocks_each()).map(|turn| b.u32(turn)).collect();
        let patches: Vec<_> = turns.into_iter().map(|turn| dealt(b, turn)).collect();
        product.compute(b, &patches);
    }
    product.output.close(b);
    true
}

impl Product<'_> {
    /// The numbers of the cells of the patch at `origin`, in a tensor that one SIMD-group holds.
    fn cells_at(&self, b: &mut Builder<'_>, whole: Layout, origin: Pair<u32>) -> Vec<Value> {
        let patch = layout_of(PatchLayout { side: self.side, is_transposed: whole.is_transposed });
        let number = |cell| {
            let offset = patch.offset(b, cell);
            let (_, cell) = whole.find_constant([0, 1].map(|axis| origin[axis] + offset[axis]));
            b.u32(cell)
        };
        (0..CELLS as u32).map(number).collect()
    }

    /// Computes these patches of the destination side by side.
    fn compute(&self, b: &mut Builder<'_>, patches: &[Patch]) {
        let Self { operation, output, .. } = self;
        let layout = PatchLayout { side: self.side, is_transposed: false };
        let start = |patch: &Patch| {
            let cells: Vec<_> = patch.cells.iter().map(|&it| output.start(b, it)).collect();
            let ty = self.tiling.patch_type(b, Use::MatrixAccumulatorKHR);
            b.intrinsic(Intrinsic::Patch(PatchOp::FromCells, layout), ty, &cells)
        };
        let sums: Vec<_> = patches.iter().map(start).collect();
        let (length, taps) = (operation.length(b), b.u32(operation.taps()));
        let sums = rolled(b, (taps, 1), &sums, |b, tap, sums| {
            let step = |b: &mut Builder<'_>, along: Value, sums: &[Value]| {
                let mut loaded = BTreeMap::new();
                let add = |(patch, &sum): (&Patch, &Value)| {
                    let factors = [0, 1].map(|axis| {
                        let mut origin = [along; 2];
                        origin[axis] = patch.origin[axis];
                        *loaded
                            .entry((axis, origin))
                            .or_insert_with(|| self.factor(b, axis, origin, (tap, length)))
                    });
                    self.tiling.multiply_add(b, factors, sum)
                };
                patches.iter().zip(sums).map(add).collect::<Vec<_>>()
            };
            let Some(k) = operation.fixed_length().filter(|_| operation.has_cooperative_input())
            else {
                return rolled(b, (length, PATCH), sums, step);
            };
            // Cells are named by constants, so this is no loop.
            let has_terms = b.icmp(IntPredicate::Ne, length, 0);
            let all_steps = |b: &mut Builder<'_>, has_terms| {
                let starts = (0..if has_terms { k } else { 0 }).step_by(PATCH as usize);
                let take = |sums: Vec<Value>, along| {
                    let along = b.u32(along);
                    step(b, along, &sums)
                };
                starts.fold(sums.to_vec(), take).into()
            };
            b.choose(has_terms, all_steps).to_vec()
        });
        for (patch, sum) in patches.iter().zip(sums) {
            let cell = |index| Intrinsic::Patch(PatchOp::Cell(index), layout);
            let cells =
                (0..CELLS as u8).map(|it| b.intrinsic(cell(it), operation.sum_type(), &[sum]));
            for (&cell, value) in patch.cells.iter().zip(cells.collect::<Vec<_>>()) {
                output.finish(b, cell, value);
            }
        }
    }

    /// The patch at `origin` in a factor, in the hardware's form.
    fn factor(
        &self,
        b: &mut Builder<'_>,
        axis: usize,
        origin: Pair<Value>,
        lines: (Value, Value),
    ) -> Value {
        let held = |is_transposed| PatchLayout { side: self.side, is_transposed };
        let (layout, cells) = match &self.operation.factors[axis] {
            Operand::Cooperative(spread, storage) => {
                let numbers = self.cells_at(b, spread.layout, origin.map(|start| folded(b, start)));
                let get = |cell| self.operation.get_cell(b, (spread, storage, axis), cell, lines.1);
                (held(spread.layout.is_transposed), numbers.into_iter().map(get).collect())
            }
            Operand::Memory(memory) => {
                let layout = held(self.operation.is_best_loaded_transposed(axis));
                (
                    layout,
                    self.operation.load_cells(
                        b,
                        (memory, axis),
                        (layout_of(layout), origin),
                        lines,
                    ),
                )
            }
        };
        let ty = self.tiling.patch_type(b, [Use::MatrixAKHR, Use::MatrixBKHR][axis]);
        b.intrinsic(Intrinsic::Patch(PatchOp::FromCells, layout), ty, &cells)
    }
}
