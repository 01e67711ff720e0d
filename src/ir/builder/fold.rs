//! Appends an instruction unless it folds. *Folding* replaces an operation by a simpler value: it
//! evaluates constant operands, applies identities, and takes parts out of values just built.
//!
//! Every rule is exact, for floats too, and gives something simpler than it was given, so folding
//! ends. A rule looks one instruction back and never at the uses of a value.

use super::{Builder, Operand};
use crate::ir::{
    BinaryOp, CastOp, ConstData, Exit, FloatPredicate, InstData, IntPredicate, Op, Terminator,
    Type, TypeData, Value, Values, mask, sign_extend,
};
use spirv::GlslStd450Op;

/// How many insertions to look through for the one that set a part.
const INSERTION_CHAIN: usize = 64;

macro_rules! binary {
    ($($name:ident = $op:ident),*) => {$(
        pub fn $name(&mut self, left: Value, right: impl Operand) -> Value {
            self.binary(BinaryOp::$op, left, right)
        }
    )*};
}

/// Appending, and the operations that the rules build in turn.
impl Builder<'_> {
    /// Appends an instruction, or gives a value that is already equal to it.
    pub fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        self.fold(op, ty, args).unwrap_or_else(|| {
            let data = InstData { flags: self.flags, loc: self.loc, ..InstData::new(op, ty, args) };
            self.body.append(self.block, data).into()
        })
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: impl Operand) -> Value {
        let ty = self.ty(left);
        let right = right.value(self, ty);
        self.emit(Op::Binary(op), ty, &[left, right])
    }

    binary!(add = Add, sub = Sub, mul = Mul, udiv = UDiv, urem = URem);
    binary!(shl = Shl, lshr = LShr, ashr = AShr, and = And, or = Or, xor = Xor);
    binary!(fadd = FAdd, fsub = FSub, fmul = FMul, fdiv = FDiv);

    pub fn not(&mut self, value: Value) -> Value {
        self.xor(value, u64::MAX)
    }

    pub fn cast(&mut self, op: CastOp, value: Value, ty: Type) -> Value {
        self.emit(Op::Cast(op), ty, &[value])
    }

    pub fn bitcast(&mut self, value: Value, ty: Type) -> Value {
        self.cast(CastOp::Bitcast, value, ty)
    }

    /// Truncates or zero-extends to `ty`.
    pub fn zext(&mut self, value: Value, ty: Type) -> Value {
        self.resize(CastOp::ZExt, value, ty)
    }

    /// Truncates or sign-extends to `ty`.
    pub fn sext(&mut self, value: Value, ty: Type) -> Value {
        self.resize(CastOp::SExt, value, ty)
    }

    fn resize(&mut self, extend: CastOp, value: Value, ty: Type) -> Value {
        let narrows = self.width(value) > self.types().bits(ty);
        self.cast(if narrows { CastOp::Trunc } else { extend }, value, ty)
    }

    /// One direct part of a vector, array or struct. A scalar is its own part 0.
    pub fn part(&mut self, whole: Value, index: u32) -> Value {
        let ty = self.ty(whole);
        match self.types().part(ty, index.into()) {
            Some((part, _)) if self.types().is_vector(ty) => {
                let index = self.u32(index);
                self.emit(Op::ExtractElement, part, &[whole, index])
            }
            Some((part, _)) => self.emit(Op::ExtractValue(index), part, &[whole]),
            None => whole,
        }
    }

    /// The lanes of a vector, or a scalar alone.
    pub fn lanes(&mut self, value: Value) -> Values {
        (0..self.types().lanes(self.ty(value))).map(|lane| self.part(value, lane)).collect()
    }

    /// `pointer + index * stride`, with the index read as signed.
    pub fn offset(&mut self, pointer: Value, index: Value, stride: u32) -> Value {
        self.emit(Op::Offset(stride), self.ty(pointer), &[pointer, index])
    }

    pub fn offset_bytes(&mut self, pointer: Value, bytes: u64) -> Value {
        let bytes = self.int(Type::I64, bytes);
        self.offset(pointer, bytes, 1)
    }
}

