//! Acceleration structures, and tables of intersection functions.

use super::buffer::Buffer;
use super::handle::Runtime;
use super::hierarchy::{Builder, Hierarchy, Placed};
use crate::engines::launch::{Geometry, Instance, Structure};
use crate::engines::vulkan::status::validated;
use crate::error::{Error, Result};
use crate::interface::{
    BufferLayout, GeometryRecord, InstanceRecord, Linking, RayRecord, Reflection,
};
use std::fmt;
use std::sync::Arc;

struct Parts {
    /// What a shader is given.
    record: Buffer,
    address: u64,
    /// Only a primitive structure has one.
    bottom_level: Option<Hierarchy>,
    /// What the record has the addresses of.
    reached: (Hierarchy, Vec<Buffer>, Vec<AccelerationStructure>),
}

/// A primitive or an instance acceleration structure on the device. Clones share it. An instance
/// structure keeps the primitive structures that it shows.
#[derive(Clone)]
pub struct AccelerationStructure(Arc<Parts>);

impl Runtime {
    /// Builds an acceleration structure on the device, and waits for that.
    ///
    /// # Errors
    /// If the device traces no rays or has no room for it. Also if a coordinate is not finite, a box is
    /// inside out, a primitive structure mixes triangles with boxes, or an instance has no structure or
    /// a transform that cannot be inverted.
    pub fn acceleration_structure(&self, structure: &Structure) -> Result<AccelerationStructure> {
        structure.check()?;
        self.building(|builder| match structure {
            Structure::Primitives(geometries) => of_primitives(builder, geometries),
            Structure::Instances { structures, instances } => {
                let structures = structures.iter().map(|it| of_primitives(builder, it));
                let structures = structures.collect::<Result<_>>()?;
                of_instances(builder, structures, instances)
            }
        })
    }

    /// Builds an instance structure that shows primitive structures which exist, and waits for that.
    ///
    /// # Errors
    /// As [`Self::acceleration_structure`], and if one of `structures` has instances itself.
    pub fn instance_structure(
        &self,
        structures: &[AccelerationStructure],
        instances: &[Instance],
    ) -> Result<AccelerationStructure> {
        for (index, structure) in structures.iter().enumerate() {
            self.shared.check_owns(structure.record().shared(), "an acceleration structure")?;
            if structure.has_instances() {
                return Err(Error::usage(format!(
                    "structure {index} has instances, and an instance shows a primitive structure"
                )));
            }
        }
        Instance::check_all(instances, structures.len())?;
        self.building(|builder| of_instances(builder, structures.to_vec(), instances))
    }

