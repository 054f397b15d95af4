//! The tables of the bitset engine: each item's rows and each row's conflicts, as sets of rows.
//!
//! Most nodes are deep, where few rows live. So when a node's rows have thinned out, they and the
//! open items are renumbered into a narrower table that serves its whole subtree. Renumbering
//! keeps the order of both, so it never changes which item is picked. A table takes each row's
//! conflicts from the table above when it first needs them.
//!
//! Rows and cells are both sorted by place, so in a large box a cell's rows fill only a short
//! *band* of words. A wide table notes the bands, and counts within them.

use std::ops::{Index, Range};
use std::sync::Arc;

use super::by_rows::RowVectors;
use super::choice::Choice;
use super::costs::{self, BANDED_FROM, BATCH_BANDED_FROM};
use super::kernel::{COUNT_FOUR_ROWS, Compressor, ItemCounts, Kernel, LANES};
use super::row_tables::RowTables;
use crate::cover::bits::ones;
use crate::cover::ids::KindId;

/// Marks the key of a kind's set of rows, which is cached like the conflicts of a row.
const KIND: u32 = 1 << 31;
const NO_KEY: u32 = u32::MAX;
/// The size of a table's cache of conflicts, in words.
const CACHE_WORDS: usize = 1 << 18;
// A batch counts with `count_four`, and only in a table whose cache has a slot for every row. A table
// with too many rows for `count_four` is so wide that it has fewer slots than that.
const _: () = assert!(CACHE_WORDS >> (COUNT_FOUR_ROWS / 64).ilog2() < COUNT_FOUR_ROWS);
/// Up to this many words, an item's options are listed without a branch for each word.
const FEW_WORDS: usize = 16;

#[derive(Default)]
pub struct Table {
    pub words: usize,
    stride: usize,
    planes: Vec<u64>,
    /// For every [`LANES`] items, the words that hold their rows. Only a wide table has them.
    bands: Vec<Range<usize>>,
    /// The root's number for each item.
    pub items: Vec<u32>,
    /// Each row, with its number in the table above.
    pub rows: Vec<Choice>,
    /// Which rows of the table above these are.
    kept: Compressor,
    /// A direct-mapped cache: the key in each slot, and its set of rows.
    keys: Vec<u32>,
    cache: Vec<u64>,
    vectors: RowVectors,
}

/// The table of the whole problem, which is number 0, and those narrowed from it in turn.
pub struct Tables {
    pub root: Arc<RowTables>,
    stack: Vec<Table>,
    /// Scratch: the items that a new table keeps.
    open_items: Vec<u32>,
    /// Scratch: the rows whose conflicts a table lacks.
    missing: Vec<u32>,
}

pub fn grow<T: Default>(list: &mut Vec<T>, length: usize) {
    if list.len() < length {
        list.resize_with(length, T::default);
    }
}

/// Sets the first `count` bits.
#[inline(always)]
fn fill_with_ones(set: &mut [u64], count: usize) {
    for (word, set) in set.iter_mut().enumerate() {
        *set =
            u64::MAX.unbounded_shr(64usize.saturating_sub(count.saturating_sub(64 * word)) as u32);
    }
}

impl Table {
    /// Empties the cache and finds the bands, once the planes are filled.
    #[inline(always)]
    fn finish(&mut self) {
        self.vectors.clear();
        self.bands.clear();
        if self.words >= BANDED_FROM {
            self.find_bands();
        }
        let slots =
            (self.rows.len() + 1).next_power_of_two().min(CACHE_WORDS >> self.words.ilog2()).max(1);
        self.keys.clear();
        self.keys.resize(slots, NO_KEY);
        grow(&mut self.cache, slots * self.words + LANES);
    }

