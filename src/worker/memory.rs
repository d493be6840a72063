//! A ceiling on the heap. Counting it ourselves works on macOS too, which ignores `RLIMIT_DATA`,
//! and leaves the mapped index out.

use mimalloc::MiMalloc;
use rustix::process::{Signal, getpid, kill_process};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

/// How a worker ends at its ceiling.
pub const AT_CEILING: Signal = Signal::USR2;

/// Threads report in steps of this, so that they rarely touch the shared count.
const STEP: isize = 1 << 18;

static USED: AtomicIsize = AtomicIsize::new(0);
static CEILING: AtomicIsize = AtomicIsize::new(isize::MAX);

thread_local!(static UNREPORTED: Cell<isize> = const { Cell::new(0) });

pub fn set_ceiling(megabytes: Option<u64>) {
    CEILING.store(
        megabytes.and_then(|megabytes| megabytes.checked_mul(1 << 20)?.try_into().ok()).unwrap_or(isize::MAX),
        Relaxed,
    );
}

#[inline]
fn count(change: isize) {
    let unreported = UNREPORTED.get().saturating_add(change);
    if (-STEP..STEP).contains(&unreported) {
        return UNREPORTED.set(unreported);
    }
    UNREPORTED.set(0);
    if USED.fetch_add(unreported, Relaxed).saturating_add(unreported) > CEILING.load(Relaxed) {
        let _ = kill_process(getpid(), AT_CEILING);
    }
}

#[allow(unsafe_code)]
unsafe extern "C" {
    fn mi_is_in_heap_region(pointer: *const u8) -> bool;
}

/// mimalloc, counted.
pub struct Allocator;

// SAFETY: memory goes back to the allocator that it came from, and counting allocates nothing.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size().cast_signed());
        unsafe { MiMalloc.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size().cast_signed());
        unsafe { MiMalloc.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // Oxigraph drops RocksDB's error messages, which C allocated, as if they were Rust's strings.
        if layout.align() == 1 && !unsafe { mi_is_in_heap_region(pointer) } {
            return unsafe { System.dealloc(pointer, layout) };
        }
        count(-layout.size().cast_signed());
        unsafe { MiMalloc.dealloc(pointer, layout) }
    }

    #[inline]
    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size.cast_signed() - layout.size().cast_signed());
        unsafe { MiMalloc.realloc(pointer, layout, size) }
    }
}
