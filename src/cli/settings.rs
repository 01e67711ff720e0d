//! The arguments that several commands share.

use super::environment::Environment;
use super::input::{self, Input};
use super::stage_in;
use super::target::{TargetArgs, lanes};
use crate::engine::Device;
use crate::engines::launch::listing;
use crate::interface::{
    BindingModel, Port, Reflection, SmallBuffer, StageInIndices, TensorLayout, TraceChoice,
};
use crate::read::Detail;
use crate::read::text::{decode, encoding_error};
use crate::{Bindings, Entry, Library, Linked, Options, Stage, Validator, air};
use anyhow::{Context, Result, bail, ensure};
use std::path::{Path, PathBuf};

/// One entry point of one file.
#[derive(clap::Args)]
pub struct Source {
    /// A Metal library, AIR bitcode or LLVM text, or a wheel, zip archive or folder with some; `-` is standard input
    pub input: PathBuf,
    /// The function to use, where there are several; `*` stands for any text
    #[arg(long, value_name = "NAME")]
    pub entry: Option<String>,
}

/// How to translate.
#[derive(clap::Args)]
#[command(next_help_heading = "Translation")]
pub struct Settings {
    /// Give a function constant, by index or name
    #[arg(long = "constant", value_name = "KEY=VALUE", value_parser = pair)]
    pub constants: Vec<(String, String)>,
    /// A dynamic library, or visible or intersection functions, that the shader may call
    #[arg(long, value_name = "FILE")]
    link: Vec<PathBuf>,
    #[command(flatten)]
    pub target: TargetArgs,
    /// How the host gives the module its resources
    #[arg(long, value_name = "MODEL", default_value = "descriptors")]
    binding: BindingModel,
    /// Take this `constant` reference as a uniform buffer
    #[arg(long, value_name = "N")]
    uniform_buffer: Vec<String>,
    /// Take this `constant` reference as push constants
    #[arg(long, value_name = "N")]
    pushed_buffer: Vec<String>,
    /// Negate Y in vertex and mesh shaders, for a host whose viewport has a positive height
    #[arg(long)]
    flip_y: bool,
    /// Fit a fragment shader to the vertex or mesh shader that has this reflection, or refuse it
    #[arg(long, value_name = "FILE", value_parser = vertex_varyings)]
    vertex_meta: Option<Varyings>,
    /// The colour attachments that a fragment shader reads have several samples
    #[arg(long)]
    multisampled_color_inputs: bool,
    /// The most calls of a recursive function in progress at once, as Metal's maxCallStackDepth
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_call_depth: Option<u32>,
    /// A kernel's attribute, as FORMAT[,buffer=N][,offset=N][,stride=N][,step=STEP]
    #[arg(long, value_name = "N=LAYOUT", value_parser = pair)]
    stage_in: Vec<(String, String)>,
    /// The buffer and type of the indices for step=x_indexed and step=y_indexed
    #[arg(long, value_name = "N=TYPE", value_parser = stage_in::indices, requires = "stage_in")]
    stage_in_indices: Option<StageInIndices>,
    /// Write what the shader logs to buffer 31; `run` does so unasked, and prints it
    #[arg(long, conflicts_with = "trace")]
    log: bool,
    /// The kernel is a tile function, whose imageblock is that of a render pass
    #[arg(long)]
    tile_function: bool,
    /// The Apple GPU whose layout of cooperative tensors the kernel assumes [default: apple10]
    #[arg(long, value_name = "GPU")]
    pub tensor_layout: Option<TensorLayout>,
    /// Record values in a buffer: all, stores, %VALUE, @FUNCTION or FILE:LINE[-LINE]
    #[arg(long, value_name = "WHAT", value_parser = trace_choice, value_delimiter = ',')]
    #[arg(num_args = 0..=1, default_missing_value = "stores")]
    pub(super) trace: Vec<TraceChoice>,
    /// Skip spirv-val
    #[arg(long)]
    no_validate: bool,
    /// A SIMD-group width in place of Metal's 32, to test lowerings on a narrow device
    #[arg(long, hide = true, value_name = "N", value_parser = lanes)]
    simd_width: Option<u32>,
    /// The descriptor set of kernels, and of vertex and mesh functions
    #[arg(long, value_name = "N", default_value_t = Bindings::default().set)]
    set: u32,
    /// The descriptor set of fragment shaders
    #[arg(long, value_name = "N", default_value_t = Bindings::default().fragment_set)]
    fragment_set: u32,
    /// The descriptor set of object functions, and of the module that reads tessellation factors
    #[arg(long, value_name = "N", default_value_t = Bindings::default().object_set)]
    object_set: u32,
    /// The descriptor set of the heaps
    #[arg(long, value_name = "N", default_value_t = Bindings::default().heap_set)]
    heap_set: u32,
    /// The binding of buffer 0, or of the table
    #[arg(long, value_name = "N", default_value_t = Bindings::default().buffers)]
    buffer_base: u32,
    /// The binding of texture 0
    #[arg(long, value_name = "N", default_value_t = Bindings::default().textures)]
    texture_base: u32,
    /// The binding of sampler 0
    #[arg(long, value_name = "N", default_value_t = Bindings::default().samplers)]
    sampler_base: u32,
    /// The binding of colour input 0
    #[arg(long, value_name = "N", default_value_t = Bindings::default().color_inputs)]
    color_input_base: u32,
    /// The first binding of the descriptors that translation adds
    #[arg(long, value_name = "N", default_value_t = Bindings::default().added)]
    added_base: u32,
}

