//! The standard output and error, shared by scripts, native code and the progress bar.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use super::raw;
use crate::base::text::printable;
pub use crate::view::text::is_capable;

/// Whether a status line is on the screen.
static STATUS: Mutex<bool> = Mutex::new(false);
static LOST: AtomicBool = AtomicBool::new(false);

/// Runs `write` with the status line gone and no other thread writing.
pub fn exclusive<R>(write: impl FnOnce() -> R) -> R {
    let mut status = STATUS.lock().unwrap_or_else(PoisonError::into_inner);
    if std::mem::take(&mut *status) {
        _ = io::stderr().write_all(b"\r\x1b[K");
    }
    write()
}

/// Shows a line on the standard error until anything else is written.
pub fn set_status(line: impl FnOnce() -> Option<String>) {
    let mut status = STATUS.lock().unwrap_or_else(PoisonError::into_inner);
    let line = line();
    if *status || line.is_some() {
        *status = line.is_some();
        _ = io::stderr().write_all(format!("\r{}\x1b[K", line.unwrap_or_default()).as_bytes());
    }
}

/// Writes text, as it is, to the standard output, after all that the script has written.
pub fn write(text: &str) {
    exclusive(|| {
        raw::flush();
        let mut out = io::stdout().lock();
        LOST.fetch_or(out.write_all(text.as_bytes()).and_then(|()| out.flush()).is_err(), Relaxed);
    });
}

/// Whether output was lost other than to a reader that had seen enough.
pub fn lost_output(lua: &mlua::Lua) -> bool {
    (raw::output_failed(lua) || LOST.load(Relaxed)) && !raw::output_is_closed()
}

/// Writes a line to the standard error, made safe for the terminal.
pub fn complain(message: &str) {
    exclusive(|| {
        raw::flush();
        _ = io::stderr().write_all(format!("{}\n", printable(message)).as_bytes());
    });
}

/// Tells the user of something doubtful that did not stop the work.
pub fn warn(message: impl std::fmt::Display) {
    complain(&format!("warning: {message}"));
}

/// Whether colour is welcome on a stream.
pub fn has_color(stream: &impl IsTerminal) -> bool {
    is_capable(stream) && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// Ends the process, with all output sent.
pub fn exit(status: u8) -> ! {
    exclusive(raw::flush);
    std::process::exit(status.into())
}

/// The columns of the terminal, or 80 if there is none.
pub fn width() -> usize {
    let size = (io::stdout().is_terminal() || io::stderr().is_terminal())
        .then(crossterm::terminal::window_size);
    size.and_then(Result::ok)
        .map(|size| size.columns.into())
        .filter(|&columns| columns >= 20)
        .unwrap_or(80)
}
