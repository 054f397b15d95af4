//! Depth-first proof-number search (df-pn) for one goal, pruned by relevance zones.
//!
//! The numbers are weighted by the policy: an unlikely move counts as dear to prove and as cheap to
//! refute. A state that repeats one on the path is lost for the prover. That is true only of this
//! path, so a result that rests on a repetition stays out of the table until the search is back at
//! the state that was repeated.

use super::budget::Budget;
use super::policy::{Describer, Features, Policy};
use super::problem::{Goal, Problem};
use super::settled::{self, Room};
use super::state::{Chains, MAX_THREATS, Move, PASS, State, bit};
use super::table::{Numbers, Proof, Table, Value};
use super::window::{Bits, indexes};
use super::zone::{self, EVERYWHERE};

/// No line is followed further than this. One that gets there stays unsolved.
const MAX_DEPTH: usize = 250;
/// The numbers stop here, well short of infinity.
const MAX_NUMBER: f32 = 1e25;
/// A move is searched until it looks this many times worse than the next, to save going to and fro.
const PERSISTENCE: f32 = 3.0;
/// No move counts as less likely than the likeliest by more than this.
const MAX_ODDS_RATIO: f32 = 1000.0;
/// The depth of the repetition that a result rests on, if it rests on none.
const NO_REPETITION: usize = usize::MAX;

struct Child {
    point: Move,
    features: Features,
    odds: f32,
    /// The root of how many times less likely it is than the likeliest move.
    weight: f32,
    value: Value,
    /// The depth of the earliest state whose repetition the value rests on.
    repeats: usize,
    /// If its refutation also answers every move outside some zone, that zone.
    answers_outside: Option<Bits>,
}

/// The buffers of one depth.
#[derive(Default)]
struct Node {
    chains: Chains,
    children: Vec<Child>,
    /// The points whose moves no refutation has answered in passing, once one has answered any.
    must_play: Option<Bits>,
    /// The numbers of a child that has not been visited.
    unseen: Numbers,
}

/// The child to search next, and how its siblings stand.
struct Choice {
    index: usize,
    numbers: Numbers,
    /// The least proof number among the other children, and the sum of their disproof numbers.
    others: Numbers,
}

pub struct Search {
    problem: Problem,
    goal: Goal,
    table: Table,
    policy: Policy,
    /// The keys of the states that lead to the present one.
    path: Vec<u64>,
    /// Boxed, since a node is large and moves in and out at every visit.
    spare_nodes: Vec<Box<Node>>,
}

impl Search {
    pub fn new(problem: &Problem, goal: Goal) -> Search {
        Search {
            problem: problem.clone(),
            goal,
            table: Table::new(),
            policy: Policy::new(problem.defender),
            path: Vec::new(),
            spare_nodes: Vec::new(),
        }
    }

    /// Who wins from a state, unless the budget runs out. The proof names a move even where the
    /// position is settled.
    pub fn solve(&mut self, state: &State, budget: &mut Budget) -> Option<Proof> {
        if budget.is_spent() {
            return None;
        }
        let unlimited = Numbers { win: f32::INFINITY, lose: f32::INFINITY };
        match self.visit(state, PASS, unlimited, budget).0 {
            Value::Solved(proof) => Some(proof),
            Value::Open(_) | Value::Unseen => None,
        }
    }

    /// Searches until a state is solved or one of its numbers reaches the limit. Returns its value,
    /// and the depth of the repetition that this rests on.
    fn visit(
        &mut self,
        state: &State,
        last: Move,
        limit: Numbers,
        budget: &mut Budget,
    ) -> (Value, usize) {
        budget.spend();
        let (key, depth) = (state.full_key(), self.path.len());
        if let Some(earlier) = self.path.iter().position(|&other| other == key) {
            let winner = !self.problem.prover(self.goal);
            let needs = state.lead(winner);
            let proof = Proof { zone: EVERYWHERE, size: 1, winner, needs, best: PASS };
            return (Value::Solved(proof), earlier);
        }
        if depth == MAX_DEPTH {
            return (Value::Open(Numbers { win: MAX_NUMBER, lose: MAX_NUMBER }), NO_REPETITION);
        }
        let known = if depth == 0 { Value::Unseen } else { self.table.get(state) };
        if let Value::Solved(_) = known {
            return (known, NO_REPETITION);
        }
        if depth > 0
            && let Some(proof) = self.table.matching(state, last)
        {
            self.table.put(state, Value::Solved(proof));
            return (Value::Solved(proof), NO_REPETITION);
        }

        let mut node = self.spare_nodes.pop().unwrap_or_default();
        node.chains.find(&self.problem, state);
        let room = Room::of(&self.problem, state, &node.chains);
        let is_lost = !self.problem.is_enough(state.of(self.problem.defender));
        let (value, repeats) = match settled::winner(&self.problem, state, &node.chains, &room) {
            Some((winner, zone)) if depth > 0 || is_lost => {
                let needs = if state.is_lost_in_ko(&self.problem) { 0 } else { -MAX_THREATS };
                let proof = Proof { zone, size: 1, winner, needs, best: PASS };
                (Value::Solved(proof), NO_REPETITION)
            }
            settled => {
                let may_pass = state.may_pass(&self.problem, self.goal);
                // A defender that has its two eyes already need not fill one.
                let has_won = settled.is_some_and(|(winner, _)| winner == state.mover);
                let may_pass = may_pass || has_won && state.mover == self.problem.defender;
                self.expand(state, last, &room, may_pass, &mut node);
                self.path.push(key);
                let is_new = matches!(known, Value::Unseen);
                let result = self.search_children(state, &mut node, limit, is_new, budget);
                self.path.pop();
                result
            }
        };
        self.spare_nodes.push(node);
        if repeats < depth {
            return (value, repeats);
        }
        self.table.put(state, value);
        if let Value::Solved(proof) = value
            && proof.zone != EVERYWHERE
            && proof.size > 1
        {
            self.table.add_pattern(state, last, proof);
        }
        (value, NO_REPETITION)
    }

