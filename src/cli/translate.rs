//! The default command: translates one entry point, every one of a library, or a pipeline.

use super::environment::Environment;
use super::files::{self, is_stdio};
use super::format::Format;
use super::given::Given;
use super::input::Input;
use super::messages::note;
use super::settings::{Settings, Source, check_constants};
use super::status::Status;
use super::{folder, pipeline, reproduction};
use crate::read::members::kind::{is_named_as_archive, is_named_as_shaders};
use crate::{Entry, Error, Library, Options, Reflection, Stage};
use anyhow::{Context, Result, bail, ensure};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(override_usage = "metal2vulkan translate <INPUT> -o <PATH> [OPTIONS]")]
#[command(group = clap::ArgGroup::new("result").required(true).multiple(true))]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// More inputs, for a pipeline. Otherwise the same as --output, and prints a line with PASS or FALLBACK
    #[arg(value_name = "OUTPUT", group = "result")]
    more: Vec<PathBuf>,
    /// A .spv, .spvasm or .wgsl file, or a folder for NAME.spv and NAME.json of each entry point
    #[arg(short, long, value_name = "PATH", group = "result")]
    output: Option<PathBuf>,
    /// What to write [default: what the extension says, or spv]
    #[arg(long)]
    format: Option<Format>,
    /// Write reflection as JSON
    #[arg(long, value_name = "FILE", group = "result")]
    emit_meta: Option<PathBuf>,
    /// Require this stage, and print a line with PASS or FALLBACK
    #[arg(long)]
    stage: Option<StageName>,
    #[command(flatten)]
    pipeline: pipeline::Args,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum StageName {
    /// Whichever the function has
    Auto,
    Vertex,
    Object,
    Mesh,
    Fragment,
    Kernel,
    /// The same as kernel
    Compute,
    /// Make a full-screen vertex or mesh shader that feeds the given fragment shader
    Passthrough,
}

pub fn run(args: Args, env: &Environment, given: &Given<'_>) -> Result<Status> {
    if args.pipeline.is_wanted() {
        return args.whole_pipeline(env, given);
    }
    pipeline::Args::check_kind(given, false, false)?;
    ensure!(
        args.more.len() + usize::from(args.output.is_some()) <= 1,
        "expected one input and one output; only a pipeline, with --vertex or --fragment, takes \
         several inputs"
    );
    let result = args.translate(env);
    if args.second().is_some() || args.stage.is_some() {
        let passed = matches!(result, Ok(Status::Success));
        let word = if passed { "PASS" } else { "FALLBACK" };
        let line = format!("{word}: {}", args.source.input.display());
        if args.outputs().any(is_stdio) {
            note(&line);
        } else {
            // The output is written, so a failure to print this line is no failure of the command.
            let _ = files::print(&(line + "\n"));
        }
    }
    result
}

impl Args {
    /// The second argument, where it is the output.
    fn second(&self) -> Option<&PathBuf> {
        self.more.first().filter(|_| !self.pipeline.is_wanted())
    }

    fn output(&self) -> Option<&Path> {
        self.output.as_ref().or(self.second()).map(PathBuf::as_path)
    }

    fn format(&self) -> Format {
        let file = self.output().filter(|path| !folder::is_folder(path));
        self.format.or(file.map(Format::of)).unwrap_or(Format::Spv)
    }

    fn outputs(&self) -> impl Iterator<Item = &Path> {
        self.output().into_iter().chain(self.emit_meta.as_deref())
    }

    /// The stage that the input's function must have.
    fn stage(&self) -> Option<Stage> {
        match self.stage? {
            StageName::Auto => None,
            StageName::Vertex => Some(Stage::Vertex),
            StageName::Object => Some(Stage::Object),
            StageName::Mesh => Some(Stage::Mesh),
            StageName::Fragment | StageName::Passthrough => Some(Stage::Fragment),
            StageName::Kernel | StageName::Compute => Some(Stage::Kernel),
        }
    }

    fn translate(&self, env: &Environment) -> Result<Status> {
        ensure!(self.output() != self.emit_meta.as_deref(), "SPIR-V and JSON need a file each");
        // `metal2vulkan *.ll` in a folder with two shaders would take the second for the output,
        // and overwrite it.
        let is_shader = |path: &&PathBuf| {
            let name = path.to_string_lossy();
            path.exists() && (is_named_as_shaders(&name) || is_named_as_archive(&name))
        };
        if let Some(path) = self.second().filter(is_shader) {
            bail!("the second argument is the output, and would replace {}", path.display());
        }
        let on_terminal = self.output().is_some_and(is_stdio) && io::stdout().is_terminal();
        ensure!(
            !on_terminal || self.format() != Format::Spv,
            "SPIR-V is not text; redirect standard output, name a file, or add --format spvasm"
        );
        let options = self.settings.options(env)?;
        let input = Input::open(&self.source.input)?;
        self.outputs().try_for_each(|output| input.protect_from(output))?;
        self.outputs().try_for_each(|output| self.settings.protect_from(output))?;
        reproduction::guard(env, &input, || {
            let blame = |error| input.blame(error);
            let library = input.library()?;
            if let Some(folder) = self.output().filter(|path| folder::is_folder(path)) {
                ensure!(self.emit_meta.is_none(), "a folder gets NAME.json without --emit-meta");
                ensure!(self.stage != Some(StageName::Passthrough), "passthrough needs a file");
                return self.whole_library(folder, &input, &library, &options);
            }
            let (module, reflection) = self.shader(&library, &options).map_err(blame)?;
            let json = reflection.to_json().into_bytes();
            let outputs = [(self.output(), &module), (self.emit_meta.as_deref(), &json)];
            let outputs = outputs.iter().filter_map(|&(path, bytes)| Some((path?, &bytes[..])));
            files::write_all(&outputs.collect::<Vec<_>>())?;
            Ok(Status::Success)
        })
    }

