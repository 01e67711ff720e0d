//! Acceleration structures and tables of intersection functions: building, binding and keeping them.

use super::confinement::with_confinement;
use super::refusals::refused;
use super::*;
use metal2vulkan::Linked;
use metal2vulkan::engine::{
    Draw, Geometry, Instance, Pointer, Shapes, Structure, Texture as Texels,
};

const RAYS: &[u8] = include_bytes!("rays.ll");
const FOUR: [u32; 3] = [4, 1, 1];

fn kernel(host: &Host, name: &str) -> Result<Kernel> {
    let (library, mut options) = (Library::open(RAYS)?, host.options.clone());
    options.linked.push(Linked::functions("rays", &library, &["wall"])?);
    host.runtime.kernel(&library.translate(name, &options)?)
}

/// For each number of a ray, a triangle that it meets at a distance.
fn triangles(met: &[(f32, f32)]) -> Geometry {
    let triangle = |&(n, z): &(f32, f32)| [[n, 0., z], [n + 1., 0., z], [n, 1., z]];
    let mut geometry = Geometry::new(Shapes::Triangles(met.iter().map(triangle).collect()));
    geometry.opaque = true;
    geometry
}

/// Two structures that ray 0 meets at 1 and at 2, and instances of them that give [`SEEN`].
fn scene() -> (Vec<Vec<Geometry>>, Vec<Instance>) {
    let placed = |structure, origin, mask, user_id| {
        let mut instance = Instance::new(structure);
        (instance.transform[3], instance.mask, instance.user_id) = (origin, mask, user_id);
        instance
    };
    let structures = [1., 2.].map(|z| vec![triangles(&[(0., z)])]);
    let instances = [
        placed(1, [0.; 3], 256, 10),
        placed(0, [2., 0., 4.], !0, 20),
        placed(0, [3., 0., 0.], 512, 30),
    ];
    (structures.into(), instances.into())
}

const SEEN: [f32; 4] = [12., 0., 25., 0.];

fn whole_scene() -> Structure {
    let (structures, instances) = scene();
    Structure::Instances { structures, instances }
}

/// What the first four rays give.
fn traced(host: &Host, kernel: &Kernel, bound: &mut Bound) -> Result<Vec<f32>> {
    let out = host.words(&[!0; 4])?;
    host.run(kernel, bound.buffer(0, &out), 4)?;
    Ok(values(&out.read()?))
}

#[test]
fn a_primitive_structure_has_its_geometries_and_their_data() {
    with_both(|host| {
        let (kernel, mut bound) = (kernel(host, "primitives")?, Bound::new());
        let mut with_data = triangles(&[(3., 4.), (1., 5.)]);
        with_data.data = bytes(&[10_f32, 20.]);
        bound.buffer(2, None);
        for (geometries, expected) in [
            (vec![triangles(&[(0., 2.)]), triangles(&[]), with_data], [2., 25., 0., 14.]),
            (vec![triangles(&[])], [0.; 4]),
            (vec![], [0.; 4]),
        ] {
            let structure =
                host.runtime.acceleration_structure(&Structure::Primitives(geometries))?;
            assert_eq!(
                traced(host, &kernel, bound.acceleration_structure(1, &structure))?,
                expected
            );
        }
        assert_eq!(traced(host, &kernel, bound.acceleration_structure(1, None))?, [0.; 4]);
        Ok(())
    });
}

#[test]
fn a_confined_kernel_reaches_the_structures_that_it_is_given() {
    with_confinement(|host| {
        let (scene, mut bound) =
            (host.runtime.acceleration_structure(&whole_scene())?, Bound::new());
        let (direct, member) = (kernel(host, "instances")?, kernel(host, "member")?);
        assert_eq!(traced(host, &direct, bound.acceleration_structure(1, &scene))?, SEEN);
        bound.bytes(1, &scene.address().to_le_bytes());
        assert_eq!(traced(host, &member, &mut bound)?, [0.; 4]);
        assert_eq!(traced(host, &member, bound.reachable_structures(&[scene]))?, SEEN);
        Ok(())
    });
}

