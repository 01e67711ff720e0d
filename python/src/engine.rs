//! What runs shaders: a Vulkan device, or the reference engine.

use crate::errors::{Raise, to_json, usage};
use crate::fork;
use crate::queue::Queue;
use metal2vulkan::engine::Device;
use metal2vulkan::runtime::Runtime;
use metal2vulkan::{DiskCache, Options, VulkanVersion};
use pyo3::prelude::*;
use std::path::PathBuf;
use std::sync::Arc;

/// Clones are the same engine.
#[pyclass(frozen, from_py_object, module = "metal2vulkan._native")]
#[derive(Clone)]
pub struct Engine(Arc<Parts>);

struct Parts {
    /// The reference engine has none.
    queue: Option<Queue>,
    cache: Option<DiskCache>,
}

#[pymethods]
impl Engine {
    #[staticmethod]
    fn vulkan(py: Python<'_>, name: Option<&str>, cache: Option<PathBuf>) -> PyResult<Self> {
        fork::claim_driver()?;
        py.detach(|| {
            let cache = cache.map(DiskCache::new);
            let device = Device::choose(name, VulkanVersion::V1_3).raise()?;
            let mut runtime = device.runtime().raise()?;
            if let Some(cache) = &cache {
                runtime = runtime.with_cache(cache.clone());
            }
            Ok(Self(Arc::new(Parts { queue: Some(Queue::new(runtime)), cache })))
        })
    }

    #[staticmethod]
    fn reference(cache: Option<PathBuf>) -> Self {
        Self(Arc::new(Parts { queue: None, cache: cache.map(DiskCache::new) }))
    }

    #[staticmethod]
    fn names(py: Python<'_>) -> PyResult<Vec<String>> {
        fork::claim_driver()?;
        py.detach(|| Ok(Device::list().raise()?.into_iter().map(|it| it.name).collect()))
    }

    #[getter]
    fn name(&self) -> &str {
        self.queue().map_or("reference", |it| &it.runtime.description().name)
    }

    /// As JSON.
    fn target(&self) -> PyResult<String> {
        let mut options = Options::default();
        self.fit(&mut options);
        to_json(&options.target)
    }

    pub fn wait(&self, py: Python<'_>) -> PyResult<()> {
        self.queue().map_or(Ok(()), |queue| queue.finish(py))
    }

    fn __eq__(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Engine {
    pub fn queue(&self) -> Option<&Queue> {
        self.0.queue.as_ref()
    }

    /// Makes something on the Vulkan device. The reference engine makes nothing.
    pub fn create<T>(
        &self,
        make: impl FnOnce(&Runtime) -> metal2vulkan::Result<T>,
    ) -> PyResult<Option<T>> {
        let Some(queue) = self.queue() else { return Ok(None) };
        fork::claim_driver()?;
        make(&queue.runtime).raise().map(Some)
    }

    pub fn cache(&self) -> Option<&DiskCache> {
        self.0.cache.as_ref()
    }

    /// Makes a translation suit this device.
    pub fn fit(&self, options: &mut Options) {
        if let Some(queue) = self.queue() {
            options.fit_to(queue.runtime.description().clone());
        }
    }

    pub fn check_owns(&self, owner: &Self) -> PyResult<()> {
        if self.__eq__(owner) { Ok(()) } else { Err(usage("this belongs to another device")) }
    }
}
