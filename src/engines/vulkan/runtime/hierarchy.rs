//! Builds Vulkan's acceleration structures, which are called *hierarchies* here: each of Metal's
//! takes one or two of them, and a record.

use super::buffer::Buffer;
use super::commands::Commands;
use super::handle::Runtime;
use crate::engines::launch::{Geometry, Shapes};
use crate::engines::vulkan::status::{check, check_limit};
use crate::error::Result;
use crate::interface::InstanceRecord;
use ash::vk;

type Level = vk::AccelerationStructureTypeKHR;
type Usage = vk::BufferUsageFlags;

/// A `VkAccelerationStructureKHR`, and the buffer that it lies in.
pub struct Hierarchy {
    handle: vk::AccelerationStructureKHR,
    pub address: u64,
    memory: Buffer,
    /// It has no primitive or instance.
    is_empty: bool,
    /// What a top-level one shows in place of the instances that no ray can hit.
    stand_in: Option<Box<Hierarchy>>,
}

impl Drop for Hierarchy {
    fn drop(&mut self) {
        let handle = self.handle;
        // SAFETY: no recording that may use it is left by then, and its buffer goes after it.
        self.memory.shared().retire(move |shared| unsafe {
            shared.gpu.structures.destroy_acceleration_structure(handle, None)
        });
    }
}

/// One instance of a top-level hierarchy.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub bottom_level: &'a Hierarchy,
    pub columns: [[f32; 3]; 4],
    pub record: InstanceRecord,
}

/// One geometry of a hierarchy, and the number of its primitives or instances.
type Input = (vk::AccelerationStructureGeometryKHR<'static>, u32);

/// A build that is yet to be recorded.
struct Build {
    level: Level,
    inputs: Vec<Input>,
    into: vk::AccelerationStructureKHR,
    scratch: u64,
}

/// Makes hierarchies, and builds them all in one submission. The buffers that only a build needs are
/// dropped at once, and so last as long as the commands do.
pub struct Builder<'r> {
    runtime: &'r Runtime,
    commands: Commands,
    builds: Vec<Build>,
}

impl<'r> Builder<'r> {
    pub fn new(runtime: &'r Runtime) -> Result<Self> {
        runtime.gpu().require("accelerationStructure")?;
        runtime.description().check_builds_structures()?;
        Ok(Self { runtime, commands: runtime.commands()?, builds: Vec::new() })
    }

    /// A buffer that has these contents once the builder has finished, and its address.
    pub fn upload(&mut self, bytes: &[u8]) -> Result<(Buffer, u64)> {
        let usage = Usage::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR;
        let buffer = self.runtime.buffer_for(bytes.len() as u64, usage, Vec::new())?;
        self.commands.write(&buffer, bytes)?;
        let address = buffer.require_address()?;
        Ok((buffer, address))
    }

    /// The geometries must have been checked.
    pub fn bottom_level(&mut self, geometries: &[Geometry]) -> Result<Hierarchy> {
        let (device, primitives) =
            (self.runtime.description(), geometries.iter().map(Geometry::count));
        check_limit(
            geometries.len(),
            "geometries in a structure",
            device.limit("maxGeometryCount"),
        )?;
        check_limit(
            primitives.sum(),
            "primitives in a structure",
            device.limit("maxPrimitiveCount"),
        )?;
        let points = geometries.iter().flat_map(Geometry::points).flatten();
        let (_, mut address) =
            self.upload(&Vec::from_iter(points.flat_map(|it| it.to_ne_bytes())))?;
        let inputs = geometries.iter().map(|geometry| {
            let input = describe(geometry, address);
            address += size_of_val(geometry.points()) as u64;
            (input, geometry.count() as u32)
        });
        self.add(Level::BOTTOM_LEVEL, inputs.collect())
    }

