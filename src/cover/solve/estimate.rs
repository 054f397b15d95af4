//! The size of a search, from random paths down its tree (Knuth, 1975).

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::heuristic::Heuristic;
use super::instance::Instance;
use super::options::Options;
use super::prepared::{BreakSymmetry, Prepared};
use super::searcher::Searcher;
use crate::base::rng::Rng;
use crate::cover::backtracker::{Backtracker, Event};
use crate::cover::engine::{Method, SearchSpace};
use crate::cover::problem::Problem;
use crate::cover::steer::Unsteered;
use crate::job::{notice, stop};

/// Without a number of probes, they go on until they have placed this many pieces.
const STEPS: usize = 40_000;
/// The same for an estimate that only chooses between methods.
const ROUGH_STEPS: usize = 1000;
/// How long the real search is run, to time a node.
const TRIAL: Duration = Duration::from_millis(40);

pub struct Estimate {
    pub nodes: f64,
    pub seconds: f64,
}

pub fn estimate(
    instance: &Arc<dyn Instance>,
    mut options: Options,
    heuristic: Option<Box<dyn Heuristic>>,
    probes: Option<u64>,
) -> Result<Estimate> {
    if instance.obstacle()?.is_some() {
        return Ok(Estimate { nodes: 0.0, seconds: 0.0 });
    }
    notice::share(options.plan.shard);
    let mut rng = Rng::new(options.seed.take().unwrap_or(0));
    let (threads, shards) = (options.plan.threads as f64, options.plan.shard.count() as f64);
    let mut searcher = Searcher::new(
        &Arc::new(Prepared::new(instance, options, BreakSymmetry::IfDistinct)?),
        heuristic,
    )?;
    let (mut sum, mut made, mut steps) = (0.0, 0, 0);
    while probes.map_or(steps < STEPS, |probes| made < probes) {
        stop::check()?;
        let (nodes, length) = searcher.backtracker.probe(&mut searcher.steerer, &mut rng)?;
        (sum, made, steps) = (sum + nodes, made + 1, steps + length);
    }
    let nodes = (sum / made as f64 / shards).min(f64::MAX);
    searcher.backtracker.take_stats();
    searcher.start()?;
    let began = Instant::now();
    while searcher.advance()? != Event::Done && began.elapsed() < TRIAL {
        stop::check()?;
    }
    let elapsed = began.elapsed().as_secs_f64();
    searcher.backtracker.settle();
    let per_node = elapsed / searcher.backtracker.take_stats().total().nodes.max(1) as f64;
    Ok(Estimate { nodes, seconds: nodes * per_node / threads })
}

/// The nodes of a plain search, to within a few powers of ten. It depends on the problem alone.
pub(super) fn rough_nodes(problem: &Arc<Problem>, method: Method) -> Result<f64> {
    let mut backtracker = Backtracker::new(&SearchSpace::new(problem, method)?);
    let (mut rng, mut sum, mut made, mut steps) = (Rng::new(0), 0.0, 0.0, 0);
    while steps < ROUGH_STEPS {
        let (nodes, length) = backtracker.probe(&mut Unsteered, &mut rng)?;
        (sum, made, steps) = (sum + nodes, made + 1.0, steps + length);
    }
    Ok(sum / made)
}
