//! The kernel for AVX2, with or without `pext`.

use std::arch::x86_64::*;

use super::interface::{Band, ItemCounts, Kernel, LANES, Vector, count_in_turn};
use super::portable::Portable;
use crate::base::simd::Simd;

/// How many bits each nibble has.
const BITS_IN: [u8; 16] = [0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4];
/// A byte of a count gains at most 8 from each word, so this many words cannot overflow it.
const WORDS_PER_BYTE: usize = 31;

/// Proof that the processor has AVX2, BMI1, BMI2 and POPCNT.
#[derive(Clone, Copy)]
pub struct Avx2<const PEXT: bool>(());

impl<const PEXT: bool> Avx2<PEXT> {
    pub fn detect() -> Option<Self> {
        Simd::supported().any(|kind| kind == Simd::Avx2).then_some(Self(()))
    }

    /// The end of [`Kernel::count_four`]. Each vector is for two sets, which take turns in its 32-bit
    /// lanes: their least keys, and how many of the `items` have no rows.
    #[inline(always)]
    pub(super) fn finish_four(
        self,
        items: usize,
        [a, b]: [__m256i; 2],
        [c, d]: [__m256i; 2],
    ) -> [ItemCounts; 4] {
        // SAFETY: `self` proves the features, and any 16 bytes are four valid numbers.
        let [keys, closed]: [[u32; 4]; 2] = unsafe {
            let least = _mm256_min_epu32(_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b));
            let closed = _mm256_add_epi32(_mm256_unpacklo_epi64(c, d), _mm256_unpackhi_epi64(c, d));
            std::mem::transmute([
                _mm_min_epu32(_mm256_castsi256_si128(least), _mm256_extracti128_si256(least, 1)),
                _mm_add_epi32(_mm256_castsi256_si128(closed), _mm256_extracti128_si256(closed, 1)),
            ])
        };
        std::array::from_fn(|set| ItemCounts::new(items - closed[set] as usize, keys[set].into()))
    }
}

/// Only an [`Avx2`] makes one, so it too is proof of the features.
#[derive(Clone, Copy)]
pub struct Register(__m256i);

impl Vector for Register {
    #[inline(always)]
    fn words(self) -> [u64; LANES] {
        // SAFETY: both are 32 bytes, of which any pattern is valid.
        unsafe { std::mem::transmute(self.0) }
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        // SAFETY: `self` proves AVX2.
        Self(unsafe { _mm256_and_si256(self.0, other.0) })
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        // SAFETY: `self` proves AVX2.
        Self(unsafe { _mm256_or_si256(self.0, other.0) })
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        // SAFETY: `self` proves AVX2.
        Self(unsafe { _mm256_xor_si256(self.0, other.0) })
    }

    #[inline(always)]
    fn left(self, bits: u32) -> Self {
        // SAFETY: `self` proves AVX2.
        Self(unsafe { _mm256_sll_epi64(self.0, _mm_cvtsi32_si128(bits as i32)) })
    }

    #[inline(always)]
    fn right(self, bits: u32) -> Self {
        // SAFETY: `self` proves AVX2.
        Self(unsafe { _mm256_srl_epi64(self.0, _mm_cvtsi32_si128(bits as i32)) })
    }
}

impl<const PEXT: bool> Kernel for Avx2<PEXT> {
    const HAS_EXTRACT: bool = PEXT;

    type Vector = Register;

    #[inline(always)]
    fn vector(self, words: [u64; LANES]) -> Register {
        // SAFETY: both are 32 bytes, of which any pattern is valid.
        Register(unsafe { std::mem::transmute::<[u64; LANES], __m256i>(words) })
    }

