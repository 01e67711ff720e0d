//! Walks all that an entry point can reach, and brings in the modules that define what it lacks.

use super::catalogue::{Catalogue, Definition, Symbol};
use super::copy::{Offsets, copy};
use super::parts::Parts;
use crate::air::{self, TableOp};
use crate::error::{Error, Result};
use crate::ir::{
    Body, Const, ConstData, FunctionId, GlobalId, InstData, Module, Node, Op, Signature, Value,
    reverse_postorder,
};
use cranelift_entity::EntitySet;
use hashbrown::HashMap;
use std::collections::{BTreeMap, BTreeSet};

/// What the walk found.
#[derive(Default)]
pub struct Reached {
    /// The functions that have a body, and the globals that have an initial value.
    pub functions: Vec<FunctionId>,
    pub globals: Vec<GlobalId>,
    /// The definition of each declaration that was resolved.
    pub function_targets: BTreeMap<FunctionId, FunctionId>,
    pub global_targets: BTreeMap<GlobalId, GlobalId>,
    /// The id of each function that a pointer can name.
    pub ids: BTreeMap<FunctionId, u32>,
    /// The functions whose address is taken, as the code names them.
    pub addressed: Vec<FunctionId>,
    /// The signatures of the calls through pointers.
    pub signatures: BTreeSet<Signature>,
    pub table_ops: Vec<(FunctionId, TableOp)>,
    /// The name and the description of each intersection function that a table can hold.
    pub intersections: Vec<(String, Node)>,
    pub parts: Parts,
    /// A call names a function of another signature than its own.
    has_misfit: bool,
}

impl Reached {
    /// Whether any call or address has to change.
    pub fn needs_linking(&self) -> bool {
        self.has_misfit
            || !self.function_targets.is_empty()
            || !self.global_targets.is_empty()
            || !self.ids.is_empty()
    }

    pub fn target(&self, function: FunctionId) -> FunctionId {
        self.function_targets.get(&function).copied().unwrap_or(function)
    }
}

/// The function that a call names, and where its arguments start; none for a call through a pointer.
pub fn named_callee(module: &Module, data: &InstData) -> Option<(FunctionId, usize)> {
    if let Op::Call(callee) = data.op {
        return Some((callee, 0));
    }
    let callee = data.args.first()?.as_const().filter(|_| data.op == Op::CallIndirect)?;
    let &ConstData::Function(callee) = air::strip_casts(module, callee) else { return None };
    Some((callee, 1))
}

/// The signature of a call whose arguments start at this operand.
pub fn signature_of(module: &Module, body: &Body, data: &InstData, first: usize) -> Signature {
    let params = data.args[first..].iter().map(|&arg| module.type_of(body, arg)).collect();
    Signature { result: data.ty, params }
}

enum Item {
    Function(FunctionId),
    Global(GlobalId),
    Constant(Const),
    /// The visible functions that a call of this signature can reach.
    Candidates(Signature),
}

struct Walk<'w, 'l> {
    module: &'w mut Module,
    catalogue: &'w mut Catalogue<'l>,
    reached: Reached,
    pending: Vec<Item>,
    seen: (EntitySet<FunctionId>, EntitySet<GlobalId>, EntitySet<Const>),
    /// The name of the visible function that each reference stands for.
    references: HashMap<FunctionId, String>,
    /// The id and definition of the visible functions of each signature, once a call needs them.
    candidates: Option<HashMap<String, Vec<(u32, Definition)>>>,
}

