//! Asking running work to stop.
//!
//! Signals belong to the process, so the request is one global word. Native work polls it with
//! [`check`], which is a single load while nothing is asked. Lua cannot poll for free, so it
//! registers a waker instead. A request stands until the top level calls [`clear`]: nothing on the
//! way up can swallow it.

use std::cell::OnceCell;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stopped {
    #[error("interrupted")]
    Interrupt,
    #[error("terminated")]
    Terminate,
    #[error("out of time: the run passed its --timeout")]
    Timeout,
    #[error("out of memory: the run passed its --max-memory")]
    Memory,
    #[error("the output was closed")]
    Pipe,
    #[error("stopped by a bug in gridlab; please report it")]
    Panic,
    /// The job that this thread works for has ended without it.
    #[error("no longer needed")]
    Abandoned,
}

/// How many requests stand: the process's own, and one for each abandoned crew.
static STANDING: AtomicU32 = AtomicU32::new(0);
static REASON: Mutex<Option<Stopped>> = Mutex::new(None);
static WAKER: OnceLock<fn()> = OnceLock::new();
static MEMORY_CAP: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static CREW: OnceCell<Arc<AtomicBool>> = const { OnceCell::new() };
}

/// Fails if the work on this thread should stop. Call it at least every few milliseconds.
#[inline]
pub fn check() -> Result<(), Stopped> {
    if STANDING.load(Relaxed) == 0 { Ok(()) } else { reason().map_or(Ok(()), Err) }
}

#[inline]
pub fn requested() -> bool {
    check().is_err()
}

#[cold]
fn reason() -> Option<Stopped> {
    let abandoned = || CREW.with(|crew| crew.get().is_some_and(|flag| flag.load(SeqCst)));
    REASON
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .or_else(|| abandoned().then_some(Stopped::Abandoned))
}

/// Asks all work in the process to stop. The first reason given stands.
pub fn request(why: Stopped) {
    let mut reason = REASON.lock().unwrap_or_else(PoisonError::into_inner);
    if reason.is_none() {
        *reason = Some(why);
        STANDING.fetch_add(1, SeqCst);
    }
    drop(reason);
    wake();
}

/// Withdraws the request, once everything has stopped, and returns its reason.
pub fn clear() -> Option<Stopped> {
    let mut reason = REASON.lock().unwrap_or_else(PoisonError::into_inner);
    reason.take().inspect(|_| _ = STANDING.fetch_sub(1, SeqCst))
}

/// Names the function that gets the attention of work that does not poll.
pub fn set_waker(waker: fn()) {
    WAKER.get_or_init(|| waker);
}

fn wake() {
    if let Some(waker) = WAKER.get() {
        waker();
    }
}

/// The user's `--max-memory` in bytes, for engines that size their own tables.
pub fn memory_cap() -> Option<usize> {
    Some(MEMORY_CAP.load(Relaxed)).filter(|&bytes| bytes > 0)
}

pub fn set_memory_cap(bytes: usize) {
    MEMORY_CAP.store(bytes, Relaxed);
}

/// The threads of one job, which can be stopped without stopping anything else.
#[derive(Default)]
pub struct Crew(Arc<AtomicBool>);

impl Crew {
    /// Makes the calling thread a member for the rest of its life.
    pub fn join(&self) {
        CREW.with(|crew| _ = crew.set(self.0.clone()));
    }

    /// Makes [`check`] fail on every member.
    pub fn abandon(&self) {
        if !self.0.swap(true, SeqCst) {
            STANDING.fetch_add(1, SeqCst);
            wake();
        }
    }

    pub fn has_this_thread() -> bool {
        CREW.with(|crew| crew.get().is_some())
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        if self.0.load(SeqCst) {
            STANDING.fetch_sub(1, SeqCst);
        }
    }
}
