//! Binds acceleration structures, and finds all that a ray may hit in one.

use super::search::{Candidate, Placed, Ray};
use super::shapes::{Line, meet_box, meet_triangle};
use super::state::{Primitives, Scene};
use super::vectors::Transform;
use crate::air::rays::RayPrimitive;
use crate::air::rays::records::instance::{COUNTER_CLOCKWISE, NO_CULLING, NOT_OPAQUE, OPAQUE};
use crate::engines::launch::{Geometry, Instance, Shapes, Structure};
use crate::engines::reference::addresses::address;
use crate::engines::reference::cell::Cell;
use crate::engines::reference::machine::Machine;
use crate::engines::reference::objects::{Object, ObjectKind};
use crate::engines::reference::simdgroup::Simdgroup;
use crate::error::{Error, Result};
use std::rc::Rc;

/// The steps that testing one primitive or entering one instance counts as.
const TEST_STEPS: u64 = 16;
/// The most primitives that one ray may meet.
const MOST_CANDIDATES: usize = 1 << 14;
/// A ray that may hit more primitives than this, which it misses here, counts as unknown.
const MOST_NEAR_MISSES: usize = 32;

impl Scene {
    fn of_primitives(primitives: Rc<Primitives>) -> Rc<Self> {
        let placed = Rc::new(Placed { index: 0, instance: Instance::new(0), inverse: None });
        Rc::new(Self { has_instances: false, instances: vec![(placed, primitives)] })
    }
}

impl Ray {
    /// Whether a geometry of an instance counts as opaque; none if the ray culls it.
    fn opacity(
        &self,
        instance: &Instance,
        geometry: &Geometry,
        kind: RayPrimitive,
    ) -> Option<bool> {
        let is_opaque = match self.forced_opacity {
            1 => true,
            2 => false,
            _ if instance.options & OPAQUE != 0 => true,
            _ => instance.options & NOT_OPAQUE == 0 && geometry.opaque,
        };
        let is_culled = self.opacity_cull == if is_opaque { 1 } else { 2 };
        (self.kinds & kind as u32 != 0 && !is_culled).then_some(is_opaque)
    }
}

