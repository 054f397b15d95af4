//! The edges of a bounded grid.
//!
//! Links wrap around a torus and stop at a wall, which is all that a grid needs if its edges fall
//! between tiles. Otherwise there is a seam: the outer tiles are only partly in the grid. Those are
//! stepped from copies of their surroundings, in which the far edge has been moved up to the near
//! one.

use super::change::Margin;
use super::plan::OffThePlane;
use super::tiles::Tiles;
use crate::life::cells::block::{Block, LEVEL, Place, SetOp};
use crate::life::engine::kernel::{Circuit, StepBlock};

/// One direction of a grid, in cells.
#[derive(Clone, Copy)]
struct Axis {
    low: i64,
    high: i64,
    wraps: bool,
}

impl Axis {
    fn first(self) -> i64 {
        self.low >> LEVEL
    }

    fn last(self) -> i64 {
        self.high >> LEVEL
    }

    fn has_seam(self) -> bool {
        self.low & 31 != 0 || self.high & 31 != 31
    }

    /// Whether there is a seam within `distance` tiles.
    fn is_near(self, tile: i64, distance: i64) -> bool {
        self.has_seam() && (tile <= self.first() + distance || tile >= self.last() - distance)
    }

    /// The tile that a position just outside the grid stands for.
    fn locate(self, tile: i64) -> Option<i64> {
        if self.low == i64::MIN || (self.first()..=self.last()).contains(&tile) {
            return Some(tile);
        }
        self.wraps.then(|| {
            self.first() + (tile - self.first()).rem_euclid(self.last() - self.first() + 1)
        })
    }

    /// The tiles within 32 cells of one, some perhaps twice. A tile on the seam may be one cell
    /// wide, so it is taken to add no distance.
    fn reach(self, tile: i64) -> Vec<i64> {
        let mut tiles = vec![tile];
        for step in [-1, 1] {
            let mut at = tile;
            while let Some(next) = self.locate(at + step) {
                tiles.push(next);
                if next == tile || !self.is_near(next, 0) {
                    break;
                }
                at = next;
            }
        }
        tiles
    }

    /// For a tile of a torus: the line of the tile before it that borders the grid, and the line of
    /// this one, from -1, that should show it; then the same after it, up to 32.
    fn joins(self, tile: i64) -> [(usize, i64); 2] {
        let (low, high) = (self.low & 31, self.high & 31);
        [
            if self.wraps && tile == self.first() { (high as usize, low - 1) } else { (31, -1) },
            if self.wraps && tile == self.last() { (low as usize, high + 1) } else { (0, 32) },
        ]
    }
}

impl Tiles {
    fn axes(&self) -> [Axis; 2] {
        let grid = self.rule.grid();
        let rect = grid.rect();
        [(rect.left, rect.right), (rect.top, rect.bottom)].map(|(low, high)| Axis {
            low,
            high,
            wraps: grid.wraps,
        })
    }

    pub(super) fn in_grid(&self, place: Place) -> Option<Place> {
        let [across, down] = self.axes();
        Some(Place { x: across.locate(place.x)?, y: down.locate(place.y)? })
    }

    #[inline]
    pub(super) fn has_seam(&self) -> bool {
        self.rule.grid().is_bounded() && self.axes().into_iter().any(Axis::has_seam)
    }

    pub(super) fn is_near_seam(&self, tile: usize) -> bool {
        let ([across, down], place) = (self.axes(), self.places[tile]);
        across.is_near(place.x, 1) || down.is_near(place.y, 1)
    }

    /// Wakes all that a change anywhere in a tile could reach in an epoch.
    pub(super) fn want_across_seam(&mut self, tile: usize) -> Result<(), OffThePlane> {
        let ([across, down], place) = (self.axes(), self.places[tile]);
        let columns = across.reach(place.x);
        for y in down.reach(place.y) {
            columns.iter().try_for_each(|&x| self.want_at(Place { x, y }))?;
        }
        Ok(())
    }

    /// Moves the tiles on the seam to the end of the list, and returns how many come before them.
    pub(super) fn list_seam_last(&mut self) -> usize {
        let [across, down] = self.axes();
        let on_seam = |tile: &mut u32| {
            let place = self.places[*tile as usize];
            across.is_near(place.x, 0) || down.is_near(place.y, 0)
        };
        let seam: Vec<_> = self.awake.extract_if(.., on_seam).collect();
        self.awake.extend(&seam);
        self.is_in_columns = false;
        self.awake.len() - seam.len()
    }

    /// Steps the awake tiles from a position on. With a margin, it notes how they change.
    pub(super) fn step_seam(&mut self, first: usize, margin: Option<Margin>) {
        for position in first..self.awake.len() {
            let (tile, plane) = (self.awake[position] as usize, 1 - self.now());
            let next = self.step_alone(tile);
            let replaced = std::mem::replace(&mut self.planes[plane][tile], next);
            if let Some(margin) = margin {
                self.changes[position] =
                    margin.around(&next.combined(SetOp::SymmetricDifference, &replaced));
            }
        }
    }

    fn step_alone(&self, tile: usize) -> Block {
        let ([across, down], place) = (self.axes(), self.places[tile]);
        let mut around = self.around(tile).map(|tile| self.planes[self.now()][tile as usize]);
        // Rows are joined first, so that joining the columns carries the corners along.
        for (side, (from, to)) in [0, 6].into_iter().zip(down.joins(place.y)) {
            for column in 0..3 {
                let row = around[side + column].row(from);
                *around[3 * (to.div_euclid(32) + 1) as usize + column]
                    .row_mut((to & 31) as usize) = row;
            }
        }
        for (side, (from, to)) in [0, 2].into_iter().zip(across.joins(place.x)) {
            let (column, bit) = ((to.div_euclid(32) + 1) as usize, to & 31);
            for row in [0, 3, 6].into_iter().filter(|_| across.is_near(place.x, 0)) {
                around[row + column] = around[row + column].zip(&around[row + side], |old, far| {
                    old & !(1 << bit) | (far >> from & 1) << bit
                });
            }
        }
        let next = Circuit::of(&self.rule, self.generation).run(StepBlock(&around));
        next.combined(SetOp::Intersection, &Block::mask(place, self.rule.grid().rect()))
    }
}
