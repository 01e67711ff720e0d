//! Names the function constants that a shader reads and that nobody has set. Metal leaves such a
//! constant undefined, and here it reads as 0, which is seldom what a launch means.

use super::messages::warn;
use crate::ir::Module;
use crate::{Options, Shader, air};

/// A warning for each constant that the translation reads. If there is no translation to tell by,
/// for each that the module declares.
pub fn report(module: &Module, options: &Options, shader: Option<&Shader>) {
    let read = shader.map(Shader::unset_constants);
    for air::FunctionConstant { index, name, type_name, .. } in declared(module, options) {
        if read.as_ref().is_none_or(|read| read.iter().any(|it| it.index == index)) {
            warn(format!(
                "function constant {index} `{name}` ({type_name}) is not set, so it is undefined \
                 and reads as 0; set it with --constant {name}=VALUE"
            ));
        }
    }
}

fn declared(module: &Module, options: &Options) -> Vec<air::FunctionConstant> {
    // Either engine reports a damaged declaration itself.
    let mut constants = air::function_constants(module).unwrap_or_default();
    constants.retain(|it| !options.constants.iter().any(|(key, _)| it.answers_to(key)));
    constants
}
