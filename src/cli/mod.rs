//! The command line: arguments, environment, and output for people.

/// Runs the `metal2vulkan` command.
pub fn main() -> std::process::ExitCode {
    std::process::ExitCode::from(2)
}
