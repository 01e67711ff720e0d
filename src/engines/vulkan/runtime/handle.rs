//! The public [`Runtime`]. The other files each add the methods for one kind of object.

use super::gpu::Gpu;
use super::heaps::{Elements, HeapSizes, Heaps};
use super::shared::{Owned, Shared};
use crate::api::cache::DiskCache;
use crate::engines::vulkan::physical::PhysicalDevice;
use crate::engines::vulkan::status::validated;
use crate::error::Result;
use crate::host::DeviceFeatures;
use crate::interface::{DeviceDescription, SamplerState, Target};
use ash::vk;
use std::fmt;
use std::sync::{Arc, Mutex, Weak};

/// What the clones of a sampler share.
pub(super) struct SamplerForms {
    pub shared: Arc<Shared>,
    pub state: SamplerState,
    pub element: Option<Elements>,
    /// A Vulkan sampler for each way of sampling.
    pub handles: Vec<Owned<vk::Sampler>>,
}

/// An open device, on which buffers, textures and pipelines stay for as long as you keep them.
///
/// Clones share it, and any number of threads may use it. You may drop any of its objects at any
/// time: it is destroyed once the work that was begun before then has finished.
#[derive(Clone)]
pub struct Runtime {
    pub(super) shared: Arc<Shared>,
    /// Absent on a device that cannot have them.
    pub(super) heaps: Option<Arc<Heaps>>,
    /// Devices allow few samplers, and many shaders declare the same ones.
    pub(super) samplers: Arc<Mutex<Vec<Weak<SamplerForms>>>>,
    pub(super) cache: Option<DiskCache>,
}

impl Runtime {
    /// A runtime that has no heaps yet.
    pub(crate) fn with_features(
        physical: &Arc<PhysicalDevice>,
        features: DeviceFeatures,
    ) -> Result<Self> {
        validated(|| {
            let shared = Arc::new(Shared::new(Gpu::open(physical, features)?)?);
            Ok(Self { shared, heaps: None, samplers: Arc::default(), cache: None })
        })
    }

    /// The same device, with heaps of its own that are empty.
    pub(crate) fn with_heaps(&self, sizes: HeapSizes) -> Result<Self> {
        let heaps = validated(|| Heaps::new(&self.shared, sizes))?;
        Ok(Self {
            shared: self.shared.clone(),
            heaps: heaps.map(Arc::new),
            samplers: Arc::default(),
            cache: self.cache.clone(),
        })
    }

    /// The same runtime. The kernels and render pipelines that it loads from now on keep what the
    /// driver builds in this cache, and look there first.
    #[must_use]
    pub fn with_cache(self, cache: DiskCache) -> Self {
        Self { cache: Some(cache), ..self }
    }

    /// What the device has.
    pub fn description(&self) -> &DeviceDescription {
        &self.shared.gpu.physical.description
    }

    /// The target to translate for.
    pub fn target(&self) -> Target {
        self.description().target()
    }

    pub(super) fn gpu(&self) -> &Gpu {
        &self.shared.gpu
    }
}

impl fmt::Debug for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Runtime").field(&self.description().name).finish()
    }
}
