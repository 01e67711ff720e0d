//! Input and output. `-` is the standard stream, and a file is replaced whole or not at all.

use super::status::{Blamed, ClosedPipe};
use crate::Error;
use anyhow::{Context, Result, bail, ensure};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// The most that is read from a pipe or a device, which may never end.
const STREAM_BYTES: u64 = 1 << 30;
/// Below this size, reading is faster than mapping.
const MAPPED_BYTES: u64 = 1 << 20;

pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The bytes of an input file.
pub struct Input {
    pub path: PathBuf,
    bytes: Box<dyn Deref<Target = [u8]> + Send + Sync>,
}

impl Input {
    pub fn open(path: &Path) -> Result<Self> {
        let open = || {
            let stream: Box<dyn Read> = if is_standard(path) {
                Box::new(io::stdin())
            } else {
                let file = File::open(path)?;
                if let Some(map) = map(&file) {
                    return Ok(Self { path: path.into(), bytes: Box::new(map) });
                }
                Box::new(file)
            };
            let mut bytes = Vec::new();
            let length = stream.take(STREAM_BYTES + 1).read_to_end(&mut bytes)? as u64;
            ensure!(length <= STREAM_BYTES, "a stream is limited to {STREAM_BYTES} bytes");
            Ok(Self { path: path.into(), bytes: Box::new(bytes) })
        };
        open().with_context(|| format!("cannot read {}", path.display()))
    }

    /// The file's name in messages.
    pub fn name(&self) -> String {
        if is_standard(&self.path) { "<stdin>".into() } else { self.path.display().to_string() }
    }

    /// Says that an error is about this file.
    pub fn blame(&self, error: Error) -> anyhow::Error {
        Blamed { file: self.name(), error }.into()
    }

    /// Refuses an output that would replace this file.
    pub fn protect_from(&self, output: &Path) -> Result<()> {
        let real = |path: &Path| fs::canonicalize(path).ok().filter(|_| !is_standard(path));
        let same = real(output).is_some_and(|it| it.is_file() && Some(it) == real(&self.path));
        ensure!(!same, "the output {} is the input", output.display());
        Ok(())
    }
}

impl Deref for Input {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes
    }
}

#[allow(unsafe_code)]
fn map(file: &File) -> Option<memmap2::Mmap> {
    file.metadata().ok().filter(|about| about.is_file() && about.len() >= MAPPED_BYTES)?;
    // SAFETY: as with any compiler, the input must not change while it is being read. Our own
    // output never changes it, since files are replaced by renaming.
    unsafe { memmap2::Mmap::map(file) }.ok()
}

/// Writes text to standard output.
pub fn print(text: &str) -> Result<()> {
    write(Path::new("-"), text.as_bytes())
}

/// Writes one file.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_all(&[(path, bytes)])
}

/// Writes several files, and replaces none until all have been written.
pub fn write_all(files: &[(&Path, &[u8])]) -> Result<()> {
    let (mut staged, mut streams) = (Vec::new(), Vec::new());
    for &(path, bytes) in files {
        match stage(path, bytes).map_err(|error| failure(path, error))? {
            Some((_, real)) if staged.iter().any(|(_, earlier)| *earlier == real) => {
                bail!("{} is named twice, and the outputs need a file each", path.display());
            }
            Some(replacement) => staged.push(replacement),
            None => streams.push((path, bytes)),
        }
    }
    let mut outcome = Ok(());
    for (path, bytes) in streams {
        match stream(path, bytes).map_err(|error| failure(path, error)) {
            Err(error) if !error.is::<ClosedPipe>() => return Err(error),
            result => outcome = outcome.and(result),
        }
    }
    for (temporary, path) in staged {
        temporary.persist(&path).map_err(|failed| failure(&path, failed.error))?;
    }
    outcome
}

/// Whether a path names a file, or none yet, and no stream or device.
pub fn is_replaceable(path: &Path) -> bool {
    !is_standard(path) && fs::metadata(path).ok().is_none_or(|about| about.is_file())
}

/// Adds to the end of a file that exists, or of a stream.
pub fn append(path: &Path, bytes: &[u8]) -> Result<()> {
    stream(path, bytes).map_err(|error| failure(path, error))
}

fn failure(path: &Path, error: io::Error) -> anyhow::Error {
    match error.kind() {
        io::ErrorKind::BrokenPipe => ClosedPipe.into(),
        _ => anyhow::Error::new(error).context(format!("cannot write {}", path.display())),
    }
}

fn stream(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if is_standard(path) {
        let mut output = io::stdout().lock();
        output.write_all(bytes).and_then(|()| output.flush())
    } else {
        File::options().append(true).open(path)?.write_all(bytes)
    }
}

/// Writes the bytes beside the file that they will replace, and returns that file's real path.
/// Streams and devices cannot be replaced, and give `None`.
fn stage(path: &Path, bytes: &[u8]) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    if is_standard(path) {
        return Ok(None);
    }
    let old = match fs::metadata(path) {
        Ok(old) if old.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Ok(old) if !old.is_file() => return Ok(None),
        // A rename would ignore the old file's protection.
        Ok(old) => File::options().write(true).open(path).map(|_| Some(old))?,
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    // The chain of links ends, or `metadata` would have failed.
    let mut path = std::path::absolute(path)?;
    while let Ok(target) = fs::read_link(&path) {
        if path.starts_with("/proc") || path.starts_with("/dev/fd") {
            return Ok(None);
        }
        path.pop();
        path.push(target);
    }
    let folder = fs::canonicalize(path.parent().unwrap_or(&path))?;
    let path = folder.join(path.file_name().unwrap_or_default());
    let mut temporary = tempfile::Builder::new()
        .prefix(".metal2vulkan")
        .make_in(folder, |name| File::create_new(name))?;
    if let Some(old) = old {
        temporary.as_file().set_permissions(old.permissions())?;
    }
    temporary.as_file_mut().write_all(bytes)?;
    Ok(Some((temporary, path)))
}
