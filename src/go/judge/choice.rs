//! Chooses among the first moves that sampling has found for life and death.
//!
//! A search stays with the first move that seems to work. Its two sides learn from each other, so
//! that may be an odd move whose refutation was never found. So the likeliest few are tried in
//! plain rollouts, which favour a move that leaves room for mistakes, and then each gets a search
//! of its own, which starts with nothing learnt.

use std::collections::BTreeSet;

use super::answer::Answer;
use super::fight::Fight;
use super::ownership::owner;
use super::play::{KO_WORTH, Kos, Play};
use super::rollout::Rollouts;
use super::tree::{FirstMove, Length, Tree};
use crate::go::board::{Color, Point};
use crate::job::stop;

/// How many moves each measure puts forward, and how many of those get searches of their own.
const FEW: usize = 3;
/// The plain rollouts of one move, and the rollouts of each of its own searches, in percent of the
/// budget.
const PLAIN_PERCENT: u64 = 6;
const OWN_PERCENT: u64 = 30;

/// A move's merit is its rate in the first searches, plus these multiples of its rate in plain
/// rollouts, of the points that it gets in them, of the logarithm of its prior, and of its rate in
/// its own searches.
const PLAIN_WEIGHT: f32 = 1.0;
const POINT_WEIGHT: f32 = 0.01;
const PRIOR_WEIGHT: f32 = 0.04;
const OWN_WEIGHT: f32 = 0.6;
/// This is added to each prior, so that the least likely moves differ little.
const PRIOR_OFFSET: f32 = 0.005;
/// A rate means little with fewer visits than this.
const FEW_VISITS: f32 = 20.0;
/// The share of such a rate that counts. It grows towards 1 with the visits.
const LEAST_TRUST: f32 = 0.3;

/// A move is refuted if it succeeds less often than this, on average over the searches.
const UNREFUTED: f32 = 0.22;
/// A short search has dropped a move whose rate is less than this share of the leader's.
const KEPT_RATE: f32 = 0.5;

/// The few moves that are highest by some measure, the highest first.
fn highest(
    moves: impl Iterator<Item = FirstMove>,
    measure: fn(&FirstMove) -> f32,
) -> impl Iterator<Item = Point> {
    let mut moves: Vec<_> = moves.collect();
    moves.sort_by(|a, b| measure(b).total_cmp(&measure(a)));
    moves.into_iter().take(FEW).map(|first| first.point)
}

/// The moves that a player would think of first and that a short search has not dropped. Where
/// several moves are proved to work, these are the ones to give.
pub fn favorites(tree: &Tree) -> Vec<Point> {
    let least = tree.leader().rate * KEPT_RATE;
    let kept = tree.first_moves().filter(|first| first.rate >= least);
    highest(kept, |first| first.prior * first.visits.sqrt()).collect()
}

fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// A question that has been searched in one zone or more.
pub struct Choice<'a> {
    /// The searches, the narrowest first.
    pub trees: &'a [Tree<'a>],
    /// The fight in its widest zone.
    pub wide: &'a Fight,
    pub mover: Color,
    pub rollouts: u64,
}

/// A move that has passed its tests.
#[derive(Default)]
pub struct Chosen {
    pub answer: Answer,
    /// How well it did, on average over the searches.
    pub rate: f32,
    merit: f32,
}

