//! What long work shares: stopping, progress, threads, shards and checkpoints.
//!
//! A job is numbered units, fixed by its input and never by the number of threads. Units run in any
//! order, but their results are committed in order, so a job's totals are the same however it is
//! run, and "the first n units are done" is all that a checkpoint needs to add to them. [`run`] is
//! that whole mechanism; a job with a richer notion of what remains uses its parts.

pub mod checkpoint;
pub mod merge;
pub mod pool;
pub mod progress;
mod shard;
pub mod slurm;
pub mod stop;

use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::Result;

use checkpoint::{Checkpoint, Identity, Status, Totals};
use pool::Event;
use progress::Meter;
pub use shard::Shard;

/// How to run a job. Only the shard has any bearing on the result.
#[derive(Clone, Debug)]
pub struct Plan {
    pub threads: usize,
    pub shard: Shard,
    pub checkpoint: Option<PathBuf>,
}

/// Runs the plan's share of the units `0..units`, from where its checkpoint left off.
///
/// Each thread calls `worker` once, and then gives units to the function it got. `commit` adds each
/// result to the totals, in order, on the calling thread. If it fails it must leave the totals as
/// they were, because they are saved however the run ends.
pub fn run<T, R, W>(
    plan: &Plan,
    identity: Identity,
    units: u64,
    meter: &Meter,
    worker: impl Fn() -> Result<W> + Sync,
    mut commit: impl FnMut(&mut T, u64, R) -> Result<()>,
) -> Result<T>
where
    T: Totals + Default,
    R: Send,
    W: FnMut(u64) -> Result<R>,
{
    let (mut checkpoint, saved) = Checkpoint::<T>::open(plan, identity)?;
    let (mut totals, Status { mut done, finished }) = saved.unwrap_or_default();
    if finished {
        return Ok(totals);
    }
    // Saving at once finds a path that cannot be written before any work depends on it.
    checkpoint.save(&totals, Status { done, finished })?;
    let share = plan.shard.share(units);
    meter.resume(done, share);

    let remaining = (done..share).map(|position| plan.shard.unit(position));
    let outcome = pool::ordered(remaining, plan.threads, worker, |event| {
        match event {
            Event::Done(result) => {
                commit(&mut totals, plan.shard.unit(done), result)?;
                done += 1;
                meter.add(1);
            }
            Event::Tick if checkpoint.is_due() => {
                checkpoint.save(&totals, Status { done, finished })?
            }
            Event::Tick => {}
        }
        Ok(ControlFlow::Continue(()))
    });
    checkpoint.save(&totals, Status { done, finished: outcome.is_ok() })?;
    outcome.map(|()| totals)
}
