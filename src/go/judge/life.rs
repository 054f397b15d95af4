//! The move that kills or saves some stones: the solver's if it can tell, and else a guess.
//!
//! The solver is exact within its region, and sampling sees more of the board but can miss a
//! tesuji. So a proof of life is final, and so is a proof of death if the region was wide enough.
//! Every other answer is unsure. It comes from a long search by sampling, in which the solver still
//! rules out attacks that fail even in its region.

use super::answer::{Answer, Doubt};
use super::army::Army;
use super::choice::{Choice, Chosen, favorites};
use super::fight::ROLLOUTS;
use super::judgement::Judge;
use super::play::{KO_WORTH, Kos};
use super::proving::Proved;
use super::tactics::{Effort, SAFE_LIBERTIES};
use super::tree::{Length, MIN_SURE_ROLLOUTS, Tree};
use super::zone::Width;
use crate::go::board::{Color, Point};
use crate::go::solve::{Budget, Status};

/// The positions that the solver may visit for each rollout of the budget.
const NODES_PER_ROLLOUT: u64 = 120;
/// One in this many of the rollouts is made before the solver starts, to suggest moves to it.
const FIRST_LOOK: u64 = 5;
/// A question that the solver leaves open gets this many times the rollouts in a narrow zone, and
/// then in a wide one unless a move has done so well that the matter is clear.
const NARROW_SEARCH: u64 = 3;
const WIDE_SEARCH: u64 = 7;
const CLEAR: f32 = 0.85;
/// An army with more exits than this from its tightest region is not enclosed.
const MAX_EXITS: usize = 2;

impl Proved {
    /// The answer for the side that moved first, with no doubt but that of ko.
    fn answer(&self, is_defending: bool) -> Answer {
        let solution = &self.solution;
        let (outright, by_ko) = if is_defending {
            (solution.at_least >= Status::Seki, solution.at_least == Status::Ko)
        } else {
            (solution.at_most == Status::Dead, solution.at_most == Status::Ko)
        };
        if !outright && !by_ko {
            return Answer::default();
        }
        let doubt = by_ko.then_some(Doubt::Ko);
        Answer { point: solution.point, doubt, line: solution.line.clone() }
    }

    /// Whether an attack is proved to let the stones live, or to give a ko where another move
    /// kills outright. It spends up to half of what is left of the budget.
    fn refutes_kill(&mut self, point: Point, budget: &mut Budget) -> bool {
        let nodes = budget.nodes.saturating_sub(budget.spent) / 2;
        let best = self.solution.at_most.min(Status::Ko);
        // A move outside the region, or one that retakes a ko, would count as a pass.
        self.solver.is_legal(point)
            && budget.within(nodes, |share| self.solver.solve_after(point, false, share)).0.at_least
                > best
    }

    /// Whether it is known if the army lives, dies or depends on a ko.
    fn is_finished(&self) -> bool {
        self.solution.status().is_some() || self.solution.at_least >= Status::Seki
    }

    /// Whether the result has held with more room than the tightest region gives, if there is any.
    fn is_wide(&self) -> bool {
        self.is_closed || self.margin >= 2
    }

    /// Whether the result needs no second opinion.
    pub fn is_final(&self, is_defending: bool) -> bool {
        if self.solution.at_least >= Status::Seki {
            return self.region.exits.is_empty();
        }
        let is_tested = match is_defending {
            true => self.margin >= 2 && self.solution.at_least == Status::Ko,
            false => self.margin >= 3,
        };
        self.is_finished() && (self.is_closed || is_tested)
    }
}

impl Judge {
    /// The move that kills most of an army's stones.
    pub fn kill_move(&self, army: &Army, nodes: Option<u64>) -> Answer {
        if self.is_army_pass_alive(army) {
            return Answer::default();
        }
        self.life_move(army, !army.color, nodes.unwrap_or(ROLLOUTS))
    }

