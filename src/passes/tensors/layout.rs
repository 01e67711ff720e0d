//! Which thread holds which elements of a cooperative tensor.
//!
//! A matrix is cut into *blocks*, which are dealt out row by row to the *holders*: the SIMD-groups
//! of the scope. Within a block, each bit of an element's row and column is a bit of its lane or of
//! its cell's number. So a position is always the sum of a part that the lane gives and a part that
//! the cell gives. Blocks of one element are dealt out to single threads.
//!
//! With one SIMD-group, blocks of 16×16 and of 8×8 lie as on Apple's GPUs, since kernels fill cells
//! by their numbers. No kernel is known to assume the layout for several.

use crate::ir::{Builder, Intrinsic, MatrixType, Span, ThreadValue, Type, Value};

const LANES: u32 = MatrixType::LANES;

/// A row and a column.
pub type Pair<T> = [T; 2];

/// Where one bit of a row or a column comes from.
#[derive(Clone, Copy)]
enum Bit {
    Lane(u32),
    Cell(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The size of the matrix.
    pub size: Pair<u32>,
    /// The size of a block. Each side is 1, 8 or 16, and lanes that differ only along a side of 1 hold
    /// the same elements.
    pub block: Pair<u32>,
    /// Each block, which is then square, is held transposed.
    pub is_transposed: bool,
    pub holders: u32,
}

impl Layout {
    /// Blocks for one SIMD-group. Each side depends on the matrix's own side alone, so that tensors
    /// with equal rows, or equal columns, keep those in the same lanes.
    pub fn in_simdgroup(size: Pair<u32>, side: u32) -> Self {
        let block = size.map(|length| if length.is_multiple_of(side) { side } else { 8 });
        Self { size, block, is_transposed: false, holders: 1 }
    }

    /// Blocks for a scope. Kernels take every cell to be valid if the threads divide the elements.
    pub fn in_scope(size: Pair<u32>, side: u32, threads: u32) -> Self {
        let mut choices = Self::choices(size, side, threads);
        let padded = if threads == 1 { [1, 1] } else { [8, 8] };
        choices.find(|it| it.is_whole()).unwrap_or_else(|| Self::dealt(size, padded, threads))
    }

    /// Blocks for sharing out work on a tensor in memory: the largest that leave no holder idle.
    pub fn for_work(size: Pair<u32>, threads: u32) -> Self {
        let mut choices = Self::choices(size, 16, threads);
        let fits = |it: &Self| {
            it.blocks() >= it.holders && (0..2).all(|axis| it.block[axis] <= size[axis])
        };
        choices.find(fits).unwrap_or_else(|| Self::dealt(size, [1, 1], threads))
    }

    fn choices(size: Pair<u32>, side: u32, threads: u32) -> impl Iterator<Item = Self> {
        let blocks = [[side, side], [8, side], [8, 8], [1, 1]].into_iter();
        let blocks = blocks.filter(move |&block| threads > 1 || block == [1, 1]);
        blocks.map(move |block| Self::dealt(size, block, threads))
    }

    pub fn dealt(size: Pair<u32>, block: Pair<u32>, threads: u32) -> Self {
        let holders = if block == [1, 1] { threads } else { threads / LANES };
        Self { size, block, is_transposed: false, holders }
    }

    /// The layout of what is left when each line along the other axis is reduced to one element.
    pub fn keeping(mut self, axis: usize) -> Self {
        (self.size[1 - axis], self.block[1 - axis]) = (1, 1);
        self
    }

    /// The bits of a position in a block, lowest first.
    fn bits(self, axis: usize) -> Vec<Bit> {
        use Bit::*;
        let columns: &[Bit] = match self.block[1] {
            16 => &[Cell(0), Cell(1), Lane(0), Lane(3)],
            8 => &[Cell(0), Lane(0), Lane(3)],
            _ => &[],
        };
        let rows = [Lane(1), Lane(2), Lane(4), Cell(self.run().ilog2())];
        match (axis == 1) != self.is_transposed {
            true => columns.to_vec(),
            false => rows[..self.block[0].ilog2() as usize].to_vec(),
        }
    }

    /// How many cells in a row of numbers are neighbours in a block.
    pub fn run(self) -> u32 {
        self.block[1].div_ceil(4)
    }

    pub fn cells_in_block(self) -> u32 {
        self.run() * self.block[0].div_ceil(8)
    }

    fn blocks_across(self) -> u32 {
        self.size[1].div_ceil(self.block[1])
    }

    fn blocks(self) -> u32 {
        self.size[0].div_ceil(self.block[0]) * self.blocks_across()
    }

    /// How many blocks each holder has. Its last may lie below the matrix.
    pub fn blocks_each(self) -> u32 {
        self.blocks().div_ceil(self.holders)
    }

    /// How many cells each thread has.
    pub fn cells(self) -> u32 {
        self.blocks_each() * self.cells_in_block()
    }

    /// Whether every cell of every thread is in the matrix.
    pub fn is_whole(self) -> bool {
        (0..2).all(|axis| self.size[axis].is_multiple_of(self.block[axis]))
            && self.blocks().is_multiple_of(self.holders)
    }

    /// The bits of a lane's number that move its cells along an axis.
    pub fn lane_bits(self, axis: usize) -> u32 {
        let lane_bit = |bit| if let Bit::Lane(at) = bit { 1 << at } else { 0 };
        self.bits(axis).into_iter().map(lane_bit).sum()
    }

