//! Mitsuba's five intersection functions, which a kernel of ours calls through one table.
//!
//! Each function finds its primitive's data through a shared `lookup` buffer, by the ids of the instance,
//! the geometry and the primitive.

use super::{Ray, Vector, floats, vector};
use crate::support::{ENGINES, Run, bytes, command, corpus, hex, values};
use serde_json::json;

const FUNCTIONS: [&str; 5] = ["sphere", "disk", "cylinder", "ellipsoids", "sdfgrid"];

/// The spheres' centres and radii.
const SPHERES: [(Vector, f64); 2] = [(vector(-0.4, 0.1, 0.0), 0.9), (vector(1.1, -0.3, 0.5), 0.5)];
const CYLINDER_LENGTH: f64 = 1.5;
const CYLINDER_RADIUS: f64 = 0.7;

/// The rows of the map into the space in which the other shapes are simple.
const TO_OBJECT: [(Vector, f64); 3] =
    [(vector(0.6, 0.0, 0.8), 0.1), (vector(0.0, 0.75, 0.0), 0.2), (vector(-0.64, 0.0, 0.48), 0.3)];

/// The grid has 2 by 2 by 2 voxels, and fills the unit cube.
const VOXELS: u32 = 8;

/// The field that the grid samples. It is linear in each coordinate, so interpolation gives it back.
fn field(Vector([x, y, z]): Vector) -> f64 {
    0.5 * x + 0.25 * y + 0.75 * z + x * y * z - 0.8
}

/// Each shape is shown by an instance of its own, scaled by this and far from the others.
const SCALE: f64 = 2.0;

fn position(shape: usize) -> Vector {
    vector(32.0 * shape as f64, 0.0, 0.0)
}

const MAX_DISTANCE: f64 = 12.0;

/// The first distance at which a function changes its sign where it is defined.
fn first_root(function: impl Fn(f64) -> Option<f64>) -> Option<f64> {
    const STEP: f64 = 1e-3;
    let mut starts = (0..).map(|step| f64::from(step) * STEP).take_while(|&it| it < MAX_DISTANCE);
    starts.find_map(|start| {
        let (before, after) = (function(start)?, function(start + STEP)?);
        (before * after <= 0.0).then(|| start + STEP * before / (before - after))
    })
}

/// The distance at which a ray, in its instance's space, hits a shape.
fn distance(shape: &str, ray: Ray) -> Option<f64> {
    let local = Ray {
        origin: Vector(TO_OBJECT.map(|(row, shift)| row.dot(ray.origin) + shift)),
        direction: Vector(TO_OBJECT.map(|(row, _)| row.dot(ray.direction))),
    };
    let (centre, flat) = (Vector::default(), vector(1.0, 1.0, 0.0));
    let candidates: Vec<f64> = match shape {
        "sphere" => {
            SPHERES.iter().filter_map(|it| ray.through_ball(it.0, it.1)).flatten().collect()
        }
        "disk" => {
            let distance = local.through_plane(centre, vector(0.0, 0.0, 1.0));
            Vec::from_iter(Some(distance).filter(|&it| local.at(it).length() <= 1.0))
        }
        "cylinder" => {
            let shadow = Ray { origin: local.origin * flat, direction: local.direction * flat };
            let walls = shadow.through_ball(centre, CYLINDER_RADIUS).into_iter().flatten();
            walls.filter(|&it| (0.0..=CYLINDER_LENGTH).contains(&local.at(it).0[2])).collect()
        }
        // Mitsuba does not show an ellipsoid from inside.
        "ellipsoids" => Vec::from_iter(local.through_ball(centre, 1.0).map(|[enters, _]| enters)),
        _ => Vec::from_iter(first_root(|distance| {
            let point = local.at(distance);
            point.0.iter().all(|it| (0.0..=1.0).contains(it)).then(|| field(point))
        })),
    };
    candidates.into_iter().filter(|it| (0.0..=MAX_DISTANCE).contains(it)).min_by(f64::total_cmp)
}

/// A point that lies inside a shape, or for the disk near it.
fn inside(shape: &str) -> Vector {
    if shape == "sphere" {
        return SPHERES[0].0;
    }
    // The rows of the map are square to each other.
    let parts = TO_OBJECT.iter().zip([0.3, 0.3, 0.3]);
    parts.fold(Vector::default(), |sum, (&(row, shift), local)| {
        sum + row * ((local - shift) / row.dot(row))
    })
}