/// Named, so that `clap` takes the list as one value.
type Varyings = Vec<Port>;

fn vertex_varyings(path: &str) -> Result<Varyings> {
    let bytes = std::fs::read(path)?;
    let text = decode(&bytes);
    let reflection =
        Reflection::from_json(&text).map_err(|error| encoding_error(&text).unwrap_or(error))?;
    Ok(reflection.rasterised()?.varyings.clone())
}

fn linked(path: &Path) -> Result<Linked> {
    let input = Input::for_linking(path)?;
    Linked::all(&input.name(), &input.library()?).map_err(|error| input.blame(error))
}

impl Settings {
    /// Refuses an output that would replace a file that these options name.
    pub fn protect_from(&self, output: &Path) -> Result<()> {
        self.link.iter().try_for_each(|path| input::protect(path, output))?;
        self.target.protect_from(output)
    }

    /// The options for a shader that is only translated.
    pub fn options(&self, env: &Environment) -> Result<Options> {
        Ok(self.options_and_device(env, None)?.0)
    }

    /// The options, and with `missing` also the device that the shader will run on. `missing`
    /// explains a failure to open that.
    pub fn options_and_device(
        &self,
        env: &Environment,
        missing: Option<&str>,
    ) -> Result<(Options, Option<Device>)> {
        let mut options = env.options();
        let device = self.target.apply(&mut options, missing)?;
        options.constants.clone_from(&self.constants);
        options.linked = self.link.iter().map(|path| linked(path)).collect::<Result<_>>()?;
        options.trace.clone_from(&self.trace);
        options.binding_model = self.binding;
        let uniform = self.uniform_buffer.iter().map(|key| (key.clone(), SmallBuffer::Uniform));
        let pushed = self.pushed_buffer.iter().map(|key| (key.clone(), SmallBuffer::Pushed));
        options.small_buffers = uniform.chain(pushed).collect();
        options.max_call_depth = self.max_call_depth;
        options.stage_in = stage_in::layout(&self.stage_in, self.stage_in_indices)?;
        options.logging = self.log;
        options.flip_y = self.flip_y;
        options.vertex_outputs.clone_from(&self.vertex_meta);
        options.multisampled_color_inputs = self.multisampled_color_inputs;
        options.tile_function = self.tile_function;
        options.tensor_layout = self.tensor_layout.unwrap_or_default();
        options.tuning.simd_width = self.simd_width;
        options.bindings = Bindings {
            set: self.set,
            fragment_set: self.fragment_set,
            object_set: self.object_set,
            heap_set: self.heap_set,
            buffers: self.buffer_base,
            textures: self.texture_base,
            samplers: self.sampler_base,
            color_inputs: self.color_input_base,
            added: self.added_base,
            ..Bindings::default()
        };
        if self.no_validate {
            options.validator = Validator::Off;
        }
        Ok((options, device))
    }
}

/// Refuses a function constant that the module does not declare. The library ignores it, as Metal
/// does, but on a command line about one function it is a typing mistake.
pub fn check_constants(
    library: &Library<'_>,
    entry: &Entry,
    options: &Options,
) -> crate::Result<()> {
    if options.constants.is_empty() {
        return Ok(());
    }
    let (module, _) = library.load(entry, Detail::Lean, options)?;
    let declared =
        air::function_constants(&module).map_err(|error| library.locate(entry, error))?;
    let is_unknown = |key: &&String| !declared.iter().any(|constant| constant.answers_to(key));
    let Some(key) = options.constants.iter().map(|(key, _)| key).find(is_unknown) else {
        return Ok(());
    };
    let known = declared.iter().map(|it| format!("{} `{}` ({})", it.index, it.name, it.type_name));
    Err(crate::Error::usage(format!(
        "there is no function constant `{key}`; the function has {}",
        listing(known)
    )))
}

/// Parses `KEY=VALUE`.
pub fn pair(text: &str) -> Result<(String, String)> {
    match text.split_once('=') {
        Some((key, value)) if !key.is_empty() => Ok((key.into(), value.into())),
        _ => bail!("expected a name or an index, then `=` and a value"),
    }
}

fn trace_choice(text: &str) -> Result<TraceChoice> {
    let (file, lines) = text.rsplit_once(':').unwrap_or(("", text));
    let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
    Ok(match text.split_at_checked(1) {
        _ if text == "all" => TraceChoice::All,
        _ if text == "stores" => TraceChoice::Stores,
        Some(("%", name)) if !name.is_empty() => TraceChoice::Value(name.into()),
        Some(("@", name)) => TraceChoice::Function(name.into()),
        _ => {
            let lines = first.parse().and_then(|first| Ok(first..=last.parse()?)).ok();
            let expected = "expected `all`, `stores`, `%VALUE`, `@FUNCTION` or `FILE:LINE[-LINE]`";
            TraceChoice::Lines(file.into(), lines.context(expected)?)
        }
    })
}

pub fn stage(text: &str) -> Result<Stage> {
    let stage: Stage =
        serde_json::from_value(if text == "compute" { "kernel" } else { text }.into())?;
    let is_listed = !matches!(stage, Stage::TessellationControl | Stage::TessellationEvaluation);
    ensure!(is_listed, "a library has no such functions; those that take patches are `vertex`");
    Ok(stage)
}