pub fn walk(
    module: &mut Module,
    catalogue: &mut Catalogue<'_>,
    entry: FunctionId,
) -> Result<Reached> {
    let (reached, seen, candidates) = Default::default();
    let references = air::visible_references(module)?.into_iter().collect();
    // Either engine reports a damaged list of initialisers itself.
    let roots = air::initialisers(module).unwrap_or_default().into_iter().chain([entry]);
    let pending = roots.map(Item::Function).collect();
    let mut walk = Walk { module, catalogue, reached, pending, seen, references, candidates };
    if air::has_attribute(walk.module, &[air::rays::records::table::ATTRIBUTE]) {
        walk.intersection_functions()?;
    }
    while let Some(item) = walk.pending.pop() {
        match item {
            Item::Function(id) if walk.seen.0.insert(id) => walk.function(id)?,
            Item::Global(id) if walk.seen.1.insert(id) => walk.global(id)?,
            Item::Constant(id) if walk.seen.2.insert(id) => walk.constant(id),
            Item::Candidates(signature) => walk.candidates(&signature)?,
            Item::Function(_) | Item::Global(_) | Item::Constant(_) => {}
        }
    }
    let Walk { mut reached, catalogue, .. } = walk;
    for (id, &function) in (catalogue.last_id() + 1..).zip(&reached.addressed) {
        let target = reached.target(function);
        reached.ids.entry(target).or_insert(id);
    }
    Ok(reached)
}

impl Walk<'_, '_> {
    fn function(&mut self, id: FunctionId) -> Result<()> {
        let function = &self.module.functions[id];
        let Some(body) = &function.body else {
            return if function.is_defined() { Ok(()) } else { self.declaration(id) };
        };
        self.reached.functions.push(id);
        let constant = |value: Value| value.as_const().map(Item::Constant);
        for block in reverse_postorder(body) {
            for data in body[block].insts.iter().map(|&inst| &body[inst]) {
                let mut operands = &data.args[..];
                if let Some((callee, first)) = named_callee(self.module, data) {
                    self.pending.push(Item::Function(callee));
                    self.reached.has_misfit |= first > 0;
                    operands = &operands[first..];
                } else if data.op == Op::CallIndirect {
                    let signature = signature_of(self.module, body, data, 1);
                    if self.reached.signatures.insert(signature.clone()) {
                        self.pending.push(Item::Candidates(signature));
                    }
                }
                self.pending.extend(operands.iter().copied().filter_map(constant));
            }
            self.pending.extend(body[block].terminator.uses().filter_map(constant));
        }
        Ok(())
    }

    fn declaration(&mut self, id: FunctionId) -> Result<()> {
        let (types, function) = (&self.module.types, &self.module.functions[id]);
        self.reached.table_ops.extend(TableOp::of(types, function).map(|op| (id, op)));
        let reference = self.references.get(&id).map(String::as_str);
        let Some(name) = reference.or_else(|| air::wanted_symbol(types, function)) else {
            return Ok(());
        };
        let (name, loc) = (name.to_owned(), function.loc);
        let found = self.catalogue.find(self.module, &name).map_err(|error| error.at(loc))?;
        if let Some(Definition { source, symbol: Symbol::Function(target) }) = found {
            let target = self.bring(source)?.function(target);
            self.reached.function_targets.insert(id, target);
            self.reached.parts.join(Symbol::Function(id), Symbol::Function(target));
            self.pending.push(Item::Function(target));
            return Ok(());
        }
        let ty = Symbol::Function(id).type_in(self.module);
        self.module.functions[id].refusal = Some(Error::unsupported(format!(
            "call to `{name}`, which the module does not define; link a library that defines it \
             as `{ty}`"
        )));
        Ok(())
    }

    fn global(&mut self, id: GlobalId) -> Result<()> {
        if let Some(&target) = self.reached.global_targets.get(&id) {
            self.pending.push(Item::Global(target));
            return Ok(());
        }
        let global = self.module.globals[id].clone();
        if let Some(initial) = global.initial {
            self.reached.globals.push(id);
            self.pending.push(Item::Constant(initial));
            return Ok(());
        }
        let found =
            self.catalogue.find(self.module, &global.name).map_err(|it| it.at(global.loc))?;
        let Some(Definition { source, symbol: Symbol::Global(target) }) = found else {
            return Ok(());
        };
        let target = self.bring(source)?.global(target);
        let (types, defined) = (&self.module.types, &self.module.globals[target]);
        // A declaration may leave out the length of an array.
        if defined.space != global.space || types.size(global.ty) > types.size(defined.ty) {
            let [ours, theirs] = [id, target].map(|it| Symbol::Global(it).type_in(self.module));
            let (name, label) = (&global.name, self.catalogue.sources[source].label);
            let message = format!("`{name}` is declared as `{ours}`, and {label} has `{theirs}`");
            return Err(Error::usage(message).at(global.loc));
        }
        self.reached.global_targets.insert(id, target);
        self.reached.parts.join(Symbol::Global(id), Symbol::Global(target));
        self.pending.push(Item::Global(target));
        Ok(())
    }

