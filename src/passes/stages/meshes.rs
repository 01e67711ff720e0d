//! Declares the outputs of a mesh or an object function, which calls set and no result holds.

use super::built_ins::CLIP_DISTANCES;
use super::io::StageIo;
use super::ports::{declared_port, variable};
use crate::air::{Argument, Io, Mesh, Numeric, Role, Stage, Topology};
use crate::error::{Error, Result};
use crate::interface::{BuiltIn, Port};
use crate::ir::{Builder, Extent, VariableData};
use crate::passes::facts::{MeshMember, MeshVariables};
use crate::passes::formula::wide::wide_type;
use crate::passes::threads::state::shared_words;
use spirv::{BuiltIn as Native, Decoration, StorageClass};

impl StageIo<'_> {
    pub(super) fn mesh_outputs(&mut self, b: &mut Builder<'_>) -> Result<()> {
        let (entry, mut variables) = (self.entry, MeshVariables::default());
        let takes_grid = |it: &Argument| matches!(it.role, Role::MeshGrid);
        if entry.stage == Stage::Object && entry.arguments.iter().any(takes_grid) {
            variables.counts = Some(shared_words(b, "mesh_grid", Extent::Cells(3)));
        }
        if let Some(mesh) = entry.mesh {
            self.options.target.limits.meshes.check_counts(mesh).map_err(|it| it.at(entry.loc))?;
            let corners = (mesh.max_primitives * mesh.topology.corners()).max(1);
            variables.counts = Some(shared_words(b, "primitive_count", Extent::Cells(1)));
            variables.indices = Some(shared_words(b, "indices", Extent::Cells(corners)));
            variables.is_drawn = mesh.max_vertices > 0
                && mesh.max_primitives > 0
                && self.options.pipeline.as_ref().is_none_or(|it| it.state.rasterization);
            for output in &entry.outputs {
                let is_kept = variables.is_drawn && self.decided.is_enabled(output);
                let member = is_kept.then(|| self.member(b, mesh, output, &mut variables));
                let member = member.transpose().map_err(|error| error.at(output.loc))?;
                variables.members.push(member.flatten());
            }
            variables.needs_point_size = variables.is_drawn
                && mesh.topology == Topology::Points
                && !self.ports.outputs.contains(&BuiltIn::PointSize);
        }
        self.ports.mesh = Some(variables);
        Ok(())
    }

    /// Declares a member of the vertices or the primitives, unless nothing reads it.
    fn member(
        &mut self,
        b: &mut Builder<'_>,
        mesh: Mesh,
        output: &Argument,
        variables: &mut MeshVariables,
    ) -> Result<Option<MeshMember>> {
        let extent = Extent::Cells(if output.per_primitive {
            mesh.max_primitives
        } else {
            mesh.max_vertices
        });
        let (mut data, numeric) = match &output.role {
            Role::Io(Io::Varying { link, .. }) => {
                let location = self.locations.get(link.as_str()).copied();
                let port =
                    Port { name: link.clone(), ..declared_port(b, output, location.unwrap_or(0))? };
                if location.is_none() {
                    self.ports.dropped_varyings.push(port);
                    return Ok(None);
                }
                let declared = (variable(b, &port, StorageClass::Output), port.numeric);
                self.ports.varyings.push(port);
                declared
            }
            &Role::Io(Io::BuiltIn(built_in, qualifiers)) => {
                if self.ports.outputs.contains(&built_in) {
                    let attribute = &output.attribute;
                    return Err(Error::unsupported(format!("a second `{attribute}` in a mesh")));
                }
                let (native, numeric, lanes) = match (built_in, output.per_primitive) {
                    (BuiltIn::PointSize, false) if mesh.topology != Topology::Points => {
                        return Ok(None);
                    }
                    (BuiltIn::Position, false) => (Native::Position, Numeric::Float, 4),
                    (BuiltIn::PointSize, false) => (Native::PointSize, Numeric::Float, 1),
                    (BuiltIn::ClipDistance, false) => (Native::ClipDistance, Numeric::Float, 1),
                    (BuiltIn::PrimitiveId, true) => (Native::PrimitiveId, Numeric::Sint, 1),
                    (BuiltIn::RenderTargetArrayIndex, true) => (Native::Layer, Numeric::Sint, 1),
                    (BuiltIn::ViewportArrayIndex, true) => {
                        (Native::ViewportIndex, Numeric::Sint, 1)
                    }
                    (BuiltIn::PrimitiveCulled, true) => {
                        self.ports.outputs.push(built_in);
                        let variable = *variables.culled.insert(shared_words(b, "culled", extent));
                        return Ok(Some(MeshMember {
                            variable,
                            numeric: Numeric::Uint,
                            is_flipped: false,
                        }));
                    }
                    _ => return Err(self.misplaced(output, "give")),
                };
                let mut cell = wide_type(b, numeric, lanes);
                if built_in == BuiltIn::ClipDistance {
                    let count = qualifiers.clip_distances.unwrap_or(1);
                    if !(1..=CLIP_DISTANCES).contains(&count) {
                        let message =
                            format!("{count} clip distances are not from 1 to {CLIP_DISTANCES}");
                        return Err(Error::malformed(message));
                    }
                    cell = b.module.types.array(cell, count.into());
                }
                let mut data = VariableData::new("", StorageClass::Output, cell, extent)
                    .decorated(Decoration::BuiltIn, Some(native as u32));
                data.decorations
                    .extend(qualifiers.invariant.then_some((Decoration::Invariant, None)));
                self.ports.outputs.push(built_in);
                (data, numeric)
            }
            Role::Refused(error) => return Err(error.clone()),
            _ => return Err(self.misplaced(output, "give")),
        };
        data.decorations
            .extend(output.per_primitive.then_some((Decoration::PerPrimitiveEXT, None)));
        let is_position = matches!(output.role, Role::Io(Io::BuiltIn(BuiltIn::Position, _)));
        let variable = b.module.variables.push(VariableData { extent, pinned: true, ..data });
        Ok(Some(MeshMember { variable, numeric, is_flipped: is_position && self.options.flip_y }))
    }
}
