//! Stopping Lua code at no cost until it is asked for.
//!
//! A standing hook would slow Lua 2.5 times, so there is none. When a stop is requested, each
//! thread that runs Lua is sent a signal, whose handler hooks the coroutine running there. The hook
//! raises an error at every instruction for as long as the request stands, so `pcall` cannot
//! swallow it. The same hook collects garbage when the heap passes its limit.
//!
//! There are two signals. One ends a blocked `io.read`, and goes only to a thread that must stop.
//! The other lets the read go on.

use std::cell::OnceCell;
use std::sync::{Arc, Once};

use parking_lot::Mutex;

use super::heap;
use super::hook::{THREAD_HOOK, ThreadHook};
use crate::job::stop::{self, StopToken};

struct LuaThread {
    handle: platform::Thread,
    stop: StopToken,
}

/// The threads that run Lua.
static THREADS: Mutex<Vec<Arc<LuaThread>>> = Mutex::new(Vec::new());

/// Keeps a thread in [`THREADS`] until it ends.
struct Listing(Arc<LuaThread>);

impl Drop for Listing {
    fn drop(&mut self) {
        THREADS.lock().retain(|thread| !Arc::ptr_eq(thread, &self.0));
    }
}

/// With MinGW, a thread-local is on the heap, and this one may be freed before the thread's
/// [`Listing`] is dropped.
#[cfg(all(windows, target_env = "gnu"))]
impl Drop for ThreadHook {
    fn drop(&mut self) {
        let address = std::ptr::from_mut(self).addr();
        THREADS.lock().retain(|thread| thread.handle.slot_address != address);
    }
}

thread_local! {
    static LISTING: OnceCell<Listing> = const { OnceCell::new() };
}

/// Makes the Lua code of the calling thread interruptible.
pub(super) fn enlist_this_thread() {
    static PREPARE: Once = Once::new();
    PREPARE.call_once(|| {
        platform::prepare();
        stop::set_waker(wake_all);
    });
    LISTING.with(|listing| {
        listing.get_or_init(|| {
            let thread = Arc::new(LuaThread {
                handle: platform::Thread::current(),
                stop: stop::this_thread(),
            });
            THREADS.lock().push(thread.clone());
            Listing(thread)
        });
    });
}

/// Has every thread that is running Lua call the hook once.
pub fn wake_all() {
    for thread in THREADS.lock().iter() {
        // SAFETY: a thread leaves the list before it ends, and the list is locked.
        unsafe { thread.handle.wake(thread.stop.is_stopped()) };
    }
}

/// Whether the heap stays above `cap` even after every running state has collected its garbage.
pub fn heap_exceeds(cap: usize) -> bool {
    heap::stays_above(cap, wake_all)
}

#[cfg(unix)]
mod platform {
    use std::ffi::c_int;

    use super::{THREAD_HOOK, ThreadHook};

    const RESTARTS_READS: c_int = libc::SIGURG;
    const ENDS_READS: c_int = libc::SIGVTALRM;

    extern "C" fn on_signal(_: c_int) {
        THREAD_HOOK.with(ThreadHook::set_hook);
    }

    pub fn prepare() {
        for (signal, flags) in [(RESTARTS_READS, libc::SA_RESTART), (ENDS_READS, 0)] {
            // SAFETY: the handler uses a thread-local that needs no setting up, and calls only what
            // Lua allows in a signal handler.
            unsafe {
                let mut action: libc::sigaction = std::mem::zeroed();
                action.sa_sigaction = on_signal as *const () as usize;
                action.sa_flags = flags;
                libc::sigaction(signal, &action, std::ptr::null_mut());
            }
        }
    }

    pub struct Thread(usize);

    impl Thread {
        pub fn current() -> Self {
            // SAFETY: it has no preconditions.
            Self(unsafe { libc::pthread_self() } as usize)
        }

        /// The thread must not have ended.
        pub unsafe fn wake(&self, ends_reads: bool) {
            let signal = if ends_reads { ENDS_READS } else { RESTARTS_READS };
            // SAFETY: the caller vouches for the thread.
            unsafe { libc::pthread_kill(self.0 as libc::pthread_t, signal) };
        }
    }
}

/// Windows has no signals for threads. Setting the hook walks the coroutine's frames, which a
/// running thread could free meanwhile, so the thread is suspended for as long as that takes.
#[cfg(windows)]
mod platform {
    use windows_sys::Win32::Foundation::CloseHandle;
    #[cfg(target_arch = "x86_64")]
    use windows_sys::Win32::System::Diagnostics::Debug::CONTEXT_CONTROL_AMD64 as CONTEXT_CONTROL;
    #[cfg(target_arch = "aarch64")]
    use windows_sys::Win32::System::Diagnostics::Debug::CONTEXT_CONTROL_ARM64 as CONTEXT_CONTROL;
    #[cfg(target_arch = "x86")]
    use windows_sys::Win32::System::Diagnostics::Debug::CONTEXT_CONTROL_X86 as CONTEXT_CONTROL;
    use windows_sys::Win32::System::Diagnostics::Debug::{CONTEXT, GetThreadContext};
    use windows_sys::Win32::System::Threading::{
        GetCurrentThreadId, OpenThread, ResumeThread, SuspendThread, THREAD_GET_CONTEXT,
        THREAD_SUSPEND_RESUME,
    };

    use super::{THREAD_HOOK, ThreadHook};

    /// The system needs this alignment, which the crate's type does not state.
    #[repr(C, align(16))]
    struct Registers(CONTEXT);

    pub fn prepare() {}

    pub struct Thread {
        id: u32,
        pub slot_address: usize,
    }

    impl Thread {
        pub fn current() -> Self {
            let slot_address =
                THREAD_HOOK.with(|slot| std::ptr::from_ref(slot).expose_provenance());
            // SAFETY: it has no preconditions.
            Self { id: unsafe { GetCurrentThreadId() }, slot_address }
        }

        /// The thread must not have ended, and no other may be waking it.
        pub unsafe fn wake(&self, _ends_reads: bool) {
            // SAFETY: the slot lives while its thread is listed, and that is either this one or
            // suspended. Setting the hook takes no lock that a suspended thread could hold.
            unsafe {
                let slot = &*std::ptr::with_exposed_provenance::<ThreadHook>(self.slot_address);
                if self.id == GetCurrentThreadId() {
                    return slot.set_hook();
                }
                let handle = OpenThread(THREAD_SUSPEND_RESUME | THREAD_GET_CONTEXT, 0, self.id);
                if handle.is_null() {
                    return;
                }
                if SuspendThread(handle) != u32::MAX {
                    // Suspending only asks. Reading the registers waits until it has happened.
                    let mut registers: Registers = std::mem::zeroed();
                    registers.0.ContextFlags = CONTEXT_CONTROL;
                    if GetThreadContext(handle, &mut registers.0) != 0 {
                        slot.set_hook();
                    }
                    ResumeThread(handle);
                }
                CloseHandle(handle);
            }
        }
    }
}
