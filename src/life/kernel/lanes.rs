//! 256 cells in a vector: with AVX2, or as an array for the compiler to vectorise as it can.

use std::ops::{BitAnd, BitOr, BitXor, Not};

/// Eight 32-bit lanes, which the `wide_` methods see as four 64-bit ones, low half first.
pub trait Lanes:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
    fn load(lanes: &[u32; 8]) -> Self;
    fn store(self) -> [u32; 8];
    fn splat(lane: u32) -> Self;
    /// Each cell's western neighbour, where `beyond` holds the 32 columns to the west.
    fn west(self, beyond: Self) -> Self;
    fn east(self, beyond: Self) -> Self;
    /// These lanes, with the first taken from `other`.
    fn with_first(self, other: Self) -> Self;
    fn with_last(self, other: Self) -> Self;
    /// Each lane moved to the next, and the last to the first.
    fn rotate_forward(self) -> Self;
    fn rotate_back(self) -> Self;
    /// A bit for each lane that is not zero.
    fn occupied(self) -> u8;
    fn wide_west(self) -> Self;
    fn wide_east(self) -> Self;
    fn wide_rotate_forward(self) -> Self;
    fn wide_rotate_back(self) -> Self;
    /// Runs a large piece of code that is compiled once for this processor, and not into each task.
    fn apart(work: impl FnOnce());
}

#[derive(Clone, Copy)]
pub struct Portable([u32; 8]);

impl Portable {
    #[inline(always)]
    fn each(lane: impl FnMut(usize) -> u32) -> Portable {
        Portable(std::array::from_fn(lane))
    }
}

macro_rules! operators {
    ($vector:ty, $($operator:ident $method:ident |$a:ident, $b:ident| $body:expr;)*) => {
        $(impl $operator for $vector {
            type Output = Self;

            #[inline(always)]
            fn $method(self, $b: Self) -> Self {
                let $a = self;
                $body
            }
        })*

        impl Not for $vector {
            type Output = Self;

            #[inline(always)]
            fn not(self) -> Self {
                self ^ Self::splat(u32::MAX)
            }
        }
    };
}

operators! { Portable,
    BitAnd bitand |a, b| Portable::each(|i| a.0[i] & b.0[i]);
    BitOr bitor |a, b| Portable::each(|i| a.0[i] | b.0[i]);
    BitXor bitxor |a, b| Portable::each(|i| a.0[i] ^ b.0[i]);
}

/// Writes the methods of `Lanes`, all of which must be inlined to be compiled for their caller's processor.
macro_rules! methods {
    ($(fn $name:ident($($parameters:tt)*) -> $result:ty = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name($($parameters)*) -> $result {
            $body
        }
    )*};
}

impl Lanes for Portable {
    methods! {
        fn load(lanes: &[u32; 8]) -> Self = Portable(*lanes);
        fn store(self) -> [u32; 8] = self.0;
        fn splat(lane: u32) -> Self = Portable([lane; 8]);
        fn west(self, beyond: Self) -> Self = Self::each(|i| self.0[i] << 1 | beyond.0[i] >> 31);
        fn east(self, beyond: Self) -> Self = Self::each(|i| self.0[i] >> 1 | beyond.0[i] << 31);
        fn with_first(self, other: Self) -> Self = Self::each(|i| if i == 0 { other.0[i] } else { self.0[i] });
        fn with_last(self, other: Self) -> Self = Self::each(|i| if i == 7 { other.0[i] } else { self.0[i] });
        fn rotate_forward(self) -> Self = Self::each(|i| self.0[(i + 7) % 8]);
        fn rotate_back(self) -> Self = Self::each(|i| self.0[(i + 1) % 8]);
        fn occupied(self) -> u8 = (0..8).fold(0, |lanes, i| lanes | u8::from(self.0[i] != 0) << i);
        fn wide_west(self) -> Self = self.west(self.rotate_forward());
        fn wide_east(self) -> Self = self.east(self.rotate_back());
        fn wide_rotate_forward(self) -> Self = Self::each(|i| self.0[(i + 6) % 8]);
        fn wide_rotate_back(self) -> Self = Self::each(|i| self.0[(i + 2) % 8]);
    }

