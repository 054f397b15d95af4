//! Exact cover with multiplicities, as one machine that can pause, split and be steered.
//!
//! A [`Machine`] walks the tree with an explicit stack. Each node branches on one thing that must be
//! covered exactly once, so its children share out its answers, and "all answers that have these rows"
//! describes any subtree. That is a [`Task`], the currency of threads, shards and checkpoints. What
//! happens at a node depends only on the rows above it, so tasks can run in any order, anywhere, and
//! still add up to the same search.
//!
//! Two engines find a node's children. `bitset` branches on the cell or piece with the fewest live
//! rows. `sweep` fills the first empty cell, for problems whose bitsets would be too large.

mod bitset;
mod kernel;
mod machine;
mod problem;
mod root;
mod stats;
mod sweep;
mod task;

use std::sync::Arc;

use anyhow::Result;

pub use machine::{Event, Machine};
pub use problem::{Kind, NO_CELL, Problem, Spot};
pub use stats::{Stats, Tally};
pub use task::Task;

use bitset::Bitset;
use root::Root;
use sweep::Sweep;

/// A child of a node.
#[derive(Clone, Copy, Debug, Default)]
pub struct Choice {
    pub row: u32,
    /// The engine's own number for the row at this node.
    local: u32,
}

/// A choice, taken at some level of the path.
#[derive(Clone, Copy)]
struct Descent {
    level: usize,
    choice: Choice,
    kind: usize,
    /// Whether it uses up its kind.
    is_last: bool,
}

/// A say in the search. `path` is the rows taken so far, and `depth` how many of them are pieces.
pub trait Steer {
    /// The cell to branch on, which must not be full yet.
    fn choose(&mut self, _path: &[u32]) -> Result<Option<usize>> {
        Ok(None)
    }

    fn order(&mut self, _path: &[u32], _choices: &mut [Choice]) -> Result<()> {
        Ok(())
    }

    /// Whether to take back the piece that was just placed, which then does not count as a node.
    fn cuts(&mut self, _path: &[u32], _depth: usize) -> Result<bool> {
        Ok(false)
    }
}

/// No say at all, which compiles to nothing.
pub struct Unsteered;

impl Steer for Unsteered {}

/// Which engine to use. None of this changes the answers.
#[derive(Clone, Copy, Debug)]
pub struct Method {
    /// With at least this many rows, it pays to look for cells that a row leaves without options.
    pub lookahead_from: usize,
    /// The largest table of rows by items, in words, for which bitsets are used.
    pub most_words: usize,
    pub portable: bool,
}

impl Default for Method {
    fn default() -> Self {
        Self { lookahead_from: 1000, most_words: 1 << 20, portable: false }
    }
}

/// A problem made ready to search, shared by all machines that work on it.
#[derive(Clone)]
pub struct Space {
    problem: Arc<Problem>,
    /// None if the problem is too large for bitsets.
    root: Option<Arc<Root>>,
    /// Whether each row may be used.
    usable: Arc<[bool]>,
    /// A kind with exactly one copy, to branch on first.
    lead: Option<usize>,
    lookahead: bool,
}

impl Space {
    pub fn new(problem: &Arc<Problem>, method: Method) -> Result<Self> {
        let rows: Vec<_> = problem.open_rows().collect();
        let mut usable = vec![false; problem.rows().len()];
        rows.iter().for_each(|&row| usable[row as usize] = true);
        let lookahead = rows.len() >= method.lookahead_from;
        let root = Root::new(problem, &rows, method)?.map(Arc::new);
        Ok(Self { problem: problem.clone(), root, usable: usable.into(), lead: None, lookahead })
    }

    /// Only the answers whose rows are all `allowed`.
    pub fn restricted(&self, allowed: impl Fn(u32) -> bool, lead: Option<usize>) -> Self {
        let usable =
            self.usable.iter().zip(0..).map(|(&usable, row)| usable && allowed(row)).collect();
        Self { usable, lead, ..self.clone() }
    }
}

/// Keeps a state for each level of the path, from the empty box at level 0.
enum Engine {
    Bitset(Bitset),
    Sweep(Sweep),
}

impl Engine {
    fn new(space: &Space) -> Self {
        match &space.root {
            Some(root) => Self::Bitset(Bitset::new(root.clone(), &space.usable, space.lead)),
            None => Self::Sweep(Sweep::new(
                space.problem.clone(),
                space.usable.clone(),
                space.lookahead,
            )),
        }
    }

    /// Appends the children of the empty box.
    fn start(&mut self, choices: &mut Vec<Choice>) {
        match self {
            Self::Bitset(engine) => engine.start(choices),
            Self::Sweep(engine) => engine.branch(0, None, choices),
        }
    }

    /// Makes the next level, and appends its children. If it has none, that level must not be used.
    #[inline(always)]
    fn descend(&mut self, step: Descent, choices: &mut Vec<Choice>) {
        match self {
            Self::Bitset(engine) => engine.descend(step, choices),
            Self::Sweep(engine) => engine.descend(step.level, step.choice.row, choices),
        }
    }

    /// Appends the children that `level` has if it branches on `cell`.
    fn covering(&mut self, level: usize, cell: usize, choices: &mut Vec<Choice>) {
        match self {
            Self::Bitset(engine) => engine.covering(level, cell, choices),
            Self::Sweep(engine) => engine.branch(level, Some(cell), choices),
        }
    }

    /// A row as a choice at `level`, if it is live there.
    fn find(&mut self, level: usize, row: u32) -> Option<Choice> {
        match self {
            Self::Bitset(engine) => engine.find(level, row),
            Self::Sweep(engine) => engine.find(level, row),
        }
    }
}
