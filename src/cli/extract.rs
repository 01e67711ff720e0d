//! `extract`: each function of a library as a file of its own.

use super::environment::Environment;
use super::files::{self, is_stdio};
use super::input::Input;
use super::settings::Source;
use super::status::Status;
use super::{folder, reproduction};
use crate::{Entry, Error};
use anyhow::{Result, ensure};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// The folder for NAME.air or NAME.ll; `-` prints one function
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Write LLVM text, without debug information, in place of bitcode
    #[arg(long)]
    text: bool,
}

pub fn run(args: Args, env: &Environment) -> Result<Status> {
    let input = Input::open(&args.source.input)?;
    reproduction::guard(env, &input, || {
        let blame = |error| input.blame(error);
        let library = input.library()?;
        let is_all_text = library.entries().iter().all(|entry| library.is_text(entry));
        let has_bitcode = library.entries().is_empty() || !is_all_text;
        ensure!(
            args.text || has_bitcode,
            "{} is text and has no bitcode; add --text",
            input.name()
        );
        let contents = |entry: &Entry| match args.text {
            true => library.module_text(entry).map(String::into_bytes),
            false if library.is_text(entry) => {
                Err(Error::usage("it is text and has no bitcode; add --text")
                    .in_member(entry.member.clone()))
            }
            false => library.module_bytes(entry).map(Vec::from),
        };
        let named = args.source.entry.as_deref();
        if is_stdio(&args.output) {
            files::write(&args.output, &library.find(named).and_then(contents).map_err(blame)?)?;
            return Ok(Status::Success);
        }
        let wanted = library.chooser(named).map_err(blame)?;
        let extension = if args.text { "ll" } else { "air" };
        let make = |entry: &Entry| Ok(vec![(extension, contents(entry)?)]);
        folder::fill(&args.output, &input, &library, wanted, make)
    })
}
