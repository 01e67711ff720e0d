//! Finds the function constants that a shader reads and that nobody has set.

use crate::interface::{ConstantState, FunctionConstant, Shader};
use spirv::{Decoration, Op};

const HEADER_WORDS: usize = 5;

impl Shader {
    /// The function constants that the options did not give, and that decided the interface or that
    /// the code still depends on. Unless a pipeline specializes them, they are undefined and read as
    /// 0, which is seldom what a launch means.
    pub fn unset_constants(&self) -> Vec<&FunctionConstant> {
        let declared = specialization_ids(&self.words);
        let is_read = |constant: &&FunctionConstant| match &constant.state {
            ConstantState::Given => false,
            ConstantState::Undefined => true,
            ConstantState::Specialized { defined_id, value_ids } => {
                value_ids.iter().chain([defined_id]).any(|id| declared.contains(id))
            }
        };
        self.reflection.function_constants.iter().filter(is_read).collect()
    }
}

/// The emitter declares only the specialization constants that it uses.
fn specialization_ids(words: &[u32]) -> Vec<u32> {
    let (mut rest, mut ids) = (words.get(HEADER_WORDS..).unwrap_or_default(), Vec::new());
    while let Some(&first) = rest.first().filter(|&&it| it & 0xffff != Op::Function as u32) {
        let Some(instruction) = rest.split_off(..(first as usize >> 16).max(1)) else { break };
        if let &[_, _, decoration, id] = instruction
            && (first & 0xffff, decoration) == (Op::Decorate as u32, Decoration::SpecId as u32)
        {
            ids.push(id);
        }
    }
    ids
}
