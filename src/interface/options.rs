//! The options of a translation, and the switches for tests and debugging.

use super::{Cancel, DeviceDescription, Port, Target};
use crate::air::{BYTES_PREFIX, DescriptorSet, Stage};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

/// The settings of one translation. Start from [`Options::default`] and change fields.
///
/// With `serde`, the fields that decide the output are stored, and absent ones take their defaults.
///
/// ```
/// use metal2vulkan::{Options, Target};
///
/// let mut options = Options::default();
/// options.target = Target::portable();
/// options.constants.push(("use_bias".into(), "true".into()));
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Options {
    /// The device to translate for.
    pub target: Target,
    /// Function constants to fold, as index or name and value: `("3", "true")`, `("size", "4,2")`.
    /// A lane may be its bits, as in `0x3f800000`, and [`Self::set_constant_bytes`] adds a whole
    /// value as bytes. The last value for a constant holds. As in Metal, one that the function does
    /// not declare is ignored.
    pub constants: Vec<(String, String)>,
    /// Where descriptors go.
    pub bindings: Bindings,
    /// How the host gives the module its buffers, textures and samplers.
    pub binding_model: BindingModel,
    /// Small `constant` buffers to take in another way than as storage buffers. Each is named by
    /// its index or name, after `vertex.` or `fragment.` if only that stage is meant. One that the
    /// function does not have is ignored.
    pub small_buffers: Vec<(String, SmallBuffer)>,
    /// Negate Y in vertex and mesh shaders, for a host that cannot give the viewport a negative height.
    pub flip_y: bool,
    /// The varyings of the vertex or mesh shader that a fragment shader will follow, from its reflection.
    /// The fragment shader takes their locations, and is refused unless it fits them.
    pub vertex_outputs: Option<Vec<Port>>,
    /// The colour attachments that a fragment shader reads have several samples. It then runs
    /// once for each.
    pub multisampled_color_inputs: bool,
    /// The dynamic libraries, visible functions and intersection functions that the shader may call,
    /// beside those of its own module.
    #[serde(skip)]
    pub linked: Vec<super::Linked>,
    /// Metal's `maxCallStackDepth`: how many calls of a recursive function, or of functions that call
    /// each other, may be in progress at once. A thread that goes deeper ends. Recursion whose depth
    /// is proved ignores this, and any other is refused without it.
    pub max_call_depth: Option<u32>,
    /// Where a kernel's `[[stage_in]]` attributes lie. With `None`, each has the 32-bit components
    /// that it declares, and is packed tightly in a buffer of its own that has its name.
    pub stage_in: Option<super::StageInLayout>,
    /// Write what the shader logs to a buffer: see [`Log`](super::Log). Otherwise it is dropped.
    pub logging: bool,
    /// Check each device address, and each id of a texture or a sampler, that the shader takes from
    /// memory or makes from a number. A stray one then acts as null, and cannot end the process. A
    /// module that has any takes [one more buffer](super::Descriptor::lists_reachable), which the
    /// runtime fills.
    pub confine_addresses: bool,
    /// A kernel is the `tileFunction` of a render pipeline. Its explicit imageblock then starts as
    /// what the pass holds, and goes back to the pass.
    pub tile_function: bool,
    /// How the kernel takes a cooperative tensor to be spread over its threads.
    pub tensor_layout: TensorLayout,
    /// A device that the module must pass [`DeviceDescription::check`] on. This only refuses
    /// shaders, and changes no module.
    #[serde(skip)]
    pub device: Option<Arc<DeviceDescription>>,
    /// How the output is checked.
    #[serde(skip)]
    pub validator: Validator,
    /// Ends the translation early, on request or after a time.
    #[serde(skip)]
    pub cancel: Option<Cancel>,
    /// The pipeline that the function is translated for, if any.
    #[serde(skip)]
    pub(crate) pipeline: Option<super::PipelineFacts>,
    /// How varyings must be declared, to fit the other functions of their file.
    #[serde(skip)]
    pub(crate) file: super::FileFacts,
    #[serde(skip)]
    pub(crate) tuning: Tuning,
    #[serde(skip)]
    pub(crate) trace: Vec<super::TraceChoice>,
    #[serde(skip)]
    pub(crate) debug: Debugging,
}

