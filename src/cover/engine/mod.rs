//! The engines, which find the children of a node.
//!
//! `bitset` branches on the cell or kind with the fewest live rows. Where its tables would be too
//! large, `sweep` fills the first empty cell of a problem that has geometry, and `sparse` takes the
//! rest, with all that have counters or that have many cells and few rows to each. Each keeps a
//! state for every level of the path, from the empty problem at level 0.
//!
//! Where nothing steers the search, `bitset` can also search a small subtree as one `batch`.

mod batch;
mod bitset;
mod by_rows;
mod choice;
mod costs;
mod kernel;
mod method;
mod row_tables;
mod space;
mod sparse;
mod subtrees;
mod sweep;
mod tables;

pub use batch::{Batch, Start};
use bitset::Bitset;
pub use choice::{Choice, Descent};
pub use method::Method;
use space::EnginePlan;
pub use space::SearchSpace;
use sparse::Sparse;
use sweep::Sweep;

use super::ids::{CellId, Row};

pub enum Engine {
    Bitset(Bitset),
    Sparse(Sparse),
    Sweep(Sweep),
}

impl Engine {
    pub fn new(space: &SearchSpace) -> Self {
        match &space.plan {
            EnginePlan::Bitset(tables) => Self::Bitset(Bitset::new(tables.clone(), space)),
            EnginePlan::Sparse => Self::Sparse(Sparse::new(space)),
            EnginePlan::Sweep => Self::Sweep(Sweep::new(space)),
        }
    }

    /// Appends the children of level 0.
    pub fn start(&mut self, choices: &mut Vec<Choice>) {
        match self {
            Self::Bitset(engine) => engine.start(choices),
            Self::Sparse(engine) => engine.start(choices),
            Self::Sweep(engine) => engine.branch(0, None, choices),
        }
    }

    /// Makes the next level, and appends its children. If it has none, that level must not be used.
    #[inline(always)]
    pub fn descend(&mut self, step: Descent, choices: &mut Vec<Choice>) {
        match self {
            Self::Bitset(engine) => engine.descend(step, choices),
            Self::Sparse(engine) => engine.descend(step.level, step.choice.row, choices),
            Self::Sweep(engine) => engine.descend(step.level, step.choice.row, choices),
        }
    }

    /// The most steps for a batch that starts at `level`; 0 if the engine cannot search one there.
    #[inline(always)]
    pub fn max_batch_steps(&self, level: usize) -> u64 {
        match self {
            Self::Bitset(engine) => engine.max_batch_steps(level),
            Self::Sparse(_) | Self::Sweep(_) => 0,
        }
    }

    /// Searches all that is below a node, unless it runs out of steps or is asked to stop.
    pub fn search_batch(&mut self, start: &Start, batch: &mut Batch) -> bool {
        match self {
            Self::Bitset(engine) => engine.search_batch(start, batch),
            Self::Sparse(_) | Self::Sweep(_) => false,
        }
    }

    /// Appends the children that `level` has if it branches on `cell`.
    pub fn covering(&mut self, level: usize, cell: CellId, choices: &mut Vec<Choice>) {
        match self {
            Self::Bitset(engine) => engine.covering(level, cell, choices),
            Self::Sparse(engine) => engine.covering(level, cell, choices),
            Self::Sweep(engine) => engine.branch(level, Some(cell), choices),
        }
    }

    /// A row as a choice at `level`, if it is live there.
    pub fn find(&mut self, level: usize, row: Row) -> Option<Choice> {
        match self {
            Self::Bitset(engine) => engine.find(level, row),
            Self::Sparse(engine) => engine.find(level, row),
            Self::Sweep(engine) => engine.find(level, row),
        }
    }
}
