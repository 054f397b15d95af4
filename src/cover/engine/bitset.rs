//! The engine that branches on the item with the fewest live rows.
//!
//! A node is a bitset of live rows. Taking a row removes its conflicts, and then one pass counts
//! every item's live rows. Covered items have none, so the node is dead exactly when fewer items
//! have rows than are still uncovered, and no set of covered items is needed.
//!
//! The sets are those of the node's table, which is narrowed on the way down; see `tables`.

use std::sync::Arc;

use super::batch::{Batch, Batcher, Start};
use super::choice::{Choice, Descent};
use super::costs::is_worth_narrowing;
use super::kernel::{AnyKernel, Kernel, Portable, Routine};
use super::row_tables::RowTables;
use super::space::SearchSpace;
use super::subtrees::SubtreeSizes;
use super::tables::{Table, Tables, grow};
use crate::cover::ids::{CellId, Row};

#[derive(Clone, Copy, Default)]
struct Level {
    table: usize,
    /// Where its live rows start in [`Bitset::live`].
    start: usize,
    /// How many items are uncovered.
    open: usize,
}

pub struct Bitset {
    kernel: AnyKernel,
    /// What level 0 branches on, unless it is dead.
    first_item: Option<usize>,
    tables: Tables,
    levels: Vec<Level>,
    live: Vec<u64>,
    subtrees: SubtreeSizes,
    /// None if the problem does not suit batches.
    batcher: Option<Box<Batcher>>,
}

impl Bitset {
    pub fn new(root: Arc<RowTables>, space: &SearchSpace) -> Self {
        let (tables, mut live) = (Tables::new(root.clone()), vec![0; root.words]);
        for (local, &row) in root.rows.iter().enumerate() {
            live[local / 64] |= u64::from(space.usable[row]) << (local % 64);
        }
        let counts = tables[0].count_items(Portable, &live);
        let first_item =
            space.first_kind.and_then(|kind| root.item_of_kind(kind)).unwrap_or(counts.scarcest);
        Self {
            kernel: AnyKernel::new(space.simd),
            first_item: (counts.open == root.items).then_some(first_item),
            tables,
            levels: vec![Level { table: 0, start: 0, open: root.items }],
            live,
            subtrees: SubtreeSizes::default(),
            batcher: Batcher::new(&space.problem, &root).map(Box::new),
        }
    }

    fn at(&self, level: usize) -> (&Table, &[u64]) {
        let Level { table, start, .. } = self.levels[level];
        (&self.tables[table], &self.live[start..][..self.tables[table].words])
    }

    pub fn start(&self, choices: &mut Vec<Choice>) {
        let (table, live) = self.at(0);
        if let Some(item) = self.first_item {
            table.options(item, live, choices);
        }
    }

    pub fn covering(&self, level: usize, cell: CellId, choices: &mut Vec<Choice>) {
        let (table, live) = self.at(level);
        let start = choices.len();
        for item in self
            .tables
            .root
            .items_of_cell(cell)
            .filter_map(|item| table.items.binary_search(&item).ok())
        {
            if choices.len() == start {
                table.options(item, live, choices);
            }
        }
    }

    pub fn find(&self, level: usize, row: Row) -> Option<Choice> {
        let (table, live) = self.at(level);
        let local = table.rows.binary_search_by_key(&row, |choice| choice.row).ok()?;
        (live[local / 64] >> (local % 64) & 1 == 1).then_some(Choice { row, local: local as u32 })
    }

    #[inline(always)]
    pub fn descend(&mut self, step: Descent, choices: &mut Vec<Choice>) {
        struct Descend<'a>(&'a mut Bitset, Descent, &'a mut Vec<Choice>);
        impl Routine for Descend<'_> {
            type Output = ();

            #[inline(always)]
            fn run(self, kernel: impl Kernel) {
                self.0.step(kernel, self.1, self.2);
            }
        }
        self.kernel.run(Descend(self, step, choices));
    }

    #[inline(always)]
    pub fn max_batch_steps(&self, level: usize) -> u64 {
        self.batcher.as_ref().map_or(0, |_| self.tables[self.levels[level].table].max_batch_steps())
    }

    pub fn search_batch(&mut self, start: &Start, batch: &mut Batch) -> bool {
        let Some(batcher) = &mut self.batcher else { return false };
        let Level { table, start: first, open } = self.levels[start.level];
        let live = &self.live[first..][..self.tables[table].words];
        let (tables, subtrees) = (&mut self.tables, &mut self.subtrees);
        self.kernel.run(batcher.search(tables, subtrees, (table, live, open), start, batch))
    }

    /// The commonest widths each get their own code, with every loop over words unrolled.
    #[inline(always)]
    fn step(&mut self, kernel: impl Kernel, step: Descent, choices: &mut Vec<Choice>) {
        let here = self.levels[step.level];
        match self.tables[here.table].words {
            1 => self.step_in(kernel, 1, here, step, choices),
            2 => self.step_in(kernel, 2, here, step, choices),
            3 => self.step_in(kernel, 3, here, step, choices),
            4 => self.step_in(kernel, 4, here, step, choices),
            words => self.step_in(kernel, words, here, step, choices),
        }
    }

    #[inline(always)]
    fn step_in(
        &mut self,
        kernel: impl Kernel,
        words: usize,
        here: Level,
        step: Descent,
        choices: &mut Vec<Choice>,
    ) {
        self.subtrees.count_node(step.level);
        let start = here.start + words;
        grow(&mut self.live, start + words);
        let (parent, live) = self.live[here.start..start + words].split_at_mut(words);
        let lost = &self.tables.conflicts(kernel, here.table, step.choice.local)[..words];
        live.iter_mut()
            .zip(parent.iter().zip(lost))
            .for_each(|(live, (parent, lost))| *live = parent & !lost);
        if step.is_last && self.tables.root.item_of_kind(step.kind).is_none() {
            let lost = self.tables.rows_of_kind(kernel, here.table, step.kind);
            self.live[start..].iter_mut().zip(lost).for_each(|(live, lost)| *live &= !lost);
        }
        let (table, live) = (&self.tables[here.table], &self.live[start..][..words]);
        let counts = table.count_items(kernel, live);
        if counts.open + self.tables.root.kind_sizes[step.kind] as usize != here.open {
            return;
        }
        let mut next = Level { table: here.table, start, open: counts.open };
        if is_worth_narrowing(kernel, live, counts, self.subtrees.at(step.level + 1)) {
            let live = &mut self.live[start..];
            let item = self.tables.narrow(kernel, here.table, live, counts.scarcest);
            next.table += 1;
            let table = &self.tables[next.table];
            table.options(item, &live[..table.words], choices);
        } else {
            table.scarcest_options(counts, live, choices);
        }
        self.levels.truncate(step.level + 1);
        self.levels.push(next);
    }
}
