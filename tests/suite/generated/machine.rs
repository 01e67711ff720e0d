//! An interpreter of the SPIR-V that generated programs become: a few threads that share no byte,
//! one after another, with hardly any float arithmetic.
//!
//! It runs a module faster than lavapipe compiles one, and forgives less. What SPIR-V leaves
//! undefined is garbage, and an index out of bounds, a misaligned address or a write to a
//! `NonWritable` view is an error.

use super::arithmetic::{self, mask};
use metal2vulkan::engine::Launch;
use metal2vulkan::{DeviceLimits, Shader};
use spirv::{BuiltIn, Decoration, Op, StorageClass};
use std::collections::BTreeMap;

type Outcome<T = ()> = Result<T, String>;
/// The scalars of a value. A pointer is an object's number in the high half, and an offset.
type Scalars = Vec<u64>;

/// A type. Its parts lie one after another, unless it is a pointer.
#[derive(Clone, Copy, Default)]
struct Type {
    /// The width of each scalar, and how many there are.
    bits: u32,
    count: u64,
    /// The type of its parts, or what it points to.
    part: u32,
}

#[derive(Default)]
struct Machine<'a> {
    /// By id: a type, or the type of a value.
    types: Vec<Type>,
    values: Vec<Scalars>,
    decorations: BTreeMap<(u32, u32), u32>,
    objects: Vec<Vec<u8>>,
    /// The variables that each thread has its own copy of, with their operands.
    own: Vec<&'a [u32]>,
    /// The start of the workgroup memory that variables with offsets share.
    laid_out: Option<u64>,
    /// The pointers into views that are `NonWritable`.
    read_only: Vec<bool>,
}

const STEPS: usize = 10_000_000;
const GARBAGE: u64 = 0x9d2c_5680_efc6_13a7;

pub fn run(shader: &Shader, launch: &mut Launch) -> Outcome {
    let (mut code, mut rest) = (Vec::new(), &shader.words[5..]);
    while let Some(&word) = rest.first() {
        let words = rest.split_off(..word as usize >> 16).unwrap();
        code.push((Op::from_u32(word & 0xffff).unwrap(), &words[1..]));
    }
    let Launch { grid, threadgroup, ref threadgroup_memory, .. } = *launch;
    let plan = shader
        .reflection
        .plan(grid, threadgroup, threadgroup_memory, &DeviceLimits::default())
        .unwrap();
    let ids = shader.words[3] as usize;
    let mut machine = Machine {
        types: vec![Type::default(); ids],
        values: vec![Scalars::new(); ids],
        read_only: vec![false; ids],
        objects: [Vec::new()].into_iter().chain(launch.buffers.values().cloned()).collect(),
        ..Machine::default()
    };
    for pointer in &launch.pointers {
        let [holder, target] = [pointer.buffer, pointer.target].map(|it| u64::from(it + 1) << 32);
        let address = target + u64::from(pointer.target_offset);
        machine.write(holder + u64::from(pointer.offset), 64, &[address])?;
    }
    // The entry point is the last function.
    let start = code.iter().rposition(|&(op, _)| op == Op::Function).unwrap() + 1;
    for &(op, words) in code.iter().take_while(|it| it.0 != Op::Function) {
        machine.declare(op, words, &plan[0].specialization, &plan[0].push_constants)?;
    }
    let labels = code.iter().enumerate().filter_map(|(index, &(op, words))| match op {
        Op::Label => Some((words[0], index)),
        Op::Function => Some((words[1], index + 1)),
        _ => None,
    });
    let labels = labels.collect();
    for thread in 0..grid[0] {
        for words in machine.own.clone() {
            machine.allocate(words, thread.into())?;
        }
        machine.thread(&code, start, &labels)?;
    }
    launch.buffers.values_mut().zip(machine.objects.drain(1..)).for_each(|(to, from)| *to = from);
    Ok(())
}

impl<'a> Machine<'a> {
    fn decoration(&self, id: u32, decoration: Decoration) -> Option<u32> {
        self.decorations.get(&(id, decoration as u32)).copied()
    }

    fn ty(&self, id: u32) -> Type {
        self.types[id as usize]
    }

    fn value(&self, id: u32) -> &Scalars {
        &self.values[id as usize]
    }

    /// Gives a value to the instruction whose operands start with its type and its id.
    fn define(&mut self, words: &[u32], scalars: impl Into<Scalars>) {
        let (ty, mut scalars) = (self.ty(words[0]), scalars.into());
        for scalar in &mut scalars {
            *scalar &= mask(ty.bits);
        }
        (self.types[words[1] as usize], self.values[words[1] as usize]) = (ty, scalars);
    }

