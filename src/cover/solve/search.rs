//! One run of a search, from its checkpoint to its outcome.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};

use super::heuristic::Heuristic;
use super::instance::Instance;
use super::options::{Options, Want};
use super::outcome::{Halt, Observer, Outcome, Snapshot};
use super::output::Output;
use super::prepared::{BreakSymmetry, Prepared};
use super::progress::ProgressEstimate;
use super::record::{self, Record};
use super::searcher::Searcher;
use super::shards;
use super::work::Work;
use crate::base::lock::same_file;
use crate::base::rng::Rng;
use crate::base::text::grouped;
use crate::cover::backtracker::{Backtracker, Event};
use crate::cover::ids::{KindId, Row};
use crate::cover::stats::Stats;
use crate::cover::task::Task;
use crate::job::checkpoint::{Checkpoint, Status};
use crate::job::progress::Meter;
use crate::job::{Shard, notice, stop};

/// How often progress is published and the output flushed.
const REPORT: Duration = Duration::from_millis(100);
/// The steps allowed to the first random order. Each later one gets an eighth more.
const FIRST_ATTEMPT: u64 = 1000;

pub struct Search {
    instance: Arc<dyn Instance>,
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
    /// See [`Self::pause_after`].
    max_nodes: Option<u64>,
    is_paused: bool,
    cut: Option<String>,
    output: Option<Output>,
    checkpoint: Checkpoint<Record>,
    observer: Option<Box<dyn Observer>>,
    meter: Option<Meter>,
    progress: ProgressEstimate,
    /// Makes the probes for `progress`.
    prober: Option<Backtracker>,
    began: Instant,
    reported: Instant,
}

impl Search {
    /// `heuristic` steers the search on this thread, and keeps it there.
    pub fn new(
        instance: &Arc<dyn Instance>,
        mut options: Options,
        want: Want,
        heuristic: Option<Box<dyn Heuristic>>,
    ) -> Result<Self> {
        let began = Instant::now();
        if heuristic.is_some() {
            options.plan.threads = 1;
        }
        let plan = &options.plan;
        let files = options.output.as_ref().zip(plan.checkpoint.as_ref());
        ensure!(
            files.is_none_or(|(output, checkpoint)| !same_file(output, checkpoint)),
            "the output and the checkpoint must be different files"
        );
        let identity = if plan.checkpoint.is_some() {
            record::identity(&**instance, &options)
        } else {
            Default::default()
        };
        let (checkpoint, saved) = Checkpoint::<Record>::open(plan, identity)?;
        let mut search = Self {
            instance: instance.clone(),
            want,
            work: None,
            obstacle: instance.obstacle()?,
            stats: Stats::default(),
            earlier: 0,
            taken: 0,
            halt: None,
            max_nodes: None,
            is_paused: false,
            cut: None,
            output: None,
            checkpoint,
            observer: None,
            meter: None,
            progress: ProgressEstimate::new(),
            prober: None,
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
            (Some(path), _) => {
                if mark.is_none() {
                    notice::shard_output(search.options.plan.shard, path);
                }
                search.output = Some(Output::open(path, mark.unwrap_or_default())?);
            }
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
            Some(record) => BreakSymmetry::As(record.held.map(|kind| KindId::new(kind as usize))),
            None if is_bare_count && self.options.steering.prune.is_none() => BreakSymmetry::Always,
            None => BreakSymmetry::IfDistinct,
        };
        let prepared = Arc::new(Prepared::new(&self.instance, self.options.clone(), hold)?);
        let searcher = Searcher::new(&prepared, heuristic)?;
        let work = self.work.insert(Work::new(prepared, searcher));
        if let Some(record) = saved {
            let (stats, tasks) = record.restore(&*self.instance)?;
            (work.queue, work.attempts) = (tasks.into(), record.attempts);
            work.searcher.steerer.seed = record.seed.or(work.searcher.steerer.seed);
            (self.earlier, self.cut, self.stats) =
                (stats.total().answers, record.cut.clone(), stats);
        }
        Ok(())
    }

    /// Publishes progress for the host to draw.
    pub fn show_progress(&mut self) {
        let meter = self.meter.insert(Meter::new("nodes", None));
        meter.resume(self.stats.total().nodes, None);
    }

    pub fn set_observer(&mut self, observer: Box<dyn Observer>) {
        self.observer = Some(observer);
    }

    /// Makes [`Self::next`] give nothing once the search has passed so many nodes, with no answer
    /// among them left to hand out. After another call of this, it goes on.
    pub(super) fn pause_after(&mut self, nodes: u64) {
        (self.max_nodes, self.is_paused) = (Some(nodes), false);
    }

    /// The nodes up to the last answer that was handed out.
    pub(super) fn exact_nodes(&mut self) -> Result<u64> {
        if let Some(work) = &mut self.work {
            work.stop_workers(&mut self.stats)?;
        }
        Ok(self.stats.total().nodes)
    }

    pub(super) fn is_paused(&self) -> bool {
        self.is_paused && self.halt.is_none()
    }

    fn looks_at_answers(&self) -> bool {
        self.want == Want::Answers || self.options.output.is_some() || self.options.limit.is_some()
    }

    /// The next answer, if they are wanted; otherwise this runs the whole search. After an error
    /// the checkpoint is saved, and the search must not be used again.
    pub fn next(&mut self) -> Result<Option<Vec<Row>>> {
        let Some(mut work) = self.work.take() else { return Ok(None) };
        let found = self.find(&mut work);
        if found.is_err() {
            // The first error is the one to report.
            _ = work.stop_workers(&mut self.stats).and_then(|()| self.save(&mut work));
        } else {
            self.work = Some(work);
        }
        found
    }

