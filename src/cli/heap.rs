//! Tunes glibc's heap for a command that makes and drops large tables, and soon ends.
//!
//! By default glibc gives each large block back to the system, which must then fault in and clear
//! every page of the next one. That takes two fifths of the time of a large translation.
#![allow(unsafe_code, reason = "glibc's `mallopt`, `sbrk` and `madvise`")]

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const M_TRIM_THRESHOLD: c_int = -1;
const M_TOP_PAD: c_int = -2;
const M_MMAP_MAX: c_int = -4;
const MADV_HUGEPAGE: c_int = 14;

/// The heap shrinks only if this much is free at its top.
const KEPT_BYTES: c_int = 256 << 20;
/// A huge page takes longer to clear than a small translation takes, so they are used only once a
/// block of this size has shown that the input is large.
const LARGE_BYTES: usize = 256 << 10;
const HUGE_PAGE_BYTES: usize = 2 << 20;
/// From then on, the heap grows by this much more than it must.
const STEP_BYTES: c_int = 16 << 20;

unsafe extern "C" {
    fn mallopt(parameter: c_int, value: c_int) -> c_int;
    fn sbrk(increment: isize) -> *mut c_void;
    fn madvise(start: *mut c_void, length: usize, advice: c_int) -> c_int;
}

/// The address up to which the heap has been offered huge pages, or 0 before [`keep_freed_memory`].
static ADVISED: AtomicUsize = AtomicUsize::new(0);

fn end_of_heap() -> usize {
    // SAFETY: with an increment of 0, it only reads.
    unsafe { sbrk(0) }.addr()
}

/// Takes large blocks from the heap too, and keeps them there when they are freed.
pub fn keep_freed_memory() {
    // SAFETY: these settings change only where memory comes from. One that is refused has no effect.
    unsafe {
        mallopt(M_MMAP_MAX, 0);
        mallopt(M_TRIM_THRESHOLD, KEPT_BYTES);
    }
    ADVISED.store(end_of_heap(), Relaxed);
}

/// To be called after each allocation, with its size.
#[inline]
pub fn note_block(bytes: usize) {
    if bytes >= LARGE_BYTES {
        ask_for_huge_pages();
    }
}

/// Asks for huge pages in the part of the heap that is new since the last call.
#[cold]
fn ask_for_huge_pages() {
    let end = end_of_heap() / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
    let advised = ADVISED.load(Relaxed);
    let start = advised / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
    if advised == 0 || end <= start {
        return;
    }
    ADVISED.store(end, Relaxed);
    // SAFETY: the advice changes no contents, and it passes over pages that are not mapped.
    unsafe {
        mallopt(M_TOP_PAD, STEP_BYTES);
        madvise(std::ptr::without_provenance_mut(start), end - start, MADV_HUGEPAGE);
    }
}
