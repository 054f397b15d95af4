//! The bitset engine's view of the whole problem, and what can be inferred before the search.
//!
//! An *item* must be covered exactly once: a cell, or each of its bits if rows differ in those, and
//! each kind with exactly one copy. A row's *conflicts* are the rows that cannot join it in an
//! answer. Besides those that overlap it, *lookahead* adds every row which, together with it,
//! leaves a nearby item without options. The search pays nothing for these pairs, since it removes
//! one set of rows either way, and they cut the tree severalfold. Conflicts are worked out when
//! first needed, and shared between threads.

use std::sync::{Arc, OnceLock};

use anyhow::Result;

use super::method::Method;
use crate::cover::bits::ones;
use crate::cover::ids::{CellId, KindId, Row};
use crate::cover::problem::Problem;
use crate::job::stop;

/// With more rows, two matrices of rows by rows are too large to keep, so there is no lookahead.
const MAX_LOOKAHEAD_ROWS: usize = 24_000;
/// In a problem with no geometry and at most so many items, lookahead looks at them all.
const MAX_ITEMS_ALL_NEAR: usize = 128;
const MAX_ITEMS: usize = (1 << 16) - 4;

pub struct RowTables {
    problem: Arc<Problem>,
    /// The problem's number for each of ours.
    pub rows: Vec<Row>,
    /// Our number for each of the problem's rows, or `u32::MAX`; empty if none are in conflict.
    locals: Vec<u32>,
    pub words: usize,
    pub items: usize,
    /// How many items a row of each kind covers.
    pub kind_sizes: Vec<u32>,
    kind_items: Vec<Option<u32>>,
    cell_items: Vec<u32>,
    has_parts: bool,
    /// For each item, the rows that cover it.
    columns: Vec<u64>,
    /// Empty without lookahead.
    overlaps: Vec<OnceLock<Box<[u64]>>>,
    conflicts: Vec<OnceLock<Box<[u64]>>>,
}

impl RowTables {
    /// None if the problem is too large for bitsets.
    pub fn new(problem: &Arc<Problem>, rows: &[Row], method: Method) -> Result<Option<Self>> {
        let has_parts = problem.has_parts();
        let mut cell_items = vec![0];
        for bits in &problem.cells {
            cell_items.push(
                cell_items[cell_items.len() - 1] + if has_parts { bits.count_ones() } else { 1 },
            );
        }
        let mut items = cell_items[problem.cells.len()];
        let (mut kind_items, mut kind_sizes) = (Vec::new(), Vec::new());
        for kind in &problem.kinds {
            let is_item = kind.min == 1 && kind.max == 1;
            kind_items.push(is_item.then_some(items));
            items += u32::from(is_item);
            kind_sizes.push(
                u32::from(is_item)
                    + kind.size / if has_parts { 1 } else { problem.cells[0].count_ones() },
            );
        }
        let items = items as usize;
        if items > MAX_ITEMS || items * rows.len().div_ceil(64).max(1) > method.max_words {
            return Ok(None);
        }
        let mut tables = Self {
            problem: problem.clone(),
            rows: Vec::new(),
            locals: Vec::new(),
            words: 0,
            items,
            kind_sizes,
            kind_items,
            cell_items,
            has_parts,
            columns: Vec::new(),
            overlaps: Vec::new(),
            conflicts: Vec::new(),
        };
        tables.set_rows(rows.to_vec());
        if (method.lookahead_from..=MAX_LOOKAHEAD_ROWS).contains(&rows.len()) {
            tables.drop_hopeless_rows()?;
            tables.overlaps.resize_with(tables.rows.len(), OnceLock::new);
            tables.conflicts.resize_with(tables.rows.len(), OnceLock::new);
        }
        Ok(Some(tables))
    }

    fn set_rows(&mut self, rows: Vec<Row>) {
        self.words = rows.len().div_ceil(64).max(1);
        let mut columns = vec![0; self.items * self.words];
        for (local, &row) in rows.iter().enumerate() {
            self.for_items(row, |item| {
                columns[item * self.words + local / 64] |= 1 << (local % 64)
            });
        }
        if !self.problem.conflicts.is_empty() {
            self.locals = vec![u32::MAX; self.problem.row_count()];
            for (local, &row) in (0..).zip(&rows) {
                self.locals[row] = local;
            }
        }
        (self.rows, self.columns) = (rows, columns);
    }

    pub fn items_of_cell(&self, cell: CellId) -> std::ops::Range<u32> {
        self.cell_items[cell]..self.cell_items[cell.index() + 1]
    }

    #[inline(always)]
    pub fn for_items(&self, row: Row, mut visit: impl FnMut(usize)) {
        for part in self.problem.covered(row) {
            let (first, bits) =
                (self.cell_items[part.cell()] as usize, self.problem.cells[part.cell()]);
            match self.has_parts {
                true => ones(part.bits().into())
                    .for_each(|bit| visit(first + (bits & ((1 << bit) - 1)).count_ones() as usize)),
                false => visit(first),
            }
        }
        if let Some(item) = self.kind_items[self.problem.kind_of(row)] {
            visit(item as usize);
        }
    }

