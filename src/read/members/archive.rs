//! The members of a zip archive, which a wheel and an `.ipa` are too.
//!
//! Each file is inflated only as far as tells its kind. The size that the archive states for a file
//! is counted against the limits before it is inflated, and no more than that is ever taken.

use super::kind::{Kind, START_BYTES};
use super::search::{Found, Search, shown};
use crate::error::{Error, Result};
use crate::read::container::{self, MAGIC_BYTES, SIGNATURE_BYTES};
use crate::read::contents::Contents;
use crate::read::excerpts::Excerpts;
use crate::read::source::{Source, Window};
use std::io::{self, Read, Seek, SeekFrom};
use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

/// Whether a file starts as a zip archive does, or as an empty one.
pub fn is_archive(source: Source<'_>) -> bool {
    source.start(4).is_ok_and(|start| matches!(*start, [b'P', b'K', 3, 4] | [b'P', b'K', 5, 6]))
}

pub fn members(source: Source<'_>) -> Result<Found> {
    let mut search = Search::default();
    add_members(&mut search, source, "")?;
    Ok(search.finish("archive"))
}

/// Adds the members, with `prefix` before each name. Fails if the archive cannot be listed.
pub(super) fn add_members(search: &mut Search, source: Source<'_>, prefix: &str) -> Result<()> {
    let stream = Stream { window: Window::new(source), at: 0, size: source.size() as u64 };
    let mut archive = ZipArchive::new(stream).map_err(unlisted)?;
    if matches!(archive.has_overlapping_files(), Ok(true)) {
        return Err(Error::malformed("the files of this zip archive overlap, as a zip bomb's do"));
    }
    for index in 0..archive.len() {
        let about = archive.by_index_data(index).map_err(unlisted)?;
        if !about.is_file() {
            continue;
        }
        let (name, size) = (prefix.to_owned() + &shown(about.name_raw()), about.size());
        let opened = check_readable(about.encrypted(), about.compression())
            .and_then(|()| archive.by_index(index).map_err(damaged));
        if let Err(error) = opened.and_then(|file| add_file(search, &name, size, file)) {
            search.add_unreadable(&name, error);
        }
    }
    Ok(())
}

/// Fails if not even the file's kind can be told.
fn add_file(search: &mut Search, name: &str, size: u64, mut file: impl Read) -> Result<()> {
    let mut start = Vec::new();
    append(&mut start, &mut file, START_BYTES)?;
    let kind = Kind::of(name, &start);
    search.clues.note(name, &start);
    let contents = match kind {
        Kind::Shaders => whole(search, size, start.chain(file)).map(Some),
        Kind::Program => libraries(search, size, &start, file),
        Kind::Archive | Kind::Other => Ok(None),
    };
    contents.transpose().into_iter().for_each(|contents| search.add(name, contents));
    Ok(())
}

fn whole(search: &mut Search, size: u64, mut file: impl Read) -> Result<Contents> {
    search.hold(size)?;
    search.inflate(size)?;
    let mut bytes = room_for(size)?;
    append(&mut bytes, &mut file, size)?;
    finish(file, bytes.len(), size).map(|()| Contents::Whole(bytes))
}

/// The libraries in a Mach-O file, if it has any. `start` has been read from `rest` already.
fn libraries(
    search: &mut Search,
    size: u64,
    start: &[u8],
    mut rest: impl Read,
) -> Result<Option<Contents>> {
    search.inflate(size)?;
    let left = size.checked_sub(start.len() as u64).ok_or_else(|| wrong_size(size))?;
    let mut file = rest.by_ref().take(left);
    let (magic, after) = start.split_at(start.len().min(MAGIC_BYTES));
    let mut kept = vec![(0, magic.to_vec())];
    // `piece[at..]` is yet to be searched, and `piece` starts at `offset` in the file.
    let (mut piece, mut at, mut offset) = (after.to_vec(), 0, magic.len());
    loop {
        if let Some((skip, length)) = container::find_library(&piece[at..]) {
            at += skip;
            let length = length.min(size - (offset + at) as u64);
            search.hold(length)?;
            let (mut library, end) = (room_for(length)?, piece.len().min(at + length as usize));
            library.extend_from_slice(&piece[at..end]);
            let more = append(&mut library, &mut file, length - (end - at) as u64)?;
            kept.push((offset + at, library));
            (at, offset) = (end, offset + more);
        } else {
            // The end of this piece may be the start of a header.
            let searched = at.max(piece.len().saturating_sub(SIGNATURE_BYTES));
            piece.drain(..searched);
            (at, offset) = (0, offset + searched);
            if append(&mut piece, &mut file, Window::BYTES as u64)? == 0 {
                break;
            }
        }
    }
    finish(rest, offset + piece.len(), size)?;
    Ok((kept.len() > 1).then_some(Contents::Excerpts(Excerpts { size: size as usize, kept })))
}

fn room_for(size: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let refusal = |_| Error::limit(format!("there is no memory for its {size} bytes"));
    bytes.try_reserve_exact(size as usize).map_err(refusal).map(|()| bytes)
}

/// Reads `count` more bytes, or as many as there are, and gives their number.
fn append(bytes: &mut Vec<u8>, file: &mut impl Read, count: u64) -> Result<usize> {
    file.take(count).read_to_end(bytes).map_err(damaged)
}

/// Checks that a file ends where the archive says. Reading past its end also tests its checksum.
fn finish(mut file: impl Read, read: usize, stated: u64) -> Result<()> {
    if read as u64 != stated || append(&mut Vec::new(), &mut file, 1)? > 0 {
        return Err(wrong_size(stated));
    }
    Ok(())
}

fn wrong_size(stated: u64) -> Error {
    damaged(format!("its size is not the {stated} bytes that are stated"))
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::malformed(format!("it is damaged in the archive: {cause}"))
}

fn unlisted(error: ZipError) -> Error {
    match error {
        ZipError::UnsupportedArchive(_) => Error::unsupported(error.to_string()),
        _ => Error::malformed(format!(
            "cannot read the list of files at the end of this zip archive, which an interrupted \
             download lacks ({error})"
        )),
    }
}

fn check_readable(is_encrypted: bool, method: CompressionMethod) -> Result<()> {
    let cause = match method {
        _ if is_encrypted => "it is encrypted",
        CompressionMethod::Stored | CompressionMethod::Deflated => return Ok(()),
        _ => "it is compressed by a method other than deflate",
    };
    Err(Error::unsupported(format!("{cause}; unpack the archive and give the folder")))
}

/// A source as the `zip` crate takes it.
struct Stream<'a> {
    window: Window<'a>,
    at: u64,
    size: u64,
}

impl Read for Stream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = self.at.min(self.size) as usize;
        let count = buffer.len().min(self.size as usize - start).min(Window::BYTES);
        let bytes = self.window.read(start..start + count).map_err(io::Error::other)?;
        buffer[..count].copy_from_slice(bytes);
        self.at += count as u64;
        Ok(count)
    }
}

impl Seek for Stream<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let at = match to {
            SeekFrom::Start(at) => Some(at),
            SeekFrom::End(step) => self.size.checked_add_signed(step),
            SeekFrom::Current(step) => self.at.checked_add_signed(step),
        };
        self.at = at.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.at)
    }
}
