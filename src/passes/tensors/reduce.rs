//! Reduces the rows or the columns of a cooperative tensor that one SIMD-group holds.

use super::cooperative::{Spread, Storage};
use super::numbers::{narrow, sum_type, widen};
use crate::ir::{Builder, Combine, GroupOp, Intrinsic, Span, Value};
use crate::passes::simd::combine::{identity, join};

/// Gives each lane the results for its rows, if `axis` is 0, or for its columns.
pub fn lines(
    b: &mut Builder<'_>,
    whole: Spread,
    axis: usize,
    (how, start): (Combine, Value),
    [source, results]: [Storage; 2],
) {
    let (layout, element) = (whole.layout, source.element);
    let (reduced, ty) = (layout.keeping(axis), sum_type(element));
    let mut own = vec![None; reduced.cells() as usize];
    for cell in 0..layout.cells() {
        let mut line = layout.offset(b, cell);
        line[1 - axis] = 0;
        let (result, cell) = (reduced.find_constant(line).1 as usize, b.u32(cell));
        let (value, position) = (source.get(b, cell), layout.position(b, cell));
        let (value, nothing) = (widen(b, value, element, ty), identity(b, how, ty));
        let is_valid = whole.contains(b, position);
        let value = b.select(is_valid, value, nothing);
        own[result] = Some(own[result].map_or(value, |earlier| join(b, how, earlier, value)));
    }
    let mut totals: Vec<Value> = own.into_iter().flatten().collect();
    for bit in (0..5).map(|at| 1 << at).filter(|bit| layout.lane_bits(1 - axis) & bit != 0) {
        for total in &mut totals {
            let args = [*total, b.u32(bit)];
            let other =
                b.intrinsic(Intrinsic::Group(GroupOp::ShuffleXor, Span::Simdgroup), ty, &args);
            *total = join(b, how, *total, other);
        }
    }
    let start = widen(b, start, element, ty);
    for (cell, total) in (0..).zip(totals) {
        let (cell, total) = (b.u32(cell), join(b, how, start, total));
        let total = narrow(b, total, element);
        results.set(b, cell, total);
    }
}
