//! Shaders where they lie: in a file, a wheel, a zip archive or a folder.

use super::bundle::Bundle;
use super::library::{Library, contain};
use super::part::Purpose;
use crate::error::{Error, ErrorKind, Result};
use crate::read::contents::Contents;
use crate::read::members::{archive, folder};
use std::path::Path;
use std::{fmt, io};

/// Owns what a [`Library`] reads: any file that [`Library::open`] takes, a wheel, a zip archive, an
/// `.ipa`, or a folder.
///
/// The files with shaders in an archive or a folder are its *members*. They make one library, in
/// the order of their paths. Copies count once, and a second function of a name is `NAME#2`. A
/// large file that is not in an archive stays open, and is read only where it is needed.
///
/// ```
/// use metal2vulkan::{Options, ShaderFile};
///
/// let file = ShaderFile::open("examples".as_ref())?;
/// let library = file.library()?;
/// assert_eq!(library.find(Some("saxpy"))?.member(), Some("saxpy.ll"));
/// let shader = library.translate("saxpy", &Options::default())?;
/// # Ok::<(), metal2vulkan::Error>(())
/// ```
pub struct ShaderFile(Inside);

enum Inside {
    One(Contents),
    Members(Bundle),
}

impl ShaderFile {
    /// Opens a file or a folder. A file's kind comes from its content.
    ///
    /// # Errors
    /// If the path cannot be read, or is an archive or a folder with no member that can be.
    pub fn open(path: &Path) -> Result<Self> {
        if path.is_dir() {
            return contain(|| Bundle::new(folder::members(path)?, Purpose::Translating))
                .map(|bundle| Self(Inside::Members(bundle)));
        }
        Self::of(Contents::open(path).map_err(|error| {
            let is_limit = error.kind() == io::ErrorKind::FileTooLarge;
            let kind = if is_limit { ErrorKind::Limit } else { ErrorKind::Usage };
            Error::new(kind, format!("cannot read {}: {error}", path.display()))
        })?)
    }

    /// Takes the bytes of a file.
    ///
    /// # Errors
    /// If they are an archive with no member that can be read.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        Self::of(Contents::Whole(bytes))
    }

    pub(crate) fn of(contents: Contents) -> Result<Self> {
        if !archive::is_archive(contents.source()) {
            return Ok(Self(Inside::One(contents)));
        }
        contain(|| Bundle::new(archive::members(contents.source())?, Purpose::Translating))
            .map(|bundle| Self(Inside::Members(bundle)))
    }

    /// Lists the functions. Keep the result, to list them only once.
    ///
    /// # Errors
    /// As [`Library::open`].
    pub fn library(&self) -> Result<Library<'_>> {
        match &self.0 {
            Inside::One(contents) => Library::of(contents.source(), Purpose::Translating),
            Inside::Members(bundle) => Ok(bundle.library()),
        }
    }

    /// Why members are left out of the library: they are damaged, say, or hold only native GPU code.
    /// Each error [names its member](Error::member).
    pub fn skipped(&self) -> &[Error] {
        match &self.0 {
            Inside::One(_) => &[],
            Inside::Members(bundle) => &bundle.skipped,
        }
    }
}

impl fmt::Debug for ShaderFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ShaderFile").field("skipped", &self.skipped()).finish_non_exhaustive()
    }
}