#[test]
fn instances_show_new_structures_or_those_that_exist() {
    with_both(|host| {
        let (runtime, (geometries, instances)) = (&host.runtime, scene());
        let build = |it| runtime.acceleration_structure(&Structure::Primitives(it));
        let shown = geometries.into_iter().map(build).collect::<Result<Vec<_>>>()?;
        let scenes = [
            (runtime.acceleration_structure(&whole_scene())?, SEEN),
            (runtime.instance_structure(&shown, &instances)?, SEEN),
            (runtime.instance_structure(&[], &[])?, [0.; 4]),
        ];
        drop(shown);
        let (direct, member, mut bound) =
            (kernel(host, "instances")?, kernel(host, "member")?, Bound::new());
        for (scene, expected) in scenes {
            assert_eq!(traced(host, &direct, bound.acceleration_structure(1, &scene))?, expected);
            assert_eq!(
                traced(host, &member, bound.bytes(1, &scene.address().to_le_bytes()))?,
                expected
            );
        }
        Ok(())
    });
}

#[test]
fn instances_that_no_ray_can_hit_leave_the_others_alone() {
    with_both(|host| {
        let (kernel, mut bound) = (kernel(host, "instances")?, Bound::new());
        // The first has no mask, and the others show nothing.
        for (structure, mask) in [(0, 0), (2, !0), (3, !0)] {
            let ((mut structures, mut instances), mut hidden) = (scene(), Instance::new(structure));
            structures.extend([vec![], vec![triangles(&[])]]);
            hidden.mask = mask;
            instances.reverse();
            instances.splice(..0, [hidden; 2]);
            let scene = host
                .runtime
                .acceleration_structure(&Structure::Instances { structures, instances })?;
            let seen = traced(host, &kernel, bound.acceleration_structure(1, &scene))?;
            assert_eq!(seen, SEEN, "structure {structure}");
        }
        Ok(())
    });
}

#[test]
fn a_structure_outlives_its_handle_for_commands_that_have_begun() {
    with_both(|host| {
        let (member, out) = (kernel(host, "member")?, host.runtime.buffer(16)?);
        let (scene, mut bound) =
            (host.runtime.acceleration_structure(&whole_scene())?, Bound::new());
        bound.buffer(0, &out).bytes(1, &scene.address().to_le_bytes());
        let mut commands = host.runtime.commands()?;
        drop(scene);
        // It would take the memory of the first, if that were free.
        let _other = host
            .runtime
            .acceleration_structure(&Structure::Primitives(vec![triangles(&[(1., 9.)])]))?;
        commands.dispatch(&member, &bound, FOUR, FOUR)?;
        commands.submit()?.wait()?;
        assert_eq!(values::<f32>(&out.read()?), SEEN);
        Ok(())
    });
}

#[test]
fn a_table_keeps_the_buffers_of_its_functions() {
    with_both(|host| {
        let (runtime, kernel, mut bound) =
            (&host.runtime, kernel(host, "primitives")?, Bound::new());
        // The box of ray n takes entry n.
        let boxed = |n: u32| {
            let x = n as f32;
            let mut geometry = Geometry::new(Shapes::Boxes(vec![[[x, 0., 1.], [x + 0.5, 1., 9.]]]));
            geometry.table_offset = n;
            geometry
        };
        let scene =
            runtime.acceleration_structure(&Structure::Primitives((0..4).map(boxed).collect()))?;
        let table = |names: &[_], buffers: &[(u32, &Buffer)]| {
            runtime.intersection_table(kernel.reflection(), names, buffers)
        };
        let depth = runtime.buffer_with(&bytes(&[1_f32, 7.]))?.slice(4..)?;
        refused(
            table(&[Some("wall")], &[]),
            &["`wall` takes buffer 3 (`depth`), which the table lacks"],
        );
        refused(table(&[Some("door")], &[]), &["`door` is no intersection function", "`wall`"]);
        refused(table(&[], &[(31, &depth)]), &["no buffer 31"]);
        bound.buffer(2, &table(&[Some("wall"), None, Some("wall")], &[(3, &depth)])?);
        drop(depth);
        let _other = runtime.buffer_with(&bytes(&[3_f32; 2]))?;
        assert_eq!(
            traced(host, &kernel, bound.acceleration_structure(1, &scene))?,
            [7., 0., 7., 0.]
        );
        Ok(())
    });
}