    fn building<T>(&self, make: impl FnOnce(&mut Builder<'_>) -> Result<T>) -> Result<T> {
        validated(|| {
            let mut builder = Builder::new(self)?;
            let made = make(&mut builder)?;
            builder.finish().map(|()| made)
        })
    }

    /// A table of the intersection functions that were linked to a shader, by name, where `None` is an
    /// empty entry. Bind it as any buffer. It keeps the `buffers` that its functions take, each at its
    /// index.
    ///
    /// # Errors
    /// As [`Linking::intersection_table`], and if a function takes a buffer that is not given.
    pub fn intersection_table(
        &self,
        shader: &Reflection,
        functions: &[Option<&str>],
        buffers: &[(u32, &Buffer)],
    ) -> Result<Buffer> {
        let unlinked = Linking::default();
        let linking = shader.linking.as_ref().unwrap_or(&unlinked);
        let addresses = buffers.iter().map(|&(index, buffer)| {
            self.shared.check_owns(buffer.shared(), "a buffer")?;
            Ok((index, buffer.require_address()?))
        });
        let bytes =
            linking.intersection_table(functions, &addresses.collect::<Result<Vec<_>>>()?)?;
        // A function would follow a null address.
        for function in
            linking.intersection_functions.iter().filter(|it| functions.contains(&Some(&it.name)))
        {
            let mut taken = function.buffers.iter().filter_map(|it| Some((it.index?, &it.name)));
            if let Some((index, name)) =
                taken.find(|it| buffers.iter().all(|given| given.0 != it.0))
            {
                return Err(Error::usage(format!(
                    "`{}` takes buffer {index} (`{name}`), which the table lacks",
                    function.name
                )));
            }
        }
        let kept = buffers.iter().map(|it| it.1.clone()).collect();
        let table = self.buffer_for(bytes.len() as u64, Default::default(), kept)?;
        table.write(&bytes).map(|()| table)
    }
}

fn of_primitives(
    builder: &mut Builder<'_>,
    geometries: &[Geometry],
) -> Result<AccelerationStructure> {
    let bottom_level = builder.bottom_level(geometries)?;
    let (columns, record) = (Instance::new(0).transform, InstanceRecord::new(0));
    let top_level =
        builder.top_level(&[Placed { bottom_level: &bottom_level, columns, record }])?;
    let (mut records, mut buffers) = (Vec::new(), Vec::new());
    for geometry in geometries {
        let &Geometry { ref data, opaque, table_offset, .. } = geometry;
        let data = (!data.is_empty()).then(|| builder.upload(data)).transpose()?;
        records.push(GeometryRecord {
            primitive_data: data.as_ref().map_or(0, |it| it.1),
            primitive_data_stride: geometry.data_stride() as u32,
            table_offset,
            opaque,
        });
        buffers.extend(data.map(|it| it.0));
    }
    let (record, address) =
        builder.upload(&GeometryRecord::structure(top_level.address, &records))?;
    let (bottom_level, reached) = (Some(bottom_level), (top_level, buffers, Vec::new()));
    Ok(AccelerationStructure(Arc::new(Parts { record, address, bottom_level, reached })))
}

/// Each instance must show one of the structures, which must be of primitives.
fn of_instances(
    builder: &mut Builder<'_>,
    structures: Vec<AccelerationStructure>,
    instances: &[Instance],
) -> Result<AccelerationStructure> {
    let place = |&Instance { structure, transform, options, mask, table_offset, user_id }| {
        let shown = &*structures[structure as usize].0;
        Placed {
            bottom_level: shown.bottom_level.as_ref().expect("it is a primitive structure"),
            columns: transform,
            record: InstanceRecord {
                structure: shown.address,
                mask,
                options,
                table_offset,
                user_id,
            },
        }
    };
    let placed: Vec<_> = instances.iter().map(place).collect();
    let top_level = builder.top_level(&placed)?;
    let records: Vec<_> = placed.iter().map(|it| it.record).collect();
    let (record, address) =
        builder.upload(&InstanceRecord::structure(top_level.address, &records))?;
    let reached = (top_level, Vec::new(), structures);
    Ok(AccelerationStructure(Arc::new(Parts { record, address, bottom_level: None, reached })))
}

impl AccelerationStructure {
    /// Whether it is an instance structure, and not a primitive one.
    pub fn has_instances(&self) -> bool {
        self.0.bottom_level.is_none()
    }

    /// The 8 bytes that stand for it in an argument buffer, as Metal's `gpuResourceID` does. Keep the
    /// structure until the last commands that follow the address have been begun.
    pub fn address(&self) -> u64 {
        self.0.address
    }

    pub(super) fn record(&self) -> &Buffer {
        &self.0.record
    }

    /// The buffers and the structures whose addresses its record has.
    pub(super) fn reached(&self) -> (&[Buffer], &[AccelerationStructure]) {
        (&self.0.reached.1, &self.0.reached.2)
    }

    pub(super) fn kind(&self) -> RayRecord {
        match self.has_instances() {
            true => RayRecord::InstanceStructure,
            false => RayRecord::PrimitiveStructure,
        }
    }
}

/// The kind of acceleration structure that a buffer stands for, if it stands for one.
pub fn structure_in(layout: &BufferLayout) -> Option<RayRecord> {
    let kinds = [RayRecord::PrimitiveStructure, RayRecord::InstanceStructure];
    layout.element.ray_record.filter(|it| kinds.contains(it))
}

/// What a message calls a buffer that stands for this kind of structure, or for none.
pub fn describe_contents(structure: Option<RayRecord>) -> &'static str {
    match structure {
        Some(RayRecord::InstanceStructure) => "an instance acceleration structure",
        Some(_) => "a primitive acceleration structure",
        None => "a plain buffer",
    }
}

impl fmt::Debug for AccelerationStructure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("AccelerationStructure").field(&self.kind()).finish()
    }
}
