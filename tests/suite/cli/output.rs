//! What translation writes, and what it leaves alone when it fails.

use super::{Folder, SAXPY, SPIRV_MAGIC};
use crate::support::{Run, command, corpus, disassemble};
use serde_json::Value;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

#[test]
fn bad_input_gets_one_message_and_spares_the_old_output() {
    let call =
        |name: &str| SAXPY.replace("  ret void", &format!("  call void @{name}()\n  ret void"));
    let recursive = call("again") + "define void @again() {\n  call void @again()\n  ret void\n}\n";
    for (text, options, message) in [
        (SAXPY.replace("fmul fast", "fmull fast"), "", "bad.ll:18:14: "),
        (SAXPY.replace("%product, %y.value", "%product, %z"), "", "bad.ll:19:"),
        (
            SAXPY[..SAXPY.find("ret void").unwrap()].into(),
            "",
            "bad.ll:11:91: this `{` is never closed",
        ),
        (call("air.teleport") + "declare void @air.teleport()\n", "", "air.teleport"),
        (call("llvm.teleport") + "declare void @llvm.teleport()\n", "", "llvm.teleport"),
        (call("elsewhere") + "declare void @elsewhere()\n", "", "elsewhere"),
        (SAXPY.replace("air.read_write", "air.sideways"), "", "air.sideways"),
        (SAXPY.replace("air.thread_position_in_grid", "air.mood"), "", "air.mood"),
        (recursive, "", "recursion"),
        (SAXPY.replace("!air.kernel = !{!0}", ""), "", "there is no entry point"),
        (SAXPY.into(), "--entry saxby", "no entry point `saxby`; the nearest: `saxpy`"),
        (SAXPY.into(), "--constant size=1", "no function constant `size`"),
        (SAXPY.into(), "--stage vertex", "`saxpy` is a kernel function"),
        (String::new(), "", "bad.ll"),
    ] {
        let folder = Folder::new();
        folder.write("bad.ll", &text);
        folder.write("old.spv", "old");
        let outcome = folder.command("bad.ll -o old.spv --emit-meta new.json").words(options).run();
        outcome.refusal(message);
        assert_eq!(outcome.stderr.matches("error:").count(), 1, "{outcome}");
        if options.is_empty() && text.contains("!air.kernel") {
            let shows_place =
                outcome.stderr.starts_with("error: bad.ll:") && outcome.stderr.ends_with("^\n");
            assert!(shows_place, "{outcome}");
        }
        assert_eq!(folder.read("old.spv"), b"old");
        assert_eq!(folder.names("."), ["bad.ll", "old.spv", "saxpy.ll"]);
    }
}

#[test]
fn a_path_that_cannot_be_used_is_named_and_nothing_is_written() {
    let folder = Folder::new();
    for (arguments, message) in [
        ("absent.ll -o out.spv", "cannot read absent.ll"),
        ("saxpy.ll --target ./ -o out.spv", "cannot read ./"),
        ("saxpy.ll -o absent/out.spv", "cannot write absent/out.spv"),
        ("saxpy.ll -o out.spv --emit-meta absent/out.json", "cannot write absent/out.json"),
        ("saxpy.ll -o out.spv --emit-meta ./out.spv", "a file each"),
        ("saxpy.ll -o ./saxpy.ll", "is the input"),
        ("other.ll saxpy.ll", "would replace saxpy.ll"),
        ("saxpy.ll", "--output"),
    ] {
        folder.command(arguments).run().refusal(message);
        assert_eq!(folder.names("."), ["saxpy.ll"]);
    }
    assert_eq!(folder.read("saxpy.ll"), SAXPY.as_bytes());
}

#[test]
fn a_replaced_file_keeps_its_link_and_its_mode() {
    let folder = Folder::new();
    let path = |name| folder.0.path().join(name);
    folder.write("real.spv", "old");
    fs::set_permissions(path("real.spv"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real.spv", path("link.spv")).unwrap();
    folder.command("saxpy.ll -o link.spv").run().success();
    assert!(path("link.spv").is_symlink() && folder.read("real.spv").starts_with(&SPIRV_MAGIC));
    assert_eq!(path("real.spv").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn streams_and_odd_paths_give_the_same_bytes() {
    let folder = Folder::new();
    let piped = folder.command("- -o -").feed(SAXPY.as_bytes());
    assert!(piped.stdout.starts_with(&SPIRV_MAGIC) && piped.stderr.is_empty(), "{piped}");
    folder.write("mon shader é.txt", SAXPY);
    let quiet = folder.command("").args(["mon shader é.txt", "-o", "着色器 1"]).run();
    assert_eq!(quiet.success() + &quiet.stderr, "");
    assert_eq!(folder.read("着色器 1"), piped.stdout);
}

#[test]
fn repeated_runs_give_identical_bytes() {
    let folder = Folder::new();
    for output in ["first/", "second/"] {
        let mut command = folder.command("--no-validate -o");
        command.arg(output).arg(corpus("metal-graph/metal-graph.metallib"));
        command.env_remove("METAL2VULKAN_DEBUG").run().success();
    }
    let names = folder.names("first");
    assert_eq!((names.len(), &names), (2 * 44, &folder.names("second")));
    for name in names {
        let [first, second] = ["first", "second"].map(|run| folder.read(&format!("{run}/{name}")));
        assert!(first == second, "{name} differs");
    }
}

#[test]
fn options_move_the_descriptors() {
    let folder = Folder::new();
    let json = folder.command("saxpy.ll -o out.spv --emit-meta - --set 2 --buffer-base 40").run();
    let reflection: Value = serde_json::from_str(&json.success()).unwrap();
    let y = &reflection["descriptors"][2];
    assert_eq!((&y["name"], &y["set"], &y["binding"]), (&"y".into(), &2.into(), &42.into()));
    let text = disassemble(&folder.read("out.spv"));
    assert!(text.contains("DescriptorSet 2\n") && text.contains("Binding 42\n"), "{text}");
}

#[test]
fn bases_that_put_two_resources_on_one_binding_are_refused() {
    let stretch = "examples/host/stretch.ll -o - --texture-base 0";
    command().words(stretch).run().refusal("`picture` and `out` both take binding 0");
    let saxpy = "examples/saxpy.ll -o - --buffer-base 4294967294";
    command().words(saxpy).run().refusal("`x` and `y` both take binding 4294967295");
}

#[test]
fn the_spellings_of_the_crate_of_the_same_name_work() {
    let folder = Folder::new();
    let usual = folder.command("saxpy.ll -o -").run().stdout;
    for stage in ["", "--stage auto", "--stage kernel", "--stage compute"] {
        folder.write("out.spv", "old");
        assert!(folder.command("saxpy.ll out.spv").words(stage).run().success().contains("PASS"));
        assert_eq!(folder.read("out.spv"), usual);
    }
    for arguments in ["saxpy.ll no.spv --stage fragment", "absent.ll no.spv"] {
        let outcome = folder.command(arguments).run();
        assert_eq!(outcome.status, Some(2));
        assert!(outcome.text().contains("FALLBACK") && !outcome.text().contains("PASS"));
    }
    assert_eq!(folder.names("."), ["out.spv", "saxpy.ll"]);
}
