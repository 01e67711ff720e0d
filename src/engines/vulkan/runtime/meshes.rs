//! Draws of meshes.

use super::binding::Stage;
use super::bound::Bound;
use super::buffer::Buffer;
use super::draw::Raster;
use super::pass::Pass;
use super::render::{Drawn, RenderPipeline};
use super::render_state::DrawState;
use crate::air::Stage as Kind;
use crate::error::{Error, Result};
use crate::interface::{MeshDraw, MeshGrid, MeshLaunch};

/// One draw of meshes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MeshCall<'a> {
    /// What the object function is given, if the pipeline has one.
    pub object: &'a Bound,
    /// What the mesh function is given.
    pub mesh: &'a Bound,
    /// What the fragment function is given.
    pub fragment: &'a Bound,
    /// The grid and the threadgroups.
    pub launch: MeshLaunch,
    /// For [`MeshGrid::Indirect`], a buffer that starts with three 32-bit counts of threadgroups when
    /// the draw runs. They must be within the device's limits.
    pub counts: Option<&'a Buffer>,
    /// The culling, the blending and the tests. Its primitive is ignored.
    pub state: DrawState,
    /// X, Y, width and height of each viewport, from the top left. None means the whole pass.
    pub viewports: &'a [[f32; 4]],
    /// The stencil reference, unless the fragment function gives one.
    pub stencil_reference: u8,
}

impl<'a> MeshCall<'a> {
    /// A draw with no culling, blending or test.
    pub fn new(
        object: &'a Bound,
        mesh: &'a Bound,
        fragment: &'a Bound,
        launch: MeshLaunch,
    ) -> Self {
        let (counts, state) = (None, DrawState::default());
        Self { object, mesh, fragment, launch, counts, state, viewports: &[], stencil_reference: 0 }
    }
}

impl Pass<'_> {
    /// Draws meshes, as Metal's `drawMeshThreadgroups` and `drawMeshThreads` do.
    ///
    /// # Errors
    /// As [`Self::draw`] and [`MeshLaunch::plan`]. Also if the pipeline draws no meshes, or the call
    /// has only one of an indirect grid and a buffer of counts.
    pub fn draw_meshes(&mut self, pipeline: &RenderPipeline, call: &MeshCall<'_>) -> Result<()> {
        let &MeshCall { fragment, launch, state, viewports, stencil_reference, .. } = call;
        let (mut prepared, fragment) = self.start_draw(pipeline, Drawn::Meshes, fragment)?;
        if call.counts.is_some() != (launch.grid == MeshGrid::Indirect) {
            return Err(Error::usage(
                "a draw has a buffer of counts exactly if its grid is indirect",
            ));
        }
        let indirect = call.counts.map(|it| self.commands.indirect_words(it, 3)).transpose()?;
        let program = pipeline.program();
        let shared = &program.runtime.shared;
        let mut stage = |kind: Kind, bound| {
            let module = program.modules.iter().find(|it| it.reflection.stage == kind);
            module.map(|it| Stage::new(shared, &mut self.commands.frame, it, bound)).transpose()
        };
        let object = stage(Kind::Object, call.object)?;
        let mesh = stage(Kind::Mesh, call.mesh)?.expect("the pipeline draws meshes");
        let plan = launch.plan(
            object.as_ref().map(|object| (object.reflection(), object)),
            (mesh.reflection(), &mesh),
            &shared.gpu.limits,
        )?;
        if plan.draws.is_empty() {
            return Ok(());
        }
        prepared.stages.extend(object.zip(plan.object).into_iter().chain([(mesh, plan.mesh)]));
        prepared.plan_rest(self.commands, &[&fragment])?;
        self.bind_draw(prepared, Raster { state, viewports, stencil_reference })?;

        let (calls, frame) = (&shared.gpu.meshes, &self.commands.frame);
        for MeshDraw { groups: [x, y, z], push_constants } in plan.draws {
            program.push_words(frame, &push_constants);
            // SAFETY: the pipeline is bound, so the device has meshes. The plan keeps within its
            // limits, and the counts have been checked.
            unsafe {
                match indirect {
                    Some(it) => calls.cmd_draw_mesh_tasks_indirect(
                        frame.commands,
                        it.handle,
                        it.bound.offset,
                        1,
                        0,
                    ),
                    None => calls.cmd_draw_mesh_tasks(frame.commands, x, y, z),
                }
            }
        }
        Ok(())
    }
}
