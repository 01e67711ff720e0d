//! Keeps what the driver builds in a [`DiskCache`], with one entry for each Vulkan pipeline.

use super::gpu::Gpu;
use crate::api::cache::DiskCache;
use ash::prelude::VkResult;
use ash::vk;
use sha2::{Digest, Sha256};
use std::fmt::Debug;

/// A driver that keeps nothing gives only a header.
const HEADER_BYTES: usize = size_of::<vk::PipelineCacheHeaderVersionOne>();

/// The entries of one program's pipelines.
pub struct DriverCache {
    cache: DiskCache,
    /// A hash of the device, its driver and the modules.
    program: [u8; 32],
}

impl DriverCache {
    pub fn new<'w>(cache: &DiskCache, gpu: &Gpu, modules: impl Iterator<Item = &'w [u32]>) -> Self {
        let device = &gpu.physical.properties;
        let mut hash = Sha256::new_with_prefix(device.pipeline_cache_uuid);
        for number in [device.vendor_id, device.device_id, device.driver_version] {
            hash.update(number.to_le_bytes());
        }
        for words in modules {
            let bytes = Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
            hash.update(Sha256::digest(bytes));
        }
        Self { cache: cache.clone(), program: hash.finalize().into() }
    }

    /// Builds a pipeline with the help of its entry, and keeps what the driver adds to that. The
    /// `variant` is all that sets it apart from the program's others.
    pub fn build(
        &self,
        gpu: &Gpu,
        variant: &dyn Debug,
        build: impl FnOnce(vk::PipelineCache) -> VkResult<vk::Pipeline>,
    ) -> VkResult<vk::Pipeline> {
        let variant = format!("{variant:?}");
        let entry = self.cache.store.entry(&[b"driver", &self.program, variant.as_bytes()]);
        let known = entry.read().unwrap_or_default();
        let info = vk::PipelineCacheCreateInfo::default().initial_data(&known);
        // SAFETY: the checksum shows that this driver gave these bytes for this device.
        let Ok(cache) = (unsafe { gpu.raw.create_pipeline_cache(&info, None) }) else {
            return build(vk::PipelineCache::null());
        };
        let made = build(cache);
        // SAFETY: only this call has the cache, and a pipeline does not depend on it.
        let data = unsafe {
            let data = gpu.raw.get_pipeline_cache_data(cache);
            gpu.raw.destroy_pipeline_cache(cache, None);
            data.unwrap_or_default()
        };
        if made.is_ok() && data.len() > HEADER_BYTES && data.len() != known.len() {
            entry.write(&data);
        }
        made
    }
}
