//! Launches a kernel on either engine, or on both.

use crate::bindings::{Binder, Bindings};
use crate::engine::Engine;
use crate::errors::{Raise, usage};
use crate::files::{Module, Request};
use crate::snapshot::Snapshot;
use metal2vulkan::Error;
use metal2vulkan::engine::Launch;
use metal2vulkan::runtime::Kernel;
use pyo3::prelude::*;

/// The members of the package's class of this name, in order.
type Comparison = (Vec<String>, usize, usize, usize, bool, Vec<String>);

type Size = [u32; 3];

#[pyclass(frozen, module = "metal2vulkan._native")]
pub struct Launcher {
    pub engine: Engine,
    request: Request,
    #[pyo3(get)]
    module: Module,
    /// The reference engine has none.
    pub kernel: Option<Kernel>,
}

pub fn messages(warnings: &[Error]) -> Vec<String> {
    warnings.iter().map(ToString::to_string).collect()
}

#[pymethods]
impl Launcher {
    #[new]
    fn new(py: Python<'_>, engine: Engine, request: Request) -> PyResult<Self> {
        py.detach(|| {
            let module = request.module(engine.cache())?;
            let kernel = engine.create(|runtime| runtime.kernel(&module.shader))?;
            Ok(Self { engine, request, module, kernel })
        })
    }

    #[getter]
    fn pipeline_count(&self, py: Python<'_>) -> usize {
        py.detach(|| self.kernel.as_ref().map_or(0, Kernel::pipeline_count))
    }

    /// Queues a launch on a Vulkan device.
    fn launch(
        &self,
        py: Python<'_>,
        bindings: Bindings,
        grid: Size,
        threadgroup: Size,
    ) -> PyResult<()> {
        let (Some(queue), Some(kernel)) = (self.engine.queue(), &self.kernel) else {
            return Err(usage("this needs a Vulkan device, and not the reference engine"));
        };
        py.detach(|| {
            queue.record(bindings.uploaded_bytes(), |commands| {
                let bound = Binder::bind((&self.engine, &queue.runtime), commands, &bindings)?;
                commands.dispatch(kernel, &bound, grid, threadgroup).raise()
            })
        })
    }

    /// Runs a launch on the reference engine, and gives its warnings.
    fn interpret(
        &self,
        py: Python<'_>,
        bindings: Bindings,
        grid: Size,
        threadgroup: Size,
    ) -> PyResult<Vec<String>> {
        let Request { file, name, options } = &self.request;
        self.engine.wait(py)?;
        py.detach(|| {
            let before = Snapshot::new(&self.engine, &bindings, Launch::new(grid, threadgroup))?;
            let mut after = before.launch.clone();
            let warnings = file.library().interpret(name, options, &mut after).raise()?;
            before.write_back(&after).map(|()| messages(&warnings))
        })
    }

    /// Runs a launch on both engines.
    fn compare(
        &self,
        py: Python<'_>,
        bindings: Bindings,
        grid: Size,
        threadgroup: Size,
    ) -> PyResult<Comparison> {
        /// How many differences are put into words.
        const SHOWN: usize = 20;
        let Request { file, name, options } = &self.request;
        self.engine.wait(py)?;
        let (before, expected) = py.detach(|| {
            let before = Snapshot::new(&self.engine, &bindings, Launch::new(grid, threadgroup))?;
            let expected = file.library().expect(name, options, &before.launch).raise()?;
            PyResult::Ok((before, expected))
        })?;
        self.launch(py, bindings, grid, threadgroup)?;
        self.engine.wait(py)?;
        py.detach(|| {
            let differences = expected.differences(&before.refreshed()?);
            let shown = differences.iter().take(SHOWN).map(ToString::to_string).collect();
            let (written, open) = (expected.written(), expected.open());
            Ok((
                shown,
                differences.len(),
                written,
                open,
                expected.order_matters(),
                messages(expected.warnings()),
            ))
        })
    }
}