    fn declare(
        &mut self,
        op: Op,
        words: &'a [u32],
        given: &[(u32, u32)],
        pushed: &[u32],
    ) -> Outcome {
        let row = |part: u32, count: u64| Type {
            bits: self.ty(part).bits,
            count: self.ty(part).count.saturating_mul(count),
            part,
        };
        self.types[words.first().map_or(0, |&id| id as usize)] = match op {
            Op::TypeBool => Type { bits: 1, count: 1, part: 0 },
            Op::TypeInt | Op::TypeFloat => Type { bits: words[1], count: 1, part: 0 },
            Op::TypePointer => Type { bits: 64, count: 1, part: words[2] },
            Op::TypeVector => row(words[1], words[2].into()),
            Op::TypeArray => row(words[1], self.value(words[2])[0]),
            Op::TypeRuntimeArray => row(words[1], 1 << 26),
            Op::TypeStruct => row(words[1], words.len() as u64 - 1),
            _ => return self.declare_value(op, words, given, pushed),
        };
        Ok(())
    }

    fn declare_value(
        &mut self,
        op: Op,
        words: &'a [u32],
        given: &[(u32, u32)],
        pushed: &[u32],
    ) -> Outcome {
        match op {
            Op::Decorate => {
                self.decorations.insert((words[0], words[1]), words.get(2).copied().unwrap_or(0));
            }
            Op::MemberDecorate => {
                _ = self.decorations.insert((words[0], words[2]), *words.last().unwrap())
            }
            Op::Constant | Op::SpecConstant => {
                let id = self.decoration(words[1], Decoration::SpecId);
                let given = given.iter().find(|it| Some(it.0) == id).map(|it| it.1.into());
                let literal = words[2..].iter().rev().fold(0, |all, &it| all << 32 | u64::from(it));
                self.define(words, [given.unwrap_or(literal)]);
            }
            Op::ConstantTrue | Op::ConstantFalse | Op::ConstantNull => {
                let scalar = u64::from(op == Op::ConstantTrue);
                self.define(words, vec![scalar; self.ty(words[0]).count as usize]);
            }
            Op::ConstantComposite | Op::SpecConstantComposite => {
                self.execute(Op::CompositeConstruct, words)?;
            }
            Op::SpecConstantOp => {
                self.execute(
                    Op::from_u32(words[2]).unwrap(),
                    &[&words[..2], &words[3..]].concat(),
                )?;
            }
            Op::Undef => self.execute(op, words)?,
            Op::Variable => match StorageClass::from_u32(words[2]).unwrap() {
                StorageClass::StorageBuffer => {
                    let binding = self.decoration(words[1], Decoration::Binding).unwrap();
                    self.define(words, [u64::from(binding + 1) << 32]);
                    self.read_only[words[1] as usize] =
                        self.decoration(words[1], Decoration::NonWritable).is_some();
                }
                StorageClass::PushConstant => {
                    self.define(words, [(self.objects.len() as u64) << 32]);
                    self.objects.push(pushed.iter().flat_map(|word| word.to_le_bytes()).collect());
                }
                StorageClass::Workgroup => {
                    match self.decoration(self.ty(words[0]).part, Decoration::Offset) {
                        Some(offset) => {
                            let start = self.laid_out_memory();
                            self.define(words, [start + u64::from(offset)]);
                        }
                        None => self.allocate(words, 0)?,
                    }
                }
                _ => self.own.push(words),
            },
            _ => {}
        }
        Ok(())
    }

    fn laid_out_memory(&mut self) -> u64 {
        *self.laid_out.get_or_insert_with(|| {
            self.objects
                .push(vec![GARBAGE as u8; DeviceLimits::default().threadgroup_bytes as usize]);
            (self.objects.len() as u64 - 1) << 32
        })
    }

