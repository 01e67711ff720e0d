//! Files of shaders, and the translation of one function.

use crate::engine::Engine;
use crate::errors::{Raise, from_json, to_json};
use metal2vulkan::{
    DeviceDescription, DiskCache, Library, Linked, Options, Shader, ShaderFile, Target,
};
use pyo3::prelude::*;
use std::path::PathBuf;
use std::sync::Arc;

self_cell::self_cell!(
    struct Opened {
        owner: ShaderFile,
        #[covariant]
        dependent: Library,
    }
);

#[pyclass(frozen, from_py_object, module = "metal2vulkan._native")]
#[derive(Clone)]
pub struct File(Arc<Opened>);

#[pymethods]
impl File {
    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        py.detach(|| Self::of(ShaderFile::open(&path)))
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        py.detach(|| Self::of(ShaderFile::from_bytes(bytes.to_vec())))
    }

    /// Why each member of an archive or a folder that has shaders could not be read.
    fn skipped(&self) -> Vec<String> {
        self.0.borrow_owner().skipped().iter().map(ToString::to_string).collect()
    }

    /// The name and the stage, as JSON, of each function.
    fn entries(&self) -> PyResult<String> {
        to_json(&Vec::from_iter(self.library().entries().iter().map(|it| (&it.name, it.stage))))
    }

    fn matching(&self, py: Python<'_>, pattern: &str) -> PyResult<Vec<String>> {
        let found = py.detach(|| self.library().matching(pattern)).raise()?;
        Ok(found.into_iter().map(|it| it.name.clone()).collect())
    }

    fn find(&self, py: Python<'_>, pattern: Option<&str>) -> PyResult<String> {
        Ok(py.detach(|| self.library().find(pattern)).raise()?.name.clone())
    }

    /// As JSON.
    fn describe(&self, py: Python<'_>, name: &str) -> PyResult<String> {
        py.detach(|| to_json(&self.library().describe(name).raise()?))
    }
}

impl File {
    fn of(file: metal2vulkan::Result<ShaderFile>) -> PyResult<Self> {
        Ok(Self(Arc::new(Opened::try_new(file.raise()?, ShaderFile::library).raise()?)))
    }

    pub fn library(&self) -> &Library<'_> {
        self.0.borrow_dependent()
    }
}

/// A function, with the options to translate it with.
#[pyclass(frozen, from_py_object, module = "metal2vulkan._native")]
#[derive(Clone)]
pub struct Request {
    pub file: File,
    pub name: String,
    pub options: Options,
}

/// What a translation is fitted to.
#[derive(FromPyObject)]
enum Fit {
    Device(Engine),
    Profile(Vec<u8>),
    IsPortable(bool),
}

#[pymethods]
impl Request {
    /// `options` is JSON. Each file to link has a label for messages.
    #[new]
    fn new(
        py: Python<'_>,
        file: File,
        name: String,
        options: &str,
        fit: Fit,
        links: Vec<(String, File)>,
    ) -> PyResult<Self> {
        py.detach(|| {
            let mut options: Options = from_json(options)?;
            match fit {
                Fit::Device(engine) => engine.fit(&mut options),
                Fit::Profile(text) => {
                    options.fit_to(DeviceDescription::from_profile(&text, None).raise()?)
                }
                Fit::IsPortable(true) => options.target = Target::portable(),
                Fit::IsPortable(false) => {}
            }
            let linked = links.iter().map(|(label, file)| Linked::all(label, file.library()));
            options.linked = linked.collect::<Result<_, _>>().raise()?;
            Ok(Self { file, name, options })
        })
    }

    fn translate(&self, py: Python<'_>, cache: Option<PathBuf>) -> PyResult<Module> {
        py.detach(|| self.module(cache.map(DiskCache::new).as_ref()))
    }
}

impl Request {
    pub fn module(&self, cache: Option<&DiskCache>) -> PyResult<Module> {
        let (library, Self { name, options, .. }) = (self.file.library(), self);
        let translated = match cache {
            Some(cache) => cache.shader(library, name, options),
            None => library.translate(name, options).map(|shader| (shader, false)),
        };
        let (shader, is_from_cache) = translated.raise()?;
        Ok(Module { shader: shader.into(), is_from_cache })
    }
}

#[pyclass(frozen, module = "metal2vulkan._native")]
#[derive(Clone)]
pub struct Module {
    pub shader: Arc<Shader>,
    #[pyo3(get)]
    pub is_from_cache: bool,
}

#[pymethods]
impl Module {
    fn spirv(&self) -> Vec<u8> {
        self.shader.to_bytes()
    }

    /// As JSON.
    fn reflection(&self) -> String {
        self.shader.reflection.to_json()
    }

    fn assembly(&self, py: Python<'_>) -> PyResult<String> {
        py.detach(|| self.shader.to_assembly()).raise()
    }

    /// The indices of the function constants that it reads, and that were not given.
    fn unset_constants(&self, py: Python<'_>) -> Vec<u32> {
        py.detach(|| self.shader.unset_constants().iter().map(|it| it.index).collect())
    }

    fn function_table(&self, key: &str, functions: Vec<Option<String>>) -> PyResult<Vec<u8>> {
        let functions = Vec::from_iter(functions.iter().map(Option::as_deref));
        self.shader
            .reflection
            .linking
            .clone()
            .unwrap_or_default()
            .table(Some(key), &functions)
            .raise()
    }
}
