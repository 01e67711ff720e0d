//! The options for meshes, of `render` and of a pipeline's translation.

use super::Folder;
use crate::support::{ENGINES, Outcome, Run, command, corpus};
use serde_json::{Value, json};

const MESHES: &str = include_str!("../../data/meshes.ll");

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("meshes.ll", MESHES);
    folder.write("patches.ll", include_str!("../../data/patches.ll"));
    folder
}

fn render(folder: &Folder, rest: &str) -> Outcome {
    folder.command(&format!("render meshes.ll --color 0=r32float,4x1 --print 0 {rest}")).run()
}

#[test]
fn each_stage_gets_its_sizes_and_its_memory() {
    let folder = folder();
    let apart =
        "--buffer object.value=f32:10 --buffer mesh.0=f32:1 --threadgroup-memory scratch=16";
    for (rest, expected) in [
        ("--buffer value=f32:2 --threadgroup-memory 0=16".into(), "4 0 0 0\n"),
        (format!("{apart} --groups 3 --object-threadgroup 4 --mesh-threadgroup 2"), "42 42 42 0\n"),
        (format!("{apart} --threads 7 --object-threadgroup 3 --payload-length 64"), "31 31 11 0\n"),
        (
            format!("{apart} --depth-test less --stencil-test always --print depth"),
            "11 0 0 0\n0 1 1 1\n",
        ),
        (format!("{apart} --groups 0"), "0 0 0 0\n"),
    ] {
        for engine in ENGINES {
            assert_eq!(render(&folder, &format!("{rest} {engine}")).success(), expected, "{rest}");
        }
    }
}

#[test]
fn a_required_threadgroup_is_the_default() {
    let folder = folder();
    let required = r#"!16, !17}, !{!"air.work_group_size", i32 3, i32 1, i32 1}}"#;
    folder.write("meshes.ll", MESHES.replace("!16, !17}}", required));
    let drawn = render(&folder, "--buffer value=f32:2 --threadgroup-memory object.0=16");
    assert_eq!(drawn.success(), "8 0 0 0\n");
}

#[test]
fn without_an_object_function_the_grid_is_that_of_the_mesh_function() {
    let library = corpus("metal-rs/mesh-shader.metallib");
    let render = |rest: &str| {
        let rest = format!("--size 2x2 --print 0@0,1 {rest}");
        command().arg("render").arg(&library).words(&rest).run()
    };
    let empty = "0,0,0,0\n";
    for engine in ENGINES {
        assert_ne!(render(&format!("--object-threadgroup 1,1,1 {engine}")).success(), empty);
        // Three threads are no whole threadgroup.
        assert_eq!(render(&format!("--threads 3 --mesh-threadgroup 4 {engine}")).success(), empty);
    }
    render("--object-threadgroup 2").refusal("--object-threadgroup needs an object function");
    render("--payload-length 16").refusal("--payload-length needs an object function");
}

#[test]
fn what_does_not_apply_is_refused() {
    let folder = folder();
    for (rest, cause) in [
        (
            "patches.ll",
            "both vertex and mesh functions; name one, as in `--vertex panel` or `--mesh dot`",
        ),
        ("patches.ll --vertex panel --mesh dot", "a vertex or a mesh function, not both"),
        ("--object spread --mesh none", "the object function `spread` needs a mesh function"),
        ("--mesh spread", "there is no mesh function `spread`; there are `dot`"),
        ("--instances 2", "--instances does not apply to a draw of meshes"),
        ("--attribute 0=f32:1", "--attribute does not apply to a draw of meshes"),
        ("--partition integer", "--partition is for a vertex function that takes patches"),
        ("--groups 1 --threads 1", "cannot be used with"),
        ("--buffer vertex.0=f32:1", "there is no buffer `vertex.0`"),
        ("--threadgroup-memory mesh.0=16", "no function has a threadgroup argument `mesh.0`"),
        (
            "--buffer object.0=f32:1 --threadgroup-memory 0=16",
            "the mesh function uses buffer 0 (`value`)",
        ),
    ] {
        render(&folder, rest).refusal(cause);
    }
}

