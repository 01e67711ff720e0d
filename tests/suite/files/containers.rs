//! Every way to hold a module gives the same SPIR-V, and a damaged or foreign file says why not.

use super::make::*;
use crate::support::*;
use metal2vulkan::{ErrorKind, Library, Place};
use std::fs;
use std::process::Command;

fn names(file: &[u8]) -> Vec<String> {
    Library::open(file).unwrap().entries().iter().map(|entry| entry.name.clone()).collect()
}

#[test]
fn each_container_gives_what_the_text_does() {
    let module = bitcode(PAIR);
    assert!(module.starts_with(b"\xde\xc0\x17\x0b"), "llvm-as wraps bitcode for Apple's targets");
    let library = metallib(&[("add", &module), ("reverse", &module)]);
    let native = bytes(&[0xfeed_facf_u32, 0x0100_0013]);
    let archive = fat(&[&native, &library, &library]);
    let program = mach_o(&[b"MTLBuffer\0", &library, b"odd", &library]);
    for file in [&module[20..], &module, &library, &archive, &program] {
        assert_eq!(names(file), ["add", "reverse"]);
        for name in ["add", "reverse"] {
            assert_eq!(words(file, name), words(PAIR.as_bytes(), name));
        }
    }
}

/// A program is searched in pieces of 64 KiB.
#[test]
fn an_embedded_library_is_found_across_the_border_of_two_pieces() {
    let library = library_storing("k", 1);
    for gap in 65_400..65_540 {
        assert_eq!(names(&mach_o(&[&vec![0; gap], &library, &vec![0; gap]])), ["k"], "{gap}");
    }
}

#[test]
fn embedded_functions_of_one_name_stay_apart() {
    let [one, two] = [1, 2].map(|number| storing("k", number));
    let program =
        mach_o(&[&metallib(&[("k", &bitcode(&one))]), &metallib(&[("k", &bitcode(&two))])]);
    assert_eq!(names(&program), ["k", "k#2"]);
    assert_eq!(words(&program, "k#2"), words(two.as_bytes(), "k"));
}

#[test]
fn only_the_function_asked_for_is_read() {
    let text = storing("good", 1);
    let library = metallib(&[("bad", b"rubbish!"), ("good", &bitcode(&text))]);
    assert_eq!(words(&library, "good"), words(text.as_bytes(), "good"));
    let error = Library::open(&library).unwrap().translate("bad", &unvalidated()).unwrap_err();
    let start = library.windows(8).position(|window| window == b"rubbish!").unwrap();
    assert_eq!(
        error.to_string(),
        format!("at byte {start}: expected the magic number of LLVM bitcode")
    );
}

#[test]
fn every_truncation_names_an_offset_and_what_was_expected() {
    let module = bitcode(&storing("k", 1));
    let size = values::<u32>(&module[12..16])[0] as usize;
    let library = metallib(&[("k", &module)]);
    for file in [&module[20..20 + size], &library, &fat(&[&library])] {
        for length in 4..file.len() {
            let error = refusal(&file[..length]);
            assert_eq!(error.kind(), ErrorKind::Malformed, "{length}: {error}");
            assert!(
                matches!(error.place(), Some(&Place::Byte(at)) if at <= length as u64),
                "{error}"
            );
            assert!(error.message().starts_with("expected "), "{length}: {error}");
        }
    }
}

#[test]
fn no_length_is_trusted() {
    let library = library_storing("k", 1);
    let with = |at: usize, width: usize| {
        let mut file = library.clone();
        file[at..at + width].fill(0xff);
        refusal(&file).to_string()
    };
    assert!(
        with(16, 8).starts_with("at byte 16: expected the library of 18446744073709551615 bytes")
    );
    assert!(with(72, 8).starts_with("at byte 72: expected the bitcode section"));
    assert!(
        with(92, 4).starts_with("at byte 96: expected a function's record of 4294967291 bytes")
    );
    assert!(with(88, 4).contains("expected a function's record"));
}

#[test]
fn other_files_are_recognised() {
    let host = "target triple = \"x86_64-unknown-linux-gnu\"\ndefine void @f() {\n ret void\n}\n";
    let native = bytes(&[0xfeed_facf_u32, 0x0100_0013]);
    let source = "#include <metal_stdlib>\nkernel void f() {}\n";
    let cases: [(&[u8], &str); 12] = [
        (source.as_bytes(), "xcrun metal -c"),
        (&bytes(&format!("\u{feff}{source}").encode_utf16().collect::<Vec<_>>()), "xcrun metal -c"),
        (&bytes(&words(PAIR.as_bytes(), "add")), "SPIR-V already"),
        (host.as_bytes(), "for `x86_64-unknown-linux-gnu`, not for a Metal GPU"),
        (&bitcode(host), "for `x86_64-unknown-linux-gnu`, not for a Metal GPU"),
        (&native, "only native GPU code"),
        (&fat(&[&native]), "only native GPU code"),
        (&metallib(&[("k", b"")]), "only native GPU code"),
        (&mach_o(&[b"MTLBuffer"]), "no Metal library in it"),
        (b"PK\x03\x04", "unpack it"),
        (&metallib(&[]), "no functions"),
        (b"", "no entry point"),
    ];
    for (file, advice) in cases {
        let error = refusal(file);
        assert!(error.message().contains(advice), "expected `{advice}` in `{error}`");
    }
}

/// LLVM is the other implementation. The libraries span every AIR version, and so every form of
/// bitcode from LLVM 3.3 on.
#[test]
fn bitcode_reads_as_llvm_prints_it() {
    let folder = tempfile::tempdir().unwrap();
    let mut translated = 0;
    let first_few = |source: &String| files(&corpus(source), "metallib").into_iter().take(4);
    for path in corpus_sources().iter().flat_map(first_few) {
        let file = fs::read(&path).unwrap();
        let library = Library::open(&file).unwrap();
        let Some(entry) = library.entries().get(library.entries().len() / 2) else { continue };
        let extract = |flags: &str| {
            let outcome = command()
                .arg("extract")
                .arg(&path)
                .args(["--entry", &entry.name])
                .words(flags)
                .run();
            outcome.success();
            outcome.stdout
        };
        let air = folder.path().join("function.air");
        fs::write(&air, extract("-o -")).unwrap();
        let printed = Command::new(tool("llvm-dis")).arg(&air).words("-o -").run().success();
        let expected = library.translate(&entry.name, &unvalidated()).map(|shader| shader.words);
        let expected = expected.map_err(as_refusal);
        translated += usize::from(expected.is_ok());
        for text in [printed.into_bytes(), extract("--text -o -")] {
            let found = metal2vulkan::translate(&text, &unvalidated()).map(|shader| shader.words);
            let [found, expected] =
                [&found, &expected].map(|it| it.as_ref().map_err(|error| error.kind()));
            assert!(found == expected, "{} of {}", entry.name, path.display());
        }
    }
    assert!(translated >= 20, "only {translated} functions were compared");
}
