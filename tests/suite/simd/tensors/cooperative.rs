//! What kernels do with cells: fill them by number, ask where they are, reduce, copy and keep them.

use super::Place::*;
use super::*;

const HALVES: [Scalar; 3] = [Half, Half, Float];
const PREFIX: &str = "__tensorops_impl_matmul2d_op_cooperative";

/// The row and the column of a lane's cell in a matrix with this many columns, on Apple's GPUs.
fn position(
    side: usize,
    is_transposed: bool,
    columns: usize,
    lane: usize,
    cell: usize,
) -> [usize; 2] {
    let row = (lane >> 1 & 3) + (lane >> 2 & 4);
    let (block, mut within) = match side {
        16 => (cell / 8, [row + 2 * (cell & 4), 4 * (lane & 1) + (lane & 8) + (cell & 3)]),
        _ => (cell / 2, [row, 2 * (lane & 1) + (lane >> 1 & 4) + (cell & 1)]),
    };
    if is_transposed && side == 16 {
        within.reverse();
    }
    let across = columns / side;
    [block / across * side + within[0], block % across * side + within[1]]
}

/// The address of one of a thread's elements in a tensor that has a row for each thread.
fn own_element(test: &mut Test, tensor: &Tensor, index: &str) -> String {
    let (start, bytes) = (test.in_buffer(tensor), tensor.scalar.bytes());
    let row = bytes * tensor.strides[1];
    let row = test
        .k
        .value(format!("getelementptr [{row} x i8], {start}, i32 %thread_index_in_threadgroup"));
    let element = format!("getelementptr [{bytes} x i8], ptr addrspace(1) {row}, i16 {index}");
    format!("ptr addrspace(1) {}", test.k.value(element))
}

fn assign(test: &mut Test, scalar: Scalar, to: &str, from: &str) {
    let value = test.k.value(format!("load {}, {from}", scalar.names().0));
    test.k.line(format!("store {} {value}, {to}", scalar.names().0));
}

#[test]
fn cells_lie_where_kernels_take_them_to_be() {
    for (side, words, transposes) in
        [(16, "", [false; 2]), (16, "", [true; 2]), (8, "--tensor-layout apple9", [false, true])]
    {
        let product = Product { transposes, ..Product::new([32, 32, 32], HALVES) };
        let mut test = Test { words, ..Test::new(32) };
        let mut by_lane = HALVES.map(|scalar| test.tensor(scalar, &[32, 32]));
        let storages = [0, 1, 2].map(|at| product.storage(&mut test, at));
        test.count_to("32", |test, index| {
            for at in 0..3 {
                let (cell, element) = (
                    product.cell(test, at, &storages[at], index),
                    own_element(test, &by_lane[at], index),
                );
                assign(test, HALVES[at], &cell, &element);
            }
        });
        product.run(&mut test, [Cooperative; 3], &storages);
        test.count_to("32", |test, index| {
            let (cell, element) =
                (product.cell(test, 2, &storages[2], index), own_element(test, &by_lane[2], index));
            assign(test, Float, &element, &cell);
        });

        let cells = || (0..32 * 32).map(|number| (number / 32, number % 32));
        let place = |at: usize, lane, cell| {
            let [row, column] = position(side, at < 2 && transposes[at], 32, lane, cell);
            product.coordinates(at, row, column)
        };
        let [left, right, mut sum] = [0, 1, 2].map(|at| {
            let mut matrix = by_lane[at].clone();
            cells().for_each(|(lane, cell)| {
                matrix.set(&place(at, lane, cell), by_lane[at].get(&[cell, lane]))
            });
            matrix
        });
        product.apply([&left, &right], &mut sum);
        cells()
            .for_each(|(lane, cell)| by_lane[2].set(&[cell, lane], sum.get(&place(2, lane, cell))));
        test.check(EVERY_WAY, &[&by_lane[2]], &format!("{product:?} {words}"));
    }
}