    fn constant(&mut self, constant: Const) {
        match &self.module.consts[constant] {
            ConstData::Parts(parts) | ConstData::Expr(_, parts) => {
                self.pending.extend(parts.iter().copied().map(Item::Constant));
            }
            &ConstData::Global(global) => self.pending.push(Item::Global(global)),
            &ConstData::Function(function) => {
                self.reached.addressed.push(function);
                self.pending.push(Item::Function(function));
            }
            ConstData::Bits(_) | ConstData::Big(_) | ConstData::Zero | ConstData::Undef => {}
        }
    }

    fn candidates(&mut self, signature: &Signature) -> Result<()> {
        if self.candidates.is_none() {
            let all = self.candidates.insert(HashMap::new());
            for (function, definition) in self.catalogue.visible(self.module)? {
                all.entry(function.signature).or_default().push((function.id, definition));
            }
        }
        let signature = signature.spell(&self.module.types);
        let fitting = self.candidates.as_mut().and_then(|all| all.remove(&signature));
        for (id, Definition { source, symbol }) in fitting.unwrap_or_default() {
            let Symbol::Function(function) = symbol else { continue };
            let function = self.bring(source)?.function(function);
            self.reached.ids.insert(function, id);
            self.pending.push(Item::Function(function));
        }
        Ok(())
    }

    /// An intersector may call any of them.
    fn intersection_functions(&mut self) -> Result<()> {
        let mut sources = HashMap::new();
        for (source, name) in self.catalogue.intersections.clone() {
            if let Some(other) = sources.insert(name.clone(), source) {
                let [first, second] = [other, source].map(|it| self.catalogue.sources[it].label);
                let message = format!("`{name}` is defined twice: in {first}, and in {second}");
                return Err(Error::usage(message));
            }
            let (offsets, source) = (self.bring(source)?, &self.catalogue.sources[source]);
            let from = source.module()?.unwrap_or(self.module);
            let find = || {
                let function = air::Called::find(from, &name, air::Stage::Intersection)?.function;
                let all = air::called_functions(from, air::Stage::Intersection)?;
                let lacking = || Error::malformed(format!("no metadata describes `{name}`"));
                all.into_iter().find(|it| it.0 == function).ok_or_else(lacking)
            };
            let (function, node) = find().map_err(|error| source.blame(error))?;
            self.pending.push(Item::Function(offsets.function(function)));
            self.reached.intersections.push((name, offsets.node(node)));
        }
        Ok(())
    }

    /// Copies a source into the module, unless it is there.
    fn bring(&mut self, source: usize) -> Result<Offsets> {
        let source = &mut self.catalogue.sources[source];
        let (None, Some(from)) = (source.offsets, source.module()?) else {
            return Ok(source.offsets.unwrap_or_default());
        };
        let blame = |error| source.blame(error);
        let copied = copy(self.module, from, source.first_loc).map_err(blame)?;
        let offsets = copied.offsets;
        self.reached.parts.add(offsets);
        self.reached.global_targets.extend(copied.same_constants);
        let references = air::visible_references(from).map_err(blame)?.into_iter();
        self.references.extend(references.map(|(id, name)| (offsets.function(id), name)));
        let initialisers = air::initialisers(from).map_err(blame)?.into_iter();
        self.pending.extend(initialisers.map(|id| Item::Function(offsets.function(id))));
        Ok(*source.offsets.insert(offsets))
    }
}
