//! Runs spirv-val on a finished module, for Vulkan 1.3.

use crate::error::{Error, ErrorKind, Result};
use crate::interface::{Shader, Validator};
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

pub fn validate(shader: &Shader, validator: &Validator) -> Result<()> {
    let complaint = match validator {
        Validator::BuiltIn => built_in(shader),
        Validator::Program(program) => external(shader, program)?,
        Validator::Off => None,
    };
    complaint.map_or(Ok(()), |text| {
        Err(Error::new(
            ErrorKind::Invalid,
            format!("spirv-val rejects the output: {}", text.trim()),
        ))
    })
}

#[cfg(feature = "validate")]
fn built_in(shader: &Shader) -> Option<String> {
    use spirv_tools::val::Validator;
    let validator = spirv_tools::val::create(Some(spirv_tools::TargetEnv::Vulkan_1_3));
    let error = validator.validate(&shader.words, None).err()?;
    Some(error.diagnostic.map_or_else(|| error.inner.to_string(), |diagnostic| diagnostic.message))
}

#[cfg(not(feature = "validate"))]
fn built_in(_: &Shader) -> Option<String> {
    None
}

fn external(shader: &Shader, program: &Path) -> Result<Option<String>> {
    let failed =
        |error| Error::usage(format!("cannot run the validator `{}`: {error}", program.display()));
    let mut child = Command::new(program)
        .args(["--target-env", "vulkan1.3", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(failed)?;
    let (mut input, bytes) = (child.stdin.take().expect("the input is piped"), shader.to_bytes());
    // A validator that stops reading has made up its mind, which its status tells.
    let output = std::thread::scope(|scope| {
        scope.spawn(move || input.write_all(&bytes));
        child.wait_with_output()
    });
    let output = output.map_err(failed)?;
    Ok((!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned()))
}

#[cfg(feature = "validate")]
#[test]
fn the_built_in_validator_rejects_a_damaged_module() {
    let text = include_bytes!("../../examples/saxpy.ll");
    let mut shader = crate::translate(text, &crate::Options::default()).unwrap();
    // Without its `OpFunctionEnd`.
    shader.words.pop();
    assert_eq!(validate(&shader, &Validator::BuiltIn).unwrap_err().kind(), ErrorKind::Invalid);
}
