//! An input that changes while it is read, and memory that runs out.

use super::*;
use crate::files::make::{bitcode, fat, kernel, mach_o, metallib, storing};
use crate::support::{Run, with_memory};
use std::os::unix::fs::PermissionsExt;

/// The command, with a script in place of spirv-val.
fn validating_with(folder: &Folder, script: &str, arguments: &str) -> Command {
    folder.write("validator", format!("#!/bin/sh\n{script}\n"));
    let path = folder.0.path().join("validator");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = folder.command(arguments);
    command.env("METAL2VULKAN_SPIRV_VAL", path).env("RAYON_NUM_THREADS", "1");
    command
}

/// Three functions, in a file that is too large to be read whole.
fn large_library() -> Vec<u8> {
    let [a, b, c] = ["a", "b", "c"].map(|name| bitcode(&storing(name, 7)));
    metallib(&[("a", &a), ("b", &b), ("c", &[c, vec![0; 2 << 20]].concat())])
}

/// The validator of the largest function, which is translated first, makes the change. So it comes
/// at a known moment.
#[test]
fn a_library_that_changes_while_it_is_read_is_refused() {
    let library = large_library();
    let changes = [": >lib", "truncate -s -1 lib", "echo more >>lib", "cp other lib"];
    for (file, change) in
        [library.clone(), fat(&[&library]), mach_o(&[&library]), library].into_iter().zip(changes)
    {
        let folder = Folder::new();
        folder.write("other", vec![0; file.len()]);
        folder.write("lib", &file);
        folder.command("lib -o before/").run().success();
        let outcome = validating_with(&folder, change, "lib -o out/").run();
        outcome.refusal("lib: the file changed while it was being read");
        assert_eq!(outcome.stderr.lines().count(), 1, "{outcome}");
        assert_eq!(folder.names("out"), ["c.json", "c.spv"]);
        assert_eq!(folder.read("out/c.spv"), folder.read("before/c.spv"));
    }
}

#[test]
fn a_library_that_is_replaced_by_a_rename_is_read_to_its_end() {
    let folder = Folder::new();
    folder.write("lib", large_library());
    validating_with(&folder, ": >new; mv new lib", "lib -o out/").run().success();
    assert_eq!(folder.names("out").len(), 6);
}

#[test]
fn a_validator_that_runs_out_of_memory_is_no_verdict() {
    let folder = Folder::new();
    for (script, status, cause) in [
        ("kill -KILL $$", 2, "not enough memory to validate"),
        ("sh -c 'kill -KILL $$'; exit $?", 2, "not enough memory to validate"),
        ("echo 'what(): std::bad_alloc' >&2; kill -ABRT $$", 2, "not enough memory to validate"),
        ("./absent", 2, "cannot run the validator"),
        ("kill -SEGV $$", 3, "SIGSEGV"),
    ] {
        validating_with(&folder, script, "saxpy.ll -o out.spv").run().failure(status, cause);
        assert_eq!(folder.names("."), ["saxpy.ll", "validator"]);
    }
}

/// A kernel of 2^`depth` loads and as many stores. They are atomic, so that they get no barriers.
fn doubling(depth: usize) -> String {
    let define = |n, body: &str| {
        format!("define void @f{n}(ptr addrspace(1) %out) {{\n{body}ret void\n}}\n")
    };
    let call = |n| format!("call void @f{n}(ptr addrspace(1) %out)\n");
    let copy = "%x = load atomic i32, ptr addrspace(1) %out monotonic, align 4\n\
        store atomic i32 %x, ptr addrspace(1) %out monotonic, align 4\n";
    let callers: String = (0..depth).map(|n| define(n, &call(n + 1).repeat(2))).collect();
    kernel("k", &(callers + &define(depth, copy)), &call(0))
}

#[test]
fn a_compiler_that_runs_out_of_memory_says_so() {
    let folder = Folder::new();
    folder.write("large.ll", doubling(18));
    with_memory(&folder.command("large.ll -o out.spv"), 64).run().refusal("out of memory");
    assert_eq!(folder.names("."), ["large.ll", "saxpy.ll"]);
}

/// The message is the library's, so its hosts get an error too.
#[cfg(feature = "validate")]
#[test]
fn the_built_in_validator_takes_only_a_module_that_it_has_room_for() {
    let folder = Folder::new();
    folder.write("large.ll", doubling(17));
    for (input, fits) in [("large.ll", false), ("saxpy.ll", true)] {
        let mut command = folder.command(&format!("{input} -o out.spv"));
        command.env_remove("METAL2VULKAN_SPIRV_VAL").env_remove("METAL2VULKAN_DEBUG");
        match with_memory(&command, 384).run() {
            outcome if fits => _ = outcome.success(),
            outcome => outcome.refusal("not enough memory to validate"),
        }
    }
}
