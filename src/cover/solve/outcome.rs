//! What a search reports, as it runs and when it ends.

use anyhow::Result;

use crate::cover::ids::Row;
use crate::cover::stats::Tally;

/// Why a search ended with work left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    Limit,
    Seconds,
    /// The caller, or its observer, asked for no more.
    Asked,
}

pub struct Outcome {
    /// With a checkpoint, these include earlier runs.
    pub total: Tally,
    /// From depth 1.
    pub by_depth: Vec<Tally>,
    /// The first position with the most pieces; none if the search never got past the given rows.
    pub deepest: Option<Vec<Row>>,
    pub halt: Option<Halt>,
    /// Why there can be no answer, where that is simple.
    pub obstacle: Option<String>,
    #[cfg(test)]
    pub batches: crate::cover::BatchCounts,
}

/// A running search at one moment.
pub struct Snapshot {
    /// The rows now taken.
    pub current: Vec<Row>,
    pub total: Tally,
    /// An estimate, from 0 to 1.
    pub fraction: f64,
}

/// Watches a search from the calling thread.
pub trait Observer {
    /// Called every few milliseconds; `snapshot` costs nothing unless it is called. False ends the
    /// search as [`Halt::Asked`], and an error ends it with that error. Both save the checkpoint.
    fn observe(&mut self, snapshot: &dyn Fn() -> Snapshot) -> Result<bool>;
}
