//! Letting threads step a whole epoch without meeting.
//!
//! Threads that share each generation pass the tiles along their borders back and forth, which can
//! cost a third of their time. Here each has a *strip* of whole columns, and its own copies, or
//! *ghosts*, of the awake tiles in the column on either side. It steps those too, as if nothing lay
//! beyond them. That error spreads by one cell a generation, so it does not cross a ghost in an epoch.
//!
//! Ghosts are tiles at the ends of the lists, and the links at the borders lead to them for the time
//! being.

use std::ops::Range;

use super::change::{Change, Margin};
use super::strips::Strips;
use super::sweep::{Strip, Sweep, Watch};
use super::tiles::{Tiles, by_columns};
use super::workers::Workers;
use crate::life::cells::block::{Block, SIDE};
use crate::life::engine::kernel::Circuit;

/// With fewer generations, making the ghosts costs more than it saves.
const MIN_GENERATIONS: u32 = 3;
/// A strip must have so many times as many tiles as its ghosts.
const TILES_PER_GHOST: usize = 6;

/// The links of a tile to its west and to its east.
const WEST: [usize; 3] = [0, 3, 5];
const EAST: [usize; 3] = [2, 4, 7];

impl Tiles {
    /// Steps some generations of the epoch, unless the tiles do not suit strips. The last one
    /// notes its changes if there is a `margin`. It leaves the number of the generation to the caller.
    /// Returns whether it stepped them. If not, no cell has changed, and the caller must step them.
    pub(super) fn step_in_strips(
        &mut self,
        generations: u32,
        margin: Option<Margin>,
        workers: &Workers,
        memory: &mut Strips,
    ) -> bool {
        assert!(generations as usize <= SIDE);
        if generations < MIN_GENERATIONS || self.rule.grid().wraps || self.has_seam() {
            return false;
        }
        if !std::mem::replace(&mut self.is_in_columns, true) {
            self.awake.sort_by_key(|&tile| by_columns(self.places[tile as usize]));
        }
        debug_assert!(self.awake.is_sorted_by_key(|&tile| by_columns(self.places[tile as usize])));
        if memory.shares.len() != workers.threads() {
            memory.share_equally(workers.threads());
        }
        let Some(cuts) = self.cut(&memory.shares) else {
            // Shares adapt only when strips are stepped, so uneven ones could fail here for ever.
            memory.share_equally(workers.threads());
            return false;
        };
        let (count, awake) = (self.places.len(), self.awake.len());
        memory.ghost_of.resize(count, 0);
        let strips = Vec::from_iter(cuts.into_iter().map(|[west, own, east]| {
            let first = self.awake.len();
            self.add_ghosts(west, WEST, EAST, memory);
            self.add_ghosts(east, EAST, WEST, memory);
            Strip { own, ghosts: first..self.awake.len() }
        }));
        self.divert_links(memory);
        let flags = self.is_wanted.len();
        self.is_wanted.resize(flags.max(self.links.len()), false);
        self.changes.resize(self.awake.len(), Change::default());

        let circuits = [0, 1].map(|later| Circuit::of(&self.rule, self.generation + later));
        let [even, odd] = &mut self.planes;
        let planes: [&mut [Block]; 2] =
            if self.generation.is_multiple_of(2) { [even, odd] } else { [odd, even] };
        let (changes, is_wanted) = (&mut self.changes, &mut self.is_wanted);
        let watch = margin.map(|margin| Watch { margin, changes, is_wanted });
        // SAFETY: `awake` lists each tile and ghost once, and it and `links` name only those that
        // exist. The strips are ranges of columns, so the only awake tiles of another strip that a tile
        // touches are in the next column, and its links to those now lead to its own strip's ghosts.
        // A ghost's links lead to its strip, to that strip's ghosts, or to tiles that sleep.
        let seconds = unsafe {
            Sweep::new(planes, &self.links, &self.awake, generations, watch)
                .run_in_strips(circuits, &strips, workers)
        };
        memory.adapt(&strips, &seconds);

        self.divert_links(memory);
        for (tile, link, ghost) in memory.diverted.drain(..) {
            let original = self.links[tile as usize][link];
            self.is_wanted[original as usize] |= self.is_wanted[ghost as usize];
        }
        self.is_wanted.truncate(flags);
        self.is_wanted[count..].fill(false);
        self.planes.iter_mut().for_each(|plane| plane.truncate(count));
        self.links.truncate(count);
        self.awake.truncate(awake);
        self.changes.truncate(awake);
        true
    }

