//! Draws of vertices.

use super::bound::{Bound, BufferSlot};
use super::buffer::Buffer;
use super::commands::Commands;
use super::draw::Raster;
use super::memory::Span;
use super::pass::Pass;
use super::render::{Drawn, RenderPipeline, strides};
use super::render_state::DrawState;
use crate::air::Stage as Kind;
use crate::error::{Error, Result};
use crate::interface::{FixedState, Format, lacking};
use ash::{ext, vk};

/// How many vertices and instances to draw.
#[derive(Clone, Copy, Debug)]
pub enum Counts<'a> {
    /// These.
    Direct {
        /// The vertices, or with indices the indices.
        vertices: u32,
        /// The number of the first vertex, or what is added to each index.
        base_vertex: u32,
        /// The instances.
        instances: u32,
        /// The number of the first instance.
        base_instance: u32,
    },
    /// Those at the start of a buffer when the draw runs. Metal's and Vulkan's structures are the
    /// same, with and without indices.
    Indirect(&'a Buffer),
}

/// The indices of a draw. In a strip, the index of all ones starts another.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Indices<'a> {
    U16(&'a Buffer),
    U32(&'a Buffer),
}

/// One draw of vertices.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct DrawCall<'a> {
    /// What the vertex function is given. Its buffers hold the attributes too.
    pub vertex: &'a Bound,
    /// What the fragment function is given.
    pub fragment: &'a Bound,
    /// How much to draw.
    pub counts: Counts<'a>,
    /// The vertices to draw, unless they come in order.
    pub indices: Option<Indices<'a>>,
    /// The primitive, the blending and the tests.
    pub state: DrawState,
    /// X, Y, width and height of each viewport, from the top left. None means the whole pass.
    pub viewports: &'a [[f32; 4]],
    /// The stencil reference, unless the fragment function gives one.
    pub stencil_reference: u8,
    /// Takes the vertices by transform feedback, in place of drawing them.
    pub(crate) capture: Option<&'a Buffer>,
}

impl<'a> DrawCall<'a> {
    /// One instance of this many vertices, as triangles.
    pub fn new(vertex: &'a Bound, fragment: &'a Bound, vertices: u32) -> Self {
        Self {
            vertex,
            fragment,
            counts: Counts::Direct { vertices, base_vertex: 0, instances: 1, base_instance: 0 },
            indices: None,
            state: DrawState::default(),
            viewports: &[],
            stencil_reference: 0,
            capture: None,
        }
    }
}

impl Pass<'_> {
    /// Draws vertices. Access past the end of a bound buffer is harmless, and any other is as in
    /// [`Commands::dispatch`].
    ///
    /// # Errors
    /// As [`Reflection::plan_stage`](crate::Reflection::plan_stage) for each stage. Also if the
    /// pipeline draws patches or meshes or was translated for other attachments, or the buffer of an
    /// attribute, of the indices or of the counts does not fit. Also if an
    /// [`InterlockedFetch`](crate::reflection::InterlockedFetch) does not allow the state, or one of its
    /// colours is not a writable texture of the pass's size.
    pub fn draw(&mut self, pipeline: &RenderPipeline, call: &DrawCall<'_>) -> Result<()> {
        let &DrawCall { fragment, state, viewports, stencil_reference, .. } = call;
        let (mut prepared, fragment) = self.start_draw(pipeline, Drawn::Vertices, fragment)?;
        let (fixed, commands) = (pipeline.fixed(), &mut *self.commands);
        prepared.plan_rest(commands, &[call.vertex, &fragment])?;
        prepared.strides = strides(fixed, call.vertex)?;
        prepared.captures = call.capture.is_some();
        let vertices = commands.vertex_buffers(fixed, call.vertex, &prepared.strides)?;
        let indices = call.indices.map(|it| commands.index_buffer(it, call.counts)).transpose()?;
        let indirect = match call.counts {
            Counts::Indirect(buffer) => {
                Some(commands.indirect_words(buffer, 4 + u64::from(indices.is_some()))?)
            }
            Counts::Direct { .. } => None,
        };
        let capture = call.capture.map(|buffer| buffer.span(&commands.shared)).transpose()?;
        self.bind_draw(prepared, Raster { state, viewports, stencil_reference })?;

        let (raw, recording) = (&self.commands.shared.gpu.raw, self.commands.frame.commands);
        // SAFETY: the pipeline is bound, and each buffer has been checked.
        unsafe {
            for (binding, span) in fixed.vertex_bindings.iter().zip(vertices) {
                raw.cmd_bind_vertex_buffers(
                    recording,
                    binding.binding,
                    &[span.handle],
                    &[span.bound.offset],
                );
            }
            if let Some((span, ty)) = indices {
                raw.cmd_bind_index_buffer(recording, span.handle, span.bound.offset, ty);
            }
            self.commands.capturing(capture, || record_draw(raw, recording, call, indirect));
        }
        Ok(())
    }
}

