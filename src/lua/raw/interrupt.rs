//! Stopping Lua code at no cost until it is asked for.
//!
//! A standing hook would slow Lua 2.5 times, so there is none. When a stop is requested, each thread
//! that runs Lua is sent a signal, whose handler hooks the coroutine running there. The hook raises
//! an error at every instruction for as long as the request stands, so `pcall` cannot swallow it.
//! To know which coroutine runs, we supply the three `coroutine` functions that switch between them.

use std::cell::Cell;
use std::ffi::c_int;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicPtr, compiler_fence};
use std::sync::{Mutex, Once, PoisonError};

use mlua::{Lua, Table, ffi};

use super::heap;
use crate::job::stop;

type State = *mut ffi::lua_State;

thread_local! {
    static RUNNING: AtomicPtr<ffi::lua_State> = const { AtomicPtr::new(null_mut()) };
    static LISTING: Cell<Option<Listing>> = const { Cell::new(None) };
}

/// The threads that run Lua, each as the number that [`platform::poke`] needs.
static THREADS: Mutex<Vec<usize>> = Mutex::new(Vec::new());

/// Keeps a thread in [`THREADS`] until it ends.
struct Listing(usize);

impl Drop for Listing {
    fn drop(&mut self) {
        THREADS.lock().unwrap_or_else(PoisonError::into_inner).retain(|&thread| thread != self.0);
    }
}

/// Has every thread that is running Lua call the hook once.
pub fn wake_all() {
    THREADS.lock().unwrap_or_else(PoisonError::into_inner).iter().copied().for_each(platform::poke);
}

#[cfg(unix)]
mod platform {
    use super::*;

    extern "C" fn on_poke(_: c_int) {
        RUNNING.with(|running| set_hook(running.load(Relaxed)));
    }

    pub fn prepare() {
        // SAFETY: the handler reads a plain thread-local and calls `lua_sethook`, which Lua allows in
        // a signal handler. Leaving out SA_RESTART lets the signal end a blocked `io.read`.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = on_poke as *const () as usize;
            libc::sigaction(libc::SIGURG, &action, null_mut());
        }
    }

    pub fn this_thread() -> usize {
        // SAFETY: it has no preconditions.
        unsafe { libc::pthread_self() as usize }
    }

    pub fn poke(thread: usize) {
        // SAFETY: a thread leaves the list before it ends, and the caller holds the list's lock.
        unsafe { libc::pthread_kill(thread as libc::pthread_t, libc::SIGURG) };
    }
}

/// Without signals the hook is set from the thread that asks, as Lua's own interpreter does there.
#[cfg(not(unix))]
mod platform {
    use super::*;

    pub fn prepare() {}

    pub fn this_thread() -> usize {
        RUNNING.with(|running| std::ptr::from_ref(running).expose_provenance())
    }

    pub fn poke(thread: usize) {
        // SAFETY: a thread leaves the list before its locals go, and the caller holds the list's lock.
        set_hook(
            unsafe { &*std::ptr::with_exposed_provenance::<AtomicPtr<ffi::lua_State>>(thread) }
                .load(SeqCst),
        );
    }
}

fn set_hook(state: State) {
    if !state.is_null() {
        // SAFETY: the state is one that is running, which keeps it alive.
        unsafe { ffi::lua_sethook(state, Some(hook), ffi::LUA_MASKCOUNT, 1) };
    }
}

unsafe extern "C-unwind" fn hook(state: State, _: *mut ffi::lua_Debug) {
    // SAFETY: a count hook may collect and may raise. The message is dropped before we raise.
    unsafe {
        // The hook goes first: a request that comes after the check must find it gone and set it anew.
        ffi::lua_sethook(state, None, 0, 0);
        heap::collect_if_asked(|| _ = ffi::lua_gc(state, ffi::LUA_GCCOLLECT));
        let Err(why) = stop::check() else { return };
        set_hook(state);
        ffi::luaL_where(state, 0);
        let message = why.to_string();
        ffi::lua_pushlstring(state, message.as_ptr().cast(), message.len());
        drop(message);
        ffi::lua_concat(state, 2);
        ffi::lua_error(state);
    }
}

#[inline]
fn switch_to(state: State) {
    RUNNING.with(|running| running.store(state, Relaxed));
    // A signal that came before the store hooked another state, so the request is checked after it.
    compiler_fence(SeqCst);
    if stop::requested() {
        set_hook(state);
    }
}

/// Notes that `state` is the one to interrupt during `run`, which must not raise.
#[inline]
pub(super) fn running(state: State, run: impl FnOnce() -> c_int) -> c_int {
    let outer = RUNNING.with(|running| running.load(Relaxed));
    switch_to(state);
    let status = run();
    switch_to(outer);
    status
}

