//! Finds the modules in a file: bare bitcode, a metallib, a fat archive, or a Mach-O file with
//! libraries embedded in it.
//!
//! Only tables are read, so opening a library touches none of its functions. Every range that
//! comes out lies inside the file, and every error has the offset in the file.

use crate::air::Stage;
use crate::error::{Error, Place, Result};
use hashbrown::{HashMap, HashSet};
use std::ops::Range;

pub const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";
const WRAPPER_MAGIC: &[u8] = b"\xde\xc0\x17\x0b";
pub const LIBRARY_MAGIC: &[u8] = b"MTLB";
/// What the names of files with shaders end in.
pub const EXTENSIONS: [&str; 3] = ["metallib", "air", "ll"];
const HEADER_BYTES: u64 = 88;

/// A function that a [`Library`](crate::Library) offers.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// Its name. Where an application embeds different functions of one name, the second is
    /// `NAME#2`, and so on.
    pub name: String,
    /// Its stage.
    pub stage: Stage,
    /// Where its module lies in the file.
    pub(crate) module: Range<usize>,
}

/// Whether these bytes start as bitcode does, bare or wrapped.
pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(BITCODE_MAGIC) || bytes.starts_with(WRAPPER_MAGIC)
}

/// Where the bitstream lies in a module, which may have a wrapper.
pub fn bitstream(module: &[u8]) -> Result<Range<usize>> {
    unwrap(Cursor::new(module))
}

fn unwrap(module: Cursor<'_>) -> Result<Range<usize>> {
    if !module.rest().starts_with(WRAPPER_MAGIC) {
        return Ok(module.range());
    }
    let mut wrapper = module;
    wrapper.take(8, "a bitcode wrapper")?;
    let at = wrapper.at;
    let (offset, size) = (wrapper.number(4, "an offset")?, wrapper.number(4, "a size")?);
    Ok(module.part(offset, size, "the bitcode", at)?.range())
}

/// The functions of a container, or `None` for a file that is no container.
pub fn entries(file: &[u8]) -> Result<Option<Vec<Entry>>> {
    match file {
        [b'M', b'T', b'L', b'B', ..] => library(Cursor::new(file)).map(|(entries, _)| entries),
        [0xcb, 0xfe, 0xba, 0xbe, ..] => fat_archive(Cursor::new(file), 4),
        [0xcb, 0xfe, 0xba, 0xbf, ..] => fat_archive(Cursor::new(file), 8),
        // The processor types of Apple's, AMD's and Intel's GPUs.
        [0xcf, 0xfa, 0xed, 0xfe, 0x13..=0x15, 0, 0, 1, ..] => Err(only_native()),
        [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..]
        | [0xca, 0xfe, 0xba, 0xbe | 0xbf, ..]
        | [b'!', b'<', b'a', b'r', b'c', b'h', b'>', ..] => embedded(file),
        _ => return Ok(None),
    }
    .map(Some)
}

fn only_native() -> Error {
    Error::unsupported(
        "this library holds only native GPU code, and no AIR; use the .metallib that it was \
         compiled from, or one that `metal-strip` and `metal-lipo` have not thinned",
    )
}

/// The functions of the metallib that starts at the cursor, and where it ends.
fn library(file: Cursor<'_>) -> Result<(Vec<Entry>, usize)> {
    let mut header = file.part(0, HEADER_BYTES, "a metallib header", file.at)?;
    header.take(16, "a version")?;
    let at = header.at;
    let whole = file.part(0, header.number(8, "a size")?, "the library", at)?;
    let mut section = |what| {
        let at = header.at;
        whole.part(header.number(8, "an offset")?, header.number(8, "a size")?, what, at)
    };
    // The size of the list leaves out its count.
    let mut list = Cursor { end: whole.end, ..section("the function list")? };
    section("the public metadata")?;
    section("the private metadata")?;
    let modules = section("the bitcode section")?;
    let count = list.number(4, "the number of functions")?;
    if count > 0 && modules.rest().is_empty() {
        return Err(only_native());
    }
    let entries = (0..count).map(|_| function(&mut list, modules)).collect::<Result<_>>()?;
    Ok((entries, whole.end))
}

/// One tagged record of the function list.
fn function(list: &mut Cursor<'_>, modules: Cursor<'_>) -> Result<Entry> {
    let start = list.at;
    let length = list.number(4, "the size of a function's record")?;
    let mut record = list.take(length.saturating_sub(4), "a function's record")?;
    let (mut name, mut stage, mut offset, mut size) = (None, None, None, None);
    loop {
        let tag = record.take(4, "a tag")?.rest();
        if tag == b"ENDT" {
            break;
        }
        let length = record.number(2, "the size of a tag")?;
        let mut value = record.take(length, "the value of a tag")?;
        match tag {
            b"NAME" => name = Some(value.rest().strip_suffix(b"\0").unwrap_or(value.rest())),
            b"TYPE" => stage = Some(stage_of(value)?),
            b"MDSZ" => size = Some(value.number(8, "the size of a module")?),
            b"OFFT" => {
                value.take(16, "the offsets of metadata")?;
                offset = Some((value.at, value.number(8, "the offset of a module")?));
            }
            _ => {}
        }
    }
    let (Some(name), Some(stage), Some((at, offset))) = (name, stage, offset) else {
        return Err(malformed(start, "expected the tags NAME, TYPE and OFFT in this record"));
    };
    let mut module = modules.part(offset, size.unwrap_or(0), "a function's module", at)?.range();
    if size.is_none() {
        module.end = unwrap(Cursor { at: module.start, ..modules })?.end;
    }
    let name = str::from_utf8(name).map_or_else(|_| String::from_utf8_lossy(name), Into::into);
    Ok(Entry { name: name.into_owned(), stage, module })
}

