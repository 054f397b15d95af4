//! A search as an animation: the box after each placement, up to the first answer.

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::Result;

use crate::iamond::solve::{Heuristic, Observer, Options, Search, Snapshot, Want};
use crate::iamond::{Answer, Board, Cell, Placement, Puzzle};
use crate::view::picture::Picture;
use crate::view::scene::Figure;

/// Which placements are filmed.
#[derive(Clone, Copy)]
pub struct Film {
    pub frames: usize,
    /// One placement in this many gets a frame.
    pub step: u64,
    pub seed: Option<u64>,
}

/// A heuristic that never prunes, since only a heuristic sees every placement.
struct Camera {
    board: Board,
    film: Film,
    seen: u64,
    shots: Rc<RefCell<Vec<Answer>>>,
}

impl Heuristic for Camera {
    fn prune(&mut self, path: &[u32], _: Placement) -> Result<bool> {
        self.seen += 1;
        let mut shots = self.shots.borrow_mut();
        if self.seen.is_multiple_of(self.film.step) && shots.len() < self.film.frames {
            self.board.follow(path);
            shots.push(self.board.answer());
        }
        Ok(false)
    }

    fn choose(&mut self, _: &[u32]) -> Result<Option<Cell>> {
        Ok(None)
    }

    fn order(&mut self, _: &[u32], _: Placement) -> Result<f64> {
        Ok(0.0)
    }
}

/// Ends the search when the film runs out.
struct Reel(Rc<RefCell<Vec<Answer>>>, usize);

impl Observer for Reel {
    fn observe(&mut self, _: &dyn Fn() -> Snapshot) -> Result<bool> {
        Ok(self.0.borrow().len() < self.1)
    }
}

impl Film {
    pub fn save(self, puzzle: &Puzzle, picture: &Picture) -> Result<()> {
        let shots = Rc::new(RefCell::new(vec![Answer::start(puzzle)]));
        let mut options = Options::default();
        (options.seed, options.steering.prune) = (self.seed, Some(0..=usize::MAX));
        let camera =
            Camera { board: Board::new(puzzle)?, film: self, seen: 0, shots: shots.clone() };
        let mut search = Search::new(puzzle, options, Want::Answers, Some(Box::new(camera)))?;
        search.set_observer(Box::new(Reel(shots.clone(), self.frames)));
        let answer = search.next()?;

        let mut shots = shots.take();
        let is_new = |answer: &Answer| {
            shots.last().is_some_and(|last| last.placements() != answer.placements())
        };
        shots.extend(answer.filter(|answer| shots.len() < self.frames && is_new(answer)));
        picture.save_frames(shots.iter().map(|shot| Ok(super::answer(shot).drawing())))
    }
}