impl<'a> Choice<'a> {
    /// The best move that is neither known to fail nor refuted by the searches. Their leaders are
    /// always tested, and so is the move of a `proof` that holds in a part of the zone.
    pub fn best(
        &self,
        proof: Option<Point>,
        mut is_known_to_fail: impl FnMut(Point) -> bool,
    ) -> Option<Chosen> {
        let mut leaders: Vec<_> = self.trees.iter().map(|tree| tree.leader().point).collect();
        leaders.extend(proof.filter(|&point| self.searches(point).next().is_some()));
        let tried = self.trees.iter().flat_map(|tree| highest(tree.first_moves(), |at| at.visits));
        let natural = highest(self.trees[0].first_moves(), |first| first.prior);
        let points: BTreeSet<_> = tried.chain(natural).chain(leaders.iter().copied()).collect();
        let mut ranked: Vec<_> = points.into_iter().map(|at| (self.first_merit(at), at)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut finalists = Vec::new();
        for (merit, point) in ranked {
            if (finalists.len() < FEW || leaders.contains(&point)) && !is_known_to_fail(point) {
                finalists.push(self.test(point, merit));
            }
        }
        finalists.into_iter().flatten().max_by(|a, b| a.merit.total_cmp(&b.merit))
    }

    /// Each search that could start with a move, and what it found.
    fn searches(&self, point: Point) -> impl Iterator<Item = (&Tree<'a>, FirstMove)> {
        self.trees.iter().filter_map(move |tree| {
            Some((tree, tree.first_moves().find(|first| first.point == point)?))
        })
    }

    /// A move's merit before it has had searches of its own.
    fn first_merit(&self, point: Point) -> f32 {
        let found = || self.searches(point).map(|(_, first)| first);
        let rate = mean(found().map(|FirstMove { rate, visits, .. }| {
            rate * (visits + FEW_VISITS * LEAST_TRUST) / (visits + FEW_VISITS)
        }));
        let prior = found().next().map_or(0.0, |first| first.prior) + PRIOR_OFFSET;
        rate + PRIOR_WEIGHT * prior.ln() + self.plain_merit(point)
    }

    /// What a move is worth in rollouts that learn nothing.
    fn plain_merit(&self, point: Point) -> f32 {
        let (fight, mover) = (self.wide, self.mover);
        let mut start = Play::new(fight.reading.clone(), !mover, Kos::Ordinary);
        start.reading.play(mover, point);
        start.last = point;
        let mut rollouts = Rollouts::new(&start.reading, &fight.zone, None, 1);
        let mut play = start.clone();
        let count = self.rollouts * PLAIN_PERCENT / 100;
        let is_retake = point == fight.reading.ko && !point.is_pass();
        let (win, mut total) = (PLAIN_WEIGHT * if is_retake { KO_WORTH } else { 1.0 }, 0.0);
        for _ in (0..count).take_while(|_| !stop::requested()) {
            rollouts.play_out(&start, &mut play);
            let has_won = fight.kept_at_end(&play.reading) == (mover == fight.keeper);
            let owners = fight.zone.iter().filter_map(|&at| owner(&play.reading, at));
            let lead = owners.map(Color::sign).sum::<i32>() * mover.sign();
            total += win * f32::from(has_won) + POINT_WEIGHT * lead as f32;
        }
        total / count as f32
    }

    /// Searches anew after a move in each zone, and gives it its whole merit unless it is refuted.
    fn test(&self, point: Point, first_merit: f32) -> Option<Chosen> {
        let search_anew = |(tree, _): (&Tree<'a>, _)| {
            let mut own = Tree::new(tree.fight(), self.mover, Kos::Challenged, Length::LONG);
            own.keep_first_moves(|first| first == point);
            own.finish(self.rollouts * OWN_PERCENT / 100)
        };
        let own: Vec<_> = self.searches(point).map(search_anew).collect();
        let earlier = self.searches(point).filter(|(_, first)| first.visits >= FEW_VISITS);
        let all: Vec<_> = earlier.chain(own.iter().map(|tree| (tree, tree.leader()))).collect();
        let (longest, _) = all.iter().max_by(|a, b| a.1.visits.total_cmp(&b.1.visits))?;
        (mean(all.iter().map(|(_, first)| first.success)) >= UNREFUTED).then(|| Chosen {
            answer: Answer { point: Some(point), doubt: None, line: longest.line(point) },
            rate: mean(all.iter().map(|(_, first)| first.rate)),
            merit: first_merit + OWN_WEIGHT * mean(own.iter().map(|tree| tree.leader().rate)),
        })
    }
}
