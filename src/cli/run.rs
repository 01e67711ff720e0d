//! `run`: executes a kernel on Vulkan or on the reference engine.

use super::comparison::compare;
use super::environment::Environment;
use super::given::Given;
use super::input::Input;
use super::launch::{self, Prepared};
use super::messages::warn;
use super::settings::{Settings, Source, check_constants, pair};
use super::status::Status;
use super::textures::{self, Printed};
use super::trace::{self, Tracing};
use super::{files, log, reproduction, structures, unset_constants};
use crate::air;
use crate::api::pipeline::Function;
use crate::engines::launch::job::Job;
use crate::engines::launch::names::Names;
use crate::engines::launch::scene::Scene;
use crate::engines::launch::values::Scalar;
use crate::engines::launch::words;
use crate::engines::reference::{Expected, StepLimit};
use crate::interface::{FunctionTable, Linking, Log};
use crate::read::Detail;
use crate::tools::census::{Reproduction, draw_alone};
use crate::{Options, Validator};
use anyhow::{Result, ensure};
use clap::builder::ArgPredicate;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

const EXAMPLES: &str = "\
N is an index in Metal or an argument's name. DATA is a file of raw bytes, a NumPy array, which is
converted to the argument's type, or values:
  u32:1,2,3   f16:0.5*64   i32:0..100   zeros:4096   hex:00ff   u32:3+f32:1.5
The types are u8 to u64, i8 to i64, f16, bf16, f32, f64, and x8 to x64 for hexadecimal.
A tensor takes an array's shape. Before other DATA, give its extents, innermost first: 8x4:f16:0..32

Examples:
  metal2vulkan run add.ll --grid 3 --threadgroup 3 --buffer a=f32:1,2,3 --buffer b=zeros:12 --print b
  metal2vulkan run lib.metallib --entry sum --groups 4 --threadgroup 256 --buffer 0=x.npy \\
      --buffer 1=zeros:16 --save 1=sums.npy";

#[derive(clap::Args)]
#[command(after_help = format!("{}\n\n{}\n\n{EXAMPLES}", textures::HELP, structures::HELP))]
pub struct Args {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    engine_args: EngineArgs,
    /// Write a buffer afterwards, as raw bytes or as .npy
    #[arg(long, value_name = "N=FILE", value_parser = pair)]
    save: Vec<(String, String)>,
    /// Print a buffer afterwards, on one line
    #[arg(long, value_name = "N[:TYPE]", value_parser = launch::printed_buffer)]
    print: Vec<(String, Option<Scalar>)>,
    /// Write a texture afterwards, as raw bytes or as .png
    #[arg(long, value_name = "N=FILE", value_parser = pair)]
    save_texture: Vec<(String, String)>,
    /// Print a texture after the buffers, a line for each row, or one texel of it
    #[arg(long, value_name = "N[@X,Y]", value_parser = textures::printed)]
    print_texture: Vec<Printed>,
    /// Run the launch this many times on Vulkan, and print the device's time for one
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    #[arg(conflicts_with = "trace")]
    repeat: Option<u32>,
    /// Write the launch as a job file that needs no other file
    #[arg(long, value_name = "FILE")]
    save_job: Option<PathBuf>,
    #[command(flatten)]
    launch: launch::Args,
    #[command(flatten)]
    settings: Settings,
}

