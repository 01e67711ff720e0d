//! Wheels and zip archives give what their files give unpacked, and a bad one says why not.

use super::make::*;
use crate::support::*;
use metal2vulkan::{Error, ErrorKind, Library, Linked, Place, ShaderFile, Stage};
use zip::CompressionMethod::{Deflated, Stored};
use zip::write::SimpleFileOptions;

/// Offsets in a file's record in the central directory, from the zip specification.
const FLAGS: usize = 8;
const METHOD: usize = 10;
const CHECKSUM: usize = 16;
const SIZE: usize = 24;
const START: usize = 42;

fn open(files: &[(&str, &[u8])]) -> ShaderFile {
    ShaderFile::from_bytes(archive(files)).unwrap()
}

fn refused_archive(bytes: Vec<u8>) -> Error {
    as_refusal(ShaderFile::from_bytes(bytes).expect_err("a refusal"))
}

/// Each function as `member:name`.
pub fn listed(file: &ShaderFile) -> String {
    let library = file.library().unwrap();
    let all = library.entries().iter().map(|it| format!("{}:{}", it.member().unwrap(), it.name));
    Vec::from_iter(all).join(" ")
}

fn words_of(file: &ShaderFile, name: &str) -> Vec<u32> {
    file.library().unwrap().translate(name, &unvalidated()).unwrap().words
}

/// Overwrites a field of the last file's record.
fn patched(mut archive: Vec<u8>, field: usize, value: &[u8]) -> Vec<u8> {
    let record = archive.windows(4).rposition(|it| it == b"PK\x01\x02").unwrap();
    archive[record + field..][..value.len()].copy_from_slice(value);
    archive
}

#[test]
fn each_kind_of_member_gives_what_it_gives_unpacked() {
    let module = bitcode(PAIR);
    let library = metallib(&[("add", &module), ("reverse", &module)]);
    let program = mach_o(&[b"MTLBuffer\0", &library, b"odd", &library]);
    let members = [
        ("lib/no_extension", &library[..]),
        ("fat.bin", &fat(&[&library])),
        ("x.so", &program),
        ("x.AIR", &module),
        ("x.ll", PAIR.as_bytes()),
    ];
    for (name, bytes) in members {
        for (method, is_zip64) in [(Stored, false), (Deflated, false), (Deflated, true)] {
            let options =
                SimpleFileOptions::default().compression_method(method).large_file(is_zip64);
            let files = [("a.py", &b"pass"[..]), (name, bytes), ("empty", b"")];
            let file = ShaderFile::from_bytes(archive_with(options, &files)).unwrap();
            assert_eq!(listed(&file), format!("{name}:add {name}:reverse"));
            assert_eq!(words_of(&file, "reverse"), words(bytes, "reverse"));
            let key = |it: Library<'_>| it.cache_key("add", &unvalidated()).unwrap();
            assert_eq!(key(file.library().unwrap()), key(Library::open(bytes).unwrap()));
            assert_eq!(file.skipped(), []);
        }
    }
}

/// A file's functions move one another's varyings, and those of other members must not.
#[test]
fn other_members_change_no_vertex_or_fragment_function() {
    let texts =
        files(&repository("tests/cases"), "ll").into_iter().map(|it| std::fs::read(it).unwrap());
    let is_graphics =
        |it: &metal2vulkan::Entry| matches!(it.stage, Stage::Vertex | Stage::Fragment);
    let has_graphics =
        |text: &Vec<u8>| Library::open(text).is_ok_and(|it| it.entries().iter().any(is_graphics));
    let texts = Vec::from_iter(texts.filter(has_graphics).take(30));
    let names = Vec::from_iter((0..30).map(|index| format!("{index:02}.ll")));
    let file = open(&Vec::from_iter(names.iter().zip(&texts).map(|it| (&**it.0, &**it.1))));
    let joined = file.library().unwrap();
    assert_eq!(texts.len(), 30);
    for entry in joined.entries().iter().filter(|it| is_graphics(it)) {
        let alone = Library::open(&texts[entry.member().unwrap()[..2].parse::<usize>().unwrap()]);
        let words =
            |it: &Library<'_>, name| it.translate(name, &unvalidated()).ok().map(|it| it.words);
        assert_eq!(
            words(&joined, &entry.name),
            words(&alone.unwrap(), entry.name.split('#').next().unwrap())
        );
    }
}

