//! Translates whole pipelines, from what Metal's descriptors hold.
//!
//! The stages of a render pipeline are translated from the last to the first, so that each is told
//! which of its outputs the next one reads.

use super::library::{CacheKey, Library};
use super::{fixed_state, passthrough};
use crate::air::{BuiltIn, Io, Role, Stage};
use crate::error::{Error, Result};
use crate::interface::{
    DecidedConstant, FixedState, Layout, Linked, MOST_THREADS, Options, PIPELINE_VERSION, Payload,
    Pipeline, PipelineFacts, PipelineReflection, Port, Reflection, RenderState, Shader,
    StageInLayout, VulkanVersion,
};
use crate::read::Detail;
use sha2::{Digest, Sha256};
use std::collections::BTreeSet;

/// An `MTLFunction`: a function of a library, with the values of its function constants.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Function<'a> {
    /// The file that it is in.
    pub library: &'a Library<'a>,
    /// Its name.
    pub name: String,
    /// As [`Options::constants`], which hold too, unless one of these says otherwise.
    pub constants: Vec<(String, String)>,
    /// What it may call, beside [`Options::linked`]: the `linkedFunctions` and `preloadedLibraries`
    /// that Metal's descriptor has for its stage.
    pub linked: Vec<Linked>,
    /// The descriptor's `maxCallStackDepth`, `maxVertexCallStackDepth` or `maxFragmentCallStackDepth`
    /// for this function. It overrides [`Options::max_call_depth`].
    pub max_call_depth: Option<u32>,
}

impl<'a> Function<'a> {
    /// The function of this name, with no constants of its own.
    pub fn new(library: &'a Library<'a>, name: &str) -> Self {
        Self {
            library,
            name: name.into(),
            constants: Vec::new(),
            linked: Vec::new(),
            max_call_depth: None,
        }
    }

    /// The options of the pipeline, with what this function adds to them.
    pub(crate) fn own_options(&self, shared: &Options) -> Options {
        let mut options = shared.clone();
        options.constants.extend_from_slice(&self.constants);
        options.linked.extend_from_slice(&self.linked);
        options.max_call_depth = self.max_call_depth.or(shared.max_call_depth);
        options
    }

    /// The options of its own translation. The pipeline decides what the others say of its stages.
    fn options(&self, shared: &Options, facts: PipelineFacts) -> Options {
        let mut options = self.own_options(shared);
        options.vertex_outputs = None;
        options.multisampled_color_inputs = facts.state.samples > 1;
        Options { pipeline: Some(facts), ..options }
    }

    /// The varyings that a mesh function gives for each primitive. Its translation reports any fault.
    fn per_primitive(&self, shared: &Options) -> Vec<String> {
        let read = || {
            let (module, listed) =
                self.library.load_as_read(self.library.named(&self.name)?, Detail::Lean)?;
            listed.varyings(&module)
        };
        let members =
            Vec::from_iter(read().unwrap_or_default().into_iter().filter(|it| it.per_primitive));
        if members.iter().any(|it| it.gate.is_some()) {
            // Only a translation tells which exist. Since nothing reads them yet, it lists them as dropped.
            let alone = self.translate(Stage::Mesh, shared, PipelineFacts::default()).ok();
            let ports = alone
                .into_iter()
                .flat_map(|it| it.reflection.graphics)
                .flat_map(|it| it.dropped_varyings);
            return ports.filter(|it| it.per_primitive).map(|it| it.name).collect();
        }
        let link =
            |role| if let Role::Io(Io::Varying { link, .. }) = role { Some(link) } else { None };
        members.into_iter().filter_map(|it| link(it.role)).collect()
    }

    fn translate(&self, stage: Stage, shared: &Options, facts: PipelineFacts) -> Outcome<Shader> {
        let translate = || {
            let entry = self.library.named(&self.name)?;
            if entry.stage != stage {
                let (name, found, wanted) =
                    (&entry.name, entry.stage.with_article(), stage.with_article());
                let message = format!("`{name}` is {found} function, not {wanted} function");
                return Err(Error::usage(message));
            }
            self.library.translate_entry(entry, &self.options(shared, facts))
        };
        translate().map_err(|error| Failure { stage: Some(stage), error })
    }
}

/// An error, and the stage whose function it arose in. Its place is one in that function's file.
pub(crate) struct Failure {
    pub stage: Option<Stage>,
    pub error: Error,
}

pub(crate) type Outcome<T> = Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { stage: None, error }
    }
}

