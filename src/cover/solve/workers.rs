//! Threads that share a search and still deliver it in order.
//!
//! All remaining work is in one queue, in search order. A worker takes the first subtree that
//! nobody has, and searches it for a slice of time. It puts back what it found, followed by
//! whatever is left of the subtree, split at every level. So large subtrees break up as they are
//! met, workers stay near the front, and the calling thread takes finished segments off the front.

use std::collections::VecDeque;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use parking_lot::{Condvar, Mutex, MutexGuard};

use super::prepared::Prepared;
use super::searcher::Searcher;
use crate::cover::backtracker::Event;
use crate::cover::ids::Row;
use crate::cover::stats::Stats;
use crate::cover::task::Task;
use crate::job::cancel::CancelScope;
use crate::job::{stop, threads};

const SLICE: Duration = Duration::from_millis(20);
/// The most rows of answers in one segment.
const MAX_SEGMENT_ROWS: usize = 1 << 16;
/// While this many rows wait behind the front, only the front is worked on.
const MAX_WAITING_ROWS: usize = 1 << 22;
/// What a segment counts for, in rows, besides its answers.
const OVERHEAD_ROWS: usize = 1 << 10;

/// The start of a subtree, searched.
pub struct Segment {
    pub stats: Stats,
    /// Kept only if they are wanted.
    pub answers: VecDeque<Box<[Row]>>,
    /// Where the worker was when it stopped.
    pub path: Vec<Row>,
    /// What stopped it, after the answers.
    pub error: Option<anyhow::Error>,
    rows: usize,
}

enum State {
    Waiting,
    /// With this worker.
    Busy(usize),
    Done(Box<Segment>),
}

struct Slot {
    task: Task,
    /// What was left of a task follows it, one generation later.
    generation: u64,
    state: State,
}

#[derive(Default)]
struct Queue {
    slots: VecDeque<Slot>,
    waiting_rows: usize,
    closed: bool,
    /// Why a worker could not start.
    failure: Option<anyhow::Error>,
}

#[derive(Default)]
struct Shared {
    queue: Mutex<Queue>,
    for_workers: Condvar,
    for_caller: Condvar,
    members: CancelScope,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock()
    }
}

pub struct Workers {
    shared: Arc<Shared>,
    threads: Vec<JoinHandle<()>>,
}

impl Workers {
    pub fn start(
        prepared: &Arc<Prepared>,
        seed: Option<u64>,
        tasks: Vec<Task>,
        keeps_answers: bool,
    ) -> Result<Self> {
        let mut workers = Self { shared: Arc::default(), threads: Vec::new() };
        workers.shared.lock().slots = tasks
            .into_iter()
            .map(|task| Slot { task, generation: 0, state: State::Waiting })
            .collect();
        for number in 0..prepared.options.plan.threads {
            let (prepared, shared) = (prepared.clone(), workers.shared.clone());
            let thread = threads::spawn("search", move || {
                shared.members.enter();
                match Searcher::new(&prepared, None) {
                    Ok(mut searcher) => {
                        searcher.steerer.seed = seed;
                        work(&shared, number, &mut searcher, prepared.options.limit, keeps_answers);
                    }
                    Err(error) => shared.lock().failure = Some(error),
                }
            });
            workers.threads.push(thread?);
        }
        Ok(workers)
    }

    /// The segment at the front, after a short wait if need be. It stays in the queue until
    /// [`Self::commit`].
    pub fn front(&self) -> Result<Option<Box<Segment>>> {
        let mut queue = self.shared.lock();
        if queue.slots.front().is_some_and(|slot| !matches!(slot.state, State::Done(_))) {
            self.shared.for_caller.wait_for(&mut queue, SLICE / 2);
        }
        if let Some(error) = queue.failure.take() {
            return Err(error);
        }
        match queue.slots.front_mut() {
            Some(Slot { state: state @ State::Done(_), .. }) => {
                let State::Done(segment) = std::mem::replace(state, State::Busy(usize::MAX)) else {
                    return Ok(None);
                };
                queue.waiting_rows -= segment.rows;
                Ok(Some(segment))
            }
            _ => {
                drop(queue);
                stop::check()?;
                ensure!(
                    !self.threads.iter().any(JoinHandle::is_finished)
                        || self.shared.lock().failure.is_some(),
                    "a search thread failed"
                );
                Ok(None)
            }
        }
    }

