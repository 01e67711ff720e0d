//! Patches, meshes and rays: the census compares them, and the reference engine knows what a device may
//! decide for itself.

use super::{Kept, all_pass, records};
use crate::support::*;

/// Runs a command on some LLVM text, which follows the first of its words.
fn run_on(text: &str, words: &str, more: &[&str]) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let (path, (verb, rest)) = (folder.path().join("shader.ll"), words.split_once(' ').unwrap());
    std::fs::write(&path, text).unwrap();
    command().arg(verb).arg(path).words(rest).args(more).run()
}

#[test]
fn every_kind_of_function_is_compared() {
    for check in ["driver", "execute"] {
        all_pass(command().words("census tests/data/census --check").arg(check), 12);
    }
}

#[test]
fn the_intersection_functions_of_the_corpus_are_compared() {
    let sources = [corpus("metal-rs"), corpus("mitsuba")];
    all_pass(command().words("census --check execute --stage intersection").args(sources), 6);
}

#[test]
fn a_crash_leaves_a_job_that_runs_again() {
    for (file, entry) in [("patches", "quad"), ("meshes", "quad"), ("rays", "fragment")] {
        let kept = Kept::new();
        let words =
            format!("census --check execute --json - tests/data/census/{file}.ll --entry {entry}");
        let outcome = with_faulty_driver(&mut kept.command(&words)).run();
        assert_eq!(records(&outcome)[0]["status"], "crash", "{outcome}");
        assert!(kept.replay().run().success().starts_with("the engines agree"), "{file}");
    }
}

/// Traces a ray along Z from the `place` that it is given, and stores the kind and the id of its hit,
/// and the payload. The function `note` accepts nothing, and appends a digit for each triangle.
const TRACER: &str = r#"
%hit = type { i32, float, i32, i32 }
define void @trace(ptr addrspace(1) %place, ptr addrspace(1) %out, ptr addrspace(1) %scene, ptr addrspace(1) %table) {
  %origin = load <3 x float>, ptr addrspace(1) %place
  %digits = alloca i32
  store i32 0, ptr %digits
  %hit = call %hit @air.intersect(<3 x float> %origin, <3 x float> <float 0.0, float 0.0, float 1.0>, float 0.0, float 9.0, ptr addrspace(1) %scene, ptr addrspace(1) %table, ptr %digits, i64 4, i32 0, i32 0, i32 0, i32 0, i32 0, i32 3, i1 ANY)
  %kind = extractvalue %hit %hit, 0
  %id = extractvalue %hit %hit, 2
  %noted = load i32, ptr %digits
  %one = insertvalue [3 x i32] poison, i32 %kind, 0
  %two = insertvalue [3 x i32] %one, i32 %id, 1
  %all = insertvalue [3 x i32] %two, i32 %noted, 2
  store [3 x i32] %all, ptr addrspace(1) %out
  ret void
}
define i1 @note(i32 %id, ptr addrspace(5) %digits) {
  %old = load i32, ptr addrspace(5) %digits
  %shifted = mul i32 %old, 10
  %digit = add i32 %id, 1
  %new = add i32 %shifted, %digit
  store i32 %new, ptr addrspace(5) %digits
  ret i1 false
}
declare %hit @air.intersect(<3 x float>, <3 x float>, float, float, ptr addrspace(1), ptr addrspace(1), ptr, i64, i32, i32, i32, i32, i32, i32, i1)
!air.kernel = !{!0}
!air.intersection = !{!1}
!0 = !{ptr @trace, !{}, !{
  !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read", !"air.arg_name", !"place"},
  !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_name", !"out"},
  !{i32 2, !"air.primitive_acceleration_structure", !"air.location_index", i32 2, i32 1, !"air.read", !"air.arg_name", !"scene"},
  !{i32 3, !"air.intersection_function_table", !"air.location_index", i32 3, i32 1, !"air.read", !"air.arg_name", !"table"}}}
!1 = !{ptr @note, !{!{!"air.accept_intersection"}}, !{!{i32 0, !"air.primitive_id"}, !{i32 1, !"air.payload", !"air.arg_type_size", i32 4}}, !"air.triangle"}
"#;

/// Traces through two triangles, of which the second is the nearer.
fn trace(place: &str, [any, opaque]: [bool; 2], words: &str) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tracer.ll");
    std::fs::write(&path, TRACER.replace("ANY", &any.to_string())).unwrap();
    let scene = format!(
        r#"scene={{"triangles":[0,0,5, 4,0,5, 0,4,5, 0,0,3, 4,0,3, 0,4,3],"opaque":{opaque}}}"#
    );
    let mut run = command();
    run.arg("run").arg(&path).arg("--link").arg(&path).args(["--structure", &scene]);
    run.words("--entry trace --grid 1 --threadgroup 1 --function-table table=note");
    run.words(&format!("--buffer place=f32:{place},0,0 --buffer out=zeros:12 {words}")).run()
}

