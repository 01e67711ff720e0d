//! Tells from a file's name and first bytes whether it is worth reading.

use crate::read::container::{self, EXTENSIONS, Format};

/// How much is read of every file: enough for its kind, and for the platform in a wheel's `WHEEL`.
pub const START_BYTES: u64 = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A library or a module, or a file that is named as one.
    Shaders,
    /// A Mach-O file, which may have libraries in it.
    Program,
    Archive,
    Other,
}

impl Kind {
    pub fn of(name: &str, start: &[u8]) -> Self {
        match container::format(start) {
            _ if is_finder_data(name) => Self::Other,
            Some(Format::Program) if !is_named_as_shaders(name) => Self::Program,
            Some(_) => Self::Shaders,
            None if is_named_as_shaders(name) => Self::Shaders,
            // Documents, Java programs and a model's weights are zip archives too.
            None if is_named_as_archive(name) => Self::Archive,
            None => Self::Other,
        }
    }
}

pub fn is_named_as_shaders(name: &str) -> bool {
    has_extension(name, &EXTENSIONS) && !is_finder_data(name)
}

pub fn is_named_as_archive(name: &str) -> bool {
    has_extension(name, &["whl", "zip", "ipa"])
}

pub fn has_extension(name: &str, extensions: &[&str]) -> bool {
    let own = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    extensions.iter().any(|extension| extension.eq_ignore_ascii_case(own))
}

/// macOS keeps a file's attributes in `._NAME` wherever they have no other place.
fn is_finder_data(name: &str) -> bool {
    name.rsplit(['/', '\\']).next().is_some_and(|last| last.starts_with("._"))
}
