//! The symbols that a shader can be linked to: the visible and intersection functions of its own module, and what
//! each linked module offers. A module is read only when something in it is needed.
//!
//! The source locations of the linked modules follow one another, above those of any one file. So
//! an error's place tells which module it is in.

use super::copy::Offsets;
use crate::air;
use crate::error::{Error, Place, Result};
use crate::interface::{Linked, LinkedFunction, Unit};
use crate::ir::{FunctionId, GlobalId, Linkage, Module};
use crate::passes::numbers::big_integers;
use crate::read::{self, Detail};
use hashbrown::{HashMap, HashSet};

const FIRST_LOC: u32 = 1 << 30;

#[derive(Clone, Copy)]
pub enum Symbol {
    Function(FunctionId),
    Global(GlobalId),
}

/// A symbol of one of the catalogue's sources, by the id that it has there.
#[derive(Clone, Copy)]
pub struct Definition {
    pub source: usize,
    pub symbol: Symbol,
}

/// A module that offers symbols.
pub struct Source<'l> {
    pub label: &'l str,
    /// `None` for the shader's own module.
    unit: Option<&'l Unit>,
    pub first_loc: u32,
    is_dynamic: bool,
    /// Its definitions by name, once it has been read.
    symbols: Option<HashMap<String, Symbol>>,
    /// Where it lies in the shader's module, once it is there.
    pub offsets: Option<Offsets>,
}

pub struct Catalogue<'l> {
    pub sources: Vec<Source<'l>>,
    /// The source and the name of each visible function. Its id is its position plus 1.
    visible: Vec<(usize, String)>,
    /// The source and the name of each intersection function.
    pub intersections: Vec<(usize, String)>,
    /// The sources that offer each name, once a name has been asked for.
    offers: Option<HashMap<String, Vec<usize>>>,
}

/// Each linked module with its label and its first source location.
fn units(linked: &[Linked]) -> impl Iterator<Item = (&str, &Unit, u32)> {
    let all = linked.iter().flat_map(|it| it.units.iter().map(|unit| (&*it.label, unit)));
    all.scan(FIRST_LOC, |next, (label, unit)| {
        // A text's locations count its bytes once it is decoded, which can triple them.
        let span = unit.bytes.len().saturating_mul(if unit.is_text { 3 } else { 1 });
        let end = next.saturating_add(u32::try_from(span).unwrap_or(u32::MAX)).saturating_add(1);
        Some((label, unit, std::mem::replace(next, end)))
    })
}

/// If an error arose in a linked module, moves its place into its message, with that module's label.
pub fn locate(linked: &[Linked], error: Error) -> Error {
    let Some(&Place::Byte(at)) = error.place() else { return error };
    let Some((label, unit, first)) = units(linked).take_while(|it| u64::from(it.2) <= at).last()
    else {
        return error;
    };
    let offset = at - u64::from(first);
    let place = (offset > 0 && at < u64::from(u32::MAX)).then_some(Place::Byte(offset));
    within(label, unit, Error::new(error.kind(), error.message()).at(place))
}

/// An error about a linked module, as one without a place in the shader's own file.
fn within(label: &str, unit: &Unit, mut error: Error) -> Error {
    if unit.is_text {
        error = read::text::locate(&unit.bytes, error);
    }
    let module = match (&unit.visible[..], &unit.intersections[..]) {
        ([only], []) | ([], [only]) if !unit.is_text => format!(", in the module of `{only}`"),
        _ => String::new(),
    };
    let error = error.in_member(unit.member.clone());
    Error::new(error.kind(), format!("in {label}{module}: {error}"))
}

impl<'l> Source<'l> {
    /// The linked module, or `None` for the shader's own.
    pub fn module(&self) -> Result<Option<&'l Module>> {
        let Some(unit) = self.unit else { return Ok(None) };
        let module = unit.module.get_or_init(|| {
            let mut module = read::any::module(&unit.bytes, unit.is_text, Detail::Lean)?;
            crate::analysis::verify(&module)?;
            air::check_lists(&module)?;
            big_integers::replace(&mut module).map(|()| module)
        });
        module.as_ref().map(Some).map_err(|error| self.blame(error.clone()))
    }

    /// Says that an error is about this source.
    pub fn blame(&self, error: Error) -> Error {
        match self.unit {
            Some(unit) => within(self.label, unit, error),
            None => error,
        }
    }

    fn symbols(&mut self, own: &Module) -> Result<&HashMap<String, Symbol>> {
        if self.symbols.is_none() {
            let module = self.module()?.unwrap_or(own);
            let functions = module.functions.iter().filter(|it| it.1.is_defined());
            let functions = functions.map(|(id, it)| (it.name.clone(), Symbol::Function(id)));
            let globals = module.globals.iter().filter(|it| it.1.initial.is_some());
            let globals = globals.map(|(id, it)| (it.name.clone(), Symbol::Global(id)));
            self.symbols = Some(functions.chain(globals).collect());
        }
        Ok(self.symbols.get_or_insert_default())
    }

    /// The definition of a name that it offers.
    fn symbol(&mut self, own: &Module, name: &str) -> Result<Symbol> {
        if let Some(&symbol) = self.symbols(own)?.get(name) {
            return Ok(symbol);
        }
        let called = air::Called::find(self.module()?.unwrap_or(own), name, air::Stage::Visible);
        Ok(Symbol::Function(called.map_err(|error| self.blame(error))?.function))
    }
}

