//! Keeping lone spaceships out of the tiles while they cross empty space.
//!
//! Escaping gliders would be two fifths of the work on a soup. A ship whose course is known can
//! instead be moved by arithmetic, once a beat, for as long as no other cell is near enough to reach
//! it within the next beat. Then it is put back, so the pattern evolves exactly as it would have.

use anyhow::Result;

use super::Surveyor;
use super::cluster::Placed;
use super::settle::BEAT;
use crate::life::block::{Block, Place, SetOp};
use crate::life::sheet::Sheet;
use crate::life::tiles::Tiles;

/// Each new ship is checked against all the others, so their number is bounded.
const MOST_SHIPS: usize = 256;

/// The ships that are out of the tiles, as they were when the beat began.
#[derive(Default)]
pub struct Escort {
    ships: Vec<(Placed, Block)>,
}

impl Escort {
    /// The ships' cells, some generations into the beat.
    pub fn population(&self, generations: u64) -> u64 {
        let of = |populations: &[u64]| match generations {
            0 => populations[0],
            _ => populations[generations as usize % populations.len()],
        };
        self.ships.iter().map(|(ship, _)| of(&ship.cluster.populations)).sum()
    }

    /// Moves the ships on by a whole beat, and puts back those that are no longer alone.
    pub fn keep_up(&mut self, tiles: &mut Tiles) {
        self.ships.retain_mut(|(ship, cells)| {
            let [dx, dy] = ship.cluster.travel(BEAT);
            (ship.x, ship.y) = (ship.x + i128::from(dx), ship.y + i128::from(dy));
            let stays_out = is_alone(ship, tiles, None);
            if !stays_out {
                put(tiles, ship, Place::default(), cells);
            }
            stays_out
        });
    }

    /// Takes out each ship that the surveyor knows, and that has a tile and its surroundings to itself.
    pub fn gather(&mut self, tiles: &mut Tiles, surveyor: &Surveyor) {
        let mut taken = Vec::new();
        for (place, block) in tiles.awake_blocks() {
            let Some((ship, cells)) = surveyor.known_ship(place, block, tiles.generation()) else {
                continue;
            };
            if self.ships.len() < MOST_SHIPS
                && BEAT.is_multiple_of(ship.cluster.cycle.period)
                && is_alone(&ship, tiles, Some(place))
                && self.ships.iter().all(|(other, _)| !ship.may_meet(other))
            {
                self.ships.push((ship, cells));
                taken.push((place, *block));
            }
        }

        taken.iter().for_each(|(place, block)| tiles.edit(SetOp::Difference, *place, block));
    }

    /// Puts every ship back, some generations into the beat. It cannot be interrupted.
    pub fn disband(&mut self, tiles: &mut Tiles, generations: u64) -> Result<()> {
        for (ship, cells) in self.ships.drain(..) {
            if generations == 0 {
                put(tiles, &ship, Place::default(), &cells);
                continue;
            }
            let cells = Sheet::from_iter([(Place::default(), cells)]);
            let mut alone =
                Tiles::new(cells, tiles.rule().clone(), tiles.generation() - generations);
            alone.advance_regardless(generations)?;
            alone.blocks().for_each(|(place, cells)| put(tiles, &ship, place, cells));
        }
        Ok(())
    }
}

/// Whether nothing, outside the ship's `own` tile, can touch it within a beat.
fn is_alone(ship: &Placed, tiles: &Tiles, own: Option<Place>) -> bool {
    ship.within_reach(BEAT).is_some_and(|rect| {
        Place::covering(rect).all(|place| Some(place) == own || tiles.block(place).is_empty())
    })
}

/// Adds a block of a ship's cells, at a place that is counted from the ship's corner.
fn put(tiles: &mut Tiles, ship: &Placed, place: Place, cells: &Block) {
    let (x, y) = (ship.x + i128::from(place.left()), ship.y + i128::from(place.top()));
    cells.aligned(x, y).for_each(|(place, part)| tiles.edit(SetOp::Union, place, &part));
}
