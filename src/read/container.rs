//! Finds the modules in a file: bare bitcode, a metallib, a fat archive, or a Mach-O file with
//! libraries embedded in it.
//!
//! Only tables are read, so opening a library touches none of its functions. Every range that
//! comes out lies inside the file, and every error has the offset in the file.

use super::source::{Source, Window};
use crate::air::Stage;
use crate::error::{Error, Place, Result};
use hashbrown::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

pub const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";
const WRAPPER_MAGIC: &[u8] = b"\xde\xc0\x17\x0b";
pub const LIBRARY_MAGIC: &[u8] = b"MTLB";
/// The extensions of files that hold shaders.
#[cfg(feature = "archives")]
pub const EXTENSIONS: [&str; 3] = ["metallib", "air", "ll"];
const HEADER_BYTES: u64 = 88;
/// The part of a file that [`format()`] needs.
pub const MAGIC_BYTES: usize = 8;
/// The part of a header that [`find_library`] needs.
pub const SIGNATURE_BYTES: usize = 32;
/// The part of a wrapper that says where its bitcode is.
const WRAPPER_BYTES: usize = 16;

/// A function that a [`Library`](crate::Library) offers.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// Its name. Where an application, an archive or a folder has different functions of one name,
    /// the second is `NAME#2`, and so on.
    pub name: String,
    /// Its stage.
    pub stage: Stage,
    /// Where its module lies in the file.
    pub(crate) module: Range<usize>,
    /// Which of its library's files that is.
    pub(crate) part: usize,
    pub(crate) member: Option<Arc<str>>,
    /// The length of its name without the `#2` that may have been added.
    pub(crate) own_name_bytes: usize,
}

impl Entry {
    pub(crate) fn new(name: String, stage: Stage, module: Range<usize>) -> Self {
        Self { own_name_bytes: name.len(), name, stage, module, part: 0, member: None }
    }

    /// If it comes from an archive or a folder, the path in that of the file that holds it.
    pub fn member(&self) -> Option<&str> {
        self.member.as_deref()
    }

    /// The name that its file gives it.
    pub(crate) fn own_name(&self) -> &str {
        &self.name[..self.own_name_bytes]
    }

    /// Equal for the functions of a library that share a module.
    pub(crate) fn module_key(&self) -> (usize, Range<usize>) {
        (self.part, self.module.clone())
    }
}

/// Calls the second function of a name `NAME#2`, and so on.
pub fn number_namesakes(entries: &mut [Entry]) {
    let mut counts = HashMap::<String, usize>::new();
    for entry in entries {
        let count = counts.entry_ref(entry.own_name()).or_default();
        *count += 1;
        if *count > 1 {
            entry.name = format!("{}#{count}", entry.own_name());
        }
    }
}

/// Whether these bytes start as bitcode does, bare or wrapped.
pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(BITCODE_MAGIC) || bytes.starts_with(WRAPPER_MAGIC)
}

/// Where the bitstream lies in a module, which may have a wrapper.
pub fn bitstream(module: &[u8]) -> Result<Range<usize>> {
    unwrap_bitcode(&mut Window::new(Source::Memory(module)), Cursor::whole(module.len()))
}

/// The range of the bitstream in a module, without the wrapper that it may have.
fn unwrap_bitcode(window: &mut Window<'_>, module: Cursor<'_>) -> Result<Range<usize>> {
    let mut wrapper = module.first(WRAPPER_BYTES).load(window)?;
    if !wrapper.rest().starts_with(WRAPPER_MAGIC) {
        return Ok(module.range());
    }
    wrapper.take(8, "a bitcode wrapper")?;
    let at = wrapper.at;
    let (offset, size) = (wrapper.number(4, "an offset")?, wrapper.number(4, "a size")?);
    Ok(module.part(offset, size, "the bitcode", at)?.range())
}

/// A kind of container.
pub enum Format {
    Library,
    /// With the bytes of each offset and size in its table.
    Fat(u64),
    NativeCode,
    /// A Mach-O file or a static archive.
    Program,
}