/// Each valid cell adds 1 at its coordinates, by the names from before macOS 26.2.
#[test]
fn every_element_is_in_one_valid_cell() {
    for (threads, m, n) in [(32, 16, 32), (32, 10, 13), (128, 8, 88), (128, 8, 16), (1, 2, 3)] {
        let (product, mut test) = (Product::new([m, n, 0], [Float; 3]), Test::new(threads));
        let mut counts = test.tensor(Signed(32), &[n, m]);
        let (scope, types) = (test.scope(), product.types(3));
        let access = |test: &mut Test, result: &str, name: &str, rest: String| {
            test.call(
                result,
                &format!("{PREFIX}_destination_{name}"),
                &format!("{}, {rest}", product.fields()),
            )
        };
        let bytes = access(&mut test, "i64", "data_size", format!("{types}, {scope}"));
        let storage = format!("ptr {}", test.k.value(format!("alloca i8, i64 {bytes}, align 4")));
        let at = test.k.value("alloca <2 x i16>");
        let count = access(
            &mut test,
            "i16",
            "tensor_num_elements",
            format!("{storage}, {}, {scope}", product.types(2)),
        );
        test.count_to(&count, |test, index| {
            let cell = access(
                test,
                "ptr",
                "tensor_get_element_pointer",
                format!("{storage}, i16 {index}, {types}"),
            );
            let index = access(
                test,
                "i16",
                "tensor_get_element_index",
                format!("{storage}, ptr {cell}, {types}"),
            );
            let is_valid = access(
                test,
                "i1",
                "tensor_is_valid_element",
                format!("{storage}, i16 {index}, {types}, {scope}"),
            );
            test.when(if m * n % threads == 0 { "true" } else { &is_valid }, |test| {
                access(
                    test,
                    "void",
                    "tensor_get_coordinate",
                    format!("{storage}, i16 {index}, ptr {at}, i32 16, {scope}, {types}"),
                );
                let both = test.k.value(format!("load <2 x i16>, ptr {at}"));
                let [column, row] = [0, 1].map(|lane| {
                    test.k.value(format!("extractelement <2 x i16> {both}, i32 {lane}"))
                });
                let (start, stride) = (test.in_buffer(&counts), counts.strides[1]);
                let element = test.k.value(format!(
                    "getelementptr [{stride} x i32], {start}, i16 {row}, i16 {column}"
                ));
                test.k.value(format!("atomicrmw add ptr addrspace(1) {element}, i32 1 monotonic"));
            });
        });
        (0..m * n).for_each(|cell| {
            counts.set(&[cell % n, cell / n], counts.get(&[cell % n, cell / n]) + 1)
        });
        test.check(WITHOUT_HARDWARE, &[&counts], &format!("{m}×{n} on {threads}"));
    }
}

/// Reduces a tensor, stores the results, and subtracts them from a tensor of another shape.
#[test]
fn rows_and_columns_are_reduced_and_mapped_back() {
    type Join = fn(i64, i64) -> i64;
    let joins: [Join; 3] = [|a, b| a + b, i64::max, i64::min];
    let cases = [
        (0, 0, Float, [32, 16], ""),
        (1, 0, Signed(32), [16, 32], ""),
        (0, 1, Half, [10, 13], ""),
        (1, 2, Float, [8, 16], "--tensor-layout apple9"),
    ];
    for (axis, how, scalar, size, words) in cases {
        let mut wider = size;
        wider[1 - axis] = 24;
        let [first, second] = [size, wider].map(|[m, n]| Product::new([m, n, 0], [scalar; 3]));
        let mut test = Test { words, ..Test::new(32) };
        let [source, mut other] = [size, wider].map(|[m, n]| test.tensor(scalar, &[n, m]));
        let mut results = test.tensor(scalar, &[size[axis]]);
        let [whole, mapped] = [(first, &source), (second, &other)].map(|(product, tensor)| {
            let storage = product.storage(&mut test, 2);
            product.transfer(&mut test, "load", 2, &storage, tensor);
            storage
        });
        let (fields, types, inputs, word) =
            (first.fields(), first.types(3), first.types(2), spelling(scalar).0);
        let name = |rest: &str| format!("{PREFIX}_reduction_destination_{rest}");
        let bytes =
            test.call("i64", &name("data_size"), &format!("{fields}, i32 {axis}, {types}, i32 32"));
        let lines = format!("ptr {}", test.k.value(format!("alloca i8, i64 {bytes}, align 4")));
        let (ty, start) = (scalar.names().0, if scalar == Signed(32) { "-1" } else { "-1.0" });
        let reduce = format!("{PREFIX}_destination_reduce_{}_{word}", ["rows", "columns"][axis]);
        test.call(
            "void",
            &reduce,
            &format!("{fields}, {whole}, {lines}, {ty} {start}, i32 {how}, {inputs}"),
        );
        let (inline, _) = test.inline(&results, Device);
        test.call(
            "void",
            &name(&format!("tensor_store_dv_{word}")),
            &format!("{fields}, {lines}, {inline}, i32 {axis}, i32 32, {inputs}"),
        );
        let count = second.access(
            &mut test,
            2,
            ("i16", "num_elements"),
            &format!("{mapped}, {inputs}, i32 32"),
        );
        test.count_to(&count, |test, index| {
            let args = format!(
                "{mapped}, {}, {lines}, {fields}, i32 {axis}, i32 32, i16 {index}, {inputs}",
                second.fields()
            );
            let line = test.call("i16", &name("tensor_map_index"), &args);
            let result = test.call(
                "ptr",
                &name("tensor_get_element_pointer"),
                &format!("{fields}, {lines}, i16 {line}, {types}"),
            );
            let cell = second.cell(test, 2, &mapped, index);
            assign(test, scalar, &cell, &format!("ptr {result}"));
        });
        second.transfer(&mut test, "store", 2, &mapped, &other);

        for line in 0..size[axis] {
            let at = |along| if axis == 0 { [along, line] } else { [line, along] };
            let result =
                (0..size[1 - axis]).map(|along| source.get(&at(along))).fold(-1, joins[how]);
            results.set(&[line], result);
            (0..24).for_each(|along| other.set(&at(along), result));
        }
        test.check(WITHOUT_HARDWARE, &[&results, &other], &format!("axis {axis}, reduction {how}"));
    }
}

