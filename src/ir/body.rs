//! The instructions and blocks of one function.
//!
//! A [`Body`] owns two tables, of instructions and of blocks, and ids index them. An instruction is
//! deleted by dropping it from its block's list, and stays in the table until
//! [`super::compact_instructions`] runs. There are no use lists. To replace a value, a pass turns its
//! instruction into an alias, and one later walk updates every use.

use super::{Const, Flags, Op, SsaVariable, Type, id};
use crate::error::Place;
use cranelift_entity::{PrimaryMap, SecondaryMap};
use smallvec::SmallVec;
use std::ops::{Index, IndexMut};

id!(
    /// An instruction or a block parameter, and the value that it defines.
    Inst, "%v"
);
id!(
    /// A basic block.
    Block, "b"
);

impl Block {
    /// The block where a function starts. Its parameters are the function's; no edge enters it.
    pub const ENTRY: Self = Self(0);
}

/// An operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Value {
    Inst(Inst),
    Const(Const),
}

impl Value {
    pub fn as_inst(self) -> Option<Inst> {
        match self {
            Self::Inst(inst) => Some(inst),
            Self::Const(_) => None,
        }
    }

    pub fn as_const(self) -> Option<Const> {
        match self {
            Self::Const(constant) => Some(constant),
            Self::Inst(_) => None,
        }
    }
}

impl From<Inst> for Value {
    fn from(inst: Inst) -> Self {
        Self::Inst(inst)
    }
}

impl From<Const> for Value {
    fn from(constant: Const) -> Self {
        Self::Const(constant)
    }
}

pub type Values = SmallVec<[Value; 3]>;

/// A source location: a byte offset in the module's text or bitcode, or 0 where there is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Loc(pub u32);

impl From<Loc> for Option<Place> {
    fn from(loc: Loc) -> Self {
        (loc.0 != 0).then_some(Place::Byte(loc.0.into()))
    }
}

/// An instruction. `args` are its operands.
#[derive(Debug)]
pub struct InstData {
    pub op: Op,
    /// The result's type; void if there is no result.
    pub ty: Type,
    pub args: Values,
    pub flags: Flags,
    pub loc: Loc,
}

/// By hand for speed: passes clone every instruction that they visit, and a derived `Clone` would
/// copy the operands one by one.
impl Clone for InstData {
    fn clone(&self) -> Self {
        Self { args: Values::from_slice(&self.args), ..*self }
    }
}

impl InstData {
    pub fn new(op: Op, ty: Type, args: &[Value]) -> Self {
        Self { op, ty, args: Values::from_slice(args), flags: Flags::empty(), loc: Loc::default() }
    }
}

/// A jump to a block, with a value for each of its parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    pub to: Block,
    pub args: Vec<Value>,
}

impl From<Block> for Edge {
    fn from(to: Block) -> Self {
        Self { to, args: Vec::new() }
    }
}

/// One edge into a block: the block that it leaves, and its index in that block's terminator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Incoming {
    pub from: Block,
    pub edge: u32,
}

/// The kind of a [`Terminator`], which says what its operand and edges mean.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Exit {
    /// One edge.
    Jump,
    /// Two edges: for a true operand, then for a false one.
    Branch,
    /// The default edge, then an edge for each of these values of the operand.
    Switch(Box<[u64]>),
    /// Returns the operand, if there is one.
    Return,
    #[default]
    Unreachable,
}

/// What `llvm.loop` metadata on a back edge asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LoopHint {
    #[default]
    None,
    Unroll,
    DontUnroll,
}

/// How a block ends.
#[derive(Clone, Debug, Default)]
pub struct Terminator {
    pub exit: Exit,
    pub operand: Option<Value>,
    pub edges: SmallVec<[Edge; 2]>,
    pub hint: LoopHint,
    pub loc: Loc,
}

impl Terminator {
    pub fn jump(edge: impl Into<Edge>) -> Self {
        Self { exit: Exit::Jump, edges: smallvec::smallvec![edge.into()], ..Self::default() }
    }

    pub fn branch(condition: Value, yes: impl Into<Edge>, no: impl Into<Edge>) -> Self {
        let edges = [yes.into(), no.into()].into();
        Self { exit: Exit::Branch, operand: Some(condition), edges, ..Self::default() }
    }

    pub fn switch(
        value: Value,
        default: Edge,
        cases: impl IntoIterator<Item = (u64, Edge)>,
    ) -> Self {
        let mut edges: SmallVec<_> = smallvec::smallvec![default];
        let mut values = Vec::new();
        for (value, edge) in cases {
            values.push(value);
            edges.push(edge);
        }
        Self { exit: Exit::Switch(values.into()), operand: Some(value), edges, ..Self::default() }
    }

    pub fn ret(value: Option<Value>) -> Self {
        Self { exit: Exit::Return, operand: value, ..Self::default() }
    }

    /// Becomes an unconditional jump, keeping the source location and the loop hint.
    pub fn become_jump(&mut self, edge: Edge) {
        *self = Self { hint: self.hint, loc: self.loc, ..Self::jump(edge) };
    }

