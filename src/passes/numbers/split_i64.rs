//! Computes 64-bit integers as two 32-bit halves, for a target that has none.
//!
//! The halves of a vector are two vectors, so whatever only moves lanes is done to each half.

use super::word_pairs::Pair;
use crate::error::{Error, Result};
use crate::interface::Options;
use crate::ir::Sign::{Signed, Unsigned};
use crate::ir::{
    BinaryOp, Body, Builder, CastOp, Exit, Inst, InstData, IntPredicate, Module, Op, Outcome, Type,
    Value, Values, replace_edge_args, replace_params, reverse_postorder, rewrite,
};
use crate::passes::formula::bits;
use crate::passes::formula::expr::formula;
use cranelift_entity::SecondaryMap;
use spirv::GlslStd450Op as Glsl;

/// The low and the high half of each 64-bit value.
#[derive(Default)]
struct Halves(SecondaryMap<Inst, Option<[Value; 2]>>);

pub fn run(module: &mut Module, body: &mut Body, options: &Options) -> Result<()> {
    if options.target.int64 {
        return Ok(());
    }
    let mut table = Halves::default();
    let replaced = replace_params(module, body, |b, param| {
        let ty = b.body[param].ty;
        if is_i64(b, ty) {
            let half = half_of(b, ty);
            table.0[param] = Some([(); 2].map(|()| b.body.add_param(b.block, half).into()));
        }
        is_i64(b, ty)
    })?;
    rewrite(module, body, |b, inst, data| {
        if !is_i64(b, data.ty) && !data.args.iter().any(|&arg| is_i64(b, b.ty(arg))) {
            return Ok(Outcome::Keep);
        }
        let [low, high] = table.compute(b, data)?;
        if !is_i64(b, data.ty) {
            return Ok(if data.ty == Type::VOID { Outcome::Remove } else { low.into() });
        }
        table.0[inst] = Some([low, high]);
        Ok(Outcome::Remove)
    })?;
    for block in reverse_postorder(body) {
        let mut terminator = std::mem::take(&mut body[block].terminator);
        let b = &mut Builder::new(module, body, block);
        if let (Exit::Switch(cases), Some(value)) = (&mut terminator.exit, &mut terminator.operand)
            && b.ty(*value) == Type::I64
        {
            let halves = table.halves(b, *value);
            *value = formula(b, &halves, |x| number_cases(Pair::new(x), cases));
        }
        b.end(terminator);
    }
    replace_edge_args(module, body, &replaced, |b, _, arg, args| args.extend(table.halves(b, arg)))
}

fn is_i64(b: &Builder<'_>, ty: Type) -> bool {
    b.types().scalar(ty) == Type::I64
}

fn half_of(b: &mut Builder<'_>, ty: Type) -> Type {
    if is_i64(b, ty) { b.module.types.with_scalar(ty, Type::I32) } else { ty }
}

/// Numbers the cases from 1, and gives the number of the one that `x` equals, or 0.
fn number_cases(x: Pair<'_>, cases: &mut [u64]) -> Value {
    let numbered = (1..).zip(cases).fold(x.low.constant(0), |chosen, (number, case)| {
        let bits = std::mem::replace(case, number);
        chosen.except(x.low.eq(bits & 0xffff_ffff) & x.high.eq(bits >> 32), number)
    });
    numbered.value
}

impl Halves {
    /// The halves of a value. One of another type is given twice.
    fn halves(&self, b: &mut Builder<'_>, value: Value) -> [Value; 2] {
        match value {
            _ if !is_i64(b, b.ty(value)) => [value; 2],
            Value::Inst(inst) => self.0[inst].expect("definitions come before their uses"),
            Value::Const(_) => {
                let (half, lanes) = (half_of(b, b.ty(value)), b.lanes(value));
                [0, 32].map(|shift| {
                    let part = |&lane: &Value| b.u32((b.bits(lane).unwrap_or(0) >> shift) as u32);
                    let parts: Values = lanes.iter().map(part).collect();
                    b.construct(half, &parts)
                })
            }
        }
    }

