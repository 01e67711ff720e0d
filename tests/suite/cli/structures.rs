//! Acceleration structures and tables of intersection functions, in options and in job files.

use super::Folder;
use super::arrays::npy;
use crate::support::{ENGINES, Outcome, Run, bytes};

/// One ray from the origin along Z. A hit prints as its type, distance, primitive and instance.
const RAY: &str = "--link rays.ll --buffer rays=f32:0*6,1,100";
const LAUNCH: &str = "--grid 1 --threadgroup 1 --buffer hits=zeros:16 --print hits";
/// A triangle that the ray hits at 2.
const WALL: &str = "[[-1,-1,2],[3,-1,2],[-1,3,2]]";
/// Two boxes around the ray.
const BOXES: &str = "boxes:f32:-1,-1,1,1,1,9,-1,-1,1,1,1,9";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("rays.ll", include_str!("../../data/rays.ll"));
    let corners = [[-1.0, -1.0, 4.0], [3.0, -1.0, 4.0], [9.0; 3], [-1.0, 3.0, 4.0_f64]];
    folder.write("corners.npy", npy("<f8", "(4, 3)", &bytes(&corners)));
    folder.write("wide.npy", npy("<f8", "(3, 4)", &bytes(&corners)));
    folder.write("indices.npy", npy("<i8", "(2, 3)", &bytes(&[1_i64, 2, 3, 0, 1, 3])));
    folder.write("distances.npy", npy("<f8", "(2,)", &bytes(&[7.0, 5.0_f64])));
    folder
}

fn run(folder: &Folder, entry: &str, rest: &str) -> Outcome {
    folder.command(&format!("run rays.ll --entry {entry} {RAY} {LAUNCH} {rest}")).run()
}

fn trace(folder: &Folder, world: &str, rest: &str) -> Outcome {
    let table = "--function-table table=opaque-triangle,,own";
    run(
        folder,
        "probe",
        &format!("{table} --structure world={} {rest}", world.replace("WALL", WALL)),
    )
}

#[test]
fn each_form_of_description_is_built_and_kept_in_a_job() {
    let folder = folder();
    for (world, expected) in [
        ("triangles:f32:-1,-1,3,3,-1,3,-1,3,3", "1 3 0 0"),
        (r#"{"triangles":WALL}"#, "1 2 0 0"),
        (r#"{"triangles":WALL,"table_offset":1}"#, "0 0 0 0"),
        (r#"{"triangles":WALL,"table_offset":1,"opaque":true}"#, "1 2 0 0"),
        (r#"{"triangles":"corners.npy","indices":"indices.npy"}"#, "1 4 1 0"),
        (
            r#"{"triangles":"f32:-1,-1,3,0,3,-1,3,0,-1,3,3","stride":16,"indices":[2,1,0]}"#,
            "1 3 0 0",
        ),
        (r#"{"geometries":[{"triangles":[]},{"triangles":WALL}]}"#, "1 2 0 0"),
        (
            r#"{"boxes":[[-1,-1,1,1,1,9],[-1,-1,1,1,1,9]],"table_offset":2,"data":"f32:6,4.5"}"#,
            "2 4.5 1 0",
        ),
        (r#"{"instances":[]}"#, "0 0 0 0"),
        (
            r#"{"structures":{"wall":{"triangles":WALL}},"instances":[{"structure":"wall","mask":128.0},
               {"structure":"wall","scale":2,"position":[0,0,1]}]}"#,
            "1 5 0 1",
        ),
        (
            r#"{"instances":[{"structure":{"triangles":WALL},"table_offset":1,"options":["opaque"],
               "transform":[[1,0,0],[0,1,0],[0,0,3],[0,0,2]]}]}"#,
            "1 8 0 0",
        ),
    ] {
        let world = world.split_whitespace().collect::<String>();
        let given = trace(&folder, &world, "--engine reference --save-job job.json");
        assert_eq!(given.success().trim(), expected, "{world}");
        let again = "run rays.ll --link rays.ll --job job.json --print hits --save-job again.json";
        assert_eq!(folder.command(again).run().success().trim(), expected, "{world}");
        assert_eq!(folder.read("job.json"), folder.read("again.json"));
    }
}

#[test]
fn paths_are_relative_to_the_file_that_has_them() {
    let folder = folder();
    std::fs::create_dir_all(folder.0.path().join("a/b")).unwrap();
    folder.write("a/b/boxes.bin", bytes(&[-1.0, -1.0, 1.0, 1.0, 1.0, 9.0_f32]));
    folder.write("a/b/world.json", "\u{feff}{\"boxes\": \"boxes.bin\"}\r\n");
    let job = r#"{"version": 1, "structures": {"world": "b/world.json"},
        "function_tables": {"table": "listed"}, "buffers": {"table.distances": "f32:3"}}"#;
    folder.write("a/job.json", job);
    assert_eq!(run(&folder, "probe", "--job a/job.json").success(), "2 3 0 0\n");
    let changed = run(&folder, "probe", "--job a/job.json --function-table 3=null,listed");
    assert_eq!(changed.success(), "0 0 0 0\n");
}

#[test]
fn a_table_takes_buffers_by_the_names_of_its_functions() {
    let folder = folder();
    let start = format!("--structure 2={BOXES} --function-table 3=listed");
    let probe = |rest: &str| run(&folder, "probe", &format!("{start} {rest}"));
    for engine in ENGINES {
        let named =
            probe(&format!("--buffer table.distances=distances.npy {engine} --save-job job.json"));
        assert_eq!(named.success(), "2 5 1 0\n");
    }
    let changed = run(
        &folder,
        "probe",
        "--job job.json --buffer table.distances=f32:2,3 --print table.distances",
    );
    assert_eq!(changed.success(), "2 2 0 0\n2 3\n");
    assert_eq!(
        probe("--pointer table.buffers[2]=d --buffer d=distances.npy").success(),
        "2 5 1 0\n"
    );
    probe("").refusal("`listed` takes buffer 2 (`distances`) of the table `table`; give it with --buffer table.distances=");
    probe("--buffer table.spheres=f32:1").refusal("takes `spheres`; they take `distances`");
    probe("--buffer table.distances=f32:1 --pointer table.buffers[2]=rays")
        .refusal("are both buffer 2 of the table");
}

