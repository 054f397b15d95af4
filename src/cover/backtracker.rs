//! The depth-first walk, with an explicit stack so that it can stop after any node.
//!
//! Without steering it can leave small subtrees to the engine, as batches. They have the same nodes,
//! and their answers come in the same order.

use std::sync::Arc;

use anyhow::Result;

use super::batch_sizes::BatchSizes;
use super::engine::{Batch, Choice, Descent, Engine, SearchSpace, Start};
use super::ids::Row;
use super::path::Path;
use super::problem::Problem;
use super::stats::Stats;
use super::steer::{Steer, Unsteered};
use super::task::Task;
use crate::base::rng::Rng;
use crate::job::stop;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// See [`Backtracker::answer`].
    Answer,
    Paused,
    /// Nothing is left of the task.
    Done,
}

/// What came of trying a choice.
#[derive(PartialEq)]
enum Step {
    Dead,
    Answer,
    Deeper,
}

/// The children of a node on the path: a range of [`Backtracker::choices`], and the next to try.
#[derive(Clone, Copy)]
struct Frame {
    start: usize,
    next: usize,
    end: usize,
}

pub struct Backtracker {
    problem: Arc<Problem>,
    engine: Engine,
    path: Path,
    /// The task's own frame, and one for each row that the path has gained since.
    frames: Vec<Frame>,
    choices: Vec<Choice>,
    /// The share of each choice in the first frame.
    share: f64,
    /// How many rows of each kind the path has.
    used: Vec<u32>,
    depth: usize,
    /// The bits left to cover, and how many of those the rows still required will not need.
    free: i64,
    slack: i64,
    answer: Vec<Row>,
    stats: Stats,
    /// How much of the path is known to match `stats.deepest`, which keeps deep descents linear.
    agreed: usize,
    sizes: BatchSizes,
    batch: Batch,
    /// While the answers of `batch` are handed out, how many have been. The last frame and the
    /// counts of nodes stay as they were before it.
    given: Option<usize>,
}

impl Backtracker {
    /// A backtracker with nothing to do yet.
    pub fn new(space: &SearchSpace) -> Self {
        let problem = space.problem.clone();
        let free: i64 = problem.cells.iter().map(|bits| i64::from(bits.count_ones())).sum();
        let required: i64 =
            problem.kinds.iter().map(|kind| i64::from(kind.min) * i64::from(kind.size)).sum();
        Self {
            engine: Engine::new(space),
            path: Path::default(),
            frames: Vec::new(),
            choices: Vec::new(),
            share: 1.0,
            used: vec![0; problem.kinds.len()],
            depth: 0,
            free,
            slack: free - required,
            answer: Vec::new(),
            stats: Stats::default(),
            agreed: 0,
            sizes: BatchSizes::new(space.batch_steps),
            batch: Batch::default(),
            given: None,
            problem,
        }
    }

    pub fn path(&self) -> &[Row] {
        &self.path
    }

    /// The rows of the latest answer, in the order they were taken.
    pub fn answer(&self) -> &[Row] {
        &self.answer
    }

    /// Answers are for the caller to count, since it may not want them all.
    pub fn count_answer(&mut self, weight: u64) {
        let depth = self.depth + self.problem.depth_of(&self.answer[self.path.len()..]);
        self.stats.at(depth).answers += weight;
    }

    /// What has been seen since the last call.
    pub fn take_stats(&mut self) -> Stats {
        self.agreed = 0;
        std::mem::take(&mut self.stats)
    }

    /// Takes on the whole search.
    pub fn start<S: Steer + ?Sized>(&mut self, steer: &mut S) -> Result<()> {
        self.go_back_to(0);
        self.engine.start(&mut self.choices);
        if !self.choices.is_empty() {
            self.open_frame(steer, 0)?;
        }
        self.share = 1.0 / self.choices.len() as f64;
        Ok(())
    }

