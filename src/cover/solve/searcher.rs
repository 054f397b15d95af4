//! One thread's part of a search: a backtracker, its steering, and the test for distinct answers.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::heuristic::Heuristic;
use super::prepared::Prepared;
use super::steerer::Steerer;
use crate::cover::backtracker::{Backtracker, Event};
use crate::cover::ids::Row;
use crate::cover::steer::Unsteered;

/// How long a searcher runs between looks at the clock and at requests to stop.
const BURST: Duration = Duration::from_millis(1);

/// How a budget of steps is spent.
#[derive(Clone, Copy, PartialEq)]
enum Steps {
    Exact,
    /// See [`Backtracker::run_in_batches`].
    InBatches,
}

pub struct Searcher {
    prepared: Arc<Prepared>,
    pub backtracker: Backtracker,
    pub steerer: Steerer,
    /// Replays the images of an answer, to see if `prune` lets them through.
    replayer: Option<Backtracker>,
    /// How many steps take about a [`BURST`], how many of those are left, and when they began.
    pace: u64,
    left: u64,
    began: Instant,
}

impl Searcher {
    /// Without a heuristic, it uses a copy of the one in the options, if there is one.
    pub fn new(prepared: &Arc<Prepared>, heuristic: Option<Box<dyn Heuristic>>) -> Result<Self> {
        let options = &prepared.options;
        let heuristic = match (heuristic, &options.steering.copy) {
            (None, Some(copy)) => Some(copy()?),
            (own, _) => own,
        };
        Ok(Self {
            prepared: prepared.clone(),
            backtracker: prepared.backtracker(),
            steerer: Steerer::new(prepared, heuristic)?,
            replayer: (options.distinct.is_on() && options.steering.prune.is_some())
                .then(|| prepared.backtracker()),
            pace: 1,
            left: 1,
            began: Instant::now(),
        })
    }

    /// Takes on the whole search.
    pub fn start(&mut self) -> Result<()> {
        self.backtracker.start(&mut self.steerer)
    }

    /// Runs until an answer that counts, or for `budget` steps.
    pub fn run(&mut self, budget: &mut u64) -> Result<Event> {
        self.run_as(Steps::Exact, budget)
    }

    fn run_as(&mut self, steps: Steps, budget: &mut u64) -> Result<Event> {
        loop {
            let event = match self.steerer.is_idle() {
                true if steps == Steps::InBatches => self.backtracker.run_in_batches(budget)?,
                true => self.backtracker.run(&mut Unsteered, budget)?,
                false => self.backtracker.run(&mut self.steerer, budget)?,
            };
            if event != Event::Answer {
                return Ok(event);
            }
            let weight = self.weigh();
            if weight.is_err() {
                self.backtracker.retry();
            }
            let weight = weight?;
            if weight > 0 {
                self.backtracker.count_answer(weight);
                return Ok(event);
            }
        }
    }

    /// How many answers the latest one counts for.
    fn weigh(&mut self) -> Result<u64> {
        let Some(symmetry) = &self.prepared.symmetry else { return Ok(1) };
        let (answer, held) = (self.backtracker.answer(), self.prepared.held.as_ref());
        if !self.prepared.options.distinct.is_on() {
            return Ok(held.map_or(1, |held| held.weight(answer)));
        }
        let mut is_reached = |image: &[Row]| match &mut self.replayer {
            Some(replayer) => replayer.reaches(&mut self.steerer, image),
            None => Ok(true),
        };
        Ok(symmetry.represents_class(answer, held, &mut is_reached)?.into())
    }

    /// As [`Self::run`], pausing about every millisecond however much a step costs. Steps are taken
    /// from `budget` too, and it pauses when that is spent.
    pub fn advance_within(&mut self, budget: &mut u64) -> Result<Event> {
        self.advance_as(Steps::Exact, budget)
    }

    /// As [`Self::advance_within`], with no budget. After an answer, the backtracker may need to
    /// [settle](Backtracker::settle).
    pub fn advance(&mut self) -> Result<Event> {
        self.advance_as(Steps::InBatches, &mut { u64::MAX })
    }

    fn advance_as(&mut self, how: Steps, budget: &mut u64) -> Result<Event> {
        let mut steps = self.left.min(*budget);
        let allowed = steps;
        let event = self.run_as(how, &mut steps)?;
        (self.left, *budget) = (self.left - (allowed - steps), *budget - (allowed - steps));
        if event == Event::Paused && self.left == 0 {
            let taken = std::mem::replace(&mut self.began, Instant::now()).elapsed();
            self.pace = (self.pace as f64 * BURST.div_duration_f64(taken).min(2.0))
                .clamp(1.0, 4096.0) as u64;
            self.left = self.pace;
        }
        Ok(event)
    }
}