    /// The move with which most of an army's stones live.
    pub fn live_move(&self, army: &Army, nodes: Option<u64>) -> Answer {
        self.life_move(army, army.color, nodes.unwrap_or(ROLLOUTS))
    }

    /// The move that captures a chain, if the attacker starts.
    pub fn capture_move(&self, stone: Point, nodes: Option<u64>) -> Answer {
        self.chain_move(stone, !self.reading.color(stone), Effort::full(nodes))
    }

    /// The move that saves a chain from capture, if its owner starts.
    pub fn save_move(&self, stone: Point, nodes: Option<u64>) -> Answer {
        self.chain_move(stone, self.reading.color(stone), Effort::full(nodes))
    }

    /// The tactical reader tries only the moves that its rules name. Where it finds nothing that
    /// works outright, the solver tries every move round a chain that has no way out.
    fn chain_move(&self, stone: Point, mover: Color, effort: Effort) -> Answer {
        let read = self.read(stone, mover, effort);
        let liberties = self.reading.liberty_count(stone);
        let (is_defending, is_ko) =
            (self.reading.holds(stone, mover), read.doubt == Some(Doubt::Ko));
        // A lone stone in atari may be a snapback, which the solver would count as captured.
        let is_thrown_in = liberties == 1 && self.reading.size(stone) == 1;
        if read.works_outright()
            || liberties >= SAFE_LIBERTIES
            || is_thrown_in && !(is_defending && is_ko)
        {
            return read;
        }
        let stones: Vec<_> = self.reading.stones(stone).collect();
        let proved = self.prove_enclosed(&stones, mover, &[], &mut Budget::of(effort.nodes / 2));
        let Some(mut proved) = proved.filter(|proved| proved.region.exits.is_empty()) else {
            return read;
        };
        let answer = proved.answer(is_defending);
        if answer.works_outright() {
            return match () {
                _ if is_defending || proved.is_final(false) => answer,
                _ if proved.is_wide() => Answer { doubt: Some(Doubt::Unsure), ..answer },
                _ => read,
            };
        }
        let Some(point) = read.point.filter(|_| is_ko && proved.is_finished() && proved.is_wide())
        else {
            return read;
        };
        // The solver knows better which ko is the best, and which the attacker wins at leisure.
        if answer.point.is_none() {
            return if is_defending && !is_thrown_in { answer } else { read };
        }
        let after = proved.solver.solve_after(point, false, &mut Budget::of(effort.nodes / 4));
        let is_as_good = after.threats_needed == proved.solution.threats_needed;
        if is_as_good && !point.is_pass() { read } else { answer }
    }

    /// Whether an army lives when `mover` starts and wins the kos, if a proof shows it. If the budget
    /// proves an outright kill only in the tightest region, the proof is repeated with `more` nodes.
    pub(super) fn lives_by_proof(
        &self,
        army: &Army,
        mover: Color,
        nodes: u64,
        more: Option<u64>,
    ) -> Option<bool> {
        let proved = self.prove_enclosed(&army.stones, mover, &[], &mut Budget::of(nodes))?;
        let needed = if mover == army.color { Status::Ko } else { Status::Seki };
        if proved.solution.at_least >= needed {
            return proved.region.exits.is_empty().then_some(true);
        }
        match (proved.solution.at_most, proved.is_wide()) {
            (at_most, true) if at_most < needed => Some(false),
            (Status::Dead, false) => self.lives_by_proof(army, mover, more?, None),
            _ => None,
        }
    }

    /// Whether a short proof shows that a chain is captured even if its owner starts.
    pub(super) fn is_proved_dead(&self, stone: Point, nodes: u64) -> bool {
        let stones: Vec<_> = self.reading.stones(stone).collect();
        let proved =
            self.prove_enclosed(&stones, self.reading.color(stone), &[], &mut Budget::of(nodes));
        proved.is_some_and(|proved| proved.solution.at_most == Status::Dead && proved.is_wide())
    }