impl From<Failure> for Error {
    fn from(Failure { stage, error }: Failure) -> Self {
        let Some(stage) = stage else { return error };
        let message = format!("the {} function: {}", stage.name(), error.message());
        Self::new(error.kind(), message).at(error.place().cloned())
    }
}

/// An `MTLComputePipelineDescriptor`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ComputeDescriptor<'a> {
    /// The kernel.
    pub function: Function<'a>,
    /// `maxTotalThreadsPerThreadgroup`, or 0 for no limit but the kernel's own. A small one lets
    /// the module leave out guards and use less threadgroup memory.
    pub max_threads: u32,
    /// `stageInputDescriptor`. Without one, [`Options::stage_in`] holds.
    pub stage_in: Option<StageInLayout>,
}

impl<'a> ComputeDescriptor<'a> {
    /// The pipeline of a kernel, with no limit on its threadgroups.
    pub fn new(function: Function<'a>) -> Self {
        Self { function, max_threads: 0, stage_in: None }
    }

    /// Translates the pipeline.
    ///
    /// # Errors
    /// As [`Library::translate`], and if the function is no kernel or cannot have that limit.
    pub fn translate(&self, options: &Options) -> Result<Pipeline> {
        Ok(self.translate_stages(options)?)
    }

    pub(crate) fn translate_stages(&self, options: &Options) -> Outcome<Pipeline> {
        let (most, options) = (self.max_threads, &self.with_stage_in(options));
        if most > MOST_THREADS {
            let message = format!("a threadgroup has at most {MOST_THREADS} threads, not {most}");
            return Err(Error::usage(message).into());
        }
        let facts = PipelineFacts { max_threads: (most > 0).then_some(most), ..Default::default() };
        let shader = self.function.translate(Stage::Kernel, options, facts)?;
        let required = shader.reflection.kernel.as_ref().and_then(|it| it.required_threadgroup);
        let threads = required.map_or(0, |size| size.into_iter().fold(1, u32::saturating_mul));
        if most > 0 && threads > most {
            return Err(Error::usage(format!(
                "`{}` requires threadgroups of {threads} threads, and the pipeline allows {most}",
                shader.reflection.entry
            ))
            .into());
        }
        Ok(assemble(vec![shader], None, options)?)
    }

    /// As [`Library::cache_key`], for the result of [`Self::translate`].
    ///
    /// # Errors
    /// As [`Library::cache_key`].
    pub fn cache_key(&self, options: &Options) -> Result<CacheKey> {
        cache_key(&[Some(&self.function)], &self.max_threads, &self.with_stage_in(options))
    }

    fn with_stage_in(&self, options: &Options) -> Options {
        let stage_in = self.stage_in.as_ref().or(options.stage_in.as_ref()).cloned();
        Options { stage_in, ..options.clone() }
    }
}

/// An `MTLRenderPipelineDescriptor` or an `MTLMeshRenderPipelineDescriptor`. Start from [`RenderDescriptor::default`] and change fields.
///
/// ```
/// use metal2vulkan::pipeline::{ColorAttachment, Function, RenderDescriptor};
/// use metal2vulkan::{Format, Library, Options};
///
/// let bytes = std::fs::read("examples/dusk.ll")?;
/// let library = Library::open(&bytes)?;
/// let mut descriptor = RenderDescriptor::default();
/// descriptor.fragment = Some(Function::new(&library, "dusk"));
/// descriptor.state.colors = Some([(0, ColorAttachment::new(Format::RGBA8))].into());
/// let pipeline = descriptor.translate(&Options::default())?;
/// assert_eq!(pipeline.modules.len(), 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RenderDescriptor<'a> {
    /// The vertex function, which may follow tessellation. Without it or a mesh function, the pipeline gets that of [`Shader::passthrough`].
    pub vertex: Option<Function<'a>>,
    /// The object function, which launches the mesh function.
    pub object: Option<Function<'a>>,
    /// The mesh function, which takes the place of the vertex function.
    pub mesh: Option<Function<'a>>,
    /// The fragment function. Without one, only depth and stencil are drawn.
    pub fragment: Option<Function<'a>>,
    /// The vertex layout, the attachments and the rasteriser.
    pub state: RenderState,
}

