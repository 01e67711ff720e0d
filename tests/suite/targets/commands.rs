//! `--target FILE.json` and `--device`.

use super::gpu_with;
use crate::support::{Run, command, repository};
use serde_json::{Value, json};
use std::fs;

const LAUNCH: &str = "run examples/shares.ll --grid 4 --threadgroup 4 \
    --buffer weights=i32:1,1,2,4 --buffer out=zeros:16 --print out";

/// Runs the command with a target that has neither subgroup control nor robust images.
fn on_a_plain_device(arguments: &str) -> crate::support::Outcome {
    let lacks = ["VK_EXT_subgroup_size_control", "VK_EXT_image_robustness"];
    let lacks = lacks.map(|name| format!("extensions/{name}"));
    let file = gpu_with(&lacks.each_ref().map(|path| (path.as_str(), Value::Null)));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("plain gpu.json");
    fs::write(&path, file.to_string()).unwrap();
    command().words(arguments).arg("--target").arg(path).run()
}

#[test]
fn modules_for_a_plain_device_give_the_same_results() {
    assert_eq!(on_a_plain_device(LAUNCH).success(), "0.125 0.125 0.25 0.5\n");
    let census =
        "census tests/cases/textures/bounds.ll --entry write_flat --check execute --json -";
    let record: Value = serde_json::from_str(&on_a_plain_device(census).success()).unwrap();
    assert_eq!(record["status"], json!("pass"));
}

#[test]
fn a_target_file_reaches_the_workers_of_a_census() {
    let census = "census tests/cases/stages/raster-order.ll --target tests/data/gpu.json --json -";
    let lines = command().words(census).run().success();
    assert!(lines.contains("which Example GPU lacks"), "{lines}");
    assert!(lines.contains("--target=tests/data/gpu.json"), "{lines}");
}

#[test]
fn a_wrong_target_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(repository("tests/data/gpu.json"), folder.path().join("gpu.json")).unwrap();
    fs::copy(repository("examples/saxpy.ll"), folder.path().join("saxpy.ll")).unwrap();
    for (arguments, cause) in [
        ("--target desktp", "expected desktop, portable, device, or a file's path"),
        ("--target none.json", "cannot read none.json"),
        ("--target saxpy.ll", "saxpy.ll: this is no Vulkan profile"),
        ("--target gpu.json --profile other", "the file has VP_EXAMPLE_gpu"),
        ("--target desktop --profile other", "--profile needs a file"),
        ("--cooperative-matrix 16x16", "expected MxNxK"),
        ("--cooperative-matrix 16x16x16:f32", "`:f16`, `:i8` or `:u8`"),
        ("--cooperative-matrix 8x8x8 --cooperative-matrix none", "both `none` and a shape"),
        ("--target gpu.json --emit-meta ./gpu.json", "is the target's file"),
    ] {
        let mut command = command();
        command.current_dir(folder.path()).words("saxpy.ll -o out.spv").words(arguments);
        command.run().refusal(cause);
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn a_device_is_chosen_by_name_and_a_wrong_name_lists_them() {
    let chosen = command().words(LAUNCH).words("--device LLVMpipe").run();
    assert_eq!(chosen.success(), "0.125 0.125 0.25 0.5\n");
    for start in [
        LAUNCH,
        "examples/saxpy.ll --emit-meta -",
        "render examples/dusk.ll --print 0",
        "census examples/saxpy.ll --check driver",
    ] {
        let outcome = command().words(start).words("--device 1").run();
        outcome.refusal("no device matches `1`; this machine has `llvmpipe");
    }
}