    #[inline(never)]
    fn find_bands(&mut self) {
        self.bands.resize(self.stride / LANES, 0..0);
        for (plane, word) in self.planes.chunks_exact(self.stride).zip(0..self.words) {
            for (sets, band) in plane.as_chunks::<LANES>().0.iter().zip(&mut self.bands) {
                if *sets != [0; LANES] {
                    let start = if band.end == 0 { word } else { band.start };
                    *band = start..word + 1;
                }
            }
        }
    }

    #[inline(always)]
    pub fn count_items(&self, kernel: impl Kernel, live: &[u64]) -> ItemCounts {
        if live.len() >= BANDED_FROM {
            kernel.count_items(&self.planes, self.stride, live, |item| {
                self.bands[item / LANES].clone()
            })
        } else {
            kernel.count_items(&self.planes, self.stride, live, |_| 0..live.len())
        }
    }

    /// The most steps for a batch that starts in this table, which keeps it to milliseconds. A batch
    /// needs the conflicts of all the rows to fit the cache.
    #[inline(always)]
    pub fn max_batch_steps(&self) -> u64 {
        let fits_cache = self.keys.len() >= self.rows.len();
        if fits_cache { costs::max_batch_steps(self.words * self.stride) } else { 0 }
    }

    /// The conflicts of each row in turn. They are right for the rows that have just been fetched.
    #[inline(always)]
    pub fn fetched(&self) -> &[u64] {
        &self.cache
    }

    /// One word of an item's set of rows.
    #[inline(always)]
    pub fn rows_of_item(&self, item: usize, word: usize) -> u64 {
        self.planes[word * self.stride + item]
    }

    /// Appends the live rows of an item.
    #[inline(always)]
    pub fn options(&self, item: usize, live: &[u64], choices: &mut Vec<Choice>) {
        for (word, live) in live.iter().enumerate() {
            for local in
                ones(self.planes[word * self.stride + item] & live).map(|bit| word * 64 + bit)
            {
                choices.push(Choice { row: self.rows[local].row, local: local as u32 });
            }
        }
    }

    /// As [`Self::options`], for the item that `counts` found. Since their number is known, one loop
    /// serves all the words.
    #[inline(always)]
    pub fn scarcest_options(&self, counts: ItemCounts, live: &[u64], choices: &mut Vec<Choice>) {
        if !(2..FEW_WORDS).contains(&live.len()) {
            return self.options(counts.scarcest, live, choices);
        }
        let (mut sets, mut starts, mut filled) = ([0; FEW_WORDS], [0; FEW_WORDS], 0);
        for (word, live) in live.iter().enumerate() {
            let set = self.planes[word * self.stride + counts.scarcest] & live;
            (sets[filled % FEW_WORDS], starts[filled % FEW_WORDS]) = (set, 64 * word as u32);
            filled += usize::from(set != 0);
        }
        let mut at = 0;
        for _ in 0..counts.rows {
            let set = &mut sets[at % FEW_WORDS];
            let local = starts[at % FEW_WORDS] + set.trailing_zeros();
            *set &= set.wrapping_sub(1);
            at += usize::from(*set == 0);
            choices.push(Choice { row: self.rows[local as usize].row, local });
        }
    }