    /// Takes the front segment out of the queue.
    pub fn commit(&self) {
        let mut queue = self.shared.lock();
        queue.slots.pop_front();
        if queue.waiting_rows > MAX_WAITING_ROWS / 2 {
            self.shared.for_workers.notify_all();
        }
    }

    pub fn is_finished(&self) -> bool {
        self.shared.lock().slots.is_empty()
    }

    /// All that has not been committed, in order.
    pub fn remaining(&self) -> Vec<Task> {
        let (mut tasks, mut covered) = (Vec::new(), u64::MAX);
        for slot in &self.shared.lock().slots {
            if slot.generation <= covered {
                tasks.push(slot.task.clone());
                covered =
                    if matches!(slot.state, State::Waiting) { u64::MAX } else { slot.generation };
            }
        }
        tasks
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.shared.lock().closed = true;
        self.shared.for_workers.notify_all();
        self.shared.members.cancel();
        for thread in self.threads.drain(..) {
            _ = thread.join();
        }
    }
}

fn work(
    shared: &Shared,
    number: usize,
    searcher: &mut Searcher,
    limit: Option<u64>,
    keeps_answers: bool,
) {
    let mut queue = shared.lock();
    while !queue.closed {
        let Some(task) = queue.take(number) else {
            shared.for_workers.wait_for(&mut queue, SLICE);
            continue;
        };
        drop(queue);
        let segment = search(searcher, &task, limit, keeps_answers);
        let rest = if segment.error.is_some() { Vec::new() } else { searcher.backtracker.rest() };
        let is_news = !segment.answers.is_empty() || segment.error.is_some();
        queue = shared.lock();
        if !rest.is_empty() {
            shared.for_workers.notify_all();
        }
        let is_front = queue.put(number, segment, rest) == 0;
        // Waking the caller for every small segment would take a core from the workers.
        if (is_front && is_news)
            || queue.slots.iter().rev().all(|slot| matches!(slot.state, State::Done(_)))
        {
            shared.for_caller.notify_one();
        }
    }
}

impl Queue {
    fn take(&mut self, worker: usize) -> Option<Task> {
        let at = self.slots.iter().position(|slot| matches!(slot.state, State::Waiting))?;
        if at > 0 && self.waiting_rows > MAX_WAITING_ROWS {
            return None;
        }
        let slot = &mut self.slots[at];
        if let Some(task) = slot.task.split_first() {
            let first = Slot { task, generation: slot.generation, state: State::Waiting };
            self.slots.insert(at, first);
        }
        self.slots[at].state = State::Busy(worker);
        Some(self.slots[at].task.clone())
    }

    /// Returns the segment's place in the queue.
    fn put(&mut self, worker: usize, segment: Segment, rest: Vec<Task>) -> usize {
        let at = self
            .slots
            .iter()
            .position(|slot| matches!(slot.state, State::Busy(busy) if busy == worker));
        let at = at.expect("a slot stays in the queue while its worker has it");
        self.waiting_rows += segment.rows;
        self.slots[at].state = State::Done(Box::new(segment));
        let generation = self.slots[at].generation + 1;
        for task in rest.into_iter().rev() {
            self.slots.insert(at + 1, Slot { task, generation, state: State::Waiting });
        }
        at
    }
}

fn search(
    searcher: &mut Searcher,
    task: &Task,
    limit: Option<u64>,
    keeps_answers: bool,
) -> Segment {
    let (mut answers, mut rows) = (VecDeque::new(), OVERHEAD_ROWS);
    searcher.backtracker.load(task);
    let deadline = Instant::now() + SLICE;
    let mut run = || -> Result<()> {
        loop {
            match searcher.advance()? {
                Event::Answer if keeps_answers => {
                    rows += searcher.backtracker.answer().len();
                    answers.push_back(searcher.backtracker.answer().into());
                    if rows > MAX_SEGMENT_ROWS || Some(answers.len() as u64) == limit {
                        return Ok(());
                    }
                }
                Event::Answer => {}
                Event::Paused if Instant::now() < deadline => stop::check()?,
                Event::Paused | Event::Done => return Ok(()),
            }
        }
    };
    let error = run().err();
    searcher.backtracker.settle();
    Segment {
        stats: searcher.backtracker.take_stats(),
        answers,
        path: searcher.backtracker.path().to_vec(),
        error,
        rows,
    }
}
