//! A module that has several entry points, from which each can be taken with only what it needs.
//!
//! A library holds a module for each function. This gives the functions of an `.air` or `.ll` file
//! the same, so that translating one costs nothing for the others.

use super::constants::{DESTRUCTORS, INITIALISERS};
use super::entry::entry_points;
use super::fields::Fields;
use super::stage::Stage;
use crate::error::Result;
use crate::ir::{Excerpt, GlobalId, Module, Node};
use hashbrown::HashMap;
use std::collections::BTreeMap;

/// The lists whose entries each describe one global, and matter only where that global is used.
/// Beside each is the word that may open an entry.
const ABOUT_GLOBALS: [(&str, &str); 2] =
    [("air.sampler_states", "air.sampler_state"), ("air.global_bindings", "air.global_binding")];

pub struct SharedModule {
    pub whole: Module,
    /// The stage and the description of the first entry point of each name.
    entries: HashMap<String, (Stage, Node)>,
    /// The lists of metadata and the globals that every entry point takes.
    common_lists: BTreeMap<String, Vec<Node>>,
    common_globals: Vec<GlobalId>,
    /// The entries of [`ABOUT_GLOBALS`] for each global: the list, the place in it, and the node.
    descriptions: HashMap<GlobalId, Vec<(&'static str, usize, Node)>>,
}

impl SharedModule {
    pub fn new(whole: Module) -> Result<Self> {
        let (mut entries, mut common_lists) = (HashMap::new(), whole.metadata.named.clone());
        for listed in entry_points(&whole)?.into_iter().filter(|it| !it.stage.is_called()) {
            let name = whole.functions[listed.function].name.clone();
            entries.entry(name).or_insert((listed.stage, listed.node));
        }
        for list in Stage::all().filter(|stage| !stage.is_called()).filter_map(Stage::list) {
            common_lists.remove(&list);
        }
        let mut descriptions = HashMap::<_, Vec<_>>::new();
        for (list, word) in ABOUT_GLOBALS {
            let nodes = common_lists.remove(list).unwrap_or_default();
            for (place, node) in nodes.into_iter().enumerate() {
                let mut fields = Fields::new(&whole, node);
                fields.eat(word);
                match fields.global() {
                    Ok(global) => descriptions.entry(global).or_default().push((list, place, node)),
                    // A damaged entry stays, for the code that reads the list to report.
                    Err(_) => common_lists.entry(list.into()).or_default().push(node),
                }
            }
        }
        let is_common =
            |id: &GlobalId| [INITIALISERS, DESTRUCTORS].contains(&&*whole.globals[*id].name);
        let common_globals = whole.globals.keys().filter(is_common).collect();
        Ok(Self { whole, entries, common_lists, common_globals, descriptions })
    }

    /// A module whose only entry point is the one of this name, if there is such an entry point.
    pub fn module_of(&self, name: &str) -> Option<Module> {
        let &(stage, node) = self.entries.get(name)?;
        let (mut excerpt, mut lists) = (Excerpt::new(&self.whole), self.common_lists.clone());
        lists.insert(stage.list()?, vec![node]);
        lists.values().flatten().for_each(|&node| excerpt.add_node(node));
        self.common_globals.iter().for_each(|&global| excerpt.add_global(global));
        let described = excerpt.globals().filter_map(|global| self.descriptions.get(&global));
        let mut described = Vec::from_iter(described.flatten().copied());
        described.sort_unstable();
        for (list, _, node) in described {
            excerpt.add_node(node);
            lists.entry(list.into()).or_default().push(node);
        }
        Some(excerpt.finish(lists))
    }
}

#[test]
fn an_entry_point_takes_only_what_it_reaches() {
    let text = r#"
        @used = addrspace(2) constant i64 1
        @unused = addrspace(2) constant i64 2
        define void @helper() { %x = load i64, ptr addrspace(2) @used  ret void }
        define void @other() { %x = load i64, ptr addrspace(2) @unused  ret void }
        define void @wanted() { call void @helper()  ret void }
        !air.kernel = !{!0, !1}
        !air.sampler_states = !{!2, !3}
        !0 = !{ptr @other, !{}, !{}}
        !1 = !{ptr @wanted, !{}, !{}}
        !2 = !{!"air.sampler_state", ptr addrspace(2) @unused}
        !3 = !{!"air.sampler_state", ptr addrspace(2) @used}"#;
    let whole = crate::read::text::read(text.as_bytes(), crate::read::Detail::Lean).unwrap();
    let module = SharedModule::new(whole).unwrap().module_of("wanted").unwrap();
    crate::analysis::verify(&module).unwrap();
    assert!(module.functions.values().map(|it| &it.name).eq(["helper", "wanted"]));
    assert!(module.globals.values().map(|it| &it.name).eq(["used"]));
    assert_eq!(super::constant_samplers(&module).unwrap(), Vec::from_iter(module.globals.keys()));
    let [only] = entry_points(&module).unwrap()[..] else { panic!("one entry point stays") };
    assert_eq!(module.functions[only.function].name, "wanted");
}
