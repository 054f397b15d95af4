//! The engine that fills the first empty cell. It needs no tables of rows by rows or by items.
//!
//! A bare sweep finds a flaw only when it gets there, and then retries everything in between. So with
//! lookahead it first looks round the latest rows, and deals with any cell there that has few options.

use std::sync::Arc;

use super::{Choice, Problem};

/// A cell with fewer options than this is filled out of turn.
const FEW: usize = 12;
/// How many of the latest rows are looked round.
const RECENT: usize = 16;

/// A flood fill gives up after this many cells.
const LARGEST_POND: usize = 200;

pub struct Sweep {
    /// The number of the latest flood fill, and of the last to reach each cell.
    flood: u64,
    flooded: Vec<u64>,
    lookahead: bool,
    /// Scratch: the cells round those rows, or in a pond.
    near: Vec<u32>,
    problem: Arc<Problem>,
    usable: Arc<[bool]>,
    free: Vec<u8>,
    /// How many more rows of each kind may be taken.
    room: Vec<u32>,
    /// The rows taken, each with the first cell that it left unfilled.
    taken: Vec<(u32, usize)>,
}

impl Sweep {
    pub fn new(problem: Arc<Problem>, usable: Arc<[bool]>, lookahead: bool) -> Self {
        let room = problem.kinds.iter().map(|kind| kind.max).collect();
        Self {
            flood: 0,
            flooded: vec![0; problem.cells.len()],
            free: problem.cells.clone(),
            room,
            taken: Vec::new(),
            near: Vec::new(),
            problem,
            usable,
            lookahead,
        }
    }

    fn go_back_to(&mut self, level: usize) {
        for (row, _) in self.taken.drain(level..) {
            self.room[self.problem.kind_of(row)] += 1;
            self.problem.spots(row).iter().for_each(|spot| self.free[spot.cell()] |= spot.bits());
        }
    }

    fn first_unfilled(&self) -> usize {
        self.taken.last().map_or(0, |&(_, cell)| cell)
    }

    fn fits(&self, row: u32) -> bool {
        self.room[self.problem.kind_of(row)] > 0
            && self.problem.spots(row).iter().all(|spot| spot.bits() & !self.free[spot.cell()] == 0)
            && self.usable[row as usize]
    }

    pub fn descend(&mut self, level: usize, row: u32, choices: &mut Vec<Choice>) {
        self.go_back_to(level);
        self.room[self.problem.kind_of(row)] -= 1;
        self.problem.spots(row).iter().for_each(|spot| self.free[spot.cell()] &= !spot.bits());
        let from = self.first_unfilled();
        self.taken
            .push((row, from + self.free[from..].iter().take_while(|&&bits| bits == 0).count()));
        if self.lookahead && self.closes_a_bad_pond(row) {
            return;
        }
        let tight = if self.lookahead { self.tightest_cell() } else { None };
        self.branch(level + 1, tight, choices);
    }

    /// Whether a small closed region beside a row has a size that no rows add up to.
    fn closes_a_bad_pond(&mut self, row: u32) -> bool {
        let beside = self.problem.spots(row).iter().flat_map(|spot| self.problem.near[spot.cell()]);
        self.flood += 1;
        let first_flood = self.flood;
        for start in
            beside.filter(|&cell| self.free.get(cell as usize).is_some_and(|&bits| bits != 0))
        {
            if self.flooded[start as usize] >= first_flood {
                continue;
            }
            self.flood += 1;
            self.flooded[start as usize] = self.flood;
            self.near.clear();
            self.near.push(start);
            let (mut size, mut done) = (0, 0);
            while let Some(&cell) = self.near.get(done).filter(|_| done < LARGEST_POND) {
                (size, done) = (size + self.free[cell as usize].count_ones(), done + 1);
                for next in self.problem.near[cell as usize] {
                    if self.free.get(next as usize).is_some_and(|&bits| bits != 0)
                        && std::mem::replace(&mut self.flooded[next as usize], self.flood)
                            != self.flood
                    {
                        self.near.push(next);
                    }
                }
            }
            if done == self.near.len() && size % self.problem.unit != 0 {
                return true;
            }
        }
        false
    }

    fn tightest_cell(&mut self) -> Option<usize> {
        let spots =
            self.taken.iter().rev().take(RECENT).flat_map(|&(row, _)| self.problem.spots(row));
        let around = spots.flat_map(|spot| self.problem.near[spot.cell()]);
        self.near.clear();
        self.near.extend(
            around.filter(|&cell| self.free.get(cell as usize).is_some_and(|&bits| bits != 0)),
        );
        self.near.sort_unstable();
        self.near.dedup();
        let (mut fewest, mut tightest) = (FEW, None);
        for cell in self.near.iter().map(|&cell| cell as usize) {
            // The last rows reach into the empty part, so they are the likeliest to fit.
            let options =
                self.problem.rows_covering(cell).iter().rev().filter(|&&row| self.fits(row));
            let count = options.take(fewest).count();
            if count < fewest {
                (fewest, tightest) = (count, Some(cell));
            }
        }
        tightest
    }

    /// Appends the rows that cover the lowest free bit of a cell: by default, the first unfilled one.
    pub fn branch(&mut self, level: usize, chosen: Option<usize>, choices: &mut Vec<Choice>) {
        self.go_back_to(level);
        let cell = chosen.unwrap_or(self.first_unfilled());
        let bit = self.free[cell] & self.free[cell].wrapping_neg();
        let has_bit = |row| {
            self.problem.spots(row).iter().any(|spot| spot.cell() == cell && spot.bits() & bit != 0)
        };
        let choice = |row| (self.fits(row) && has_bit(row)).then_some(Choice { row, local: 0 });
        match chosen {
            Some(_) => {
                choices.extend(self.problem.rows_covering(cell).iter().copied().filter_map(choice))
            }
            None => choices.extend(self.problem.rows_from(cell).filter_map(choice)),
        }
    }

    pub fn find(&mut self, level: usize, row: u32) -> Option<Choice> {
        self.go_back_to(level);
        self.fits(row).then_some(Choice { row, local: 0 })
    }
}
