//! A running program, and the lines that go to it and come back.
//!
//! Each of its three pipes has a thread, so that whatever it does or fails to do, the caller waits
//! only on a channel, with a deadline.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use parking_lot::Mutex;

use crate::base::text::printable;
use crate::job::{stop, threads};

const MAX_REPLY: usize = 16 << 20;
const POLL: Duration = Duration::from_millis(10);
/// How long a program gets to end by itself.
const EXIT_GRACE: Duration = Duration::from_millis(500);

pub struct Process {
    child: Child,
    commands: Sender<String>,
    lines: Receiver<String>,
    last_error_line: Arc<Mutex<String>>,
}

/// The lines of a pipe, without their line ends. One that is too long for a reply comes in pieces.
pub fn lines(pipe: impl Read) -> impl Iterator<Item = String> {
    let mut pipe = BufReader::new(pipe);
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        let length = (&mut pipe).take(MAX_REPLY as u64 + 1).read_until(b'\n', &mut line).ok()?;
        (length > 0)
            .then(|| String::from_utf8_lossy(&line).trim_end_matches(['\r', '\n']).to_owned())
    })
}

/// Whether a command succeeded, and the text of its reply, which ends at an empty line.
pub fn read_reply(
    has_id: bool,
    mut next_line: impl FnMut() -> Result<String>,
) -> Result<(bool, String)> {
    let mut reply = String::new();
    loop {
        let line = next_line()?;
        // A line of blanks does not end a reply, but nor does it start one.
        let text =
            if line.trim().is_empty() && !reply.is_empty() { &line } else { line.trim_end() };
        if !text.is_empty() {
            let is_gtp = !reply.is_empty() || line.starts_with(['=', '?']);
            ensure!(is_gtp, "the answer \"{}\" is not GTP", excerpt(&line));
            reply.extend([text, "\n"]);
            ensure!(reply.len() <= MAX_REPLY, "the answer is over {} MB", MAX_REPLY >> 20);
        } else if !reply.is_empty() {
            break;
        }
    }
    let text = reply[1..].trim_start_matches(|c: char| has_id && c.is_ascii_digit());
    Ok((reply.starts_with('='), text.strip_prefix(' ').unwrap_or(text).trim_end().to_owned()))
}

/// The start of a program's text, fit for a message.
pub fn excerpt(text: &str) -> String {
    printable(&text.chars().take(200).collect::<String>()).replace('\n', " ")
}

pub fn ensure_in_time(started: Instant, timeout: Duration) -> Result<()> {
    ensure!(started.elapsed() < timeout, "no answer in {} seconds", timeout.as_secs_f64());
    Ok(())
}

impl Process {
    pub fn start(program: &str, arguments: &[String]) -> Result<Process> {
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // Ctrl-C is for us. If it reached the program too, that would look like a crash.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(
            &mut command,
            windows_sys::Win32::System::Threading::CREATE_NEW_PROCESS_GROUP,
        );
        let mut child = command.spawn()?;
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let ((commands, to_write), (read, replies)) = (mpsc::channel(), mpsc::sync_channel(4));
        let error_line = Arc::new(Mutex::new(String::new()));
        let process =
            Process { child, commands, lines: replies, last_error_line: error_line.clone() };
        let (Some(mut input), Some(output), Some(errors)) = pipes else { bail!("it has no pipes") };
        threads::spawn("gtp", move || {
            to_write.iter().try_for_each(|line: String| input.write_all(line.as_bytes()))
        })?;
        threads::spawn("gtp", move || lines(output).try_for_each(|line| read.send(line)))?;
        threads::spawn("gtp", move || {
            for line in lines(errors).filter(|line| !line.trim().is_empty()) {
                *error_line.lock() = excerpt(line.trim_end());
            }
        })?;
        Ok(process)
    }

    pub fn write(&self, command: &str) {
        // A program that has gone is noticed when reading, by the end of its output.
        _ = self.commands.send(format!("{command}\n"));
    }

    /// The next line, if one comes within a few milliseconds.
    fn poll(&mut self) -> Result<Option<String>> {
        stop::check()?;
        match self.lines.recv_timeout(POLL) {
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => bail!(self.describe_end()),
            Ok(line) => Ok(Some(line)),
        }
    }

    /// The next line, which must come within `timeout` of `started`.
    fn read_line(&mut self, started: Instant, timeout: Duration) -> Result<String> {
        loop {
            ensure_in_time(started, timeout)?;
            if let Some(line) = self.poll()? {
                return Ok(line);
            }
        }
    }

    /// Sends a command, and returns whether it succeeded and the text of the reply.
    pub fn exchange(&mut self, command: &str, timeout: Duration) -> Result<(bool, String)> {
        self.write(command);
        let (has_id, started) = (command.starts_with(|c: char| c.is_ascii_digit()), Instant::now());
        read_reply(has_id, || self.read_line(started, timeout))
    }

    /// Sends a command whose reply goes on until the next command, or inside that gives its
    /// refusal. `is_enough` gets each line of the reply, and none every few milliseconds between
    /// them. When it says so, the reply is ended.
    pub fn stream(
        &mut self,
        command: &str,
        timeout: Duration,
        mut is_enough: impl FnMut(Option<&str>) -> Result<bool>,
    ) -> Result<Result<(), String>> {
        self.write(command);
        let (mut line, started) = (String::new(), Instant::now());
        while line.trim().is_empty() {
            line = self.read_line(started, timeout)?;
        }
        let Some(rest) = line.strip_prefix('=') else {
            let mut first = Some(line);
            let next = || first.take().map_or_else(|| self.read_line(started, timeout), Ok);
            return Ok(Err(read_reply(true, next)?.1));
        };
        let rest = rest.trim_start_matches(|c: char| c.is_ascii_digit()).trim();
        let mut line = Some(rest.to_owned()).filter(|rest| !rest.is_empty());
        while !is_enough(line.as_deref())? {
            line = self.poll()?;
            if line.as_deref() == Some("") {
                return Ok(Ok(()));
            }
        }
        // Any command ends it, and not every program takes an empty line for one.
        self.write("name");
        let started = Instant::now();
        while !self.read_line(started, timeout)?.is_empty() {}
        read_reply(false, || self.read_line(started, timeout)).map(|_| Ok(()))
    }

    /// Waits a little for the program to end, and for the last of what it wrote.
    pub fn wait(&mut self) -> Option<std::process::ExitStatus> {
        let started = Instant::now();
        loop {
            let status = self.child.try_wait().ok().flatten();
            let has_said_all = Arc::strong_count(&self.last_error_line) == 1;
            if status.is_some() && has_said_all
                || started.elapsed() > EXIT_GRACE
                || stop::requested()
            {
                return status;
            }
            thread::sleep(POLL / 10);
        }
    }

    fn describe_end(&mut self) -> String {
        let end =
            self.wait().map_or("it closed its output".into(), |end| format!("it ended ({end})"));
        match self.last_error_line.lock().as_str() {
            "" => end,
            error_line => format!("{end} after saying \"{error_line}\""),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
