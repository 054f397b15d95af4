//! What a search, or a part of one, has seen.

use serde::{Deserialize, Serialize};

use super::ids::Row;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub nodes: u64,
    pub pruned: u64,
    pub answers: u64,
}

impl Tally {
    fn plus(self, other: &Self) -> Self {
        Self {
            nodes: self.nodes.saturating_add(other.nodes),
            pruned: self.pruned.saturating_add(other.pruned),
            answers: self.answers.saturating_add(other.answers),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Stats {
    /// By the number of pieces placed.
    pub by_depth: Vec<Tally>,
    /// The first path to place the most pieces, and how many that is.
    pub deepest: Vec<Row>,
    pub depth: usize,
    #[cfg(test)]
    pub batches: BatchCounts,
}

/// How the batches ended, so that a test can tell that there were some.
#[cfg(test)]
#[derive(Clone, Copy, Debug, Default)]
pub struct BatchCounts {
    pub finished: u64,
    pub given_up: u64,
}

#[cfg(test)]
impl BatchCounts {
    pub fn add(&mut self, other: Self) {
        self.finished += other.finished;
        self.given_up += other.given_up;
    }
}

impl Stats {
    pub fn total(&self) -> Tally {
        self.by_depth.iter().fold(Tally::default(), Tally::plus)
    }

    #[inline]
    pub fn at(&mut self, depth: usize) -> &mut Tally {
        if depth >= self.by_depth.len() {
            self.by_depth.resize(depth + 1, Tally::default());
        }
        &mut self.by_depth[depth]
    }

    /// Adds the part of the search that comes next.
    pub fn add(&mut self, later: Self) {
        #[cfg(test)]
        self.batches.add(later.batches);
        for (depth, tally) in later.by_depth.iter().enumerate() {
            *self.at(depth) = self.at(depth).plus(tally);
        }
        if later.depth > self.depth {
            (self.deepest, self.depth) = (later.deepest, later.depth);
        }
    }
}
