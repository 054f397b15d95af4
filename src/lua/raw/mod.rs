//! All that must touch Lua's C API or the allocator, behind safe functions.
//!
//! Lua raises errors with `longjmp`, which skips Rust's destructors. So every `extern` function
//! here holds nothing that needs dropping at a point where Lua may raise.

mod arguments;
mod call;
mod coroutine;
pub mod direct;
mod flat;
pub mod heap;
mod hook;
pub mod interrupt;
mod label;
mod layout;
mod native;
mod output;
mod peek;
mod pipes;
mod process;
pub mod runtime;
#[cfg(unix)]
mod signals;
mod userdata;
#[cfg(windows)]
mod windows;
mod word;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub use arguments::Arguments;
pub use call::{Failed, Pushed, Stack, protected};
pub use flat::{FlatValue, Flattener, Plain};
pub use hook::script_has_hook;
pub use label::Label;
pub use layout::{Scalar, Slot, offset, tag};
use mlua::{Lua, LuaOptions, StdLib};
pub use native::{Body, Shortcuts, native};
pub use output::{flush_output, output_failed};
pub use peek::{Capture, FieldPlace, Peek, Prototype, c_function_at, with_heap};
pub use pipes::{Pipe, capture_streams};
pub use process::{at_exit, flush};
#[cfg(unix)]
pub use process::{output_is_closed, terminal_restorer};
#[cfg(unix)]
pub use signals::signal_is_ignored;
pub use userdata::{Handle, Ref, RefMut, metatable_of, set_metatable, type_of};
#[cfg(windows)]
pub use windows::{output_is_closed, prepare_streams, send_console_events, terminal_restorer};
pub use word::Word;

static IGNORES_ENVIRONMENT: AtomicBool = AtomicBool::new(false);

/// Makes the states that are made from now on ignore `LUA_PATH` and `LUA_CPATH`.
pub fn ignore_environment() {
    IGNORES_ENVIRONMENT.store(true, Relaxed);
}

/// A state with the whole standard library, which [`interrupt`] can stop.
pub fn new_state() -> mlua::Result<Lua> {
    // SAFETY: this only allows `debug` and C modules. Scripts are trusted like any program.
    let lua = unsafe { Lua::unsafe_new_with(StdLib::NONE, LuaOptions::new()) };
    if IGNORES_ENVIRONMENT.load(Relaxed) {
        lua.set_named_registry_value("LUA_NOENV", true)?;
    }
    lua.load_std_libs(StdLib::ALL)?;
    interrupt::enlist_this_thread();
    native::install(&lua)?;
    coroutine::install(&lua)?;
    output::install(&lua)?;
    Ok(lua)
}
