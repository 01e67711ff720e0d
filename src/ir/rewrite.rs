//! The walk that most passes share: offer each instruction for replacement.

use super::{Body, Builder, Inst, InstData, Module, Value, reverse_postorder};
use crate::error::{Error, Result};
use crate::limits;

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
/// The visitor's builder stands just before the instruction, carries its place and has no flags.
/// It may add control flow. What it builds is not visited. An error takes the instruction's place.
pub fn rewrite(
    module: &mut Module,
    body: &mut Body,
    mut visit: impl FnMut(&mut Builder<'_>, Inst, &InstData) -> Result<Outcome>,
) -> Result<()> {
    let mut replaced = false;
    for block in reverse_postorder(body) {
        let count = body[block].insts.len();
        let insts = std::mem::replace(&mut body[block].insts, Vec::with_capacity(count));
        let terminator = std::mem::take(&mut body[block].terminator);
        let mut builder = Builder::new(module, body, block);
        for inst in insts {
            if replaced {
                builder.body.resolve_args(inst);
            }
            let data = builder.body[inst].clone();
            builder.loc = data.loc;
            builder.flags = Default::default();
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
    if body.insts.len() + body.blocks.len() > limits::INSTRUCTIONS {
        return Err(Error::limit(format!(
            "the entry point grows past the limit of {} instructions",
            limits::INSTRUCTIONS
        )));
    }
    Ok(())
}
