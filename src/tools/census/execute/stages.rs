//! Draws made up for one function alone.

use super::images::noise;
use super::plan::{ATTRIBUTES, Plan, VARYINGS};
use super::subject::Subject;
use crate::air::{
    BuiltIn, ControlPoints, EntryPoint, Io, Numeric, Patch, PixelLayout, Role, Stage,
};
use crate::engines::launch::format::Format;
use crate::engines::launch::{
    Attribute, BlendFactor, Draw, Launch, Meshes, Patches, Primitive, Texture,
};
use crate::engines::reference::{Machine, numeric};
use crate::error::{Error, Result};
use crate::interface::{FactorStep, Imageblock, MeshGrid, MeshLaunch, Partition, free_buffers};
use fastrand::Rng;

const SIZE: [u32; 2] = [8, 6];
/// A strip that covers the target, with another depth and W at each corner. Nothing is clipped,
/// since lavapipe can give NaN for a clipped `no_perspective` varying, and its diagonal meets no
/// pixel's centre.
const STRIP: [[f64; 4]; 4] = [
    [-1.0, 1.0, 0.25, 1.0],
    [2.0, 2.0, 1.0, 2.0],
    [-1.5, -1.5, 1.125, 1.5],
    [1.25, -1.25, 0.5, 1.25],
];
const POINT: [[f64; 4]; 1] = [[0.0, 0.0, 0.5, 1.0]];
/// The size of the pictures of a mesh's or a patch's outputs.
const PICTURE: [u32; 2] = [22, 18];
/// The payload of an object function that takes a pointer to numbers, and so to any count of them.
const ARRAY_PAYLOAD: u32 = 1024;

/// The draw of a plan, and a launch with the buffers that are not made up as they are read.
pub fn scene(plan: &Plan, subject: &Subject<'_>, machine: &Machine<'_>) -> Result<(Draw, Launch)> {
    let entry = machine.code.entry;
    match entry.patch {
        Some(patch) => Ok((patches(plan, patch, machine)?, Launch::new([1; 3], [1; 3]))),
        None if entry.stage.info().has_threadgroups => {
            Ok((meshes(plan, entry), subject.bare_launch(plan)?))
        }
        None => vertices(plan, machine),
    }
}

/// A mesh function has the plan's grid, and an object function one threadgroup.
fn meshes(plan: &Plan, entry: &EntryPoint) -> Draw {
    let groups = if entry.stage == Stage::Object { [1; 3] } else { plan.groups };
    let sizes = MeshLaunch::new(MeshGrid::Threadgroups(groups), plan.threadgroup, plan.threadgroup);
    let takes_array = entry.arguments.iter().any(|it| {
        entry.stage == Stage::Object
            && matches!(it.role, Role::Payload(_))
            && it.ty.numbers().is_some()
    });
    let payload_bytes = if takes_array { ARRAY_PAYLOAD } else { 0 };
    Draw { meshes: Some(Meshes { payload_bytes, ..Meshes::new(sizes) }), ..Draw::new(PICTURE) }
}

/// Patches with one point inside, around which every device has the same fan of triangles.
fn patches(plan: &Plan, patch: Patch, machine: &Machine<'_>) -> Result<Draw> {
    let (more, mut rng) = (u32::from(plan.groups[0] > 1), Rng::with_seed(plan.seed));
    let [edges, inside] = patch.domain.factors();
    let factors = (0..3 * (edges + inside))
        .map(|it| if it % (edges + inside) < edges { rng.u8(1..=4) } else { 2 });
    let factors = factors.flat_map(|it| half::f16::from(it).to_le_bytes()).collect();
    let mut patches = Patches { first: more, ..Patches::new(1 + more, factors) };
    (patches.tessellation.partition, patches.tessellation.step) =
        (Partition::Integer, FactorStep::PerPatch);
    patches.control_points = patch.control_points.or(Some(4));
    let mut draw = Draw { patches: Some(patches), base_instance: more, ..Draw::new(PICTURE) };

    // The attributes of the patch share one of the function's free slots, and those of its points another.
    let entry = machine.code.entry;
    let mut free = free_buffers(entry, |it| machine.number(it));
    let of_points = ControlPoints::among(&entry.arguments).map(|it| &it.attributes);
    for list in of_points.chain([&entry.arguments]) {
        let mut ports = machine.ports(list);
        ports.retain(|(.., io)| matches!(io, Io::Attribute(_)));
        if ports.is_empty() {
            continue;
        }
        let buffer =
            free.next().ok_or_else(|| Error::usage("no buffer is free for the attributes"))?;
        for (place, &(_, argument, io)) in (0..).zip(&ports) {
            let &Io::Attribute(index) = io else { continue };
            let packed = Attribute::new(Format::wide(numeric(argument), 4), buffer);
            let (offset, stride) = (place * packed.stride, ports.len() as u32 * packed.stride);
            draw.attributes.insert(machine.number(index), Attribute { offset, stride, ..packed });
        }
    }
    Ok(draw)
}

