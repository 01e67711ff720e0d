//! Owns what a [`Source`] borrows: the bytes of a small file, or a large one that stays open.

use super::excerpts::Excerpts;
use super::source::{OpenFile, Source};
use crate::limits::STREAM_BYTES;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// A file of this size or more is read only where it is needed.
const LARGE_BYTES: u64 = 1 << 20;

pub enum Contents {
    Whole(Vec<u8>),
    Large(OpenFile),
    Excerpts(Excerpts),
}

impl Contents {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        match file.metadata().ok().filter(|about| about.is_file()).map(|about| about.len()) {
            Some(LARGE_BYTES..) => OpenFile::new(file).map(Self::Large),
            length => Self::of_stream(file, length.unwrap_or(0) as usize),
        }
    }

    /// All that a stream gives. `expected` is a guess at how many bytes that is.
    pub fn of_stream(stream: impl Read, expected: usize) -> io::Result<Self> {
        let mut bytes = Vec::with_capacity(expected);
        if stream.take(STREAM_BYTES + 1).read_to_end(&mut bytes)? as u64 > STREAM_BYTES {
            let message = format!("a stream is limited to {STREAM_BYTES} bytes");
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
        }
        Ok(Self::Whole(bytes))
    }

    pub fn source(&self) -> Source<'_> {
        match self {
            Self::Whole(bytes) => Source::Memory(bytes),
            Self::Large(file) => Source::File(file),
            Self::Excerpts(excerpts) => Source::Excerpts(excerpts),
        }
    }

    /// Fails if nothing more can be read, since another program has written to the file.
    #[cfg(feature = "cli")]
    pub fn check_unchanged(&self) -> crate::error::Result<()> {
        match self {
            Self::Whole(_) | Self::Excerpts(_) => Ok(()),
            Self::Large(file) => file.check_unchanged(),
        }
    }
}
