//! The varyings of all the functions in a file, which are read once, when a function first needs them.

use crate::air::{self, Listed, Varyings};
use crate::error::Result;
use crate::interface::{FileFacts, Locations, Options};
use crate::ir::Module;
use crate::passes::stages::{Interface, locations, sharing};
use crate::read::container::Entry;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

/// A function of a file: where its module starts, and its name.
type Key = (usize, String);

fn key(entry: &Entry) -> Key {
    (entry.module.start, entry.own_name().into())
}

pub struct Survey {
    /// The file has functions on both sides of the rasteriser.
    has_pairs: bool,
    pub has_meshes: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// How many functions have been read. A survey that was cancelled goes on from here.
    done: usize,
    interfaces: BTreeMap<Key, Interface>,
    /// The locations of each function, by the number of locations that a target has.
    placed: BTreeMap<u32, BTreeMap<Key, Locations>>,
}

fn side(entry: &Entry) -> Varyings {
    entry.stage.translated().map_or(Varyings::None, |_| entry.stage.info().varyings)
}

/// The varyings of a function, unless its description is damaged. It is then never translated.
pub fn interface(module: &Module, listed: Listed) -> Option<Interface> {
    Some(Interface::new(listed.stage.info().varyings, &listed.varyings(module).ok()?))
}

/// The varyings of some entries that lie in one module.
pub fn interfaces<'e>(module: &Module, entries: &[&'e Entry]) -> Vec<(&'e Entry, Interface)> {
    let all = air::entry_points(module).unwrap_or_default();
    // The first of a name counts.
    let named = all.iter().rev().map(|it| (&*module.functions[it.function].name, it));
    let named: BTreeMap<_, _> = named.collect();
    let read = |&entry: &&'e Entry| {
        let &listed =
            named.get(entry.own_name()).copied().or(all.first().filter(|_| all.len() == 1))?;
        Some((entry, interface(module, listed)?))
    };
    entries.iter().filter_map(read).collect()
}

impl Survey {
    pub fn new(entries: &[Entry]) -> Self {
        let has = |wanted| entries.iter().any(|entry| side(entry) == wanted);
        let has_meshes = entries.iter().any(|entry| entry.stage == air::Stage::Mesh);
        Self {
            has_pairs: has(Varyings::Outputs) && has(Varyings::Inputs),
            has_meshes,
            state: Mutex::default(),
        }
    }

    /// Whether the file's other functions can matter to this translation.
    pub fn concerns(&self, entry: &Entry, options: &Options) -> bool {
        let is_alone = options.pipeline.is_none() && options.vertex_outputs.is_none();
        self.has_pairs && is_alone && side(entry) != Varyings::None
    }

    /// What one of a file's entries must know of the others. `read` gives the [`interfaces`] of
    /// entries that share a module.
    pub fn facts<'e>(
        &self,
        entries: &'e [Entry],
        entry: &Entry,
        options: &Options,
        read: impl Fn(&[&'e Entry]) -> Result<Vec<(&'e Entry, Interface)>>,
    ) -> Result<FileFacts> {
        let state = &mut *self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let count = locations::available(options);
        if !state.placed.contains_key(&count) {
            let mut wanted = Vec::from_iter(entries.iter().filter(|it| side(it) != Varyings::None));
            wanted.sort_by_key(|it| (it.module.start, it.module.end));
            for group in wanted[state.done..].chunk_by(|one, next| one.module == next.module) {
                options.proceed()?;
                state.interfaces.extend(read(group)?.into_iter().map(|it| (key(it.0), it.1)));
                state.done += group.len();
            }
            let functions = Vec::from_iter(state.interfaces.values());
            let placed = sharing::place(&functions, count, || options.proceed())?;
            let placed = state.interfaces.keys().cloned().zip(placed);
            state.placed.insert(count, placed.filter(|it| !it.1.is_empty()).collect());
        }
        let locations = state.placed[&count].get(&key(entry)).cloned().unwrap_or_default();
        let own = state.interfaces.get(&key(entry)).filter(|_| self.has_meshes);
        let per_primitive = own.map(|it| it.per_primitive_inputs(state.interfaces.values()));
        Ok(FileFacts { locations, per_primitive: per_primitive.unwrap_or_default() })
    }
}