// The options that a reproduction repeats, beside the settings.
#[derive(clap::Args)]
struct EngineArgs {
    /// What runs the kernel [default: vulkan, or both with --trace]
    #[arg(long, default_value = "vulkan", hide_default_value = true)]
    #[arg(default_value_if("trace", ArgPredicate::IsPresent, "both"))]
    engine: Engine,
    /// The steps that the reference engine gives a threadgroup [default: 500 million]
    #[arg(long, value_name = "N")]
    step_limit: Option<u32>,
    /// The threads to trace, numbered through the grid with X first [default: all]
    #[arg(long, value_name = "N[..END]", value_parser = trace::threads, requires = "trace")]
    trace_threads: Option<Range<u32>>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Engine {
    /// The translation, on the local driver
    Vulkan,
    /// An interpreter of the shader as read, which needs no driver
    Reference,
    /// Both: prints where they differ, and then exits with 1
    Both,
}

/// Does some work on a device, and says so if that takes long: no step limit can stop it there.
fn warn_if_slow<T>(work: impl FnOnce() -> T) -> T {
    const PATIENCE: Duration = Duration::from_secs(30);
    let (_busy, done) = mpsc::channel::<()>();
    thread::spawn(move || {
        if done.recv_timeout(PATIENCE) == Err(mpsc::RecvTimeoutError::Timeout) {
            warn("Vulkan is still at work; `--engine reference` tells whether the launch ends");
        }
    });
    work()
}

/// A table's ids mean nothing without the linked functions, so a forgotten `--link` would only give
/// zeros.
fn warn_of_empty_calls(linking: &Linking) {
    for FunctionTable { name, signatures, .. } in &linking.tables {
        let fits = linking.functions.iter().any(|it| signatures.contains(&it.signature));
        if let Some(signature) = signatures.first().filter(|_| !fits) {
            warn(format!(
                "no linked function has the type `{signature}`, so a call through the table \
                 `{name}` does nothing; name their files with --link"
            ));
        }
    }
}

/// The line that `--repeat` prints. A driver may compile during the first run, which the median hides.
fn describe_times(mut times: Vec<Duration>) -> String {
    times.sort();
    let [least, median] = [0, (times.len() - 1) / 2].map(|at| times[at].as_secs_f64() * 1e3);
    format!(
        "device time: {median:.4} ms, the median of {} runs (least {least:.4} ms)\n",
        times.len()
    )
}

pub fn run(args: Args, env: &Environment, given: &Given<'_>) -> Result<Status> {
    let job = args.launch.job()?;
    let input = Input::open(&args.source.input)?;
    let outputs = args.save.iter().chain(&args.save_texture).map(|(_, path)| Path::new(path));
    for path in outputs.chain(args.save_job.as_deref()) {
        input.protect_from(path)?;
        args.settings.protect_from(path)?;
    }
    reproduction::guard_launch(env, &input, |kept| args.execute(env, given, &input, &job, kept))
}

impl Args {
    fn execute(
        &self,
        env: &Environment,
        given: &Given<'_>,
        input: &Input,
        job: &Job,
        kept: &mut Option<Reproduction>,
    ) -> Result<Status> {
        let blame = |error| input.blame(error);
        let library = input.library()?;
        let name = self.source.entry.as_deref().or(job.entry.as_deref());
        let entry = library.find(name).map_err(blame)?;
        let missing = "no device to run on (`--engine reference` needs none)";
        let missing = (self.engine_args.engine != Engine::Reference).then_some(missing);
        let (mut options, device) = self.settings.options_and_device(env, missing)?;
        check_constants(&library, entry, &options).map_err(blame)?;
        let step_limit = self.engine_args.step_limit.map(StepLimit).unwrap_or_default();
        let draw = job.draw.as_ref().map(Scene::draw).transpose()?;
        let can_repeat = device.is_some() && draw.is_none();
        ensure!(self.repeat.is_none() || can_repeat, "--repeat times only a kernel on Vulkan");
        options.max_call_depth = options.max_call_depth.or(job.max_call_depth);
        options.stage_in = options.stage_in.or_else(|| job.stage_in.clone());
        options.tensor_layout =
            self.settings.tensor_layout.or(job.tensor_layout).unwrap_or_default();
        options.constants.splice(..0, job.constants.clone());
        // A job may name a constant that the module lacks, as after `reduce` has dropped it.
        if let Err(error) = check_constants(&library, entry, &options) {
            warn(blame(error));
        }

        let (module, listed, linking) =
            library.load_linked(entry, Detail::Full, &options).map_err(blame)?;
        let is_plain_run = draw.is_none() && options.trace.is_empty() && self.repeat.is_none();
        options.logging |= is_plain_run && air::log_functions(&module).next().is_some();
        let described = listed.read(&module);
        options.tuning.capture_outputs =
            draw.is_some() && described.as_ref().is_ok_and(|it| it.stage == air::Stage::Vertex);
        let locate = |error| blame(library.locate_linked(entry, &options, error));
        let described = described.map_err(locate)?;
        ensure!(
            draw.is_some() || !described.stage.info().is_drawn,
            "`{}` is for the {} stage, and not a kernel; draw with it through `render`",
            entry.name,
            entry.stage.name()
        );
        let mut declared = Names::of_entry(&module, &described);
        linking.iter().for_each(warn_of_empty_calls);
        declared.linking = linking;
        let shader = match device {
            Some(_) => Some(library.translate_entry(entry, &options).map_err(blame)?),
            // Only for its names and constants: the reference engine also runs what cannot be
            // translated.
            None => {
                let quick = Options { validator: Validator::Off, ..options.clone() };
                library.translate_entry(entry, &quick).ok()
            }
        };
        unset_constants::report(&module, &options, shader.as_ref());
        let mut names = shader.as_ref().map(|it| Names::of_reflection(&it.reflection));
        if let Some(names) = &mut names {
            // An argument that a function constant disables must not take a live one's slot.
            declared.buffers.iter().for_each(|named| names.admit(&named.name));
        }
        let mut prepared =
            self.launch.prepare(job, names.unwrap_or(declared), Some((&module, &described)))?;
        for key in self.save.iter().map(|it| &it.0).chain(self.print.iter().map(|it| &it.0)) {
            prepared.index(key)?;
        }
        let job_of = |name| Job::of(name, &options, &prepared.launch, draw.as_ref());
        if let Some(path) = &self.save_job {
            files::write(path, job_of(&entry.name).to_json().as_bytes())?;
        }
        if let Some(folder) = &env.repro_dir {
            let words = [given.words::<EngineArgs>(), given.words::<Settings>()].concat();
            let module = library.module_bytes(entry).map_err(blame)?;
            // The module is kept apart from any archive, in which its function had a longer name.
            let job = job_of(entry.own_name());
            *kept = Some(reproduction::of_launch(Some(folder), &module, &job, &words));
        }

        if !options.trace.is_empty() {
            let tracing = Tracing {
                module: &module,
                entry: &described,
                options: &options,
                step_limit,
                threads: self.engine_args.trace_threads.clone().unwrap_or(0..u32::MAX),
                reference: self.engine_args.engine != Engine::Vulkan,
                vulkan: device.as_ref().zip(shader.as_ref()),
            };
            let status = tracing.run(&mut prepared.launch, locate)?;
            return self.output(&prepared).map(|()| status);
        }
        let launch = &mut prepared.launch;
        let expect = |launch: &_| {
            Expected::of(&module, &described, &options, launch, draw.as_ref(), step_limit)
                .map_err(locate)
        };
        let (mut expected, mut times) = (None, Vec::new());
        match (device.zip(shader), &draw) {
            (Some((device, shader)), None) => {
                expected = (self.engine_args.engine == Engine::Both)
                    .then(|| expect(launch))
                    .transpose()?;
                let runs = self.repeat.unwrap_or(1) as usize;
                let run = |launch: &mut _| warn_if_slow(|| device.time(&shader, launch, runs));
                times = log::collect(options.logging, launch, run).map_err(blame)?;
            }
            (Some((device, shader)), Some(draw)) => {
                // The reference engine runs even if it is not compared, because its results say
                // which outputs to capture.
                let expected = expected.insert(expect(launch)?);
                let draw = draw.clone();
                let tested = (Function::new(&library, &entry.name), &described, &shader);
                *launch =
                    draw_alone(&device, tested, &options, expected, draw, launch).map_err(blame)?;
            }
            (None, draw) => {
                let report = crate::engines::reference::run(
                    &module,
                    &described,
                    &options,
                    launch,
                    draw.as_ref(),
                    step_limit,
                );
                let report = report.map_err(locate)?;
                if !launch.buffers.contains_key(&Log::BUFFER) {
                    log::print(&report.log);
                }
                report.warnings().for_each(|it| warn(locate(it.clone())));
            }
        }
        self.output(&prepared)?;
        if self.repeat.is_some() {
            files::print(&describe_times(times))?;
        }
        match expected.filter(|_| self.engine_args.engine == Engine::Both) {
            Some(expected) => {
                expected.warnings().iter().for_each(|it| warn(locate(it.clone())));
                compare(&expected, &prepared.launch)
            }
            None => Ok(Status::Success),
        }
    }

    fn output(&self, prepared: &Prepared) -> Result<()> {
        let lines = self.print.iter().map(|(key, scalar)| Ok(prepared.print(key, *scalar)? + "\n"));
        let texels = self
            .print_texture
            .iter()
            .map(|(key, at)| Ok(words::print_texture(prepared.texture(key)?, *at)?));
        let lines = lines.chain(texels).collect::<Result<String>>()?;
        let saved = self.save.iter().map(|(key, path)| prepared.file(key, Path::new(path)));
        let pictures = self
            .save_texture
            .iter()
            .map(|(key, path)| textures::file(prepared.texture(key)?, Path::new(path)));
        let saved = saved.chain(pictures).collect::<Result<Vec<_>>>()?;
        let paths = self.save.iter().chain(&self.save_texture).map(|(_, path)| Path::new(path));
        files::write_all(&paths.zip(saved.iter().map(|bytes| &**bytes)).collect::<Vec<_>>())?;
        files::print(&lines)
    }
}