    /// Bits are counted a nibble at a time by table look-up. The key of each item fits 32 bits,
    /// so one unsigned minimum finds both the least count and its item, without a branch.
    #[inline(always)]
    fn count_items(
        self,
        planes: &[u64],
        stride: usize,
        live: &[u64],
        band: impl Band,
    ) -> ItemCounts {
        if live.len() >= 1 << 10 {
            return Portable.count_items(planes, stride, live, band);
        }
        assert!(stride.is_multiple_of(LANES) && planes.len() >= stride * live.len());
        // SAFETY: `self` proves the features. Each load reads LANES words at `word * stride +
        // first`, where `word < live.len()` and `first + LANES <= stride`, which the assertion
        // keeps in bounds.
        unsafe {
            let zero = _mm256_setzero_si256();
            let bits_in = _mm256_broadcastsi128_si256(_mm_loadu_si128(BITS_IN.as_ptr().cast()));
            let nibbles = _mm256_set1_epi8(15);
            let mut items = _mm256_setr_epi64x(-0x10000, 1 - 0x10000, 2 - 0x10000, 3 - 0x10000);
            let (mut least, mut closed) = (_mm256_set1_epi8(-1), zero);
            let mut first = 0;
            while first < stride {
                let (mut counts, band) = (zero, band(first));
                for (chunk, words) in live[band.clone()].chunks(WORDS_PER_BYTE).enumerate() {
                    let mut bytes = zero;
                    for (word, &live) in words.iter().enumerate() {
                        let sets = _mm256_loadu_si256(
                            planes
                                .as_ptr()
                                .add((band.start + chunk * WORDS_PER_BYTE + word) * stride + first)
                                .cast(),
                        );
                        let live = _mm256_set1_epi64x(live as i64);
                        let low = _mm256_and_si256(sets, _mm256_and_si256(live, nibbles));
                        let high = _mm256_and_si256(_mm256_srli_epi64(live, 4), nibbles);
                        let high = _mm256_and_si256(_mm256_srli_epi64(sets, 4), high);
                        let sum = _mm256_add_epi8(
                            _mm256_shuffle_epi8(bits_in, low),
                            _mm256_shuffle_epi8(bits_in, high),
                        );
                        bytes = _mm256_add_epi8(bytes, sum);
                    }
                    counts = _mm256_add_epi64(counts, _mm256_sad_epu8(bytes, zero));
                }
                closed = _mm256_sub_epi64(closed, _mm256_cmpeq_epi64(counts, zero));
                least =
                    _mm256_min_epu32(least, _mm256_add_epi32(_mm256_slli_epi64(counts, 16), items));
                items = _mm256_add_epi64(items, _mm256_set1_epi64x(LANES as i64));
                first += LANES;
            }
            let least =
                _mm_min_epu32(_mm256_castsi256_si128(least), _mm256_extracti128_si256(least, 1));
            let least = _mm_min_epu32(least, _mm_unpackhi_epi64(least, least));
            let closed =
                _mm_add_epi64(_mm256_castsi256_si128(closed), _mm256_extracti128_si256(closed, 1));
            let closed = _mm_add_epi64(closed, _mm_unpackhi_epi64(closed, closed));
            ItemCounts::new(
                stride - _mm_cvtsi128_si64(closed) as usize,
                u64::from(_mm_cvtsi128_si32(least) as u32),
            )
        }
    }

    /// Each plane is loaded and cut into nibbles once for all four, and two sets share each lane of
    /// the keys.
    #[inline(always)]
    fn count_four(
        self,
        planes: &[u64],
        stride: usize,
        lives: &[u64],
        band: impl Band,
    ) -> [ItemCounts; 4] {
        let words = lives.len() / 4;
        if words > WORDS_PER_BYTE {
            return count_in_turn(self, planes, stride, lives, band);
        }
        assert!(stride.is_multiple_of(LANES) && planes.len() >= stride * words);
        let mut shifted = [std::mem::MaybeUninit::uninit(); 4 * WORDS_PER_BYTE];
        shifted.iter_mut().zip(lives).for_each(|(shifted, live)| _ = shifted.write(live >> 4));
        // SAFETY: as in `count_items`, with `word < words`, which also keeps the reads within `lives`
        // and the part of `shifted` that has been written.
        unsafe {
            let (zero, nibbles) = (_mm256_setzero_si256(), _mm256_set1_epi8(15));
            let bits_in = _mm256_broadcastsi128_si256(_mm_loadu_si128(BITS_IN.as_ptr().cast()));
            let lanes = _mm256_setr_epi32(0, 0, 1, 1, 2, 2, 3, 3);
            let mut items = _mm256_sub_epi32(lanes, _mm256_set1_epi32(1 << 16));
            let (mut least, mut closed, mut first) = ([_mm256_set1_epi8(-1); 2], [zero; 2], 0);
            while first < stride {
                let (mut bytes, band) = ([zero; 4], band(first));
                for word in band.start..band.end.min(words) {
                    let sets =
                        _mm256_loadu_si256(planes.as_ptr().add(word * stride + first).cast());
                    let low = _mm256_and_si256(sets, nibbles);
                    let high = _mm256_and_si256(_mm256_srli_epi64(sets, 4), nibbles);
                    for (set, bytes) in bytes.iter_mut().enumerate() {
                        let at = set * words + word;
                        let low = _mm256_and_si256(
                            low,
                            _mm256_set1_epi64x(*lives.get_unchecked(at) as i64),
                        );
                        let live = shifted.get_unchecked(at).assume_init();
                        let high = _mm256_and_si256(high, _mm256_set1_epi64x(live as i64));
                        let sum = _mm256_add_epi8(
                            _mm256_shuffle_epi8(bits_in, low),
                            _mm256_shuffle_epi8(bits_in, high),
                        );
                        *bytes = _mm256_add_epi8(*bytes, sum);
                    }
                }
                for pair in 0..2 {
                    let even = _mm256_slli_epi64(_mm256_sad_epu8(bytes[2 * pair], zero), 16);
                    let odd = _mm256_slli_epi64(_mm256_sad_epu8(bytes[2 * pair + 1], zero), 48);
                    let keys = _mm256_add_epi32(_mm256_or_si256(even, odd), items);
                    least[pair] = _mm256_min_epu32(least[pair], keys);
                    closed[pair] = _mm256_add_epi32(closed[pair], _mm256_srli_epi32(keys, 31));
                }
                items = _mm256_add_epi32(items, _mm256_set1_epi32(LANES as i32));
                first += LANES;
            }
            self.finish_four(stride, least, closed)
        }
    }

    #[inline(always)]
    fn extract(self, word: u64, mask: u64) -> u64 {
        // SAFETY: `self` proves BMI2.
        unsafe { _pext_u64(word, mask) }
    }
}

#[test]
fn it_agrees_with_the_portable_kernel() {
    Avx2::<true>::detect().into_iter().for_each(super::portable::assert_agrees);
}
