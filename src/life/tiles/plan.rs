//! What happens between epochs: tiles are made, woken, put to sleep and dropped.

use anyhow::Result;

use super::sweep::Change;
use super::{DIRECTIONS, Tiles};
use crate::life::block::{Block, Place, bits};
use crate::life::geometry::past_the_plane;

/// Margins are multiples of the four rows that share a lane, and reach no farther than one tile.
pub const SHORTEST_EPOCH: u32 = 4;
const LONGEST_EPOCH: u32 = 32;
/// From this many tiles on, it pays to visit them in the order in which they lie in memory.
const MANY: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Asleep,
    Awake,
    /// Awake, and needed in the next epoch as well.
    Wanted,
}

/// A tile that is needed has no 64-bit coordinates.
pub struct OffThePlane;

/// How many tiles there may be before the next clearing, given how many the last one kept.
pub fn crowded(kept: usize) -> usize {
    kept + kept / 2 + 128
}

impl Tiles {
    /// Starts the next epoch, from the changes that the last one ended with.
    pub(super) fn plan(&mut self) -> Result<()> {
        let before = self.awake.len();
        let mut changed = 0;
        let mut outcome = Ok(());
        for position in 0..before {
            let change = self.changes[position];
            if change.is_some() {
                changed += 1;
                outcome = outcome.and(self.wake_around(self.awake[position] as usize, change));
            }
        }
        outcome.map_err(|OffThePlane| self.start_afresh())?;
        self.dismiss_unwanted();
        if self.places.len() > self.crowded {
            self.drop_empty();
        }
        if self.awake.len() >= MANY && self.awake.len() > self.places.len() / 16 {
            self.awake.clear();
            let tiles = (0..).zip(&self.states).filter(|(_, state)| **state != State::Asleep);
            self.awake.extend(tiles.map(|(tile, _)| tile));
        }
        // The tiles were woken for the old margin. The new one is what this epoch will look for.
        self.credit = self.margin;
        // Doubling the margin about doubles the tiles that are woken for nothing, and halves the
        // planning, which costs a step and a half for each tile.
        let waste = (before - changed) * self.margin as usize;
        if before >= 32 && waste * 4 < before * 3 {
            self.margin = (self.margin * 2).min(LONGEST_EPOCH);
        } else if waste > before * 2 {
            self.margin = (self.margin / 2).max(SHORTEST_EPOCH);
        }
        Ok(())
    }

    /// An edit is a change like any other, except that the next generation cannot be compared
    /// with the one before it. If it has to be, the edit is carried into the next epoch.
    pub(super) fn wake_around_edits(&mut self) -> Result<()> {
        let mut edits = std::mem::take(&mut self.edits);
        let margin = self.margin.max(self.credit.next_multiple_of(SHORTEST_EPOCH));
        let outcome = edits.blocks().try_for_each(|(place, cells)| {
            self.wake_around(self.index[&place] as usize, Change::of(cells, margin))
        });
        outcome.map_err(|OffThePlane| self.start_afresh())?;
        edits.clear();
        self.edits = edits;
        if self.credit > 1 {
            self.awake.iter().for_each(|&tile| self.states[tile as usize] = State::Awake);
        }
        Ok(())
    }

    /// Forgets a half-made plan, so that the cells can still be read, edited and moved.
    #[cold]
    fn start_afresh(&mut self) -> anyhow::Error {
        *self = Tiles::new(self.sheet(), self.rule.clone(), self.generation);
        past_the_plane()
    }

