//! Runs the threadgroups of an object function and of a mesh function, and collects what each gives.

use super::assembly::{Assembled, Batch, Outputs, check_vertex_count};
use crate::air::{BuiltIn, Io, Mesh, Role};
use crate::engines::launch::{Draw, Launch, Meshes};
use crate::engines::reference::binding::BoundArguments;
use crate::engines::reference::cell::Cell;
use crate::engines::reference::cell::{ADDRESS, PLACED};
use crate::engines::reference::geometry::MeshMember;
use crate::engines::reference::machine::Machine;
use crate::engines::reference::objects::{Byte, Object, ObjectKind, gather};
use crate::engines::reference::simdgroup::Simdgroup;
use crate::error::{Error, Result};
use crate::interface::{MeshGrid, MeshLaunch};

/// The most bytes that Metal allows a payload.
pub const PAYLOAD_BYTES: u32 = 16384;
/// The most threadgroups of either function in one draw.
const MOST_THREADGROUPS: u64 = 1 << 20;
/// The most scalars of one member of a mesh.
const MOST_SCALARS: u64 = 1 << 16;
/// The most bytes of all the payloads of one draw.
const MOST_PAYLOAD_BYTES: usize = 1 << 24;

/// What one threadgroup of an object function leaves.
pub struct Launched {
    pub threadgroups: [Cell; 3],
    /// As far as it was used.
    pub payload: Vec<Byte>,
}

pub fn meshes_of<'d>(draw: &'d Draw, name: &str) -> Result<&'d Meshes> {
    match &draw.meshes {
        Some(meshes) if meshes.launch.grid == MeshGrid::Indirect => {
            Err(Error::usage("the reference engine takes no indirect grid of meshes"))
        }
        Some(meshes) => Ok(meshes),
        None => Err(Error::usage(format!("`{name}` draws meshes, and the draw has none"))),
    }
}