/// The scene of a vertex or a fragment function.
fn vertices(plan: &Plan, machine: &Machine<'_>) -> Result<(Draw, Launch)> {
    let entry = machine.code.entry;
    let (mut draw, mut launch) = (Draw::new(SIZE), Launch::new([1; 3], [1; 3]));
    let (inputs, outputs) = (machine.ports(&entry.arguments), machine.ports(&entry.outputs));
    let has_attachments = entry.stage.info().has_attachments;
    if !has_attachments {
        let more = u32::from(plan.groups[0] > 1);
        (draw.vertices, draw.instances, draw.base_vertex, draw.base_instance) =
            (3 + 3 * more, 1 + more, 2 * more, more);
    } else {
        let is_point =
            inputs.iter().any(|(.., io)| matches!(io, Io::BuiltIn(BuiltIn::PointCoord, _)));
        let positions = if is_point { &POINT[..] } else { &STRIP[..] };
        draw.primitive = if is_point { Primitive::Points } else { Primitive::TriangleStrip };
        (draw.vertices, draw.counter_clockwise) = (positions.len() as u32, plan.seed % 2 == 1);
        for (index, values) in (0..).zip([positions, &[[SIZE[0].into(); 4]; 4]]) {
            let mut row =
                Texture::new(Format::wide(Numeric::Float, 4), [values.len() as u32, 1, 1])?;
            row.fill(|vertex| values[vertex]);
            draw.attributes.insert(index, Attribute::new(row.format, VARYINGS + index));
            launch.buffers.insert(VARYINGS + index, row.bytes);
        }
    }
    let target = |format, index| {
        noise(format, [SIZE[0], SIZE[1], 1], [1; 3], plan.data_seed ^ u64::from(index))
    };
    for &(place, argument, io) in inputs.iter().chain(outputs.iter().filter(|_| has_attachments)) {
        let format = Format::wide(numeric(argument), 4);
        match *io {
            Io::Attribute(index) => {
                let index = machine.number(index);
                draw.attributes.insert(index, Attribute::new(format, ATTRIBUTES + index % 64));
            }
            Io::Varying { .. } => {
                _ = draw
                    .attributes
                    .insert(place as u32 + 2, Attribute::new(format, VARYINGS + place as u32 + 2))
            }
            Io::Color { index, source } => {
                let index = machine.number(index);
                draw.colors.insert(index, target(format, index));
                if machine.number(source) == 1 {
                    draw.blend = Some([BlendFactor::One, BlendFactor::Source1Color]);
                }
            }
            Io::BuiltIn(BuiltIn::Depth, _) => draw.depth = Some(target(Format::DEPTH, 8)),
            Io::BuiltIn(BuiltIn::Stencil, _) => draw.stencil = Some(target(Format::STENCIL, 9)),
            Io::BuiltIn(..) => {}
        }
    }
    let is_enabled = |gate: Option<_>| gate.is_none_or(|gate| machine.read_global(gate) != 0);
    for argument in entry.arguments.iter().chain(&entry.outputs).filter(|it| is_enabled(it.gate)) {
        let Role::Imageblock(declared) = &argument.role else { continue };
        let bytes = PixelLayout::read(machine.code.module, argument, declared)?.bytes;
        draw.colors
            .extend(Imageblock::colors(bytes).map(|it| (it, target(Imageblock::format(), it))));
    }
    // A function that gives nothing can still discard, which then shows in the depths.
    if has_attachments && draw.targets().next().is_none() {
        draw.depth = Some(target(Format::DEPTH, 8));
    }
    Ok((draw, launch))
}
