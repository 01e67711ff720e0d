//! Finds each value's [`Dependence`], through arithmetic and through thread and threadgroup memory.

use super::dependence::{ALIGNED_BITS, Dependence, Form, OperandFacts};
use super::origins::Origins;
use crate::analysis::dataflow::{Join, ValueAnalysis};
use crate::analysis::points_to::{
    Fields, Holds, MemoryFacts, OffsetPattern, PointsTo, Root, loads_result,
    makes_pointer_from_bits, slots_of,
};
use crate::analysis::ranges::bounds::SignedBounds;
use crate::analysis::{Cfg, dataflow};
use crate::ir::{
    Access, AtomicOp, BinaryOp, Body, CastOp, GroupOp, Inst, InstData, IntFn, Intrinsic, Module,
    Object, Op, Type, Value, sign_extend,
};
use crate::passes::pointers::place::NULL_BYTES;
use cranelift_entity::SecondaryMap;
use std::ops::Range;

/// A class of an object's fields. A struct's numbers are tracked apart from its pointers: otherwise
/// a number loaded from an array of such structs, at a run-time index, would seem to be an address.
/// An object that does not mix the two has only `Pointers`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum FieldClass {
    Pointers,
    Numbers,
}

pub struct AddressFlow<'a> {
    pub module: &'a Module,
    pub body: &'a Body,
    pub origins: Origins<'a>,
    facts: &'a PointsTo,
    fields: Fields,
    ranges: SignedBounds<'a>,
    values: SecondaryMap<Inst, Dependence>,
    memory: MemoryFacts<(Object, FieldClass), Dependence>,
}

impl<'a> AddressFlow<'a> {
    pub fn new(module: &'a Module, body: &'a Body, cfg: &'a Cfg, facts: &'a PointsTo) -> Self {
        let mut this = Self {
            module,
            body,
            origins: Origins::new(module, body, cfg, facts),
            facts,
            fields: Fields::new(&module.types),
            ranges: SignedBounds::new(module, body, cfg),
            values: SecondaryMap::new(),
            memory: MemoryFacts::new(),
        };
        dataflow::solve_values(body, cfg, &mut this);
        // A number that nothing has reached is read from memory that holds only zeros.
        let unreached = |&inst: &Inst| {
            (loads_result(body[inst].op) || body[inst].op == Op::Cast(CastOp::PtrToInt))
                && !module.types.is_pointer(body[inst].ty)
                && this.values[inst] == Dependence::default()
        };
        let zeros: Vec<_> = cfg.instructions(body).filter(unreached).collect();
        for &inst in &zeros {
            this.values[inst] = Dependence::of(Form::Zero);
        }
        if !zeros.is_empty() {
            dataflow::solve_values(body, cfg, &mut this);
        }
        this
    }

    pub fn of(&self, value: Value) -> Dependence {
        match value {
            Value::Inst(inst) => self.values[inst].clone(),
            Value::Const(_) if self.module.types.is_pointer(self.ty(value)) => {
                Dependence::default()
            }
            Value::Const(constant) => match self.module.consts.is_zero(constant) {
                false if self.module.consts[constant] != crate::ir::ConstData::Undef => {
                    Dependence::of(Form::Number)
                }
                _ => Dependence::of(Form::Zero),
            },
        }
    }

    pub fn ty(&self, value: Value) -> Type {
        self.module.type_of(self.body, value)
    }

    fn width(&self, value: Value) -> u32 {
        self.module.types.bits(self.ty(value))
    }

    fn may_come_from_object(&self, value: Value) -> bool {
        let is_made_up = |object| !Root::Object(object).is_real(self.module);
        self.facts.of(self.module, value).objects().any(is_made_up)
    }

    fn transfer(&mut self, inst: Inst) -> Dependence {
        let (module, data) = (self.module, &self.body[inst]);
        let found = self.through_memory(inst);
        if !module.types.is_pointer(data.ty) && !self.may_come_from_object(inst.into()) {
            let is_null = self.facts.of(module, inst.into()).roots.is_only(Root::Null);
            return Dependence::of(if is_null { Form::Zero } else { Form::Number });
        }
        let width = module.types.bits(data.ty);
        let operand = || self.of(data.args[0]);
        let computed = match data.op {
            Op::Object(object) if Root::Object(object).is_real(module) => {
                Dependence::of(Form::Number)
            }
            Op::Object(object) => Dependence::address_of(object),
            op if loads_result(op) => found.regrouped(width),
            Op::Offset(stride) => {
                let index = module.bits(data.args[1]);
                operand().moved(index.map(|it| sign_extend(it, self.width(data.args[1]))), stride)
            }
            Op::Cast(CastOp::AddrSpace | CastOp::IntToPtr) => operand(),
            Op::Cast(CastOp::PtrToInt) => {
                let pointer = operand();
                let as_number = |form| Some(if form == Form::Forged { Form::Number } else { form });
                pointer.map(pointer.fixed_bits, as_number).truncated(width)
            }
            Op::Cast(CastOp::Trunc) => operand().truncated(width),
            Op::Cast(op @ (CastOp::ZExt | CastOp::SExt)) => {
                operand().extended(self.width(data.args[0]), op == CastOp::SExt)
            }
            Op::Cast(CastOp::Bitcast) if self.width(data.args[0]) == width => operand(),
            Op::Cast(CastOp::Bitcast) => operand().regrouped(width),
            Op::Binary(op) if !op.is_float() => self.binary(op, data),
            // Any other use of an address is refused, so what is not moved is a number.
            _ => match moved_operands(data) {
                moved if moved.is_empty() => Dependence::of(Form::Number),
                moved => data.args[moved].iter().fold(Dependence::default(), |mut all, &arg| {
                    all.join(&self.of(arg));
                    all
                }),
            },
        };
        if makes_pointer_from_bits(module, data) {
            self.pointer_from_bits(inst, computed)
        } else {
            computed
        }
    }

