//! The options for patches, of `render` and of a pipeline's translation.

use super::Folder;
use super::arrays::npy;
use crate::support::{ENGINES, Outcome, Run, bytes};
use serde_json::{Value, json};

/// Three patches, which cover pixels 0, 1 and 3, and have the shades 5, 6 and 7.
const PANELS: &str =
    "--attribute corner=f32:-1,-1,-0.5,1,-0.5,-1,0,1,0.5,-1,1,1 --attribute 1=f32:5,6,7";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("patches.ll", include_str!("../../data/patches.ll"));
    folder.write("factors.npy", npy("<f8", "(3, 6)", &bytes(&[[2.0; 6], [4.0; 6], [8.0_f64; 6]])));
    folder
}

/// Prints the four pixels, and for each patch cut into n parts 64 (n - 1) / n.
fn render(folder: &Folder, rest: &str) -> Outcome {
    let start = "render patches.ll --color 0=r32float,4x1 --buffer seen=u32:0*3";
    folder.command(&format!("{start} --print 0 --print-buffer seen {rest}")).run()
}

#[test]
fn the_options_choose_the_patches_and_their_factors() {
    let folder = folder();
    let each = "f16:2*6,4*6,8*6";
    for (factors, rest, expected) in [
        ("f16:3*6", "", "5 6 0 7\n48 48 48\n"),
        ("factors.npy", "", "5 6 0 7\n32 48 56\n"),
        (each, "--patches 2", "5 6 0 0\n32 48 0\n"),
        (each, "--first-patch 1", "0 6 0 7\n0 48 56\n"),
        (each, "--factor-step constant", "5 6 0 7\n32 32 32\n"),
        (each, "--factor-scale 2 --max-tessellation-factor 8", "5 6 0 7\n48 56 56\n"),
        (each, "--patch-indices u32:2,0", "5 0 0 7\n48 0 32\n"),
        (each, "--control-point-indices u16:4,5,0,3", "6 6 0 5\n32 48 0\n"),
        (each, "--factor-step per-instance --instances 2", "5 6 0 7\n48 48 48\n"),
        (
            each,
            "--factor-step per-instance --factor-instance-stride 24 --instances 2",
            "5 6 0 7\n56 56 56\n",
        ),
        ("f16:3*6", "--partition integer", "5 6 0 7\n43 43 43\n"),
        ("f16:1*6", "--cull back", "5 6 0 7\n0 0 0\n"),
        ("f16:1*6", "--cull back --winding counter-clockwise", "0 0 0 0\n0 0 0\n"),
    ] {
        for engine in ENGINES {
            let rest = format!("--tessellation-factors {factors} {rest} {engine}");
            assert_eq!(render(&folder, &format!("{PANELS} {rest}")).success(), expected, "{rest}");
        }
    }
}

#[test]
fn attributes_may_lie_in_any_buffer() {
    let rest = "--tessellation-factors f16:1*6 --buffer vertex.29=f16:9,9,-1,-1,9,9,0,1 \
        --attribute corner=rg16float,buffer=29,offset=4,stride=8 --attribute shade=instance:f32:3,4 \
        --instances 2";
    for engine in ENGINES {
        assert_eq!(render(&folder(), &format!("{rest} {engine}")).success(), "4 4 0 0\n0 0 0\n");
    }
}

