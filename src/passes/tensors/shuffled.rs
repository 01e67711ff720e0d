//! Computes a product that has a cooperative factor. Each lane reads the elements that it needs
//! from the lanes that hold them, so no threadgroup memory is needed.
//!
//! A shuffle reads the same register of every lane, and a register cannot be chosen by an index. So
//! in each turn of the loop along the lines, a lane first selects the words that hold that turn's
//! elements. Where the cell that is wanted depends on the reader, it reads each one that it might be.

use super::cooperative::cell_numbers;
use super::layout::{Layout, folded};
use super::numbers::{multiply_add, rolled, widen};
use super::operation::{Operand, Operation};
use super::output::Output;
use crate::interface::Calls;
use crate::ir::{
    Builder, GroupOp, IntPredicate, Intrinsic, MatrixType, Op, Span, TensorElement, Type, Value,
};
use crate::passes::formula::bits;
use crate::passes::program::{Program, Subroutine};
use crate::passes::subroutines::signature::Signatures;
use std::collections::{BTreeMap, BTreeSet};

/// How many elements of each line one turn takes: the most that are neighbours in a lane.
const STEP: u32 = 4;
/// The most parameters of a function in SPIR-V.
const MOST_ARGUMENTS: usize = 255;

/// Computes products, and keeps a subroutine for each shape of them. A kernel has up to a hundred of one.
pub struct Products<'t> {
    /// `None` if products are inlined. They must be where a shuffle needs a barrier.
    signatures: Option<Signatures<'t>>,
    shapes: Vec<Shape>,
    pub subroutines: Vec<Subroutine>,
}

impl<'t> Products<'t> {
    pub fn new(program: &Program<'t>) -> Self {
        let options = program.options;
        let can_call = !program.is_narrow() && options.tuning.calls != Some(Calls::Inline);
        let signatures = can_call.then_some(Signatures(&options.target));
        Self { signatures, shapes: Vec::new(), subroutines: Vec::new() }
    }

    pub fn compute(&mut self, b: &mut Builder<'_>, operation: &Operation) {
        let spread = operation.spread(Layout::in_simdgroup(operation.size, operation.side));
        let (layout, ty) = (spread.layout, operation.sum_type());
        let k = operation.fixed_length().expect("a cooperative input has a fixed k");
        let (cells, output) = (cell_numbers(b, layout), Output::new(b, operation, spread));
        let sums: Vec<_> = cells.iter().map(|&cell| output.start(b, cell)).collect();
        let length = operation.length(b);
        let has_terms = b.icmp(IntPredicate::Ne, length, 0);
        let sums = b.choose(has_terms, |b, has_terms| {
            if !has_terms {
                return sums[..].into();
            }
            let [left, right] = [0, 1].map(|axis| Factor::new(b, operation, axis, (k, length)));
            let shape = Shape { layout, ty, k, factors: [left.0, right.0] };
            self.add(b, shape, [&left.1, &right.1, &sums]).into()
        });
        cells.iter().zip(sums).for_each(|(&cell, sum)| output.finish(b, cell, sum));
        output.close(b);
    }

    /// [`Shape::add`], through a subroutine if there can be one.
    fn add(&mut self, b: &mut Builder<'_>, shape: Shape, operands: [&[Value]; 3]) -> Vec<Value> {
        let (args, [left, right, sums]) = (operands.concat(), operands.map(<[Value]>::len));
        let Some(signatures) = self.signatures.filter(|_| args.len() <= MOST_ARGUMENTS) else {
            return shape.add(b, operands);
        };
        let result = b.module.types.record(&vec![shape.ty; sums]);
        let index = self.shapes.iter().position(|&it| it == shape).unwrap_or_else(|| {
            let params = Vec::from_iter(args.iter().map(|&arg| b.ty(arg)));
            let compute = |b: &mut Builder<'_>, x: &[Value]| {
                let sums = shape.add(b, [&x[..left], &x[left..][..right], &x[left + right..]]);
                b.emit(Op::Construct, result, &sums)
            };
            let name = "tensor_product".into();
            self.subroutines.push(signatures.define(b.module, name, (&params, result), compute));
            self.shapes.push(shape);
            self.shapes.len() - 1
        });
        let callee = self.subroutines[index].function;
        let all = signatures.call(b, (Op::CallAcrossLanes, callee), &args, result);
        (0..sums as u32).map(|cell| b.part(all, cell)).collect()
    }
}