#[test]
fn members_are_sorted_copies_count_once_and_namesakes_stay_apart() {
    let [one, two, three] = [1, 2, 3].map(|number| library_storing("add", number));
    let file = open(&[
        ("z.ll", PAIR.as_bytes()),
        ("c/copy.dylib", &mach_o(&[&one])),
        ("b.so", &mach_o(&[&two, &three])),
        ("a/z.metallib", &one),
        ("d.metallib", &two),
    ]);
    let expected =
        "a/z.metallib:add b.so:add#2 b.so:add#3 d.metallib:add#4 z.ll:add#5 z.ll:reverse";
    assert_eq!(listed(&file), expected);
    assert_eq!(words_of(&file, "add#3"), words(&three, "add"));
    assert_eq!(words_of(&file, "add#5"), words(PAIR.as_bytes(), "add"));
}

/// A program is inflated in pieces of 64 KiB.
#[test]
fn an_embedded_library_is_found_wherever_it_lies() {
    let large = metallib(&[("large", &bitcode(&storing("large", 1))), ("pad", &[7; 70_000])]);
    let small = library_storing("small", 2);
    for gap in (0..300).step_by(7).chain(65_700..65_770) {
        let file = open(&[("p", &mach_o(&[&vec![1; gap], &small, &large, &vec![1; gap], &small]))]);
        assert_eq!(listed(&file), "p:small p:large p:pad", "{gap}");
    }
}

#[test]
fn an_error_names_the_member_and_the_place_in_it() {
    let program = mach_o(&[&[1; 100_000], &metallib(&[("bad", b"rubbish!")])]);
    let file = open(&[("lib/x.so", &program), ("odd.ll", refused("odd").as_bytes())]);
    let error = |name| file.library().unwrap().translate(name, &unvalidated()).unwrap_err();
    let expected = "expected the magic number of LLVM bitcode";
    assert_eq!(
        error("bad").to_string(),
        format!("lib/x.so: at byte {}: {expected}", program.len() - 8)
    );
    assert_eq!(error("odd").member(), Some("odd.ll"));
    assert!(matches!(error("odd").place(), Some(Place::Text { line: 5, .. })));
}

#[test]
fn a_bad_member_hides_no_other() {
    let good = library_storing("k", 1);
    let native = bytes(&[0xfeed_facf_u32, 0x0100_0013]);
    let file = open(&[
        ("cut.metallib", &good[..100]),
        ("cut.so", &mach_o(&[&good[..100]])),
        ("empty.metallib", b""),
        ("gpu.bin", &native),
        ("../../\x1b[0m\n.metallib", &good),
        ("plain.dylib", &mach_o(&[b"MTLBuffer"])),
        ("__MACOSX/._k.metallib", b"\0\x05\x16\x07"),
        ("inner.whl", &archive(&[("other.ll", PAIR.as_bytes())])),
    ]);
    assert_eq!(listed(&file), "../../\u{fffd}[0m\u{fffd}.metallib:k");
    let skipped = Vec::from_iter(file.skipped().iter().map(|it| it.member().unwrap()));
    assert_eq!(skipped, ["cut.metallib", "cut.so", "empty.metallib", "gpu.bin"]);
    let alone = Library::open(&mach_o(&[&good[..100]])).unwrap_err();
    assert_eq!(file.skipped()[1].to_string(), format!("cut.so: {alone}"));

    let error = refused_archive(archive(&[("a", &native), ("b.air", b"")])).to_string();
    assert!(error.starts_with("a: this library holds only native GPU code"), "{error}");
    assert!(error.ends_with("(and 1 more file cannot be read)"), "{error}");
}