    /// Takes on a task, dropping any other. Its rows are replayed without counting or steering.
    pub fn load(&mut self, task: &Task) {
        self.go_back_to(self.path.iter().zip(task.made()).take_while(|(a, b)| a == b).count());
        for &row in &task.made()[self.path.len()..] {
            let Some(choice) = self.engine.find(self.path.len(), row) else { return };
            let descent = self.push(choice);
            if self.slack >= 0 && self.free > 0 {
                self.engine.descend(descent, &mut self.choices);
            }
            // Only a task made by a search that inferred less can lead to a dead node.
            if self.choices.is_empty() {
                return self.pop();
            }
            self.choices.clear();
        }
        self.choices.extend(task.next().filter_map(|row| self.engine.find(self.path.len(), row)));
        self.frames.push(Frame { start: 0, next: 0, end: self.choices.len() });
        self.share = task.share;
    }

    /// What is left of the task, in the order that it would be searched.
    pub fn rest(&self) -> Vec<Task> {
        let path: Arc<[Row]> = self.path[..].into();
        let (mut tasks, mut share) = (Vec::new(), self.share);
        for (index, frame) in self.frames.iter().enumerate() {
            if index > 0 {
                share /= (frame.end - frame.start) as f64;
            }
            if frame.next < frame.end {
                let next = self.choices[frame.next..frame.end].iter().map(|choice| choice.row);
                tasks.push(Task::new(
                    path.clone(),
                    path.len() + 1 + index - self.frames.len(),
                    next,
                    share,
                ));
            }
        }
        tasks.reverse();
        tasks
    }

    /// Searches until an answer, or until `budget` choices have been tried. After an error the
    /// choice that caused it is still to be tried.
    pub fn run<S: Steer + ?Sized>(&mut self, steer: &mut S, budget: &mut u64) -> Result<Event> {
        debug_assert!(self.given.is_none());
        loop {
            let Some(frame) = self.frames.last_mut() else { return Ok(Event::Done) };
            if frame.next == frame.end {
                self.close_frame();
                continue;
            }
            if *budget == 0 {
                return Ok(Event::Paused);
            }
            *budget -= 1;
            frame.next += 1;
            let choice = self.choices[frame.next - 1];
            match self.try_choice(steer, choice) {
                Ok(Step::Answer) => return Ok(Event::Answer),
                Ok(_) => {}
                Err(error) => {
                    self.retry();
                    return Err(error);
                }
            }
        }
    }

    /// As [`Self::run`] with no steering, but small subtrees are searched as batches, which may
    /// overspend the budget. After an answer, [`Self::settle`] must come before anything else that
    /// needs to know where the search is.
    pub fn run_in_batches(&mut self, budget: &mut u64) -> Result<Event> {
        loop {
            if self.given.is_some() && self.next_of_batch(budget) {
                return Ok(Event::Answer);
            }
            let Some(frame) = self.frames.last_mut() else { return Ok(Event::Done) };
            if frame.next == frame.end {
                self.sizes.leave(self.path.len());
                self.close_frame();
                continue;
            }
            if *budget == 0 {
                return Ok(Event::Paused);
            }
            (*budget, frame.next) = (*budget - 1, frame.next + 1);
            let choice = self.choices[frame.next - 1];
            self.sizes.count_steps(1);
            match self.try_choice(&mut Unsteered, choice)? {
                Step::Answer => return Ok(Event::Answer),
                Step::Deeper => self.try_batch(),
                Step::Dead => {}
            }
        }
    }

    /// Searches the subtree of the frame that has just been opened, if it is likely to be small.
    fn try_batch(&mut self) {
        let (level, Some(frame)) = (self.path.len(), self.frames.last()) else { return };
        let is_free = level >= self.problem.given.len();
        let limit = if is_free { self.engine.max_batch_steps(level) } else { 0 };
        let Some(max_steps) = self.sizes.enter(level, limit) else { return };
        let start = Start {
            level,
            children: &self.choices[frame.start..frame.end],
            used: &self.used,
            slack: self.slack,
            known_depth: self.stats.depth.saturating_sub(self.depth),
            max_steps,
        };
        if self.engine.search_batch(&start, &mut self.batch) {
            self.given = Some(0);
            #[cfg(test)]
            {
                self.stats.batches.finished += 1;
            }
        } else {
            self.sizes.give_up(max_steps);
            #[cfg(test)]
            {
                self.stats.batches.given_up += 1;
            }
        }
    }