/// Resumes `co` with the top `count` values of `state`. Returns how many values came back, or `None`
/// with an error on top.
unsafe fn resume(state: State, co: State, count: c_int) -> Option<c_int> {
    // SAFETY: the caller passes two live states. Room is made before values move between them.
    unsafe {
        if ffi::lua_checkstack(co, count) == 0 {
            ffi::lua_pushstring(state, c"too many arguments to resume".as_ptr());
            return None;
        }
        ffi::lua_xmove(state, co, count);
        let mut results = 0;
        if !matches!(
            running(co, || ffi::lua_resume(co, state, count, &mut results)),
            ffi::LUA_OK | ffi::LUA_YIELD
        ) {
            ffi::lua_xmove(co, state, 1);
            return None;
        }
        if ffi::lua_checkstack(state, results + 1) == 0 {
            ffi::lua_pop(co, results);
            ffi::lua_pushstring(state, c"too many results to resume".as_ptr());
            return None;
        }
        ffi::lua_xmove(co, state, results);
        Some(results)
    }
}

unsafe extern "C-unwind" fn coroutine_resume(state: State) -> c_int {
    // SAFETY: argument 1 is checked to be a coroutine, and stays on the stack to keep it alive.
    unsafe {
        ffi::luaL_checktype(state, 1, ffi::LUA_TTHREAD);
        let results = resume(state, ffi::lua_tothread(state, 1), ffi::lua_gettop(state) - 1);
        let count = results.unwrap_or(1) + 1;
        ffi::lua_pushboolean(state, results.is_some().into());
        ffi::lua_insert(state, -count);
        count
    }
}

unsafe extern "C-unwind" fn coroutine_wrap(state: State) -> c_int {
    unsafe extern "C-unwind" fn wrapped(state: State) -> c_int {
        // SAFETY: the upvalue is the coroutine that `coroutine_wrap` made.
        unsafe {
            let co = ffi::lua_tothread(state, ffi::lua_upvalueindex(1));
            if let Some(count) = resume(state, co, ffi::lua_gettop(state)) {
                return count;
            }
            if !matches!(ffi::lua_status(co), ffi::LUA_OK | ffi::LUA_YIELD) {
                running(co, || ffi::lua_closethread(co, state));
                ffi::lua_xmove(co, state, 1);
            }
            if ffi::lua_type(state, -1) == ffi::LUA_TSTRING {
                ffi::luaL_where(state, 1);
                ffi::lua_insert(state, -2);
                ffi::lua_concat(state, 2);
            }
            ffi::lua_error(state)
        }
    }

    // SAFETY: argument 1 is checked to be a function, and a new coroutine has room for it.
    unsafe {
        ffi::luaL_checktype(state, 1, ffi::LUA_TFUNCTION);
        let co = ffi::lua_newthread(state);
        ffi::lua_pushvalue(state, 1);
        ffi::lua_xmove(state, co, 1);
        ffi::lua_pushcclosure(state, wrapped, 1);
    }
    1
}

unsafe extern "C-unwind" fn coroutine_close(state: State) -> c_int {
    // SAFETY: argument 1 is checked to be a coroutine. Lua's own `close`, the upvalue, runs protected.
    unsafe {
        ffi::luaL_checktype(state, 1, ffi::LUA_TTHREAD);
        ffi::lua_settop(state, 1);
        ffi::lua_pushvalue(state, ffi::lua_upvalueindex(1));
        ffi::lua_pushvalue(state, 1);
        if running(ffi::lua_tothread(state, 1), || ffi::lua_pcall(state, 1, ffi::LUA_MULTRET, 0))
            != ffi::LUA_OK
        {
            ffi::lua_error(state);
        }
        ffi::lua_gettop(state) - 1
    }
}

/// Makes a new state, and the calling thread, interruptible.
pub(super) fn install(lua: &Lua) -> mlua::Result<()> {
    static PREPARE: Once = Once::new();
    PREPARE.call_once(|| {
        platform::prepare();
        stop::set_waker(wake_all);
    });
    LISTING.set(LISTING.take().or_else(|| {
        THREADS.lock().unwrap_or_else(PoisonError::into_inner).push(platform::this_thread());
        Some(Listing(platform::this_thread()))
    }));

    let coroutine: Table = lua.globals().get("coroutine")?;
    // SAFETY: the three functions keep to Lua's calling convention, and the table stays on top.
    unsafe {
        lua.exec_raw(coroutine, |state| {
            ffi::lua_pushcfunction(state, coroutine_resume);
            ffi::lua_setfield(state, -2, c"resume".as_ptr());
            ffi::lua_pushcfunction(state, coroutine_wrap);
            ffi::lua_setfield(state, -2, c"wrap".as_ptr());
            ffi::lua_getfield(state, -1, c"close".as_ptr());
            ffi::lua_pushcclosure(state, coroutine_close, 1);
            ffi::lua_setfield(state, -2, c"close".as_ptr());
        })
    }
}