impl RenderDescriptor<'_> {
    /// Translates the pipeline. [`Options::vertex_outputs`] and
    /// [`Options::multisampled_color_inputs`] are ignored, since the descriptor says as much.
    ///
    /// # Errors
    /// As [`Library::translate`], and if the functions do not fit each other, the vertex layout or
    /// the attachments. An error in one function names its stage, and has a place in its file.
    pub fn translate(&self, options: &Options) -> Result<Pipeline> {
        Ok(self.translate_stages(options)?)
    }

    pub(crate) fn translate_stages(&self, options: &Options) -> Outcome<Pipeline> {
        let state = &self.state;
        fixed_state::check(state)?;
        self.check_functions()?;
        let per_primitive =
            self.mesh.as_ref().map(|it| it.per_primitive(options)).unwrap_or_default();
        let facts = PipelineFacts { state: state.clone(), per_primitive, ..Default::default() };
        let fragment = self.fragment.as_ref().filter(|_| state.rasterization);
        let fragment = fragment.map(|it| it.translate(Stage::Fragment, options, facts.clone()));
        let mut fragment = fragment.transpose()?;

        let graphics = fragment.iter().flat_map(|it| &it.reflection.graphics);
        let read = graphics.flat_map(|it| &it.varyings).map(|it| (it.name.clone(), it.location));
        let facts = PipelineFacts { varyings: read.collect(), ..facts };
        let (mut stages, main) = match &self.mesh {
            Some(mesh) => self.mesh_stages(mesh, options, facts)?,
            None => self.vertex_stages(fragment.as_ref(), options, facts)?,
        };
        if let Some(fragment) = &fragment {
            check_varyings(&main.reflection, &fragment.reflection)?;
        }
        let outputs = &main.reflection.rasterised()?.outputs;
        fragment.take_if(|_| !outputs.contains(&BuiltIn::Position));
        let fixed = fixed_state::derive(
            state,
            &main.reflection,
            fragment.as_ref().map(|it| &it.reflection),
        )?;
        stages.extend([main].into_iter().chain(fragment));
        Ok(assemble(stages, Some(fixed), options)?)
    }

    fn check_functions(&self) -> Result<()> {
        Err(Error::usage(match (&self.vertex, &self.object, &self.mesh, &self.fragment) {
            (Some(_), _, Some(_), _) => "a pipeline has a vertex or a mesh function, and not both",
            (_, Some(_), None, _) => "an object function needs a mesh function to follow it",
            (None, None, None, None) => {
                "there is no vertex, mesh or fragment function to draw with"
            }
            _ => return Ok(()),
        }))
    }

    /// The modules that precede the vertex function's, and that one.
    fn vertex_stages(
        &self,
        fragment: Option<&Shader>,
        options: &Options,
        facts: PipelineFacts,
    ) -> Outcome<(Vec<Shader>, Shader)> {
        let Some(function) = &self.vertex else {
            let text = fragment.map(|it| passthrough::source(&it.reflection)).transpose()?;
            let text = text.ok_or_else(|| Error::usage("there is no function to draw with"))?;
            let library = Library::open(text.as_bytes())?;
            let made = Function::new(&library, &library.find(None)?.name);
            return Ok((
                Vec::new(),
                made.translate(Stage::Vertex, options, facts).map_err(|it| it.error)?,
            ));
        };
        let main = function.translate(Stage::Vertex, options, facts)?;
        let patch = main.reflection.rasterised()?.patch;
        let before =
            patch.map(|it| passthrough::patch_stages(&it, &self.state.tessellation, options));
        Ok((before.transpose()?.into_iter().flatten().collect(), main))
    }

    /// The same for a mesh function.
    fn mesh_stages(
        &self,
        mesh: &Function<'_>,
        options: &Options,
        facts: PipelineFacts,
    ) -> Outcome<(Vec<Shader>, Shader)> {
        let limited =
            |most: u32| PipelineFacts { max_threads: (most > 0).then_some(most), ..facts.clone() };
        let translate = |it: &Function<'_>| {
            it.translate(Stage::Object, options, limited(self.state.max_object_threads))
        };
        let object = self.object.as_ref().map(translate).transpose()?;
        let left = object.as_ref().and_then(payload);
        let mut facts = limited(self.state.max_mesh_threads);
        facts.follows_object = object.is_some();
        facts.state.payload_bytes = left.map_or(0, |it| it.bytes);
        let main = mesh.translate(Stage::Mesh, options, facts)?;
        check_payload(left, self.state.payload_bytes, payload(&main))?;
        Ok((Vec::from_iter(object), main))
    }

    /// As [`Library::cache_key`], for the result of [`Self::translate`]. It does not depend on the
    /// libraries' other functions.
    ///
    /// # Errors
    /// As [`Library::cache_key`].
    pub fn cache_key(&self, options: &Options) -> Result<CacheKey> {
        let functions = [&self.vertex, &self.object, &self.mesh, &self.fragment];
        cache_key(&functions.map(Option::as_ref), &self.state, options)
    }
}

