//! The rules by which the bitset engine weighs one way of working against another, and their tuning.
//!
//! They change the speed of a search but never its course.

use super::by_rows;
use super::kernel::{ItemCounts, Kernel};

/// In a table of fewer words, bands would save less than their uneven lengths cost.
pub const BANDED_FROM: usize = 24;
/// A batch goes through the same bands many times in a row, so their lengths cost it less.
pub const BATCH_BANDED_FROM: usize = 5;
/// Narrowing a table costs as much as it saves on so many nodes, and on so many more divided by the
/// table's words.
const NODES_TO_REPAY: f32 = 15.0;
const WORDS_TO_REPAY: f32 = 50.0;
const BATCH_NODES_TO_REPAY: f32 = 150.0;
const BATCH_WORDS_TO_REPAY: f32 = 1000.0;
/// About the most words of planes that one batch may count.
const BATCH_WORDS: u64 = 1 << 26;
/// What it costs to add a row's vector and to read the sums, in the units of [`Kernel::WORD_COST`].
const ROW_COST: usize = 4;
const SUM_COST: usize = 100;

/// The most steps that keep a batch to milliseconds, in a table with so many words of planes.
#[inline(always)]
pub fn max_batch_steps(plane_words: usize) -> u64 {
    BATCH_WORDS >> plane_words.max(1).ilog2()
}

/// Renumbering needs a subtree that will repay it. `child_nodes` is a guess at the size of each
/// child's. Where counting is slow, a wide table is repaid by any three children.
#[inline(always)]
pub fn is_worth_narrowing<K: Kernel>(
    _: K,
    live: &[u64],
    counts: ItemCounts,
    child_nodes: f32,
) -> bool {
    let rows = || live.iter().map(|word| word.count_ones() as usize).sum::<usize>();
    let spare_nodes = counts.rows as f32 * child_nodes - NODES_TO_REPAY;
    let is_repaid = (!K::HAS_POPCOUNT && live.len() > 4 && counts.rows > 2)
        || spare_nodes * live.len() as f32 >= WORDS_TO_REPAY;
    live.len() > 1 && is_repaid && rows().div_ceil(64) * 2 <= live.len()
}

/// As [`is_worth_narrowing`], for the nodes of a batch in a table of so many `items`. They gain less
/// by it, unless they count slowly.
#[inline(always)]
pub fn is_worth_narrowing_in_batch<K: Kernel>(
    kernel: K,
    items: usize,
    live: &[u64],
    counts: ItemCounts,
    child_nodes: f32,
) -> bool {
    let is_quick = K::HAS_POPCOUNT || items <= by_rows::MAX_ITEMS;
    let spare_nodes = counts.rows as f32 * child_nodes - BATCH_NODES_TO_REPAY;
    (!is_quick || spare_nodes * live.len() as f32 >= BATCH_WORDS_TO_REPAY)
        && is_worth_narrowing(kernel, live, counts, child_nodes)
}

/// Whether `by_rows` is quicker than the kernel for some `sets` of live rows, of so many `words`
/// each, in a table of so many `items`.
#[inline(always)]
pub fn suits_rows<K: Kernel>(_: K, items: usize, lives: &[u64], words: usize, sets: usize) -> bool {
    let rows = || lives.iter().map(|word| word.count_ones() as usize).sum::<usize>();
    !K::HAS_POPCOUNT
        && ((2..=64).contains(&words) && items <= by_rows::MAX_ITEMS)
        && rows() * ROW_COST + sets * SUM_COST < lives.len() * items * K::WORD_COST
}
