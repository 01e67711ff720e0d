//! What Python has checked for the slots of one stage, and the same as the runtime takes it.

use crate::engine::Engine;
use crate::errors::{Raise, UnsupportedError, usage};
use crate::images::{Image, SamplerHandle};
use crate::memory::Memory;
use metal2vulkan::runtime::{self, Buffer, Runtime};
use pyo3::prelude::*;
use std::collections::BTreeMap;
use std::sync::Arc;

/// The size of an address or an id in an argument buffer.
pub const LINK_BYTES: usize = 8;

/// What a member of an argument buffer leads to.
#[derive(Clone, FromPyObject)]
pub enum Link {
    Memory(Memory),
    Packed(Packed),
    Texture(Image),
    Sampler(SamplerHandle),
}

/// The bytes of a value, and the links to write at offsets in them.
#[pyclass(frozen, from_py_object, module = "metal2vulkan._native")]
#[derive(Clone)]
pub struct Packed {
    pub bytes: Arc<[u8]>,
    pub links: Arc<[(u32, Link)]>,
}

#[pymethods]
impl Packed {
    #[new]
    fn new(bytes: &[u8], links: Vec<(u32, Link)>) -> PyResult<Self> {
        if links.iter().any(|it| it.0 as usize + LINK_BYTES > bytes.len()) {
            return Err(usage("a pointer or a handle lies outside its struct"));
        }
        Ok(Self { bytes: bytes.into(), links: links.into() })
    }
}

/// What is in each of Metal's slots. `None` leaves one empty.
#[derive(Clone, FromPyObject)]
pub struct Bindings {
    pub buffers: BTreeMap<u32, Option<Link>>,
    pub textures: BTreeMap<u32, Option<Image>>,
    pub samplers: BTreeMap<u32, SamplerHandle>,
    pub threadgroup_memory: BTreeMap<u32, u32>,
}

impl Link {
    fn uploaded_bytes(&self) -> u64 {
        let Self::Packed(Packed { bytes, links }) = self else { return 0 };
        bytes.len() as u64 + links.iter().map(|it| it.1.uploaded_bytes()).sum::<u64>()
    }
}

impl Bindings {
    /// How much is copied to the device for one command, and held until that has run.
    pub fn uploaded_bytes(&self) -> u64 {
        self.buffers.values().flatten().map(Link::uploaded_bytes).sum()
    }
}

pub fn misplaced() -> PyErr {
    usage("a buffer's slot takes no texture or sampler")
}

/// Puts bindings on a device. It holds the buffers that addresses lead to.
pub struct Binder<'a> {
    engine: &'a Engine,
    runtime: &'a Runtime,
    commands: &'a mut runtime::Commands,
    reached: Vec<Buffer>,
}

impl<'a> Binder<'a> {
    pub fn bind(
        (engine, runtime): (&'a Engine, &'a Runtime),
        commands: &'a mut runtime::Commands,
        bindings: &Bindings,
    ) -> PyResult<runtime::Bound> {
        let (mut this, mut bound) =
            (Self { engine, runtime, commands, reached: Vec::new() }, runtime::Bound::new());
        for (&index, given) in &bindings.buffers {
            match given {
                None => bound.buffer(index, None),
                Some(Link::Memory(memory)) => bound.buffer(index, this.buffer(memory)?),
                Some(Link::Packed(packed)) => bound.bytes(index, &this.linked(packed)?),
                Some(Link::Texture(_) | Link::Sampler(_)) => return Err(misplaced()),
            };
        }
        for (&index, image) in &bindings.textures {
            bound.texture(index, image.as_ref().map(|it| this.texture(it)).transpose()?);
        }
        for (&index, sampler) in &bindings.samplers {
            bound.sampler(index, this.sampler(sampler)?);
        }
        for (&index, &bytes) in &bindings.threadgroup_memory {
            bound.threadgroup_memory(index, bytes);
        }
        bound.reachable(&this.reached);
        Ok(bound)
    }

    fn own<'r, T>(&self, owner: &Engine, on_device: Option<&'r T>) -> PyResult<&'r T> {
        self.engine.check_owns(owner)?;
        Ok(on_device.expect("what a device owns lies on it"))
    }

    fn buffer<'m>(&self, memory: &'m Memory) -> PyResult<&'m Buffer> {
        self.own(&memory.engine, memory.on_device.as_ref())
    }

    fn texture<'m>(&self, image: &'m Image) -> PyResult<&'m runtime::Texture> {
        self.own(&image.engine, image.on_device())
    }

    fn sampler<'m>(&self, sampler: &'m SamplerHandle) -> PyResult<&'m runtime::Sampler> {
        self.own(&sampler.engine, sampler.on_device.as_ref())
    }

    /// The bytes of a value, with its addresses and ids.
    fn linked(&mut self, packed: &Packed) -> PyResult<Vec<u8>> {
        let (mut bytes, links) = (packed.bytes.to_vec(), packed.links.iter());
        for (offset, link) in links {
            let word = match link {
                Link::Texture(image) => self.texture(image)?.id().0,
                Link::Sampler(sampler) => self.sampler(sampler)?.id().0,
                Link::Memory(memory) => self.address(self.buffer(memory)?.clone())?,
                Link::Packed(inner) => {
                    let contents = self.linked(inner)?;
                    let buffer = self.runtime.buffer(contents.len() as u64).raise()?;
                    self.commands.write(&buffer, &contents).raise()?;
                    self.address(buffer)?
                }
            };
            bytes[*offset as usize..][..LINK_BYTES].copy_from_slice(&word.to_le_bytes());
        }
        Ok(bytes)
    }

    fn address(&mut self, buffer: Buffer) -> PyResult<u64> {
        let address = buffer.address();
        self.reached.push(buffer);
        address.ok_or_else(|| UnsupportedError::new_err("the device has no buffer addresses"))
    }
}
