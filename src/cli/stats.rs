//! `stats`: has the driver build a kernel's pipeline, and prints what it says about the code.

use super::environment::Environment;
use super::input::Input;
use super::messages::{printable, warn};
use super::settings::{Settings, Source, check_constants};
use super::status::Status;
use super::{files, launch, reproduction, unset_constants};
use crate::engines::launch::names::Names;
use crate::engines::vulkan::runtime::{EXECUTABLE_PROPERTIES, Executable};
use crate::read::Detail;
use anyhow::{Context, Result};
use serde::Serialize;
use std::collections::BTreeMap;

/// The version of the JSON. Fields may be added within one version.
const VERSION: u32 = 1;

const EXAMPLES: &str = "\
Examples:
  metal2vulkan stats lib.metallib --entry gemm --threadgroup 32,2,2 --constant aligned=true
  metal2vulkan stats lib.metallib --entry sum --threadgroup 256 --threadgroup-memory 0=1024 --code";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// Threads of one threadgroup along each axis
    #[arg(long, value_name = "X[,Y,Z]", value_parser = launch::size)]
    threadgroup: [u32; 3],
    /// The length of a threadgroup argument
    #[arg(long, value_name = "N=BYTES", value_parser = launch::length)]
    threadgroup_memory: Vec<(String, u32)>,
    /// Also print the driver's own code: its assembly, and any intermediate forms
    #[arg(long)]
    code: bool,
    /// Print versioned JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Serialize)]
struct Report {
    version: u32,
    entry: String,
    device: String,
    spirv_bytes: usize,
    pipeline_milliseconds: f64,
    /// `None` if the driver gives no statistics.
    executables: Option<Vec<Executable>>,
}

pub fn run(args: Args, env: &Environment) -> Result<Status> {
    let input = Input::open(&args.source.input)?;
    reproduction::guard(env, &input, || {
        let report = args.measure(env, &input)?;
        if report.executables.is_none() {
            let device = &report.device;
            warn(format!("`{device}` gives no statistics: it lacks {EXECUTABLE_PROPERTIES}"));
        }
        match args.json {
            true => files::print(&(serde_json::to_string_pretty(&report)? + "\n"))?,
            false => files::print(&report.to_text())?,
        }
        Ok(Status::Success)
    })
}

impl Args {
    fn measure(&self, env: &Environment, input: &Input) -> Result<Report> {
        const MISSING: &str = "no device to build the pipeline on";
        let blame = |error| input.blame(error);
        let library = input.library()?;
        let entry = library.find(self.source.entry.as_deref()).map_err(blame)?;
        let (options, device) = self.settings.options_and_device(env, Some(MISSING))?;
        let device = device.context(MISSING)?;
        check_constants(&library, entry, &options).map_err(blame)?;
        let shader = library.translate_entry(entry, &options).map_err(blame)?;
        shader.reflection.require_kernel().map_err(blame)?;
        let (module, _) = library.load(entry, Detail::Lean, &options).map_err(blame)?;
        unset_constants::report(&module, &options, Some(&shader));

        let names = Names::of_reflection(&shader.reflection);
        let mut lengths = BTreeMap::new();
        for (key, bytes) in &self.threadgroup_memory {
            lengths.insert(names.threadgroup(key)?, *bytes);
        }
        let built =
            device.inspect(&shader, self.threadgroup, &lengths, self.code).map_err(blame)?;
        Ok(Report {
            version: VERSION,
            entry: entry.name.clone(),
            device: device.name(),
            spirv_bytes: size_of_val(&shader.words[..]),
            pipeline_milliseconds: built.build_time.as_secs_f64() * 1e3,
            executables: built.executables,
        })
    }
}

impl Report {
    fn to_text(&self) -> String {
        let mut lines = vec![
            format!("kernel: {}", self.entry.chars().map(printable).collect::<String>()),
            format!("device: {}", self.device),
            format!("SPIR-V: {} bytes", self.spirv_bytes),
            format!("pipeline: built in {:.1} ms", self.pipeline_milliseconds),
        ];
        for executable in self.executables.iter().flatten() {
            let Executable { name, subgroup_size, statistics, representations } = executable;
            lines.push(format!("\n{name}, in subgroups of {subgroup_size}"));
            let width = statistics.iter().map(|it| it.name.len()).max().unwrap_or(0);
            lines.extend(statistics.iter().map(|it| format!("  {:width$}  {}", it.name, it.value)));
            let code = representations.iter();
            lines.extend(code.map(|it| format!("\n== {} ==\n{}", it.name, it.text.trim_end())));
        }
        lines.join("\n") + "\n"
    }
}
