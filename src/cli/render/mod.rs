//! `render`: draws vertices, patches or meshes, and runs the further steps of that pass.

mod engine;
mod memory;
mod meshes;
mod patches;
mod state;
mod steps;

use super::environment::Environment;
use super::given::Given;
use super::input::Input;
use super::launch::printed_buffer;
use super::settings::{Settings, pair};
use super::stages::{Drawn, Files, check_constants, quietly};
use super::status::Status;
use super::textures::{self, Printed};
use super::{files, reproduction, structures, unset_constants};
use crate::air::EntryPoint;
use crate::api::fixed_state::declared_colors;
use crate::engines::launch::values::Scalar;
use crate::engines::launch::{Draw, Launch, Texture, picture, words};
use crate::interface::{Pipeline, PrimitiveClass, RenderState};
use crate::{Stage, Validator};
use anyhow::{Context, Result, bail, ensure};
use memory::{Memories, Taker};
use std::borrow::Cow;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
N is an index in Metal or an argument's name, and means each stage that has it; `vertex.N`,
`object.N`, `mesh.N`, `fragment.N`, `tile.N` and `then.N` mean only those functions. TARGET is the
index of a colour, `depth` or `stencil`. DATA is as for `run`. Without a vertex or a mesh function
the whole target is covered, and each float varying is (u, v, 0, 1), from the top left.

Examples:
  metal2vulkan render effect.ll --size 640x360 --texture 0=photo.png --sampler 0=linear -o out.png
  metal2vulkan render lib.metallib --vertex vs --fragment fs --size 64x64 --print 0@32,32 \\
      --attribute position=f32:-1,-1,0,1,1,-1 --buffer tint=f32:1,0,0,1
  metal2vulkan render terrain.ll --attribute corner=quad.npy --tessellation-factors f16:8*6 -o out.png
  metal2vulkan render grass.ll --groups 16,16 --object-threadgroup 32 --mesh-threadgroup 64 -o out.png";

