//! Sharing each generation of a large universe between threads.
//!
//! A generation lasts tens of microseconds, too short to wake a thread for, so helpers spin. The
//! list is cut into parts. Each thread starts on its own stretch, whose tiles are still in its cache,
//! and then takes what the others have not reached. Nobody waits for a helper that has no part in
//! hand, so a busy machine costs little.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use super::sweep::Sweep;
use crate::life::rule::Rule;

const TILES_PER_PART: usize = 64;
/// With less than this each, threads spend longer agreeing than stepping.
const TILES_PER_THREAD: usize = 384;
/// The tile steps that repay starting threads.
const WORTHWHILE: u64 = 50_000;
const DISMISSED: u64 = u64::MAX;

pub struct Crew {
    board: Arc<Board>,
    threads: usize,
}

#[derive(Default)]
struct Board {
    /// Counts the jobs posted.
    serial: AtomicU64,
    job: Mutex<Option<Arc<Job>>>,
}

struct Job {
    rule: Rule,
    generation: u64,
    sweep: Sweep<'static>,
    taken: Vec<AtomicBool>,
    finished: AtomicUsize,
}

// SAFETY: the sweep's pointers are followed only by the thread that took a part, for that part alone.
unsafe impl Send for Job {}
// SAFETY: as above.
unsafe impl Sync for Job {}

impl Crew {
    /// Hires or dismisses helpers, to suit the number of tiles and of generations to come.
    pub fn adjust(crew: &mut Option<Crew>, most: usize, tiles: usize, generations: u64) {
        let wanted = most.min(tiles / TILES_PER_THREAD).max(1);
        let hired = crew.as_ref().map_or(1, |crew| crew.threads);
        if wanted * 2 <= hired && tiles < hired * TILES_PER_THREAD / 2 {
            *crew = None;
        } else if (wanted >= hired * 2 || wanted == most && wanted > hired)
            && generations.saturating_mul(tiles as u64) >= WORTHWHILE
        {
            *crew = Some(Crew::new(wanted));
        }
    }

    fn new(threads: usize) -> Crew {
        let board = Arc::<Board>::default();
        for member in 1..threads {
            let board = board.clone();
            // If a thread cannot be started, the others take its parts.
            _ = thread::Builder::new().spawn(move || board.help(member, threads));
        }
        Crew { board, threads }
    }

    pub fn run(&self, rule: &Rule, generation: u64, sweep: Sweep) {
        let parts = sweep.count().div_ceil(TILES_PER_PART);
        let job = Arc::new(Job {
            rule: rule.clone(),
            generation,
            // SAFETY: this function returns only when every part has been taken and finished.
            sweep: unsafe { sweep.part(0..sweep.count()) },
            taken: (0..parts).map(|_| AtomicBool::new(false)).collect(),
            finished: AtomicUsize::new(0),
        });
        *self.board.job.lock().unwrap_or_else(PoisonError::into_inner) = Some(job.clone());
        self.board.serial.fetch_add(1, Release);
        job.work(0, self.threads);
        wait_until(|| job.finished.load(Acquire) == parts);
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        self.board.serial.store(DISMISSED, Release);
    }
}

impl Board {
    fn help(&self, member: usize, threads: usize) {
        let mut seen = 0;
        loop {
            wait_until(|| self.serial.load(Acquire) != seen);
            seen = self.serial.load(Acquire);
            if seen == DISMISSED {
                return;
            }
            let job = self.job.lock().unwrap_or_else(PoisonError::into_inner).clone();
            job.inspect(|job| job.work(member, threads));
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
                    let tiles =
                        part * TILES_PER_PART..self.sweep.count().min((part + 1) * TILES_PER_PART);
                    // SAFETY: only this thread took the part, and `Crew::run` is waiting for it.
                    self.rule.circuit(self.generation).run(unsafe { self.sweep.part(tiles) });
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
