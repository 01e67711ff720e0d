//! `census`: pass rates over files and folders.

use super::environment::Environment;
use super::files::{self, is_stdio};
use super::given::Given;
use super::input::Input;
use super::messages::note;
use super::reproduction::{self, INPUT, quote};
use super::settings::{Settings, stage};
use super::status::Status;
use crate::engines::launch::job::Job;
use crate::tools::census::{
    self, Check, Checker, Comparison, Outcome, Pool, Record, Selection, Shard, Summary, Survey,
};
use crate::{Entry, Stage};
use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, io, thread};

#[derive(clap::Args)]
pub struct Args {
    /// Files, archives, and folders to search. Each archive or folder of files is one source
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// What a function must do to pass
    #[arg(long, default_value = "validate")]
    check: Check,
    /// Check only this stage: kernel, vertex, fragment and so on
    #[arg(long = "stage", value_name = "STAGE", value_delimiter = ',', value_parser = stage)]
    stages: Vec<Stage>,
    /// Check only the functions of this name; `*` stands for any text
    #[arg(long = "entry", value_name = "NAME")]
    entries: Vec<String>,
    /// Check N evenly spaced functions of each source
    #[arg(long, value_name = "N")]
    sample: Option<NonZeroUsize>,
    /// Check the Ith of N equal shares, counted from 0 or from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Check nothing: report on the paths, which are files that --json wrote
    #[arg(long, conflicts_with_all = ["check", "stages", "entries", "sample", "shard"])]
    merge: bool,
    /// Write one line of JSON a function
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write the report as one self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Compare with an earlier --json, and exit with 1 if a function regressed
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// How many functions to check at once [default: one a core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The time that one function may take
    #[arg(long, value_name = "SECONDS", default_value = "120", value_parser = seconds)]
    timeout: Duration,
    /// Serve the census that started this process
    #[arg(long, hide = true)]
    worker: bool,
    #[command(flatten)]
    settings: Settings,
}

fn seconds(text: &str) -> Result<Duration> {
    let seconds = Duration::try_from_secs_f64(text.parse()?)?;
    ensure!(!seconds.is_zero(), "expected more than 0");
    Ok(seconds)
}

pub fn run(args: Args, env: &Environment, given: &Given<'_>) -> Result<Status> {
    if args.worker {
        return census::serve(args.checker(env, given), io::stdout()).map(|()| Status::Success);
    }
    ensure!(args.json.is_none() || args.json != args.html, "--json and --html need a file each");
    let baseline = args.baseline.as_deref().map(load).transpose()?;
    let (records, journal) =
        if args.merge { (args.merged()?, None) } else { args.check_all(env, given)? };
    let summary = Summary::new(&records);
    let comparison = baseline.as_deref().map(|it| Comparison::new(it, &records)).transpose()?;
    // A stream got each line as its check ended.
    let json = args.json.as_deref().filter(|_| !matches!(journal, Some(Journal::Stream(_))));
    let json = json.map(|path| (path, records.iter().map(Record::line).collect::<String>()));
    let page = |path| (path, census::html(&records, &summary, comparison.as_ref()));
    let outputs = Vec::from_iter(json.into_iter().chain(args.html.as_deref().map(page)));
    files::write_all(&Vec::from_iter(outputs.iter().map(|(path, text)| (*path, text.as_bytes()))))?;
    if let Some(Journal::Beside(path)) = &journal {
        fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))?;
    }
    let differs = match &comparison {
        Some(comparison) => !comparison.regressed.is_empty(),
        None => summary.all.counts.contains_key(&Outcome::Mismatch),
    };
    let report = census::report(&summary, comparison.as_ref());
    if args.outputs().any(is_stdio) {
        note(report.trim_end());
    } else if !differs {
        files::print(&report)?;
    } else {
        // The status must report the difference even if standard output is closed.
        let _ = files::print(&report);
    }
    Ok(if differs { Status::Difference } else { Status::Success })
}

fn load(path: &Path) -> Result<Vec<Record>> {
    let input = Input::open(path)?;
    census::parse(&input.name(), &input.bytes()?)
}

/// Where the lines of `--json` go as they come, so that an interrupted census keeps them.
enum Journal {
    Stream(PathBuf),
    /// The file itself, where there was none.
    New(PathBuf),
    /// `FILE.partial`, since an older file must stay whole until the census has succeeded.
    Beside(PathBuf),
}

impl Journal {
    fn start(json: &Path) -> Result<Self> {
        let journal = match files::check_writable(json)? {
            false => return Ok(Self::Stream(json.into())),
            true if json.exists() => Self::Beside(json.with_added_extension("partial")),
            true => Self::New(json.into()),
        };
        files::write(journal.path(), &[]).map(|()| journal)
    }

    fn path(&self) -> &Path {
        let (Self::Stream(path) | Self::New(path) | Self::Beside(path)) = self;
        path
    }

    fn add(&self, record: &Record) -> Result<()> {
        files::append(self.path(), record.line().as_bytes())
    }
}

impl Args {
    fn outputs(&self) -> impl Iterator<Item = &Path> {
        self.json.iter().chain(&self.html).map(PathBuf::as_path)
    }