/// Which elements of a cooperative tensor each thread holds. That depends on the Apple GPU, and
/// kernels rely on it, so give the family that the host claims to be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum TensorLayout {
    /// The M5's: blocks of 16×16.
    #[default]
    Apple10,
    /// That of the M4 and earlier GPUs: blocks of 8×8, as in a `simdgroup_matrix`.
    Apple9,
}

impl TensorLayout {
    /// The rows, and the columns, of a block.
    pub(crate) fn block_side(self) -> u32 {
        match self {
            Self::Apple10 => 16,
            Self::Apple9 => 8,
        }
    }
}

impl Options {
    /// Whether a stage's subgroups have fewer lanes than a SIMD-group.
    pub(crate) fn is_narrow(&self, stage: Stage) -> bool {
        self.target.lanes_in(stage) < self.tuning.simd_width()
    }

    /// Translates for this device: takes its target, and refuses a shader that it cannot run.
    pub fn fit_to(&mut self, device: impl Into<Arc<DeviceDescription>>) {
        self.target = self.device.insert(device.into()).target();
    }

    /// Gives the function constant with this index or name the bytes that
    /// `MTLFunctionConstantValues` takes for it: little-endian lanes, and one byte for a `bool`. A
    /// vector of three may have its padding or not. Translation refuses any other length.
    ///
    /// ```
    /// let mut options = metal2vulkan::Options::default();
    /// options.set_constant_bytes("scale", &1.0_f32.to_le_bytes());
    /// assert_eq!(options.constants, [("scale".into(), "hex:0000803f".into())]);
    /// ```
    pub fn set_constant_bytes(&mut self, key: &str, bytes: &[u8]) {
        let digits: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        self.constants.retain(|(old, _)| old != key);
        self.constants.push((key.into(), format!("{BYTES_PREFIX}{digits}")));
    }

    /// These options, with every feature turned off that depends on one that is off.
    pub(crate) fn normalised(&self) -> Cow<'_, Self> {
        let mut options = Cow::Borrowed(self);
        if !self.target.int64 {
            let Self { target, tuning, .. } = options.to_mut();
            (target.int64_atomics, target.device_addresses) = (false, false);
            tuning.raw = tuning.raw.or(Some(RawModel::Words));
        }
        options
    }

    /// Whether the module checker runs. A module that is to become WGSL is none for Vulkan, and
    /// WGSL has rules of its own.
    pub(crate) fn checks_module(&self) -> bool {
        !self.tuning.is_web()
            && (self.debug.is_on(Topic::Verify) || self.debug.is_on(Topic::Module))
    }

    /// Fails once the host has given up on this translation.
    pub(crate) fn proceed(&self) -> crate::error::Result<()> {
        self.cancel.as_ref().map_or(Ok(()), Cancel::check)
    }
}

/// The two ways in which a host can give a module its resources.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BindingModel {
    /// A descriptor for each argument, at its index in Metal
    #[default]
    Descriptors,
    /// One buffer of device addresses and heap indices, and one layout for all pipelines
    Table,
}

/// How a module takes a `constant` buffer of a fixed size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SmallBuffer {
    /// As a uniform buffer, at the binding that it would otherwise have.
    Uniform,
    /// As push constants.
    Pushed,
}

/// The descriptor sets, and the first binding of each kind of resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Bindings {
    /// The set of kernels, and of vertex and mesh functions: 0.
    pub set: u32,
    /// The set of fragment shaders: 1.
    pub fragment_set: u32,
    /// The set of the heaps: 2.
    pub heap_set: u32,
    /// The set of object functions, and of the module that reads tessellation factors: 3.
    pub object_set: u32,
    /// The binding of buffer 0, or of the table: 0.
    pub buffers: u32,
    /// The binding of texture 0: 32.
    pub textures: u32,
    /// The binding of sampler 0: 160.
    pub samplers: u32,
    /// The binding of colour input 0: 176.
    pub color_inputs: u32,
    /// The first binding of the descriptors that translation adds: 192.
    pub added: u32,
    /// The first byte of a fragment shader's push constants: 64.
    pub fragment_push_offset: u32,
}

