//! A function's body: its blocks, and the names of its values.

use super::Reader;
use super::cursor::{Name, Token, error_at};
use crate::error::Result;
use crate::ir::{Block, Body, FunctionId, Origin, Type, Value};
use crate::read::Detail;
use crate::read::assemble::Assembler;
use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

/// A value or label, which may have been used and not yet defined.
#[derive(Clone, Copy)]
struct Known<T> {
    id: T,
    defined: bool,
}

pub struct Scope<'t> {
    assembler: Assembler,
    values: HashMap<Name<'t>, Known<Value>>,
    labels: HashMap<Name<'t>, Known<Block>>,
    /// Each name that was used before its definition: where, and whether as a label.
    early: Vec<(Name<'t>, usize, bool)>,
    /// The number of the next value or block that has no name.
    next_number: u32,
}

impl<'t> Scope<'t> {
    /// The name of a new value or block. Numbers may skip, and must rise.
    fn claim(&mut self, name: Option<Name<'t>>, start: usize) -> Result<Name<'t>> {
        let name = name.unwrap_or(Name::Number(self.next_number));
        if let Name::Number(number) = name {
            if number < self.next_number {
                let next = self.next_number;
                let message = format!("`%{number}` is out of order: the next number is {next}");
                return Err(error_at(start, message));
            }
            self.next_number = number.saturating_add(1);
        }
        Ok(name)
    }

    fn label(&mut self, name: Name<'t>) -> &mut Known<Block> {
        let id = Block::from_u32(self.labels.len() as u32);
        self.labels.entry(name).or_insert(Known { id, defined: false })
    }
}

/// What an instruction turned out to be.
pub enum Step {
    Value(Value),
    /// A call that only carries debug information.
    Dropped,
    End(crate::ir::Terminator),
}

impl<'t> Reader<'t> {
    fn scope(&mut self) -> &mut Scope<'t> {
        self.scope.as_mut().expect("instructions are read inside a function")
    }

    pub(super) fn assemble<T>(
        &mut self,
        build: impl FnOnce(&mut Assembler, &mut crate::ir::Module) -> T,
    ) -> T {
        let scope = self.scope.as_mut().expect("instructions are read inside a function");
        build(&mut scope.assembler, &mut self.module)
    }

    /// Reads `{ ... }`. Each parameter comes with its name, if it has one, and its offset.
    pub(super) fn body(
        &mut self,
        function: FunctionId,
        names: Vec<(Option<Name<'t>>, usize)>,
    ) -> Result<Body> {
        let mut assembler = Assembler::new(&self.module.functions[function].params);
        assembler.loc = self.input.loc();
        let params: Vec<Value> = assembler.params().collect();
        let (values, labels, early) = Default::default();
        self.scope = Some(Scope { assembler, values, labels, early, next_number: 0 });
        for ((name, start), param) in names.into_iter().zip(params) {
            let name = self.scope().claim(name, start)?;
            self.define(name, param, start)?;
        }
        self.input.expect("{")?;
        while !self.input.eat("}") {
            if self.input.eat("uselistorder") {
                self.operand_or_label()?;
                self.input.expect(",")?;
                self.input.skip_brackets("{")?;
            } else {
                self.block()?;
            }
        }
        let scope = self.scope.take().expect("it was set above");
        for (name, start, is_label) in &scope.early {
            if !(if *is_label { scope.labels[name].defined } else { scope.values[name].defined }) {
                let kind = if *is_label { "block" } else { "value" };
                return Err(error_at(*start, format!("the {kind} `%{name}` is not defined")));
            }
        }
        scope.assembler.finish()
    }

    fn operand_or_label(&mut self) -> Result<()> {
        if self.input.text == "label" { self.target().map(drop) } else { self.operand().map(drop) }
    }

    /// Takes a name of this kind, if one is next.
    pub(super) fn optional_name(&mut self, token: Token) -> Option<Name<'t>> {
        (self.input.token == token).then(|| self.input.name(token, "").ok()).flatten()
    }