    fn allocate(&mut self, words: &[u32], thread: u64) -> Outcome {
        let (Type { bits, count, .. }, at) =
            (self.ty(self.ty(words[0]).part), (self.objects.len() as u64) << 32);
        self.objects.push(vec![GARBAGE as u8; count as usize * bits as usize / 8]);
        self.define(words, [at]);
        let built_in = self.decoration(words[1], Decoration::BuiltIn).and_then(BuiltIn::from_u32);
        match (built_in, words.get(3)) {
            (Some(BuiltIn::GlobalInvocationId | BuiltIn::LocalInvocationId), _) => {
                self.write(at, bits, &[thread, 0, 0])
            }
            (Some(BuiltIn::WorkgroupId), _) => self.write(at, bits, &[0; 3]),
            (Some(BuiltIn::SubgroupId), _) => self.write(at, bits, &[0]),
            (Some(BuiltIn::SubgroupLocalInvocationId), _) => self.write(at, bits, &[thread]),
            (Some(other), _) => Err(format!("the machine lacks {other:?}")),
            (None, Some(&initial)) => self.write(at, bits, &self.value(initial).clone()),
            (None, None) => Ok(()),
        }
    }

    fn bytes(&mut self, pointer: u64, length: usize) -> Outcome<&mut [u8]> {
        let (object, offset) =
            (self.objects.get_mut(pointer as usize >> 32), pointer as u32 as usize);
        let bytes = object.and_then(|object| object.get_mut(offset..offset + length));
        bytes.ok_or_else(|| format!("{length} bytes at {pointer:#x} are out of bounds"))
    }

    fn read(&mut self, pointer: u64, Type { bits, count, .. }: Type) -> Outcome<Scalars> {
        let scalar = |bytes: &[u8]| bytes.iter().rev().fold(0, |all, &it| all << 8 | u64::from(it));
        let size = bits as usize / 8;
        Ok(self.bytes(pointer, size * count as usize)?.chunks(size).map(scalar).collect())
    }

    fn write(&mut self, pointer: u64, bits: u32, scalars: &[u64]) -> Outcome {
        let size = bits as usize / 8;
        for (to, scalar) in self.bytes(pointer, size * scalars.len())?.chunks_mut(size).zip(scalars)
        {
            to.copy_from_slice(&scalar.to_le_bytes()[..size]);
        }
        Ok(())
    }

    /// The value of a pointer, once its use is checked against its view and its memory operands.
    fn checked(&self, id: u32, writes: bool, operands: &[u32]) -> Outcome<u64> {
        const ALIGNED: u32 = spirv::MemoryAccess::ALIGNED.bits();
        let pointer = self.value(id)[0];
        match *operands {
            _ if writes && self.read_only[id as usize] => {
                Err("a `NonWritable` view is written".into())
            }
            [flags, align, ..] if flags & ALIGNED != 0 && !pointer.is_multiple_of(align.into()) => {
                Err(format!("{pointer:#x} is not aligned to {align}"))
            }
            _ => Ok(pointer),
        }
    }

    fn thread(
        &mut self,
        code: &[(Op, &[u32])],
        mut at: usize,
        labels: &BTreeMap<u32, usize>,
    ) -> Outcome {
        let (mut from, mut block) = (0, 0);
        // The calls in progress, each with where it returns to, and the newest one's arguments.
        let (mut calls, mut arguments) = (Vec::new(), [].iter());
        for _ in 0..STEPS {
            let (op, words) = code[at];
            at += 1;
            let mut jump = |label: u32| at = labels[&label];
            match op {
                Op::Return => return Ok(()),
                Op::FunctionCall => {
                    calls.push((words, at, block));
                    (at, arguments) = (labels[&words[2]], words[3..].iter());
                }
                Op::FunctionParameter => {
                    self.define(words, self.value(*arguments.next().unwrap()).clone());
                }
                Op::ReturnValue => {
                    let call;
                    (call, at, block) = calls.pop().unwrap();
                    self.define(call, self.value(words[0]).clone());
                }
                Op::Branch => jump(words[0]),
                Op::BranchConditional => jump(words[2 - self.value(words[0])[0] as usize]),
                Op::Switch => {
                    let size = 1 + self.ty(words[0]).bits.div_ceil(32) as usize;
                    let matches = |case: &&[u32]| {
                        let literal = case[..size - 1].iter().rev();
                        literal.fold(0, |all, &it| all << 32 | u64::from(it))
                            == self.value(words[0])[0]
                    };
                    jump(
                        words[2..]
                            .chunks(size)
                            .find(matches)
                            .map_or(words[1], |case| case[size - 1]),
                    );
                }
                Op::Label => {
                    (from, block) = (block, words[0]);
                    let phis =
                        code[at..].iter().take_while(|it| it.0 == Op::Phi).map(|&(_, words)| {
                            let arm = words[2..].chunks(2).find(|arm| arm[1] == from).unwrap();
                            (words, self.value(arm[0]).clone())
                        });
                    for (words, value) in phis.collect::<Vec<_>>() {
                        self.define(words, value);
                    }
                }
                Op::Phi | Op::SelectionMerge | Op::LoopMerge | Op::ControlBarrier => {}
                Op::Variable => self.allocate(words, 0)?,
                _ => self.execute(op, words)?,
            }
        }
        Err(format!("a thread is still in %{block}, after %{from}"))
    }

