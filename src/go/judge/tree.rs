//! The search behind life and death, races and connections.
//!
//! It is a Monte Carlo tree search whose only aim is the fight's goal. Lines that transpose share
//! their nodes. A new node takes its priors from the rollout policy, which has been learning all
//! along, and RAVE spreads what one line finds to its siblings. Late results count for more than
//! early ones, since both sides play better by then. A search can be taken up again where it stopped.

use std::iter::successors;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::answer::{Answer, Doubt};
use super::fight::Fight;
use super::play::{Kos, Play};
use super::rollout::{Rollouts, Slot};
use crate::go::board::position::is_eye;
use crate::go::board::{Color, Point};
use crate::job::stop;

/// The power to which the odds of the rollouts are raised to give priors.
const PRIOR_SHARPNESS: f32 = 0.8;
/// This much more is shared out evenly among the moves.
const PRIOR_FLOOR: f32 = 0.2;
/// RAVE never counts for more than this many of its visits.
const RAVE_LIMIT: f32 = 5000.0;
/// What one of those is worth beside a real visit.
const RAVE_WORTH: f32 = 0.7;
/// In a mean, the latest result counts this many times as much as the average one. RAVE forgets
/// more slowly, which keeps moves in play that the rollouts have turned away from.
const RECENCY: f32 = 2.2;
const RAVE_RECENCY: f32 = 1.3;

/// The tree stops growing at this many edges, about 100 MB.
const MAX_EDGES: usize = 4 << 20;
const MAX_DEPTH: usize = 80;
const NO_CHILD: u32 = 0;

/// A move that succeeds this often is given as the answer.
const WORKS: f32 = 0.3;
/// It surely depends on a ko if its successes are worth less than this on average.
const BY_KO: f32 = 0.65;

/// With fewer rollouts than this, no result is sure.
pub const MIN_SURE_ROLLOUTS: u64 = 200;
/// Nor is one that is less one-sided than this: over 3 in 100 of such connections were misjudged.
const SURE_RATE: f32 = 0.93;

/// How a search spends its rollouts.
#[derive(Clone, Copy)]
pub struct Length {
    /// The weight of the priors against the results.
    exploration: f32,
    /// The share of the budget before which no result is believed.
    least_share: f32,
}

impl Length {
    /// For some thousands of rollouts.
    pub const SHORT: Length = Length { exploration: 0.6, least_share: 0.25 };
    /// For many more, in which RAVE has the time to find an unlikely move.
    pub const LONG: Length = Length { exploration: 0.35, least_share: 0.125 };
}

impl Fight {
    /// The move with which `mover` gets its way, by a search of at most `budget` rollouts.
    pub fn answer(&self, mover: Color, budget: u64) -> Answer {
        let answer = Tree::new(self, mover, Kos::Challenged, Length::SHORT).finish(budget).answer();
        if budget < MIN_SURE_ROLLOUTS { answer.unsure() } else { answer }
    }
}

/// What a search has found out about one of the moves that it may start with.
#[derive(Clone, Copy)]
pub struct FirstMove {
    pub point: Point,
    /// Its share of the odds before any search.
    pub prior: f32,
    pub visits: f32,
    /// How well it has done, from 0 to 1. A win by ko counts for less.
    pub rate: f32,
    /// How often it has succeeded, by ko or not.
    pub success: f32,
}

struct Edge {
    slot: u16,
    child: u32,
    prior: f32,
    visits: f32,
    /// The mean result, from 0 to 1, for the side that makes this move.
    rate: f32,
    /// The same two, over every rollout in which that side was first to play here.
    rave_visits: f32,
    rave_rate: f32,
}

struct Node {
    edges: Range<usize>,
    visits: f32,
}

pub struct Tree<'a> {
    fight: &'a Fight,
    root: Play,
    length: Length,
    rollouts: Rollouts,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    by_hash: FxHashMap<u64, u32>,
    /// By the slot of each first move: how often it has succeeded, by ko or not.
    successes: Vec<f32>,
    /// The simulations so far.
    done: u64,
    /// The present simulation: its nodes and edges in the tree, and all of its moves.
    path: Vec<(usize, usize)>,
    moves: Vec<Slot>,
    /// By slot: the parity of the first move there, as the simulation is walked backwards.
    first_played: Vec<u8>,
}

