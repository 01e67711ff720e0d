//! The functions that an entry point reaches, and how large inlining would make each.

use crate::ir::{Body, FunctionId, InstData, Module, Op, Type};
use cranelift_entity::{EntitySet, SecondaryMap};

#[derive(Default)]
pub struct CallGraph {
    /// Each function comes after those that it calls. None is recursive by now.
    pub order: Vec<FunctionId>,
    /// How many times inlining would copy each function, and how many instructions a copy would have.
    pub copies: SecondaryMap<FunctionId, u64>,
    pub inlined_size: SecondaryMap<FunctionId, u64>,
    /// The instructions of all these functions, each counted once.
    pub source_size: u64,
}

impl CallGraph {
    pub fn new(module: &Module, entry: FunctionId) -> Self {
        let code = |id: FunctionId| module.functions[id].body.iter().flat_map(instructions);
        let callees = |id| code(id).filter_map(callee);
        let (mut graph, mut seen) = (Self::default(), EntitySet::new());
        let mut open = vec![(entry, callees(entry))];
        while let Some((id, left)) = open.last_mut() {
            match left.find(|&it| seen.insert(it)) {
                Some(next) => open.push((next, callees(next))),
                None => {
                    graph.order.push(*id);
                    open.pop();
                }
            }
        }
        for &id in &graph.order {
            let own = code(id).filter(|data| counts(module, data)).count() as u64;
            let called = callees(id).map(|it| graph.inlined_size[it]);
            graph.inlined_size[id] = called.fold(own, u64::saturating_add);
            graph.source_size += own;
        }
        graph.copies[entry] = 1;
        for (id, callee) in
            graph.order.iter().rev().flat_map(|&id| callees(id).map(move |it| (id, it)))
        {
            graph.copies[callee] = graph.copies[callee].saturating_add(graph.copies[id]);
        }
        graph
    }
}

fn instructions(body: &Body) -> impl Iterator<Item = &InstData> {
    body.blocks.values().flat_map(|block| &block.insts).map(|&inst| &body[inst])
}

fn callee(data: &InstData) -> Option<FunctionId> {
    if let Op::Call(callee) = data.op { Some(callee) } else { None }
}

/// Casts and LLVM's markers do not count, since versions of LLVM differ in them and every form of a
/// shader must give the same module.
fn counts(module: &Module, data: &InstData) -> bool {
    let is_marker =
        |it: FunctionId| data.ty == Type::VOID && module.functions[it].name.starts_with("llvm.");
    !matches!(data.op, Op::Cast(_)) && !callee(data).is_some_and(is_marker)
}
