//! 8×8 matrices and async copies.

use super::Scalar::{self, *};
use super::{Kernel, each_lowering, full_width};
use crate::support::{bytes, values};

/// Every tile lies in a square of this side.
const SIDE: usize = 16;
const DEVICE: &str = "ptr addrspace(1)";
const SHARED: &str = "ptr addrspace(3)";
const PAIR: &str = "<2 x i64>";

/// Where a matrix is in its square.
#[derive(Clone, Copy)]
struct Tile {
    origin: [usize; 2],
    transposed: bool,
}

impl Tile {
    fn at(self, row: usize, column: usize) -> usize {
        let [x, y] = if self.transposed { [row, column] } else { [column, row] };
        (self.origin[1] + y) * SIDE + self.origin[0] + x
    }

    /// The operands after the pointer, in the older form or that of AIR 2.8.
    fn operands(self, strided: bool) -> Vec<(&'static str, String)> {
        let pair = |[x, y]: [usize; 2]| (PAIR, format!("<i64 {x}, i64 {y}>"));
        let [x, y] = self.origin;
        match (strided, self.transposed) {
            (true, false) => vec![pair([SIDE, 8]), pair([1, SIDE]), pair([x, y])],
            (true, true) => vec![pair([8, SIDE]), pair([SIDE, 1]), pair([y, x])],
            _ => vec![("i64", SIDE.to_string()), pair([x, y]), ("i1", self.transposed.to_string())],
        }
    }
}

fn matrix_type(scalar: Scalar) -> (String, String) {
    let (ty, suffix) = scalar.names();
    (format!("<64 x {ty}>"), format!("v64{suffix}"))
}

/// Each of two SIMD-groups computes a × b + 3I from its own squares, and adds 1 to the second cell
/// of every lane. The sum waits in an array that is indexed at run time. A factor that is `shared` passes
/// through threadgroup memory, which is wiped between its load and the product.
fn check_product(scalars: [Scalar; 3], strided: bool, shared: [bool; 2]) {
    const SQUARE: usize = 4 * SIDE * SIDE;
    let tiles = [([3, 1], false), ([2, 5], true), ([7, 4], !strided)]
        .map(|(origin, transposed)| Tile { origin, transposed });
    let [(a, a_suffix), (b, b_suffix), (c, c_suffix)] = scalars.map(matrix_type);
    let (cell, cell_suffix) = scalars[2].names();
    let mut k = Kernel::default();
    let group = k.built_in("i32", "simdgroup_index_in_threadgroup");
    let access = |k: &mut Kernel, pointer: &str, index: usize, stored: Option<&str>| {
        let (operands, (ty, suffix)) =
            (tiles[index].operands(strided), matrix_type(scalars[index]));
        let mut args = Vec::from_iter(stored.map(|matrix| (&ty[..], matrix)));
        args.extend(pointer.rsplit_once(' '));
        args.extend(operands.iter().map(|(ty, value)| (*ty, &value[..])));
        let (result, name) = if stored.is_some() { ("void", "store") } else { (&ty[..], "load") };
        let suffix = format!("{suffix}.p{}i8", if pointer.starts_with(DEVICE) { 1 } else { 3 });
        k.call(result, &format!("simdgroup_matrix_8x8_{name}.{suffix}"), &args)
    };
    let array = k.value(format!("alloca [3 x {c}]"));
    let slot = k.value(format!("getelementptr {c}, ptr {array}, i32 {group}"));
    let name = format!("simdgroup_matrix_8x8_init_diag.{c_suffix}.{cell_suffix}");
    let diagonal = k.call(&c, &name, &[(&cell, "3.0")]);
    k.line(format!("store {c} {diagonal}, ptr {slot}"));
    let [left, right] = [0, 1].map(|index| {
        let square = k.address("%in", SQUARE, &group, 2 * index);
        let factor = access(&mut k, &square, index, None);
        if !shared[index] {
            return factor;
        }
        let one = format!("[{} x {}]", SIDE * SIDE, scalars[index].names().0);
        k.declarations
            .insert(format!("@two{index} = internal addrspace(3) global [2 x {one}] undef"));
        let square = k.value(format!("getelementptr {one}, {SHARED} @two{index}, i32 {group}"));
        let square = format!("{SHARED} {square}");
        let barrier = |k: &mut Kernel| k.call("void", "wg.barrier", &[("i32", "2"), ("i32", "1")]);
        access(&mut k, &square, index, Some(&factor));
        barrier(&mut k);
        let loaded = access(&mut k, &square, index, None);
        barrier(&mut k);
        access(&mut k, &square, index, Some("zeroinitializer"));
        loaded
    });
    let start = k.value(format!("load {c}, ptr {slot}"));
    let name = format!("simdgroup_matrix_8x8_multiply_accumulate.{c_suffix}.{a_suffix}.{b_suffix}");
    let product = k.call(&c, &name, &[(&a, &left), (&b, &right), (&c, &start)]);
    let name = format!("simdgroup_matrix_8x8_init_filled.{c_suffix}.{cell_suffix}");
    let ones = k.call(&c, &name, &[(&cell, "1.0")]);
    let [second, one] =
        [&product, &ones].map(|m| k.value(format!("extractelement {c} {m}, i32 1")));
    let more = k.value(format!("fadd {cell} {second}, {one}"));
    let result = k.value(format!("insertelement {c} {product}, {cell} {more}, i32 1"));
    let square = k.address("%out", SQUARE, &group, 0);
    access(&mut k, &square, 2, Some(&result));

    let mut random = fastrand::Rng::with_seed(8);
    let squares = [(); 4].map(|()| [(); SIDE * SIDE].map(|()| random.i64(1..6)));
    let encode = |scalar: Scalar, square: &[i64]| {
        let mut bytes: Vec<u8> = square.iter().flat_map(|&cell| scalar.encode(cell)).collect();
        bytes.resize(SQUARE, 0);
        bytes
    };
    let input = [0, 1, 2, 3].map(|index| encode(scalars[index / 2], &squares[index])).concat();
    let expected = [0, 1].map(|group| {
        let mut square = [0; SIDE * SIDE];
        for (row, column) in (0..64).map(|cell| (cell / 8, cell % 8)) {
            let term = |i| {
                squares[group][tiles[0].at(row, i)] * squares[2 + group][tiles[1].at(i, column)]
            };
            let added = 3 * i64::from(row == column) + column as i64 % 2;
            square[tiles[2].at(row, column)] = (0..8).map(term).sum::<i64>() + added;
        }
        encode(scalars[2], &square)
    });
    for setting in full_width() {
        let output = k.run(setting, "--grid 64 --threadgroup 64", &input, 2 * SQUARE);
        assert!(output == expected.concat(), "{scalars:?}, {setting:?}");
    }
}

