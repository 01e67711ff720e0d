//! Writes inputs of our own: kernels as text, and the containers that Apple's tools would make.

use crate::support::*;
use metal2vulkan::{Error, Library, Options, Stage, Validator};
use std::io::{Cursor, Write};
use std::process::Command;
use zip::write::{SimpleFileOptions, ZipWriter};

/// The kernels `add` and `reverse`.
pub const PAIR: &str = include_str!("../../data/pair.ll");

/// A module with one kernel, whose buffer is `%out`. `body` runs on into its `ret`.
pub fn kernel(name: &str, items: &str, body: &str) -> String {
    let name: String = name.bytes().map(|byte| format!("\\{byte:02X}")).collect();
    format!(
        r#"target triple = "air64-apple-macosx14.0.0"
{items}
define void @"{name}"(ptr addrspace(1) %out) {{
entry:
{body}
  ret void
}}
!air.kernel = !{{!0}}
!0 = !{{ptr @"{name}", !1, !2}}
!1 = !{{}}
!2 = !{{!3}}
!3 = !{{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_type_name", !"uint", !"air.arg_name", !"out"}}
"#
    )
}

/// A kernel that stores this number.
pub fn storing(name: &str, number: u32) -> String {
    kernel(name, "", &format!("store i32 {number}, ptr addrspace(1) %out"))
}

/// A kernel that is refused, for calling `air.no_such_thing`.
pub fn refused(name: &str) -> String {
    kernel(name, "declare void @air.no_such_thing()", "call void @air.no_such_thing()")
}

/// What the current `llvm-as` makes of a text.
pub fn bitcode(text: &str) -> Vec<u8> {
    let outcome = Command::new(tool("llvm-as")).feed(text.as_bytes());
    outcome.success();
    outcome.stdout
}

/// A metallib of kernels, each given as its name and its module behind a wrapper.
pub fn metallib(functions: &[(&str, &[u8])]) -> Vec<u8> {
    library_of(&Vec::from_iter(functions.iter().map(|&(name, it)| (name, Stage::Kernel, it))))
}

/// The same for functions of other stages too.
pub fn library_of(functions: &[(&str, Stage, &[u8])]) -> Vec<u8> {
    use Stage::*;
    let tag = |name: &str, value: &[u8]| {
        [name.as_bytes(), &(value.len() as u16).to_le_bytes(), value].concat()
    };
    let (mut list, mut modules) = (bytes(&[functions.len() as u32]), Vec::new());
    for (name, stage, module) in functions {
        let kind = [Vertex, Fragment, Kernel, DynamicLibrary, Visible, CoreImage]
            .iter()
            .position(|it| it == stage);
        let record = [
            tag("XTRA", b"unknown tags are passed over"),
            tag("TYPE", &[kind.unwrap() as u8]),
            tag("NAME", &[name.as_bytes(), b"\0"].concat()),
            tag("MDSZ", &bytes(&[module.len() as u64])),
            tag("OFFT", &bytes(&[0, 0, modules.len() as u64])),
            b"ENDT".to_vec(),
        ];
        list.extend(bytes(&[record.concat().len() as u32 + 4]));
        list.extend(record.concat());
        modules.extend(*module);
    }
    let (start, size) = (88 + list.len() as u64, modules.len() as u64);
    let header = [start + size, 88, start - 92, start, 0, start, 0, start, size];
    [b"MTLB".to_vec(), vec![0; 12], bytes(&header), list, modules].concat()
}

/// A fat archive of these slices.
pub fn fat(slices: &[&[u8]]) -> Vec<u8> {
    let (mut table, mut offset) = (vec![0xcbfe_babe, slices.len() as u32], 8 + 20 * slices.len());
    for slice in slices {
        table.extend([0x0100_0017, 0, offset as u32, slice.len() as u32, 0]);
        offset += slice.len();
    }
    table.into_iter().flat_map(u32::to_be_bytes).chain(slices.concat()).collect()
}

/// The start of an arm64 program, and then these pieces of data.
pub fn mach_o(pieces: &[&[u8]]) -> Vec<u8> {
    [bytes(&[0xfeed_facf_u32, 0x0100_000c, 0, 2, 0, 0, 0, 0]), pieces.concat()].concat()
}

/// A metallib with one kernel, which stores this number.
pub fn library_storing(name: &str, number: u32) -> Vec<u8> {
    metallib(&[(name, &bitcode(&storing(name, number)))])
}

/// A zip archive of these files, deflated.
pub fn archive(files: &[(&str, &[u8])]) -> Vec<u8> {
    archive_with(SimpleFileOptions::default(), files)
}

pub fn archive_with(options: SimpleFileOptions, files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer.start_file(name, options).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

pub fn unvalidated() -> Options {
    let mut options = Options::default();
    options.validator = Validator::Off;
    options
}

/// The module of one function.
pub fn words(file: &[u8], name: &str) -> Vec<u32> {
    Library::open(file).unwrap().translate(name, &unvalidated()).unwrap().words
}

/// Why a file's only function is refused.
pub fn refusal(file: &[u8]) -> Error {
    as_refusal(metal2vulkan::translate(file, &unvalidated()).expect_err("a refusal"))
}