/// All that decides the code of a product.
#[derive(Clone, Copy, PartialEq)]
struct Shape {
    /// That of the sums, and their type.
    layout: Layout,
    ty: Type,
    k: u32,
    factors: [Factor; 2],
}

impl Shape {
    /// Adds the product to the sums. The operands are the words of each factor, and then the sums.
    fn add(self, b: &mut Builder<'_>, operands: [&[Value]; 3]) -> Vec<Value> {
        let Self { layout, ty, k, factors } = self;
        let offsets: Vec<_> = (0..layout.cells()).map(|cell| layout.offset(b, cell)).collect();
        let turn = |b: &mut Builder<'_>, first: Value, sums: &[Value]| {
            let [left, right] = factors.map(|factor| {
                let lines = offsets.iter().map(|offset| offset[factor.axis]).collect();
                factor.fetch(b, (operands[factor.axis], layout), lines, first, ty)
            });
            let add = |(&sum, &[row, column]): (&Value, &[u32; 2])| {
                let terms = left[&row].iter().zip(&right[&column]);
                terms.fold(sum, |sum, (&left, &right)| multiply_add(b, left, right, sum))
            };
            sums.iter().zip(&offsets).map(add).collect()
        };
        let end = b.u32(k);
        rolled(b, (end, STEP), operands[2], turn)
    }
}

/// How each lane holds its cells of a factor in words.
#[derive(Clone, Copy, PartialEq)]
struct Factor {
    axis: usize,
    layout: Layout,
    element: TensorElement,
    cells_in_word: u32,
}

impl Factor {
    /// Gives a factor with the lane's words. One in memory is first loaded as a cooperative one.
    fn new(
        b: &mut Builder<'_>,
        operation: &Operation,
        axis: usize,
        (k, length): (u32, Value),
    ) -> (Self, Vec<Value>) {
        let (layout, cells) = match &operation.factors[axis] {
            Operand::Cooperative(spread, storage) => {
                let cells = cell_numbers(b, spread.layout).into_iter();
                let get = |cell| operation.get_cell(b, (spread, storage, axis), cell, length);
                (spread.layout, cells.map(get).collect())
            }
            Operand::Memory(memory) => {
                let (mut size, zero) = (operation.size, b.u32(0));
                size[1 - axis] = k;
                let mut layout = Layout::in_simdgroup(size, operation.side);
                layout.is_transposed =
                    operation.is_best_loaded_transposed(axis) && layout.block[0] == layout.block[1];
                (
                    layout,
                    operation.load_cells(b, (memory, axis), (layout, [zero; 2]), (zero, length)),
                )
            }
        };
        let element = operation.factors[axis].element();
        let cells_in_word = layout.run().min(32 / b.types().bits(element.ty()));
        let words = cells.chunks(cells_in_word as usize).map(|cells: &[Value]| word_of(b, cells));
        (Self { axis, layout, element, cells_in_word }, words.collect())
    }

    /// A position in the factor, from a line and the distance along it.
    fn position<T>(&self, line: T, along: T) -> [T; 2] {
        if self.axis == 0 { [line, along] } else { [along, line] }
    }

