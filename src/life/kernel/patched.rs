//! The logic of rules that are B/S but for a few arrangements of neighbours.

use std::hint::black_box;

use super::lanes::Lanes;
use super::logic::{Logic, Row, column_index, columns};
use super::totalistic::{Counts, Totalistic};
use crate::life::block::bits;
use crate::life::rule::{CENTRE, ENTRIES, Table};

/// The nearest B/S rule, and the arrangements whose results are then flipped.
#[derive(Clone)]
pub struct Patched {
    base: Totalistic,
    patches: Vec<Patch>,
}

/// The exceptions for one state of the cell and one count, from 1 to 7.
#[derive(Clone)]
struct Patch {
    /// For the cell and the count's three low bits: all ones where the bit has to be 0.
    unless: [u32; 4],
    /// Once the count is known, an arrangement is told by its live neighbours or by its dead ones,
    /// whichever are fewer.
    by_dead: bool,
    /// Whether there are four of those. Fewer are repeated to make three.
    has_four: bool,
    /// Those neighbours, as indices of `columns`.
    arrangements: Vec<[usize; 4]>,
}

impl Patched {
    pub fn new(table: &Table) -> Patched {
        let (mut totals, mut patches) = ([[false; 9]; 2], Vec::new());
        for (cell, count) in (0..2).flat_map(|cell| (0..9).map(move |count| (cell, count))) {
            let class = (0..ENTRIES).filter(|i| {
                i & CENTRE == cell * CENTRE && (i & !CENTRE).count_ones() as usize == count
            });
            let (alive, dead): (Vec<usize>, Vec<usize>) = class.partition(|&i| table[i]);
            totals[cell][count] = alive.len() > dead.len();
            let telling = |i: usize| {
                let telling = (if count > 4 { !i } else { i }) & (ENTRIES - 1) & !CENTRE;
                let neighbours: Vec<_> = bits(telling as u32).map(column_index).collect();
                std::array::from_fn(|n| neighbours[n % neighbours.len()])
            };
            let arrangements: Vec<_> =
                (if totals[cell][count] { dead } else { alive }).into_iter().map(telling).collect();
            if !arrangements.is_empty() {
                let unless = [cell, count & 1, count & 2, count & 4]
                    .map(|bit| if bit == 0 { u32::MAX } else { 0 });
                patches.push(Patch {
                    unless,
                    by_dead: count > 4,
                    has_four: count == 4,
                    arrangements,
                });
            }
        }
        Patched { base: Totalistic::new(totals), patches }
    }

    /// In the time of a diagram's nodes.
    pub fn cost(&self) -> usize {
        6 + self.patches.iter().map(|patch| 2 + patch.arrangements.len()).sum::<usize>()
    }
}

impl Patch {
    /// The cells that have one of the arrangements, if they have the count.
    #[inline(always)]
    fn find<V: Lanes, const TELLING: usize, const DEAD: bool>(&self, cells: &[V; 18]) -> [V; 4] {
        let mut found = [V::splat(0); 4];
        for arrangement in &self.arrangements {
            let mut all = [V::splat(u32::MAX); 4];
            for &neighbour in &arrangement[..TELLING] {
                for (all, &cells) in all.iter_mut().zip(&cells[neighbour..neighbour + 4]) {
                    *all = *all & if DEAD { !cells } else { cells };
                }
            }
            for (found, all) in found.iter_mut().zip(all) {
                *found = *found | all;
            }
        }
        found
    }
}

impl Logic for Patched {
    #[inline(always)]
    fn next<V: Lanes>(&self, rows: &[Row<V>; 6]) -> [V; 4] {
        // Left to itself, the compiler spills these and then copies them into place.
        let cells = columns(rows);
        let cells = black_box(&cells);
        let counts = Counts::of(rows);
        let counts = black_box(&counts);
        let mut next = self.base.decide(counts);
        for patch in &self.patches {
            let found = if patch.has_four {
                patch.find::<V, 4, false>(cells)
            } else if patch.by_dead {
                patch.find::<V, 3, true>(cells)
            } else {
                patch.find::<V, 3, false>(cells)
            };
            for (i, mut found) in found.into_iter().enumerate() {
                let facts = [counts.cell[i], counts.ones[i], counts.twos[i], counts.fours[i]];
                for (fact, unless) in facts.into_iter().zip(patch.unless) {
                    found = found & (fact ^ V::splat(unless));
                }
                next[i] = next[i] ^ found;
            }
        }
        next
    }
}
