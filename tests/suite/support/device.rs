//! Lavapipe under the validation layer.
//!
//! Vulkan takes its driver and layers, and lavapipe its lane count, from the environment of the
//! process. So a test that needs a device runs again in a process of its own.

use super::{Run, files, installed, tool};
use metal2vulkan::engine::Device;
use metal2vulkan::{Options, Validator};
use std::cell::RefCell;
use std::process::Command;
use std::sync::LazyLock;
use std::{env, thread};

/// Lavapipe's subgroup size, unless a test asks for another.
pub const LANES: u32 = 8;
/// Every subgroup size that stock lavapipe runs correctly.
pub const ALL_LANES: [u32; 3] = [4, 8, 16];
/// The subgroup sizes of desktop GPUs, which only the driver of `tools/wide-lavapipe` has.
pub const WIDE_LANES: [u32; 2] = [32, 64];
/// Set, to the lane count, in the process that a test starts for itself.
const CHILD: &str = "SUITE_DEVICE_LANES";

/// Whether this is the second run of the tests, which `tools/check wide` starts. In it the tests
/// that launch kernels take [`WIDE_LANES`] and the default target, in place of their usual settings.
pub fn is_wide_run() -> bool {
    env::var_os("SUITE_WIDE").is_some()
}

/// Has a program find lavapipe alone, with subgroups of `lanes`, under the validation layer.
pub fn use_lavapipe(command: &mut Command, lanes: u32) -> &mut Command {
    let drivers = match is_wide_run() && WIDE_LANES.contains(&lanes) {
        true => "wide-lavapipe",
        false => "conda/share/vulkan/icd.d",
    };
    command
        .env("LD_LIBRARY_PATH", installed("conda/lib"))
        .env("VK_DRIVER_FILES", &files(&installed(drivers), "json")[0])
        .env("VK_LAYER_PATH", installed("conda/share/vulkan/explicit_layer.d"))
        .env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation")
        .env("VK_LOADER_LAYERS_DISABLE", "~implicit~")
        .env("VK_LAYER_CHECK_SHADERS_CACHING", "false")
        .env("MESA_SHADER_CACHE_DISABLE", "true")
        // Without one Mesa makes its own, and crashes if another process makes it at that moment.
        .env("XDG_RUNTIME_DIR", env!("CARGO_TARGET_TMPDIR"))
        .env("LP_NATIVE_VECTOR_WIDTH", (32 * lanes).to_string())
}

/// Options that fit the device, and validate with the current spirv-val.
pub fn options(device: &Device) -> Options {
    let mut options = Options::default();
    options.target = device.target();
    options.validator = Validator::Program(tool("spirv-val"));
    options
}

/// As [`with_lanes`], with the usual lane count.
pub fn with_device(work: impl FnOnce(&Device)) {
    with_lanes(LANES, work);
}

/// As [`with_device`], for many shaders that each run briefly: lavapipe does not optimise them,
/// unless `GALLIVM_PERF` is set to say otherwise.
pub fn with_quick_compiles(work: impl FnOnce(&Device)) {
    let effort = env::var("GALLIVM_PERF").unwrap_or("nopt".into());
    with_driver(4, &[("GALLIVM_PERF", &effort)], work);
}

/// As [`with_device`], and the layer also reports each access that no barrier orders.
pub fn with_checked_barriers(work: impl FnOnce(&Device)) {
    let variables = [
        ("GALLIVM_PERF", "nopt"),
        ("VK_LAYER_VALIDATE_SYNC", "true"),
        ("VK_LAYER_SYNCVAL_SHADER_ACCESSES_HEURISTIC", "true"),
    ];
    with_driver(LANES, &variables, work);
}

/// Does `work` on lavapipe with subgroups of `lanes`. Call it on the test's own thread.
///
/// The whole test runs again in another process, once for each lane count, and only there is `work`
/// called. So `work` must make its own assertions, and should hold all that is slow.
pub fn with_lanes(lanes: u32, work: impl FnOnce(&Device)) {
    with_driver(lanes, &[], work);
}

fn with_driver(lanes: u32, variables: &[(&str, &str)], work: impl FnOnce(&Device)) {
    static DEVICE: LazyLock<Device> = LazyLock::new(|| Device::open().unwrap());
    thread_local!(static STARTED: RefCell<Vec<u32>> = RefCell::default());
    match env::var(CHILD) {
        Ok(given) if given == lanes.to_string() => {
            assert!(DEVICE.is_validated(), "the validation layer is off: run tools/setup");
            assert_eq!(DEVICE.target().subgroup_size, lanes);
            work(&DEVICE);
        }
        Err(_) if !STARTED.with_borrow(|started| started.contains(&lanes)) => {
            STARTED.with_borrow_mut(|started| started.push(lanes));
            run_again(lanes, variables);
        }
        _ => {}
    }
}

fn run_again(lanes: u32, variables: &[(&str, &str)]) {
    let mut test = Command::new(env::current_exe().unwrap());
    test.arg(thread::current().name().expect("a test's own thread"));
    test.words("--exact --nocapture --quiet").env(CHILD, lanes.to_string());
    let outcome = use_lavapipe(&mut test, lanes).envs(variables.iter().copied()).run();
    // The layer prints its messages about a Vulkan instance that does not listen to them.
    let (text, objections) = (outcome.text(), ["Validation Error", "Validation Warning"]);
    let passed = text.contains("ok. 1 passed") && !objections.iter().any(|it| text.contains(it));
    let passed = passed && outcome.status == Some(0);
    assert!(passed, "with {lanes} lanes: {outcome}");
    print!("{}{}", outcome.text(), outcome.stderr);
}
