//! The path tracer of metal-rs's example, against one on the CPU that takes the same samples.
//!
//! The kernel follows a path of up to three rays from each pixel. Where one lands, it adds the light
//! that arrives from one point of one lamp, and goes on in a random direction.

use super::{Ray, Vector, floats, vector};
use crate::support::{ENGINES, Run, bytes, command, corpus, hex, values};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::f64::consts::TAU;

const SIDE: u32 = 24;
/// The picture is the mean of this frame and the earlier ones, which all have this colour.
const FRAME: u32 = 2;
const EARLIER: Vector = vector(0.25, 0.5, 0.125);
/// How far from its surface a ray starts.
const CLEARANCE: f64 = 1e-3;

/// The masks of instances. Only a path's first ray can hit a lamp, and none can hit what is hidden.
const FLAT: u32 = 1;
const ROUND: u32 = 2;
const LAMP: u32 = 4;
const HIDDEN: u32 = 8;

const X: Vector = vector(1.0, 0.0, 0.0);
const Y: Vector = vector(0.0, 1.0, 0.0);
const Z: Vector = vector(0.0, 0.0, 1.0);

/// Its position, and where the picture's right edge, top edge and middle lie from there.
const CAMERA: [Vector; 4] =
    [vector(0.1, 1.6, 5.0), vector(0.6, 0.0, 0.0), vector(0.0, 0.6, 0.0), vector(0.0, -0.1, -1.0)];

/// The middle of each, the way that it faces, its two half sides, and its colour.
const LAMPS: [[Vector; 5]; 2] = [
    [
        vector(0.0, 3.4, 0.0),
        vector(0.0, -1.0, 0.0),
        vector(0.6, 0.0, 0.0),
        vector(0.0, 0.0, 0.6),
        vector(9.0, 8.0, 7.0),
    ],
    [
        vector(3.0, 2.0, 2.0),
        vector(-0.6, 0.0, -0.8),
        vector(0.0, 0.3, 0.0),
        vector(0.4, 0.0, -0.3),
        vector(2.0, 4.0, 6.0),
    ],
];

/// Structure 0 is a square that faces up. Each corner has a position, a normal and a colour.
const CORNERS: [[Vector; 3]; 4] = [
    [vector(-1.0, 0.0, -1.0), Y, vector(0.9, 0.2, 0.2)],
    [vector(1.0, 0.0, -1.0), vector(0.1, 1.0, 0.0), vector(0.2, 0.9, 0.2)],
    [vector(1.0, 0.0, 1.0), Y, vector(0.2, 0.2, 0.9)],
    [vector(-1.0, 0.0, 1.0), vector(0.0, 1.0, 0.1), vector(0.8, 0.8, 0.8)],
];
const TRIANGLES: [[usize; 3]; 2] = [[0, 2, 1], [0, 3, 2]];

/// Structure 1 has two balls. Each has a centre, a radius and a colour.
const BALLS: [(Vector, f64, Vector); 2] = [
    (vector(0.0, 0.8, 0.0), 0.7, vector(0.9, 0.6, 0.3)),
    (vector(1.2, 0.5, 0.6), 0.4, vector(0.3, 0.7, 0.9)),
];

/// An instance. Only turns and even scales are used, so a ball stays one.
#[derive(Clone, Copy)]
struct Placed {
    mask: u32,
    axes: [Vector; 3],
    origin: Vector,
}

impl Placed {
    fn structure(self) -> u32 {
        (self.mask == ROUND).into()
    }

    fn columns(self) -> [[f64; 3]; 4] {
        [self.axes[0].0, self.axes[1].0, self.axes[2].0, self.origin.0]
    }

    fn turn(self, direction: Vector) -> Vector {
        (0..3).fold(Vector::default(), |sum, axis| sum + self.axes[axis] * direction.0[axis])
    }

