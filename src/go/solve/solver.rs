//! Tells life, seki, ko and death apart, and reads out the lines.
//!
//! The fight for capture is solved with no ko threats first, and then with more for whoever lost,
//! until one side wins against all of them or each has won once. The searches share a table, so
//! where no ko arises the later ones cost nothing. A target that cannot be captured is in seki if
//! it cannot force two eyes.

use super::budget::Budget;
use super::problem::{Goal, Problem};
use super::region::Region;
use super::search::Search;
use super::settled::{self, Room};
use super::state::{Chains, MAX_THREATS, Move, PASS, State, bit};
use super::table::Proof;
use super::window::indexes;
use crate::go::board::reading::ReadingBoard;
use crate::go::board::{Color, Point, Position};

/// A line is cut off at this length.
const MAX_LINE: usize = 60;
/// The nodes that reading out a line may take beyond the budget. Most of it is in the table.
const LINE_NODES: u64 = 20_000;

/// The fate of the target, from the attacker's best to the defender's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Dead,
    Ko,
    Seki,
    Alive,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Status::Dead => "dead",
            Status::Ko => "ko",
            Status::Seki => "seki",
            Status::Alive => "alive",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Solution {
    /// What is proved: the status lies between these two. They are equal unless the budget ran out.
    pub at_least: Status,
    pub at_most: Status,
    /// The move that gets the side to move the best that is proved; none if that is its worst.
    pub point: Option<Point>,
    /// Best play, in which a side that cannot succeed resists as long as it can. Where it retakes a
    /// ko at once, a threat and its answer are understood.
    pub line: Vec<Point>,
    /// The least lead in ko threats with which the defender has been shown to live, if any.
    pub threats_needed: Option<i8>,
    /// Whether the result is plain without a search, whoever moves.
    pub is_settled: bool,
}

impl Solution {
    pub fn unknown() -> Solution {
        let (at_least, at_most) = (Status::Dead, Status::Alive);
        let line = Vec::new();
        Solution { at_least, at_most, point: None, line, threats_needed: None, is_settled: false }
    }

    pub fn status(&self) -> Option<Status> {
        (self.at_least == self.at_most).then_some(self.at_least)
    }
}

pub struct Solver {
    problem: Problem,
    root: State,
    capture: Search,
    two_eyes: Option<Search>,
}

/// A search that has been made.
#[derive(Clone, Copy)]
struct Finding {
    goal: Goal,
    state: State,
    proof: Proof,
}

impl Solver {
    /// Prepares to solve for the `target` stones, which live if half of them do. They lie in the
    /// region and are of one colour.
    ///
    /// `None` if the region is too large.
    pub fn new(
        board: &ReadingBoard,
        target: &[Point],
        region: &Region,
        mover: Color,
    ) -> Option<Solver> {
        let problem = Problem::new(board, target, region)?;
        Some(Solver {
            root: State::new(&problem, board, mover),
            capture: Search::new(&problem, Goal::Capture),
            two_eyes: None,
            problem,
        })
    }

    /// Solves the position. Without `tell_seki`, it leaves open whether life is seki.
    pub fn solve(&mut self, tell_seki: bool, budget: &mut Budget) -> Solution {
        self.solve_from(self.root, self.root.mover, tell_seki, budget)
    }

    /// Solves a position that has arisen from the first. Moves outside the region count as passes.
    pub fn solve_later(&mut self, position: &Position, budget: &mut Budget) -> Solution {
        let mut board = ReadingBoard::new(position.grid(), |point| position.cell(point));
        board.ko = position.ko().unwrap_or(Point::PASS);
        let state = State::new(&self.problem, &board, position.to_move());
        self.solve_from(state, state.mover, true, budget)
    }

    /// Whether the side to move may play on a point of the region without a ko threat.
    pub fn is_legal(&self, point: Point) -> bool {
        let mut chains = Chains::default();
        chains.find(&self.problem, &self.root);
        self.problem.window.bit(point) & self.root.legal(&self.problem, &chains) != 0
    }

    /// Solves the position after a move. One that is illegal or outside the region counts as a
    /// pass.
    pub fn solve_after(&mut self, point: Point, tell_seki: bool, budget: &mut Budget) -> Solution {
        self.solve_from(self.after(point), !self.root.mover, tell_seki, budget)
    }

    /// Solves the first position as if a move were the only one. The line starts with that move,
    /// and in a ko it is the one in which its player wins.
    pub fn solve_with(&mut self, point: Point, tell_seki: bool, budget: &mut Budget) -> Solution {
        let mut solution = self.solve_from(self.after(point), self.root.mover, tell_seki, budget);
        if solution.is_settled || solution.line == [Point::PASS] {
            solution.line.clear();
        }
        solution.line.insert(0, point);
        Solution { point: Some(point), ..solution }
    }