#[derive(clap::Args)]
#[command(after_help = format!("{}\n\n{}\n\n{EXAMPLES}", textures::HELP, structures::HELP))]
pub struct Args {
    /// LLVM text, AIR bitcode or Metal libraries that hold the functions, or wheels, zip archives or folders with some
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// The vertex function, or `none` [default: the only one, if there is one]
    #[arg(long, value_name = "NAME")]
    vertex: Option<String>,
    /// The object function before a mesh function, or `none` [default: the only one, if there is one]
    #[arg(long, value_name = "NAME")]
    object: Option<String>,
    /// The mesh function, or `none` [default: the only one, if there is no vertex function]
    #[arg(long, value_name = "NAME")]
    mesh: Option<String>,
    /// The fragment function, or `none` [default: the only one, if there is one]
    #[arg(long, visible_alias = "entry", value_name = "NAME")]
    fragment: Option<String>,
    /// What draws
    #[arg(long, default_value = "vulkan")]
    engine: Engine,
    /// Write the first target as a PNG file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write a target, as raw bytes or as .png
    #[arg(long, value_name = "TARGET=FILE", value_parser = pair)]
    save: Vec<(String, String)>,
    /// Print a target, a line for each row, or one pixel of it
    #[arg(long, value_name = "TARGET[@X,Y]", value_parser = textures::printed)]
    print: Vec<Printed>,
    /// Print a buffer afterwards
    #[arg(long, value_name = "N[:TYPE]", value_parser = printed_buffer)]
    print_buffer: Vec<(String, Option<Scalar>)>,
    /// Print a texture afterwards
    #[arg(long, value_name = "N[@X,Y]", value_parser = textures::printed)]
    print_texture: Vec<Printed>,
    #[command(flatten)]
    memory: memory::Args,
    #[command(flatten)]
    state: state::Args,
    #[command(flatten)]
    patches: patches::Args,
    #[command(flatten)]
    meshes: meshes::Args,
    #[command(flatten)]
    steps: steps::Args,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Engine {
    /// The translations, on the local driver
    Vulkan,
    /// An interpreter of the shaders as read, which needs no driver
    Reference,
}

/// The memory of one of a draw's stages.
fn memory_of(draw: &mut Draw, stage: Stage) -> &mut Launch {
    match (stage, &mut draw.meshes) {
        (Stage::Object, Some(meshes)) => &mut meshes.object,
        (Stage::Fragment, _) => &mut draw.fragment,
        _ => &mut draw.vertex,
    }
}

/// Refuses the options of other kinds of draw than the one that starts with this function.
fn check_kind(given: &Given<'_>, main: Option<&EntryPoint>) -> Result<()> {
    const OF_VERTICES: [&str; 4] = ["primitive", "vertices", "indices", "base_vertex"];
    let stage = main.map_or(Stage::Vertex, |it| it.stage);
    if stage == Stage::TessellationEvaluation {
        given.refuse_ids(&OF_VERTICES, "does not apply to a draw of patches")?;
    } else {
        given.refuse::<patches::Args>("is for a vertex function that takes patches")?;
    }
    if stage == Stage::Mesh {
        let others = [&OF_VERTICES[..], &["attribute", "instances", "base_instance"]].concat();
        given.refuse_ids(&others, "does not apply to a draw of meshes")
    } else {
        given.refuse::<meshes::Args>("is for a draw with a mesh function")
    }
}

pub fn run(args: Args, env: &Environment, given: &Given<'_>) -> Result<Status> {
    let inputs = args.inputs.iter().map(|path| Input::open(path)).collect::<Result<Vec<_>>>()?;
    let outputs = args.save.iter().map(|(_, path)| Path::new(path)).chain(args.output.as_deref());
    let outputs: Vec<_> = outputs.collect();
    let printed = args.print.len() + args.print_buffer.len() + args.print_texture.len();
    ensure!(outputs.len() + printed > 0, "nothing is asked for: give -o FILE, --save or --print");
    for input in &inputs {
        outputs.iter().try_for_each(|path| input.protect_from(path))?;
    }
    outputs.iter().try_for_each(|path| args.settings.protect_from(path))?;
    reproduction::guard(env, &inputs[0], || args.execute(env, given, &inputs))
}

impl Args {
    fn execute(&self, env: &Environment, given: &Given<'_>, inputs: &[Input]) -> Result<Status> {
        let files = Files::open(inputs)?;
        let names = [&self.vertex, &self.object, &self.mesh, &self.fragment].map(Option::as_deref);
        let functions = Drawn::choose(&files, names)?;
        let missing = "no device to draw on (`--engine reference` needs none)";
        let missing = (self.engine == Engine::Vulkan).then_some(missing);
        let (mut options, device) = self.settings.options_and_device(env, missing)?;
        if device.is_none() {
            // The translations then serve only to find the arguments by name, and to refuse misfits.
            options.validator = Validator::Off;
        }
        let [object, main, fragment] =
            functions.all().map(|it| it.map(|it| it.read(&options)).transpose());
        let (object, main, fragment) = (object?, main?, fragment?);
        let entry = main.as_ref().map(|it| &it.1);
        check_kind(given, entry)?;
        let steps = self.steps.choose(&files, fragment.as_ref().map(|it| &it.1), &options)?;

        // The options name what the functions declare, so the draw is made for that pipeline.
        let mut state = self.pipeline_state(functions);
        let draws = main.is_some() || fragment.is_some() || steps.is_empty();
        let declared = draws.then(|| functions.translate(state.clone(), &quietly(&options)));
        let declared = declared.transpose()?;
        let reflection = |stage| declared.as_ref()?.reflection.stage(stage);
        let mut stages = Vec::from_iter(object.is_some().then_some((Stage::Object, &object)));
        stages.extend([
            (entry.map_or(Stage::Vertex, |it| it.stage), &main),
            (Stage::Fragment, &fragment),
        ]);
        let drawn = stages.iter().map(|&(stage, read)| Taker {
            prefix: stage.as_listed().name(),
            reflection: reflection(stage),
            function: read.as_ref().map(|(module, entry)| (module, entry)),
        });
        let later = steps.iter().map(|step| Taker {
            prefix: if step.is_tile_function() { "tile" } else { "then" },
            reflection: Some(&step.declared.reflection),
            function: Some((&step.read.0, &step.read.1)),
        });
        let takers: Vec<_> = drawn.chain(later).collect();
        check_constants(takers.iter().filter_map(|it| it.reflection), &options)?;
        for &(stage, read) in &stages {
            if let Some((module, _)) = read {
                let shader = declared.as_ref().and_then(|it| it.shader(stage));
                unset_constants::report(module, &options, shader.as_ref());
            }
        }
        steps
            .iter()
            .for_each(|it| unset_constants::report(&it.read.0, &options, Some(&it.declared)));
        let mut memories = self.memory.prepare(&takers, stages.len())?;
        let shading = reflection(Stage::Fragment);
        let reached = steps.iter().flat_map(steps::Step::colors).chain(declared_colors(shading));
        let mut draw = self.state.draw(shading, &reached.collect())?;
        let of_meshes = declared.as_ref().filter(|_| functions.has_meshes());
        draw.meshes = of_meshes.map(|it| self.meshes.meshes(it)).transpose()?;
        for (taker, &(stage, _)) in stages.iter().enumerate() {
            *memory_of(&mut draw, stage) = memories.launch(taker);
        }
        draw.check()?;
        if let Some(declared) = &declared {
            self.give_attributes(declared, entry, &mut state, &mut draw)?;
        }

        for key in self.save.iter().map(|it| &it.0).chain(self.print.iter().map(|it| &it.0)) {
            target(&draw, key)?;
        }
        ensure!(
            steps.is_empty() || (draw.samples, draw.layers()) == (1, 1),
            "tile functions and further draws need targets of one sample and one layer"
        );

        let engine = (&options, device.as_ref());
        if draws {
            engine::draw(functions, (state, shading), engine, &mut draw)?;
            for (taker, &(stage, _)) in stages.iter().enumerate() {
                self.memory.keep(&mut memories, taker, memory_of(&mut draw, stage).clone());
            }
        }
        for (taker, step) in (stages.len()..).zip(&steps) {
            let mut launch = memories.launch(taker);
            if step.is_tile_function() {
                self.steps.dispatch(step, engine, &mut draw, &mut launch)?;
            } else {
                let (colors, blend) = (std::mem::take(&mut draw.colors), step.blend);
                let mut cover = Draw { colors, blend, fragment: launch, ..Draw::new(draw.size) };
                let pipeline = (RenderState::default(), Some(&step.declared.reflection));
                let functions = Drawn { fragment: Some(step.function), ..Drawn::default() };
                engine::draw(functions, pipeline, engine, &mut cover)?;
                (draw.colors, launch) = (cover.colors, cover.fragment);
            }
            self.memory.keep(&mut memories, taker, launch);
        }
        self.output(&draw, &memories)?;
        Ok(Status::Success)
    }

