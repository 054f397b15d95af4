//! Puts questions of life and death to the exact solver.
//!
//! The judge's part is to choose the region: it says which stones nearby are settled, and whose the
//! ground at the rim is. `widening` decides how much of the board a question needs.

use super::army::Army;
use super::fate::ENCLOSED;
use super::judgement::Judge;
use crate::go::board::{Color, Point};
use crate::go::solve::{Budget, Outlook, Region, Solution, Solver, Standing, Status};

/// The positions that a proof may visit unless the caller says otherwise.
pub const PROOF_NODES: u64 = 1_000_000;
/// Ground at the rim of a region is the defender's above this ownership.
const OWN_GROUND: f32 = 0.4;

/// A solution, with the region in which it holds and the solver that found it.
pub struct Proved {
    pub region: Region,
    pub solver: Solver,
    pub solution: Solution,
    /// The widest margin at which the result has held, or 0 for a region that has no one margin.
    pub(super) margin: u8,
    /// Whether the widest margin adds nothing to the tightest region, as behind a solid wall.
    pub(super) is_closed: bool,
}

impl Proved {
    /// Whether the stones cannot be captured, though no empty point at the rim is a way out.
    pub(super) fn shows_life(&self) -> bool {
        self.solution.at_least >= Status::Seki && self.region.exits.is_empty()
    }

    /// Changes the move for the first of some `favorites` that is proved to do as well.
    pub(super) fn prefer(&mut self, favorites: &[Point], is_defending: bool, budget: &mut Budget) {
        let Some(found) = self.solution.point else { return };
        let Solution { at_least, at_most, threats_needed, .. } = self.solution;
        for &point in favorites.iter().take_while(|&&point| point != found) {
            if !self.solver.is_legal(point) {
                continue;
            }
            let after = self.solver.solve_with(point, at_least == Status::Alive, budget);
            let (status, is_reached) = match is_defending {
                true => (at_least, after.at_least >= at_least),
                false => (at_most, after.at_most <= at_most),
            };
            if is_reached && (status != Status::Ko || after.threats_needed == threats_needed) {
                return self.adopt(after);
            }
        }
    }

    /// Takes the move and the line of a solution that is as good.
    pub(super) fn adopt(&mut self, other: Solution) {
        (self.solution.point, self.solution.line) = (other.point, other.line);
    }

    /// Finds out whether stones that cannot be captured have two eyes, if the budget allows.
    pub(super) fn tell_seki(&mut self, budget: &mut Budget) {
        if self.solution.at_least >= Status::Seki {
            let solution = self.solver.solve(true, budget);
            if solution.at_least >= Status::Seki {
                self.solution = solution;
            }
        }
    }
}

/// The judge's opinion of what lies round one army.
struct Neighborhood<'a> {
    judge: &'a Judge,
    army: &'a Army,
}

impl Neighborhood<'_> {
    /// Whether a move that joins a friendly chain to the army would leave both in atari.
    fn is_joined_in_atari(&self, friend: Point) -> bool {
        let (reading, color) = (&self.judge.reading, self.army.color);
        reading.liberties(friend).iter().any(|&liberty| {
            reading.neighbors(liberty).iter().any(|near| self.army.stones.contains(near))
                && reading.liberties_after(color, liberty, 2) < 2
        })
    }
}

impl Outlook for Neighborhood<'_> {
    fn standing(&self, stone: Point) -> Standing {
        let (judge, army) = (self.judge, self.judge.army(stone));
        if judge.is_pass_alive(stone) {
            return Standing::Settled;
        }
        if army.number == self.army.number {
            return Standing::Unclear;
        }
        let held = judge.ownership().of(army.color, stone);
        let has_means = judge.eyes(army).enemy_first >= 2 || judge.running(army) >= ENCLOSED;
        let is_short = army.color == self.army.color && self.is_joined_in_atari(stone);
        if has_means && held > 0.3 && !is_short && judge.threat(stone).level == 0 {
            Standing::Settled
        } else if !has_means && held < 0.8 {
            Standing::Weak
        } else {
            Standing::Unclear
        }
    }

    fn favors(&self, color: Color, point: Point) -> bool {
        self.judge.ownership().of(color, point) > OWN_GROUND
    }
}

impl Judge {
    /// The region round some stones of one army, with a margin of some steps.
    pub(super) fn region_around(&self, target: &[Point], margin: u8) -> Region {
        let outlook = Neighborhood { judge: self, army: self.army(target[0]) };
        Region::around(&self.reading, target, &outlook, margin)
    }

    /// The region with the given points, for some stones of one army.
    pub fn region_of(&self, target: &[Point], points: &[Point]) -> Region {
        let outlook = Neighborhood { judge: self, army: self.army(target[0]) };
        Region::given(&self.reading, target, &outlook, points)
    }

    /// A region with more points, for some stones of one army.
    pub(super) fn region_with(&self, target: &[Point], region: &Region, more: &[Point]) -> Region {
        let outlook = Neighborhood { judge: self, army: self.army(target[0]) };
        region.extended(&self.reading, target, &outlook, more)
    }

    /// A solver that has yet to search, unless the region is too large.
    pub(super) fn prepare(&self, region: Region, target: &[Point], mover: Color) -> Option<Proved> {
        let solver = Solver::new(&self.reading_for(mover), target, &region, mover)?;
        Some(Proved { region, solver, solution: Solution::unknown(), margin: 0, is_closed: false })
    }

    /// Solves for the life of the `target` stones, unless the region is too large.
    pub fn prove_in(
        &self,
        region: Region,
        target: &[Point],
        mover: Color,
        tell_seki: bool,
        budget: &mut Budget,
    ) -> Option<Proved> {
        let mut proved = self.prepare(region, target, mover)?;
        proved.solution = proved.solver.solve(tell_seki, budget);
        Some(proved)
    }
}