/// The kind of container that starts with these bytes.
pub fn format(start: &[u8]) -> Option<Format> {
    Some(match start {
        [b'M', b'T', b'L', b'B', ..] => Format::Library,
        [0xcb, 0xfe, 0xba, 0xbe, ..] => Format::Fat(4),
        [0xcb, 0xfe, 0xba, 0xbf, ..] => Format::Fat(8),
        // The processor types of Apple's, AMD's and Intel's GPUs.
        [0xcf, 0xfa, 0xed, 0xfe, 0x13..=0x15, 0, 0, 1, ..] => Format::NativeCode,
        [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..]
        | [0xca, 0xfe, 0xba, 0xbe | 0xbf, ..]
        | [b'!', b'<', b'a', b'r', b'c', b'h', b'>', ..] => Format::Program,
        _ => return None,
    })
}

/// The functions of a container, or `None` for a file that is no container.
pub fn entries(source: Source<'_>) -> Result<Option<Vec<Entry>>> {
    let (window, file) = (&mut Window::new(source), Cursor::whole(source.size()));
    let entries = format(&source.start(MAGIC_BYTES)?).map(|format| match format {
        Format::Library => library(window, file).map(|(entries, _)| entries),
        Format::Fat(width) => fat_archive(window, file, width),
        Format::NativeCode => Err(only_native()),
        Format::Program => embedded(source),
    });
    entries.transpose()
}

fn only_native() -> Error {
    Error::unsupported(
        "this library holds only native GPU code, and no AIR; use the .metallib that it was \
         compiled from, or one that `metal-strip` and `metal-lipo` have not thinned",
    )
}

/// The functions of the metallib that starts at the cursor, and the offset at which it ends.
fn library(window: &mut Window<'_>, file: Cursor<'_>) -> Result<(Vec<Entry>, usize)> {
    let mut header = file.part(0, HEADER_BYTES, "a metallib header", file.at)?.load(window)?;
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
    let count = list.fetch_number(window, 4, "the number of functions")?;
    if count > 0 && modules.range().is_empty() {
        return Err(only_native());
    }
    let entries =
        (0..count).map(|_| function(window, &mut list, modules)).collect::<Result<_>>()?;
    Ok((entries, whole.end))
}

/// One tagged record of the function list.
fn function(window: &mut Window<'_>, list: &mut Cursor<'_>, modules: Cursor<'_>) -> Result<Entry> {
    let start = list.at;
    let length = list.fetch_number(window, 4, "the size of a function's record")?;
    let mut record = list.take(length.saturating_sub(4), "a function's record")?.load(window)?;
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
    let name = str::from_utf8(name).map_or_else(|_| String::from_utf8_lossy(name), Into::into);
    let name = name.into_owned();
    let mut module = modules.part(offset, size.unwrap_or(0), "a function's module", at)?.range();
    if size.is_none() {
        module.end = unwrap_bitcode(window, Cursor { at: module.start, ..modules })?.end;
    }
    Ok(Entry::new(name, stage, module))
}

