//! What remains of a search, whether it is on the calling thread or with workers.

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::Result;

use super::prepared::Prepared;
use super::searcher::Searcher;
use super::workers::{Segment, Workers};
use crate::cover::backtracker::Event;
use crate::cover::ids::Row;
use crate::cover::stats::Stats;
use crate::cover::task::Task;

/// Until there are workers, what remains is the searcher's task and then the queue. Methods that
/// take `stats` add to them what they commit.
pub struct Work {
    pub prepared: Arc<Prepared>,
    pub searcher: Searcher,
    pub queue: VecDeque<Task>,
    /// Until the search proper has begun, how many random orders have been given up.
    pub attempts: Option<u64>,
    workers: Option<Workers>,
    /// The workers' front segment while its answers are handed out, and how many have been.
    segment: Option<(Box<Segment>, u64)>,
    /// The workers' latest answer, and where they last were.
    answer: Box<[Row]>,
    path: Vec<Row>,
}

impl Work {
    pub fn new(prepared: Arc<Prepared>, searcher: Searcher) -> Self {
        Self {
            prepared,
            searcher,
            queue: VecDeque::new(),
            attempts: Some(0),
            workers: None,
            segment: None,
            answer: Box::default(),
            path: Vec::new(),
        }
    }

    /// In the order that it would be searched. It is empty until the search proper has begun.
    pub fn remaining(&self) -> Vec<Task> {
        if self.attempts.is_some() {
            return Vec::new();
        }
        if let Some(workers) = &self.workers {
            return workers.remaining();
        }
        self.searcher.backtracker.rest().into_iter().chain(self.queue.iter().cloned()).collect()
    }

    pub fn has_workers(&self) -> bool {
        self.workers.is_some()
    }

    /// Whether every answer that has been handed out is also in the statistics.
    pub fn is_committed(&self) -> bool {
        self.segment.as_ref().is_none_or(|&(_, given)| given == 0)
    }

    /// The rows of the latest answer. Workers keep them only if they were told to.
    pub fn answer(&self) -> &[Row] {
        if self.has_workers() { &self.answer } else { self.searcher.backtracker.answer() }
    }

    pub fn path(&self) -> &[Row] {
        if self.has_workers() { &self.path } else { self.searcher.backtracker.path() }
    }

    pub fn start_workers(&mut self, keeps_answers: bool, stats: &mut Stats) -> Result<()> {
        self.searcher.backtracker.settle();
        let (seed, tasks) = (self.searcher.steerer.seed, self.remaining());
        self.workers = Some(Workers::start(&self.prepared, seed, tasks, keeps_answers)?);
        stats.add(self.searcher.backtracker.take_stats());
        self.searcher.backtracker.clear();
        self.queue.clear();
        Ok(())
    }

    /// Goes on for a few milliseconds at most. [`Event::Done`] means that nothing remains.
    pub fn advance(&mut self, stats: &mut Stats) -> Result<Event> {
        if self.has_workers() {
            return self.poll_workers(stats);
        }
        let event = self.searcher.advance()?;
        if event == Event::Done
            && let Some(task) = self.queue.pop_front()
        {
            self.searcher.backtracker.load(&task);
            return Ok(Event::Paused);
        }
        Ok(event)
    }

    fn poll_workers(&mut self, stats: &mut Stats) -> Result<Event> {
        let Some(workers) = &self.workers else { return Ok(Event::Done) };
        if let Some((segment, given)) = &mut self.segment {
            if let Some(rows) = segment.answers.pop_front() {
                *given += 1;
                self.answer = rows;
                return Ok(Event::Answer);
            }
            if let Some(error) = segment.error.take() {
                return Err(error);
            }
            workers.commit();
            stats.add(std::mem::take(&mut segment.stats));
            self.path = std::mem::take(&mut segment.path);
            self.segment = None;
            return Ok(if workers.is_finished() { Event::Done } else { Event::Paused });
        }
        if workers.is_finished() {
            return Ok(Event::Done);
        }
        self.segment = workers.front()?.map(|segment| (segment, 0));
        Ok(Event::Paused)
    }

    /// Brings the search back to this thread, at the point just after the last answer handed out.
    pub fn stop_workers(&mut self, stats: &mut Stats) -> Result<()> {
        if let Some(workers) = self.workers.take() {
            self.queue = workers.remaining().into();
        }
        if let Some((_, given @ 1..)) = self.segment.take()
            && let Some(task) = self.queue.pop_front()
        {
            self.searcher.backtracker.load(&task);
            let mut found = 0;
            while found < given {
                match self.searcher.advance()? {
                    Event::Answer => found += 1,
                    Event::Paused => {}
                    // A random heuristic need not repeat itself, but what was handed out was found.
                    Event::Done => {
                        stats.at(0).answers += given - found;
                        break;
                    }
                }
            }
        }
        self.searcher.backtracker.settle();
        stats.add(self.searcher.backtracker.take_stats());
        Ok(())
    }
}