    fn prove_enclosed(
        &self,
        stones: &[Point],
        mover: Color,
        favorites: &[Point],
        budget: &mut Budget,
    ) -> Option<Proved> {
        if self.region_around(stones, 1).exits.len() > MAX_EXITS {
            return None;
        }
        self.prove_widely(stones, mover, favorites, budget)
    }

    fn life_move(&self, army: &Army, mover: Color, rollouts: u64) -> Answer {
        let narrow = self.life_fight(&army.chains, mover, Width::NARROW);
        if rollouts < MIN_SURE_ROLLOUTS {
            return narrow.answer(mover, rollouts);
        }
        let (is_defending, nodes) = (mover == army.color, rollouts * NODES_PER_ROLLOUT);
        let mut tree = Tree::new(&narrow, mover, Kos::Challenged, Length::LONG);
        tree.search(rollouts / FIRST_LOOK, rollouts);
        let favorites = favorites(&tree);
        let mut proved =
            self.prove_enclosed(&army.stones, mover, &favorites, &mut Budget::of(nodes));
        if let Some(proved) = proved.as_mut().filter(|proved| proved.is_final(is_defending)) {
            if is_defending {
                proved.tell_seki(&mut Budget::of(nodes / 8));
                proved.prefer(&favorites, true, &mut Budget::of(nodes / 16));
            }
            return proved.answer(is_defending);
        }
        // A proof with an exit shows little, since that may be no way out.
        let mut proved = proved.filter(|proved| proved.region.exits.is_empty());
        let kill = proved.as_mut().filter(|_| !is_defending);
        let Chosen { answer, rate, .. } =
            self.sample_life(army, mover, tree, kill, rollouts).unwrap_or_default();
        // A proved ko for life stands unless sampling has found more than a ko.
        let proof = proved.filter(|proved| match is_defending {
            true => rate <= KO_WORTH,
            false => answer.point.is_none() && proved.is_wide(),
        });
        let proof = proof.map(|proved| proved.answer(is_defending));
        proof.filter(|proof| proof.point.is_some()).unwrap_or(answer).unsure()
    }

    /// Goes on with the search of a `narrow` zone, and chooses a move if any works. The solver of a
    /// `kill` rules moves out on the way.
    fn sample_life(
        &self,
        army: &Army,
        mover: Color,
        narrow: Tree,
        mut kill: Option<&mut Proved>,
        rollouts: u64,
    ) -> Option<Chosen> {
        let proof = kill.as_ref().and_then(|kill| kill.solution.point);
        let mut fails = |point, checks: &mut Budget| {
            kill.as_mut().is_some_and(|kill| kill.refutes_kill(point, checks))
        };
        let checks = || Budget::of(rollouts * NODES_PER_ROLLOUT / 4);
        let mut search = |tree: &mut Tree, times: u64| {
            let mut checks = checks();
            loop {
                let is_over = tree.search(rollouts, times * rollouts);
                let leader = tree.leader();
                match (fails(leader.point, &mut checks), is_over) {
                    (true, false) => tree.keep_first_moves(|point| point != leader.point),
                    (true, true) => return 0.0,
                    (false, true) => return leader.rate,
                    (false, false) => {}
                }
            }
        };
        let wide = self.life_fight(&army.chains, mover, Width::WIDE);
        let mut trees = vec![narrow];
        // A narrow zone may leave out the very move that works, and a wide one is slow to find it.
        if search(&mut trees[0], NARROW_SEARCH) < CLEAR {
            trees.push(Tree::new(&wide, mover, Kos::Challenged, Length::LONG));
            search(&mut trees[1], WIDE_SEARCH);
        }
        let mut checks = checks();
        Choice { trees: &trees, wide: &wide, mover, rollouts }
            .best(proof, |point| fails(point, &mut checks))
    }
}
