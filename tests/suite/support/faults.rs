//! Faults: those planted for the tests of the debugging tools, and those of the compiler, which no
//! test may take for a refusal.

use super::{Run, installed, repository};
use metal2vulkan::{Error, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

/// Has a command that runs on lavapipe meet the faults of `faulty_driver.c`.
pub fn with_faulty_driver(command: &mut Command) -> &mut Command {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| build_loader("faulty_driver"));
    command.env("LD_LIBRARY_PATH", env::join_paths([&FOLDER, &installed("conda/lib")]).unwrap())
}

/// Has lavapipe give the made-up statistics of `describing_driver.c`.
pub fn with_describing_driver(command: &mut Command) -> &mut Command {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| build_loader("describing_driver"));
    command.env("LD_LIBRARY_PATH", env::join_paths([&FOLDER, &installed("conda/lib")]).unwrap())
}

/// Builds a stand-in for the Vulkan loader from the C file of this name, and gives its folder.
fn build_loader(name: &str) -> PathBuf {
    const LOADER: &str = "libvulkan.so.1";
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::create_dir_all(&folder).unwrap();
    // Another run of the tests may be using the library, so it is replaced by a rename.
    let built = tempfile::NamedTempFile::new_in(&folder).unwrap().into_temp_path();
    let mut compiler = Command::new("cc");
    compiler.arg(repository(&format!("tests/suite/support/{name}.c")));
    compiler.arg("-I").arg(installed("cpp/include"));
    compiler.arg(format!("-DLOADER=\"{}\"", installed("conda/lib").join(LOADER).display()));
    compiler.words("-shared -fPIC -Wall -Wextra -Werror -ldl -o").arg(&built).run().success();
    built.persist(folder.join(LOADER)).unwrap();
    folder
}

/// Gives an error back if it is a refusal of the input. A fault of the compiler fails the test.
#[track_caller]
pub fn as_refusal(error: Error) -> Error {
    let is_fault = matches!(error.kind(), ErrorKind::Internal | ErrorKind::Invalid);
    assert!(!is_fault, "a fault of the compiler, not a refusal: {error}");
    error
}