#[test]
fn argument_buffers_and_stages_take_structures_and_tables() {
    let folder = folder();
    let given = |prefix: &str| {
        format!(
            "--structure {prefix}.world={BOXES} --function-table {prefix}.table=listed \
             --buffer {prefix}.table.distances=distances.npy"
        )
    };
    for engine in ENGINES {
        let members = run(
            &folder,
            "indirect",
            &format!("--buffer scene=zeros:16 {} {engine}", given("scene")),
        );
        assert_eq!(members.success(), "2 5 1 0\n");
        let render = format!("render rays.ll --color 0=rgba32float,1x1 --print 0 {RAY} {engine}");
        assert_eq!(
            folder.command(&format!("{render} {}", given("fragment"))).run().success(),
            "2,5,1,0\n"
        );
    }
}

#[test]
fn a_slot_takes_only_its_own_kind() {
    let folder = folder();
    let depth = |rest: &str| {
        let launch =
            "run rays.ll --entry depth --grid 1 --threadgroup 1 --buffer out=zeros:4 --print out";
        folder.command(&format!("{launch} {rest}")).run()
    };
    assert_eq!(depth(&format!(r#"--structure shapes={{"triangles":{WALL}}}"#)).success(), "2\n");
    assert_eq!(depth("--same-buffer shapes=null").success(), "0\n");
    depth("").refusal("uses `shapes`; give --structure, or --same-buffer shapes=null");
    depth(r#"--structure shapes={"instances":[]}"#)
        .refusal("`shapes` is a primitive acceleration structure, and is given instances");
    for plain in ["--buffer shapes=zeros:64", "--same-buffer shapes=out"] {
        depth(plain).refusal("`shapes` is an acceleration structure, and is given a buffer");
    }
    depth(&format!("--structure out={BOXES}"))
        .refusal("structure `out`: the function declares it as `float`");
    let member = "--buffer scene=zeros:16 --pointer scene.world=rays --function-table scene.table=";
    run(&folder, "indirect", member)
        .refusal("`scene.world` is an acceleration structure, and is given a buffer");
    let probe = |rest: &str| run(&folder, "probe", &format!("--structure world={BOXES} {rest}"));
    probe("--buffer table=u32:1,2").refusal("needs 260 bytes and has 8");
    probe("--function-table table=ball")
        .refusal("`ball` is no intersection function that was linked");
    probe(&format!("--function-table table= --structure 2={BOXES}")).refusal("`2` is given twice");
}

#[test]
fn a_faulty_description_is_refused_with_its_place() {
    let folder = folder();
    for (world, cause) in [
        ("f32:1,2,3", "expected a JSON file, JSON, triangles:DATA or boxes:DATA"),
        ("WALL", "it is a list"),
        (r#"{"boxes":[],"table_offset":-1}"#, "-1 is no whole number from 0 to 4294967295"),
        (r#"{"boxes":[NaN]}"#, "at line 1 column 11; expected plain JSON"),
        ("{}", "expected `triangles` or `boxes`"),
        (r#"{"triangle":WALL}"#, "unknown field `triangle`"),
        ("triangles:f32:0*6", "there are 2 corners, which is no multiple of 3"),
        ("triangles:f32:0*10", "there are 40 bytes, and each element takes 12"),
        ("triangles:i32:0*9", "expected f32 values, not i32"),
        ("triangles:f32:nan*9", "a coordinate that is not finite"),
        ("triangles:wide.npy", "the array has rows of 4"),
        ("boxes:f32:1*3,0*3", "least corner lies past its greatest"),
        (r#"{"triangles":[[0,0],[1,0],[0,1]]}"#, "a list has 2 numbers"),
        (r#"{"triangles":WALL,"indices":[0,1,3]}"#, "`indices`: 3 is none of the 3 vertices"),
        (r#"{"triangles":WALL,"indices":[0,1,-1]}"#, "-1 is none of the 3 vertices"),
        (r#"{"triangles":WALL,"boxes":[]}"#, "`boxes` cannot stand beside `triangles`"),
        (
            r#"{"boxes":"f32:0*12","data":"u8:1,2,3"}"#,
            "3 bytes of data, which 2 primitives cannot share",
        ),
        (
            r#"{"geometries":[{"triangles":WALL},{"boxes":[]}]}"#,
            "geometry 1 is not of the kind of the first",
        ),
        (r#"{"geometries":[],"opaque":true}"#, "`opaque` cannot stand beside `geometries`"),
        (r#"{"structures":{"a":{},"a":{}}}"#, "`a` names two structures"),
        (r#"{"instances":[{"structure":"a"}]}"#, "instance 0: there is no structure `a`"),
        (r#"{"instances":[{"structure":{"instances":[]}}]}"#, "cannot show further instances"),
        (r#"{"instances":[{"structure":{"boxes":[]},"scale":0}]}"#, "cannot be inverted"),
        (
            r#"{"instances":[{"structure":{"boxes":[]},"transform":WALL}]}"#,
            "four columns of three numbers",
        ),
        (r#"{"instances":[{"structure":{"boxes":[]},"options":["solid"]}]}"#, "`disable_culling`"),
    ] {
        trace(&folder, world, "--engine reference").refusal(cause);
    }
}