#[test]
fn products_of_every_type_in_both_forms() {
    check_product([Float; 3], false, [false; 2]);
    check_product([Half; 3], true, [false; 2]);
    check_product([BFloat; 3], false, [false; 2]);
    check_product([Half, BFloat, Float], true, [false; 2]);
}

#[test]
fn products_of_factors_in_threadgroup_memory() {
    check_product([Half, Half, Float], false, [true, true]);
    check_product([Float; 3], true, [true, false]);
    check_product([Float, BFloat, Half], true, [false, true]);
}

/// The second SIMD-group copies a window that hangs over a 5×4 source into threadgroup memory, and
/// from there to the output.
#[test]
fn async_copies_clamp_at_the_edge() {
    let ([columns, rows], origin) = ([9, 7], [-2, -1]);
    let source: Vec<u16> = (100..132).collect();
    for to_edge in [false, true] {
        let mut k = Kernel::default();
        let group = k.built_in("i32", "simdgroup_index_in_threadgroup");
        k.declarations.insert("@tile = internal addrspace(3) global [64 x i16] undef".into());
        let events = k.value("alloca ptr");
        let second = k.value(format!("icmp eq i32 {group}, 1"));
        k.line(format!("br i1 {second}, label %copy, label %end\nend:\n  ret void\ncopy:"));
        let pair = |[x, y]: [i32; 2]| format!("<i64 {x}, i64 {y}>");
        let (window, extent, offset) = (pair([columns, rows]), pair([5, 4]), pair(origin));
        let (size, mode) = (("i64", "2"), if to_edge { "1" } else { "0" });
        let to = [(SHARED, "@tile"), ("i64", "9"), ("i64", "1"), (PAIR, &window)];
        let from = [(DEVICE, "%in"), ("i64", "8"), ("i64", "1"), (PAIR, &extent)];
        let inward = [&[size, size][..], &to, &from, &[(PAIR, &offset), ("i32", mode)]].concat();
        let outward = [size, size, (DEVICE, "%out"), (SHARED, "@tile"), ("i64", "63")];
        for (name, args) in [("2d.p3i8.p1i8", &inward[..]), ("1d.p1i8.p3i8", &outward)] {
            let event = k.call("ptr", &format!("simdgroup_async_copy_{name}"), args);
            k.line(format!("store ptr {event}, ptr {events}"));
            k.call("void", "wait_simdgroup_events", &[("i32", "1"), ("ptr", &events)]);
        }
        let element = |index: i32| {
            let (x, y) = (index % columns + origin[0], index / columns + origin[1]);
            let nearest = (x.clamp(0, 4), y.clamp(0, 3));
            if to_edge || nearest == (x, y) {
                source[(nearest.1 * 8 + nearest.0) as usize]
            } else {
                0
            }
        };
        let expected: Vec<u16> = (0..columns * rows).map(element).chain([0]).collect();
        for setting in each_lowering() {
            let output = k.run(setting, "--grid 45 --threadgroup 45", &bytes(&source), 128);
            assert_eq!(values::<u16>(&output), expected, "{setting:?}");
        }
    }
}
