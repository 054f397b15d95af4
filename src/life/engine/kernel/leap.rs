//! Stepping a square of 64×64 cells by itself, for several generations.

use super::circuit::Circuit;
use super::lanes::Lanes;
use super::logic::{Logic, Row, Task};
use crate::life::cells::block::Block;
use crate::life::rule::Rule;

/// The middle of 2×2 blocks after at most 16 generations, which is HashLife's base case.
pub fn leap(rule: &Rule, generation: u64, group: [&Block; 4], generations: u32) -> Block {
    let mut square = Square::new(group);
    square.advance(rule, generation, generations);
    square.middle()
}

/// 64×64 cells. Vector i holds rows i, i + 16, i + 32 and i + 48, in 64-bit lanes.
#[derive(Clone, PartialEq)]
#[repr(align(32))]
pub struct Square([[u32; 8]; 16]);

impl Square {
    #[inline]
    pub fn new([nw, ne, sw, se]: [&Block; 4]) -> Square {
        Square(std::array::from_fn(|y| {
            let low = y + 16;
            [
                nw.row(y),
                ne.row(y),
                nw.row(low),
                ne.row(low),
                sw.row(y),
                se.row(y),
                sw.row(low),
                se.row(low),
            ]
        }))
    }

    /// Runs some generations. The edges go wrong, by one more cell in each.
    #[inline]
    pub fn advance(&mut self, rule: &Rule, generation: u64, generations: u32) {
        if rule.alternates() {
            for i in 0..generations {
                Circuit::of(rule, generation + u64::from(i))
                    .run(Leap { square: self, generations: 1 });
            }
        } else {
            Circuit::of(rule, 0).run(Leap { square: self, generations });
        }
    }

    #[inline]
    pub(super) fn middle(&self) -> Block {
        Block::from_rows(|y| {
            let (vector, lane) = (&self.0[y % 16], 2 + 2 * (y / 16));
            vector[lane] >> 16 | vector[lane + 1] << 16
        })
    }
}

/// Steps a square in place. Its edges go wrong, but by only one more cell in each generation.
pub struct Leap<'a> {
    pub square: &'a mut Square,
    pub generations: u32,
}

impl Task for Leap<'_> {
    type Output = ();
    const HAS_CELLS_IN_ROWS: bool = true;

    #[inline(always)]
    fn run<V: Lanes>(self, logic: &impl Logic) {
        #[inline(always)]
        fn row<V: Lanes>(cells: V) -> Row<V> {
            Row::new(cells.wide_west(), cells, cells.wide_east())
        }
        let vectors = &mut self.square.0;
        for _ in 0..self.generations {
            let first = V::load(&vectors[0]);
            let (mut above, mut top) =
                (row(V::load(&vectors[15]).wide_rotate_forward()), row(first));
            for at in [0, 4, 8, 12] {
                let below =
                    row(if at < 12 { V::load(&vectors[at + 4]) } else { first.wide_rotate_back() });
                let (second, third) =
                    (row(V::load(&vectors[at + 1])), row(V::load(&vectors[at + 2])));
                let bottom = row(V::load(&vectors[at + 3]));
                let next = logic.next(&[above, top, second, third, bottom, below]);
                for i in 0..4 {
                    vectors[at + i] = next[i].store();
                }
                (above, top) = (bottom, below);
            }
        }
    }
}
