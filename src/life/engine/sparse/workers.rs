//! Sharing the work on a large universe between threads.
//!
//! A job is a generation or an epoch, often too short to wake a thread for, so helpers spin. Its
//! list is cut into parts. Each thread starts on its own stretch, whose tiles are still in its
//! cache, and then takes what the others have not reached. Nobody waits for a helper that has no
//! part in hand, so a busy machine costs little.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::thread;

use parking_lot::Mutex;

use crate::job::threads;

/// With less than this each, threads spend longer agreeing than stepping.
const TILES_PER_THREAD: usize = 384;
/// The tile steps that repay starting threads.
const WORTHWHILE: u64 = 50_000;
const CLOSED: u64 = u64::MAX;

pub struct Workers {
    slot: Arc<JobSlot>,
    threads: usize,
}

/// What the helpers wait on.
#[derive(Default)]
struct JobSlot {
    /// Counts the jobs so far.
    serial: AtomicU64,
    job: Mutex<Option<Arc<Job>>>,
}

struct Job {
    /// Valid until every part has been taken and finished. A helper may hold the job for longer.
    run_part: *const (dyn Fn(usize) + Sync),
    taken: Vec<AtomicBool>,
    finished: AtomicUsize,
    has_panicked: AtomicBool,
}

// SAFETY: the function is `Sync`, and is called only by a thread that holds an unfinished part.
unsafe impl Send for Job {}
// SAFETY: as above.
unsafe impl Sync for Job {}

impl Workers {
    /// Starts or ends helpers, to suit the number of tiles and of generations to come.
    pub fn adjust(workers: &mut Option<Workers>, most: usize, tiles: usize, generations: u64) {
        let wanted = most.min(tiles / TILES_PER_THREAD).max(1);
        let running = workers.as_ref().map_or(1, |workers| workers.threads);
        if wanted * 2 <= running && tiles < running * TILES_PER_THREAD / 2 {
            *workers = None;
        } else if (wanted >= running * 2 || wanted == most && wanted > running)
            && generations.saturating_mul(tiles as u64) >= WORTHWHILE
        {
            *workers = Some(Workers::new(wanted));
        }
    }

    fn new(threads: usize) -> Workers {
        let slot = Arc::<JobSlot>::default();
        for member in 1..threads {
            let slot = slot.clone();
            // If a thread cannot be started, the others take its parts.
            _ = threads::spawn("tiles", move || slot.help(member, threads));
        }
        Workers { slot, threads }
    }

    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Calls `run_part` once for each of `0..parts`, and returns when no call is running. If one of
    /// them panics, so does this, but only after the others have ended.
    pub fn run(&self, parts: usize, run_part: &(dyn Fn(usize) + Sync)) {
        // SAFETY: only the lifetime changes. Nothing below can unwind or return before every part
        // has been finished, and after that the function is not called.
        let run_part: &'static (dyn Fn(usize) + Sync) = unsafe { std::mem::transmute(run_part) };
        let job = Arc::new(Job {
            run_part,
            taken: (0..parts).map(|_| AtomicBool::new(false)).collect(),
            finished: AtomicUsize::new(0),
            has_panicked: AtomicBool::new(false),
        });
        *self.slot.job.lock() = Some(job.clone());
        self.slot.serial.fetch_add(1, Release);
        job.work(0, self.threads);
        wait_until(|| job.finished.load(Acquire) == parts);
        assert!(!job.has_panicked.load(Relaxed), "a thread panicked while it stepped tiles");
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.slot.serial.store(CLOSED, Release);
    }
}

impl JobSlot {
    fn help(&self, member: usize, threads: usize) {
        let mut seen = 0;
        loop {
            wait_until(|| self.serial.load(Acquire) != seen);
            seen = self.serial.load(Acquire);
            if seen == CLOSED {
                return;
            }
            let job = self.job.lock().clone();
            if let Some(job) = job {
                job.work(member, threads);
            }
        }
    }
}

impl Job {
    fn work(&self, member: usize, threads: usize) {
        let parts = self.taken.len();
        let mut finished = 0;
        for owner in (member..threads).chain(0..member) {
            let (first, end) = (parts * owner / threads, parts * (owner + 1) / threads);
            for i in 0..end - first {
                // An owner works forwards and the others backwards, until they meet.
                let part = if owner == member { first + i } else { end - 1 - i };
                if !self.taken[part].swap(true, Relaxed) {
                    // SAFETY: this part is unfinished, so `Workers::run` has not returned.
                    let run_part = unsafe { &*self.run_part };
                    if catch_unwind(AssertUnwindSafe(|| run_part(part))).is_err() {
                        self.has_panicked.store(true, Relaxed);
                    }
                    finished += 1;
                } else if owner == member {
                    break;
                }
            }
        }
        self.finished.fetch_add(finished, Release);
    }
}

fn wait_until(ready: impl Fn() -> bool) {
    let mut spins = 0_u32;
    while !ready() {
        spins = spins.saturating_add(1);
        if spins < 200 { std::hint::spin_loop() } else { thread::yield_now() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first part is the calling thread's, and the last is most likely a helper's.
    #[test]
    fn a_panic_reaches_the_caller_only_when_every_part_has_ended() {
        let workers = Workers::new(3);
        for faulty in [0, 11] {
            let ended = AtomicUsize::new(0);
            let run_part = |part| {
                assert!(part != faulty, "the faulty part");
                thread::sleep(std::time::Duration::from_millis(2));
                ended.fetch_add(1, Relaxed);
            };
            assert!(catch_unwind(AssertUnwindSafe(|| workers.run(12, &run_part))).is_err());
            assert_eq!(ended.into_inner(), 11);
        }
    }
}