    /// Takes the batch's next answer. If there is none, it counts the batch's nodes and ends it.
    fn next_of_batch(&mut self, budget: &mut u64) -> bool {
        let Some(given) = self.given.take() else { return false };
        if let Some(rows) = self.batch.answer(given) {
            self.answer.clear();
            self.answer.extend_from_slice(&self.path);
            self.answer.extend_from_slice(rows);
            self.given = Some(given + 1);
            return true;
        }
        for (added, &nodes) in self.batch.nodes.iter().enumerate().filter(|it| *it.1 > 0) {
            self.stats.at(self.depth + added).nodes += nodes;
        }
        if !self.batch.deepest.is_empty() {
            self.record_deepest();
            self.stats.deepest.extend_from_slice(&self.batch.deepest);
            self.stats.depth += self.batch.depth;
        }
        self.sizes.count_steps(self.batch.steps);
        *budget = budget.saturating_sub(self.batch.steps);
        if let Some(frame) = self.frames.last_mut() {
            frame.next = frame.end;
        }
        false
    }

    /// Drops the batch, if there is one, and walks to the last of its answers that was handed out.
    pub fn settle(&mut self) {
        for _ in 0..self.given.take().unwrap_or(0) {
            let event = self.run(&mut Unsteered, &mut { u64::MAX });
            debug_assert!(matches!(event, Ok(Event::Answer)));
        }
    }

    #[inline(always)]
    fn close_frame(&mut self) {
        if let Some(frame) = self.frames.pop() {
            self.choices.truncate(frame.start);
        }
        if !self.frames.is_empty() {
            self.pop();
        }
    }

    /// Puts back the choice that just gave an answer or an error.
    pub fn retry(&mut self) {
        self.settle();
        if let Some(frame) = self.frames.last_mut() {
            frame.next -= 1;
        }
    }

    /// Drops the task.
    pub fn clear(&mut self) {
        self.go_back_to(0);
    }

    /// Follows one random path, and returns Knuth's estimate of the number of nodes and its length.
    pub fn probe<S: Steer + ?Sized>(
        &mut self,
        steer: &mut S,
        rng: &mut Rng,
    ) -> Result<(f64, usize)> {
        self.start(steer)?;
        let (mut nodes, mut weight) = (0.0, 1.0);
        while let Some(&Frame { start, end, .. }) = self.frames.last() {
            stop::check()?;
            weight *= (end - start) as f64;
            let depth = self.depth + 1;
            let before = self.stats.at(depth).nodes;
            let step = self.try_choice(
                steer,
                self.choices[start + rng.below((end - start) as u64) as usize],
            )?;
            if self.stats.at(depth).nodes > before {
                nodes += weight;
            }
            if step != Step::Deeper {
                break;
            }
        }
        Ok((nodes, self.path.len() + 1))
    }

    /// Whether the search would get to an answer, given its rows in sorted order.
    pub fn reaches<S: Steer + ?Sized>(&mut self, steer: &mut S, answer: &[Row]) -> Result<bool> {
        self.start(steer)?;
        while let Some(&Frame { start, end, .. }) = self.frames.last() {
            let Some(&choice) = self.choices[start..end]
                .iter()
                .find(|choice| answer.binary_search(&choice.row).is_ok())
            else {
                break;
            };
            match self.try_choice(steer, choice)? {
                Step::Deeper => {}
                step => return Ok(step == Step::Answer),
            }
        }
        Ok(false)
    }

    fn go_back_to(&mut self, level: usize) {
        self.given = None;
        self.sizes.forget_path();
        self.frames.clear();
        self.choices.clear();
        while self.path.len() > level {
            self.pop();
        }
    }

