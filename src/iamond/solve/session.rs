//! One run of a search, from its checkpoint to its outcome.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};

use super::crew::{Crew, Stretch};
use super::estimate::Gauge;
use super::output::Output;
use super::record::{self, Record};
use super::walker::{Hold, Job, Walker};
use super::{Halt, Heuristic, Observer, Options, Outcome, Snapshot, Want, shards};
use crate::base::rng::Rng;
use crate::base::text::grouped;
use crate::iamond::search::{Event, Machine, Stats, Task};
use crate::iamond::{Answer, Copies, Puzzle, obstacle};
use crate::job::checkpoint::{Checkpoint, Status};
use crate::job::progress::Meter;
use crate::job::{Shard, stop};

/// A search that ends sooner than this never starts a thread.
const SOLO: Duration = Duration::from_millis(2);
/// How often progress is published and the output flushed.
const REPORT: Duration = Duration::from_millis(100);
/// The steps allowed to the first random order. Each later one gets an eighth more.
const FIRST_ATTEMPT: u64 = 1000;

pub struct Search {
    puzzle: Puzzle,
    options: Options,
    want: Want,
    /// None if there is an obstacle.
    work: Option<Work>,
    obstacle: Option<String>,
    /// What has been committed, in this run and before.
    stats: Stats,
    /// The answers of earlier runs, and those taken in this one while they are looked at singly.
    earlier: u64,
    taken: u64,
    halt: Option<Halt>,
    cut: Option<String>,
    output: Option<Output>,
    checkpoint: Checkpoint<Record>,
    observer: Option<Box<dyn Observer>>,
    meter: Option<Meter>,
    began: Instant,
    reported: Instant,
}

/// The search proper. Until there is a crew, what remains is the walker's task and then the queue.
struct Work {
    job: Arc<Job>,
    walker: Walker,
    queue: VecDeque<Task>,
    /// Until the search proper has begun, how many random orders have been given up.
    attempts: Option<u64>,
    crew: Option<Crew>,
    /// The crew's front stretch while its answers are handed out, and how many have been.
    stretch: Option<(Box<Stretch>, u64)>,
    /// Where the crew last was.
    path: Vec<u32>,
    gauge: Gauge,
    prober: Option<Machine>,
}

impl Work {
    fn remaining(&self) -> Vec<Task> {
        match &self.crew {
            Some(crew) => crew.remaining(),
            None => {
                self.walker.machine.rest().into_iter().chain(self.queue.iter().cloned()).collect()
            }
        }
    }

    fn dismiss_crew(&mut self) {
        if let Some(crew) = self.crew.take() {
            self.queue = crew.remaining().into();
        }
    }
}

impl Search {
    /// `heuristic` steers the search on this thread, and keeps it there.
    pub fn new(
        puzzle: &Puzzle,
        mut options: Options,
        want: Want,
        heuristic: Option<Box<dyn Heuristic>>,
    ) -> Result<Self> {
        let began = Instant::now();
        if heuristic.is_some() {
            options.plan.threads = 1;
        }
        let plan = &options.plan;
        ensure!(
            options.output.is_none() || options.output != plan.checkpoint,
            "the output and the checkpoint must be different files"
        );
        let identity = if plan.checkpoint.is_some() {
            record::identity(puzzle, &options)
        } else {
            Default::default()
        };
        let (checkpoint, saved) = Checkpoint::<Record>::open(plan, identity)?;
        let mut search = Self {
            puzzle: puzzle.clone(),
            want,
            work: None,
            obstacle: obstacle::find(puzzle)?,
            stats: Stats::default(),
            earlier: 0,
            taken: 0,
            halt: None,
            cut: None,
            output: None,
            checkpoint,
            observer: None,
            meter: None,
            began,
            reported: began,
            options,
        };
        let saved = saved.map(|(record, _)| record);
        if search.obstacle.is_none() {
            search.prepare(saved.as_ref(), heuristic)?;
        }
        let mark = saved.and_then(|record| record.output);
        match (&search.options.output, mark) {
            (Some(_), None) if search.earlier > 0 => bail!(
                "the checkpoint was made without an output, so its answers so far are not on file"
            ),
            (None, Some(_)) if search.earlier > 0 => {
                bail!("the checkpoint was made with an output, which must be named again")
            }
            (Some(path), _) => search.output = Some(Output::open(path, mark.unwrap_or_default())?),
            (None, _) => {}
        }
        Ok(search)
    }

