//! What the draws of vertices, of patches and of meshes share.
//!
//! Each calls [`Pass::start_draw`], plans its stages, checks its own buffers, calls
//! [`Pass::bind_draw`], and records its command.

use super::binding::Stage;
use super::bound::Bound;
use super::commands::Commands;
use super::pass::{FETCH, INTERLOCKED_FETCH, Pass};
use super::render::{Drawn, RenderPipeline};
use super::render_state::{self, DrawState, Variant};
use crate::engines::launch::check_viewports;
use crate::error::{Error, Result};
use crate::interface::{InterlockedFetch, StagePlan};
use ash::vk;
use std::borrow::Cow;

const POINT: vk::PipelineBindPoint = vk::PipelineBindPoint::GRAPHICS;

/// What every kind of draw says of its rasterisation.
pub struct Raster<'a> {
    pub state: DrawState,
    pub viewports: &'a [[f32; 4]],
    pub stencil_reference: u8,
}

/// A draw's pipeline, and what chooses among its variants.
pub struct Prepared<'a> {
    pipeline: &'a RenderPipeline,
    /// The pass's, unless the pipeline has the pass's formats by itself.
    imageblock_bytes: u32,
    /// Its first stages, each with its plan.
    pub stages: Vec<(Stage<'a>, StagePlan)>,
    /// The stride of each vertex binding.
    pub strides: Vec<u32>,
    /// The vertices go to a buffer, and are not drawn.
    pub captures: bool,
}

impl<'a> Prepared<'a> {
    /// Plans the stages that are left, with what is bound to each in turn.
    pub fn plan_rest(&mut self, commands: &mut Commands, bound: &[&'a Bound]) -> Result<()> {
        let program = self.pipeline.program();
        let shared = &program.runtime.shared;
        for (module, bound) in program.modules[self.stages.len()..].iter().zip(bound) {
            let stage = Stage::new(shared, &mut commands.frame, module, bound)?;
            let plan = module.reflection.plan_stage(&stage, &shared.gpu.limits)?;
            self.stages.push((stage, plan));
        }
        Ok(())
    }
}

impl Pass<'_> {
    /// Refuses a pipeline that does not fit the draw or the pass, and opens the Vulkan pass for it.
    /// Gives the draw with no stage planned yet, and all that the fragment function takes.
    pub(super) fn start_draw<'b>(
        &mut self,
        pipeline: &'b RenderPipeline,
        drawn: Drawn,
        fragment: &'b Bound,
    ) -> Result<(Prepared<'b>, Cow<'b, Bound>)> {
        let program = pipeline.program();
        self.commands.shared.check_owns(&program.runtime.shared, "the pipeline")?;
        pipeline.check_draws(drawn)?;
        program.modules.iter().try_for_each(|it| self.check_tile_memory(&it.reflection))?;
        let (wanted, given) = (render_state::formats(pipeline.fixed())?, &self.formats);
        let imageblock_bytes = if wanted == *given { 0 } else { self.imageblock_bytes };
        if wanted != *given && wanted.clone().with_imageblock(imageblock_bytes) != *given {
            return Err(Error::usage(format!(
                "the pipeline is for {wanted}, and the pass has {given}"
            )));
        }
        let (interlocked, mut fragment) = (program.interlocked_colors(), Cow::Borrowed(fragment));
        if !interlocked.is_empty() {
            if self.layers > 1 {
                return Err(InterlockedFetch::refuse("with several layers"));
            }
            for module in &program.modules {
                self.bind_colors(&module.reflection, fragment.to_mut())?;
            }
        }
        self.resume(interlocked)?;
        let (stages, strides) = (Vec::new(), Vec::new());
        Ok((Prepared { pipeline, imageblock_bytes, stages, strides, captures: false }, fragment))
    }

    /// Records all that comes before the draw's own command, but for vertex and index buffers.
    pub(super) fn bind_draw(&mut self, prepared: Prepared<'_>, raster: Raster<'_>) -> Result<()> {
        let Prepared { pipeline, imageblock_bytes, mut stages, strides, captures } = prepared;
        let (program, fixed) = (pipeline.program(), pipeline.fixed());
        let whole = [[0.0, 0.0, self.size[0] as f32, self.size[1] as f32]];
        let viewports = if raster.viewports.is_empty() { &whole } else { raster.viewports };
        check_viewports(viewports)?;
        let plans = stages.iter_mut().map(|(_, plan)| std::mem::take(&mut plan.specialization));
        let handle = pipeline.pipeline(Variant {
            state: raster.state,
            viewports: viewports.len() as u32,
            captures,
            specialization: plans.collect(),
            strides,
            imageblock_bytes,
        })?;
        let commands = &mut *self.commands;
        let stages = stages.iter().map(|(stage, plan)| (stage, &plan.table[..]));
        program.bind(&mut commands.frame, POINT, stages, &self.inputs)?;
        if program.fetches() {
            commands.wait_in_pass(&FETCH);
        } else if !program.interlocked_colors().is_empty() {
            commands.wait_in_pass(&INTERLOCKED_FETCH);
        }

        let scissor = vk::Extent2D { width: self.size[0], height: self.size[1] }.into();
        let scissors = vec![scissor; viewports.len()];
        // Metal's Y points up and Vulkan's down, so a viewport is turned over unless the shader is.
        let viewports = viewports.iter().map(|&[x, y, width, height]| {
            let (y, height) = if fixed.flip_viewport { (y + height, -height) } else { (y, height) };
            vk::Viewport { x, y, width, height, min_depth: 0.0, max_depth: 1.0 }
        });
        let (raw, recording) = (&commands.shared.gpu.raw, commands.frame.commands);
        // SAFETY: the pipeline fits the pass, and has this many viewports.
        unsafe {
            raw.cmd_bind_pipeline(recording, POINT, handle);
            raw.cmd_set_viewport(recording, 0, &viewports.collect::<Vec<_>>());
            raw.cmd_set_scissor(recording, 0, &scissors);
            // A pipeline that draws nothing has no stencil state to set.
            if !fixed.rasterizer_discard && !captures {
                let faces = vk::StencilFaceFlags::FRONT_AND_BACK;
                raw.cmd_set_stencil_reference(recording, faces, raster.stencil_reference.into());
            }
        }
        Ok(())
    }
}
