//! Exit statuses, and the one message that a failure prints.

use super::environment;
use super::messages::{note, printable};
use crate::api::library::contain;
use crate::{Error, ErrorKind, Place};
use std::io::{self, IsTerminal};
use std::sync::OnceLock;
use std::{fmt, panic};

/// The exit status. A greater one is worse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Success,
    /// A check found a difference.
    Difference,
    /// A refusal, or bad usage.
    Refused,
    /// A bug in this program.
    Bug,
}

impl Status {
    pub fn of(error: &anyhow::Error) -> Self {
        let in_file = error.downcast_ref::<FileError>().map(|in_file| &in_file.error);
        match in_file.or(error.downcast_ref::<Error>()).map(Error::kind) {
            Some(ErrorKind::Invalid | ErrorKind::Internal) => Self::Bug,
            _ if error.is::<ClosedPipe>() => Self::Success,
            _ => Self::Refused,
        }
    }
}

/// Standard output is a pipe that its reader has closed, as `head` does. The command ends without a
/// message.
#[derive(Debug, thiserror::Error)]
#[error("the output was closed")]
pub struct ClosedPipe;

/// An error of the library, with the file that it is about.
#[derive(Debug, thiserror::Error)]
pub struct FileError {
    pub file: String,
    pub error: Error,
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// The most characters of a long line to show on each side of the place.
        const REACH: usize = 100;
        let Self { file, error } = self;
        let separator = if file.ends_with('/') { "" } else { "/" };
        let file = error.member().map_or(file.clone(), |it| format!("{file}{separator}{it}"));
        let Some(Place::Text { line, column, source }) = error.place() else {
            return write!(f, "{file}: {}", error.clone().in_member(None));
        };
        let before = (*column as usize).saturating_sub(1);
        let skipped = before.saturating_sub(REACH);
        let shown: String = source.chars().skip(skipped).take(2 * REACH).map(printable).collect();
        let (gutter, caret) = (line.to_string().len(), before - skipped);
        writeln!(f, "{file}:{line}:{column}: {}", error.message())?;
        write!(f, " {line} | {shown}\n {:gutter$} | {:caret$}^", "", "")
    }
}

/// Prints a failure and returns its status.
pub fn report(error: &anyhow::Error) -> Status {
    let status = Status::of(error);
    if status != Status::Success {
        let colour = io::stderr().is_terminal() && environment::allows_colour();
        let label = if colour { "\x1b[1;31merror:\x1b[0m" } else { "error:" };
        let lines: Vec<String> = format!("{error:#}")
            .lines()
            .map(|line| line.chars().map(printable).collect())
            .collect();
        note(&format!("{label} {}", lines.join("\n")));
    }
    if status == Status::Bug {
        let place = PANIC.get().map(|place| format!(" (first panic at {place})"));
        note(&format!("This is a bug in metal2vulkan{}.", place.unwrap_or_default()));
    }
    status
}

/// Where the first panic happened.
static PANIC: OnceLock<String> = OnceLock::new();

/// Keeps panics for [`report`]. They print themselves only if a backtrace is asked for.
pub fn record_panics() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        PANIC.get_or_init(|| panic.location().map(ToString::to_string).unwrap_or_default());
        if environment::wants_backtrace() {
            print(panic);
        }
    }));
}

/// Runs `work`, and turns a panic into an internal error.
pub fn catch<T>(work: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
    contain(|| Ok(work()))?
}

#[test]
fn a_panic_is_a_bug() {
    let error = catch::<()>(|| panic!("lane {}", 7)).unwrap_err();
    assert_eq!((Status::of(&error), error.to_string()), (Status::Bug, "panic: lane 7".into()));
}
