//! Which engine to use.

use std::time::Duration;

use crate::base::simd::Simd;

/// None of this changes the answers.
#[derive(Clone, Copy, Debug)]
pub struct Method {
    /// With at least this many rows, it pays to look for cells that a row leaves without options.
    pub lookahead_from: usize,
    /// The largest table of rows by items, in words, for which bitsets are used.
    pub max_words: usize,
    /// With more cells than this, a problem with few rows to a cell is not worth bitsets.
    pub sparse_from: usize,
    /// The most steps in a batch.
    pub batch_steps: u64,
    /// A search that ends sooner than this never starts a thread.
    pub single_threaded: Duration,
    /// By default, the kind that [`Simd::chosen`] gives.
    pub simd: Option<Simd>,
}

impl Default for Method {
    fn default() -> Self {
        Self {
            lookahead_from: 1000,
            max_words: 1 << 20,
            sparse_from: 1024,
            batch_steps: 1 << 16,
            single_threaded: Duration::from_millis(2),
            simd: None,
        }
    }
}
