//! Making Lua's own output take turns with other threads' and with the progress bar.

use std::ffi::c_int;
use std::ptr::null_mut;

use mlua::{Lua, ffi};

use crate::lua::console;

const STDOUT: &std::ffi::CStr = c"gridlab.stdout";

/// Sends on whatever Lua has written and the C library still holds.
pub fn flush() {
    // SAFETY: a null stream means all of them.
    unsafe { libc::fflush(null_mut()) };
}

/// Whether anything that the state wrote to the standard output was lost, as on a full disk.
pub fn output_failed(lua: &Lua) -> bool {
    flush();
    let mut failed = false;
    // SAFETY: the userdata is checked to be a Lua file, which is a `FILE` and, while open, a function.
    _ = unsafe {
        lua.exec_raw::<()>((), |state| {
            ffi::lua_getfield(state, ffi::LUA_REGISTRYINDEX, STDOUT.as_ptr());
            let stream =
                ffi::luaL_testudata(state, -1, c"FILE*".as_ptr()).cast::<[*mut libc::FILE; 2]>();
            failed = stream
                .as_ref()
                .is_some_and(|&[file, close]| !close.is_null() && libc::ferror(file) != 0);
        })
    };
    failed
}

/// Whether the standard output is a pipe whose reader has gone.
pub fn output_is_closed() -> bool {
    #[cfg(unix)]
    {
        let mut output =
            libc::pollfd { fd: libc::STDOUT_FILENO, events: libc::POLLOUT, revents: 0 };
        // SAFETY: it is given one valid entry.
        unsafe {
            libc::poll(&mut output, 1, 0) > 0
                && output.revents & (libc::POLLERR | libc::POLLHUP) != 0
        }
    }
    #[cfg(not(unix))]
    false
}

/// Has `action` run when the process exits, which `os.exit` makes it do with nothing dropped.
pub fn at_exit(action: extern "C" fn()) {
    // SAFETY: a function lives as long as the process.
    unsafe { libc::atexit(action) };
}

/// Returns a function that puts the terminal's modes back as they are now, for an exit that cannot
/// wait for whatever changed them.
pub fn terminal_restorer() -> impl Fn() + Send + Sync {
    // SAFETY: the structure is plain data, and is used only if `tcgetattr` filled it.
    #[cfg(unix)]
    let modes = unsafe {
        let mut modes: libc::termios = std::mem::zeroed();
        let in_front = libc::tcgetpgrp(libc::STDIN_FILENO) == libc::getpgrp();
        (in_front && libc::tcgetattr(libc::STDIN_FILENO, &mut modes) == 0).then_some(modes)
    };
    move || {
        #[cfg(unix)]
        if let Some(modes) = &modes {
            // SAFETY: as above.
            unsafe { libc::tcsetattr(libc::STDIN_FILENO, libc::TCSANOW, modes) };
        }
    }
}

unsafe extern "C-unwind" fn print(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: the upvalue is Lua's own `print`. Conversions may raise, so they are done first, and the
    // call made under the console's lock is protected.
    unsafe {
        let count = ffi::lua_gettop(state);
        for index in 1..=count {
            ffi::luaL_tolstring(state, index, null_mut());
            ffi::lua_replace(state, index);
        }
        ffi::lua_pushvalue(state, ffi::lua_upvalueindex(1));
        ffi::lua_insert(state, 1);
        if console::exclusive(|| ffi::lua_pcall(state, count, 0, 0)) != ffi::LUA_OK {
            ffi::lua_error(state);
        }
    }
    0
}

unsafe extern "C-unwind" fn write(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: upvalue 1 is one of Lua's `write` functions, which use no upvalues and so can run in this
    // frame. Upvalues 2 and 3 are the standard output and error.
    unsafe {
        let is = |upvalue| ffi::lua_rawequal(state, 1, ffi::lua_upvalueindex(upvalue)) != 0;
        if ffi::lua_type(state, 1) != ffi::LUA_TUSERDATA || is(2) || is(3) {
            console::exclusive(|| ());
        }
        ffi::lua_tocfunction(state, ffi::lua_upvalueindex(1)).unwrap_unchecked()(state)
    }
}

/// Makes each `print` one whole line, whatever other threads are printing.
pub(super) fn install(lua: &Lua) -> mlua::Result<()> {
    // SAFETY: one value is noted in the registry, and one global is replaced by a closure over its old value.
    unsafe {
        lua.exec_raw((), |state| {
            ffi::lua_getglobal(state, c"io".as_ptr());
            ffi::lua_getfield(state, -1, c"stdout".as_ptr());
            ffi::lua_setfield(state, ffi::LUA_REGISTRYINDEX, STDOUT.as_ptr());
            ffi::lua_getglobal(state, c"print".as_ptr());
            ffi::lua_pushcclosure(state, print, 1);
            ffi::lua_setglobal(state, c"print".as_ptr());
        })
    }
}

/// Makes `io.write` and `file:write` take the progress bar off the screen first. The state must be new.
pub fn share_terminal(lua: &Lua) -> mlua::Result<()> {
    // SAFETY: in a new state both tables hold Lua's own `write`, which is what `write` above expects.
    unsafe {
        lua.exec_raw((), |state| {
            ffi::lua_getglobal(state, c"io".as_ptr());
            let io = ffi::lua_gettop(state);
            ffi::luaL_getmetatable(state, c"FILE*".as_ptr());
            ffi::lua_getfield(state, -1, c"__index".as_ptr());
            for table in [io, io + 2] {
                ffi::lua_getfield(state, table, c"write".as_ptr());
                ffi::lua_getfield(state, io, c"stdout".as_ptr());
                ffi::lua_getfield(state, io, c"stderr".as_ptr());
                ffi::lua_pushcclosure(state, write, 3);
                ffi::lua_setfield(state, table, c"write".as_ptr());
            }
        })
    }
}
