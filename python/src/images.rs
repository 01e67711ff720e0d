//! Textures and samplers.

use crate::engine::Engine;
use crate::errors::{Raise, from_json, lock};
use metal2vulkan::Format;
use metal2vulkan::engine::Texture as Texels;
use metal2vulkan::reflection::{Dimension, SamplerState};
use metal2vulkan::runtime::{Sampler, Texture, TextureDescription};
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use serde::Deserialize;
use std::sync::{Arc, Mutex};

#[pyfunction]
pub fn texel_bytes(format: &str) -> PyResult<usize> {
    Ok(format.parse::<Format>().raise()?.bytes())
}

#[derive(Clone, Copy, Deserialize)]
struct Outline {
    format: Format,
    dimension: Dimension,
    arrayed: bool,
    size: [u32; 3],
    layers: u32,
    writable: bool,
    is_target: bool,
}

enum Storage {
    Device(Texture),
    /// For the reference engine.
    Host(Mutex<Texels>),
}

#[pyclass(frozen, from_py_object, module = "metal2vulkan._native")]
#[derive(Clone)]
pub struct Image {
    #[pyo3(get)]
    pub engine: Engine,
    outline: Outline,
    storage: Arc<Storage>,
}

impl Outline {
    fn zeros(self) -> PyResult<Texels> {
        Texels::layered(self.format, self.size, self.layers, 1, 1).raise()
    }
}

#[pymethods]
impl Image {
    /// Zeros, from an [`Outline`] as JSON.
    #[new]
    fn new(py: Python<'_>, engine: Engine, outline: &str) -> PyResult<Self> {
        let outline: Outline = from_json(outline)?;
        let Outline { format, dimension, arrayed, size, layers, writable, is_target } = outline;
        py.detach(|| {
            let Some(queue) = engine.queue() else {
                let storage = Storage::Host(outline.zeros()?.into()).into();
                return Ok(Self { engine, outline, storage });
            };
            let mut it = TextureDescription::new(format, [1, 1]);
            (it.dimension, it.arrayed, it.size, it.layers) = (dimension, arrayed, size, layers);
            (it.writable, it.is_target) = (writable, is_target);
            let bytes =
                size.iter().fold(format.bytes() as u64, |all, &it| all.saturating_mul(it.into()));
            queue.count_allocation(bytes.saturating_mul(layers.into()))?;
            let storage = Storage::Device(queue.runtime.texture(&it).raise()?).into();
            Ok(Self { engine, outline, storage })
        })
    }

    fn read<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        self.engine.wait(py)?;
        Ok(PyByteArray::new(py, &py.detach(|| self.texels())?.bytes))
    }

    fn write(&self, py: Python<'_>, bytes: &[u8]) -> PyResult<()> {
        py.detach(|| {
            let mut texels = self.outline.zeros()?;
            bytes.clone_into(&mut texels.bytes);
            self.replace(texels)
        })
    }
}

impl Image {
    pub fn on_device(&self) -> Option<&Texture> {
        if let Storage::Device(texture) = &*self.storage { Some(texture) } else { None }
    }

    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.storage, &other.storage)
    }

    /// What it holds once the commands that have been submitted are done.
    pub fn texels(&self) -> PyResult<Texels> {
        match &*self.storage {
            Storage::Device(texture) => texture.read().raise(),
            Storage::Host(texels) => Ok(lock(texels).clone()),
        }
    }

    /// Replaces its texels, after the commands that have been recorded.
    pub fn replace(&self, texels: Texels) -> PyResult<()> {
        match (&*self.storage, self.engine.queue()) {
            (Storage::Host(own), _) => *lock(own) = texels,
            (Storage::Device(texture), Some(queue)) => queue
                .record(texels.bytes.len() as u64, |it| {
                    it.write_texture(texture, &texels).raise()
                })?,
            (Storage::Device(_), None) => unreachable!("a device's texture has its queue"),
        }
        Ok(())
    }
}

#[pyclass(frozen, from_py_object, module = "metal2vulkan._native")]
#[derive(Clone)]
pub struct SamplerHandle {
    #[pyo3(get)]
    pub engine: Engine,
    pub state: SamplerState,
    pub on_device: Option<Sampler>,
}

#[pymethods]
impl SamplerHandle {
    /// From the members of a state that differ from Metal's default, as JSON.
    #[new]
    fn new(py: Python<'_>, engine: Engine, changes: &str) -> PyResult<Self> {
        let mut members: serde_json::Map<_, _> =
            from_json(&crate::errors::to_json(&SamplerState::default())?)?;
        members.extend(from_json::<serde_json::Map<_, _>>(changes)?);
        let state = from_json(&crate::errors::to_json(&members)?)?;
        let on_device = py.detach(|| engine.create(|runtime| runtime.sampler(state)))?;
        Ok(Self { engine, state, on_device })
    }
}
