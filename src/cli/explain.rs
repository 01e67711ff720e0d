//! `explain`: each pointer network's evidence, the model chosen for it, and why.

use super::environment::Environment;
use super::files;
use super::input::Input;
use super::reproduction;
use super::settings::{Settings, Source, check_constants};
use super::status::Status;
use crate::Library;
use crate::read::Detail;
use anyhow::Result;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(args: Args, env: &Environment) -> Result<Status> {
    let options = args.settings.options(env)?;
    let input = Input::open(&args.source.input)?;
    let explain = |library: Library<'_>| {
        let entry = library.find(args.source.entry.as_deref())?;
        check_constants(&library, entry, &options)?;
        let (module, listed) = library.load(entry, Detail::Lean, &options)?;
        crate::api::compile::explain(module, listed, &options)
            .map_err(|error| library.locate_linked(entry, &options, error))
    };
    reproduction::guard(env, &input, || {
        files::print(&explain(input.library()?).map_err(|error| input.blame(error))?)?;
        Ok(Status::Success)
    })
}
