//! What a checkpoint holds of a search. This is a stored format.
//!
//! It holds the names that the instance gives to rows, never their numbers or the branches taken,
//! so any search that is correct can resume it. A tiling puzzle names a row `[piece, x, y,
//! direction]`, with z last in a solid box, where piece -1 is a hole.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::instance::{Instance, RowName};
use super::options::Options;
use super::output::Mark;
use crate::cover::ids::Row;
use crate::cover::stats::{Stats, Tally};
use crate::cover::task::Task;
use crate::job::checkpoint::Totals;
use crate::job::identity::{Field, Identity};

#[derive(Default, Serialize, Deserialize)]
pub struct Record {
    /// By the number of pieces placed, from 0.
    by_depth: Vec<Tally>,
    deepest: Vec<RowName>,
    remaining: Vec<Subtrees>,
    /// The piece that is held to the least placement, in reading order and then by direction, of
    /// each orbit. Its other placements are excluded from all that remains.
    pub(super) held: Option<u32>,
    /// Until the search proper has begun, how many random orders have been given up.
    pub(super) attempts: Option<u64>,
    /// The seed that restarts settled on.
    pub(super) seed: Option<u64>,
    /// How the tree was cut into shards.
    pub(super) cut: Option<String>,
    pub(super) output: Option<Mark>,
}

/// For each of `next` in turn, the answers that have it and the placements made.
#[derive(Serialize, Deserialize)]
struct Subtrees {
    /// The placements made are this many of the entry before, and then `made`.
    keep: usize,
    made: Vec<RowName>,
    next: Vec<RowName>,
    /// A guess at their part of the whole search.
    weight: f64,
}

fn encode(instance: &dyn Instance, rows: impl Iterator<Item = Row>) -> Result<Vec<RowName>> {
    rows.map(|row| instance.name_of(row)).collect()
}

fn decode(instance: &dyn Instance, names: &[RowName]) -> Result<Vec<Row>> {
    let damaged = "the checkpoint is damaged: it has a placement that does not fit";
    names.iter().map(|name| instance.row_named(name)?.context(damaged)).collect()
}

impl Record {
    pub(super) fn new(instance: &dyn Instance, stats: &Stats, tasks: &[Task]) -> Result<Self> {
        let (mut previous, mut remaining): (&[Row], _) = (&[], Vec::new());
        for task in tasks {
            let path = task.made();
            // The tasks of one stack share their path, which spares comparing it again and again.
            let keep = match path.as_ptr() == previous.as_ptr() {
                true => path.len().min(previous.len()),
                false => path.iter().zip(previous).take_while(|(a, b)| a == b).count(),
            };
            let made = encode(instance, path[keep..].iter().copied())?;
            let next = encode(instance, task.next())?;
            remaining.push(Subtrees { keep, made, next, weight: task.weight() });
            previous = path;
        }
        let deepest = encode(instance, stats.deepest.iter().copied())?;
        Ok(Self { by_depth: stats.by_depth.clone(), deepest, remaining, ..Self::default() })
    }

    pub(super) fn restore(&self, instance: &dyn Instance) -> Result<(Stats, Vec<Task>)> {
        let deepest = decode(instance, &self.deepest)?;
        let depth = instance.problem()?.depth_of(&deepest);
        let stats = Stats {
            by_depth: self.by_depth.clone(),
            depth,
            deepest,
            #[cfg(test)]
            batches: Default::default(),
        };
        let (mut path, mut tasks): (Arc<[Row]>, _) = (Arc::default(), Vec::new());
        for Subtrees { keep, made, next, weight } in &self.remaining {
            ensure!(
                *keep <= path.len() && !next.is_empty(),
                "the checkpoint is damaged: its work is out of order"
            );
            if !made.is_empty() {
                path = path[..*keep].iter().copied().chain(decode(instance, made)?).collect();
            }
            tasks.push(Task::new(
                path.clone(),
                keep + made.len(),
                decode(instance, next)?.into_iter(),
                weight / next.len() as f64,
            ));
        }
        Ok((stats, tasks))
    }

    pub fn total(&self) -> Tally {
        self.stats().total()
    }

    /// From depth 1.
    pub fn by_depth(&self) -> &[Tally] {
        self.by_depth.get(1..).unwrap_or_default()
    }

    fn stats(&self) -> Stats {
        Stats { by_depth: self.by_depth.clone(), ..Stats::default() }
    }
}

impl Totals for Record {
    const KIND: &str = "iamond.solve";

    fn merge(shards: Vec<Self>) -> Result<Self> {
        let mut stats = Stats::default();
        for shard in &shards {
            ensure!(
                (&shard.cut, shard.held) == (&shards[0].cut, shards[0].held),
                "the shards did not cut the search alike; run them all with the same options, \
                 callbacks and release"
            );
            stats.add(shard.stats());
        }
        let pieces =
            |shard: &Self| shard.deepest.iter().filter(|name| name.first() != Some(&-1)).count();
        let deepest = shards.into_iter().rev().max_by_key(pieces).unwrap_or_default().deepest;
        Ok(Self { by_depth: stats.by_depth, deepest, ..Self::default() })
    }
}

/// All that decides which answers there are. The order of the search is not part of it, so
/// `choose` and `order` count only beside a `prune`, whose cuts they can change.
pub(super) fn identity(instance: &dyn Instance, options: &Options) -> Identity {
    let prune =
        options.steering.prune.as_ref().map_or("none".into(), |depths| match *depths.end() {
            usize::MAX => format!("from depth {}", depths.start()),
            end => format!("depths {} to {end}", depths.start()),
        });
    let mut identity = instance
        .identity()
        .with("distinct", options.distinct)
        .and(Field::new("prune", prune).code());
    let steering = &options.steering;
    for name in ["prune", "choose", "order"] {
        let found = steering.fingerprints.iter().find(|(known, _)| *known == name);
        let code = found.filter(|_| steering.prune.is_some()).map_or("none", |(_, code)| code);
        identity = identity.and(Field::new(&format!("the function {name}"), code).code().added());
    }
    identity
}
