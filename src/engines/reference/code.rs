//! A module laid out for running: a register for each value and an object for each variable.
//!
//! No instruction is changed or folded. Every function's registers and variables have one fixed
//! place, and [`super::frames`] says how recursive calls share it.

mod tails;

use super::addresses::{address, local_address};
use super::cell::Cell;
use super::order::{BlockOrder, barrier_functions};
use crate::air::rays::IntersectionFunction;
use crate::air::{self, EntryPoint};
use crate::analysis::recursion::CallGraph;
use crate::error::{Error, Result};
use crate::interface::Options;
use crate::ir::*;
use crate::limits;
use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::SmallVec;
use tails::Tails;

/// The most registers of a SIMD-group.
pub const REGISTERS: u64 = 1 << 24;

/// Where a value's scalars lie among a SIMD-group's registers.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    base: u32,
    /// The SIMD-group's width, or 1 for a constant, which all lanes share.
    stride: u32,
    /// How many scalars it has.
    pub parts: u32,
    pub ty: Type,
    /// The width of each, unless it is an aggregate.
    pub width: u32,
    pub format: Option<Float>,
}

impl Operand {
    const NONE: Self =
        Self { base: 0, stride: 1, parts: 0, ty: Type::VOID, width: 0, format: None };

    /// The same, with no more than its first `parts` scalars.
    pub fn first(self, parts: u32) -> Self {
        Self { parts: self.parts.min(parts), ..self }
    }

    #[inline]
    pub fn register(self, part: u32, lane: u32) -> usize {
        (self.base + part * self.stride + (lane & (self.stride - 1))) as usize
    }
}

/// An instruction, with a call to a declared function decoded.
#[derive(Clone, Debug)]
pub struct Step {
    pub op: Op,
    pub flags: Flags,
    pub result: Operand,
    pub args: SmallVec<[Operand; 3]>,
    /// Whether anything reads the result.
    pub used: bool,
    pub loc: Loc,
}

/// The steps of a block and the operands of its terminator.
#[derive(Clone, Debug, Default)]
pub struct BlockCode {
    pub params: Vec<Operand>,
    pub steps: Vec<Step>,
    pub operand: Option<Operand>,
    pub edges: Vec<Vec<Operand>>,
}

/// One function, laid out for running.
#[derive(Default)]
pub struct FunctionCode {
    pub blocks: SecondaryMap<Block, BlockCode>,
    pub order: BlockOrder,
    /// For each parameter passed by value, the address of the callee's copy and its size.
    pub copies: Vec<Option<(u64, u64)>>,
    pub registers: std::ops::Range<usize>,
    /// If it is in a cycle of calls, the depth that is proved or stated for that.
    pub depth: Option<u32>,
}

/// A scalar of a value in memory.
#[derive(Clone, Copy, Debug)]
pub struct Leaf {
    pub offset: u64,
    pub ty: Type,
    pub width: u32,
}

/// A global, an `alloca`, or a copy of an argument.
#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub size: u64,
    pub global: Option<GlobalId>,
    /// How many calls of its function can be in progress at once.
    pub activations: u32,
    /// It is a tensor's storage. Its `alloca` gives the count of its elements when it first runs,
    /// and `size` is that of one.
    pub is_deferred: bool,
}

/// A part of a global's initial value.
#[derive(Clone, Copy, Debug)]
pub enum Piece {
    Constant(Operand),
    /// This many zero bytes.
    Zeros(u64),
}

/// An entry point and all that it can call, laid out once for any number of runs.
pub struct Code<'m> {
    pub module: &'m Module,
    pub entry: &'m EntryPoint,
    pub width: u32,
    pub graph: CallGraph,
    /// Indexed by function; empty for one that nothing calls.
    routines: Vec<FunctionCode>,
    /// The constants' registers, which come first, and the steps that compute some of them.
    pub constants: Vec<Cell>,
    pub constant_steps: Vec<Step>,
    pub registers: usize,
    /// Memory object 0 is null, and the globals follow in their order.
    pub variables: Vec<Variable>,
    /// Each global's defined contents, by offset.
    pub initial: SecondaryMap<GlobalId, Vec<(u64, Piece)>>,
    pub initialisers: Vec<FunctionId>,
    /// Those that a table can hold, in the order of their ids.
    pub intersection_functions: Vec<IntersectionFunction>,
    /// Whether the module asks for the size of some tensor's storage.
    sizes_tensors: bool,
    parts: SecondaryMap<Type, u32>,
    leaves: SecondaryMap<Type, Vec<Leaf>>,
    operands: SecondaryMap<Const, Option<Operand>>,
}

pub fn object_of(global: GlobalId) -> usize {
    global.as_u32() as usize + 1
}