fn stage_of(mut value: Cursor<'_>) -> Result<Stage> {
    let at = value.at;
    Ok(match value.number(1, "a function type")? {
        0 => Stage::Vertex,
        1 => Stage::Fragment,
        2 => Stage::Kernel,
        // Unqualified, visible and external functions: all are there to be called by others.
        3..=5 => Stage::Visible,
        6 => Stage::Intersection,
        7 => Stage::Mesh,
        8 => Stage::Object,
        other => {
            return Err(malformed(at, format!("expected a function type of 0 to 8, not {other}")));
        }
    })
}

/// The slices are one library compiled for several targets, so each name is taken from the first
/// slice that has it as AIR. Offsets and sizes are `width` bytes wide.
fn fat_archive(file: Cursor<'_>, width: u64) -> Result<Vec<Entry>> {
    let mut table = file;
    table.take(4, "a magic number")?;
    let (mut entries, mut names, mut has_air, mut covered) = (vec![], HashSet::new(), false, 0);
    for _ in 0..table.big_endian(4, "the number of slices")? {
        table.take(8, "the processor type of a slice")?;
        let at = table.at;
        let (offset, size) =
            (table.big_endian(width, "an offset")?, table.big_endian(width, "a size")?);
        table.take(width, "the alignment of a slice")?;
        let slice = file.part(offset, size, "a slice", at)?;
        covered += size;
        if covered > file.end as u64 {
            return Err(malformed(at, "expected a slice that overlaps no other"));
        }
        if slice.rest().starts_with(LIBRARY_MAGIC) {
            has_air = true;
            let (found, _) = library(slice)?;
            entries.extend(found.into_iter().filter(|entry| names.insert(entry.name.clone())));
        }
    }
    if has_air { Ok(entries) } else { Err(only_native()) }
}

/// Applications keep libraries as arrays in any section, so they are found by their headers. The
/// copies that each architecture of a universal binary holds count once.
fn embedded(file: &[u8]) -> Result<Vec<Entry>> {
    let (mut entries, mut end) = (Vec::new(), 0);
    let (mut seen, mut counts) = (HashSet::new(), HashMap::<String, usize>::new());
    for at in memchr::memmem::find_iter(file, LIBRARY_MAGIC) {
        // The function list follows the header, which tells a library from `MTLBuffer`.
        if at < end || file.get(at + 24..at + 32) != Some(&HEADER_BYTES.to_le_bytes()) {
            continue;
        }
        let (found, next) = library(Cursor { at, ..Cursor::new(file) })?;
        end = next;
        if !seen.insert(&file[at..end]) {
            continue;
        }
        for mut entry in found {
            let count = counts.entry_ref(entry.name.as_str()).or_default();
            *count += 1;
            if *count > 1 {
                entry.name = format!("{}#{count}", entry.name);
            }
            entries.push(entry);
        }
    }
    if end == 0 {
        return Err(Error::usage(
            "this is a Mach-O file with no Metal library in it; look for a .metallib in the \
             application's Resources folder",
        ));
    }
    Ok(entries)
}

fn malformed(at: usize, message: impl Into<String>) -> Error {
    Error::malformed(message).at(Place::Byte(at as u64))
}

/// A range of the file, read from the front.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    file: &'a [u8],
    at: usize,
    end: usize,
}

impl<'a> Cursor<'a> {
    fn new(file: &'a [u8]) -> Self {
        Self { file, at: 0, end: file.len() }
    }

    fn range(self) -> Range<usize> {
        self.at..self.end
    }

    fn rest(self) -> &'a [u8] {
        &self.file[self.range()]
    }

    /// A part of the rest, whose offset and size the file states at `stated`.
    #[inline]
    fn part(self, offset: u64, size: u64, what: &str, stated: usize) -> Result<Self> {
        let room = (self.end - self.at) as u64;
        if offset > room || size > room - offset {
            return Err(self.overrun(offset, size, what, stated));
        }
        let at = self.at + offset as usize;
        Ok(Self { at, end: at + size as usize, ..self })
    }

    #[cold]
    fn overrun(self, offset: u64, size: u64, what: &str, stated: usize) -> Error {
        let start = offset.saturating_add(self.at as u64);
        let holder = if self.end == self.file.len() { "the file" } else { "what holds it" };
        let message = format!(
            "expected {what} of {size} bytes from byte {start}, but {holder} ends at byte {}",
            self.end
        );
        malformed(stated, message)
    }

    #[inline]
    fn take(&mut self, size: u64, what: &str) -> Result<Self> {
        let part = self.part(0, size, what, self.at)?;
        self.at = part.end;
        Ok(part)
    }

    /// A little-endian number of at most 8 bytes.
    #[inline]
    fn number(&mut self, size: u64, what: &str) -> Result<u64> {
        let bytes = self.take(size, what)?.rest();
        Ok(bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    fn big_endian(&mut self, size: u64, what: &str) -> Result<u64> {
        Ok(self.number(size, what)?.swap_bytes() >> (64 - 8 * size))
    }
}