    fn prepare(
        &mut self,
        saved: Option<&Record>,
        heuristic: Option<Box<dyn Heuristic>>,
    ) -> Result<()> {
        let plan = &self.options.plan;
        let is_bare_count = self.want == Want::Count
            && !self.looks_at_answers()
            && plan.checkpoint.is_none()
            && plan.shard == Shard::WHOLE;
        let hold = match saved {
            Some(record) => Hold::As(record.held),
            None if is_bare_count && self.options.steering.prune.is_none() => Hold::Always,
            None => Hold::IfDistinct,
        };
        if let Hold::As(Some(piece)) = hold {
            let is_single = self
                .puzzle
                .pieces()
                .get(piece as usize)
                .is_some_and(|piece| piece.copies == Copies::ONE);
            ensure!(
                is_single && self.options.distinct,
                "the checkpoint is damaged: it holds a piece that cannot be held"
            );
        }
        let job = Arc::new(Job::new(&self.puzzle, self.options.clone(), hold)?);
        let (mut walker, mut queue) = (Walker::new(&job, heuristic)?, VecDeque::new());
        if let Some(record) = saved {
            let (stats, tasks) = record.restore(self.puzzle.model()?)?;
            (self.earlier, self.cut, self.stats, queue) =
                (stats.total().answers, record.cut.clone(), stats, tasks.into());
            walker.guide.seed = record.seed.or(walker.guide.seed);
        }
        let (crew, stretch, path, gauge, prober) = (None, None, Vec::new(), Gauge::new(), None);
        self.work = Some(Work {
            job,
            walker,
            queue,
            attempts: saved.map_or(Some(0), |record| record.attempts),
            crew,
            stretch,
            path,
            gauge,
            prober,
        });
        Ok(())
    }

    /// Publishes progress for the host to draw.
    pub fn show_progress(&mut self) {
        let meter = self.meter.insert(Meter::new("nodes", None));
        meter.resume(self.stats.total().nodes, None);
    }

    /// How the checks were weakened to keep them sound.
    pub fn warnings(&self) -> &[String] {
        self.work.as_ref().map_or(&[], |work| &work.job.checks.warnings)
    }

    pub fn set_observer(&mut self, observer: Box<dyn Observer>) {
        self.observer = Some(observer);
    }

    fn looks_at_answers(&self) -> bool {
        self.want == Want::Answers || self.options.output.is_some() || self.options.limit.is_some()
    }

    /// The next answer, if they are wanted; otherwise this runs the whole search. After an error the
    /// checkpoint is saved, and the search must not be used again.
    pub fn next(&mut self) -> Result<Option<Answer>> {
        let Some(mut work) = self.work.take() else { return Ok(None) };
        let found = self.find(&mut work);
        if found.is_err() {
            // The first error is the one to report.
            _ = self.settle(&mut work).and_then(|()| self.save(&mut work));
        } else {
            self.work = Some(work);
        }
        found
    }

    /// Ends the run, wherever it is.
    pub fn finish(mut self) -> Result<Outcome> {
        let (mut deepest, mut halt) = (Answer::start(&self.puzzle), None);
        if let Some(mut work) = self.work.take() {
            self.settle(&mut work)?;
            self.save(&mut work)?;
            if self.stats.depth >= deepest.placements().len() {
                deepest = self.answer(&self.stats.deepest)?;
            }
            halt = (work.attempts.is_some() || !work.remaining().is_empty())
                .then(|| self.halt.unwrap_or(Halt::Asked));
        } else if self.obstacle.is_some() {
            self.checkpoint.save(&Record::default(), Status { done: 0, finished: true })?;
        }
        self.output.take().map_or(Ok(()), Output::finish)?;
        let mut by_depth = self.stats.by_depth.get(1..).unwrap_or_default().to_vec();
        while by_depth.pop_if(|tally| *tally == Default::default()).is_some() {}
        Ok(Outcome { total: self.stats.total(), by_depth, deepest, halt, obstacle: self.obstacle })
    }

    fn answer(&self, rows: &[u32]) -> Result<Answer> {
        Ok(Answer::new(&self.puzzle, self.puzzle.model()?.placements(rows)))
    }