    pub fn successors(&self) -> impl Iterator<Item = Block> + '_ {
        self.edges.iter().map(|edge| edge.to)
    }

    /// The operand and the arguments of every edge.
    pub fn uses(&self) -> impl Iterator<Item = Value> + '_ {
        self.operand.iter().chain(self.edges.iter().flat_map(|edge| &edge.args)).copied()
    }

    pub fn uses_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.operand.iter_mut().chain(self.edges.iter_mut().flat_map(|edge| &mut edge.args))
    }
}

/// SPIR-V's merge instruction: the selection or loop that a block heads, and where it ends. Set
/// once control flow is structured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Merge {
    Selection(Block),
    Loop { merge: Block, continue_target: Block, hint: LoopHint },
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    pub params: Vec<Inst>,
    pub insts: Vec<Inst>,
    pub terminator: Terminator,
    pub merge: Option<Merge>,
}

/// A function's code. Blocks that the entry does not reach, and instructions that no block lists,
/// are garbage that every pass ignores.
#[derive(Clone, Debug)]
pub struct Body {
    pub insts: PrimaryMap<Inst, InstData>,
    pub blocks: PrimaryMap<Block, BlockData>,
    pub ssa_variables: PrimaryMap<SsaVariable, Type>,
    /// The blocks in the order in which to emit them. Empty until control flow is structured.
    pub order: Vec<Block>,
}

/// A body with an empty entry block.
impl Default for Body {
    fn default() -> Self {
        let blocks = [BlockData::default()].into_iter().collect();
        Self {
            insts: PrimaryMap::new(),
            blocks,
            ssa_variables: PrimaryMap::new(),
            order: Vec::new(),
        }
    }
}

impl Body {
    /// A table with this value for each instruction. It is much faster to fill than one that grows
    /// an entry at a time.
    pub fn table<T: Clone>(&self, default: T) -> SecondaryMap<Inst, T> {
        let mut table = SecondaryMap::with_default(default);
        table.resize(self.insts.len());
        table
    }

    pub fn add_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    pub fn add_param(&mut self, block: Block, ty: Type) -> Inst {
        let param = self.insts.push(InstData::new(Op::Param, ty, &[]));
        self[block].params.push(param);
        param
    }

    /// Adds an instruction to the end of a block, exactly as given.
    pub fn append(&mut self, block: Block, data: InstData) -> Inst {
        let inst = self.insts.push(data);
        self[block].insts.push(inst);
        inst
    }

    /// Makes every use of `inst` mean `value`, once [`Self::resolve_aliases`] has run.
    pub fn replace(&mut self, inst: Inst, value: Value) {
        let value = self.resolve(value);
        debug_assert_ne!(value, inst.into());
        self[inst].op = Op::Alias;
        self[inst].args = Values::from_slice(&[value]);
    }

    /// The value that a chain of aliases ends in. Shortens the chain.
    #[inline]
    pub fn resolve(&mut self, value: Value) -> Value {
        if self.is_alias(value) { self.follow_aliases(value) } else { value }
    }

    fn is_alias(&self, value: Value) -> bool {
        self.def(value).is_some_and(|def| matches!(def.op, Op::Alias))
    }

    fn follow_aliases(&mut self, value: Value) -> Value {
        let mut end = value;
        while let Value::Inst(inst) = end
            && matches!(self[inst].op, Op::Alias)
        {
            end = self[inst].args[0];
        }
        let mut link = value;
        while let Value::Inst(inst) = link
            && link != end
        {
            link = std::mem::replace(&mut self[inst].args[0], end);
        }
        end
    }

    /// Resolves the operands of one instruction.
    pub fn resolve_args(&mut self, inst: Inst) {
        let Some(first) = self[inst].args.iter().position(|&arg| self.is_alias(arg)) else {
            return;
        };
        for index in first..self[inst].args.len() {
            self[inst].args[index] = self.resolve(self[inst].args[index]);
        }
    }

    /// Points every use past the aliases, and takes them out of the instruction lists.
    pub fn resolve_aliases(&mut self) {
        for block in self.blocks.keys() {
            let mut insts = std::mem::take(&mut self[block].insts);
            insts.retain(|&inst| {
                self.resolve_args(inst);
                !matches!(self[inst].op, Op::Alias)
            });
            self[block].insts = insts;
            let end = &self[block].terminator;
            let has_alias = |edge: &Edge| edge.args.iter().any(|&arg| self.is_alias(arg));
            if end.operand.is_some_and(|it| self.is_alias(it)) || end.edges.iter().any(has_alias) {
                let mut end = std::mem::take(&mut self[block].terminator);
                end.uses_mut().for_each(|value| *value = self.resolve(*value));
                self[block].terminator = end;
            }
        }
    }

    pub fn edge(&self, incoming: Incoming) -> &Edge {
        &self[incoming.from].terminator.edges[incoming.edge as usize]
    }

    /// The instruction that defines a value, unless it is a constant.
    pub fn def(&self, value: Value) -> Option<&InstData> {
        value.as_inst().map(|inst| &self[inst])
    }
}

macro_rules! index {
    ($id:ty, $data:ty, $table:ident) => {
        impl Index<$id> for Body {
            type Output = $data;

            fn index(&self, id: $id) -> &$data {
                &self.$table[id]
            }
        }

        impl IndexMut<$id> for Body {
            fn index_mut(&mut self, id: $id) -> &mut $data {
                &mut self.$table[id]
            }
        }
    };
}

index!(Inst, InstData, insts);
index!(Block, BlockData, blocks);