    /// Writes every file of a pipeline, or none.
    fn whole_pipeline(&self, env: &Environment, given: &Given<'_>) -> Result<Status> {
        let folder = self.output().filter(|path| folder::is_folder(path));
        let folder = folder.context("a pipeline has several files, so it needs -o FOLDER/")?;
        let options = self.settings.options(env)?;
        let paths = [&self.source.input].into_iter().chain(&self.more);
        let inputs = paths.map(|path| Input::open(path)).collect::<Result<Vec<_>>>()?;
        reproduction::guard(env, &inputs[0], || {
            let (json, mut outputs) =
                self.pipeline.translate((&inputs, given), &options, (folder, self.format()))?;
            let path = self.emit_meta.clone().unwrap_or_else(|| folder.join("pipeline.json"));
            outputs.push((path, json.into_bytes()));
            for input in &inputs {
                outputs.iter().try_for_each(|(path, _)| input.protect_from(path))?;
            }
            folder::make(folder)?;
            files::write_all(&Vec::from_iter(outputs.iter().map(|it| (&*it.0, &*it.1))))?;
            Ok(Status::Success)
        })
    }

    /// Writes each function that translates, and reports the others.
    fn whole_library(
        &self,
        folder: &Path,
        input: &Input,
        library: &Library<'_>,
        options: &Options,
    ) -> Result<Status> {
        let name = self.source.entry.as_deref();
        let is_chosen = library.chooser(name).map_err(|error| input.blame(error))?;
        let named = name.filter(|_| library.find(name).is_ok()).map(|_| self.entry(library));
        let only = named.transpose().map_err(|error| input.blame(error))?;
        let checked = only.map(|entry| check_constants(library, entry, options));
        checked.transpose().map_err(|error| input.blame(error))?;
        // A function that is only called has no module. It is reported if there is nothing else to write.
        let is_called = |entry: &Entry| matches!(entry.stage, Stage::Visible | Stage::Intersection);
        let skips_called = library.entries().iter().any(|it| is_chosen(it) && !is_called(it));
        let wanted = |entry: &Entry| {
            is_chosen(entry)
                && self.stage().is_none_or(|it| it == entry.stage)
                && !(skips_called && is_called(entry))
        };
        let format = self.format();
        folder::fill(folder, input, library, wanted, |entry| {
            let (module, reflection) = format.translate(library, entry, options)?;
            Ok(vec![(format.extension(), module), ("json", reflection.to_json().into_bytes())])
        })
    }

    fn of_stage<'l>(&self, library: &'l Library<'_>) -> impl Iterator<Item = &'l Entry> {
        let wanted = self.stage();
        library.entries().iter().filter(move |entry| wanted.is_none_or(|it| it == entry.stage))
    }

    /// The named entry point, or the only one of the required stage.
    fn entry<'l>(&self, library: &'l Library<'_>) -> crate::Result<&'l Entry> {
        let entry = match (&self.source.entry, &self.of_stage(library).collect::<Vec<_>>()[..]) {
            (None, &[only]) => only,
            (name, _) => library.find(name.as_deref()).map_err(|error| match name {
                None if library.entries().len() > 1 => crate::Error::usage(format!(
                    "{}; give --entry NAME, or -o FOLDER/ for them all",
                    error.message()
                )),
                _ => error,
            })?,
        };
        match self.stage().filter(|&wanted| wanted != entry.stage) {
            None => Ok(entry),
            Some(wanted) => Err(Error::usage(format!(
                "`{}` is a {} function, and --stage asks for a {} function",
                entry.name,
                entry.stage.name(),
                wanted.name()
            ))),
        }
    }

    fn shader(
        &self,
        library: &Library<'_>,
        options: &Options,
    ) -> crate::Result<(Vec<u8>, Reflection)> {
        let entry = self.entry(library)?;
        check_constants(library, entry, options)?;
        if self.stage == Some(StageName::Passthrough) {
            let fragment = library.translate_entry(entry, options)?;
            return self.format().write(fragment.passthrough(options)?);
        }
        self.format().translate(library, entry, options)
    }
}