    #[inline(always)]
    fn wake_around(&mut self, tile: usize, change: Change) -> Result<(), OffThePlane> {
        self.states[tile] = State::Wanted;
        if self.rule.grid().is_bounded() && self.is_near_seam(tile) {
            return self.wake_across_seam(tile);
        }
        for direction in bits(change.directions().into()) {
            let neighbour = self.links[tile][direction] as usize;
            if self.states[neighbour] == State::Asleep {
                self.wake_neighbour(tile, direction)?;
            } else {
                self.states[neighbour] = State::Wanted;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn wake_neighbour(&mut self, tile: usize, direction: usize) -> Result<(), OffThePlane> {
        let mut neighbour = self.links[tile][direction] as usize;
        if neighbour == 0 {
            let Some(place) = self.beside(self.places[tile], direction) else { return Ok(()) };
            if !place.is_in_plane() {
                return Err(OffThePlane);
            }
            neighbour = self.create(place);
        }
        self.wake(neighbour);
        self.states[neighbour] = State::Wanted;
        Ok(())
    }

    /// The tile at `place`, made if need be, and awake.
    pub(super) fn wake_at(&mut self, place: Place) -> usize {
        let tile = match self.index.get(&place) {
            Some(&tile) => tile as usize,
            None => self.create(place),
        };
        self.wake(tile);
        tile
    }

    fn wake(&mut self, tile: usize) {
        if self.states[tile] == State::Asleep {
            self.states[tile] = State::Awake;
            self.awake.push(tile as u32);
            for (resting, plane) in self.resting.iter_mut().zip(&self.planes) {
                *resting -= plane[tile].population();
            }
        }
    }

    fn dismiss_unwanted(&mut self) {
        self.awake.retain(|&tile| {
            let state = &mut self.states[tile as usize];
            if *state == State::Wanted {
                *state = State::Awake;
                return true;
            }
            *state = State::Asleep;
            for (resting, plane) in self.resting.iter_mut().zip(&self.planes) {
                *resting += plane[tile as usize].population();
            }
            false
        });
    }

    /// The place next to another, around a torus if need be; none beyond a wall.
    fn beside(&self, place: Place, direction: usize) -> Option<Place> {
        let (dx, dy) = DIRECTIONS[direction];
        let place = place.offset(dx, dy);
        if self.rule.grid().is_bounded() { self.in_grid(place) } else { Some(place) }
    }

    fn create(&mut self, place: Place) -> usize {
        let tile = self.places.len();
        self.index.insert(place, tile as u32);
        self.places.push(place);
        self.states.push(State::Asleep);
        self.planes.iter_mut().for_each(|plane| plane.push(Block::EMPTY));
        self.links.push([0; 8]);
        for direction in 0..8 {
            if let Some(&neighbour) =
                self.beside(place, direction).and_then(|place| self.index.get(&place))
            {
                self.links[tile][direction] = neighbour;
                self.links[neighbour as usize][7 - direction] = tile as u32;
            }
        }
        tile
    }

    /// Drops the tiles that are empty and asleep, and renumbers the rest in reading order.
    fn drop_empty(&mut self) {
        let is_needed = |&tile: &usize| {
            self.states[tile] != State::Asleep
                || self.planes.iter().any(|plane| !plane[tile].is_empty())
        };
        let mut kept: Vec<usize> =
            std::iter::once(0).chain((1..self.places.len()).filter(is_needed)).collect();
        kept[1..].sort_by_key(|&tile| self.places[tile]);
        let mut numbers = vec![0; self.places.len()];
        (0..).zip(&kept).for_each(|(number, &tile)| numbers[tile] = number);
        self.crowded = crowded(kept.len());

        fn gather<T: Copy>(items: &mut Vec<T>, kept: &[usize]) {
            let mut gathered = Vec::with_capacity(crowded(kept.len()) + kept.len() / 8);
            gathered.extend(kept.iter().map(|&tile| items[tile]));
            *items = gathered;
        }
        self.planes.iter_mut().for_each(|plane| gather(plane, &kept));
        gather(&mut self.places, &kept);
        gather(&mut self.states, &kept);
        gather(&mut self.links, &kept);
        let mentions = self.links.as_flattened_mut().iter_mut().chain(&mut self.awake);
        mentions.for_each(|tile| *tile = numbers[*tile as usize]);
        self.index.clear();
        self.index.extend(self.places.iter().copied().zip(0..).skip(1));
    }
}
