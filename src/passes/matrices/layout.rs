//! Which lane holds which elements of an 8×8 matrix.
//!
//! Each of the 32 lanes holds two neighbouring elements of one row. Kernels such as MLX's fill their
//! cells by hand, so this must be the layout of Apple's GPUs.

use crate::ir::{BinaryOp, Body, Intrinsic, Module, Op, Span, ThreadValue, Type, Value};
use crate::passes::formula::expr::Expr;

/// The bits of a lane's number that give its row. The others give its pair of columns.
pub const ROW_BITS: u64 = 0b10110;

/// The lane that holds the two cells of a row from an even column on.
pub fn holder(row: u64, column: u64) -> u64 {
    (row & 3) << 1 | (row & 4) << 2 | (column & 2) >> 1 | (column & 4) << 1
}

const LANE: Intrinsic = Intrinsic::Thread(ThreadValue::IndexIn(Span::Simdgroup));

/// The row and column of this thread's first cell. Its second is in the next column.
pub fn first_cell<'a>(site: Expr<'a>) -> (Expr<'a>, Expr<'a>) {
    let lane = site.build(|b| b.intrinsic(LANE, Type::I32, &[]));
    (lane >> 1 & 3 | lane >> 2 & 4, lane << 1 & 2 | lane >> 1 & 4)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Axis {
    Row,
    Column,
}

impl Axis {
    /// The rows or the columns that lanes have their first cells in.
    pub fn positions_of_lanes(self) -> impl Iterator<Item = u32> {
        (0..8).step_by(if self == Self::Row { 1 } else { 2 })
    }
}

/// Recognises the row or the column that [`first_cell`] builds.
pub fn axis_of(module: &Module, body: &Body, value: Value) -> Option<Axis> {
    use BinaryOp::{And, LShr, Or, Shl};
    let operands =
        |value, op| body.def(value).filter(|it| it.op == Op::Binary(op)).map(|it| &it.args);
    let field = |value| {
        let masked = operands(value, And)?;
        let (op, shifted) =
            [LShr, Shl].into_iter().find_map(|op| Some((op, operands(masked[0], op)?)))?;
        (body.def(shifted[0])?.op == Op::Intrinsic(LANE)).then_some(())?;
        Some((op, module.bits(shifted[1])?, module.bits(masked[1])?))
    };
    let fields = operands(value, Or)?;
    match (field(fields[0])?, field(fields[1])?) {
        ((LShr, 1, 3), (LShr, 2, 4)) => Some(Axis::Row),
        ((Shl, 1, 2), (LShr, 1, 4)) => Some(Axis::Column),
        _ => None,
    }
}
