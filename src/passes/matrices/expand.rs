//! Replaces each operation on matrices with work on the thread's own two cells.
//!
//! A product needs the cells of other lanes, so it stays, as [`MatrixOp::MultiplyCells`], until threads
//! are lowered. Whatever only moves a matrix is split later, like any aggregate.

use super::layout::first_cell;
use super::{extents, wide_product};
use crate::error::Result;
use crate::ir::{
    Body, Builder, InstData, Intrinsic, MatrixOp, Module, Op, Outcome, Type, Value, Values, rewrite,
};
use crate::passes::formula::expr::formula;

pub fn run(module: &mut Module, body: &mut Body) -> Result<()> {
    let wide = Op::Intrinsic(Intrinsic::WideProduct);
    if module.types.all().all(|ty| module.types.as_matrix(ty).is_none())
        && body.insts.values().all(|data| data.op != wide)
    {
        return Ok(());
    }
    rewrite(module, body, |b, _, data| {
        if data.op == wide {
            return Ok(wide_product::expand(b, data).into());
        }
        let Op::Intrinsic(Intrinsic::Matrix(op)) = data.op else { return Ok(Outcome::Keep) };
        Ok(expand(b, op, data))
    })
}

fn expand(b: &mut Builder<'_>, op: MatrixOp, data: &InstData) -> Outcome {
    let args = &data.args[..];
    let scalar = b.types().as_matrix(data.ty).map_or(Type::VOID, |matrix| matrix.element);
    let cells = match op {
        MatrixOp::MultiplyCells | MatrixOp::Extent => return Outcome::Keep,
        MatrixOp::Load => {
            extents::note(b, args);
            [0, 1].map(|part| {
                let pointer = address(b, args, scalar, part);
                b.load(scalar, pointer)
            })
        }
        MatrixOp::Store => {
            extents::note(b, &args[1..]);
            for part in [0, 1] {
                let value = b.part(args[0], part);
                let pointer = address(b, &args[1..], b.ty(value), part.into());
                b.store(pointer, value);
            }
            return Outcome::Remove;
        }
        MatrixOp::Filled => [formula(b, args, |x| x[0].rounded(scalar).value); 2],
        MatrixOp::Diagonal => [0, 1].map(|part| {
            formula(b, args, |x| {
                let (row, column) = first_cell(x[0]);
                x[0].rounded(scalar).except(row.ne(column + part), 0.0).value
            })
        }),
        MatrixOp::MultiplyAccumulate => {
            let pairs: Values = args.iter().map(|&matrix| pair(b, matrix)).collect();
            let ty = b.module.types.vector(scalar, 2);
            let multiply = Intrinsic::Matrix(MatrixOp::MultiplyCells);
            let product = b.with_flags(data.flags, |b| b.intrinsic(multiply, ty, &pairs));
            [0, 1].map(|part| b.part(product, part))
        }
    };
    b.construct(data.ty, &cells).into()
}

/// This thread's cells, as a vector.
fn pair(b: &mut Builder<'_>, matrix: Value) -> Value {
    let cells = [0, 1].map(|part| b.part(matrix, part));
    let ty = b.module.types.vector(b.ty(cells[0]), 2);
    b.construct(ty, &cells)
}

/// Where one of this thread's cells lies in memory. `args` start at the pointer.
fn address(b: &mut Builder<'_>, args: &[Value], scalar: Type, part: u64) -> Value {
    let bytes = b.types().bits(scalar) / 8;
    let [index, step] = formula(b, args, |x| {
        let (row, column) = first_cell(x[0]);
        let (row, column) = (row.low(64), column.low(64));
        let axis = |vector: usize, axis: usize| x[vector].lanes()[axis].low(64);
        let (index, step) = if x[1].lanes().len() == 2 {
            ((axis(3, 0) + column) * axis(2, 0) + (axis(3, 1) + row) * axis(2, 1), axis(2, 0))
        } else {
            let (across, down) = (column.except(x[3], row), row.except(x[3], column));
            let stride = x[1].low(64);
            (
                (axis(2, 1) + down) * stride + axis(2, 0) + across,
                row.constant(1).except(x[3], stride),
            )
        };
        [index.value, (step * part).value]
    });
    let first = b.offset(args[0], index, bytes);
    b.offset(first, step, bytes)
}
