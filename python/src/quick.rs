//! Launches with the commonest arguments, without a step in Python.
//!
//! It takes only buffers and plain numbers that certainly fit. For anything else it declines, and the package
//! converts the arguments itself, or says what is wrong with them.

use crate::errors::Raise;
use crate::launcher::Launcher;
use crate::memory::Memory;
use metal2vulkan::runtime;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyTuple, PyType};

/// A longer list is left to the package, which counts the memory that it takes.
const MOST_NUMBERS: usize = 1024;

/// A buffer argument.
#[derive(FromPyObject)]
struct Slot {
    index: u32,
    /// The codes of the buffers that fit.
    codes: Vec<u32>,
    /// The bytes that a buffer must have.
    least_bytes: u64,
    /// NumPy's kind and the size of its numbers, if it may be given some.
    numbers: Option<(char, usize)>,
    /// It may be given several.
    is_array: bool,
}

#[pyclass(frozen, module = "metal2vulkan._native")]
pub struct Shortcut {
    launcher: Py<Launcher>,
    /// The package's class of buffers.
    buffer: Py<PyType>,
    slots: Vec<Slot>,
    /// The position of each slot, by its name and by its index.
    positions: Py<PyDict>,
    /// A bit for the position of each slot that must be given.
    required: u64,
}

#[pymethods]
impl Shortcut {
    #[new]
    fn new(
        launcher: Py<Launcher>,
        buffer: Py<PyType>,
        slots: Vec<Slot>,
        positions: Py<PyDict>,
        required: u64,
    ) -> Self {
        Self { launcher, buffer, slots, positions, required }
    }

    /// Queues a launch, unless it declines.
    fn launch(
        &self,
        py: Python<'_>,
        arguments: &Bound<'_, PyAny>,
        grid: &Bound<'_, PyAny>,
        groups: &Bound<'_, PyAny>,
        threadgroup: &Bound<'_, PyAny>,
    ) -> PyResult<bool> {
        let launcher = self.launcher.get();
        let launch = || {
            let (queue, kernel) = (launcher.engine.queue()?, launcher.kernel.as_ref()?);
            let threadgroup = size(threadgroup)?;
            let grid = match (grid.is_none(), groups.is_none()) {
                (false, true) => size(grid)?,
                (true, false) => {
                    let groups = size(groups)?;
                    let along = |axis: usize| groups[axis].checked_mul(threadgroup[axis]);
                    [along(0)?, along(1)?, along(2)?]
                }
                _ => return None,
            };
            let bound = self.bind(arguments.cast_exact().ok()?)?;
            Some(py.detach(|| {
                queue.record(0, |it| it.dispatch(kernel, &bound, grid, threadgroup).raise())
            }))
        };
        launch().transpose().map(|it| it.is_some())
    }
}

impl Shortcut {
    fn bind(&self, arguments: &Bound<'_, PyDict>) -> Option<runtime::Bound> {
        let (py, mut bound, mut given, mut bytes) =
            (arguments.py(), runtime::Bound::new(), 0_u64, Vec::new());
        for (key, value) in arguments {
            // `True` and `1.0` equal 1, and are no index.
            (key.is_exact_instance_of::<pyo3::types::PyString>()
                || key.is_exact_instance_of::<PyInt>())
            .then_some(())?;
            let position: usize = self.positions.bind(py).get_item(key).ok()??.extract().ok()?;
            let (slot, bit) = (self.slots.get(position)?, 1_u64.checked_shl(position as u32)?);
            (given & bit == 0).then(|| given |= bit)?;
            if value.is_exact_instance(self.buffer.bind(py)) {
                let memory = value.getattr(intern!(py, "_memory")).ok()?;
                let memory = memory.cast_exact::<Memory>().ok()?.get();
                self.launcher.get().engine.check_owns(&memory.engine).ok()?;
                (slot.codes.contains(&memory.code) && memory.length() >= slot.least_bytes)
                    .then_some(())?;
                bound.buffer(slot.index, memory.on_device.as_ref()?);
                continue;
            }
            bytes.clear();
            let (mut push, mut count) =
                (|it: Bound<'_, PyAny>| push_number(&mut bytes, slot.numbers?, &it), 0);
            match items(&value) {
                Some(items) if slot.is_array => items
                    .inspect(|_| count += 1)
                    .try_for_each(push)
                    .filter(|()| (1..=MOST_NUMBERS).contains(&count))?,
                _ => push(value)?,
            }
            bound.bytes(slot.index, &bytes);
        }
        (given & self.required == self.required).then_some(bound)
    }
}

fn items<'py>(
    value: &Bound<'py, PyAny>,
) -> Option<impl Iterator<Item = Bound<'py, PyAny>> + use<'py>> {
    let list = || Some(value.cast_exact::<PyList>().ok()?.to_tuple());
    value.cast_exact::<PyTuple>().ok().cloned().or_else(list).map(IntoIterator::into_iter)
}

fn push_number(
    bytes: &mut Vec<u8>,
    (kind, size): (char, usize),
    value: &Bound<'_, PyAny>,
) -> Option<()> {
    let whole = || value.cast_exact::<PyInt>().ok()?.extract::<i64>().ok();
    let bits = match (kind, size) {
        ('b', 1) => value.cast_exact::<PyBool>().ok()?.is_true().into(),
        ('f', 4) => {
            let single = value.cast_exact::<PyFloat>().ok()?.value() as f32;
            single.is_finite().then(|| single.to_bits().into())?
        }
        ('u', 1..=8) => whole().filter(|&it| it >= 0 && i128::from(it) >> (8 * size) == 0)?,
        ('i', 1..=8) => whole().filter(|&it| [0, -1].contains(&(it >> (8 * size - 1))))?,
        _ => return None,
    };
    bytes.extend(&bits.to_le_bytes()[..size]);
    Some(())
}

/// One to three counts.
fn size(value: &Bound<'_, PyAny>) -> Option<[u32; 3]> {
    let count = |it: &Bound<'_, PyAny>| it.cast_exact::<PyInt>().ok()?.extract().ok();
    let Ok(sides) = value.cast_exact::<PyTuple>() else { return Some([count(value)?, 1, 1]) };
    let mut size = [1; 3];
    for (axis, side) in sides.iter().enumerate() {
        *size.get_mut(axis)? = count(&side)?;
    }
    (!sides.is_empty()).then_some(size)
}
