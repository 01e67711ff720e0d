//! The physical devices, and the choice of one.

use super::instance::Instance;
use super::status::check;
use crate::engines::launch::listing;
use crate::error::{Error, Result};
use crate::host::describe;
use crate::interface::{DeviceDescription, VulkanVersion};
use ash::vk;
use std::sync::Arc;

pub struct PhysicalDevice {
    pub instance: Arc<Instance>,
    pub handle: vk::PhysicalDevice,
    pub properties: vk::PhysicalDeviceProperties,
    pub description: DeviceDescription,
    /// The queue family to use.
    pub family: u32,
    /// Whether that queue has timestamps.
    pub has_clock: bool,
    /// A driver that stands in for an absent GPU has none, and can only build pipelines.
    pub has_memory: bool,
    /// `maxMemoryAllocationSize`.
    pub largest_allocation: u64,
}

/// Each device of an instance, in the loader's order.
pub fn all(instance: &Instance) -> Result<Vec<(vk::PhysicalDevice, DeviceDescription)>> {
    // SAFETY: these calls only query handles that the instance gave.
    unsafe {
        let handles = check(instance.enumerate_physical_devices(), "find a device")?.into_iter();
        let version = instance.version.packed();
        handles.map(|it| Ok((it, describe(&instance.entry, instance, it, version)?))).collect()
    }
}

/// The index of the device that a user means by an index, or by a part of a name in any case.
fn index_of(wanted: &str, names: &[&str]) -> Result<usize> {
    if let Some(index) = wanted.parse().ok().filter(|&index| index < names.len()) {
        return Ok(index);
    }
    // A wrong index must not choose a device that has this digit in its name.
    let is_index = wanted.len() <= 2 && wanted.bytes().all(|it| it.is_ascii_digit());
    let fits = |name: &str| !is_index && name.to_lowercase().contains(&wanted.to_lowercase());
    let mut found: Vec<_> = (0..names.len()).filter(|&index| fits(names[index])).collect();
    if found.iter().any(|&index| names[index] == wanted) {
        found.retain(|&index| names[index] == wanted);
    }
    let fault = match found[..] {
        [index] => return Ok(index),
        [] => "no device matches",
        _ => "several devices match",
    };
    let all = listing(names.iter().enumerate().map(|(index, name)| format!("`{name}` ({index})")));
    Err(Error::usage(format!("{fault} `{wanted}`; this machine has {all}")))
}

impl PhysicalDevice {
    /// The device of this name or index, or else the most capable one.
    pub fn choose(name: Option<&str>, version: VulkanVersion) -> Result<Self> {
        let instance = Arc::new(Instance::new(version)?);
        let mut found = all(&instance)?;
        if let Some(wanted) = name {
            let names: Vec<_> = found.iter().map(|it| it.1.name.as_str()).collect();
            found = vec![found.swap_remove(index_of(wanted, &names)?)];
        }
        let devices = found.into_iter().map(|(handle, it)| Self::new(&instance, handle, it));
        let rank = |device: &Result<Self>| match device.as_ref().map(|it| it.properties.device_type)
        {
            Ok(vk::PhysicalDeviceType::DISCRETE_GPU) => 0,
            Ok(vk::PhysicalDeviceType::CPU) => 2,
            Ok(_) => 1,
            Err(_) => 3,
        };
        devices.min_by_key(rank).ok_or_else(|| Error::unsupported("there is no Vulkan device"))?
    }

    fn new(
        instance: &Arc<Instance>,
        handle: vk::PhysicalDevice,
        description: DeviceDescription,
    ) -> Result<Self> {
        description.check_usable()?;
        let mut memory = vk::PhysicalDeviceMaintenance3Properties::default();
        // SAFETY: these calls only query a handle that the instance gave.
        let (properties, families, heaps) = unsafe {
            let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut memory);
            instance.get_physical_device_properties2(handle, &mut all);
            let families = instance.get_physical_device_queue_family_properties(handle);
            (all.properties, families, instance.get_physical_device_memory_properties(handle))
        };
        let with = |flags| families.iter().position(|it| it.queue_flags.contains(flags));
        let family = with(vk::QueueFlags::COMPUTE | vk::QueueFlags::GRAPHICS)
            .or(with(vk::QueueFlags::COMPUTE))
            .ok_or_else(|| description.lacks("a compute queue"))?;
        Ok(Self {
            instance: instance.clone(),
            handle,
            properties,
            description,
            family: family as u32,
            has_clock: families[family].timestamp_valid_bits > 0,
            has_memory: heaps.memory_type_count > 0,
            largest_allocation: memory.max_memory_allocation_size,
        })
    }

    pub fn name(&self) -> String {
        self.description.name.clone()
    }
}

#[test]
fn a_device_is_chosen_by_its_index_or_a_part_of_its_name() {
    let names = ["GeForce RTX 3080", "GeForce RTX 3080 Ti", "Intel Arc A770"];
    for (wanted, index) in [("0", 0), ("2", 2), ("arc", 2), ("770", 2), ("GeForce RTX 3080", 0)] {
        assert_eq!(index_of(wanted, &names), Ok(index), "{wanted}");
    }
    let list = "has `GeForce RTX 3080` (0), `GeForce RTX 3080 Ti` (1), `Intel Arc A770` (2)";
    for (wanted, fault) in [("7", "no device"), ("amd", "no device"), ("rtx", "several devices")] {
        let error = index_of(wanted, &names).unwrap_err().to_string();
        assert!(error.starts_with(fault) && error.ends_with(list), "{error}");
    }
}
