//! Draws vertices into a texture, on either engine.

use crate::bindings::{Binder, Bindings};
use crate::engine::Engine;
use crate::errors::{Raise, from_json, usage};
use crate::files::Request;
use crate::images::Image;
use crate::launcher::messages;
use crate::memory::Memory;
use crate::queue::Queue;
use crate::snapshot::Snapshot;
use metal2vulkan::engine::{Attribute, BlendFactor, Draw, Face, Launch, Primitive};
use metal2vulkan::pipeline::{Function, RenderDescriptor, RenderState, Step};
use metal2vulkan::reflection::Compare;
use metal2vulkan::runtime::{Attachment, Counts, DrawCall, Indices, RenderPipeline, Targets};
use pyo3::prelude::*;
use serde::Deserialize;

/// A render pipeline.
#[pyclass(frozen, module = "metal2vulkan._native")]
pub struct Painter {
    engine: Engine,
    vertex: Option<Request>,
    fragment: Request,
    state: RenderState,
    /// The reference engine has none.
    pipeline: Option<RenderPipeline>,
    /// As JSON.
    #[pyo3(get)]
    reflection: String,
    #[pyo3(get)]
    is_from_cache: bool,
}

/// What a draw says besides its memory.
#[derive(Deserialize)]
struct Settings {
    size: [u32; 2],
    vertices: u32,
    instances: u32,
    primitive: Primitive,
    cull: Option<Face>,
    counter_clockwise: bool,
    blend: Option<[BlendFactor; 2]>,
    depth_test: Compare,
}

/// The memory of a draw. Its indices have 32 bits.
#[derive(FromPyObject)]
struct Scene {
    vertex: Bindings,
    fragment: Bindings,
    indices: Option<Memory>,
    color: Image,
    depth: Option<Image>,
}

fn describe<'a>(
    vertex: Option<&'a Request>,
    fragment: &'a Request,
    state: &RenderState,
) -> RenderDescriptor<'a> {
    let function = |Request { file, name, options }: &'a Request| {
        let mut function = Function::new(file.library(), name);
        function.constants.clone_from(&options.constants);
        function
    };
    let mut descriptor = RenderDescriptor::default();
    (descriptor.vertex, descriptor.fragment) = (vertex.map(function), Some(function(fragment)));
    descriptor.state.clone_from(state);
    descriptor
}

#[pymethods]
impl Painter {
    /// `state` is JSON. Both stages take the options of the fragment function, but for their constants.
    #[new]
    fn new(
        py: Python<'_>,
        engine: Engine,
        vertex: Option<Request>,
        fragment: Request,
        state: &str,
    ) -> PyResult<Self> {
        py.detach(|| {
            let state = from_json(state)?;
            let descriptor = describe(vertex.as_ref(), &fragment, &state);
            let translated = match engine.cache() {
                Some(cache) => cache.pipeline(&descriptor, &fragment.options),
                None => descriptor.translate(&fragment.options).map(|it| (it, false)),
            };
            let (translated, is_from_cache) = translated.raise()?;
            let pipeline = engine.create(|runtime| runtime.render_pipeline(&translated))?;
            let reflection = translated.reflection.to_json();
            Ok(Self { engine, vertex, fragment, state, pipeline, reflection, is_from_cache })
        })
    }

    /// `settings` is JSON. Gives the reference engine's warnings.
    fn draw(&self, py: Python<'_>, scene: Scene, settings: &str) -> PyResult<Vec<String>> {
        let settings = from_json(settings)?;
        let images = [&scene.color].into_iter().chain(&scene.depth).map(|it| &it.engine);
        images
            .chain(scene.indices.iter().map(|it| &it.engine))
            .try_for_each(|it| self.engine.check_owns(it))?;
        py.detach(|| match self.engine.queue().zip(self.pipeline.as_ref()) {
            Some((queue, pipeline)) => {
                self.record(queue, pipeline, &scene, &settings).map(|()| Vec::new())
            }
            None => self.interpret(&scene, &settings),
        })
    }
}

impl Painter {
    fn record(
        &self,
        queue: &Queue,
        pipeline: &RenderPipeline,
        scene: &Scene,
        settings: &Settings,
    ) -> PyResult<()> {
        let &Settings {
            size,
            vertices,
            instances,
            primitive,
            cull,
            counter_clockwise,
            blend,
            depth_test,
        } = settings;
        let mut targets = Targets::new(size);
        targets.colors.extend(scene.color.on_device().map(|it| (0, Attachment::new(it))));
        targets.depth_stencil =
            scene.depth.as_ref().and_then(Image::on_device).map(Attachment::new);
        queue.record(scene.vertex.uploaded_bytes() + scene.fragment.uploaded_bytes(), |commands| {
            let device = (&self.engine, &queue.runtime);
            let vertex = Binder::bind(device, commands, &scene.vertex)?;
            let fragment = Binder::bind(device, commands, &scene.fragment)?;
            let mut call = DrawCall::new(&vertex, &fragment, vertices);
            call.counts = Counts::Direct { vertices, base_vertex: 0, instances, base_instance: 0 };
            call.indices =
                scene.indices.as_ref().and_then(|it| it.on_device.as_ref()).map(Indices::U32);
            let state = &mut call.state;
            (state.primitive, state.cull, state.counter_clockwise) =
                (primitive, cull, counter_clockwise);
            (state.blend, state.depth_test, state.writes_depth) =
                (blend, depth_test, scene.depth.is_some());
            commands.pass(&targets).raise()?.draw(pipeline, &call).raise()
        })
    }

    fn interpret(&self, scene: &Scene, settings: &Settings) -> PyResult<Vec<String>> {
        let &Settings {
            size,
            vertices,
            instances,
            primitive,
            cull,
            counter_clockwise,
            blend,
            depth_test,
        } = settings;
        let copy = |bindings| Snapshot::new(&self.engine, bindings, Launch::new([1; 3], [1; 3]));
        let (vertex, fragment) = (copy(&scene.vertex)?, copy(&scene.fragment)?);
        let mut draw = Draw::new(size);
        (draw.vertex, draw.fragment) = (vertex.launch.clone(), fragment.launch.clone());
        (draw.vertices, draw.instances, draw.primitive, draw.cull) =
            (vertices, instances, primitive, cull);
        (draw.counter_clockwise, draw.blend, draw.depth_test) =
            (counter_clockwise, blend, depth_test);
        draw.colors.insert(0, scene.color.texels()?);
        draw.depth = scene.depth.as_ref().map(Image::texels).transpose()?;
        let words =
            |bytes: Vec<u8>| bytes.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it)).collect();
        draw.indices = scene.indices.as_ref().map(Memory::bytes).transpose()?.map(words);
        if let Some(layout) = &self.state.vertex_layout {
            for (&index, given) in &layout.attributes {
                let buffer = layout
                    .buffers
                    .get(&given.buffer)
                    .ok_or_else(|| usage("an attribute has no buffer"))?;
                let mut attribute = Attribute::new(given.format, given.buffer);
                attribute.per_instance = buffer.step != Step::PerVertex;
                draw.attributes.insert(index, attribute);
            }
        }
        let descriptor = describe(self.vertex.as_ref(), &self.fragment, &self.state);
        let warnings = descriptor.interpret(&self.fragment.options, &mut draw).raise()?;
        vertex.write_back(&draw.vertex)?;
        fragment.write_back(&draw.fragment)?;
        draw.colors.remove(&0).into_iter().try_for_each(|it| scene.color.replace(it))?;
        scene.depth.iter().zip(draw.depth).try_for_each(|(image, texels)| image.replace(texels))?;
        Ok(messages(&warnings))
    }
}
