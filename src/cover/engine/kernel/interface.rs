//! What a kernel must provide.

use std::ops::Range;

/// Planes are padded with empty items to a multiple of this.
pub const LANES: usize = 4;
/// [`Kernel::count_four`] needs fewer rows than this. It may pack a count and an item's 16 bits into a
/// key of 32 bits, whose top bit marks an item with no rows.
pub const COUNT_FOUR_ROWS: usize = 1 << 15;

/// What [`Kernel::count_items`] found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ItemCounts {
    /// How many items have a live row.
    pub open: usize,
    /// The first of those with the fewest, and how many it has. Meaningless if there are none.
    pub scarcest: usize,
    pub rows: usize,
}

impl ItemCounts {
    /// From the least of `(rows - 1) << 16 | item`, where an item without rows wraps to the top.
    #[inline(always)]
    pub(super) fn new(open: usize, key: u64) -> Self {
        Self { open, scarcest: (key & 0xffff) as usize, rows: (key >> 16) as usize + 1 }
    }
}

/// For the first of every [`LANES`] items, the words outside which they have no rows.
pub trait Band: Fn(usize) -> Range<usize> {}

impl<F: Fn(usize) -> Range<usize>> Band for F {}

/// A value of a kernel's type proves that the processor can run it.
pub trait Kernel: Copy {
    /// Whether [`Self::extract`] is quick. If not, only tests call it.
    const HAS_EXTRACT: bool;
    /// Whether one instruction counts the bits of several whole words.
    const HAS_POPCOUNT: bool = false;
    /// The time to count one word of one item, relative to AVX2.
    const WORD_COST: usize = 1;

    type Vector: Vector;

    fn vector(self, words: [u64; LANES]) -> Self::Vector;

    /// Counts each item's live rows. There are at most 65,536 items.
    fn count_items(
        self,
        planes: &[u64],
        stride: usize,
        live: &[u64],
        band: impl Band,
    ) -> ItemCounts;

    /// As [`Self::count_items`], for four sets of live rows of equal length, one after another. There
    /// are fewer than [`COUNT_FOUR_ROWS`] rows.
    #[inline(always)]
    fn count_four(
        self,
        planes: &[u64],
        stride: usize,
        lives: &[u64],
        band: impl Band,
    ) -> [ItemCounts; 4] {
        count_in_turn(self, planes, stride, lives, band)
    }

    /// Packs the bits of `word` that `mask` selects into the low bits.
    fn extract(self, word: u64, mask: u64) -> u64;
}

/// [`Kernel::count_four`] with no work shared.
#[inline(always)]
pub(super) fn count_in_turn(
    kernel: impl Kernel,
    planes: &[u64],
    stride: usize,
    lives: &[u64],
    band: impl Band,
) -> [ItemCounts; 4] {
    let mut counts = [ItemCounts::default(); 4];
    for (counts, live) in counts.iter_mut().zip(lives.chunks_exact(lives.len() / 4)) {
        *counts = kernel.count_items(planes, stride, live, &band);
    }
    counts
}

/// [`LANES`] words, each operated on by itself. Shifts are by less than 64.
pub trait Vector: Copy {
    fn words(self) -> [u64; LANES];
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    fn left(self, bits: u32) -> Self;
    fn right(self, bits: u32) -> Self;
}
