//! Input files. `-` is standard input, and shaders may also come from an archive or a folder.

use super::files::is_stdio;
use super::messages::{printable, warn};
use super::status::FileError;
use crate::api::bundle::Bundle;
use crate::api::library::contain;
use crate::api::part::Purpose;
use crate::read::contents::Contents;
use crate::read::members::{archive, folder};
use crate::{Error, Library};
use anyhow::{Context, Result, bail, ensure};
use hashbrown::HashSet;
use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{fs, io};

/// How many members that are left out get a warning each.
const WARNINGS: usize = 10;

pub struct Input {
    pub path: PathBuf,
    /// A folder has none.
    contents: Option<Contents>,
    purpose: Purpose,
    /// The members of an archive or a folder, once its shaders are asked for.
    bundle: OnceLock<crate::Result<Bundle>>,
    /// What an output must not replace, once one is found to exist.
    real_paths: OnceLock<HashSet<PathBuf>>,
}

impl Input {
    pub fn open(path: &Path) -> Result<Self> {
        let contents = match is_stdio(path) {
            true => Some(Contents::of_stream(io::stdin(), 0)),
            false => (!path.is_dir()).then(|| Contents::open(path)),
        };
        Ok(Self {
            path: path.into(),
            contents: contents
                .transpose()
                .with_context(|| format!("cannot read {}", path.display()))?,
            purpose: Purpose::Translating,
            bundle: OnceLock::new(),
            real_paths: OnceLock::new(),
        })
    }

    /// The same, for what `--link` names.
    pub fn for_linking(path: &Path) -> Result<Self> {
        Ok(Self { purpose: Purpose::Linking, ..Self::open(path)? })
    }

    pub fn is_folder(&self) -> bool {
        self.contents.is_none()
    }

    /// The whole file.
    pub fn bytes(&self) -> Result<Cow<'_, [u8]>> {
        let Some(contents) = &self.contents else {
            bail!("cannot read {}: expected a file, and this is a folder", self.name());
        };
        contents.source().start(usize::MAX).map_err(|error| self.blame(error))
    }

    /// The shaders in the file, archive or folder. Warns of members that are left out.
    pub fn library(&self) -> Result<Library<'_>> {
        let library = match self.contents.as_ref().map(Contents::source) {
            Some(source) if !archive::is_archive(source) => Library::of(source, self.purpose),
            source => {
                let found = || source.map_or_else(|| folder::members(&self.path), archive::members);
                let bundle = self.bundle.get_or_init(|| {
                    contain(|| Bundle::new(found()?, self.purpose))
                        .inspect(|it| self.warn_of(&it.skipped))
                });
                bundle.as_ref().map(Bundle::library).map_err(Error::clone)
            }
        };
        library.map_err(|error| self.blame(error))
    }

    fn warn_of(&self, skipped: &[Error]) {
        for error in skipped.iter().take(WARNINGS) {
            let text = self.blame(error.clone()).to_string();
            let line = text.lines().next().unwrap_or_default();
            warn(format!("skipped {}", String::from_iter(line.chars().map(printable))));
        }
        if skipped.len() > WARNINGS {
            warn(format!(
                "skipped {} more of the files in {}",
                skipped.len() - WARNINGS,
                self.name()
            ));
        }
    }

    /// Fails if nothing more can be read, since another program has written to the file.
    pub fn check_unchanged(&self) -> Result<()> {
        let checked = match self.bundle.get() {
            Some(Ok(bundle)) => bundle.check_unchanged(),
            _ => self.contents.iter().try_for_each(Contents::check_unchanged),
        };
        checked.map_err(|error| self.blame(error))
    }

    /// The file's name in messages.
    pub fn name(&self) -> String {
        if is_stdio(&self.path) { "<stdin>".into() } else { self.path.display().to_string() }
    }

    /// Adds this file's name to an error.
    pub fn blame(&self, error: Error) -> anyhow::Error {
        FileError { file: self.name(), error }.into()
    }

    /// Refuses an output that would replace this file, or one that is read in this folder.
    pub fn protect_from(&self, output: &Path) -> Result<()> {
        refuse(output, |real| self.real_paths.get_or_init(|| real_paths(&self.path)).contains(real))
    }
}

/// Refuses an output that would replace an input.
pub fn protect(input: &Path, output: &Path) -> Result<()> {
    refuse(output, |real| real_paths(input).contains(real))
}

fn refuse(output: &Path, is_input: impl FnOnce(&Path) -> bool) -> Result<()> {
    let replaced = fs::canonicalize(output).ok().filter(|it| it.is_file() && !is_stdio(output));
    ensure!(
        !replaced.is_some_and(|it| is_input(&it)),
        "the output {} is the input",
        output.display()
    );
    Ok(())
}

/// The files that are read for an input.
fn real_paths(input: &Path) -> HashSet<PathBuf> {
    match input {
        _ if is_stdio(input) => HashSet::new(),
        _ if input.is_dir() => folder::inputs(input).collect(),
        _ => fs::canonicalize(input).into_iter().collect(),
    }
}
