//! What a bug or a mismatch leaves behind: a folder with its files and a script that repeats it.

use super::environment::{self, Environment, REPRO_DIR};
use super::files::{self, Input};
use super::status::{self, Status, note};
use anyhow::{Context, Result};
use std::fs;
use std::path::{Path, PathBuf};

/// The name of the shader's copy in a reproduction.
pub const INPUT: &str = "input";
/// The name of the job file in a reproduction.
pub const JOB: &str = "job.json";

/// Runs a command's work on an input. A bug is reported here, and leaves the input and the
/// command line behind.
pub fn guard(
    env: &Environment,
    input: &Input,
    work: impl FnOnce() -> Result<Status>,
) -> Result<Status> {
    let status = match status::catch(work) {
        Err(error) if Status::of(&error) == Status::Bug => status::report(&error),
        result => result?,
    };
    if status == Status::Bug {
        let mut arguments: Vec<_> = std::env::args_os().skip(1).collect();
        if let Some(path) = arguments.iter_mut().find(|argument| **argument == input.path) {
            *path = INPUT.into();
        }
        let arguments: Vec<_> = arguments.iter().map(|it| it.to_string_lossy().into()).collect();
        note(&keep(env.repro_dir.as_deref(), &[(INPUT, input)], &arguments));
    }
    Ok(status)
}

/// Saves a reproduction if there is a folder for it, and gives the line that tells the user.
pub fn keep(folder: Option<&Path>, contents: &[(&str, &[u8])], arguments: &[String]) -> String {
    match folder.map(|parent| save(parent, contents, arguments)) {
        Some(Ok(script)) => format!("To repeat it: sh {}", quote(&script.to_string_lossy())),
        Some(Err(error)) => format!("No reproduction was saved: {error:#}"),
        None => format!("Set {REPRO_DIR} to a folder to keep a reproduction."),
    }
}

/// Makes a new folder in `parent` with the given files and a script that runs `metal2vulkan`
/// there with `arguments`. Returns the script's path.
pub fn save(parent: &Path, contents: &[(&str, &[u8])], arguments: &[String]) -> Result<PathBuf> {
    let folder = fs::create_dir_all(parent)
        .and_then(|()| tempfile::Builder::new().prefix("repro-").tempdir_in(parent))
        .with_context(|| format!("cannot write in {}", parent.display()))?;
    for (name, bytes) in contents {
        files::write(&folder.path().join(name), bytes)?;
    }
    let variables = environment::assignments()
        .map(|(name, value)| format!("{name}={}", quote(&value.to_string_lossy())));
    let arguments = arguments.iter().map(|argument| quote(argument));
    let words: Vec<_> = variables.chain(["metal2vulkan".into()]).chain(arguments).collect();
    let version = env!("CARGO_PKG_VERSION");
    let script =
        format!("# metal2vulkan {version}\ncd \"$(dirname \"$0\")\" && {}\n", words.join(" "));
    files::write(&folder.path().join("replay.sh"), script.as_bytes())?;
    Ok(folder.keep().join("replay.sh"))
}

/// One word for a POSIX shell.
pub fn quote(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./=:,+".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
