//! The box partway through a search, as heuristics and checks see it.
//!
//! The search itself keeps no picture of the box. A board is told the search's path, which costs a
//! copy, and replays what has changed only when it is asked something.

use std::sync::Arc;

use anyhow::Result;

use super::answer::Answer;
use super::grid::{Cell, Part};
use super::model::Model;
use super::puzzle::{Placement, Puzzle};
use super::search::NO_CELL;
use super::shape::has_sharp_corner;

const NOBODY: u32 = u32::MAX;

pub struct Board {
    puzzle: Puzzle,
    model: Arc<Model>,
    path: Vec<u32>,
    /// The rows that the fields below reflect.
    applied: Vec<u32>,
    free: Vec<Part>,
    /// The rows in each cell, in the order they came.
    owners: Vec<[u32; 2]>,
    used: Vec<u32>,
    /// Scratch for flood fills.
    unseen: Vec<Part>,
    stack: Vec<(usize, Part)>,
}

impl Board {
    pub fn new(puzzle: &Puzzle) -> Result<Self> {
        let model = puzzle.model()?.clone();
        Ok(Self {
            puzzle: puzzle.clone(),
            path: Vec::new(),
            applied: Vec::new(),
            free: model.problem.cells.iter().map(|&bits| Part(bits)).collect(),
            owners: vec![[NOBODY; 2]; model.cells.len()],
            used: vec![0; model.problem.kinds.len()],
            unseen: Vec::new(),
            stack: Vec::new(),
            model,
        })
    }

    pub fn puzzle(&self) -> &Puzzle {
        &self.puzzle
    }

    /// Moves to the position that a heuristic was called with.
    #[inline]
    pub fn follow(&mut self, path: &[u32]) {
        self.path.clear();
        self.path.extend_from_slice(path);
    }

    fn catch_up(&mut self) {
        let problem = &self.model.problem;
        let shared = self.path.iter().zip(&self.applied).take_while(|(a, b)| a == b).count();
        for row in self.applied.drain(shared..).rev() {
            self.used[problem.kind_of(row)] -= 1;
            for spot in problem.spots(row) {
                self.free[spot.cell()].0 |= spot.bits();
                let owners = &mut self.owners[spot.cell()];
                owners[usize::from(owners[0] != row)] = NOBODY;
            }
        }
        for &row in &self.path[shared..] {
            self.applied.push(row);
            self.used[problem.kind_of(row)] += 1;
            for spot in problem.spots(row) {
                self.free[spot.cell()].0 &= !spot.bits();
                let owners = &mut self.owners[spot.cell()];
                owners[usize::from(owners[0] != NOBODY)] = row;
            }
        }
    }

    /// How many pieces are placed.
    pub fn depth(&self) -> usize {
        let problem = &self.model.problem;
        match self.puzzle.holes().max {
            0 => self.path.len(),
            _ => self
                .path
                .iter()
                .filter(|&&row| !problem.kinds[problem.kind_of(row)].is_hole)
                .count(),
        }
    }

    /// In the order they were placed.
    pub fn placements(&self) -> Vec<Placement> {
        self.model.placements(&self.path)
    }

    pub fn answer(&self) -> Answer {
        Answer::new(&self.puzzle, self.placements())
    }

    /// How many copies of a piece are placed.
    pub fn used(&mut self, piece: u32) -> u32 {
        self.catch_up();
        self.used[piece as usize]
    }

    /// How many more copies of a piece may be placed.
    pub fn remaining(&mut self, piece: u32) -> u32 {
        self.model.problem.kinds[piece as usize].max - self.used(piece)
    }

    pub fn free_part(&mut self, cell: Cell) -> Part {
        self.catch_up();
        self.model.number(cell).map_or(Part::NONE, |number| self.free[number as usize])
    }

    /// In reading order.
    pub fn free_cells(&mut self) -> Vec<(Cell, Part)> {
        self.catch_up();
        let free =
            |&(cell, _): &(Cell, Part)| Some((cell, self.free[self.model.number(cell)? as usize]));
        self.puzzle
            .region()
            .cells()
            .iter()
            .filter_map(free)
            .filter(|&(_, part)| part != Part::NONE)
            .collect()
    }

    /// The lowest-numbered piece in a cell.
    pub fn piece_at(&mut self, cell: Cell) -> Option<u32> {
        self.catch_up();
        let rows =
            self.owners[self.model.number(cell)? as usize].into_iter().filter(|&row| row != NOBODY);
        rows.filter_map(|row| self.model.placement(row)).map(|placement| placement.piece).min()
    }