    /// Becomes the live rows and open items of `wide`.
    #[inline(always)]
    fn narrow(
        &mut self,
        kernel: impl Kernel,
        wide: &Self,
        live: &[u64],
        open_items: &mut Vec<u32>,
    ) {
        open_items.clear();
        open_items.resize(wide.stride, 0);
        let mut open = 0;
        for first in (0..wide.stride).step_by(LANES) {
            let mut any = [0; LANES];
            for (word, live) in live.iter().enumerate() {
                let sets = &wide.planes[word * wide.stride + first..][..LANES];
                any.iter_mut().zip(sets).for_each(|(any, set)| *any |= set & live);
            }
            for (any, item) in any.into_iter().zip(first as u32..) {
                open_items[open] = item;
                open += usize::from(any != 0);
            }
        }
        // The padding repeats an item, and is cleared below.
        let stride = open.next_multiple_of(LANES);
        open_items[open..stride].fill(0);
        self.items.clear();
        self.items.extend(open_items[..open].iter().map(|&item| wide.items[item as usize]));
        self.kept.set_mask(kernel, live);
        self.rows.clear();
        for (word, &live) in live.iter().enumerate() {
            let mut left = live;
            self.rows.extend((0..live.count_ones()).map(|_| {
                let local = word * 64 + left.trailing_zeros() as usize;
                left &= left - 1;
                Choice { row: wide.rows[local].row, local: local as u32 }
            }));
        }
        (self.words, self.stride) = (self.rows.len().div_ceil(64), stride);
        self.planes.clear();
        self.planes.resize((self.words + 1) * self.stride, 0);
        let wide_planes = (&wide.planes[..], wide.stride);
        self.kept.compress_planes(kernel, wide_planes, &open_items[..stride], &mut self.planes);
        let is_open: [u64; LANES] =
            std::array::from_fn(|lane| if stride - LANES + lane < open { u64::MAX } else { 0 });
        for word in 0..self.words {
            let last = &mut self.planes[(word + 1) * stride - LANES..][..LANES];
            last.iter_mut().zip(is_open).for_each(|(set, is_open)| *set &= is_open);
        }
        self.finish();
    }
}

impl Index<usize> for Tables {
    type Output = Table;

    #[inline(always)]
    fn index(&self, table: usize) -> &Table {
        &self.stack[table]
    }
}

impl Tables {
    pub fn new(root: Arc<RowTables>) -> Self {
        let (words, stride) = (root.words, root.items.next_multiple_of(LANES));
        let mut table =
            Table { words, stride, planes: vec![0; words * stride], ..Table::default() };
        for item in 0..root.items {
            root.column(item)
                .iter()
                .enumerate()
                .for_each(|(word, &set)| table.planes[word * stride + item] = set);
        }
        table.items = (0..root.items as u32).collect();
        table.rows = root.rows.iter().zip(0..).map(|(&row, local)| Choice { row, local }).collect();
        table.finish();
        Self { root, stack: vec![table], open_items: Vec::new(), missing: Vec::new() }
    }

    /// Replaces the table after `wide` with one of the `live` rows. Returns the new number of `item`,
    /// and leaves the new table's rows at the start of `live`.
    #[inline(always)]
    pub fn narrow(
        &mut self,
        kernel: impl Kernel,
        wide: usize,
        live: &mut [u64],
        item: usize,
    ) -> usize {
        grow(&mut self.stack, wide + 2);
        let [.., wide, table] = &mut self.stack[..wide + 2] else {
            unreachable!("there are two tables")
        };
        table.narrow(kernel, wide, &live[..wide.words], &mut self.open_items);
        fill_with_ones(&mut live[..table.words], table.rows.len());
        self.open_items[..table.items.len()].partition_point(|&other| (other as usize) < item)
    }

    /// Counts for so many `sets` of live rows, one after another. `lives` has `words` for each of
    /// `counts`, and what is past the last set means nothing.
    #[inline(always)]
    pub fn count_each(
        &mut self,
        kernel: impl Kernel,
        table: usize,
        (lives, words, sets): (&[u64], usize, usize),
        counts: &mut [[ItemCounts; 4]],
    ) {
        let table = &mut self.stack[table];
        if costs::suits_rows(kernel, table.items.len(), &lives[..sets * words], words, sets) {
            table.vectors.prepare(&self.root, &table.items, &table.rows);
            for (counts, live) in
                counts.as_flattened_mut()[..sets].iter_mut().zip(lives.chunks_exact(words))
            {
                *counts = match table.vectors.count(live) {
                    Some(counts) => counts,
                    None => table.count_items(kernel, live),
                };
            }
            return;
        }
        if words >= BATCH_BANDED_FROM && table.bands.is_empty() {
            table.find_bands();
        }
        debug_assert!(table.rows.len() < COUNT_FOUR_ROWS);
        let Table { planes, stride, bands, .. } = table;
        for (counts, lives) in counts.iter_mut().zip(lives.chunks_exact(4 * words)) {
            *counts = match words >= BATCH_BANDED_FROM {
                true => {
                    kernel.count_four(planes, *stride, lives, |item| bands[item / LANES].clone())
                }
                false => kernel.count_four(planes, *stride, lives, |_| 0..words),
            };
        }
    }

