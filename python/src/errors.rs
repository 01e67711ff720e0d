//! Turns the library's errors into the package's exceptions.

use metal2vulkan::{Error, ErrorKind};
use pyo3::prelude::*;
use serde::de::DeserializeOwned;
use std::sync::{Mutex, MutexGuard, PoisonError};

pyo3::import_exception!(metal2vulkan.errors, InternalError);
pyo3::import_exception!(metal2vulkan.errors, LimitError);
pyo3::import_exception!(metal2vulkan.errors, MalformedError);
pyo3::import_exception!(metal2vulkan.errors, UnsupportedError);
pyo3::import_exception!(metal2vulkan.errors, UsageError);

pub fn usage(message: impl Into<String>) -> PyErr {
    UsageError::new_err(message.into())
}

pub trait Raise<T> {
    /// Makes a failure the exception of its kind.
    fn raise(self) -> PyResult<T>;
}

impl<T> Raise<T> for Result<T, Error> {
    fn raise(self) -> PyResult<T> {
        self.map_err(|error| {
            let message = error.to_string();
            match error.kind() {
                ErrorKind::Malformed => MalformedError::new_err(message),
                ErrorKind::Unsupported => UnsupportedError::new_err(message),
                ErrorKind::Limit => LimitError::new_err(message),
                ErrorKind::Usage => UsageError::new_err(message),
                _ => InternalError::new_err(message),
            }
        })
    }
}

/// Reads settings that Python has written as JSON.
pub fn from_json<T: DeserializeOwned>(text: &str) -> PyResult<T> {
    // A value has no line or column, which would mean nothing to the caller.
    let value: serde_json::Result<serde_json::Value> = serde_json::from_str(text);
    value.and_then(serde_json::from_value).map_err(|error| usage(error.to_string()))
}

pub fn to_json(value: &impl serde::Serialize) -> PyResult<String> {
    serde_json::to_string(value).map_err(|error| InternalError::new_err(error.to_string()))
}

/// A panic has reached Python as an exception, so the lock's value is used on.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