fn stage_of(mut value: Cursor<'_>) -> Result<Stage> {
    let at = value.at;
    Ok(match value.number(1, "a function type")? {
        0 => Stage::Vertex,
        1 => Stage::Fragment,
        2 => Stage::Kernel,
        3 => Stage::DynamicLibrary,
        4 => Stage::Visible,
        5 => Stage::CoreImage,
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
fn fat_archive(window: &mut Window<'_>, file: Cursor<'_>, width: u64) -> Result<Vec<Entry>> {
    let mut table = file;
    table.take(4, "a magic number")?;
    let (mut entries, mut names, mut has_air, mut covered) = (vec![], HashSet::new(), false, 0);
    for _ in 0..table.fetch_big_endian(window, 4, "the number of slices")? {
        table.take(8, "the processor type of a slice")?;
        let at = table.at;
        let (offset, size) = (
            table.fetch_big_endian(window, width, "an offset")?,
            table.fetch_big_endian(window, width, "a size")?,
        );
        table.take(width, "the alignment of a slice")?;
        let slice = file.part(offset, size, "a slice", at)?;
        covered += size;
        if covered > file.end as u64 {
            return Err(malformed(at, "expected a slice that overlaps no other"));
        }
        if slice.first(LIBRARY_MAGIC.len()).load(window)?.rest() == LIBRARY_MAGIC {
            has_air = true;
            let (found, _) = library(window, slice)?;
            entries.extend(found.into_iter().filter(|entry| names.insert(entry.name.clone())));
        }
    }
    if has_air { Ok(entries) } else { Err(only_native()) }
}

/// Applications keep libraries as arrays in any section, so they are found by their headers. The
/// copies that each architecture of a universal binary holds count once.
fn embedded(source: Source<'_>) -> Result<Vec<Entry>> {
    let (mut entries, mut end) = (Vec::new(), 0);
    let mut seen = HashSet::new();
    let (window, file) = (&mut Window::new(source), Cursor::whole(source.size()));
    while let Some(at) = next_library(window, Cursor { at: end, ..file })? {
        let (found, next) = library(window, Cursor { at, ..file })?;
        end = next;
        if seen.insert(source.read(at..end)?) {
            entries.extend(found);
        }
    }
    number_namesakes(&mut entries);
    if end == 0 {
        return Err(Error::usage(
            "this is a Mach-O file with no Metal library in it; look for a .metallib in the \
             application's Resources folder, or give the application's whole folder",
        ));
    }
    Ok(entries)
}

/// Whether a Mach-O file has a library embedded in it.
#[cfg(feature = "archives")]
pub fn has_library(source: Source<'_>) -> Result<bool> {
    Ok(next_library(&mut Window::new(source), Cursor::whole(source.size()))?.is_some())
}

/// Where the first metallib header in these bytes starts, and the size of its library, which is at
/// least that of a header.
pub fn find_library(bytes: &[u8]) -> Option<(usize, u64)> {
    memchr::memmem::find_iter(bytes, LIBRARY_MAGIC).find_map(|at| {
        let (&[.., size, list_offset], _) = bytes.get(at..at + SIGNATURE_BYTES)?.as_chunks() else {
            return None;
        };
        // In a library the list of functions follows the header, which tells it from other text
        // that starts with the magic, such as `MTLBuffer`.
        let is_header = u64::from_le_bytes(list_offset) == HEADER_BYTES;
        is_header.then_some((at, u64::from_le_bytes(size).max(HEADER_BYTES)))
    })
}

/// Where the first metallib header from the cursor on starts.
fn next_library(window: &mut Window<'_>, mut rest: Cursor<'_>) -> Result<Option<usize>> {
    loop {
        let piece = rest.first(Window::BYTES).load(window)?;
        let found = find_library(piece.rest());
        if found.is_some() || piece.end == rest.end {
            return Ok(found.map(|(at, _)| rest.at + at));
        }
        // The pieces overlap, so that one of them holds a header that lies across their border.
        rest.at = piece.end - SIGNATURE_BYTES;
    }
}

fn malformed(at: usize, message: impl Into<String>) -> Error {
    Error::malformed(message).at(Place::Byte(at as u64))
}

/// A range of the file, read from the front. Its bytes can be looked at once it is loaded.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    at: usize,
    end: usize,
    file_size: usize,
    /// The bytes that were loaded, and where in the file they start.
    loaded: (&'a [u8], usize),
}

impl<'a> Cursor<'a> {
    fn whole(file_size: usize) -> Self {
        Self { at: 0, end: file_size, file_size, loaded: (&[], 0) }
    }

    /// The first `count` bytes, or all if there are fewer.
    fn first(self, count: usize) -> Self {
        Self { end: self.end.min(self.at + count), ..self }
    }

    #[inline]
    fn load<'w>(self, window: &'w mut Window<'_>) -> Result<Cursor<'w>> {
        let Self { at, end, file_size, .. } = self;
        Ok(Cursor { at, end, file_size, loaded: (window.read(at..end)?, at) })
    }

    fn range(self) -> Range<usize> {
        self.at..self.end
    }

    fn rest(self) -> &'a [u8] {
        let (bytes, start) = self.loaded;
        &bytes[self.at - start..self.end - start]
    }

    /// A range within the unread bytes. An error is placed at `stated`, where the file gives the
    /// range's offset and size.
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
        let holder = if self.end == self.file_size { "the file" } else { "what holds it" };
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

    /// As [`Self::number`], for a cursor that is not loaded.
    #[inline]
    fn fetch_number(&mut self, window: &mut Window<'_>, size: u64, what: &str) -> Result<u64> {
        self.take(size, what)?.load(window)?.number(size, what)
    }

    fn fetch_big_endian(&mut self, window: &mut Window<'_>, size: u64, what: &str) -> Result<u64> {
        Ok(self.fetch_number(window, size, what)?.swap_bytes() >> (64 - 8 * size))
    }
}
