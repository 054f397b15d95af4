//! The few ways in which a state's standard library differs from that of `lua`.

use anyhow::Result;
use mlua::Lua;

use super::{console, raw};
use crate::job::stop;

pub fn adjust(lua: &Lua) -> Result<()> {
    if console::is_capable(&std::io::stderr()) {
        raw::share_terminal(lua)?;
    }
    if let Some(cap) = stop::memory_cap() {
        // The host watches the cap itself. This is for one huge string, which nothing could interrupt.
        lua.set_memory_limit(cap.saturating_add(cap / 2).min(isize::MAX as usize))?;
    }
    #[cfg(unix)]
    super::library(lua, "os")?
        .raw_set("execute", super::native::function(lua, "os.execute", execute)?)?;
    Ok(())
}

/// C's `system` ignores Ctrl-C while it waits, so a loop of commands could not be stopped.
#[cfg(unix)]
fn execute(stack: &raw::Stack) -> Result<raw::Pushed> {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::process::ExitStatusExt;
    use std::time::{Duration, Instant};

    let Some(command) = stack.get::<Option<mlua::LuaString>>(0)? else {
        return Ok(stack.push(true)?);
    };
    let mut child = std::process::Command::new("/bin/sh")
        .arg("-c")
        .arg(OsStr::from_bytes(&command.as_bytes()))
        .spawn()?;
    let started = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        if let Err(why) = stop::check() {
            _ = child.kill().and_then(|()| child.wait());
            return Err(why.into());
        }
        std::thread::sleep((started.elapsed() / 20).min(Duration::from_millis(10)));
    };
    let how = if status.signal().is_some() { "signal" } else { "exit" };
    Ok(stack.push((status.success().then_some(true), how, status.code().or(status.signal())))?)
}
