//! Copies a part of a module into a module of its own, at a cost that depends on that part alone.

use super::{
    Const, ConstData, Function, FunctionId, Global, GlobalId, Mention, Mentions, Module, Node,
    NodeData, Type, TypeData,
};
use cranelift_entity::EntityRef;
use hashbrown::{HashMap, HashSet};
use std::collections::BTreeMap;

/// Some entries of a module as it was read, and all that they mention. They keep their order.
pub struct Excerpt<'m> {
    whole: &'m Module,
    seen: HashSet<Id>,
    types: BTreeMap<Type, TypeData>,
    consts: BTreeMap<Const, ConstData>,
    globals: BTreeMap<GlobalId, Global>,
    functions: BTreeMap<FunctionId, Function>,
    nodes: BTreeMap<Node, NodeData>,
}

/// An entry of any of a module's tables.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Id {
    Type(Type),
    Const(Const),
    Global(GlobalId),
    Function(FunctionId),
    Node(Node),
}

impl Id {
    fn of(mention: &Mention<'_>) -> Option<Self> {
        match mention {
            Mention::Type(id) => Some(Self::Type(**id)),
            Mention::Const(id) => Some(Self::Const(**id)),
            Mention::Global(id) => Some(Self::Global(**id)),
            Mention::Function(id) => Some(Self::Function(**id)),
            Mention::Node(id) => Some(Self::Node(**id)),
            Mention::Loc(_) => None,
        }
    }
}

impl<'m> Excerpt<'m> {
    pub fn new(whole: &'m Module) -> Self {
        let (seen, types, consts, globals, functions, nodes) = Default::default();
        Self { whole, seen, types, consts, globals, functions, nodes }
    }

    pub fn add_node(&mut self, node: Node) {
        self.add(Id::Node(node));
    }

    pub fn add_global(&mut self, global: GlobalId) {
        self.add(Id::Global(global));
    }

    /// The globals that it holds so far, by their ids in the whole module.
    pub fn globals(&self) -> impl Iterator<Item = GlobalId> {
        self.globals.keys().copied()
    }

    fn add(&mut self, first: Id) {
        let (whole, mut pending) = (self.whole, vec![first]);
        while let Some(id) = pending.pop() {
            if !self.seen.insert(id) {
                continue;
            }
            let mut note = |mention: Mention<'_>| pending.extend(Id::of(&mention));
            match id {
                Id::Type(id) => _ = self.types.insert(id, whole.types[id].visited(note)),
                Id::Const(id) => {
                    note(Mention::Type(&mut whole.consts.ty(id)));
                    self.consts.insert(id, whole.consts[id].visited(note));
                }
                Id::Global(id) => _ = self.globals.insert(id, whole.globals[id].visited(note)),
                Id::Function(id) => {
                    self.functions.insert(id, whole.functions[id].visited(note));
                }
                Id::Node(id) => _ = self.nodes.insert(id, whole.metadata.nodes[id].visited(note)),
            }
        }
    }

    /// Makes the module, with these lists of metadata. Their nodes must have been added.
    pub fn finish(self, mut lists: BTreeMap<String, Vec<Node>>) -> Module {
        let mut module = Module { triple: self.whole.triple.clone(), ..Module::default() };
        module.types.set_layout(self.whole.types.layout().clone());
        let mut new = NewIds::default();
        new.0.extend(self.globals.keys().map(|&id| Id::Global(id)).zip(0..));
        new.0.extend(self.functions.keys().map(|&id| Id::Function(id)).zip(0..));
        new.0.extend(self.nodes.keys().map(|&id| Id::Node(id)).zip(0..));
        // A type or a constant comes after its parts, so those have their new ids by then.
        for (id, data) in self.types {
            new.0.insert(Id::Type(id), module.types.intern(new.renumbered(data)).index());
        }
        for (id, data) in self.consts {
            let ty = new.of(Id::Type(self.whole.consts.ty(id)));
            new.0.insert(Id::Const(id), module.constant(ty, new.renumbered(data)).index());
        }
        module.globals = self.globals.into_values().map(|it| new.renumbered(it)).collect();
        module.functions = self.functions.into_values().map(|it| new.renumbered(it)).collect();
        module.metadata.nodes = self.nodes.into_values().map(|it| new.renumbered(it)).collect();
        lists.values_mut().flatten().for_each(|node| *node = new.of(Id::Node(*node)));
        module.metadata.named = lists;
        module
    }
}

/// The place of each entry in its table of the new module.
#[derive(Default)]
struct NewIds(HashMap<Id, usize>);

impl NewIds {
    fn of<New: EntityRef>(&self, old: Id) -> New {
        New::new(self.0[&old])
    }

    fn renumbered<T: Mentions>(&self, mut entry: T) -> T {
        entry.visit(&mut |mention| match mention {
            Mention::Type(id) => *id = self.of(Id::Type(*id)),
            Mention::Const(id) => *id = self.of(Id::Const(*id)),
            Mention::Global(id) => *id = self.of(Id::Global(*id)),
            Mention::Function(id) => *id = self.of(Id::Function(*id)),
            Mention::Node(id) => *id = self.of(Id::Node(*id)),
            Mention::Loc(_) => {}
        });
        entry
    }
}
