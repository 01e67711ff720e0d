//! A shorthand for each common operation, which works out the result's type.

use super::{Builder, Operand};
use crate::ir::{
    FloatPredicate, Handle, IntPredicate, Intrinsic, Native, ObjectData, ObjectKind, Op, Space,
    Type, Value, Values, Variable,
};

impl Builder<'_> {
    pub fn icmp(&mut self, predicate: IntPredicate, left: Value, right: impl Operand) -> Value {
        self.compare(Op::IntCompare(predicate), left, right)
    }

    pub fn fcmp(&mut self, predicate: FloatPredicate, left: Value, right: impl Operand) -> Value {
        self.compare(Op::FloatCompare(predicate), left, right)
    }

    fn compare(&mut self, op: Op, left: Value, right: impl Operand) -> Value {
        let right = right.value(self, self.ty(left));
        let ty = self.shaped_like(left, Type::BOOL);
        self.emit(op, ty, &[left, right])
    }

    pub fn select(&mut self, condition: Value, yes: Value, no: impl Operand) -> Value {
        let ty = self.ty(yes);
        let no = no.value(self, ty);
        self.emit(Op::Select, ty, &[condition, yes, no])
    }

    /// The vector, array or struct of these parts; the one part if `ty` is a scalar.
    pub fn construct(&mut self, ty: Type, parts: &[Value]) -> Value {
        match parts {
            &[only] if self.ty(only) == ty => only,
            _ => self.emit(Op::Construct, ty, parts),
        }
    }

    /// `scalar` in every lane of `ty`.
    pub fn splat(&mut self, ty: Type, scalar: Value) -> Value {
        self.construct(ty, &Values::from_elem(scalar, self.types().lanes(ty) as usize))
    }

    /// A pointer to the start of a new object.
    pub fn object(&mut self, data: ObjectData, space: Space) -> Value {
        let (object, ty) = (self.module.objects.push(data), self.module.types.pointer(space));
        self.emit(Op::Object(object), ty, &[])
    }

    /// What a value names, if it is one known handle.
    pub fn handle(&self, value: Value) -> Option<Handle> {
        let Op::Object(object) = self.body.def(value)?.op else { return None };
        match self.module.objects[object].kind {
            ObjectKind::Handle(handle) => Some(handle),
            _ => None,
        }
    }

    /// Loads with the alignment of the type's scalar.
    pub fn load(&mut self, ty: Type, pointer: Value) -> Value {
        let align = self.types().align(self.types().scalar(ty)) as u32;
        self.emit(Op::Load { align }, ty, &[pointer])
    }

    /// Loads from some bytes past a pointer.
    pub fn load_at(&mut self, ty: Type, base: Value, bytes: u64) -> Value {
        let pointer = self.offset_bytes(base, bytes);
        self.load(ty, pointer)
    }

    pub fn is_null(&mut self, pointer: Value) -> Value {
        let null = self.zero(self.ty(pointer));
        self.icmp(IntPredicate::Eq, pointer, null)
    }

    /// Stores with the alignment of the value's scalar.
    pub fn store(&mut self, pointer: Value, value: Value) {
        let align = self.types().align(self.types().scalar(self.ty(value))) as u32;
        self.emit(Op::Store { align }, Type::VOID, &[pointer, value]);
    }

    /// Loads a whole cell of a variable.
    pub fn read(&mut self, variable: Variable, indices: &[Value]) -> Value {
        self.emit(Op::Read(variable), self.module.variables[variable].cell, indices)
    }

    pub fn write(&mut self, variable: Variable, indices: &[Value], value: Value) {
        let args: Values = indices.iter().copied().chain([value]).collect();
        self.emit(Op::Write(variable), Type::VOID, &args);
    }

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, args: &[Value]) -> Value {
        self.emit(Op::Intrinsic(intrinsic), ty, args)
    }

    /// A `GLSL.std.450` instruction whose result has the type of its first operand.
    pub fn glsl(&mut self, op: spirv::GlslStd450Op, args: &[Value]) -> Value {
        self.emit(Op::Glsl(op), self.ty(args[0]), args)
    }

    pub fn native(&mut self, native: Native, ty: Type, args: &[Value]) -> Value {
        self.emit(Op::Native(native), ty, args)
    }
}
