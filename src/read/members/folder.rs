//! The members of a folder, and of the archives in it.
//!
//! Links to files are followed. Links to folders are not: a framework's lead to what it holds anyway,
//! and others may lead in a circle or out to the whole disk.

use super::archive;
use super::kind::{Kind, START_BYTES, is_named_as_shaders};
use super::search::{Found, Search, shown};
use crate::error::{Error, Result};
use crate::read::container;
use crate::read::contents::Contents;
use crate::read::source::unreadable;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

pub fn members(folder: &Path) -> Result<Found> {
    fs::read_dir(folder).map_err(unlisted)?;
    let mut search = Search::default();
    for (path, name, start) in files(folder) {
        match start {
            Ok(start) => add_file(&mut search, &path, &name, &start)
                .unwrap_or_else(|error| search.add(&name, Err(error))),
            Err(error) => search.add_unreadable(&name, error),
        }
    }
    Ok(search.finish("folder"))
}

/// The real paths of the files that [`members`] reads.
#[cfg(feature = "cli")]
pub fn inputs(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let read = files(folder).filter(|(_, name, start)| {
        Kind::of(name, start.as_deref().unwrap_or_default()) != Kind::Other
    });
    read.filter_map(|(path, ..)| fs::canonicalize(path).ok())
}

fn add_file(search: &mut Search, path: &Path, name: &str, start: &[u8]) -> Result<()> {
    let kind = Kind::of(name, start);
    let open = || Contents::open(path).map_err(unreadable);
    if kind == Kind::Archive {
        return archive::add_members(search, open()?.source(), &format!("{name}/"));
    }
    search.clues.note(name, start);
    if kind == Kind::Other {
        return Ok(());
    }
    let contents = open()?;
    if kind == Kind::Shaders || container::has_library(contents.source())? {
        if let Contents::Whole(bytes) = &contents {
            search.hold(bytes.len() as u64)?;
        }
        search.add(name, Ok(contents));
    }
    Ok(())
}

/// The path, name and first bytes of each file, and an error for each inner folder that cannot be listed.
fn files(folder: &Path) -> impl Iterator<Item = (PathBuf, String, Result<Vec<u8>>)> {
    WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter().filter_map(move |found| {
        let path = found.as_ref().map_or_else(|it| it.path().unwrap_or(folder), DirEntry::path);
        let parts = path.strip_prefix(folder).unwrap_or(path).iter();
        let name = Vec::from_iter(parts.map(|part| shown(part.as_encoded_bytes()))).join("/");
        let start = match &found {
            Ok(_) => start_of(path, &name).map_err(unreadable).transpose()?,
            Err(error) => Err(error.io_error().map_or_else(|| unlisted(error), unlisted)),
        };
        Some((path.to_owned(), name, start))
    })
}

fn start_of(path: &Path, name: &str) -> io::Result<Option<Vec<u8>>> {
    match fs::metadata(path) {
        Ok(about) if about.is_file() => {
            let mut start = Vec::with_capacity(START_BYTES as usize);
            File::open(path)?.take(START_BYTES).read_to_end(&mut start).map(|_| Some(start))
        }
        Err(error) if is_named_as_shaders(name) || !path.is_symlink() => Err(error),
        // A folder, a link that leads nowhere, or a pipe, which would never open.
        _ => Ok(None),
    }
}

fn unlisted(cause: impl std::fmt::Display) -> Error {
    Error::malformed(format!("cannot read the folder: {cause}"))
}
