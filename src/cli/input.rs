//! Input files. `-` is standard input.

use super::files::is_stdio;
use super::status::FileError;
use crate::read::source::{OpenFile, Source};
use crate::{Error, Library};
use anyhow::{Context, Result, ensure};
use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// The most that is read from a pipe or a device, which may never end.
const STREAM_BYTES: u64 = 1 << 30;
/// A file of this size or more is read only where it is needed.
const LARGE_BYTES: u64 = 1 << 20;

pub struct Input {
    pub path: PathBuf,
    contents: Contents,
}

enum Contents {
    Whole(Vec<u8>),
    Large(OpenFile),
}

impl Contents {
    fn of(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        let stream: Box<dyn Read> = if is_stdio(path) {
            Box::new(io::stdin())
        } else {
            let file = File::open(path)?;
            match file.metadata().ok().filter(|about| about.is_file()).map(|about| about.len()) {
                Some(LARGE_BYTES..) => return Ok(Self::Large(OpenFile::new(file)?)),
                length => bytes.reserve(length.unwrap_or(0) as usize),
            }
            Box::new(file)
        };
        let length = stream.take(STREAM_BYTES + 1).read_to_end(&mut bytes)? as u64;
        ensure!(length <= STREAM_BYTES, "a stream is limited to {STREAM_BYTES} bytes");
        Ok(Self::Whole(bytes))
    }
}

impl Input {
    pub fn open(path: &Path) -> Result<Self> {
        let contents = Contents::of(path);
        let contents = contents.with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self { path: path.into(), contents })
    }

    pub fn source(&self) -> Source<'_> {
        match &self.contents {
            Contents::Whole(bytes) => Source::Memory(bytes),
            Contents::Large(file) => Source::File(file),
        }
    }

    /// The whole file.
    pub fn bytes(&self) -> Result<Cow<'_, [u8]>> {
        self.source().start(usize::MAX).map_err(|error| self.blame(error))
    }

    /// The shaders in the file.
    pub fn library(&self) -> Result<Library<'_>> {
        Library::of(self.source()).map_err(|error| self.blame(error))
    }

    /// Fails if nothing more can be read, since another program has written to the file.
    pub fn check_unchanged(&self) -> Result<()> {
        match &self.contents {
            Contents::Whole(_) => Ok(()),
            Contents::Large(file) => file.check_unchanged().map_err(|error| self.blame(error)),
        }
    }

    /// The file's name in messages.
    pub fn name(&self) -> String {
        if is_stdio(&self.path) { "<stdin>".into() } else { self.path.display().to_string() }
    }

    /// Adds this file's name to an error.
    pub fn blame(&self, error: Error) -> anyhow::Error {
        FileError { file: self.name(), error }.into()
    }

    /// Refuses an output that would replace this file.
    pub fn protect_from(&self, output: &Path) -> Result<()> {
        protect(&self.path, output)
    }
}

/// Refuses an output that would replace an input.
pub fn protect(input: &Path, output: &Path) -> Result<()> {
    let real = |path: &Path| fs::canonicalize(path).ok().filter(|_| !is_stdio(path));
    let same = real(output).is_some_and(|it| it.is_file() && Some(it) == real(input));
    ensure!(!same, "the output {} is the input", output.display());
    Ok(())
}
