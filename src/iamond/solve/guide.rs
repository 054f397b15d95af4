//! Pan-Iamond's switches and a user's heuristic, as one [`Steer`].

use std::sync::Arc;

use anyhow::{Context, Result};

use super::{Heuristic, Options};
use crate::base::rng::Rng;
use crate::iamond::model::Model;
use crate::iamond::search::{Choice, Steer};
use crate::iamond::{Board, Puzzle};

/// The island and 30° checks, in a form that cannot lose an answer.
pub struct Checks {
    largest_pond: u32,
    /// For each piece, and then for holes, the areas of its connected parts.
    parts: Vec<Vec<u32>>,
    corners: bool,
    pub warnings: Vec<String>,
}

impl Checks {
    pub fn new(puzzle: &Puzzle, options: &Options) -> Self {
        let pieces = puzzle.pieces();
        let mut checks = Self {
            largest_pond: options.island,
            parts: Vec::new(),
            corners: options.angle_check,
            warnings: Vec::new(),
        };
        if options.island > 0 {
            checks.parts = pieces
                .iter()
                .map(|piece| piece.shape().component_areas())
                .chain([vec![2]])
                .collect();
            if let Some(piece) = checks.parts.iter().position(|parts| parts.len() > 1) {
                let piece = pieces.label(piece as u32);
                checks.warnings.push(format!("the island check is weakened: {piece} is in several parts, which may fill different ponds"));
            }
        }
        if options.angle_check
            && let Some(piece) = pieces.iter().position(|piece| piece.shape().is_sharp())
        {
            let piece = pieces.label(piece as u32);
            checks.warnings.push(format!("the 30° check is weakened: {piece} has such a corner, so those that a piece fits are allowed"));
        }
        checks
    }

    fn are_on(&self) -> bool {
        self.largest_pond > 0 || self.corners
    }

    fn pass(&self, board: &mut Board) -> bool {
        if self.corners && board.has_dead_corner() {
            return false;
        }
        if self.largest_pond == 0 {
            return true;
        }
        // The largest region is the open sea, which takes whatever the ponds leave.
        let mut ponds = board.regions();
        ponds.pop();
        ponds.retain(|&area| area <= self.largest_pond);
        let Some(&largest) = ponds.last() else { return true };
        let mut reachable = vec![false; largest as usize + 1];
        reachable[0] = true;
        for (parts, kind) in self.parts.iter().zip(0..) {
            for &area in parts {
                // Batches of 1, 2, 4… copies add up to every number of copies.
                let (mut left, mut batch) = (board.remaining(kind).min(largest / area), 1);
                while left > 0 {
                    let step = (area * batch.min(left)) as usize;
                    (step..reachable.len())
                        .rev()
                        .for_each(|sum| reachable[sum] |= reachable[sum - step]);
                    (left, batch) = (left.saturating_sub(batch), 2 * batch);
                }
            }
        }
        ponds.iter().all(|&area| reachable[area as usize])
    }
}

pub struct Guide {
    model: Arc<Model>,
    checks: Option<(Arc<Checks>, Board)>,
    heuristic: Option<Box<dyn Heuristic>>,
    options: Options,
    pub seed: Option<u64>,
    scores: Vec<(f64, Choice)>,
    path: Vec<u32>,
}

impl Guide {
    pub fn new(
        puzzle: &Puzzle,
        options: &Options,
        checks: &Arc<Checks>,
        heuristic: Option<Box<dyn Heuristic>>,
    ) -> Result<Self> {
        Ok(Self {
            model: puzzle.model()?.clone(),
            checks: if checks.are_on() {
                Some((checks.clone(), Board::new(puzzle)?))
            } else {
                None
            },
            heuristic,
            options: options.clone(),
            seed: options.seed,
            scores: Vec::new(),
            path: Vec::new(),
        })
    }

    pub fn is_idle(&self) -> bool {
        self.checks.is_none()
            && self.heuristic.is_none()
            && self.seed.is_none()
            && !self.options.sort
    }

    /// The order depends on the node alone, not on what this thread has searched before.
    #[inline(never)]
    fn shuffle(seed: u64, path: &[u32], choices: &mut [Choice]) {
        let node = path.iter().fold(0, |hash: u64, &row| {
            (hash.rotate_left(23) ^ u64::from(row + 1)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        });
        Rng::for_unit(seed, node).shuffle(choices);
    }

    fn order_by_score(&mut self, path: &[u32], choices: &mut [Choice]) -> Result<()> {
        let Some(heuristic) = &mut self.heuristic else { return Ok(()) };
        self.scores.clear();
        self.path.clear();
        self.path.extend_from_slice(path);
        for &choice in choices.iter() {
            self.path.push(choice.row);
            let score = self
                .model
                .placement(choice.row)
                .map(|placement| heuristic.order(&self.path, placement));
            // Adding zero makes -0 tie with 0. Holes come last.
            self.scores.push((score.transpose()?.unwrap_or(f64::NEG_INFINITY) + 0.0, choice));
            self.path.pop();
        }
        self.scores.sort_by(|a, b| b.0.total_cmp(&a.0));
        choices.iter_mut().zip(&self.scores).for_each(|(choice, scored)| *choice = scored.1);
        Ok(())
    }
}

impl Steer for Guide {
    #[inline]
    fn choose(&mut self, path: &[u32]) -> Result<Option<usize>> {
        let Some(heuristic) = self.heuristic.as_mut().filter(|_| self.options.steering.choose)
        else {
            return Ok(None);
        };
        let number = |cell| {
            self.model.number(cell).with_context(|| format!("cell {cell} is not in the box"))
        };
        Ok(heuristic.choose(path)?.map(number).transpose()?.map(|number| number as usize))
    }

    #[inline(always)]
    fn order(&mut self, path: &[u32], choices: &mut [Choice]) -> Result<()> {
        if let Some(seed) = self.seed.filter(|_| choices.len() > 1) {
            Self::shuffle(seed, path, choices);
        }
        if self.options.sort {
            let problem = &self.model.problem;
            choices.sort_by_key(|choice| {
                std::cmp::Reverse(problem.kinds[problem.kind_of(choice.row)].size)
            });
        }
        if self.options.steering.order { self.order_by_score(path, choices) } else { Ok(()) }
    }

    #[inline(always)]
    fn cuts(&mut self, path: &[u32], depth: usize) -> Result<bool> {
        if let Some((checks, board)) = &mut self.checks {
            board.follow(path);
            if !checks.pass(board) {
                return Ok(true);
            }
        }
        if let (Some(heuristic), Some(depths), Some(&row)) =
            (&mut self.heuristic, &self.options.steering.prune, path.last())
            && depths.contains(&depth)
        {
            return heuristic.prune(path, self.model.placement_or_hole(row));
        }
        Ok(false)
    }
}
