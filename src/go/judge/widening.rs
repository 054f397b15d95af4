//! Solves a group in as much of the board as it needs.
//!
//! A tight region favours the attacker, whose stones are safe as soon as they reach its rim. So
//! life in it is believed, and anything less is tried again with more room. A search grows by about
//! half with each point, and a way to live is most often on one side of the group. So
//! the region is widened on each side by itself as well as all round, and those searches take
//! turns until one of them helps the defender.

use super::judgement::Judge;
use super::proving::Proved;
use crate::go::board::{Color, Point};
use crate::go::solve::{Budget, Region, Status};

/// The nodes of a search's first turn. Each turn is half as long again as the one before.
const FIRST_TURN: u64 = 4000;
/// The nodes with which a move is looked up among those that a search has refuted.
const LOOKUP_NODES: u64 = 500;
/// Sides are not tried by themselves at a margin that adds no more points than this.
const FEW_POINTS: usize = 5;
/// A kill that takes less than one part in this many of the budget is solved anew with more room.
const EASY: u64 = 100;

/// A search in a wider region.
struct Trial {
    proved: Proved,
    /// The most nodes that it may still take.
    nodes: u64,
}

/// Searches that take turns.
struct Turns {
    waiting: Vec<Trial>,
    next: usize,
    length: u64,
}

impl Turns {
    fn new(waiting: Vec<Trial>) -> Turns {
        Turns { waiting, next: 0, length: FIRST_TURN }
    }

    /// Goes on until a search has finished, and returns it. `search` says if it has found enough.
    fn next_result(
        &mut self,
        budget: &mut Budget,
        search: impl Fn(&mut Proved, &mut Budget) -> bool,
    ) -> Option<Proved> {
        while !self.waiting.is_empty() && !budget.is_spent() {
            if self.next >= self.waiting.len() {
                (self.next, self.length) = (0, self.length + self.length / 2);
            }
            let trial = &mut self.waiting[self.next];
            let nodes = self.length.min(trial.nodes);
            let (is_enough, is_finished) =
                budget.within(nodes, |share| search(&mut trial.proved, share));
            trial.nodes -= nodes;
            if is_enough || is_finished {
                return Some(self.waiting.remove(self.next).proved);
            }
            if trial.nodes == 0 {
                self.waiting.remove(self.next);
            } else {
                self.next += 1;
            }
        }
        None
    }
}

/// A question, with its regions at the margins of two and three steps.
struct Question<'a> {
    judge: &'a Judge,
    target: &'a [Point],
    mover: Color,
    wide: Region,
    widest: Region,
    /// The whole budget.
    nodes: u64,
}

