//! Turning signals and the user's limits into requests to stop.
//!
//! On a request, work saves its checkpoint and unwinds. If the work never checks, as inside one
//! endless `string.find`, a second Ctrl-C or the end of a grace period ends the process.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use parking_lot::{Condvar, Mutex};
#[cfg(unix)]
use signal_hook::consts::{SIGHUP, SIGUSR1, SIGXCPU};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::bar;
use crate::base::lock;
use crate::job::stop::{self, Stopped};
use crate::job::{checkpoint, memory, notice, progress, threads};
use crate::lua::{console, raw};
use crate::view::live;

/// How long work may take to stop. It starts again after each save of a checkpoint, since a large
/// one can take longer than this.
const GRACE: Duration = Duration::from_secs(3);
/// Some wrappers, such as `timeout`, deliver one Ctrl-C twice.
const DUPLICATE_WINDOW: Duration = Duration::from_millis(100);

/// A run that did not reach its end.
pub struct Failure {
    pub error: anyhow::Error,
    pub stopped: Option<Stopped>,
}

impl Failure {
    /// Whether not even the REPL should go on.
    pub fn ends_process(&self) -> bool {
        self.stopped.is_some_and(ends_process)
    }

    pub fn status(&self) -> u8 {
        self.stopped.map_or(super::status::FAILURE, status)
    }
}

/// The signals that stop a run, with the reason that each gives.
const SIGNALS: &[(i32, Stopped)] = &[
    (SIGINT, Stopped::Interrupt),
    (SIGTERM, Stopped::Terminate),
    #[cfg(unix)]
    (SIGHUP, Stopped::Hangup),
    #[cfg(unix)]
    (SIGUSR1, Stopped::UserSignal),
    #[cfg(unix)]
    (SIGXCPU, Stopped::CpuLimit),
];

/// Whether the system or a scheduler wants the process gone.
fn is_termination(why: Stopped) -> bool {
    matches!(why, Stopped::Terminate | Stopped::Hangup | Stopped::UserSignal | Stopped::CpuLimit)
}

fn ends_process(why: Stopped) -> bool {
    is_termination(why) || why == Stopped::Pipe
}

fn status(why: Stopped) -> u8 {
    match SIGNALS.iter().find(|&&(_, reason)| reason == why) {
        Some(&(signal, _)) => 128 + signal as u8,
        None if why == Stopped::Pipe => 0,
        None => super::status::FAILURE,
    }
}

extern "C" fn release_locks() {
    lock::release_all();
}

/// The Lua code that is running now.
#[derive(Clone, Copy)]
struct Run {
    started: Instant,
    asked_to_stop: Option<Instant>,
}

pub struct Supervisor {
    run: Mutex<Option<Run>>,
    changed: Condvar,
    exits_on_second_interrupt: AtomicBool,
    restore_terminal: Box<dyn Fn() + Send + Sync>,
}

impl Supervisor {
    pub fn start(timeout: Option<Duration>, max_memory: Option<usize>) -> Result<Arc<Self>> {
        let restore_terminal = Box::new(raw::terminal_restorer());
        let supervisor = Arc::new(Self {
            run: Mutex::new(None),
            changed: Condvar::new(),
            exits_on_second_interrupt: true.into(),
            restore_terminal,
        });
        let (for_signals, for_limits) = (supervisor.clone(), supervisor.clone());
        signals::listen(move |why| for_signals.on_signal(why))?;
        if let Some(bytes) = max_memory {
            memory::set_cap(bytes);
        }
        raw::at_exit(release_locks);
        if timeout.is_some() || max_memory.is_some() {
            threads::spawn("limits", move || for_limits.watch_limits(timeout, max_memory))?;
        }
        bar::start()?;
        Ok(supervisor)
    }

    /// Runs Lua code under the limits. A request to stop ends with it.
    pub fn run<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T, Failure> {
        *self.run.lock() = Some(Run { started: Instant::now(), asked_to_stop: None });
        self.changed.notify_all();
        let outcome = work();
        *self.run.lock() = None;
        let stopped = stop::clear();
        progress::forget_all();
        notice::forget_all();
        lock::end_reservations();
        console::exclusive(raw::flush);
        // A lazy search that was left unfinished may still have its monitor on the terminal.
        live::restore_terminal();
        match (outcome, stopped) {
            (Ok(value), None) => Ok(value),
            (Ok(_), Some(why)) => Err(Failure { error: why.into(), stopped }),
            (Err(error), _) => Err(Failure { error, stopped }),
        }
    }

    /// Makes a second interrupt harmless, for a user who has another way to end the process.
    pub fn survive_interrupts(&self) {
        self.exits_on_second_interrupt.store(false, Relaxed);
    }

    /// Asks the code that is running now, if any, to stop.
    pub fn stop_run(self: &Arc<Self>, why: Stopped) {
        let run = *self.run.lock();
        if let Some(run) = run {
            self.ask_to_stop(run, why);
        }
    }

