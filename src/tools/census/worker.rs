//! The worker's side of the census, and its protocol: one line of JSON for each request and reply.

use super::{Checker, Outcome, Verdict};
use crate::read::container::{self, Format, is_bitcode};
use crate::read::contents::Contents;
use crate::read::members::kind::is_named_as_archive;
use crate::{Error, ErrorKind, Library, ShaderFile, Stage};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::mpsc;
use std::time::Instant;

/// Precedes each reply, to tell it from whatever a driver prints.
pub const REPLY_MARK: &str = "\u{1e}metal2vulkan:";
/// Precedes the line to add to the reason if the worker dies before its reply.
pub const CRASH_NOTE: &str = "\u{1e}if this ends:";

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub file: OsString,
    /// The function to check, by its position. `None` asks for the list.
    pub entry: Option<usize>,
}

#[derive(Serialize, Deserialize)]
pub struct Listing {
    pub name: String,
    pub stage: Stage,
    pub bytes: u64,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// With the verdict on those members of an archive that are left out.
    Listed(Vec<Listing>, Option<Verdict>),
    /// The file gave no functions, and nothing in it suggests that it should have.
    Foreign(Verdict),
    /// With the milliseconds that it took.
    Checked(Verdict, f64),
    /// No check can run, as when there is no driver.
    Fatal(String),
}

/// Answers requests on standard input until it closes.
pub fn serve(checker: Result<Checker>, mut output: impl Write) -> Result<()> {
    let (sender, requests) = mpsc::channel::<Request>();
    // Ends the process even while a check hangs, so that no worker outlives its census.
    std::thread::spawn(move || {
        let lines = io::stdin().lines().map_while(Result::ok);
        lines
            .filter_map(|line| serde_json::from_str(&line).ok())
            .for_each(|it| drop(sender.send(it)));
        std::process::exit(0)
    });
    let mut send = |reply: Reply| {
        output.write_all(format!("{REPLY_MARK}{}\n", serde_json::to_string(&reply)?).as_bytes())?;
        output.flush()
    };
    let checker = match checker {
        Ok(checker) => checker,
        Err(error) => {
            let fatal = |_| send(Reply::Fatal(format!("{error:#}")));
            return Ok(requests.iter().try_for_each(fatal)?);
        }
    };
    let mut requests = requests.iter().peekable();
    while let Some(file) = requests.peek().map(|request| request.file.clone()) {
        // Requests come in the order of their files, so a worker inflates an archive once.
        let opened = Contents::open(file.as_ref())
            .map_err(|error| Error::malformed(format!("cannot read {}: {error}", file.display())))
            .and_then(ShaderFile::of);
        let library = opened.as_ref().map_err(Error::clone).and_then(ShaderFile::library);
        let skipped = opened.as_ref().map_or(&[][..], ShaderFile::skipped);
        while let Some(request) = requests.next_if(|request| request.file == file) {
            send(match (&library, request.entry) {
                (Ok(library), None) => Reply::Listed(list(library), verdict_on(skipped)),
                (Ok(library), Some(index)) => check(&checker, library, index),
                (Err(error), None) if !resembles_air(file.as_ref(), error) => {
                    Reply::Foreign(verdict(error))
                }
                (Err(error), _) => Reply::Checked(verdict(error), 0.0),
            })?;
        }
    }
    Ok(())
}

/// Whether a file that gave this error, and no functions, was meant to give some.
fn resembles_air(path: &Path, error: &Error) -> bool {
    let mut start = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(1024).read_to_end(&mut start));
    // A program or an archive that merely has no shaders gives an error of usage.
    let is_faulty = error.kind() != ErrorKind::Usage;
    match container::format(&start) {
        Some(Format::Library) => true,
        Some(Format::Program) => is_faulty,
        _ if is_named_as_archive(&path.to_string_lossy()) => is_faulty,
        _ => {
            is_bitcode(&start)
                || crate::read::text::decode(&start).contains("target triple = \"air")
        }
    }
}

/// The verdict on a file or a member whose functions cannot be listed.
fn verdict(error: &Error) -> Verdict {
    let mut verdict = Verdict::from(error.clone());
    if error.member().is_some() {
        verdict.reason = error.to_string();
    }
    verdict
}

/// One verdict for all the members that are left out, with a line for each.
fn verdict_on(skipped: &[Error]) -> Option<Verdict> {
    let (first, others) = skipped.split_first()?;
    let mut verdict = verdict(first);
    verdict.reason.extend(others.iter().map(|error| format!("\n{error}")));
    Some(verdict)
}

fn list(library: &Library<'_>) -> Vec<Listing> {
    let listing = |entry: &crate::Entry| Listing {
        name: entry.name.clone(),
        stage: entry.stage,
        bytes: entry.module.len() as u64,
    };
    library.entries().iter().map(listing).collect()
}

fn check(checker: &Checker, library: &Library<'_>, index: usize) -> Reply {
    let start = Instant::now();
    let verdict = match library.entries().get(index) {
        Some(entry) => checker.run(library, entry, |line| {
            // The census reads both of a worker's streams.
            let _ = io::stderr().write_all(format!("{CRASH_NOTE}{line}\n").as_bytes());
        }),
        None => Verdict::new(Outcome::Malformed, "the file changed during the census"),
    };
    Reply::Checked(verdict, milliseconds_since(start))
}

pub fn milliseconds_since(start: Instant) -> f64 {
    (start.elapsed().as_micros() / 10) as f64 / 100.0
}
