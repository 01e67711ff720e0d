//! Metal 4's tensors: replaces every function on them with loads, stores, arithmetic and shuffles.
//!
//! Two things happen as calls are inlined, in [`inlined`]: sizes and tests of compatibility fold, since
//! allocas need the first and the second guard copies that would be refused, and descriptors are loaded
//! from memory. Once cleaning has made those constant, [`expand`] does the rest.
//!
//! | Module | Job |
//! |---|---|
//! | [`call`] | The operands of one call |
//! | [`memory`] | Tensors in memory |
//! | [`layout`], [`cooperative`], [`accessors`], [`reduce`] | Cooperative tensors |
//! | [`operation`], [`output`] | A product or a convolution, as sums over the lines of two factors |
//! | [`direct`], [`shuffled`], [`hardware`] | The three ways to compute those sums |

mod accessors;
mod call;
mod cooperative;
mod direct;
mod hardware;
mod layout;
mod memory;
mod numbers;
mod operation;
mod output;
mod reduce;
mod shuffled;

use super::program::Program;
use super::simplify;
use super::unroll::{Policy, unroll};
use crate::analysis::instructions;
use crate::error::{Error, Result};
use crate::interface::TensorLayout;
use crate::ir::{
    Builder, CooperativeOp, InstData, Intrinsic, MatrixType, MemoryTensorOp, Op, Outcome,
    TensorCall, TensorOperation, Type, Value, rewrite,
};
use call::Call;
use hardware::Hardware;
use operation::Operation;
use shuffled::Products;

/// A driver unrolls no loop that holds a product's rolled one, so the kernel's tiles keep their
/// run-time indices, and each access tests every element. From this size on, that costs more code than
/// unrolling the kernel's loops here does. Below it, unrolling only doubles the module.
const LARGE_ARRAY_BYTES: u32 = 256;
/// The instructions to which such a kernel may be unrolled, or one that uses matrix hardware.
const ALLOWANCE: u64 = 1 << 19;

/// Builds what stands for a call in the inlined body. A size that is not known stays, to be refused.
pub fn inlined(
    b: &mut Builder<'_>,
    function: TensorCall,
    ty: Type,
    args: &[Value],
    layout: TensorLayout,
) -> Result<Value> {
    let args = call::with_descriptor_loaded(b, function, args)?;
    let call = Call::new(function, ty, &args, layout)?;
    let known = match function {
        TensorCall::Memory(MemoryTensorOp::Size, ..) => memory::size(b, &call).ok(),
        TensorCall::Cooperative(CooperativeOp::Size, _) => accessors::size(b, &call).ok(),
        TensorCall::Cooperative(CooperativeOp::IsCompatible, _) => {
            accessors::is_compatible(b, &call).ok().map(|it| b.bool(it))
        }
        TensorCall::Memory(..) | TensorCall::Cooperative(..) | TensorCall::Run(..) => None,
    };
    Ok(known.unwrap_or_else(|| b.intrinsic(Intrinsic::Tensor(function), ty, &args)))
}

fn function_of(data: &InstData) -> Option<TensorCall> {
    match data.op {
        Op::Intrinsic(Intrinsic::Tensor(function)) => Some(function),
        _ => None,
    }
}

/// Replaces the functions on tensors, and cleans up after them.
pub fn expand(program: &mut Program<'_>) -> Result<()> {
    if !instructions(&program.body).any(|data| function_of(data).is_some()) {
        return Ok(());
    }
    let (stage, options) = (program.entry.stage, program.options);
    let has_scopes =
        stage.info().has_threadgroups && options.tuning.simd_width() == MatrixType::LANES;
    let (mut hardware, mut has_cooperative_input) = (Hardware::of(program), false);
    let (mut products, is_narrow) = (Products::new(program), program.is_narrow());
    rewrite(&mut program.module, &mut program.body, |b, _, data| {
        let Some(function) = function_of(data) else { return Ok(Outcome::Keep) };
        let call = Call::new(function, data.ty, &data.args, options.tensor_layout)?;
        if !has_scopes && call.threads(b)? != 1 {
            let message =
                format!("a tensor operation of several threads in a {} function", stage.name());
            return Err(Error::unsupported(message));
        }
        let result = match function {
            TensorCall::Memory(op, home, sign, bits) => {
                memory::expand(b, &call, op, home, (sign, bits))?
            }
            TensorCall::Cooperative(op, _) => accessors::expand(b, &call, op)?,
            TensorCall::Run(kind, operands) => {
                let is_convolution = kind == TensorOperation::Convolution;
                let operation = Operation::new(b, &call, is_convolution, operands)?;
                has_cooperative_input |= operation.has_cooperative_input();
                compute(b, &operation, hardware.as_mut(), &mut products);
                None
            }
        };
        Ok(result.map_or(Outcome::Remove, Outcome::Replace))
    })?;
    for mut subroutine in products.subroutines {
        simplify::run(&mut program.module, &mut subroutine.body)?;
        program.subroutines.push(subroutine);
    }
    let (Program { module, body, .. }, hardware) =
        (&mut *program, hardware.filter(Hardware::is_used));
    simplify::clean(module, body)?;
    if hardware.is_some() || has_cooperative_input {
        let least_bytes = if hardware.is_some() { 0 } else { LARGE_ARRAY_BYTES };
        unroll(module, body, Policy { allowance: ALLOWANCE, least_bytes, is_narrow })?;
    }
    hardware.map_or(Ok(()), |hardware| hardware.finish(program))
}

/// Computes an operation in the best way that fits it.
fn compute(
    b: &mut Builder<'_>,
    operation: &Operation,
    hardware: Option<&mut Hardware>,
    products: &mut Products<'_>,
) {
    operation.wait_if_it_writes_memory(b);
    if !hardware.is_some_and(|hardware| hardware.compute(b, operation)) {
        match operation.has_cooperative_input() {
            true => products.compute(b, operation),
            false => direct::compute(b, operation),
        }
    }
    operation.wait_if_it_writes_memory(b);
}
