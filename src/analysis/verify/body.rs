//! Checks a body's blocks, edges and uses.

use super::constants::Constants;
use super::types::{TypeChecker, require};
use crate::analysis::{Cfg, Dominators};
use crate::error::Result;
use crate::ir::{
    Block, Body, Exit, Inst, InstData, Module, Op, Terminator, Type, TypeData, Value, mask,
};
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

/// A block, and a position in it: 0 for its parameters, and from 1 for its instructions.
type Position = (Block, usize);

struct Uses<'v> {
    verifier: &'v Verifier<'v>,
    body: &'v Body,
    dominators: Dominators,
    positions: SecondaryMap<Inst, Option<Position>>,
}

/// What the checks of one module's bodies share.
pub struct Verifier<'m> {
    pub types: TypeChecker<'m>,
    pub constants: Constants,
}

impl<'m> Verifier<'m> {
    pub fn new(module: &'m Module) -> Self {
        let types = TypeChecker::new(module);
        Self { constants: Constants::new(&types), types }
    }

    /// Checks a body, and that it returns `result` if that is given.
    pub(super) fn body(&self, body: &Body, result: Option<Type>) -> Result<()> {
        for data in body.blocks.values() {
            let exist = data.terminator.successors().all(|to| body.blocks.is_valid(to));
            require(exist, || "a jump to a block that does not exist".to_owned())
                .map_err(|error| error.at(data.terminator.loc))?;
        }
        let cfg = Cfg::new(body);
        let mut positions = body.table(None);
        for &block in &cfg.order {
            let params = body[block].params.iter().map(|param| (0, param));
            for (index, &inst) in params.chain((1..).zip(&body[block].insts)) {
                let data = &body[inst];
                let placed = positions[inst].is_none() && (data.op == Op::Param) == (index == 0);
                positions[inst] = Some((block, index));
                require(placed, || format!("{inst} is listed twice, or in the wrong list"))
                    .and_then(|()| match data.ty {
                        Type::VOID if index > 0 => Ok(()),
                        ty => self.types.value_type(ty),
                    })
                    .map_err(|error| error.at(data.loc))?;
            }
        }
        let uses = Uses { verifier: self, body, dominators: Dominators::new(&cfg), positions };
        for &block in &cfg.order {
            for (index, &inst) in (1..).zip(&body[block].insts) {
                let data = &body[inst];
                uses.instruction(data, (block, index)).map_err(|error| error.at(data.loc))?;
            }
            let terminator = &body[block].terminator;
            uses.terminator(terminator, block, result).map_err(|error| error.at(terminator.loc))?;
        }
        Ok(())
    }
}

impl Uses<'_> {
    /// The type of a value, if it may be used at this position.
    fn type_at(&self, value: Value, (block, index): Position) -> Result<Type> {
        let module = self.verifier.types.module;
        match value {
            Value::Const(constant) => {
                self.verifier.constants.check(constant)?;
                let ty = module.consts.ty(constant);
                // Stands for a `metadata` argument. Every operation but a call rejects its type.
                if module.types[ty] != TypeData::Valueless {
                    self.verifier.types.value_type(ty)?;
                }
                Ok(ty)
            }
            Value::Inst(inst) => {
                let dominates = self.positions[inst].is_some_and(|(home, position)| {
                    if home == block {
                        position < index
                    } else {
                        self.dominators.dominates(home, block)
                    }
                });
                require(dominates && self.body[inst].ty != Type::VOID, || {
                    format!(
                        "a value is used where not every path has defined it ({inst} in {block})"
                    )
                })?;
                Ok(self.body[inst].ty)
            }
        }
    }

    fn instruction(&self, data: &InstData, position: Position) -> Result<()> {
        let mut args = SmallVec::<[_; 4]>::new();
        for &arg in &data.args {
            args.push((self.type_at(arg, position)?, arg));
        }
        self.verifier.types.operation(data.op, data.ty, &args, Some(self.body))
    }

    fn terminator(
        &self,
        terminator: &Terminator,
        block: Block,
        result: Option<Type>,
    ) -> Result<()> {
        let (types, end) = (&self.verifier.types.module.types, (block, usize::MAX));
        let operand = terminator.operand.map(|value| self.type_at(value, end)).transpose()?;
        let ty = operand.unwrap_or(Type::VOID);
        let (edges, fits, what) = match &terminator.exit {
            Exit::Jump => (1, operand.is_none(), "a jump cannot take"),
            Exit::Unreachable => (0, operand.is_none(), "`unreachable` cannot take"),
            Exit::Branch => (2, ty == Type::BOOL, "a branch needs an `i1`, not"),
            Exit::Return => {
                (0, result.is_none_or(|result| result == ty), "this function does not return")
            }
            Exit::Switch(cases) => {
                let mut sorted = cases.to_vec();
                sorted.sort_unstable();
                let distinct = sorted.is_sorted_by(|a, b| a < b);
                require(distinct, || "a switch has two cases for one value".to_owned())?;
                let fits = matches!(types[ty], TypeData::Int(bits @ ..=64) if sorted.last() <= Some(&mask(bits)));
                (cases.len() + 1, fits, "a switch needs an integer as wide as its cases, not")
            }
        };
        require(fits, || format!("{what} `{}`", self.verifier.types.name(ty)))?;
        require(terminator.edges.len() == edges, || format!("{block} should have {edges} edges"))?;
        for edge in &terminator.edges {
            require(edge.to != Block::ENTRY, || "a jump to the function's first block".to_owned())?;
            let params = &self.body[edge.to].params;
            let mismatch = || format!("the jump from {block} does not fit the phis of {}", edge.to);
            require(edge.args.len() == params.len(), mismatch)?;
            for (&arg, &param) in edge.args.iter().zip(params) {
                require(self.type_at(arg, end)? == self.body[param].ty, mismatch)?;
            }
        }
        Ok(())
    }
}
