//! The engine that fills the first empty cell. It needs no memory beyond the problem's own.

use std::sync::Arc;

use super::{Choice, Problem};

pub struct Sweep {
    problem: Arc<Problem>,
    usable: Arc<[bool]>,
    free: Vec<u8>,
    /// How many more rows of each kind may be taken.
    room: Vec<u32>,
    /// The rows taken, each with the first cell that it left unfilled.
    taken: Vec<(u32, usize)>,
}

impl Sweep {
    pub fn new(problem: Arc<Problem>, usable: Arc<[bool]>) -> Self {
        let room = problem.kinds.iter().map(|kind| kind.max).collect();
        Self { free: problem.cells.clone(), room, taken: Vec::new(), problem, usable }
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
        self.branch(level + 1, None, choices);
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
