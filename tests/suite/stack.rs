//! No pass recurses as deep as its input is long, or makes a module outgrow its input.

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

/// A value that got a parameter in every loop around it, or on every edge of a wide branch, would
/// make some of these modules grow with the square of their input.
#[test]
fn modules_grow_no_faster_than_their_inputs() {
    let mut options = Options::default();
    options.validator = Validator::Off;
    let folders = ["150", "600"].map(|size| {
        let folder = tempfile::tempdir().unwrap();
        let mut generator = Command::new("python3");
        generator.arg(repository("tools/benchmarks/growth.py")).arg(size).arg(folder.path());
        generator.run().success();
        folder
    });
    for path in files(folders[0].path(), "ll") {
        let [small, large] = folders.each_ref().map(|folder| {
            let text = std::fs::read(folder.path().join(path.file_name().unwrap())).unwrap();
            translate(&text, &options).unwrap().words.len()
        });
        assert!(large < 5 * small, "{}: from {small} to {large} words", path.display());
    }
}