    fn expand(&self, state: &State, last: Move, room: &Room, may_pass: bool, node: &mut Node) {
        let (problem, chains) = (&self.problem, &node.chains);
        let describer = Describer::new(problem, state, chains, room, last);
        let pass = may_pass.then_some(PASS);
        let mut best_odds: f32 = 0.0;
        node.children.clear();
        for point in indexes(state.legal(problem, chains)).chain(pass) {
            let features = describer.features(point);
            let odds = self.policy.odds(features);
            best_odds = best_odds.max(odds);
            node.children.push(Child {
                point,
                features,
                odds,
                weight: 1.0,
                value: self.table.get(&state.after(problem, self.goal, chains, point)),
                repeats: NO_REPETITION,
                answers_outside: None,
            });
        }
        node.must_play = None;
        // The more room for eyes, the harder it is to kill and the easier to live.
        let space = ((room.eye_space.count_ones() + 1) as f32 / 6.0).powi(2);
        let (kill, live) = (space, space.recip());
        let (win, lose) = if state.mover == problem.defender { (kill, live) } else { (live, kill) };
        node.unseen = Numbers { win, lose: 2.0 * lose };
        for index in 0..node.children.len() {
            let child = &mut node.children[index];
            child.weight = (best_odds / child.odds).min(MAX_ODDS_RATIO).sqrt();
            self.note_refutation(state, node, index);
        }
    }

    /// If a move has failed without touching the zone of its refutation, so do all others outside.
    #[inline]
    fn note_refutation(&self, state: &State, node: &mut Node, index: usize) {
        let child = &mut node.children[index];
        let Value::Solved(proof) = child.value else { return };
        // A pass that cost the mover its threats says nothing of moves that keep them.
        if proof.winner == state.mover || proof.zone & bit(child.point) != 0 || !proof.covers(state)
        {
            return;
        }
        let zone = zone::before_loss(&self.problem, state, &node.chains, proof.zone);
        if zone & bit(child.point) == 0 {
            child.answers_outside = Some(zone);
            node.must_play = Some(node.must_play.unwrap_or(EVERYWHERE) & zone);
        }
    }

    fn search_children(
        &mut self,
        state: &State,
        node: &mut Node,
        limit: Numbers,
        is_new: bool,
        budget: &mut Budget,
    ) -> (Value, usize) {
        // A state that is visited again must get somewhere, or stale numbers could hold the search
        // in a circle.
        let mut may_leave = is_new;
        loop {
            if let Some(result) = self.win(state, node) {
                return result;
            }
            let Some(Choice { index, numbers, others }) = choose(node) else {
                return self.loss(state, node);
            };
            let is_over_limit = numbers.win >= limit.win || numbers.lose >= limit.lose;
            if may_leave && is_over_limit || budget.is_spent() {
                return (Value::Open(numbers), NO_REPETITION);
            }
            let Child { point, weight, .. } = node.children[index];
            let child_limit = Numbers {
                win: (limit.lose - others.lose) * weight,
                lose: limit.win.min(others.win * PERSISTENCE) / weight,
            };
            let next = state.after(&self.problem, self.goal, &node.chains, point);
            let (value, repeats) = self.visit(&next, point, child_limit, budget);
            (node.children[index].value, node.children[index].repeats) = (value, repeats);
            self.note_refutation(state, node, index);
            may_leave |= repeats == NO_REPETITION;
        }
    }

