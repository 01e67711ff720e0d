//! Records one [`Draw`] as a call of the runtime: of vertices, of patches or of meshes.

use crate::engines::launch::{Draw, Patches};
use crate::engines::vulkan::runtime::{
    Bound, Buffer, Counts, DrawCall, DrawState, Indices, MeshCall, Pass, PatchCall, PatchCounts,
    RenderPipeline, Runtime,
};
use crate::error::{Error, Result};

/// A draw whose pipeline and memory are on the device.
pub struct Call<'a> {
    pub runtime: &'a Runtime,
    pub pipeline: &'a RenderPipeline,
    /// What the object function is given, the vertex or mesh function, and the fragment function.
    pub bound: [&'a Bound; 3],
    /// Takes the vertices, in place of drawing them.
    pub capture: Option<&'a Buffer>,
}

impl Call<'_> {
    pub fn record(&self, pass: &mut Pass<'_>, draw: &Draw) -> Result<()> {
        let [object, mesh, fragment] = self.bound;
        match (&draw.patches, &draw.meshes) {
            (None, None) => self.record_vertices(pass, draw),
            (Some(patches), None) => self.record_patches(pass, draw, patches),
            (None, Some(meshes)) => pass.draw_meshes(
                self.pipeline,
                &MeshCall {
                    state: draw_state(draw),
                    viewports: &draw.viewports,
                    stencil_reference: draw.stencil_reference,
                    ..MeshCall::new(object, mesh, fragment, meshes.launch)
                },
            ),
            (Some(_), Some(_)) => Err(Error::usage("a draw has patches or meshes, and not both")),
        }
    }

    fn record_vertices(&self, pass: &mut Pass<'_>, draw: &Draw) -> Result<()> {
        let ([_, vertex, fragment], indices) = (self.bound, self.indices(&draw.indices, 32)?);
        let Draw { instances, base_vertex, base_instance, stencil_reference, .. } = *draw;
        let vertices = draw.indices.as_ref().map_or(draw.vertices, |indices| indices.len() as u32);
        let call = DrawCall {
            vertex,
            fragment,
            counts: Counts::Direct { vertices, base_vertex, instances, base_instance },
            indices: indices.as_ref().map(Indices::U32),
            state: draw_state(draw),
            viewports: &draw.viewports,
            stencil_reference,
            capture: self.capture,
        };
        pass.draw(self.pipeline, &call)
    }

    fn record_patches(&self, pass: &mut Pass<'_>, draw: &Draw, patches: &Patches) -> Result<()> {
        let [_, vertex, fragment] = self.bound;
        let Draw { instances, base_instance, stencil_reference, .. } = *draw;
        let Patches { count, first, control_points, instance_stride, scale, .. } = *patches;
        let bits = patches.tessellation.index_bits.unwrap_or(32);
        let patch_indices = self.indices(&patches.patch_indices, 32)?;
        let control_point_indices = self.indices(&patches.control_point_indices, bits)?;
        let call = PatchCall {
            vertex,
            fragment,
            counts: PatchCounts::Direct {
                patches: count,
                first_patch: first,
                instances,
                base_instance,
            },
            control_points,
            factors: &self.runtime.buffer_with(&patches.factors)?,
            instance_stride,
            scale,
            patch_indices: patch_indices.as_ref(),
            control_point_indices: control_point_indices.as_ref(),
            state: draw_state(draw),
            viewports: &draw.viewports,
            stencil_reference,
        };
        pass.draw_patches(self.pipeline, &call)
    }

    /// A buffer of some indices, of 16 or else 32 bits each.
    fn indices(&self, indices: &Option<Vec<u32>>, bits: u32) -> Result<Option<Buffer>> {
        let Some(indices) = indices else { return Ok(None) };
        let size = if bits == 16 { 2 } else { 4 };
        let bytes = indices.iter().flat_map(|it| it.to_le_bytes().into_iter().take(size));
        self.runtime.buffer_with(&Vec::from_iter(bytes)).map(Some)
    }
}

fn draw_state(draw: &Draw) -> DrawState {
    let Draw { primitive, cull, counter_clockwise, blend, depth_test, stencil_test, .. } = *draw;
    DrawState {
        primitive,
        cull,
        counter_clockwise,
        blend,
        depth_test,
        writes_depth: true,
        stencil_test,
    }
}