    fn find(&mut self, work: &mut Work) -> Result<Option<Answer>> {
        if work.attempts.is_some() {
            self.begin(work)?;
        }
        let looks_at_answers = self.looks_at_answers();
        let mut is_due = true;
        loop {
            if Some(self.taken) == self.options.limit {
                self.halt = Some(Halt::Limit);
            } else if is_due {
                self.tick(work)?;
            }
            if self.halt.is_some() {
                return Ok(None);
            }
            if is_due && work.crew.is_none() && self.options.plan.threads > 1 {
                self.call_crew(work)?;
            }
            let (event, rows) = match work.crew {
                Some(_) => self.poll_crew(work)?,
                None => (work.walker.advance()?, None),
            };
            is_due = event != Event::Answer;
            match event {
                Event::Answer if looks_at_answers => {
                    self.taken += 1;
                    let answer =
                        self.answer(rows.as_deref().unwrap_or(work.walker.machine.answer()))?;
                    if let Some(output) = &mut self.output {
                        output.write(self.earlier + self.taken - 1, &answer)?;
                    }
                    if self.want == Want::Answers {
                        return Ok(Some(answer));
                    }
                }
                Event::Done => match work.queue.pop_front() {
                    Some(task) => work.walker.machine.load(&task),
                    None => return Ok(None),
                },
                _ => {}
            }
        }
    }

    fn begin(&mut self, work: &mut Work) -> Result<()> {
        self.restart(work)?;
        if self.halt.is_some() {
            return Ok(());
        }
        work.walker.start()?;
        if self.options.plan.shard != Shard::WHOLE {
            let share = shards::share(&work.job, &mut work.walker)?;
            work.walker.machine.clear();
            self.stats.add(share.stats);
            (work.queue, self.cut) = (share.tasks.into(), Some(share.cut));
        }
        work.attempts = None;
        Ok(())
    }

    /// Tries random orders, each for longer, and leaves the walker with the first that gets to an answer
    /// or to the end. The search then runs in that order from the start, so it is still complete.
    fn restart(&mut self, work: &mut Work) -> Result<()> {
        while let Some(attempt) = work.attempts.filter(|&attempt| attempt < self.options.restarts) {
            let mut budget = (0..attempt.min(400))
                .fold(FIRST_ATTEMPT, |steps, _| steps.saturating_add(steps / 8));
            work.walker.start()?;
            let mut event = Event::Paused;
            let mut seen = Stats::default();
            while event == Event::Paused && budget > 0 && self.halt.is_none() {
                self.tick(work)?;
                event = work.walker.advance_within(&mut budget)?;
                seen.add(work.walker.machine.take_stats());
            }
            if event != Event::Paused {
                break;
            }
            self.stats.add(seen);
            if self.halt.is_some() {
                break;
            }
            work.walker.guide.seed =
                Some(Rng::for_unit(self.options.seed.unwrap_or(0), attempt).next_u64());
            work.attempts = Some(attempt + 1);
        }
        Ok(())
    }

    fn call_crew(&mut self, work: &mut Work) -> Result<()> {
        // Copied callbacks go to their threads at once, so that they behave alike in short and long runs.
        if self.began.elapsed() > SOLO || self.options.steering.copy.is_some() {
            let (seed, tasks) = (work.walker.guide.seed, work.remaining());
            work.crew = Some(Crew::start(&work.job, seed, tasks, self.looks_at_answers())?);
            self.stats.add(work.walker.machine.take_stats());
            work.walker.machine.clear();
            work.queue.clear();
        }
        Ok(())
    }

    fn poll_crew(&mut self, work: &mut Work) -> Result<(Event, Option<Box<[u32]>>)> {
        let Some(crew) = &work.crew else { return Ok((Event::Done, None)) };
        if let Some((stretch, given)) = &mut work.stretch {
            if let Some(rows) = stretch.answers.pop_front() {
                *given += 1;
                return Ok((Event::Answer, Some(rows)));
            }
            if let Some(error) = stretch.error.take() {
                return Err(error);
            }
            crew.commit();
            self.stats.add(std::mem::take(&mut stretch.stats));
            work.path = std::mem::take(&mut stretch.path);
            work.stretch = None;
            return Ok((if crew.is_finished() { Event::Done } else { Event::Paused }, None));
        }
        if crew.is_finished() {
            return Ok((Event::Done, None));
        }
        work.stretch = crew.front()?.map(|stretch| (stretch, 0));
        Ok((Event::Paused, None))
    }