    fn binary(&mut self, op: BinaryOp, data: &InstData) -> Dependence {
        let sides = [data.args[0], data.args[1]];
        let [left, right] = sides.map(|side| self.of(side));
        let is_scalar = !self.module.types.is_vector(data.ty);
        let used_bits = |side| match is_scalar.then(|| self.ranges.of(side)) {
            Some((0.., most)) => 64 - most.leading_zeros(),
            _ => 64,
        };
        let known = OperandFacts {
            width: self.module.types.bits(data.ty),
            constant: self.module.bits(sides[1]),
            used_bits: sides.map(used_bits),
            rounds: sides.iter().any(|&side| self.is_rounding_mask(side)),
            same_origin: matches!(op, BinaryOp::Add | BinaryOp::Sub)
                && sides.iter().all(|&side| self.may_come_from_object(side))
                && self.origins.same(sides[0], sides[1]),
            both_pointers: sides.iter().all(|&side| self.may_come_from_object(side)),
        };
        Dependence::binary(op, &left, &right, &known)
    }

    /// Whether a number is spelled `-step`, `~(step - 1)` or `~0 << bits`.
    fn is_rounding_mask(&self, value: Value) -> bool {
        let Some(mut data) = self.body.def(value) else { return false };
        if data.op == Op::Cast(CastOp::SExt) {
            data = self.body.def(data.args[0]).unwrap_or(data);
        }
        let constant = |index: usize| {
            let arg = data.args[index];
            self.module.bits(arg).map(|bits| sign_extend(bits, self.width(arg)))
        };
        !self.may_come_from_object(value)
            && (data.op == Op::Binary(BinaryOp::Sub) && constant(0) == Some(0)
                || data.op == Op::Binary(BinaryOp::Xor) && constant(1) == Some(-1)
                || data.op == Op::Binary(BinaryOp::Shl) && constant(0) == Some(-1))
    }

    /// The dependence of a pointer that is made of these bits.
    fn pointer_from_bits(&self, inst: Inst, mut bits: Dependence) -> Dependence {
        let (data, fact) = (&self.body[inst], self.facts.of(self.module, inst.into()));
        let is_cast = data.op == Op::Cast(CastOp::IntToPtr);
        let is_sentinel = is_cast && self.is_near_null(data.args[0]);
        bits.retain(|object| fact.has(Root::Object(object)));
        let may_be_real = fact.roots.iter().any(|root| root.is_real(self.module));
        bits.map(ALIGNED_BITS, |form| match form {
            Form::Zero => None,
            Form::Number if may_be_real => Some(Form::Number).filter(|_| !is_sentinel),
            // Memory that holds this pointer may hold numbers beside it.
            Form::Number if !is_cast && fact.objects().next().is_some() => None,
            Form::Number | Form::Forged => Some(Form::Forged),
            _ => Some(Form::Address).filter(|_| !bits.objects.is_empty()),
        })
    }

    /// Whether a value is a constant that no object's address can equal.
    pub fn is_near_null(&self, value: Value) -> bool {
        let near = |bits: u64| (bits as i64).unsigned_abs() < NULL_BYTES;
        self.module.bits(value).is_some_and(near)
    }

    /// Whether a pointer may point into memory that the host can see.
    pub fn reaches_device(&self, pointer: &Dependence) -> bool {
        let is_device = |object| Root::Object(object).is_device(self.module);
        pointer.may_be(Form::Number) || pointer.objects.iter().any(is_device)
    }

