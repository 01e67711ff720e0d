//! Makes one draw of `render`, on a device or on the reference engine.

use super::state;
use crate::cli::stages::{self, Drawn};
use crate::engines::launch::Draw;
use crate::engines::vulkan::Device;
use crate::interface::{Format, RenderState};
use crate::{Options, Reflection, Stage};
use anyhow::{Context, Result};

/// Draws on a device, or else on the reference engine. `declared` describes the fragment function.
pub fn draw(
    functions: Drawn<'_>,
    (mut state, declared): (RenderState, Option<&Reflection>),
    (options, device): (&Options, Option<&Device>),
    draw: &mut Draw,
) -> Result<()> {
    state::describe(draw, declared.map_or(0, |it| it.imageblock_bytes), &mut state);
    let draws_vertices = draw.patches.is_none() && draw.meshes.is_none();
    if draws_vertices {
        state.vertex_layout = Some(state::vertex_layout(draw));
    } else {
        [state.depth, state.stencil] = Format::each_joint([state.depth, state.stencil]);
    }
    let descriptor = functions.descriptor(state);
    let blame = |failure| stages::blame(&functions.all(), failure);
    let pipeline = descriptor.translate_stages(options).map_err(blame)?;
    let Some(device) = device else {
        let kept = pipeline.reflection.stage(Stage::Fragment);
        return descriptor.interpret_stages(kept, options, draw).map(drop).map_err(blame);
    };
    if !draws_vertices {
        return Ok(device.draw_pipeline(&pipeline, draw)?);
    }
    // Drawn this way, each attribute of a vertex may have a stride of its own.
    draw.attributes.values_mut().for_each(|it| it.format = it.format.fetched());
    let vertex = pipeline.shader(Stage::Vertex).context("the pipeline has no vertex stage")?;
    Ok(device.draw(&vertex, pipeline.shader(Stage::Fragment).as_ref(), draw)?)
}
