//! What the three fuzz targets share. `tools/fuzz` seeds and runs them.

use libfuzzer_sys::Corpus;
use metal2vulkan::{ErrorKind, Library, Options, Result, Target};

/// The reader that a file's first bytes lead to.
#[derive(PartialEq, Eq)]
pub enum Reader {
    Text,
    Bitcode,
    Container,
}

/// Translates the first functions of a file that is meant for `reader`. Any refusal is right; a
/// panic, an internal error, a hang or a lack of memory is a finding.
pub fn exercise(reader: Reader, file: &[u8]) -> Corpus {
    let found = match file {
        [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => Reader::Bitcode,
        [b'M', b'T', b'L', b'B', ..] | [b'!', b'<', ..] | [0xca..=0xcf, ..] => Reader::Container,
        _ => Reader::Text,
    };
    if found != reader {
        return Corpus::Reject;
    }
    if let Some(library) = unless_refused(Library::open(file)) {
        let mut options = Options::default();
        options.target = if file.len() % 8 < 4 { Target::desktop() } else { Target::portable() };
        options.target.subgroup_size = [32, 8, 64][file.len() % 3];
        for entry in library.entries().iter().take(2) {
            unless_refused(library.translate(&entry.name, &options));
        }
    }
    Corpus::Keep
}

fn unless_refused<T>(result: Result<T>) -> Option<T> {
    result.inspect_err(|error| assert_ne!(error.kind(), ErrorKind::Internal, "{error}")).ok()
}
