//! Cutting a search into shares for several machines.
//!
//! Every shard grows the same top of the tree, level by level, until there are enough subtrees. These
//! are dealt out by their placements, so the order of the search has no bearing on who gets which.

use anyhow::Result;

use super::walker::{Job, Walker};
use crate::iamond::search::{Event, Stats, Task};
use crate::job::checkpoint::digest;
use crate::job::stop;

const SUBTREES_PER_SHARD: u64 = 256;
const MOST_SUBTREES: u64 = 1 << 16;
/// A tree that has not spread out by this depth has little to share.
const MOST_LEVELS: usize = 200;

pub struct Share {
    pub tasks: Vec<Task>,
    /// The top of the tree, which only the first shard counts.
    pub stats: Stats,
    /// Equal for shards that cut the tree alike.
    pub cut: String,
}

/// Splits the task that the walker has just started.
pub fn share(job: &Job, walker: &mut Walker) -> Result<Share> {
    let (shard, model) = (job.options.plan.shard, job.puzzle.model()?);
    let enough = shard.count().saturating_mul(SUBTREES_PER_SHARD).min(MOST_SUBTREES) as usize;
    let singles =
        |walker: &Walker| Vec::from_iter(walker.machine.rest().iter().flat_map(Task::singles));
    let (mut tasks, mut stats) = (singles(walker), Stats::default());
    for _ in 0..MOST_LEVELS + job.puzzle.placed().len() {
        if tasks.len() >= enough {
            break;
        }
        let (mut deeper, mut has_grown) = (Vec::new(), false);
        for task in tasks {
            stop::check()?;
            walker.machine.load(&task);
            let (event, seen) = (walker.run(&mut 1)?, walker.machine.take_stats());
            if event == Event::Answer {
                deeper.push(task);
            } else {
                has_grown = true;
                stats.add(seen);
                deeper.extend(singles(walker));
            }
        }
        tasks = deeper;
        if !has_grown {
            break;
        }
    }
    let key = |task: &Task| {
        let rows = task.made().iter().copied().chain(task.next());
        digest(
            format!("{:?}", Vec::from_iter(rows.map(|row| model.placement_or_hole(row).numbers())))
                .as_bytes(),
        )
    };
    let mut ranked = tasks
        .iter()
        .zip(0..)
        .map(|(task, at)| stop::check().map(|()| (key(task), at)))
        .collect::<Result<Vec<(_, usize)>, _>>()?;
    ranked.sort_unstable();
    let mut ours: Vec<_> = (0..shard.share(ranked.len() as u64))
        .map(|position| ranked[shard.unit(position) as usize].1)
        .collect();
    ours.sort_unstable();
    let whole: f64 = ours.iter().map(|&at| tasks[at].weight()).sum();
    Ok(Share {
        tasks: ours.into_iter().map(|at| tasks[at].clone().rescaled(1.0 / whole)).collect(),
        stats: if shard.index() == 1 { stats } else { Stats::default() },
        cut: digest(String::from_iter(ranked.into_iter().map(|(key, _)| key)).as_bytes()),
    })
}
