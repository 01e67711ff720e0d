//! No pass recurses as deep as its input is long.

use crate::support::*;
use metal2vulkan::{Options, Validator, translate};
use std::process::Command;

/// With a quarter of the promised stack, a pass that took even 270 bytes a level would overflow.
#[test]
fn long_and_deep_inputs_translate_on_a_small_stack() {
    let folder = tempfile::tempdir().unwrap();
    let mut generator = Command::new("python3");
    generator.arg(repository("tools/benchmarks/growth.py")).arg("1000").arg(folder.path());
    generator.run().success();
    let inputs = files(folder.path(), "ll");
    assert!(inputs.len() >= 20);
    for path in inputs {
        let thread = std::thread::Builder::new().name(path.display().to_string());
        let work = move || {
            let mut options = Options::default();
            options.validator = Validator::Off;
            translate(&std::fs::read(path).unwrap(), &options).unwrap();
        };
        thread.stack_size(256 << 10).spawn(work).unwrap().join().unwrap();
    }
}
