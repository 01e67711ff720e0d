//! A view of one function of a module: its blocks, edges and dominators, and what defines each id.

use rspirv::dr::{Function, Instruction, Module, Operand};
use spirv::{BuiltIn, Decoration, Op, StorageClass, Word};
use std::collections::BTreeMap;
use std::ops::Range;

pub struct Block<'m> {
    pub label: Word,
    pub instructions: &'m [Instruction],
    /// Blocks are named by their positions in [`Code::blocks`].
    pub successors: Vec<usize>,
    pub predecessors: Vec<usize>,
    pub dominator: usize,
    /// The numbers of the blocks that it dominates, in a preorder of the dominator tree.
    pub subtree: Range<usize>,
}

pub struct Code<'m> {
    /// The reachable blocks. A construct's blocks stand together before its merge block, and only
    /// the back edge of a loop leads to an earlier block.
    pub blocks: Vec<Block<'m>>,
    definitions: Vec<Option<&'m Instruction>>,
    /// The block that has each label, or that defines each value.
    homes: Vec<Option<usize>>,
    built_ins: Vec<Option<BuiltIn>>,
    spec_ids: Vec<Option<u32>>,
    names: Vec<&'m str>,
    /// For each variable in workgroup memory that has an offset, the first that has the same.
    first_views: BTreeMap<Word, Word>,
}

/// The ids among an instruction's operands, without its type and result.
pub fn ids(inst: &Instruction) -> impl Iterator<Item = Word> + '_ {
    inst.operands.iter().filter_map(Operand::id_ref_any)
}

/// The id operand at a position among the ids; 0, which nothing defines, if there is none.
pub fn id(inst: &Instruction, position: usize) -> Word {
    ids(inst).nth(position).unwrap_or(0)
}

pub fn is_atomic(inst: &Instruction) -> bool {
    inst.class.opname.starts_with("Atomic")
}

impl<'m> Block<'m> {
    pub fn terminator(&self) -> &'m Instruction {
        self.instructions.last().expect("the loader ends each block with a terminator")
    }

    pub fn phis(&self) -> impl Iterator<Item = &'m Instruction> + use<'m> {
        self.instructions.iter().take_while(|inst| inst.class.opcode == Op::Phi)
    }

    /// The value that decides where the block leads.
    pub fn condition(&self) -> Option<Word> {
        let end = self.terminator();
        matches!(end.class.opcode, Op::BranchConditional | Op::Switch).then(|| id(end, 0))
    }
}

impl<'m> Code<'m> {
    pub fn new(module: &'m Module, function: &'m Function) -> Self {
        let bound = module.header.as_ref().map_or(0, |header| header.bound as usize);
        let mut code = Self {
            blocks: Vec::new(),
            definitions: vec![None; bound],
            homes: vec![None; bound],
            built_ins: vec![None; bound],
            spec_ids: vec![None; bound],
            names: vec![""; bound],
            first_views: BTreeMap::new(),
        };
        for inst in module.global_inst_iter().chain(function.all_inst_iter()) {
            code.declare(inst);
        }
        code.match_views(module);
        code.link(&function.blocks);
        code.find_dominators();
        code
    }

    fn declare(&mut self, inst: &'m Instruction) {
        let target = id(inst, 0) as usize;
        match (inst.class.opcode, inst.result_id, &inst.operands[..]) {
            (_, Some(result), _) => self.definitions[result as usize] = Some(inst),
            (Op::Name, _, [_, Operand::LiteralString(name)]) => self.names[target] = name,
            (Op::Decorate, _, [_, _, Operand::BuiltIn(it)]) => self.built_ins[target] = Some(*it),
            (_, _, [_, Operand::Decoration(Decoration::SpecId), Operand::LiteralBit32(it)]) => {
                self.spec_ids[target] = Some(*it);
            }
            _ => {}
        }
    }

    fn match_views(&mut self, module: &Module) {
        let offset = |inst: &Instruction| match inst.operands[..] {
            [
                Operand::IdRef(block),
                _,
                Operand::Decoration(Decoration::Offset),
                Operand::LiteralBit32(at),
            ] => Some((block, at)),
            _ => None,
        };
        let (offsets, mut firsts) =
            (BTreeMap::from_iter(module.annotations.iter().filter_map(offset)), BTreeMap::new());
        for variable in module.types_global_values.iter().filter_map(|it| it.result_id) {
            if self.storage_class(variable) == Some(StorageClass::Workgroup)
                && let Some(offset) =
                    self.pointee(variable).and_then(|it| offsets.get(&it.result_id?))
            {
                self.first_views.insert(variable, *firsts.entry(offset).or_insert(variable));
            }
        }
    }