#[test]
fn an_archive_without_shaders_says_where_to_look() {
    let wheel = "mlx_cpu-0.3.dist-info/WHEEL";
    let cases: [(&[(_, &[u8])], _); 6] = [
        (
            &[(wheel, b"Tag: py3-none-manylinux_2_35_x86_64\n")],
            "--only-binary :all: --no-deps mlx_cpu`",
        ),
        (&[(wheel, b"Tag: py3-none-macosx_14_0_arm64\n")], "keep them in another package"),
        (&[("app/mac.tar.gz", b"")], "the archive `app/mac.tar.gz` in it is not opened"),
        (&[("a.metal", b"kernel void f() {}")], "`a.metal` is Metal source"),
        (&[("notes.txt", b"")], "expected a .metallib"),
        (&[], "expected a .metallib"),
    ];
    for (files, advice) in cases {
        let error = refused_archive(archive(files));
        assert!(error.kind() == ErrorKind::Usage && error.message().contains(advice), "{error}");
    }
}

#[test]
fn what_the_directory_states_is_checked() {
    let library = library_storing("k", 1);
    for member in [&library, &mach_o(&[&library])] {
        let size = member.len() as u32;
        for (field, value, cause) in [
            (FLAGS, vec![1], "it is encrypted"),
            (METHOD, vec![12], "a method other than deflate"),
            (CHECKSUM, vec![0; 4], "it is damaged in the archive"),
            (SIZE, bytes(&[size + 1]), "it is damaged in the archive"),
            (SIZE, bytes(&[size - 1]), "it is damaged in the archive"),
            (SIZE, bytes(&[3_u32]), "it is damaged in the archive"),
        ] {
            let error = refused_archive(patched(archive(&[("k", member)]), field, &value));
            assert!(error.member() == Some("k") && error.message().contains(cause), "{error}");
        }
    }
    let overlapping = patched(archive(&[("a", &library), ("b", &library)]), START, &[0; 4]);
    assert!(refused_archive(overlapping).message().contains("overlap"));
}

#[test]
fn a_member_past_the_limit_is_not_inflated() {
    let library = library_storing("k", 1);
    let huge = bytes(&[3_u32 << 30]);
    // The size of a library is 16 bytes into its header.
    let program = mach_o(&[&library[..16], &bytes(&[2_u64 << 30]), &library[24..]]);
    for member in [&library, &program] {
        let bomb = patched(archive(&[("bomb", member)]), SIZE, &huge);
        assert_eq!(refused_archive(bomb.clone()).kind(), ErrorKind::Limit);
        let outcome = with_memory(command().words("list -"), 512).feed(&bomb);
        outcome.refusal("would pass the limit of 1073741824 bytes");
    }
}

#[test]
fn no_damage_is_a_bug_or_changes_a_module() {
    let library = library_storing("k", 1);
    let whole = archive(&[("a.so", &mach_o(&[&library])), ("b.txt", b"text")]);
    for length in 4..whole.len() {
        let error = refused_archive(whole[..length].to_vec());
        assert!(error.message().contains("interrupted download"), "{length}: {error}");
    }
    let key = |it: Library<'_>| it.cache_key("k", &unvalidated()).unwrap();
    let expected = key(Library::open(&library).unwrap());
    for at in 4..whole.len() {
        let mut damaged = whole.clone();
        damaged[at] ^= 0x81;
        match ShaderFile::from_bytes(damaged) {
            Ok(file) => assert_eq!(key(file.library().unwrap()), expected, "{at}"),
            Err(error) => drop(as_refusal(error)),
        }
    }
}

#[test]
fn an_archive_of_functions_links_as_its_file_does() {
    let steps = std::fs::read(repository("tests/data/linked/steps.ll")).unwrap();
    let kernel = std::fs::read(repository("tests/cases/linking/table.ll")).unwrap();
    let with = |library: Library<'_>| {
        let mut options = unvalidated();
        options.linked.push(Linked::all("steps", &library).unwrap());
        metal2vulkan::translate(&kernel, &options).unwrap().words
    };
    let file = open(&[("a.metallib", &library_storing("k", 1)), ("steps.ll", &steps)]);
    assert_eq!(with(file.library().unwrap()), with(Library::open(&steps).unwrap()));
}
