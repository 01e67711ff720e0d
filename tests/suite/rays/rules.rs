//! Every combination of a ray's settings with an instance's, against the rules of Metal's specification.

use crate::support::{ENGINES, Run, bytes, command, values};
use serde_json::{Value, json};

const OPTIONS: [&str; 4] = ["disable_culling", "counter_clockwise", "opaque", "non_opaque"];

/// What lies on every ray at the distances 1 to 5. A triangle is clockwise or not, and opaque or not.
const TRIANGLES: [[bool; 2]; 4] = [[true, true], [false, false], [false, true], [true, false]];
const BOX_DISTANCE: u32 = 5;

/// The mask and the options of the two instances, of triangles and of a box, at one x.
type Column = [u32; 2];

fn world(columns: &[Column]) -> Value {
    let triangles = (1..).zip(TRIANGLES).map(|(z, [is_clockwise, opaque])| {
        // Metal's clockwise is that of a left-handed system.
        let x = if is_clockwise { 0.25 } else { -0.25 };
        json!({"triangles": [[-x, -0.25, z], [0, 0.5, z], [x, -0.25, z]], "opaque": opaque})
    });
    let structures = json!({
        "triangles": {"geometries": Vec::from_iter(triangles)},
        "box": {"boxes": [[-0.25, -0.25, 4.5], [0.25, 0.25, 5.5]], "table_offset": 1},
    });
    let instances = columns.iter().enumerate().flat_map(|(x, &[mask, options])| {
        let options = Vec::from_iter((0..4).filter(|bit| options >> bit & 1 != 0).map(|it| OPTIONS[it]));
        ["triangles", "box"].map(
            |name| json!({"structure": name, "position": [x, 0, 0], "mask": mask, "options": options}),
        )
    });
    json!({"structures": structures, "instances": Vec::from_iter(instances)})
}

/// The hit's type, distance and facing, and whether the shader was asked about it.
fn expected([own_mask, options]: Column, ray: [u32; 7]) -> [u32; 4] {
    let [_, mask, winding, side, kinds, opacity, forced] = ray;
    let [keeps_both_sides, is_reversed, all_opaque, none_opaque] =
        [0, 1, 2, 3].map(|bit| options >> bit & 1 != 0);
    let is_opaque = |own: bool| match forced {
        0 => all_opaque || own && !none_opaque,
        _ => forced == 1,
    };
    let is_seen = |kind: u32, is_opaque: bool| {
        mask & own_mask != 0 && kinds & kind == 0 && opacity != if is_opaque { 1 } else { 2 }
    };
    for (distance, [is_clockwise, opaque]) in (1..).zip(TRIANGLES) {
        let is_front = is_clockwise != (winding == 1 || is_reversed);
        let is_culled = !keeps_both_sides && side == if is_front { 1 } else { 2 };
        if is_seen(1, is_opaque(opaque)) && !is_culled {
            return [1, distance, is_front.into(), (!is_opaque(opaque)).into()];
        }
    }
    if is_seen(2, is_opaque(false)) { [2, BOX_DISTANCE, 0, 1] } else { [0; 4] }
}

fn check(columns: &[Column], masks: &[u32]) {
    let mut rays = Vec::new();
    for (x, &mask) in (0..columns.len() as u32).flat_map(|x| masks.iter().map(move |it| (x, it))) {
        let settings =
            (0..2 * 3 * 4 * 3 * 3).map(|n| [n % 2, n / 2 % 3, n / 6 % 4, n / 24 % 3, n / 72]);
        rays.extend(settings.map(|[a, b, c, d, e]| [x, mask, a, b, c, d, e]));
    }
    let entries = ["query", "intersector --function-table table=triangle,box"];
    for (engine, entry) in ENGINES.iter().flat_map(|engine| entries.map(|it| (engine, it))) {
        let words = format!(
            "run tests/suite/rays/rules.ll --entry {entry} {engine} --grid {} --threadgroup 32 \
             --structure world={} --buffer rays=- --buffer hits=u32:9*{} --save hits=-",
            rays.len(),
            world(columns),
            4 * rays.len()
        );
        let outcome = command().words(&words).feed(&bytes(&rays));
        assert_eq!((outcome.status, &*outcome.stderr), (Some(0), ""), "{entry} {engine}");
        let hits = values::<[u32; 4]>(&outcome.stdout);
        assert_eq!(hits.len(), rays.len());
        for (&ray, hit) in rays.iter().zip(hits) {
            let column = columns[ray[0] as usize];
            assert_eq!(hit, expected(column, ray), "{entry} {engine}: {ray:?} meets {column:?}");
        }
    }
}

#[test]
fn instances_that_keep_their_winding() {
    check(&[0, 1, 4, 8, 12, 9].map(|options| [0x81, options]), &[u32::MAX, 0x80, 2]);
}

#[test]
fn an_instance_overrides_the_winding_of_a_ray() {
    check(&[0, 2, 3, 6, 10].map(|options| [1, options]), &[1]);
}

#[test]
fn masks_have_32_bits() {
    let columns = [[0x100, 0], [0x8000_0080, 2], [0x4001, 4], [0, 0]];
    check(&columns, &[0x100, 0x80, 0x8000_0001, 0x200, 0xffff_ff00]);
}
