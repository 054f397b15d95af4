//! The size of a search, from random paths down its tree (Knuth, 1975).

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::walker::{Hold, Job, Walker};
use super::{Heuristic, Options};
use crate::base::rng::Rng;
use crate::iamond::search::{Event, Machine, Steer};
use crate::iamond::{Puzzle, obstacle};
use crate::job::stop;

/// Without a number of probes, they go on until they have placed this many pieces.
const STEPS: usize = 40_000;
/// How long the real search is run, to time a node.
const TRIAL: Duration = Duration::from_millis(40);

/// A running search spends about this long on probes at a time, and then goes on for so many times as long.
const PROBING: Duration = Duration::from_millis(1);
const REST_FACTOR: u32 = 50;
/// In a large box one probe is as long as a search for an answer, so it is given up after this.
const LONGEST_PROBE: Duration = Duration::from_millis(10);

pub struct Estimate {
    pub nodes: f64,
    pub seconds: f64,
}

pub fn estimate(
    puzzle: &Puzzle,
    mut options: Options,
    heuristic: Option<Box<dyn Heuristic>>,
    probes: Option<u64>,
) -> Result<Estimate> {
    if obstacle::find(puzzle)?.is_some() {
        return Ok(Estimate { nodes: 0.0, seconds: 0.0 });
    }
    let mut rng = Rng::new(options.seed.take().unwrap_or(0));
    let (threads, shards) = (options.plan.threads as f64, options.plan.shard.count() as f64);
    let mut walker =
        Walker::new(&Arc::new(Job::new(puzzle, options, Hold::IfDistinct)?), heuristic)?;
    let (mut sum, mut made, mut steps) = (0.0, 0, 0);
    while probes.map_or(steps < STEPS, |probes| made < probes) {
        stop::check()?;
        let (nodes, length) = walker.machine.probe(&mut walker.guide, &mut rng)?;
        (sum, made, steps) = (sum + nodes, made + 1, steps + length);
    }
    let nodes = (sum / made as f64 / shards).min(f64::MAX);
    walker.machine.take_stats();
    walker.start()?;
    let began = Instant::now();
    while walker.advance()? != Event::Done && began.elapsed() < TRIAL {
        stop::check()?;
    }
    let per_node =
        began.elapsed().as_secs_f64() / walker.machine.take_stats().total().nodes.max(1) as f64;
    Ok(Estimate { nodes, seconds: nodes * per_node / threads })
}

/// Cuts a probe short at a given time.
struct Deadline(Instant);

impl Steer for Deadline {
    fn cuts(&mut self, _: &[u32], _: usize) -> Result<bool> {
        Ok(Instant::now() > self.0)
    }
}

/// Tracks how much of a running search is done.
pub struct Gauge {
    rng: Rng,
    /// A running mean of the nodes in the whole search, and the probes behind it.
    whole: f64,
    probes: f64,
    rests_until: Instant,
}

impl Gauge {
    pub fn new() -> Self {
        Self { rng: Rng::new(0), whole: 0.0, probes: 0.0, rests_until: Instant::now() }
    }

    pub fn needs_probes(&self) -> bool {
        self.probes < 20_000.0 && Instant::now() >= self.rests_until
    }

    pub fn refine(&mut self, machine: &mut Machine) -> Result<()> {
        let began = Instant::now();
        while began.elapsed() < PROBING {
            let (nodes, _) = machine.probe(&mut Deadline(began + LONGEST_PROBE), &mut self.rng)?;
            if began.elapsed() < LONGEST_PROBE {
                self.probes += 1.0;
                self.whole += (nodes.min(f64::MAX) - self.whole) / self.probes;
            }
        }
        self.rests_until = Instant::now() + REST_FACTOR * began.elapsed();
        Ok(())
    }

    /// The share of the tree that is behind us is exact at the end and wild at first, and the probes
    /// are the reverse, so the weight moves from one to the other.
    pub fn fraction(&self, nodes: u64, share_left: f64, shards: u64) -> f64 {
        let by_share = (1.0 - share_left).clamp(0.0, 1.0);
        if self.probes == 0.0 {
            return by_share;
        }
        let by_probes = (nodes as f64 * shards as f64 / self.whole.max(1.0)).min(1.0);
        let trust = by_probes.max(by_share).powi(2);
        by_probes * (1.0 - trust) + by_share * trust
    }
}
