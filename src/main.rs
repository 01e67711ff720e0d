//! The `metal2vulkan` command.

fn main() -> std::process::ExitCode {
    metal2vulkan::cli::main()
}
