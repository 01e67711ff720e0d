//! Recognises files that people mistake for AIR, and says what to do about each.
//!
//! It is asked only about a file that gave no entry point, so it never turns a shader away.

use crate::error::Error;
use memchr::memmem::find;

/// How much of the start of a file [`recognise`] needs.
pub const PREFIX_BYTES: usize = 16 << 20;

/// The refusal of a file that is recognisably something else, from its first [`PREFIX_BYTES`].
pub fn recognise(file: &[u8]) -> Option<Error> {
    let start = super::text::decode(&file[..file.len().min(1 << 20)]);
    let has = |text: &str| start.contains(text);
    let advice = match file {
        [3, 2, 0x23, 7, ..] | [7, 0x23, 2, 3, ..] => {
            "this is SPIR-V already; give the .metallib, .air or .ll file to translate"
        }
        [0x7f, b'E', b'L', b'F', ..] | [b'M', b'Z', _, 0, ..] => {
            "this is a program for Linux or Windows; give a .metallib, .air or .ll file"
        }
        [b'P', b'K', 3, 4, ..] => {
            "this is a zip archive, which the command and `ShaderFile` open, but not inside \
             another; unpack it and give the .metallib in it"
        }
        [0x1f, 0x8b, ..] => "this is a compressed archive; unpack it and give the .metallib in it",
        _ if super::container::is_bitcode(file) => {
            return host_code(&super::bitcode::triple(file)?);
        }
        _ if let Some(triple) = text_triple(start.as_bytes()) => return host_code(triple),
        _ if !has("\ndefine ") && METAL_SOURCE.into_iter().any(has) => {
            "this is Metal source, which only Apple's compiler reads; compile it with \
             `xcrun metal -c shader.metal -o shader.air` and give the result"
        }
        _ => return super::text::encoding_error(&start),
    };
    Some(Error::usage(advice))
}

const METAL_SOURCE: [&str; 7] = [
    "<metal_stdlib>",
    "namespace metal",
    "kernel void",
    "[[kernel]]",
    "[[buffer(",
    "[[stage_in]]",
    "[[position]]",
];

fn text_triple(file: &[u8]) -> Option<&str> {
    let key = b"target triple = \"";
    let rest = &file[find(file, key)? + key.len()..];
    str::from_utf8(&rest[..memchr::memchr2(b'"', b'\n', rest)?]).ok()
}

fn host_code(triple: &str) -> Option<Error> {
    (!triple.is_empty() && !triple.starts_with("air")).then(|| {
        Error::usage(format!(
            "this is LLVM IR for `{triple}`, not for a Metal GPU (`air64`); give what \
             `xcrun metal` writes"
        ))
    })
}
