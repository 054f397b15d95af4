//! A puzzle with its cells and placements numbered, as the search wants it.
//!
//! Cells are numbered row by row, with the box turned whichever way makes its rows shortest. That
//! is the order in which a sweep fills them, so the way a user drew the box does not decide the speed.
//! A placement's number is its *row* in the problem. A hole is one more kind of piece, of one cell.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::grid::{Cell, Direction, Part};
use super::pieces::Pieces;
use super::puzzle::{Placement, Puzzle};
use super::search::{Kind, NO_CELL, Problem, Spot};
use super::shape::Shape;
use crate::job::stop;

/// The most cells that all placements together may cover.
const MAX_SPOTS: usize = 60_000_000;
const MAX_ROWS: usize = 10_000_000;

/// A piece in one direction, with its cells as offsets from the one that is numbered first.
struct Pose {
    kind: u32,
    direction: Direction,
    pivot_points_up: bool,
    /// The offset of the first cell in reading order.
    first: Cell,
    parts: Vec<(Cell, Part)>,
}

pub struct Model {
    pub problem: Arc<Problem>,
    pub pieces: Pieces,
    /// The cell that has each number.
    pub cells: Vec<Cell>,
    corner: Cell,
    size: Cell,
    /// One more than each cell's number, row by row over the bounds; 0 for a wall.
    numbers: Vec<u32>,
    /// Sorted by kind and direction.
    poses: Vec<Pose>,
    /// The number of each row's pose, and of its pivot.
    origins: Vec<(u32, u32)>,
}

impl Model {
    pub fn new(puzzle: &Puzzle) -> Result<Self> {
        let (region, pieces) = (puzzle.region(), puzzle.pieces());
        let sweep = best_sweep(region);
        let mut parts = region.cells().to_vec();
        parts.sort_by_cached_key(|(cell, _)| cell.turned(sweep));
        let (corner, far) = region.bounds().context("the box is empty")?;
        let size = far - corner + Cell::new(1, 1);
        let mut numbers = vec![0; (size.x * size.y) as usize];
        for (&(cell, _), number) in parts.iter().zip(1..) {
            numbers[((cell.y - corner.y) * size.x + cell.x - corner.x) as usize] = number;
        }
        let mut problem = Problem::new(parts.iter().map(|(_, part)| part.0).collect());
        let poses = poses(puzzle, sweep, &mut problem.kinds)?;
        let cells = parts.into_iter().map(|(cell, _)| cell).collect();
        let unfinished = Arc::new(Problem::new(Vec::new()));
        let mut model = Self {
            problem: unfinished,
            pieces: pieces.clone(),
            cells,
            corner,
            size,
            numbers,
            poses,
            origins: Vec::new(),
        };
        let near = |cell: &Cell| cell.neighbors().map(|next| model.number(next).unwrap_or(NO_CELL));
        problem.near = model.cells.iter().map(near).collect();
        model.list_rows(&mut problem)?;
        problem.unit = 3 * common_area(puzzle);
        let given = puzzle.placed().iter().map(|&placement| {
            model.row_in(&problem, placement).context("a placed piece does not fit")
        });
        problem.given = given.collect::<Result<_>>()?;
        model.problem = Arc::new(problem);
        Ok(model)
    }

    fn list_rows(&mut self, problem: &mut Problem) -> Result<()> {
        let mut spots = Vec::new();
        for (&pivot, cell) in self.cells.iter().zip(0..) {
            stop::check()?;
            for (pose, number) in self
                .poses
                .iter()
                .zip(0..)
                .filter(|(pose, _)| pose.pivot_points_up == pivot.points_up())
            {
                spots.clear();
                spots.extend(pose.parts.iter().map_while(|&(offset, part)| {
                    let cell = self.number(pivot + offset)?;
                    Part(problem.cells[cell as usize])
                        .contains(part)
                        .then(|| Spot::new(cell, part.0))
                }));
                if spots.len() == pose.parts.len() {
                    problem.add_row(pose.kind, &spots);
                    self.origins.push((number, cell));
                    ensure!(
                        problem.spot_count() <= MAX_SPOTS && problem.rows().len() <= MAX_ROWS,
                        "the puzzle is too large: the limit is {MAX_ROWS} placements, covering {MAX_SPOTS} cells in all"
                    );
                }
            }
            problem.end_cell();
        }
        Ok(())
    }

