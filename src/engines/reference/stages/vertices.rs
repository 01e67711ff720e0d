//! Runs a vertex function.

use super::assembly::{Batch, Outputs, check_vertex_count};
use crate::air::{Argument, BuiltIn, Io, Numeric};
use crate::engines::launch::format::Format;
use crate::engines::launch::{Draw, Launch, Texture};
use crate::engines::reference::binding::BoundArguments;
use crate::engines::reference::cell::{Cell, POSITION};
use crate::engines::reference::images::planes::Plane;
use crate::engines::reference::machine::Machine;
use crate::error::{Error, Result};

/// The number of vertices in one instance. Fails if the draw has too many in all.
pub fn vertex_count(draw: &Draw) -> Result<usize> {
    let count = draw.index_runs().map_or(draw.vertices as usize, |runs| runs.map(<[_]>::len).sum());
    check_vertex_count((count as u64).max(1) * u64::from(draw.instances)).map(|()| count)
}

fn number(number: u32) -> [Cell; 4] {
    [Cell::exact(number.into()).tainted(POSITION); 4]
}

/// What is the same for every vertex of a draw.
pub(super) struct VertexFunction<'a> {
    bound: BoundArguments,
    inputs: Vec<(usize, &'a Argument, &'a Io)>,
    outputs: Vec<(usize, &'a Argument, &'a Io)>,
}

impl<'a> Machine<'a> {
    pub(super) fn bind_vertex_function(&mut self, launch: &Launch) -> Result<VertexFunction<'a>> {
        let (entry, bound) = (self.code.entry, self.bind(launch)?);
        self.check_outputs()?;
        let (inputs, outputs) = (self.ports(&entry.arguments), self.ports(&entry.outputs));
        Ok(VertexFunction { bound, inputs, outputs })
    }

    /// The primitives of each instance.
    pub(super) fn shade_vertices(&mut self, draw: &Draw, launch: &Launch) -> Result<Vec<Batch>> {
        let function = self.bind_vertex_function(launch)?;
        let count = vertex_count(draw)?;
        let indices: Vec<u32> = match draw.index_runs() {
            Some(runs) => runs.flatten().copied().collect(),
            None => (0..count as u32).collect(),
        };
        let mut instances = Vec::new();
        for instance in (0..draw.instances).map(|it| it.wrapping_add(draw.base_instance)) {
            let mut vertices = Vec::new();
            for id in indices.iter().map(|it| it.wrapping_add(draw.base_vertex)) {
                let own = |which| match which {
                    BuiltIn::VertexId => Some(number(id)),
                    BuiltIn::BaseVertex => Some(number(draw.base_vertex)),
                    _ => None,
                };
                vertices.push(self.shade_vertex(draw, &function, [id, instance], own)?);
            }
            instances.push(Batch::of_instance(draw, vertices));
        }
        Ok(instances)
    }

    /// Runs the function once, given the number of its vertex or its patch, and of its instance. `own`
    /// gives the built-ins that only this kind of function has.
    pub(super) fn shade_vertex(
        &mut self,
        draw: &Draw,
        function: &VertexFunction<'a>,
        place @ [_, instance]: [u32; 2],
        own: impl Fn(BuiltIn) -> Option<[Cell; 4]>,
    ) -> Result<Outputs> {
        let mut arguments = function.bound.clone();
        for &(index, argument, io) in &function.inputs {
            let wide = match *io {
                Io::BuiltIn(BuiltIn::InstanceId, _) => number(instance),
                Io::BuiltIn(BuiltIn::AmplificationId, _) => number(0),
                Io::BuiltIn(BuiltIn::AmplificationCount, _) => number(1),
                Io::BuiltIn(BuiltIn::BaseInstance, _) => number(draw.base_instance),
                Io::BuiltIn(which, _) if let Some(cells) = own(which) => cells,
                Io::Attribute(index) => {
                    let attribute = draw.attributes.get(&self.number(index)).copied();
                    self.fetch_argument(attribute, argument, place)?
                }
                _ => {
                    let message = format!("a vertex function cannot take `{}`", argument.name);
                    return Err(Error::malformed(message).at(argument.loc));
                }
            };
            arguments[index] = Some(self.narrow_argument(index, &wide));
        }
        let ((returned, _), mut vertex) = (self.call(&[arguments], 0)?, Outputs::default());
        for &(index, _, io) in &function.outputs {
            vertex.add(io, self.output(&returned[0], index));
        }
        Ok(vertex)
    }

    /// Leaves each output in its plane, with two texels a vertex.
    pub(super) fn record_outputs(&mut self, vertices: &[Outputs]) -> Result<()> {
        let blank = Texture::new(Format::wide(Numeric::Uint, 4), [2, vertices.len() as u32, 1])?;
        for (place, argument, io) in self.ports(&self.code.entry.outputs) {
            let id = self.open_plane(Plane::Output(place as u32), &blank)?;
            self.objects[id].name = format!("output `{}` (as 32 bytes a vertex)", argument.name);
            for (index, vertex) in vertices.iter().enumerate() {
                let cells = match io {
                    &Io::BuiltIn(which, _) => vertex.built_in(which),
                    Io::Varying { link, .. } => &vertex.varyings[link],
                    _ => &[],
                };
                cells
                    .iter()
                    .take(8)
                    .enumerate()
                    .for_each(|(part, &cell)| self.write_channel(id, 2 * index, part, cell));
            }
        }
        Ok(())
    }

    /// A vertex whose outputs are read straight from attributes, as [`Self::draw_alone`] describes.
    pub(super) fn vertex_from_attributes(&mut self, draw: &Draw, index: u32) -> Result<Outputs> {
        let (mut vertex, ports) = (Outputs::default(), self.ports(&self.code.entry.arguments));
        let mut fetch = |attribute: usize| {
            let lacking = || Error::usage(format!("the draw lacks attribute {attribute}"));
            let &layout = draw.attributes.get(&(attribute as u32)).ok_or_else(lacking)?;
            Ok::<_, Error>(self.fetch(layout, index)?.to_vec())
        };
        vertex.built_ins = vec![(BuiltIn::Position, fetch(0)?), (BuiltIn::PointSize, fetch(1)?)];
        for (place, _, io) in ports {
            if let Io::Varying { link, .. } = io {
                vertex.varyings.insert(link.clone(), fetch(place + 2)?);
            }
        }
        Ok(vertex)
    }
}
