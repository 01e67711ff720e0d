//! The environment variables, and what a bug leaves behind.

use super::Folder;
use crate::support::{Run, disassemble};
use std::path::Path;
use std::process::Command;

#[test]
fn debugging_reports_on_standard_error_and_changes_nothing() {
    let folder = Folder::new();
    let with = |topic| folder.command("saxpy.ll -o -").env("METAL2VULKAN_DEBUG", topic).run();
    let quiet = with("");
    assert_eq!((quiet.status, &*quiet.stderr), (Some(0), ""));
    for (topic, part) in [
        ("ir", "; after structurize"),
        ("timing", " ms"),
        ("pointers", "float"),
        ("cfg", "control flow:"),
        ("verify, timing", "emit:"),
    ] {
        let outcome = with(topic);
        assert!(
            outcome.stdout == quiet.stdout && outcome.stderr.contains(part),
            "{topic}: {outcome}"
        );
    }
    with("ir,colour").refusal("METAL2VULKAN_DEBUG has the unknown word `colour`");
    assert!(
        folder.command("").env("METAL2VULKAN_DEBUG", "help").run().success().contains("timing")
    );
}

#[test]
fn a_pointer_setting_changes_the_storage() {
    let folder = Folder::new();
    let with = |rule| folder.command("saxpy.ll -o -").env("METAL2VULKAN_POINTERS", rule).run();
    for (rule, element) in [("", "float"), ("words", "uint"), ("bytes", "uchar")] {
        let text = disassemble(&with(rule).stdout);
        assert!(text.contains(&format!("OpTypeRuntimeArray %{element}\n")), "{rule}: {text}");
    }
    with("nibbles").refusal("METAL2VULKAN_POINTERS has the unknown word `nibbles`");
}

#[test]
fn the_validator_can_be_named_or_skipped() {
    let folder = Folder::new();
    let with =
        |arguments| folder.command(arguments).env("METAL2VULKAN_SPIRV_VAL", "./absent").run();
    with("saxpy.ll -o out.spv").refusal("cannot run the validator `./absent`");
    with("saxpy.ll -o out.spv --no-validate").success();
}

#[cfg(feature = "validate")]
#[test]
fn translation_needs_no_other_program() {
    let folder = Folder::new();
    folder.command("saxpy.ll -o out.spv").env_clear().env("PATH", "").run().success();
    assert!(folder.read("out.spv").starts_with(&super::SPIRV_MAGIC));
}

#[test]
fn invalid_output_is_our_bug_and_leaves_a_reproduction() {
    let folder = Folder::new();
    folder.write("old.spv", "old");
    let mut command = folder.command("saxpy.ll -o old.spv --target portable");
    // `false` is a validator that rejects everything.
    command.env("METAL2VULKAN_SPIRV_VAL", "false").run().failure(3, "Set METAL2VULKAN_REPRO_DIR");
    command.env("METAL2VULKAN_REPRO_DIR", "bug's").run().failure(3, "This is a bug");
    assert_eq!(folder.read("old.spv"), b"old");

    let saved = format!("bug's/{}", folder.names("bug's")[0]);
    assert_eq!(folder.read(&format!("{saved}/input")), folder.read("saxpy.ll"));
    let binaries = Path::new(command.get_program()).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    let script = folder.0.path().join(saved).join("replay.sh");
    let replay =
        Command::new("sh").arg(script).env("PATH", path).env_remove("METAL2VULKAN_REPRO_DIR").run();
    replay.failure(3, "spirv-val rejects the output");
}
