//! The runtime through its public API, in both binding models, while the layer checks its barriers.

mod bindings;
mod confinement;
mod draws;
mod interlock;
mod launches;
mod meshes;
mod patches;
mod rays;
mod refusals;
mod resources;
mod tiles;

use crate::support::{bytes, options, values, with_checked_barriers};
use metal2vulkan::engine::{Device, Primitive};
use metal2vulkan::pipeline::{ColorAttachment, Function, Pipeline, RenderDescriptor, RenderState};
use metal2vulkan::runtime::*;
use metal2vulkan::{BindingModel, Format, Library, Options, Result, Shader};
use std::sync::LazyLock;

const KERNELS: &[u8] = include_bytes!("kernels.ll");
const STAGES: &[u8] = include_bytes!("stages.ll");
const GEOMETRY: &[u8] = include_bytes!("geometry.ll");
const ONE: [u32; 3] = [1; 3];
static NOTHING: LazyLock<Bound> = LazyLock::new(Bound::new);

/// A runtime, and the options to translate for it.
#[derive(Clone)]
struct Host {
    runtime: Runtime,
    options: Options,
}

fn with_models(models: &[BindingModel], work: impl Fn(&Host) -> Result<()>) {
    with_device_and_models(models, |_, host| work(host));
}

fn with_device_and_models(models: &[BindingModel], work: impl Fn(&Device, &Host) -> Result<()>) {
    with_checked_barriers(|device| {
        let mut host = Host { runtime: device.runtime().unwrap(), options: options(device) };
        for &model in models {
            host.options.binding_model = model;
            eprintln!("with {model:?}");
            work(device, &host).unwrap();
        }
    });
}

fn with_both(work: impl Fn(&Host) -> Result<()>) {
    with_device_and_both(|_, host| work(host));
}

fn with_device_and_both(work: impl Fn(&Device, &Host) -> Result<()>) {
    with_device_and_models(&[BindingModel::Descriptors, BindingModel::Table], work);
}

impl Host {
    fn has_table(&self) -> bool {
        self.options.binding_model == BindingModel::Table
    }

    fn shader(&self, name: &str) -> Result<Shader> {
        Library::open(KERNELS)?.translate(name, &self.options)
    }

    fn kernel(&self, name: &str) -> Result<Kernel> {
        self.runtime.kernel(&self.shader(name)?)
    }

    fn translate(&self, [vertex, fragment]: [&str; 2], state: RenderState) -> Result<Pipeline> {
        let (library, mut descriptor) = (Library::open(STAGES)?, RenderDescriptor::default());
        descriptor.vertex = Some(Function::new(&library, vertex));
        descriptor.fragment = Some(Function::new(&library, fragment));
        descriptor.state = state;
        descriptor.translate(&self.options)
    }

    fn pipeline(&self, functions: [&str; 2], state: RenderState) -> Result<RenderPipeline> {
        self.runtime.render_pipeline(&self.translate(functions, state)?)
    }

    fn words(&self, words: &[u32]) -> Result<Buffer> {
        self.runtime.buffer_with(&bytes(words))
    }

    /// A texture of one row with these texels.
    fn texture(&self, name: &str, contents: &[u8], writable: bool) -> Result<Texture> {
        let width = (contents.len() / format(name).bytes()) as u32;
        let mut description = TextureDescription::new(format(name), [width, 1]);
        description.writable = writable;
        let texture = self.runtime.texture(&description)?;
        let mut texels = texture.read()?;
        texels.bytes = contents.to_vec();
        texture.write(&texels)?;
        Ok(texture)
    }

    /// A square render target.
    fn target(&self, name: &str, side: u32) -> Result<Texture> {
        let mut description = TextureDescription::new(format(name), [side; 2]);
        description.is_target = true;
        self.runtime.texture(&description)
    }

    /// Records some commands into one submission, and waits for it.
    fn submit(&self, record: impl FnOnce(&mut Commands) -> Result<()>) -> Result<()> {
        let mut commands = self.runtime.commands()?;
        record(&mut commands)?;
        commands.submit()?.wait().map(drop)
    }

    /// Runs one threadgroup of this many threads.
    fn run(&self, kernel: &Kernel, bound: &Bound, threads: u32) -> Result<()> {
        self.submit(|commands| commands.dispatch(kernel, bound, [threads, 1, 1], [threads, 1, 1]))
    }

    /// Draws once into a target that starts as zeros.
    fn draw(&self, target: &Texture, pipeline: &RenderPipeline, call: &DrawCall) -> Result<()> {
        self.submit(|commands| commands.pass(&cleared(target))?.draw(pipeline, call))
    }
}

fn format(name: &str) -> Format {
    name.parse().unwrap()
}

fn words(buffer: &Buffer) -> Vec<u32> {
    values(&buffer.read().unwrap())
}

fn floats(texture: &Texture) -> Vec<f32> {
    values(&texture.read().unwrap().bytes)
}

/// The pixels of a target of 4 × 4 that starts with these rows, and is otherwise zeros.
fn picture(rows: &[&[f32]]) -> Vec<f32> {
    (0..16).map(|n| rows.get(n / 4).and_then(|row| row.get(n % 4)).copied().unwrap_or(0.)).collect()
}

/// The state of a pipeline with one colour of this format.
fn drawing_to(name: &str) -> RenderState {
    let mut state = RenderState::default();
    state.colors = Some([(0, ColorAttachment::new(format(name)))].into());
    state
}

/// A pass that clears its one colour to zeros.
fn cleared(target: &Texture) -> Targets<'_> {
    let [width, height, _] = target.description().size;
    let mut targets = Targets::new([width, height]);
    targets.colors.insert(0, Attachment::cleared(target, [0.0; 4]));
    targets
}

/// A draw of points, whose two stages share their bindings.
fn points(bound: &Bound, count: u32) -> DrawCall<'_> {
    let mut call = DrawCall::new(bound, bound, count);
    call.state.primitive = Primitive::Points;
    call
}
