//! Passes values to and from a subroutine, in types that no later pass has to change.
//!
//! A *carrier* is a scalar or a short vector that the target has. Numbers of another type are carried
//! as their bits in words, and an aggregate as its parts. Each number takes whole words, so that an
//! undefined one cannot spoil its neighbour.

use crate::interface::Target;
use crate::ir::{
    Block, Body, Builder, Function, FunctionId, Module, Op, Param, Terminator, Type, Value,
};
use crate::passes::formula::bits;
use crate::passes::numbers;
use crate::passes::program::Subroutine;

/// How the values of one type are carried.
enum Form {
    Whole,
    /// As this scalar or vector of words, one for each lane.
    Lanes(Type),
    /// As the words of one wide scalar.
    Words(u32),
    Parts,
}

#[derive(Clone, Copy)]
pub struct Signatures<'t>(pub &'t Target);

impl Signatures<'_> {
    /// Declares a subroutine for values of these types. It gives one carrier, or a struct of them.
    pub fn declare(
        self,
        b: &mut Builder<'_>,
        name: String,
        params: &[Type],
        result: Type,
    ) -> FunctionId {
        let [params, results] = [params, &[result]].map(|types| {
            let values: Vec<_> = types.iter().map(|&ty| b.undef(ty)).collect();
            self.carriers(b, &values).into_iter().map(|it| b.ty(it)).collect::<Vec<_>>()
        });
        let params = params.into_iter().map(|ty| Param { ty, no_alias: false, by_value: None });
        let result = if let [only] = results[..] { only } else { b.module.types.record(&results) };
        b.module.functions.push(Function::new(name, result, params.collect(), b.loc))
    }

    /// Makes a subroutine whose result `compute` builds from its arguments.
    pub fn define(
        self,
        module: &mut Module,
        name: String,
        (params, result): (&[Type], Type),
        compute: impl FnOnce(&mut Builder<'_>, &[Value]) -> Value,
    ) -> Subroutine {
        let mut body = Body::default();
        let b = &mut Builder::new(module, &mut body, Block::ENTRY);
        let function = self.declare(b, name, params, result);
        let args = self.arguments(b, function, params);
        let result = compute(b, &args);
        let result = self.result(b, function, result);
        b.end(Terminator::ret(Some(result)));
        Subroutine { function, body }
    }

    /// Calls a subroutine with one of the operations for that, and gives its result as a `ty`.
    pub fn call(
        self,
        b: &mut Builder<'_>,
        (op, callee): (fn(FunctionId) -> Op, FunctionId),
        args: &[Value],
        ty: Type,
    ) -> Value {
        let (carriers, packed) = (self.carriers(b, args), b.module.functions[callee].result);
        let given = b.emit(op(callee), packed, &carriers);
        let parts: Vec<_> = match b.types().is_aggregate(packed) {
            true => (0..b.types().part_count(packed) as u32).map(|it| b.part(given, it)).collect(),
            false => vec![given],
        };
        self.rebuild(b, ty, &mut parts.into_iter())
    }

    /// A subroutine's arguments as values of these types, at its start.
    pub fn arguments(self, b: &mut Builder<'_>, own: FunctionId, types: &[Type]) -> Vec<Value> {
        let params = (0..).zip(b.module.functions[own].params.clone());
        let carriers = Vec::from_iter(params.map(|(at, it)| b.emit(Op::Argument(at), it.ty, &[])));
        let carriers = &mut carriers.into_iter();
        types.iter().map(|&ty| self.rebuild(b, ty, carriers)).collect()
    }

    /// What a subroutine returns for a result.
    pub fn result(self, b: &mut Builder<'_>, own: FunctionId, value: Value) -> Value {
        let carriers = self.carriers(b, &[value]);
        b.construct(b.module.functions[own].result, &carriers)
    }

    fn form(self, b: &mut Builder<'_>, ty: Type) -> Form {
        let types = &mut b.module.types;
        match types.bits(ty) {
            _ if types.is_aggregate(ty) || types.lanes(ty) > 4 => Form::Parts,
            _ if types.is_vector(ty) && types.lanes(ty) == 1 => Form::Parts,
            _ if numbers::is_native(types, ty, self.0) => Form::Whole,
            ..=32 => Form::Lanes(types.with_scalar(ty, Type::I32)),
            _ if types.is_vector(ty) => Form::Parts,
            bits => Form::Words(bits.div_ceil(32)),
        }
    }

    fn carriers(self, b: &mut Builder<'_>, values: &[Value]) -> Vec<Value> {
        let mut carriers = Vec::new();
        for &value in values {
            match self.form(b, b.ty(value)) {
                Form::Whole => carriers.push(value),
                Form::Lanes(words) => {
                    let own = integers_like(b, b.ty(value));
                    let bits = b.bitcast(value, own);
                    carriers.push(b.zext(bits, words));
                }
                Form::Words(count) => carriers.extend(
                    (0..count)
                        .map(|it| bits::extract(b, &[(0, value)], (32 * it).into(), Type::I32)),
                ),
                Form::Parts => {
                    let count = b.types().part_count(b.ty(value)) as u32;
                    let parts: Vec<_> = (0..count).map(|index| b.part(value, index)).collect();
                    carriers.extend(self.carriers(b, &parts));
                }
            }
        }
        carriers
    }

    fn rebuild(
        self,
        b: &mut Builder<'_>,
        ty: Type,
        carriers: &mut std::vec::IntoIter<Value>,
    ) -> Value {
        let mut next = || carriers.next().expect("a signature has a carrier for each part");
        match self.form(b, ty) {
            Form::Whole => next(),
            Form::Lanes(_) => {
                let own = integers_like(b, ty);
                let bits = b.zext(next(), own);
                b.bitcast(bits, ty)
            }
            Form::Words(count) => {
                bits::reinterpret(b, &Vec::from_iter((0..count).map(|_| next())), ty)
            }
            Form::Parts => {
                let parts: Vec<_> = b.types().parts(ty).collect();
                let parts = Vec::from_iter(parts.iter().map(|it| self.rebuild(b, it.0, carriers)));
                b.emit(Op::Construct, ty, &parts)
            }
        }
    }
}

/// The integers with the width and the lanes of a type.
fn integers_like(b: &mut Builder<'_>, ty: Type) -> Type {
    let types = &mut b.module.types;
    let scalar = types.int(types.bits(ty));
    types.with_scalar(ty, scalar)
}
