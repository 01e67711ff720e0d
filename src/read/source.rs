//! Where a library's bytes come from: memory, or a file of which only the parts in use are read.
//!
//! The file is read and not mapped, because touching a mapping ends the process once another
//! program has truncated the file, as copying a new version over it does.

#[cfg(feature = "archives")]
use super::excerpts::Excerpts;
use crate::error::{Error, Result};
use std::borrow::Cow;
use std::fs::{File, Metadata};
use std::io;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

#[derive(Clone, Copy)]
pub enum Source<'a> {
    Memory(&'a [u8]),
    #[cfg_attr(not(feature = "archives"), expect(dead_code, reason = "the library is given bytes"))]
    File(&'a OpenFile),
    #[cfg(feature = "archives")]
    Excerpts(&'a Excerpts),
}

impl<'a> Source<'a> {
    pub fn size(self) -> usize {
        match self {
            Self::Memory(bytes) => bytes.len(),
            Self::File(file) => file.as_opened.len() as usize,
            #[cfg(feature = "archives")]
            Self::Excerpts(excerpts) => excerpts.size,
        }
    }

    /// The bytes of a range, which must lie within [`Self::size`].
    pub fn read(self, range: Range<usize>) -> Result<Cow<'a, [u8]>> {
        match self {
            Self::Memory(bytes) => Ok(bytes[range].into()),
            Self::File(file) => file.read(range).map(Cow::Owned),
            #[cfg(feature = "archives")]
            Self::Excerpts(excerpts) => Ok(excerpts.read(range)),
        }
    }

    /// The first `count` bytes, or all if there are fewer.
    pub fn start(self, count: usize) -> Result<Cow<'a, [u8]>> {
        self.read(0..count.min(self.size()))
    }
}

/// A file that any number of threads read parts of. Every part is from the version that was opened.
pub struct OpenFile {
    file: Mutex<File>,
    as_opened: Metadata,
}

impl OpenFile {
    #[cfg_attr(not(feature = "archives"), expect(dead_code, reason = "the library is given bytes"))]
    pub fn new(file: File) -> io::Result<Self> {
        Ok(Self { as_opened: file.metadata()?, file: Mutex::new(file) })
    }

    /// Fails if the file has been written to since it was opened.
    pub fn check_unchanged(&self) -> Result<()> {
        let now = self.file.lock().unwrap_or_else(PoisonError::into_inner).metadata();
        let version = |about: &Metadata| (about.len(), about.modified().ok());
        if version(&now.map_err(unreadable)?) != version(&self.as_opened) {
            return Err(Error::malformed("the file changed while it was being read"));
        }
        Ok(())
    }

    fn read(&self, range: Range<usize>) -> Result<Vec<u8>> {
        let mut bytes = vec![0; range.len()];
        let file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let read = read_at(&file, &mut bytes, range.start as u64);
        drop(file);
        self.check_unchanged()?;
        read.map(|()| bytes).map_err(unreadable)
    }
}

/// It leaves the file's position alone, since processes that were forked from this one share that.
#[cfg(unix)]
fn read_at(file: &File, bytes: &mut [u8], start: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, start)
}

#[cfg(not(unix))]
fn read_at(mut file: &File, bytes: &mut [u8], start: u64) -> io::Result<()> {
    io::Seek::seek(&mut file, io::SeekFrom::Start(start))?;
    io::Read::read_exact(&mut file, bytes)
}

pub fn unreadable(error: io::Error) -> Error {
    Error::malformed(format!("cannot read the file: {error}"))
}

/// Holds the part of a source that was read last, so that a walk through a table takes few reads.
pub struct Window<'a> {
    source: Source<'a>,
    start: usize,
    bytes: Cow<'a, [u8]>,
}

impl<'a> Window<'a> {
    /// The least that is read at once.
    pub const BYTES: usize = 64 << 10;

    pub fn new(source: Source<'a>) -> Self {
        Self { source, start: 0, bytes: Cow::default() }
    }

    /// As [`Source::read`].
    #[inline]
    pub fn read(&mut self, range: Range<usize>) -> Result<&[u8]> {
        if range.start < self.start || range.end > self.start + self.bytes.len() {
            let end = range.end.max(range.start + Self::BYTES).min(self.source.size());
            (self.start, self.bytes) = (range.start, self.source.read(range.start..end)?);
        }
        Ok(&self.bytes[range.start - self.start..range.end - self.start])
    }
}