#[test]
fn the_wrong_thing_in_a_slot_or_a_structure_is_refused() {
    with_device_and_both(|device, host| {
        let (runtime, kernel, mut bound) =
            (&host.runtime, kernel(host, "instances")?, Bound::new());
        let flat = runtime.acceleration_structure(&Structure::Primitives(vec![]))?;
        let (scene, plain) =
            (runtime.acceleration_structure(&whole_scene())?, runtime.buffer(256)?);
        let run = |bound: &mut Bound| host.run(&kernel, bound, 1);
        let wanted = "buffer 1 (`scene`) is an instance acceleration structure, and is given a";
        refused(run(bound.buffer(0, &plain).buffer(1, &plain)), &[wanted, "plain buffer"]);
        refused(run(bound.bytes(1, &[1; 64])), &[wanted, "plain buffer"]);
        refused(run(bound.acceleration_structure(1, &flat)), &[wanted, "primitive acceleration"]);
        let foreign = device.runtime()?.acceleration_structure(&whole_scene())?;
        refused(run(bound.acceleration_structure(1, &foreign)), &["belongs to another runtime"]);
        refused(
            run(bound.acceleration_structure(0, &scene)),
            &["buffer 0 (`out`) is a plain buffer"],
        );

        let first = [Instance::new(0)];
        refused(runtime.instance_structure(&[foreign], &first), &["belongs to another runtime"]);
        refused(runtime.instance_structure(&[scene], &first), &["structure 0 has instances"]);
        refused(
            runtime.instance_structure(&[flat], &[Instance::new(1)]),
            &["structure 1, and there are 1"],
        );
        let endless = Structure::Primitives(vec![triangles(&[(0., f32::INFINITY)])]);
        refused(runtime.acceleration_structure(&endless), &["geometry 0", "not finite"]);
        Ok(())
    });
}

#[test]
fn the_one_shot_engine_points_to_a_structure_in_a_draw() {
    with_device_and_both(|device, host| {
        let (library, mut descriptor) = (Library::open(RAYS)?, RenderDescriptor::default());
        descriptor.fragment = Some(Function::new(&library, "pixel"));
        descriptor.state = drawing_to("r32float");
        let (pipeline, mut draw) = (descriptor.translate(&host.options)?, Draw::new([4, 1]));
        draw.colors.insert(0, Texels::new(format("r32float"), [4, 1, 1])?);
        draw.fragment.buffers.insert(1, vec![0; 8]);
        draw.fragment.structures.insert(40, whole_scene());
        draw.fragment.pointers.push(Pointer::new(1, 0, 40, 0));
        device.draw_pipeline(&pipeline, &mut draw)?;
        assert_eq!(values::<f32>(&draw.colors[&0].bytes), SEEN);

        let wanted = "`scene` is an instance acceleration structure, and points to a";
        draw.fragment.structures.insert(40, Structure::Primitives(vec![]));
        refused(device.draw_pipeline(&pipeline, &mut draw), &[wanted, "primitive acceleration"]);
        draw.fragment.pointers[0].target = 1;
        refused(device.draw_pipeline(&pipeline, &mut draw), &[wanted, "plain buffer"]);
        Ok(())
    });
}
