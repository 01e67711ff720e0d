//! One draw, with a whole pipeline or with a vertex and a fragment shader.

use super::calls::Call;
use super::targets::with_pass;
use super::upload::Uploaded;
use crate::air::Stage;
use crate::api::fixed_state;
use crate::engines::launch::{Draw, Launch};
use crate::engines::vulkan::device::Device;
use crate::engines::vulkan::runtime::{Bound, RenderPipeline, Runtime};
use crate::error::{Error, Result};
use crate::interface::{
    ColorAttachment, FixedState, Format, Pipeline, Reflection, RenderState, Shader, VertexLayout,
};

/// The words and the reflection of each stage of a pipeline, in the order in which they run.
type Stages<'a> = [(&'a [u32], &'a Reflection)];

/// The attributes of a [`Draw`] can each have a stride of their own, so each gets a vertex buffer of
/// its own, numbered from here by its index.
const ATTRIBUTE_BUFFERS: u32 = 1 << 30;

impl Device {
    /// Draws and waits. The results replace the contents of the draw's targets, buffers and
    /// textures. Without a fragment shader, only depth and stencil are drawn.
    ///
    /// # Errors
    /// If the stages do not fit together, if the draw lacks something that they use or is past a
    /// limit of the device, if the device lacks a feature, or if the validation layer objects.
    pub fn draw(&self, vertex: &Shader, fragment: Option<&Shader>, draw: &mut Draw) -> Result<()> {
        self.draw_shaders(vertex, fragment, draw, None).map(drop)
    }

    /// As [`Self::draw`], with a translated pipeline. It draws vertices, or the draw's
    /// [`patches`](Draw::patches) or [`meshes`](Draw::meshes).
    ///
    /// The pipeline's vertex layout says where the attributes lie among the vertex function's buffers.
    /// The draw's [`attributes`](Draw::attributes) give only the strides that the layout leaves open.
    ///
    /// # Errors
    /// As [`Self::draw`], and if the pipeline was translated for another kind of draw, other targets
    /// or another state of the tessellator.
    pub fn draw_pipeline(&self, pipeline: &Pipeline, draw: &mut Draw) -> Result<()> {
        let (modules, reflection) = (&pipeline.modules, &pipeline.reflection);
        let fixed = reflection.fixed_state.clone();
        let fixed = fixed.ok_or_else(|| Error::usage("a compute pipeline cannot draw"))?;
        if let Some((own, given)) = fixed.patches.zip(draw.patches.as_ref())
            && own.tessellation != given.tessellation
        {
            return Err(Error::usage(
                "the draw and the pipeline disagree on the state of the tessellator",
            ));
        }
        draw.check()?;
        let stages: Vec<_> = modules.iter().map(Vec::as_slice).zip(&reflection.stages).collect();
        self.draw_stages(&stages, fixed, draw, None).map(drop)
    }

    /// Runs a vertex shader that was translated to capture its outputs, and gives `bytes` of them.
    #[cfg(feature = "cli")]
    pub(crate) fn capture(
        &self,
        vertex: &Shader,
        draw: &mut Draw,
        bytes: usize,
    ) -> Result<Vec<u8>> {
        self.draw_shaders(vertex, None, draw, Some(bytes as u64))
    }

    fn draw_shaders(
        &self,
        vertex: &Shader,
        fragment: Option<&Shader>,
        draw: &mut Draw,
        captured: Option<u64>,
    ) -> Result<Vec<u8>> {
        draw.check()?;
        let fixed = fit(vertex, fragment, &state_of(draw, vertex)?)?;
        self.draw_stages(&stages_of([vertex].into_iter().chain(fragment)), fixed, draw, captured)
    }

    fn draw_stages(
        &self,
        stages: &Stages<'_>,
        fixed: FixedState,
        draw: &mut Draw,
        captured: Option<u64>,
    ) -> Result<Vec<u8>> {
        let find =
            |wanted: &[Stage]| stages.iter().map(|it| it.1).rfind(|it| wanted.contains(&it.stage));
        let main = [Stage::Vertex, Stage::TessellationEvaluation, Stage::Mesh];
        let functions = [find(&[Stage::Object]), find(&main), find(&[Stage::Fragment])];
        let mut extra = Vec::from_iter(captured.map(|_| "transformFeedback".into()));
        for launch in launches(draw).into_iter().flatten() {
            extra.extend(Uploaded::features(launch)?);
        }
        let (runtime, pipeline) = self.load(stages, fixed, &extra)?;
        let mut uploaded = [None, None, None];
        for (slot, (function, launch)) in
            uploaded.iter_mut().zip(functions.into_iter().zip(launches(draw)))
        {
            let Some((function, launch)) = function.zip(launch) else { continue };
            slot.insert(Uploaded::new(&runtime, function, launch)?).write(launch)?;
        }
        uploaded[1].iter_mut().try_for_each(|of_vertex| bind_attributes(of_vertex, draw))?;

        let (nothing, capture) = (Bound::new(), captured.map(|it| runtime.buffer(it)).transpose()?);
        let bound = uploaded.each_ref().map(|it| it.as_ref().map_or(&nothing, |it| &it.bound));
        let call =
            Call { runtime: &runtime, pipeline: &pipeline, bound, capture: capture.as_ref() };
        // The validation layer warns of a shader that picks a layer among one, also if nothing is drawn.
        let layers =
            if captured.is_some() && draw.targets().next().is_none() { 2 } else { draw.layers() };
        let fetch = functions[2].and_then(Reflection::interlocked_fetch);
        let writable = fetch.map_or(&[][..], |it| &it.colors);
        with_pass(&runtime, draw, (layers, writable), |pass, draw| call.record(pass, draw))?;

        for (uploaded, launch) in uploaded.iter().zip(launches(draw)) {
            uploaded.as_ref().zip(launch).map_or(Ok(()), |(it, launch)| it.read(launch))?;
        }
        capture.map_or(Ok(Vec::new()), |buffer| buffer.read())
    }

