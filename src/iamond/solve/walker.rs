//! One thread's share of a search: a machine, its steering, and the sieve for distinct answers.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::classes::{Classes, Holding};
use super::guide::{Checks, Guide};
use super::{Heuristic, Options, opening};
use crate::iamond::Puzzle;
use crate::iamond::search::{Event, Machine, Space, Unsteered};

/// How long a walker runs between looks at the clock and at requests to stop.
const BURST: Duration = Duration::from_millis(1);

/// What all the walkers of a search share.
pub struct Job {
    pub puzzle: Puzzle,
    pub options: Options,
    pub checks: Arc<Checks>,
    classes: Option<Classes>,
    pub holding: Option<Holding>,
    space: Space,
}

/// Whether to hold a piece to one placement of each orbit.
#[derive(Clone, Copy)]
pub enum Hold {
    /// Only to find distinct answers.
    IfDistinct,
    /// Also to count all answers, each for its whole orbit.
    Always,
    /// As an earlier run did.
    As(Option<u32>),
}

impl Job {
    pub fn new(puzzle: &Puzzle, options: Options, hold: Hold) -> Result<Self> {
        let mut space = Space::new(&puzzle.model()?.problem, options.method)?;
        let (mut classes, mut holding) = (None, None);
        if options.distinct || matches!(hold, Hold::Always) {
            let classes = classes.insert(Classes::new(puzzle)?);
            if let Hold::As(Some(piece)) = hold {
                let held = holding.insert(classes.hold(piece)?);
                space = space.restricted(|row| held.allows(row), None);
            } else if !matches!(hold, Hold::As(None))
                && options.steering.prune.is_none()
                && let Some((held, restricted)) = opening::choose(classes, &space)?
            {
                (holding, space) = (Some(held), restricted);
            }
        }
        let checks = Arc::new(Checks::new(puzzle, &options));
        Ok(Self { puzzle: puzzle.clone(), checks, options, classes, holding, space })
    }

    pub fn machine(&self) -> Machine {
        Machine::new(&self.space)
    }

    pub fn held(&self) -> Option<u32> {
        self.holding.as_ref().map(|holding| holding.piece)
    }
}

pub struct Walker {
    job: Arc<Job>,
    pub machine: Machine,
    pub guide: Guide,
    /// Replays the images of an answer, to see if `prune` lets them through.
    witness: Option<Machine>,
    /// How many steps take about a [`BURST`], how many of those are left, and when they began.
    pace: u64,
    left: u64,
    began: Instant,
}

impl Walker {
    /// Without a heuristic, it uses a copy of the job's, if there is one.
    pub fn new(job: &Arc<Job>, heuristic: Option<Box<dyn Heuristic>>) -> Result<Self> {
        let options = &job.options;
        let heuristic = match (heuristic, &options.steering.copy) {
            (None, Some(copy)) => Some(copy()?),
            (own, _) => own,
        };
        Ok(Self {
            job: job.clone(),
            machine: job.machine(),
            guide: Guide::new(&job.puzzle, options, &job.checks, heuristic)?,
            witness: (options.distinct && options.steering.prune.is_some()).then(|| job.machine()),
            pace: 1,
            left: 1,
            began: Instant::now(),
        })
    }

    /// Takes on the whole search.
    pub fn start(&mut self) -> Result<()> {
        self.machine.start(&mut self.guide)
    }

    /// Runs until an answer that counts, or for `budget` steps.
    pub fn run(&mut self, budget: &mut u64) -> Result<Event> {
        loop {
            let event = match self.guide.is_idle() {
                true => self.machine.run(&mut Unsteered, budget)?,
                false => self.machine.run(&mut self.guide, budget)?,
            };
            if event != Event::Answer {
                return Ok(event);
            }
            let weight = self.weigh().inspect_err(|_| self.machine.retry())?;
            if weight > 0 {
                self.machine.count_answer(weight);
                return Ok(event);
            }
        }
    }

    fn weigh(&mut self) -> Result<u64> {
        let Some(classes) = &self.job.classes else { return Ok(1) };
        let holding = self.job.holding.as_ref();
        if !self.job.options.distinct {
            return Ok(holding.map_or(1, |holding| holding.weight(self.machine.answer())));
        }
        let survives = |image: &[u32]| {
            self.witness
                .as_mut()
                .map_or(Ok(true), |witness| witness.reaches(&mut self.guide, image))
        };
        Ok(classes.stands_for_class(self.machine.answer(), holding, survives)?.into())
    }

    /// As [`Self::run`], pausing about every millisecond however much a step costs. Steps are taken
    /// from `budget` too, and it pauses when that is spent.
    pub fn advance_within(&mut self, budget: &mut u64) -> Result<Event> {
        let mut steps = self.left.min(*budget);
        let allowed = steps;
        let event = self.run(&mut steps)?;
        (self.left, *budget) = (self.left - (allowed - steps), *budget - (allowed - steps));
        if event == Event::Paused && self.left == 0 {
            let taken = std::mem::replace(&mut self.began, Instant::now()).elapsed();
            self.pace = (self.pace as f64 * BURST.div_duration_f64(taken).min(2.0))
                .clamp(1.0, 4096.0) as u64;
            self.left = self.pace;
        }
        Ok(event)
    }

    pub fn advance(&mut self) -> Result<Event> {
        self.advance_within(&mut { u64::MAX })
    }
}
