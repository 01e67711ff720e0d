//! Folders as inputs, and what the commands make of folders and archives.

use super::archives::listed;
use super::make::*;
use crate::support::*;
use metal2vulkan::ShaderFile;
use serde_json::Value;
use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;
use tempfile::TempDir;

fn folder_of(files: &[(&str, &[u8])]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    folder
}

fn run_in(folder: &TempDir, arguments: &str) -> Outcome {
    command().current_dir(folder.path()).words(arguments).run()
}

#[test]
fn an_application_is_searched_past_its_links_and_oddities() {
    let wheel = archive(&[("lib/w.metallib", &library_storing("w", 1))]);
    let folder = folder_of(&[
        ("A.app/F.framework/Versions/A/F", &mach_o(&[&library_storing("f", 1)])),
        ("A.app/MacOS/A", &mach_o(&[])),
        ("A.app/.hidden/h.ll", storing("h", 1).as_bytes()),
        ("A.app/._h.ll", b"\0\x05\x16\x07"),
        ("A.app/w.whl", &wheel),
        ("A.app/weights.npz", &wheel),
        ("A.app/cut.whl", &wheel[..100]),
        ("outside/blob", &library_storing("linked", 1)),
        ("outside/far.ll", storing("far", 1).as_bytes()),
    ]);
    let app = folder.path().join("A.app");
    for (link, target) in [
        ("F.framework/Versions/Current", "A"),
        ("F.framework/F", "Versions/Current/F"),
        ("up", ".."),
        ("loop", "loop"),
        ("gone.metallib", "nowhere"),
        ("x.metallib", "../outside/blob"),
    ] {
        symlink(target, app.join(link)).unwrap();
    }
    Command::new("mkfifo").arg(app.join("pipe.air")).run().success();
    let file = ShaderFile::open(&app).unwrap();
    assert_eq!(
        listed(&file),
        ".hidden/h.ll:h F.framework/F:f w.whl/lib/w.metallib:w x.metallib:linked"
    );
    let skipped = Vec::from_iter(file.skipped().iter().map(|it| it.member().unwrap()));
    assert_eq!(skipped, ["cut.whl", "gone.metallib"]);
    run_in(&folder, "A.app --entry h -o outside/blob").refusal("is the input");
}

/// Permissions do not bind root, but nobody can reach a path of more than 4,096 bytes.
#[test]
fn an_unreadable_folder_hides_no_other() {
    let folder = folder_of(&[("k.ll", storing("k", 1).as_bytes()), ("x/lost.ll", PAIR.as_bytes())]);
    let [x, y] = ["x", "y"].map(|name| folder.path().join(name));
    for _ in 0..17 {
        fs::create_dir(&y).unwrap();
        fs::rename(&x, y.join("x".repeat(250))).unwrap();
        fs::rename(&y, &x).unwrap();
    }
    let file = ShaderFile::open(folder.path()).unwrap();
    assert_eq!(listed(&file), "k.ll:k");
    assert!(file.skipped()[0].message().contains("File name too long"), "{file:?}");
}

#[test]
fn a_large_library_in_a_folder_is_read_only_when_needed() {
    let large = metallib(&[("k", &bitcode(&storing("k", 1))), ("pad", &vec![0; 1 << 20])]);
    let folder = folder_of(&[("large.metallib", &large)]);
    let file = ShaderFile::open(folder.path()).unwrap();
    let library = file.library().unwrap();
    assert_eq!(library.translate("k", &unvalidated()).unwrap().words, words(&large, "k"));
    fs::write(folder.path().join("large.metallib"), "newer").unwrap();
    let error = library.translate("k", &unvalidated()).unwrap_err();
    assert_eq!(error.to_string(), "large.metallib: the file changed while it was being read");
}