impl<'m> Code<'m> {
    pub fn new(module: &'m Module, entry: &'m EntryPoint, options: &Options) -> Result<Self> {
        let width = options.tuning.simd_width();
        if !width.is_power_of_two() || !(4..=64).contains(&width) {
            return Err(Error::usage(format!("a SIMD-group cannot have {width} lanes")));
        }
        let (globals, initialisers) = (module.globals.iter(), air::initialisers(module)?);
        let intersects = module.functions.values().any(|it| is_intersector(module, it));
        let intersection_functions =
            if intersects { air::rays::intersection_functions(module)? } else { Vec::new() };
        let in_tables = Vec::from_iter(intersection_functions.iter().map(|it| it.function));
        let roots = [&initialisers[..], &[entry.function]].concat();
        let graph = CallGraph::new(module, &[&roots[..], &in_tables].concat());
        let mut code = Self {
            module,
            entry,
            width,
            graph,
            routines: module.functions.keys().map(|_| FunctionCode::default()).collect(),
            constants: Vec::new(),
            constant_steps: Vec::new(),
            registers: 0,
            variables: [Variable { size: 0, global: None, activations: 1, is_deferred: false }]
                .into_iter()
                .chain(globals.map(|(id, g)| Variable {
                    size: module.types.size(g.ty),
                    global: Some(id),
                    activations: 1,
                    is_deferred: false,
                }))
                .collect(),
            initial: SecondaryMap::new(),
            initialisers,
            intersection_functions,
            sizes_tensors: module.functions.values().any(|it| is_size_query(module, it)),
            parts: count_parts(module),
            leaves: SecondaryMap::new(),
            operands: SecondaryMap::new(),
        };
        for (id, global) in module.globals.iter().filter(|(_, g)| !g.name.starts_with("llvm.")) {
            if let Some(initial) = air::initial_value(module, global) {
                code.flatten(id, initial, 0)?;
            }
        }
        let barriers = barrier_functions(module);
        let mut functions = code.gather_constants(in_tables, &barriers)?;
        functions.iter().try_for_each(|&function| code.check_traces_nothing(function))?;
        functions.extend(code.gather_constants(roots, &barriers)?);
        code.registers = code.constants.len();
        for function in functions {
            code.lay_out(function, options.max_call_depth)?;
        }
        match code.variables.iter().find(|place| place.size > limits::OBJECT_BYTES) {
            Some(place) => Err(Error::limit(format!("a variable of {} bytes", place.size))),
            None => Ok(code),
        }
    }

    pub fn routine(&self, function: FunctionId) -> &FunctionCode {
        &self.routines[function.as_u32() as usize]
    }

