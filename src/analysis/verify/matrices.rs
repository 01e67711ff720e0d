//! The types that the operations on matrices take and give.

use crate::air;
use crate::ir::{MatrixOp, MatrixType, Type, Types};

/// An operation has the matrix type throughout, or else AIR's vectors throughout, as it does until
/// the types are inferred.
pub fn fits(types: &Types, op: MatrixOp, result: Type, operands: &[Type]) -> bool {
    fits_as(types, op, result, operands, Types::as_matrix)
        || fits_as(types, op, result, operands, air::matrix_spelled_by)
}

fn fits_as(
    types: &Types,
    op: MatrixOp,
    result: Type,
    operands: &[Type],
    as_matrix: fn(&Types, Type) -> Option<MatrixType>,
) -> bool {
    let matrix = |ty| as_matrix(types, ty);
    let floats = |ty, lanes| types.float(ty).is_some() && types.lanes(ty) == lanes;
    let ints = |ty, lanes| types.is_int(ty) && types.lanes(ty) == lanes;
    let is_place = |operands: &[Type]| match *operands {
        [pointer, length, origin, Type::BOOL] => {
            types.is_pointer(pointer) && ints(length, 1) && ints(origin, 2)
        }
        [pointer, extent, strides, origin] => {
            types.is_pointer(pointer) && [extent, strides, origin].iter().all(|&ty| ints(ty, 2))
        }
        _ => false,
    };
    match op {
        MatrixOp::Load => matrix(result).is_some() && is_place(operands),
        MatrixOp::Store => {
            let stores = |(&ty, place)| matrix(ty).is_some() && is_place(place);
            result == Type::VOID && operands.split_first().is_some_and(stores)
        }
        MatrixOp::Filled | MatrixOp::Diagonal => {
            matrix(result).is_some() && matches!(*operands, [value] if floats(value, 1))
        }
        MatrixOp::MultiplyAccumulate => {
            let &[a, b, c] = operands else { return false };
            let [Some(a), Some(b), Some(c), Some(sum)] = [a, b, c, result].map(matrix) else {
                return false;
            };
            let has_product_size = |it: MatrixType| (it.rows, it.columns) == (a.rows, b.columns);
            a.columns == b.rows && has_product_size(c) && has_product_size(sum)
        }
        MatrixOp::MultiplyCells => {
            let are_cells = |&ty: &Type| floats(ty, air::MATRIX_CELLS);
            [3, 6, 10].contains(&operands.len()) && operands.iter().chain([&result]).all(are_cells)
        }
        MatrixOp::Extent => {
            result == Type::VOID && operands.len() == 2 && operands.iter().all(|&ty| ints(ty, 2))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_product_takes_matrices_whose_sizes_agree() {
        let mut types = Types::default();
        let [square, wide, tall] = [(8, 8), (8, 16), (16, 8)]
            .map(|(rows, columns)| types.matrix(MatrixType { element: Type::F32, rows, columns }));
        let (spelled, cells) = (types.vector(Type::F32, 64), types.vector(Type::F32, 2));
        let multiplies = |result, operands: [Type; 3]| {
            fits(&types, MatrixOp::MultiplyAccumulate, result, &operands)
        };
        assert!(multiplies(square, [square; 3]));
        assert!(multiplies(square, [wide, tall, square]));
        assert!(multiplies(spelled, [spelled; 3]));
        assert!(!multiplies(square, [wide, square, square]));
        assert!(!multiplies(wide, [square; 3]));
        assert!(!multiplies(square, [square, spelled, square]));
        assert!(!multiplies(cells, [cells; 3]));
        assert!(fits(&types, MatrixOp::MultiplyCells, cells, &[cells; 3]));
        assert!(!fits(&types, MatrixOp::MultiplyCells, square, &[square; 3]));
        assert!(!fits(&types, MatrixOp::Filled, cells, &[Type::F32]));
    }
}