impl Machine<'_> {
    /// Makes the buffer of this index stand for a structure.
    pub fn bind_structure(&mut self, index: u32, structure: &Structure) -> Result<()> {
        let about = |error: Error| {
            Error::usage(format!("acceleration structure {index}: {}", error.message()))
        };
        structure.check().map_err(about)?;
        let object = self.open_buffer(index, "", false);
        self.objects[object].capacity = 0;
        let (structures, instances) = match structure {
            Structure::Primitives(geometries) => {
                self.add_primitives(object, geometries);
                return Ok(());
            }
            Structure::Instances { structures, instances } => (structures, instances),
        };
        let mut shown = Vec::new();
        for (number, geometries) in structures.iter().enumerate() {
            let object = self.add_constant(format!("structure {number} of buffer {index}"), &[]);
            shown.push(self.add_primitives(object, geometries));
        }
        let place = |(index, &instance): (u32, &Instance)| {
            let moves = instance.transform != Transform::IDENTITY;
            let inverse = moves.then(|| Transform::new(instance.transform).inverse());
            (
                Rc::new(Placed { index, instance, inverse }),
                shown[instance.structure as usize].clone(),
            )
        };
        let instances = (0..).zip(instances).map(place).collect();
        self.rays.scenes.insert(object, Rc::new(Scene { has_instances: true, instances }));
        Ok(())
    }

    fn add_primitives(&mut self, object: usize, geometries: &[Geometry]) -> Rc<Primitives> {
        let with_data = |(index, geometry): (usize, &Geometry)| {
            let name = format!("the primitive data of geometry {index}");
            let data = (!geometry.data.is_empty()).then(|| self.add_constant(name, &geometry.data));
            (geometry.clone(), data.map_or(0, address))
        };
        let geometries = geometries.iter().enumerate().map(with_data).collect();
        let primitives = Rc::new(Primitives { object, geometries });
        self.rays.scenes.insert(object, Scene::of_primitives(primitives.clone()));
        primitives
    }

    /// The structure that a handle stands for, if it is one. An inventor may make it up now, and is told
    /// whether it must have instances, where the call says so.
    pub(super) fn scene_at(
        &mut self,
        handle: Cell,
        has_instances: Option<bool>,
    ) -> Result<Option<Rc<Scene>>> {
        let (id, _) = self.place_of(handle);
        if let Some(&Object { kind: ObjectKind::Buffer(index), .. }) = self.objects.get(id)
            && !self.rays.scenes.contains_key(&id)
            && let Some(made) =
                self.inventor.as_mut().and_then(|it| it.structure(index, has_instances))
        {
            self.bind_structure(index, &made)?;
        }
        Ok(self.rays.scenes.get(&id).cloned())
    }

    /// The same, where a call needs a structure of one kind. It is none if the handle is null.
    pub(super) fn traced_scene(
        &mut self,
        handle: Cell,
        has_instances: bool,
    ) -> Result<Option<Rc<Scene>>> {
        let kind = |has_instances| if has_instances { "an instance" } else { "a primitive" };
        let found = match self.scene_at(handle, Some(has_instances))? {
            None if handle.bits == 0 => return Ok(None),
            Some(scene) if scene.has_instances == has_instances => return Ok(Some(scene)),
            Some(scene) => format!("{} one", kind(scene.has_instances)),
            None => "none".into(),
        };
        let object = self.objects.get(self.place_of(handle).0);
        Err(Error::usage(format!(
            "the shader takes {} as {} acceleration structure, and the launch gives {found}",
            object.map_or("an address that is in no buffer", |it| &it.name),
            kind(has_instances)
        )))
    }

    /// All that a ray may hit and does not cull, the nearest first. Also says whether that is all: of the
    /// primitives that it misses here and may hit on a device, only a few are kept.
    pub(super) fn candidates(
        &mut self,
        group: &Simdgroup,
        scene: &Scene,
        ray: &Ray,
    ) -> Result<(Vec<Candidate>, bool)> {
        let (mut all, mut near_misses) = (Vec::new(), 0);
        for (placed, primitives) in &scene.instances {
            self.spend(group, TEST_STEPS + primitives.geometries.len() as u64)?;
            if placed.instance.mask & ray.mask == 0 {
                continue;
            }
            let line = placed.inverse.map_or(ray.line, |it| Line {
                origin: it.point(ray.line.origin),
                direction: it.direction(ray.line.direction),
            });
            let options = placed.instance.options;
            let counter_clockwise = ray.counter_clockwise || options & COUNTER_CLOCKWISE != 0;
            for (index, (geometry, data)) in (0..).zip(&primitives.geometries) {
                let kind = match geometry.shapes {
                    Shapes::Triangles(_) => RayPrimitive::Triangle,
                    Shapes::Boxes(_) => RayPrimitive::BoundingBox,
                };
                let Some(is_opaque) = ray.opacity(&placed.instance, geometry, kind) else {
                    continue;
                };
                self.spend(group, TEST_STEPS * geometry.count() as u64)?;
                for primitive in 0..geometry.count() {
                    let meeting = match &geometry.shapes {
                        Shapes::Triangles(all) => meet_triangle(line, ray.range, all[primitive]),
                        Shapes::Boxes(all) => meet_box(line, ray.range, all[primitive]),
                    };
                    let Some(meeting) = meeting else { continue };
                    let is_triangle = kind == RayPrimitive::Triangle;
                    let is_front = is_triangle && meeting.is_clockwise != counter_clockwise;
                    let culls = is_triangle && options & NO_CULLING == 0;
                    if culls && ray.triangle_cull == if is_front { 1 } else { 2 } {
                        continue;
                    }
                    near_misses += usize::from(!meeting.is_hit.is_so);
                    if !meeting.is_hit.is_so && near_misses > MOST_NEAR_MISSES {
                        continue;
                    }
                    all.push(Candidate {
                        kind,
                        meeting,
                        placed: placed.clone(),
                        line,
                        geometry: index,
                        geometry_table_offset: geometry.table_offset,
                        primitive: primitive as u32,
                        data: data + (primitive * geometry.data_stride()) as u64,
                        is_opaque,
                        is_front,
                    });
                    if all.len() > MOST_CANDIDATES {
                        return Err(Error::limit(format!(
                            "a ray meets more than the reference engine's {MOST_CANDIDATES} primitives"
                        )));
                    }
                }
            }
        }
        all.sort_by(|a, b| a.meeting.distance.value.total_cmp(&b.meeting.distance.value));
        Ok((all, near_misses <= MOST_NEAR_MISSES))
    }
}