    pub fn body(&self, function: FunctionId) -> &'m Body {
        self.module.functions[function].body.as_ref().expect("only definitions are run")
    }

    /// The scalars of an operand, in memory.
    pub fn leaves(&self, operand: Operand) -> &[Leaf] {
        &self.leaves[operand.ty][..operand.parts as usize]
    }

    /// How many scalars a type has.
    pub fn parts(&self, ty: Type) -> u32 {
        self.parts[ty]
    }

    /// Which of an aggregate's scalars is the first of its part `index`.
    pub fn first_part(&self, ty: Type, index: u32) -> u32 {
        match &self.module.types[ty] {
            TypeData::Struct { fields, .. } => {
                fields[..index as usize].iter().map(|&field| self.parts[field]).sum()
            }
            &TypeData::Array(element, _) => index * self.parts[element],
            _ => index,
        }
    }

    /// Refuses an intersector in a function that an intersector can call, as Metal does.
    fn check_traces_nothing(&self, function: FunctionId) -> Result<()> {
        let (module, mut insts) = (self.module, self.body(function).insts.values());
        let intersects = |data: &&InstData| matches!(data.op, Op::Call(callee) if is_intersector(module, &module.functions[callee]));
        let refusal = || Error::unsupported("an intersection function that traces a ray");
        insts.find(intersects).map_or(Ok(()), |data| Err(refusal().at(data.loc)))
    }

    /// Finds the functions that these reach and that are not yet known, and gives their constants
    /// registers.
    fn gather_constants(
        &mut self,
        mut work: Vec<FunctionId>,
        barriers: &EntitySet<FunctionId>,
    ) -> Result<Vec<FunctionId>> {
        let mut found = Vec::new();
        while let Some(function) = work.pop() {
            let Some(body) = &self.module.functions[function].body else { continue };
            if !self.routine(function).order.blocks.is_empty() {
                continue;
            }
            let order = BlockOrder::new(body, barriers);
            for &block in &order.blocks {
                for value in uses(body, block) {
                    value.as_const().map(|constant| self.constant(constant)).transpose()?;
                }
                work.extend(body[block].insts.iter().filter_map(|&inst| match body[inst].op {
                    Op::Call(callee) => Some(callee),
                    _ => None,
                }));
            }
            self.routines[function.as_u32() as usize].order = order;
            found.push(function);
        }
        Ok(found)
    }

    fn flatten(&mut self, global: GlobalId, constant: Const, offset: u64) -> Result<()> {
        let Module { types, consts, .. } = self.module;
        let ty = consts.ty(constant);
        let piece = match &consts[constant] {
            ConstData::Undef => return Ok(()),
            ConstData::Zero => Piece::Zeros(types.size(ty)),
            ConstData::Parts(parts) if types.is_aggregate(ty) => {
                let mut places = parts.iter().zip(types.parts(ty));
                return places
                    .try_for_each(|(&part, (_, at))| self.flatten(global, part, offset + at));
            }
            _ => Piece::Constant(self.constant(constant)?),
        };
        self.initial[global].push((offset, piece));
        Ok(())
    }

    /// A constant's registers. The readers bound the depth of constants.
    fn constant(&mut self, constant: Const) -> Result<Operand> {
        if let Some(operand) = self.operands[constant] {
            return Ok(operand);
        }
        let consts = &self.module.consts;
        if let ConstData::Global(global) = consts[constant]
            && let Global { name, space: Space(space @ 4..), loc, .. } =
                &self.module.globals[global]
        {
            let message = format!("a global in address space {space}: `{name}`");
            return Err(Error::unsupported(message).at(*loc));
        }
        let result = self.operand(consts.ty(constant), self.constants.len(), 1)?;
        let leaves = self.leaves[result.ty].iter();
        self.constants.extend(leaves.map(|leaf| match consts[constant] {
            ConstData::Bits(bits) => Cell::exact(bits),
            ConstData::Global(global) => Cell::exact(match self.module.globals[global].space {
                Space::THREAD | Space::THREADGROUP => local_address(object_of(global)),
                _ => address(object_of(global)),
            }),
            ConstData::Zero => Cell::exact(0),
            _ => Cell::undefined(leaf.width),
        }));
        let computed = match &consts[constant] {
            ConstData::Parts(parts) => Some((Op::Construct, parts)),
            ConstData::Expr(op, args) => Some((*op, args)),
            _ => None,
        };
        if let Some((op, args)) = computed {
            let args = args.iter().map(|&arg| self.constant(arg)).collect::<Result<_>>()?;
            let (flags, loc) = (Flags::empty(), Loc::default());
            self.constant_steps.push(Step { op, flags, result, args, used: true, loc });
        }
        self.operands[constant] = Some(result);
        Ok(result)
    }

    fn operand(&mut self, ty: Type, base: usize, stride: u32) -> Result<Operand> {
        let (types, parts) = (&self.module.types, self.parts[ty]);
        if base as u64 + u64::from(parts) * u64::from(stride) > REGISTERS {
            return Err(Error::limit("too many values for the reference engine"));
        }
        let mut work = if self.leaves[ty].is_empty() && parts > 0 { vec![(ty, 0)] } else { vec![] };
        while let Some((part, offset)) = work.pop() {
            if types.is_aggregate(part) || types.is_vector(part) {
                let start = work.len();
                work.extend(types.parts(part).map(|(inner, at)| (inner, offset + at)));
                work[start..].reverse();
            } else if self.parts[part] > 0 {
                self.leaves[ty].push(Leaf { offset, ty: part, width: types.bits(part) });
            }
        }
        let (width, format) = (types.bits(ty), types.float(ty));
        Ok(Operand { base: base as u32, stride, parts, ty, width, format })
    }

    fn lay_out(&mut self, function: FunctionId, stated_depth: Option<u32>) -> Result<()> {
        let (module, body) = (self.module, self.body(function));
        let mut routine = std::mem::take(&mut self.routines[function.as_u32() as usize]);
        let first = self.registers;
        let (operands, used) = self.assign_registers(body, &routine.order.blocks)?;
        routine.registers = first..self.registers;
        routine.depth = self.graph.cycle(function).and_then(|cycle| cycle.depth(stated_depth));
        let activations = routine.depth.filter(|&it| it <= limits::CALL_DEPTH).unwrap_or(1);
        for &block in &routine.order.blocks {
            let data = &body[block];
            let find = |code: &Self, value: Value| match value {
                Value::Inst(inst) => operands[inst],
                Value::Const(constant) => code.operands[constant].expect("it was gathered"),
            };
            let mut steps = Vec::with_capacity(data.insts.len());
            for &inst in &data.insts {
                let InstData { op, ref args, flags, loc, .. } = body[inst];
                let op = match op {
                    Op::Call(callee) if module.functions[callee].body.is_none() => {
                        air::decode(&module.types, &module.functions[callee])
                            .map_or(op, Op::Intrinsic)
                    }
                    Op::Alloca { ty, .. }
                        if self.sizes_tensors || module.bits(args[0]).is_some() =>
                    {
                        let count = module.bits(args[0]);
                        let size = module.types.size(ty).saturating_mul(count.unwrap_or(1));
                        let object = self.add_variable(size, activations);
                        self.variables[object].is_deferred = count.is_none();
                        Op::Object(Object::from_u32(object as u32))
                    }
                    op => op,
                };
                let args = args.iter().map(|&arg| find(self, arg)).collect();
                steps.push(Step { op, flags, result: operands[inst], args, used: used[inst], loc });
            }
            let edge = |edge: &Edge| {
                let args = edge.args.iter().zip(&body[edge.to].params);
                args.map(|(&arg, &param)| find(self, arg).first(operands[param].parts)).collect()
            };
            routine.blocks[block] = BlockCode {
                params: data.params.iter().map(|&param| operands[param]).collect(),
                steps,
                operand: data.terminator.operand.map(|value| find(self, value)),
                edges: data.terminator.edges.iter().map(edge).collect(),
            };
        }
        for param in &module.functions[function].params {
            let size = param.by_value.map(|ty| module.types.size(ty));
            let copy = |size| (local_address(self.add_variable(size, activations)), size);
            routine.copies.push(size.map(copy));
        }
        self.routines[function.as_u32() as usize] = routine;
        Ok(())
    }

    fn add_variable(&mut self, size: u64, activations: u32) -> usize {
        self.variables.push(Variable { size, global: None, activations, is_deferred: false });
        self.variables.len() - 1
    }

    /// Values that no other block reads share their registers with those of other blocks. A matrix
    /// has registers only for its cells, where nothing could tell.
    fn assign_registers(
        &mut self,
        body: &Body,
        blocks: &[Block],
    ) -> Result<(SecondaryMap<Inst, Operand>, SecondaryMap<Inst, bool>)> {
        let mut home = SecondaryMap::<Inst, Option<Block>>::new();
        let mut used = SecondaryMap::new();
        for &block in blocks {
            body[block].insts.iter().for_each(|&inst| home[inst] = Some(block));
            for inst in uses(body, block).filter_map(Value::as_inst) {
                used[inst] = true;
                home[inst] = home[inst].filter(|&home| home == block);
            }
        }
        let mut operands = SecondaryMap::with_default(Operand::NONE);
        let tails = Tails::new(self.module, body);
        for local in [false, true] {
            let start = self.registers;
            for &block in blocks {
                let mut next = if local { start } else { self.registers };
                for &inst in body[block].params.iter().chain(&body[block].insts) {
                    if home[inst].is_some() == local {
                        let whole = self.operand(body[inst].ty, next, self.width)?;
                        let is_short = tails.is_short_value(inst);
                        operands[inst] =
                            if is_short { whole.first(air::MATRIX_CELLS) } else { whole };
                        next += (operands[inst].parts * self.width) as usize;
                    }
                }
                self.registers = self.registers.max(next);
            }
        }
        Ok((operands, used))
    }
}