/// The rules.
impl Builder<'_> {
    /// A simpler value that equals the operation, if there is one. May append instructions.
    pub fn fold(&mut self, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
        let lanewise = matches!(
            op,
            Op::Binary(_) | Op::Negate | Op::IntCompare(_) | Op::FloatCompare(_) | Op::Cast(_)
        );
        if lanewise
            && self.types().is_vector(ty)
            && let Some(folded) = self.fold_lanes(op, ty, args)
        {
            return Some(folded);
        }
        match (op, args) {
            (Op::Binary(op), &[left, right]) if op.is_float() => {
                self.fold_float(op, ty, left, right)
            }
            (Op::Binary(op), &[left, right]) => self.fold_int(op, ty, left, right),
            (Op::Negate, &[value]) => {
                Some(self.int(ty, self.bits(value)? ^ 1 << (self.width(value) - 1)))
            }
            (Op::IntCompare(predicate), &[left, right]) => {
                self.fold_icmp(predicate, ty, left, right)
            }
            (Op::FloatCompare(predicate), &[left, right]) => {
                self.fold_fcmp(predicate, ty, left, right)
            }
            (Op::Cast(op), &[value]) => self.fold_cast(op, ty, value),
            (Op::Select, &[condition, yes, no]) => self.fold_select(ty, condition, yes, no),
            (Op::Freeze, &[value]) if self.is_undef(value) => Some(self.zero(ty)),
            (Op::ExtractElement, &[vector, index]) => self.fold_part(ty, vector, self.bits(index)?),
            (Op::ExtractValue(index), &[whole]) => self.fold_part(ty, whole, index.into()),
            (Op::InsertElement | Op::Shuffle, args)
                if args.iter().all(|arg| arg.as_const().is_some()) =>
            {
                self.fold_rearranged(op, ty, args)
            }
            (Op::Glsl(function), args) => self.fold_bound(function, ty, args),
            (Op::Native(native), &[flags]) => self.fold_vote(native.opcode, flags),
            (Op::Construct, parts) => self.fold_construct(ty, parts),
            (Op::Offset(stride), &[pointer, index]) => self.fold_offset(stride, pointer, index),
            _ => None,
        }
    }

    /// Turns a branch or switch that can take only one edge into a jump.
    pub fn fold_terminator(&self, end: &mut Terminator) {
        let (Some(operand), [first, others @ ..]) = (end.operand, &end.edges[..]) else { return };
        let bits = self.bits(operand).or(self.is_undef(operand).then_some(0));
        let taken = match (&end.exit, bits) {
            (Exit::Switch(cases), Some(bits)) => {
                cases.iter().position(|&case| case == bits).map_or(0, |case| case + 1)
            }
            (_, Some(bits)) => usize::from(bits == 0),
            _ if others.iter().all(|other| other == first) => 0,
            _ => return,
        };
        let edge = end.edges.swap_remove(taken);
        end.become_jump(edge);
    }

    /// One lane of a shuffle with these operands, unless its mask leaves that undefined.
    pub fn shuffled(&mut self, args: &[Value], lane: u32) -> Option<Value> {
        let index = self.module.shuffle_index(args[2], lane)?;
        let lanes = self.types().lanes(self.ty(args[0]));
        Some(self.part(*args[..2].get((index / lanes) as usize)?, index % lanes))
    }

    /// An insertion or shuffle of constants.
    fn fold_rearranged(&mut self, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
        let mut lanes = Vec::new();
        for lane in 0..self.types().lanes(ty) {
            lanes.push(match op {
                Op::Shuffle => {
                    self.shuffled(args, lane).unwrap_or_else(|| self.undef(self.types().scalar(ty)))
                }
                _ if self.bits(args[2])? == u64::from(lane) => args[1],
                _ => self.part(args[0], lane),
            });
        }
        self.fold_construct(ty, &lanes)
    }

    /// The operation and operands that define a value.
    pub fn definition(&mut self, value: Value) -> Option<(Op, Values)> {
        let inst = value.as_inst()?;
        self.body.resolve_args(inst);
        Some((self.body[inst].op, Values::from_slice(&self.body[inst].args)))
    }

    /// The bits of a constant scalar, or of every lane of a constant vector.
    pub fn splat_bits(&self, value: Value) -> Option<u64> {
        let consts = &self.module.consts;
        match &consts[value.as_const()?] {
            ConstData::Bits(bits) => Some(*bits),
            ConstData::Zero => Some(0),
            ConstData::Parts(parts) if parts.iter().all(|&part| part == parts[0]) => {
                consts.bits(parts[0])
            }
            _ => None,
        }
    }

    /// Folds an operation on constant vectors, lane by lane.
    fn fold_lanes(&mut self, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
        let lanes = self.types().lanes(ty);
        let alike =
            |&arg: &Value| arg.as_const().is_some() && self.types().lanes(self.ty(arg)) == lanes;
        if lanes == 1 || !args.iter().all(alike) {
            return None;
        }
        let mut results = Vec::new();
        for lane in 0..lanes {
            let operands: Values = args.iter().map(|&arg| self.part(arg, lane)).collect();
            results.push(self.fold(op, self.types().scalar(ty), &operands)?.as_const()?);
        }
        Some(self.module.constant(ty, ConstData::Parts(results.into())).into())
    }

    fn fold_int(&mut self, op: BinaryOp, ty: Type, left: Value, right: Value) -> Option<Value> {
        use BinaryOp::*;
        let width = self.types().bits(ty);
        let Some(b) = self.splat_bits(right) else {
            return match (op, self.splat_bits(left)) {
                (Add | Mul | And | Or | Xor, Some(_)) => Some(self.binary(op, right, left)),
                (Shl | LShr | AShr | UDiv, Some(0)) => Some(left),
                (And | Or, _) if left == right => Some(left),
                (Sub | Xor, _) if left == right => Some(self.zero(ty)),
                // So a remainder shares the long work of the quotient that usually stands beside it.
                (URem | SRem, _) if ty == Type::I64 => {
                    let quotient = self.binary(if op == URem { UDiv } else { SDiv }, left, right);
                    let multiple = self.mul(quotient, right);
                    Some(self.sub(left, multiple))
                }
                _ => None,
            };
        };
        if let Some(a) = self.splat_bits(left) {
            return Some(self.int(ty, evaluate(op, a, b, width)?));
        }
        match op {
            Add | Sub | Or | Xor | Shl | LShr | AShr if b == 0 => return Some(left),
            Mul | UDiv if b == 1 => return Some(left),
            Mul | And if b == 0 => return Some(right),
            And if b == mask(width) => return Some(left),
            Or if b == mask(width) => return Some(right),
            UDiv if b.is_power_of_two() => return Some(self.lshr(left, u64::from(b.ilog2()))),
            URem if b.is_power_of_two() => return Some(self.and(left, b - 1)),
            Add | Mul | And | Or | Xor => {}
            _ => return None,
        }
        // (x op a) op b is x op (a op b).
        let (inner, args) = self.definition(left)?;
        let a = self.splat_bits(*args.get(1).filter(|_| inner == Op::Binary(op))?)?;
        Some(self.binary(op, args[0], evaluate(op, a, b, width)?))
    }

    /// The integer minimum, maximum, clamp or magnitude of constants.
    fn fold_bound(&mut self, function: GlslStd450Op, ty: Type, args: &[Value]) -> Option<Value> {
        use GlslStd450Op::*;
        let number = |index: usize| {
            let (bits, width) = (self.splat_bits(args[index])?, self.width(args[index]));
            let signed = matches!(function, SMin | SMax | SClamp | SAbs);
            Some(if signed { i128::from(sign_extend(bits, width)) } else { bits.into() })
        };
        let result = match function {
            SAbs => number(0)?.abs(),
            SMin | UMin => number(0)?.min(number(1)?),
            SMax | UMax => number(0)?.max(number(1)?),
            SClamp | UClamp => number(0)?.max(number(1)?).min(number(2)?),
            _ => return None,
        };
        Some(self.int(ty, result as u64))
    }

    /// Whether all or any lanes of a constant are true.
    fn fold_vote(&mut self, opcode: spirv::Op, flags: Value) -> Option<Value> {
        let join = match opcode {
            spirv::Op::All => BinaryOp::And,
            spirv::Op::Any => BinaryOp::Or,
            _ => return None,
        };
        let lanes = self.lanes(flags.as_const()?.into());
        lanes.into_iter().reduce(|a, b| self.binary(join, a, b))
    }

    fn float_operand(&self, value: Value) -> Option<f64> {
        Some(self.types().float(self.ty(value))?.decode(self.bits(value)?))
    }

    /// A `double` holds enough bits that rounding to it first does not change a narrower result.
    fn fold_float(&mut self, op: BinaryOp, ty: Type, left: Value, right: Value) -> Option<Value> {
        let (a, b) = (self.float_operand(left)?, self.float_operand(right)?);
        let result = match op {
            BinaryOp::FAdd => a + b,
            BinaryOp::FSub => a - b,
            BinaryOp::FMul => a * b,
            BinaryOp::FDiv => a / b,
            _ => a % b,
        };
        self.float_result(ty, result)
    }

    /// A NaN is not folded: its bits would depend on the machine that runs the compiler.
    fn float_result(&mut self, ty: Type, value: f64) -> Option<Value> {
        (!value.is_nan()).then(|| self.float(ty, value))
    }

    fn fold_icmp(
        &mut self,
        predicate: IntPredicate,
        ty: Type,
        left: Value,
        right: Value,
    ) -> Option<Value> {
        use IntPredicate::*;
        let width = self.width(left);
        let order = match (self.splat_bits(left), self.splat_bits(right)) {
            _ if left == right => std::cmp::Ordering::Equal,
            (Some(a), Some(b)) if predicate.is_signed() => {
                sign_extend(a, width).cmp(&sign_extend(b, width))
            }
            (Some(a), Some(b)) => a.cmp(&b),
            (None, None) if self.types().is_pointer(self.ty(left)) => {
                let [(base, a), (other, b)] = [left, right].map(|it| self.base_and_bytes(it));
                (base == other).then(|| (a as i64).cmp(&(b as i64)))?
            }
            (None, Some(0)) if matches!(predicate, Eq | Ne) => {
                // A boolean that was widened and is tested again.
                let (Op::Cast(CastOp::ZExt), args) = self.definition(left)? else { return None };
                let flag = Some(args[0]).filter(|&flag| self.ty(flag) == ty)?;
                return Some(if predicate == Ne { flag } else { self.not(flag) });
            }
            _ => return None,
        };
        let holds = match predicate {
            Eq => order.is_eq(),
            Ne => order.is_ne(),
            Ugt | Sgt => order.is_gt(),
            Uge | Sge => order.is_ge(),
            Ult | Slt => order.is_lt(),
            Ule | Sle => order.is_le(),
        };
        Some(self.int(ty, holds.into()))
    }

    fn fold_fcmp(
        &mut self,
        predicate: FloatPredicate,
        ty: Type,
        left: Value,
        right: Value,
    ) -> Option<Value> {
        use FloatPredicate::*;
        use std::cmp::Ordering::*;
        if matches!(predicate, True | False) {
            return Some(self.int(ty, (predicate == True).into()));
        }
        let holds = match self.float_operand(left)?.partial_cmp(&self.float_operand(right)?) {
            None => matches!(predicate, Uno | Ueq | Ugt | Uge | Ult | Ule | Une),
            Some(Less) => matches!(predicate, Ord | Olt | Ole | One | Ult | Ule | Une),
            Some(Equal) => matches!(predicate, Ord | Oeq | Oge | Ole | Ueq | Uge | Ule),
            Some(Greater) => matches!(predicate, Ord | Ogt | Oge | One | Ugt | Uge | Une),
        };
        Some(self.int(ty, holds.into()))
    }

    fn fold_cast(&mut self, op: CastOp, ty: Type, value: Value) -> Option<Value> {
        use CastOp::*;
        if self.ty(value) == ty {
            return Some(value);
        }
        if let Value::Const(constant) = value {
            return match (op, &self.module.consts[constant]) {
                (Trunc | Bitcast | AddrSpace | IntToPtr, ConstData::Undef) => Some(self.undef(ty)),
                (_, ConstData::Zero | ConstData::Bits(0) | ConstData::Undef) => Some(self.zero(ty)),
                (_, &ConstData::Bits(bits)) if !self.types().is_vector(ty) => {
                    self.cast_number(op, ty, value, bits)
                }
                _ => None,
            };
        }
        let (Op::Cast(inner), args) = self.definition(value)? else { return None };
        let source = args[0];
        match (inner, op) {
            (Bitcast, Bitcast) | (Trunc, Trunc) | (SExt, SExt) | (ZExt, ZExt | SExt) => {
                Some(self.cast(inner, source, ty))
            }
            (FpExt, FpTrunc) if self.ty(source) == ty => Some(source),
            (ZExt, Trunc) => Some(self.zext(source, ty)),
            (SExt, Trunc) => Some(self.sext(source, ty)),
            (PtrToInt, IntToPtr) if self.width(value) == 64 => {
                Some(self.cast(AddrSpace, source, ty))
            }
            (IntToPtr, PtrToInt) => {
                Some(self.zext(source, ty)).filter(|_| self.width(source) == 64)
            }
            _ => None,
        }
    }

    fn cast_number(&mut self, op: CastOp, ty: Type, value: Value, bits: u64) -> Option<Value> {
        /// Integers up to this size convert to `double` exactly.
        const EXACT: u64 = 1 << 53;
        let signed = sign_extend(bits, self.width(value));
        match op {
            CastOp::Trunc | CastOp::ZExt | CastOp::Bitcast => Some(self.int(ty, bits)),
            CastOp::SExt => Some(self.int(ty, signed as u64)),
            CastOp::FpExt | CastOp::FpTrunc => self.float_result(ty, self.float_operand(value)?),
            CastOp::UiToFp if bits < EXACT => Some(self.float(ty, bits as f64)),
            CastOp::SiToFp if signed.unsigned_abs() < EXACT => Some(self.float(ty, signed as f64)),
            _ => None,
        }
    }

    fn fold_select(&mut self, ty: Type, condition: Value, yes: Value, no: Value) -> Option<Value> {
        match self.splat_bits(condition) {
            Some(bits) => Some(if bits != 0 { yes } else { no }),
            None if yes == no || self.is_undef(no) => Some(yes),
            None if self.is_undef(yes) || self.is_undef(condition) => Some(no),
            None if ty == self.ty(condition) => match (self.splat_bits(yes), self.splat_bits(no)) {
                (Some(1), _) => Some(self.or(condition, no)),
                (_, Some(0)) => Some(self.and(condition, yes)),
                (Some(0), Some(1)) => Some(self.not(condition)),
                _ => None,
            },
            None => None,
        }
    }

    fn fold_part(&mut self, ty: Type, mut whole: Value, mut index: u64) -> Option<Value> {
        if index >= self.types().part_count(self.ty(whole)) {
            return Some(self.undef(ty));
        }
        for _ in 0..INSERTION_CHAIN {
            if let Value::Const(constant) = whole {
                return Some(self.module.consts.part(&self.module.types, constant, index)?.into());
            }
            let data = self.body.def(whole)?;
            let (next, found) = match data.op {
                Op::Construct => (data.args[index as usize], true),
                Op::InsertValue(at) if u64::from(at) == index => (data.args[1], true),
                Op::InsertElement if self.bits(data.args[2])? == index => (data.args[1], true),
                Op::InsertValue(_) | Op::InsertElement => (data.args[0], false),
                Op::Shuffle => {
                    let lanes = self.module.types.lanes(self.ty(data.args[0]));
                    let chosen = self.module.shuffle_index(data.args[2], index as u32)?;
                    index = (chosen % lanes).into();
                    (*data.args[..2].get((chosen / lanes) as usize)?, false)
                }
                _ => return None,
            };
            whole = self.body.resolve(next);
            if found {
                return Some(whole);
            }
        }
        None
    }

    fn fold_construct(&mut self, ty: Type, parts: &[Value]) -> Option<Value> {
        if let Some(constants) = parts.iter().map(|part| part.as_const()).collect() {
            return Some(self.module.constant(ty, ConstData::Parts(constants)).into());
        }
        // A vector put together again from its own lanes.
        let TypeData::Vector(..) = self.types()[ty] else { return None };
        let mut source = None;
        for (lane, &part) in (0..).zip(parts) {
            let (Op::ExtractElement, args) = self.definition(part)? else { return None };
            if self.bits(args[1])? != lane || *source.get_or_insert(args[0]) != args[0] {
                return None;
            }
        }
        source.filter(|&source| self.ty(source) == ty)
    }

    /// Constant offsets are kept in bytes, and neighbouring ones are added up.
    fn fold_offset(&mut self, stride: u32, pointer: Value, index: Value) -> Option<Value> {
        if stride == 0 || self.is_undef(index) {
            return Some(pointer);
        }
        let bytes =
            (sign_extend(self.bits(index)?, self.width(index)) as u64).wrapping_mul(stride.into());
        if bytes == 0 {
            return Some(pointer);
        }
        let (base, earlier) = self.base_and_bytes(pointer);
        (base != pointer || stride != 1 || self.ty(index) != Type::I64)
            .then(|| self.offset_bytes(base, earlier.wrapping_add(bytes)))
    }

    /// A pointer as another plus a constant.
    fn base_and_bytes(&mut self, pointer: Value) -> (Value, u64) {
        match self.definition(pointer) {
            Some((Op::Offset(1), args)) if self.ty(args[1]) == Type::I64 => {
                self.bits(args[1]).map_or((pointer, 0), |bytes| (args[0], bytes))
            }
            _ => (pointer, 0),
        }
    }
}

/// An integer operation on `width`-bit operands, unless its result is undefined.
pub fn evaluate(op: BinaryOp, a: u64, b: u64, width: u32) -> Option<u64> {
    let (signed_a, signed_b) = (sign_extend(a, width), sign_extend(b, width));
    let shift = || (b < width.into()).then_some(b);
    let result = match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::UDiv => a.checked_div(b)?,
        BinaryOp::URem => a.checked_rem(b)?,
        BinaryOp::SDiv => signed_a.checked_div(signed_b)? as u64,
        BinaryOp::SRem => signed_a.checked_rem(signed_b)? as u64,
        BinaryOp::Shl => a << shift()?,
        BinaryOp::LShr => a >> shift()?,
        BinaryOp::AShr => (signed_a >> shift()?) as u64,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        _ => return None,
    };
    Some(result & mask(width))
}
