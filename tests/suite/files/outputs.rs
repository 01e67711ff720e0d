//! SPIR-V as assembly.

use super::make::*;
use crate::support::*;
use std::fs;
use std::process::Command;

/// The instructions of a module, with ids numbered in the order that they first appear.
fn canonical(module: &[u8]) -> Vec<String> {
    let text =
        Command::new(tool("spirv-dis")).words("--raw-id --no-header -").feed(module).success();
    let mut ids = std::collections::BTreeMap::new();
    let renumber = |word: &str| {
        let next = format!("%{}", ids.len());
        if word.starts_with('%') {
            ids.entry(word.to_owned()).or_insert(next).clone()
        } else {
            word.into()
        }
    };
    text.split_whitespace().map(renumber).collect()
}

#[test]
fn assembly_has_the_names_and_assembles_to_the_module() {
    let constants = [
        ("half", "0xH7C00 0xHFE01 0xH0001 0xH3555 0xH8000"),
        (
            "float",
            "0xFFF0000000000000 0x7FF8000020000000 0x36A0000000000000 0x3FB99999A0000000 -0.0",
        ),
        ("i64", "-1"),
        ("i8", "-128"),
    ];
    let step = |(ty, value): (&str, &str), n: usize| {
        let op = if ty.starts_with('i') { "xor" } else { "fmul" };
        format!(
            "%a{n} = load volatile {ty}, ptr addrspace(1) %out\n%b{n} = {op} {ty} %a{n}, {value}\nstore volatile {ty} %b{n}, ptr addrspace(1) %out\n"
        )
    };
    let all =
        constants.iter().flat_map(|&(ty, values)| values.split(' ').map(move |value| (ty, value)));
    let body: String = all.zip(0..).map(|(constant, n)| step(constant, n)).collect();
    let mut inputs = vec![kernel("1 \"odd\" \\ name", "", &body).into_bytes()];
    let cases = files(&repository("tests/cases"), "ll");
    inputs
        .extend(cases.iter().step_by(cases.len().div_ceil(12)).map(|path| fs::read(path).unwrap()));
    let translate = |input: &Vec<u8>| metal2vulkan::translate(input, &unvalidated());
    let mut shaders = vec![translate(&inputs[0]).unwrap()];
    // Some cases are there to be refused, or have several functions.
    for result in inputs[1..].iter().map(translate) {
        match result {
            Ok(shader) => shaders.push(shader),
            Err(error) => assert_ne!(error.kind(), metal2vulkan::ErrorKind::Internal, "{error}"),
        }
    }
    assert!(shaders.len() > 4, "only {} of the cases translate", shaders.len());
    for shader in shaders {
        let text = shader.to_assembly().unwrap();
        let assembled = Command::new(tool("spirv-as"))
            .words("--target-env vulkan1.3 -o - -")
            .feed(text.as_bytes());
        assembled.success();
        assert_eq!(canonical(&assembled.stdout), canonical(&shader.to_bytes()));
    }
}

#[test]
fn the_extension_chooses_the_format() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("reverse.SPVASM");
    command().words("tests/data/pair.ll --entry reverse -o").arg(&path).run().success();
    let text = fs::read_to_string(path).unwrap();
    for line in [
        "%reverse = OpFunction",
        "%items = OpVariable",
        "%tile = OpVariable",
        "OpConstant %f32 0.5",
    ] {
        assert!(text.contains(line), "no `{line}` in {text}");
    }
}