    /// Loads a pipeline on a runtime that has its features, and the `extra` ones.
    pub(super) fn load(
        &self,
        stages: &Stages<'_>,
        fixed: FixedState,
        extra: &[String],
    ) -> Result<(Runtime, RenderPipeline)> {
        let needs = fixed_state::requirements(&fixed).features.into_iter().map(String::from);
        let extra: Vec<_> = needs.chain(extra.iter().cloned()).collect();
        let runtime =
            self.runtime_for(&stages.iter().map(|it| it.1).collect::<Vec<_>>(), &extra)?;
        let pipeline = runtime.render_stages(stages, fixed)?;
        Ok((runtime, pipeline))
    }
}

pub fn stages_of<'a>(
    shaders: impl IntoIterator<Item = &'a Shader>,
) -> Vec<(&'a [u32], &'a Reflection)> {
    shaders.into_iter().map(|it| (&it.words[..], &it.reflection)).collect()
}

/// The memory of the object function, of the vertex or mesh function, and of the fragment function.
fn launches(draw: &mut Draw) -> [Option<&mut Launch>; 3] {
    [
        draw.meshes.as_mut().map(|it| &mut it.object),
        Some(&mut draw.vertex),
        Some(&mut draw.fragment),
    ]
}

/// Binds each attribute of a draw as [`state_of`] lays it out, and sets the stride of its buffer for a
/// pipeline's own layout.
fn bind_attributes(of_vertex: &mut Uploaded, draw: &Draw) -> Result<()> {
    for (&index, attribute) in &draw.attributes {
        let buffer = of_vertex.buffer(attribute.buffer);
        let slice = buffer.map(|it| it.slice(u64::from(attribute.offset).min(it.len())..));
        of_vertex
            .bound
            .buffer(ATTRIBUTE_BUFFERS.saturating_add(index), slice.transpose()?.as_ref())
            .stride(attribute.buffer, attribute.stride);
    }
    Ok(())
}

/// Checks that shaders which were translated apart go together and with a state.
pub fn fit(vertex: &Shader, fragment: Option<&Shader>, state: &RenderState) -> Result<FixedState> {
    let second = fragment.map(|shader| &shader.reflection);
    second.map_or(Ok(()), |second| vertex.reflection.check_link(second))?;
    for input in second.iter().flat_map(|it| &it.descriptors).filter(|it| it.is_fetched()) {
        if input.kind.image().is_some_and(|it| it.shape.multisampled != (state.samples > 1)) {
            return Err(Error::usage(format!(
                "the draw and the translation disagree on whether colour {} has several samples",
                input.index.unwrap_or(0)
            )));
        }
    }
    fixed_state::derive(state, &vertex.reflection, second)
}

/// What a pipeline's descriptor would say of a draw.
fn state_of(draw: &Draw, vertex: &Shader) -> Result<RenderState> {
    let mut layout = VertexLayout::default();
    for port in &vertex.reflection.graphics_of(Stage::Vertex)?.attributes {
        let (mut attribute, buffer) =
            draw.attribute(port.location, &port.name, port.numeric)?.layout();
        (attribute.buffer, attribute.offset) = (ATTRIBUTE_BUFFERS + port.location, 0);
        layout.attributes.insert(port.location, attribute);
        layout.buffers.insert(attribute.buffer, buffer);
    }
    let colors = draw.colors.iter().map(|(&index, it)| (index, ColorAttachment::new(it.format)));
    let parts = [&draw.depth, &draw.stencil].map(|part| part.as_ref().map(|it| it.format));
    let [depth, stencil] = Format::each_joint(parts);
    Ok(RenderState {
        vertex_layout: Some(layout),
        colors: Some(colors.collect()),
        depth,
        stencil,
        samples: draw.samples,
        ..RenderState::default()
    })
}