    /// The variable that stands for all those which show the same memory as this one.
    pub fn first_view(&self, variable: Word) -> Word {
        self.first_views.get(&variable).copied().unwrap_or(variable)
    }

    /// Orders the blocks by a search that takes a header's merge block and continue target first,
    /// which puts them last in reverse postorder.
    fn link(&mut self, blocks: &'m [rspirv::dr::Block]) {
        let mut unseen = vec![None; self.homes.len()];
        for block in blocks {
            unseen[block.label_id().unwrap_or(0) as usize] = Some(block);
        }
        let is_label = |&it: &Word| self.opcode(it) == Op::Label;
        let ends = |block: &'m rspirv::dr::Block| {
            let is_merge = |inst: &Instruction| {
                matches!(inst.class.opcode, Op::LoopMerge | Op::SelectionMerge)
            };
            let last = block.instructions.len() - 1;
            let merges = block.instructions[..last].last().is_some_and(is_merge);
            block.instructions[last - usize::from(merges)..].iter().flat_map(ids).filter(is_label)
        };
        let mut postorder = Vec::new();
        let mut stack = Vec::from_iter(blocks.first().map(|entry| (entry, ends(entry))));
        while let Some((block, targets)) = stack.last_mut() {
            match targets.next().map(|label| unseen[label as usize].take()) {
                Some(Some(next)) => stack.push((next, ends(next))),
                Some(None) => {}
                None => {
                    postorder.push(*block);
                    stack.pop();
                }
            }
        }
        drop(stack);
        let mut reached = vec![false; self.homes.len()];
        let mut targets = Vec::new();
        for block in postorder.into_iter().rev() {
            let (label, instructions) = (block.label_id().unwrap_or(0), &block.instructions[..]);
            if !reached[label as usize] && !self.blocks.is_empty() {
                continue;
            }
            let (successors, predecessors) = Default::default();
            let block = Block {
                label,
                instructions,
                successors,
                predecessors,
                dominator: 0,
                subtree: 0..1,
            };
            let labels: Vec<_> =
                ids(block.terminator()).filter(|&it| self.opcode(it) == Op::Label).collect();
            labels.iter().for_each(|&label| reached[label as usize] = true);
            targets.push(labels);
            for defined in instructions.iter().filter_map(|inst| inst.result_id).chain([label]) {
                self.homes[defined as usize] = Some(self.blocks.len());
            }
            self.blocks.push(block);
        }
        for (from, labels) in targets.into_iter().enumerate() {
            for to in labels.into_iter().filter_map(|label| self.homes[label as usize]) {
                if self.blocks[to].predecessors.last() != Some(&from) {
                    self.blocks[to].predecessors.push(from);
                    self.blocks[from].successors.push(to);
                }
            }
        }
    }

    /// Structured control flow is reducible, so a block's dominator is the nearest common one of its
    /// forward predecessors. Taking the last of those first keeps each climb short.
    fn find_dominators(&mut self) {
        let blocks = &mut self.blocks;
        for at in 1..blocks.len() {
            let forward = blocks[at].predecessors.iter().rev().copied().filter(|&from| from < at);
            let common = forward.reduce(|mut a, mut b| {
                while a != b {
                    (a, b) = (a.min(b), blocks[a.max(b)].dominator);
                }
                a
            });
            blocks[at].dominator = common.unwrap_or(0);
        }
        for at in (1..blocks.len()).rev() {
            let (above, size) = (blocks[at].dominator, blocks[at].subtree.len());
            blocks[above].subtree.end += size;
        }
        let mut next_free = vec![1; blocks.len()];
        for at in 1..blocks.len() {
            let (start, size) = (next_free[blocks[at].dominator], blocks[at].subtree.len());
            next_free[blocks[at].dominator] += size;
            (blocks[at].subtree, next_free[at]) = (start..start + size, start + 1);
        }
    }

    pub fn dominates(&self, above: usize, below: usize) -> bool {
        self.blocks[above].subtree.contains(&self.blocks[below].subtree.start)
    }

    /// A block, and then its dominators from the nearest up.
    pub fn dominators(&self, block: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(block), |&at| (at > 0).then(|| self.blocks[at].dominator))
    }

    /// The source of the back edge, if the block heads a loop.
    pub fn latch(&self, header: usize) -> Option<usize> {
        self.blocks[header].predecessors.last().copied().filter(|&from| from >= header)
    }

    /// The condition of the two-way branch that an edge leaves, and its value on that edge.
    pub fn edge_condition(&self, from: usize, to: usize) -> Option<(Word, bool)> {
        let end = self.blocks[from].terminator();
        (end.class.opcode == Op::BranchConditional && id(end, 1) != id(end, 2))
            .then(|| (id(end, 0), id(end, 1) == self.blocks[to].label))
    }

    /// The same, for the edge into a block that has no other.
    pub fn entry_condition(&self, block: usize) -> Option<(Word, bool)> {
        let &[only] = &self.blocks[block].predecessors[..] else { return None };
        self.edge_condition(only, block)
    }

    /// A phi's values, each with the reachable block that it comes from.
    pub fn arguments(&self, phi: &'m Instruction) -> impl Iterator<Item = (Word, usize)> + '_ {
        let pairs = phi.operands.as_chunks().0.iter();
        pairs.filter_map(|[value, label]| {
            Some((value.id_ref_any()?, self.home(label.id_ref_any()?)?))
        })
    }

    pub fn argument(&self, phi: &'m Instruction, from: usize) -> Word {
        self.arguments(phi).find(|pair| pair.1 == from).map_or(0, |pair| pair.0)
    }

    /// The instructions, each with its block.
    pub fn instructions(&self) -> impl Iterator<Item = (usize, &'m Instruction)> + '_ {
        let blocks = self.blocks.iter().enumerate();
        blocks.flat_map(|(at, block)| block.instructions.iter().map(move |inst| (at, inst)))
    }

    /// One more than the greatest id.
    pub fn bound(&self) -> usize {
        self.definitions.len()
    }

    pub fn definition(&self, value: Word) -> Option<&'m Instruction> {
        self.definitions[value as usize]
    }

    /// The definition of a value, if it has this opcode.
    pub fn defined_by(&self, value: Word, opcode: Op) -> Option<&'m Instruction> {
        self.definition(value).filter(|inst| inst.class.opcode == opcode)
    }

    pub fn opcode(&self, value: Word) -> Op {
        self.definition(value).map_or(Op::Nop, |inst| inst.class.opcode)
    }

    pub fn home(&self, value: Word) -> Option<usize> {
        self.homes[value as usize]
    }

    pub fn built_in(&self, variable: Word) -> Option<BuiltIn> {
        self.built_ins[variable as usize]
    }

    pub fn spec_id(&self, constant: Word) -> Option<u32> {
        self.spec_ids[constant as usize]
    }

    pub fn name(&self, variable: Word) -> &'m str {
        self.names[variable as usize]
    }

    pub fn type_of(&self, value: Word) -> Option<&'m Instruction> {
        self.definition(self.definition(value)?.result_type?)
    }

    /// The width of a scalar integer.
    pub fn width(&self, value: Word) -> Option<u32> {
        let ty = self.type_of(value).filter(|ty| ty.class.opcode == Op::TypeInt)?;
        Some(ty.operands[0].unwrap_literal_bit32())
    }

    /// The bits of a scalar constant. True is 1.
    pub fn constant(&self, value: Word) -> Option<u64> {
        let inst = self.definition(value)?;
        match (inst.class.opcode, &inst.operands[..]) {
            (Op::ConstantTrue, _) => Some(1),
            (Op::ConstantFalse | Op::ConstantNull, _) => Some(0),
            (Op::Constant, &[Operand::LiteralBit32(bits)]) => Some(bits.into()),
            (Op::Constant, &[Operand::LiteralBit64(bits)]) => Some(bits),
            _ => None,
        }
    }

    /// The Boolean that a value is the opposite of.
    pub fn negated(&self, value: Word) -> Option<Word> {
        let inst = self.definition(value)?;
        let opcode = inst.class.opcode;
        (opcode == Op::LogicalNot
            || opcode == Op::LogicalNotEqual && self.constant(id(inst, 1)) == Some(1))
        .then(|| id(inst, 0))
    }

    /// The variable that a pointer leads into, or else the pointer itself.
    pub fn root(&self, mut pointer: Word) -> Word {
        while let Some(chain) = self.defined_by(pointer, Op::AccessChain) {
            pointer = id(chain, 0);
        }
        pointer
    }

    pub fn storage_class(&self, pointer: Word) -> Option<StorageClass> {
        match self.type_of(pointer)?.operands.first()? {
            Operand::StorageClass(class) => Some(*class),
            _ => None,
        }
    }

    /// Whether a pointer leads into memory that only its own invocation reaches.
    pub fn is_own(&self, pointer: Word) -> bool {
        matches!(self.storage_class(pointer), Some(StorageClass::Function | StorageClass::Private))
    }

    /// The type that a pointer points to.
    pub fn pointee(&self, pointer: Word) -> Option<&'m Instruction> {
        self.definition(id(self.type_of(pointer)?, 0))
    }
}
