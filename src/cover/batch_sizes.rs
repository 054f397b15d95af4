//! Deciding which subtrees are small enough to search as batches.
//!
//! A subtree is taken to be like those that were lately finished at its level. A batch that proves
//! too large is wasted, so batches are paid for from a credit that only useful steps earn. None of
//! this changes the course of a search.

/// A batch is tried if it has so many times the steps that it is expected to need.
const MARGIN: u64 = 4;
/// A wasted step takes as much credit as so many useful steps earn.
const PENALTY: u64 = 8;

#[derive(Clone, Copy, Default)]
struct Level {
    /// About the largest of its latest subtrees, in steps.
    size: Option<u64>,
    /// How many steps had been taken when the path's node at this level was entered.
    entered: Option<u64>,
}

pub struct BatchSizes {
    max_steps: u64,
    steps: u64,
    /// The credit that wasted batches have taken.
    spent: u64,
    levels: Vec<Level>,
}

impl BatchSizes {
    pub fn new(max_steps: u64) -> Self {
        Self { max_steps, steps: 0, spent: 0, levels: Vec::new() }
    }

    #[inline(always)]
    pub fn count_steps(&mut self, steps: u64) {
        self.steps += steps;
    }

    /// Notes a new node with children, where the engine has a `limit` on steps. Returns the steps to
    /// allow a batch, if one is worth trying.
    #[inline(always)]
    pub fn enter(&mut self, level: usize, limit: u64) -> Option<u64> {
        if level >= self.levels.len() {
            self.levels.resize(level + 1, Level::default());
        }
        self.levels[level].entered = Some(self.steps);
        let allowed = self.steps.saturating_sub(self.spent).min(self.max_steps).min(limit);
        (self.levels[level].size? * MARGIN < allowed).then_some(allowed)
    }

    /// Notes that the subtree of the path's node at a level has been searched.
    #[inline(always)]
    pub fn leave(&mut self, level: usize) {
        if let Some(Level { size, entered }) = self.levels.get_mut(level)
            && let Some(entered) = entered.take()
        {
            *size = Some((self.steps - entered).max(size.unwrap_or(0) * 7 / 8));
        }
    }

    /// Notes that a batch was not finished within the steps that it was allowed.
    pub fn give_up(&mut self, allowed: u64) {
        self.spent += allowed * PENALTY;
    }

    /// The subtrees on the path will not be finished.
    pub fn forget_path(&mut self) {
        self.levels.iter_mut().for_each(|level| level.entered = None);
    }
}

#[test]
fn a_level_gets_batches_once_its_size_is_known_and_while_there_is_credit() {
    let mut sizes = BatchSizes::new(1000);
    sizes.count_steps(5000);
    assert_eq!(sizes.enter(3, u64::MAX), None);
    sizes.count_steps(100);
    sizes.leave(3);
    assert_eq!(
        [u64::MAX, 500, 300].map(|limit| sizes.enter(3, limit)),
        [Some(1000), Some(500), None]
    );
    sizes.give_up(1000);
    assert_eq!(sizes.enter(3, u64::MAX), None);
    sizes.count_steps(3500);
    assert_eq!(sizes.enter(3, u64::MAX), Some(600));
}