    fn after(&self, point: Point) -> State {
        let mut chains = Chains::default();
        chains.find(&self.problem, &self.root);
        let stone = self.problem.window.bit(point) & self.root.legal(&self.problem, &chains);
        self.root.after(
            &self.problem,
            Goal::Capture,
            &chains,
            indexes(stone).next().unwrap_or(PASS),
        )
    }

    /// Solves the position after each legal move in the region, and after a pass.
    pub fn solve_each_move(&mut self, budget: &mut Budget) -> Vec<(Point, Solution)> {
        let (root, mut chains) = (self.root, Chains::default());
        chains.find(&self.problem, &root);
        let mut solutions = Vec::new();
        for point in [PASS].into_iter().chain(indexes(root.legal(&self.problem, &chains))) {
            let point = self.point(point);
            solutions.push((point, self.solve_after(point, true, budget)));
        }
        solutions
    }

    fn point(&self, point: Move) -> Point {
        if point == PASS { Point::PASS } else { self.problem.window.point(point) }
    }

    fn find(&mut self, goal: Goal, state: State, budget: &mut Budget) -> Option<Finding> {
        let search = match goal {
            Goal::Capture => &mut self.capture,
            Goal::TwoEyes => self.two_eyes.get_or_insert_with(|| Search::new(&self.problem, goal)),
        };
        Some(Finding { goal, state, proof: search.solve(&state, budget)? })
    }

    /// Solves a state. Where each side has a way to win, the line is that of the `asker`.
    fn solve_from(
        &mut self,
        state: State,
        asker: Color,
        tell_seki: bool,
        budget: &mut Budget,
    ) -> Solution {
        let (defender, mover) = (self.problem.defender, state.mover);
        // By colour: its win with the fewest threats.
        let mut wins: [Option<Finding>; 2] = [None; 2];
        let mut next = state.with_lead(mover, 0);
        while let Some(finding) = self.find(Goal::Capture, next, budget) {
            let Proof { winner, needs, .. } = finding.proof;
            wins[winner as usize] = Some(finding);
            if needs == -MAX_THREATS || wins[!winner as usize].is_some() {
                break;
            }
            next = state.with_lead(winner, needs - 1);
        }
        let bound = |color: Color, [none, by_ko, outright]: [Status; 3]| match wins[color as usize]
        {
            None => none,
            Some(finding) if finding.proof.needs > -MAX_THREATS => by_ko,
            Some(_) => outright,
        };
        let threats_needed = wins[defender as usize].map(|finding| finding.proof.needs);
        let mut at_least = bound(defender, [Status::Dead, Status::Ko, Status::Seki]);
        let mut at_most = bound(!defender, [Status::Alive, Status::Ko, Status::Dead]);
        if tell_seki
            && at_least == Status::Seki
            && let Some(finding) =
                self.find(Goal::TwoEyes, state.with_lead(defender, -MAX_THREATS), budget)
        {
            if finding.proof.winner == defender {
                at_least = Status::Alive;
            } else {
                at_most = Status::Seki;
            }
            // A defender that must settle for seki keeps the move that gets it.
            if finding.proof.winner == defender || mover != defender {
                wins[finding.proof.winner as usize] = Some(finding);
            }
        }
        let line = match wins[asker as usize].or(wins[!asker as usize]) {
            Some(finding) => self.line(finding),
            None => Vec::new(),
        };
        let point = wins[mover as usize].map(|finding| self.point(finding.proof.best));
        Solution {
            at_least,
            at_most,
            point,
            line,
            threats_needed,
            is_settled: self.is_settled(&state),
        }
    }

    fn is_settled(&self, state: &State) -> bool {
        let mut chains = Chains::default();
        chains.find(&self.problem, state);
        let room = Room::of(&self.problem, state, &chains);
        settled::winner(&self.problem, state, &chains, &room).is_some()
    }

    /// Follows a proof until the position is settled, or nothing more happens.
    fn line(&mut self, mut finding: Finding) -> Vec<Point> {
        let (mut line, mut seen) = (Vec::new(), Vec::new());
        let (mut chains, mut budget) = (Chains::default(), Budget::of(LINE_NODES));
        chains.find(&self.problem, &finding.state);
        while self.problem.is_enough(finding.state.of(self.problem.defender)) {
            let Finding { goal, state, proof } = finding;
            debug_assert_eq!(bit(proof.best) & !state.legal(&self.problem, &chains), 0);
            // Nothing more is to be learnt once the winner has time to play elsewhere.
            let is_idle = proof.best == PASS && state.ko == PASS && proof.winner == state.mover;
            if is_idle && !line.is_empty() {
                break;
            }
            line.push(self.point(proof.best));
            seen.push(state.key());
            let next = state.after(&self.problem, goal, &chains, proof.best);
            chains.find(&self.problem, &next);
            if self.is_settled(&next) || seen.contains(&next.key()) || line.len() == MAX_LINE {
                break;
            }
            match self.find(goal, next, &mut budget) {
                Some(found) => finding = found,
                None => break,
            }
        }
        while line.len() > 1 && line.last() == Some(&Point::PASS) {
            line.pop();
        }
        line
    }
}
