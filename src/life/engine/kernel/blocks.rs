//! Stepping a block of 32×32 cells among its neighbours.

use super::lanes::{Lanes, Portable};
use super::logic::{Logic, Row, Task};
use crate::life::cells::block::Block;

/// Nine blocks in reading order, wherever their vectors lie.
pub trait Around {
    /// Vector 0 to 3 of block 0 to 8. It is called in the inner loop, so it must be inlined.
    fn vector(&self, block: usize, vector: usize) -> &[u32; 8];
}

impl Around for [&Block; 9] {
    #[inline(always)]
    fn vector(&self, block: usize, vector: usize) -> &[u32; 8] {
        &self[block].0[vector]
    }
}

/// The next generation of the middle one of 3×3 blocks.
///
/// Five rows of sums are made: one for each vector of the block, and one for its rim, which has
/// the row above the block in its last lane and the row below in its first.
#[inline(always)]
pub fn step_block<V: Lanes>(logic: &impl Logic, around: &impl Around) -> [V; 4] {
    #[inline(always)]
    fn row<V: Lanes>(west: V, center: V, east: V) -> Row<V> {
        Row::new(center.west(west), center, center.east(east))
    }
    #[inline(always)]
    fn inner<V: Lanes>(around: &impl Around, i: usize) -> Row<V> {
        row(
            V::load(around.vector(3, i)),
            V::load(around.vector(4, i)),
            V::load(around.vector(5, i)),
        )
    }
    #[inline(always)]
    fn rim<V: Lanes>(around: &impl Around, column: usize) -> V {
        V::load(around.vector(column, 3)).with_first(V::load(around.vector(6 + column, 0)))
    }
    let rim = row(rim::<V>(around, 0), rim(around, 1), rim(around, 2));
    let (first, last) = (inner::<V>(around, 0), inner::<V>(around, 3));
    let (above, below) = (last.wrapped_above(rim), first.wrapped_below(rim));
    logic.next(&[above, first, inner(around, 1), inner(around, 2), last, below])
}

/// Steps blocks that lie one below another. Each passes its last sums to the next, and takes that
/// one's first, so no rim is needed.
pub struct Column<'a, V> {
    /// The block to be stepped, between those to its west and east.
    level: [&'a Block; 3],
    /// The last vector of the block above it, and its own first.
    before: Row<V>,
    first: Row<V>,
}

impl<'a, V: Lanes> Column<'a, V> {
    #[inline(always)]
    pub fn new(north: [&Block; 3], level: [&'a Block; 3]) -> Self {
        Column { level, before: Self::row(north, 3), first: Self::row(level, 0) }
    }

    #[inline(always)]
    fn row([west, block, east]: [&Block; 3], i: usize) -> Row<V> {
        let cells = V::load(&block.0[i]);
        Row::new(cells.west(V::load(&west.0[i])), cells, cells.east(V::load(&east.0[i])))
    }

    /// The next generation of the block. The middle one of `south` then takes its place.
    #[inline(always)]
    pub fn step(&mut self, logic: &impl Logic, south: [&'a Block; 3]) -> [V; 4] {
        let Column { level, before, first } = *self;
        let (last, after) = (Self::row(level, 3), Self::row(south, 0));
        *self = Column { level: south, before: last, first: after };
        let (above, below) = (last.wrapped_above(before), first.wrapped_below(after));
        logic.next(&[above, first, Self::row(level, 1), Self::row(level, 2), last, below])
    }
}

/// A block's four vectors, laid over one another.
#[inline]
pub fn overlaid(block: &Block) -> Portable {
    let [a, b, c, d] = block.0.each_ref().map(Portable::load);
    a | b | c | d
}

/// Stores a block's vectors, and returns the lanes in which they differ from the old ones.
#[inline(always)]
pub fn overwrite<V: Lanes>(target: [&mut [u32; 8]; 4], next: [V; 4]) -> V {
    let mut differing = V::splat(0);
    for (old, next) in target.into_iter().zip(next) {
        differing = differing | (V::load(old) ^ next);
        *old = next.store();
    }
    differing
}

/// `step_block` as a task of its own, for a block whose surroundings had to be pieced together.
pub struct StepBlock<'a>(pub &'a [Block; 9]);

impl Task for StepBlock<'_> {
    type Output = Block;
    const HAS_CELLS_IN_ROWS: bool = true;

    #[inline(always)]
    fn run<V: Lanes>(self, logic: &impl Logic) -> Block {
        let [a, b, c, d] = step_block::<V>(logic, &self.0.each_ref());
        Block([a.store(), b.store(), c.store(), d.store()])
    }
}