/// Refuses what Metal would not link, whether or not the modules keep the varying.
fn check_varyings(vertex: &Reflection, fragment: &Reflection) -> Result<()> {
    let (outputs, inputs) = (vertex.rasterised()?, fragment.graphics_of(Stage::Fragment)?);
    let lacks_id = outputs.mesh.is_some() && !outputs.outputs.contains(&BuiltIn::PrimitiveId);
    if lacks_id && inputs.inputs.contains(&BuiltIn::PrimitiveId) {
        return Err(Error::usage(
            "the fragment function takes `primitive_id`, which the mesh lacks",
        ));
    }
    let given: Vec<_> = outputs.all_varyings().cloned().collect();
    inputs
        .all_varyings()
        .try_for_each(|it| Port::feeding(&given, &it.name, &it.type_name).map(|_| ()))
}

fn payload(shader: &Shader) -> Option<&Payload> {
    shader.reflection.graphics.as_ref()?.payload.as_ref()
}

/// Refuses a payload that is shorter than a function declares. `length` is the descriptor's.
fn check_payload(left: Option<&Payload>, length: u32, taken: Option<&Payload>) -> Result<()> {
    let spell = |it: &Payload| format!("a `{}` of {} bytes", it.type_name, it.declared_bytes);
    Err(Error::usage(match (left, taken) {
        (Some(left), _) if (1..left.declared_bytes).contains(&length) => {
            format!(
                "the payload's length is {length}, and the object function leaves {}",
                spell(left)
            )
        }
        (None, Some(taken)) => {
            format!(
                "the mesh function takes {} as its payload, and no object function leaves one",
                spell(taken)
            )
        }
        (Some(left), Some(taken)) if taken.declared_bytes > left.bytes => {
            format!(
                "the mesh function takes {} as its payload, and the object function leaves {}",
                spell(taken),
                spell(left)
            )
        }
        _ => return Ok(()),
    }))
}

fn cache_key(
    functions: &[Option<&Function<'_>>],
    state: &impl serde::Serialize,
    options: &Options,
) -> Result<CacheKey> {
    let key = |it: &Function<'_>| {
        let options = it.options(options, PipelineFacts::default());
        it.library.cache_key(&it.name, &options).map(|key| key.0)
    };
    let keys = functions.iter().map(|it| it.map(key).transpose()).collect::<Result<Vec<_>>>()?;
    let text = serde_json::to_vec(&(keys, state)).map_err(|it| Error::internal(it.to_string()))?;
    Ok(CacheKey(Sha256::digest(text).into()))
}

/// Puts the stages together, with all that they and the state need of a device.
fn assemble(
    shaders: Vec<Shader>,
    fixed_state: Option<FixedState>,
    options: &Options,
) -> Result<Pipeline> {
    let (modules, stages): (_, Vec<_>) =
        shaders.into_iter().map(|it| (it.words, it.reflection)).unzip();
    let needs = fixed_state.as_ref().map(fixed_state::requirements).unwrap_or_default();
    let samples = stages.iter().find_map(|it| it.graphics.as_ref()?.sample_count_id);
    let samples = samples.zip(fixed_state.as_ref().map(|it| it.samples));
    // Before Vulkan 1.3, `maintenance5` would need further extensions.
    let least = match needs.features.contains("maintenance5") {
        true => VulkanVersion::V1_3,
        false => VulkanVersion::V1_2,
    };
    let reflection = PipelineReflection {
        version: PIPELINE_VERSION,
        vulkan_version: stages.iter().map(|it| it.vulkan_version).fold(least, Ord::max),
        layout: Layout::of(&stages.iter().collect::<Vec<_>>())?,
        specialization: Vec::from_iter(samples.map(|(id, value)| DecidedConstant { id, value })),
        features: union(&stages, |it| &it.features, needs.features),
        extensions: union(&stages, |it| &it.extensions, needs.extensions),
        properties: union(&stages, |it| &it.properties, needs.properties),
        fixed_state,
        stages,
    };
    options.device.iter().try_for_each(|device| device.check_pipeline(&reflection))?;
    Ok(Pipeline { modules, reflection })
}

/// The items of one list of every stage, and some more, sorted and each once.
fn union<T: Clone + Ord>(
    stages: &[Reflection],
    list: fn(&Reflection) -> &Vec<T>,
    more: BTreeSet<impl Into<T>>,
) -> Vec<T> {
    let all = stages.iter().flat_map(list).cloned().chain(more.into_iter().map(Into::into));
    Vec::from_iter(all.collect::<BTreeSet<_>>())
}
