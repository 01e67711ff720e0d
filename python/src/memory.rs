//! The bytes of a buffer.

use crate::engine::Engine;
use crate::errors::{LimitError, Raise, lock, usage};
use metal2vulkan::runtime::Buffer;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use std::ops::Range;
use std::sync::{Arc, Mutex};

enum Allocation {
    Device(Buffer),
    /// For the reference engine.
    Host(Mutex<Vec<u8>>),
}

/// A range of an allocation, which it keeps alive.
#[pyclass(frozen, from_py_object, module = "metal2vulkan._native")]
#[derive(Clone)]
pub struct Memory {
    #[pyo3(get)]
    pub engine: Engine,
    allocation: Arc<Allocation>,
    pub range: Range<u64>,
    /// The same range, as the runtime binds it.
    pub on_device: Option<Buffer>,
    /// Python's number for the type of its elements.
    pub code: u32,
}

#[pymethods]
impl Memory {
    /// Zeros.
    #[new]
    fn new(py: Python<'_>, engine: Engine, length: u64) -> PyResult<Self> {
        py.detach(|| {
            let (allocation, on_device) = match engine.queue() {
                Some(queue) => {
                    queue.count_allocation(length)?;
                    let buffer = queue.runtime.buffer(length).raise()?;
                    (Allocation::Device(buffer.clone()), Some(buffer))
                }
                None => (Allocation::Host(Mutex::new(zeros(length)?)), None),
            };
            Ok(Self { engine, allocation: allocation.into(), range: 0..length, on_device, code: 0 })
        })
    }

    /// Where it starts in its allocation.
    #[getter]
    fn offset(&self) -> u64 {
        self.range.start
    }

    fn part(&self, start: u64, length: u64, code: u32) -> PyResult<Self> {
        let end = start.checked_add(length).filter(|&end| end <= self.length());
        let end = end.ok_or_else(|| usage("this range lies outside its buffer"))?;
        Ok(Self { code, ..self.covering(self.range.start + start..self.range.start + end)? })
    }

    fn read<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        self.engine.wait(py)?;
        let bytes = py.detach(|| self.bytes())?;
        PyByteArray::new_with(py, bytes.len(), |room| {
            room.copy_from_slice(&bytes);
            Ok(())
        })
    }

    fn write(&self, py: Python<'_>, bytes: &[u8]) -> PyResult<()> {
        py.detach(|| self.replace(bytes))
    }

    /// The two may overlap.
    fn copy_from(&self, py: Python<'_>, source: Self) -> PyResult<()> {
        self.engine.check_owns(&source.engine)?;
        match (self.engine.queue(), &source.on_device, &self.on_device) {
            (Some(queue), Some(from), Some(to)) if !self.overlaps(&source) => {
                py.detach(|| queue.record(0, |commands| commands.copy(from, to).raise()))
            }
            _ => self.engine.wait(py).and_then(|()| py.detach(|| self.replace(&source.bytes()?))),
        }
    }
}

fn zeros(length: u64) -> PyResult<Vec<u8>> {
    let mut bytes = Vec::new();
    let refusal = |_| LimitError::new_err(format!("there is no room for {length} bytes"));
    bytes.try_reserve_exact(length as usize).map_err(refusal)?;
    bytes.resize(length as usize, 0);
    Ok(bytes)
}

impl Memory {
    pub fn length(&self) -> u64 {
        self.range.end - self.range.start
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.allocation, &other.allocation)
            && self.range.start < other.range.end
            && other.range.start < self.range.end
    }

    /// Another range of the same allocation, which must lie within it.
    pub fn covering(&self, range: Range<u64>) -> PyResult<Self> {
        let on_device = match &*self.allocation {
            Allocation::Device(whole) => Some(whole.slice(range.clone()).raise()?),
            Allocation::Host(_) => None,
        };
        Ok(Self { range, on_device, ..self.clone() })
    }

    fn host_range(&self) -> Range<usize> {
        self.range.start as usize..self.range.end as usize
    }

    /// What it holds once the commands that have been submitted are done.
    pub fn bytes(&self) -> PyResult<Vec<u8>> {
        match &*self.allocation {
            Allocation::Device(whole) => whole.slice(self.range.clone()).raise()?.read().raise(),
            Allocation::Host(bytes) => Ok(lock(bytes)[self.host_range()].to_vec()),
        }
    }

    /// Replaces all its bytes, after the commands that have been recorded.
    pub fn replace(&self, bytes: &[u8]) -> PyResult<()> {
        let (given, length) = (bytes.len() as u64, self.length());
        if given != length {
            return Err(usage(format!("{given} bytes cannot fill a buffer of {length}")));
        }
        match (&*self.allocation, self.engine.queue().zip(self.on_device.as_ref())) {
            (Allocation::Host(own), _) => lock(own)[self.host_range()].copy_from_slice(bytes),
            (_, Some((queue, buffer))) => {
                queue.record(length, |it| it.write(buffer, bytes).raise())?
            }
            (Allocation::Device(_), None) => unreachable!("a device's memory has its queue"),
        }
        Ok(())
    }
}
