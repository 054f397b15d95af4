//! A scratch home in which to run the binary.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// Longer than anything should take on a busy machine. It turns a hang into a failure, and measures nothing.
/// Under the emulators of `.ci/emulated`, everything takes many times as long.
pub const PATIENCE: Duration =
    Duration::from_secs(if option_env!("GRIDLAB_TEST_SYSTEM").is_some() { 300 } else { 60 });

/// The binary that cargo built, unless `$GRIDLAB_TEST_BINARY` names another.
fn binary() -> String {
    std::env::var("GRIDLAB_TEST_BINARY").unwrap_or(env!("CARGO_BIN_EXE_gridlab").into())
}

/// Whether that binary is for Windows, and so runs under Wine. `.ci/emulated` sets the variable.
pub fn is_windows() -> bool {
    std::env::var_os("GRIDLAB_TEST_SYSTEM").is_some_and(|system| system == "windows")
}

/// Whether the binary's system has this signal. Wine makes Ctrl-C of INT, and KILL always works.
pub fn has_signal(name: &str) -> bool {
    !is_windows() || ["INT", "KILL"].contains(&name)
}

/// The path, in a [`Home`], of one of the user's settings.
pub fn setting(name: &str) -> String {
    let folder = match (is_windows(), cfg!(target_os = "macos")) {
        (true, _) => "gridlab/config",
        (_, true) => "Library/Application Support/gridlab",
        _ => ".config/gridlab",
    };
    format!("{folder}/{name}")
}

/// The path, in a [`Home`], of the prompt's history.
pub fn history() -> &'static str {
    match (is_windows(), cfg!(target_os = "macos")) {
        (true, _) => "gridlab/data/history",
        (_, true) => "Library/Application Support/gridlab/history",
        _ => ".local/share/gridlab/history",
    }
}

/// What the system says of a write past `ulimit -f`.
pub fn too_large() -> &'static str {
    if is_windows() { "General failure." } else { "File too large" }
}

/// The binary's path as its own system spells it.
pub fn native_binary() -> String {
    match is_windows() {
        true => format!("Z:{}", fs::canonicalize(binary()).unwrap().display()).replace('/', "\\"),
        false => binary(),
    }
}

/// An empty folder that is both the working directory and the home.
pub struct Home(TempDir);

pub struct Finished {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Home {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Any program, with `$GRIDLAB` naming the binary.
    pub fn program(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.0.path()).env_clear();
        command
            .env("HOME", self.0.path())
            .env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command.env("GRIDLAB", binary()).env("LANG", "C.UTF-8").env("TERM", "xterm-256color");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        self.program(&binary(), arguments)
    }

    pub fn run(&self, arguments: &[&str]) -> Finished {
        finish(self.command(arguments).spawn().unwrap())
    }

    pub fn shell(&self, line: &str) -> Finished {
        finish(self.program("sh", &["-c", line]).spawn().unwrap())
    }

    /// Starts the binary, and waits for its first line of output, which is dropped.
    pub fn start(&self, arguments: &[&str]) -> Child {
        let mut child = self.command(arguments).stdin(Stdio::piped()).spawn().unwrap();
        BufReader::with_capacity(1, child.stdout.as_mut().unwrap())
            .read_line(&mut String::new())
            .unwrap();
        child
    }
}

pub fn signal(process: u32, name: &str) {
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -{name} {process}")])
            .status()
            .unwrap()
            .success()
    );
}

/// Waits for a process to end. Its input stays open meanwhile.
pub fn finish(mut child: Child) -> Finished {
    let (id, _input, (sender, receiver)) =
        (child.id(), child.stdin.take(), std::sync::mpsc::channel());
    std::thread::spawn(move || sender.send(child.wait_with_output().unwrap()));
    let Ok(Output { status, stdout, stderr }) = receiver.recv_timeout(PATIENCE) else {
        signal(id, "KILL");
        panic!("the process did not end");
    };
    Finished {
        status: status.code(),
        out: String::from_utf8_lossy(&stdout).into(),
        err: String::from_utf8_lossy(&stderr).into(),
    }
}

#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < PATIENCE, "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

impl Finished {
    /// The output of a run that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, Some(0), "{}", self.err);
        self.out
    }

    /// The errors of a run that must have ended with this status and said this.
    #[track_caller]
    pub fn failed(self, status: i32, part: &str) -> String {
        assert_eq!(self.status, Some(status), "{}", self.err);
        assert_has(&self.err, part);
        self.err
    }
}
