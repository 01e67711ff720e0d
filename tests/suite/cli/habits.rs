//! What any command-line program is expected to do.

use super::{Folder, LAUNCH};
use crate::support::{Run, command};
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

#[test]
fn help_has_examples_and_the_version_is_the_crate_s() {
    for arguments in ["--help", "-h", "run --help"] {
        assert!(command().words(arguments).run().success().contains("Examples:\n  metal2vulkan "));
    }
    let version = concat!("metal2vulkan ", env!("CARGO_PKG_VERSION"), "\n");
    assert_eq!(command().arg("--version").run().success(), version);
    command().run().refusal("Usage:");
    command().words("in.ll -o out.spv --entyr k").run().refusal("--entry");
    command().words("rnu in.ll --grid 1").run().refusal("`run`");
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(command().args(["completions", shell]).run().success().contains("emit-meta"));
    }
    let script = command().words("completions bash").run().stdout;
    Command::new("bash").arg("-n").feed(&script).success();
}

#[test]
fn colour_needs_a_terminal_and_no_objection() {
    const ON_TERMINAL: &str = "import pty, sys; pty.spawn(sys.argv[1:])";
    for arguments in ["absent.ll -o out.spv", "--unknown"] {
        let on_terminal = |no_color| {
            let mut python = Command::new("python3");
            python.args(["-c", ON_TERMINAL]).arg(command().get_program()).words(arguments);
            python.env("NO_COLOR", no_color).env("TERM", "xterm").run().success()
        };
        let (coloured, plain) = (on_terminal(""), on_terminal("1"));
        assert!(coloured.contains('\x1b'), "{coloured}");
        assert!(plain.contains("error:") && !plain.contains('\x1b'), "{plain}");
        assert!(!command().words(arguments).run().stderr.contains('\x1b'));
    }
}

fn printing_commands() -> [String; 5] {
    let run = format!("run saxpy.ll {LAUNCH} --engine reference --print y");
    ["saxpy.ll -o -", "saxpy.ll --emit-meta -", "explain saxpy.ll", "completions zsh", &run]
        .map(String::from)
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let folder = Folder::new();
    for arguments in printing_commands() {
        let (_, writer) = io::pipe().unwrap();
        let output = folder.command(&arguments).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), &*output.stderr), (Some(0), &[][..]), "{arguments}");
    }
}

#[test]
fn a_full_disk_is_reported_and_replaces_nothing() {
    let folder = Folder::new();
    for arguments in printing_commands() {
        let full = File::options().write(true).open("/dev/full").unwrap();
        let output = folder.command(&arguments).stdout(full).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{arguments}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("No space left"));
    }
    // With no room for any file, each write fails as on a full disk.
    folder.write("old.spv", "old");
    let mut shell = Command::new("sh");
    shell.args(["-c", "trap '' XFSZ; ulimit -f 0; exec \"$0\" saxpy.ll -o old.spv --no-validate"]);
    shell.arg(command().get_program()).current_dir(folder.0.path());
    shell.run().refusal("cannot write old.spv");
    assert_eq!(folder.read("old.spv"), b"old");
    assert_eq!(folder.names("."), ["old.spv", "saxpy.ll"]);
}

#[test]
fn an_interrupt_ends_the_command_and_spares_the_old_output() {
    const SIGINT: i32 = 2;
    let folder = Folder::new();
    folder.write("old.spv", "old");
    // A background job inherits an ignored SIGINT, which a terminal's command does not.
    let reset = "import os, signal, sys; signal.signal(2, signal.SIG_DFL); os.execv(sys.argv[1], sys.argv[1:])";
    let mut python = Command::new("python3");
    python.args(["-c", reset]).arg(command().get_program()).words("- -o old.spv");
    let mut child = python.current_dir(folder.0.path()).stdin(Stdio::piped()).spawn().unwrap();
    // More than a pipe holds, so the command is reading by the time this returns.
    let mut input = child.stdin.take().unwrap();
    input.write_all(&vec![b' '; 2 << 20]).unwrap();
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).run().success();
    assert_eq!(child.wait().unwrap().signal(), Some(SIGINT));
    assert_eq!(folder.read("old.spv"), b"old");
    assert_eq!(folder.names("."), ["old.spv", "saxpy.ll"]);
}