impl Machine<'_> {
    /// A scalar of such an object, which is undefined where nothing has been set.
    fn scalar_of(&self, object: usize, index: usize, width: u32) -> Cell {
        let size = width as usize / 8;
        let bytes = self.objects[object].bytes.get(index * size..(index + 1) * size);
        bytes.map_or(Cell::undefined(width), |bytes| gather(bytes, width))
    }

    /// Stands for a threadgroup that has ended, in a report.
    pub(super) fn idle_group(&self, threadgroup: u32) -> Simdgroup {
        let mut group = Simdgroup::default();
        (group.width, group.threadgroup) = (self.code.width, threadgroup);
        group
    }

    /// The value of a scalar that decides what is drawn, once a threadgroup has ended.
    fn decided(&mut self, threadgroup: u32, cell: Cell, verb: &str) -> Result<u32> {
        self.report.decision_taint |= cell.taint;
        if cell.plain(32).unknown != 0 {
            self.uncertain_control(&self.idle_group(threadgroup), 0, cell, verb)?;
        }
        Ok(cell.bits as u32)
    }

    /// Makes this the next grid, unless the draw then has too many threadgroups.
    fn next_grid(&mut self, (threads, threadgroup): ([u32; 3], [u32; 3])) -> Result<()> {
        self.set_grid(threads, threadgroup)?;
        self.grid.first = self.calls;
        let count = u64::from(self.calls) + u64::from(self.grid.threadgroups());
        if count > MOST_THREADGROUPS {
            return Err(Error::limit(format!(
                "the draw has {count} threadgroups or more; the reference engine runs {MOST_THREADGROUPS}"
            )));
        }
        self.calls = count as u32;
        Ok(())
    }

    /// The size of the payload that the function declares.
    pub fn declared_payload(&self) -> Option<u32> {
        self.code.entry.arguments.iter().find_map(|argument| match &argument.role {
            Role::Payload(it) => Some(it.bytes.or(it.element_bytes).unwrap_or(PAYLOAD_BYTES)),
            _ => None,
        })
    }

    /// Runs an object function. Gives what each threadgroup launches, in order, unless that is nothing.
    pub(super) fn shade_objects(
        &mut self,
        meshes: &Meshes,
        launch: &Launch,
    ) -> Result<Vec<Launched>> {
        let bytes = match meshes.payload_bytes {
            0 => self.declared_payload().unwrap_or(0),
            given => given,
        };
        if bytes > PAYLOAD_BYTES {
            let message =
                format!("the payload has {bytes} bytes, and Metal allows {PAYLOAD_BYTES}");
            return Err(Error::usage(message));
        }
        self.mesh.payload = self.add_shared("the payload".into(), Vec::new(), bytes as usize);
        self.mesh.size = self.add_shared("the mesh grid".into(), vec![Byte::given(0, 0); 12], 12);
        self.next_grid(meshes.launch.first_stage(true)?)?;
        let (bound, mut all, mut kept) = (self.bind(launch)?, Vec::new(), 0);
        self.run_grid(&bound, |machine, threadgroup| {
            let threadgroups = [0, 1, 2].map(|it| machine.scalar_of(machine.mesh.size, it, 32));
            for side in threadgroups {
                machine.decided(threadgroup, side, "launches a grid whose size is")?;
            }
            if threadgroups.iter().all(|it| it.bits != 0) {
                let payload = machine.objects[machine.mesh.payload].bytes.clone();
                kept += payload.len();
                all.push((threadgroup, Launched { threadgroups, payload }));
            }
            match kept {
                ..=MOST_PAYLOAD_BYTES => Ok(()),
                _ => Err(Error::limit(format!(
                    "the payloads have {kept} bytes or more; the reference engine keeps {MOST_PAYLOAD_BYTES}"
                ))),
            }
        })?;
        all.sort_by_key(|it| it.0);
        Ok(all.into_iter().map(|it| it.1).collect())
    }

    /// Runs a mesh function, for what an object function has launched or else for the draw's own grid.
    pub(super) fn shade_meshes(
        &mut self,
        meshes: &Meshes,
        launch: &Launch,
        launched: Option<&[Launched]>,
    ) -> Result<Vec<Batch>> {
        let (sizes, mut batches) = (meshes.launch, Vec::new());
        let payload = Object::new(ObjectKind::Constant, "the payload".into(), Vec::new(), false);
        self.mesh.payload = self.objects.len();
        self.objects.push(Object { capacity: PAYLOAD_BYTES as usize, ..payload });
        let bound = self.bind_mesh(sizes, launch)?;
        let Some(launched) = launched else {
            self.run_meshes(sizes, &bound, &mut batches)?;
            return Ok(batches);
        };
        for Launched { threadgroups, payload } in launched {
            // Each function has addresses of its own here.
            if payload.iter().any(|it| it.taint & (ADDRESS | PLACED) != 0) {
                return Err(Error::unsupported("a pointer in a payload, in the reference engine"));
            }
            self.objects[self.mesh.payload].bytes.clone_from(payload);
            let grid = MeshGrid::Threadgroups(threadgroups.map(|it| it.bits as u32));
            self.run_meshes(MeshLaunch { grid, ..sizes }, &bound, &mut batches)?;
        }
        Ok(batches)
    }

    /// Makes the objects of the mesh, and binds the function's memory.
    pub(super) fn bind_mesh(
        &mut self,
        sizes: MeshLaunch,
        launch: &Launch,
    ) -> Result<BoundArguments> {
        // The threadgroup is checked even if no grid is launched.
        self.set_grid(sizes.mesh_threadgroup, sizes.mesh_threadgroup)?;
        self.check_outputs()?;
        let Some(Mesh { topology, max_vertices, max_primitives }) = self.code.entry.mesh else {
            return self.bind(launch);
        };
        let scalars = |count: u32, parts: u32| match u64::from(count) * u64::from(parts) {
            scalars @ ..=MOST_SCALARS => Ok(scalars as usize),
            scalars => Err(Error::limit(format!(
                "a member of the mesh has {scalars} scalars; the reference engine takes {MOST_SCALARS}"
            ))),
        };
        let zero = vec![Byte::given(0, 0); 4];
        self.mesh.size = self.add_shared("the count of the mesh's primitives".into(), zero, 4);
        let corners = scalars(max_primitives, topology.corners())?;
        self.mesh.indices = self.add_shared("the mesh's indices".into(), Vec::new(), corners);
        scalars(max_vertices, 1)?;
        for (place, output, io) in self.ports(&self.code.entry.outputs) {
            let parts = match io {
                Io::BuiltIn(BuiltIn::ClipDistance, it) => it.clip_distances.unwrap_or(1),
                _ => 4,
            };
            let count = if output.per_primitive { max_primitives } else { max_vertices };
            let name = format!("the mesh's `{}` (in 32-bit scalars, {parts} each)", output.name);
            let object = self.add_shared(name, Vec::new(), 4 * scalars(count, parts)?);
            self.mesh.members.push(MeshMember { place, object, parts });
        }
        self.bind(launch)
    }

    /// Runs one grid of a mesh function, and adds the mesh of each threadgroup in order.
    pub(super) fn run_meshes(
        &mut self,
        sizes: MeshLaunch,
        bound: &BoundArguments,
        batches: &mut Vec<Batch>,
    ) -> Result<()> {
        self.next_grid(sizes.first_stage(false)?)?;
        let mut all = Vec::new();
        self.run_grid(bound, |machine, threadgroup| {
            let Some(mesh) = machine.code.entry.mesh else { return Ok(()) };
            let batch = machine.collect_mesh(mesh, threadgroup)?;
            machine.mesh.drawn += batch.vertices.len().max(batch.primitives.len()) as u64;
            all.extend((!batch.primitives.is_empty()).then_some((threadgroup, batch)));
            check_vertex_count(machine.mesh.drawn)
        })?;
        all.sort_by_key(|it| it.0);
        batches.extend(all.into_iter().map(|it| it.1));
        Ok(())
    }

    /// The mesh that a threadgroup has just made.
    fn collect_mesh(&mut self, mesh: Mesh, threadgroup: u32) -> Result<Batch> {
        let Mesh { topology, max_vertices, max_primitives } = mesh;
        let (each, mut primitives) = (topology.corners() as usize, Vec::new());
        let count = self.scalar_of(self.mesh.size, 0, 32);
        let count = self.decided(threadgroup, count, "ends with a count of primitives that is")?;
        for index in 0..count.min(max_primitives) as usize {
            let own = self.mesh_outputs(true, index);
            if let Some(&culled) = own.built_in(BuiltIn::PrimitiveCulled).first()
                && self.decided(threadgroup, culled, "ends with a primitive that is culled by")?
                    != 0
            {
                continue;
            }
            let mut corners = [0; 3];
            for (corner, vertex) in corners.iter_mut().enumerate() {
                let cell =
                    self.scalar_of(self.mesh.indices, each * index + corner.min(each - 1), 8);
                *vertex = self.decided(threadgroup, cell, "ends with an index that is")? as usize;
            }
            if corners.iter().all(|&it| it < max_vertices as usize) {
                let open = Cell { bits: index as u64, ..Cell::undefined(32) };
                let id = own.built_in(BuiltIn::PrimitiveId).first().copied().unwrap_or(open);
                primitives.push(Assembled { corners, id, own });
            }
        }
        let used = primitives.iter().flat_map(|it| it.corners).max().map_or(0, |last| last + 1);
        let vertices = (0..used).map(|index| self.mesh_outputs(false, index)).collect();
        self.steps += ((used + primitives.len()) * self.mesh.members.len()) as u64;
        Ok(Batch { topology, vertices, primitives })
    }

    /// The members of one vertex or one primitive.
    fn mesh_outputs(&self, per_primitive: bool, index: usize) -> Outputs {
        let mut outputs = Outputs::default();
        for &MeshMember { place, object, parts } in &self.mesh.members {
            let (output, parts) = (&self.code.entry.outputs[place], parts as usize);
            if let (Role::Io(io), true) = (&output.role, output.per_primitive == per_primitive) {
                let cells = (0..parts).map(|it| self.scalar_of(object, index * parts + it, 32));
                outputs.add(io, cells.collect());
            }
        }
        outputs
    }
}