    /// A cell's number, if it is in the box.
    #[inline]
    pub fn number(&self, cell: Cell) -> Option<u32> {
        let Cell { x, y } = cell - self.corner;
        let inside = (x as u32) < self.size.x as u32 && (y as u32) < self.size.y as u32;
        inside.then(|| self.numbers[(y * self.size.x + x) as usize])?.checked_sub(1)
    }

    /// The placement that a row stands for, where a hole's piece is one past the last.
    #[inline]
    pub fn placement_or_hole(&self, row: u32) -> Placement {
        let (pose, pivot) = self.origins[row as usize];
        let (pose, pivot) = (&self.poses[pose as usize], self.cells[pivot as usize]);
        Placement { piece: pose.kind, at: pivot + pose.first, direction: pose.direction }
    }

    /// The placement that a row stands for, unless it is a hole.
    #[inline]
    pub fn placement(&self, row: u32) -> Option<Placement> {
        Some(self.placement_or_hole(row))
            .filter(|placement| (placement.piece as usize) < self.pieces.len())
    }

    pub fn placements(&self, rows: &[u32]) -> Vec<Placement> {
        rows.iter().filter_map(|&row| self.placement(row)).collect()
    }

    /// The inverse of [`Self::placement_or_hole`].
    pub fn row(&self, placement: Placement) -> Option<u32> {
        self.row_in(&self.problem, placement)
    }

    fn row_in(&self, problem: &Problem, placement: Placement) -> Option<u32> {
        let key = (placement.piece, placement.direction);
        let pose =
            self.poses.binary_search_by_key(&key, |pose| (pose.kind, pose.direction)).ok()?;
        let rows = problem.rows_from(self.number(placement.at - self.poses[pose].first)? as usize);
        let at = self.origins[rows.start as usize..rows.end as usize]
            .binary_search_by_key(&(pose as u32), |origin| origin.0)
            .ok()?;
        Some(rows.start + at as u32)
    }

    /// A hole at a cell, in the form that [`Self::row`] takes.
    pub fn hole(&self, at: Cell) -> Placement {
        Placement {
            piece: self.pieces.len() as u32,
            at,
            direction: Direction::turning(i64::from(!at.points_up())),
        }
    }
}

/// The greatest area that divides those of all connected parts of pieces, and of holes.
fn common_area(puzzle: &Puzzle) -> u32 {
    fn gcd(a: u32, b: u32) -> u32 {
        if b == 0 { a } else { gcd(b, a % b) }
    }
    let areas = puzzle.pieces().iter().flat_map(|piece| piece.shape().component_areas());
    areas.chain((puzzle.holes().max > 0).then_some(2)).fold(0, gcd).max(1)
}

/// The direction in which the box has the shortest rows, as its cells see them.
fn best_sweep(region: &Shape) -> Direction {
    let cost = |&direction: &Direction| {
        let turned = region.turned(direction);
        turned
            .cells()
            .chunk_by(|a, b| a.0.y == b.0.y)
            .map(|row| (row.len() as u64).pow(2))
            .sum::<u64>()
    };
    Direction::all().take(3).min_by_key(cost).unwrap_or_default()
}

/// Lists every piece's directions, and adds its kind.
fn poses(puzzle: &Puzzle, sweep: Direction, kinds: &mut Vec<Kind>) -> Result<Vec<Pose>> {
    let mut hole = super::Piece::new(Shape::new([(Cell::default(), Part::WHOLE)])?)?;
    hole.copies = puzzle.holes();
    let (mut poses, room) = (Vec::new(), puzzle.region().area());
    for (piece, kind) in puzzle.pieces().iter().chain([&hole]).zip(0..) {
        stop::check()?;
        let (area, is_hole) = (piece.shape().area(), kind as usize == puzzle.pieces().len());
        kinds.push(Kind { min: piece.copies.min, max: piece.copies.max, size: 3 * area, is_hole });
        if piece.copies.max == 0 || area > room {
            continue;
        }
        for direction in piece.directions() {
            let figure = piece.pose(direction);
            let mut parts = figure.cells().to_vec();
            parts.sort_by_cached_key(|(cell, _)| cell.turned(sweep));
            let pivot = parts[0].0;
            parts.iter_mut().for_each(|(cell, _)| *cell = *cell - pivot);
            poses.push(Pose {
                kind,
                direction,
                pivot_points_up: pivot.points_up(),
                first: figure.first() - pivot,
                parts,
            });
        }
    }
    Ok(poses)
}