    /// The fields of an object that an access reaches.
    fn classes(
        &self,
        (object, pattern): (Object, OffsetPattern),
        pointer: Value,
        access: &Access,
    ) -> &'static [FieldClass] {
        let types = &self.module.types;
        let declared = self.module.objects[object].declared;
        let Some(declared) = declared.filter(|&ty| self.fields.of(ty) == Holds::BOTH) else {
            return &[FieldClass::Pointers];
        };
        let is_direct = pointer.as_inst().is_some_and(|inst| self.facts.located[inst].is_some());
        // Where a pointer is one of several, the type of the access says more than its offsets may.
        let by_type = access.ty.filter(|_| !is_direct);
        let by_offset = access.bytes.filter(|_| by_type.is_none_or(|ty| types.is_int(ty)));
        let holds =
            by_offset.and_then(|bytes| self.fields.reached(types, declared, pattern, bytes));
        let holds = holds.or(by_type.map(|ty| self.fields.of(ty))).unwrap_or(Holds::BOTH);
        match (holds.pointers, holds.numbers) {
            (true, true) => &[FieldClass::Pointers, FieldClass::Numbers],
            (true, false) => &[FieldClass::Pointers],
            (false, _) => &[FieldClass::Numbers],
        }
    }

    /// What an access finds in the fields of each class.
    fn read(&mut self, inst: Inst, access: &Access) -> [Dependence; 2] {
        let at = self.body[inst].args[access.operand];
        let (pointer, slots) = (self.of(at), slots_of(&self.facts.located, at, access.bytes));
        let mut found = [(); 2].map(|()| Dependence::default());
        if self.reaches_device(&pointer) {
            found[FieldClass::Pointers as usize] = Dependence::of(Form::Number);
        }
        for (object, pattern) in pointer.places() {
            for &class in self.classes((object, pattern), at, access) {
                self.memory.read(inst, (object, class), &slots, &mut found[class as usize]);
            }
        }
        found
    }

    /// Stores a value in the fields that an access reaches: those of its own class, if it has one
    /// and the access reaches any.
    fn write(&mut self, inst: Inst, access: &Access, own: Option<FieldClass>, value: &Dependence) {
        let at = self.body[inst].args[access.operand];
        let slots = slots_of(&self.facts.located, at, access.bytes);
        let pointer = self.of(at);
        for (object, pattern) in pointer.places() {
            let classes = self.classes((object, pattern), at, access);
            let own = own.filter(|own| classes.contains(own));
            let is_local = !Root::Object(object).is_device(self.module);
            for &class in classes.iter().filter(|&&it| is_local && own.is_none_or(|own| own == it))
            {
                self.memory.write((object, class), &slots, value);
            }
        }
    }

    /// Follows values into and out of memory, and gives what the instruction reads.
    pub fn through_memory(&mut self, inst: Inst) -> Dependence {
        let data = &self.body[inst];
        let accesses = data.accesses(self.module, self.body);
        let read = accesses.iter().find(|access| access.reads);
        let [mut pointers, numbers] = read.map(|it| self.read(inst, it)).unwrap_or_default();
        match (accesses.iter().find(|access| access.writes), data.op) {
            (Some(access), Op::Copy { .. }) => {
                self.write(inst, access, Some(FieldClass::Pointers), &pointers);
                self.write(inst, access, Some(FieldClass::Numbers), &numbers);
            }
            (Some(access), _) => {
                // Zeros are left out, since an array of addresses often starts as zeros.
                let value = self.of(data.args[1]);
                let value = value.map(value.fixed_bits, |it| Some(it).filter(|_| it != Form::Zero));
                self.write(inst, access, None, &value);
            }
            (None, _) => {}
        }
        pointers.join(&numbers);
        pointers
    }
}

impl ValueAnalysis for AddressFlow<'_> {
    fn update(&mut self, inst: Inst) -> bool {
        let dependence = self.transfer(inst);
        self.values[inst].join(&dependence)
    }

    fn pass(&mut self, arg: Value, param: Inst) -> bool {
        let dependence = self.of(arg);
        self.values[param].join(&dependence)
    }

    fn next_stale(&mut self) -> Option<Inst> {
        self.memory.stale.pop()
    }
}

/// The operands whose scalars an instruction gives or stores unchanged. An address in any other
/// operand is refused, so an operation that is not listed here can show none.
pub fn moved_operands(data: &InstData) -> Range<usize> {
    use GroupOp::*;
    match data.op {
        Op::Construct | Op::Freeze | Op::ExtractValue(_) | Op::InsertValue(_) => 0..data.args.len(),
        Op::Select => 1..3,
        Op::ExtractElement
        | Op::Intrinsic(Intrinsic::Group(
            Shuffle | Broadcast | BroadcastFirst | ShuffleUp | ShuffleDown | ShuffleXor | RotateUp
            | RotateDown,
            _,
        )) => 0..1,
        Op::InsertElement
        | Op::Shuffle
        | Op::Intrinsic(Intrinsic::Int(IntFn::Min | IntFn::Max, _))
        | Op::Intrinsic(Intrinsic::Group(FillUp | FillDown, _)) => 0..2,
        Op::Store { .. }
        | Op::Atomic(AtomicOp::Store | AtomicOp::Exchange | AtomicOp::CompareExchange) => {
            1..data.args.len()
        }
        _ => 0..0,
    }
}
