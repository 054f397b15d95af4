//! Counting the live rows of every item by adding up the rows.
//!
//! The kernels look at every word of every item, however few rows live. Deep in a search it can be
//! quicker to keep each row as a vector with a byte for each item, and to add those of the live rows.

use std::hint::black_box;

use super::choice::Choice;
use super::kernel::ItemCounts;
use super::row_tables::RowTables;
use crate::cover::bits::ones;

/// A vector is a whole number of chunks, each of so many words.
const WORDS: usize = 4;
const ITEMS_PER_CHUNK: usize = 8 * WORDS;
pub const MAX_ITEMS: usize = 4 * ITEMS_PER_CHUNK;
/// The sums are bytes.
const MAX_ROWS: u32 = u8::MAX as u32;
/// So many rows of a word are added at a time, whether it has them or not.
const AT_ONCE: usize = 8;
/// After the vectors of a word's rows comes an empty one, which is added for those that it lacks.
const SLOTS: usize = 65;

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Chunk([[u8; 8]; WORDS]);

/// The rows of one table.
#[derive(Default)]
pub struct RowVectors {
    chunks: Vec<Chunk>,
    /// The chunks of one row, or 0 if the vectors have not been made.
    length: usize,
    /// Scratch: the table's number for each of the root's items.
    numbers: Vec<u8>,
}

impl RowVectors {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.length = 0;
    }

    /// Makes the vectors, if that has not been done. There are at most [`MAX_ITEMS`] `items`.
    pub fn prepare(&mut self, root: &RowTables, items: &[u32], rows: &[Choice]) {
        if self.length > 0 {
            return;
        }
        self.length = items.len().div_ceil(ITEMS_PER_CHUNK);
        self.numbers.resize(root.items, 0);
        let numbers = &mut self.numbers[..];
        items.iter().zip(0..).for_each(|(&item, number)| numbers[item as usize] = number);
        self.chunks.clear();
        self.chunks.resize(rows.len().div_ceil(64) * SLOTS * self.length, Chunk::default());
        for (local, choice) in rows.iter().enumerate() {
            let vector = &mut self.chunks[(local + local / 64) * self.length..][..self.length];
            root.for_items(choice.row, |item| {
                let number = usize::from(numbers[item]);
                vector[number / ITEMS_PER_CHUNK].0.as_flattened_mut()[number % ITEMS_PER_CHUNK] = 1;
            });
        }
    }

    /// Counts the live rows, of which there are at most 64 words. None if there are too many rows.
    #[inline(always)]
    pub fn count(&self, live: &[u64]) -> Option<ItemCounts> {
        let (mut words, mut rows) = (0, 0);
        for set in live.iter().rev() {
            (words, rows) = (2 * words + u64::from(*set != 0), rows + set.count_ones());
        }
        match self.length {
            _ if rows > MAX_ROWS => None,
            1 => Some(self.add::<1>(live, words)),
            2 => Some(self.add::<2>(live, words)),
            3 => Some(self.add::<3>(live, words)),
            _ => Some(self.add::<4>(live, words)),
        }
    }

    /// `words` has a bit for each word of `live` that is not empty.
    #[inline(always)]
    fn add<const LENGTH: usize>(&self, live: &[u64], words: u64) -> ItemCounts {
        let by_word = self.chunks.as_chunks::<LENGTH>().0.as_chunks::<SLOTS>().0;
        let mut sums = [[0; WORDS]; LENGTH];
        for word in ones(words) {
            let (mut set, vectors) = (live[word], &by_word[word]);
            while set != 0 {
                for _ in 0..AT_ONCE {
                    for (sums, chunk) in
                        sums.iter_mut().zip(&vectors[set.trailing_zeros() as usize])
                    {
                        for (sum, bytes) in sums.iter_mut().zip(chunk.0) {
                            *sum += u64::from_le_bytes(bytes);
                        }
                    }
                    set &= set.wrapping_sub(1);
                }
            }
        }
        // Unless the bytes are read from memory, the compiler takes them out of the words one by one.
        let sums = sums.map(|chunk| chunk.map(u64::to_le_bytes));
        let sums = black_box(&sums).as_flattened().as_flattened();
        let open = sums.iter().fold(0, |open, &sum| open + u8::from(sum != 0));
        // An item without rows wraps to the top.
        let keys = sums.iter().enumerate();
        let least = keys.fold(u16::MAX, |least, (item, sum)| {
            least.min(u16::from(sum.wrapping_sub(1)) << 8 | item as u16)
        });
        let [rows, scarcest] = least.to_be_bytes().map(usize::from);
        ItemCounts { open: open.into(), scarcest, rows: rows + 1 }
    }
}