impl Bindings {
    pub(crate) fn set_of(&self, stage: Stage) -> u32 {
        match stage.info().descriptor_set {
            DescriptorSet::Main => self.set,
            DescriptorSet::Fragment => self.fragment_set,
            DescriptorSet::Object => self.object_set,
        }
    }
}

impl Default for Bindings {
    fn default() -> Self {
        Self {
            set: 0,
            fragment_set: 1,
            heap_set: 2,
            object_set: 3,
            buffers: 0,
            textures: 32,
            samplers: 160,
            color_inputs: 176,
            added: 192,
            fragment_push_offset: 64,
        }
    }
}

/// Which spirv-val checks the output.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Validator {
    /// The one that the `validate` feature compiles in; none without that feature.
    #[default]
    BuiltIn,
    /// This program.
    Program(PathBuf),
    /// None.
    Off,
}

/// Switches for bisecting and for tests. Every setting gives a correct module.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tuning {
    /// Forces a raw model on every memory object.
    pub raw: Option<RawModel>,
    /// Accesses a vector in a buffer lane by lane, and never whole.
    pub no_whole_part: bool,
    pub no_reinterpret: bool,
    /// Which callees and operations become subroutines, in place of those that save much code.
    pub calls: Option<Calls>,
    /// A SIMD-group width in place of Metal's 32, to test lowerings on a narrow device.
    pub simd_width: Option<u32>,
    /// Lays a vertex shader's outputs out for transform feedback, so that a check can read them.
    pub capture_outputs: bool,
    /// Prepares the module to become WGSL, after which it is no longer fit for Vulkan.
    #[cfg(feature = "wgsl")]
    pub web: bool,
}

/// A rule for subroutines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Calls {
    /// Every callee that can stay a function does.
    Keep,
    /// The module has one function.
    Inline,
}

impl Tuning {
    /// Whether the module is to become WGSL.
    pub fn is_web(self) -> bool {
        #[cfg(feature = "wgsl")]
        return self.web;
        #[cfg(not(feature = "wgsl"))]
        false
    }

    pub fn simd_width(self) -> u32 {
        self.simd_width.unwrap_or(32)
    }
}

/// The untyped cells in which memory is stored when its accesses agree on no type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RawModel {
    Words,
    Bytes,
}

/// What a translation can report about itself. None changes the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Pointers,
    Cfg,
    Ir,
    Timing,
    Verify,
    /// The part of [`Self::Verify`] that checks the finished module.
    Module,
    #[cfg(feature = "cli")]
    Launches,
}

/// Receives each report.
pub type Sink = Arc<dyn Fn(&str) + Send + Sync>;

/// The topics that are on, and where their reports go.
#[derive(Clone, Default)]
pub struct Debugging {
    pub topics: Vec<Topic>,
    pub sink: Option<Sink>,
}

impl Debugging {
    pub fn is_on(&self, topic: Topic) -> bool {
        self.topics.contains(&topic)
    }

    /// Does some work, and reports how long it took.
    pub fn time<T>(&self, name: &str, work: impl FnOnce() -> T) -> T {
        let start = self.is_on(Topic::Timing).then(std::time::Instant::now);
        let result = work();
        if let Some(start) = start {
            self.report(Topic::Timing, || {
                format!("{name:>14}: {:9.3} ms\n", start.elapsed().as_secs_f64() * 1e3)
            });
        }
        result
    }

    pub fn report(&self, topic: Topic, text: impl FnOnce() -> String) {
        if let Some(sink) = self.sink.as_ref().filter(|_| self.is_on(topic)) {
            sink(&text());
        }
    }
}

impl fmt::Debug for Debugging {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.topics.fmt(f)
    }
}