    /// Each place where a ray's line meets it from outside.
    fn hits(self, ray: Ray) -> Vec<Hit> {
        let hit = |distance, normal: Vector, colour| Hit {
            distance,
            mask: self.mask,
            normal: normal.unit(),
            colour,
        };
        let ball = |&(centre, radius, colour): &(Vector, f64, Vector)| {
            let centre = self.origin + self.turn(centre);
            let [distance, _] = ray.through_ball(centre, radius * self.axes[0].length())?;
            Some(hit(distance, ray.at(distance) - centre, colour))
        };
        let triangle = |indices: &[usize; 3]| {
            let corners = indices.map(|it| self.origin + self.turn(CORNERS[it][0]));
            let area = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
            let distance = ray.through_plane(corners[0], area);
            // A corner weighs as much as the part of the triangle that lies across from it.
            let spokes = corners.map(|it| it - ray.at(distance));
            let weights = [0, 1, 2]
                .map(|i| spokes[(i + 1) % 3].cross(spokes[(i + 2) % 3]).dot(area) / area.dot(area));
            let blend = |part: usize| {
                (0..3)
                    .fold(Vector::default(), |sum, i| sum + CORNERS[indices[i]][part] * weights[i])
            };
            weights
                .iter()
                .all(|&it| it >= 0.0)
                .then(|| hit(distance, self.turn(blend(1)), blend(2)))
        };
        match self.mask {
            ROUND => BALLS.iter().filter_map(ball).collect(),
            _ => TRIANGLES.iter().filter_map(triangle).collect(),
        }
    }
}

fn scene(has_balls: bool) -> Vec<Placed> {
    let placed = |mask, axes: [Vector; 3], scale: f64, origin| Placed {
        mask,
        axes: axes.map(|it| it * scale),
        origin,
    };
    let (level, upright) = ([X, Y, Z], [X, Z, Y * -1.0]);
    let mut all = vec![
        placed(HIDDEN, upright, 3.0, vector(0.0, 1.0, 3.0)),
        placed(FLAT, level, 3.0, Vector::default()),
        placed(ROUND, level, 1.0, vector(-0.9, 0.0, 0.2)),
        placed(FLAT, upright, 2.2, vector(0.0, 1.5, -2.0)),
        // It would shade the floor, if a shadow's ray could hit it.
        placed(LAMP, level, 0.9, vector(0.0, 3.2, 0.0)),
        placed(ROUND, [Z, Y, X * -1.0], 0.8, vector(1.5, 0.6, -0.5)),
        placed(FLAT, level, 0.5, vector(0.9, 0.7, 1.2)),
    ];
    all.retain(|it| has_balls || it.mask != ROUND);
    all
}

#[derive(Clone, Copy)]
struct Hit {
    distance: f64,
    mask: u32,
    normal: Vector,
    colour: Vector,
}

fn nearest(scene: &[Placed], ray: Ray, mask: u32) -> Option<Hit> {
    let hits = scene.iter().filter(|it| it.mask & mask != 0).flat_map(|it| it.hits(ray));
    hits.filter(|it| it.distance >= 0.0).min_by(|a, b| a.distance.total_cmp(&b.distance))
}

/// One coordinate of a point of Halton's sequence: its number's digits in a prime base, mirrored at
/// the point.
fn halton(number: u32, coordinate: usize) -> f64 {
    let base = (2..).filter(|n| (2..*n).all(|factor| n % factor != 0)).nth(coordinate).unwrap();
    let rests =
        std::iter::successors(Some(number), |rest| Some(rest / base)).take_while(|&it| it > 0);
    rests.zip(1..).map(|(rest, place)| f64::from(rest % base) / f64::from(base).powi(place)).sum()
}

/// Where in the sequence a pixel starts.
fn seed(pixel: u32) -> u32 {
    1 + pixel * 37 % 1009
}

/// What a path can meet. The scene must have each, or the test would prove little.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    Sky,
    Lands { bounce: usize, mask: u32 },
    ShadedBy(u32),
}