#[test]
fn a_pipeline_has_a_module_for_each_stage() {
    let folder = folder();
    let translate = |rest: &str| folder.command(&format!("meshes.ll -o out/ {rest}")).run();
    translate("--mesh dot --payload-length 32 --max-mesh-threads 8 --object-set 4 --format spvasm")
        .success();
    assert_eq!(
        folder.names("out"),
        ["fragment.spvasm", "mesh.spvasm", "object.spvasm", "pipeline.json"]
    );
    let pipeline: Value = serde_json::from_slice(&folder.read("out/pipeline.json")).unwrap();
    assert_eq!(pipeline["stages"][0]["graphics"]["payload"]["bytes"], 32);
    assert_eq!(pipeline["stages"][0]["descriptors"][0]["set"], 4);
    translate("--mesh dot --primitive points").refusal("--primitive does not apply to meshes");
}

#[test]
fn the_other_commands_know_meshes() {
    let folder = folder();
    let run = |arguments: &str| folder.command(arguments).run();
    let listed = run("list meshes.ll --stage mesh").success();
    assert!(listed.contains("up to 3 vertices and 1 primitives, which are triangles"), "{listed}");
    run("meshes.ll -o out/").success();
    assert_eq!(folder.names("out").len(), 6);
    run("meshes.ll --stage object -o a.spv").success();
    run("meshes.ll --entry paint --vertex-meta out/dot.json -o a.spv").success();
    run("meshes.ll --entry dot -o a.wgsl").refusal("WebGPU has no mesh or object functions");
    run("explain meshes.ll --entry dot").success();
    run("stats meshes.ll --entry dot --threadgroup 1")
        .refusal("`dot` is a mesh function, not a kernel");
    for engine in ENGINES {
        let launch = format!("run meshes.ll --entry spread --grid 1 --threadgroup 1 {engine}");
        run(&launch).refusal("not a kernel; draw with it through `render`");
    }
}

#[test]
fn a_job_keeps_a_draw_of_patches_or_meshes() {
    let folder = folder();
    let patches = json!({"count": 2, "factors": "hex:003c003c003c003c003c003c", "first": 1,
        "tessellation": {"index_bits": 16}, "control_point_indices": [0, 0, 0, 1, 1, 0]});
    let meshes = json!({"payload_bytes": 16, "launch": {"grid": {"threads": [2, 1, 1]},
        "object_threadgroup": [2, 1, 1], "mesh_threadgroup": [1, 1, 1]}});
    let attributes = json!({"0": "rg32float,buffer=0", "1": "r32float,buffer=1"});
    let of_patches =
        "patches.ll --entry panel --buffer 0=f32:0,0,1,1 --buffer 1=f32:1*3 --buffer seen=u32:0*3";
    let of_meshes = "meshes.ll --entry spread --buffer value=f32:1 --threadgroup-memory 0=16";
    for (kind, part, attributes, launch) in
        [("patches", patches, attributes, of_patches), ("meshes", meshes, json!({}), of_meshes)]
    {
        let draw = json!({"size": [1, 1], "primitive": "triangles", "vertices": 0, "instances": 1,
            "base_vertex": 0, "base_instance": 0, "counter_clockwise": false, "colors": {},
            "attributes": attributes, kind: part});
        folder.write("job.json", json!({"version": 1, "draw": draw}).to_string());
        let run = format!("run {launch} --job job.json --engine reference --save-job saved.json");
        folder.command(&run).run().success();
        let saved: Value = serde_json::from_slice(&folder.read("saved.json")).unwrap();
        for (key, value) in part.as_object().unwrap().iter().filter(|it| it.0 != "tessellation") {
            assert_eq!(saved["draw"][kind][key], *value);
        }
    }
}
