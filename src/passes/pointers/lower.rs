//! Rewrites a body so that no pointer is left.
//!
//! A first walk tells [`Storage`] of every access, since a root's cell can depend on all of them.
//! Then each instruction that gives a pointer becomes a [`Place`], each block parameter that is a
//! pointer becomes that place's integers, and each access goes through [`Pointer`].
//!
//! Textures and samplers are pointers in AIR too, called *handles*. An intrinsic that takes one is
//! built once for each object that the handle can be.

use super::bulk;
use super::comparisons::Comparison;
use super::place::Place;
use super::pointer::{Pointer, Use, is_handle, memory_roots};
use super::storage::Storage;
use crate::analysis::Cfg;
use crate::analysis::points_to::{Fact, PointsTo, Root};
use crate::error::{Error, Result};
use crate::ir::{
    AtomicOp, BinaryOp, Block, Body, Builder, CastOp, Inst, InstData, IntPredicate, Intrinsic,
    Module, Object, ObjectKind, Op, Outcome, Space, Type, Value, Values, replace_edge_args,
    replace_params, rewrite,
};
use cranelift_entity::{EntitySet, SecondaryMap};

struct Lowering<'a, 's> {
    facts: &'a PointsTo,
    storage: &'a mut Storage<'s>,
    places: SecondaryMap<Inst, Option<Place>>,
    /// What [`indexed_pointer`] found for each instruction, before any was rewritten.
    indexed: SecondaryMap<Inst, Option<Inst>>,
    /// The comparisons of addresses that the launch has a say in.
    compared: SecondaryMap<Inst, Option<Comparison>>,
    /// The objects that are defined in device or constant memory. Constant tables are among them,
    /// although each thread has a copy.
    in_device: EntitySet<Object>,
}

/// `of_integers` are the instructions that compare addresses which have become integers.
pub fn run(
    module: &mut Module,
    body: &mut Body,
    cfg: &Cfg,
    facts: &PointsTo,
    of_integers: &[Inst],
    storage: &mut Storage<'_>,
) -> Result<()> {
    let (places, indexed, compared, in_device) = Default::default();
    let mut this = Lowering { facts, storage, places, indexed, compared, in_device };
    of_integers.iter().for_each(|&inst| this.note_comparison(module, body, inst));
    this.note_accesses(&Builder::new(module, body, Block::ENTRY), cfg)?;
    let replaced = replace_params(module, body, |b, param| {
        let is_pointer = is_pointer(b, param.into());
        if is_pointer {
            let fact = facts.of(b.module, param.into());
            this.places[param] =
                Some(Place::from_parts(b, &fact, |b, ty| b.body.add_param(b.block, ty).into()));
        }
        is_pointer
    })?;
    rewrite(module, body, |b, inst, data| this.instruction(b, inst, data))?;
    replace_edge_args(module, body, &replaced, |b, param, arg, args| {
        let fact = facts.of(b.module, param.into());
        args.extend(this.pointer(b, arg).place.to_parts(b, &fact));
    })
}

/// The `p` of an instruction that computes `(T*)((ulong)p + index * size)`, which is null if `p`
/// is.
fn indexed_pointer(body: &Body, data: &InstData) -> Option<Inst> {
    let sum = body.def(*data.args.first().filter(|_| data.op == Op::Cast(CastOp::IntToPtr))?)?;
    let is_index = |value| {
        body.def(value).is_none_or(|data| {
            matches!(
                data.op,
                Op::Binary(BinaryOp::Mul | BinaryOp::Shl) | Op::Cast(CastOp::ZExt | CastOp::SExt)
            )
        })
    };
    let (Op::Binary(BinaryOp::Add), &[left, right]) = (sum.op, &sum.args[..]) else { return None };
    [(left, right), (right, left)].into_iter().find_map(|(address, index)| {
        let cast = body.def(address).filter(|it| it.op == Op::Cast(CastOp::PtrToInt))?;
        cast.args[0].as_inst().filter(|_| is_index(index))
    })
}

