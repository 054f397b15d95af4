//! What a checkpoint holds of a search. This is a stored format.
//!
//! It speaks of placements only, never of rows or branches, so any search that is correct can resume
//! it. A placement is `[piece, x, y, direction]`, where piece -1 is a hole.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::output::Mark;
use super::{Options, Tally};
use crate::iamond::model::Model;
use crate::iamond::search::{Stats, Task};
use crate::iamond::{Cell, Placement, Puzzle, Shape};
use crate::job::checkpoint::{Identity, Totals};

type Numbers = [i64; 4];

#[derive(Default, Serialize, Deserialize)]
pub struct Record {
    /// By the number of pieces placed, from 0.
    by_depth: Vec<Tally>,
    deepest: Vec<Numbers>,
    remaining: Vec<Subtrees>,
    /// The piece that is held to the least placement, in reading order and then by direction, of each
    /// orbit. Its other placements are excluded from all that remains.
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
    made: Vec<Numbers>,
    next: Vec<Numbers>,
    /// A guess at their part of the whole search.
    weight: f64,
}

fn encode(model: &Model, rows: impl IntoIterator<Item = u32>) -> Vec<Numbers> {
    let hole = |Placement { at, .. }| [-1, at.x.into(), at.y.into(), 0];
    rows.into_iter()
        .map(|row| {
            model
                .placement(row)
                .map_or_else(|| hole(model.placement_or_hole(row)), Placement::numbers)
        })
        .collect()
}

fn decode(model: &Model, placements: &[Numbers]) -> Result<Vec<u32>> {
    let row = |&numbers: &Numbers| match numbers {
        [-1, x, y, _] => model.row(model.hole(Cell::checked(x, y)?)),
        _ => model.row(Placement::new(&model.pieces, numbers).ok()?),
    };
    placements
        .iter()
        .map(row)
        .collect::<Option<_>>()
        .context("the checkpoint is damaged: it has a placement that does not fit")
}

impl Record {
    pub(super) fn new(model: &Model, stats: &Stats, tasks: &[Task]) -> Self {
        let mut before: &[u32] = &[];
        let remaining = tasks.iter().map(|task| {
            let (path, previous) = (task.made(), std::mem::replace(&mut before, task.made()));
            // The tasks of one stack share their path, which spares comparing it again and again.
            let keep = match path.as_ptr() == previous.as_ptr() {
                true => path.len().min(previous.len()),
                false => path.iter().zip(previous).take_while(|(a, b)| a == b).count(),
            };
            let made = encode(model, task.made()[keep..].iter().copied());
            Subtrees { keep, made, next: encode(model, task.next()), weight: task.weight() }
        });
        let deepest = encode(model, stats.deepest.iter().copied());
        Self {
            by_depth: stats.by_depth.clone(),
            deepest,
            remaining: remaining.collect(),
            ..Self::default()
        }
    }

    pub(super) fn restore(&self, model: &Model) -> Result<(Stats, Vec<Task>)> {
        let deepest = decode(model, &self.deepest)?;
        let stats = Stats {
            by_depth: self.by_depth.clone(),
            depth: model.placements(&deepest).len(),
            deepest,
        };
        let (mut path, mut tasks): (Arc<[u32]>, _) = (Arc::default(), Vec::new());
        for Subtrees { keep, made, next, weight } in &self.remaining {
            ensure!(
                *keep <= path.len() && !next.is_empty(),
                "the checkpoint is damaged: its work is out of order"
            );
            if !made.is_empty() {
                path = path[..*keep].iter().copied().chain(decode(model, made)?).collect();
            }
            tasks.push(Task::new(
                path.clone(),
                keep + made.len(),
                decode(model, next)?.into_iter(),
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
                "the shards did not cut the search alike; run them all with the same options, callbacks and release"
            );
            stats.add(shard.stats());
        }
        let pieces = |shard: &Self| shard.deepest.iter().filter(|numbers| numbers[0] >= 0).count();
        let deepest = shards.into_iter().rev().max_by_key(pieces).unwrap_or_default().deepest;
        Ok(Self { by_depth: stats.by_depth, deepest, ..Self::default() })
    }
}

/// All that decides which answers there are. The order of the search is not part of it.
pub(super) fn identity(puzzle: &Puzzle, options: &Options) -> Identity {
    let cells = |shape: &Shape| {
        String::from_iter(
            shape
                .cells()
                .iter()
                .map(|(cell, part)| format!("{},{},{};", cell.x, cell.y, part.code())),
        )
    };
    let pieces = puzzle.pieces().iter().map(|piece| {
        format!(
            "{}:{}:{}:{}/",
            piece.copies.min,
            piece.copies.max,
            piece.flips,
            cells(&piece.shape().normalized())
        )
    });
    let placed = puzzle
        .placed()
        .iter()
        .map(|placement| placement.numbers().map(|number| number.to_string()).join(",") + ";");
    let prune =
        options.steering.prune.as_ref().map_or("none".into(), |depths| match *depths.end() {
            usize::MAX => format!("from depth {}", depths.start()),
            end => format!("depths {} to {end}", depths.start()),
        });
    Identity::default()
        .with("box", cells(puzzle.region()))
        .with("pieces", String::from_iter(pieces))
        .with("holes", format!("{}..{}", puzzle.holes().min, puzzle.holes().max))
        .with("placed", String::from_iter(placed))
        .with("distinct", options.distinct)
        .with("prune", prune)
}