impl<'a> Tree<'a> {
    pub fn new(fight: &'a Fight, mover: Color, kos: Kos, length: Length) -> Tree<'a> {
        let root = Play::new(fight.reading.clone(), mover, kos);
        let rollouts = Rollouts::new(&root.reading, &fight.zone, Some(fight.keeper), 1);
        let mut tree = Tree {
            fight,
            root: root.clone(),
            length,
            done: 0,
            successes: vec![0.0; rollouts.points().len()],
            first_played: vec![0; rollouts.points().len()],
            rollouts,
            nodes: Vec::new(),
            edges: Vec::new(),
            by_hash: FxHashMap::default(),
            path: Vec::new(),
            moves: Vec::new(),
        };
        tree.rollouts.focus(&fight.steps());
        tree.rollouts.begin(&root);
        tree.expand(&root);
        tree
    }

    /// Goes on for some more rollouts of a whole `budget`. Returns whether the search is over,
    /// which it is sooner if the result is plain.
    pub fn search(&mut self, rollouts: u64, budget: u64) -> bool {
        let mut play = self.root.clone();
        for done in self.done + 1..=budget.min(self.done + rollouts) {
            play.reset(&self.root);
            self.simulate(&mut play);
            if stop::requested() || done.is_multiple_of(32) && self.is_plain(done, budget) {
                return true;
            }
        }
        self.done >= budget
    }

    /// Searches until the budget is spent or the result is plain.
    pub fn finish(mut self, budget: u64) -> Tree<'a> {
        self.search(budget, budget);
        self
    }

    /// The more one-sided a result, the sooner it is believed.
    fn is_plain(&self, done: u64, budget: u64) -> bool {
        let (&Edge { rate, visits, .. }, share) = (self.best(0), done as f32 / budget as f32);
        visits >= 24.0 && share >= self.length.least_share && rate.min(1.0 - rate) < 0.25 * share
    }