    /// Ends the run, wherever it is.
    pub fn finish(mut self) -> Result<Outcome> {
        let (mut deepest, mut halt) = (None, None);
        if let Some(mut work) = self.work.take() {
            work.stop_workers(&mut self.stats)?;
            self.save(&mut work)?;
            if self.stats.depth >= work.prepared.space.problem.given.len() {
                deepest = Some(self.stats.deepest.clone());
            }
            halt = (work.attempts.is_some() || !work.remaining().is_empty())
                .then(|| self.halt.unwrap_or(Halt::Asked));
        } else if self.obstacle.is_some() {
            self.checkpoint.save(&Record::default(), Status { done: 0, finished: true })?;
        }
        self.output.take().map_or(Ok(()), Output::finish)?;
        let mut by_depth = self.stats.by_depth.get(1..).unwrap_or_default().to_vec();
        while by_depth.pop_if(|tally| *tally == Default::default()).is_some() {}
        Ok(Outcome {
            total: self.stats.total(),
            by_depth,
            deepest,
            halt,
            obstacle: self.obstacle,
            #[cfg(test)]
            batches: self.stats.batches,
        })
    }

    fn find(&mut self, work: &mut Work) -> Result<Option<Vec<Row>>> {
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
            if self.halt.is_some() || self.is_paused {
                return Ok(None);
            }
            if is_due && !work.has_workers() && self.needs_workers() {
                work.start_workers(looks_at_answers, &mut self.stats)?;
            }
            let event = work.advance(&mut self.stats)?;
            is_due = event != Event::Answer;
            match event {
                Event::Answer if looks_at_answers => {
                    self.taken += 1;
                    if let Some(output) = &mut self.output {
                        output.write(
                            &*self.instance,
                            self.earlier + self.taken - 1,
                            work.answer(),
                        )?;
                    }
                    if self.want == Want::Answers {
                        return Ok(Some(work.answer().to_vec()));
                    }
                }
                Event::Done => return Ok(None),
                _ => {}
            }
        }
    }

    fn begin(&mut self, work: &mut Work) -> Result<()> {
        self.restart(work)?;
        if self.halt.is_some() {
            return Ok(());
        }
        work.searcher.start()?;
        if self.options.plan.shard != Shard::WHOLE {
            let share = shards::share(&work.prepared, &mut work.searcher)?;
            work.searcher.backtracker.clear();
            self.stats.add(share.stats);
            (work.queue, self.cut) = (share.tasks.into(), Some(share.cut));
        }
        work.attempts = None;
        Ok(())
    }

    /// Tries random orders, each for longer, and leaves the searcher with the first that gets to an
    /// answer or to the end. The search then runs in that order from the start, so it is still
    /// complete.
    fn restart(&mut self, work: &mut Work) -> Result<()> {
        while let Some(attempt) = work.attempts.filter(|&attempt| attempt < self.options.restarts) {
            let mut budget = (0..attempt.min(400))
                .fold(FIRST_ATTEMPT, |steps, _| steps.saturating_add(steps / 8));
            work.searcher.start()?;
            let mut event = Event::Paused;
            let mut seen = Stats::default();
            while event == Event::Paused && budget > 0 && self.halt.is_none() {
                self.tick(work)?;
                event = work.searcher.advance_within(&mut budget)?;
                seen.add(work.searcher.backtracker.take_stats());
            }
            if event != Event::Paused {
                break;
            }
            self.stats.add(seen);
            if self.halt.is_some() {
                break;
            }
            work.searcher.steerer.seed =
                Some(Rng::for_unit(self.options.seed.unwrap_or(0), attempt).next_u64());
            work.attempts = Some(attempt + 1);
        }
        Ok(())
    }

    /// Copied callbacks go to their threads at once, so that they behave alike in short and long
    /// runs.
    fn needs_workers(&self) -> bool {
        self.options.plan.threads > 1
            && (self.options.steering.copy.is_some()
                || self.began.elapsed() >= self.options.method.single_threaded)
    }

    fn save(&mut self, work: &mut Work) -> Result<()> {
        if self.options.plan.checkpoint.is_none() {
            return self.output.as_mut().map_or(Ok(()), Output::flush);
        }
        let tasks = work.remaining();
        let mut record = Record::new(&*self.instance, &self.stats, &tasks)?;
        record.attempts = work.attempts;
        record.output = self.output.as_mut().map(Output::mark).transpose()?;
        record.held = work.prepared.held.as_ref().map(|held| held.kind.index() as u32);
        record.cut = self.cut.clone();
        record.seed = work.searcher.steerer.seed.filter(|_| self.options.restarts > 0);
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
        // Partway through a segment, the output is ahead of the totals.
        let may_save = self.checkpoint.is_due() && work.is_committed();
        let must_report = now - self.reported > REPORT;
        if may_save {
            work.searcher.backtracker.settle();
        }
        if may_save || must_report || self.observer.is_some() || self.max_nodes.is_some() {
            self.stats.add(work.searcher.backtracker.take_stats());
        }
        self.is_paused = self.max_nodes.is_some_and(|most| self.stats.total().nodes > most);
        if may_save {
            self.save(work)?;
        }
        if must_report {
            self.reported = now;
            self.report(work)?;
        }
        if let Some(mut observer) = self.observer.take() {
            if !observer.observe(&|| Snapshot {
                current: work.path().to_vec(),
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
        if is_watched && is_plain && self.progress.needs_probes() {
            self.progress.refine(self.prober.get_or_insert_with(|| work.prepared.backtracker()))?;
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
        self.progress.fraction(self.stats.total().nodes, left, self.options.plan.shard.count())
    }
}