    fn execute(&mut self, op: Op, words: &[u32]) -> Outcome {
        if op == Op::Store {
            let pointer = self.checked(words[0], true, &words[2..])?;
            return self.write(pointer, self.ty(words[1]).bits, &self.value(words[1]).clone());
        }
        if op == Op::AtomicStore {
            return self.execute(Op::Store, &[words[0], words[3]]);
        }
        let ty = self.ty(words[0]);
        let arg = |index: usize| &self.values[words[2 + index] as usize];
        let with = |whole: &Scalars, index: u64, part: u64| {
            let lane = |(lane, &old)| if lane == index { part } else { old };
            (0..).zip(whole).map(lane).collect()
        };
        let result: Scalars = match op {
            Op::Undef => (0..ty.count).map(|lane| GARBAGE.rotate_left(lane as u32)).collect(),
            Op::Load => self.read(self.checked(words[2], false, &words[3..])?, ty)?,
            Op::AccessChain | Op::InBoundsAccessChain => {
                let (mut pointer, mut whole) = (arg(0)[0], self.ty(self.ty(words[2]).part));
                for &index in &words[3..] {
                    let (index, part) = (self.value(index)[0], self.ty(whole.part));
                    if index >= whole.count / part.count {
                        return Err(format!("index {index} of %{} is out of bounds", words[1]));
                    }
                    (pointer, whole) =
                        (pointer + index * part.count * u64::from(part.bits / 8), part);
                }
                self.read_only[words[1] as usize] = self.read_only[words[2] as usize];
                vec![pointer]
            }
            Op::CompositeConstruct => {
                words[2..].iter().flat_map(|&id| self.value(id)).copied().collect()
            }
            Op::CompositeExtract => vec![arg(0)[words[3] as usize]],
            Op::CompositeInsert => with(arg(1), words[4].into(), arg(0)[0]),
            Op::VectorInsertDynamic => with(arg(0), arg(2)[0], arg(1)[0]),
            Op::VectorExtractDynamic => {
                vec![*arg(0).get(arg(1)[0] as usize).unwrap_or(&GARBAGE)]
            }
            Op::VectorShuffle => {
                let lane =
                    |&index| *arg(0).iter().chain(arg(1)).nth(index as usize).unwrap_or(&GARBAGE);
                words[4..].iter().map(lane).collect()
            }
            Op::Bitcast | Op::ConvertUToPtr | Op::CopyObject => {
                let size = self.ty(words[2]).bits as usize / 8;
                self.objects[0] =
                    arg(0).iter().flat_map(|it| it.to_le_bytes().into_iter().take(size)).collect();
                let result = self.read(0, ty)?;
                self.objects[0].clear();
                result
            }
            _ if (Op::AtomicLoad as u32..=Op::AtomicXor as u32).contains(&(op as u32)) => {
                let operand = |back: usize| self.value(words[words.len() - back])[0];
                let (last, before) = (operand(1), operand(2));
                let pointer = self.checked(words[2], op != Op::AtomicLoad, &[])?;
                let old = self.read(pointer, ty)?;
                let new = arithmetic::atomic(op, ty.bits, old[0], last, before)?;
                self.write(pointer, ty.bits, &[new])?;
                old
            }
            _ => {
                let operands = &words[if op == Op::ExtInst { 4 } else { 2 }..];
                let (bits, mut lanes) = (self.ty(operands[0]).bits, Vec::new());
                while lanes.len() < ty.count as usize {
                    let (mut scalars, mut index) = ([0; 4], 0);
                    while index < operands.len() {
                        let value: &[u64] = self.value(operands[index]);
                        scalars[index] = value[lanes.len() % value.len()];
                        index += 1;
                    }
                    lanes.push(match op {
                        Op::ExtInst => arithmetic::extended(words[3], bits, scalars)?,
                        _ => arithmetic::apply(op, bits, scalars)?.unwrap_or(GARBAGE),
                    });
                }
                lanes
            }
        };
        self.define(words, result);
        Ok(())
    }
}