impl Symbol {
    fn linkage(self, module: &Module) -> Linkage {
        match self {
            Self::Function(id) => module.functions[id].linkage,
            Self::Global(id) => module.globals[id].linkage,
        }
    }

    /// Its type as LLVM spells it.
    pub fn type_in(self, module: &Module) -> String {
        match self {
            Self::Function(id) => module.functions[id].signature().spell(&module.types),
            Self::Global(id) => air::variable_type(&module.types, &module.globals[id]),
        }
    }
}

impl<'l> Catalogue<'l> {
    /// A module that is linked twice, or that is the shader's own, counts once.
    pub fn new(module: &Module, linked: &'l [Linked], own: &[u8]) -> Result<Self> {
        let source = |label, unit: Option<&'l Unit>, first_loc| Source {
            label,
            unit,
            first_loc,
            is_dynamic: false,
            symbols: None,
            offsets: unit.is_none().then(Offsets::default),
        };
        let mut sources = vec![source("the shader's own module", None, 0)];
        let own_names = |stage| -> Result<Vec<_>> {
            let all = air::called_functions(module, stage)?.into_iter();
            Ok(Vec::from_iter(all.map(|(id, _)| (0, module.functions[id].name.clone()))))
        };
        let (mut visible, mut intersections) =
            (own_names(air::Stage::Visible)?, own_names(air::Stage::Intersection)?);
        let mut places = HashMap::new();
        for (label, unit, first_loc) in units(linked).filter(|it| it.1.bytes != own) {
            let place = *places.entry(unit.digest).or_insert(sources.len());
            if place == sources.len() {
                sources.push(source(label, Some(unit), first_loc));
            }
            sources[place].is_dynamic |= unit.is_dynamic;
            visible.extend(unit.visible.iter().map(|name| (place, name.clone())));
            intersections.extend(unit.intersections.iter().map(|name| (place, name.clone())));
        }
        let mut seen = HashSet::new();
        visible.retain(|offer| seen.insert(offer.clone()));
        intersections.retain(|offer| seen.insert(offer.clone()));
        Ok(Self { sources, visible, intersections, offers: None })
    }

    /// The greatest id of a visible function.
    pub fn last_id(&self) -> u32 {
        self.visible.len() as u32
    }

    /// The sources that offer a name.
    fn offers(&mut self, name: &str) -> Result<Vec<usize>> {
        if self.offers.is_none() {
            let mut offers = HashMap::<_, Vec<_>>::new();
            for (source, name) in &self.visible {
                offers.entry(name.clone()).or_default().push(*source);
            }
            for (place, source) in self.sources.iter().enumerate().filter(|it| it.1.is_dynamic) {
                for name in source.module()?.into_iter().flat_map(Module::exports) {
                    let sources = offers.entry(name.to_owned()).or_default();
                    sources.extend((!sources.contains(&place)).then_some(place));
                }
            }
            self.offers = Some(offers);
        }
        Ok(self.offers.iter().find_map(|offers| offers.get(name)).cloned().unwrap_or_default())
    }

    /// The definition of a name, if there is one. A weak definition yields to any other.
    pub fn find(&mut self, own: &Module, name: &str) -> Result<Option<Definition>> {
        let (mut strong, mut weak) = (Vec::new(), Vec::new());
        for source in self.offers(name)? {
            let symbol = self.sources[source].symbol(own, name)?;
            let module = self.sources[source].module()?.unwrap_or(own);
            let list =
                if symbol.linkage(module) == Linkage::Weak { &mut weak } else { &mut strong };
            list.push((Definition { source, symbol }, module));
        }
        if let [first, second, ..] = strong[..] {
            let [first, second] = [first, second].map(|(Definition { source, symbol }, module)| {
                format!("as `{}` in {}", symbol.type_in(module), self.sources[source].label)
            });
            return Err(Error::usage(format!("`{name}` is defined twice: {first}, and {second}")));
        }
        Ok(strong.first().or(weak.first()).map(|found| found.0))
    }

    /// Every visible function with its definition. This reads all their modules.
    pub fn visible(&mut self, own: &Module) -> Result<Vec<(LinkedFunction, Definition)>> {
        let mut functions = Vec::new();
        for (id, (_, name)) in (1..).zip(self.visible.clone()) {
            let Some(definition) = self.find(own, &name)? else { continue };
            let module = self.sources[definition.source].module()?.unwrap_or(own);
            let signature = definition.symbol.type_in(module);
            functions.push((LinkedFunction { name, id, signature }, definition));
        }
        Ok(functions)
    }
}