    pub fn fight(&self) -> &'a Fight {
        self.fight
    }

    fn point(&self, edge: &Edge) -> Point {
        self.rollouts.points()[usize::from(edge.slot)]
    }

    fn describe(&self, edge: &Edge) -> FirstMove {
        let Edge { slot, prior, visits, rate, .. } = *edge;
        let success = self.successes[usize::from(slot)];
        FirstMove { point: self.point(edge), prior, visits, rate, success }
    }

    pub fn first_moves(&self) -> impl Iterator<Item = FirstMove> {
        self.edges[self.nodes[0].edges.clone()].iter().map(|edge| self.describe(edge))
    }

    /// The best first move so far.
    pub fn leader(&self) -> FirstMove {
        self.describe(self.best(0))
    }

    /// Gives up the first moves that fail a test, unless they all do.
    pub fn keep_first_moves(&mut self, keep: impl Fn(Point) -> bool) {
        let (points, range) = (self.rollouts.points(), &mut self.nodes[0].edges);
        let is_kept = |edge: &Edge| keep(points[usize::from(edge.slot)]);
        let edges = &mut self.edges[range.clone()];
        edges.sort_by_key(|edge| !is_kept(edge));
        if is_kept(&edges[0]) {
            range.end = range.start + edges.partition_point(is_kept);
        }
    }

    /// The best move, if it works. It is unsure unless nearly all of the late rollouts agree.
    fn answer(&self) -> Answer {
        let FirstMove { point, rate, success, .. } = self.leader();
        let doubt = if rate >= SURE_RATE || 1.0 - success >= SURE_RATE {
            None
        } else if success >= SURE_RATE && rate < BY_KO * success {
            Some(Doubt::Ko)
        } else {
            Some(Doubt::Unsure)
        };
        if success >= WORKS {
            Answer { point: Some(point), doubt, line: self.line(point) }
        } else {
            Answer { doubt, ..Answer::default() }
        }
    }

    fn best(&self, node: usize) -> &Edge {
        let edges = self.edges[self.nodes[node].edges.clone()].iter();
        let merit = |edge: &Edge| edge.visits * (edge.rate + 0.01) + edge.prior;
        edges.max_by(|a, b| merit(a).total_cmp(&merit(b))).expect("passing is always possible")
    }

    /// A first move, and the play expected after it.
    pub fn line(&self, first: Point) -> Vec<Point> {
        let start =
            self.edges[self.nodes[0].edges.clone()].iter().find(|at| self.point(at) == first);
        let next = |edge: &&Edge| {
            (edge.child != NO_CHILD && edge.visits >= 16.0).then(|| self.best(edge.child as usize))
        };
        successors(start, next).take(MAX_DEPTH / 2).map(|edge| self.point(edge)).collect()
    }

    /// Adds a node for the position at which the rollout begins.
    fn expand(&mut self, play: &Play) -> u32 {
        let (reading, start) = (&play.reading, self.edges.len());
        let odds = self.rollouts.odds(play);
        let mut total = 0.0;
        for (slot, &point) in self.rollouts.points().iter().enumerate() {
            // Sacrifices that rollouts rule out are still open to the tree.
            let open = odds[slot] > 0.0
                || slot == 0
                || reading.is_playable(play.mover, point)
                    && play.banned() != Some(point)
                    && !is_eye(reading.shape(point, Color::Black), play.mover);
            if open {
                let prior = odds[slot].powf(PRIOR_SHARPNESS) + 1e-6;
                total += prior;
                self.edges.push(Edge {
                    slot: slot as u16,
                    child: NO_CHILD,
                    prior,
                    visits: 0.0,
                    rate: 0.0,
                    rave_visits: 0.0,
                    rave_rate: 0.0,
                });
            }
        }
        let floor = PRIOR_FLOOR / (self.edges.len() - start) as f32;
        self.edges[start..].iter_mut().for_each(|edge| edge.prior = edge.prior / total + floor);
        self.nodes.push(Node { edges: start..self.edges.len(), visits: 0.0 });
        self.nodes.len() as u32 - 1
    }

    fn select(&self, node: usize) -> usize {
        let Node { ref edges, visits } = self.nodes[node];
        let urge = self.length.exploration * (visits + 1.0).sqrt();
        let fade = RAVE_LIMIT.recip();
        let mut best = (f32::MIN, edges.start);
        for (index, edge) in edges.clone().zip(&self.edges[edges.clone()]) {
            let guess = (edge.rave_rate * edge.rave_visits + 1.0) / (edge.rave_visits + 2.0);
            let trust =
                (edge.rave_visits + 2.0) / (1.0 + (edge.rave_visits + 2.0) * fade) * RAVE_WORTH;
            let value = (edge.rate * edge.visits + guess * trust) / (edge.visits + trust)
                + urge * edge.prior / (1.0 + edge.visits);
            if value > best.0 {
                best = (value, index);
            }
        }
        best.1
    }

    /// Walks down the tree, plays the fight out, and learns from the result.
    fn simulate(&mut self, play: &mut Play) {
        self.done += 1;
        self.path.clear();
        self.moves.clear();
        let (keeper, starter) = (self.fight.keeper, play.mover);
        let (mut node, mut expected) = (0, 0.5);
        let mut decided;
        let unexpanded = loop {
            let index = self.select(node);
            let edge = &mut self.edges[index];
            if edge.visits >= 8.0 {
                expected = if play.mover == starter { edge.rate } else { 1.0 - edge.rate };
            }
            self.path.push((node, index));
            self.moves.push(usize::from(edge.slot));
            play.advance(self.rollouts.points()[usize::from(edge.slot)], |_| {});
            decided = self.fight.decided(&play.reading);
            if decided.is_some() || play.passes >= 2 || self.path.len() >= MAX_DEPTH {
                break None;
            }
            if edge.child == NO_CHILD {
                match self.by_hash.get(&play.hash()) {
                    Some(&known) => edge.child = known,
                    None => break (edge.visits >= 2.0).then_some(index),
                }
            }
            node = edge.child as usize;
            if self.path.iter().any(|&(earlier, _)| earlier == node) {
                break None;
            }
        };
        let kept = decided.unwrap_or_else(|| {
            self.rollouts.begin(play);
            if let Some(index) = unexpanded.filter(|_| self.edges.len() < MAX_EDGES) {
                self.edges[index].child = self.expand(play);
                self.by_hash.insert(play.hash(), self.edges[index].child);
            }
            self.roll_out(play)
        });
        let has_won = kept == (starter == keeper);
        let result = f32::from(has_won) * play.worth();
        if decided.is_none() {
            self.rollouts.learn(if starter == keeper {
                result - expected
            } else {
                expected - result
            });
        }
        self.back_up(result);
        let Edge { slot, visits, .. } = self.edges[self.path[0].1];
        average(&mut self.successes[usize::from(slot)], f32::from(has_won), visits, RECENCY);
    }

    fn roll_out(&mut self, play: &mut Play) -> bool {
        for _ in 0..self.rollouts.move_limit() {
            let Some(slot) = self.rollouts.step(play) else { break };
            self.moves.push(slot);
            if let Some(kept) = self.fight.decided(&play.reading) {
                return kept;
            }
        }
        self.fight.kept_at_end(&play.reading)
    }

    /// Records what a simulation was worth to the side that started.
    fn back_up(&mut self, worth: f32) {
        const UNPLAYED: u8 = 2;
        self.first_played.fill(UNPLAYED);
        for (ply, &slot) in self.moves.iter().enumerate().rev() {
            let parity = (ply % 2) as u8;
            self.first_played[slot] = if slot == 0 { UNPLAYED } else { parity };
            let Some(&(node, taken)) = self.path.get(ply) else { continue };
            let result = if parity == 0 { worth } else { 1.0 - worth };
            let node = &mut self.nodes[node];
            node.visits += 1.0;
            let edge = &mut self.edges[taken];
            edge.visits += 1.0;
            average(&mut edge.rate, result, edge.visits, RECENCY);
            for edge in &mut self.edges[node.edges.clone()] {
                if self.first_played[usize::from(edge.slot)] == parity
                    || edge.slot == 0 && slot == 0
                {
                    edge.rave_visits += 1.0;
                    average(&mut edge.rave_rate, result, edge.rave_visits, RAVE_RECENCY);
                }
            }
        }
    }
}

/// Takes the latest of `count` results into their mean.
#[inline]
fn average(mean: &mut f32, result: f32, count: f32, recency: f32) {
    *mean += (result - *mean) * recency / (count + recency - 1.0);
}
