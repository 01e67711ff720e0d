//! Takes functions out of a library, to link them to a shader of another.

use super::library::Library;
use crate::air::Stage;
use crate::error::{Error, Result};
use crate::interface::{Linked, Unit};
use crate::read::container::Entry;
use hashbrown::HashMap;
use sha2::{Digest, Sha256};
use std::sync::OnceLock;

impl Linked {
    /// Every visible or intersection function of a library, and all that it exports if it is a dynamic library.
    /// Messages call it by `label`, such as the name of its file.
    ///
    /// # Errors
    /// If the library has no such function.
    ///
    /// ```
    /// use metal2vulkan::{Library, Linked, Options};
    ///
    /// let functions = Library::open(include_bytes!("../../tests/data/linked/steps.ll"))?;
    /// let mut options = Options::default();
    /// options.linked.push(Linked::all("steps.ll", &functions)?);
    /// let kernel = include_bytes!("../../tests/cases/linking/table.ll");
    /// let linking = metal2vulkan::translate(kernel, &options)?.reflection.linking.unwrap();
    /// let table = linking.table(Some("steps"), &[Some("twice"), None])?;
    /// assert_eq!(table.len(), 12);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn all(label: &str, library: &Library<'_>) -> Result<Self> {
        let entries = Vec::from_iter(library.entries().iter().filter(|it| it.stage.is_linkable()));
        if entries.is_empty() {
            let message = "there is no visible function, intersection function or dynamic library here to link";
            return Err(Error::usage(message));
        }
        Self::of(label, library, &entries)
    }

    /// Only the functions of these names. One of a dynamic library brings all of that library.
    ///
    /// # Errors
    /// If a name is not that of a visible or an intersection function, or of a dynamic library's.
    pub fn functions(label: &str, library: &Library<'_>, names: &[&str]) -> Result<Self> {
        let entries = names.iter().map(|name| library.named(name)).collect::<Result<Vec<_>>>()?;
        if let Some(Entry { name, stage, .. }) = entries.iter().find(|it| !it.stage.is_linkable()) {
            let message =
                format!("`{name}` is a {} function, which cannot be linked", stage.name());
            return Err(Error::usage(message));
        }
        Self::of(label, library, &entries)
    }

    pub(crate) fn of(label: &str, library: &Library<'_>, entries: &[&Entry]) -> Result<Self> {
        let (mut units, mut places) = (Vec::<Unit>::new(), HashMap::new());
        for &entry in entries {
            let place = *places.entry(entry.module_key()).or_insert(units.len());
            if place == units.len() {
                let bytes = library.module_bytes(entry)?.into_owned();
                units.push(Unit {
                    digest: Sha256::digest(&bytes).into(),
                    bytes,
                    is_text: library.is_text(entry),
                    member: entry.member.clone(),
                    visible: Vec::new(),
                    intersections: Vec::new(),
                    is_dynamic: false,
                    module: OnceLock::new(),
                });
            }
            let unit = &mut units[place];
            let name = || library.name_to_link(entry).to_owned();
            unit.visible.extend((entry.stage == Stage::Visible).then(name));
            unit.intersections.extend((entry.stage == Stage::Intersection).then(name));
            unit.is_dynamic |= entry.stage == Stage::DynamicLibrary;
        }
        Ok(Self { label: label.into(), units: units.into() })
    }

    /// All of it that can change a translation.
    pub(super) fn identity(&self) -> impl Iterator<Item = impl serde::Serialize> {
        self.units.iter().map(|it| (&it.digest, &it.visible, &it.intersections, it.is_dynamic))
    }
}
