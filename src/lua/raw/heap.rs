//! Counting the heap, so that native memory weighs on Lua's collector and on `--max-memory`.
//!
//! To Lua a universe of a megabyte is a userdata of a few bytes. Counting in the allocator covers
//! every type without its help. Each thread counts alone and reports to the shared total only in
//! large steps, so threads do not contend.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicU32};
use std::thread::sleep;
use std::time::Duration;

use mlua::{Lua, ffi};

use crate::job::cancel::CancelScope;
use crate::job::memory;

const REPORTING_STEP: isize = 16 << 10;
/// Garbage that is never worth a collection.
const SLACK: isize = 16 << 20;

static TOTAL: AtomicIsize = AtomicIsize::new(0);
static ROUND: AtomicU32 = AtomicU32::new(0);
static COLLECTING: AtomicU32 = AtomicU32::new(0);
static RELIEVED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static UNREPORTED: Cell<isize> = const { Cell::new(0) };
    static REPORTED: Cell<isize> = const { Cell::new(0) };
    /// The lowest count seen since this thread last collected.
    static FLOOR: Cell<isize> = const { Cell::new(0) };
    static LAST_ROUND: Cell<u32> = const { Cell::new(0) };
    /// The bytes given to `hasten_collector` that Lua has not been told of yet.
    static UNTOLD: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[inline]
fn count(bytes: isize) {
    let mut unreported = UNREPORTED.get() + bytes;
    if unreported.abs() >= REPORTING_STEP {
        TOTAL.fetch_add(unreported, Relaxed);
        REPORTED.set(REPORTED.get() + unreported);
        unreported = 0;
    }
    UNREPORTED.set(unreported);
}

#[inline]
fn counted(block: *mut u8, bytes: isize) -> *mut u8 {
    if !block.is_null() {
        count(bytes);
    }
    block
}

// SAFETY: every request goes unchanged to the system's allocator, and counting does not allocate.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is passed on.
        counted(unsafe { System.alloc(layout) }, layout.size() as isize)
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is passed on.
        counted(unsafe { System.alloc_zeroed(layout) }, layout.size() as isize)
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's contract is passed on.
        counted(
            unsafe { System.realloc(block, layout, size) },
            size as isize - layout.size() as isize,
        )
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        // SAFETY: the caller's contract is passed on.
        unsafe { System.dealloc(block, layout) }
    }
}

/// The bytes that the whole process holds, Lua's among them.
pub fn bytes() -> usize {
    TOTAL.load(Relaxed).max(0) as usize
}

/// Whether Lua may raise an error when it allocates. Without a cap, a failure ends the process.
#[inline]
pub(super) fn may_refuse() -> bool {
    memory::cap().is_some()
}

/// Collects if the heap has doubled. Call it before making anything that holds native memory.
#[inline]
pub fn collect_if_due(lua: &Lua) -> mlua::Result<()> {
    // A worker answers only for its own garbage. The main state also owns what workers built for
    // it.
    let held = || if CancelScope::has_this_thread() { REPORTED.get() } else { TOTAL.load(Relaxed) };
    let (now, floor) = (held(), FLOOR.get());
    let room = memory::cap().map_or(isize::MAX, |cap| (cap as isize - floor).max(SLACK / 4) / 2);
    if now < floor {
        FLOOR.set(now);
    } else if now - floor > floor.max(SLACK).min(room) && lua.gc_is_running() {
        lua.gc_collect()?;
        FLOOR.set(held());
    }
    Ok(())
}

/// Moves Lua's collector on as if it had allocated so many bytes itself.
#[inline]
pub fn hasten_collector(lua: &Lua, bytes: usize) {
    const KILOBYTES_AT_ONCE: u16 = 8;
    UNTOLD.set(UNTOLD.get() + bytes);
    if UNTOLD.get() >= usize::from(KILOBYTES_AT_ONCE) << 10 {
        UNTOLD.set(0);
        // SAFETY: the coroutine is alive. A step raises nothing, since Lua makes a warning of an error
        // in a finalizer.
        lua.exec_raw_lua(|raw| unsafe {
            if ffi::lua_gc(raw.state(), ffi::LUA_GCISRUNNING) == 1 {
                ffi::lua_gc(raw.state(), ffi::LUA_GCSTEP, std::ffi::c_int::from(KILOBYTES_AT_ONCE));
            }
        });
    }
}

/// Whether the heap stays above `cap` even after every running state has collected its garbage.
/// `wake` gets their attention.
pub(super) fn stays_above(cap: usize, wake: fn()) -> bool {
    if bytes() <= cap {
        return false;
    }
    RELIEVED.store(false, SeqCst);
    ROUND.fetch_add(1, SeqCst);
    wake();
    // On a busy machine a state may be slow to respond. One that is still growing the heap is not
    // garbage waiting to be collected, so that ends the wait.
    let (mut patience, runaway) = (500, bytes() + cap / 8);
    while bytes() > cap && !RELIEVED.load(SeqCst) {
        if COLLECTING.load(SeqCst) == 0 {
            patience -= 1;
            if patience == 0 || bytes() > runaway {
                return true;
            }
        }
        sleep(Duration::from_millis(1));
    }
    false
}

/// A state's side of [`stays_above`].
pub(super) fn collect_if_asked(collect: impl FnOnce()) {
    let round = ROUND.load(SeqCst);
    if LAST_ROUND.replace(round) != round {
        COLLECTING.fetch_add(1, SeqCst);
        collect();
        RELIEVED.fetch_or(memory::cap().is_some_and(|cap| bytes() <= cap), SeqCst);
        COLLECTING.fetch_sub(1, SeqCst);
    }
}

#[cfg(test)]
mod tests {
    /// `.ci/valgrind` runs this first, and goes on only if valgrind objects.
    #[test]
    #[ignore = "it is wrong on purpose"]
    fn a_read_of_freed_memory() {
        let block = std::hint::black_box(Box::into_raw(Box::new([1_u64; 8])));
        // SAFETY: none, which is the point.
        unsafe {
            drop(Box::from_raw(block));
            // Valgrind leaves out a read whose value is never used.
            std::hint::black_box(block.cast::<u64>().add(4).read_volatile());
        }
    }
}
