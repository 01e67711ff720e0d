//! Runs a post-tessellation function for each point of each patch.

use super::assembly::{Assembled, Batch, check_vertex_count};
use super::tessellator::tessellate;
use crate::air::{BuiltIn, Patch, Topology};
use crate::engines::launch::{Draw, Launch, Patches};
use crate::engines::reference::cell::{Cell, POSITION};
use crate::engines::reference::geometry::CurrentPatch;
use crate::engines::reference::machine::Machine;
use crate::error::{Error, Result};
use crate::ir::Float;

/// The factors of a patch, by its number in the draw. The draw has been checked to have them.
fn factors(patches: &Patches, patch: Patch, number: u32, instance: u32) -> Vec<f64> {
    let (step, bytes) = (patches.tessellation.step, patch.domain.factor_bytes() as usize);
    let start = usize::from(step.is_per_patch()) * number as usize * bytes
        + usize::from(step.is_per_instance())
            * instance as usize
            * patches.instance_stride as usize;
    let halves = patches.factors[start..][..bytes].chunks(2);
    halves.map(|it| Float::Half.decode(u16::from_le_bytes([it[0], it[1]]).into())).collect()
}

/// Which value of its attributes each control point of a patch has.
fn control_points(patches: &Patches, count: u32, id: u32) -> Result<Vec<u32>> {
    let places = (0..count).map(|point| u64::from(id) * u64::from(count) + u64::from(point));
    let Some(indices) = &patches.control_point_indices else {
        return Ok(places.map(|it| it.min(u32::MAX.into()) as u32).collect());
    };
    let index = |place: u64| {
        indices.get(place as usize).copied().ok_or_else(|| {
            let (needed, given) = ((u64::from(id) + 1) * u64::from(count), indices.len());
            Error::usage(format!(
                "patch {id} needs {needed} indices of control points, and the draw has {given}"
            ))
        })
    };
    places.map(index).collect()
}

impl Machine<'_> {
    /// The triangles of each patch of each instance.
    pub(super) fn shade_patches(&mut self, draw: &Draw, launch: &Launch) -> Result<Vec<Batch>> {
        let (Some(patches), Some(patch)) = (&draw.patches, self.code.entry.patch) else {
            let name = &self.code.entry.name;
            return Err(Error::usage(format!("`{name}` takes patches, and the draw has none")));
        };
        let (points, state) = (patches.encoded(draw, patch)?.control_points, &patches.tessellation);
        let scale = if state.is_scaled { half::f16::from_f32(patches.scale).to_f64() } else { 1.0 };
        let function = self.bind_vertex_function(launch)?;
        // A patch that is discarded counts as one vertex.
        let mut vertex_count = u64::from(patches.count.max(1)) * u64::from(draw.instances);
        check_vertex_count(vertex_count)?;
        let mut batches = Vec::new();
        for instance in (0..draw.instances).map(|it| it.wrapping_add(draw.base_instance)) {
            for ordinal in 0..patches.count {
                let number = patches.first.wrapping_add(ordinal);
                let factors = factors(patches, patch, number, instance);
                let cut = tessellate(patch.domain, &factors, scale, state);
                if cut.triangles.is_empty() {
                    continue;
                }
                vertex_count += cut.points.len() as u64 - 1;
                check_vertex_count(vertex_count)?;
                let id = patches.patch_indices.as_ref().map_or(number, |it| it[number as usize]);
                let control_points = control_points(patches, points, id)?;
                let attributes = draw.attributes.clone();
                self.patch = Some(CurrentPatch { attributes, instance, control_points });
                let mut vertices = Vec::new();
                for point in cut.points {
                    let [u, v, w] = point.map(|it| it.round(Float::Single, POSITION));
                    let own = |which| match which {
                        BuiltIn::PatchId => Some([Cell::exact(id.into()).tainted(POSITION); 4]),
                        BuiltIn::PositionInPatch => Some([u, v, w, w]),
                        _ => None,
                    };
                    vertices.push(self.shade_vertex(draw, &function, [id, instance], own)?);
                }
                let primitives = cut.triangles.iter().map(|&it| Assembled::new(it, ordinal));
                let (topology, primitives) = (Topology::Triangles, primitives.collect());
                batches.push(Batch { topology, vertices, primitives });
            }
        }
        Ok(batches)
    }
}
