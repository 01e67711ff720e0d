//! The walks that most passes share: offer each instruction, or each block parameter, for replacement.
//!
//! A pass that changes how a value is represented, such as a pointer or a 64-bit integer, takes three
//! steps: [`replace_params`], [`rewrite`], and [`replace_edge_args`] to make the edges fit again.

use super::{Block, Body, Builder, Inst, InstData, Module, Value, reverse_postorder};
use crate::error::{Error, Result};
use crate::limits;
use cranelift_entity::SecondaryMap;

/// What becomes of an instruction, after whatever the visitor built in front of it.
#[derive(Clone, Copy, Debug)]
pub enum Outcome {
    Keep,
    /// Drop it. Nothing that stays may use its result.
    Remove,
    /// Drop it, and use this value for its result.
    Replace(Value),
}

impl From<Value> for Outcome {
    fn from(value: Value) -> Self {
        Self::Replace(value)
    }
}

impl From<Option<Value>> for Outcome {
    fn from(value: Option<Value>) -> Self {
        value.map_or(Self::Keep, Self::Replace)
    }
}

/// Visits every reachable instruction once, definitions before their uses.
///
/// The visitor's builder stands just before the instruction and has its source location, which an
/// error gets too. The visitor may add control flow. What it builds is not visited.
///
/// The builder has no flags, so what it builds is exact. The instruction's flags are promises about
/// its own operands and result, which need not hold of the steps of a replacement: the visitor
/// passes them to [`Builder::with_flags`] for the steps of which they do.
pub fn rewrite(
    module: &mut Module,
    body: &mut Body,
    mut visit: impl FnMut(&mut Builder<'_>, Inst, &InstData) -> Result<Outcome>,
) -> Result<()> {
    let (mut replaced, mut insts) = (false, Vec::new());
    for block in reverse_postorder(body) {
        if body[block].insts.is_empty() {
            continue;
        }
        insts.append(&mut body[block].insts);
        let terminator = std::mem::take(&mut body[block].terminator);
        let mut builder = Builder::new(module, body, block);
        for inst in insts.drain(..) {
            if replaced {
                builder.body.resolve_args(inst);
            }
            let data = builder.body[inst].clone();
            builder.loc = data.loc;
            match visit(&mut builder, inst, &data).map_err(|error| error.at(data.loc))? {
                Outcome::Keep => builder.body[builder.block].insts.push(inst),
                Outcome::Remove => {}
                Outcome::Replace(value) => {
                    builder.body.replace(inst, value);
                    replaced = true;
                }
            }
            check_growth(builder.body).map_err(|error| error.at(data.loc))?;
        }
        builder.end(terminator);
    }
    if replaced {
        body.resolve_aliases();
    }
    Ok(())
}

/// Refuses a body that has outgrown [`limits::INSTRUCTIONS`].
pub fn check_growth(body: &Body) -> Result<()> {
    check_size(body.insts.len() + body.blocks.len())
}

/// The same for a count of instructions.
pub fn check_size(instructions: usize) -> Result<()> {
    if instructions > limits::INSTRUCTIONS {
        return Err(Error::limit(format!(
            "the entry point grows past the limit of {} instructions",
            limits::INSTRUCTIONS
        )));
    }
    Ok(())
}

/// The former parameters of the blocks that [`replace_params`] changed, each with whether it was
/// replaced.
pub struct ReplacedParams(SecondaryMap<Block, Vec<(Inst, bool)>>);

/// Offers each block parameter for replacement. The visitor's builder stands at the start of the
/// block; a visitor that gives `true` has added the parameters, if any, that take this one's place.
///
/// The edges keep their old arguments until [`replace_edge_args`] runs.
pub fn replace_params(
    module: &mut Module,
    body: &mut Body,
    mut replace: impl FnMut(&mut Builder<'_>, Inst) -> bool,
) -> Result<ReplacedParams> {
    let mut replaced = SecondaryMap::<Block, Vec<_>>::new();
    for block in reverse_postorder(body) {
        if body[block].params.is_empty() {
            continue;
        }
        let params = std::mem::take(&mut body[block].params);
        let code = std::mem::take(&mut body[block].insts);
        let mut builder = Builder::new(module, body, block);
        let mut old = Vec::new();
        for param in params {
            let is_replaced = replace(&mut builder, param);
            if !is_replaced {
                builder.body[block].params.push(param);
            }
            old.push((param, is_replaced));
            check_growth(builder.body)?;
        }
        let added = std::mem::replace(&mut body[block].insts, code);
        body[block].insts.splice(..0, added);
        if old.iter().any(|&(_, is_replaced)| is_replaced) {
            replaced[block] = old;
        }
    }
    if !replaced.is_empty() {
        body.resolve_aliases();
    }
    Ok(ReplacedParams(replaced))
}

/// Gives each edge the arguments for the new parameters of its target. The visitor gets a
/// replaced parameter and its argument, and pushes the arguments that take its place.
pub fn replace_edge_args(
    module: &mut Module,
    body: &mut Body,
    replaced: &ReplacedParams,
    mut visit: impl FnMut(&mut Builder<'_>, Inst, Value, &mut Vec<Value>),
) -> Result<()> {
    if replaced.0.is_empty() {
        return Ok(());
    }
    for block in reverse_postorder(body) {
        let mut terminator = std::mem::take(&mut body[block].terminator);
        let mut builder = Builder::new(module, body, block);
        for edge in terminator.edges.iter_mut().filter(|edge| !replaced.0[edge.to].is_empty()) {
            for (&(param, is_replaced), arg) in
                replaced.0[edge.to].iter().zip(std::mem::take(&mut edge.args))
            {
                if is_replaced {
                    visit(&mut builder, param, arg, &mut edge.args)
                } else {
                    edge.args.push(arg)
                }
            }
            check_growth(builder.body)?;
        }
        builder.end(terminator);
    }
    Ok(())
}
