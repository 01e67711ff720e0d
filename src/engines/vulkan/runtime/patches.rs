//! Draws of patches.

use super::bound::Bound;
use super::buffer::Buffer;
use super::draw::Raster;
use super::pass::Pass;
use super::render::{Drawn, RenderPipeline};
use super::render_state::DrawState;
use crate::error::Result;
use crate::interface::{PatchDraw, PatchState};

/// How many patches and instances to draw.
#[derive(Clone, Copy, Debug)]
pub enum PatchCounts<'a> {
    /// These.
    Direct {
        /// The patches.
        patches: u32,
        /// The number of the first patch.
        first_patch: u32,
        /// The instances.
        instances: u32,
        /// The number of the first instance.
        base_instance: u32,
    },
    /// Those of the `MTLDrawPatchIndirectArguments` at the start of a buffer when the draw runs.
    Indirect(&'a Buffer),
}

/// One draw of patches.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PatchCall<'a> {
    /// What the post-tessellation function is given. Its buffers hold the attributes too.
    pub vertex: &'a Bound,
    /// What the fragment function is given.
    pub fragment: &'a Bound,
    /// How much to draw.
    pub counts: PatchCounts<'a>,
    /// The control points of each patch. With `None`, those that the function declares.
    pub control_points: Option<u32>,
    /// Metal's factor buffer: for each patch, `half` factors of its edges and then of its inside.
    pub factors: &'a Buffer,
    /// The bytes from one instance's factors to the next's.
    pub instance_stride: u32,
    /// What the factors are multiplied by, if the pipeline scales them.
    pub scale: f32,
    /// The 32-bit numbers of the patches to draw, unless they come in order.
    pub patch_indices: Option<&'a Buffer>,
    /// The control points of each patch, if the pipeline takes indices of those.
    pub control_point_indices: Option<&'a Buffer>,
    /// The culling, the blending and the tests. Its primitive is ignored.
    pub state: DrawState,
    /// X, Y, width and height of each viewport, from the top left. None means the whole pass.
    pub viewports: &'a [[f32; 4]],
    /// The stencil reference, unless the fragment function gives one.
    pub stencil_reference: u8,
}

impl<'a> PatchCall<'a> {
    /// One instance of this many patches, without indices.
    pub fn new(vertex: &'a Bound, fragment: &'a Bound, factors: &'a Buffer, patches: u32) -> Self {
        Self {
            vertex,
            fragment,
            counts: PatchCounts::Direct { patches, first_patch: 0, instances: 1, base_instance: 0 },
            control_points: None,
            factors,
            instance_stride: 0,
            scale: 1.0,
            patch_indices: None,
            control_point_indices: None,
            state: DrawState::default(),
            viewports: &[],
            stencil_reference: 0,
        }
    }

    /// The same as a plan takes it. An indirect draw has no patches there.
    fn encoded(&self, state: &PatchState) -> PatchDraw {
        let control_points = self.control_points.or(state.patch.control_points).unwrap_or(0);
        let indirect = PatchDraw {
            instance_stride: self.instance_stride,
            scale: self.scale,
            patch_index_bytes: self.patch_indices.map(Buffer::len),
            control_point_index_bytes: self.control_point_indices.map(Buffer::len),
            ..PatchDraw::new(control_points, 0, self.factors.len())
        };
        match self.counts {
            PatchCounts::Direct { patches, first_patch, instances, base_instance } => {
                PatchDraw { patches, first_patch, instances, base_instance, ..indirect }
            }
            PatchCounts::Indirect(_) => indirect,
        }
    }
}

impl Pass<'_> {
    /// Draws patches, as Metal's `drawPatches` and `drawIndexedPatches` do.
    ///
    /// # Errors
    /// As [`Self::draw`] and [`PatchState::plan`], and if the pipeline draws no patches.
    pub fn draw_patches(&mut self, pipeline: &RenderPipeline, call: &PatchCall<'_>) -> Result<()> {
        let &PatchCall { fragment, state, viewports, stencil_reference, .. } = call;
        let (mut prepared, fragment) = self.start_draw(pipeline, Drawn::Patches, fragment)?;
        let patch_state = pipeline.fixed().patches.expect("the pipeline draws patches");
        let (encoded, mut control) = (call.encoded(&patch_state), Bound::new());
        control
            .buffer(PatchState::FACTORS, call.factors)
            .buffer(PatchState::PATCH_INDICES, call.patch_indices)
            .buffer(PatchState::CONTROL_POINT_INDICES, call.control_point_indices)
            .bytes(PatchState::PARAMETERS, &patch_state.plan(&encoded)?);
        let PatchDraw { patches, first_patch, instances, base_instance, .. } = encoded;
        let indirect = match call.counts {
            PatchCounts::Indirect(buffer) => Some(self.commands.indirect_words(buffer, 4)?),
            PatchCounts::Direct { .. } if patches == 0 || instances == 0 => return Ok(()),
            PatchCounts::Direct { .. } => None,
        };
        let nothing = Bound::new();
        prepared.plan_rest(self.commands, &[&nothing, &control, call.vertex, &fragment])?;
        self.bind_draw(prepared, Raster { state, viewports, stencil_reference })?;

        let (raw, recording) = (&self.commands.shared.gpu.raw, self.commands.frame.commands);
        // SAFETY: the pipeline is bound and takes no vertex buffer, and the counts have been checked.
        unsafe {
            match indirect {
                Some(it) => raw.cmd_draw_indirect(recording, it.handle, it.bound.offset, 1, 0),
                None => raw.cmd_draw(recording, patches, instances, first_patch, base_instance),
            }
        }
        Ok(())
    }
}