    fn block(&mut self) -> Result<()> {
        let start = self.input.start;
        let name = self.optional_name(Token::Label);
        let scope = self.scope();
        let name = scope.claim(name, start)?;
        let label = scope.label(name.clone());
        if std::mem::replace(&mut label.defined, true) {
            return Err(error_at(start, format!("the block `%{name}` is defined twice")));
        }
        let label = label.id;
        scope.assembler.start(label);
        while !self.statement()? {}
        Ok(())
    }

    /// Reads an instruction with its name and attachments, and says whether it ends its block.
    fn statement(&mut self) -> Result<bool> {
        while self.input.token == Token::DebugRecord {
            self.input.next();
            self.input.skip_brackets("(")?;
        }
        let (start, loc) = (self.input.start, self.input.loc());
        self.scope().assembler.loc = loc;
        let mut name = self.optional_name(Token::Local);
        if name.is_some() {
            self.input.expect("=")?;
        }
        let step = self.instruction()?;
        let attached = self.attachments()?;
        match step {
            Step::Value(value) if self.assemble(|a, m| a.type_of(m, value)) != Type::VOID => {
                let claimed = self.scope().claim(name, start)?;
                name = (self.detail == Detail::Full).then(|| claimed.clone());
                self.define(claimed, value, start)?;
            }
            _ if name.is_some() => {
                return Err(error_at(start, "this instruction gives no value to name"));
            }
            _ => {}
        }
        if self.detail == Detail::Full {
            let name = name.map(|name| name.to_string()).unwrap_or_default();
            let source = attached.debug.and_then(|location| self.source_of(location));
            self.module.origins.insert(loc, Origin { name, source });
        }
        let Step::End(mut terminator) = step else { return Ok(false) };
        terminator.hint = attached.hint;
        self.scope().assembler.end(terminator);
        Ok(true)
    }

    fn define(&mut self, name: Name<'t>, value: Value, start: usize) -> Result<()> {
        let known = Known { id: value, defined: true };
        let mut entry = match self.scope().values.entry(name) {
            Entry::Vacant(entry) => {
                entry.insert(known);
                return Ok(());
            }
            Entry::Occupied(entry) => entry,
        };
        let (earlier, what) = (entry.insert(known), format!("`%{}`", entry.key()));
        if earlier.defined {
            return Err(error_at(start, format!("{what} is defined twice")));
        }
        let [used, found] = self.assemble(|a, m| [earlier.id, value].map(|v| a.type_of(m, v)));
        if used != found {
            let (used, found) = (self.type_name(used), self.type_name(found));
            let message = format!("{what} has type `{found}`, but was used above as `{used}`");
            return Err(error_at(start, message));
        }
        self.assemble(|assembler, module| assembler.define(module, earlier.id, value))
    }

    /// Reads `%name` as a value of this type.
    pub(super) fn local(&mut self, ty: Type) -> Result<Value> {
        let (start, spelled) = (self.input.start, self.input.text);
        let name = self.input.name(Token::Local, "a value")?;
        let Scope { assembler, values, early, .. } = self.scope();
        let known = values.entry(name).or_insert_with_key(|name| {
            early.push((name.clone(), start, false));
            Known { id: assembler.forward(ty), defined: false }
        });
        let value = known.id;
        match self.assemble(|assembler, module| assembler.type_of(module, value)) {
            found if found == ty => Ok(value),
            found => Err(self.mismatch(start, &format!("`{spelled}`"), found, ty)),
        }
    }

    /// Reads `%name` as a block.
    pub(super) fn label(&mut self) -> Result<Block> {
        let start = self.input.start;
        let name = self.input.name(Token::Local, "a block")?;
        let scope = self.scope();
        let Known { id, defined } = *scope.label(name.clone());
        if !defined {
            scope.early.push((name, start, true));
        }
        Ok(id)
    }

    /// Reads `label %name`.
    pub(super) fn target(&mut self) -> Result<Block> {
        self.input.expect("label")?;
        self.label()
    }
}