    /// The items in and around a row's cells that it does not cover.
    fn items_near(&self, row: Row, near: &mut Vec<usize>) {
        near.clear();
        for part in self.problem.covered(row) {
            for &cell in self.problem.neighbors(part.cell()).iter().chain(&[part.cell()]) {
                if cell != CellId::NONE {
                    near.extend(self.items_of_cell(cell).map(|item| item as usize));
                }
            }
        }
        if !self.problem.has_neighbors() && self.items <= MAX_ITEMS_ALL_NEAR {
            near.extend(0..self.items);
        }
        near.sort_unstable();
        near.dedup();
        self.for_items(row, |own| {
            if let Ok(at) = near.binary_search(&own) {
                near.remove(at);
            }
        });
    }

    pub fn column(&self, item: usize) -> &[u64] {
        &self.columns[item * self.words..][..self.words]
    }

    /// The rows that overlap a row, or that the problem keeps apart from it.
    fn write_overlaps(&self, local: usize, set: &mut [u64]) {
        set.fill(0);
        self.for_items(self.rows[local], |item| {
            set.iter_mut().zip(self.column(item)).for_each(|(word, more)| *word |= more)
        });
        self.problem.conflicts.for_each(self.rows[local], |other| {
            let other = self.locals[other];
            if other != u32::MAX {
                set[other as usize / 64] |= 1 << (other % 64);
            }
        });
    }

    fn overlaps(&self, local: usize) -> &[u64] {
        self.overlaps[local].get_or_init(|| {
            let mut set = vec![0; self.words];
            self.write_overlaps(local, &mut set);
            set.into()
        })
    }

    /// Drops the rows that leave a nearby item without options, for as long as that gains much.
    fn drop_hopeless_rows(&mut self) -> Result<()> {
        let mut near = Vec::new();
        loop {
            let (mut overlaps, mut kept) = (vec![0; self.words], Vec::new());
            for (local, &row) in self.rows.iter().enumerate() {
                stop::check()?;
                self.write_overlaps(local, &mut overlaps);
                self.items_near(row, &mut near);
                if near.iter().all(|&item| {
                    self.column(item).iter().zip(&overlaps).any(|(rows, lost)| rows & !lost != 0)
                }) {
                    kept.push(row);
                }
            }
            let gains_little = kept.len() * 8 >= self.rows.len() * 7;
            self.set_rows(kept);
            if gains_little {
                return Ok(());
            }
        }
    }

    /// The rows that cannot join a row in an answer, itself among them.
    pub fn write_conflicts(&self, local: usize, conflicts: &mut [u64]) {
        match self.conflicts.get(local) {
            Some(shared) => {
                conflicts.copy_from_slice(shared.get_or_init(|| self.infer_conflicts(local)))
            }
            None => self.write_overlaps(local, conflicts),
        }
    }

    /// One of an item's remaining options must be taken, so a row that overlaps them all is lost.
    fn infer_conflicts(&self, local: usize) -> Box<[u64]> {
        let mut conflicts: Box<[u64]> = self.overlaps(local).into();
        let (mut near, mut suspects) = (Vec::new(), Vec::with_capacity(self.words));
        self.items_near(self.rows[local], &mut near);
        for item in near {
            let column = self.column(item);
            let words = || column.iter().zip(&conflicts).enumerate();
            let mut options = words().flat_map(|(word, (rows, lost))| {
                ones(rows & !lost).map(move |bit| word * 64 + bit)
            });
            // Rows are sorted by place, so the first and the last option have little in common, and
            // the rows that overlap both fit a short list of words.
            let Some(first) = options.next() else { continue };
            let last = words().rev().find_map(|(word, (rows, lost))| {
                Some(word * 64 + (rows & !lost).checked_ilog2()? as usize)
            });
            let both = self.overlaps(first).iter().zip(self.overlaps(last.unwrap_or(first)));
            suspects.clear();
            suspects.extend(
                words()
                    .zip(both)
                    .map(|((word, (rows, lost)), (a, b))| (word, a & b & !rows & !lost)),
            );
            for (option, count) in options.zip(0..) {
                if count % 8 == 0 {
                    suspects.retain(|&(_, rows)| rows != 0);
                    if suspects.is_empty() {
                        break;
                    }
                }
                let overlaps = self.overlaps(option);
                suspects.iter_mut().for_each(|(word, rows)| *rows &= overlaps[*word]);
            }
            suspects.iter().for_each(|&(word, rows)| conflicts[word] |= rows);
        }
        conflicts
    }

    /// The rows of a kind.
    pub fn write_kind(&self, kind: KindId, set: &mut [u64]) {
        for (word, rows) in set.iter_mut().zip(self.rows.chunks(64)) {
            *word = rows
                .iter()
                .rev()
                .fold(0, |word, &row| word << 1 | u64::from(self.problem.kind_of(row) == kind));
        }
    }

    #[inline]
    pub fn item_of_kind(&self, kind: KindId) -> Option<usize> {
        self.kind_items[kind].map(|item| item as usize)
    }
}
