//! Neighbouring loads, which the compiler merges, from addresses that are aligned in every way.

use super::{Kernel, NARROWER, Setting, settings};
use crate::support::values;

const THREADS: usize = 16;
const PORTABLE: Setting = Setting { words: "--target portable", ..NARROWER };

/// Thread `t` copies `count` scalars of `size` bytes, from `t * step` bytes on, to a word each. It loads
/// the even ones first. The last thread's last scalar ends the buffer.
fn check_run(size: usize, count: usize, step: usize) {
    let (mut k, ty) = (Kernel::default(), format!("i{}", 8 * size));
    let thread = k.built_in("i32", "thread_position_in_grid");
    let start = k.address("%in", step, &thread, 0);
    let order = (0..count).step_by(2).chain((1..count).step_by(2));
    let load = |index: usize| {
        let at = k.value(format!("getelementptr {ty}, {start}, i32 {index}"));
        (index, k.value(format!("load {ty}, ptr addrspace(1) {at}, align {size}")))
    };
    let loaded = Vec::from_iter(order.map(load));
    let row = k.address("%out", 4 * count, &thread, 0);
    for (index, value) in loaded {
        let at = k.value(format!("getelementptr i32, {row}, i32 {index}"));
        k.line(format!("store {ty} {value}, ptr addrspace(1) {at}"));
    }
    let input = Vec::from_iter((1..=(THREADS - 1) * step + count * size).map(|it| it as u8 | 128));
    let scalar = |at: usize| input[at..at + size].iter().rfold(0, |all, &it| all << 8 | it as u32);
    let places =
        (0..THREADS).flat_map(|thread| (0..count).map(move |it| thread * step + it * size));
    let expected = Vec::from_iter(places.map(scalar));
    for setting in settings(&[NARROWER, PORTABLE]) {
        let shape = format!("--grid {THREADS} --threadgroup {THREADS}");
        let output = k.run(setting, &shape, &input, 4 * count * THREADS);
        assert_eq!(values::<u32>(&output), expected, "{count} of {size} by {step}, {setting:?}");
    }
}

#[test]
fn runs_of_loads_at_every_alignment() {
    for (size, count, step) in
        [(1, 4, 1), (1, 19, 3), (1, 16, 4), (2, 4, 2), (2, 9, 6), (2, 8, 16), (4, 4, 4), (4, 5, 16)]
    {
        check_run(size, count, step);
    }
}

#[test]
fn runs_of_loads_that_overstate_their_alignment() {
    check_run(2, 8, 3);
    check_run(4, 4, 2);
    check_run(4, 2, 1);
}

/// The store may change what the second load reads, so the loads must stay apart.
#[test]
fn a_store_parts_two_loads() {
    let mut k = Kernel::default();
    let [first, second] = [0, 1].map(|offset| k.address("%out", 2, "0", offset));
    let index = k.value("load i32, ptr addrspace(1) %in");
    let changed = k.address("%out", 2, &index, 0);
    let low = k.value(format!("load i16, {first}"));
    k.line(format!("store i16 7, {changed}"));
    let high = k.value(format!("load i16, {second}"));
    let sum = k.value(format!("add i16 {low}, {high}"));
    k.line(format!("store i16 {sum}, {first}"));
    for setting in settings(&[NARROWER]) {
        let output = k.run(setting, "--grid 1 --threadgroup 1", &[1, 0, 0, 0], 4);
        assert_eq!(values::<u16>(&output), [7, 7], "{setting:?}");
    }
}
