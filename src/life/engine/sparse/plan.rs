//! What happens between epochs: tiles are woken and put to sleep.

use std::hint::select_unpredictable;

use anyhow::Result;

use super::change::{Change, ITSELF};
use super::tiles::{MANY, MIN_EPOCH, Tiles};
use crate::life::cells::block::{Block, Place, bits};
use crate::life::cells::geometry::past_the_plane;
use crate::life::engine::kernel::Circuit;

const MAX_EPOCH: u32 = 32;
/// If one tile in this many is awake, it is quicker to compare all their flags than to follow
/// links.
const DENSE: usize = 64;

/// A tile that is needed has no 64-bit coordinates.
pub struct OffThePlane;

impl Tiles {
    /// Starts the next epoch. The last one has marked the tiles that its changes reach.
    pub(super) fn plan(&mut self) -> Result<()> {
        let before = self.awake.len();
        let changed = self.reach_further().map_err(|OffThePlane| self.start_afresh())?;
        self.is_wanted[0] = false;
        if self.places.len() <= DENSE * before {
            self.follow_flags();
        } else {
            self.follow_links();
        }

        if self.places.len() > self.cleanup_threshold {
            self.drop_empty();
        }
        // The tiles were woken for the old margin. The new one is what this epoch will look for.
        self.credit = self.margin;
        // Doubling the margin about doubles the tiles that are woken for nothing, and halves the
        // planning, which costs about one step of Conway's rule for each tile.
        let waste = (before - changed) * self.margin as usize * Circuit::of(&self.rule, 0).cost();
        if before >= 32 && waste < before {
            self.margin = (self.margin * 2).min(MAX_EPOCH);
        } else if waste > before * 4 {
            self.margin = (self.margin / 2).max(MIN_EPOCH);
        }
        Ok(())
    }

    /// An edit is a change like any other, except that the next generation cannot be compared
    /// with the one before it. If it has to be, the edit is carried into the next epoch.
    pub(super) fn wake_around_edits(&mut self) -> Result<()> {
        for position in 0..self.edits.len() {
            let (tile, change) = (self.edits[position].0 as usize, self.edits[position].1);
            let outcome = if self.has_seam() && self.is_near_seam(tile) {
                self.want_across_seam(tile)
            } else {
                self.want_around(tile, change)
            };
            outcome.map_err(|OffThePlane| self.start_afresh())?;
        }
        self.edits.clear();
        if self.credit > 1 {
            self.awake.iter().for_each(|&tile| self.is_wanted[tile as usize] = false);
        }
        Ok(())
    }

    /// Forgets a half-made plan, so that the cells can still be read, edited and moved.
    #[cold]
    fn start_afresh(&mut self) -> anyhow::Error {
        *self = Tiles::new(self.block_map(), self.rule.clone(), self.generation);
        past_the_plane()
    }

    /// Follows the changes to where no link leads: to tiles that are absent, and across a seam.
    /// Returns how many tiles changed.
    fn reach_further(&mut self) -> Result<usize, OffThePlane> {
        let (has_seam, mut changed) = (self.has_seam(), 0);
        for position in 0..self.changes.len() {
            let (tile, change) = (self.awake[position] as usize, self.changes[position]);
            changed += usize::from(change.reaches(ITSELF));
            if has_seam && change.reaches(ITSELF) && self.is_near_seam(tile) {
                self.want_across_seam(tile)?;
            } else if change.0 & self.absent[tile] != 0 {
                self.want_around(tile, Change(change.0 & self.absent[tile]))?;
            }
        }
        Ok(changed)
    }

    /// Makes and wakes what a change reaches, and keeps it awake for the next epoch.
    #[inline(never)]
    fn want_around(&mut self, tile: usize, change: Change) -> Result<(), OffThePlane> {
        for direction in bits(change.0.into()) {
            match self.around(tile)[direction] {
                0 => self
                    .beside(self.places[tile], direction)
                    .map_or(Ok(()), |place| self.want_at(place))?,
                neighbor => self.want(neighbor as usize),
            }
        }
        Ok(())
    }

    pub(super) fn want_at(&mut self, place: Place) -> Result<(), OffThePlane> {
        if !place.is_in_plane() {
            return Err(OffThePlane);
        }
        let tile = self.tile_at(place);
        self.want(tile);
        Ok(())
    }

    fn want(&mut self, tile: usize) {
        self.wake(tile);
        self.is_wanted[tile] = true;
    }

    pub(super) fn wake(&mut self, tile: usize) {
        if !self.is_awake[tile] {
            self.toggle(tile);
            self.awake.push(tile as u32);
            self.is_in_columns = false;
        }
    }

    /// Wakes a tile or puts it to sleep, and leaves the list to the caller.
    fn toggle(&mut self, tile: usize) {
        self.is_awake[tile] ^= true;
        let populations = Block::populations(self.planes.each_ref().map(|plane| &plane[tile]));
        for (resting, population) in self.resting.iter_mut().zip(populations) {
            let (more, fewer) = (*resting + population, resting.wrapping_sub(population));
            *resting = select_unpredictable(self.is_awake[tile], fewer, more);
        }
    }

    /// Makes the wanted tiles the awake ones, by comparing their flags eight at a time.
    fn follow_flags(&mut self) {
        let (count, before) = (self.places.len(), self.awake.len());
        for first in (0..count).step_by(8) {
            let word = |flags: &[bool]| {
                u64::from_le_bytes(std::array::from_fn(|i| flags[first..first + 8][i].into()))
            };
            let mut differing = word(&self.is_wanted) ^ word(&self.is_awake);
            self.is_wanted[first..first + 8].fill(false);
            while differing != 0 {
                let tile = first + differing.trailing_zeros() as usize / 8;
                differing &= differing - 1;
                // A tile that has just gone to sleep is listed twice, and both are dropped below.
                self.awake.push(tile as u32);
            }
        }
        if self.awake.len() > before {
            // In a loop of their own, the tiles are fetched from the cache or the memory side by side.
            for position in before..self.awake.len() {
                self.toggle(self.awake[position] as usize);
            }
            self.is_in_columns = false;
            if self.awake.len() >= MANY && self.awake.len() > count / 16 {
                self.list_all_in_order();
            }

            self.unlist_sleepers();
        }
    }

    /// The same, by looking only at the awake tiles and their neighbours.
    fn follow_links(&mut self) {
        for position in 0..self.awake.len() {
            for neighbor in self.links[self.awake[position] as usize].map(|link| link as usize) {
                if self.is_wanted[neighbor] & !self.is_awake[neighbor] {
                    self.wake(neighbor);
                }
            }
        }
        for position in 0..self.awake.len() {
            let tile = self.awake[position] as usize;
            if !std::mem::take(&mut self.is_wanted[tile]) {
                self.toggle(tile);
            }
        }
        self.unlist_sleepers();
    }

    /// As `retain`, without its branch.
    fn unlist_sleepers(&mut self) {
        let (awake, is_awake, mut kept) = (&mut self.awake[..], &self.is_awake[..], 0);
        for position in 0..awake.len() {
            awake[kept] = awake[position];
            kept += usize::from(is_awake[awake[position] as usize]);
        }
        self.awake.truncate(kept);
    }
}