    fn checker(&self, env: &Environment, given: &Given<'_>) -> Result<Checker> {
        let missing = self.check.needs_device().then_some("no device to check on");
        let (options, device) = self.settings.options_and_device(env, missing)?;
        let (check, folder, settings) =
            (self.check, env.repro_dir.clone(), given.words::<Settings>());
        let reproducer = move |module: &[u8], entry: &Entry, job: Option<&Job>| match job {
            Some(job) => {
                let options = [&["--engine=both".into()], &settings[..]].concat();
                reproduction::of_launch(folder.as_deref(), module, job, &options)
            }
            None => {
                let arguments =
                    [repeat(check, INPUT, entry.own_name(), Some(entry.stage)), settings.clone()]
                        .concat();
                reproduction::of_command(folder.as_deref(), module, &arguments)
            }
        };
        Ok(Checker::new(self.check, options, device, Box::new(reproducer)))
    }

    fn merged(&self) -> Result<Vec<Record>> {
        let parts: Vec<_> = self.paths.iter().map(|path| load(path)).collect::<Result<_>>()?;
        let records = census::merge(&parts.concat());
        let mut checks: Vec<_> = records.iter().filter_map(|record| record.check).collect();
        checks.dedup();
        if let [one, other, ..] = checks[..] {
            anyhow::bail!("cannot merge the checks `{}` and `{}`", one.name(), other.name());
        }
        Ok(records)
    }

    fn pool(&self, environment: &Environment) -> Result<Pool> {
        let mut arguments: Vec<_> = env::args_os().skip(1).collect();
        arguments.insert(1, "--worker".into());
        Ok(Pool {
            program: env::current_exe().context("cannot find this program, to start workers")?,
            arguments,
            jobs: self.jobs.or(thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get),
            timeout: self.timeout,
            debug: environment.options().debug,
        })
    }

    /// Runs the checks. Gives their records in order, and where they were written as they came.
    fn check_all(
        &self,
        env: &Environment,
        given: &Given<'_>,
    ) -> Result<(Vec<Record>, Option<Journal>)> {
        let selection = Selection {
            stages: self.stages.clone(),
            entries: self.entries.clone(),
            sample: self.sample.map(NonZeroUsize::get),
            shard: self.shard,
        };
        let pool = self.pool(env)?;
        let survey = Survey::new(&self.paths, &selection, self.check, &pool)?;
        self.check_outputs(&survey)?;
        let journal = self.json.as_deref().map(Journal::start).transpose()?;
        let bar = ProgressBar::new(survey.len() as u64);
        bar.set_style(ProgressStyle::with_template(
            "{wide_bar} {pos}/{len}, {msg} failed, {eta} left",
        )?);
        let (settings, mut records, mut failed) = (given.words::<Settings>(), Vec::new(), 0);
        survey.run(&pool, |mut record| {
            if !record.passed() {
                record.command = command(self.check, &record, &settings);
                failed += 1;
            }
            journal.iter().try_for_each(|journal| journal.add(&record))?;
            records.push(record);
            bar.set_message(failed.to_string());
            bar.inc(1);
            Ok(())
        })?;
        bar.finish_and_clear();
        records.sort_by(|a, b| a.key().cmp(&b.key()));
        Ok((records, journal))
    }

    /// Finds out before the long part whether the results can be written.
    fn check_outputs(&self, survey: &Survey) -> Result<()> {
        for output in self.outputs().filter(|output| !is_stdio(output)) {
            self.settings.protect_from(output)?;
            let real = fs::canonicalize(output).ok();
            let is_input = |file: &PathBuf| real.is_some() && fs::canonicalize(file).ok() == real;
            ensure!(
                !survey.files.iter().any(is_input),
                "the output {} is an input",
                output.display()
            );
            let folder = Path::new(".").join(output).with_file_name("");
            ensure!(folder.is_dir(), "cannot write {}: there is no such folder", output.display());
            files::check_writable(output)?;
        }
        Ok(())
    }
}

/// The command that repeats one function's check.
pub fn command(check: Check, record: &Record, settings: &[String]) -> String {
    let bare = record.library.starts_with('-') || !record.library.contains(['.', '/']);
    let path = format!("{}{}", if bare { "./" } else { "" }, record.library);
    let words = [
        &["metal2vulkan".into()],
        &repeat(check, &path, &record.entry, record.stage)[..],
        settings,
    ];
    // Outside a census, the module checker runs only on request.
    let verify = record.verdict.status == Outcome::Invalid && !check.needs_device();
    let variable = if verify { "METAL2VULKAN_DEBUG=verify " } else { "" };
    variable.to_owned()
        + &words.concat().iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ")
}

/// The arguments that run a check on one function of a file.
fn repeat(check: Check, path: &str, entry: &str, stage: Option<Stage>) -> Vec<String> {
    let mut words = Vec::new();
    let needs_census = check.needs_device() || stage.is_some_and(Stage::is_linkable);
    if needs_census {
        words.extend(["census".into(), "--check".into(), check.name()]);
    }
    words.push(path.into());
    match entry.chars().next() {
        Some('-') => words.push(format!("--entry={entry}")),
        Some(_) => words.extend(["--entry".into(), entry.into()]),
        None => {}
    }
    if !needs_census {
        words.extend(["-o".into(), check.output().into()]);
    }
    words
}