/// The light that one pixel gets in this frame.
fn follow_path(scene: &[Placed], pixel: u32, events: &mut BTreeSet<Event>) -> Vector {
    let random = |coordinate| halton(seed(pixel) + FRAME, coordinate);
    let signed = |fraction: f64| 2.0 * fraction - 1.0;
    let across =
        |whole: u32, coordinate| signed((f64::from(whole) + random(coordinate)) / f64::from(SIDE));
    let [origin, right, up, ahead] = CAMERA;
    let direction = (ahead + right * across(pixel % SIDE, 0) + up * across(pixel / SIDE, 1)).unit();
    let (mut ray, mut filter, mut sum) =
        (Ray { origin, direction }, Vector([1.0; 3]), Vector::default());
    for bounce in 0..3 {
        let Some(hit) = nearest(scene, ray, FLAT | ROUND | if bounce == 0 { LAMP } else { 0 })
        else {
            events.insert(Event::Sky);
            break;
        };
        events.insert(Event::Lands { bounce, mask: hit.mask });
        if hit.mask == LAMP {
            return Vector([1.0; 3]);
        }
        let [choice, u, v, turn, height] = std::array::from_fn(|it| random(2 + 5 * bounce + it));
        let (point, count) = (ray.at(hit.distance), LAMPS.len() as f64);
        let origin = point + hit.normal * CLEARANCE;
        filter = filter * hit.colour;

        let [middle, facing, side, other_side, colour] = LAMPS[(choice * count) as usize];
        let way = middle + side * signed(u) + other_side * signed(v) - point;
        let (direction, distance) = (way.unit(), way.length());
        let slant = (-direction.dot(facing)).max(0.0) * direction.dot(hit.normal).max(0.0);
        match nearest(scene, Ray { origin, direction }, FLAT | ROUND) {
            Some(blocker) if blocker.distance <= distance - CLEARANCE => {
                events.extend((slant > 0.0).then_some(Event::ShadedBy(blocker.mask)));
            }
            _ => sum = sum + filter * colour * (count * slant / (distance * distance)),
        }

        // The kernel measures the turn from a direction that is square to this one.
        let first = hit.normal.cross(vector(0.0072, 1.0, 0.0034)).unit();
        let (sin, cos) = (TAU * turn).sin_cos();
        let outward = first * cos + first.cross(hit.normal) * sin;
        ray =
            Ray { origin, direction: hit.normal * height.sqrt() + outward * (1.0 - height).sqrt() };
    }
    sum
}

fn ball_bytes() -> Vec<u8> {
    let ball = |(centre, radius, colour): (Vector, f64, Vector)| {
        [centre.with(radius * radius), colour.with(radius)].concat()
    };
    floats(BALLS.into_iter().flat_map(ball))
}

/// The description for `--structure`. The balls' offset in the table is their structure's number.
fn description(scene: &[Placed], has_data: bool) -> Value {
    let bounds =
        BALLS.map(|(centre, radius, _)| [-radius, radius].map(|it| (centre + Vector([it; 3])).0));
    let mut square =
        json!({"triangles": CORNERS.map(|it| it[0].0), "indices": TRIANGLES, "opaque": true});
    let mut balls = json!({"boxes": bounds, "table_offset": 1});
    if has_data {
        let shading =
            |indices: [usize; 3]| [1, 2].map(|part| indices.map(|it| CORNERS[it][part].with(0.0)));
        square["data"] =
            hex(&floats(TRIANGLES.into_iter().flat_map(shading).flatten().flatten())).into();
        balls["data"] = hex(&ball_bytes()).into();
    }
    let instances = scene.iter().map(|it| {
        json!({"structure": it.structure().to_string(), "transform": it.columns(), "mask": it.mask})
    });
    json!({"structures": {"0": square, "1": balls}, "instances": Vec::from_iter(instances)})
}

/// The options that give the same data through a buffer with three pointers for each structure.
fn resources() -> String {
    let of_corners = |part: usize| hex(&floats(CORNERS.iter().flat_map(|it| it[part].with(0.0))));
    let indices = hex(&bytes(&TRIANGLES.map(|it| it.map(|index| index as u16))));
    let parts = [indices, of_corners(1), of_corners(2), hex(&ball_bytes())].into_iter().enumerate();
    let parts = parts.map(|(at, data)| {
        format!(" --pointer resources+{}=part{at} --buffer part{at}={data}", 8 * at)
    });
    "--buffer resources=zeros:48 --pointer intersectionFunctionTable.buffers[0]=resources"
        .to_owned()
        + &parts.collect::<String>()
}

