//! One answer from each class under the box's symmetries, and using symmetry to search less.
//!
//! An answer stands for its class if no other answer of the class that the search reaches is smaller.
//! That needs no memory of earlier answers, so it works across threads, shards and resumed runs.
//!
//! Where symmetries take every answer to an answer, one piece can be *held* to the least placement
//! of each orbit. Every class still has an answer, and the search shrinks by up to the group's order.
//! A user's `prune` may tell mirror images apart, so nothing is held under one.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;

use crate::iamond::model::Model;
use crate::iamond::symmetry::Symmetry;
use crate::iamond::{Copies, Placement, Puzzle};
use crate::job::stop;

const UNKNOWN: u32 = u32::MAX;
const NO_IMAGE: u32 = u32::MAX - 1;
/// With more rows than this, images are not remembered.
const MOST_CACHED: usize = 1 << 20;
const MOST_HOLDINGS: usize = 7;

pub struct Classes {
    puzzle: Puzzle,
    model: Arc<Model>,
    /// Each symmetry, whether it takes every answer to an answer, and the images of rows met so far.
    maps: Vec<(Symmetry, bool, Vec<AtomicU32>)>,
}

/// A piece held to the least placement of each orbit.
#[derive(Clone)]
pub struct Holding {
    pub piece: u32,
    /// For each row of the piece, the size of its orbit, or 0 if it is not the least. 1 for other rows.
    orbits: Arc<[u8]>,
}

impl Holding {
    pub fn allows(&self, row: u32) -> bool {
        self.orbits[row as usize] > 0
    }

    /// How many answers this one stands for.
    pub fn weight(&self, answer: &[u32]) -> u64 {
        answer.iter().map(|&row| self.orbits[row as usize].into()).max().unwrap_or(1)
    }
}

impl Classes {
    pub fn new(puzzle: &Puzzle) -> Result<Self> {
        let (model, symmetries) = (puzzle.model()?.clone(), puzzle.symmetries());
        let cache =
            || model.problem.rows().take(MOST_CACHED).map(|_| AtomicU32::new(UNKNOWN)).collect();
        let maps = symmetries
            .maps()
            .iter()
            .map(|&map| (map, symmetries.is_total(map, puzzle), cache()))
            .collect();
        Ok(Self { puzzle: puzzle.clone(), model, maps })
    }

    fn image(&self, map: usize, row: u32) -> Option<u32> {
        let (symmetry, _, cache) = &self.maps[map];
        let slot = cache.get(row as usize);
        let mut image = slot.map_or(UNKNOWN, |slot| slot.load(Relaxed));
        if image == UNKNOWN {
            let placement = match self.model.placement(row) {
                Some(placement) => {
                    self.puzzle.symmetries().image(*symmetry, self.puzzle.pieces(), placement)
                }
                None => Some(self.model.hole(symmetry.cell(self.model.placement_or_hole(row).at))),
            };
            image = placement.and_then(|placement| self.model.row(placement)).unwrap_or(NO_IMAGE);
            slot.inspect(|slot| slot.store(image, Relaxed));
        }
        Some(image).filter(|&image| image != NO_IMAGE)
    }

    /// The size of a row's orbit under the symmetries that keep its piece, or 0 if it is not the least.
    fn orbit(&self, row: u32) -> u8 {
        let placement = |row| self.model.placement_or_hole(row);
        let images = (0..self.maps.len())
            .filter(|&map| self.maps[map].1)
            .filter_map(|map| self.image(map, row));
        let mut orbit: Vec<Placement> = images.chain([row]).map(placement).collect();
        orbit.retain(|image| image.piece == placement(row).piece);
        orbit.sort_unstable();
        orbit.dedup();
        if orbit[0] == placement(row) { orbit.len() as u8 } else { 0 }
    }

    /// A few pieces that could be held, those with the fewest placements, and the most promising first.
    pub fn holdings(&self) -> Result<Vec<Holding>> {
        let (pieces, problem) = (self.puzzle.pieces(), &self.model.problem);
        let mut rows = vec![0; problem.kinds.len()];
        problem.rows().for_each(|row| rows[problem.kind_of(row)] += 1);
        let mut is_single: Vec<_> =
            pieces.iter().map(|piece| piece.copies == Copies::ONE).collect();
        self.puzzle
            .placed()
            .iter()
            .for_each(|placement| is_single[placement.piece as usize] = false);
        let mut singles: Vec<_> = (0..pieces.len()).filter(|&piece| is_single[piece]).collect();
        // A mirror makes another piece of a one-sided one, so holding that saves only the turns.
        singles
            .sort_by_key(|&piece| (!pieces[piece].flips && pieces[piece].is_chiral(), rows[piece]));
        let holdings = singles.into_iter().take(MOST_HOLDINGS).map(|piece| self.hold(piece as u32));
        let mut holdings = holdings.collect::<Result<Vec<_>>>()?;
        // The larger the part of a piece's placements that is excluded, the more is saved.
        holdings.sort_by_cached_key(|holding| {
            let excluded = holding.orbits.iter().filter(|&&size| size == 0).count();
            std::cmp::Reverse(20 * excluded / rows[holding.piece as usize].max(1))
        });
        Ok(holdings)
    }

    pub fn hold(&self, piece: u32) -> Result<Holding> {
        let orbit = |row| match self.model.problem.kind_of(row) == piece as usize {
            true => stop::check().map(|()| self.orbit(row)),
            false => Ok(1),
        };
        Ok(Holding {
            piece,
            orbits: self.model.problem.rows().map(orbit).collect::<Result<_, _>>()?,
        })
    }

    /// Whether an answer stands for its class. `survives` says if the search reaches another one.
    pub fn stands_for_class(
        &self,
        answer: &[u32],
        holding: Option<&Holding>,
        mut survives: impl FnMut(&[u32]) -> Result<bool>,
    ) -> Result<bool> {
        // Placements are compared, not rows, so that the choice does not depend on how rows are numbered.
        let sorted = |rows: &[u32]| {
            let mut placements = self.model.placements(rows);
            placements.sort_unstable();
            placements
        };
        let (mut own, mut image) = (None, Vec::with_capacity(answer.len()));
        for (map, &(_, is_total, _)) in self.maps.iter().enumerate() {
            image.clear();
            image.extend(answer.iter().map_while(|&row| {
                self.image(map, row)
                    .filter(|&image| holding.is_none_or(|holding| holding.allows(image)))
            }));
            if image.len() < answer.len() {
                continue;
            }
            let other = sorted(&image);
            if other < *own.get_or_insert_with(|| sorted(answer))
                && (is_total || self.puzzle.has_pieces_of_answer(&other))
            {
                image.sort_unstable();
                if survives(&image)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}