fn is_pointer(b: &Builder<'_>, value: Value) -> bool {
    b.types().is_pointer(b.ty(value))
}

impl Lowering<'_, '_> {
    fn note_accesses(&mut self, b: &Builder<'_>, cfg: &Cfg) -> Result<()> {
        for &block in &cfg.order {
            for &inst in &b.body[block].insts {
                if let Some(base) = indexed_pointer(b.body, &b.body[inst]) {
                    self.indexed[inst] = Some(base);
                }
                self.note(b, inst).map_err(|error| error.at(b.body[inst].loc))?;
            }
        }
        Ok(())
    }

    fn note(&mut self, b: &Builder<'_>, inst: Inst) -> Result<()> {
        let data = &b.body[inst];
        if let Op::Object(object) = data.op
            && matches!(b.types().space(data.ty), Some(Space::DEVICE | Space::CONSTANT))
        {
            self.in_device.insert(object);
        }
        if Comparison::is_of_pointers(b.module, b.body, data)
            || matches!(data.op, Op::Copy { overlap: true, .. })
        {
            self.note_comparison(b.module, b.body, inst);
        }
        for access in data.accesses(b.module, b.body) {
            for root in memory_roots(b.module, &self.facts.of(b.module, data.args[access.operand]))
            {
                if let Some(ty) = access.ty.filter(|_| access.atomic) {
                    self.storage.check_atomic(b, root, ty)?;
                }
                self.storage.note(b, root, &access, data.flags)?;
            }
        }
        Ok(())
    }

    fn note_comparison(&mut self, module: &Module, body: &Body, inst: Inst) {
        let facts = [0, 1].map(|side| self.facts.of(module, body[inst].args[side]));
        self.compared[inst] = Comparison::new(module, body, &body[inst], facts.each_ref());
    }

    fn pointer(&self, b: &mut Builder<'_>, value: Value) -> Pointer {
        let place = match value {
            Value::Inst(inst) => self.places[inst].expect("a pointer is lowered before its uses"),
            Value::Const(_) => Place::start(b, Root::Null),
        };
        Pointer { place, fact: self.facts.of(b.module, value) }
    }

    fn instruction(&mut self, b: &mut Builder<'_>, inst: Inst, data: &InstData) -> Result<Outcome> {
        if let Op::IntCompare(predicate) = data.op {
            return Ok(self.compare(b, inst, predicate, [data.args[0], data.args[1]]).into());
        }
        let gives_pointer = is_pointer(b, inst.into());
        if !gives_pointer && !data.args.iter().any(|&arg| is_pointer(b, arg)) {
            return Ok(Outcome::Keep);
        }
        let fact = self.facts.of(b.module, inst.into());
        if let Some(place) = self.derived_place(b, data, &fact) {
            self.places[inst] = Some(place);
            return Ok(Outcome::Remove);
        }
        let ty = if gives_pointer { Type::I64 } else { data.ty };
        let value = b.with_flags(data.flags, |b| self.value(b, inst, data, ty))?;
        if gives_pointer {
            let from_host =
                data.op != Op::Cast(CastOp::IntToPtr) && !self.is_local(b, data.args[0]);
            let mut place = Place::unpack(b, &self.storage.buffers, &fact, value, from_host);
            let base = self.indexed[inst]
                .and_then(|base| self.places[base])
                .filter(|_| fact.roots.is_only(Root::Address));
            if let Some((own, inherited)) = place.is_real.zip(base.and_then(|base| base.is_real)) {
                place.is_real = Some(b.and(own, inherited));
            }
            self.places[inst] = Some(place);
            return Ok(Outcome::Remove);
        }
        Ok(value.into())
    }

