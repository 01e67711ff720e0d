//! One file of a [`Library`](crate::Library). An archive or a folder has one for each member, and
//! each gives what it would give alone.

use super::survey::Survey;
use crate::air::{self, Listed, SharedModule, Stage};
use crate::error::{Error, Place, Result};
use crate::ir::Module;
use crate::read::container::{self, Entry};
use crate::read::source::Source;
use crate::read::{self, Detail};
use hashbrown::HashSet;
use std::ops::Range;
use std::sync::{Arc, Mutex};

/// What a file is opened for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Translating,
    /// All that a bare module exports then counts as a dynamic library.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only `--link` says so"))]
    Linking,
}

pub struct Part<'a> {
    pub source: Source<'a>,
    pub known: Arc<Known>,
}

/// What has been learnt about a file.
pub struct Known {
    pub is_text: bool,
    /// A bare module is read to list its entry points, and is kept so as not to be read again.
    /// With one entry point it is seldom wanted twice, so the first caller takes it.
    bare: Mutex<Option<Module>>,
    /// A bare module that has several.
    pub shared: Option<SharedModule>,
    pub survey: Survey,
}

impl Known {
    fn new(is_text: bool, entries: &[Entry]) -> Self {
        Self { is_text, bare: Mutex::default(), shared: None, survey: Survey::new(entries) }
    }
}

impl<'a> Part<'a> {
    /// Finds the functions in a file, whose kind comes from its content.
    pub fn list(source: Source<'a>, purpose: Purpose) -> Result<(Self, Vec<Entry>)> {
        if let Some(entries) = container::entries(source)? {
            return Ok((Self { source, known: Known::new(false, &entries).into() }, entries));
        }
        let is_text = !container::is_bitcode(&source.start(8)?);
        let unlisted = Self { source, known: Known::new(is_text, &[]).into() };
        unlisted.list_bare_module(purpose != Purpose::Translating).or_else(|error| {
            let start = source.start(read::foreign::PREFIX_BYTES)?;
            Err(read::foreign::recognise(&start).unwrap_or(error))
        })
    }

    fn list_bare_module(self, is_for_linking: bool) -> Result<(Self, Vec<Entry>)> {
        let whole = 0..self.source.size();
        let locate = |error| self.locate(&whole, error);
        let module = self.read(&whole, Detail::Lean).map_err(locate)?;
        let entry = |name: &str, stage| Entry::new(name.into(), stage, whole.clone());
        let listed = |it: &Listed| entry(&module.functions[it.function].name, it.stage);
        let mut entries: Vec<_> =
            air::entry_points(&module).map_err(locate)?.iter().map(listed).collect();
        // No metadata lists the functions of a dynamic library.
        if is_for_linking || entries.is_empty() && module.metadata.named.contains_key("air.version")
        {
            let listed: HashSet<_> = entries.iter().map(|entry| entry.name.clone()).collect();
            // A file for linking may offer nothing but constants.
            let exported = match is_for_linking {
                true => Vec::from_iter(module.exports()),
                false => module.exported_functions().map(|it| it.name.as_str()).collect(),
            };
            let unlisted = exported.into_iter().filter(|&name| !listed.contains(name));
            entries.extend(unlisted.map(|name| entry(name, Stage::DynamicLibrary)));
        }
        if entries.is_empty() && !is_for_linking {
            return Err(Error::malformed(
                "there is no entry point: expected `!air.kernel`, `!air.vertex` or \
                 `!air.fragment` metadata that lists one",
            ));
        }
        let mut known = Known::new(self.known.is_text, &entries);
        match entries.len() {
            1 => known.bare = Mutex::new(Some(module)),
            _ => known.shared = Some(SharedModule::new(module).map_err(locate)?),
        }
        Ok((Self { known: known.into(), ..self }, entries))
    }

    /// The verified module of a function.
    pub fn module(&self, entry: &Entry, detail: Detail) -> Result<Module> {
        let kept = (detail == Detail::Lean).then(|| self.kept(entry)).flatten();
        kept.map_or_else(|| self.read(&entry.module, detail), Ok)
    }

    /// What is kept of a bare module, or the part of it that an entry point needs.
    fn kept(&self, entry: &Entry) -> Option<Module> {
        match &self.known.shared {
            Some(shared) if entry.stage.is_called() => Some(shared.whole.clone()),
            Some(shared) => shared.module_of(entry.own_name()),
            None => self.known.bare.lock().ok()?.take(),
        }
    }

    /// Reads and verifies the whole module in this range.
    pub fn read(&self, module: &Range<usize>, detail: Detail) -> Result<Module> {
        read::any::check_size(module.len())?;
        let bytes = self.source.read(module.clone())?;
        let module = read::any::module(&bytes, self.known.is_text, detail)?;
        crate::analysis::verify(&module)?;
        Ok(module)
    }

    /// Turns an offset in a module into a place in the file.
    pub fn locate(&self, module: &Range<usize>, error: Error) -> Error {
        if self.known.is_text && error.place().is_some() {
            let text = self.source.read(module.clone());
            return text.map_or_else(|unread| unread, |text| read::text::locate(&text, error));
        }
        error.map_place(|place| match place {
            Place::Byte(offset) => Place::Byte(module.start as u64 + offset),
            place => place,
        })
    }
}