    /// The state of a pipeline that takes what its functions declare.
    fn pipeline_state(&self, functions: Drawn<'_>) -> RenderState {
        let mut state = self.state.pipeline();
        state.tessellation = self.patches.tessellator.state();
        state.payload_bytes = self.meshes.payload.bytes();
        if functions.has_meshes() {
            state.primitive_class = PrimitiveClass::Unspecified;
        }
        state
    }

    /// Gives the draw its attributes, and the vertices or the patches that they are for.
    fn give_attributes(
        &self,
        declared: &Pipeline,
        main: Option<&EntryPoint>,
        state: &mut RenderState,
        draw: &mut Draw,
    ) -> Result<()> {
        self.memory.lay_out(declared, draw)?;
        if let Some(patch) = main.and_then(|it| it.patch) {
            state.vertex_layout = Some(memory::patch_layout(declared, draw)?);
            let patches = self.patches.patches(patch, declared, draw)?;
            state.tessellation = patches.tessellation;
            draw.patches = Some(patches);
            return Ok(());
        }
        self.state.count_vertices(draw);
        let graphics = declared.reflection.stages.iter().flat_map(|it| &it.graphics);
        for port in graphics.flat_map(|it| &it.attributes) {
            // The pipeline judges the format.
            let given = draw.attributes.get(&port.location).map(|it| it.format.numeric());
            draw.attribute(port.location, &port.name, given.unwrap_or(port.numeric))?;
        }
        Ok(())
    }

    fn output(&self, draw: &Draw, memories: &Memories) -> Result<()> {
        let mut lines = String::new();
        for (key, at) in &self.print {
            lines += &words::print_texture(target(draw, key)?, *at)?;
        }
        for (key, scalar) in &self.print_buffer {
            lines += &memories.ask(key, |stage, key| stage.print(key, *scalar))?;
            lines.push('\n');
        }
        for (key, at) in &self.print_texture {
            lines += &memories
                .ask(key, |stage, key| Ok(words::print_texture(stage.texture(key)?, *at)?))?;
        }
        let mut saved = Vec::<(&Path, Cow<'_, [u8]>)>::new();
        if let Some(path) = &self.output {
            let first = draw
                .targets()
                .next()
                .context("there is no target to write: give --color or --depth")?;
            saved.push((path, picture::write(first)?.into()));
        }
        for (key, path) in &self.save {
            saved.push((Path::new(path), textures::file(target(draw, key)?, Path::new(path))?));
        }
        files::write_all(&saved.iter().map(|(path, bytes)| (*path, &**bytes)).collect::<Vec<_>>())?;
        files::print(&lines)
    }
}

fn target<'d>(draw: &'d Draw, key: &str) -> Result<&'d Texture> {
    let target = match key {
        "depth" | "stencil" if draw.samples > 1 => {
            bail!("the {key} of several samples is not kept")
        }
        "depth" => draw.depth.as_ref(),
        "stencil" => draw.stencil.as_ref(),
        _ => key.parse().ok().and_then(|index| draw.colors.get(&index)),
    };
    target.with_context(|| format!("the draw has no target `{key}`"))
}
