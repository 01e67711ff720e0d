//! Lets `bfloat16` through NumPy's DLPack, which does not know it, by calling it `uint16` on the way.
#![allow(unsafe_code, reason = "DLPack's structs come as pointers in capsules")]

use pyo3::prelude::*;
use pyo3::types::PyCapsule;
use std::ffi::c_void;

/// DLPack's codes for kinds of number.
const UNSIGNED: u8 = 1;
const BFLOAT: u8 = 4;

/// The start of a `DLTensor`, which also starts a `DLManagedTensor`.
#[repr(C)]
struct Tensor {
    data: *mut c_void,
    device: [i32; 2],
    rank: i32,
    code: u8,
    bits: u8,
}

/// The start of a `DLManagedTensorVersioned`.
#[repr(C)]
struct Versioned {
    version: [u32; 2],
    context_and_deleter: [*mut c_void; 2],
    flags: u64,
    tensor: Tensor,
}

/// Changes the type of a tensor that nobody has taken yet, from `uint16` to `bfloat16` or back. Says whether
/// it had the type to change.
#[pyfunction]
pub fn relabel(capsule: &Bound<'_, PyCapsule>, to_bfloat: bool) -> PyResult<bool> {
    let (from, to) = if to_bfloat { (UNSIGNED, BFLOAT) } else { (BFLOAT, UNSIGNED) };
    // SAFETY: DLPack gives a capsule one of these names only while it holds that struct, which is then its
    // holder's to use. Every version of the second starts with its number, and only version 1 is read on.
    unsafe {
        let tensor = match capsule.pointer_checked(Some(c"dltensor")) {
            Ok(pointer) => pointer.cast::<Tensor>().as_ptr(),
            Err(_) => {
                let whole = capsule
                    .pointer_checked(Some(c"dltensor_versioned"))?
                    .cast::<Versioned>()
                    .as_ptr();
                if (*whole).version[0] != 1 {
                    return Ok(false);
                }
                &raw mut (*whole).tensor
            }
        };
        let fits = ((*tensor).code, (*tensor).bits) == (from, 16);
        if fits {
            (*tensor).code = to;
        }
        Ok(fits)
    }
}