    pub fn top_level(&mut self, instances: &[Placed<'_>]) -> Result<Hierarchy> {
        let most = self.runtime.description().limit("maxInstanceCount");
        check_limit(instances.len(), "instances in a structure", most)?;
        // Lavapipe 26.2 loses an instance for each that has no mask or shows nothing. So such a one
        // gets a mask, and shows a triangle that has no area.
        let is_hidden = |it: &Placed<'_>| it.record.mask == 0 || it.bottom_level.is_empty;
        let point = [Geometry::new(Shapes::Triangles(vec![[[0.0; 3]; 3]]))];
        let stand_in =
            instances.iter().any(is_hidden).then(|| self.bottom_level(&point)).transpose()?;
        let bytes =
            instances.iter().flat_map(|it| match stand_in.as_ref().filter(|_| is_hidden(it)) {
                Some(bottom_level) => encode(Placed {
                    bottom_level,
                    record: InstanceRecord { mask: 1, ..it.record },
                    ..*it
                }),
                None => encode(*it),
            });
        let (_, device_address) = self.upload(&Vec::from_iter(bytes))?;
        let data = vk::AccelerationStructureGeometryInstancesDataKHR::default()
            .data(vk::DeviceOrHostAddressConstKHR { device_address });
        let input = vk::AccelerationStructureGeometryKHR::default()
            .geometry_type(vk::GeometryTypeKHR::INSTANCES)
            .geometry(vk::AccelerationStructureGeometryDataKHR { instances: data });
        let mut made = self.add(Level::TOP_LEVEL, vec![(input, instances.len() as u32)])?;
        made.stand_in = stand_in.map(Box::new);
        Ok(made)
    }

    fn add(&mut self, level: Level, inputs: Vec<Input>) -> Result<Hierarchy> {
        let calls = &self.runtime.gpu().structures;
        let (geometries, counts): (Vec<_>, Vec<_>) = inputs.iter().copied().unzip();
        let mut sizes = vk::AccelerationStructureBuildSizesInfoKHR::default();
        // SAFETY: a query, with a count for each geometry.
        unsafe {
            let (on, info) =
                (vk::AccelerationStructureBuildTypeKHR::DEVICE, build_info(level, &geometries));
            calls.get_acceleration_structure_build_sizes(on, &info, &counts, &mut sizes);
        }
        // Each buffer starts at a multiple of 256, which is all that a device may ask of either.
        let scratch = self.runtime.buffer(sizes.build_scratch_size)?.require_address()?;
        let size = sizes.acceleration_structure_size;
        let memory =
            self.runtime.buffer_for(size, Usage::ACCELERATION_STRUCTURE_STORAGE_KHR, Vec::new())?;
        let info = vk::AccelerationStructureCreateInfoKHR::default().ty(level);
        let info = info.buffer(memory.own_span().handle).size(size);
        // SAFETY: the buffer has the size that the driver asks for, and the usage.
        let (handle, address) = unsafe {
            let made = calls.create_acceleration_structure(&info, None);
            let handle = check(made, "make an acceleration structure")?;
            let info = vk::AccelerationStructureDeviceAddressInfoKHR::default();
            (
                handle,
                calls.get_acceleration_structure_device_address(
                    &info.acceleration_structure(handle),
                ),
            )
        };
        self.builds.push(Build { level, inputs, into: handle, scratch });
        Ok(Hierarchy {
            handle,
            address,
            memory,
            is_empty: counts.iter().all(|&it| it == 0),
            stand_in: None,
        })
    }

    /// Builds all the hierarchies, and waits for that.
    pub fn finish(mut self) -> Result<()> {
        for level in [Level::BOTTOM_LEVEL, Level::TOP_LEVEL] {
            self.commands.after_the_rest();
            for Build { inputs, into, scratch, .. } in
                self.builds.iter().filter(|it| it.level == level)
            {
                let range = vk::AccelerationStructureBuildRangeInfoKHR::default();
                let (geometries, ranges): (Vec<_>, Vec<_>) = inputs
                    .iter()
                    .map(|&(input, count)| (input, range.primitive_count(count)))
                    .unzip();
                let info = build_info(level, &geometries)
                    .dst_acceleration_structure(*into)
                    .scratch_data(vk::DeviceOrHostAddressKHR { device_address: *scratch });
                let (calls, recording) =
                    (&self.runtime.gpu().structures, self.commands.frame.commands);
                // SAFETY: the sizes were asked for these inputs, and no two builds share memory.
                unsafe { calls.cmd_build_acceleration_structures(recording, &[info], &[&ranges]) }
            }
        }
        self.commands.submit()?.wait().map(drop)
    }
}

fn build_info<'a>(
    level: Level,
    geometries: &'a [vk::AccelerationStructureGeometryKHR<'a>],
) -> vk::AccelerationStructureBuildGeometryInfoKHR<'a> {
    vk::AccelerationStructureBuildGeometryInfoKHR::default()
        .ty(level)
        .flags(vk::BuildAccelerationStructureFlagsKHR::PREFER_FAST_TRACE)
        .geometries(geometries)
}

/// A geometry whose points lie at this address.
fn describe(
    geometry: &Geometry,
    device_address: u64,
) -> vk::AccelerationStructureGeometryKHR<'static> {
    type Data = vk::AccelerationStructureGeometryDataKHR<'static>;
    const POINT_BYTES: u64 = size_of::<[f32; 3]>() as u64;
    let points = vk::DeviceOrHostAddressConstKHR { device_address };
    let (kind, data) = match &geometry.shapes {
        Shapes::Triangles(all) => {
            let triangles = vk::AccelerationStructureGeometryTrianglesDataKHR::default()
                .vertex_format(vk::Format::R32G32B32_SFLOAT)
                .vertex_data(points)
                .vertex_stride(POINT_BYTES)
                .max_vertex((3 * all.len()).saturating_sub(1) as u32)
                .index_type(vk::IndexType::NONE_KHR);
            (vk::GeometryTypeKHR::TRIANGLES, Data { triangles })
        }
        Shapes::Boxes(_) => {
            let aabbs = vk::AccelerationStructureGeometryAabbsDataKHR::default();
            (vk::GeometryTypeKHR::AABBS, Data { aabbs: aabbs.data(points).stride(2 * POINT_BYTES) })
        }
    };
    // An intersection function may count its calls, so no ray meets a primitive twice.
    let mut flags = vk::GeometryFlagsKHR::NO_DUPLICATE_ANY_HIT_INVOCATION;
    if geometry.opaque {
        flags |= vk::GeometryFlagsKHR::OPAQUE;
    }
    vk::AccelerationStructureGeometryKHR::default().geometry_type(kind).geometry(data).flags(flags)
}

/// The bytes of a `VkAccelerationStructureInstanceKHR`.
fn encode(Placed { bottom_level, columns, record }: Placed<'_>) -> impl Iterator<Item = u8> {
    let rows = (0..3).flat_map(move |row| columns.map(|column| column[row].to_bits()));
    let top_bytes = [record.vulkan_mask(), record.vulkan_flags()].map(|it| u32::from(it) << 24);
    rows.chain(top_bytes).flat_map(u32::to_ne_bytes).chain(bottom_level.address.to_ne_bytes())
}
