//! The kernel for any processor, in plain loops over [`LANES`] words that a compiler can vectorize.

use super::interface::{Band, ItemCounts, Kernel, LANES, Vector};
use crate::cover::bits::ones;

#[derive(Clone, Copy)]
pub struct Portable;

impl Kernel for Portable {
    const HAS_EXTRACT: bool = false;
    const WORD_COST: usize = 4;

    type Vector = [u64; LANES];

    #[inline(always)]
    fn vector(self, words: [u64; LANES]) -> Self::Vector {
        words
    }

    #[inline(always)]
    fn count_items(
        self,
        planes: &[u64],
        stride: usize,
        live: &[u64],
        band: impl Band,
    ) -> ItemCounts {
        let (mut open, mut least) = (0, u64::MAX);
        for first in (0..stride).step_by(LANES) {
            let mut counts = [0; LANES];
            for word in band(first) {
                let sets = &planes[word * stride + first..][..LANES];
                for lane in 0..LANES {
                    counts[lane] += u64::from((sets[lane] & live[word]).count_ones());
                }
            }
            for (lane, count) in counts.into_iter().enumerate() {
                open += usize::from(count > 0);
                least = least.min(count.wrapping_sub(1) << 16 | (first + lane) as u64);
            }
        }
        ItemCounts::new(open, least)
    }

    #[inline(always)]
    fn extract(self, word: u64, mask: u64) -> u64 {
        ones(word & mask)
            .fold(0, |packed, bit| packed | 1 << (mask & ((1 << bit) - 1)).count_ones())
    }
}

impl Vector for [u64; LANES] {
    #[inline(always)]
    fn words(self) -> [u64; LANES] {
        self
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        [self[0] & other[0], self[1] & other[1], self[2] & other[2], self[3] & other[3]]
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        [self[0] | other[0], self[1] | other[1], self[2] | other[2], self[3] | other[3]]
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        [self[0] ^ other[0], self[1] ^ other[1], self[2] ^ other[2], self[3] ^ other[3]]
    }

    #[inline(always)]
    fn left(self, bits: u32) -> Self {
        [self[0] << bits, self[1] << bits, self[2] << bits, self[3] << bits]
    }

    #[inline(always)]
    fn right(self, bits: u32) -> Self {
        [self[0] >> bits, self[1] >> bits, self[2] >> bits, self[3] >> bits]
    }
}

/// Holds another kernel equal to this one, on random tables.
#[cfg(all(test, any(target_arch = "x86_64", target_arch = "aarch64")))]
pub fn assert_agrees(fast: impl Kernel) {
    let mut rng = crate::base::rng::Rng::new(1);
    for (words, stride, thinning) in
        (1..70).map(|words| (words, LANES * (1 + words % 7), words % 9))
    {
        let mut sparse = |thinning| (0..thinning).fold(u64::MAX, |word, _| word & rng.next_u64());
        let mut planes: Vec<_> = (0..words * stride).map(|_| sparse(thinning)).collect();
        let live: Vec<_> = (0..words).map(|_| sparse(thinning / 2)).collect();
        planes[0] = u64::MAX;
        for cut in [0, 3] {
            let band = |first: usize| match (first * cut % words) / 2 {
                _ if cut > 0 && first % 5 == 3 => 0..0,
                start => start..words - (first + 1) * cut % words / 2,
            };
            for (at, set) in planes.iter_mut().enumerate() {
                if !band(at % stride / LANES * LANES).contains(&(at / stride)) {
                    *set = 0;
                }
            }
            let expected = Portable.count_items(&planes, stride, &live, band);
            let counts = fast.count_items(&planes, stride, &live, band);
            assert!(counts == expected || (counts.open, expected.open) == (0, 0), "{words} words");
            let lives = Vec::from_iter(
                (0..4).flat_map(|set| live.iter().map(move |word| word << (20 * set))),
            );
            for (counts, live) in
                fast.count_four(&planes, stride, &lives, band).iter().zip(lives.chunks(words))
            {
                let expected = Portable.count_items(&planes, stride, live, band);
                assert!(
                    *counts == expected || (counts.open, expected.open) == (0, 0),
                    "{words} words"
                );
            }
        }
        assert_eq!(fast.extract(planes[1], live[0]), Portable.extract(planes[1], live[0]));
    }
}