#[test]
fn a_ray_finds_the_nearest_hit_and_offers_that_first() {
    let printed = |place, opaque| {
        trace(place, [false, opaque], "--engine reference --print out:u32").success()
    };
    assert_eq!(printed("1,1", true), "1 1 0\n");
    assert_eq!(printed("3,3", true), "0 0 0\n");
    assert_eq!(printed("1,1", false), "0 0 21\n");
}

#[test]
fn what_a_device_may_decide_of_a_ray_is_not_compared() {
    let compared = |place, flags| trace(place, flags, "--engine both");
    assert_eq!(compared("1,1", [false, true]).success(), "the engines agree\n");
    // Any hit is a triangle, and one on an edge may be none.
    assert!(compared("1,1", [true, true]).to_string().contains("1 of the 3 values"));
    assert!(compared("2,2", [false, true]).to_string().contains("2 of the 3 values"));
    compared("2,2", [false, false]).refusal("inexact value");
    let in_order = compared("1,1", [false, false]);
    assert!(in_order.to_string().contains("may offer in any order"), "{in_order}");
}

#[test]
fn each_primitive_counts_against_the_step_limit() {
    let limited =
        |steps| trace("1,1", [false, true], &format!("--engine reference --step-limit {steps}"));
    // The kernel's own instructions take about 80 steps, and its instance and two triangles 49.
    limited(200).success();
    limited(100).refusal("step limit");
}

/// A mesh function in which each thread sets the count of primitives to `COUNT`.
const COUNTER: &str = r#"
define void @count(ptr addrspace(7) %mesh, i32 %thread) {
  call void @air.set_primitive_count_mesh(ptr addrspace(7) %mesh, i32 COUNT)
  ret void
}
declare void @air.set_primitive_count_mesh(ptr addrspace(7), i32)
!air.mesh = !{!0}
!0 = !{ptr @count, !{}, !{!{i32 0, !"air.mesh", !1}, !{i32 1, !"air.thread_index_in_threadgroup"}}}
!1 = !{!"air.mesh_type_info", !{!{!"air.position", !"air.arg_type_name", !"float4"}}, !{}, i32 3, i32 1, !"air.triangle"}
"#;

#[test]
fn threads_race_for_a_mesh() {
    let words =
        "render --engine reference --mesh-threadgroup 64 --size 1x1 --depth 1 --print depth";
    let draw = |count| run_on(&COUNTER.replace("COUNT", count), words, &[]);
    draw("0").success();
    draw("%thread").refusal("data race");
}

/// Gives its attribute as the position, and the number of its vertex times 8 as the colour.
const LINES: &str = r#"
define <{ <4 x float>, float }> @ends(<4 x float> %position, i32 %vertex) {
  %number = uitofp i32 %vertex to float
  %shade = fmul float %number, 8.0
  %one = insertvalue <{ <4 x float>, float }> poison, <4 x float> %position, 0
  %both = insertvalue <{ <4 x float>, float }> %one, float %shade, 1
  ret <{ <4 x float>, float }> %both
}
define i32 @paint(float %shade) {
  %near = fadd float %shade, 0.5
  %whole = fptoui float %near to i32
  ret i32 %whole
}
!air.vertex = !{!0}
!air.fragment = !{!1}
!0 = !{ptr @ends, !{!{!"air.position", !"air.arg_type_name", !"float4"}, !{!"air.vertex_output", !"user(shade)", !"air.arg_type_name", !"float"}},
  !{!{i32 0, !"air.vertex_input", !"air.location_index", i32 0, i32 1, !"air.arg_type_name", !"float4"}, !{i32 1, !"air.vertex_id", !"air.arg_type_name", !"uint"}}}
!1 = !{ptr @paint, !{!{!"air.render_target", i32 0, i32 0, !"air.arg_type_name", !"uint"}},
  !{!{i32 0, !"air.fragment_input", !"user(shade)", !"air.center", !"air.perspective", !"air.arg_type_name", !"float"}}}
"#;

#[test]
fn a_line_covers_one_pixel_of_each_column() {
    // Along the middle of the upper row, whose centres are at 1, 3, 5 and 7 eighths of the line.
    for engine in ["reference", "vulkan"] {
        let words = "render --primitive lines --size 4x2 --color 0=r32uint --print 0 \
            --attribute 0=f32:-1,0.5,0,1,1,0.5,0,1 --engine";
        assert_eq!(run_on(LINES, words, &[engine]).success(), "1 3 5 7\n0 0 0 0\n", "{engine}");
    }
}