    /// For each share, the positions in `awake` of the column to the west of its strip, of the strip,
    /// and of the column to its east. None if a strip would be too narrow.
    fn cut(&self, shares: &[f64]) -> Option<Vec<[Range<usize>; 3]>> {
        let x = |&tile: &u32| self.places[tile as usize].x;
        let start_of = |column: i64| self.awake.partition_point(|tile| x(tile) < column);
        let (mut cuts, mut sum, mut start) = (Vec::new(), 0.0, 0);
        for (number, share) in (1..).zip(shares) {
            sum += share;
            let next = self
                .awake
                .get((sum * self.awake.len() as f64) as usize)
                .filter(|_| number < shares.len());
            let end = next.map_or(self.awake.len(), |tile| start_of(x(tile)));
            let own = &self.awake[start..end];
            let west = start_of(x(own.first()?) - 1)..start;
            let east = end..start_of(x(own.last()?) + 2);
            if own.len() < TILES_PER_GHOST * (west.len() + east.len()) {
                return None;
            }
            cuts.push([west, start..end, east]);
            start = end;
        }
        Some(cuts)
    }

    /// Makes ghosts of one column's awake tiles, and lists the links that are to lead to them. Their
    /// `outward` links point away from the strip that they serve.
    fn add_ghosts(
        &mut self,
        positions: Range<usize>,
        outward: [usize; 3],
        inward: [usize; 3],
        memory: &mut Strips,
    ) {
        let (first, now) = (self.links.len() as u32, self.now());
        for (&tile, ghost) in self.awake[positions.clone()].iter().zip(first..) {
            memory.ghost_of[tile as usize] = ghost;
        }
        for (position, ghost) in positions.clone().zip(first..) {
            let tile = self.awake[position] as usize;
            let mut links = self.links[tile].map(|link| match memory.ghost_of[link as usize] {
                0 => link,
                ghost => ghost,
            });
            outward.into_iter().for_each(|link| links[link] = 0);
            let served = inward.into_iter().filter(|&link| self.is_awake[links[link] as usize]);
            memory.diverted.extend(served.map(|link| (links[link], 7 - link, ghost)));
            let cells = self.planes[now][tile];
            self.planes.iter_mut().for_each(|plane| plane.push(cells));
            self.links.push(links);
            self.awake.push(ghost);
        }
        self.awake[positions].iter().for_each(|&tile| memory.ghost_of[tile as usize] = 0);
    }

    /// Swaps each listed link with its other destination, so a second call undoes the first.
    fn divert_links(&mut self, memory: &mut Strips) {
        for (tile, link, other) in &mut memory.diverted {
            std::mem::swap(&mut self.links[*tile as usize][*link], other);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::rng::Rng;
    use crate::life::cells::block::{Place, SetOp};
    use crate::life::cells::random;
    use crate::life::rule::Rule;

    /// In `B2/S` epochs are long and errors spread at the speed of light, and `B03/S23` alternates.
    #[test]
    fn strips_step_as_one_thread_does() {
        let rng = &mut Rng::new(1);
        let rules = ["B3/S23", "B2/S", "B03/S23", "B3/S12345", "B36/S23:P4096,128"];
        for (seed, rule) in (0..10).zip(rules.iter().cycle()) {
            let soup = random::rectangle(1600, 60, [0.4, 0.1][seed as usize % 2], seed).unwrap();
            let mut plain = Tiles::new(soup, Rule::parse(rule).unwrap(), 0);
            let (mut shared, mut workers, mut strips) = (plain.clone(), None, Strips::default());
            Workers::adjust(&mut workers, 2 + seed as usize % 2, 1 << 20, 1 << 20);
            for _ in 0..12 {
                shared.wake_around_edits().unwrap();
                let most = [5, 32, 32][rng.below(3) as usize];
                shared.run_shared(most, workers.as_ref().unwrap(), &mut strips).unwrap();
                plain.advance(shared.generation - plain.generation).unwrap();
                assert!(shared.block_map() == plain.block_map(), "seed {seed}");
                assert_eq!(shared.load(), plain.load(), "seed {seed}");
                let (place, speck) =
                    (Place { x: rng.below(16) as i64, y: 0 }, Block::from_rows(|_| 7));
                if rng.below(3) == 0 {
                    shared.edit(SetOp::Union, place, &speck);
                    plain.edit(SetOp::Union, place, &speck);
                }
            }
            assert!(!strips.ghost_of.is_empty(), "seed {seed} never had strips");
        }
    }
}
