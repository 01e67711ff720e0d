//! Holds the header to the code, and builds and runs programs against it with `cc` and `c++`.
#![cfg(unix)]

use metal2vulkan::{Library, Options};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

const SHADERS: &str = "../tests/data/pair.ll";

fn build(compiler: &[&str], source: &str) -> PathBuf {
    let test = std::env::current_exe().unwrap();
    let libraries = test.parent().unwrap().display();
    let program =
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(Path::new(source).file_stem().unwrap());
    let status = Command::new(compiler[0])
        .args(&compiler[1..])
        .args(["-Wall", "-Wextra", "-Werror", "-pedantic", "-Iinclude", source, "-o"])
        .arg(&program)
        .args([&format!("-L{libraries}"), &format!("-Wl,-rpath,{libraries}"), "-lmetal2vulkan_c"])
        .status();
    assert!(status.expect("install a C and a C++ compiler").success());
    program
}

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_header_is_what_cbindgen_writes() {
    let config = cbindgen::Config::from_file("cbindgen.toml").unwrap();
    let bindings = cbindgen::Builder::new().with_config(config).with_src("src/lib.rs").generate();
    let fresh = Path::new(env!("CARGO_TARGET_TMPDIR")).join("metal2vulkan.h");
    bindings.unwrap().write_to_file(&fresh);
    let same = fs::read(&fresh).ok() == fs::read("include/metal2vulkan.h").ok();
    assert!(same, "the header is stale: cp {} capi/include/", fresh.display());
}

#[test]
fn the_example_gives_what_the_rust_api_does() {
    let program = build(&["cc", "-std=c99"], "examples/translate.c");
    let module = program.with_extension("spv");
    let printed = output(Command::new(&program).args([SHADERS, "add"]).arg(&module));

    let mut options = Options::default();
    options.constants.push(("amount".into(), "5".into()));
    options.bindings.buffers = 8;
    let shader =
        Library::open(&fs::read(SHADERS).unwrap()).unwrap().translate("add", &options).unwrap();
    assert_eq!(fs::read(module).unwrap(), shader.to_bytes());
    let head = "kernel add\nkernel reverse\ndispatch 3 x 32 threads\ndispatch 1 x 4 threads\n";
    assert_eq!(printed, head.to_owned() + &shader.reflection.to_json());
}

#[test]
fn the_contract_holds_from_cpp() {
    let program = build(&["c++", "-x", "c++"], "tests/contract.c");
    let printed = output(Command::new(program).stdin(File::open(SHADERS).unwrap()));
    assert_eq!(printed.trim(), env!("CARGO_PKG_VERSION"));
}
