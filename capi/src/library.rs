//! A file of shaders, opened once and translated from any number of threads.

use crate::error::{M2vError, attempt};
use crate::options::{M2vCancel, M2vOptions};
use crate::shader::M2vShader;
use crate::{c_string, give, required, slice, text};
use metal2vulkan::{Library, Options};
use std::ffi::{CString, c_char, c_void};
use std::ptr;

/// The functions of a .metallib, an .air file, LLVM text, or a Mach-O file with libraries in it.
pub struct M2vLibrary {
    /// The caller keeps the bytes alive.
    library: Library<'static>,
    /// The name and the stage of each function.
    labels: Vec<(CString, CString)>,
}

impl M2vLibrary {
    /// The function of this name, or with NULL the only one.
    unsafe fn name(&self, name: *const c_char) -> Result<&str, M2vError> {
        let name = (!name.is_null()).then(|| unsafe { text(name, "name") }).transpose()?;
        Ok(&self.library.find(name)?.name)
    }
}

fn or_default(options: Option<&M2vOptions>) -> Options {
    options.map(|options| options.0.clone()).unwrap_or_default()
}

/// Finds the functions in a file. The bytes are not copied: they must stay as they are until the
/// library is freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn m2v_library_open(
    bytes: *const c_void,
    size: usize,
    library: *mut *mut M2vLibrary,
) -> Option<Box<M2vError>> {
    attempt(|| {
        let opened = Library::open(unsafe { slice(bytes.cast(), size, "bytes") }?)?;
        let labels = opened.entries().iter();
        let labels = labels.map(|it| (c_string(&it.name), c_string(it.stage.name()))).collect();
        unsafe { give(library, M2vLibrary { library: opened, labels }, "library") }
    })
}

/// The number of functions.
#[unsafe(no_mangle)]
pub extern "C" fn m2v_library_count(library: Option<&M2vLibrary>) -> usize {
    library.map_or(0, |library| library.labels.len())
}

/// The name of a function, or NULL past the last.
#[unsafe(no_mangle)]
pub extern "C" fn m2v_library_name(library: Option<&M2vLibrary>, index: usize) -> *const c_char {
    library.and_then(|it| it.labels.get(index)).map_or(ptr::null(), |label| label.0.as_ptr())
}

/// The stage of a function, such as "kernel", "vertex" or "fragment", or NULL past the last.
#[unsafe(no_mangle)]
pub extern "C" fn m2v_library_stage(library: Option<&M2vLibrary>, index: usize) -> *const c_char {
    library.and_then(|it| it.labels.get(index)).map_or(ptr::null(), |label| label.1.as_ptr())
}

/// Translates the function of this name, or with NULL the only one. `options` and `cancel` may be
/// NULL. The shader does not depend on the library or its bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn m2v_library_translate(
    library: Option<&M2vLibrary>,
    name: *const c_char,
    options: Option<&M2vOptions>,
    cancel: Option<&M2vCancel>,
    shader: *mut *mut M2vShader,
) -> Option<Box<M2vError>> {
    attempt(|| {
        let (library, mut options) = (required(library, "library")?, or_default(options));
        options.cancel = cancel.map(|cancel| cancel.0.clone());
        let translated = library.library.translate(unsafe { library.name(name) }?, &options)?;
        unsafe { give(shader, M2vShader::new(translated.words, translated.reflection), "shader") }
    })
}

/// Writes the 32 bytes that name this translation in a shader cache, without doing it. They are the
/// same on every machine, and change with the function, the options and the compiler's version.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn m2v_library_cache_key(
    library: Option<&M2vLibrary>,
    name: *const c_char,
    options: Option<&M2vOptions>,
    key: *mut u8,
) -> Option<Box<M2vError>> {
    attempt(|| {
        let (library, key) =
            (required(library, "library")?, required(ptr::NonNull::new(key), "key")?);
        let found =
            library.library.cache_key(unsafe { library.name(name) }?, &or_default(options))?;
        unsafe { key.cast().write(found.0) };
        Ok(())
    })
}

/// Frees a library.
#[unsafe(no_mangle)]
pub extern "C" fn m2v_library_free(library: Option<Box<M2vLibrary>>) {
    drop(library);
}
