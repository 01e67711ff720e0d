//! Running out of memory ends the command with a message and status 2, and not with an abort.
#![allow(unsafe_code, reason = "the C library's allocator and `_exit`")]

use super::status::Status;
use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::c_int;
use std::io::{self, Write};

/// The system's allocator, for `#[global_allocator]`. It never returns null.
pub struct Allocator;

// SAFETY: each method is that of `System`, which upholds the trait's contract.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        granted(unsafe { System.realloc(memory, layout, size) }, size)
    }

    #[inline]
    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { System.dealloc(memory, layout) }
    }
}

#[inline]
#[cfg_attr(not(all(target_os = "linux", target_env = "gnu")), expect(unused_variables))]
fn granted(memory: *mut u8, bytes: usize) -> *mut u8 {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    super::heap::note_block(bytes);
    if memory.is_null() { give_up() } else { memory }
}

/// Makes a failed allocation in C++ end the process in the same way. The built-in validator gets a
/// module only if there is memory for it, but another thread may take that memory meanwhile.
#[cfg(all(feature = "validate", unix))]
pub fn handle_cpp_allocation_failure() {
    type Handler = extern "C" fn() -> !;
    unsafe extern "C" {
        /// `std::set_new_handler`
        #[link_name = "_ZSt15set_new_handlerPFvvE"]
        safe fn set_new_handler(handler: Handler) -> Option<Handler>;
    }
    set_new_handler(give_up);
}

/// Allocates nothing, and runs no exit handler, since other threads are still at work.
#[cold]
extern "C" fn give_up() -> ! {
    unsafe extern "C" {
        safe fn _exit(status: c_int) -> !;
    }
    let _ = io::stderr().write_all(b"error: out of memory\n");
    _exit(Status::Refused as c_int)
}