    /// The [`STEP`] elements from `first` on, as terms of type `ty`, of each line that the thread
    /// needs. The lines are given as offsets from the one that its lane has in `reader`.
    fn fetch(
        &self,
        b: &mut Builder<'_>,
        (words, reader): (&[Value], Layout),
        lines: BTreeSet<u32>,
        first: Value,
        ty: Type,
    ) -> BTreeMap<u32, Vec<Value>> {
        let (zero, own_line) = (b.u32(0), reader.of_own_lane(b)[self.axis]);
        let (turn_lane, turn_cell) = self.layout.find(b, self.position(zero, first));
        let (own_lane, own_cell) = self.layout.find(b, self.position(own_line, zero));
        let (base_lane, own_cells) = (b.or(turn_lane, own_lane), self.cells_of_readers(b, reader));

        // The lane and the cell of each element, before the turn's and the reader's parts are added.
        let mut places = BTreeMap::new();
        for (line, along) in lines.iter().flat_map(|&line| (0..STEP).map(move |at| (line, at))) {
            places.insert((line, along), self.layout.find_constant(self.position(line, along)));
        }
        let mut wanted = BTreeMap::<u32, BTreeSet<u32>>::new();
        for &(lane, cell) in places.values() {
            for own in &own_cells {
                wanted.entry((cell + own) / self.cells_in_word).or_default().insert(lane);
            }
        }
        // All are ready before the first shuffle, so that narrow subgroups can exchange several at once.
        let of_turn = |&word: &u32| self.word_of_turn(b, &words[word as usize..], turn_cell);
        let (shown, mut found) = (Vec::from_iter(wanted.keys().map(of_turn)), BTreeMap::new());
        for ((word, lanes), shown) in wanted.into_iter().zip(shown) {
            for lane in lanes {
                let args = [shown, b.or(base_lane, u64::from(lane))];
                let shuffle = Intrinsic::Group(GroupOp::Shuffle, Span::Simdgroup);
                found.insert((word, lane), b.intrinsic(shuffle, Type::I32, &args));
            }
        }

        let mut terms = BTreeMap::<u32, Vec<Value>>::new();
        for ((line, _), (lane, cell)) in places {
            let choices = own_cells.iter().map(|&own| {
                let word = found[&((cell + own) / self.cells_in_word, lane)];
                let start = (cell + own) % self.cells_in_word * b.types().bits(self.element.ty());
                let pieces = bits::pieces(b, 0, &[word]);
                (own, bits::extract(b, &pieces, start.into(), self.element.ty()))
            });
            let choices: Vec<_> = choices.collect();
            let element = select_by(b, own_cell, choices);
            terms.entry(line).or_default().push(widen(b, element, self.element, ty));
        }
        terms
    }

    /// What the lanes of `reader` may add to the number of a cell.
    fn cells_of_readers(&self, b: &mut Builder<'_>, reader: Layout) -> Vec<u32> {
        let last_lane = b.u32(MatrixType::LANES - 1);
        let line = reader.of_lane(b, last_lane)[self.axis];
        let (_, bits) = self.layout.find_constant(self.position(folded(b, line), 0));
        (0..=bits).filter(|cell| cell & !bits == 0).collect()
    }

    /// The word that a turn has in place of the first of `words`. `turn_cell` is what the turn
    /// adds to the number of a cell.
    fn word_of_turn(&self, b: &mut Builder<'_>, words: &[Value], turn_cell: Value) -> Value {
        let starts = (0..self.layout.size[1 - self.axis]).step_by(STEP as usize);
        let cells = starts.map(|along| self.layout.find_constant(self.position(0, along)).1);
        let choices = cells.collect::<BTreeSet<u32>>().into_iter();
        let choices = choices.map(|cell| (cell, words[(cell / self.cells_in_word) as usize]));
        select_by(b, turn_cell, choices.collect())
    }
}

/// Cells side by side in one word, the first lowest.
pub fn word_of(b: &mut Builder<'_>, cells: &[Value]) -> Value {
    let mut cells = cells.to_vec();
    cells.resize((32 / b.width(cells[0])) as usize, b.zero(b.ty(cells[0])));
    bits::reinterpret(b, &cells, Type::I32)
}

/// The value whose number is `key`. The first stands for any other number.
fn select_by(b: &mut Builder<'_>, key: Value, choices: Vec<(u32, Value)>) -> Value {
    choices[1..].iter().fold(choices[0].1, |other, &(number, value)| {
        let is_wanted = b.icmp(IntPredicate::Eq, key, u64::from(number));
        b.select(is_wanted, value, other)
    })
}