    /// Brings the search back to this thread, at the point just after the last answer that was taken.
    fn settle(&mut self, work: &mut Work) -> Result<()> {
        work.dismiss_crew();
        if let Some((_, given @ 1..)) = work.stretch.take()
            && let Some(task) = work.queue.pop_front()
        {
            work.walker.machine.load(&task);
            let mut found = 0;
            while found < given {
                match work.walker.advance()? {
                    Event::Answer => found += 1,
                    Event::Paused => {}
                    // A heuristic that is random need not repeat itself, but what was handed out was found.
                    Event::Done => {
                        self.stats.at(0).answers += given - std::mem::replace(&mut found, given)
                    }
                }
            }
        }
        self.stats.add(work.walker.machine.take_stats());
        Ok(())
    }

    fn save(&mut self, work: &mut Work) -> Result<()> {
        if self.options.plan.checkpoint.is_none() {
            return self.output.as_mut().map_or(Ok(()), Output::flush);
        }
        let tasks = if work.attempts.is_none() { work.remaining() } else { Vec::new() };
        let mut record = Record::new(self.puzzle.model()?, &self.stats, &tasks);
        record.attempts = work.attempts;
        record.output = self.output.as_mut().map(Output::mark).transpose()?;
        (record.held, record.cut) = (work.job.held(), self.cut.clone());
        record.seed = work.walker.guide.seed.filter(|_| self.options.restarts > 0);
        self.checkpoint.save(
            &record,
            Status {
                done: self.stats.total().nodes,
                finished: tasks.is_empty() && work.attempts.is_none(),
            },
        )
    }

    /// Everything that is done by the clock.
    fn tick(&mut self, work: &mut Work) -> Result<()> {
        stop::check()?;
        let now = Instant::now();
        if self.options.seconds.is_some_and(|seconds| (now - self.began).as_secs_f64() >= seconds) {
            self.halt = Some(Halt::Seconds);
        }
        // Partway through a stretch, the output is ahead of the totals.
        let may_save =
            self.checkpoint.is_due() && work.stretch.as_ref().is_none_or(|&(_, given)| given == 0);
        let must_report = now - self.reported > REPORT;
        if may_save || must_report || self.observer.is_some() {
            self.stats.add(work.walker.machine.take_stats());
        }
        if may_save {
            self.save(work)?;
        }
        if must_report {
            self.reported = now;
            self.report(work)?;
        }
        if let Some(mut observer) = self.observer.take() {
            let model = self.puzzle.model()?;
            let path = if work.crew.is_some() { &work.path } else { work.walker.machine.path() };
            let current = || Answer::new(&self.puzzle, model.placements(path));
            if !observer.observe(&|| Snapshot {
                current: current(),
                total: self.stats.total(),
                fraction: self.fraction(work),
            })? {
                self.halt = Some(Halt::Asked);
            }
            self.observer = Some(observer);
        }
        Ok(())
    }

    fn report(&mut self, work: &mut Work) -> Result<()> {
        self.output.as_mut().map_or(Ok(()), Output::flush)?;
        let is_watched = self.meter.is_some() || self.observer.is_some();
        let is_plain = self.options.steering.prune.is_none() && !self.options.steering.choose;
        // Probes must not call a user's heuristic, and without it they would size another tree.
        if is_watched && is_plain && work.gauge.needs_probes() {
            work.gauge.refine(work.prober.get_or_insert_with(|| work.job.machine()))?;
        }
        if let Some(meter) = &self.meter {
            let total = self.stats.total();
            meter.add(total.nodes.saturating_sub(meter.read().done));
            meter.set_note(format!("{} answers", grouped(total.answers)));
            meter.set_fraction(self.fraction(work));
        }
        Ok(())
    }

    fn fraction(&self, work: &Work) -> f64 {
        let left = if work.attempts.is_none() {
            work.remaining().iter().map(Task::weight).sum()
        } else {
            1.0
        };
        work.gauge.fraction(self.stats.total().nodes, left, self.options.plan.shard.count())
    }
}
