//! Runs the `metal2vulkan` command and other programs.

use super::{LANES, Outcome, repository, tool, use_lavapipe};
use std::io::Write;
use std::process::{Command, Stdio};

/// Each way to run a launch or a draw.
pub const ENGINES: [&str; 3] = ["--engine reference", "--binding descriptors", "--binding table"];

/// The `metal2vulkan` command, at the top of the repository. It checks its IR after each pass,
/// validates with the current spirv-val, and finds lavapipe under the validation layer.
pub fn command() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_metal2vulkan"));
    command.current_dir(repository(""));
    for name in ["METAL2VULKAN_POINTERS", "METAL2VULKAN_REPRO_DIR", "RUST_BACKTRACE"] {
        command.env_remove(name);
    }
    command.env("METAL2VULKAN_DEBUG", "verify").env("METAL2VULKAN_SPIRV_VAL", tool("spirv-val"));
    use_lavapipe(&mut command, LANES);
    command
}

/// The same command, with this much address space.
pub fn with_memory(command: &Command, mebibytes: u32) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", &format!("ulimit -v {} && exec \"$@\"", 1024 * mebibytes), "sh"]);
    shell.arg(command.get_program()).args(command.get_args());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => shell.env(name, value),
            None => shell.env_remove(name),
        };
    }
    shell.current_dir(command.get_current_dir().expect("a folder to run in"));
    shell
}

pub trait Run {
    /// Adds arguments that are separated by spaces.
    fn words(&mut self, arguments: &str) -> &mut Self;

    /// Runs the program to its end, with this standard input.
    fn feed(&mut self, input: &[u8]) -> Outcome;

    /// Runs the program to its end.
    fn run(&mut self) -> Outcome {
        self.feed(&[])
    }
}

impl Run for Command {
    fn words(&mut self, arguments: &str) -> &mut Self {
        self.args(arguments.split_whitespace())
    }

    fn feed(&mut self, input: &[u8]) -> Outcome {
        let child =
            self.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = child.unwrap_or_else(|error| panic!("cannot run {self:?}: {error}"));
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        });
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        Outcome { status: output.status.code(), stdout: output.stdout, stderr }
    }
}

/// A SPIR-V module with each specialization constant at its default, less the code that is then dead.
pub fn fold_defaults(module: &[u8]) -> Vec<u8> {
    const PASSES: &str = "--freeze-spec-const --fold-spec-const-op-composite --ccp \
        --eliminate-dead-branches --simplify-instructions --eliminate-dead-branches \
        --eliminate-dead-code-aggressive";
    let outcome = Command::new(tool("spirv-opt")).words(PASSES).words("- -o -").feed(module);
    assert_eq!(outcome.status, Some(0), "{outcome}");
    outcome.stdout
}

/// A SPIR-V module as `spirv-dis` prints it.
pub fn disassemble(module: &[u8]) -> String {
    Command::new(tool("spirv-dis")).words("--no-header --no-indent -").feed(module).success()
}