/// The options that do not depend on the function constants.
fn launch(scene: &[Placed]) -> String {
    let padded = |all: &[Vector]| floats(all.iter().flat_map(|it| it.with(0.0)));
    let uniforms =
        hex(&[bytes(&[SIDE, SIDE, FRAME, LAMPS.len() as u32]), padded(&CAMERA)].concat());
    let instances = scene.iter().flat_map(|it| {
        [floats(it.columns().into_iter().flatten()), bytes(&[0, it.mask, 0, it.structure()])]
            .concat()
    });
    let (instances, lamps) = (hex(&Vec::from_iter(instances)), hex(&padded(LAMPS.as_flattened())));
    let seeds = hex(&bytes(&Vec::from_iter((0..SIDE * SIDE).map(seed))));
    format!(
        "--entry raytracingKernel --grid {SIDE},{SIDE} --threadgroup 8,8 --buffer uniforms={uniforms} \
         --buffer instances={instances} --buffer areaLights={lamps} \
         --texture randomTex=r32uint,{SIDE}x{SIDE}:{seeds} \
         --texture prevTex=rgba32float,{SIDE}x{SIDE}:{} \
         --texture dstTex=rgba32float,{SIDE}x{SIDE} --save-texture dstTex=-",
        hex(&padded(&[EARLIER]))
    )
}

fn check(has_functions: bool, has_data: bool) {
    let (scene, mut events) = (scene(has_functions), BTreeSet::new());
    let expected = Vec::from_iter((0..SIDE * SIDE).map(|pixel| {
        let light = follow_path(&scene, pixel, &mut events);
        (light + EARLIER * f64::from(FRAME)) * f64::from(FRAME + 1).recip()
    }));
    // The sky, the lamp, and for each kind of shape three landings and a shadow.
    assert_eq!(events.len(), if has_functions { 10 } else { 6 }, "{events:?}");

    let library = corpus("metal-rs/raytracing.metallib");
    for engine in ENGINES {
        let mut run = command();
        run.arg("run")
            .arg(&library)
            .arg("--link")
            .arg(&library)
            .words(engine)
            .words(&launch(&scene));
        run.words(&format!(
            "--constant resourcesStride=24 --constant useIntersectionFunctions={has_functions} \
             --constant usePerPrimitiveData={has_data} --structure accelerationStructure={} \
             --function-table intersectionFunctionTable=null,sphereIntersectionFunction {}",
            description(&scene, has_data),
            if has_data { String::new() } else { resources() }
        ));
        let outcome = run.run();
        assert_eq!((outcome.status, &*outcome.stderr), (Some(0), ""), "{engine}");
        let texels = values::<[f32; 4]>(&outcome.stdout);
        assert_eq!(texels.len(), expected.len());
        let errors = texels.iter().zip(&expected).map(|(&[r, g, b, _], &expected)| {
            (Vector([r, g, b].map(f64::from)) - expected).length()
        });
        let errors = Vec::from_iter(errors);
        let wrong =
            (0..errors.len()).filter(|&pixel| errors[pixel] > 1e-4 || errors[pixel].is_nan());
        let wrong = Vec::from_iter(wrong.map(|pixel| (pixel, texels[pixel], expected[pixel])));
        assert!(wrong.is_empty(), "{engine}: {} pixels differ: {wrong:?}", wrong.len());
        println!("{engine}: the greatest error is {:e}", errors.into_iter().fold(0.0, f64::max));
    }
}

#[test]
fn triangles_with_their_own_data() {
    check(false, true);
}

#[test]
fn triangles_with_a_buffer_of_resources() {
    check(false, false);
}

#[test]
fn triangles_and_balls_with_their_own_data() {
    check(true, true);
}

#[test]
fn triangles_and_balls_with_a_buffer_of_resources() {
    check(true, false);
}