/// Records the draw itself. Its pipeline and buffers must be bound.
unsafe fn record_draw(
    raw: &ash::Device,
    commands: vk::CommandBuffer,
    call: &DrawCall<'_>,
    indirect: Option<Span>,
) {
    // SAFETY: the caller's.
    unsafe {
        match (call.counts, indirect, call.indices.is_some()) {
            (_, Some(it), true) => {
                raw.cmd_draw_indexed_indirect(commands, it.handle, it.bound.offset, 1, 0)
            }
            (_, Some(it), false) => {
                raw.cmd_draw_indirect(commands, it.handle, it.bound.offset, 1, 0)
            }
            (Counts::Direct { vertices, base_vertex, instances, base_instance }, _, true) => {
                raw.cmd_draw_indexed(
                    commands,
                    vertices,
                    instances,
                    0,
                    base_vertex as i32,
                    base_instance,
                );
            }
            (Counts::Direct { vertices, base_vertex, instances, base_instance }, _, false) => {
                raw.cmd_draw(commands, vertices, instances, base_vertex, base_instance);
            }
            (Counts::Indirect(_), None, _) => unreachable!("indirect counts have a span"),
        }
    }
}

impl Commands {
    /// The buffer of each vertex binding.
    fn vertex_buffers(
        &mut self,
        fixed: &FixedState,
        bound: &Bound,
        strides: &[u32],
    ) -> Result<Vec<Span>> {
        let mut spans = Vec::new();
        for (binding, &stride) in fixed.vertex_bindings.iter().zip(strides) {
            let index = binding.buffer;
            let span = match bound.slot(index) {
                Some(BufferSlot::Buffer(buffer)) => buffer.span(&self.shared)?,
                Some(BufferSlot::Bytes(bytes)) => self.frame.upload(&self.shared.gpu, bytes)?,
                Some(BufferSlot::Null | BufferSlot::Structure(_)) | None => {
                    return Err(lacking(Kind::Vertex, "buffer", index, "attributes"));
                }
            };
            for attribute in
                fixed.vertex_attributes.iter().filter(|it| it.binding == binding.binding)
            {
                let alignment = Format::from_vulkan(attribute.format)?.alignment() as u64;
                let offset = span.bound.offset + u64::from(attribute.offset);
                let (location, stride) = (attribute.location, u64::from(stride));
                if !(offset | stride).is_multiple_of(alignment) {
                    return Err(Error::usage(format!(
                        "attribute {location} is at offset {offset} with a stride of {stride}, and \
                         needs multiples of {alignment}"
                    )));
                }
            }
            spans.push(span);
        }
        Ok(spans)
    }

    fn index_buffer(
        &self,
        indices: Indices<'_>,
        counts: Counts<'_>,
    ) -> Result<(Span, vk::IndexType)> {
        let (buffer, size, ty) = match indices {
            Indices::U16(buffer) => (buffer, 2, vk::IndexType::UINT16),
            Indices::U32(buffer) => (buffer, 4, vk::IndexType::UINT32),
        };
        let span = buffer.span(&self.shared)?;
        let needed = if let Counts::Direct { vertices, .. } = counts {
            size * u64::from(vertices)
        } else {
            0
        };
        let (offset, length) = (span.bound.offset, span.bound.length);
        if length < needed || offset % size != 0 {
            return Err(Error::usage(format!(
                "the indices are {length} bytes at offset {offset}, and need {needed} at a multiple of {size}"
            )));
        }
        Ok((span, ty))
    }

    /// Records a draw, with its vertices going to a buffer if there is one. The device must then have
    /// `transformFeedback`.
    unsafe fn capturing(&self, buffer: Option<Span>, draw: impl FnOnce()) {
        let Some(Span { handle, bound }) = buffer else { return draw() };
        let (gpu, commands, none) = (&self.shared.gpu, self.frame.commands, std::ptr::null());
        let feedback = ext::transform_feedback::Device::new(&gpu.physical.instance, &gpu.raw);
        let calls = feedback.fp();
        // SAFETY: the caller's.
        unsafe {
            (calls.cmd_bind_transform_feedback_buffers_ext)(
                commands,
                0,
                1,
                &handle,
                &bound.offset,
                &vk::WHOLE_SIZE,
            );
            (calls.cmd_begin_transform_feedback_ext)(commands, 0, 0, none, std::ptr::null());
            draw();
            (calls.cmd_end_transform_feedback_ext)(commands, 0, 0, none, std::ptr::null());
        }
    }
}