/// Rays in a shape's space: from all around towards it, and then as many that start inside.
fn rays(shape: &str) -> Vec<Ray> {
    let mut random = fastrand::Rng::with_seed(7);
    let mut point = move || Vector([(); 3].map(|()| 2.0 * random.f64() - 1.0));
    let ray = |number| {
        let (way, aim) = (point().unit(), point());
        let (origin, direction) = match number < EACH {
            true => (inside(shape) + way * 4.0, (aim * 1.2 - way * 4.0).unit()),
            false => (inside(shape) + aim * 0.1, way),
        };
        Ray { origin, direction: direction * SCALE.recip() }
    };
    (0..2 * EACH).map(ray).collect()
}

const EACH: usize = 128;

/// The options that fill the table. Each kind's data starts with bytes that `lookup` must skip.
fn table() -> String {
    let map = floats(TO_OBJECT.iter().flat_map(|&(row, shift)| row.with(shift)));
    let samples =
        (0..27).map(|at| field(Vector([at % 3, at / 3 % 3, at / 9].map(|it| f64::from(it) / 2.0))));
    let voxels = bytes(&Vec::from_iter((0..VOXELS).rev()));
    let grid = [bytes(&[3, 3, 3, VOXELS]), floats([0.5; 4]), map.clone(), voxels, floats(samples)];
    let buffers = [
        ("spheres", 16, floats(SPHERES.iter().flat_map(|&(centre, radius)| centre.with(radius)))),
        ("disks", 48, map.clone()),
        ("cyls", 64, [map.clone(), floats([CYLINDER_LENGTH, CYLINDER_RADIUS, 0.0, 0.0])].concat()),
        ("ellis", 48, map),
        ("buf", 32, grid.concat()),
    ];
    let buffers = buffers
        .map(|(name, skip, data)| format!("--buffer table.{name}=zeros:{skip}+{}", hex(&data)));
    format!(
        "--function-table table={} --buffer table.lookup=u32:5..10,1*4,32 {}",
        FUNCTIONS.map(|name| format!("intersection_{name}")).join(","),
        buffers.join(" ")
    )
}

#[test]
fn each_function_gives_the_distance_that_geometry_does() {
    // A box need only hold its primitive.
    let instances = [SPHERES.len(), 1, 1, 1, VOXELS as usize].into_iter().enumerate().map(|(shape, count)| {
        let structure = json!({"boxes": vec![[[-3; 3], [3; 3]]; count]});
        json!({"structure": structure, "scale": SCALE, "position": position(shape).0, "table_offset": shape})
    });
    let world = json!({"instances": Vec::from_iter(instances)});
    let (mut given, mut expected) = (Vec::new(), Vec::new());
    for (shape, name) in FUNCTIONS.into_iter().enumerate() {
        let rays = rays(name);
        for Ray { origin, direction } in &rays {
            given.extend((position(shape) + *origin * SCALE).with(0.0));
            given.extend((*direction * SCALE).with(MAX_DISTANCE));
        }
        let distances = Vec::from_iter(rays.iter().map(|&ray| distance(name, ray)));
        let [outer, inner] = [0, EACH].map(|at| distances[at..][..EACH].iter().flatten().count());
        assert!((8..EACH - 8).contains(&outer), "{outer} rays hit the {name}");
        assert_eq!(inner >= 8, name != "ellipsoids", "{inner} rays hit the {name} from inside");
        expected.extend(distances.into_iter().map(|it| (shape, it)));
    }
    let rays = hex(&floats(given));
    for engine in ENGINES {
        let mut run = command();
        run.words("run tests/data/rays.ll --entry probe --link")
            .arg(corpus("mitsuba/intersection.metallib"));
        let outcome = run
            .words(engine)
            .words(&table())
            .words(&format!(
                "--grid {0} --threadgroup 32 --structure world={world} --buffer rays={rays} \
             --buffer hits=f32:9*{1} --save hits=-",
                expected.len(),
                4 * expected.len()
            ))
            .run();
        assert_eq!((outcome.status, &*outcome.stderr), (Some(0), ""), "{engine}");
        let hits = values::<[f32; 4]>(&outcome.stdout);
        assert_eq!(hits.len(), expected.len());
        let mut worst = 0.0_f64;
        for (ray, (&[kind, distance, _, instance], &(shape, expected))) in
            hits.iter().zip(&expected).enumerate()
        {
            let about =
                format!("{engine}: ray {ray} hits the {} at {expected:?}", FUNCTIONS[shape]);
            let error = (f64::from(distance) - expected.unwrap_or(0.0)).abs();
            let (wanted, found) =
                (expected.map_or([0.0; 2], |_| [2.0, shape as f32]), [kind, instance]);
            assert!(found == wanted && error < 2e-3, "{about}, and gives {found:?} at {distance}");
            worst = worst.max(error);
        }
        println!("{engine}: the greatest error is {worst:e}");
    }
}