#[test]
fn a_function_may_leave_the_count_of_control_points_to_the_draw() {
    let folder = folder();
    let text = include_str!("../../data/patches.ll");
    folder.write("patches.ll", text.replace(r#", !"air.patch_control_point", i32 2"#, ""));
    let run =
        |rest: &str| render(&folder, &format!("{PANELS} --tessellation-factors f16:1*6 {rest}"));
    run("").refusal("how many of the 6 control points a patch has; give --control-points");
    assert_eq!(run("--patches 3").success(), "5 6 0 7\n0 0 0\n");
    assert_eq!(run("--control-points 4").success(), "5 0 0 0\n0 0 0\n");
}

#[test]
fn a_draw_that_does_not_fit_is_refused() {
    let folder = folder();
    render(&folder, PANELS).refusal("needs --tessellation-factors: 4 for the edges and 2 for the");
    render(&folder, "--tessellation-factors f16:1*6")
        .refusal("attribute 0 (`corner`), which the draw lacks");
    for (rest, cause) in [
        ("f16:1*12", "has 24 bytes, and needs 12 for one set that serves every patch, or 36"),
        ("f32:1*6", "Metal's factors are halves"),
        ("f16:1*6 --factor-step per-patch", "has 12 bytes, and the draw needs 36"),
        ("f16:1*6 --patches 4", "has values for 6 control points, and the draw needs 8"),
        ("f16:1*6 --patch-indices u32:3", "has values for 6 control points, and the draw needs 8"),
        ("f16:1*6 --control-point-indices u32:0,6", "for 6 control points, and the draw needs 7"),
        (
            "f16:1*6 --control-point-indices u32:0,1 --patch-indices u32:1",
            "there are 2 control point indices, and the draw needs 4",
        ),
        ("f16:1*6 --control-points 3", "patches of 3 control points, and the function takes 2"),
        ("f16:1*6 --max-tessellation-factor 12", "is 12, and must be a power of two"),
        ("f16:1*6 --factor-instance-stride 12", "--factor-instance-stride needs --factor-step"),
        ("f16:1*6 --first-patch 4294967295 --patches 2", "the last patch is 4294967296"),
        ("f16:1*6 --factor-scale 0", "scales its factors by 0"),
        ("f16:1*6 --vertices 3", "--vertices does not apply to a draw of patches"),
        ("f16:1*6 --groups 2", "--groups is for a draw with a mesh function"),
        (
            "f16:1*6 --vertex none",
            "--tessellation-factors is for a vertex function that takes patches",
        ),
    ] {
        render(&folder, &format!("{PANELS} --tessellation-factors {rest}")).refusal(cause);
    }
}

#[test]
fn a_pipeline_has_a_module_for_each_stage() {
    let folder = folder();
    let translate = |rest: &str| folder.command(&format!("patches.ll -o out/ {rest}")).run();
    translate(
        "--vertex panel --partition fractional-odd --max-tessellation-factor 32 --factor-step per-patch \
         --winding counter-clockwise --scaled-factors --control-point-index-type u16 --object-set 5 \
         --attribute corner=rg16float,buffer=3 --attribute shade=r32float",
    )
    .success();
    let modules = ["fragment", "tessellation_control", "tessellation_evaluation", "vertex"];
    let mut names = Vec::from_iter(modules.map(|it| format!("{it}.spv")));
    names.insert(1, "pipeline.json".into());
    assert_eq!(folder.names("out"), names);
    let pipeline: Value = serde_json::from_slice(&folder.read("out/pipeline.json")).unwrap();
    let state = json!({"partition": "fractional_odd", "max_factor": 32, "step": "per_patch",
        "is_scaled": true, "counter_clockwise": true, "index_bits": 16});
    assert_eq!(pipeline["fixed_state"]["patches"]["tessellation"], state);
    assert_eq!(pipeline["stages"][1]["descriptors"][0]["set"], 5);
    let attributes = pipeline["stages"][2]["graphics"]["patch_attributes"].as_array().unwrap();
    assert!(attributes.iter().any(|it| it["name"] == "corner" && it["buffer"] == 3));

    translate("--vertex panel --attribute 0=r32float,buffer=2 --attribute 1=r32float,buffer=2")
        .refusal("shares buffer 2, which cannot serve both patches and control points");
    translate("--partition integer")
        .refusal("--partition is for a pipeline whose --vertex function");
    translate("--vertex panel --payload-length 16")
        .refusal("is for a pipeline with a --mesh function");
}

#[test]
fn the_other_commands_know_patches() {
    let folder = folder();
    let listed = folder.command("list patches.ll --stage vertex").run().success();
    assert!(listed.contains("  patch(quad, 2)\n") && listed.contains("float2 corner"), "{listed}");
    folder.command("patches.ll -o out/").run().success();
    assert_eq!(folder.names("out"), ["paint.json", "paint.spv", "panel.json", "panel.spv"]);
    folder
        .command("patches.ll --entry paint --vertex-meta out/panel.json -o a.spv")
        .run()
        .success();
    folder
        .command("patches.ll --entry panel -o a.wgsl")
        .run()
        .refusal("WebGPU has no tessellation");
    folder.command("explain patches.ll --entry panel").run().success();
    folder.command("stats patches.ll --entry panel --threadgroup 1").run().refusal("not a kernel");
}
