//! What a bug or a mismatch leaves behind: a folder with its files and a script that repeats it.

use super::environment::{self, Environment, REPRO_DIR};
use super::files;
use super::input::Input;
use super::messages::note;
use super::status::{self, Status};
use crate::engines::launch::job::Job;
use crate::tools::census::Reproduction;
use anyhow::{Context, Result};
use std::fs;
use std::path::Path;
use tempfile::TempDir;

/// The name of the shader's copy in a reproduction.
pub const INPUT: &str = "input";
const JOB: &str = "job.json";
const SCRIPT: &str = "replay.sh";

/// Runs a command's work on an input. A bug is reported here, and leaves the input and the
/// command line behind.
pub fn guard(
    env: &Environment,
    input: &Input,
    work: impl FnOnce() -> Result<Status>,
) -> Result<Status> {
    guard_launch(env, input, |_| work())
}

/// As [`guard`], for work that may make a reproduction of its own, which a difference keeps too.
pub fn guard_launch(
    env: &Environment,
    input: &Input,
    work: impl FnOnce(&mut Option<Reproduction>) -> Result<Status>,
) -> Result<Status> {
    let mut own = None;
    let status = match status::catch(|| work(&mut own)) {
        Err(error) if Status::of(&error) == Status::Bug => status::report(&error),
        result => result?,
    };
    match (status, own) {
        (Status::Bug | Status::Difference, Some(own)) => note(&own.keep()),
        (Status::Bug, None) => {
            let mut arguments: Vec<_> = std::env::args_os().skip(1).collect();
            if let Some(path) = arguments.iter_mut().find(|argument| **argument == input.path) {
                // A folder may be a whole application, so it stays where it is.
                *path = if input.is_folder() {
                    std::path::absolute(&input.path)?.into()
                } else {
                    INPUT.into()
                };
            }
            let words: Vec<_> = arguments.iter().map(|it| it.to_string_lossy().into()).collect();
            let is_copied = env.repro_dir.is_some() && !input.is_folder();
            let bytes = is_copied.then(|| input.bytes()).transpose()?;
            let copy = bytes.as_deref().map(|bytes| (INPUT, bytes));
            note(&make(env.repro_dir.as_deref(), copy.as_slice(), &words).keep());
        }
        _ => {}
    }
    Ok(status)
}

/// A reproduction of the command with these arguments, one of which is [`INPUT`].
pub fn of_command(parent: Option<&Path>, input: &[u8], arguments: &[String]) -> Reproduction {
    make(parent, &[(INPUT, input)], arguments)
}

/// A reproduction of `run` with these options.
pub fn of_launch(
    parent: Option<&Path>,
    input: &[u8],
    job: &Job,
    options: &[String],
) -> Reproduction {
    let start = ["run", INPUT, "--job", JOB].map(String::from);
    make(parent, &[(INPUT, input), (JOB, job.to_json().as_bytes())], &[&start, options].concat())
}

fn make(parent: Option<&Path>, contents: &[(&str, &[u8])], arguments: &[String]) -> Reproduction {
    let saved = parent.map(|parent| save(parent, contents, arguments));
    let line = match &saved {
        Some(Ok(folder)) => {
            format!("To repeat it: sh {}", quote(&folder.path().join(SCRIPT).to_string_lossy()))
        }
        Some(Err(error)) => format!("No reproduction was saved: {error:#}"),
        None => format!("Set {REPRO_DIR} to a folder to keep a reproduction."),
    };
    Reproduction { line, folder: saved.and_then(Result::ok) }
}

/// Makes a new folder in `parent` with the given files and a script that runs `metal2vulkan`
/// there with `arguments`.
fn save(parent: &Path, contents: &[(&str, &[u8])], arguments: &[String]) -> Result<TempDir> {
    let folder = fs::create_dir_all(parent)
        .and_then(|()| tempfile::Builder::new().prefix("repro-").tempdir_in(parent))
        .with_context(|| format!("cannot write in {}", parent.display()))?;
    for (name, bytes) in contents {
        files::write(&folder.path().join(name), bytes)?;
    }
    let variables = environment::assignments()
        .map(|(name, value)| format!("{name}={}", quote(&value.to_string_lossy())));
    let mut words: Vec<_> = variables.chain(["metal2vulkan".into()]).collect();
    for (number, argument) in arguments.iter().enumerate() {
        let is_own = number == 0 || contents.iter().any(|(name, _)| name == argument);
        let brought = if is_own { None } else { copy_named_file(argument, number, folder.path())? };
        words.push(quote(brought.as_ref().unwrap_or(argument)));
    }
    let version = env!("CARGO_PKG_VERSION");
    // These are only noted, since the script may be run on another machine or driver.
    let driver: String = environment::driver_variables()
        .iter()
        .map(|(name, value)| format!("# with {}\n", format!("{name}={value}").escape_debug()))
        .collect();
    let script = format!(
        "# metal2vulkan {version}\n{driver}cd \"$(dirname \"$0\")\" && {}\n",
        words.join(" ")
    );
    files::write(&folder.path().join(SCRIPT), script.as_bytes())?;
    Ok(folder)
}

/// If an argument ends with the path of a file, copies that into `folder` and gives the argument
/// that names the copy.
fn copy_named_file(argument: &str, number: usize, folder: &Path) -> Result<Option<String>> {
    let starts = argument.match_indices(['=', ':']).map(|(at, _)| at + 1);
    let mut splits = [0].into_iter().chain(starts).map(|at| argument.split_at(at));
    // A bare word is the name of an entry point or an option's value at least as often.
    let is_path = |text: &str| text.contains(['.', '/']) && Path::new(text).is_file();
    let Some((before, path)) = splits.find(|(_, rest)| is_path(rest)) else { return Ok(None) };
    let name = format!("{number}-{}", Path::new(path).file_name().unwrap_or_default().display());
    fs::copy(path, folder.join(&name)).with_context(|| format!("cannot copy {path}"))?;
    Ok(Some(format!("{before}{name}")))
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
