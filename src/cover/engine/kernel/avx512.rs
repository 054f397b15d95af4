//! The kernel for AVX-512, which counts the bits of eight words in one instruction.

use std::arch::x86_64::*;

use super::avx2::{Avx2, Register};
use super::interface::{Band, ItemCounts, Kernel, LANES};
use crate::base::simd::Simd;

/// Proof that the processor has all that [`Avx2`] needs, AVX-512F and VPOPCNTDQ.
#[derive(Clone, Copy)]
pub struct Avx512(Avx2<true>);

impl Avx512 {
    pub fn detect() -> Option<Self> {
        Avx2::detect().filter(|_| Simd::supported().any(|kind| kind == Simd::Avx512)).map(Self)
    }
}

impl Kernel for Avx512 {
    const HAS_EXTRACT: bool = true;
    const HAS_POPCOUNT: bool = true;

    type Vector = Register;

    #[inline(always)]
    fn vector(self, words: [u64; LANES]) -> Register {
        self.0.vector(words)
    }

    /// It takes twice [`LANES`] items at a time, and masks the upper half if there are no more.
    #[inline(always)]
    fn count_items(
        self,
        planes: &[u64],
        stride: usize,
        live: &[u64],
        band: impl Band,
    ) -> ItemCounts {
        assert!(stride.is_multiple_of(LANES) && planes.len() >= stride * live.len());
        // SAFETY: `self` proves the features. Each load reads from `word * stride + first`, where
        // `word < live.len()`, and its mask stops it at the end of that plane, which the assertion
        // keeps in bounds.
        unsafe {
            let lanes = _mm512_setr_epi64(0, 1, 2, 3, 4, 5, 6, 7);
            let mut items = _mm512_sub_epi64(lanes, _mm512_set1_epi64(1 << 16));
            let (mut least, mut open, mut first) = (_mm512_set1_epi64(-1), 0, 0);
            while first < stride {
                let is_full = first + LANES < stride;
                let (low, high) = (band(first), band(first + LANES * usize::from(is_full)));
                let (start, end) = (low.start.min(high.start), low.end.max(high.end));
                let (mask, mut counts) = (if is_full { 0xff } else { 0xf }, _mm512_setzero_si512());
                for (word, &live) in (start..).zip(&live[start..end]) {
                    let sets = planes.as_ptr().add(word * stride + first).cast();
                    let sets = _mm512_maskz_loadu_epi64(mask, sets);
                    let rows = _mm512_and_si512(sets, _mm512_set1_epi64(live as i64));
                    counts = _mm512_add_epi64(counts, _mm512_popcnt_epi64(rows));
                }
                open += _mm512_test_epi64_mask(counts, counts).count_ones() as usize;
                let keys = _mm512_add_epi64(_mm512_slli_epi64(counts, 16), items);
                least = _mm512_min_epu64(least, keys);
                items = _mm512_add_epi64(items, _mm512_set1_epi64(2 * LANES as i64));
                first += 2 * LANES;
            }
            ItemCounts::new(open, _mm512_reduce_min_epu64(least))
        }
    }

    /// Each plane is loaded once for all four, and two sets share each lane of the keys.
    #[inline(always)]
    fn count_four(
        self,
        planes: &[u64],
        stride: usize,
        lives: &[u64],
        band: impl Band,
    ) -> [ItemCounts; 4] {
        let words = lives.len() / 4;
        assert!(stride.is_multiple_of(LANES) && planes.len() >= stride * words);
        // SAFETY: as in `count_items`, with `word < words`, which also keeps the reads of `lives` in
        // bounds.
        unsafe {
            let zero = _mm512_setzero_si512();
            let lanes = _mm512_setr_epi32(0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7);
            let mut items = _mm512_sub_epi32(lanes, _mm512_set1_epi32(1 << 16));
            let (mut least, mut closed, mut first) = ([_mm512_set1_epi32(-1); 2], [zero; 2], 0);
            while first < stride {
                let is_full = first + LANES < stride;
                let (low, high) = (band(first), band(first + LANES * usize::from(is_full)));
                let (mask, mut counts) = (if is_full { 0xff } else { 0xf }, [zero; 4]);
                for word in low.start.min(high.start)..low.end.max(high.end).min(words) {
                    let sets = planes.as_ptr().add(word * stride + first).cast();
                    let sets = _mm512_maskz_loadu_epi64(mask, sets);
                    for (set, counts) in counts.iter_mut().enumerate() {
                        let live =
                            _mm512_set1_epi64(*lives.get_unchecked(set * words + word) as i64);
                        let rows = _mm512_popcnt_epi64(_mm512_and_si512(sets, live));
                        *counts = _mm512_add_epi64(*counts, rows);
                    }
                }
                for pair in 0..2 {
                    let even = _mm512_slli_epi64(counts[2 * pair], 16);
                    let odd = _mm512_slli_epi64(counts[2 * pair + 1], 48);
                    let keys = _mm512_add_epi32(_mm512_or_si512(even, odd), items);
                    least[pair] = _mm512_min_epu32(least[pair], keys);
                    closed[pair] = _mm512_add_epi32(closed[pair], _mm512_srli_epi32(keys, 31));
                }
                items = _mm512_add_epi32(items, _mm512_set1_epi32(2 * LANES as i32));
                first += 2 * LANES;
            }
            let (mut narrow_least, mut narrow_closed) =
                ([_mm256_setzero_si256(); 2], [_mm256_setzero_si256(); 2]);
            for pair in 0..2 {
                let (least, closed) = (least[pair], closed[pair]);
                narrow_least[pair] = _mm256_min_epu32(
                    _mm512_castsi512_si256(least),
                    _mm512_extracti64x4_epi64(least, 1),
                );
                narrow_closed[pair] = _mm256_add_epi32(
                    _mm512_castsi512_si256(closed),
                    _mm512_extracti64x4_epi64(closed, 1),
                );
            }
            self.0.finish_four(first, narrow_least, narrow_closed)
        }
    }

    #[inline(always)]
    fn extract(self, word: u64, mask: u64) -> u64 {
        self.0.extract(word, mask)
    }
}

#[test]
fn it_agrees_with_the_portable_kernel() {
    Avx512::detect().into_iter().for_each(super::portable::assert_agrees);
}
