//! All that must touch Lua's C API or the allocator, behind safe functions.
//!
//! Lua raises errors with `longjmp`, which skips Rust's destructors. So every `extern` function here
//! holds nothing that needs dropping at a point where Lua may raise.

mod call;
pub mod heap;
pub mod interrupt;
mod predicate;
mod stdio;

pub use call::{Failed, Pushed, Stack, native, protected};
use mlua::Lua;
pub use predicate::{Odd, Predicate};
pub use stdio::{
    at_exit, flush, output_failed, output_is_closed, share_terminal, terminal_restorer,
};

/// A state with the whole standard library, which [`interrupt`] can stop.
pub fn new_state() -> mlua::Result<Lua> {
    // SAFETY: this only enables `debug` and C modules. Scripts are trusted like any program.
    let lua = unsafe { Lua::unsafe_new() };
    interrupt::install(&lua)?;
    stdio::install(&lua)?;
    Ok(lua)
}
