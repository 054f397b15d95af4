//! 256 cells in two NEON registers, which every 64-bit ARM processor has.

use std::arch::aarch64::*;
use std::mem::transmute;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use super::lanes::{Lanes, methods, operators};
use super::logic::{Logic, Task};

/// The first four lanes, and the last four.
#[derive(Clone, Copy)]
struct Neon(uint32x4_t, uint32x4_t);

#[inline(never)]
pub fn with_neon<T: Task>(task: T, logic: &impl Logic) -> T::Output {
    task.run::<Neon>(logic)
}

macro_rules! neon {
    ($body:expr) => {
        // SAFETY: NEON is part of the architecture, and any bytes are both a valid vector and a
        // valid array of lanes.
        unsafe { $body }
    };
}

/// Applies an instruction to the first registers of its operands, and to the second.
macro_rules! each {
    ($instruction:expr, $($operand:expr),+) => {
        neon!(Neon($instruction($($operand.0),+), $instruction($($operand.1),+)))
    };
}

/// The same for an instruction on 64-bit lanes.
macro_rules! each_wide {
    ($instruction:expr, $operand:expr) => {
        neon!(Neon(
            vreinterpretq_u32_u64($instruction(vreinterpretq_u64_u32($operand.0))),
            vreinterpretq_u32_u64($instruction(vreinterpretq_u64_u32($operand.1))),
        ))
    };
}

operators! { Neon,
    BitAnd bitand |a, b| each!(vandq_u32, a, b);
    BitOr bitor |a, b| each!(vorrq_u32, a, b);
    BitXor bitxor |a, b| each!(veorq_u32, a, b);
}

impl Neon {
    /// A bit for each lane, whose own bits must be all set or all clear.
    #[inline(always)]
    fn mask(self) -> u8 {
        let bits = self & Neon::load(&[1, 2, 4, 8, 16, 32, 64, 128]);
        neon!(vaddvq_u32(vorrq_u32(bits.0, bits.1))) as u8
    }
}

impl Lanes for Neon {
    methods! {
        fn load(lanes: &[u32; 8]) -> Self = {
            let [first, second] = neon!(transmute::<[u32; 8], [uint32x4_t; 2]>(*lanes));
            Neon(first, second)
        };
        fn store(self) -> [u32; 8] =
            neon!(transmute::<[uint32x4_t; 2], [u32; 8]>([self.0, self.1]));
        fn splat(lane: u32) -> Self = neon!(Neon(vdupq_n_u32(lane), vdupq_n_u32(lane)));
        fn west(self, beyond: Self) -> Self = {
            let shifted = each!(vshlq_n_u32::<1>, self);
            each!(vsriq_n_u32::<31>, shifted, beyond)
        };
        fn east(self, beyond: Self) -> Self = {
            let shifted = each!(vshrq_n_u32::<1>, self);
            each!(vsliq_n_u32::<31>, shifted, beyond)
        };
        fn with_first(self, other: Self) -> Self =
            neon!(Neon(vcopyq_laneq_u32::<0, 0>(self.0, other.0), self.1));
        fn preceded_by(self, before: Self) -> Self =
            each!(vextq_u32::<3>, Neon(before.1, self.0), self);
        fn followed_by(self, after: Self) -> Self =
            each!(vextq_u32::<1>, self, Neon(self.1, after.0));
        fn occupied(self) -> u8 = each!(vtstq_u32, self, self).mask();
        fn plus(self, other: Self) -> Self = each!(vaddq_u32, self, other);
        fn minus(self, other: Self) -> Self = each!(vsubq_u32, self, other);
        fn signs(self) -> u8 = each!(vtstq_u32, self, Self::splat(1 << 31)).mask();
        fn wide_west(self) -> Self = each_wide!(vshlq_n_u64::<1>, self);
        fn wide_east(self) -> Self = each_wide!(vshrq_n_u64::<1>, self);
        fn wide_rotate_forward(self) -> Self = each!(vextq_u32::<2>, Neon(self.1, self.0), self);
        fn wide_rotate_back(self) -> Self = each!(vextq_u32::<2>, self, Neon(self.1, self.0));
    }

    #[inline(never)]
    fn apart(work: impl FnOnce()) {
        work();
    }
}

#[test]
fn each_operation_agrees_with_the_portable_one() {
    fn results<V: Lanes>(a: &[u32; 8], b: &[u32; 8]) -> ([[u32; 8]; 16], [u8; 2]) {
        let (lane, a, b) = (a[0], V::load(a), V::load(b));
        // What a wide shift brings in at the end of a wide lane is not specified.
        let without = |low: u32, high: u32| !V::load(&std::array::from_fn(|i| [low, high][i % 2]));
        let vectors = [
            a & b,
            a | b,
            a ^ b,
            !a,
            V::splat(lane),
            a.west(b),
            a.east(b),
            a.with_first(b),
            a.preceded_by(b),
            a.followed_by(b),
            a.plus(b),
            a.minus(b),
            a.wide_west() & without(1, 0),
            a.wide_east() & without(0, 1 << 31),
            a.wide_rotate_forward(),
            a.wide_rotate_back(),
        ];
        (vectors.map(V::store), [a.occupied(), a.signs()])
    }
    let mut rng = crate::base::rng::Rng::new(1);
    for _ in 0..1000 {
        let mut lane = |()| rng.next_u64() as u32 * rng.below(4).min(1) as u32;
        let (a, b) = ([(); 8].map(&mut lane), [(); 8].map(&mut lane));
        assert_eq!(results::<Neon>(&a, &b), results::<super::lanes::Portable>(&a, &b));
    }
}
