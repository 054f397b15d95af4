//! Making the standard streams and the console of Windows behave as those of Unix do.

use std::ffi::c_int;
use std::io;
use std::os::windows::io::AsRawHandle;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::mpsc::Sender;

use windows_sys::Win32::Storage::FileSystem::{FILE_TYPE_PIPE, GetFileType};
use windows_sys::Win32::System::Console::{
    CTRL_BREAK_EVENT, CTRL_C_EVENT, ENABLE_VIRTUAL_TERMINAL_PROCESSING, GetConsoleMode,
    GetConsoleOutputCP, SetConsoleCtrlHandler, SetConsoleMode, SetConsoleOutputCP,
};
use windows_sys::core::BOOL;

use crate::job::stop::Stopped;

const UTF_8: u32 = 65001;

/// The console's encoding before we changed it, or 0 if there is no console.
static OLD_CODE_PAGE: AtomicU32 = AtomicU32::new(0);

unsafe extern "C" {
    fn _setmode(descriptor: c_int, mode: c_int) -> c_int;
}

/// Has Lua's output written byte for byte, as Rust's is, and a console read it as UTF-8 with escape
/// sequences.
pub fn prepare_streams() {
    for (descriptor, handle) in
        [(1, io::stdout().as_raw_handle()), (2, io::stderr().as_raw_handle())]
    {
        let mut mode = 0;
        // SAFETY: a stream that is missing or is no console only makes these calls fail.
        unsafe {
            _setmode(descriptor, libc::O_BINARY);
            if GetConsoleMode(handle, &mut mode) != 0 {
                SetConsoleMode(handle, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
            }
        }
    }
    // SAFETY: they have no preconditions.
    unsafe {
        OLD_CODE_PAGE.store(GetConsoleOutputCP(), Relaxed);
        SetConsoleOutputCP(UTF_8);
    }
    super::at_exit(restore_code_page);
}

/// The console outlives us, and its encoding would stay for the next program.
extern "C" fn restore_code_page() {
    if let code_page @ 1.. = OLD_CODE_PAGE.load(Relaxed) {
        // SAFETY: it has no preconditions.
        unsafe { SetConsoleOutputCP(code_page) };
    }
}

/// Returns a function that puts the console's modes back as they are now, for an exit that cannot
/// wait for whatever changed them.
pub fn terminal_restorer() -> impl Fn() + Send + Sync {
    let mut mode = 0;
    // SAFETY: the call only fills `mode`, and fails if the stream is no console.
    let is_console = unsafe { GetConsoleMode(io::stdin().as_raw_handle(), &mut mode) } != 0;
    move || {
        if is_console {
            // SAFETY: it has no preconditions.
            unsafe { SetConsoleMode(io::stdin().as_raw_handle(), mode) };
        }
        restore_code_page();
    }
}

/// Sends what stands for signals here: Ctrl-C and Ctrl-Break interrupt, and closing the console
/// terminates. Only the first sender of a process is used.
pub fn send_console_events(sender: Sender<Stopped>) -> io::Result<()> {
    static SENDER: OnceLock<Sender<Stopped>> = OnceLock::new();

    // The system calls it on a thread of its own.
    extern "system" fn on_event(event: u32) -> BOOL {
        let is_key = matches!(event, CTRL_C_EVENT | CTRL_BREAK_EVENT);
        if let Some(sender) = SENDER.get() {
            _ = sender.send(if is_key { Stopped::Interrupt } else { Stopped::Terminate });
        }
        if !is_key {
            // To return would end the process at once. As it is, a job has the few seconds that the
            // system allows to save its checkpoint.
            loop {
                std::thread::park();
            }
        }
        true.into()
    }

    _ = SENDER.set(sender);
    // SAFETY: the handler is a function, so it lasts as long as the process.
    match unsafe { SetConsoleCtrlHandler(Some(on_event), true.into()) } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// Whether the standard output, to which a write has failed, is a pipe. Then its reader has gone.
pub fn output_is_closed() -> bool {
    // SAFETY: a missing stream only makes the call fail.
    unsafe { GetFileType(io::stdout().as_raw_handle()) == FILE_TYPE_PIPE }
}