    /// Whether a row is a piece that could still be placed.
    fn fits(&self, row: u32) -> bool {
        let problem = &self.model.problem;
        let kind = &problem.kinds[problem.kind_of(row)];
        !kind.is_hole
            && self.used[problem.kind_of(row)] < kind.max
            && problem
                .spots(row)
                .iter()
                .all(|spot| self.free[spot.cell()].contains(Part(spot.bits())))
    }

    /// How many placements of the remaining pieces fit and cover some of a cell.
    pub fn options(&mut self, cell: Cell) -> usize {
        self.catch_up();
        let problem = &self.model.problem;
        let number =
            self.model.number(cell).filter(|&number| self.free[number as usize] != Part::NONE);
        number.map_or(0, |number| {
            problem.rows_covering(number as usize).iter().filter(|&&row| self.fits(row)).count()
        })
    }

    /// The areas of the free regions, smallest first.
    pub fn regions(&mut self) -> Vec<u32> {
        self.catch_up();
        self.unseen.clone_from(&self.free);
        let mut areas = Vec::new();
        for start in 0..self.unseen.len() {
            if self.unseen[start] == Part::NONE {
                continue;
            }
            let mut area = 0;
            self.stack.push((start, std::mem::take(&mut self.unseen[start])));
            while let Some((cell, part)) = self.stack.pop() {
                area += if part == Part::WHOLE { 2 } else { 1 };
                for (side, next) in self.model.problem.near[cell].into_iter().enumerate() {
                    let Some(other) =
                        self.unseen.get_mut(next as usize).filter(|other| **other != Part::NONE)
                    else {
                        continue;
                    };
                    let joins = |sixth| {
                        let (own_side, facing) = self.model.cells[cell].across(sixth);
                        own_side == side && other.has(facing)
                    };
                    if part.0 & other.0 == Part::WHOLE.0 || part.sixths().any(joins) {
                        self.stack.push((next as usize, std::mem::take(other)));
                    }
                }
            }
            areas.push(area);
        }
        areas.sort_unstable();
        areas
    }

    /// Whether the free space has a corner of 30° that no remaining piece can fill.
    pub(super) fn has_dead_corner(&mut self) -> bool {
        self.catch_up();
        let problem = &self.model.problem;
        self.free.iter().enumerate().filter(|(_, part)| part.area() == 1).any(|(cell, &part)| {
            let free_beside = |side: usize| {
                self.free.get(problem.near[cell][side] as usize).copied().unwrap_or_default()
            };
            has_sharp_corner(self.model.cells[cell], part, free_beside)
                && !problem.rows_covering(cell).iter().rev().any(|&row| self.fits(row))
        })
    }

    /// Whether a copy of `a` shares some edge with a copy of `b` other than itself.
    pub fn touches(&mut self, a: u32, b: u32) -> bool {
        self.borders_on(a, |board, row, cell, sixth| {
            let problem = &board.model.problem;
            let covers = |other| {
                problem
                    .spots(other)
                    .iter()
                    .any(|spot| spot.cell() == cell as usize && Part(spot.bits()).has(sixth))
            };
            let is_b = |&other: &u32| {
                other != NOBODY
                    && other != row
                    && problem.kind_of(other) == b as usize
                    && covers(other)
            };
            cell != NO_CELL && board.owners[cell as usize].iter().any(is_b)
        })
    }

    pub fn touches_wall(&mut self, piece: u32) -> bool {
        self.borders_on(piece, |board, _, cell, sixth| {
            cell == NO_CELL || !Part(board.model.problem.cells[cell as usize]).has(sixth)
        })
    }

    /// Whether `test(row, cell, sixth)` holds for any sixth next to one of a piece's own.
    fn borders_on(&mut self, piece: u32, test: impl Fn(&Self, u32, u32, u8) -> bool) -> bool {
        self.catch_up();
        let problem = &self.model.problem;
        self.path.iter().filter(|&&row| problem.kind_of(row) == piece as usize).any(|&row| {
            problem.spots(row).iter().any(|spot| {
                let (cell, part) = (spot.cell(), Part(spot.bits()));
                part.rest().sixths().any(|sixth| test(self, row, cell as u32, sixth))
                    || part.sixths().any(|sixth| {
                        let (side, facing) = self.model.cells[cell].across(sixth);
                        test(self, row, problem.near[cell][side], facing)
                    })
            })
        })
    }
}