#[test]
fn a_destination_is_copied_into_the_next_product() {
    let [first, second] = [[16, 32, 16], [16, 16, 32]].map(|shape| Product::new(shape, [Half; 3]));
    let mut test = Test::new(32);
    let [left, right, mut sum] = [[32, 16], [16, 32], [16, 16]].map(|it| test.tensor(Half, &it));
    let (source, input) = (first.storage(&mut test, 2), second.storage(&mut test, 0));
    first.transfer(&mut test, "load", 2, &source, &left);
    let (fields, types) = (first.fields(), format!("{0}, {0}, i32 32", first.types(3)));
    let fits = second.access(
        &mut test,
        0,
        ("i1", "is_compatible_as_input"),
        &format!("{fields}, {source}, {types}"),
    );
    test.when(&fits, |test| {
        second.access(test, 0, ("void", "copy"), &format!("{fields}, {input}, {source}, {types}"));
    });
    let operands = [input, test.inline(&right, Device).0, test.inline(&sum, Device).0];
    second.run(&mut test, [Cooperative, Device, Device], &operands);
    second.apply([&left, &right], &mut sum);
    test.check(EVERY_WAY, &[&sum], "a copy");
}

#[test]
fn a_transposed_factor_is_not_compatible_with_a_destination() {
    for words in ["", "--tensor-layout apple9"] {
        let first = Product::new([16, 16, 16], [Half; 3]);
        let second = Product { transposes: [true, false], ..first };
        let mut test = Test { words, ..Test::new(32) };
        let [left, right, mut sum] = [(); 3].map(|()| test.tensor(Half, &[16, 16]));
        let (source, input) = (first.storage(&mut test, 2), second.storage(&mut test, 0));
        first.transfer(&mut test, "load", 2, &source, &right);
        second.transfer(&mut test, "load", 0, &input, &left);
        let (fields, types) = (first.fields(), format!("{0}, {0}, i32 32", first.types(3)));
        let (question, args) = (("i1", "is_compatible_as_input"), format!("{source}, {types}"));
        let fits = second.access(&mut test, 0, question, &format!("{fields}, {args}"));
        test.when(&fits, |test| {
            second.access(test, 0, ("void", "copy"), &format!("{fields}, {input}, {args}"));
        });
        let operands = [input, test.inline(&right, Device).0, test.inline(&sum, Device).0];
        second.run(&mut test, [Cooperative, Device, Device], &operands);
        second.apply([&left, &right], &mut sum);
        test.check(WITHOUT_HARDWARE, &[&sum], words);
    }
}