    /// The rows that cannot join one of a table's rows.
    #[inline(always)]
    pub fn conflicts(&mut self, kernel: impl Kernel, table: usize, local: u32) -> &[u64] {
        let start = self.find_cached(kernel, table, local);
        &self.stack[table].cache[start..][..self.stack[table].words]
    }

    #[inline(always)]
    pub fn rows_of_kind(&mut self, kernel: impl Kernel, table: usize, kind: KindId) -> &[u64] {
        self.conflicts(kernel, table, KIND | kind.index() as u32)
    }

    /// Brings the conflicts of many rows into the cache of a table that can hold them all. Which are
    /// missing cannot be foreseen, so they are listed first, without a branch.
    #[inline(always)]
    pub fn fetch(
        &mut self,
        kernel: impl Kernel,
        table: usize,
        rows: impl ExactSizeIterator<Item = u32>,
    ) {
        let mut missing = std::mem::take(&mut self.missing);
        grow(&mut missing, rows.len());
        let (keys, mut count) = (&mut self.stack[table].keys[..], 0);
        for local in rows {
            missing[count] = local;
            count += usize::from(std::mem::replace(&mut keys[local as usize], local) != local);
        }
        for &local in &missing[..count] {
            if table == 0 {
                let Table { cache, words, .. } = &mut self.stack[0];
                self.root.write_conflicts(
                    local as usize,
                    &mut cache[local as usize * *words..][..*words],
                );
                continue;
            }
            let start =
                self.find_cached(kernel, table - 1, self.stack[table].rows[local as usize].local);
            let [.., wide, narrow] = &mut self.stack[..=table] else {
                unreachable!("the root has no table above")
            };
            let packed = &mut narrow.cache[local as usize * narrow.words..][..narrow.words];
            narrow.kept.compress(kernel, &wide.cache[start..], packed);
        }
        self.missing = missing;
    }

    /// Where a table has the set of rows with this key, fetching it from the tables above if need
    /// be.
    #[inline(always)]
    fn find_cached(&mut self, kernel: impl Kernel, table: usize, key: u32) -> usize {
        let own = &self.stack[table];
        let slot = key as usize & (own.keys.len() - 1);
        if own.keys[slot] == key {
            return slot * own.words;
        }
        // Every table has at most half the rows of the one before.
        let mut missing = [0; 32];
        let (mut above, mut key) = (table, key);
        let mut start = loop {
            let source = &mut self.stack[above];
            let slot = key as usize & (source.keys.len() - 1);
            if std::mem::replace(&mut source.keys[slot], key) == key {
                break slot * source.words;
            }
            if above == 0 {
                let lost = &mut source.cache[slot * source.words..][..source.words];
                match key & KIND {
                    0 => self.root.write_conflicts(key as usize, lost),
                    _ => self.root.write_kind(KindId::new((key ^ KIND) as usize), lost),
                }
                break slot * source.words;
            }
            missing[above] = slot as u32;
            key = if key & KIND == 0 { source.rows[key as usize].local } else { key };
            above -= 1;
        };
        for (below, &slot) in missing[..=table].iter().enumerate().skip(above + 1) {
            let [.., wide, narrow] = &mut self.stack[..=below] else {
                unreachable!("the root has no table above")
            };
            let source = &wide.cache[start..];
            start = slot as usize * narrow.words;
            narrow.kept.compress(kernel, source, &mut narrow.cache[start..][..narrow.words]);
        }
        start
    }
}