    #[inline(never)]
    fn apart(work: impl FnOnce()) {
        work();
    }
}

#[cfg(target_arch = "x86_64")]
pub use self::avx2::with_avx2;

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use super::*;
    use crate::life::kernel::{Logic, Task};

    /// Private, so that it can only be used under `with_avx2`.
    #[derive(Clone, Copy)]
    struct Avx2(__m256i);

    #[target_feature(enable = "avx2,popcnt")]
    pub fn with_avx2<T: Task>(task: T, logic: &impl Logic) -> T::Output {
        task.run::<Avx2>(logic)
    }

    #[inline(never)]
    #[target_feature(enable = "avx2")]
    fn apart(work: impl FnOnce()) {
        work();
    }

    macro_rules! avx2 {
        ($body:expr) => {
            // SAFETY: this type is named only by `with_avx2`, which cannot be called without AVX2,
            // and any 32 bytes are both a valid vector and a valid array of lanes.
            unsafe { $body }
        };
    }

    operators! { Avx2,
        BitAnd bitand |a, b| avx2!(Avx2(_mm256_and_si256(a.0, b.0)));
        BitOr bitor |a, b| avx2!(Avx2(_mm256_or_si256(a.0, b.0)));
        BitXor bitxor |a, b| avx2!(Avx2(_mm256_xor_si256(a.0, b.0)));
    }

    impl Lanes for Avx2 {
        methods! {
            fn load(lanes: &[u32; 8]) -> Self = avx2!(Avx2(transmute::<[u32; 8], __m256i>(*lanes)));
            fn store(self) -> [u32; 8] = avx2!(transmute::<__m256i, [u32; 8]>(self.0));
            fn splat(lane: u32) -> Self = avx2!(Avx2(_mm256_set1_epi32(lane as i32)));
            fn west(self, beyond: Self) -> Self =
                avx2!(Avx2(_mm256_slli_epi32::<1>(self.0)) | Avx2(_mm256_srli_epi32::<31>(beyond.0)));
            fn east(self, beyond: Self) -> Self =
                avx2!(Avx2(_mm256_srli_epi32::<1>(self.0)) | Avx2(_mm256_slli_epi32::<31>(beyond.0)));
            fn with_first(self, other: Self) -> Self = avx2!(Avx2(_mm256_blend_epi32::<0x01>(self.0, other.0)));
            fn with_last(self, other: Self) -> Self = avx2!(Avx2(_mm256_blend_epi32::<0x80>(self.0, other.0)));
            fn rotate_forward(self) -> Self =
                avx2!(Avx2(_mm256_alignr_epi8::<12>(self.0, _mm256_permute2x128_si256::<1>(self.0, self.0))));
            fn rotate_back(self) -> Self =
                avx2!(Avx2(_mm256_alignr_epi8::<4>(_mm256_permute2x128_si256::<1>(self.0, self.0), self.0)));
            fn occupied(self) -> u8 =
                avx2!(!_mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(self.0, _mm256_setzero_si256()))) as u8);
            fn wide_west(self) -> Self = avx2!(Avx2(_mm256_slli_epi64::<1>(self.0)));
            fn wide_east(self) -> Self = avx2!(Avx2(_mm256_srli_epi64::<1>(self.0)));
            fn wide_rotate_forward(self) -> Self = avx2!(Avx2(_mm256_permute4x64_epi64::<0b10_01_00_11>(self.0)));
            fn wide_rotate_back(self) -> Self = avx2!(Avx2(_mm256_permute4x64_epi64::<0b00_11_10_01>(self.0)));
            fn apart(work: impl FnOnce()) -> () = avx2!(apart(work));
        }
    }
}
