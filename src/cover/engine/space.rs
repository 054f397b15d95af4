//! A problem made ready to search.

use std::sync::Arc;

use anyhow::Result;

use super::method::Method;
use super::row_tables::RowTables;
use crate::base::simd::Simd;
use crate::cover::ids::{KindId, Row};
use crate::cover::problem::Problem;

/// A problem with at most so many rows for each cell counts as sparse.
const SPARSE_ROWS_PER_CELL: usize = 4;

#[derive(Clone)]
pub(super) enum EnginePlan {
    Bitset(Arc<RowTables>),
    Sparse,
    Sweep,
}

impl EnginePlan {
    fn new(problem: &Arc<Problem>, rows: &[Row], method: Method) -> Result<Self> {
        // Each node of the bitset engine looks at every cell. Only it can branch on a kind.
        let is_sparse = problem.cells.len() > method.sparse_from
            && rows.len() <= SPARSE_ROWS_PER_CELL * problem.cells.len()
            && !problem.kinds.iter().any(|kind| (kind.min, kind.max) == (1, 1))
            && !problem.has_parts();
        let fits_tables = problem.cells.len() * rows.len().div_ceil(64) <= method.max_words;
        if problem.counters.is_some() || (is_sparse && fits_tables) {
            return Ok(Self::Sparse);
        }
        Ok(match RowTables::new(problem, rows, method)? {
            Some(tables) => Self::Bitset(Arc::new(tables)),
            None if problem.has_neighbors() => Self::Sweep,
            None => Self::Sparse,
        })
    }
}

/// It is shared by all the threads that work on the problem.
#[derive(Clone)]
pub struct SearchSpace {
    pub problem: Arc<Problem>,
    pub(super) simd: Simd,
    pub(super) plan: EnginePlan,
    /// Whether each row may be used.
    pub(super) usable: Arc<[bool]>,
    /// A kind with exactly one copy, to branch on first.
    pub(super) first_kind: Option<KindId>,
    pub(super) lookahead: bool,
    pub batch_steps: u64,
}

impl SearchSpace {
    pub fn new(problem: &Arc<Problem>, method: Method) -> Result<Self> {
        let rows: Vec<_> = problem.open_rows().collect();
        let mut usable = vec![false; problem.row_count()];
        for &row in &rows {
            usable[row] = true;
        }
        Ok(Self {
            problem: problem.clone(),
            simd: method.simd.map_or_else(Simd::chosen, Ok)?,
            plan: EnginePlan::new(problem, &rows, method)?,
            usable: usable.into(),
            first_kind: None,
            lookahead: rows.len() >= method.lookahead_from,
            batch_steps: method.batch_steps,
        })
    }

    /// Only the answers whose rows are all `allowed`.
    pub fn restricted(&self, allowed: impl Fn(Row) -> bool, first_kind: Option<KindId>) -> Self {
        let usable = self.problem.rows().map(|row| self.usable[row] && allowed(row)).collect();
        Self { usable, first_kind, ..self.clone() }
    }
}