/// The kernel keeps eight sums in an array, and adds a product to as many as the input says.
#[test]
fn a_large_array_of_tiles_becomes_an_array_for_each_cell() {
    let (product, mut test) = (Product::new([16, 16, 16], HALVES), Test::new(32));
    let [left, right] = [Half; 2].map(|scalar| test.tensor(scalar, &[16, 16]));
    let mut sums = [Float; 8].map(|scalar| test.tensor(scalar, &[16, 16]));
    let turns = test.k.address("%in", 1, "0", test.input.len());
    test.input.extend([5, 0, 0, 0]);
    let turns = test.k.value(format!("load i16, {turns}"));
    let storages = [0, 1, 2].map(|at| product.storage(&mut test, at));
    let tiles = test.k.value("alloca [8 x [8 x float]]");
    let copy = |test: &mut Test, tile: &str, into_tile: bool| {
        test.count_to("8", |test, index| {
            let place = format!("[8 x float], ptr {tiles}, i16 {tile}, i16 {index}");
            let own = format!("ptr {}", test.k.value(format!("getelementptr {place}")));
            let cell = product.cell(test, 2, &storages[2], index);
            let (to, from) = if into_tile { (own, cell) } else { (cell, own) };
            assign(test, Float, &to, &from);
        });
    };
    for (at, tensor) in [(0, &left), (1, &right)] {
        product.transfer(&mut test, "load", at, &storages[at], tensor);
    }
    for (tile, sum) in sums.iter().enumerate() {
        product.transfer(&mut test, "load", 2, &storages[2], sum);
        copy(&mut test, &tile.to_string(), true);
    }
    test.count_to(&turns, |test, tile| {
        copy(test, tile, false);
        product.run(test, [Cooperative; 3], &storages);
        copy(test, tile, true);
    });
    for (tile, sum) in sums.iter().enumerate() {
        copy(&mut test, &tile.to_string(), false);
        product.transfer(&mut test, "store", 2, &storages[2], sum);
    }
    sums[..5].iter_mut().for_each(|sum| product.apply([&left, &right], sum));
    let module = test.translate("--target desktop");
    let is_array = |line: &&str| line.contains("OpVariable %_ptr_Function__arr");
    let arrays = Vec::from_iter(module.lines().filter(is_array));
    assert_eq!(arrays.len(), 8, "{arrays:?}");
    test.check(EVERY_WAY, &sums.each_ref(), "an array of tiles");
}

/// Multiplies as often as the input says, copying the sum in and out around each product as MLX does.
/// Between two products, the lanes below `resetting` forget their cells.
fn accumulating_loop(resetting: usize) -> (Test, Tensor) {
    let (product, mut test) = (Product::new([16, 16, 16], HALVES), Test::new(32));
    let [left, right, mut sum] = HALVES.map(|scalar| test.tensor(scalar, &[16, 16]));
    let turns = test.k.address("%in", 1, "0", test.input.len());
    test.input.extend([3, 0, 0, 0]);
    let turns = test.k.value(format!("load i16, {turns}"));
    let storages = [0, 1, 2].map(|at| product.storage(&mut test, at));
    let kept = product.storage(&mut test, 2);
    for (at, storage, tensor) in
        [(0, &storages[0], &left), (1, &storages[1], &right), (2, &kept, &sum)]
    {
        product.transfer(&mut test, "load", at, storage, tensor);
    }
    let copy = |test: &mut Test, to: &str, from: &str| {
        test.count_to("8", |test, index| {
            let [to, from] = [to, from].map(|storage| product.cell(test, 2, storage, index));
            assign(test, Float, &to, &from);
        });
    };
    test.count_to(&turns, |test, _| {
        if resetting > 0 {
            let resets =
                test.k.value(format!("icmp ult i32 %thread_index_in_threadgroup, {resetting}"));
            test.when(&resets, |test| {
                test.k.line(format!("store [8 x float] zeroinitializer, {kept}"))
            });
        }
        copy(test, &storages[2], &kept);
        product.run(test, [Cooperative; 3], &storages);
        copy(test, &kept, &storages[2]);
    });
    product.transfer(&mut test, "store", 2, &kept, &sum);
    for _ in 0..3 {
        for [row, column] in (0..8 * resetting).map(|it| position(16, false, 16, it / 8, it % 8)) {
            sum.set(&[column, row], 0);
        }
        product.apply([&left, &right], &mut sum);
    }
    (test, sum)
}

#[test]
fn a_sum_is_right_across_a_loop_even_if_some_lanes_change_it() {
    for resetting in [0, 5] {
        let (test, sum) = accumulating_loop(resetting);
        test.check(EVERY_WAY, &[&sum], &format!("{resetting} lanes reset"));
    }
}

#[test]
fn a_sum_stays_in_the_hardwares_form_across_a_loop() {
    let module = accumulating_loop(0).0.translate("--cooperative-matrix 16x16x16");
    let product =
        module.lines().find(|line| line.contains("OpCooperativeMatrixMulAddKHR")).unwrap();
    let words: Vec<_> = product.split(' ').collect();
    let (result, sum) = (words[0], words[6]);
    assert!(module.contains(&format!("{sum} = OpPhi")), "{module}");
    // The one store comes after the loop's branch back.
    let after = module.split_once(product).unwrap().1;
    assert_eq!(module.matches("OpCooperativeMatrixStoreKHR").count(), 1);
    assert!(
        after.find("OpBranch") < after.find("OpCooperativeMatrixStoreKHR"),
        "{result}: {module}"
    );
}