    /// The part of a position that a lane gives.
    pub fn of_lane(self, b: &mut Builder<'_>, lane: Value) -> Pair<Value> {
        [0, 1].map(|axis| {
            let sources = (0..).zip(self.bits(axis));
            let moves = sources.filter_map(|(to, bit)| match bit {
                Bit::Lane(from) => Some((from, to)),
                Bit::Cell(_) => None,
            });
            move_bits(b, lane, moves)
        })
    }

    /// The part of a position that a cell's number gives, for one of the holders.
    pub fn of_cell(self, b: &mut Builder<'_>, cell: Value, holder: Value) -> Pair<Value> {
        let turn = b.lshr(cell, u64::from(self.cells_in_block().ilog2()));
        let first = b.mul(turn, u64::from(self.holders));
        let (block, across) = (b.add(first, holder), u64::from(self.blocks_across()));
        let in_blocks = [b.udiv(block, across), b.urem(block, across)];
        [0, 1].map(|axis| {
            let sources = (0..).zip(self.bits(axis));
            let moves = sources.filter_map(|(to, bit)| match bit {
                Bit::Cell(from) => Some((from, to)),
                Bit::Lane(_) => None,
            });
            let within = move_bits(b, cell, moves);
            let start = b.mul(in_blocks[axis], u64::from(self.block[axis]));
            b.add(start, within)
        })
    }

    /// [`Self::of_cell`] for a constant cell of the first holder.
    pub fn offset(self, b: &mut Builder<'_>, cell: u32) -> Pair<u32> {
        let (cell, holder) = (b.u32(cell), b.u32(0));
        self.of_cell(b, cell, holder).map(|value| folded(b, value))
    }

    /// Where one of the calling thread's cells is.
    pub fn position(self, b: &mut Builder<'_>, cell: Value) -> Pair<Value> {
        let holder = self.holder(b);
        let (of_cell, of_lane) = (self.of_cell(b, cell, holder), self.of_own_lane(b));
        [0, 1].map(|axis| b.add(of_cell[axis], of_lane[axis]))
    }

    pub fn of_own_lane(self, b: &mut Builder<'_>) -> Pair<Value> {
        let lane = if self.block == [1, 1] { b.u32(0) } else { own_lane(b) };
        self.of_lane(b, lane)
    }

    /// The calling thread's holder.
    pub fn holder(self, b: &mut Builder<'_>) -> Value {
        let index = match (self.holders, self.block) {
            (1, _) => return b.u32(0),
            (_, [1, 1]) => ThreadValue::IndexInThreadgroup,
            _ => ThreadValue::IndexOf(Span::Simdgroup),
        };
        let index = b.intrinsic(Intrinsic::Thread(index), Type::I32, &[]);
        b.urem(index, u64::from(self.holders))
    }

    /// The lane and the cell that have a position, in a layout with one holder.
    pub fn find(self, b: &mut Builder<'_>, at: Pair<Value>) -> (Value, Value) {
        let [down, across] =
            [0, 1].map(|axis| b.lshr(at[axis], u64::from(self.block[axis].ilog2())));
        let above = b.mul(down, u64::from(self.blocks_across()));
        let block = b.add(above, across);
        let (mut lane, mut cell) = (b.u32(0), b.mul(block, u64::from(self.cells_in_block())));
        for axis in [0, 1] {
            let (mut to_lane, mut to_cell) = (Vec::new(), Vec::new());
            for (from, bit) in (0..).zip(self.bits(axis)) {
                match bit {
                    Bit::Lane(to) => to_lane.push((from, to)),
                    Bit::Cell(to) => to_cell.push((from, to)),
                }
            }
            let parts = [to_lane, to_cell].map(|moves| move_bits(b, at[axis], moves));
            (lane, cell) = (b.or(lane, parts[0]), b.or(cell, parts[1]));
        }
        (lane, cell)
    }

    /// [`Self::find`] for a constant position.
    pub fn find_constant(self, at: Pair<u32>) -> (u32, u32) {
        let [down, across] = [0, 1].map(|axis| at[axis] >> self.block[axis].ilog2());
        let (mut lane, mut cell) =
            (0, (down * self.blocks_across() + across) * self.cells_in_block());
        for axis in [0, 1] {
            for (from, bit) in (0..).zip(self.bits(axis)) {
                match bit {
                    Bit::Lane(to) => lane |= (at[axis] >> from & 1) << to,
                    Bit::Cell(to) => cell |= (at[axis] >> from & 1) << to,
                }
            }
        }
        (lane, cell)
    }
}

pub fn own_lane(b: &mut Builder<'_>) -> Value {
    b.intrinsic(Intrinsic::Thread(ThreadValue::IndexIn(Span::Simdgroup)), Type::I32, &[])
}

/// The value of arithmetic on constants.
pub fn folded(b: &Builder<'_>, value: Value) -> u32 {
    b.bits(value).expect("arithmetic on constants folds") as u32
}

/// Takes bits of a value to other places, each given as from and to. The others are dropped.
fn move_bits(
    b: &mut Builder<'_>,
    value: Value,
    moves: impl IntoIterator<Item = (u32, u32)>,
) -> Value {
    let mut masks = std::collections::BTreeMap::<i32, u64>::new();
    for (from, to) in moves {
        *masks.entry(to as i32 - from as i32).or_default() |= 1 << from;
    }
    masks.into_iter().fold(b.u32(0), |moved, (distance, mask)| {
        let (bits, steps) = (b.and(value, mask), u64::from(distance.unsigned_abs()));
        let bits = if distance < 0 { b.lshr(bits, steps) } else { b.shl(bits, steps) };
        // Unlike an `or`, a sum has an exact range, which proves indices.
        b.add(moved, bits)
    })
}