    #[inline(always)]
    fn push(&mut self, choice: Choice) -> Descent {
        let (level, number) = (self.path.len(), self.problem.kind_of(choice.row));
        let (kind, used) = (&self.problem.kinds[number], &mut self.used[number]);
        *used += 1;
        self.free -= i64::from(kind.size);
        self.slack -= if *used > kind.min { i64::from(kind.size) } else { 0 };
        self.depth += usize::from(!kind.is_hole);
        self.path.push(choice.row);
        Descent { level, choice, kind: number, is_last: *used == kind.max }
    }

    #[inline(always)]
    fn pop(&mut self) {
        let Some(row) = self.path.pop() else { return };
        let number = self.problem.kind_of(row);
        let (kind, used) = (&self.problem.kinds[number], &mut self.used[number]);
        self.free += i64::from(kind.size);
        self.slack += if *used > kind.min { i64::from(kind.size) } else { 0 };
        self.depth -= usize::from(!kind.is_hole);
        *used -= 1;
        self.agreed = self.agreed.min(self.path.len());
    }

    /// Leaves the row on the path only if the search goes deeper.
    #[inline(always)]
    fn try_choice<S: Steer + ?Sized>(&mut self, steer: &mut S, choice: Choice) -> Result<Step> {
        let descent = self.push(choice);
        let step = self.visit(steer, descent);
        if !matches!(step, Ok(Step::Deeper)) {
            self.pop();
        }
        step
    }

    #[inline(always)]
    fn visit<S: Steer + ?Sized>(&mut self, steer: &mut S, descent: Descent) -> Result<Step> {
        if self.slack < 0 {
            return Ok(Step::Dead);
        }
        let is_piece = !self.problem.kinds[descent.kind].is_hole;
        if is_piece {
            if steer.cuts(&self.path, self.depth)? {
                self.stats.at(self.depth).pruned += 1;
                return Ok(Step::Dead);
            }
            if self.depth > self.stats.depth {
                self.record_deepest();
            }
        }
        let mut step = Step::Dead;
        if self.free == 0 {
            self.answer.clear();
            self.answer.extend_from_slice(&self.path);
            step = Step::Answer;
        } else {
            let start = self.choices.len();
            self.engine.descend(descent, &mut self.choices);
            if self.choices.len() > start && self.open_frame(steer, start)? {
                step = Step::Deeper;
            }
        }
        if is_piece {
            self.stats.at(self.depth).nodes += 1;
        }
        Ok(step)
    }

    #[cold]
    fn record_deepest(&mut self) {
        self.stats.deepest.truncate(self.agreed);
        self.stats.deepest.extend_from_slice(&self.path[self.agreed..]);
        (self.stats.depth, self.agreed) = (self.depth, self.path.len());
    }

    /// Makes a frame of the engine's choices from `start` on, or of those that steering puts in
    /// their place.
    #[inline(always)]
    fn open_frame<S: Steer + ?Sized>(&mut self, steer: &mut S, start: usize) -> Result<bool> {
        let level = self.path.len();
        if let Some(&row) = self.problem.given.get(level) {
            self.choices.truncate(start);
            self.choices.extend(self.engine.find(level, row));
        } else {
            let steered = self.steer_choices(steer, start);
            if steered.is_err() {
                self.choices.truncate(start);
            }
            steered?;
        }
        let end = self.choices.len();
        if end > start {
            self.frames.push(Frame { start, next: start, end });
        }
        Ok(end > start)
    }

    #[inline(always)]
    fn steer_choices<S: Steer + ?Sized>(&mut self, steer: &mut S, start: usize) -> Result<()> {
        if let Some(cell) = steer.choose(&self.path)? {
            self.choices.truncate(start);
            self.engine.covering(self.path.len(), cell, &mut self.choices);
        }
        steer.order(&mut self.path, &mut self.choices[start..])
    }
}