    fn on_signal(self: &Arc<Self>, why: Stopped) {
        let run = *self.run.lock();
        match (why, run) {
            (Stopped::Interrupt, Some(Run { asked_to_stop: Some(when), .. }))
                if when.elapsed() > DUPLICATE_WINDOW
                    && self.exits_on_second_interrupt.load(Relaxed) =>
            {
                self.exit(why)
            }
            (_, None) if ends_process(why) => self.exit(why),
            (_, None) => {}
            (_, Some(run)) => self.ask_to_stop(run, why),
        }
    }

    /// Does nothing if `run` has ended meanwhile, so that a late request cannot hit the next one.
    fn ask_to_stop(self: &Arc<Self>, run: Run, why: Stopped) {
        let mut current = self.run.lock();
        let Some(current) = current
            .as_mut()
            .filter(|now| now.started == run.started && now.asked_to_stop.is_none())
        else {
            return;
        };
        current.asked_to_stop = Some(Instant::now());
        stop::request(why);
        let supervisor = self.clone();
        _ = threads::spawn("grace", move || supervisor.exit_after_grace(run, why));
    }

    fn exit_after_grace(&self, run: Run, why: Stopped) {
        let mut since = Instant::now();
        // A person can press Ctrl-C again, and a scheduler will follow its SIGTERM with a SIGKILL.
        let grace = match why {
            Stopped::Interrupt => Duration::MAX,
            _ if is_termination(why) => 8 * GRACE,
            _ => GRACE,
        };
        while self.run.lock().is_some_and(|now| now.started == run.started) {
            if checkpoint::is_saving() {
                since = Instant::now();
            } else if since.elapsed() > grace {
                self.exit(why);
            }
            // The first wake-up is missed by a thread that was just about to block in a read.
            raw::interrupt::wake_all();
            thread::sleep(Duration::from_millis(20));
        }
    }

    fn watch_limits(self: &Arc<Self>, timeout: Option<Duration>, max_memory: Option<usize>) {
        loop {
            let mut current = self.run.lock();
            self.changed
                .wait_while(&mut current, |run| run.is_none_or(|run| run.asked_to_stop.is_some()));
            let Some(run) = *current else { continue };
            drop(current);
            if timeout.is_some_and(|timeout| run.started.elapsed() >= timeout) {
                self.ask_to_stop(run, Stopped::Timeout);
            } else if max_memory.is_some_and(raw::interrupt::heap_exceeds) {
                self.ask_to_stop(run, Stopped::Memory);
            }
            thread::sleep(Duration::from_millis(if max_memory.is_some() { 2 } else { 10 }));
        }
    }

    /// Waits for no lock, since the thread that will not stop may hold any.
    fn exit(&self, why: Stopped) -> ! {
        use std::io::Write;
        live::restore_terminal();
        (self.restore_terminal)();
        lock::release_all();
        if why != Stopped::Pipe {
            _ = writeln!(std::io::stderr(), "gridlab: {why}");
        }
        signal_hook::low_level::exit(status(why).into())
    }
}

#[cfg(unix)]
mod signals {
    use signal_hook::consts::{SIGPIPE, SIGXFSZ};

    use super::*;

    pub fn listen(on_signal: impl Fn(Stopped) + Send + 'static) -> Result<()> {
        // Catching SIGXFSZ makes a file past its quota an error like any full disk.
        let mut wanted = vec![SIGPIPE, SIGXFSZ];
        for &(signal, _) in SIGNALS {
            // `nohup` ignores SIGHUP so that the run goes on, and a batch script may ignore others.
            if matches!(signal, SIGINT | SIGTERM) || !raw::signal_is_ignored(signal) {
                wanted.push(signal);
            }
        }
        let mut signals = signal_hook::iterator::Signals::new(wanted)?;
        threads::spawn("signals", move || {
            for signal in &mut signals {
                match SIGNALS.iter().find(|&&(known, _)| known == signal) {
                    Some(&(_, why)) => on_signal(why),
                    // Any other pipe is the script's own business.
                    None if signal == SIGPIPE && raw::output_is_closed() => {
                        on_signal(Stopped::Pipe)
                    }
                    None => {}
                }
            }
        })?;
        Ok(())
    }
}

#[cfg(windows)]
mod signals {
    use std::sync::mpsc;

    use super::*;
    use crate::host::terminal::TERMINAL;

    pub fn listen(on_signal: impl Fn(Stopped) + Send + 'static) -> Result<()> {
        let (sender, events) = mpsc::channel();
        raw::send_console_events(sender)?;
        threads::spawn("signals", move || {
            let mut has_reader = true;
            loop {
                if let Ok(why) = events.recv_timeout(Duration::from_millis(20)) {
                    on_signal(why);
                }
                // There is no SIGPIPE to say so.
                if has_reader && TERMINAL.a_write_has_failed() && raw::output_is_closed() {
                    has_reader = false;
                    on_signal(Stopped::Pipe);
                }
            }
        })?;
        Ok(())
    }
}
