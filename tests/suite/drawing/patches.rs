//! The vertices of tessellated patches, against arithmetic and the rules of Metal's guide.

use crate::support::{ENGINES, Run, command};
use std::collections::{BTreeMap, BTreeSet};

/// A patch notes its vertices at u and v in this many parts.
const PARTS: usize = 60;

/// A quad that fills the target, with u to the right and v upwards, and a triangle that covers it.
const FULL_QUAD: &str = "--vertex quad --attribute place=f32:-1,-1,0,1,1,-1,0,1,1,1,0,1,-1,1,0,1 \
    --attribute height=f32:0";
const BIG_TRIANGLE: &str = "--vertex triangle --attribute place=f32:3,-1,0,1,-1,3,0,1,-1,-1,0,1";

/// The numbers that a draw prints.
fn render(words: &str) -> Vec<f32> {
    let seen = 4 * (PARTS + 1) * (PARTS + 1);
    let start = "render tests/suite/drawing/patches.ll --color 0=rgba32float,2x2";
    let text =
        command().words(&format!("{start} --buffer seen=f32:0*{seen} {words}")).run().success();
    text.replace(',', " ").split_whitespace().map(|it| it.parse().unwrap()).collect()
}

/// The position of each vertex, by its u and v.
fn vertices(words: &str) -> BTreeMap<[usize; 2], [f32; 4]> {
    let numbers = render(&format!("{words} --print-buffer seen:f32"));
    let cells = numbers.as_chunks().0.iter().enumerate().filter(|(_, position)| position[3] != 0.0);
    cells.map(|(at, &position)| ([at % (PARTS + 1), at / (PARTS + 1)], position)).collect()
}

/// The places that cut an edge into equal parts.
fn cuts(parts: usize) -> impl Iterator<Item = usize> + Clone {
    (0..=PARTS).step_by(PARTS / parts)
}

#[test]
fn a_displaced_quad_has_the_vertices_that_arithmetic_gives() {
    let corners = [[-1.0, -0.5, 0.25], [0.75, -1.0, 0.0], [1.0, 0.5, 0.125], [-0.25, 1.0, 0.5]];
    let listed = Vec::from_iter(corners.iter().map(|[x, y, z]| format!("{x},{y},{z},1"))).join(",");
    // The edges are u = 0, v = 0, u = 1 and v = 1. The first inner factor cuts u, and the second v.
    let mut expected = BTreeSet::from_iter(cuts(2).map(|v| [0, v]));
    expected.extend(cuts(3).map(|u| [u, 0]));
    expected.extend(cuts(4).map(|v| [PARTS, v]));
    expected.extend(cuts(5).map(|u| [u, PARTS]));
    let inner = |parts| cuts(parts).filter(|it| it % PARTS != 0);
    expected.extend(inner(6).flat_map(|u| inner(10).map(move |v| [u, v])));
    for engine in ENGINES {
        let found = vertices(&format!(
            "--vertex quad --attribute place=f32:{listed} --attribute height=f32:0.375 \
             --partition integer --tessellation-factors f16:2,3,4,5,6,10 {engine}"
        ));
        assert_eq!(BTreeSet::from_iter(found.keys().copied()), expected, "{engine}");
        for (place, position) in found {
            let [u, v] = place.map(|it| it as f64 / PARTS as f64);
            let weights = [(1.0 - u) * (1.0 - v), u * (1.0 - v), u * v, (1.0 - u) * v];
            for (axis, lift) in [0.0, 0.0, 0.375 * u * v * v].into_iter().enumerate() {
                let flat: f64 = weights.iter().zip(corners).map(|(it, at)| it * at[axis]).sum();
                // A tessellator may keep u and v in 16 bits.
                let error = (f64::from(position[axis]) - flat - lift).abs();
                assert!(error < 2e-4, "{engine}: {position:?} at {u}, {v}");
            }
        }
    }
}

#[test]
fn each_edge_of_a_triangle_has_its_factor() {
    // The edges are u = 0, v = 0 and w = 0. An inner factor of 2 adds the middle.
    let mut expected = BTreeSet::from_iter(cuts(3).map(|v| [0, v]));
    expected.extend(cuts(4).map(|u| [u, 0]));
    expected.extend(cuts(5).map(|u| [u, PARTS - u]));
    expected.insert([PARTS / 3; 2]);
    for engine in ENGINES {
        let factors = "--partition integer --tessellation-factors f16:3,4,5,2";
        let found = vertices(&format!("{BIG_TRIANGLE} {factors} {engine}"));
        assert_eq!(BTreeSet::from_iter(found.into_keys()), expected, "{engine}");
    }
}

#[test]
fn each_mode_clamps_and_rounds_a_factor() {
    for (factor, rest, parts) in [
        ("2.5", "--partition pow2", 4),
        ("4", "--partition pow2", 4),
        ("0.25", "--partition pow2", 1),
        ("inf", "--partition pow2 --max-tessellation-factor 8", 8),
        ("4.25", "--partition integer", 5),
        ("9", "--partition integer --max-tessellation-factor 6", 6),
        ("2", "--partition integer --factor-scale 1.25", 3),
        ("4.5", "--partition fractional-odd", 5),
        ("1", "--partition fractional-odd", 1),
        ("9", "--partition fractional-odd --max-tessellation-factor 8", 7),
        ("5.5", "--partition fractional-even", 6),
        ("1", "--partition fractional-even", 2),
        // These discard the patch.
        ("0", "--partition integer", -1),
        ("-2", "--partition pow2", -1),
        ("nan", "--partition fractional-even", -1),
    ] {
        for engine in &ENGINES[..2] {
            // An inner factor discards nothing.
            let factors = format!("--tessellation-factors f16:1,{factor},1,1,-1,0");
            let found = vertices(&format!("{FULL_QUAD} {factors} {rest} {engine}"));
            let on_edge = found.keys().filter(|it| it[1] == 0).count();
            assert_eq!(on_edge as i32 - 1, parts, "{factor} {rest} {engine}");
        }
    }
}

#[test]
fn u_and_v_keep_their_directions_and_the_winding_is_metals() {
    // Both patches show u to the right and v upwards, so clockwise in the patch is clockwise on the screen.
    for (patch, factors, scale) in [(FULL_QUAD, "f16:4*6", 1.0), (BIG_TRIANGLE, "f16:4*4", 0.5)] {
        for (rest, side) in [
            ("", 1.0),
            ("--winding counter-clockwise", 2.0),
            ("--winding counter-clockwise --counter-clockwise", 1.0),
        ] {
            for engine in ENGINES {
                let words = format!("{patch} --tessellation-factors {factors} {rest} {engine}");
                let found = render(&format!("{words} --print 0"));
                let pixels = [[0.25, 0.75], [0.75, 0.75], [0.25, 0.25], [0.75, 0.25]];
                let expected = pixels.map(|[u, v]| [u * scale, v * scale, side, 0.0]).concat();
                assert_eq!(found.len(), expected.len());
                let is_near = found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-3);
                assert!(is_near, "{words}: {found:?}");
            }
        }
    }
}