    /// The result of a comparison, if it is one of pointers or of their addresses.
    fn compare(
        &mut self,
        b: &mut Builder<'_>,
        inst: Inst,
        predicate: IntPredicate,
        sides: [Value; 2],
    ) -> Option<Value> {
        if is_pointer(b, sides[0]) {
            let [left, right] = sides.map(|side| self.pointer(b, side));
            if !left.fact.may_share_root(b.module, &right.fact) {
                return Some(b.icmp(predicate, left.place.tag, right.place.tag));
            }
        } else if self.compared[inst].is_none() {
            return None;
        }
        let mut addresses = sides.map(|side| self.packed(b, side, false));
        if let Some(comparison) = &self.compared[inst] {
            addresses = self.storage.as_launched(b, comparison, addresses);
        }
        Some(b.icmp(predicate, addresses[0], addresses[1]))
    }

    /// The place of a pointer that an instruction derives from others.
    fn derived_place(&self, b: &mut Builder<'_>, data: &InstData, fact: &Fact) -> Option<Place> {
        let args = &data.args;
        Some(match data.op {
            Op::Object(object) => Place::start(b, Root::Object(object)),
            Op::Offset(stride) => self.pointer(b, args[0]).place.plus(b, fact, args[1], stride),
            Op::Cast(CastOp::AddrSpace | CastOp::Bitcast) | Op::Freeze => {
                self.pointer(b, args[0]).place
            }
            Op::Select => {
                let [yes, no] =
                    [1, 2].map(|arm| self.pointer(b, args[arm]).place.to_parts(b, fact));
                let mut arms = yes.into_iter().zip(no);
                Place::from_parts(b, fact, |b, _| {
                    let (yes, no) = arms.next().expect("both arms have the same parts");
                    b.select(args[0], yes, no)
                })
            }
            _ => return None,
        })
    }

    /// The result, as a `ty`, of any other instruction that has to do with pointers.
    fn value(
        &mut self,
        b: &mut Builder<'_>,
        inst: Inst,
        data: &InstData,
        ty: Type,
    ) -> Result<Value> {
        let args = &data.args;
        match data.op {
            Op::Cast(CastOp::IntToPtr | CastOp::PtrToInt) => {
                let bits = self.packed(b, args[0], false);
                return Ok(b.zext(bits, ty));
            }
            Op::Load { align } => {
                let pointer = self.pointer(b, args[0]);
                return Ok(pointer.load(b, self.storage, ty, align));
            }
            Op::Store { align } => {
                let value = self.packed(b, args[1], self.is_local(b, args[0]));
                let pointer = self.pointer(b, args[0]);
                pointer.store(b, self.storage, value, align);
            }
            Op::Atomic(op) => return Ok(self.atomic(b, op, ty, args)),
            Op::Copy { .. } | Op::Fill { .. } => {
                let to = self.pointer(b, args[0]);
                let from = matches!(data.op, Op::Copy { .. }).then(|| self.pointer(b, args[1]));
                let length_align = 1 << self.facts.of(b.module, args[2]).zeros;
                let backwards = match data.op {
                    Op::Copy { overlap: true, .. } => {
                        self.compare(b, inst, IntPredicate::Ugt, [args[0], args[1]])
                    }
                    _ => None,
                };
                bulk::lower(b, self.storage, data, (&to, from.as_ref()), length_align, backwards);
            }
            Op::Intrinsic(Intrinsic::PointsInto(space)) => {
                return Ok(self.points_into(b, args[0], space));
            }
            Op::Intrinsic(_) if ty == data.ty => {
                args.iter().try_for_each(|&arg| self.check_handle(b, arg))?;
                let parts = self.with_handles(b, data, &mut args.clone(), 0);
                return Ok(if parts.is_empty() { b.undef(ty) } else { b.construct(ty, &parts) });
            }
            op => return Err(Error::internal(format!("{op:?} still has a pointer to lower"))),
        }
        Ok(b.undef(ty))
    }