#[test]
fn the_commands_take_an_archive_and_a_folder() {
    let (good, odd) = (library_storing("k", 7), refused("odd"));
    let files =
        [("in/lib/k.metallib", &good[..]), ("in/odd.ll", odd.as_bytes()), ("in/z.air", b"")];
    let zipped = archive(&files.map(|(name, bytes)| (&name[3..], bytes)));
    let folder = folder_of(&[&files[..], &[("in.ipa", &zipped)]].concat());
    let run = |arguments: String| run_in(&folder, &arguments);
    for input in ["in", "in.ipa"] {
        let listing = run(format!("list {input} k"));
        assert!(listing.success().starts_with("kernel k\n  in lib/k.metallib\n"), "{listing}");
        assert!(
            listing.stderr.starts_with(&format!("warning: skipped {input}/z.air: ")),
            "{listing}"
        );
        let json: Value =
            serde_json::from_str(&run(format!("list {input} --json")).success()).unwrap();
        assert_eq!(json["entries"][1]["member"], "odd.ll");
        for rest in
            ["--entry k --format spvasm -o -", "explain --entry k", "extract --entry k -o -"]
        {
            let [joined, alone] =
                [input, "in/lib/k.metallib"].map(|it| run(format!("{rest} {it}")));
            assert_eq!(joined.success(), alone.success());
        }
        run(format!("{input} --entry odd -o odd.spv"))
            .refusal(&format!("error: {input}/odd.ll:5:"));
        run(format!("extract {input} --entry odd -o -")).refusal("odd.ll: it is text");
        let reduced = run(format!("reduce {input} --entry odd -o -")).success();
        assert!(reduced.contains("@air.no_such_thing"), "{reduced}");
        let launch =
            "--entry k --engine reference --grid 1 --threadgroup 1 --buffer out=u32:0 --print out";
        assert!(run(format!("run {input} {launch}")).success().contains('7'));
    }
}

#[test]
fn link_takes_an_archive_and_a_folder() {
    let read = |path| fs::read(repository(path)).unwrap();
    let steps = read("tests/data/linked/steps.ll");
    let folder = folder_of(&[
        ("k.ll", &read("tests/cases/linking/table.ll")),
        ("lib/steps.ll", &steps),
        ("lib.zip", &archive(&[("steps.ll", &steps)])),
    ]);
    let linked = |to| run_in(&folder, &format!("k.ll --format spvasm -o - --link {to}")).success();
    assert_eq!([linked("lib"), linked("lib.zip")], [(); 2].map(|()| linked("lib/steps.ll")));
    run_in(&folder, "k.ll --link lib -o lib/steps.ll").refusal("is the input");
}

#[test]
fn no_output_replaces_a_member() {
    let module = bitcode(&storing("k", 1));
    let wheel = archive(&[("k.air", &module)]);
    let folder = folder_of(&[("in/k.air", &module), ("in/k.whl", &wheel), ("in/k.spv", b"older")]);
    for arguments in
        ["in -o in/k.air", "in -o in/k.whl", "in/k.whl -o in/k.whl", "extract in -o in"]
    {
        run_in(&folder, arguments).refusal("is the input");
    }
    // As `metal2vulkan *.whl` does where there are two.
    run_in(&folder, "in/k.air in/k.whl").refusal("the second argument is the output");
    run_in(&folder, "census in --json in/k.whl").refusal("is an input");
    run_in(&folder, "in -o in/k.spv").success();
    assert_eq!(fs::read(folder.path().join("in/k.whl")).unwrap(), wheel);
}

#[test]
fn a_census_counts_archives_and_programs() {
    let library = library_storing("k", 1);
    let wheel = archive(&[("k.metallib", &library), ("pair.ll", PAIR.as_bytes()), ("x.air", b"")]);
    let folder = folder_of(&[
        ("in/a.whl", &wheel),
        ("in/cut.whl", &wheel[..100]),
        ("in/notes.zip", &archive(&[("notes.txt", b"")])),
        ("in/app/cut", &mach_o(&[&library[..100]])),
        ("in/app/good", &mach_o(&[&library])),
        ("in/app/plain", &mach_o(&[])),
    ]);
    let lines = run_in(&folder, "census in --json -").success();
    let short = |line| {
        let it: Value = serde_json::from_str(line).unwrap();
        format!("{}:{}={}", it["source"], it["entry"], it["status"]).replace('"', "")
    };
    let mut found = Vec::from_iter(lines.lines().map(short));
    found.sort();
    let expected = "a.whl:=malformed a.whl:add=pass a.whl:k=pass a.whl:reverse=pass \
        app:=malformed app:k=pass cut.whl:=malformed";
    assert_eq!(found.join(" "), expected);
    assert!(lines.contains(r#""reason":"x.air: "#), "{lines}");
}