fn is_intersector(module: &Module, function: &Function) -> bool {
    function.body.is_none()
        && matches!(
            air::decode(&module.types, function),
            Ok(Intrinsic::Ray(RayCall { op: RayOp::Intersect | RayOp::IntersectDirectly, .. }))
        )
}

fn is_size_query(module: &Module, function: &Function) -> bool {
    function.body.is_none()
        && matches!(
            air::decode(&module.types, function),
            Ok(Intrinsic::Tensor(
                TensorCall::Memory(MemoryTensorOp::Size, ..)
                    | TensorCall::Cooperative(CooperativeOp::Size, _)
            ))
        )
}

fn uses(body: &Body, block: Block) -> impl Iterator<Item = Value> {
    let args = body[block].insts.iter().flat_map(|&inst| body[inst].args.iter().copied());
    args.chain(body[block].terminator.uses())
}

/// How many scalars each type has.
fn count_parts(module: &Module) -> SecondaryMap<Type, u32> {
    let types = &module.types;
    let mut parts = SecondaryMap::<Type, u32>::new();
    for ty in types.all() {
        parts[ty] = match types[ty] {
            TypeData::Vector(_, lanes) => lanes,
            TypeData::Array(element, length) => {
                u32::try_from(length).unwrap_or(u32::MAX).saturating_mul(parts[element])
            }
            TypeData::Struct { ref fields, .. } => {
                fields.iter().fold(0, |sum: u32, &field| sum.saturating_add(parts[field]))
            }
            _ => u32::from(types.bits(ty) > 0),
        };
    }
    parts
}

/// The format of an operand that its intrinsic's signature makes a float.
pub fn format_of(operand: Operand) -> Float {
    operand.format.expect("the signature was checked")
}
