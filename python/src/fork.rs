//! A driver's threads do not survive a fork. A child that used the driver, even for a device of its
//! own, could hang or crash.

use crate::errors::usage;
use pyo3::PyResult;
use std::sync::OnceLock;

/// The process that first used Vulkan.
static OWNER: OnceLock<u32> = OnceLock::new();

pub fn is_driver_inherited() -> bool {
    let this = std::process::id();
    *OWNER.get_or_init(|| this) != this
}

/// Comes before any use of the driver.
pub fn claim_driver() -> PyResult<()> {
    if is_driver_inherited() {
        return Err(usage(
            "Vulkan was opened before a fork, and does not survive one; \
             open the first device after the fork, or use multiprocessing's `spawn`",
        ));
    }
    Ok(())
}
