//! Eye space: where an army could make eyes, and how many.
//!
//! The space is the empty points and dead stones that the army is clearly nearer to than any living
//! enemy. It is measured twice, once as it would be if the owner moved first and once if the enemy
//! did. Points that would be false eyes are struck off, and each piece that remains is valued by
//! its size and shape.

use super::zone::reach;
use crate::go::board::nakade::{Nakade, nakade};
use crate::go::board::reading::ReadingBoard;
use crate::go::board::regions::Regions;
use crate::go::board::{Cell, Color, Point};

#[derive(Clone, Debug, Default)]
pub struct Eyes {
    /// The eyes that the army gets if it moves first, and if the enemy does.
    pub owner_first: u8,
    pub enemy_first: u8,
    /// The points that make the difference.
    pub vital_points: Vec<Point>,
    /// How many points of eye space the enemy cannot take away, and in how many pieces.
    pub space: usize,
    pub pieces: usize,
}

/// The surroundings of an army, from which its eyes and its running are read.
pub struct Surroundings<'a> {
    reading: &'a ReadingBoard,
    color: Color,
    /// By point: whether it is empty or holds a dead enemy stone.
    free: Vec<bool>,
    /// By point: the steps from the army, and from the nearest living enemy.
    ours: Vec<u8>,
    theirs: Vec<u8>,
}

impl<'a> Surroundings<'a> {
    /// `is_dead` tells which enemy stones are as good as captured.
    pub fn new(
        reading: &'a ReadingBoard,
        stones: &[Point],
        is_dead: impl Fn(Point) -> bool,
    ) -> Surroundings<'a> {
        let (grid, color) = (reading.grid(), reading.color(stones[0]));
        let (mut free, mut enemies) = (vec![false; grid.len()], Vec::new());
        for point in grid.points().filter(|&point| !reading.holds(point, color)) {
            free[point.index()] = reading.is_empty(point) || is_dead(point);
            if !free[point.index()] {
                enemies.push(point);
            }
        }
        let step = |to: Point| free[to.index()].then_some(1);
        let (ours, theirs) = (reach(reading, stones, 5, step), reach(reading, &enemies, 9, step));
        Surroundings { reading, color, free, ours, theirs }
    }

    fn is_space(&self, point: Point, owner_first: bool) -> bool {
        let (ours, theirs) = (self.ours[point.index()], self.theirs[point.index()]);
        let grid = self.reading.grid();
        let line = grid.line(point);
        let walls = self.reading.neighbors(point).into_iter().chain(grid.diagonals(point));
        let sheltered = line <= 2 && ours <= 3
            || walls.filter(|&wall| self.reading.holds(wall, self.color)).count() >= 4;
        let sealed = theirs == u8::MAX && ours <= 2 && line <= 3;
        self.free[point.index()]
            && ours <= 5
            && (sheltered || sealed || self.is_enclosed(point))
            && theirs > ours + u8::from(!owner_first)
    }

    /// Whether stones of the army or the edge stand close by on all four sides.
    fn is_enclosed(&self, point: Point) -> bool {
        (0..4).all(|side| {
            let ray = std::iter::successors(Some(point), |&at| {
                self.free[at.index()].then(|| self.reading.neighbors(at)[side])
            });
            ray.take(5)
                .any(|at| self.reading.holds(at, self.color) || self.reading.at(at) == Cell::Edge)
        })
    }

    /// The open corner that decides whether a point is a real eye: a pass if it is real in any
    /// case, and `None` if it is false with this side moving first.
    fn real_eye(&self, point: Point, space: &[bool], owner_first: bool) -> Option<Point> {
        let corners = self.reading.grid().diagonals(point);
        let spare =
            usize::from(corners.iter().all(|&corner| self.reading.at(corner) != Cell::Edge));
        let lost = corners
            .iter()
            .filter(|&&c| self.reading.holds(c, !self.color) && !self.free[c.index()])
            .count();
        let takeable = |&&corner: &&Point| {
            self.reading.is_empty(corner)
                && !space[corner.index()]
                && self.reading.liberties_after(!self.color, corner, 2) > 1
        };
        let open = corners.iter().filter(takeable).count();
        if lost + open.div_ceil(2) <= spare {
            Some(Point::PASS)
        } else {
            corners
                .iter()
                .find(takeable)
                .copied()
                .filter(|_| owner_first && lost + open / 2 <= spare)
        }
    }

    /// The pieces of eye space without their false points, and the corners that they depend on.
    fn pieces(&self, owner_first: bool) -> (Vec<Vec<Point>>, Vec<Point>) {
        let grid = self.reading.grid();
        let mut whole = vec![false; grid.len()];
        grid.points()
            .filter(|point| self.ours[point.index()] <= 5)
            .for_each(|point| whole[point.index()] = self.is_space(point, owner_first));
        let (mut space, mut corners) = (whole.clone(), Vec::new());
        for point in grid.points().filter(|point| whole[point.index()]) {
            if grid.neighbors(point).iter().filter(|near| whole[near.index()]).count() <= 1 {
                let corner = self.real_eye(point, &whole, owner_first);
                space[point.index()] = corner.is_some();
                corners.extend(corner.filter(|corner| !corner.is_pass()));
            }
        }
        let pieces = Regions::find(grid, |point| space[point.index()]);
        (pieces.iter().map(Vec::from).collect(), corners)
    }

    pub fn eyes(&self) -> Eyes {
        let mut vital_points = Vec::new();
        // For each piece: its eyes if the enemy starts in it, and if the owner does.
        let mut value = |piece: &Vec<Point>| match nakade(self.reading.grid(), piece) {
            Nakade::Vital(point) if self.reading.is_empty(point) => {
                vital_points.push(point);
                (1, 2)
            }
            Nakade::Dead | Nakade::Vital(_) => (1, 1),
            Nakade::Alive => (2, 2),
        };
        let ((sure, _), (hoped, corners)) = (self.pieces(false), self.pieces(true));
        let least: usize = sure.iter().map(|piece| value(piece).0).sum();
        let most = hoped.iter().map(|piece| value(piece).1).sum::<usize>().max(least);
        vital_points.extend(corners);
        vital_points.sort_unstable();
        vital_points.dedup();
        // The two sides take turns at whatever is undecided.
        let open = most - least;
        let count = |eyes: usize| eyes.min(usize::from(u8::MAX)) as u8;
        Eyes {
            owner_first: count(least + open.div_ceil(2)),
            enemy_first: count(least + open / 2),
            vital_points,
            space: sure.iter().map(Vec::len).sum(),
            pieces: sure.len(),
        }
    }

    /// How easily the army gets out, from 0 to 100: by the open points that it is nearer to than
    /// the enemy, and by friends within reach. `is_friend` tells which stones are worth running to.
    pub fn running(&self, is_friend: impl Fn(Point) -> bool) -> u8 {
        let mut score = 0;
        for point in self.reading.grid().points() {
            let (ours, theirs) = (self.ours[point.index()], self.theirs[point.index()]);
            if !(1..=4).contains(&ours) || self.is_space(point, true) {
                continue;
            }
            let unopposed = |at: Point| self.theirs[at.index()] > 1;
            if ours > 1 && unopposed(point) && theirs >= ours - 1 {
                score += if theirs >= ours { 4 } else { 2 };
            }
            let stranger =
                |&near: &Point| self.reading.holds(near, self.color) && self.ours[near.index()] > 0;
            if ours <= 3
                && theirs >= ours
                && self.reading.neighbors(point).into_iter().filter(stranger).any(&is_friend)
            {
                score += 12;
            }
        }
        score.min(100) as u8
    }
}