impl Question<'_> {
    fn trial(&self, region: Region, margin: u8, nodes: u64) -> Option<Trial> {
        let proved = self.judge.prepare(region, self.target, self.mover)?;
        Some(Trial { proved: Proved { margin, ..proved }, nodes })
    }

    /// The regions that widen `base` on one side, as far as `wider` goes, without a new way out.
    fn sides(&self, base: &Region, wider: &Region, nodes: u64) -> Vec<Trial> {
        let parts = base.additions(&self.judge.reading, wider);
        let mut regions = Vec::new();
        for part in parts.iter().filter(|part| part.len() > 1) {
            let region = self.judge.region_with(self.target, base, part);
            if region.exits.len() <= base.exits.len() && !regions.contains(&region) {
                regions.push(region);
            }
        }
        regions.into_iter().filter_map(|region| self.trial(region, 0, nodes)).collect()
    }

    /// Looks for a region in which the defender gets more than it does in a tight one, or in which
    /// its way out is put to the test.
    fn widen(&self, mut best: Proved, budget: &mut Budget) -> Proved {
        let is_defending = self.judge.reading.holds(self.target[0], self.mover);
        let mut trials = Vec::new();
        if best.margin < 2 {
            trials.extend(self.trial(self.wide.clone(), 2, u64::MAX));
        }
        if (is_defending || best.solution.at_least >= Status::Seki) && self.widest != self.wide {
            if best.solution.at_least < Status::Seki {
                let mut sides = self.sides(&best.region, &self.widest, self.nodes / 2);
                sides.retain(|side| side.proved.region != self.widest);
                trials.extend(sides);
            }
            trials.extend(self.trial(self.widest.clone(), 3, self.nodes / 2));
        }
        let mut turns = Turns::new(trials);
        while !best.shows_life() {
            let so_far = best.solution.at_least;
            // A ko is an answer already, so less is spent on making it more.
            let nodes = if so_far == Status::Ko { self.nodes / 4 } else { u64::MAX };
            let search = |proved: &mut Proved, share: &mut Budget| {
                proved.solution = proved.solver.solve(false, share);
                proved.solution.at_least > so_far
            };
            let Some(found) = budget.within(nodes, |share| turns.next_result(share, search)).0
            else {
                break;
            };
            let is_inside = |region: &Region| {
                region.points.iter().all(|point| found.region.points.contains(point))
            };
            if found.solution.at_least > so_far {
                let was_cut_short = found.solution.status().is_none();
                best = Proved { margin: found.margin.max(2), ..found };
                // A search that stopped at a ko may yet find life without one.
                if was_cut_short && best.solution.at_least == Status::Ko {
                    let (solution, _) =
                        budget.within(self.nodes / 4, |share| best.solver.solve(false, share));
                    if solution.at_least >= Status::Ko {
                        best.solution = solution;
                    }
                }
                continue;
            }
            turns.waiting.retain(|trial| !is_inside(&trial.proved.region));
            if found.margin > best.margin && is_inside(&best.region) {
                best = found;
            }
        }
        best
    }

    /// Tries a killing move in wider regions. Where it fails, the problem is solved again.
    fn test_kill(&self, mut best: Proved, favorites: &[Point], budget: &mut Budget) -> Proved {
        let mut base = best.region.clone();
        // Of several moves that kill, the one that is easiest to prove with more room is the best.
        if best.margin < 2
            && budget.spent < self.nodes / EASY
            && let Some(mut wider) = self.judge.prepare(self.wide.clone(), self.target, self.mover)
            && let (solution, true) =
                budget.within(self.nodes / 8, |share| wider.solver.solve(false, share))
        {
            best = Proved { solution, margin: 2, ..wider };
        }
        budget.within(self.nodes / 8, |share| best.prefer(favorites, false, share));
        while best.solution.at_most <= Status::Ko {
            let Some(mut wider) = self.refute(&mut best, &base, budget) else { break };
            let nodes = budget.nodes.saturating_sub(budget.spent) / 8 * 7;
            (wider.solution, _) = budget.within(nodes, |share| wider.solver.solve(false, share));
            if wider.solution.point.is_none() && wider.solution.at_least <= best.solution.at_least {
                best.margin = 1;
                prefer_unrefuted(&mut best, &mut wider, budget);
                break;
            }
            base = wider.region.clone();
            best = wider;
        }
        best
    }

    /// A region wider than `base` in which a killing move gets less, if any. The kill's margin becomes
    /// 2 if it holds all round at two steps, and 3 if it also holds on each side at three.
    fn refute(&self, kill: &mut Proved, base: &Region, budget: &mut Budget) -> Option<Proved> {
        let (point, status) = (kill.solution.point?, kill.solution.at_most);
        let search = |proved: &mut Proved, share: &mut Budget| {
            proved.solution = proved.solver.solve_after(point, false, share);
            proved.solution.at_least > status || proved.solution.at_most <= status
        };
        let wide = self.judge.region_with(self.target, base, &self.wide.points);
        if kill.margin < 2 && wide != *base {
            let mut trials = Vec::new();
            if wide.points.len() > base.points.len() + FEW_POINTS {
                trials = self.sides(base, &wide, self.nodes / 16);
                trials.retain(|side| side.proved.region != wide);
            }
            trials.extend(self.trial(wide, 2, self.nodes / 4));
            let mut turns = Turns::new(trials);
            let mut found = std::iter::from_fn(|| turns.next_result(budget, search))
                .find(|found| found.margin == 2 || found.solution.at_least > status)?;
            if found.solution.at_least > status {
                return Some(found);
            }
            let solve = |share: &mut Budget| found.solver.solve(false, share);
            (found.solution, _) = budget.within(self.nodes / 10, solve);
            if found.solution.status() == Some(status) && found.solution.point == Some(point) {
                *kill = found;
            }
        }
        kill.margin = 2;
        let sides = self.sides(base, &self.widest, self.nodes / 10);
        let (count, mut turns) = (sides.len(), Turns::new(sides));
        for _ in 0..count {
            let found = turns.next_result(budget, search)?;
            if found.solution.at_least > status {
                return Some(found);
            }
        }
        kill.margin = 3;
        None
    }
}

/// Changes a killing move that a wider search has refuted for one that it has not, if that kills
/// in the tighter region too.
fn prefer_unrefuted(tight: &mut Proved, wider: &mut Proved, budget: &mut Budget) {
    let status = tight.solution.at_most;
    for &point in &tight.region.points {
        if budget.is_spent() || !tight.solver.is_legal(point) {
            continue;
        }
        let look_up = |share: &mut Budget| wider.solver.solve_after(point, false, share);
        if budget.within(LOOKUP_NODES, look_up).0.at_least > status {
            continue;
        }
        let after = tight.solver.solve_with(point, false, budget);
        if after.at_most <= status {
            return tight.adopt(after);
        }
    }
}

impl Judge {
    /// As [`Judge::prove_in`], in the widest region that is needed and that the budget allows.
    pub fn prove(
        &self,
        target: &[Point],
        mover: Color,
        tell_seki: bool,
        budget: &mut Budget,
    ) -> Option<Proved> {
        let mut proved = self.prove_widely(target, mover, &[], budget)?;
        if tell_seki {
            proved.tell_seki(budget);
        }
        Some(proved)
    }

    /// The same, without telling seki from life. Of several kills it tries the `favorites` first.
    pub(super) fn prove_widely(
        &self,
        target: &[Point],
        mover: Color,
        favorites: &[Point],
        budget: &mut Budget,
    ) -> Option<Proved> {
        let tight = self.region_around(target, 1);
        let mut proved = self.prove_in(tight, target, mover, false, budget)?;
        proved.margin = 1;
        if !proved.shows_life() && !budget.is_spent() {
            let [wide, widest] = [2, 3].map(|margin| self.region_around(target, margin));
            let is_closed = widest == proved.region;
            proved.margin += u8::from(wide == proved.region);
            let question =
                Question { judge: self, target, mover, wide, widest, nodes: budget.nodes };
            let is_killed =
                !self.reading.holds(target[0], mover) && proved.solution.at_most <= Status::Ko;
            proved = match (is_closed, is_killed) {
                (true, true) => {
                    proved.prefer(favorites, false, budget);
                    Proved { is_closed, ..proved }
                }
                (true, false) => Proved { is_closed, ..proved },
                (false, true) => question.test_kill(proved, favorites, budget),
                (false, false) => question.widen(proved, budget),
            };
        }
        Some(proved)
    }
}