    /// The proof that the mover wins, if a child gives one.
    #[inline]
    fn win(&mut self, state: &State, node: &Node) -> Option<(Value, usize)> {
        let wins = node.children.iter().filter_map(|child| match child.value {
            Value::Solved(proof) if proof.winner == state.mover => Some((child, proof)),
            _ => None,
        });
        let (child, after) = wins.min_by_key(|(_, proof)| (proof.needs, proof.size))?;
        let total: f32 = node.children.iter().map(|other| other.odds).sum();
        for other in &node.children {
            let surprise = f32::from(other.point == child.point) - other.odds / total;
            if surprise.abs() > 0.02 {
                self.policy.learn(other.features, surprise);
            }
        }
        let retakes = child.point == state.ko && child.point != PASS;
        let proof = Proof {
            zone: zone::before_win(&self.problem, state, &node.chains, child.point, after.zone),
            size: after.size.saturating_add(1),
            winner: state.mover,
            needs: if retakes { after.needs.max(0) + 1 } else { after.needs },
            best: child.point,
        };
        Some((Value::Solved(proof), child.repeats))
    }

    /// The proof that the mover loses, from as few of the refutations as will do.
    fn loss(&self, state: &State, node: &Node) -> (Value, usize) {
        let (problem, winner, children) = (&self.problem, !state.mover, &node.children);
        let lead = state.lead(winner);
        let is_banned = state.ko != PASS && lead >= 0;
        let needs = if is_banned { 0 } else { -MAX_THREATS };
        let mut proof = Proof { zone: 0, size: 1, winner, needs, best: PASS };
        let (mut repeats, mut longest) = (NO_REPETITION, 0);
        let mut include = |proof: &mut Proof, child: &Child| {
            let Value::Solved(after) = child.value else { unreachable!("it has been refuted") };
            let retakes = child.point == state.ko && child.point != PASS;
            proof.needs = proof.needs.max((after.needs - i8::from(retakes)).min(lead));
            proof.zone |= child.answers_outside.unwrap_or(after.zone);
            proof.size = proof.size.saturating_add(after.size);
            repeats = repeats.min(child.repeats);
            if after.size > longest && child.point != PASS {
                (longest, proof.best) = (after.size, child.point);
            }
        };
        // The refutation with the smallest zone among those that answer a move in passing.
        let empty = state.empty(problem);
        let answering = |point: Bits| {
            let zones = children.iter().filter_map(|child| Some((child, child.answers_outside?)));
            let answers = zones.filter(|(_, zone)| zone & point == 0);
            Some(answers.min_by_key(|(_, zone)| (zone & empty).count_ones())?.0)
        };
        match answering(0) {
            Some(child) => include(&mut proof, child),
            // An attacker that may not pass has its moves elsewhere answered with a pass.
            None if self.goal == Goal::Capture && !state.may_pass(problem, self.goal) => {}
            None => {
                proof.zone = EVERYWHERE;
                if let Some(pass) = children.last().filter(|child| child.point == PASS) {
                    include(&mut proof, pass);
                }
            }
        }
        let mut covered = 0;
        loop {
            proof.zone = zone::before_loss(problem, state, &node.chains, proof.zone);
            let uncovered = proof.zone & empty & !covered;
            if uncovered == 0 {
                return (Value::Solved(proof), repeats);
            }
            covered |= uncovered;
            for child in children.iter().filter(|child| bit(child.point) & uncovered != 0) {
                let refuted = match child.value {
                    Value::Solved(_) => child,
                    _ => answering(bit(child.point)).expect("it was answered in passing"),
                };
                include(&mut proof, refuted);
            }
        }
    }
}

/// The most promising of the moves that are still in question.
#[inline]
fn choose(node: &Node) -> Option<Choice> {
    let (mut best, mut second, mut sum) = (f32::INFINITY, f32::INFINITY, 0.0);
    let mut chosen = None;
    for (index, child) in node.children.iter().enumerate() {
        let numbers = match child.value {
            Value::Solved(_) => continue,
            _ if node.must_play.is_some_and(|points| points & bit(child.point) == 0) => continue,
            Value::Open(numbers) => numbers,
            Value::Unseen => node.unseen,
        };
        let (win, lose) = (numbers.lose * child.weight, numbers.win / child.weight);
        sum += lose;
        if win < best {
            (second, best, chosen) = (best, win, Some((index, lose)));
        } else {
            second = second.min(win);
        }
    }
    let (index, lose) = chosen?;
    Some(Choice {
        index,
        numbers: Numbers { win: best.min(MAX_NUMBER), lose: sum.min(MAX_NUMBER) },
        others: Numbers { win: second, lose: sum - lose },
    })
}