    /// The halves of the result, or the result twice if it is no 64-bit integer.
    fn compute(&self, b: &mut Builder<'_>, data: &InstData) -> Result<[Value; 2]> {
        let args: Vec<_> = data.args.iter().map(|&arg| self.halves(b, arg)).collect();
        let half = half_of(b, data.ty);
        let is_lane_index = |position: usize| match data.op {
            Op::ExtractElement => position == 1,
            op => op == Op::InsertElement && position == 2,
        };
        match data.op {
            Op::Select
            | Op::Freeze
            | Op::Construct
            | Op::Shuffle
            | Op::ExtractElement
            | Op::InsertElement
            | Op::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Xor) => Ok([0, 1].map(|which| {
                let pick = |(at, arg): (usize, &[Value; 2])| {
                    arg[if is_lane_index(at) { 0 } else { which }]
                };
                b.emit(data.op, half, &args.iter().enumerate().map(pick).collect::<Values>())
            })),
            Op::Cast(CastOp::Bitcast) => Ok(regroup(b, data, args[0])),
            _ if args.is_empty() => Err(lacking("memory of 64-bit integers")),
            _ => formula(b, args.as_flattened(), |parts| {
                let pairs: Vec<_> = parts.chunks(2).map(Pair::new).collect();
                arithmetic(data, &pairs).map(|it| [it.low.value, it.high.value])
            }),
        }
    }
}

fn lacking(what: &str) -> Error {
    Error::unsupported(format!("{what} on a target without `shaderInt64`"))
}

/// A bitcast to or from 64-bit lanes.
fn regroup(b: &mut Builder<'_>, data: &InstData, [low, high]: [Value; 2]) -> [Value; 2] {
    let mut parts = b.lanes(low);
    if is_i64(b, b.ty(data.args[0])) {
        parts = parts.into_iter().zip(b.lanes(high)).flat_map(<[Value; 2]>::from).collect();
    }
    if !is_i64(b, data.ty) {
        return [bits::reinterpret(b, &parts, data.ty); 2];
    }
    let (pieces, half) = (bits::pieces(b, 0, &parts), half_of(b, data.ty));
    [0, 32].map(|start| {
        let starts = (0..b.types().lanes(half)).map(|lane| u64::from(lane) * 64 + start);
        let lanes: Values = starts.map(|at| bits::extract(b, &pieces, at, Type::I32)).collect();
        b.construct(half, &lanes)
    })
}

fn arithmetic<'a>(data: &InstData, args: &[Pair<'a>]) -> Result<Pair<'a>> {
    use IntPredicate::*;
    let (x, y) = (args[0], args[args.len().min(2) - 1]);
    let both = |value| Pair { low: value, high: value };
    Ok(match data.op {
        Op::Binary(BinaryOp::Add) => x.plus(y),
        Op::Binary(BinaryOp::Sub) => x.minus(y),
        Op::Binary(BinaryOp::Mul) => x.times(y),
        Op::Binary(BinaryOp::Shl) => x.shift_up(y.low),
        Op::Binary(BinaryOp::LShr) => x.shift_down(y.low, Unsigned),
        Op::Binary(BinaryOp::AShr) => x.shift_down(y.low, Signed),
        Op::IntCompare(predicate) => {
            let sign = if predicate.is_signed() { Signed } else { Unsigned };
            both(match predicate {
                Eq => x.low.eq(y.low) & x.high.eq(y.high),
                Ne => x.low.ne(y.low) | x.high.ne(y.high),
                Ult | Slt => x.below(y, sign),
                Ugt | Sgt => y.below(x, sign),
                Uge | Sge => !x.below(y, sign),
                Ule | Sle => !y.below(x, sign),
            })
        }
        Op::Glsl(Glsl::UMin) => x.except(y.below(x, Unsigned), y),
        Op::Glsl(Glsl::SMin) => x.except(y.below(x, Signed), y),
        Op::Glsl(Glsl::UMax) => x.except(x.below(y, Unsigned), y),
        Op::Glsl(Glsl::SMax) => x.except(x.below(y, Signed), y),
        Op::Glsl(Glsl::SAbs) => x.abs(),
        Op::Cast(CastOp::Trunc) => both(x.low.cast(CastOp::Trunc, data.ty)),
        Op::Cast(CastOp::ZExt) => Pair::extend(x.low.low(32), Unsigned),
        Op::Cast(CastOp::SExt) => Pair::extend(x.low.resize(32, Signed), Signed),
        Op::Cast(CastOp::UiToFp) => both(x.to_float().rounded(data.ty)),
        Op::Cast(CastOp::SiToFp) => {
            let size = x.abs().to_float();
            both(size.except(x.high.is_negative(), -size).rounded(data.ty))
        }
        Op::Cast(CastOp::FpToUi | CastOp::FpToSi) => {
            let float = x.low.rounded(Type::F32);
            Pair::from_float(float.abs()).negated_if(float.is_negative())
        }
        Op::Read(_) | Op::Write(_) | Op::Update(..) => {
            return Err(lacking("memory of 64-bit integers"));
        }
        _ => return Err(lacking("this use of a 64-bit integer")),
    })
}
