//! `reduce`: shrinks an input while it still fails in the same way.
//!
//! Each candidate is tried in a process of its own, so a crash or a hang, also of the driver, is
//! one more way to fail.

use super::files::{self, is_stdio};
use super::given::Given;
use super::input::Input;
use super::launch;
use super::messages::note;
use super::probe::{CANDIDATE, Probe};
use super::settings::{Settings, Source};
use super::status::{FileError, Status};
use crate::read::Detail;
use crate::read::text::decode;
use crate::tools::reduce;
use crate::{ErrorKind, air::Listed, ir::Module};
use anyhow::{Context, Result, bail, ensure};
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

const EXAMPLES: &str = "\
Without a launch, the failure to keep is that of translating: a refusal, a crash or invalid output.
With one, it is that of `run --engine both`, and the launch is written beside the result.

Examples:
  metal2vulkan reduce library.metallib --entry NAME -o small.ll
  metal2vulkan reduce input --job job.json -o small.ll
  metal2vulkan reduce shader.ll -o small.ll -- grep -q frem";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// The result, as LLVM text
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// An attempt that takes longer counts as a hang
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// With a launch, the steps that the reference engine gives a threadgroup [default: 500 million]
    #[arg(long, value_name = "N")]
    step_limit: Option<u32>,
    /// Keep this command succeeding instead. It gets a file in place of `{}`, or else last
    #[arg(last = true)]
    command: Vec<String>,
    #[command(flatten)]
    launch: launch::Args,
    #[command(flatten)]
    settings: Settings,
}

/// The function, unless it is text that cannot be read, and its module as text.
fn read(input: &Input, name: Option<&str>) -> Result<(Option<(Module, Listed)>, String)> {
    let library = match input.library() {
        Ok(library) => library,
        Err(error) => {
            let is_foreign = error
                .downcast_ref::<FileError>()
                .is_some_and(|it| it.error.kind() == ErrorKind::Usage);
            // Bitcode, libraries and archives always have zero bytes.
            let text = input.bytes().ok().map(|bytes| decode(&bytes).into_owned());
            let text = text.filter(|text| !is_foreign && !text.contains('\0'));
            return text.map(|text| (None, text)).ok_or(error);
        }
    };
    let blame = |error| input.blame(error);
    let entry = library.find(name).map_err(blame)?;
    let loaded = library.load_as_read(entry, Detail::Lean);
    if library.is_text(entry) && !loaded.as_ref().is_err_and(|it| it.kind() == ErrorKind::Usage) {
        return Ok((loaded.ok(), decode(&library.module_bytes(entry).map_err(blame)?).into()));
    }
    let loaded = loaded.map_err(blame)?;
    let text = crate::ir::print(&loaded.0);
    Ok((Some(loaded), text))
}

pub fn run(args: Args, given: &Given<'_>) -> Result<Status> {
    let input = Input::open(&args.source.input)?;
    input.protect_from(&args.output)?;
    args.settings.target.protect_from(&args.output)?;
    // A fault in the target's file must not become the failure that is kept.
    args.settings.target.apply(&mut Default::default(), None)?;
    let launch = given.words::<launch::Args>();
    let job = (!launch.is_empty()).then(|| args.launch.job()).transpose()?;
    ensure!(job.is_none() || args.command.is_empty(), "give a launch or a command, not both");
    ensure!(job.is_none() || !is_stdio(&args.output), "with a launch, -o must name a file");

    let name = args.source.entry.clone().or(job.as_ref().and_then(|job| job.entry.clone()));
    let (loaded, original) = read(&input, name.as_deref())?;
    let name = loaded.as_ref().map(|(module, it)| module.functions[it.function].name.clone());
    let mut settings = given.words::<Settings>();
    let entry = name.or(args.source.entry.clone()).map(|name| format!("--entry={name}"));

    let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
    let mut probe =
        Probe { folder: folder.path(), limit: Duration::from_secs(args.timeout.into()) };
    let path = |name: &str| folder.path().join(name).display().to_string();
    let own = |verb: &str, rest: &[&[String]]| -> Result<Vec<String>> {
        let program = std::env::current_exe()?.display().to_string();
        let start = [program, verb.into(), path(CANDIDATE)];
        Ok(start.into_iter().chain(entry.clone()).chain(rest.concat()).collect())
    };
    let (mut saved_job, job_path) = (None, args.output.with_extension("job.json"));
    let (command, directive) = if job.is_some() {
        args.settings.target.apply(&mut Default::default(), Some("no device to run on"))?;
        settings.extend(args.step_limit.map(|steps| format!("--step-limit={steps}")));
        // A saved job names buffers by index, so it stays valid as arguments go.
        let save = ["--engine=reference".into(), format!("--save-job={}", path("job.json"))];
        let ending = probe.run(&own("run", &[&settings, &launch, &save])?, &original)?;
        saved_job = Some(fs::read(path("job.json")).ok().with_context(|| ending.message)?);
        settings.retain(|setting| !setting.starts_with("--constant="));
        settings.push("--engine=both".into());
        let job_name = job_path.file_name().unwrap_or_default().display();
        let directive = format!("run --job %S/{job_name} {}", settings.join(" "));
        (own("run", &[&settings, &[format!("--job={}", path("job.json"))]])?, Some(directive))
    } else if args.command.is_empty() {
        let command = own("translate", &[&settings, &["--output=-".into()]])?;
        (command, Some(format!("translate {}", settings.join(" "))))
    } else {
        let placed = args.command.iter().map(|word| word.replace("{}", &path(CANDIDATE)));
        let last = (!args.command.iter().any(|word| word.contains("{}"))).then(|| path(CANDIDATE));
        (placed.chain(last).collect(), None)
    };

    let start = Instant::now();
    let mut wanted = probe.run(&command, &original)?;
    match (wanted.kind.is_empty(), directive.is_some()) {
        (true, true) => bail!("there is nothing to reduce: {} does not fail", input.name()),
        (false, false) => bail!("the command does not succeed on the input: {}", wanted.message),
        (false, true) => note(&format!("keeping: {}", wanted.message)),
        (true, false) => {}
    }
    // An edit can make a loop endless.
    probe.limit = probe.limit.min(4 * start.elapsed() + Duration::from_secs(3));
    let (mut attempts, mut shown) = (0, usize::MAX);
    let mut test = |text: &str| -> Result<bool> {
        let (ending, lines) = (probe.run(&command, text)?, text.lines().count());
        attempts += 1;
        if ending.kind != wanted.kind {
            return Ok(false);
        }
        wanted = ending;
        if lines <= shown / 2 {
            note(&format!("{lines} lines after {attempts} attempts"));
            shown = lines;
        }
        Ok(true)
    };
    let reduced = loaded.map(|(module, _)| reduce::module(module, &mut test)).transpose()?;
    let mut reduced = match reduced.flatten() {
        Some(reduced) => reduced,
        None => reduce::lines(&original, &mut test)?,
    };
    if let Some(directive) = directive {
        reduced = format!("; {}\n; RUN: {}\n{reduced}", wanted.message, directive.trim_end());
    }
    let mut outputs = vec![(args.output.as_path(), reduced.as_bytes())];
    outputs.extend(saved_job.as_deref().map(|job| (job_path.as_path(), job)));
    files::write_all(&outputs)?;
    let [before, after] = [&original, &reduced].map(|text| text.lines().count());
    note(&format!("reduced {before} lines to {after} in {attempts} attempts"));
    Ok(Status::Success)
}