    /// Whether a pointer's tag is that of a root in this memory.
    fn points_into(&self, b: &mut Builder<'_>, pointer: Value, space: Space) -> Value {
        let Pointer { place, fact } = self.pointer(b, pointer);
        fact.roots.iter().fold(b.bool(false), |found, root| {
            let home = match root {
                Root::Null => return found,
                Root::Address => Space::DEVICE,
                Root::Object(object) => match b.module.objects[object].kind {
                    ObjectKind::Handle(_) => return found,
                    ObjectKind::Shared(_) => Space::THREADGROUP,
                    ObjectKind::Private { .. } if !self.in_device.contains(object) => Space::THREAD,
                    ObjectKind::Private { .. } | ObjectKind::Buffer { .. } => Space::DEVICE,
                },
            };
            if home != space {
                return found;
            }
            let is_here = b.icmp(IntPredicate::Eq, place.tag, u64::from(root.tag()));
            let is_real = place.is_real.filter(|_| root == Root::Address);
            let is_here = is_real.map_or(is_here, |is_real| b.and(is_here, is_real));
            b.or(found, is_here)
        })
    }

    /// Whether a pointer may point into thread or threadgroup memory.
    fn is_local(&self, b: &Builder<'_>, pointer: Value) -> bool {
        let fact = self.facts.of(b.module, pointer);
        fact.objects().any(|object| !Root::Object(object).is_device(b.module))
    }

    /// A value as memory holds it, which is thread or threadgroup memory if `locally`.
    fn packed(&self, b: &mut Builder<'_>, value: Value, locally: bool) -> Value {
        if !is_pointer(b, value) {
            return value;
        }
        let Pointer { place, fact } = self.pointer(b, value);
        let starts = &self.storage.buffers;
        if locally { place.pack_locally(b, starts, &fact) } else { place.pack(b, starts, &fact) }
    }

    fn atomic(&mut self, b: &mut Builder<'_>, op: AtomicOp, ty: Type, args: &[Value]) -> Value {
        let pointer = self.pointer(b, args[0]);
        let operands: Values = args[1..].iter().map(|&arg| self.packed(b, arg, false)).collect();
        let ty = operands.first().map_or(ty, |&value| b.ty(value));
        pointer.access(b, self.storage, (ty, Use::Atomic), 1, &[ty], |storage, b, at| {
            Values::from_slice(&[storage.atomic(b, at, op, ty, &operands)])
        })[0]
    }

    fn check_handle(&self, b: &Builder<'_>, value: Value) -> Result<()> {
        let may_be_handle = |root| root == Root::Address || is_handle(b.module, root);
        // Memory that holds handles may hold pointers too, which the facts cannot always tell
        // apart.
        let roots = self.facts.of(b.module, value).roots;
        if is_pointer(b, value) && !roots.is_only(Root::Null) && !roots.iter().any(may_be_handle) {
            return Err(Error::unsupported(
                "a texture or sampler that cannot be traced to an argument",
            ));
        }
        Ok(())
    }

    /// Builds an intrinsic once for each combination of the handles that its operands, from `next`
    /// on, can be. Gives its result, or the fields of a struct.
    fn with_handles(
        &self,
        b: &mut Builder<'_>,
        data: &InstData,
        args: &mut Values,
        next: usize,
    ) -> Values {
        let Some(index) = (next..args.len()).find(|&index| is_pointer(b, data.args[index])) else {
            let result = b.emit(data.op, data.ty, args);
            let fields = if b.types().is_aggregate(data.ty) {
                b.types().part_count(data.ty) as u32
            } else {
                0
            };
            let whole = (fields == 0 && data.ty != Type::VOID).then_some(result);
            return (0..fields).map(|field| b.part(result, field)).chain(whole).collect();
        };
        let (ty, pointer) = (b.ty(data.args[index]), self.pointer(b, data.args[index]));
        pointer.by_root(b, &mut |b, root| {
            args[index] = match (root, pointer.place.position) {
                (Root::Object(object), _) => b.emit(Op::Object(object), ty, &[]),
                (Root::Address, Some(bits)) => b.cast(CastOp::IntToPtr, bits, ty),
                _ => b.zero(ty),
            };
            self.with_handles(b, data, args, index + 1)
        })
    }
}
